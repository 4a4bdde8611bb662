"""Small boards for the component tests."""

import numpy as np

import hebbench


def build(*wires, seed=1, **parts):
    """`build("data -> out", data=("Patterns", {...}), out="Axon")`."""
    board = hebbench.Breadboard(seed=seed)
    for key, part in parts.items():
        kind, settings = (part, {}) if isinstance(part, str) else part
        board.add(key, kind, **settings)
    for wire in wires:
        board.connect(wire)
    return board


def start(*wires, **parts):
    return hebbench.Simulation(build(*wires, **parts))


def played(sim, signal, samples):
    """What the signal is at each of the first samples."""
    return sim.trace(signal, 1, samples + 1)


def table(patterns, targets=(), **settings):
    return "Patterns", {"patterns": patterns, "targets": targets, **settings}


def gaussian(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)

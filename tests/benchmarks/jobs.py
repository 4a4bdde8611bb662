"""The benchmark's jobs: each as a board, and as one update written for numpy and JAX alike."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import hebbench

ROWS = 512


def oja(xp, weights, x, d, eta):
    (w,) = weights
    y = w @ x
    return (w + xp.outer(eta * y, x - y @ w),)


def sanger(xp, weights, x, d, eta):
    (w,) = weights
    y = (w @ x)[:, None]
    return (w + eta * y * (x - xp.cumsum(y * w, axis=0)),)


def sanger_by_triangle(xp, weights, x, d, eta):
    (w,) = weights
    y = w @ x
    return (w + eta * (xp.outer(y, x) - xp.tril(xp.outer(y, y)) @ w),)


def lms(xp, weights, x, d, eta):
    (w,) = weights
    return (w + xp.outer(eta * (d - w @ x), x),)


def backpropagation(xp, weights, x, d, eta):
    first, second = weights
    hidden = xp.tanh(first @ x)
    y = xp.tanh(second @ hidden)
    delta = (d - y) * (1 - y * y)
    hidden_delta = (delta @ second) * (1 - hidden * hidden)
    return first + xp.outer(eta * hidden_delta, x), second + xp.outer(eta * delta, hidden)


@dataclass(frozen=True)
class Job:
    name: str
    synapse: str
    sizes: tuple[int, ...]
    updates: tuple[Callable, ...]  # ways to write it; each peer is credited with its fastest
    axon: str = "Axon"

    def __str__(self):
        return f"{self.name} {'-'.join(map(str, self.sizes))}"

    @property
    def step_size(self):
        return 0.02 / self.sizes[0]

    def data(self):
        """Inputs, targets and the starting weights."""
        random = np.random.default_rng(0)
        inputs = random.normal(size=(ROWS, self.sizes[0])) * np.linspace(1.5, 0.5, self.sizes[0])
        targets = random.uniform(-0.8, 0.8, (ROWS, self.sizes[-1]))
        weights = [
            random.uniform(-1, 1, (outputs, width)) / np.sqrt(width)
            for width, outputs in itertools.pairwise(self.sizes)
        ]
        return inputs, targets, tuple(weights)

    def board(self, **settings):
        """The synapses are w0, w1, ..."""
        inputs, targets, weights = self.data()
        supervised = self.synapse == "FullSynapse"
        board = hebbench.Breadboard()
        board.add("data", "Patterns", patterns=inputs, **{"targets": targets} if supervised else {})
        last = board.add("input", "Axon")
        board.connect("data", last)
        for k, w in enumerate(weights):
            board.add(f"w{k}", self.synapse, weights=w, step_size=self.step_size, **settings)
            board.add(f"layer{k}", self.axon, size=len(w))
            board.connect(last, f"w{k}", last := f"layer{k}")
        if supervised:
            board.add("criterion", "L2Criterion")
            board.connect(last, "criterion")
            board.connect("data.desired", "criterion.desired")
        return board


def oja_job(*sizes, name="Oja"):
    return Job(name, "OjaSynapse", sizes, (oja,))


def sanger_job(*sizes, name="Sanger"):
    return Job(name, "SangerSynapse", sizes, (sanger, sanger_by_triangle))


def lms_job(*sizes, name="LMS"):
    return Job(name, "FullSynapse", sizes, (lms,))


def backpropagation_job(*sizes, name="backprop"):
    return Job(name, "FullSynapse", sizes, (backpropagation,), "TanhAxon")


JOBS = (
    oja_job(2, 1, name="A: Oja"),
    sanger_job(64, 8, name="B: Sanger"),
    lms_job(2304, 210, name="C: LMS"),
    backpropagation_job(64, 16, 10, name="D: backprop"),
)
OTHER_SIZES = (
    oja_job(3, 2),
    oja_job(21, 3),
    sanger_job(100, 7),
    sanger_job(784, 32),
    lms_job(13, 3),
    lms_job(784, 32),
    lms_job(1000, 1000),
    backpropagation_job(2, 5, 1),
    backpropagation_job(100, 30, 7),
)

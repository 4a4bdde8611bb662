"""Small networks that run as soon as they are placed."""

from collections.abc import Callable
from typing import Any

from hebbench.model.board import Breadboard


def _layer(source: str, key: str, rule: str, outputs: int, **settings: Any) -> Breadboard:
    board = Breadboard()
    board.add("data", source)
    board.add("input", "Axon")
    board.add(key, rule, **settings)
    board.add("output", "Axon", size=outputs)
    board.connect("data", "input", key, "output")
    return board


def _probe(board: Breadboard, key: str, kind: str, signal: str) -> None:
    board.add(key, kind)
    board.connect(signal, key)


def _one_neuron(key: str, rule: str) -> Breadboard:
    board = _layer("Cloud", key, rule, 1)
    _probe(board, "scatter", "ScatterPlot", f"{key}.weights")
    _probe(board, "scope", "Scope", f"{key}.weights")
    return board


def oja() -> Breadboard:
    """One neuron that finds the principal axis of a cloud."""
    return _one_neuron("oja", "OjaSynapse")


def hebb() -> Breadboard:
    """One neuron under plain Hebb: its weights find the principal axis and never stop growing."""
    return _one_neuron("hebb", "HebbianSynapse")


def sanger() -> Breadboard:
    """Two neurons that find the first two principal axes, in order."""
    board = _layer("Cloud", "sanger", "SangerSynapse", 2)
    board.set("data.axes", [1.0, 0.5])
    _probe(board, "scatter", "ScatterPlot", "sanger.weights")
    _probe(board, "hinton", "Hinton", "sanger.weights")
    return board


def memory() -> Breadboard:
    """Forced Hebb, which stores pairs of patterns in one matrix."""
    board = _layer("Patterns", "hebb", "HebbianSynapse", 2)
    board.update({"data.patterns": [[1, 1, -1], [1, -1, 1]], "data.targets": [[1, 0], [0, 1]]})
    board.connect("data.desired -> hebb.desired")
    _probe(board, "hinton", "Hinton", "hebb.weights")
    return board


def supervised() -> Breadboard:
    """A linear layer that learns to tell the digits apart from its errors."""
    board = _layer("Digits", "full", "FullSynapse", 0)
    board.set("data.order", "shuffled")
    board.add("criterion", "L2Criterion")
    board.connect("output -> criterion")
    board.connect("data.desired -> criterion.desired")
    _probe(board, "scope", "Scope", "criterion.cost")
    return board


STARTERS: dict[str, Callable[[], Breadboard]] = {
    "Oja network": oja,
    "Sanger PCA": sanger,
    "Hebb network": hebb,
    "Hebb memory": memory,
    "LMS classifier": supervised,
}

"""Boil a stretch of a run down to one figure, a block of samples at a time."""

import ast
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hebbench_components.core import BoardError, Floats
from hebbench_components.core.expressions import parse
from hebbench_components.core.functions import aligned
from hebbench_components.core.limits import MAX_ARRAY

# Each comparison's test, and how much room it has to spare.
_COMPARISONS: dict[type, tuple[np.ufunc, Callable[[Any, Any], Any]]] = {
    ast.Lt: (np.less, lambda left, right: right - left),
    ast.LtE: (np.less_equal, lambda left, right: right - left),
    ast.Gt: (np.greater, np.subtract),
    ast.GtE: (np.greater_equal, np.subtract),
    ast.Eq: (np.equal, lambda left, right: -abs(left - right)),
    ast.NotEq: (np.not_equal, lambda left, right: abs(left - right)),
}
_FOLDS: dict[str, np.ufunc] = {
    "all": np.minimum,
    "min": np.minimum,
    "max": np.maximum,
    "sum": np.add,
    "mean": np.add,
    "rms": np.hypot,
}


class Reduction:
    """One expression's entries, each reduced over time. NaN at any sample stays NaN."""

    def __init__(self, how: str) -> None:
        self._how, self._count = how, 0
        self._total: Floats = np.array(np.nan)

    def add(self, values: Sequence[Floats]) -> None:
        (block,) = values
        if self._how == "all":
            block = np.sign(np.abs(block))
        elif self._how == "rms":
            block = np.abs(block)
        fold = _FOLDS[self._how]
        part = fold.reduce(block, axis=0)
        self._total = fold(self._total, part) if self._count else part
        self._count += len(block)

    @property
    def value(self) -> Floats:
        divisor = {"mean": self._count, "rms": self._count**0.5}.get(self._how) or 1
        return np.asarray(self._total / divisor)


class Outcome(NamedTuple):
    """Sorts the worst first: a failure before a pass, then by the room to spare."""

    holds: bool
    margin: float
    figure: float
    place: int  # counted in samples from the first that was judged


class Comparison:
    """A claim's test. Its subject, the figure shown, is the first side that is no plain number."""

    def __init__(self, test: str, how: str) -> None:
        expression = parse(test)
        tree = expression.tree
        if not isinstance(tree, ast.Compare):
            raise BoardError("a test is one comparison, such as: norm(oja.weights) < 1.01")
        nodes = [tree.left, *tree.comparators]
        self.sides = [expression.part(node) for node in nodes]
        self._operators = [type(operator) for operator in tree.ops]
        named = [any(isinstance(part, ast.Name) for part in ast.walk(node)) for node in nodes]
        self._subject = named.index(True) if any(named) else 0
        self._reduction = None if how == "all" else Reduction(how)
        self._count = 0
        self.outcome: Outcome | None = None

    @property
    def thresholds(self) -> list[str]:
        return self.sides[: self._subject] + self.sides[self._subject + 1 :]

    @property
    def asks_for_at_least(self) -> bool:
        """Whether a larger subject could only help."""
        return all(
            operator in ((ast.Lt, ast.LtE) if place < self._subject else (ast.Gt, ast.GtE))
            for place, operator in enumerate(self._operators)
        )

    def add(self, values: Sequence[Floats]) -> None:
        if self._reduction:
            self._reduction.add([values[self._subject]])
            sides = [side[-1:] for side in values]
            sides[self._subject] = self._reduction.value[None]
            self.outcome = self._worst(sides)
        else:
            worst = self._worst(values)
            self.outcome = min(self.outcome or worst, worst, key=lambda outcome: outcome[:2])
        self._count += len(values[0])

    def _worst(self, values: Sequence[Floats]) -> Outcome:
        try:
            sides = np.broadcast_arrays(*aligned(*values, most=MAX_ARRAY))
        except ValueError:
            raise BoardError("the sides of the comparison have shapes that do not fit") from None
        links = list(zip(self._operators, itertools.pairwise(sides), strict=True))
        tests = (_COMPARISONS[operator][0](*pair) for operator, pair in links)
        margins = (_COMPARISONS[operator][1](*pair) for operator, pair in links)
        undefined = np.asarray(np.isnan(sides).any(axis=0))
        holds = functools.reduce(np.logical_and, tests) & ~undefined
        margin = np.where(undefined, -np.inf, np.nan_to_num(functools.reduce(np.minimum, margins)))
        worst = np.argmin(margin if holds.all() else np.where(holds, np.inf, margin))
        index = np.unravel_index(worst, margin.shape)
        figure = np.nan if undefined[index] else float(sides[self._subject][index])
        return Outcome(
            bool(holds[index]), float(margin[index]), figure, self._count + int(index[0])
        )

"""Share a pane among tiles, in their order, so that each gets room of the shape that suits it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF

_MOST_SEARCHED = 9
_HEADER = 26
_LEAST_WIDTH, _LEAST_HEIGHT = 190, 130


class Wish(NamedTuple):
    span: float  # the user's say in its width
    aspect: float
    appetite: float


def least_height(count: int, width: float) -> int:
    """Below this the pane scrolls."""
    return math.ceil(count / max(1, width // 150)) * 110


def arrange(wishes: Sequence[Wish], width: float, height: float) -> list[QRectF]:
    """The best of all ways to cut the list into rows, or into columns."""
    layouts = [
        layout
        for groups in _groupings(wishes, width / max(height, 1))
        for layout in (_rows(groups, width, height), _columns(groups, width, height))
    ]
    best = max(layouts, key=lambda layout: sum(map(_worth, wishes, layout)))
    return [QRectF(*box) for box in best]


Box = tuple[float, float, float, float]
Groups = list[Sequence[Wish]]


def _groupings(wishes: Sequence[Wish], shape: float) -> Iterator[Groups]:
    count = len(wishes)
    if count > _MOST_SEARCHED:
        each = max(1, round(math.sqrt(count * shape / 1.4)))
        yield [wishes[start : start + each] for start in range(0, count, each)]
        return
    for cuts in range(count):
        for places in itertools.combinations(range(1, count), cuts):
            yield [wishes[a:b] for a, b in itertools.pairwise((0, *places, count))]


def _shares(weights: Sequence[float], length: float) -> Iterator[tuple[float, float]]:
    start, unit = 0.0, length / sum(weights)
    for weight in weights:
        yield start, weight * unit
        start += weight * unit


def _breadth(wish: Wish) -> float:
    return wish.span * math.sqrt(min(wish.appetite, 1.0))


def _tallness(wish: Wish) -> float:
    return float(max(wish.appetite / wish.aspect, 0.25) ** 0.5)


def _rows(groups: Groups, width: float, height: float) -> list[Box]:
    rows = _shares([max(map(_tallness, group)) for group in groups], height)
    return [
        (left, top, wide, tall)
        for group, (top, tall) in zip(groups, rows, strict=True)
        for left, wide in _shares([*map(_breadth, group)], width)
    ]


def _columns(groups: Groups, width: float, height: float) -> list[Box]:
    columns = _shares([max(map(_breadth, group)) for group in groups], width)
    return [
        (left, top, wide, tall)
        for group, (left, wide) in zip(groups, columns, strict=True)
        for top, tall in _shares([*map(_tallness, group)], height)
    ]


def _worth(wish: Wish, box: Box) -> float:
    width, height = max(box[2], 1), max(box[3] - _HEADER, 1)
    misfit = abs(math.log(width / height / wish.aspect))
    cramped = max(0, 1 - width / _LEAST_WIDTH) + max(0, 1 - box[3] / _LEAST_HEIGHT)
    return wish.span * wish.appetite * (math.log(width * height) - 0.6 * misfit) - 5 * cramped

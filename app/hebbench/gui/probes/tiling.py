"""Share a pane among tiles, in their order, so that each gets room of the shape that suits it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF

_MOST_NESTED, _MOST_SEARCHED = 6, 9
_HEADER, _AXES = 26, 42  # pixels of height that are not for the picture
_LEAST_WIDTH, _LEAST_HEIGHT = 220, 115
# The main strips may be made more even than their shares, at a price.
_EVENNESS = ((1.0, 0.0), (0.3, 0.35))

Box = tuple[float, float, float, float]


class Wish(NamedTuple):
    kind: type
    span: float  # the user's say in its size
    aspect: float
    appetite: float
    plots: bool  # it has axes, and fills a box of any shape

    @property
    def share(self) -> float:
        return self.span * float(self.appetite ** (0.75 if self.appetite > 1 else 0.5))


def least_height(count: int, width: float) -> int:
    """Below this the pane scrolls."""
    return math.ceil(count / max(1, width // 150)) * 110


def arrange(wishes: Sequence[Wish], width: float, height: float) -> list[QRectF]:
    """The best of all ways to cut the pane into strips, and those into strips again."""
    pane, count = (0.0, 0.0, max(width, 1), max(height, 1)), len(wishes)
    if count > _MOST_SEARCHED:
        across = max(1, round(math.sqrt(count * pane[2] / pane[3] / 1.4)))
        wide, tall = width / across, height / math.ceil(count / across)
        return [QRectF(k % across * wide, k // across * tall, wide, tall) for k in range(count)]
    depth = 3 if count <= _MOST_NESTED else 2
    scored = (
        (_cost(wishes, layout) + price, layout)
        for power, price in _EVENNESS
        for down in (True, False)
        for layout in _layouts(wishes, pane, down, depth, power)
    )
    return [QRectF(*box) for box in min(scored, key=lambda pair: pair[0])[1]]


def _layouts(
    wishes: Sequence[Wish], box: Box, down: bool, depth: int, power: float = 1.0
) -> Iterator[list[Box]]:
    count = len(wishes)
    if count == 1:
        yield [box]
        return
    for cuts in range(1 if depth > 1 else count - 1, count):
        for places in itertools.combinations(range(1, count), cuts):
            groups = [wishes[a:b] for a, b in itertools.pairwise((0, *places, count))]
            strips = _strips(
                [sum(wish.share for wish in group) ** power for group in groups], box, down
            )
            pairs = zip(groups, strips, strict=True)
            for parts in itertools.product(
                *(_layouts(*pair, not down, depth - 1) for pair in pairs)
            ):
                yield [tile for part in parts for tile in part]


def _strips(shares: Sequence[float], box: Box, down: bool) -> Iterator[Box]:
    left, top, width, height = box
    done, whole = 0.0, sum(shares)
    for share in shares:
        start, part = done / whole, share / whole
        if down:
            yield left, top + start * height, width, part * height
        else:
            yield left + start * width, top, part * width, height
        done += share


def _cost(wishes: Sequence[Wish], layout: list[Box]) -> float:
    cost = 0.0
    for wish, (_, _, width, height) in zip(wishes, layout, strict=True):
        misfit = math.log(width / max(height - _HEADER - _AXES * wish.plots, 1) / wish.aspect)
        cost += wish.span * wish.appetite * misfit**2
        cramped = max(0, 1 - width / _LEAST_WIDTH) + max(0, 1 - height / _LEAST_HEIGHT)
        cost += 8 * cramped + 60 * cramped**2
    # Neighbours of one kind are there to be compared.
    for (wish_a, one), (wish_b, other) in itertools.pairwise(zip(wishes, layout, strict=True)):
        cost += (
            1.1
            * wish_a.appetite
            * (wish_a == wish_b)
            * min(1.0, 4 * abs(math.log(one[2] / other[2])))
        )
    return cost

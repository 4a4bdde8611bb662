"""Share a pane among tiles, in their order, so that each gets room of the shape that suits it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF

_MOST_NESTED, _MOST_SEARCHED = 6, 7
_HEADER, _AXES = 26, 42  # pixels of height that are not for the picture
_LEAST_WIDTH, _LEAST_HEIGHT, _LEAST_READOUT = 210, 120, 85
_SMALLEST = (150, 110)  # rather than have smaller tiles, the pane scrolls
_LEGIBLE = (200, 165)  # among so many that it will scroll in any case
# The main strips may be made more even than their shares, at a price.
_EVENNESS = ((1.0, 0.0), (0.3, 0.35))
_GRID_PRICE = 2.0  # equal tiles ignore the shares altogether

Box = tuple[float, float, float, float]


class Wish(NamedTuple):
    kind: type
    span: float  # the user's say in its size
    aspect: float
    appetite: float
    plots: bool  # it has axes, and fills a box of any shape

    @property
    def share(self) -> float:
        return self.span * float(self.appetite**0.7)


def least_height(count: int, width: float) -> int:
    """Below this the pane scrolls."""
    return math.ceil(count / max(1, width // _SMALLEST[0])) * _SMALLEST[1]


def equal_rows(count: int, width: float, height: float) -> list[QRectF]:
    """For more tiles than can be fitted to their wishes. They fill the height, or run past it."""
    across = int(max(1, min(width // _LEGIBLE[0], math.sqrt(count * width / max(height, 1)))))
    height = max(height, math.ceil(count / across) * _LEGIBLE[1])
    return [QRectF(*box) for box in _grid(count, across, (0.0, 0.0, max(width, 1), height))]


def arrange(wishes: Sequence[Wish], width: float, height: float) -> list[QRectF]:
    """The best of all ways to cut the pane into strips, and those into strips again."""
    pane, count = (0.0, 0.0, max(width, 1), max(height, 1)), len(wishes)
    priced = [(_GRID_PRICE, _grid(count, across, pane)) for across in range(1, min(count, 12) + 1)]
    depth = 3 if count <= _MOST_NESTED else 2
    for power, price in _EVENNESS if count <= _MOST_SEARCHED else ():
        for down in (True, False):
            priced += [(price, layout) for layout in _layouts(wishes, pane, down, depth, power)]
    best = min(priced, key=lambda pair: pair[0] + _cost(wishes, pair[1]))[1]
    return [QRectF(*box) for box in best]


def _grid(count: int, across: int, pane: Box) -> list[Box]:
    rows = [min(across, count - start) for start in range(0, count, across)]
    strips = zip(rows, _strips([1] * len(rows), pane, down=True), strict=True)
    return [box for row, strip in strips for box in _strips([1] * row, strip, down=False)]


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
    if down and len(shares) * _LEAST_READOUT < height:
        least = sum(shares) * 1.08 * _LEAST_READOUT / height
        shares = [max(share, least) for share in shares]
    done, whole = 0.0, sum(shares)
    for share in shares:
        start, part = done / whole, share / whole
        if down:
            yield left, top + start * height, width, part * height
        else:
            yield left + start * width, top, part * width, height
        done += share


def _cost(wishes: Sequence[Wish], layout: list[Box]) -> float:
    cost, fair = 0.0, sum(box[2] * box[3] for box in layout) / sum(wish.share for wish in wishes)
    for wish, (_, _, width, height) in zip(wishes, layout, strict=True):
        misfit = math.log(width / max(height - _HEADER - _AXES * wish.plots, 1) / wish.aspect)
        misfit = min(misfit, 1.3) if wish.appetite <= 0.5 else misfit  # a low strip costs little
        # Even a small table wastes room in a box that is too tall for it.
        cost += max(wish.span * wish.appetite, 1.2 * (misfit < 0)) * misfit**2
        least = _LEAST_HEIGHT
        if wish.appetite <= 0.5:
            least = _LEAST_READOUT
            cost += 2 * max(0.0, width * height / (fair * wish.share) - 1.4)
        cramped = max(0, 1 - width / _LEAST_WIDTH) + max(0, 1 - height / least)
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

"""Square paths for wires, around blocks and off each other's tracks."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hebbench.model.layout import BLOCK_SIZE, COLUMN, Point

Box = tuple[float, float, float, float]  # left, top, right, bottom
Track = tuple[int, int]  # the axis that a segment runs along, and its place on the other

_STUB = 19  # a wire leaves its port straight for this long
_LANE = BLOCK_SIZE[1] / 2 + _STUB
# Costs, as lengths of wire: for each time, and for each unit of length.
_BEND, _GRAZING, _REVERSAL, _CROSSING = 20, 100, 300, 8000
_SHARING, _STRAYING = 4, 0.15


class Anchor(NamedTuple):
    point: Point
    heading: Point  # away from the block
    centre: Point  # the block's

    @property
    def clear(self) -> Point:
        # An output's branches turn off early, to keep clear of the width written on its wire.
        stub = _STUB - 4 if self.heading == (1, 0) else _STUB
        return self.point[0] + stub * self.heading[0], self.point[1] + stub * self.heading[1]


class Router:
    """Remembers the wires that it has laid, so that later ones keep off them."""

    def __init__(self, boxes: Mapping[str, Box]) -> None:
        self._boxes: dict[int, list[Box]] = defaultdict(list)  # by the columns that they touch
        for box in boxes.values():
            for column in range(int(box[0] // COLUMN), int(box[2] // COLUMN) + 1):
                self._boxes[column].append(box)
        self._tracks: dict[Track, list[tuple[float, float, str]]] = defaultdict(list)

    def route(self, start: Anchor, end: Anchor, signal: str) -> list[Point]:
        best, least = [start.point, end.point], math.inf
        facing = start.heading == (1, 0) and end.heading == (-1, 0)
        level = start.point[1] == end.point[1] and start.point[0] < end.point[0]
        if not (facing and level) or self._crossings(best):
            for cost, path in _ranked(start, end):
                if cost >= least:
                    break
                # Most paths are out of the running before their dearer costs are worked out.
                cost += _CROSSING * self._crossings(path)
                if cost < least:
                    cost += _GRAZING * self._crossings(path[1:-1], _STUB - 5)
                if cost < least:
                    cost += self._company(path, signal)
                if cost < least:
                    best, least = path.copy(), cost
        for track, low, high in _segments(best):
            self._tracks[track].append((low, high, signal))
        return best

    def _crossings(self, path: list[Point], margin: float = 0) -> int:
        count = 0
        for (x0, y0), (x1, y1) in itertools.pairwise(path):
            left, right = min(x0, x1) - margin, max(x0, x1) + margin
            top, bottom = min(y0, y1) - margin, max(y0, y1) + margin
            for column in range(int(left // COLUMN), int(right // COLUMN) + 1):
                for box in self._boxes.get(column, ()):
                    count += left < box[2] and right > box[0] and top < box[3] and bottom > box[1]
        return count

    def _company(self, path: list[Point], signal: str) -> float:
        """The cost of running along other signals' wires, and of straying from its own."""
        cost = 0.0
        for (axis, place), low, high in _segments(path):
            bundled = 0.0
            for near in (place - 1, place, place + 1):
                for other_low, other_high, other in self._tracks.get((axis, near), ()):
                    overlap = max(0.0, min(high, other_high) - max(low, other_low))
                    if other != signal:
                        cost += _SHARING * overlap
                    elif near == place:
                        bundled = max(bundled, overlap)
            cost += _STRAYING * (high - low - bundled)
        return cost


def _segments(path: list[Point]) -> Iterator[tuple[Track, float, float]]:
    for a, b in itertools.pairwise(path):
        axis = 0 if a[1] == b[1] else 1
        yield (axis, int(a[1 - axis] // 3)), min(a[axis], b[axis]), max(a[axis], b[axis])


@functools.lru_cache(maxsize=1024)
def _ranked(start: Anchor, end: Anchor) -> list[tuple[float, list[Point]]]:
    """The distinct ways, simplest first. An edit leaves most wires' ends where they were."""
    ways = sorted(map(_simplified, _candidates(start, end)))
    return [way for way, _ in itertools.groupby(ways)]


def _candidates(start: Anchor, end: Anchor) -> Iterator[list[Point]]:
    (ax, ay), (bx, by) = start.clear, end.clear
    middle_x, middle_y = (ax + bx) / 2, (ay + by) / 2
    xs = {middle_x, middle_x - 8, middle_x + 8, ax, bx}
    ys = {middle_y, middle_y - 8, middle_y + 8}
    for x, y in (start.centre, end.centre):
        xs |= {x + side * (COLUMN / 2 + more) for side in (-1, 1) for more in (0, 8)}
        ys |= {y + side * (_LANE + more) for side in (-1, 1) for more in (0, 8, 16)}
    for x in xs:
        yield [start.point, (ax, ay), (x, ay), (x, by), (bx, by), end.point]
    for y in ys:
        yield [start.point, (ax, ay), (ax, y), (bx, y), (bx, by), end.point]


def _simplified(points: list[Point]) -> tuple[float, list[Point]]:
    """The cost of a path's own shape, and its corners."""
    path, cost, heading = points[:1], 0.0, (0, 0)
    for (x0, y0), (x1, y1) in itertools.pairwise(points):
        step = ((x1 > x0) - (x1 < x0), (y1 > y0) - (y1 < y0))
        if step == (0, 0):
            continue
        cost += abs(x1 - x0) + abs(y1 - y0)
        if step == heading:
            path.pop()
        else:
            cost += _REVERSAL if step == (-heading[0], -heading[1]) else _BEND
        path.append((x1, y1))
        heading = step
    return cost, path if len(path) > 1 else [points[0], points[-1]]


def distance_to(path: list[Point], point: Point) -> float:
    x, y = point
    return min(
        math.hypot(
            max(min(x0, x1) - x, x - max(x0, x1), 0), max(min(y0, y1) - y, y - max(y0, y1), 0)
        )
        for (x0, y0), (x1, y1) in itertools.pairwise(path)
    )

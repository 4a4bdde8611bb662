"""Square paths for wires, around blocks and off each other's tracks."""

import bisect
import functools
import itertools
import math
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from hebbench.model.layout import BLOCK_SIZE, COLUMN, Point

Box = tuple[float, float, float, float]  # left, top, right, bottom
Track = tuple[int, int]  # the axis that a segment runs along, and its place on the other
Segment = tuple[int, float, float, float]  # the same, and where it starts and ends

_STUB = 19  # a wire leaves its port straight for this long
_LANE = BLOCK_SIZE[1] / 2 + _STUB
_BERTH = _STUB - 5  # a wire that passes a block nearer than this grazes it
_BAND = 60  # the width of the strips in which blocks are looked up
_MOST_REMEMBERED = 24  # segments on one track
# Costs, as lengths of wire: for each time, and for each unit of length.
_BEND, _GRAZING, _REVERSAL, _CROSSING = 20, 200, 300, 16000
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

    def seen_from(self, x: float, y: float) -> "Anchor":
        point, heading, centre = self
        return Anchor((point[0] - x, point[1] - y), heading, (centre[0] - x, centre[1] - y))


class _Obstacles:
    """The blocks as wires along one axis meet them. A wire is counted against them by bisection,
    so one that passes a thousand costs no more than one that passes two.
    """

    def __init__(self, boxes: Iterable[Box], axis: int) -> None:
        # Blocks that are in line have the same two sides; each such line has its starts and ends.
        lines: dict[Point, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        for box in boxes:
            starts, ends = lines[box[1 - axis], box[3 - axis]]
            starts.append(box[axis])
            ends.append(box[2 + axis])
        self._bands = defaultdict(list)
        for (near, far), (starts, ends) in lines.items():
            line = (near, far, sorted(starts), sorted(ends))
            for band in range(int((near - _BERTH) // _BAND), int((far + _BERTH) // _BAND) + 1):
                self._bands[band].append(line)

    def met(self, place: float, low: float, high: float, margin: float) -> int:
        count = 0
        for near, far, starts, ends in self._bands.get(int(place // _BAND), ()):
            if near - margin < place < far + margin:
                count += bisect.bisect_left(starts, high + margin)
                count -= bisect.bisect_right(ends, low - margin)
        return count


class Router:
    """Remembers the wires that it has laid, so that later ones keep off them."""

    def __init__(self, boxes: Collection[Box]) -> None:
        self._obstacles = (_Obstacles(boxes, 0), _Obstacles(boxes, 1))
        self._tracks: dict[Track, deque[tuple[float, float, str]]]
        self._tracks = defaultdict(lambda: deque(maxlen=_MOST_REMEMBERED))

    def route(self, start: Anchor, end: Anchor, signal: str) -> list[Point]:
        best, least = [start.point, end.point], math.inf
        facing = start.heading == (1, 0) and end.heading == (-1, 0)
        level = start.point[1] == end.point[1] and start.point[0] < end.point[0]
        if not (facing and level) or self._crossings(_segments(best)):
            x, y = start.point
            for cost, way in _ranked(start.seen_from(x, y), end.seen_from(x, y)):
                if cost >= least:
                    break
                path = [(x + across, y + down) for across, down in way]
                segments = _segments(path)
                # Most paths are out of the running before their dearer costs are worked out.
                cost += _CROSSING * self._crossings(segments)
                if cost < least:
                    cost += _GRAZING * self._crossings(segments[1:-1], _BERTH)
                if cost < least:
                    cost += self._company(segments, signal, least - cost)
                if cost < least:
                    best, least = path, cost
        for axis, place, low, high in _segments(best):
            self._lay(self._tracks[axis, int(place // 3)], low, high, signal)
        return best

    @staticmethod
    def _lay(track: deque[tuple[float, float, str]], low: float, high: float, signal: str) -> None:
        """A signal's branches that overlap are one stretch."""
        if track and track[-1][2] == signal and low <= track[-1][1] and high >= track[-1][0]:
            known_low, known_high, _ = track.pop()
            low, high = min(low, known_low), max(high, known_high)
        track.append((low, high, signal))

    def _crossings(self, segments: list[Segment], margin: float = 0) -> int:
        count = 0
        for axis, place, low, high in segments:
            count += self._obstacles[axis].met(place, low, high, margin)
        return count

    def _company(self, segments: list[Segment], signal: str, enough: float) -> float:
        """The cost of running along other signals' wires, and of straying from its own."""
        cost = 0.0
        for axis, place, low, high in segments:
            bundled, own = 0.0, int(place // 3)
            for near in (own - 1, own, own + 1):
                for other_low, other_high, other in self._tracks.get((axis, near), ()):
                    if other_low < high and low < other_high:
                        overlap = min(high, other_high) - max(low, other_low)
                        if other != signal:
                            cost += _SHARING * overlap
                            if cost >= enough:
                                return cost
                        elif near == own:
                            bundled = max(bundled, overlap)
            cost += _STRAYING * (high - low - bundled)
        return cost


def _segments(path: list[Point]) -> list[Segment]:
    segments = []
    for (x0, y0), (x1, y1) in itertools.pairwise(path):
        axis, place, a, b = (0, y0, x0, x1) if y0 == y1 else (1, x0, y0, y1)
        segments.append((axis, place, a, b) if a < b else (axis, place, b, a))
    return segments


@functools.lru_cache(maxsize=4096)
def _ranked(start: Anchor, end: Anchor) -> list[tuple[float, list[Point]]]:
    """The distinct ways, simplest first. Seen from their starts, most wires are much alike."""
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

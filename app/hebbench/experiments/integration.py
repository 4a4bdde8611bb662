"""Follow dw/dn = slope(n, w) in as few steps as accuracy allows (Dormand and Prince's pair)."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hebbench_components.core import Floats

_TOLERANCE = 1e-6
_AT_REST = 1e-11
_STAGES = [
    np.array(row)
    for row in (
        [1 / 5],
        [3 / 40, 9 / 40],
        [44 / 45, -56 / 15, 32 / 9],
        [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
        [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
        [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
    )
]
_TIMES = (1 / 5, 3 / 10, 4 / 5, 8 / 9, 1.0, 1.0)
_ERROR = np.array([71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40])


class Knot(NamedTuple):
    at: float
    value: Floats
    slope: Floats


def knots(
    slope: Callable[[float, Floats], Floats], value: Floats, start: float, stop: float, tries: int
) -> Iterator[Knot]:
    """Points of the solution for a flat `value`. They end short of `stop` if `tries` run out."""
    at, step = start, 16.0
    slopes = np.empty((7, len(value)))
    slopes[0] = slope(at, value)
    floor = 1e-3 * float(np.abs(value).max()) + 1e-300
    yield Knot(at, value, slopes[0].copy())
    for _ in range(tries):
        if at >= stop:
            return
        step, ahead = min(step, stop - at), value
        for stage, (shares, time) in enumerate(zip(_STAGES, _TIMES, strict=True), 1):
            previous, ahead = ahead, value + step * (shares @ slopes[:stage])
            slopes[stage] = slope(at + time * step, ahead)
        size = float(np.abs(ahead).max()) + floor
        error = step * float(np.abs(_ERROR @ slopes).max()) / (_TOLERANCE * size)
        if not error <= 1:
            step *= max(0.1, 0.9 * error**-0.2) if np.isfinite(error) else 0.1
            continue
        at, value = stop if step == stop - at else at + step, ahead
        slopes[0] = slopes[6]
        floor = max(floor, 1e-3 * size)
        yield Knot(at, value, slopes[0].copy())

        # Steps short against the fastest decay let the solution come to rest, not jitter.
        apart = float(np.abs(ahead - previous).max())
        stiffness = float(np.abs(slopes[6] - slopes[5]).max()) / apart if apart else 0.0
        if at < stop and np.abs(slopes[0]).max() <= _AT_REST * size * stiffness:
            yield from (Knot(n, value, np.zeros_like(value)) for n in (at, stop))
            return
        longest = max(step / 2, 2 / stiffness) if stiffness else np.inf
        step = min(step * min(5.0, 0.9 * (error + 1e-10) ** -0.2), longest)


def between(ats: Floats, values: Floats, slopes: Floats, wanted: Floats) -> Floats:
    """The cubic through neighbouring knots, a row for each of `wanted`; NaN outside them.

    Where two knots share a place, the later one holds from there on.
    """
    left = (np.searchsorted(ats, wanted, side="right") - 1).clip(0)
    right = np.minimum(left + 1, len(ats) - 1)
    span = (ats[right] - ats[left])[:, None]
    s = (wanted - ats[left])[:, None] / np.where(span > 0, span, 1.0)
    rise = values[right] - values[left]
    bend = (1 - s) * (span * slopes[left] - rise) - s * (span * slopes[right] - rise)
    result: Floats = values[left] + np.where(s > 0, s * rise + s * (1 - s) * bend, 0.0)
    result[(wanted < ats[0]) | (wanted > ats[-1])] = np.nan
    return result

"""What can be dragged on a scatter plot, and the edit that dragging it makes."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hebbench_components.core import Component, Floats
from hebbench_components.sources.generated import Cloud, Ellipse

from ..patches import Patch
from .clouds import Plane

_SPREADS = 2.0  # a cloud's handles stand this many standard deviations out


class Handle(NamedTuple):
    place: Floats
    words: str
    moved_to: Callable[[Floats], dict[str, Any]]
    of_data: bool = False


def tip_handle(key: str, weights: Floats, row: int, plane: Plane) -> Handle:
    """Beyond two dimensions, the part of the row outside the plane stays as it is."""
    seen = plane.project(weights[row])

    def moved_to(place: Floats) -> dict[str, Any]:
        moved = weights[row] - seen @ plane.basis + place @ plane.basis
        touched = plane.basis.any(axis=0)
        return {f"{key}.weights": Patch(weights, (row, touched), moved[touched])}

    return Handle(seen, "Drag to set the weights", moved_to)


def source_handles(key: str, source: Component, sample: int) -> list[Handle]:
    """One at the end of each of the two axes of a cloud or an ellipse: it turns and stretches."""
    if isinstance(source, Ellipse):
        centre, lengths, angle, drifted = np.zeros(2), [source.a, source.b], source.angle, 0.0
    elif isinstance(source, Cloud) and source.basis == "coordinates" and len(source.axes) > 1:
        centre = source.mean[:2] if source.mean.size else np.zeros(2)
        lengths, angle = list(_SPREADS * source.axes[:2]), source.angle
        drifted = source.drift * sample
    else:
        return []

    def handle(axis: int) -> Handle:
        def moved_to(place: Floats) -> dict[str, Any]:
            across, up = place - centre
            turned = (math.degrees(math.atan2(up, across)) - 90 * axis - drifted) % 360
            changes: dict[str, Any] = {f"{key}.angle": round(turned - 360 * (turned > 180), 1)}
            length = math.hypot(across, up)
            if isinstance(source, Cloud):
                axes = source.axes.copy()
                axes[axis] = float(f"{length / _SPREADS:.3g}")
                return changes | {f"{key}.axes": axes}
            return changes | {f"{key}.{'ab'[axis]}": float(f"{length:.3g}")}

        turn = math.radians(angle + drifted + 90 * axis)
        place = centre + lengths[axis] * np.array([math.cos(turn), math.sin(turn)])
        return Handle(place, "Drag to turn and stretch the data", moved_to, of_data=True)

    return [handle(0), handle(1)]

"""A cloud of points: as dots, or when they are many as shades of density."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF

from hebbench_components.core import Floats

from .axes import Scale, shifted
from .overlays import Lens
from .sheet import Colour, Sheet

_MOST_ROUND_DOTS = 4000
_BATCH = 2**14  # points that stay in the processor's cache


def draw_points(sheet: Sheet, lens: Lens, places: Floats, colour: Colour, total: int) -> None:
    """These are some of a cloud of `total`, whose number decides how they look."""
    if total <= _MOST_ROUND_DOTS:
        size = 7 if total <= 30 else 4.5 if total <= 200 else 3.5 if total <= 1000 else 2.5
        ink = sheet.colour(colour, 0.85 if total <= 200 else 0.5)
        sheet.dots(*lens.near_pixels(places), ink, size)
        return
    area, grain = lens.axes.area, 1.5 * sheet.scale
    columns, rows = int(area.width() / grain) + 1, int(area.height() / grain) + 1
    counts = _counts(lens, places, grain, rows, columns)
    shades = (counts > 0) * (70 + 185 * np.sqrt(counts / max(1, counts.max())))
    pixels = np.empty((rows, columns, 4), dtype=np.uint8)
    pixels[..., :3], pixels[..., 3] = sheet.rgb(colour), shades
    sheet.pixels(QRectF(area.left(), area.top(), columns * grain, rows * grain), pixels)


def _counts(lens: Lens, places: Floats, grain: float, rows: int, columns: int) -> NDArray[np.intp]:
    """Of the points in each grain. What lies outside is counted in a border, which is cut off."""
    axes = lens.axes

    def grains(values: Floats, scale: Scale, edge: float, count: int) -> NDArray[np.int32]:
        slope = (scale.end - scale.start) / (scale.high - scale.low)
        at = shifted(values if lens.gain == 1 else values * lens.gain, -scale.exponent)
        at = at * (slope / grain)
        at += (scale.start - scale.low * slope - edge) / grain + 1
        at[np.isnan(at)] = 0
        found: NDArray[np.int32] = at.clip(0, count + 1, out=at).astype(np.int32)
        return found

    counts = np.zeros((rows + 2, columns + 2), dtype=np.intp)
    for start in range(0, len(places), _BATCH):
        x, y = places[start : start + _BATCH].T
        cells = grains(y, axes.y, axes.area.top(), rows) * (columns + 2)
        cells += grains(x, axes.x, axes.area.left(), columns)
        np.add.at(counts.ravel(), cells, 1)
    return counts[1:-1, 1:-1]

"""A cloud of points: as dots, or when they are many as shades of density."""

import numpy as np
from PySide6.QtCore import QRectF

from hebbench_components.core import Floats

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
    counts = np.zeros(rows * columns, dtype=np.intp)
    for start in range(0, len(places), _BATCH):
        x, y = lens.near_pixels(places[start : start + _BATCH])
        across, down = (x - area.left()) / grain, (y - area.top()) / grain
        inside = (across >= 0) & (across < columns) & (down >= 0) & (down < rows)
        np.add.at(counts, (np.floor(down) * columns + across)[inside].astype(np.intp), 1)
    shades = (counts > 0) * (70 + 185 * np.sqrt(counts / max(1, counts.max())))
    pixels = np.empty((rows, columns, 4), dtype=np.uint8)
    pixels[..., :3], pixels[..., 3] = sheet.rgb(colour), shades.reshape(rows, columns)
    sheet.pixels(QRectF(area.left(), area.top(), columns * grain, rows * grain), pixels)

"""Figures as the frames of a GIF."""

import functools
import io
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PIL import Image, ImageColor
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from ..probes.export import Drawing, draw_on_white
from ..theme import LIGHT

_LAST_FRAME_MS = 1500


@functools.cache
def _palette() -> Image.Image:
    """Greys, and tints of each ink. One palette for all frames is far quicker than choosing one
    for each, and no colour flickers.
    """
    inks = dict.fromkeys([*LIGHT.series, LIGHT.text, LIGHT.good, LIGHT.warning, LIGHT.bad], 10)
    inks |= {LIGHT.positive: 32, LIGHT.negative: 32, LIGHT.muted: 16, "#000000": 60}
    colours = [
        ImageColor.getrgb(c) for c in (LIGHT.surface, LIGHT.window, LIGHT.grid, LIGHT.border)
    ]
    for ink, count in inks.items():
        tints = np.linspace(ImageColor.getrgb(ink), 255, count, endpoint=False).round()
        colours += [tint for tint in tints.tolist() if min(tint) < 248]  # white must stay white
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.array(colours, dtype=np.uint8).tobytes())
    return palette


def frame(figures: Sequence[Drawing]) -> Image.Image:
    """The figures in rows."""
    columns = math.ceil(math.sqrt(len(figures)))
    width = min(640, 1080 // columns)
    height = width * 3 // 4
    size = columns * width, math.ceil(len(figures) / columns) * height
    image = QImage(*size, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        for place, figure in enumerate(figures):
            row, column = divmod(place, columns)
            draw_on_white(painter, figure, QRectF(column * width, row * height, width, height))
    colours = Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX")
    return colours.quantize(palette=_palette(), dither=Image.Dither.NONE)


def encoded(
    frames: Sequence[Image.Image], milliseconds: int, report: Callable[[float], object]
) -> bytes:
    """Each frame lasts this long, but the last lingers."""

    def later_frames() -> Iterator[Image.Image]:
        for place in range(1, len(frames)):
            report(place / len(frames))
            yield frames[place]

    content = io.BytesIO()
    frames[0].save(
        content,
        "GIF",
        save_all=True,
        append_images=later_frames(),
        duration=[milliseconds] * (len(frames) - 1) + [_LAST_FRAME_MS],
        loop=0,
        optimize=False,
    )
    return content.getvalue()

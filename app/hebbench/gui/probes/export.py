"""Figures for a report, on white, and arrays as files."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from hebbench.engine.observing import feed_of
from hebbench.model.analysis import Analysis
from hebbench_components.core import Floats
from hebbench_components.sources.table import TableSource
from hebbench_components.synapses.base import Adaptive

from .. import theme
from ..raster import image_bytes
from ..svg import portable_svg
from .sheet import Sheet
from .view import View

Drawing = Callable[[Sheet, QRectF], object]


FIGURE_SIZE = QSize(560, 400)


def figure(view: View[Any]) -> Drawing:
    """A probe under its title and the number of the sample."""

    def drawing(sheet: Sheet, box: QRectF) -> None:
        header = QRectF(box.left(), box.top(), box.width(), 18)
        when = f"sample {view.frame.sample:,}"
        width = sheet.width(when)
        sheet.write(header.adjusted(header.width() - width, 0, 0, 0), when)
        view.write_title(sheet, header.adjusted(0, 0, -width - 8, 0), "text")
        view.paint(sheet, box.adjusted(0, 22, 0, 0))

    return drawing


def draw_on_white(painter: QPainter, drawing: Drawing, box: QRectF) -> None:
    painter.fillRect(box, Qt.GlobalColor.white)
    drawing(Sheet(painter, theme.LIGHT), box.adjusted(8, 6, -8, -6))


def _draw(device: QPaintDevice, drawing: Drawing, size: QSize) -> None:
    with QPainter(device) as painter:
        draw_on_white(painter, drawing, QRectF(0, 0, size.width(), size.height()))


def picture(drawing: Drawing, size: QSize = FIGURE_SIZE, ratio: float = 2.0) -> QImage:
    """Laid out at `size`, with `ratio` times as many pixels each way."""
    image = QImage(size * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    _draw(image, drawing, size)
    return image


def figure_file(path: Path, drawing: Drawing, size: QSize) -> Callable[[], bytes]:
    """Draws at once: an SVG if the name ends so, or else a PNG. Returns the slower step of
    making the file's content, which any thread may take.
    """
    if path.suffix.lower() != ".svg":
        image = picture(drawing, size, 3.0)
        return lambda: image_bytes(image)
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the older one cannot clip
    generator.setOutputDevice(buffer)
    generator.setTitle(path.stem)
    generator.setDescription("")
    generator.setResolution(96)
    generator.setSize(size)
    generator.setViewBox(QRect(0, 0, size.width(), size.height()))
    _draw(generator, drawing, size)
    return portable_svg(buffer).encode


def column_names(analysis: Analysis, key: str, count: int) -> tuple[str, ...]:
    """For a synapse's weights: the data's own names, if no other synapse stands between."""
    behind = {k: analysis.components[k] for k in feed_of(analysis, [f"{key}.input"]).keys}
    if not any(isinstance(part, Adaptive) for part in behind.values()):
        for source, part in behind.items():
            rows = part.rows(analysis.sites[source]) if isinstance(part, TableSource) else None
            if rows and len(rows.input_names) == count:
                return rows.input_names
    return tuple(f"input {column + 1}" for column in range(count))


def npy_bytes(array: Floats) -> bytes:
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()

"""Figures for a report, on white, and arrays as files."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from hebbench.data import write_table
from hebbench.engine.observing import feed_of
from hebbench.model.analysis import Analysis
from hebbench.model.files import write_file
from hebbench_components.core import Floats
from hebbench_components.sources.table import TableSource
from hebbench_components.synapses.base import Adaptive

from .. import theme
from ..png import png_bytes
from ..svg import portable_svg
from .sheet import Sheet

Drawing = Callable[[Sheet, QRectF], object]


def _draw(device: QPaintDevice, drawing: Drawing, size: QSize) -> None:
    box = QRectF(0, 0, size.width(), size.height())
    with QPainter(device) as painter:
        painter.fillRect(box, Qt.GlobalColor.white)
        drawing(Sheet(painter, theme.LIGHT), box.adjusted(8, 6, -8, -6))


def picture(drawing: Drawing, size: QSize, ratio: float = 2.0) -> QImage:
    """Laid out at `size`, with `ratio` times as many pixels each way."""
    image = QImage(size * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    _draw(image, drawing, size)
    return image


def save_figure(path: Path, drawing: Drawing, size: QSize) -> None:
    """As SVG if the name ends so, or else as PNG."""
    if path.suffix.lower() == ".svg":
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
        write_file(path, portable_svg(buffer).encode())
    else:
        write_file(path, png_bytes(picture(drawing, size, 3.0)))


def column_names(analysis: Analysis, key: str, count: int) -> tuple[str, ...]:
    """For a synapse's weights: the data's own names, if no other synapse stands between."""
    behind = {k: analysis.components[k] for k in feed_of(analysis, [f"{key}.input"]).keys}
    if not any(isinstance(part, Adaptive) for part in behind.values()):
        for source, part in behind.items():
            rows = part.rows(analysis.sites[source]) if isinstance(part, TableSource) else None
            if rows and len(rows.input_names) == count:
                return rows.input_names
    return tuple(f"input {column + 1}" for column in range(count))


def save_weights(path: Path, weights: Floats, names: Sequence[str]) -> None:
    """As .npy if the name ends so, or else as CSV with a row per output."""
    if path.suffix.lower() == ".npy":
        content = io.BytesIO()
        np.save(content, weights)
        write_file(path, content.getvalue())
    else:
        write_table(path, names, (row.tolist() for row in weights))

"""Small pictures of components, for the palette, the menus and the probes' chips."""

import functools
import math

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPixmap

from hebbench_components import component_types
from hebbench_components.core import Probe, Site

from .. import theme as themes
from ..theme import Theme
from .drawing import NO_BRUSH, box_around, faded, pen, plate
from .pictures import Picture, picture_for


def paint_probe_sign(painter: QPainter, type_name: str, colour: str) -> None:
    """What kind of display it is, in a square of side 20 around the origin."""
    painter.setPen(pen(colour, 1.7))
    painter.setBrush(NO_BRUSH)
    if "Scatter" in type_name:
        painter.drawLine(QLineF(-7, 7, 8, -8))
        painter.setPen(pen(colour, 3))
        spots = ((-8, 2), (-3, -3), (-1, 7), (2, -8), (4, 2), (8, -2))
        painter.drawPoints([QPointF(x, y) for x, y in spots])
    elif "Hinton" in type_name:
        for x, y, side in ((-5, -5, 9), (5, -5, 4), (-5, 5, 3), (5, 5, 7)):
            painter.fillRect(box_around(x, y, side, side), QColor(colour))
    elif "Matrix" in type_name:
        painter.setPen(pen(colour, 1.3))
        painter.drawRect(QRectF(-9, -8, 18, 16))
        painter.drawLines([QLineF(-9, y, 9, y) for y in (-2.7, 2.7)] + [QLineF(0, -8, 0, 8)])
    elif "Image" in type_name:
        painter.drawRoundedRect(QRectF(-9, -8, 18, 16), 2, 2)
        painter.drawPolyline(
            [QPointF(x, y) for x, y in ((-8, 6), (-3, -1), (1, 4), (4, 1), (8, 6))]
        )
        painter.drawPoint(QPointF(4, -4))
    elif "Scope" in type_name:
        painter.drawPolyline([QPointF(x, -7 * math.sin((x + 9) / 2.4)) for x in range(-9, 10)])
    else:
        for x, height in ((-9, 16), (-2, 10), (5, 5)):
            painter.fillRect(QRectF(x, 8 - height, 5, height), QColor(colour))


@functools.cache
def _sample_picture(name: str) -> Picture:
    return picture_for(component_types()[name](), Site(""))


def _paint_entry(painter: QPainter, name: str, theme: Theme) -> None:
    """In an area of 96 by 60 around the origin."""
    kind = component_types().get(name)
    if kind and issubclass(kind, Probe):
        painter.scale(2.6, 2.6)
        paint_probe_sign(painter, name, theme.accent)
    elif kind:
        painter.scale(1.1, 1.1)
        picture = _sample_picture(name)
        picture.paint(painter, theme, picture.specimen)
    elif name == "Frame":
        dashed = pen(theme.muted, 3, Qt.PenStyle.DashLine)
        plate(painter, box_around(0, 0, 76, 48), theme.canvas, dashed)
    elif name == "Note":
        plate(painter, box_around(0, 0, 70, 48), faded(theme.warning, 0.2))
        painter.setPen(pen(theme.muted, 3))
        painter.drawLines([QLineF(-24, y, right, y) for y, right in ((-11, 24), (0, 24), (11, 5))])
    else:
        painter.setPen(pen(theme.muted, 3))
        painter.drawLine(QLineF(-34, 0, 34, 0))
        for x in (-34, 0, 34):
            plate(painter, box_around(x, 0, 22, 28), theme.surface, pen(theme.accent, 3.5), 4)


class _Engine(QIconEngine):
    """Draws when it is shown, so a long list costs nothing and always follows the theme."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        # A probe's sign is square, so it can fill a menu's square icon.
        kind, theme = component_types().get(self._name), themes.current()
        width = (
            64 if kind and issubclass(kind, Probe) and rect.width() < 1.2 * rect.height() else 104
        )
        scale = min(rect.width() / width, rect.height() / 64)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(QRectF(rect).center())
        painter.scale(scale, scale)
        plate(painter, box_around(0, 0, width, 64), theme.surface, radius=10)
        _paint_entry(painter, self._name, theme)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Engine(self._name)


@functools.cache
def block_icon(name: str) -> QIcon:
    """The picture of an entry of the palette."""
    return QIcon(_Engine(name))

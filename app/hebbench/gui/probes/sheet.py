"""A painter that knows the theme and draws whole arrays. Screen, PNG and SVG all go through it."""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QPaintEngine,
    QPainter,
    QPen,
    QPixmap,
    QPolygonF,
)

from hebbench_components.core import Floats

from .. import tasks
from .. import theme as themes
from .fonts import Font, font, text_width
from .ground import Ground

T = TypeVar("T")

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0  # where a line of text stands in its box

# A series of the theme by number, one of its fields by name, or "#rrggbb".
Colour = int | str | QColor

_SMOOTH = QPainter.RenderHint.Antialiasing
_MOST_THICK_PIXELS = 12_000  # a longer line is a scribble, and reads better thin
_MOST_DRAWN_DOTS = 100  # on the screen, more are copies of one, each on a whole pixel


@functools.lru_cache(maxsize=16)
def _inks(theme: themes.Theme) -> dict[int | str, QColor]:
    """Each of the theme's colours that has been asked for."""
    return {}


@functools.lru_cache(maxsize=256)
def _mixed(ink: int, ground: int, strength: float) -> QColor:
    pairs = (((ink >> shift) & 255, (ground >> shift) & 255) for shift in (16, 8, 0))
    red, green, blue = (int(strength * a + (1 - strength) * b) for a, b in pairs)
    return QColor(red, green, blue)


@functools.lru_cache(maxsize=512)
def _pen(rgba: int, width: float, scale: float, dashed: bool) -> QPen:
    pen = QPen(QColor.fromRgba(rgba), width * scale)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if dashed:
        pen.setDashPattern([5 / width, 4 / width])
    return pen


@functools.lru_cache(maxsize=64)
def _dot(rgba: int, diameter: float) -> QPixmap:
    side = math.ceil(diameter) + 2
    dot = QPixmap(side, side)
    dot.fill(Qt.GlobalColor.transparent)
    with QPainter(dot) as painter:
        painter.setRenderHint(_SMOOTH)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgba(rgba))
        painter.drawEllipse(QPointF(side / 2, side / 2), diameter / 2, diameter / 2)
    return dot


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    polygon: QPolygonF = create_qpolygonf(len(x))
    points = ndarray_from_qpolygonf(polygon)
    points[:, 0], points[:, 1] = x, y
    return polygon


def _primitives(kind: type, *columns: Any) -> Any:
    array = PrimitiveArray(kind, len(columns))
    array.resize(len(columns[0]))
    table = array.ndarray()
    for place, column in enumerate(columns):
        table[:, place] = column
    return array


@functools.lru_cache(maxsize=32)
def _nib(width: float) -> list[tuple[float, float]]:
    """Shifts at which hairlines together make a line this many device pixels wide."""
    shifts, radius = [(0.0, 0.0)] * (width < 1.5 or width > 2.2), (width - 1) / 2
    while radius > 0.09:
        count = max(3, round(6 * radius))
        turns = [2 * math.pi * (k + 0.25) / count for k in range(count)]
        shifts += [(radius * math.cos(turn), radius * math.sin(turn)) for turn in turns]
        radius -= 1.2
    return shifts


class Sheet:
    """Lengths given to it are multiplied by the theme's scale; positions are not."""

    def __init__(
        self,
        painter: QPainter,
        theme: themes.Theme,
        *,
        live: bool = False,
        ground: Ground | None = None,
    ) -> None:
        self.painter, self.theme, self.scale = painter, theme, theme.scale
        self.live = live  # on the screen, where handles and hints belong
        self.raster = live or painter.paintEngine().type() == QPaintEngine.Type.Raster
        self.ratio = painter.device().devicePixelRatioF() if self.raster else 2.0
        self.line_height = round(15 * self.scale)
        self._family = QGuiApplication.font().family()
        self._inks, self._ground = _inks(theme), ground
        painter.setRenderHint(_SMOOTH)

    def lay_ground(self, box: QRectF, looks: object, draw: Callable[["Sheet"], T]) -> T:
        """`draw` on the still empty box, or copy what it last drew if `looks` are as they were.
        It may begin by laying a ground of its own.
        """
        if (ground := self._ground) is None:
            return draw(self)
        return ground.lay(
            self.painter,
            box.adjusted(-3, -1, 3, 1),
            self.colour("surface"),
            (box, looks, self.theme),
            lambda painter: draw(Sheet(painter, self.theme, live=self.live, ground=ground.beneath)),
        )

    @contextlib.contextmanager
    def clipped(self, area: QRectF) -> Iterator[None]:
        self.painter.save()
        self.painter.setClipRect(area.toRect())
        try:
            yield
        finally:
            self.painter.restore()

    # Colours

    def colour(self, colour: Colour, opacity: float = 1.0) -> QColor:
        """Shared, so not to be changed."""
        made = colour if isinstance(colour, QColor) else self._inks.get(colour)
        if made is None:
            assert not isinstance(colour, QColor)
            name = self.theme.colour(colour) if isinstance(colour, int) else colour
            made = self._inks[colour] = QColor(getattr(self.theme, name, name))
        if opacity < 1:
            made = QColor(made)
            made.setAlphaF(opacity)
        return made

    def rgb(self, colour: Colour) -> Floats:
        made = self.colour(colour)
        return np.array([made.red(), made.green(), made.blue()], dtype=float)

    def faded(self, colour: Colour, strength: float) -> QColor:
        """An opaque mix of the colour and the background."""
        return _mixed(self.colour(colour).rgb(), self.colour("surface").rgb(), strength)

    def pen(self, colour: Colour, width: float = 1.0, dashed: bool = False) -> QPen:
        """Shared, so not to be changed."""
        return _pen(self.colour(colour).rgba(), width, self.scale, dashed)

    # Text

    def width(self, text: str, size: float = 11, bold: bool = False) -> float:
        return text_width(self._family, self._pixels(size), bold, text)

    def shortened(self, text: str, room: float, size: float = 11, bold: bool = False) -> str:
        if self.width(text, size, bold) <= room + 1:
            return text
        metrics = font(self._family, self._pixels(size), bold).metrics
        return metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)

    def write(
        self,
        box: QRectF,
        text: str,
        colour: Colour = "muted",
        align: float = CENTRE,
        size: float = 11,
        bold: bool = False,
    ) -> None:
        """One line, shortened if the box is too narrow."""
        width = self.width(text, size, bold)
        if width > box.width():
            text = self.shortened(text, box.width(), size, bold)
            width = self.width(text, size, bold)
        # From a point: Qt takes three times as long to lay text out in a box.
        drop = self._use(size, bold, colour).drop
        left = box.left() + (box.width() - width) * align
        self.painter.drawText(QPointF(left, box.center().y() + drop), text)

    def _pixels(self, size: float) -> int:
        return max(1, round(size * self.scale))

    def _use(self, size: float, bold: bool, colour: Colour) -> Font:
        chosen = font(self._family, self._pixels(size), bold)
        self.painter.setFont(chosen.font)
        self.painter.setPen(self.colour(colour))
        return chosen

    def table(
        self, lefts: Floats, tops: Floats, cell: QSizeF, texts: Iterable[str], size: float
    ) -> None:
        """A text in the middle of each cell, row by row."""
        pixels, drop = self._pixels(size), self._use(size, False, "text").figure_drop
        baselines = (tops + (cell.height() / 2 + drop)).tolist()
        middles = itertools.product(baselines, (lefts + cell.width() / 2).tolist())
        for (y, x), text in zip(middles, texts, strict=True):
            if text:
                left = x - text_width(self._family, pixels, False, text) / 2
                self.painter.drawText(QPointF(left, y), text)

    def write_upwards(
        self, box: QRectF, text: str, colour: Colour = "muted", align: float = CENTRE
    ) -> None:
        self.painter.save()
        self.painter.translate(box.bottomLeft())
        self.painter.rotate(-90)
        self.write(QRectF(0, 0, box.height(), box.width()), text, colour, align)
        self.painter.restore()

    def tag(self, at: QPointF, text: str, colour: Colour, within: QRectF) -> None:
        """A label centred on a point, kept inside a box and readable over what lies beneath."""
        width, height = self.width(text, 12, True) + 4, self.line_height
        left = max(within.left(), min(at.x() - width / 2, within.right() - width))
        top = max(within.top(), min(at.y() - height / 2, within.bottom() - height))
        box = QRectF(left, top, width, height)
        self.painter.fillRect(box.adjusted(1, 2, -1, -1), self.colour("surface", 0.7))
        self.write(box, text, colour, size=12, bold=True)

    def paragraph(self, box: QRectF, text: str, colour: Colour = "muted") -> None:
        self._use(12, False, colour)
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        self.painter.drawText(box.adjusted(8, 0, -8, 0), flags, text)

    def footnote(self, box: QRectF, text: str, colour: Colour = "muted") -> QRectF:
        """Write at the foot of the box, and return the room left above."""
        metrics = self._use(11, False, colour).metrics
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
        height = min(metrics.boundingRect(box, flags, text).height(), box.height() / 2)
        self.painter.drawText(box.adjusted(0, box.height() - height, 0, 0), flags, text)
        return box.adjusted(0, 0, 0, -height - 2)

    # Shapes

    def rule(self, line: QLineF, colour: Colour, width: float = 1.0, dashed: bool = False) -> None:
        self.painter.setPen(self.pen(colour, width, dashed))
        self.painter.drawLine(line)

    def curve(
        self, x: Floats, y: Floats, colour: Colour, width: float = 2.0, dashed: bool = False
    ) -> None:
        """Through points in pixels, with a gap at each NaN."""
        known = np.isfinite(x + y)
        if not known.all():
            edges = np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2)
            if len(edges) > 8:
                self.segments(x[:-1], y[:-1], x[1:], y[1:], colour)
                return
            for start, stop in edges:
                self.curve(x[start:stop], y[start:stop], colour, width, dashed)
            return
        if len(x) < 2:
            self.dots(x, y, colour, 2 * width)
            return
        tasks.check()  # Qt holds the GIL while it draws
        painter, polygon = self.painter, _polygon(x, y)
        if np.abs(y[1:] - y[:-1]).sum() > _MOST_THICK_PIXELS:
            width = min(width, 1 / self.scale)
        if not self.raster:
            painter.setPen(self.pen(colour, width, dashed))
            painter.drawPolyline(polygon)
            return
        # Qt takes a hundred times longer over a wide, jagged line than over a few hairlines.
        pen, zoom = QPen(self.colour(colour), 0), self.scale * self.ratio
        if dashed:
            pen.setDashPattern([5 * zoom, 5 * zoom])
        painter.setPen(pen)
        for dx, dy in _nib(width * zoom):
            painter.drawPolyline(polygon.translated(dx / self.ratio, dy / self.ratio))

    def segments(
        self, x0: Any, y0: Any, x1: Any, y1: Any, colour: Colour, width: float = 1
    ) -> None:
        ends = np.array(np.broadcast_arrays(x0, y0, x1, y1))
        ends = ends[:, np.isfinite(ends).all(axis=0)]
        if ends.size:
            lines = _primitives(QLineF, *ends)
            self.painter.setPen(self.pen(colour, width))
            self.painter.drawLines(*lines.drawargs())

    def boxes(
        self, left: Floats, top: Any, width: Any, height: Any, colour: Colour, smooth: bool = False
    ) -> None:
        if not len(left):
            return
        painter, boxes = self.painter, _primitives(QRectF, left, top, width, height)
        painter.setRenderHint(_SMOOTH, smooth)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.colour(colour))
        painter.drawRects(*boxes.drawargs())
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setRenderHint(_SMOOTH)

    def outline(self, box: QRectF, colour: Colour = "border", width: float = 1.0) -> None:
        self.painter.setPen(self.pen(colour, width))
        self.painter.drawRect(QRectF(box.toRect()).adjusted(-0.5, -0.5, 0.5, 0.5))

    def dots(self, x: Floats, y: Floats, colour: Colour, size: float = 4.0) -> None:
        known = np.isfinite(x + y)
        if self.live and len(x) > _MOST_DRAWN_DOTS:
            self._stamp(
                x[known], y[known], _dot(self.colour(colour).rgba(), size * self.scale * self.ratio)
            )
        elif known.any():
            pen = QPen(self.pen(colour, size))
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            self.painter.setPen(pen)
            self.painter.drawPoints(_polygon(x[known], y[known]))

    def _stamp(self, x: Floats, y: Floats, dot: QPixmap) -> None:
        side, shrink = dot.width(), 1 / self.ratio
        stamps = _primitives(QPainter.PixmapFragment, x, y, 0, 0, side, side, shrink, shrink, 0, 1)
        self.painter.setRenderHint(_SMOOTH, False)
        self.painter.drawPixmapFragments(*stamps.drawargs(), dot)  # type: ignore[call-arg]
        self.painter.setRenderHint(_SMOOTH)

    def ring(self, at: QPointF, radius: float, colour: Colour, fill: Colour | None = None) -> None:
        self.painter.setPen(self.pen(colour, 1.6))
        if fill is not None:
            self.painter.setBrush(self.colour(fill))
        self.painter.drawEllipse(at, radius * self.scale, radius * self.scale)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)

    def arrow(self, start: QPointF, tip: QPointF, colour: Colour, width: float = 2.5) -> None:
        length = QLineF(start, tip).length()
        if not length > 0.5:
            return
        along = (tip - start) / length
        head = min((4 + 2.6 * width) * self.scale, 0.7 * length)
        neck, side = tip - along * head, QPointF(-along.y(), along.x()) * (0.42 * head)
        self.rule(QLineF(start, neck + along), colour, width)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(self.colour(colour))
        self.painter.drawPolygon([tip, neck + side, neck - side])
        self.painter.setBrush(Qt.BrushStyle.NoBrush)

    def pixels(self, box: QRectF, colours: NDArray[Any]) -> None:
        """An array of rows x columns x RGB or RGBA, from 0 to 255, stretched over the box."""
        data = np.ascontiguousarray(colours, dtype=np.uint8)
        rows, columns, depth = data.shape
        kind = QImage.Format.Format_RGB888 if depth == 3 else QImage.Format.Format_RGBA8888
        image = QImage(data.data, columns, rows, columns * depth, kind)
        is_coarse = box.width() > 1.5 * columns or box.height() > 1.5 * rows
        if is_coarse and not self.raster:  # an SVG viewer would blur its few pixels
            image = image.scaled((box.size() * self.ratio).toSize())
        self.painter.setRenderHint(_SMOOTH, False)
        self.painter.drawImage(box, image)
        self.painter.setRenderHint(_SMOOTH)

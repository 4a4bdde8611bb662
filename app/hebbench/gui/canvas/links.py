"""A wire on the canvas, with its width, the errors that run back along it, and its values."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar, cast

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import (
    QAbstractGraphicsShapeItem,
    QGraphicsPathItem,
    QGraphicsPolygonItem,
    QGraphicsRectItem,
    QGraphicsSimpleTextItem,
    QStyleOptionGraphicsItem,
    QWidget,
)

from hebbench.model.layout import Point
from hebbench.model.wires import Wire

from ..theme import Theme
from .drawing import NO_PEN, faded, font, pen, plate, vacate, width_of, write
from .routing import distance_to

Part = TypeVar("Part", bound=QAbstractGraphicsShapeItem)

_ERROR_DROP = 10
_READOUT_REACH = 140  # no readout lies further than this from its wire


class Style(NamedTuple):
    theme: Theme
    size: int | None = None
    is_trunk: bool = True
    probe_colour: str = ""
    carries_errors: bool = False
    faulty: bool = False
    selected: bool = False
    glow: str = ""
    far: bool = False


def _rounded(points: list[Point], radius: float = 10) -> QPainterPath:
    corners = [QPointF(*point) for point in points]
    path = QPainterPath(corners[0])
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        back, on = QLineF(corner, before), QLineF(corner, after)
        cut = min(radius, back.length() / 2, on.length() / 2)
        path.lineTo(back.pointAt(cut / (back.length() or 1)))
        path.quadTo(corner, on.pointAt(cut / (on.length() or 1)))
    path.lineTo(corners[-1])
    return path


def _arrowhead(tail: Point, tip: Point, short_by: float, size: float) -> QPolygonF:
    length = math.dist(tail, tip) or 1
    along = QPointF(tip[0] - tail[0], tip[1] - tail[1]) / length
    across, point = QPointF(-along.y(), along.x()) * size * 0.55, QPointF(*tip) - along * short_by
    return QPolygonF([point, point - along * size + across, point - along * size - across])


class Link(QGraphicsPathItem):
    """Made of Qt's own items, so that hundreds are painted without running any Python."""

    def __init__(self, wire: Wire, style: Style) -> None:
        super().__init__()
        self.wire, self.style = wire, style
        self.points: list[Point] = []
        self.error_points: list[Point] = []
        self._thickness = 0.0
        self._parts: dict[str, QAbstractGraphicsShapeItem] = {}

    def _part(self, name: str, kind: type[Part], wanted: object) -> Part | None:
        """Few wires need all of their parts, so each exists only while it is wanted."""
        if not wanted:
            if name in self._parts:
                self.scene().removeItem(self._parts.pop(name))
            return None
        if name not in self._parts:
            self._parts[name] = kind(self)
            self._parts[name].setPen(QPen(NO_PEN))
        return cast(Part, self._parts[name])

    def restyle(self, **changes: Any) -> None:
        old, self.style = self.style, self.style._replace(**changes)
        if self.points and self.style != old:
            self._write_width() if changes.keys() == {"far"} else self._draw()

    def follow(self, points: list[Point]) -> None:
        if points != self.points:
            self.points = points
            self._draw()

    @property
    def width_label(self) -> str:
        return f"{self.style.size:,}" if self.style.size and self.style.is_trunk else ""

    def distance_to(self, point: Point) -> float:
        paths = filter(None, (self.points, self.error_points))
        return min(distance_to(path, point) for path in paths)

    def middle(self) -> Point:
        """The middle of its longest straight."""
        (x0, y0), (x1, y1) = max(itertools.pairwise(self.points), key=lambda ends: math.dist(*ends))
        return (x0 + x1) / 2, (y0 + y1) / 2

    @property
    def _mark(self) -> str:
        """The colour that singles it out, if any does."""
        style, theme = self.style, self.style.theme
        return style.glow or (theme.accent if style.selected else theme.bad * style.faulty)

    def _draw(self) -> None:
        style, theme, points, marked = self.style, self.style.theme, self.points, self._mark
        vacate(self)
        line = Qt.PenStyle.SolidLine
        if style.probe_colour:
            colour, thickness = faded(style.probe_colour, 0.55), 1.1
        else:
            colour = QColor(theme.muted)
            thickness = min(1.5 + 0.42 * math.log2(style.size or 1), 4.5)
            if self.wire.target_port in ("weights", "step_size"):
                line = Qt.PenStyle.DotLine
        if marked:
            colour, thickness = QColor(marked), thickness + 1.2
        stroke = pen(colour, thickness * theme.scale**0.5, line)
        stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
        self.setPen(stroke)
        self.setZValue(-1 if style.probe_colour else 0)
        self.setPath(_rounded(points))
        if head := self._part("head", QGraphicsPolygonItem, not style.probe_colour):
            head.setPolygon(_arrowhead(points[-2], points[-1], 3, 6.5 + thickness))
            head.setBrush(colour)
        self._thickness = thickness
        self._write_width()
        self._draw_errors()

    def _write_width(self) -> None:
        if label := self._part("width", QGraphicsSimpleTextItem, self.width_label):
            label.setFont(font(15 if self.style.far else 12))
            label.setText(self.width_label)
            label.setBrush(QColor(self._mark or self.style.theme.muted))
            (x, y), box = self.middle(), label.boundingRect()
            if any(a[0] == b[0] == x for a, b in itertools.pairwise(self.points)):
                label.setPos(x + 5, y - box.height() / 2)
            else:
                label.setPos(x - box.width() / 2 - 1, y - box.height() - self._thickness / 2 - 1)

    def _draw_errors(self) -> None:
        line = self._part("errors", QGraphicsPathItem, self.style.carries_errors)
        head = self._part("errors' head", QGraphicsPolygonItem, self.style.carries_errors)
        self.error_points = []
        if line and head:
            colour, last = self.style.theme.negative, len(self.points) - 1
            back = [
                (x + (0 if index in (0, last) else 6), y + _ERROR_DROP)
                for index, (x, y) in enumerate(self.points)
            ]
            back = self.error_points = [point for point, _ in itertools.groupby(back)]
            line.setPath(_rounded(back))
            line.setPen(pen(colour, 1.4, Qt.PenStyle.DashLine))
            head.setPolygon(_arrowhead(back[min(1, len(back) - 1)], back[0], 1, 8))
            head.setBrush(QColor(colour))


class _Place(NamedTuple):
    lines: list[str]
    pixels: int  # of the type
    box: QRectF


def _places(lines: list[str], link: Link, backward: bool) -> Iterator[_Place]:
    """Ways to set the numbers along the wire, the best first."""
    # A wire that goes round other blocks has room along it, and none above.
    forms = [["  ".join(lines)], lines] if len(link.points) > 2 else [lines]
    straights = sorted(itertools.pairwise(link.points), key=lambda ends: -math.dist(*ends))
    for pixels, ((x0, y0), (x1, y1)) in itertools.product((12, 11, 10), straights):
        sizes = [(max(width_of(t, font(pixels)) for t in f) + 6, 14 * len(f) + 4) for f in forms]
        for (form, (width, height)), share in itertools.product(
            zip(forms, sizes, strict=True), (0.5, 0.3, 0.7, 0.1, 0.9)
        ):
            x, y = x0 + share * (x1 - x0), y0 + share * (y1 - y0)
            drops = (_ERROR_DROP + 5,) if backward else (-height - 4, -height / 2)
            for drop in drops if len(link.points) == 2 else drops[::-1]:
                yield _Place(form, pixels, QRectF(x - width / 2, y + drop, width, height))


class Readout(QGraphicsRectItem):
    """A few numbers by a wire, or by its line of errors, where they hide the least."""

    def __init__(
        self, lines: list[str], link: Link, backward: bool, taken: Sequence[QRectF]
    ) -> None:
        around = link.sceneBoundingRect().marginsAdded(QMarginsF(1, 1, 1, 1) * _READOUT_REACH)
        near = list(filter(around.intersects, taken))
        least = math.inf
        for place in _places(lines, link, backward):
            overlaps = map(place.box.intersected, filter(place.box.intersects, near))
            if (hidden := sum(box.width() * box.height() for box in overlaps)) < least:
                best, least = place, hidden
            if not least:
                break
        theme = link.style.theme
        colour = theme.negative if backward else theme.text
        lines, self._pixels, box = best
        super().__init__(box)
        self.lines, self._colour, self._theme = lines, colour, theme
        self.setZValue(5)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        box = self.rect()
        plate(painter, box, self._theme.surface, pen(self._colour), 4)
        for index, line in enumerate(self.lines):
            row = QRectF(box.left(), box.top() + 2 + 14 * index, box.width(), 14)
            write(painter, row, line, font(self._pixels), self._colour)

"""A wire on the canvas, with its width, the errors that run back along it, and its values."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import (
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
from .drawing import NO_PEN, faded, font, pen, plate, width_of, write
from .routing import distance_to

_ERROR_DROP = 10


@dataclass(frozen=True)
class Style:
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
        path.lineTo(back.pointAt(cut / back.length()))
        path.quadTo(corner, on.pointAt(cut / on.length()))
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
        self._head = QGraphicsPolygonItem(self)
        self._width = QGraphicsSimpleTextItem(self)
        self.error_line = QGraphicsPathItem(self)
        self._error_head = QGraphicsPolygonItem(self)
        for head in (self._head, self._error_head):
            head.setPen(QPen(NO_PEN))

    def restyle(self, **changes: Any) -> None:
        if any(getattr(self.style, name) != value for name, value in changes.items()):
            self.style = replace(self.style, **changes)
            self._draw()

    def follow(self, points: list[Point]) -> None:
        if points != self.points:
            self.points = points
            self._draw()

    @property
    def width_label(self) -> str:
        return self._width.text()

    def distance_to(self, point: Point) -> float:
        paths = filter(None, (self.points, self.error_points))
        return min(distance_to(path, point) for path in paths)

    def middle(self) -> Point:
        """The middle of its longest straight."""
        (x0, y0), (x1, y1) = max(itertools.pairwise(self.points), key=lambda ends: math.dist(*ends))
        return (x0 + x1) / 2, (y0 + y1) / 2

    def _draw(self) -> None:
        if not self.points:
            return
        style, theme, points = self.style, self.style.theme, self.points
        marked = style.glow or (theme.accent if style.selected else theme.bad * style.faulty)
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
        head = _arrowhead(points[-2], points[-1], 3, 6.5 + thickness)
        self._head.setPolygon(QPolygonF() if style.probe_colour else head)
        self._head.setBrush(colour)
        self.setPath(_rounded(points))

        self._width.setFont(font(15 if style.far else 12))
        self._width.setText(f"{style.size:,}" if style.size and style.is_trunk else "")
        self._width.setBrush(QColor(marked or theme.muted))
        (x, y), label = self.middle(), self._width.boundingRect()
        upright = any(a[0] == b[0] == x for a, b in itertools.pairwise(points))
        if upright:
            self._width.setPos(x + 5, y - label.height() / 2)
        else:
            self._width.setPos(x - label.width() / 2 - 1, y - label.height() - thickness / 2 - 1)
        self._draw_errors()

    def _draw_errors(self) -> None:
        for item in (self.error_line, self._error_head):
            item.setVisible(self.style.carries_errors)
        self.error_points = []
        if self.style.carries_errors:
            colour, last = self.style.theme.negative, len(self.points) - 1
            back = [
                (x + (0 if index in (0, last) else 6), y + _ERROR_DROP)
                for index, (x, y) in enumerate(self.points)
            ]
            back = self.error_points = [point for point, _ in itertools.groupby(back)]
            self.error_line.setPath(_rounded(back))
            self.error_line.setPen(pen(colour, 1.4, Qt.PenStyle.DashLine))
            self._error_head.setPolygon(_arrowhead(back[min(1, len(back) - 1)], back[0], 1, 8))
            self._error_head.setBrush(QColor(colour))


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
        for form, share in itertools.product(forms, (0.5, 0.3, 0.7, 0.1, 0.9)):
            x, y = x0 + share * (x1 - x0), y0 + share * (y1 - y0)
            width, height = (
                max(width_of(line, font(pixels)) for line in form) + 6,
                14 * len(form) + 4,
            )
            drops = (_ERROR_DROP + 5,) if backward else (-height - 4, -height / 2)
            for drop in drops if len(link.points) == 2 else drops[::-1]:
                yield _Place(form, pixels, QRectF(x - width / 2, y + drop, width, height))


class Readout(QGraphicsRectItem):
    """A few numbers by a wire, or by its line of errors, where they hide the least."""

    def __init__(
        self, lines: list[str], link: Link, backward: bool, taken: Sequence[QRectF]
    ) -> None:
        def hidden(place: _Place) -> float:
            overlaps = (place.box.intersected(box) for box in taken)
            return sum(box.width() * box.height() for box in overlaps)

        theme = link.style.theme
        colour = theme.negative if backward else theme.text
        lines, self._pixels, box = min(_places(lines, link, backward), key=hidden)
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

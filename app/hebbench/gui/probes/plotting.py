"""Line charts in the theme's colours, safe for any values: 1e300, 1e-320, inf, NaN or constant."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from hebbench_components.core import Floats

from .. import theme
from .axes import Axes, Key, Scale, draw_legend, extent
from .sheet import Colour, Sheet


class Line(NamedTuple):
    """`x` ascends. `low` and `high` are the edges of a band behind it."""

    x: Floats
    y: Floats
    colour: Colour = 0
    name: str = ""  # for the legend
    low: Floats | None = None
    high: Floats | None = None
    dashed: bool = False
    dots: bool = False
    joined: bool = True
    faint: bool = False


class Level(NamedTuple):
    """A reference line."""

    value: float
    name: str = ""
    colour: Colour = "muted"


@dataclass
class Chart:
    lines: Sequence[Line] = ()
    levels: Sequence[Level] = ()  # horizontal
    marks: Sequence[Level] = ()  # vertical
    x_label: str = ""
    y_label: str = ""
    x_log: bool = False
    y_log: bool = False
    y_range: tuple[float, float] | None = None
    samples: tuple[float, float] | None = None  # the horizontal range, if it counts samples
    keys: Sequence[Key] = ()  # more for the legend
    message: str = ""  # in place of the plot while there are no lines

    def axes(self) -> Axes:
        lines = self.lines
        if self.samples:
            x = Scale.of_samples(*self.samples)
        else:
            across = [*(line.x for line in lines), [mark.value for mark in self.marks]]
            margin = 0.04 if self.marks or any(line.dots for line in lines) else 0.0
            x = Scale(extent(across, self.x_log), log=self.x_log, margin=margin)
        parts = [
            part for line in lines for part in (line.y, line.low, line.high) if part is not None
        ]
        ends = self.y_range or extent([*parts, [level.value for level in self.levels]], self.y_log)
        y = Scale(ends, log=self.y_log, margin=0.01 if self.y_range else 0.06)
        return Axes(x, y, self.x_label, self.y_label)

    def draw(self, sheet: Sheet, box: QRectF) -> Axes:
        keys = [
            Key(line.name, _ink(sheet, line), "dashed" if line.dashed else "line")
            if line.joined
            else Key(line.name, _ink(sheet, line), "dot")
            for line in self.lines
            if line.name
        ]
        keys += self.keys
        broken = [line.x[bad] for line in self.lines if (bad := ~np.isfinite(line.y)).any()]
        if broken and self.samples:
            keys.append(Key("∞ or NaN", "bad", "box"))
        axes = self.axes()
        area = axes.draw(sheet, draw_legend(sheet, box, keys))
        sheet.painter.save()
        sheet.painter.setClipRect(area.toRect())
        thinned = [_thinned(line, axes.x.at(line.x), area.width()) for line in self.lines]
        for line in thinned:
            _draw_band(sheet, axes, line)
        for line in sorted(thinned, key=lambda line: (not line.faint, line.dashed)):
            y, colour = axes.y.at(line.y), _ink(sheet, line)
            if line.joined:
                width = 1.0 if len(thinned) > 16 else 1.5 if line.dashed or line.faint else 2.0
                sheet.curve(line.x, y, colour, width, line.dashed)
            if line.dots or not line.joined:
                sheet.dots(line.x, y, colour, 5)
        if broken and self.samples:
            across = np.unique(np.floor(axes.x.at(np.concatenate(broken))))
            sheet.boxes(across - 1, area.top(), 2, 5 * sheet.scale, "bad")
        draw_levels(sheet, axes, self.levels)
        for place, mark in enumerate(self.marks):
            if area.left() <= (x := axes.x.at(mark.value)) <= area.right():
                sheet.rule(QLineF(x, area.top(), x, area.bottom()), mark.colour, dashed=True)
                top = area.top() + (place % 3 + 0.6) * sheet.line_height
                sheet.tag(QPointF(x, top), mark.name, mark.colour, area)
        sheet.painter.restore()
        return axes


def draw_levels(sheet: Sheet, axes: Axes, levels: Sequence[Level]) -> None:
    """Each is named at the right, or further left where names would collide."""
    area, height = axes.area, sheet.line_height
    taken: list[QRectF] = []
    for level in levels:
        if not area.top() <= (y := axes.y.at(level.value)) <= area.bottom():
            continue
        y = int(y) + 0.5
        sheet.rule(QLineF(area.left(), y, area.right(), y), level.colour, dashed=True)
        width = sheet.width(level.name, 12, True) + 8
        top = y - height - 1 if y - height > area.top() else y + 1
        room = QRectF(area.right() - width, top, width, height)
        while other := next((other for other in taken if other.intersects(room)), None):
            room.moveRight(other.left() - 1)
        if level.name and (room.left() >= area.left() or not taken):
            taken.append(room)
            sheet.tag(room.center(), level.name, level.colour, area)


def _ink(sheet: Sheet, line: Line) -> Colour:
    return sheet.faded(line.colour, 0.4) if line.faint else line.colour


def _thinned(line: Line, x: Floats, width: float) -> Line:
    """The line with `x` in pixels and at most two points to a pixel. Its band keeps each pixel's
    least and greatest value, so that no spike is lost.
    """
    if not line.joined or len(x) < 64 or len(x) <= 2 * min(x[-1] - x[0], width):
        return line._replace(x=x)
    columns = np.floor(x)
    starts = np.flatnonzero(np.append(True, columns[1:] != columns[:-1]))
    counts = np.append(starts[1:], len(x)) - starts
    low = np.fmin.reduceat(line.y if line.low is None else line.low, starts)
    high = np.fmax.reduceat(line.y if line.high is None else line.high, starts)
    with np.errstate(all="ignore"):
        mean = np.clip(np.add.reduceat(line.y / np.repeat(counts, counts), starts), low, high)
    return line._replace(x=columns[starts] + 0.5, y=mean, low=low, high=high)


def _draw_band(sheet: Sheet, axes: Axes, line: Line) -> None:
    if line.low is None or line.high is None or line.dashed or not len(line.x):
        return
    area, x = axes.area, line.x
    top, bottom = axes.y.at(line.high), axes.y.at(line.low)
    if np.isfinite(x[-1] - x[0]) and x[-1] - x[0] > len(x):
        columns = np.arange(max(np.floor(x[0]), area.left()), min(x[-1], area.right())) + 0.5
        x, top, bottom = columns, np.interp(columns, x, top), np.interp(columns, x, bottom)
    top, bottom = np.maximum(top, area.top()), np.minimum(bottom, area.bottom())
    tall = (bottom - top > 1) & np.isfinite(x)
    colour = sheet.colour(line.colour, 0.12 if line.faint else 0.33)
    sheet.boxes(np.floor(x[tall]), top[tall], 1, (bottom - top)[tall], colour)


class Plot(QWidget):
    """A widget that shows one chart."""

    clicked = Signal(float, float)  # in the chart's own units

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.chart = Chart()
        self.axes: Axes | None = None  # as last drawn
        self.setMinimumSize(160, 110)
        theme.changed.connect(self.update)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.setAccessibleDescription(chart.message or f"{chart.y_label} against {chart.x_label}")
        self.update()

    def paint(self, sheet: Sheet, box: QRectF) -> None:
        if self.chart.message and not self.chart.lines:
            self.axes = None
            sheet.paragraph(box, self.chart.message)
        else:
            self.axes = self.chart.draw(sheet, box)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            sheet = Sheet(painter, theme.current(), live=True)
            painter.fillRect(self.rect(), sheet.colour("surface"))
            self.paint(sheet, QRectF(self.rect()).adjusted(6, 4, -6, -4))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.axes and self.axes.area.contains(event.position()):
            self.clicked.emit(*self.axes.place(event.position()))

"""Line charts in the theme's colours, safe for any values: 1e300, 1e-320, inf, NaN or constant."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from hebbench_components.core import Floats

from .. import theme
from .axes import Axes, Key, Scale, extent, largest
from .sheet import LEFT, Colour, Sheet

_SHORT_NAME = 4
_MOST_THICK_LINES = 16
_RUNAWAY = 200
_LEVEL_COLOURS = ("muted", "bad", "good", "warning")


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
    faint: bool = False


class Level(NamedTuple):
    """A reference line."""

    value: float
    name: str = ""
    colour: Colour = "muted"


@dataclass
class Chart:
    """Lines against the sample number."""

    lines: Sequence[Line] = ()
    levels: Sequence[Level] = ()
    x_label: str = "sample"
    y_label: str = ""
    y_log: bool = False
    y_range: tuple[float, float] | None = None
    samples: tuple[float, float] = (0, 1)  # the horizontal range
    keys: Sequence[Key] = ()  # more for the legend

    def axes(self) -> Axes:
        ends = self.y_range or self._fitting_range()
        y = Scale(ends, log=self.y_log, margin=0.01 if self.y_range else 0.04)
        if "degrees" in self.y_label and not y.log and 60 < y.high - y.low < 110:
            y.steps = (1, 1.5, 3, 4.5)
        if not self.y_range:
            y.hold_still()
        return Axes(Scale.of_samples(*self.samples), y, self.x_label, self.y_label)

    def _fitting_range(self) -> tuple[float, float] | None:
        """Faint lines count, unless they have run so far away that they would flatten the rest."""

        def of(lines: Iterable[Line]) -> tuple[float, float] | None:
            parts = [p for line in lines for p in (line.y, line.low, line.high) if p is not None]
            return extent([*parts, [level.value for level in self.levels]], self.y_log)

        main = of(line for line in self.lines if not line.faint)
        if not any(line.faint for line in self.lines):
            return main
        whole = of(self.lines)
        if main and whole and not self.y_log and 0 < _RUNAWAY * largest(main) < largest(whole):
            return max(whole[0], -2 * largest(main)), min(whole[1], 2 * largest(main))
        return whole

    def draw(self, sheet: Sheet, box: QRectF) -> Axes:
        keys = [
            Key(line.name, _ink(sheet, line), "dashed" if line.dashed else "line")
            for line in self.lines
            if line.name
        ]
        levels = Levels(sheet, self.levels)
        keys += [*self.keys, *levels.keys]
        broken = [line.x[~ok] for line in self.lines if not (ok := np.isfinite(line.y)).all()]
        if broken:
            keys.insert(0, Key("∞ or NaN", "bad", "box"))
        axes = self.axes()
        area = axes.draw_with_legend(sheet, box, keys, levels.margin)
        with sheet.clipped(area):
            self._draw_lines(sheet, axes)
            if broken:
                across = np.unique(np.floor(axes.x.at(np.concatenate(broken))))
                sheet.boxes(across - 1, area.top(), 2, 5 * sheet.scale, "bad")
        levels.draw(axes)
        return axes

    def _draw_lines(self, sheet: Sheet, axes: Axes) -> None:
        area = axes.area
        most = (5 if len(self.lines) <= 2 else 1.5) * sheet.ratio
        # The channels of a signal share their samples, and so the work of placing them.
        samples = {id(line.x): line.x for line in self.lines}
        columns = {key: _Columns(axes.x.at(x), area.width()) for key, x in samples.items()}
        thinned = [columns[id(line.x)].thinned(line, most) for line in self.lines]
        _draw_bands(sheet, area, [band for line in thinned if (band := _band(sheet, axes, line))])
        for line in sorted(thinned, key=lambda line: (not line.faint, line.dashed)):
            y, colour = axes.y.at(line.y), _ink(sheet, line)
            width = 1.5 if line.dashed or line.faint else 2.0
            if len(thinned) > _MOST_THICK_LINES:
                width = 1 / sheet.ratio if sheet.live else 1.0
            sheet.curve(line.x, y, colour, width, line.dashed)
            if line.dots:
                sheet.dots(line.x, y, colour, 5)


class Levels:
    """Reference lines whose names hide nothing: short ones stand beside the plot, and others in
    the legend, each with its own colour.
    """

    def __init__(self, sheet: Sheet, levels: Sequence[Level]) -> None:
        self._sheet = sheet
        self._beside = all(len(level.name) <= _SHORT_NAME for level in levels)
        colours, self._levels = itertools.cycle(_LEVEL_COLOURS), []
        colour: Colour = "muted"
        for level in levels:
            colour = next(colours) if level.name and not self._beside else colour
            self._levels.append(level._replace(colour=colour) if level.colour == "muted" else level)
        named = [level for level in self._levels if level.name]
        self.keys = [Key(level.name, level.colour, "dashed") for level in named if not self._beside]
        widths = (sheet.width(level.name, bold=True) + 1 for level in named if self._beside)
        self.margin = max(widths, default=0.0)

    def draw(self, axes: Axes) -> None:
        sheet, area, height = self._sheet, axes.area, self._sheet.line_height
        free = -np.inf
        for level in sorted(self._levels, key=lambda level: -level.value):
            if area.top() <= (y := axes.y.at(level.value)) <= area.bottom():
                y = int(y) + 0.5
                sheet.rule(QLineF(area.left(), y, area.right(), y), level.colour, dashed=True)
                if self._beside and level.name and free < y + height:
                    top = max(y - height / 2, free)
                    room, free = (
                        QRectF(area.right() + 3, top, self.margin, height),
                        top + 0.8 * height,
                    )
                    sheet.write(room, level.name, level.colour, LEFT, bold=True)


def _ink(sheet: Sheet, line: Line) -> Colour:
    return sheet.faded(line.colour, 0.4) if line.faint else line.colour


class _Columns:
    """The pixels on which some samples fall."""

    def __init__(self, x: Floats, width: float) -> None:
        self._x = x
        self._crowding = len(x) / max(min(x[-1] - x[0], width), 1e-9) if len(x) >= 64 else 0.0

    @functools.cached_property
    def _groups(self) -> tuple[Any, Floats, Floats]:
        """Where each pixel's samples start, the pixels' middles, and each sample's weight."""
        pixels = np.floor(self._x)
        edges = np.concatenate([[True], pixels[1:] != pixels[:-1], [True]]).nonzero()[0]
        starts = edges[:-1]
        counts = edges[1:] - starts
        return starts, pixels[starts] + 0.5, (1 / counts).repeat(counts)

    @np.errstate(all="ignore")
    def thinned(self, line: Line, most: float) -> Line:
        """The line with `x` in pixels, and one point to a pixel if it has over `most`. Its band
        keeps each pixel's least and greatest value, so that no spike is lost.
        """
        if not self._crowding > (most if line.low is None else 1.0):
            return line._replace(x=self._x)
        starts, middles, weights = self._groups
        low = np.fmin.reduceat(line.y if line.low is None else line.low, starts)
        high = np.fmax.reduceat(line.y if line.high is None else line.high, starts)
        mean = np.minimum(np.maximum(np.add.reduceat(line.y * weights, starts), low), high)
        return line._replace(x=middles, y=mean, low=low, high=high)


class _Band(NamedTuple):
    """As a column of pixels at each place."""

    left: Floats
    top: Floats
    height: Floats
    colour: QColor


def _band(sheet: Sheet, axes: Axes, line: Line) -> _Band | None:
    if line.low is None or line.high is None or line.dashed or not len(line.x):
        return None
    area, x = axes.area, line.x
    top, bottom = axes.y.at(line.high), axes.y.at(line.low)
    if np.isfinite(x[-1] - x[0]) and x[-1] - x[0] > len(x):
        columns = np.arange(max(np.floor(x[0]), area.left()), min(x[-1], area.right())) + 0.5
        x, top, bottom = columns, np.interp(columns, x, top), np.interp(columns, x, bottom)
    top = np.maximum(top, area.top())
    height = np.minimum(bottom, area.bottom()) - top
    tall = (height > 1) & np.isfinite(x)
    colour = sheet.colour(line.colour, 0.14 if line.faint else 0.4)
    return _Band(np.floor(x[tall]), top[tall], height[tall], colour) if tall.any() else None


def _draw_bands(sheet: Sheet, area: QRectF, bands: Sequence[_Band]) -> None:
    covered = sum(band.height.sum() for band in bands) / (area.width() * area.height())
    if covered < 1 or not sheet.raster:
        for band in bands:
            sheet.boxes(band.left, band.top, 1, band.height, band.colour)
        return
    # Qt fills rows of pixels many times faster than columns, so these are drawn on their side.
    image = QImage(area.size().toSize().transposed(), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        side = Sheet(painter, sheet.theme)
        for band in bands:
            side.boxes(band.top - area.top(), band.left - area.left(), band.height, 1, band.colour)
    sheet.painter.drawImage(
        area, image.transformed(QTransform().rotate(90)).flipped(Qt.Orientation.Horizontal)
    )


class Plot(QWidget):
    """A widget that draws on a sheet in the present theme."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.axes: Axes | None = None  # as last drawn, for the mouse
        self.setMinimumSize(160, 110)
        theme.changed.connect(self.update)

    def paint(self, sheet: Sheet, box: QRectF) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            sheet = Sheet(painter, theme.current(), live=True)
            painter.fillRect(self.rect(), sheet.colour("surface"))
            self.paint(sheet, QRectF(self.rect()).adjusted(6, 4, -6, -4))

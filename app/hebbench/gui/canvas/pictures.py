"""The picture on each kind of block, with the values that it shows live."""

import itertools
import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF

from hebbench.engine.moment import Moment
from hebbench_components.axons.layers import (
    Axon,
    SigmoidAxon,
    TanhAxon,
    ThresholdAxon,
    WinnerTakeAllAxon,
)
from hebbench_components.controls.scheduler import Scheduler, anneal
from hebbench_components.core import BoardError, Component, Floats, Site
from hebbench_components.sources.generated import Cloud, Ellipse, Waveform, wave
from hebbench_components.sources.table import TableSource
from hebbench_components.synapses.base import Adaptive

from ..theme import Theme
from .drawing import NO_BRUSH, box_around, font, mixed, pen, signed, write

AREA = box_around(0, 0, 92, 50)
_MOST_NEURONS, _MOST_BARS, _MOST_DOTS, _MOST_PIXELS = 5, 12, 90, 32
_MOST_UNPACKED = 100_000  # a sparse matrix is spread out in full each time that it is read
_SIGNS = {
    "L2Criterion": "½‖e‖²",
    "Delay": "z⁻¹",
    "DelayLine": "z⁻ᵏ",
    "Sum": "Σ",
    "Noise": "+ ε",
    "Switch": "a | b",
    "Mask": "× 0",
    "FileSource": "1,2,3",
}

Shown = tuple[float, ...]  # a few rounded numbers: the picture is redrawn when they change


def _finite(values: Floats) -> Floats:
    """With room to subtract. On a few values, this is many times quicker than `nan_to_num`."""
    return np.where(np.isnan(values), 0.0, np.minimum(np.maximum(values, -1e300), 1e300))


def _levels(values: Floats, least: float = 1e-300) -> Floats:
    """Between -1 and 1, whatever the values: they may be huge, tiny or not numbers at all."""
    finite = _finite(values)
    return np.rint(finite / float(abs(finite).max(initial=least)) * 16) / 16


def _some(count: int, most: int) -> slice:
    """At most that many of `count` entries, evenly spread."""
    step = max(count // most, 1)
    return slice(step // 2, step // 2 + step * most, step)


def _heights(count: int) -> list[float]:
    gap = min(15.0, 40 / max(count - 1, 1))
    return [(index - (count - 1) / 2) * gap for index in range(count)]


def _polygon(xs: Floats, ys: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)])


def _graph(values: Floats, box: QRectF) -> QPolygonF:
    """Values between -1 and 1, from left to right across the box."""
    xs = np.linspace(box.left(), box.right(), len(values))
    return _polygon(xs, box.center().y() - values * box.height() / 2)


class Picture:
    """Suits any component: its sign or initials, over bars for its output."""

    signal = ""  # the usual output
    specimen: Shown = ()  # what its icon shows

    def __init__(self, component: Component, site: Site) -> None:
        self.component, self.site = component, site

    def read(self, moment: Moment) -> Shown:
        try:
            values = moment.read(f"{self.site.key}.{self.signal}")
        except BoardError:
            return ()
        if values.size != self.expected_size():
            return ()  # the frame is an edit behind
        with np.errstate(all="ignore"):
            return tuple(self.reduce(values, moment.sample > 0).ravel().tolist())

    def expected_size(self) -> int:
        outputs = self.component.outputs
        return self.site.sizes.get(outputs[0].name, 0) if outputs else 0

    def reduce(self, values: Floats, started: bool) -> Floats:
        return _levels(values.ravel()[_some(values.size, _MOST_BARS)], 1.0)

    def paint(self, painter: QPainter, theme: Theme, shown: Shown) -> None:
        title = self.component.title
        initials = "".join(word[0] for word in title.split()[:3]) or "?"
        sign = _SIGNS.get(self.component.type_name, initials)
        write(painter, AREA.translated(0, -8 if any(shown) else 0), sign, font(24), theme.text)
        if any(shown):
            painter.setPen(pen(theme.border))
            painter.drawLine(QLineF(-38, 16, 38, 16))
            for index, level in enumerate(shown):
                bar = QRectF((index - len(shown) / 2) * 6 + 0.5, 16, 5, -9 * level).normalized()
                painter.fillRect(bar, signed(theme, math.copysign(1, level)))


class Neurons(Picture):
    """A column of neurons, filled by their outputs, beside their activation curve."""

    _BOX = box_around(14, 0, 46, 36)
    specimen = (1, -0.8, 0.5)

    def __init__(self, component: Component, site: Site) -> None:
        super().__init__(component, site)
        self._curve = _graph(self._activation(), self._BOX)

    def _activation(self) -> Floats:
        x: Floats = np.linspace(-3, 3, 41)
        match self.component:
            case TanhAxon():
                return np.tanh(x)
            case SigmoidAxon():
                return np.asarray(1 / (1 + np.exp(-2 * x)))
            case ThresholdAxon():
                return np.where(x > self.component.threshold, 1, np.clip(self.component.low, -1, 1))
            case WinnerTakeAllAxon():
                return np.where(np.abs(x) < 0.3, 1.0, 0.0)
        return x / 3

    def reduce(self, values: Floats, started: bool) -> Floats:
        return _levels(values[_some(values.size, _MOST_NEURONS)], 1.0)

    def paint(self, painter: QPainter, theme: Theme, shown: Shown) -> None:
        box, size = self._BOX, self.site.sizes.get("output", 3)
        painter.setPen(pen(theme.border))
        painter.drawLine(QLineF(box.left(), 0, box.right(), 0))
        painter.drawLine(QLineF(box.center().x(), box.top(), box.center().x(), box.bottom()))
        painter.setPen(pen(theme.text, 2))
        painter.drawPolyline(self._curve)
        count = min(size, _MOST_NEURONS)
        radius = (9, 6.8, 6.5, 5.6, 4.5)[count - 1]
        painter.setPen(pen(theme.muted, 1.2))
        for index, y in enumerate(_heights(count)):
            if size > count and index == count // 2:
                painter.drawPoints([QPointF(-27, y + step) for step in (-3, 0, 3)])
            else:
                painter.setBrush(signed(theme, shown[index] if shown else 0))
                painter.drawEllipse(QPointF(-27, y), radius, radius)


class Mesh(Picture):
    """Connections coloured by the sign of their weights, and as thick as those are large."""

    signal = "weights"
    specimen = (1, -0.6, 0.5, 0.4, 0.7, -1)

    def __init__(self, component: Component, site: Site) -> None:
        super().__init__(component, site)
        self._shape = site.sizes.get("output", 2), site.sizes.get("input", 3)
        rights, lefts = (_heights(min(count, _MOST_NEURONS)) for count in self._shape)
        lefts = [y * 1.8 for y in lefts] if len(lefts) == 2 else lefts
        rights = [y * 1.8 for y in rights] if len(rights) == 2 else rights
        self._lines = [QLineF(-38, a, 38, b) for b, a in itertools.product(rights, lefts)]
        self._ends = [*(QPointF(-38, y) for y in lefts), *(QPointF(38, y) for y in rights)]

    def expected_size(self) -> int:
        return math.prod(self._shape)

    def read(self, moment: Moment) -> Shown:
        costly = not getattr(self.component, "dense", True)
        return () if costly and self.expected_size() > _MOST_UNPACKED else super().read(moment)

    def reduce(self, values: Floats, started: bool) -> Floats:
        rows, columns = (_some(count, _MOST_NEURONS) for count in self._shape)
        return _levels(values.reshape(self._shape)[rows, columns])

    def paint(self, painter: QPainter, theme: Theme, shown: Shown) -> None:
        if not shown:
            painter.setPen(pen(theme.muted, 1.1))
            painter.drawLines(self._lines)
        else:
            thickest = 3.0 if len(shown) <= 6 else 1.2
            for index in sorted(range(len(shown)), key=lambda index: abs(shown[index])):
                level = shown[index]
                tint = theme.positive if level > 0 else theme.negative
                colour = mixed(theme.border, tint, abs(level) ** 0.5)
                painter.setPen(pen(colour, 0.7 + thickest * abs(level)))
                painter.drawLine(self._lines[index])
        painter.setPen(pen(theme.muted, 6))
        painter.drawPoints(self._ends)


class Dots(Picture):
    """The first two coordinates of some of the data, and of the sample just played."""

    def __init__(self, component: Component, site: Site, points: Floats) -> None:
        super().__init__(component, site)
        with np.errstate(all="ignore"):
            points = _finite(points)
            low, high = points.min(axis=0), points.max(axis=0)
            self._middle = (low + high) / 2
            self._unit = max(*((high - low) / (84, 44)), 1e-300)
            self._dots = _polygon(*self._placed(points).T)

    def _placed(self, points: Floats) -> Floats:
        spots = _finite((points - self._middle) / self._unit) * (1, -1)
        return np.asarray(np.clip(spots, (-42, -22), (42, 22)))

    def reduce(self, values: Floats, started: bool) -> Floats:
        return np.round(self._placed(values[:2])) if started else values[:0]

    def paint(self, painter: QPainter, theme: Theme, shown: Shown) -> None:
        few = self._dots.size() < 12
        painter.setPen(pen(mixed(theme.surface, theme.positive, 0.75), 6 if few else 2.8))
        painter.drawPoints(self._dots)
        if shown:
            painter.setPen(pen(theme.surface, 1.2))
            painter.setBrush(QColor(theme.negative))
            painter.drawEllipse(QPointF(*shown), 4, 4)


class Trace(Picture):
    """A signal against time, and a mark at the height of its present value."""

    _BOX = box_around(-3, 0, 78, 38)

    def __init__(self, component: Component, site: Site, values: Floats) -> None:
        super().__init__(component, site)
        values = _finite(values)
        self._middle = (values.max() + values.min()) / 2
        self._half = max(np.ptp(values) / 2, 1e-300)
        self._curve = _graph((values - self._middle) / self._half, self._BOX)

    def reduce(self, values: Floats, started: bool) -> Floats:
        level = np.clip(_finite((values[:1] - self._middle) / self._half), -1, 1)
        return np.round(level * -self._BOX.height() / 2) if started else values[:0]

    def paint(self, painter: QPainter, theme: Theme, shown: Shown) -> None:
        painter.setPen(pen(theme.positive, 1.8))
        painter.setBrush(NO_BRUSH)
        painter.drawPolyline(self._curve)
        if shown:
            painter.setPen(pen(theme.negative, 7))
            painter.drawPoint(QPointF(42, shown[0]))


class Pixels(Picture):
    """The picture just played, or the first one."""

    def __init__(self, component: Component, site: Site, first: Floats) -> None:
        super().__init__(component, site)
        self._shape = first.shape
        with np.errstate(all="ignore"):
            self._first = self._greys(first)

    def _greys(self, picture: Floats) -> Floats:
        rows, columns = (slice(None, None, -(-n // _MOST_PIXELS)) for n in self._shape)
        levels = _levels(picture[rows, columns])
        return np.asarray((levels - levels.min()) / (np.ptp(levels) or 1) * 255)

    def reduce(self, values: Floats, started: bool) -> Floats:
        return self._greys(values.reshape(self._shape)) if started else values[:0]

    def paint(self, painter: QPainter, theme: Theme, shown: Shown) -> None:
        height, width = self._first.shape
        greys = np.array(shown or self._first).astype(np.uint8).reshape(height, width)
        # Whole blocks of pixels stay crisp where a viewer smooths pictures, as those of SVG do.
        zoom = max(96 // max(height, width), 1)
        data = greys.repeat(zoom, 0).repeat(zoom, 1).tobytes()
        grey = QImage.Format.Format_Grayscale8
        image = QImage(data, width * zoom, height * zoom, width * zoom, grey)
        unit = min(88 / width, 48 / height)
        box = box_around(0, 0, width * unit, max(height * unit, 12))
        painter.drawImage(box, image)
        painter.setPen(pen(theme.border))
        painter.setBrush(NO_BRUSH)
        painter.drawRect(box)


def _turned(points: Floats, degrees: float) -> Floats:
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.asarray(points @ np.array([[cosine, sine], [-sine, cosine]]))


def _cloud(cloud: Cloud, site: Site) -> Picture:
    draws = np.random.default_rng(4).standard_normal((_MOST_DOTS, 2))
    if len(cloud.axes) == 1:
        return Trace(cloud, site, draws[:30, 0] * cloud.axes[0] + cloud.mean[:1].sum())
    centre = cloud.mean[:2] if cloud.mean.size > 1 else 0
    return Dots(cloud, site, _turned(draws * cloud.axes[:2], cloud.angle) + centre)


def _waveform(waveform: Waveform, site: Site) -> Picture:
    values = np.random.default_rng(4).uniform(-2, 2, 48)
    if waveform.shape != "noise":
        kind = Waveform.shape.options.index(waveform.shape)
        for n in range(len(values)):
            wave(values[n : n + 1], kind, np.array([24.0]), 1.0, 0.0, 0, n)
    return Trace(waveform, site, values * waveform.amplitude + waveform.offset)


def _schedule(scheduler: Scheduler, site: Site) -> Picture:
    values, kind = np.zeros(30), Scheduler.shape.options.index(scheduler.shape)
    span = 10 * scheduler.tau if scheduler.shape == "inverse" else 1.15 * scheduler.length
    for n, age in enumerate(np.linspace(0, span, len(values))):
        settings = (scheduler.final, scheduler.length, scheduler.tau)
        anneal(values[n : n + 1], np.array([age]), kind, *settings)
    return Trace(scheduler, site, values)


def _table(source: TableSource, site: Site) -> Picture:
    rows = source.rows(site)
    if rows is None or not rows.inputs.size:
        return Picture(source, site)
    table = rows.inputs
    if rows.image_shape:
        return Pixels(source, site, table[0].reshape(rows.image_shape))
    if table.shape[1] == 1:
        return Trace(source, site, table[:60, 0])
    if len(table) < 2 * table.shape[1] > 6:
        # A few long patterns make no cloud: show each as a strip.
        return Pixels(source, site, table[:1])
    return Dots(source, site, table[_some(len(table), _MOST_DOTS), :2])


def picture_for(component: Component, site: Site) -> Picture:
    with np.errstate(all="ignore"):
        match component:
            case Axon():
                return Neurons(component, site)
            case Adaptive() if "weights" in component.signals:
                return Mesh(component, site)
            case Cloud():
                return _cloud(component, site)
            case Ellipse():
                turn = np.linspace(0, 2 * np.pi, min(component.points, 36), endpoint=False)
                points = np.column_stack([component.a * np.cos(turn), component.b * np.sin(turn)])
                return Dots(component, site, _turned(points, component.angle))
            case Waveform():
                return _waveform(component, site)
            case Scheduler():
                return _schedule(component, site)
            case TableSource():
                return _table(component, site)
    return Picture(component, site)

"""A slider over a parameter's own values, which can show where they are safe."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QSlider

from hebbench_components.core import Integer, Number

from .. import theme

_PER_DECADE = 100
_LEAST, _FARTHEST = 1e-300, 1e300
_NEAR = 2  # within this factor of a logarithmic slider's end, a value has too little room
_MOST_NOTCHES = 10**9  # Qt counts in 32 bits


class Zone(NamedTuple):
    """Magnitudes from `start` up to the next zone's. `role` is "good", "warning" or "bad"."""

    start: float
    role: str


class ValueSlider(QSlider):
    """A logarithmic one moves the magnitude and keeps the sign. Every notch is a round number."""

    moved = Signal(object)

    def __init__(self, parameter: Number | Integer) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._is_log = isinstance(parameter, Number) and parameter.log
        self._is_whole = isinstance(parameter, Integer)
        self._ends: tuple[float, float] = parameter.slider
        self._limits = (parameter.least, parameter.most)
        self._slid_to: float | None = None
        self._sign, self._notch, self._showing = 1.0, 1.0, False
        self.zones: Sequence[Zone] = ()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(self._announce)

    def show_value(self, value: float) -> None:
        """The range grows to leave room on both sides of a value, and stays grown."""
        value = max(-_FARTHEST, min(value, _FARTHEST))
        self._sign = math.copysign(1, value) if value else self._sign
        if self.isSliderDown():
            return
        shown = (abs(value) or self._ends[0]) if self._is_log else value
        if value != self._slid_to and (value or not self._is_log):
            self._ends = self._with_room_for(shown)
        low, high = self._ends = min(self._ends[0], shown), max(self._ends[1], shown)
        if self._is_whole:
            self._notch = max(1, math.ceil(max(high, -low) / _MOST_NOTCHES))
        elif not self._is_log:
            self._notch = 10.0 ** math.floor(math.log10(max(high / 80 - low / 80, _LEAST)))
        self._showing = True
        self.setRange(self._position(low), self._position(high))
        notches = self.maximum() - self.minimum()
        self.setSingleStep(_PER_DECADE // 10 if self._is_log else max(1, notches // 100))
        self.setPageStep(_PER_DECADE if self._is_log else max(1, notches // 10))
        self.setValue(self._position(shown))
        self._showing = False

    def _with_room_for(self, shown: float) -> tuple[float, float]:
        """A linear slider's own ends are often natural ones, such as 0, and are left alone."""
        (low, high), (least, most) = self._ends, self._limits
        if self._is_log:
            low = low if shown > _NEAR * low else max(shown / 10, _LEAST)
            high = high if shown < high / _NEAR else shown * 10
        elif not low <= shown <= high:
            room = (max(high, shown) - min(low, shown)) / 2
            low, high = (shown - room, high) if shown < low else (low, shown + room)
        return max(low, least), min(high, most)

    def set_zones(self, zones: Sequence[Zone]) -> None:
        self.zones = zones
        self.update()

    def _position(self, value: float) -> int:
        return round(_PER_DECADE * math.log10(value) if self._is_log else value / self._notch)

    def _announce(self, position: int) -> None:
        if self._showing:
            return
        if self._is_log:
            magnitude = 10 ** min(position / _PER_DECADE, 308)
            self._slid_to = self._sign * float(f"{magnitude:.2g}")
        else:
            value = position * self._notch
            self._slid_to = int(value) if self._is_whole else float(f"{value:.12g}")
        self.moved.emit(self._slid_to)

    # Qt's own slider pages towards a click, and has no place for zones.

    def _radius(self) -> float:
        return 7 * theme.current().scale

    def _x(self, position: float) -> float:
        share = (position - self.minimum()) / max(1, self.maximum() - self.minimum())
        inset = self._radius() + 2
        return inset + min(max(share, 0), 1) * (self.width() - 2 * inset)

    def sizeHint(self) -> QSize:
        return QSize(120, round(2 * self._radius()) + 6)

    def minimumSizeHint(self) -> QSize:
        return QSize(50, self.sizeHint().height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            if abs(event.position().x() - self._x(self.value())) > self._radius():
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            left, right = self._x(self.minimum()), self._x(self.maximum())
            share = min(max((event.position().x() - left) / max(1, right - left), 0), 1)
            self.setValue(self.minimum() + round(share * (self.maximum() - self.minimum())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not change the run

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, radius = theme.current(), self._radius()
        middle, handle = self.height() / 2, self._x(self.value())
        left, right = self._x(self.minimum()), self._x(self.maximum())
        ink = colours.accent if self.isEnabled() else colours.muted
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

            def stroke(start: float, end: float, colour: str) -> None:
                pen = QPen(QColor(colour), 4 * colours.scale, c=Qt.PenCapStyle.RoundCap)
                painter.setPen(pen)
                painter.drawLine(QPointF(start, middle), QPointF(end, middle))

            stroke(left, right, colours.border)
            if not self.zones:
                stroke(left, handle, ink)
            for zone in self.zones:
                start = self._x(self._position(zone.start)) if zone.start else left
                if start < right:
                    stroke(start, right, getattr(colours, zone.role))
                if left < start < right:
                    tick = QRectF(start - 1, middle - radius, 2, 2 * radius)
                    painter.fillRect(tick, QColor(colours.text))
            painter.setPen(QPen(QColor(ink), 2))
            painter.setBrush(QColor(ink if self.hasFocus() else colours.surface))
            painter.drawEllipse(QPointF(handle, middle), radius - 1, radius - 1)

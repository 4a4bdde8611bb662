"""Scales that hold any finite range, and the frame, ticks and legend around a plot."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from hebbench_components.core import Floats

from .figures import brief, counted, minus, power_of_ten
from .sheet import LEFT, RIGHT, Colour, Sheet

_FAR = 1e3  # plot widths; Qt misdraws coordinates much further out
_LARGEST = sys.float_info.max


def extent(arrays: Iterable[Any], positive: bool = False) -> tuple[float, float] | None:
    """The least and the greatest finite value, if there is one."""
    parts = list(arrays) or [()]
    values = np.asarray(parts[0] if len(parts) == 1 else np.concatenate(parts, axis=None), float)
    if not values.size:
        return None
    low, high = float(values.min()), float(values.max())
    if (0 if positive else -math.inf) < low and high < math.inf:
        return low, high
    return extent([values[np.isfinite(values) & (values > (0 if positive else -math.inf))]])


def largest(values: Any) -> float:
    """The greatest finite magnitude, or 0."""
    low, high = extent([values]) or (0.0, 0.0)
    return max(-low, high)


def shifted(values: Any, exponent: int) -> Any:
    """`values` times a power of ten, in two steps, since 10**320 is no float."""
    if not exponent:
        return values
    with np.errstate(all="ignore"):
        return np.multiply(values, 10.0 ** (exponent // 2)) * 10.0 ** (exponent - exponent // 2)


def rounded_up(value: float, steps: Sequence[float] = (1, 2, 5)) -> float:
    """The least of the steps, times a power of ten, that is not below a positive value."""
    exponent = math.floor(math.log10(value))
    mantissa = shifted(value, -exponent)
    step = next(step for step in (*steps, 10) if step >= mantissa * (1 - 1e-9))
    return min(float(f"{step}e{exponent}"), _LARGEST)


class Scale:
    """Maps values to pixels. `low` and `high` are in its own units: the logarithm, or the value
    over 10**exponent, so that no difference overflows or vanishes.
    """

    def __init__(
        self, ends: tuple[float, float] | None, *, log: bool = False, margin: float = 0.0
    ) -> None:
        low, high = ends or ((0.1, 10.0) if log else (0.0, 1.0))
        self.log, self.exponent, self.start, self.end = log, 0, 0.0, 1.0
        self.whole = False  # it counts samples
        self.steps: Sequence[float] = (1, 2, 5)
        if log:
            high = high if high > 0 else 1.0
            low, high = math.log10(low if low > 0 else max(high / 1e6, 5e-324)), math.log10(high)
        elif (size := max(abs(low), abs(high))) and not 1e-3 <= size < 1e4:
            self.exponent = math.floor(math.log10(size))
            low, high = shifted(low, -self.exponent), shifted(high, -self.exponent)
        if high - low <= 1e-9 * max(abs(low), abs(high), log):
            room = 1.0 if log or not high else abs(high) / 2
            low, high = low - room, high + room
        self.low, self.high = low - margin * (high - low), high + margin * (high - low)

    @classmethod
    def of_samples(cls, first: float, last: float) -> "Scale":
        scale = cls(None)
        scale.low, scale.high, scale.whole = first, max(last, first + 1), True
        return scale

    def hold_still(self) -> None:
        """Widen it to round ends, so that it need not move whenever the data does."""
        step = rounded_up((self.high - self.low) / 40)
        self.low, self.high = math.floor(self.low / step) * step, math.ceil(self.high / step) * step

    @np.errstate(all="ignore")
    def at(self, values: Any) -> Any:
        """Pixels; NaN for what has no place. Zero lies far below a logarithmic axis."""
        own = np.log10(values) if self.log else shifted(values, -self.exponent)
        share = np.minimum(np.maximum((own - self.low) / (self.high - self.low), -_FAR), _FAR)
        share *= self.end - self.start
        share += self.start
        share += np.multiply(values, 0.0)  # NaN for infinity
        return share

    def value(self, pixel: float) -> float:
        own = self.low + (pixel - self.start) / (self.end - self.start) * (self.high - self.low)
        return 10.0 ** min(own, 308.254) if self.log else self.unshifted(own)

    def unshifted(self, own: float) -> float:
        return max(-_LARGEST, min(float(shifted(own, self.exponent)), _LARGEST))

    def ticks(self, most: float) -> list[tuple[float, str]]:
        """Round places, each as a share of the axis, with its label."""
        low, high = self.low, self.high
        if self.log and high - low < 2:
            places = self._within_two_decades(most)
        else:
            step = rounded_up((high - low) / max(most, 2.5), self.steps)
            if high // step - low // step < 2:  # a lone tick gives no sense of scale
                step = rounded_up(step / 2.6, self.steps)
            step = max(step, 1.0) if self.log or self.whole else step
            indices = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
            places = [(k * step, self._label(k * step, step)) for k in indices]
        return [((place - low) / (high - low), label) for place, label in places]

    def _label(self, place: float, step: float) -> str:
        if self.log:
            plain = self.low > -4 and self.high < 5
            return brief(10.0**place) if plain or not place else power_of_ten(round(place))
        if self.whole:
            return counted(place, step, self.high)
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        return minus(f"{place:,.{decimals}f}") if place else "0"

    def _within_two_decades(self, most: float) -> list[tuple[float, str]]:
        base = math.floor(self.low)
        low, high = 10.0 ** (self.low - base), 10.0 ** (self.high - base)
        step = rounded_up((high - low) / max(most, 2.5))
        values = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
        if high > 6 * low:
            steps = (1, 2, 5) if most >= 3 * math.log10(high / low) else (1, 3)
            values = [v for d in (1, 10, 100) for s in steps if low <= (v := s * d) <= high]
        return [(base + math.log10(v), brief(shifted(v, base), 10)) for v in values]


class Key(NamedTuple):
    """One entry of a legend."""

    name: str
    colour: Colour
    mark: Literal["line", "dashed", "dot", "box", "none"] = "line"


def draw_legend(sheet: Sheet, box: QRectF, keys: Sequence[Key]) -> QRectF:
    """Along the top of the box, where it hides nothing. Returns the room left below."""
    height, mark, gap = sheet.line_height, 17 * sheet.scale, 9 * sheet.scale
    most_rows = max(1, min(4, int(box.height() / height / 4.5)))
    rows: list[list[tuple[Key, float]]] = [[]]
    used, left_out = 0.0, 0
    for count, key in enumerate(keys):
        width = min(mark * (key.mark != "none") + sheet.width(key.name), box.width())
        spare = sheet.width("+99") + gap if len(rows) == most_rows and count < len(keys) - 1 else 0
        if rows[-1] and used + width + spare > box.width():
            if len(rows) == most_rows:
                left_out = len(keys) - count
                break
            rows.append([])
            used = 0.0
        rows[-1].append((key, width))
        used += width + gap
    for place, row in enumerate(rows):
        top = box.top() + place * height
        more = f"+{left_out}" if left_out and row is rows[-1] else ""
        whole = sum(width + gap for _, width in row) + (sheet.width(more) if more else -gap)
        left = max(box.left(), box.center().x() - whole / 2)
        for key, width in row:
            _draw_mark(sheet, QPointF(left + 7 * sheet.scale, top + height / 2), key)
            indent = mark * (key.mark != "none")
            sheet.write(QRectF(left + indent, top, width - indent, height), key.name, "text", LEFT)
            left += width + gap
        if more:
            sheet.write(QRectF(left, top, 4 * gap, height), more, align=LEFT)
    return box.adjusted(0, len(rows) * height if keys else 0, 0, 0)


def _draw_mark(sheet: Sheet, at: QPointF, key: Key) -> None:
    half = QPointF(7 * sheet.scale, 0)
    if key.mark == "dot":
        sheet.ring(at + half / 4, 2.2, key.colour, key.colour)
    elif key.mark == "box":
        sheet.rule(QLineF(at - half * 0.65, at + half * 0.65), key.colour, 9)
    elif key.mark != "none":
        sheet.rule(QLineF(at - half, at + half), key.colour, 2, key.mark == "dashed")


def _title(sheet: Sheet, scale: Scale, label: str, length: float) -> str:
    """The words give way to the power of ten, without which the numbers would be false."""
    factor = f" (×{power_of_ten(scale.exponent)})" if scale.exponent else ""
    return (sheet.shortened(label, length - sheet.width(factor)) + factor).strip()


@dataclass
class Axes:
    """Two scales. `draw` lays them out in a box and sets `area`, where the data goes."""

    x: Scale
    y: Scale
    x_label: str = ""
    y_label: str = ""
    equal: bool = False  # widen one range so that a circle is round; exponents must agree
    gridded: bool = True
    names: Sequence[str] = ()  # labels for x = 0, 1, 2 ..., in place of numbers

    def draw(self, sheet: Sheet, box: QRectF) -> QRectF:
        line, x, y = sheet.line_height, self.x, self.y
        x_titled, y_titled = bool(self.x_label or x.exponent), bool(self.y_label or y.exponent)
        # In a low box, the word for time shares the line of its numbers.
        inline = x.whole and x_titled and box.height() < 9 * line
        upright = self._upright_room(sheet, box)
        y.start = round(box.bottom() - (upright or 1.15 * line) - 0.9 * line * (x_titled > inline))
        y.end = min(round(box.top() + line / 3), y.start - 1)
        y_ticks = y.ticks((y.start - y.end) / (1.9 * line))
        widest = max((sheet.width(label) for _, label in y_ticks), default=0)
        if self.equal:  # its ticks depend on the room that they leave
            widest = max(widest, sheet.width("−0.5"))
        x.start = round(box.left() + line * y_titled + widest + 5)
        x.end = max(round(box.right() - 4 * sheet.scale), x.start + 1)
        self.area = area = QRectF(x.start, y.end, x.end - x.start, y.start - y.end)
        if self.equal:
            self._equalise()
            y_ticks = y.ticks(area.height() / (2.4 * line))
        self._draw_y_ticks(sheet, y_ticks)
        beneath = QRectF(box.left(), y.start + 2, box.width(), upright or line)
        if self.names:
            self._draw_names(sheet, beneath, bool(upright))
        else:
            taken = sheet.width(self.x_label) + 3 if inline else -line
            self._draw_x_ticks(sheet, beneath.adjusted(taken, 0, 3, 0))
        sheet.outline(area)
        if inline:
            sheet.write(beneath, self.x_label, align=LEFT)
        elif x_titled:
            room = QRectF(x.start, box.bottom() - line + 1, area.width(), line)
            sheet.write(room, _title(sheet, x, self.x_label, room.width()))
        if y_titled:
            title = _title(sheet, y, self.y_label, box.height() - line * inline)
            height = max(area.height(), sheet.width(title))
            top = y.end if height == area.height() else box.top()
            sheet.write_upwards(QRectF(box.left() - 2, top, line, height), title)
        return area

    @property
    def looks(self) -> object:
        """Equal for axes that would be drawn alike."""
        return vars(self) | {"x": vars(self.x).copy(), "y": vars(self.y).copy()}

    def draw_with_legend(
        self, sheet: Sheet, box: QRectF, keys: Sequence[Key], margin: float = 0.0
    ) -> QRectF:
        """As `draw`, under a legend and with a margin on the right."""

        def draw(sheet: Sheet) -> "Axes":
            self.draw(sheet, draw_legend(sheet, box, keys).adjusted(0, 0, -margin, 0))
            return self

        drawn = sheet.lay_ground(box, (self.looks, keys, margin), draw)
        self.x, self.y, self.area = drawn.x, drawn.y, drawn.area
        return self.area

    def _draw_y_ticks(self, sheet: Sheet, ticks: list[tuple[float, str]]) -> None:
        area, line = self.area, sheet.line_height
        down = np.floor([area.bottom() - share * area.height() for share, _ in ticks])
        if self.gridded:
            sheet.boxes(np.full(len(down), area.left()), down, area.width(), 1, "grid")
        for place, (_, label) in zip(down, ticks, strict=True):
            sheet.write(QRectF(area.left() - 204, place - line / 2, 200, line), label, align=RIGHT)

    def _draw_x_ticks(self, sheet: Sheet, room: QRectF) -> None:
        area, ticks, taken = self.area, self._x_ticks(sheet), room.left()
        across = np.floor([area.left() + share * area.width() for share, _ in ticks])
        if self.gridded:
            sheet.boxes(across, area.top(), 1, area.height(), "grid")
        for place, (_, label) in zip(across, ticks, strict=True):
            width = sheet.width(label)
            if (left := min(place - width / 2, room.right() - width)) >= taken:
                sheet.write(QRectF(left, room.top(), width, room.height()), label)
                taken = left + width + 3

    def _upright_room(self, sheet: Sheet, box: QRectF) -> float:
        """The height for names that fit only when turned; 0 if they stay level."""
        each = (box.width() - 3 * sheet.line_height) / max(len(self.names), 1)
        if each < 0.7 * sheet.line_height or max(map(len, self.names), default=0) <= 3:
            return 0.0
        widest = max(map(sheet.width, self.names))
        return min(widest + 4, 0.36 * box.height()) if 0.8 * widest > each else 0.0

    def _draw_names(self, sheet: Sheet, room: QRectF, upright: bool) -> None:
        names, each = self.names, self.area.width() / len(self.names)
        widest = min(max(sheet.width(names[0]), sheet.width(names[-1])), 40) + 4
        stride = 1 if upright else int(rounded_up(max(1, widest / each)))
        for k in range(stride - 1, len(names), stride):
            width = each * stride
            cell = QRectF(self.x.at(float(k)) - width / 2, room.top(), width, room.height())
            if upright:
                sheet.write_upwards(cell, names[k], align=RIGHT)
            else:
                sheet.write(cell, names[k])

    def _x_ticks(self, sheet: Sheet) -> list[tuple[float, str]]:
        x, width = self.x, self.area.width()
        ticks = x.ticks(width / (2.4 * sheet.line_height))
        widest = max((sheet.width(label) for _, label in ticks), default=0) + 20 * sheet.scale
        if widest * (len(ticks) - 1) > width:
            ticks = x.ticks(width / widest)
        return ticks[::2] if 0.75 * widest * (len(ticks) - 1) > width else ticks

    def _equalise(self) -> None:
        sides = ((self.x, self.area.width()), (self.y, self.area.height()))
        per_pixel = max((scale.high - scale.low) / length for scale, length in sides)
        for scale, length in sides:
            middle, half = (scale.low + scale.high) / 2, per_pixel * length / 2
            scale.low, scale.high = middle - half, middle + half

    def place(self, point: QPointF) -> Floats:
        return np.array([self.x.value(point.x()), self.y.value(point.y())])

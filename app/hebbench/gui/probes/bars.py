"""Each entry of a signal as a bar, with its target."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from hebbench_components.core import BoardError, Floats
from hebbench_components.probes.plots import BarChart

from .axes import Axes, Key, Scale, extent, rounded_up
from .figures import brief
from .plotting import Level, Levels
from .sheet import Sheet
from .subject import is_played, padded
from .view import NOT_PLAYED, Numbers, View

_ROUND_ENDS = (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8)


class BarView(View[BarChart]):
    aspect, plots = 2.2, True
    adjustments = ("_ends",)
    axes: Axes | None = None
    bars: list[tuple[str, Floats]]
    targets: Floats | None = None
    names: tuple[str, ...] = ()
    lines: list[Level]
    _ends = (0.0, 0.0)

    def gather(self) -> None:
        subject, signals = self.subject, self.subject.signals
        expressions = [*(signal.expression for signal in signals), *filter(None, [subject.targets])]
        values = [value.ravel() for value in self.values(*expressions)]
        count = max(len(value) for value in values[: len(signals)])
        if subject.targets and len(values[-1]) != count:
            raise BoardError(f"There are {len(values[-1])} targets for {count} bars.")
        self.bars = [(signal.name, value) for signal, value in zip(signals, values, strict=False)]
        if count == 1 and len(signals) > 1 and not subject.targets:
            self.bars, count = [("", np.concatenate(values))], len(values)
            own = tuple(signal.name for signal in signals)
        else:
            own = subject.names(expressions[-1], count) or subject.names(expressions[0], count)
        self.targets = values[-1] if subject.targets else None
        self.lines = self.levels(self.probe.levels)
        if len(self.names) != count or count < 1000:
            self.names = padded(tuple(self.probe.names) or own, count)
        self._widen(extent([*values, [0.0], [line.value for line in self.lines]]) or (0.0, 0.0))
        if not self.has_played and is_played(expressions[0]):
            self.note = NOT_PLAYED

    def _widen(self, needed: tuple[float, float]) -> None:
        """The axis holds still from sample to sample, unless the bars have become far smaller."""
        low, high = (
            np.sign(end) * rounded_up(abs(end), _ROUND_ENDS) if end else 0.0 for end in needed
        )
        if max(-low, high) >= max(-self._ends[0], self._ends[1]) / 8:
            low, high = min(low, self._ends[0]), max(high, self._ends[1])
        self._ends = (low, high)

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        probe, count = self.probe, len(self.names)
        keys = [Key(name, k, "box") for k, (name, _) in enumerate(self.bars)]
        levels = Levels(sheet, self.lines)
        keys = [*(keys if len(keys) > 1 else []), *levels.keys]
        keys += [Key("target", "text")] if self.targets is not None else []
        if not all(np.isfinite(values).all() for _, values in self.bars):
            keys.append(Key("∞ or NaN", "bad", "box"))
        ends = (probe.range[0], probe.range[1]) if probe.range.size else self._ends
        y = Scale(ends if any(ends) else None, margin=0.04)
        label = probe.axis_label or (self.bars[0][0] if len(self.bars) == 1 else "") or "value"
        self.axes = axes = Axes(Scale.of_samples(-0.6, count - 0.4), y, "", label, names=self.names)
        area = axes.draw_with_legend(sheet, box, keys, levels.margin)
        with sheet.clipped(area):
            self._draw_bars(sheet, axes)
        levels.draw(axes)

    def _draw_bars(self, sheet: Sheet, axes: Axes) -> None:
        area, y, count = axes.area, axes.y, len(self.names)
        middles, zero = axes.x.at(np.arange(count, dtype=float)), y.at(0.0)
        group = min(0.76 * area.width() / (count + 0.2), 70 * sheet.scale * len(self.bars))
        width = group / len(self.bars)
        for k, (_, values) in enumerate(self.bars):
            left, end = middles[: len(values)] - group / 2 + k * width, y.at(values)
            bad = np.isnan(end)
            sheet.boxes(left[bad], area.top(), max(width, 1), 5 * sheet.scale, "bad")
            left, end = left[~bad], end[~bad].clip(area.top() - 1, area.bottom() + 1)
            top, bottom = np.minimum(end, zero), np.maximum(end, zero)
            if len(left) > area.width():  # a pixel's bar reaches as far as any within it
                starts = np.flatnonzero(np.diff(np.floor(left), prepend=-1))
                left, top = np.floor(left[starts]), np.minimum.reduceat(top, starts)
                bottom = np.maximum.reduceat(bottom, starts)
            sheet.boxes(left, top, max(width, 1), bottom - top, k)
        sheet.boxes(np.array([area.left()]), int(zero), area.width(), 1, "muted")
        if self.targets is not None:
            every = slice(None, None, 1 + count // 2000)
            level, half = y.at(self.targets[every]), max(group / 2 + 1.5, 1)
            sheet.segments(middles[every] - half, level, middles[every] + half, level, "text", 2.4)

    def numbers(self) -> Numbers:
        columns = [*self.bars, *([("target", self.targets)] if self.targets is not None else [])]
        rows = (
            [name, *(values[k] if k < len(values) else None for _, values in columns)]
            for k, name in enumerate(self.names)
        )
        return Numbers(["entry", *(name or "value" for name, _ in columns)], rows)

    def describe(self, at: QPointF) -> str:
        if not (self.axes and self.axes.area.contains(at)):
            return ""
        k = int(np.clip(round(self.axes.x.value(at.x())), 0, len(self.names) - 1))
        rows = [f"{name} {brief(values[k], 5)}" for name, values in self.bars if k < len(values)]
        rows += [f"target {brief(self.targets[k], 5)}"] if self.targets is not None else []
        return "\n".join([self.names[k], *rows])

"""Signals against time."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from hebbench.engine.bins import MOST_CHANNELS, Envelope
from hebbench.engine.feeds import (
    Ghost,
    History,
    Recent,
    Request,
    Series,
    Steady,
    binned,
)
from hebbench_components.core import Floats
from hebbench_components.probes.base import Named
from hebbench_components.probes.plots import Scope

from ..ghosts import GHOST_END, dismiss_ghost, ghost_until
from . import measures
from .axes import Axes, Key, rounded_up
from .figures import brief
from .overlays import averaged_so_far
from .plotting import Chart, Level, Line
from .sheet import Sheet
from .subject import is_played
from .view import Numbers, Switch, View

_ROUND_ENDS = (1, 1.5, 2, 3, 4, 5, 6, 8)
_MOST_NAMED = 16
_MOST_DOTTED = 40  # samples that are marked one by one
_FEWEST_SAMPLES = 10


class Trace(NamedTuple):
    names: list[str]
    envelope: Envelope
    ghost: Envelope | None


def _theory(title: str, name: str) -> Switch:
    return Switch(title, "theory", name, "none", group=1)


class ScopeView(View[Scope]):
    aspect, plots = 2.6, True
    adjustments = ("zoom",)
    hint = "Click to go to that sample. Scroll, or press + and −, to zoom in on time."
    switches = (
        Switch("Logarithmic Axis", "log"),
        _theory("Angle to Each Eigenvector", "angles"),
        _theory("Length of the Weights", "norm"),
        _theory("Output Variance against λ", "variance"),
        _theory("Modes θₖ", "modes"),
        _theory("Lyapunov Function", "lyapunov"),
        _theory("Reconstruction Error", "reconstruction"),
        Switch("Averaged Dynamics beside Modes and V", "averaged", group=2),
    )

    chart = Chart()
    axes: Axes | None = None
    zoom: tuple[int, int] | None = None  # the first and the last sample shown
    _scrubbing = False

    def gather(self) -> None:
        probe, frame = self.probe, self.session.frame
        measure = self._measure()
        signals = self.subject.signals
        if measure:
            more = signals[len(signals) - len(probe.expressions) :]
            signals = [Named("", measure.expression), *more]
        requests = [self._request(signal.expression) for signal in signals]
        traces: list[Trace] = []
        samples = self._samples()
        for signal, request, answer in zip(signals, requests, self.ask(*requests), strict=True):
            ghost = self._ghost(request, samples[1]) if frame.has_ghost else None
            envelope = _envelope(answer, signal.expression)
            names = self.subject.entry_names(signal, envelope.shape, MOST_CHANNELS)
            if measure and not traces:
                names = list(measure.names)
            traces.append(Trace(names, envelope, ghost and _envelope(ghost, signal.expression)))
            if (count := math.prod(envelope.shape)) > MOST_CHANNELS:
                self.note = f"The first {MOST_CHANNELS} of {count:,} values."

        self.traces = traces
        lines = list(self._lines(traces, samples))
        keys = [Key("before the edit", "border")] if any(t.ghost for t in traces) else []
        if measure and measure.averaged and probe.averaged:
            averaged = self._averaged(measure.averaged, samples)
            lines += averaged
            keys += [Key("averaged", "muted", "dashed")] if averaged else []
        levels: list[Level] = [*(measure.levels if measure else ()), *self.levels(probe.levels)]
        self.chart = Chart(
            lines,
            levels,
            y_label=self._axis_label(measure, signals),
            y_log=probe.log,
            y_range=(probe.range[0], probe.range[1]) if probe.range.size else None,
            samples=samples,
            keys=keys,
        )

    def _measure(self) -> measures.Measure | None:
        if self.probe.theory == "none":
            return None
        key, analysis = self.subject.require_synapse(), self.subject.analysis
        outputs = analysis.size(key, "output") or 1
        if self.probe.theory == "norm":
            return measures.norm(key, analysis.components[key], outputs)
        (spectrum,) = self.ask(Steady(measures.spectrum, (key,)))
        return measures.OF_SPECTRUM[self.probe.theory](key, spectrum, outputs)

    def _request(self, expression: str) -> Request[Any]:
        probe, first = self.probe, int(is_played(expression))
        expression = f"abs({expression})" if probe.log else expression
        if self.zoom:
            return History(expression, max(first, self.zoom[0] - probe.smoothing), self.zoom[1] + 1)
        if probe.window:
            return Recent(expression, probe.window + 1 + probe.smoothing)
        return History(expression, first)

    def _ghost(self, request: Request[Any], last: float) -> Any:
        if isinstance(request, History) and request.stop is None:
            return self.ask_also(ghost_until(request.expression, request.first, last))
        return self.ask_also(Ghost(request))

    def _samples(self) -> tuple[float, float]:
        """The range of the time axis. It grows in round steps, so that curves hold still.

        A ghost stretches it only while the live run keeps half.
        """
        frame, window = self.session.frame, self.probe.window
        if self.zoom:
            return self.zoom
        if window:
            return max(0, frame.sample - window), max(frame.sample, window)
        ghost = (self.ask_also(GHOST_END) or 0) if frame.has_ghost else 0
        last, pause = max(frame.reached, min(ghost, 2 * frame.reached)), self.session.board.pause_at
        if frame.reached <= pause:
            last = min(max(last, ghost), pause)
        is_stepping = not frame.running and 0 < last < pause / 25
        if pause and last <= pause and not (frame.diverged or is_stepping):
            # A slow start has the axis to itself, or it would be a sliver at the left.
            steps = itertools.pairwise(sorted(self.session.board.paces.items()))
            quickenings = (at for (_, slow), (at, fast) in steps if fast > slow and at > last)
            return 0, min(pause, next(quickenings, pause))
        return 0, rounded_up(max(last, 2 * _FEWEST_SAMPLES), _ROUND_ENDS)

    def _lines(self, traces: list[Trace], samples: tuple[float, float]) -> Iterator[Line]:
        now, smoothing = self.session.frame.sample, self.probe.smoothing
        total = sum(len(trace.names) for trace in traces)
        colour, dotted = 0, samples[1] - samples[0] <= _MOST_DOTTED and total <= _MOST_NAMED
        for trace in traces:
            named = (total > 1 or trace.ghost) and len(trace.names) <= _MOST_NAMED
            live, ghost = trace.envelope, trace.ghost
            x = live.samples
            cut = int(x.searchsorted(now, side="right"))
            past = _lines_of(live, slice(cut), smoothing)
            future = (
                _lines_of(live, slice(max(0, cut - 1), None), smoothing) if cut < len(x) else []
            )
            old = []
            if ghost:
                shown = slice(int(ghost.samples.searchsorted(samples[1])) + 1)
                old = _lines_of(ghost, shown, smoothing)
            for channel, name in enumerate(trace.names):
                if channel < len(old):
                    yield old[channel]._replace(colour=colour if total > 1 else "muted", faint=True)
                if future:
                    yield future[channel]._replace(colour=colour, faint=True)
                yield past[channel]._replace(colour=colour, name=name if named else "", dots=dotted)
                colour += 1

    def _averaged(
        self, measure: Callable[[Floats], Floats], samples: tuple[float, float]
    ) -> list[Line]:
        path = averaged_so_far(self, self.subject.synapse)
        if path is None:
            return []
        x = np.linspace(samples[0], min(samples[1], path.stop), 200)
        curves = measure(path.at(x))
        curves = np.abs(curves) if self.probe.log else curves
        if self.probe.log:  # it decays for ever, and would squash the run against the top
            floor = min(np.nanmin(t.envelope.mean, initial=1.0) for t in self.traces) / 100
            curves = np.where(curves < floor, 0.0, curves)
        known = np.isfinite(curves).all(axis=1)
        return [Line(x[known], y[known], k, dashed=True) for k, y in enumerate(curves.T)]

    def _axis_label(self, measure: measures.Measure | None, signals: list[Named]) -> str:
        if self.probe.axis_label or measure:
            return self.probe.axis_label or (measure.axis_label if measure else "")
        return signals[0].name if len(signals) == 1 else "size" if self.probe.log else "value"

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        self.axes = axes = self.chart.draw(sheet, box)
        frame, area = self.frame, axes.area
        x = axes.x.at(frame.sample)
        if frame.sample < frame.reached and area.left() <= x <= area.right():
            sheet.rule(QLineF(x, area.top(), x, area.bottom()), "text", 1.2)

    def numbers(self) -> Numbers:
        header = ["sample"]
        samples = np.unique(np.concatenate([trace.envelope.samples for trace in self.traces]))
        columns = []
        for names, envelope, _ in self.traces:
            parts = {"": envelope.last}
            if envelope.width > 1:
                over = f" of the last {envelope.width}"
                parts[f", least{over}"], parts[f", greatest{over}"] = envelope.low, envelope.high
                parts[f", mean{over}"] = envelope.mean
            for channel, name in enumerate(names):
                for ending, part in parts.items():
                    header.append((f"|{name}|" if self.probe.log else name) + ending)
                    columns.append((envelope, part[:, channel]))

        def rows() -> Iterator[tuple[object, ...]]:
            known = [dict(zip(e.samples.tolist(), v.tolist(), strict=True)) for e, v in columns]
            for sample in samples.tolist():
                yield int(sample), *(column.get(sample) for column in known)

        return Numbers(header, rows())

    # The mouse and the keys

    def _sample_at(self, at: QPointF) -> int:
        assert self.axes
        return max(0, min(round(self.axes.x.value(at.x())), self.session.frame.reached))

    def _over_plot(self, at: QPointF | None) -> bool:
        return bool(at is not None and self.axes and self.axes.area.contains(at))

    def hover(self, at: QPointF | None) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor if self._over_plot(at) else super().hover(at)

    def press(self, event: QMouseEvent) -> None:
        if self._over_plot(event.position()):
            self.session.seek(self._sample_at(event.position()))
            self._scrubbing = bool(self.zoom) or not self.probe.window  # else the axis moves

    def drag(self, event: QMouseEvent) -> None:
        if self._scrubbing:
            self.session.seek(self._sample_at(event.position()))

    def release(self, event: QMouseEvent) -> None:
        self._scrubbing = False

    def describe(self, at: QPointF) -> str:
        if not self._over_plot(at):
            return self.hint
        sample, rows = self._sample_at(at), []
        for names, envelope, _ in self.traces:
            place = (sample - envelope.first) // envelope.width
            if 0 <= place < len(envelope.mean):
                sign = "=" if envelope.width == 1 else "≈"
                pairs = zip(names, envelope.mean[place], strict=True)
                rows += [f"{name} {sign} {brief(value, 5)}" for name, value in pairs]
        return "\n".join([f"sample {sample:,}", *rows[:10]])

    def wheel(self, event: QWheelEvent) -> bool:
        if not self._over_plot(event.position()):
            return False
        self._magnify(2 ** (event.angleDelta().y() / 240), self._sample_at(event.position()))
        return True

    def key_press(self, event: QKeyEvent) -> bool:
        factor = {"+": 2.0, "=": 2.0, "-": 0.5, "0": 0.0}.get(event.text())
        if factor is not None:
            self._magnify(factor, self.session.frame.sample)
        return factor is not None

    def _magnify(self, factor: float, about: float) -> None:
        first, last = self.zoom or self.chart.samples
        whole = self.probe.window or self.session.frame.reached
        length = max(_FEWEST_SAMPLES, (last - first) / factor) if factor else math.inf
        if length >= whole and factor <= 1:
            self.zoom = None
        else:
            start = max(0, round(about - (about - first) * length / (last - first)))
            self.zoom = (start, start + round(length))
        self.refresh()

    def offers(self) -> dict[str, Callable[[], object]]:
        offers: dict[str, Callable[[], object]] = {}
        if self.zoom:
            offers["Zoom Out Fully"] = lambda: self._magnify(0, 0)
        if self.session.frame.has_ghost:
            offers["Dismiss the Ghost"] = lambda: dismiss_ghost(self.session)
        return offers


def _envelope(answer: Envelope | Series, expression: str) -> Envelope:
    if isinstance(answer, Envelope):
        return answer
    skip = int(answer.first == 0 and is_played(expression))
    return binned(Series(answer.first + skip, answer.values[skip:]))


def _lines_of(envelope: Envelope, part: slice, smoothing: int) -> list[Line]:
    """A line for each channel, through this part of the bins."""
    x, means = envelope.samples[part], envelope.mean.T
    if smoothing:
        return [Line(x, _smoothed(y, round(smoothing / envelope.width))[part]) for y in means]
    if envelope.width == 1:
        return [Line(x, y) for y in means[:, part]]
    channels = zip(means[:, part], envelope.low[part].T, envelope.high[part].T, strict=True)
    return [Line(x, y, low=low, high=high) for y, low, high in channels]


def _smoothed(y: Floats, count: int) -> Floats:
    """Not by a running sum, which would drown the small end of a learning curve."""
    if (count := min(count, len(y))) < 2:
        return y
    y = np.convolve(y, np.full(count, 1 / count))[: len(y)]
    y[:count] *= count / np.arange(1, count + 1)
    return y

"""What a scatter plot asks of the engine, put together as a scene."""

import functools
from typing import Any, NamedTuple

import numpy as np

from hebbench.engine.bins import MOST_BINS, Envelope
from hebbench.engine.feeds import Call, History, Recent, Series, Steady
from hebbench.experiments.worked import worked_row
from hebbench_components.core import BoardError, Floats
from hebbench_components.core.expressions import Spectrum, dotted, parse
from hebbench_components.probes.base import Named, named
from hebbench_components.probes.plots import ScatterPlot
from hebbench_components.synapses.base import Adaptive, Synapse

from ..ghosts import ghost_until
from . import measures, overlays
from .captions import has_classes
from .clouds import Plane, Points, all_points
from .figures import subscript
from .scene import Arrow, Cloud, Scene, Trail
from .subject import is_played, padded, weights_of
from .table_points import is_drawn_whole, present_points
from .view import View

_MOST_ARROWS = 6
_MOST_CLASSES = 10
_LATEST_POINTS = (200, 1500)  # of a signal that keeps changing: an epoch, within these limits
_LATEST_TRAIL = 400
_FASTEST_WORKED = 30  # samples a second at which each update can still be followed


class Roles(NamedTuple):
    signals: list[Named]  # plotted as points
    synapses: list[str]  # whose weights are arrows


class ScatterData(View[ScatterPlot]):
    scene: Scene

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._latest: dict[str, tuple[Series, Plane, Points]] = {}

    def reshape(self) -> None:
        vars(self).pop("roles", None)

    @functools.cached_property
    def roles(self) -> Roles:
        subject, analysis = self.subject, self.subject.analysis
        signals, synapses = [], []
        for wire in subject.wired():
            key, _, port = wire.expression.partition(".")
            behind = subject.synapses(wire.expression)
            if weights_of(wire.expression):
                synapses.append(key)
            elif port != "output" or not behind:
                signals.append(wire)
            elif isinstance(analysis.components[key], Adaptive):
                synapses.append(key)
            elif analysis.size(key, port) == 1 and len(subject.wired()) == 1:
                synapses.append(behind[0])
            else:
                signals.append(wire)
        if self.probe.expression:
            signals = subject.signals
        elif len(signals) == 2 and all(self.size_of(s.expression) == (1, 1) for s in signals):
            pair = ", ".join(f"sum({signal.expression})" for signal in signals)
            signals = [Named("\n".join(signal.name for signal in signals), f"[{pair}]")]
        elif len(signals) == 1 and not synapses:
            synapses = self._synapse_fed_by(signals[0].expression)
        signals = signals or [Named("inputs", f"{synapses[0]}.input")]
        return Roles(signals, list(dict.fromkeys(synapses)))

    def _synapse_fed_by(self, signal: str) -> list[str]:
        """Its weights belong in the same picture, if it is the only one and the data are raw."""
        parts, fed = self.subject.analysis.components, []
        signals = [] if self.subject.synapses(signal) else [signal]
        for wire in (w for s in signals for w in self.subject.analysis.network if w.signal == s):
            part = parts[wire.target]
            if part.type_name == "Axon" and f"{wire.target}.output" not in signals:
                signals.append(f"{wire.target}.output")
            elif isinstance(part, Synapse) and part.dense and wire.target_port == "input":
                fed.append(wire.target)
        return fed if len(fed) == 1 else []

    def gather(self) -> None:
        probe, (signals, synapses) = self.probe, self.roles
        extras = [named(text) for text in probe.vectors]
        expressions = [s.expression for s in signals] + [f"{key}.weights" for key in synapses]
        values = self.values(*expressions)
        currents, matrices = values[: len(signals)], values[len(signals) :]
        size = matrices[0].shape[1] if matrices else np.atleast_1d(currents[0]).shape[-1]
        about = synapses[0] if synapses else signals[0].expression
        spectrum = self._spectrum(about)
        plane = self._plane(size, about, spectrum)
        scene = Scene(probe, plane, self._labels(signals[0], plane), self.session.frame.sample)
        scene.spectrum, colour = spectrum, 0 if probe.points else 1
        for signal, current in zip(signals, currents, strict=True) if probe.points else ():
            scene.clouds.append(self._cloud(signal, current, plane, colour, len(signals) == 1))
            colour += len(scene.clouds[-1].class_names) or 1
        for key, weights in zip(synapses, matrices, strict=True):
            stem = self.subject.board.label(key) if len(synapses) > 1 else "w"
            scene.arrows += self._arrows(key, stem, weights, plane, colour + len(scene.arrows))
        for (name, _), value in zip(extras, self.values(*(e for _, e in extras)), strict=True):
            for place, row in enumerate(np.atleast_2d(value)[:_MOST_ARROWS]):
                title = name + subscript(place + 1) * (value.ndim > 1 and len(value) > 1)
                scene.arrows.append(Arrow(title, colour + len(scene.arrows), row))
        if synapses:
            if probe.flow:
                scene.flow = self.ask_also(Steady(overlays.own_flow, (synapses[0], plane.size)))
            self._add_update(scene, synapses)
        elif probe.flow or probe.averaged_path or probe.update_arrows:
            self.note = "Wire a synapse's weights in to see how its rule moves them."
        self.scene = scene

    def _spectrum(self, about: str) -> Spectrum | None:
        probe = self.probe
        if not (probe.eigenvectors or probe.contours or probe.plane == "principal"):
            return None
        if not dotted(parse(about).tree):
            self.note = "Theory needs a wired signal, not an expression."
            return None
        request = Steady(measures.spectrum, (about,))
        try:
            spectrum: Spectrum = self.ask(request)[0]
        except BoardError as error:
            self.note = str(error)
            return None
        return spectrum

    def _plane(self, size: int, about: str, spectrum: Spectrum | None) -> Plane:
        across, up = self.probe.horizontal - 1, self.probe.vertical - 1
        if max(across, up) >= max(size, 2):
            raise BoardError(
                f"This signal has {size} coordinates: set 'horizontal' and 'vertical' within them."
            )
        if spectrum and self.probe.plane == "principal" and size > 1:
            return Plane(across, up, size, about, spectrum.vectors)
        return Plane(across, up, size)

    def _labels(self, signal: Named, plane: Plane) -> tuple[str, str]:
        sides = (plane.across, plane.up)
        if own := self.probe.axis_labels or _paired(signal):
            return own[0], own[1] if len(own) > 1 else ""
        if plane.vectors is not None:
            names = [f"along e{subscript(k + 1)}" for k in range(max(sides) + 1)]
        elif own := self.subject.names(signal.expression, plane.size):
            names = list(padded(own, max(sides) + 1))
        else:
            is_input = signal.expression.endswith(".input")
            letter = "y" if self.subject.synapses(signal.expression) and not is_input else "x"
            names = [letter + subscript(k + 1) for k in range(max(sides) + 1)]
        across, up = (names[k] if k < plane.size else "" for k in sides)
        return across, up

    def _classes(self, expression: str) -> tuple[str, tuple[str, ...]]:
        """The one-hot targets that go with a signal, and their names, if it has one source."""
        subject = self.subject
        sources = [key for key in subject.upstream(expression) if key in subject.sources]
        rows = subject.sources[sources[0]] if len(sources) == 1 else None
        if rows is None or len(rows.desired_names) > _MOST_CLASSES:
            return "", ()
        return (f"{sources[0]}.desired", rows.desired_names) if has_classes(rows) else ("", ())

    def _cloud(self, signal: Named, now: Floats, plane: Plane, colour: int, alone: bool) -> Cloud:
        expression, points = signal.expression, None
        if now.ndim == 2 and len(now) > 1:  # a table, with a point in each row
            return Cloud(signal.name, Points.of(plane.project(now), None, False), colour, (), None)
        targets, names = self._classes(expression) if alone else ("", ())
        if not self.probe.window and "." in (dotted(parse(expression).tree) or ""):
            (points,) = self.ask(Steady(all_points, (expression, targets, plane)))
            if not points and is_drawn_whole(self.subject.analysis, expression):
                (points,) = self.ask(Call(present_points, (expression, targets, plane)))
        points = points or self._latest_points(expression, targets, plane)
        name = "samples" if _paired(signal) else signal.name
        ringed = self.probe.current and self.has_played
        current = plane.project(now.reshape(-1)) if ringed else None
        return Cloud(name, points, colour, names, current)

    def _latest_points(self, expression: str, targets: str, plane: Plane) -> Points:
        count = self.probe.window or int(np.clip(self.subject.analysis.epoch, *_LATEST_POINTS))
        expressions = [expression, *([f"argmax({targets})"] if targets else [])]
        series, *more = self.ask(*(Recent(each, count) for each in expressions))
        known = self._latest.get(expression)
        if known is None or known[0] is not series or known[1] != plane:
            rows = series.values.reshape(len(series.values), -1)
            rows = rows[int(series.first == 0 and is_played(expression)) :]
            classes = more[0].values[len(more[0].values) - len(rows) :] if more else None
            points = Points.of(plane.project(rows), classes, False)
            known = self._latest[expression] = (series, plane, points)
        return known[2]

    def _arrows(
        self, key: str, stem: str, weights: Floats, plane: Plane, first: int
    ) -> list[Arrow]:
        arrows = [
            Arrow(stem + subscript(k + 1) * (len(weights) > 1), first + k, row, key, k)
            for k, row in enumerate(weights[:_MOST_ARROWS])
        ]
        if self.probe.trail and weights.shape[1] == plane.size:
            self._add_trails(arrows, f"{key}.weights", weights.size <= 16, plane)
        if self.probe.averaged_path and (path := overlays.averaged_so_far(self, key)):
            last = max(self.session.frame.reached, self.session.board.pause_at) or path.stop
            samples = path.samples()
            samples = np.append(samples[samples < last][::-1][:1500][::-1], min(last, path.stop))
            places = plane.project(path.at(samples)[:, :_MOST_ARROWS])
            for arrow in arrows:
                arrow.averaged = places[:, arrow.row]
        return arrows

    def _add_trails(self, arrows: list[Arrow], weights: str, small: bool, plane: Plane) -> None:
        """The whole run coarsely, with its start and its latest samples one by one."""
        frame = self.session.frame
        expression = weights if small else plane.expression(f"{weights}[:{len(arrows)}]")

        def places(values: Floats, shape: tuple[int, ...]) -> Floats:
            values = values.reshape(len(values), *shape)
            return plane.project(values) if small else values.swapaxes(1, 2)

        def of(envelope: Envelope) -> Trail:
            return Trail(envelope.samples, places(envelope.last, envelope.shape))

        whole = self.ask_also(History(expression))
        if whole is None:
            return
        trail = of(whole)
        if whole.width > 1 and (start := self.ask_also(History(expression, 0, MOST_BINS // 4))):
            trail = _spliced(trail, of(start))
        is_blur = frame.running and self.session.pace > 60 * _LATEST_TRAIL
        if (
            whole.width > 1
            and not is_blur
            and (latest := self.ask_also(Recent(expression, _LATEST_TRAIL)))
        ):
            samples = latest.first + np.arange(len(latest.values), dtype=float)
            trail = _spliced(trail, Trail(samples, places(latest.values, whole.shape)))
        last = max(2 * frame.reached, self.session.board.pause_at)
        ghost = self.ask_also(ghost_until(expression, 0, last)) if frame.has_ghost else None
        key = arrows[0].key
        jumps = sorted({e.at for e in frame.edits if key in e.randomize or weights in e.set})
        for arrow in arrows:
            arrow.jumps = jumps
            arrow.trail = Trail(trail.samples, trail.places[:, arrow.row])
            arrow.ghost = of(ghost).places[:, arrow.row] if ghost else None

    def _add_update(self, scene: Scene, synapses: list[str]) -> None:
        """Of the row that holds the picked weight; or of the first, if the probe asks for it."""
        session, frame, picked = self.session, self.session.frame, self.session.picked
        drawn = [(arrow.key, arrow.row) for arrow in scene.arrows]
        chosen = picked[:2] if picked and picked[:2] in drawn else None
        too_fast = frame.running and session.pace > _FASTEST_WORKED
        if too_fast or not frame.sample or not (chosen or self.probe.update_arrows):
            return
        scene.examined, note = bool(chosen) and not frame.running, self.note
        update = self.ask_also(Call(worked_row, chosen or (synapses[0], 0)))
        if update and update.terms and len(update.before) == scene.plane.size:
            terms = [(term.text, scene.plane.project(term.values)) for term in update.terms]
            scene.update = (scene.plane.project(update.before), terms)
        elif not self.probe.update_arrows:
            self.note = note  # the Debug tab says why there is none


def _paired(signal: Named) -> tuple[str, ...]:
    """The two names of one signal plotted against another, which stand on a line each."""
    return tuple(signal.name.split("\n")) if "\n" in signal.name else ()


def _spliced(coarse: Trail, fine: Trail) -> Trail:
    """With the fine stretch in place of the same part of the coarse one."""
    start, stop = np.searchsorted(coarse.samples, [fine.samples[0], fine.samples[-1] + 1])
    return Trail(
        *(np.concatenate([a[:start], b, a[stop:]]) for a, b in zip(coarse, fine, strict=True))
    )

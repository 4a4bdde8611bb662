"""All that a scatter plot shows at one moment, and how it is framed and drawn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from hebbench.experiments.averaged import Averaging
from hebbench_components.core import Floats
from hebbench_components.core.expressions import Spectrum
from hebbench_components.probes.plots import ScatterPlot

from . import overlays
from .axes import Axes, Key, Scale, largest, rounded_up, shifted
from .clouds import Plane, Points
from .density import draw_points
from .figures import fixed
from .ground import Same
from .overlays import Lens, times
from .sheet import LEFT, Sheet

_ROUND_REACHES = (1.1, 1.3, 1.6, 2, 2.5, 3.2, 4, 5, 6.4, 8)
_MOST_PROJECTED = 120
_SHORT_NAME = 3  # letters; longer ones go in the legend


class Cloud(NamedTuple):
    name: str
    points: Points
    colour: int  # of the first class
    class_names: tuple[str, ...]
    current: Floats | None


class Trail(NamedTuple):
    samples: Floats
    places: Floats


@dataclass
class Arrow:
    name: str
    colour: int
    vector: Floats  # with all its coordinates
    key: str = ""  # the synapse whose row it is
    row: int = 0
    trail: Trail | None = None
    jumps: Sequence[int] = ()  # samples at which it was set by hand, where its trail breaks
    ghost: Floats | None = None
    averaged: Floats | None = None


class Framing(NamedTuple):
    """The axes are true for the larger of the data and the weights. The other may be magnified."""

    bounds: Floats
    data_gain: float = 1.0
    weight_gain: float = 1.0


@dataclass
class Scene:
    probe: ScatterPlot
    plane: Plane
    labels: tuple[str, str]
    sample: int
    clouds: list[Cloud] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    spectrum: Spectrum | None = None
    flow: Averaging | None = None
    update: tuple[Floats, list[tuple[str, Floats]]] | None = None  # from where, and each term
    examined: bool = False  # the user is studying this very update, so all of it must be in view

    def framing(self) -> Framing:
        probe, square = self.probe, np.array([[-1.0, -1.0], [1.0, 1.0]])
        inputs = [cloud.current for cloud in self.clouds if cloud.current is not None]
        stops = [self.plane.project(arrow.vector) for arrow in self.arrows]
        if self.examined and self.update:
            place, terms = self.update
            stops += list(np.cumsum([place, *(step for _, step in terms)], axis=0))
        needed = largest([*inputs, *stops]) if self.examined else 0.0
        if probe.reach and needed <= probe.reach:
            return Framing(square * probe.reach)
        bounds = square * (largest(inputs) if self.examined else 0.0)
        for cloud in self.clouds:
            own = cloud.points.bounds
            if not cloud.points.steady and (size := largest(own)):
                own = square * rounded_up(size, _ROUND_REACHES)
            bounds = _joined(bounds, own)
        data = largest(bounds)
        weights = largest(stops)
        past = [a.trail.places[a.trail.samples <= self.sample] for a in self.arrows if a.trail]
        weights = max(weights, min(max(map(largest, past), default=0), max(data, 1.0)))
        if probe.unit_circle or probe.flow or (self.arrows and not weights):
            weights = max(weights, 1.3 if probe.flow else 1.0)
        data_gain = weight_gain = 1.0
        if weights and data > 12 * max(weights, 1.0):
            weight_gain = rounded_up(0.3 * data / max(weights, 1.0))
        if weights:
            weights = rounded_up(min(1.05 * weights * weight_gain, 1.7e308), _ROUND_REACHES)
        if weights > 4 * data > 0:
            data_gain = rounded_up(min(0.35 * weights / data, 1e307))
        bounds = _joined(bounds * data_gain, square * weights)
        return Framing(bounds if bounds.any() else square, data_gain, weight_gain)

    def axes(self, framing: Framing) -> Axes:
        size = largest(framing.bounds)
        x, y = Scale((-size, size)), Scale((-size, size))
        low, high = shifted(framing.bounds, -x.exponent)
        margin = 0.0 if size == self.probe.reach else 0.04 * (high - low).max()
        x.low, y.low = (low - margin).tolist()
        x.high, y.high = (high + margin).tolist()
        return Axes(x, y, *self.labels, equal=True, gridded=not (self.flow or self.probe.contours))

    def keys(self, sheet: Sheet, framing: Framing) -> list[Key]:
        probe, keys = self.probe, []
        needless = len(self.clouds) == 1 and not self.arrows and not self.clouds[0].class_names
        for cloud in () if needless and framing.data_gain == 1 else self.clouds:
            names = enumerate(cloud.class_names or [cloud.name], cloud.colour)
            keys += [Key(name + times(framing.data_gain), k, "dot") for k, name in names]
        keys += [Key(a.name, a.colour) for a in self.arrows if not self._names_are_short]
        if self.arrows and framing.weight_gain != 1:
            keys.append(Key("weights" + times(framing.weight_gain), self.arrows[0].colour))
        if self.spectrum and probe.eigenvectors:
            keys.append(Key("λe" + times(self._eigenvector_gain(framing)), "text"))
        if self.spectrum and probe.contours:
            keys.append(Key("equal power", sheet.faded("good", 0.6)))
        if self.flow:
            keys.append(Key("mean flow", "muted"))
        if self.arrows and self._projects:
            keys.append(Key("projections", self.arrows[0].colour, "dot"))
        if any(arrow.averaged is not None for arrow in self.arrows):
            keys.append(Key("averaged", "text", "dashed"))
        if any(arrow.ghost is not None for arrow in self.arrows):
            keys.append(Key("before the edit", sheet.faded("muted", 0.5)))
        if self.update:
            keys += [Key(name, self._term_colour(k)) for k, (name, _) in enumerate(self.update[1])]
        return keys

    def _eigenvector_gain(self, framing: Framing) -> float:
        assert self.spectrum
        return overlays.eigenvector_gain(self.spectrum, largest(framing.bounds))

    def _term_colour(self, place: int) -> int:
        return self.arrows[-1].colour + 1 + place

    @property
    def _names_are_short(self) -> bool:
        return all(len(arrow.name) <= _SHORT_NAME for arrow in self.arrows)

    @property
    def _projects(self) -> bool:
        return self.probe.projections and bool(self.clouds)

    @property
    def backdrop_looks(self) -> object:
        """Equal for scenes whose backdrops are alike on the same axes."""
        clouds = [(cloud.points, cloud.colour) for cloud in self.clouds]
        return Same(self.probe), Same(self.spectrum), Same(self.flow), self.plane, clouds

    def draw_backdrop(self, sheet: Sheet, axes: Axes, framing: Framing) -> None:
        """What does not move with the weights."""
        area, probe = axes.area, self.probe
        data, weights = Lens(axes, framing.data_gain), Lens(axes, framing.weight_gain)
        x, y = (np.floor([scale.at(0.0)]) for scale in (axes.x, axes.y))
        sheet.boxes(x, area.top(), 1, area.height(), "border")
        sheet.boxes(np.array([area.left()]), y, area.width(), 1, "border")
        if self.spectrum and probe.contours:
            overlays.draw_contours(sheet, weights, self.plane, self.spectrum)
        if self.flow:
            overlays.draw_flow(sheet, weights, self.plane, self.flow)
        for cloud in self.clouds:
            places, classes = cloud.points.places, cloud.points.classes
            strength = 0.5 if self.flow and len(places) > 30 else 1.0
            for k in range(len(cloud.class_names) or 1):
                own = places if classes is None else places.compress(classes == k, axis=0)
                draw_points(sheet, data, own, sheet.faded(cloud.colour + k, strength), len(places))
        if probe.unit_circle:
            overlays.draw_unit_circle(sheet, weights)
        if self.spectrum and probe.eigenvectors:
            lens = Lens(axes, self._eigenvector_gain(framing))
            overlays.draw_eigenvectors(sheet, lens, self.plane, self.spectrum)

    def draw_weights(self, sheet: Sheet, axes: Axes, framing: Framing) -> None:
        data, lens = Lens(axes, framing.data_gain), Lens(axes, framing.weight_gain)
        if self.arrows and self._projects:
            self._draw_projections(sheet, data)
        for arrow in self.arrows:
            self._draw_paths(sheet, lens, arrow)
        for cloud in self.clouds:
            if cloud.current is not None and np.isfinite(cloud.current).all():
                sheet.ring(data.point(cloud.current), 4.5, "text")
        owners = list(dict.fromkeys(arrow.key for arrow in self.arrows))
        for arrow in self.arrows:
            name = arrow.name if self._names_are_short else ""
            # Arrows are often meant to coincide, so later ones are thinner and names change sides.
            width = 2.8 if len(owners) == 1 else max(1.5, 4.2 - 2.2 * owners.index(arrow.key))
            seen, side = self.plane.project(arrow.vector), (-1) ** (arrow.colour + 1)
            overlays.draw_arrow(sheet, lens, seen, arrow.colour, width, name, side)
        readings = []
        if len(own := [arrow for arrow in self.arrows if arrow.key]) == 1:
            readings.append(f"|w| = {fixed(math.hypot(*own[0].vector), 3)}")
        if self.update:
            readings.append(self._draw_update(sheet, lens))
        elif self.probe.update_arrows and own and sheet.live:
            readings.append("Step to see Δw")
        for place, reading in enumerate(readings):
            top = axes.area.bottom() - 2 - (place + 1) * sheet.line_height
            box = QRectF(axes.area.left() + 3, top, sheet.width(reading) + 2, sheet.line_height)
            sheet.painter.fillRect(box, sheet.colour("surface", 0.8))
            sheet.write(box, reading, "text", LEFT)

    def _draw_paths(self, sheet: Sheet, lens: Lens, arrow: Arrow) -> None:
        if arrow.ghost is not None:
            sheet.curve(*_sparse(*lens.pixels(arrow.ghost)), sheet.faded("muted", 0.5), 1.5)
        if arrow.trail:
            samples, places = arrow.trail
            cut = int(samples.searchsorted(self.sample, side="right"))
            if arrow.jumps:
                gaps = samples.searchsorted(arrow.jumps)
                places, cut = np.insert(places, gaps, np.nan, axis=0), cut + int((gaps < cut).sum())
            x, y = lens.pixels(places)
            if cut < len(x):
                future = slice(max(0, cut - 1), None)
                sheet.curve(*_sparse(x[future], y[future]), sheet.faded(arrow.colour, 0.3), 1)
            sheet.curve(*_sparse(x[:cut], y[:cut]), sheet.faded(arrow.colour, 0.8), 1.4)
        if arrow.averaged is not None:
            sheet.curve(*_sparse(*lens.pixels(arrow.averaged)), "text", 1.4, dashed=True)

    def _draw_projections(self, sheet: Sheet, lens: Lens) -> None:
        arrow, cloud = self.arrows[0], self.clouds[0]
        seen = self.plane.project(arrow.vector)
        unit = seen / np.hypot(*seen)
        if not np.isfinite(unit).all():
            return
        line = np.outer([-1.5, 1.5], unit) * lens.reach
        sheet.curve(*lens.pixels(line), sheet.faded(arrow.colour, 0.5), 1)
        places = cloud.points.places[:: -(-len(cloud.points.places) // _MOST_PROJECTED) or 1]
        feet = lens.pixels(np.outer(places @ unit, unit))
        sheet.segments(*lens.pixels(places), *feet, sheet.colour("muted", 0.22))
        sheet.dots(*feet, sheet.colour(arrow.colour, 0.55), 3.5)
        if cloud.current is not None and np.isfinite(cloud.current).all():
            x, y = lens.pixels(np.array([cloud.current, (cloud.current @ unit) * unit]))
            sheet.curve(x, y, "text", 1.4)
            sheet.ring(QPointF(x[1], y[1]), 3, "text", arrow.colour)

    def _draw_update(self, sheet: Sheet, lens: Lens) -> str:
        """The terms tip to tail. Returns words that say how much they are magnified."""
        assert self.update
        place, terms = self.update
        path = np.cumsum([step for _, step in terms], axis=0)
        longest, area = largest(path), lens.axes.area
        gain = max(1.0, rounded_up(min(0.3 * lens.reach / longest, 1e300))) if longest else 1.0
        for _ in range(4):  # smaller, while it would leave the plot
            if gain > 1 and not all(area.contains(lens.point(p)) for p in place + gain * path):
                gain = rounded_up(gain / 2.6)
        for k, (_, step) in enumerate(terms):
            start, place = lens.point(place), place + gain * step
            if np.isfinite(place).all():
                sheet.arrow(start, lens.point(place), self._term_colour(k), 2.2)
        return f"Δw drawn{times(gain) or ' to scale'}"


def _joined(a: Floats, b: Floats) -> Floats:
    return np.array([np.minimum(a[0], b[0]), np.maximum(a[1], b[1])])


def _sparse(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Without the points that fall on the same pixel as the one before."""
    if len(x) < 3:
        return x, y
    across, down = np.rint(x), np.rint(y)
    kept = np.ones(len(x), dtype=bool)
    kept[1:-1] = (across[1:-1] != across[:-2]) | (down[1:-1] != down[:-2])
    return x[kept], y[kept]

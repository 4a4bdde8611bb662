"""Theory, drawn on the scatter plot."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from hebbench.engine.simulation import Simulation
from hebbench.experiments.averaged import AveragedPath, Averaging, averaged_path, averaging
from hebbench_components.core import BoardError, Floats
from hebbench_components.core.expressions import Spectrum

from .axes import Axes, rounded_up
from .clouds import Plane
from .figures import brief, subscript
from .sheet import Colour, Sheet
from .view import View

_FLOW_NUMBERS = 2**21  # points times weights times arrows: a few hundredths of a second
_LEAST_ARROWS = 25
_TURN = np.linspace(0, 2 * np.pi, 181)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


class Lens(NamedTuple):
    """Axes, and a magnification for things that would be too small to see on them."""

    axes: Axes
    gain: float = 1.0

    def pixels(self, places: Floats) -> tuple[Floats, Floats]:
        """What lies far outside is drawn nearer, but in its true direction."""
        sizes, reach = np.abs(places), self.reach
        if not sizes.max(initial=0.0) <= reach:
            size = sizes.max(axis=-1, keepdims=True, initial=0.0)
            places = places * np.minimum(1.0, 100 * (reach / size))
        return self.near_pixels(places)

    def near_pixels(self, places: Floats) -> tuple[Floats, Floats]:
        seen = places if self.gain == 1 else places * self.gain
        return self.axes.x.at(seen[..., 0]), self.axes.y.at(seen[..., 1])

    def point(self, place: Any) -> QPointF:
        return QPointF(*map(float, self.pixels(np.asarray(place, dtype=float))))

    def place(self, point: QPointF) -> Floats:
        return self.axes.place(point) / self.gain

    @property
    def reach(self) -> float:
        """The furthest that either axis goes from the origin."""
        x, y = self.axes.x, self.axes.y
        return x.unshifted(max(-x.low, x.high, -y.low, y.high)) / self.gain


def times(gain: float) -> str:
    """For a legend."""
    return "" if gain == 1 else f" ×{brief(gain)}" if gain > 1 else f" ÷{brief(1 / gain)}"


def averaged_so_far(view: View[Any], key: str) -> AveragedPath | None:
    """The averaged path, worked out well ahead of the run so that it is seldom redone."""
    frame = view.session.frame
    stop = 8 ** math.ceil(math.log(max(frame.reached, view.session.board.pause_at, 4000), 8))
    path = view.later(
        f"path of {key}",
        (frame.revision, stop),
        lambda simulation, task: averaged_path(simulation, key, stop, task.check),
    )
    if path is None or path.shape != view.size_of(f"{key}.weights"):
        return None
    if path.stop < frame.reached:
        view.note = view.note or path.caveat
    return path


def draw_arrow(
    sheet: Sheet,
    lens: Lens,
    place: Floats,
    colour: Colour,
    width: float = 2.8,
    name: str = "",
    side: int = 1,
) -> None:
    """From the origin."""
    if not np.isfinite(place).all():
        return
    area = lens.axes.area
    origin, tip = map(QPointF, *(side.tolist() for side in lens.pixels(np.array([(0, 0), place]))))
    run = tip - origin
    share = min(1.0, _share_within(area, origin, run))
    end, length = origin + run * share, math.hypot(run.x(), run.y())
    if share < 1:  # no head: it goes on beyond the edge
        sheet.segments([origin.x()], origin.y(), end.x(), end.y(), colour, width)
    elif length < 3:
        sheet.ring(tip, 1.5, colour, colour)
    else:
        sheet.arrow(origin, tip, colour, width)
    if name:
        along = run / length if length > 0 else QPointF(1, 0)
        aside = along * 0.35 + QPointF(-along.y(), along.x()) * side * 0.9
        sheet.tag(end + aside * sheet.line_height, name, colour, area)


def _share_within(area: QRectF, start: QPointF, run: QPointF) -> float:
    across = (area.right() if run.x() > 0 else area.left()) - start.x()
    down = (area.bottom() if run.y() > 0 else area.top()) - start.y()
    return min((a / b for a, b in ((across, run.x()), (down, run.y())) if b), default=math.inf)


def draw_unit_circle(sheet: Sheet, lens: Lens) -> None:
    sheet.curve(*lens.pixels(_CIRCLE), "muted", 1.2)


def eigenvector_gain(spectrum: Spectrum, reach: float) -> float:
    """1, unless the longest arrow would leave the plot or be lost in it."""
    longest = float(spectrum.values[0])
    if not longest or 0.12 * reach <= longest <= reach or not 1e-300 < reach / longest < 1e300:
        return 1.0
    if longest > reach:
        return 1 / rounded_up(longest / reach / 0.9)
    return rounded_up(0.35 * reach / longest)


def draw_eigenvectors(sheet: Sheet, lens: Lens, plane: Plane, spectrum: Spectrum) -> None:
    shown = range(min(plane.size, 3)) if plane.vectors is None else (plane.across, plane.up)
    for k in shown:
        direction = plane.project(spectrum.vectors[k])
        if (length := float(np.hypot(*direction))) < 0.05:
            continue
        line = np.outer([-1.5, 1.5], direction / length) * lens.reach
        sheet.curve(*lens.pixels(line), sheet.faded("text", 0.45), 1, dashed=True)
        draw_arrow(sheet, lens, spectrum.values[k] * direction, "text", 1.6)
        # Named near the edge, clear of the weights that settle on it.
        area, origin = lens.axes.area, lens.point((0, 0))
        run = lens.point(line[1]) - origin
        edge = origin + run * _share_within(area.adjusted(8, 8, -8, -8), origin, run)
        sheet.tag(edge, f"e{subscript(k + 1)}", "text", area)


def draw_contours(sheet: Sheet, lens: Lens, plane: Plane, spectrum: Spectrum) -> None:
    """Of wᵀRw, for weights that lie in the plane."""
    basis = plane.basis
    values, vectors = np.linalg.eigh(basis @ spectrum.correlation @ basis.T)
    if not values[1] > 0:
        return
    stretch = np.sqrt(values[1] / np.maximum(values, 1e-4 * values[1]))
    ellipse = (_CIRCLE * stretch) @ vectors.T
    colour = sheet.faded("good", 0.5)
    for radius in np.arange(1, 11) * (lens.reach / 7):
        sheet.curve(*lens.pixels(ellipse * radius), colour, 1)


def own_flow(simulation: Simulation, key: str, size: int) -> Averaging:
    """The rule for the first row alone, which has this many weights."""
    rule = averaging(simulation, key)
    if rule.learning.triangular or len(rule.inputs) * size * _LEAST_ARROWS > _FLOW_NUMBERS:
        raise BoardError(f"The rule of {key} has no flow that can be drawn in one plane.")
    targets = None if rule.targets is None else rule.targets[:, :1]
    connected = None if rule.connected is None else rule.connected[:1]
    return replace(rule, targets=targets, connected=connected)


def draw_flow(sheet: Sheet, lens: Lens, plane: Plane, rule: Averaging) -> None:
    """Arrows that point the way of the mean update, and are longer where it is faster."""
    area = lens.axes.area
    most = min(_FLOW_NUMBERS / (len(rule.inputs) * plane.size), 600)
    gap = max(24 * sheet.scale, math.sqrt(area.width() * area.height() / most))
    across = np.arange(area.left() + area.width() % gap / 2 + gap / 2, area.right(), gap)
    down = np.arange(area.top() + area.height() % gap / 2 + gap / 2, area.bottom(), gap)
    centres = (across[None, :] + 1j * down[:, None]).ravel()
    if not len(centres):
        return
    x, y = lens.axes.x, lens.axes.y
    sides = np.meshgrid([x.value(pixel) for pixel in across], [y.value(pixel) for pixel in down])
    places = np.stack(sides, axis=-1).reshape(-1, 2) / lens.gain
    flow = plane.project(rule.flow((places @ plane.basis)[:, None, :])[:, 0])
    speed = np.hypot(flow[:, 0], flow[:, 1])
    moving = np.isfinite(speed) & (speed > 0)
    if not moving.any():
        return
    flow, speed, centres = flow[moving], speed[moving], centres[moving]
    heading = flow[:, 0] / speed - 1j * (flow[:, 1] / speed)
    length = gap * (0.3 + 0.45 * np.minimum(speed / np.median(speed), 1.0) ** 0.5)
    tips, barb = centres + heading * length / 2, 4 * sheet.scale * heading
    ends = np.hstack(
        [tips - heading * length, tips - barb * (1 + 0.55j), tips - barb * (1 - 0.55j)]
    )
    tips = np.tile(tips, 3)
    sheet.segments(tips.real, tips.imag, ends.real, ends.imag, sheet.faded("muted", 0.7))

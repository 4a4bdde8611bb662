"""A sweep as curves: each run a dot, with the medians joined, and theory's limits."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF

from hebbench.experiments.stability import Limit
from hebbench_components.core import Floats

from ..probes.axes import Axes, Key, Scale, draw_legend, extent
from ..probes.figures import brief
from ..probes.sheet import Colour, Sheet
from .grids import Axis, GridStudy
from .studies import Member
from .view import Spot, StudyView, clipped, nearest, shortened, spelt

_MOST_DOTS = 4000
_MOST_STRETCH = 1.0  # how far beyond the bands the scale reaches for a run, in their heights
_MOST_BAND = 10  # times the largest median, on a linear scale
_MOST_MEDIAN_DOTS = 1000  # more would only thicken their line
_REACH = 30  # pixels from the pointer to a run


class Cells(Scale):
    """A place for each of an axis's values, at 0, 1, 2 ..."""

    def __init__(self, axis: Axis) -> None:
        super().__init__(None)
        self.low, self.high, self._values = -0.5, len(axis) - 0.5, axis.values

    def ticks(self, most: float) -> list[tuple[float, str]]:
        count = len(self._values)
        stride = int(np.ceil(count / max(most, 1)))
        return [((k + 0.5) / count, spelt(self._values[k], 2)) for k in range(0, count, stride)]


class Sizes(Scale):
    """For numbers, placed by their size if all are negative."""

    def __init__(self, axis: Axis) -> None:
        super().__init__(extent([axis.places]), log=axis.log, margin=0.03)
        self._minus = "−" * (axis.sign < 0)

    def ticks(self, most: float) -> list[tuple[float, str]]:
        return [(at, self._minus * (text != "0") + text) for at, text in super().ticks(most)]


def limit_name(limit: Limit) -> str:
    """Theory's limits go by their formula, which their help begins with."""
    formula, equals, _ = limit.help.partition(" = ")
    return formula if equals and not limit.measured else limit.label


def draw_crosses(sheet: Sheet, x: Floats, y: Floats, half: Floats | float) -> None:
    for slope in (1, -1):
        sheet.segments(x - half, y - slope * half, x + half, y + slope * half, "bad", 1.6)


class GridView(StudyView):
    def __init__(self, study: GridStudy) -> None:
        super().__init__()
        self.study = study

    def member(self, spot: Spot) -> Member:
        return self.study.member(*spot)

    def cell(self, column: int, row: int) -> Spot | None:
        """The typical run of a cell, once it has one."""
        study = self.study
        columns, rows, _ = study.finished.shape
        if 0 <= column < columns and 0 <= row < rows and study.finished[column, row].any():
            return Spot(column, row, study.typical(column, row))
        return None

    def moved(self, across: int, up: int) -> Spot | None:
        spot = self.spot
        return self.cell(spot.column + across, spot.row + up) if spot else self.cell(0, 0)

    def describe(self, spot: Spot) -> str:
        study, cell = self.study, spot[:2]
        places = zip(study.axes, cell, strict=False)
        settings = ", ".join(f"{axis.target} = {spelt(axis.values[k])}" for axis, k in places)
        figure = "diverges" if study.diverged[spot] else f"gives {brief(study.figures[spot])}"
        lost, done = study.diverged[cell].sum(), study.finished[cell].sum()
        others = f" {lost:,} of {done:,} seeds diverge." if lost and done > 1 else ""
        return f"{settings}: seed {self.member(spot).run.seed} {figure}.{others}"


class SweepCurves(GridView):
    hint = "Click a run to open it."
    _sides: NDArray[np.int_]  # for each run: 1 above the scale, -1 below it, or else 0

    def paint(self, sheet: Sheet, box: QRectF) -> None:
        study, band = self.study, self.study.band
        across, rows = study.axes[0], study.figures.shape[1]
        lost = study.diverged.any()
        names = [f"{axis.target} = {spelt(v)}" for axis in study.axes[1:] for v in axis.values]
        keys = [Key(name, row) for row, name in enumerate(names or ["median"])]
        keys += [Key("one run", sheet.faded(0 if rows == 1 else "muted", 0.6), "dot")]
        keys += [Key("diverged (×)", "bad", "box")] if lost else []
        ends = _fitting_range(study)
        y = Scale(ends, log=study.log, margin=0.08)
        low, high = ends or (np.inf, np.inf)
        self._sides = (study.figures > high).astype(int) - (study.figures < low)
        if self._sides.any():
            keys.append(Key("△ off scale", "muted", "none"))
        keys += [Key(study.caption, "muted", "none")] if study.caption else []
        y.high += 0.07 * rows * (y.high - y.low) * lost  # room for the crosses
        x = Sizes(across) if across.numeric else Cells(across)
        axes = Axes(x, y, across.target, shortened(study.label))
        area = axes.draw(sheet, draw_legend(sheet, box, keys))
        places = axes.x.at(across.places)
        with clipped(sheet, area):
            if ends and ends[0] < 0 < ends[1]:
                sheet.rule(QLineF(area.left(), y.at(0.0), area.right(), y.at(0.0)), "muted")
            for row in range(rows):
                heights = self._heights(sheet.scale, axes, row)
                sides = self._sides[:, row]
                hidden = (study.diverged[:, row] | (sides != 0))[:, : heights.shape[1]]
                shown = np.where(hidden, np.nan, heights)
                spread = np.broadcast_to(places[:, None], shown.shape)
                for side in (1, -1):
                    at = places[(sides == side).any(axis=1)]
                    _draw_pointers(sheet, at, self._edge(sheet.scale, axes, side), side, row)
                sheet.dots(spread.ravel(), shown.ravel(), sheet.colour(row, 0.3), 4)
                median = y.at(band.median[:, row])
                if across.numeric:
                    sheet.curve(places, median, row)
                if len(places) <= _MOST_MEDIAN_DOTS or not across.numeric:
                    sheet.dots(places, median, row, 5 if across.numeric else 9)
                share = study.diverged[:, row].mean(axis=1)
                top = np.where(share > 0, _cross_height(sheet.scale, area, row), np.nan)
                draw_crosses(sheet, places, top, (2 + 2.5 * share) * sheet.scale)
            self._draw_limits(sheet, axes)
            if sheet.live and (spot := self.spot):
                height = y.at(study.figures[spot])
                if side := self._sides[spot]:
                    height = self._edge(sheet.scale, axes, side)
                if study.diverged[spot]:
                    height = _cross_height(sheet.scale, area, spot.row)
                if np.isfinite(height):
                    sheet.ring(QPointF(places[spot.column], height), 6.5, "text")
        if sheet.live:
            self.axes, self._scale = axes, sheet.scale

    def _heights(self, scale: float, axes: Axes, row: int) -> Floats:
        """In pixels, as columns x the seeds that are drawn. A diverged run is at its cross."""
        study = self.study
        turns = max(1, _MOST_DOTS // study.figures[..., 0].size)
        heights = axes.y.at(study.figures[:, row, :turns])
        for side in (1, -1):
            heights[self._sides[:, row, :turns] == side] = self._edge(scale, axes, side)
        crosses = _cross_height(scale, axes.area, row)
        return np.where(study.diverged[:, row, :turns], crosses, heights)

    def _edge(self, scale: float, axes: Axes, side: int) -> float:
        """Where runs above (1) or below (-1) the scale are marked, clear of the crosses."""
        if side < 0:
            return float(axes.area.bottom() - 6 * scale)
        crossed = self.study.figures.shape[1] * bool(self.study.diverged.any())
        return _cross_height(scale, axes.area, crossed)

    def _draw_limits(self, sheet: Sheet, axes: Axes) -> None:
        limits, area = self.study.limits, axes.area
        shared = len({tuple(mark.value for mark in marks) for marks in limits.values()}) == 1
        marks: dict[Limit, Colour] = {
            mark: "warning" if shared else row for row, marks in limits.items() for mark in marks
        }
        for place, (mark, colour) in enumerate(marks.items()):
            x = float(axes.x.at(self.study.axes[0].sign * mark.value))
            name = f"{limit_name(mark)} {'≈' if mark.measured else '='} {brief(abs(mark.value), 2)}"
            if not np.isfinite(x):
                continue
            inset = (place % 6 * 1.2 + 2) * sheet.line_height
            if area.left() <= x <= area.right():
                sheet.rule(QLineF(x, area.top(), x, area.bottom()), colour, 1.4, dashed=True)
                room = sheet.width(name, 12, True) + 12
                # The lower of two limits is named on its left, so that no name crosses a line.
                right = x + room < area.right() if place % 2 else x - room < area.left()
                x += room / 2 if right else -room / 2
                height = area.top() + inset
            else:
                name = f"{name} →" if x > area.right() else f"← {name}"
                height = area.bottom() - inset
            sheet.tag(QPointF(x, height), name, colour, area.adjusted(4, 0, -4, 0))

    def spot_at(self, position: QPointF) -> Spot | None:
        if not (self.axes and self.axes.area.contains(position)):
            return None
        across, found = self.axes.x.at(self.study.axes[0].places) - position.x(), []
        for row in range(self.study.figures.shape[1]):
            up = self._heights(self._scale, self.axes, row) - position.y()
            distance, (column, turn) = nearest(np.hypot(across[:, None], up))
            found.append((distance, Spot(column, row, turn)))
        return min(found)[1] if min(found)[0] < _REACH else None


def _fitting_range(study: GridStudy) -> tuple[float, float] | None:
    """The bands and the runs, but for any that is so far out that it would flatten the rest."""
    low, median, high = study.band
    edges, usual = np.array([low, high]), extent([np.abs(median)])
    if usual and usual[1] and not study.log:
        edges = edges[np.abs(edges) / _MOST_BAND <= usual[1]]
    if not (ends := extent([median, edges], study.log)):
        return None
    with np.errstate(all="ignore"):
        placed = np.log if study.log else np.asarray
        (least, most), runs = placed(ends), placed(study.figures)
        slack = _MOST_STRETCH * (most - least)
        near = study.figures[(runs >= least - slack) & (runs <= most + slack)]
    return extent([np.array(ends), near], study.log)


def _draw_pointers(sheet: Sheet, x: Floats, y: float, side: int, colour: Colour) -> None:
    half = 4 * sheet.scale
    tip, base = y - side * half, y + side * half
    for ends in (
        (x - half, base, x, tip),
        (x, tip, x + half, base),
        (x - half, base, x + half, base),
    ):
        sheet.segments(*ends, colour, 1.4)


def _cross_height(scale: float, area: QRectF, row: int) -> float:
    return area.top() + (9 + 12 * row) * scale

"""An ensemble or a race: medians with their bands against time, beside the swarm if any."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from ..probes.axes import Axes, Key
from ..probes.figures import brief
from ..probes.plotting import Chart, Line
from ..probes.sheet import Sheet
from .quantities import Quantity
from .studies import CurveStudy, Member, Series
from .swarm import draw_swarm
from .view import Spot, StudyView, clipped, nearest, shortened

_MEMBERS_DRAWN = 6
_REACH = 30  # pixels from the pointer to a run
_TIMES_PER_KEY = 5


class CurvesView(StudyView):
    """A spot's column counts the study's `times`; `time` is the one that the swarm shows."""

    hint = "Click a run to open it."

    def __init__(self, study: CurveStudy) -> None:
        super().__init__()
        self.study, self.time = study, len(study.times) - 1
        self.plot_axes: list[Axes] = []
        self.swarm_axes: Axes | None = None

    def show_time(self, time: int) -> None:
        self.time = time
        self.update()

    def paint(self, sheet: Sheet, box: QRectF) -> None:
        study, swarm_axes, gap = self.study, None, 10 * sheet.scale
        spot = self.spot if sheet.live else None
        if study.plane:
            side = min(0.5 * box.width(), 1.15 * box.height())
            room = QRectF(box.left(), box.top(), side, box.height())
            swarm_axes = draw_swarm(sheet, room, study, self.time, spot.turn if spot else None)
            box = box.adjusted(side + gap, 0, 0, 0)
        count, plot_axes = len(study.plots), []
        for place, (quantity, series) in enumerate(study.plots):
            if study.plane:
                height = box.height() / count
                room = QRectF(box.left(), box.top() + place * height, box.width(), height)
            else:
                step = (box.width() + gap) / count
                room = QRectF(box.left() + place * step, box.top(), step - gap, box.height())
            chart = self._chart(sheet, quantity, series, first=place == 0)
            chart.x_label = "" if study.plane and place < count - 1 else "sample"
            plot_axes.append(axes := chart.draw(sheet, room))
            with clipped(sheet, axes.area):
                self._draw_members(sheet, axes, series, spot)
        if sheet.live:
            self.plot_axes, self.swarm_axes = plot_axes, swarm_axes

    def _chart(self, sheet: Sheet, quantity: Quantity, series: list[Series], first: bool) -> Chart:
        times, lines = self.study.times.astype(float), []
        for colour, each in enumerate(series):
            band = self.study.bands.get(each)
            if band and np.isfinite(band.median).any():
                name = each.name if len(series) > 1 else "median" if first else ""
                spread = Line(times, band.median, colour, "", band.low, band.high)
                lines += [spread._replace(faint=len(series) > 1), Line(*spread[:3], name)]
        band_key = Key("middle 80%", sheet.faded(0 if len(series) == 1 else "muted", 0.3), "box")
        return Chart(
            lines,
            quantity.levels,
            y_label=shortened(quantity.title),
            y_log=quantity.log,
            samples=(0, times[-1]),
            keys=[band_key] if first and self.study.experiment.seeds > 1 else [],
        )

    def _draw_members(
        self, sheet: Sheet, axes: Axes, series: list[Series], spot: Spot | None
    ) -> None:
        x, area = axes.x.at(self.study.times), axes.area
        if len(series) == 1:
            for curve in series[0].curves[:_MEMBERS_DRAWN]:
                sheet.curve(x, axes.y.at(curve), sheet.colour(0, 0.25), 1 / sheet.scale)
        if self.study.plane and self.time < len(x) - 1:
            sheet.rule(QLineF(x[self.time], area.top(), x[self.time], area.bottom()), "accent")
        for each in series:
            if spot and each.ensemble is self.study.ensembles[spot.row]:
                y = axes.y.at(each.curves[spot.turn])
                sheet.curve(x, y, "text", 1.3)
                sheet.dots(x[[spot.column]], y[[spot.column]], "text", 7)

    def spot_at(self, position: QPointF) -> Spot | None:
        study, found = self.study, []
        if (plane := self.swarm_axes) and plane.area.contains(position):
            tips = study.tips[:, self.time]
            offsets = (
                plane.x.at(tips[..., 0]) - position.x(),
                plane.y.at(tips[..., 1]) - position.y(),
            )
            distance, (turn, _) = nearest(np.hypot(*offsets))
            found.append((distance, Spot(self.time, 0, turn)))
        for axes, (_, series) in zip(self.plot_axes, study.plots, strict=False):
            _, (time,) = nearest(np.abs(axes.x.at(study.times) - position.x()))
            for each in series if axes.area.contains(position) else ():
                distance, (turn,) = nearest(np.abs(axes.y.at(each.curves[:, time]) - position.y()))
                found.append((distance, Spot(time, study.ensembles.index(each.ensemble), turn)))
        return min(found)[1] if found and min(found)[0] < _REACH else None

    def moved(self, across: int, up: int) -> Spot | None:
        study = self.study
        time, row, turn = self.spot or Spot(self.time, 0, 0)
        if self.spot:
            time = min(max(time + _TIMES_PER_KEY * across, 0), len(study.times) - 1)
            turn, row = divmod(turn * len(study.ensembles) + row + up, len(study.ensembles))
            turn %= study.experiment.seeds
        return Spot(time, row, turn) if study.ensembles[row].finished[turn] else None

    def member(self, spot: Spot) -> Member:
        run = self.study.ensembles[spot.row].member(spot.turn)
        return Member(run, int(self.study.times[spot.column]))

    def describe(self, spot: Spot) -> str:
        (run, sample), ensemble = self.member(spot), self.study.ensembles[spot.row]
        figures = [
            f"{each.name if len(series) > 1 else quantity.title}: "
            f"{brief(each.curves[spot.turn, spot.column])}"
            for quantity, series in self.study.plots
            for each in series
            if each.ensemble is ensemble
        ]
        fate = " It diverges." if ensemble.diverged[spot.turn] else ""
        return f"Seed {run.seed} at sample {sample:,}.  {';  '.join(figures[:3])}.{fate}"

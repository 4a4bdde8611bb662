"""A sweep of two parameters as a map of each cell's median."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from hebbench_components.core import Floats

from ..probes.axes import Axes, Key, Scale, draw_legend, extent
from ..probes.figures import brief
from ..probes.sheet import LEFT, Sheet
from .sweeps import Cells, GridView, draw_crosses, limit_name
from .view import Spot, clipped, pixel

# Five stops of viridis (CC0), whose lightness rises evenly.
_RISING = np.array([[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]])
_LEAST_CELL_FOR_A_CROSS = 6  # pixels


class Shades:
    """Colours for figures. With both signs, each sign has its own colour and its own range."""

    def __init__(self, sheet: Sheet, figures: Floats, log: bool) -> None:
        self._ends = low, high = extent([figures], log) or (1.0, 1.0)
        self._signed, self._scale = low < 0 < high, Scale(self._ends, log=log)
        both = [sheet.rgb("positive"), sheet.rgb("grid"), sheet.rgb("negative")]
        self._stops = np.array(both) if self._signed else _RISING

    def shares(self, figures: Floats) -> Floats:
        """From 0 to 1 along the colour bar."""
        if not self._signed:
            return np.asarray(self._scale.at(figures))
        with np.errstate(all="ignore"):
            # The root keeps small figures, whose sign is what matters, from looking like zero.
            sizes = np.sqrt(figures / np.where(figures < 0, *self._ends))
        return np.asarray(0.5 + 0.5 * np.sign(figures) * sizes)

    def colours(self, shares: Floats) -> Floats:
        places = np.linspace(0, 1, len(self._stops))
        return np.stack([np.interp(shares, places, part) for part in self._stops.T], axis=-1)

    def ticks(self, most: float) -> list[tuple[float, str]]:
        if not self._signed and not self._scale.exponent:
            return self._scale.ticks(most)
        low, high = self._ends
        figures = np.array([low, low / 4, 0, high / 4, high] if self._signed else self._ends)
        return [*zip(self.shares(figures).tolist(), (brief(v, 2) for v in figures), strict=True)]


class HeatMap(GridView):
    hint = "Click a cell to open its run."

    def paint(self, sheet: Sheet, box: QRectF) -> None:
        study, median = self.study, self.study.band.median
        shades = Shades(sheet, median, study.log)
        lost = study.diverged.sum(axis=2) / np.maximum(study.finished.sum(axis=2), 1)
        limits = self._limit_lines()
        keys = [Key(name, "text", "dashed" if k else "line") for k, name in enumerate(limits)]
        keys += [Key("diverged (×)", "bad", "box")] if lost.any() else []
        keys += [Key(study.caption, "muted", "none")] if study.caption else []
        across, up = study.axes
        axes = Axes(Cells(across), Cells(up), across.target, up.target)
        box = draw_legend(sheet, box, keys)
        area = axes.draw(sheet, box.adjusted(0, 0, -84 * sheet.scale, 0))
        shares = shades.shares(median)
        colours = np.where(
            np.isnan(shares[..., None]), sheet.rgb("surface"), shades.colours(shares)
        )
        colours[lost >= 0.5] = sheet.rgb(sheet.faded("bad", 0.16))
        sheet.pixels(area, colours.swapaxes(0, 1)[::-1])
        width, height = area.width() / len(across), area.height() / len(up)
        with clipped(sheet, area):
            if min(width, height) >= _LEAST_CELL_FOR_A_CROSS:
                columns, rows = np.nonzero(lost)
                half = min(0.25 * min(width, height), 5 * sheet.scale) * (0.5 + lost[lost > 0] / 2)
                draw_crosses(sheet, axes.x.at(columns), axes.y.at(rows), half)
            for place, points in enumerate(limits.values()):
                x, y = axes.x.at(points[0]), axes.y.at(points[1])
                sheet.curve(x, y, "surface", 4)
                sheet.curve(x, y, "text", 1.8, dashed=place > 0)
        if sheet.live and self.spot:
            cell = QRectF(0, 0, width, height)
            cell.moveCenter(pixel(axes, np.array(self.spot[:2])))
            sheet.outline(cell, "surface", 4)
            sheet.outline(cell, "text", 2)
        self._draw_bar(sheet, shades, area, box)
        if sheet.live:
            self.axes = axes

    def _limit_lines(self) -> dict[str, Floats]:
        """Each limit's columns and rows, from the foot of the map to its top."""
        axis, lines = self.study.axes[0], dict[str, list[tuple[float, float]]]()
        even = np.log if axis.log else np.positive
        places = even(axis.places)
        if len(places) < 2:
            return {}
        # Half a cell further at either end, since that is where the map stops.
        places = np.r_[1.5 * places[0] - places[1] / 2, places, 1.5 * places[-1] - places[-2] / 2]
        columns = [-0.5, *range(len(axis)), len(axis) - 0.5]
        for row, marks in self.study.limits.items():
            for mark in marks:
                with np.errstate(all="ignore"):
                    column = np.interp(
                        even(axis.sign * mark.value), places, columns, np.nan, np.nan
                    )
                if np.isfinite(column):
                    points = lines.setdefault(limit_name(mark), [])
                    points += [(float(column), row - 0.5), (float(column), row + 0.5)]
        return {name: np.array(points).T for name, points in lines.items()}

    def _draw_bar(self, sheet: Sheet, shades: Shades, area: QRectF, box: QRectF) -> None:
        line = sheet.line_height
        bar = QRectF(area.right() + 12 * sheet.scale, area.top(), 12 * sheet.scale, area.height())
        sheet.pixels(bar, shades.colours(np.linspace(1, 0, 128))[:, None])
        sheet.outline(bar)
        for share, text in shades.ticks(bar.height() / (2.5 * line)):
            top = bar.bottom() - share * bar.height() - line / 2
            sheet.write(QRectF(bar.right() + 4, top, 48 * sheet.scale, line), text, align=LEFT)
        room = QRectF(box.right() - line + 2, box.top(), line, box.height())
        sheet.write_upwards(room, self.study.label)

    def spot_at(self, position: QPointF) -> Spot | None:
        if not (self.axes and self.axes.area.contains(position)):
            return None
        column, row = self.axes.place(position).round().astype(int).tolist()
        return self.cell(column, row)

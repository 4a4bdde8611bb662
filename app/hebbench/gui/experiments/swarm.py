"""The tips of every member's weights at one time, over the data and along the averaged paths."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF

from hebbench_components.core import Floats

from ..probes.axes import Axes, Key, Scale, draw_legend
from ..probes.sheet import Colour, Sheet
from .studies import CurveStudy, Plane
from .view import clipped, pixel

_TRAILS = 40
_MOST_DOTS = 2000
_LEAST_REACH = 1.15
_ALONG_E1 = 0.9  # the cosine at which a tip counts as having chosen a side


def draw_swarm(sheet: Sheet, box: QRectF, study: CurveStudy, time: int, chosen: int | None) -> Axes:
    plane, tips = study.plane, study.tips
    assert plane is not None
    groups = _groups(plane, tips)
    keys = [
        Key(name, colour, "dot") for name, colour, members, _ in groups if name and len(members)
    ]
    keys += [Key("averaged", "text", "dashed")] if plane.paths else []
    sizes = np.abs(tips[:, time][np.isfinite(tips[:, time])])
    # A few runs on their way to infinity must not shrink the rest to a point.
    reach = max(_LEAST_REACH, 1.1 * min(float(np.percentile(np.append(sizes, 0), 90)), 1e300))
    if strays := int((np.abs(tips[:, time]) > reach).any(axis=-1).sum()):
        keys.append(Key(f"○ {strays:,} off scale", "muted", "none"))
    axes = Axes(Scale((-reach, reach)), Scale((-reach, reach)), plane.labels[0], plane.labels[1])
    axes.equal = True
    area = axes.draw(sheet, draw_legend(sheet, box, keys or [Key("tips of w", 0, "dot")]))

    def pixels(points: Floats) -> tuple[Floats, Floats]:
        return axes.x.at(points[..., 0]), axes.y.at(points[..., 1])

    with clipped(sheet, area):
        sheet.dots(*pixels(plane.data), sheet.colour("muted", 0.16), 2.5)
        if plane.unit_circle:
            turns = np.linspace(0, 2 * np.pi, 90)
            sheet.curve(
                axes.x.at(np.cos(turns)), axes.y.at(np.sin(turns)), sheet.faded("muted", 0.5), 1
            )
        for _, colour, members, row in groups:
            for trail in tips[members[members < _TRAILS // plane.rows], : time + 1, row]:
                sheet.curve(*pixels(trail), sheet.colour(colour, 0.3), 1 / sheet.scale)
        for _, colour, members, row in groups:
            shown = tips[members[members < _MOST_DOTS], time, row]
            size = np.abs(shown).max(axis=-1)
            dots = pixels(shown[size <= reach])
            sheet.dots(*dots, sheet.colour(colour, 0.75), 6 if len(tips) <= 50 else 4.5)
            for place in np.flatnonzero(size > reach):
                sheet.ring(pixel(axes, shown[place] / size[place] * 0.97 * reach), 3, colour)
        for path in plane.paths:
            for row in range(plane.rows):
                sheet.curve(*pixels(path[:, row]), "text", 1.5, dashed=True)
                if np.isfinite(path[time, row]).all():
                    sheet.ring(pixel(axes, path[time, row]), 3.5, "text", "surface")
        if plane.e1 is not None and reach < 3 and np.hypot(*plane.e1) > 0.5:
            aside = 0.22 * np.array([plane.e1[1], -plane.e1[0]])
            for sign, name in ((1, "+e₁"), (-1, "−e₁")):
                sheet.tag(pixel(axes, sign * (1.15 * plane.e1 + aside)), name, "text", area)
        for row in range(plane.rows if chosen is not None else 0):
            x, y = pixels(tips[chosen, : time + 1, row])
            sheet.curve(x, y, "text", 1.3)
            if np.isfinite(x[-1] + y[-1]):
                sheet.ring(QPointF(x[-1], y[-1]), 3, "text", "text")
        now = f"sample {study.times[time]:,}"
        sheet.tag(area.topLeft() + QPointF(0, 3), now, "muted", area.adjusted(4, 3, 0, 0))
    return axes


def _groups(plane: Plane, tips: Floats) -> list[tuple[str, Colour, NDArray[np.intp], int]]:
    """Names, colours, members and the row of weights. A lone row is coloured by where it ends."""
    everyone = np.arange(len(tips))
    if plane.rows > 1:
        return [(f"row {row + 1}", row, everyone, row) for row in range(plane.rows)]
    if plane.e1 is None:
        return [("tips of w", 0, everyone, 0)]
    ends = tips[:, -1, 0]
    with np.errstate(all="ignore"):
        cosines = ends @ plane.e1 / np.hypot(*ends.T) / np.hypot(*plane.e1)
    plus, minus = (np.flatnonzero(sign * cosines > _ALONG_E1) for sign in (1, -1))
    others = np.flatnonzero(~(np.abs(cosines) > _ALONG_E1))
    if len(others) == len(tips):
        return [("tips of w", 0, everyone, 0)]
    return [
        (f"{len(plus):,} to +e₁", "positive", plus, 0),
        (f"{len(minus):,} to −e₁", "negative", minus, 0),
        ("", "muted", others, 0),
    ]

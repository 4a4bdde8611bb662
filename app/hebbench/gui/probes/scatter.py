"""The scatter plot's picture, and the mouse on it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent

from .axes import Axes
from .figures import brief
from .handles import Handle, source_handles, tip_handle
from .overlays import Lens
from .scatter_data import ScatterData
from .scene import Framing
from .sheet import Sheet
from .table_points import row_numbers
from .view import Numbers, Switch

_GRIP = 11  # pixels


class ScatterView(ScatterData):
    aspect, appetite = 1.05, 2.0
    hint = (
        "Drag an arrow's tip to set the weights, or a square handle to turn and stretch the data. "
        "Click the trail to go to that sample."
    )
    switches = (
        Switch("Data", "points"),
        Switch("Trail", "trail"),
        Switch("Present Sample", "current"),
        Switch("Projections", "projections"),
        Switch("Eigenvectors", "eigenvectors", group=1),
        Switch("Unit Circle", "unit_circle", group=1),
        Switch("Power Contours", "contours", group=1),
        Switch("Averaged Flow", "flow", group=1),
        Switch("Averaged Path", "averaged_path", group=1),
        Switch("This Update's Terms", "update_arrows", group=1),
        Switch("Principal Plane", "plane", "principal", "coordinates", group=2),
    )

    axes: Axes | None = None
    framing: Framing
    _held: Handle | None = None
    _pending: dict[str, Any] | None = None
    _hovering = False

    def refresh(self) -> None:
        self._send()
        super().refresh()

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        scene = self.scene
        if not self._held:  # the picture holds still under the mouse
            self.framing = scene.framing()
        framing, fresh = self.framing, scene.axes(self.framing)
        keys = scene.keys(sheet, framing)

        def draw_ground(sheet: Sheet) -> Axes:
            area = fresh.draw_with_legend(sheet, box, keys)
            with sheet.clipped(area):
                scene.draw_backdrop(sheet, fresh, framing)
            return fresh

        looks = (fresh.looks, keys, framing.data_gain, framing.weight_gain, scene.backdrop_looks)
        self.axes = axes = sheet.lay_ground(box, looks, draw_ground)
        with sheet.clipped(axes.area):
            scene.draw_weights(sheet, axes, framing)
            for handle in self.handles() if sheet.live and (self._hovering or self._held) else ():
                self._draw_handle(sheet, handle)

    def numbers(self) -> Numbers:
        scene, moment, (signals, _) = self.scene, self.frame.moment, self.roles
        table = None
        if moment and len(scene.clouds) == 1 and not self.probe.window:
            table = row_numbers(moment, signals[0].expression, scene.plane, scene.labels)
            if table and not scene.arrows:
                return table
        own = list(table.header[:-2]) if table else []
        blanks = [None] * len(own)

        def rows() -> Iterator[list[object]]:
            for line in table.rows if table else ():
                yield [scene.clouds[0].name, None, *line]
            for cloud in () if table else scene.clouds:
                classes = cloud.points.classes
                for place, point in enumerate(cloud.points.places):
                    name = cloud.name if classes is None else cloud.class_names[int(classes[place])]
                    yield [name, None, *point.tolist()]
            for arrow in scene.arrows:
                yield [arrow.name, scene.sample, *blanks, *scene.plane.project(arrow.vector)]
                for sample, point in zip(*arrow.trail or ((), ()), strict=True):
                    yield [f"trail of {arrow.name}", int(sample), *blanks, *point]

        return Numbers(["what", "sample", *own, *scene.labels], rows())

    # Hands on

    def handles(self) -> list[Handle]:
        scene, moment, subject = self.scene, self.session.frame.moment, self.subject
        if (
            moment is None
            or not self.session.board.components.keys() >= subject.analysis.sites.keys()
        ):
            return []
        handles = [
            tip_handle(arrow.key, moment.read(f"{arrow.key}.weights"), arrow.row, scene.plane)
            for arrow in scene.arrows
            if arrow.key in subject.analysis.sites and len(arrow.vector) == scene.plane.size
        ]
        signal = self.roles.signals[0].expression
        behind = [key for key in subject.upstream(signal) if signal != f"{key}.input"]
        unturned = scene.plane.vectors is None and (scene.plane.across, scene.plane.up) == (0, 1)
        if unturned and not self.probe.expression and not {*subject.synapses(signal)} & {*behind}:
            for key in behind:
                handles += source_handles(key, moment.board[key], moment.sample)
        return handles

    def _lens(self, of_data: bool = False) -> Lens:
        assert self.axes
        return Lens(self.axes, self.framing.data_gain if of_data else self.framing.weight_gain)

    def pixel_of(self, handle: Handle) -> QPointF:
        with np.errstate(all="ignore"):
            return self._lens(handle.of_data).point(handle.place)

    def _draw_handle(self, sheet: Sheet, handle: Handle) -> None:
        at, half = self.pixel_of(handle), 4 * sheet.scale
        if handle.of_data:
            square = QRectF(at.x() - half, at.y() - half, 2 * half, 2 * half)
            sheet.painter.fillRect(square.toRect(), sheet.colour("surface"))
            sheet.outline(square, "accent", 2)
        else:
            sheet.ring(at, 7, "accent")

    def _handle_at(self, at: QPointF) -> Handle | None:
        if self.axes is None:
            return None
        gaps = [(QLineF(at, self.pixel_of(handle)).length(), handle) for handle in self.handles()]
        near = [pair for pair in gaps if pair[0] <= _GRIP]
        return min(near, key=lambda pair: pair[0] + 3 * pair[1].of_data)[1] if near else None

    def _sample_at(self, at: QPointF) -> int | None:
        """The nearest sample on a trail, if one is near."""
        best: tuple[float, int | None] = (_GRIP, None)
        for arrow in self.scene.arrows if self.axes else ():
            if arrow.trail:
                with np.errstate(all="ignore"):
                    x, y = self._lens().pixels(arrow.trail.places)
                gaps = np.nan_to_num(np.hypot(x - at.x(), y - at.y()), nan=np.inf)
                if gaps.min() < best[0]:
                    best = (gaps.min(), int(arrow.trail.samples[gaps.argmin()]))
        return best[1]

    def hover(self, at: QPointF | None) -> Qt.CursorShape:
        if self._hovering != (at is not None):
            self._hovering = at is not None
            self.changed.emit()
        if at is not None and self._handle_at(at):
            return Qt.CursorShape.OpenHandCursor
        if at is not None and self._sample_at(at) is not None:
            return Qt.CursorShape.PointingHandCursor
        return super().hover(at)

    def describe(self, at: QPointF) -> str:
        if handle := self._handle_at(at):
            return f"({', '.join(map(brief, handle.place))})\n{handle.words}"
        sample = self._sample_at(at)
        return "" if sample is None else f"Click to go to sample {sample:,}"

    def press(self, event: QMouseEvent) -> None:
        self._held = self._handle_at(event.position())
        if not self._held and (sample := self._sample_at(event.position())) is not None:
            self.session.seek(sample)

    def drag(self, event: QMouseEvent) -> None:
        if self._held:
            place = self._lens(self._held.of_data).place(event.position())
            with np.errstate(all="ignore"):
                self._pending = self._held.moved_to(place)
            self._send()

    def _send(self, urgent: bool = False) -> None:
        """One edit to a frame: the mouse can move much more often."""
        if self._pending and (urgent or self.session.up_to_date):
            changes, self._pending = self._pending, None
            self.change(changes)

    def release(self, event: QMouseEvent) -> None:
        self._send(urgent=True)
        self._held = None
        self.changed.emit()

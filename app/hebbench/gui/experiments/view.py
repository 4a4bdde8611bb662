"""What the pictures of a study share: pointing at one run by mouse or keys, and opening it."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from hebbench_components.core import Floats

from ..probes.axes import Axes
from ..probes.figures import brief, minus
from ..probes.plotting import Plot
from ..probes.sheet import Sheet
from .studies import Member

_LONGEST_LABEL = 38
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class Spot(NamedTuple):
    """A run in a picture: its place across, its racer or row, and the turn of its seed."""

    column: int
    row: int
    turn: int


class StudyView(Plot):
    pointed = Signal(str)  # words for the run under the pointer, or none
    opened = Signal(object)  # a Member

    hint = ""

    def __init__(self) -> None:
        super().__init__()
        self.spot: Spot | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Results. The arrow keys choose a run, and Enter opens it")

    def spot_at(self, position: QPointF) -> Spot | None:
        """The finished run that is drawn here."""
        raise NotImplementedError

    def moved(self, across: int, up: int) -> Spot | None:
        """The finished run that an arrow key leads to."""
        raise NotImplementedError

    def member(self, spot: Spot) -> Member:
        raise NotImplementedError

    def describe(self, spot: Spot) -> str:
        raise NotImplementedError

    def point_at(self, spot: Spot | None) -> None:
        if spot != self.spot:
            self.spot = spot
            shapes = Qt.CursorShape
            self.setCursor(shapes.PointingHandCursor if spot else shapes.ArrowCursor)
            self.pointed.emit(self.describe(spot) if spot else "")
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.point_at(self.spot_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (spot := self.spot_at(event.position())):
            self.opened.emit(self.member(spot))

    def leaveEvent(self, event: QEvent) -> None:
        self.point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS:
            self.point_at(self.moved(*_ARROWS[event.key()]) or self.spot)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.spot:
            self.opened.emit(self.member(self.spot))
        else:
            super().keyPressEvent(event)


@contextlib.contextmanager
def clipped(sheet: Sheet, area: QRectF) -> Iterator[None]:
    sheet.painter.save()
    sheet.painter.setClipRect(area.toRect())
    yield
    sheet.painter.restore()


def pixel(axes: Axes, place: Floats) -> QPointF:
    return QPointF(axes.x.at(place[0]), axes.y.at(place[1]))


def nearest(distances: Floats) -> tuple[float, tuple[int, ...]]:
    """The least distance that is a number, or infinity, and its index."""
    known = np.where(np.isnan(distances), np.inf, distances)
    index = np.unravel_index(known.argmin(), known.shape)
    return float(known[index]), tuple(map(int, index))


def shortened(label: str) -> str:
    """So that an axis still has room for its power of ten."""
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def spelt(value: object, digits: int = 4) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int):
        return minus(f"{value:,}")
    return brief(value, digits) if isinstance(value, float) else str(value)[:40]

"""What the debugger's widgets share."""

import operator
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QMenu,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from hebbench.engine.feeds import Call, Feed, Request
from hebbench.engine.simulation import Simulation
from hebbench.experiments.formulas import number_text
from hebbench_components.core import BoardError

from .. import theme
from ..session import Session
from ..styling import set_role
from ..text import label, tooltip

_READABLE_SECONDS = 0.1
_REST_PER_WORK = 30


@dataclass(frozen=True)
class Occasional(Request[Any]):
    """A call that is made no more often than can be read, and never slows the run much."""

    call: Call

    def feed(self) -> Feed[Any]:
        return _OccasionalFeed(self.call.feed())


class _OccasionalFeed(Feed[Any]):
    def __init__(self, feed: Feed[Any]) -> None:
        self._feed, self._due = feed, 0.0
        self._answer: Any = None

    def answer(self, simulation: Simulation, deadline: float) -> Any:
        if (began := time.perf_counter()) >= self._due:
            try:
                self._answer = self._feed.answer(simulation, deadline)
            except BoardError as error:  # if it escaped, it would be tried again at every frame
                self._answer = error
            work = time.perf_counter() - began
            self._due = began + max(_READABLE_SECONDS, _REST_PER_WORK * work)
        return self._answer


class Follower(QWidget):
    """Puts its `calls` to the run and shows each frame, but only while it can be seen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._requests: list[Request[Any]] = []
        session.frame_changed.connect(self.take_frame)
        session.board_changed.connect(self.refresh)

    def calls(self) -> list[Call]:
        return []

    def show_frame(self) -> None:
        raise NotImplementedError

    def answer(self, call: Call) -> Any:
        """None until a frame has it; a BoardError if the call raised one."""
        return self.session.answer(self._request(call))

    def take_frame(self) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            self._requests = [self._request(call) for call in self.calls()]
            self.session.watch(self, self._requests)
            self.show_frame()

    def _request(self, call: Call) -> Request[Any]:
        return Occasional(call) if self.session.frame.running else call

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.watch(self, ())


class Section(Follower):
    """A part of the panel. Buttons go in `header`, after the title; the rest in `column`."""

    def __init__(self, session: Session, title: str) -> None:
        super().__init__(session)
        self._grounds: list[object] = []
        self.header = QHBoxLayout()
        self.header.setSpacing(2)
        self.header.addWidget(label(title, "heading"), 1)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(3)
        self.column.addLayout(self.header)

    def take_frame(self) -> None:
        """In a run, most frames bring the same answers as the last, and so nothing to show."""
        frame = self.session.frame
        if not self.isVisible():
            return
        old, state = self._grounds, (frame.running, frame.orders, frame.settled)
        self._grounds = [state, *map(frame.answers.get, self._requests)]
        is_same = old[:1] == [state] and all(map(operator.is_, old[1:], self._grounds[1:]))
        if not (frame.running and is_same):
            self.refresh()


class IconButton(QToolButton):
    def __init__(self, icon: str, name: str, text: str = "") -> None:
        super().__init__(autoRaise=True)
        self._icon = icon
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        if text:
            self.setText(text)
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        theme.changed.connect(self._dress)
        self._dress()

    def offer(self, menu: QMenu) -> None:
        self.setMenu(menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setStyleSheet("QToolButton::menu-indicator { image: none }")

    def _dress(self) -> None:
        side = round(15 * theme.current().scale)
        self.setIcon(theme.icon(self._icon))
        self.setIconSize(QSize(side, side))


class Line(QLabel):
    """Plain text that takes the width it is given: a line too long for it ends in …"""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, elide = self.fontMetrics(), Qt.TextElideMode.ElideRight
        lines = self.text().split("\n")
        words = "\n".join(metrics.elidedText(line, elide, self.width()) for line in lines)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), words)


def say(where: QLabel, text: str, role: str = "muted") -> None:
    """Show the words in one of the theme's roles. With none, the label takes no room."""
    where.setText(text)
    where.setVisible(bool(text))
    set_role(where, role)


def value_text(value: ArrayLike, most: int = 4, digits: int = 4) -> str:
    """A number, or the first entries of a vector or matrix with its size."""
    array = np.asarray(value, dtype=float)
    numbers = ", ".join(number_text(number, digits) for number in array.flat[:most])
    if array.size == 1:
        return numbers
    if array.size > most:
        return f"({numbers}, …) of {' × '.join(f'{size:,}' for size in array.shape)}"
    if array.ndim == 2 and len(array) > 1:
        rows = (", ".join(number_text(number, digits) for number in row) for row in array)
        numbers = "; ".join(rows)
    return f"({numbers})"

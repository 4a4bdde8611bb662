"""A copy of the run with probes of its own, off screen, so that exports leave the bench alone."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

from hebbench.model.board import Breadboard

from .. import tasks
from ..probes import ProbeGrid
from ..session import Session

_OVERLAY_SECONDS = 2.0  # an unrelated task, such as a sweep, must not hold an export for ever


class Studio(QObject):
    def __init__(self, board: Breadboard, parent: QObject) -> None:
        super().__init__(parent)
        self.session = Session(self)
        self.grid = ProbeGrid(self.session)
        self.grid.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.grid.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.grid.resize(1200, 700)
        self.grid.show()
        self.session.open(board)
        self._then: Callable[[], object] = lambda: None
        self._calm, self._patience = 0, _OVERLAY_SECONDS
        self._timer = QTimer(self, interval=3)
        self._timer.timeout.connect(self._poll)
        self._polled = 0.0
        self.destroyed.connect(self.session.close)

    def when_drawn(self, sample: int, then: Callable[[], object]) -> None:
        self.session.seek(sample)
        self._then, self._calm, self._polled = then, 0, time.monotonic()
        self._timer.start()

    def _poll(self) -> None:
        elapsed, self._polled = time.monotonic() - self._polled, time.monotonic()
        is_waiting = self.session.is_settled and tasks.busy() and self._patience > 0
        self._patience -= elapsed * is_waiting
        self._calm = self._calm + 1 if self.session.is_settled and not is_waiting else 0
        if self._calm >= 2:
            self._timer.stop()
            self._then()

    def close(self) -> None:
        self._timer.stop()
        self.session.close()
        self.grid.deleteLater()
        self.deleteLater()

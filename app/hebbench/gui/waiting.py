"""Waiting for a finished frame while the window carries on."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

_CALM_TURNS = 3  # what one turn of the event loop finishes may set more work going in the next


class Waiter(QTimer):
    """Calls `then` once, when `is_finished` has held for a few turns. `stop` gives up."""

    def __init__(self, parent: QObject | None, is_finished: Callable[[], bool]) -> None:
        super().__init__(parent, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._is_finished, self._calm = is_finished, 0
        self._then: Callable[[], object] | None = None
        self.timeout.connect(self._look)

    def wait(self, then: Callable[[], object] | None = None) -> None:
        self._then, self._calm = then, 0
        self.start()

    def _look(self) -> None:
        self._calm = self._calm + 1 if self._is_finished() else 0
        if self._calm == _CALM_TURNS:
            self.stop()
            then, self._then = self._then, None
            if then:
                then()

"""A copy of the run with probes of its own, off screen, so that exports leave the bench alone."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject

from hebbench.model.board import Breadboard

from ..probes import export
from ..probes.offscreen import Offscreen
from ..session import Session
from ..waiting import Waiter


class Studio(QObject):
    def __init__(self, board: Breadboard, keys: Iterable[str], parent: QObject) -> None:
        super().__init__(parent)
        self.session = Session(self)
        self.session.open(board)
        self.destroyed.connect(self.session.close)
        self._offscreen = Offscreen(self.session, keys, self)
        self._waiter = Waiter(self, self._offscreen.is_finished)

    def at(self, sample: int, then: Callable[[], object]) -> None:
        """Go to the sample, and call `then` once every probe has all that it shows there."""
        self.session.seek(sample)
        self._waiter.wait(then)

    def figure(self, key: str) -> export.Drawing:
        return export.figure(self._offscreen.views[key])

    def close(self) -> None:
        self._waiter.stop()
        self._offscreen.close()
        self.session.close()
        self.deleteLater()

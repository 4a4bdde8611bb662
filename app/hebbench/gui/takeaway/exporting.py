"""The road that every export takes: copy the run, draw it in a studio, write it on a thread."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject

from hebbench.model.board import Breadboard
from hebbench.model.files import write_file

from ..session import Session
from ..tasks import Task
from ..window.messages import EXPORT, Banners
from .studio import Studio


class Exporting(QObject):
    """A subclass draws from `_begin` on, a little at a time, and ends with `_write`."""

    def __init__(
        self, session: Session, banners: Banners, path: Path, doing: str, keys: Sequence[str]
    ) -> None:
        super().__init__(banners)
        self._session, self._banners, self._path = session, banners, path
        self._topic, self._words = f"{EXPORT} {id(self)}", f"{doing} {path.name}…"
        self._keys = keys
        snapshot = session.snapshot()
        task = Task(self, lambda task: task.result_of(snapshot))
        banners.follow(self._topic, self._words, task)
        task.done.connect(self._open_studio)

    def _open_studio(self, board: Breadboard) -> None:
        self._studio = Studio(board, self._keys, self)
        self._banner = self._banners.busy(self._topic, self._words, self._stop)
        self._studio.session.crashed.connect(self._give_up)
        self._begin(board)

    def _give_up(self, error: BaseException) -> None:
        self._banners.withdraw(self._topic)
        self._stop()
        self._session.crashed.emit(error)

    def _begin(self, board: Breadboard) -> None:
        raise NotImplementedError

    def _write(self, make: Callable[[Task], bytes]) -> None:
        def work(task: Task) -> None:
            content = make(task)
            task.check()
            write_file(self._path, content)

        self._studio.close()
        task = Task(self, work)
        self._banners.follow(self._topic, f"Writing {self._path.name}…", task)
        task.done.connect(lambda _: self._session.told.emit(f"Saved {self._path.name}."))
        task.done.connect(self.deleteLater)

    def _stop(self) -> None:
        self._studio.close()
        self.deleteLater()

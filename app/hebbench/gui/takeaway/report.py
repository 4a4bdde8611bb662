"""Gathering the lab report's pictures and verdicts, without holding the window."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QObject, QSize, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from hebbench.experiments.claims import check
from hebbench.model.board import Breadboard
from hebbench.model.files import write_file

from ..canvas import diagram_svg
from ..session import Session
from ..tasks import Task
from ..window.documents import EXPORT, ask_where
from ..window.messages import Banners
from .report_page import report_page
from .studio import Studio

_FIGURE = QSize(560, 400)


def export_report(session: Session, banners: Banners, parent: QWidget) -> None:
    if session.can_run() and (
        path := ask_where(parent, session, "Lab report", "Web page", ".html")
    ):
        Reporting(session, banners, path)


class Reporting(QObject):
    def __init__(self, session: Session, banners: Banners, path: Path) -> None:
        super().__init__(banners)
        self._session, self._banners, self._path = session, banners, path
        self._name, self._topic = session.name, f"{EXPORT} {id(self)}"
        self._figures: dict[str, QImage] = {}
        snapshot = session.snapshot()
        task = Task(self, lambda task: task.result_of(snapshot))
        banners.follow(self._topic, f"Writing {path.name}…", task)
        task.done.connect(self._begin)

    def _begin(self, board: Breadboard) -> None:
        self._studio = Studio(board, self)
        self._banners.busy(self._topic, f"Writing {self._path.name}…", self._stop)
        self._studio.when_drawn(board.run.sample if board.run else 0, self._shoot)

    def _shoot(self) -> None:
        session = self._studio.session
        if waiting := [key for key in session.board.probes if key not in self._figures]:
            self._figures[waiting[0]] = self._studio.grid.figure(waiting[0], _FIGURE)
            QTimer.singleShot(0, self._studio, self._shoot)
            return
        board, frame = session.board, session.frame
        diagram = diagram_svg(board, frame.moment)
        self._studio.close()

        def work(task: Task) -> None:
            verdicts = check(board, progress=task.report)
            figures = {key: _png(image) for key, image in self._figures.items()}
            page = report_page(self._name, board, frame, diagram, figures, verdicts)
            task.check()
            write_file(self._path, page.encode())

        task = Task(self, work)
        self._banners.follow(self._topic, f"Writing {self._path.name}…", task)
        task.done.connect(lambda _: self._session.told.emit(f"Saved {self._path.name}"))
        task.done.connect(self.deleteLater)

    def _stop(self) -> None:
        self._studio.close()
        self.deleteLater()


def _png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())

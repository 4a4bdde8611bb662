"""Gathering the lab report's pictures and verdicts, without holding the window."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from hebbench.engine.simulation import Simulation
from hebbench.experiments.claims import Judge
from hebbench.model.board import Breadboard

from ..canvas import draw_gradually
from ..dialogs import ask_where
from ..probes.export import picture
from ..raster import image_bytes
from ..session import Session
from ..tasks import Task
from ..window.messages import Banners
from .exporting import Exporting
from .report_page import report_page


def export_report(session: Session, banners: Banners, parent: QWidget) -> None:
    if session.can_run() and (
        path := ask_where(parent, session, "Lab report", "Web page", ".html")
    ):
        Reporting(session, banners, path)


class Reporting(Exporting):
    def __init__(self, session: Session, banners: Banners, path: Path) -> None:
        super().__init__(session, banners, path, "Writing", list(session.board.probes))
        self._name = session.name

    def _begin(self, board: Breadboard) -> None:
        self._studio.at(board.run.sample if board.run else 0, self._shoot)

    def _shoot(self) -> None:
        session = self._studio.session
        drawings = {key: self._studio.figure(key) for key in self._keys}
        board, frame = session.board, session.frame
        drawn = draw_gradually(self, board, frame.moment)

        def page(task: Task) -> bytes:
            diagram = task.result_of(drawn)
            # With the settings that the report lists, whatever of them is only being tried.
            judge = Judge(board, Simulation(board), board.trying.variant, task.check)
            verdicts = judge.verdicts(board.claims, task.report)
            figures = {}
            for key, drawing in drawings.items():
                task.check()
                figures[key] = image_bytes(picture(drawing))
            return report_page(self._name, board, frame, diagram, figures, verdicts).encode()

        self._write(page)

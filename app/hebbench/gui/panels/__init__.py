"""The panels beside the canvas, the gallery of lessons, and bringing in a user's data."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ..session import Session


class Inspector(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()


class LessonPane(QWidget):
    open_lesson = Signal(str)

    def __init__(self, session: Session, controls_only: bool = False) -> None:
        super().__init__()


class Gallery(QWidget):
    lesson_chosen = Signal(str)
    file_chosen = Signal(Path)
    new_requested = Signal()
    open_requested = Signal()
    data_requested = Signal()

    def set_recent(self, paths: list[Path]) -> None:
        pass


def add_commands(session: Session, parent: QWidget) -> None:
    pass

"""The panels beside the canvas, the gallery of lessons, and bringing in a user's data."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from .importing import add_commands
from .inspector import Inspector
from .lesson_pane import LessonPane

__all__ = ["Gallery", "Inspector", "LessonPane", "add_commands"]


class Gallery(QWidget):
    lesson_chosen = Signal(str)
    file_chosen = Signal(Path)
    new_requested = Signal()
    open_requested = Signal()
    data_requested = Signal()

    def set_recent(self, paths: list[Path]) -> None:
        pass

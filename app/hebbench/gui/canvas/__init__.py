"""The diagram's editor and its palette."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ..session import Session
from .export import diagram_svg
from .icons import block_icon
from .view import DiagramView

__all__ = ["Canvas", "Palette", "block_icon", "diagram_svg"]


class Canvas(DiagramView):
    board_dropped = Signal(object)
    inspect_requested = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.show_board()


class Palette(QWidget):
    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__()

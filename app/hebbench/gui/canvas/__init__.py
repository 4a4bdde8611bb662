"""The diagram's editor and its palette."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGraphicsView, QWidget

from hebbench.model.board import Breadboard

from ..session import Session


class Canvas(QGraphicsView):
    board_dropped = Signal(object)
    inspect_requested = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()

    def zoom_to_fit(self) -> None:
        pass


class Palette(QWidget):
    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__()


def diagram_svg(board: Breadboard) -> str:
    return '<svg xmlns="http://www.w3.org/2000/svg"/>'


def block_icon(kind: object) -> QIcon:
    return QIcon()

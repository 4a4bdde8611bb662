from PySide6.QtWidgets import QWidget

from ..session import Session


class Timeline(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()


def go_to_runaway(session: Session) -> None:
    session.seek(session.frame.reached)

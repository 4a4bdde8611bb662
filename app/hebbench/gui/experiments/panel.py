"""The Experiments tab."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hebbench.gui.session import Session


class ExperimentsPanel(QWidget):
    member_opened = Signal()  # one run of an experiment is now the session's
    wanted = Signal()  # a command needs this tab in front

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def start(self) -> None:
        """Run the chosen experiment."""

from PySide6.QtWidgets import QWidget

from ..session import Session


class DebugPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()

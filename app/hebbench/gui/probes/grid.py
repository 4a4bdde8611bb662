"""The pane of tiles, one for each probe."""

from PySide6.QtWidgets import QWidget

from ..session import Session


class ProbeGrid(QWidget):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._session = session

    @property
    def keys(self) -> list[str]:
        return list(self._session.board.probes)

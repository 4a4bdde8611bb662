"""Views that no tile shows, for exports: nothing that the user hides or moves disturbs them."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QObject

from ..session import Session
from .kinds import view_for
from .view import View


class Offscreen(QObject):
    """Its views follow the session's frames until it is closed."""

    def __init__(self, session: Session, keys: Iterable[str], parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.views: dict[str, View[Any]] = {key: view_for(session, key, self) for key in keys}
        session.frame_changed.connect(self.refresh)

    def refresh(self) -> None:
        for view in self.views.values():
            view.refresh()

    def is_finished(self) -> bool:
        """Whether the engine has caught up, and each view has all that it shows."""
        return self._session.is_settled and all(view.complete for view in self.views.values())

    def close(self) -> None:
        views, self.views = self.views, {}
        for view in views.values():
            view.rest()
        self.deleteLater()

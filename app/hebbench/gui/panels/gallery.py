"""The first page: the course's lessons, and the ways to start on something of one's own."""

import functools
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QPushButton, QWidget

from .. import styling, theme
from ..equations import warm_up
from ..text import caption, tooltip
from .cards import CardGrid
from .course import course, search
from .layouts import Scroller, Words, button, column, discard, heading, hint, row

_SIDE_WIDTH = 250
_MOST_RECENT = 8
_IDLE_MILLISECONDS = 300
_SIDE_STYLE = """
#side {{ background: {surface}; border-right: 1px solid {border}; }}
#side QPushButton {{ text-align: left; padding: 8px 10px; }}
#side QPushButton[role="link"] {{ border-color: transparent; color: {accent}; padding: 3px 4px; }}
#side QPushButton[role="link"]:hover {{ background: {window}; }}
#side QPushButton[role="link"]:focus {{ border-color: {accent}; }}
#side QPushButton[role="primary"]:focus {{ border-color: {text}; }}
"""
_SEARCH_STYLE = """
QLineEdit {{ border: 1px solid {border}; border-radius: 6px; padding: 6px; background: {surface}; }}
QLineEdit:focus {{ border-color: {accent}; }}
"""


def _side_width() -> int:
    return round(_SIDE_WIDTH * theme.current().scale)


class Gallery(QWidget):
    lesson_chosen = Signal(str)
    file_chosen = Signal(Path)
    new_requested = Signal()
    open_requested = Signal()
    data_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.starts = {
            "table": button(" PCA of your own data…", self.data_requested.emit, "primary"),
            "file-plus": button(" New breadboard", self.new_requested.emit),
            "folder-open": button(" Open…", self.open_requested.emit),
        }
        self.recent: list[QPushButton] = []
        self._recent_heading, self._recent_box = heading("Recent"), column(spacing=0)
        self._side = self._make_side()
        self.search = QLineEdit(clearButtonEnabled=True)
        self.search.setPlaceholderText("Search the lessons: Oja, whitening, crosstalk, 6.12…")
        self.search.setStyleSheet(styling.sheet(_SEARCH_STYLE))
        self.search.setAccessibleName("Search the lessons")
        self._lens = self.search.addAction(
            theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition
        )
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._open_best)
        self.grid = CardGrid(course())
        self.grid.chosen.connect(self.lesson_chosen)
        self.grid.left_upwards.connect(self._back_to_search)
        self._scroller = Scroller()
        self._scroller.setWidget(self.grid)
        self.grid.focused.connect(self._bring_into_view)
        top = row(self.search)
        top.setContentsMargins(0, 0, 24, 0)
        lessons = column(top, self._scroller)
        lessons.setContentsMargins(24, 18, 0, 0)
        self.setLayout(row(self._side, lessons, spacing=0))
        self.setFocusProxy(self.search)
        self._recent_heading.hide()
        self._filter("")
        theme.changed.connect(self._dress)

    def showEvent(self, event: QShowEvent) -> None:
        self._dress()
        QTimer.singleShot(_IDLE_MILLISECONDS, self, lambda: warm_up(self))

    def _make_side(self) -> QFrame:
        side = QFrame()
        side.setObjectName("side")
        side.setStyleSheet(styling.sheet(_SIDE_STYLE))
        name = Words("hebbench", "heading", size=2.2)
        about = Words("Wire up a Hebbian network, run it, and watch it learn.", "muted")
        parts = (
            column(name, about, spacing=2),
            column(*self.starts.values()),
            column(self._recent_heading, self._recent_box, spacing=3),
            None,
            hint("Drop a spreadsheet, a picture or a breadboard anywhere on this page."),
        )
        side.setLayout(column(*parts, spacing=20, margin=18))
        return side

    def _dress(self) -> None:
        if not self.isVisible():
            return
        colours = theme.current()
        self._side.setFixedWidth(_side_width())
        self.grid.arrange()
        self._lens.setIcon(theme.icon("search", colours.muted))
        for icon, start in self.starts.items():
            is_primary = start.property("role") == "primary"
            start.setIcon(theme.icon(icon, colours.on_accent if is_primary else colours.text))
            start.setIconSize(QSize(18, 18))

    def set_recent(self, paths: list[Path]) -> None:
        for old in self.recent:
            discard(old)
        self.recent = []
        for path in paths[:_MOST_RECENT]:
            link = button("", functools.partial(self.file_chosen.emit, path), "link")
            room, middle = _side_width() - 50, Qt.TextElideMode.ElideMiddle
            link.setText(caption(self.fontMetrics().elidedText(path.stem, middle, room)))
            link.setToolTip(tooltip(str(path)))
            link.setCursor(Qt.CursorShape.PointingHandCursor)
            self._recent_box.addWidget(link)
            self.recent.append(link)
        self._recent_heading.setVisible(bool(paths))

    def _filter(self, query: str) -> None:
        groups: dict[str, list[str]] = {}
        if query.strip():
            found = search(query)
            counts = {0: "No lesson has those words. Try fewer.", 1: "One lesson"}
            groups[counts.get(len(found), f"{len(found)} lessons")] = found
        else:
            for id, listing in course().items():
                groups.setdefault(listing.group, []).append(id)
        self.grid.show_groups(groups)
        self._scroller.verticalScrollBar().setValue(0)

    def _open_best(self) -> None:
        if self.grid.shown:
            self.grid.shown[0].click()

    def _bring_into_view(self, card: QWidget) -> None:
        self._scroller.ensureWidgetVisible(card, 0, 40)

    def _back_to_search(self) -> None:
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """What the focused widget had no use for."""
        if event.key() == Qt.Key.Key_Escape:
            self.search.clear()
            self.search.setFocus()
        elif self.search.hasFocus():
            if event.key() == Qt.Key.Key_Down and self.grid.shown:
                self.grid.shown[0].setFocus()
                self._bring_into_view(self.grid.shown[0])
        elif event.text().isalnum() or event.key() == Qt.Key.Key_Backspace:
            self.search.setFocus()
            QApplication.sendEvent(self.search, event)
        else:
            event.ignore()

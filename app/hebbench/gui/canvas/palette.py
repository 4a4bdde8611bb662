"""The searchable list of all that can be put on the canvas."""

import itertools

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QListWidgetItem, QToolTip, QVBoxLayout, QWidget

from ..session import Session
from ..text import label
from .canvas import Canvas
from .catalogue import COMMON, Entry, entries, matching
from .search import EntryList, SearchField

_NAME = Qt.ItemDataRole.UserRole


class _Parts(EntryList):
    """It does its own dragging, so that the canvas can show the block and what it would do."""

    chosen = Signal(QListWidgetItem)
    typed = Signal(str)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__("Components")
        self._canvas = canvas
        self._held, self._pressed_at, self._dragging = "", QPoint(), False
        self.viewport().setAutoFillBackground(False)
        self.itemEntered.connect(lambda item: canvas.tips.prepare_entry(item.data(_NAME)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed_at = event.position().toPoint()
        item = self.itemAt(self._pressed_at)
        if item and event.button() == Qt.MouseButton.LeftButton:
            self._held = item.data(_NAME) or ""
            if not self._held:
                self.chosen.emit(item)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            super().mouseMoveEvent(event)
        elif self._held:
            distance = (event.position().toPoint() - self._pressed_at).manhattanLength()
            self._dragging |= distance >= QApplication.startDragDistance()
            if self._dragging:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self._canvas.carry(self._held, event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._dragging:
            self._canvas.carry(self._held, event)
            self._canvas.finish_gesture()
        self._let_go()

    def _let_go(self) -> None:
        self._held, self._dragging = "", False
        self.viewport().unsetCursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if item := self.itemAt(event.position().toPoint()):
            self.chosen.emit(item)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._canvas.cancel_gesture()
            self._let_go()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentItem():
            self.chosen.emit(self.currentItem())
        elif event.text().isalnum():
            self.typed.emit(event.text())
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.clearSelection()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            item = self.itemAt(event.pos())
            tip = self._canvas.tips.of_entry(item.data(_NAME)) if item else ""
            QToolTip.showText(event.globalPos(), tip, self.viewport())
            return True
        return super().viewportEvent(event)


class Palette(QWidget):
    """Each category shows its common entries until its heading is clicked."""

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._unfolded: set[str] = set()
        self.parts = _Parts(canvas)
        self.field = SearchField("Search components", self.parts)
        self.field.setClearButtonEnabled(True)
        self._nothing = label("No component has that name.", "muted", wrap=True)
        above = QVBoxLayout()
        above.setContentsMargins(6, 6, 6, 2)
        above.addWidget(self.field)
        above.addWidget(self._nothing)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(above)
        column.addWidget(self.parts)
        self.setMinimumWidth(120)
        self.field.textChanged.connect(self._list)
        self.field.returnPressed.connect(lambda: self._choose(self.parts.currentItem()))
        self.parts.chosen.connect(self._choose)
        self.parts.typed.connect(self._search_for)
        find = "Search the Palette"
        session.commands.add(
            "find_part", find, self._search_for, menu="Edit", group=3, keys=["Ctrl+F"]
        )
        self._list()

    def _search_for(self, text: str = "") -> None:
        self.field.setFocus()
        self.field.setText(text)

    def _list(self) -> None:
        self.parts.clear()
        if query := self.field.text().strip():
            self._add(matching(entries().values(), query))
            self.parts.setCurrentRow(0)
        else:
            for category, group in itertools.groupby(entries().values(), lambda e: e.category):
                every = list(group)
                common = [entry for entry in every if entry.name in COMMON] or every
                hidden, is_open = len(every) - len(common), category in self._unfolded
                more = ("fewer" if is_open else f"{hidden} more") if hidden else ""
                self.parts.add_row(category, detail=more)
                self._add(every if is_open else common)
        self._nothing.setVisible(not self.parts.count())

    def _add(self, listed: list[Entry]) -> None:
        for entry in listed:
            item = self.parts.add_row(entry.title, entry.name)
            item.setData(_NAME, entry.name)
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, entry.help)

    def _choose(self, item: QListWidgetItem | None) -> None:
        if item is None:
            return
        if name := item.data(_NAME):
            self._canvas.place(name)
            self.field.selectAll()
            return
        row, scrolled = self.parts.row(item), self.parts.verticalScrollBar().value()
        self._unfolded ^= {item.text()}
        self._list()
        self.parts.setCurrentRow(row)
        self.parts.verticalScrollBar().setValue(scrolled)

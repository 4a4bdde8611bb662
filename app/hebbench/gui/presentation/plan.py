"""Choosing and ordering the boards of a presentation."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QGridLayout,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
)

from hebbench.model.examples import examples

from .. import preferences
from ..dialogs import BOARDS, usual_folder
from ..preferences import Slide
from ..session import Session
from ..text import label
from ..window import Window
from .show import present
from .slides import OPEN_BOARD

_BOARD, _BESIDE = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_KEYS = (
    "Page Down and Page Up (a clicker's keys) change the board, and each keeps its state. "
    "Space, or a clicker's blank key, runs and pauses. H hides the claims. Esc ends. "
    "View > Present the Plan shows this list again; so does F5, from a board that is in it."
)


class PlanDialog(QDialog):
    def __init__(self, session: Session, window: Window) -> None:
        super().__init__(window)
        self.setWindowTitle("Plan a presentation")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._window = session, window
        self._names = {OPEN_BOARD: "The board that is open"} | {
            id: f"{id}  {title}" if id[0].isdigit() else title for id, title, _ in examples()
        }
        self.offered = QListWidget()
        self.offered.setAccessibleName("Boards to choose from")
        self.offered.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.offered.itemDoubleClicked.connect(self._add_chosen)
        for board in self._names:
            self.offered.addItem(self._item(Slide(board)))
        self.chosen = QListWidget()
        self.chosen.setAccessibleName("Boards to present")
        self.chosen.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        for slide in preferences.read().slides:
            self.chosen.addItem(self._item(slide))
        self.beside = QCheckBox("Show it &beside the one before")
        self.beside.clicked.connect(self._set_beside)
        self.chosen.currentRowChanged.connect(self._show_choice)
        self.buttons: dict[str, QPushButton] = {}
        self._lay_out()
        self._show_choice()

    def _lay_out(self) -> None:
        adding, ordering = QHBoxLayout(), QHBoxLayout()
        for row, title, act in (
            (adding, "&Add", self._add_chosen),
            (adding, "Add &Files…", self._add_files),
            (ordering, "&Up", lambda: self._move(-1)),
            (ordering, "&Down", lambda: self._move(1)),
            (ordering, "&Remove", lambda: self.chosen.takeItem(self.chosen.currentRow())),
            (ordering, "C&lear", self.chosen.clear),
        ):
            button = self.buttons[title.replace("&", "")] = QPushButton(title, autoDefault=False)
            button.clicked.connect(lambda _=False, act=act: act())
            row.addWidget(button)
        kinds = QDialogButtonBox.StandardButton
        ending = QDialogButtonBox(kinds.Save | kinds.Cancel)
        start = ending.addButton("&Present", QDialogButtonBox.ButtonRole.ActionRole)
        self.buttons["Present"] = start
        start.setProperty("role", "primary")
        start.clicked.connect(self._present)
        ending.accepted.connect(self.accept)
        ending.rejected.connect(self.reject)
        grid = QGridLayout(self)
        grid.addWidget(label("Boards", "heading"), 0, 0)
        grid.addWidget(label("The presentation", "heading"), 0, 1)
        grid.addWidget(self.offered, 1, 0, 2, 1)
        grid.addWidget(self.chosen, 1, 1)
        grid.addWidget(self.beside, 2, 1)
        grid.addLayout(adding, 3, 0)
        grid.addLayout(ordering, 3, 1)
        grid.addWidget(label(_KEYS, "muted", wrap=True), 4, 0, 1, 2)
        grid.addWidget(ending, 5, 0, 1, 2)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        self.resize(760, 500)

    def _item(self, slide: Slide, item: QListWidgetItem | None = None) -> QListWidgetItem:
        item = item or QListWidgetItem()
        name = self._names.get(slide.board) or Path(slide.board).stem
        item.setText(f"      beside it: {name}" if slide.beside else name)
        item.setData(_BOARD, slide.board)
        item.setData(_BESIDE, slide.beside)
        return item

    def _add(self, boards: list[str]) -> None:
        for board in boards:
            self.chosen.addItem(self._item(Slide(board)))
        self.chosen.setCurrentRow(self.chosen.count() - 1)

    def _add_chosen(self) -> None:
        self._add([item.data(_BOARD) for item in self.offered.selectedItems()])

    def _add_files(self) -> None:
        folder = str(usual_folder(self._session))
        self._add(QFileDialog.getOpenFileNames(self, "Add boards", folder, BOARDS)[0])

    def _move(self, places: int) -> None:
        row = self.chosen.currentRow()
        if row >= 0 and 0 <= row + places < self.chosen.count():
            self.chosen.insertItem(row + places, self.chosen.takeItem(row))
            self.chosen.setCurrentRow(row + places)

    def _set_beside(self, beside: bool) -> None:
        if item := self.chosen.currentItem():
            self._item(Slide(item.data(_BOARD), beside), item)

    def _show_choice(self) -> None:
        item = self.chosen.currentItem()
        self.beside.setEnabled(self.chosen.currentRow() > 0)
        self.beside.setChecked(bool(item and item.data(_BESIDE)))

    def accept(self) -> None:
        items = map(self.chosen.item, range(self.chosen.count()))
        preferences.change(slides=tuple(Slide(i.data(_BOARD), i.data(_BESIDE)) for i in items))
        super().accept()

    def _present(self) -> None:
        self.accept()
        present(self._session, self._window, prefer_plan=True)

"""A table for a matrix: typed over, pasted into, and grown a row or a column at a time."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QPushButton, QTableView

from hebbench.data import parse_cells, select
from hebbench_components.core import BoardError, Floats

from ..patches import Patch
from ..tasks import Task
from .editors import Editor, typed_number
from .layouts import column, hint, row

Index = QModelIndex | QPersistentModelIndex
_MOST_ROWS_SHOWN = 6
TOP = QModelIndex()


def as_cells(array: Floats, task: Task) -> str:
    """On a task's thread: text that a spreadsheet takes, with every digit."""
    lines = []
    for number, line in enumerate(array):
        task.check() if number % 1000 else task.report(number / len(array))
        lines.append("\t".join(map(repr, line.tolist())))
    return "\n".join(lines)


def from_cells(text: str, task: Task) -> Floats:
    """On a task's thread."""
    try:
        return select(parse_cells(text, task.report)).inputs
    except BoardError as error:
        raise BoardError(str(error).partition(" Correct it")[0]) from None


class _Cells(QAbstractTableModel):
    typed = Signal(int, int, str)

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.array: Floats = np.empty((0, 0))

    def show(self, array: Floats) -> None:
        if array.shape != self.array.shape:
            self.beginResetModel()
            self.array = array
            self.endResetModel()
        else:
            self.array = array

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.array) if self.array.size else 0

    def columnCount(self, parent: Index = TOP) -> int:
        return int(self.array.shape[1])

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        value = float(self.array[index.row(), index.column()])
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{value:.4g}"
        if role == Qt.ItemDataRole.EditRole:
            return repr(value).removesuffix(".0")
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self.typed.emit(index.row(), index.column(), str(value))
        return True


class MatrixEditor(Editor):
    """A matrix whose shape the wires decide is not `resizable`."""

    refused = Signal(str)
    copy_wanted = Signal()
    paste_wanted = Signal()
    inline = False

    def __init__(self, *, resizable: bool) -> None:
        super().__init__()
        self.table = QTableView()
        self._cells = _Cells(self.table)
        self._cells.typed.connect(self._type)
        self.table.setModel(self._cells)
        self.table.setTabKeyNavigation(False)
        # The headers would ask after every cell of a larger selection, at each painting.
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setMinimumWidth(60)
        self._shape = hint()
        self.menu = QMenu(self)
        if resizable:
            for axis, word in enumerate(("row", "column")):
                self.menu.addAction(f"Add a {word}", partial(self._grow, axis))
                self.menu.addAction(f"Remove this {word}", partial(self._shrink, axis))
            self.menu.addSeparator()
        self.menu.addAction("Copy all", self.copy_wanted.emit)
        self.menu.addAction("Paste over all", self.paste_wanted.emit)
        self.menu.addAction("Clear", lambda: self.proposed.emit(()))
        more = QPushButton("Change")
        more.setStyleSheet("padding: 1px 8px")
        more.setMenu(self.menu)
        keys = QKeySequence.StandardKey
        for key, wanted in ((keys.Copy, self.copy_wanted), (keys.Paste, self.paste_wanted)):
            # PySide passes over a context given to the constructor.
            QShortcut(key, self.table, wanted.emit).setContext(Qt.ShortcutContext.WidgetShortcut)
        self.setLayout(column(self.table, row(self._shape, more), spacing=2))
        self.setFocusProxy(self.table)
        self._fit_table()

    def show_value(self, value: Floats) -> None:
        is_reshaped = value.shape != self._cells.array.shape
        self._cells.show(value)
        if is_reshaped:
            self._fit_table()
        self.table.viewport().update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_table()

    def _fit_table(self) -> None:
        rows, columns = self._cells.array.shape
        self._shape.say(f"{rows:,} × {columns:,}" if rows * columns else "None given")
        line, metrics = self.fontMetrics().height() + 6, self.fontMetrics()
        self.table.verticalHeader().setMinimumSectionSize(line)
        self.table.verticalHeader().setDefaultSectionSize(line)
        self.table.horizontalHeader().setDefaultSectionSize(metrics.horizontalAdvance("-0.088888 "))
        self.table.setFixedHeight((min(rows, _MOST_ROWS_SHOWN) + 1) * line + 16)
        self.table.setVisible(bool(rows * columns))

    def _type(self, row: int, column: int, text: str) -> None:
        number = typed_number(text)
        if isinstance(number, str):
            self.refused.emit(f"Row {row + 1}, column {column + 1}: {text!r} is not a number.")
            return
        self.proposed.emit(Patch(self._cells.array, (row, column), float(str(number))))

    def _grow(self, axis: int) -> None:
        array = self._cells.array
        padding = [(0, int(axis == 0)), (0, int(axis == 1))]
        self.proposed.emit(np.pad(array, padding) if array.size else [[0.0]])

    def _shrink(self, axis: int) -> None:
        current = self.table.currentIndex()
        if self._cells.array.size:
            place = (current.row(), current.column())[axis]  # -1, the last, if there is none
            self.proposed.emit(np.delete(self._cells.array, place, axis))

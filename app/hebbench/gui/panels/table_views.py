"""The preview's two tables: the cells as they were read, and the part that each column plays."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from hebbench.data import Table

from .. import theme
from ..text import tooltip
from .choices import Choices
from .matrix_editor import TOP, Index

Role = Qt.ItemDataRole
NAME, INPUT, LABEL = range(3)


class _OfTable(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self.inputs: frozenset[int] = frozenset()
        self.labels: frozenset[int] = frozenset()

    def show(self, table: Table | None, choices: Choices) -> None:
        self.inputs, self.labels = frozenset(choices.inputs), frozenset(choices.labels)
        if table is not self.table:
            self.beginResetModel()
            self.table = table
            self.endResetModel()
        elif self.rowCount():
            last = self.index(self.rowCount() - 1, self.columnCount() - 1)
            self.dataChanged.emit(self.index(0, 0), last)


class _Cells(_OfTable):
    def rowCount(self, parent: Index = TOP) -> int:
        return self.table.rows if self.table else 0

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.table.names) if self.table else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != Role.DisplayRole or not self.table:
            return None
        is_name = orientation == Qt.Orientation.Horizontal
        return self.table.names[section] if is_name else str(self.table.lines[section])

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        table, row, column = self.table, index.row(), index.column()
        assert table
        if role == Role.DisplayRole:
            value = table.values[row, column]
            if np.isnan(value) or column in table.logical:
                return table.cell(row, column)[:200]
            return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
        if role == Role.TextAlignmentRole and table.numeric[column]:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if column not in self.inputs and column not in self.labels:
            return QColor(theme.current().muted) if role == Role.ForegroundRole else None
        if (table.numeric[column] or column in self.inputs) and np.isnan(table.values[row, column]):
            tint = QColor(theme.current().bad)
            tint.setAlpha(70)
            if role == Role.ToolTipRole:
                return tooltip(table.describe(row, column))
            return tint if role == Role.BackgroundRole else None
        is_label = role == Role.ForegroundRole and column in self.labels
        return QColor(theme.current().accent) if is_label else None


class _Columns(_OfTable):
    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.table.names) if self.table else 0

    def columnCount(self, parent: Index = TOP) -> int:
        return 3

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return ("Column", "Input", "Label")[section] if is_title else None

    def can_tick(self, index: Index) -> bool:
        plays = bool(self.table and index.isValid() and self.table.can_be_input(index.row()))
        return index.column() == LABEL or (index.column() == INPUT and plays)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        assert self.table
        name = self.table.names[index.row()]
        if index.column() == NAME:
            return {Role.DisplayRole: name, Role.ToolTipRole: tooltip(name)}.get(Role(role))
        if role == Role.CheckStateRole and self.can_tick(index):
            ticked = self.inputs if index.column() == INPUT else self.labels
            return Qt.CheckState.Checked if index.row() in ticked else Qt.CheckState.Unchecked
        if role == Role.AccessibleTextRole:
            return f"{name} as {'input' if index.column() == INPUT else 'label'}"
        return None


class _View(QTableView):
    def __init__(self, kind: type[_OfTable], name: str) -> None:
        super().__init__()
        self.contents = kind(self)
        self.setModel(self.contents)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setHighlightSections(False)


class CellsView(_View):
    def __init__(self) -> None:
        super().__init__(_Cells, "The cells that were read")
        header = self.horizontalHeader()
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("0") * 12)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)


class ColumnsView(_View):
    ticked = Signal(int, bool)  # a column of the table, and whether as input or else as label

    def __init__(self) -> None:
        super().__init__(_Columns, "Which columns are inputs, and which labels")
        self.verticalHeader().hide()
        self.setShowGrid(False)
        header = self.horizontalHeader()
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("Label") + 14)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.clicked.connect(self._tick)

    def _tick(self, index: Index) -> None:
        assert isinstance(self.contents, _Columns)
        if self.contents.can_tick(index):
            self.ticked.emit(index.row(), index.column() == INPUT)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            if event.type() == QEvent.Type.KeyPress:
                self._tick(self.currentIndex())
            event.accept()
            return True
        return super().event(event)

"""The table of a trajectory: a row for each sample, with x, y, Δw and w."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QColor, QGuiApplication, QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QHeaderView,
    QProgressDialog,
    QPushButton,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from hebbench.data.export import table_text, write_table
from hebbench.engine.moment import Moment
from hebbench.engine.simulation import Simulation
from hebbench.experiments.formulas import number_text
from hebbench.experiments.worked import learned_name
from hebbench_components.core import Floats

from .. import theme
from ..dialogs import ask_where
from ..session import Session, Weight
from ..tasks import Task
from .chooser import chosen_weight, has_biases, shape_of
from .parts import Follower, IconButton, Line, say

PAGE = 1000
MOST_EXPORTED = 1_000_000  # about what a spreadsheet can open
_MOST_INPUTS, _FEW_INPUTS = 64, 3
_RUNNING_REST_MS, _REST_PER_WORK = 250, 10  # between loads, so that a run keeps its speed
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class Columns(NamedTuple):
    header: tuple[str, ...]  # after "sample"
    expressions: tuple[str, ...]  # each fills one column or several


def columns_for(moment: Moment, weight: Weight, whole_row: bool) -> Columns:
    key, row, column = weight
    first, stop = (0, shape_of(moment, key)[1]) if whole_row else (column, column + 1)
    places, each = f"{first}:{stop}", range(first + 1, stop + 1)
    w = f"{learned_name(moment, key)}[{row}, {places}]"
    change = f"{w} - previous({w})"
    if has_biases(moment, key):
        return Columns(tuple(f"{name}{j}" for name in ("Δb", "b") for j in each), (change, w))
    learning = moment.program.learnings.get(key)
    signals = {"x": f"{key}.input", "y": f"{key}.output"}
    if learning and "y" in learning.terms:
        used = ("x", "y", *(term for term in ("d", "delta") if term in learning.rule.terms))
        signals = {term.replace("delta", "δ"): str(learning.terms[term]) for term in used}
    x, i = signals.pop("x"), row + 1
    weights = (f"{name}{i}{',' * (max(i, stop) > 9)}{j}" for name in ("Δw", "w") for j in each)
    return Columns(
        (*(f"x{j}" for j in each), *(f"{name}{i}" for name in signals), *weights),
        (f"{x}[{places}]", *(f"{name}[{row}]" for name in signals.values()), change, w),
    )


def blocks(run: Simulation, columns: Columns, first: int, stop: int) -> Iterator[Floats]:
    """The table's rows for these samples, with the sample in the first column."""
    for block in run.scan(columns.expressions, first, stop):
        yield np.column_stack([np.arange(block.first, block.stop), *block.values])


def _as_rows(numbers: Floats) -> Iterator[Sequence[object]]:
    return ([int(row[0]), *row[1:]] for row in numbers.tolist())


def _cell(number: float) -> str:
    """Everyday numbers line up at the point."""
    if number == 0 or 1e-4 <= abs(number) < 1e4:
        return f"{number + 0.0:.5f}".replace("-", "−")
    return number_text(number, 3)


class Page(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.header: tuple[str, ...] = ()
        self.numbers: Floats = np.empty((0, 0))
        self.edited: set[int] = set()

    def fill(self, header: tuple[str, ...], numbers: Floats, edited: set[int]) -> None:
        self.beginResetModel()
        self.header, self.numbers, self.edited = header, numbers, edited
        self.endResetModel()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return len(self.numbers)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return self.header[section]
        return None

    def data(self, index: _Index, role: int = 0) -> Any:
        row, roles = self.numbers[index.row()], Qt.ItemDataRole
        if role == roles.DisplayRole:
            return _cell(row[index.column()]) if index.column() else f"{int(row[0]):,}"
        if role == roles.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == roles.ForegroundRole and row[0] in self.edited:
            return QColor(theme.current().warning)
        if role == roles.ToolTipRole and row[0] in self.edited:
            return "There is an edit at this sample. Δw includes whatever it did to the weights."
        return None


class Trajectory(Follower):
    """A window of its own. It shows the page of samples that holds the present one."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session)
        self.setParent(parent, Qt.WindowType.Tool)
        self.setWindowTitle("Trajectory")
        self.resize(round(780 * theme.current().scale), 400)
        self._held: object = None
        self._loading: Task | None = None
        self._whole_row: bool | None = None  # until the user says, it follows the row's width
        self._following = False
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self.refresh)

        self.page, self.view = Page(self), QTableView()
        self.view.setAccessibleName("Trajectory")
        self.view.setModel(self.page)
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.setAlternatingRowColors(True)
        self.view.setShowGrid(False)
        self.view.setTabKeyNavigation(False)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.view.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setMinimumSectionSize(self.fontMetrics().horizontalAdvance("−1234.12345") + 8)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        self.view.selectionModel().currentRowChanged.connect(self._seek_row)
        QShortcut(QKeySequence.StandardKey.Copy, self, self.copy)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)

        self.title, self.whole_row = Line(), QCheckBox("Whole row")
        self.whole_row.setToolTip(f"Every weight into this output, for up to {_MOST_INPUTS} inputs")
        self.whole_row.clicked.connect(self._choose_width)
        self.earlier = IconButton("chevron-left", f"{PAGE:,} samples earlier")
        self.later = IconButton("chevron-right", f"{PAGE:,} samples later")
        self.earlier.clicked.connect(lambda: session.step(-PAGE))
        self.later.clicked.connect(self._turn_page)
        self.copy_button, self.export_button = QPushButton("Copy"), QPushButton("Export…")
        self.copy_button.setToolTip("Copy the selected rows, or else the whole page")
        self.export_button.setToolTip(f"Save the whole run, or its last {MOST_EXPORTED:,} samples")
        self.copy_button.clicked.connect(self.copy)
        self.export_button.clicked.connect(self._ask_and_export)
        bar = QHBoxLayout()
        bar.addWidget(self.title, 1)
        for widget in (self.earlier, self.later, self.whole_row):
            bar.addWidget(widget)
        bar.addWidget(self.copy_button)
        bar.addWidget(self.export_button)
        column = QVBoxLayout(self)
        column.addLayout(bar)
        column.addWidget(self.view)
        session.picked_changed.connect(self.refresh)

    def _columns(self) -> Columns | None:
        moment, weight = self.session.frame.moment, chosen_weight(self.session)
        if moment is None or weight is None:
            return None
        inputs = shape_of(moment, weight.key)[1]
        wanted = inputs <= _FEW_INPUTS if self._whole_row is None else self._whole_row
        self.whole_row.setEnabled(inputs <= _MOST_INPUTS)
        self.whole_row.setChecked(wanted and inputs <= _MOST_INPUTS)
        return columns_for(moment, weight, self.whole_row.isChecked())

    def show_frame(self) -> None:
        frame, columns = self.session.frame, self._columns()
        first = frame.sample // PAGE * PAGE
        stop = min(first + PAGE, frame.reached + 1)
        self.earlier.setEnabled(first > 0)
        self.later.setEnabled(stop <= frame.reached)
        for button in (self.copy_button, self.export_button):
            button.setEnabled(columns is not None)
        wanted = (columns, first, stop, frame.revision)
        if not frame.running:
            self._rest.stop()
        if columns is None:
            self._held = None
            self.page.fill((), np.empty((0, 0)), set())
            say(self.title, "There are no weights to follow yet.")
        elif wanted == self._held:
            self._follow()
        elif not (self._loading and self._loading.active) and not self._rest.isActive():
            self._load(columns, first, stop, wanted)

    def _load(self, columns: Columns, first: int, stop: int, wanted: object) -> None:
        fork, weight = self.session.call(Simulation.fork), chosen_weight(self.session)
        name = self.session.board.label(weight.key) if weight else ""
        edited, began = {edit.at for edit in self.session.frame.edits}, time.perf_counter()

        def read(task: Task) -> Floats:
            parts = [np.empty((0, len(columns.header) + 1))]
            if run := task.result_of(fork):
                for part in blocks(run, columns, first, stop):
                    task.check()
                    parts.append(part)
            return np.vstack(parts)

        def show(
            numbers: Floats, words: str = f"{name}: samples {first:,} to {stop - 1:,}"
        ) -> None:
            self._held = wanted
            self.page.fill(("sample", *columns.header), numbers, edited)
            say(self.title, words, "")
            self._follow()
            if self.session.frame.running:
                took = time.perf_counter() - began
                self._rest.start(max(_RUNNING_REST_MS, round(_REST_PER_WORK * 1000 * took)))
            self.refresh()

        self._loading = Task(self, read)
        self._loading.done.connect(show)
        self._loading.failed.connect(lambda words: show(np.empty((0, 0)), words))
        self._loading.start()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if self._loading:
            self._loading.cancel()

    def _follow(self) -> None:
        """Keep the present sample's row current, unless a seek is still on its way."""
        numbers = self.page.numbers
        if not len(numbers) or not self.session.is_settled:
            return
        row = int(np.clip(self.session.frame.sample - numbers[0, 0], 0, len(numbers) - 1))
        if row != self.view.currentIndex().row():
            # Asked first, since selecting a row scrolls just far enough to show it at the edge.
            top = self.view.rowViewportPosition(row)
            is_in_view = 0 <= top <= self.view.viewport().height() - self.view.rowHeight(row)
            self._following = True
            self.view.selectRow(row)
            self._following = False
            if not is_in_view:
                self.view.scrollTo(self.page.index(row, 0), QTableView.ScrollHint.PositionAtCenter)

    def _seek_row(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self.session.seek(int(self.page.numbers[index.row(), 0]))

    def _turn_page(self) -> None:
        self.session.seek(min(self.session.frame.sample + PAGE, self.session.frame.reached))

    def _choose_width(self, whole_row: bool) -> None:
        self._whole_row = whole_row
        self.refresh()

    def copy(self) -> None:
        rows = sorted(index.row() for index in self.view.selectionModel().selectedRows())
        numbers = self.page.numbers[rows] if len(rows) > 1 else self.page.numbers
        QGuiApplication.clipboard().setText(table_text(self.page.header, _as_rows(numbers)))
        self.session.told.emit(f"Copied {len(numbers):,} rows.")

    def _ask_and_export(self) -> None:
        if path := ask_where(self, self.session, "Export the Trajectory", "Table", ".csv"):
            self.export(path)

    def export(self, path: Path) -> None:
        if (columns := self._columns()) is None:
            return
        fork, stop = self.session.call(Simulation.fork), self.session.frame.reached + 1
        first = max(0, stop - 1 - MOST_EXPORTED)

        def rows(task: Task) -> Iterator[Sequence[object]]:
            if run := task.result_of(fork):
                for numbers in blocks(run, columns, first, stop):
                    for part in np.array_split(numbers, len(numbers) // PAGE + 1):
                        task.report(int(100 * (part[0, 0] - first) / (stop - first)))
                        yield from _as_rows(part)

        def finish(signal: Any, words: str) -> None:
            progress.close()
            signal.emit(words)

        progress = QProgressDialog("Exporting the trajectory…", "Cancel", 0, 100, self)
        progress.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        progress.setMinimumDuration(300)
        progress.setValue(0)
        saved = f"Saved samples {first:,} to {stop - 1:,} in {path.name}."
        task = Task(self, lambda task: write_table(path, ("sample", *columns.header), rows(task)))
        task.progressed.connect(progress.setValue)
        task.done.connect(lambda _: finish(self.session.told, saved))
        task.failed.connect(lambda words: finish(self.session.warned, words))
        progress.canceled.connect(task.cancel)
        task.start()

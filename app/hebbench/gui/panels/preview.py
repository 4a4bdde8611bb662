"""The preview of a user's data: what was read, what it will be used for, and what to beware of."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QDialog,
    QProgressBar,
    QRadioButton,
    QSpinBox,
    QWidget,
)

from hebbench.data import Table, parse_cells, pictures
from hebbench.model.board import Breadboard
from hebbench.model.data_files import bundled_sample, file_named, table_at
from hebbench.model.layout import Point
from hebbench_components.core.limits import MAX_ARRAY
from hebbench_components.sources.table import FileSource

from ..session import Session
from ..tasks import Task
from ..text import label
from . import choices as choosing
from .choices import Choices, Outcome
from .data_plot import DataPlot
from .editors import Chooser
from .layouts import Words, button, card, column, go_to, hint, holding, row
from .pca import build_pca, usual_outputs
from .table_views import CellsView, ColumnsView

_NORMALIZE = {"none": "Leave as it is", "center": "Centre", "standardize": "Standardise"}
_MISSING = {"skip": "Skip those rows", "mean": "Fill in the column's mean"}


class Preview(QDialog):
    """`origin` is a file or folder, or cells as text. With `key`, the data feed that source."""

    def __init__(
        self,
        session: Session,
        parent: QWidget,
        origin: Path | str,
        name: str,
        position: Point | None = None,
        key: str | None = None,
    ) -> None:
        super().__init__(parent)
        self._session, self._origin, self._name = session, origin, name
        self._position, self._key = position, key
        self.table: Table | None = None
        self.choices, self.outcome = Choices(), Outcome()
        self._task: Task | None = None
        source = session.board.components.get(key or "")
        self._linked: FileSource | None = None
        if (
            isinstance(source, FileSource)
            and file_named(source.path, session.board.folder) == origin
        ):
            self._linked = source
        self.setWindowTitle("Your Data")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._make_controls()
        self._lay_out()
        self.resize(940, 600)
        self.finished.connect(self._stop)
        self._read(self._linked.part if self._linked else "")

    def _make_controls(self) -> None:
        self.summary, self.notes, self.unfit = Words(role="muted"), hint(), Words()
        self.part = Chooser("Sheet or array")
        self.part.textActivated.connect(self._read)
        self.patch = QSpinBox(minimum=1, maximum=256, suffix=" pixels")
        self.patch.setKeyboardTracking(False)
        self.patch.setAccessibleName("The side of a patch")
        self.patch.setValue((self._linked or FileSource()).patch)
        self.patch.valueChanged.connect(lambda _: self._read(""))
        self.columns, self.cells, self.plot = ColumnsView(), CellsView(), DataPlot()
        self.columns.ticked.connect(self._tick)
        self.advice, self.bad_cells = Words(), Words(role="bad")
        self.normalize = self._options(_NORMALIZE, "normalize")
        self.missing = self._options(_MISSING, "missing")
        self.embed = QCheckBox("Embed the data in the board, so that it is one file")
        is_sample = isinstance(self._origin, Path) and bundled_sample(str(self._origin))
        self.embed.setChecked(bool(is_sample) and not self._linked)
        self.network = QCheckBox("Build a PCA network around it, with components:")
        self._is_alone = set(self._session.board.components) <= {self._key}
        self.network.setChecked(self._is_alone)
        self.outputs = QSpinBox(minimum=1, maximum=1)
        self.outputs.setAccessibleName("The number of components")
        self.network.toggled.connect(self._show_offer)
        self.status = Words(role="bad")
        self.progress = QProgressBar(maximum=100, textVisible=False)
        self.progress.setAccessibleName("Reading")
        self.progress.setFixedSize(180, 8)
        self.add = button("", self._add, "primary")
        self.add.setDefault(True)
        self._show_offer()

    def _options(self, titles: dict[str, str], setting: str) -> dict[str, QRadioButton]:
        group, options = QButtonGroup(self), {}
        for value, title in titles.items():
            option = options[value] = QRadioButton(title)
            group.addButton(option)
            option.clicked.connect(lambda _=False, value=value: self._choose(**{setting: value}))
        return options

    def _lay_out(self) -> None:
        self._parts = holding(row(label("Sheet or array"), self.part))
        self._parts.setFixedWidth(300)
        patches = holding(row(label("Cut into squares of"), self.patch))
        origin = self._origin
        is_picture = isinstance(origin, Path) and origin.suffix.lower() in pictures.SUFFIXES
        title = column(Words(self._name, "heading", size=1.25), self.summary, spacing=0)
        picks = row(
            button("All", lambda: self._choose_inputs(every=True)),
            button("None", lambda: self._choose_inputs(every=False)),
            None,
        )
        side = holding(column(self.columns, picks, spacing=4))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 30)
        middle = row(side, self.cells, self.plot, spacing=8)
        middle.setStretch(1, 4)
        middle.setStretch(2, 3)
        self._show_bad = button("Show it", self._go_to_bad_cell)
        self._bad_card = card(self.bad_cells, row(*self.missing.values(), None, self._show_bad))
        self._advice_card = card(
            self.unfit, self.advice, row(*self.normalize.values(), None, spacing=14)
        )
        offer = holding(row(self.network, self.outputs, None))
        buttons = row(self.status, None, self.progress, button("Cancel", self.reject), self.add)
        buttons.setStretch(0, 100)
        head = row(title, self._parts, patches)
        head.setStretch(0, 1)
        cards = (self._bad_card, self._advice_card)
        whole = column(head, self.notes, middle, *cards, self.embed, offer, buttons, margin=12)
        whole.setStretch(2, 1)
        self.setLayout(whole)
        for unwanted in (self._parts, *cards):
            unwanted.hide()
        patches.setVisible(is_picture)
        self.embed.setVisible(isinstance(origin, Path))
        offer.setVisible(self._is_alone)

    def _show_offer(self) -> None:
        self.outputs.setEnabled(self.network.isChecked())
        usual = "Use this data" if self._key else "Add to the board"
        self.add.setText("Build the network" if self.network.isChecked() else usual)

    # Work, which is all done on a thread

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()

    def _work(self, work: Callable[[Task], Any], then: Callable[[Any], None]) -> None:
        self._stop()
        self.add.setEnabled(False)
        self.progress.setValue(0)
        self.progress.show()
        self._task = Task(self, work)
        self._task.progressed.connect(lambda share: self.progress.setValue(round(100 * share)))
        self._task.failed.connect(self._fail)
        self._task.done.connect(then)
        self._task.start()

    def _fail(self, message: str) -> None:
        self.progress.hide()
        self.status.say(message)
        self.add.setEnabled(bool(self.table and self.outcome.dataset and not self.outcome.obstacle))
        if not self.table:
            self.summary.say("It could not be read.")

    def _read(self, part: str) -> None:
        origin, patch, linked = self._origin, self.patch.value(), self._linked

        def read(task: Task) -> tuple[Table, Choices]:
            if isinstance(origin, Path):
                table = table_at(origin, part, patch, task.report)
            else:
                table = parse_cells(origin, task.report)
            is_as_set = linked and (part, patch) == (linked.part, linked.patch)
            chosen = choosing.as_set_on(linked, table) if linked and is_as_set else None
            return table, chosen or choosing.suggested(table)

        self.table = None
        self._show_tables()
        self.summary.say("Reading…")
        self._work(read, self._take_table)

    def _take_table(self, read: tuple[Table, Choices]) -> None:
        table, self.choices = read
        self.table, self.outcome = table, Outcome()
        self.notes.say(" ".join(table.notes))
        self.part.clear()
        self.part.addItems(table.parts)
        self.part.setCurrentText(table.part)
        self._parts.setVisible(len(table.parts) > 1)
        self._choose()

    def _show_tables(self) -> None:
        for view in (self.columns, self.cells):
            view.contents.show(self.table, self.choices)

    def _tick(self, column: int, as_input: bool) -> None:
        ticked, other = ("inputs", "labels") if as_input else ("labels", "inputs")
        toggled = sorted(set(getattr(self.choices, ticked)) ^ {column})
        rest = (each for each in getattr(self.choices, other) if each != column)
        self._choose(**{ticked: tuple(toggled), other: tuple(rest)})

    def _choose_inputs(self, *, every: bool) -> None:
        table, labels = self.table, self.choices.labels
        self._choose(inputs=choosing.every_input(table, labels) if table and every else ())

    def _choose(self, **changes: Any) -> None:
        if table := self.table:
            choices = self.choices = replace(self.choices, **changes)
            self._show_tables()
            self._work(lambda task: choosing.examine(table, choices), self._take_outcome)

    def _take_outcome(self, outcome: Outcome) -> None:
        assert self.table
        is_first, self.outcome, data = self.outcome.dataset is None, outcome, outcome.dataset
        self.progress.hide()
        self.status.say(outcome.obstacle)
        self.add.setEnabled(not outcome.obstacle)
        facts = f"{self.table.rows:,} rows of {len(self.table.names):,} columns."
        if data:
            count, width = data.inputs.shape
            facts += f" To be played: {count:,} samples of {width:,} input{'s' * (width > 1)}."
            self.outputs.setMaximum(width)
            if is_first:
                self.outputs.setValue(usual_outputs(width, pictures=bool(data.image_shape)))
            self.embed.setEnabled(data.inputs.size <= MAX_ARRAY)
        self.summary.say(facts)
        self.bad_cells.say(outcome.bad_text, "bad" if outcome.obstacle else "muted")
        self._bad_card.setVisible(bool(outcome.bad_text))
        self._show_bad.setVisible(bool(outcome.bad_cell))
        for option in self.missing.values():
            option.group().setExclusive(False)
            option.setChecked(option is self.missing.get(self.choices.missing))
            option.group().setExclusive(True)
        self.advice.say(outcome.advice.reason if outcome.advice else "")
        self.unfit.say(outcome.unfit_text)
        self._advice_card.setVisible(bool(outcome.advice))
        self.normalize[outcome.normalize].setChecked(True)
        plot = self.plot
        plot.points = np.empty((0, 2)) if outcome.points is None else outcome.points
        plot.classes, plot.axes, plot.pictures = outcome.classes, outcome.axes, outcome.pictures
        plot.update()

    def _go_to_bad_cell(self) -> None:
        if self.outcome.bad_cell:
            self.cells.setCurrentIndex(self.cells.contents.index(*self.outcome.bad_cell))

    def _add(self) -> None:
        table, data, origin = self.table, self.outcome.dataset, self._origin
        assert table and data
        board, choices, normalize = self._session.board.copy(), self.choices, self.outcome.normalize
        name, key, position, patch = self._name, self._key, self._position, self.patch.value()
        embeds = isinstance(origin, str) or (self.embed.isChecked() and self.embed.isEnabled())
        outputs = self.outputs.value() if self.network.isChecked() else 0
        path = self._linked.path if self._linked else origin

        def build(task: Task) -> tuple[Breadboard, str]:
            linked = None if embeds else choosing.linked_source(path, table, choices, patch)
            source = (linked or choosing.embedded_source(data)).replace(normalize=normalize)
            board.refresh_data()
            placed = choosing.put_source(board, source, name, key, position)
            if outputs:
                board.set(f"{placed}.order", "shuffled")
                build_pca(board, placed, name, outputs)
            board.analysis()  # so that the window's thread finds the rows ready
            return board, placed

        self._work(build, self._install)

    def _install(self, built: tuple[Breadboard, str]) -> None:
        session, (made, key) = self._session, built
        has_new_rows = made == session.board and made.data_files is not session.board.data_files
        with session.edit(f"Bring in {self._name[:40]}") as board:
            vars(board).update(vars(made))
        if has_new_rows:
            session.reset(preloaded=made)
        self.accept()
        if self.network.isChecked():
            session.fitter.adopt(session.board, "sanger")
            session.select(())
            go_to(session, "probes")
            go_to(session, "lesson")
            session.told.emit("Your network is ready: press Run.")
        else:
            go_to(session, "canvas")
            session.select([key])

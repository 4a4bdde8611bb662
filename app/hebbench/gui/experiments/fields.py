"""The parts of an experiment's form that hold several values: a varied parameter, and racers."""

import functools
from collections.abc import Sequence
from typing import Any

import msgspec
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from hebbench.experiments import suggestions
from hebbench.experiments.plans import MAX_VALUES, spaced
from hebbench.model.board import Breadboard
from hebbench.model.sections import Racer
from hebbench_components import component_types
from hebbench_components.core import BoardError, Integer

from ..text import caption, label, tooltip
from .grids import in_ratios, is_numeric

_MOST_SECTIONS = 4  # more synapses get a submenu each, which is filled only if it is opened
_ONCE = Qt.ConnectionType.SingleShotConnection


def narrow_combo(name: str) -> QComboBox:
    """One that takes the width it is given, however long its entries are."""
    combo = QComboBox(minimumContentsLength=6, maxVisibleItems=20)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.setAccessibleName(name)
    return combo


def counter(name: str, most: int) -> QSpinBox:
    box = QSpinBox(minimum=1, maximum=most)
    box.setKeyboardTracking(False)
    box.setGroupSeparatorShown(True)
    box.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
    box.setAccessibleName(name)
    box.setMinimumWidth(40)
    return box


class Varied(QWidget):
    """A parameter and its values. `target` is empty for none."""

    edited = Signal()
    refused = Signal(str)

    def __init__(self, name: str, optional: bool) -> None:
        super().__init__()
        self.target, self._optional, self._board = "", optional, Breadboard()
        self.values: tuple[Any, ...] = ()
        self.parameter = narrow_combo(name)
        self.first, self.last = QLineEdit(), QLineEdit()
        self.first.setAccessibleName(f"{name}: first value")
        self.last.setAccessibleName(f"{name}: last value")
        self.count = counter(f"{name}: how many values", MAX_VALUES)
        self.count.setSuffix(" values")
        self.ratios = QCheckBox("log")
        self.ratios.setToolTip("Space the values in equal ratios")
        self._range = QWidget()
        grid = QGridLayout(self._range)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for place, widget in enumerate((self.first, label("to", "muted"), self.last)):
            grid.addWidget(widget, 0, place)
        grid.addWidget(self.count, 1, 0, 1, 2)
        grid.addWidget(self.ratios, 1, 2)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addWidget(self.parameter)
        column.addWidget(self._range)
        self.parameter.activated.connect(self._choose)
        for end in (self.first, self.last):
            end.editingFinished.connect(self._retyped)
        self.count.valueChanged.connect(self._respace)
        self.ratios.clicked.connect(self._respace)

    def present(self, board: Breadboard, target: str, values: Sequence[Any], taken: str) -> None:
        self._board, self.target, self.values = board, target, tuple(values)
        self.parameter.clear()
        if self._optional:
            self.parameter.addItem("nothing else", "")
        for each in dict.fromkeys([*suggestions.parameters_of(board), target]):
            if each and each != taken:
                self.parameter.addItem(each, each)
        self.parameter.setCurrentIndex(self.parameter.findData(target))
        self._range.setVisible(numeric := bool(values) and is_numeric(values))
        if numeric:
            self.first.setText(f"{values[0]:.10g}")
            self.last.setText(f"{values[-1]:.10g}")
            self.count.blockSignals(True)
            self.count.setValue(len(values))
            self.count.blockSignals(False)
            self.ratios.setChecked(in_ratios(values))

    def _choose(self) -> None:
        if (target := self.parameter.currentData()) != self.target:
            self.target = target
            self.values = suggestions.values_for(self._board, target) if target else ()
            self.edited.emit()

    def _retyped(self) -> None:
        if self.first.isModified() or self.last.isModified():
            self._respace()

    def _respace(self) -> None:
        try:
            key, name = self._board.locate(self.target)
            self.values = spaced(
                _number(self.first.text()),
                _number(self.last.text()),
                self.count.value(),
                log=self.ratios.isChecked(),
                whole=isinstance(self._board[key].parameters[name], Integer),
            )
        except BoardError as error:
            self.refused.emit(f"{self.target}: {error}")
        else:
            self.edited.emit()


def _number(text: str) -> float:
    try:
        if abs(number := float(text.replace("−", "-"))) < 1e300:
            return number
    except ValueError:
        pass
    raise BoardError(f"'{text}' is not a number such as 0.01 or 1e-3.")


class Racers(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.racers: tuple[Racer, ...] = ()
        self._board = Breadboard()
        self.names = QListWidget()
        self.names.setAccessibleName("Racers. F2 renames one")
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.add, self.remove = QPushButton("Add"), QPushButton("Remove")
        self.menu = QMenu(self.add)
        self.add.setMenu(self.menu)
        buttons = QHBoxLayout()
        buttons.addWidget(self.add)
        buttons.addWidget(self.remove)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addWidget(self.names)
        column.addLayout(buttons)
        self.menu.aboutToShow.connect(self._offer)
        self.remove.clicked.connect(self._drop)
        # Queued, since the list is rebuilt in answer, and Qt still holds the item.
        self.names.itemChanged.connect(self._rename, Qt.ConnectionType.QueuedConnection)

    def present(self, board: Breadboard, racers: tuple[Racer, ...]) -> None:
        self._board, self.racers, row = board, racers, self.names.currentRow()
        self.names.clear()
        for racer in racers:
            item = QListWidgetItem(racer.label)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            lines = [f"{target} = {value!s:.60}" for target, value in racer.set.items()]
            item.setToolTip(tooltip("\n".join([*lines, racer.measure]).strip()))
            self.names.addItem(item)
        self.names.setCurrentRow(min(max(row, 0), len(racers) - 1))
        self.names.setFixedHeight(round(5.5 * self.fontMetrics().height()))
        self.remove.setEnabled(len(racers) > 1)

    def _offer(self) -> None:
        board = self._board
        self.menu.clear()
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        learners = suggestions.learners_of(board)
        for key in learners:
            if len(learners) > _MOST_SECTIONS:
                own = self.menu.addMenu(caption(f"{board.label(key)} ({key})"))
                own.aboutToShow.connect(functools.partial(self._offer_rules, own, key), _ONCE)
            else:
                self.menu.addSection(caption(board.label(key)))
                self._offer_rules(self.menu, key)

    def _offer_rules(self, menu: QMenu, key: str) -> None:
        for kind in ("", *suggestions.rules_for(self._board, key)):
            name = self._board.label(key)
            title = component_types()[kind].title if kind else f"{name} as it is now set"
            menu.addAction(caption(title), functools.partial(self._enter, key, kind))

    def _enter(self, key: str, kind: str) -> None:
        self.racers += (suggestions.racer_from(self._board, key, kind),)
        self.edited.emit()

    def _drop(self) -> None:
        row = self.names.currentRow()
        self.racers = self.racers[:row] + self.racers[row + 1 :]
        self.edited.emit()

    def _rename(self) -> None:
        self.racers = tuple(
            msgspec.structs.replace(racer, label=self.names.item(row).text().strip() or racer.label)
            for row, racer in enumerate(self.racers)
        )
        self.edited.emit()

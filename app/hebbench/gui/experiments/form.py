"""The settings of one experiment."""

from typing import Any

import msgspec
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from hebbench.experiments.plans import MAX_RUNS
from hebbench.experiments.suggestions import measures_for
from hebbench.model.board import Breadboard
from hebbench.model.sections import Experiment

from ..text import label, tooltip
from .fields import Racers, Varied, counter, narrow_combo
from .view import spelt

_MOST_SAMPLES = 2**31 - 1  # what a spin box holds
_MEASURE_HELP = "Any expression, with a name if you like: length = norm(oja.weights)"


class Form(QScrollArea):
    edited = Signal(object)  # the Experiment as it should now be
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._experiment, self._presenting = Experiment("ensemble"), False
        self.title = QLineEdit()
        self.title.setAccessibleName("The experiment's name")
        self.measure, self.formula = narrow_combo("Measure"), QLineEdit()
        self.measure.setLineEdit(self.formula)
        self.measure.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.measure.setCompleter(None)  # type: ignore[arg-type]
        self.varied = [Varied("Parameter", optional=False), Varied("Second parameter", True)]
        self.racers = Racers()
        self.seeds, self.samples = counter("Seeds", MAX_RUNS), counter("Samples", _MOST_SAMPLES)
        self.log = QCheckBox("Log scale")
        self._fixed = label(role="muted", wrap=True)
        page = QWidget()
        self._rows = QFormLayout(page)
        self._rows.setContentsMargins(2, 0, 8, 0)
        self._rows.setSpacing(4)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, field in (
            ("Name", self.title),
            ("Measure", self.measure),
            ("", self.log),
            ("Vary", self.varied[0]),
            ("and", self.varied[1]),
            ("Racers", self.racers),
            ("Seeds", self.seeds),
            ("Samples", self.samples),
            ("With", self._fixed),
        ):
            self._rows.addRow(name, field)
        self.setWidget(page)

        self.title.editingFinished.connect(lambda: self._change(title=self.title.text().strip()))
        for signal in (self.formula.editingFinished, self.measure.activated):
            signal.connect(lambda *_: self._change(measure=self.formula.text().strip()))
        self.log.clicked.connect(lambda log: self._change(log=log))
        self.seeds.valueChanged.connect(lambda seeds: self._change(seeds=seeds))
        self.samples.valueChanged.connect(lambda samples: self._change(samples=samples))
        self.racers.edited.connect(lambda: self._change(racers=self.racers.racers))
        for varied in self.varied:
            varied.edited.connect(self._vary)
            varied.refused.connect(self.refused)

    def present(self, board: Breadboard, experiment: Experiment) -> None:
        self._experiment, self._presenting, kind = experiment, True, experiment.kind
        self.title.setText(experiment.title)
        self.measure.clear()
        self.measure.addItems(measures_for(board))
        self.measure.view().setMinimumWidth(self.measure.view().sizeHintForColumn(0) + 20)
        self.measure.setCurrentIndex(self.measure.findText(experiment.measure))
        self.formula.setText(experiment.measure)
        self.formula.setPlaceholderText("the board's scopes" if kind == "ensemble" else "its own")
        self.measure.setToolTip(tooltip(f"{experiment.measure}\n{_MEASURE_HELP}".strip()))
        for line in (self.title, self.formula):
            line.setCursorPosition(0)
        # One new measure could not replace those that racers have of their own.
        self.measure.setEnabled(not any(racer.measure for racer in experiment.racers))
        self.log.setChecked(experiment.log)
        self.seeds.setValue(min(experiment.seeds, MAX_RUNS))
        self.samples.setValue(min(experiment.samples, _MOST_SAMPLES))
        targets = [*experiment.vary, "", ""][:2]
        for varied, target, taken in zip(self.varied, targets, targets[::-1], strict=True):
            self._rows.setRowVisible(varied, kind == "sweep")
            if kind == "sweep":
                varied.present(board, target, experiment.vary.get(target, ()), taken)
        self._rows.setRowVisible(self.racers, kind == "race")
        self.racers.present(board, experiment.racers)
        self._rows.setRowVisible(self._fixed, bool(experiment.set))
        self._fixed.setText("\n".join(f"{t} = {spelt(v)}" for t, v in experiment.set.items()))
        self._fixed.setMinimumWidth(1)
        self._presenting = False

    def _vary(self) -> None:
        self._change(vary={each.target: each.values for each in self.varied if each.target})

    def _change(self, **fields: Any) -> None:
        changed = msgspec.structs.replace(self._experiment, **fields)
        if not self._presenting and changed != self._experiment:
            self.edited.emit(changed)

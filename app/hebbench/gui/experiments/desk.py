"""The widgets of the Experiments tab. They show what the panel has chosen and run."""

import functools

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from hebbench.model.board import Breadboard
from hebbench.model.sections import Experiment

from .. import theme
from ..text import label
from .bar import Bar, Status
from .commands import ExperimentCommands
from .form import Form
from .results import Results
from .running import Attempt, Laboratory
from .welcome import Welcome

_FORM_WIDTH = 240


class Desk(QWidget):
    edited = Signal(object)  # the Experiment as it should now be
    opened = Signal(object)  # a Member

    def __init__(self, laboratory: Laboratory, commands: ExperimentCommands) -> None:
        super().__init__()
        self._laboratory, self._place, self._results_place = laboratory, 0, 0
        self._experiment: Experiment | None = None
        self.results: Results | None = None
        self.welcome, self.status = Welcome(), Status()
        self.bar = Bar(commands.additions, commands.exports)
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stage = QStackedWidget()
        self._stage.addWidget(self.message)
        self._page, self._middle = QWidget(), QHBoxLayout()
        self._middle.addWidget(self._stage, 1)
        page = QVBoxLayout(self._page)
        page.setContentsMargins(0, 0, 0, 0)
        page.setSpacing(4)
        page.addWidget(self.bar)
        page.addLayout(self._middle, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 4, 6, 2)
        column.setSpacing(2)
        column.addWidget(self.welcome, 1)
        column.addWidget(self._page, 1)
        column.addWidget(self.status)
        theme.changed.connect(self._fit_form)

    @functools.cached_property
    def form(self) -> Form:
        """Made when first wanted, since it has more widgets than all the rest."""
        form = Form()
        form.edited.connect(self.edited)
        form.refused.connect(lambda words: self.status.say(words, "bad"))
        self._middle.insertWidget(0, form)
        return form

    def _fit_form(self) -> None:
        if form := self.findChild(Form):
            form.setFixedWidth(round(_FORM_WIDTH * theme.current().scale))

    def present(self, board: Breadboard, place: int) -> None:
        experiments = board.experiments
        self._place = place
        self._experiment = experiment = experiments[place] if experiments else None
        self.welcome.setVisible(experiment is None)
        self._page.setVisible(experiment is not None)
        if experiment:
            self.bar.list(experiments, place)
        if experiment and self.bar.settings.isChecked():
            self.form.present(board, experiment)
            self._fit_form()
            self.form.show()
        elif form := self.findChild(Form):
            form.hide()
        self.show_attempt()

    @property
    def _attempt(self) -> Attempt | None:
        return self._laboratory.attempts.get(self._place) if self._experiment else None

    def show_attempt(self) -> None:
        attempt = self._attempt
        running = attempt is not None and attempt is self._laboratory.running
        study, shown = attempt and attempt.standing.study, self.results and self.results.study
        # While it starts again, the last picture stays until there is a new one.
        again = running and not study and self._results_place == self._place
        if study is not shown and not again:
            self.show_results(Results(study) if study else None)
        if self.results:
            self.results.view.update()
        problem = attempt.problem if attempt else ""
        self.message.setText(
            problem
            or ("Running…" if running or not attempt else "Cancelled before any run had finished.")
        )
        self.bar.show_progress(running, study.outcomes if study else None)
        self._say_status()

    def show_results(self, results: Results | None) -> None:
        if self.results:
            self._stage.removeWidget(self.results)
            self.results.deleteLater()
        self.results, self._results_place = results, self._place
        if results:
            self._stage.setCurrentIndex(self._stage.addWidget(results))
            results.view.opened.connect(self.opened)
            results.view.pointed.connect(self._say_status)

    def _say_status(self, pointed: str = "") -> None:
        attempt, experiment = self._attempt, self._experiment
        if attempt and attempt.problem and self.results:
            self.status.say(attempt.problem, "bad")
            return
        if pointed or not (attempt and attempt.study and experiment and self.results):
            self.status.say(pointed, "")
            return
        done, diverged, total = attempt.study.outcomes
        lost = f", {diverged:,} diverged" if diverged else ""
        if attempt is self._laboratory.running:
            self.status.say(f"{done:,} of {total:,} runs{lost}.")
        elif not self._laboratory.is_current(attempt, experiment):
            self.status.say("These results are from before the last change.", "warning")
        elif attempt.seconds is None:
            self.status.say(f"Cancelled after {done:,} of {total:,} runs{lost}.")
        else:
            runs = f"{total:,} run{'s' * (total != 1)} of {experiment.samples:,} samples"
            self.status.say(f"{runs} in {attempt.seconds:.2f} s{lost}. {self.results.view.hint}")

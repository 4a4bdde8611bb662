"""The Experiments tab: choose one of the board's experiments, set it up, run it and export it."""

import msgspec
from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from hebbench.data import write_table
from hebbench.experiments.suggestions import Kind, suggested
from hebbench.model.sections import Experiment
from hebbench_components.core import BoardError

from .. import theme
from ..dialogs import ask_where
from ..probes.saving import save_figure
from ..session import Session
from ..tasks import Task
from ..text import label
from .bar import Bar, Status
from .commands import EXPORTS, ExperimentCommands
from .form import Form
from .results import Results
from .running import Attempt, Laboratory
from .studies import Member
from .welcome import Welcome

_QUICK_SECONDS = 3.0  # an experiment that took less follows the board by itself
_SETTLE_MILLISECONDS = 300
_FORM_WIDTH = 240
_FIGURE = QSize(820, 400)


class ExperimentsPanel(QWidget):
    member_opened = Signal()  # one run of an experiment is now the session's
    wanted = Signal()  # a command needs this tab in front

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._place = session, 0
        self.laboratory = Laboratory(session, self)
        self.results: Results | None = None
        self.welcome, self.form, self.status = Welcome(), Form(), Status()
        self._commands = ExperimentCommands.serving(session, self)
        self.bar = Bar(self._commands.additions, self._commands.exports)
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stage = QStackedWidget()
        self._stage.addWidget(self.message)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._lay_out()

        session.opened.connect(self._greet_board)
        session.board_changed.connect(self._follow_board)
        theme.changed.connect(self._fit_form)
        self.laboratory.changed.connect(self._show_attempt)
        self._settling.timeout.connect(self._start_if_due)
        self.welcome.chosen.connect(self.add)
        self.bar.chooser.activated.connect(self.choose)
        self.bar.settings.toggled.connect(self._show_board)
        self.bar.remove.clicked.connect(self._remove)
        self.bar.run.clicked.connect(self._start_or_cancel)
        self.form.edited.connect(self._replace)
        self.form.refused.connect(lambda words: self.status.say(words, "bad"))
        self._greet_board()

    def _lay_out(self) -> None:
        self._desk = QWidget()
        middle = QHBoxLayout()
        middle.addWidget(self.form)
        middle.addWidget(self._stage, 1)
        desk = QVBoxLayout(self._desk)
        desk.setContentsMargins(0, 0, 0, 0)
        desk.setSpacing(4)
        desk.addWidget(self.bar)
        desk.addLayout(middle, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 4, 6, 2)
        column.setSpacing(2)
        column.addWidget(self.welcome, 1)
        column.addWidget(self._desk, 1)
        column.addWidget(self.status)
        self.setMinimumSize(280, 150)
        self.setFocusProxy(self.bar.run)
        self.form.hide()
        self._fit_form()

    def _fit_form(self) -> None:
        self.form.setFixedWidth(round(_FORM_WIDTH * theme.current().scale))

    # Which experiment

    @property
    def experiment(self) -> Experiment | None:
        experiments = self._session.board.experiments
        return experiments[self._place] if self._place < len(experiments) else None

    @property
    def _attempt(self) -> Attempt | None:
        return self.laboratory.attempts.get(self._place) if self.experiment else None

    def choose(self, place: int) -> None:
        if place != self._place:
            self.laboratory.abandon()
            self._place = place
        self._show_board()
        self._start_if_due()

    def add(self, kind: Kind) -> None:
        """Save a new experiment with the board, and run it."""
        if not self._session.can_run():
            return
        experiments = self._session.board.experiments
        try:
            new = suggested(self.laboratory.board, kind)
        except BoardError as error:
            self._session.told.emit(str(error))
            return
        if alike := sum(each.kind == kind for each in experiments):
            new = msgspec.structs.replace(new, title=f"{new.title} {alike + 1}")
        self.laboratory.abandon()
        self._place = len(experiments)
        self._save(f"Add {'an' if kind == 'ensemble' else 'a'} {kind}", *experiments, new)
        self.bar.settings.setChecked(kind != "ensemble")
        self.start()

    def _replace(self, experiment: Experiment) -> None:
        experiments = list(self._session.board.experiments)
        experiments[self._place] = experiment
        self._save("Change the experiment", *experiments)

    def _remove(self) -> None:
        experiments, place = self._session.board.experiments, self._place
        self._save("Remove the experiment", *experiments[:place], *experiments[place + 1 :])

    def _save(self, title: str, *experiments: Experiment) -> None:
        with self._session.edit(title, playful=True) as board:
            board.experiments = experiments

    # Running

    def start(self) -> None:
        """Run the chosen experiment, or an ensemble if the board has none."""
        if self.experiment is None:
            self.add("ensemble")
            return
        self.laboratory.start(self._place)
        self.wanted.emit()

    def _start_or_cancel(self) -> None:
        self.laboratory.cancel() if self.laboratory.running else self.start()

    def _start_if_due(self) -> None:
        """Unasked, an experiment runs when it is first seen, and again if that is quick."""
        attempt, experiment = self._attempt, self.experiment
        if not (experiment and self.isVisible()):
            return
        if attempt and self.laboratory.is_current(attempt, experiment):
            return
        last = attempt and attempt.standing
        slow = last and not last.problem and (last.seconds or float("inf")) > _QUICK_SECONDS
        if slow and attempt is not self.laboratory.running:
            self.laboratory.rehearse(self._place)
        else:
            self.laboratory.start(self._place)

    def _open(self, member: Member) -> None:
        if self.results:
            self.laboratory.open(self.results.study, member)
            self._session.told.emit(f"This is the run of seed {member.run.seed}. Undo goes back.")
            self.member_opened.emit()

    # Showing

    def showEvent(self, event: QShowEvent) -> None:
        self.choose(self._place)

    def _greet_board(self) -> None:
        self._place = 0
        self.bar.settings.setChecked(False)
        self._show_results(None)
        self._show_board()

    def _follow_board(self) -> None:
        count = len(self._session.board.experiments)
        self._place = max(min(self._place, count - 1), 0)
        if self.isVisible():
            self._show_board()
            self._settling.start() if self._attempt else self._start_if_due()

    def _show_board(self) -> None:
        experiment = self.experiment
        self.welcome.setVisible(experiment is None)
        self._desk.setVisible(experiment is not None)
        if experiment:
            self.bar.list(self._session.board.experiments, self._place)
            self.form.setVisible(self.bar.settings.isChecked())
            if self.bar.settings.isChecked():
                self.form.present(self._session.board, experiment)
        self._show_attempt()

    def _show_attempt(self) -> None:
        attempt = self._attempt
        running = attempt is not None and attempt is self.laboratory.running
        study, shown = attempt and attempt.standing.study, self.results and self.results.study
        # While it starts again, the last picture stays until there is a new one.
        again = running and not study and self._shown_place == self._place
        if study is not shown and not again:
            self._show_results(Results(study) if study else None)
        if self.results:
            self.results.view.update()
        problem = attempt.problem if attempt else ""
        self.message.setText(
            problem
            or ("Running…" if running or not attempt else "Cancelled before any run had finished.")
        )
        self.bar.show_progress(running, study.outcomes if study else None)
        self._commands.update()
        self._say_status()

    def _show_results(self, results: Results | None) -> None:
        if self.results:
            self._stage.removeWidget(self.results)
            self.results.deleteLater()
        self.results, self._shown_place = results, self._place
        if results:
            self._stage.setCurrentIndex(self._stage.addWidget(results))
            results.view.opened.connect(self._open)
            results.view.pointed.connect(self._say_status)

    def _say_status(self, pointed: str = "") -> None:
        attempt, experiment = self._attempt, self.experiment
        if attempt and attempt.problem and self.results:
            self.status.say(attempt.problem, "bad")
            return
        if pointed or not (attempt and attempt.study and experiment and self.results):
            self.status.say(pointed, "")
            return
        done, diverged, total = attempt.study.outcomes
        lost = f", {diverged:,} diverged" if diverged else ""
        if attempt is self.laboratory.running:
            self.status.say(f"{done:,} of {total:,} runs{lost}.")
        elif not self.laboratory.is_current(attempt, experiment):
            self.status.say("These results are from before the last change.", "warning")
        elif attempt.seconds is None:
            self.status.say(f"Cancelled after {done:,} of {total:,} runs{lost}.")
        else:
            runs = f"{total:,} run{'s' * (total != 1)} of {experiment.samples:,} samples"
            self.status.say(f"{runs} in {attempt.seconds:.2f} s{lost}. {self.results.view.hint}")

    def export(self, suffix: str) -> None:
        results, session = self.results, self._session
        if not results:
            return
        if not (path := ask_where(self, session, "Export", EXPORTS[suffix], suffix)):
            return
        if suffix == ".csv":
            task = Task(self, lambda _: write_table(path, *results.study.table()))
            task.done.connect(lambda _: session.told.emit(f"Saved {path.name}."))
            task.failed.connect(session.warned)
            task.start()
            return
        save_figure(session, path, (self.results or results).view.paint, _FIGURE)

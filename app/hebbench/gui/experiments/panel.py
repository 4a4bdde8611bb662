"""The Experiments tab: choose one of the board's experiments, set it up, run it and export it."""

import msgspec
from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from hebbench.experiments.suggestions import Kind, suggested
from hebbench.model.sections import Experiment
from hebbench_components.core import BoardError

from ..dialogs import ask_where
from ..probes.saving import save_figure, save_table
from ..session import Session
from .commands import EXPORTS, ExperimentCommands
from .desk import Desk
from .results import Results
from .running import Attempt, Laboratory
from .studies import Member

_QUICK_SECONDS = 3.0  # an experiment that took less follows the board by itself
_SETTLE_MILLISECONDS = 300
_FIGURE = QSize(820, 400)


class ExperimentsPanel(QWidget):
    """It has no widgets until it is first shown or used for the board that is open."""

    member_opened = Signal()  # one run of an experiment is now the session's
    wanted = Signal()  # a command needs this tab in front

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._place = session, 0
        self._desk: Desk | None = None
        self.laboratory = Laboratory(session, self)
        self._commands = ExperimentCommands.serving(session, self)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._layout = QStackedLayout(self)
        self.setMinimumSize(280, 150)
        session.opened.connect(self._greet_board)
        session.board_changed.connect(self._follow_board)
        self.laboratory.changed.connect(self._show_attempt)
        self._settling.timeout.connect(self._start_if_due)
        self._commands.update()

    @property
    def desk(self) -> Desk:
        if self._desk is None:
            self._desk = desk = Desk(self.laboratory, self._commands)
            desk.edited.connect(self._replace)
            desk.opened.connect(self._open)
            desk.welcome.chosen.connect(self.add)
            desk.bar.chooser.activated.connect(self.choose)
            desk.bar.settings.toggled.connect(self._show_board)
            desk.bar.remove.clicked.connect(self._remove)
            desk.bar.run.clicked.connect(self._start_or_cancel)
            self._layout.addWidget(desk)
            self.setFocusProxy(desk.bar.run)
        return self._desk

    @property
    def results(self) -> Results | None:
        return self._desk.results if self._desk else None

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
        self.desk.bar.settings.setChecked(kind != "ensemble")
        self.start()

    def _replace(self, experiment: Experiment) -> None:
        experiments = list(self._session.board.experiments)
        experiments[self._place] = experiment
        self._save("Change the experiment", *experiments, is_work=True)

    def _remove(self) -> None:
        experiments, place = self._session.board.experiments, self._place
        self._save("Remove the experiment", *experiments[:place], *experiments[place + 1 :])

    def _save(self, title: str, *experiments: Experiment, is_work: bool = False) -> None:
        """What one click would make again is not worth a prompt to save a lesson."""
        with self._session.edit(title, playful=not is_work) as board:
            board.experiments = experiments

    # Running

    def start(self) -> None:
        """Run the chosen experiment, or an ensemble if the board has none."""
        if self.experiment is None:
            self.add("ensemble")
            return
        self.laboratory.start(self._place)
        self._show_board()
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
        if self._desk and self.isVisible():
            self._desk.bar.settings.setChecked(False)
            self._desk.show_results(None)
            self._show_board()
        elif self._desk:
            self._desk.deleteLater()
            self._layout.removeWidget(self._desk)
            self._desk = None
            self._commands.update()

    def _follow_board(self) -> None:
        count = len(self._session.board.experiments)
        self._place = max(min(self._place, count - 1), 0)
        if self.isVisible():
            self._show_board()
            self._settling.start() if self._attempt else self._start_if_due()

    def _show_board(self) -> None:
        self.desk.present(self._session.board, self._place)
        self._commands.update()

    def _show_attempt(self) -> None:
        if self._desk:
            self._desk.show_attempt()
        self._commands.update()

    def export(self, suffix: str) -> None:
        results, session = self.results, self._session
        if not results:
            return
        if not (path := ask_where(self, session, "Export", EXPORTS[suffix], suffix)):
            return
        results = self.results or results  # newer ones may have come while the dialog was open
        if suffix == ".csv":
            save_table(session, path, results.study.table)
        else:
            save_figure(session, path, results.view.paint, _FIGURE)

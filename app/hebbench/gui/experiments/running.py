"""Run a board's experiments off the window's thread, keep their results, and open their runs."""

import contextlib
import threading
import time
from dataclasses import dataclass, replace

import msgspec
from PySide6.QtCore import QObject, Signal

from hebbench.engine.following import changes_between
from hebbench.model.board import Breadboard
from hebbench.model.sections import Experiment

from ..session import Session
from ..tasks import Task
from .grids import GridStudy
from .studies import CurveStudy, Member, Study

_REPORT_SECONDS = 0.1
_RUNNING_PER_SUMMARY = 10  # it runs at least this many times as long as it summarises


@dataclass(eq=False)
class Attempt:
    """One go at one experiment. It has a `study` once that is planned, and `seconds` once done."""

    board: Breadboard
    experiment: Experiment
    study: Study | None = None
    seconds: float | None = None
    problem: str = ""
    earlier: "Attempt | None" = None  # the last sound one, if this could not even be planned

    @property
    def standing(self) -> "Attempt":
        """The one whose results are to be shown."""
        return self.earlier if self.earlier and self.problem and not self.study else self


class Laboratory(QObject):
    """`attempts` holds the latest for each place in the board's list of experiments."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.attempts: dict[int, Attempt] = {}
        self.running: Attempt | None = None
        self._task: Task | None = None
        self._rehearsal: Task | None = None
        self._listed = session.board.experiments
        # The board of the member that was last opened, and that of its study.
        self._visit: tuple[Breadboard, Breadboard] | None = None
        session.opened.connect(self._forget)
        session.board_changed.connect(self._follow_list)

    @property
    def board(self) -> Breadboard:
        """The session's; but while that is a member left as it was opened, its study's."""
        board = self._session.board
        if not (self._visit and _same_runs(self._visit[0], board)):
            return board
        return _running_as(board, self._visit[1])

    def is_current(self, attempt: Attempt, experiment: Experiment) -> bool:
        """Whether running it again would give the same."""
        renamed = msgspec.structs.replace(attempt.experiment, title=experiment.title)
        old, new = attempt.board, self.board
        shown = experiment.kind != "ensemble" or old.probes == new.probes
        return renamed == experiment and shown and _same_runs(old, new)

    def start(self, place: int) -> None:
        self.cancel()
        self.attempts[place] = self.running = attempt = self._attempt_at(place)
        self._task = task = Task(self, lambda task: _work(task, attempt))
        task.progressed.connect(self._progress)
        task.done.connect(self._finish)
        task.failed.connect(self._fail)
        task.start()
        self.changed.emit()

    def rehearse(self, place: int) -> None:
        """Find what is wrong with the experiment as it now stands, without running it."""
        self.cancel()
        attempt = self._attempt_at(place)

        def conclude(problem: str) -> None:
            attempt.problem = problem.removeprefix(f"{attempt.board.origin}: ")
            if standing := attempt if problem else attempt.earlier:
                self.attempts[place] = standing
            self.changed.emit()

        self._rehearsal = task = Task(self, lambda _: _planned(attempt))
        task.done.connect(lambda _: conclude(""))
        task.failed.connect(conclude)
        task.start()

    def _attempt_at(self, place: int) -> Attempt:
        last, experiment = self.attempts.get(place), self._session.board.experiments[place]
        return Attempt(self.board.copy(), experiment, earlier=last and last.standing)

    def cancel(self) -> None:
        """What has been shown stays."""
        self._drop_rehearsal()
        if self._task:
            self._task.cancel()
            self._stop()

    def _drop_rehearsal(self) -> None:
        if self._rehearsal:
            self._rehearsal.cancel()
        self._rehearsal = None

    def abandon(self) -> None:
        """Cancel, and keep nothing of the attempt that was running."""
        self.attempts = {k: each for k, each in self.attempts.items() if each is not self.running}
        self.cancel()

    def _forget(self) -> None:
        self.attempts, self._visit, self._listed = {}, None, self._session.board.experiments
        self.cancel()

    def _follow_list(self) -> None:
        """Attempts move with their experiments when one is added or removed."""
        old, new = self._listed, self._session.board.experiments
        self._listed = new
        if len(old) != len(new):
            self._drop_rehearsal()
            kept = {k: each for k, each in self.attempts.items() if old[k] in new}
            self.attempts = {new.index(old[k]): each for k, each in kept.items()}
            if self.running not in kept.values():
                self.cancel()

    def _progress(self, study: Study) -> None:
        if self.running:
            self.running.study, self.running.earlier = study, None
            self.changed.emit()

    def _finish(self, seconds: float) -> None:
        if self.running:
            self.running.seconds = seconds
        self._stop()

    def _fail(self, message: str) -> None:
        if attempt := self.running:
            attempt.problem = message.removeprefix(f"{attempt.board.origin}: ")
        self._stop()

    def _stop(self) -> None:
        self._task = self.running = None
        self.changed.emit()

    def open(self, study: Study, member: Member) -> None:
        """Make that very run the session's, as one undoable step."""
        session, board = self._session, study.board_of(member.run)
        if _same_runs(study.board, self.board):
            board = _running_as(session.board, board)
        board.experiments = session.board.experiments
        # As with a lesson's sliders, choosing a variant later takes these settings back.
        displaced = {
            target: study.board.get(target)
            for target in member.run.settings
            if study.board.has_parameter(target) and board.has_parameter(target)
        }
        board.trying = msgspec.structs.replace(board.trying, set=displaced | board.trying.set)
        self._visit = (board, study.board)
        session.try_out(f"Open the run of seed {member.run.seed}", board.copy())
        session.seek(member.sample)


def _same_runs(one: Breadboard, other: Breadboard) -> bool:
    return one.measures == other.measures and changes_between(one, other) == {}


def _running_as(board: Breadboard, other: Breadboard) -> Breadboard:
    """The first's probes, layout and words, with the settings and seed of the other."""
    parts = {key: other[key] for key in other.analysis().order}
    return replace(
        board.copy(),
        components=board.components | parts,
        seed=other.seed,
        phases=other.phases,
        variants=other.variants,
        trying=other.trying,
    )


def _planned(attempt: Attempt) -> Study:
    kind = GridStudy if attempt.experiment.kind == "sweep" else CurveStudy
    return kind(attempt.board, attempt.experiment)


def _work(task: Task, attempt: Attempt) -> float:
    began = time.perf_counter()
    study = _planned(attempt)
    due, news, own_thread = began + _REPORT_SECONDS, True, threading.current_thread()

    def report_if_due() -> None:
        nonlocal due, news
        task.check()
        if threading.current_thread() is not own_thread:  # one of those that make the runs
            return
        if news and (now := time.perf_counter()) > due:
            study.summarise()
            task.report(study)
            due = now + max(_REPORT_SECONDS, _RUNNING_PER_SUMMARY * (time.perf_counter() - now))
            news = False

    with contextlib.closing(study.filling(report_if_due)) as stages:
        for _ in stages:
            news = True
            report_if_due()
    study.summarise()
    task.report(study)
    return time.perf_counter() - began

"""Keeps a lesson's verdicts in step with the run, judging each claim when its moment comes."""

import bisect
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from hebbench.engine.simulation import Simulation
from hebbench.experiments.claims import Judge, Verdict, due
from hebbench.model.board import Breadboard
from hebbench.model.sections import Claim, Edit
from hebbench_components.core import BoardError, Diverged, Probe

from ..session import Session
from ..tasks import Task


class Cue(NamedTuple):
    """Where a run must have got to for a claim to be shown."""

    variant: str
    sample: int


def cues(board: Breadboard, claim: Claim) -> list[Cue]:
    """A comparison with a variant waits for that variant, so as not to give its outcome away."""
    try:
        needs = due(board, claim)
    except BoardError:
        return []  # judging it says what is wrong
    return [Cue(*need) for need in needs.items() if need[0] or len(needs) == 1]


def _network(board: Breadboard) -> object:
    parts = {key: part for key, part in board.components.items() if not isinstance(part, Probe)}
    wires = [wire for wire in board.wires if wire.target in parts]
    return parts, wires, board.seed, [(phase.at, list(phase.set)) for phase in board.acting_phases]


def _as_authored(board: Breadboard, variant: str) -> object:
    try:
        return _network(board.in_variant(variant))
    except BoardError:
        return _network(board)


class Verdicts(QObject):
    """The run in the window, edits and all, stands for the variant that the board is in. What was
    found in the others is remembered, so that a class collects its ticks. Call `follow` to update.
    """

    changed = Signal()
    toggled = Signal()  # the claims have been hidden or revealed

    @classmethod
    def of(cls, session: Session) -> "Verdicts":
        """A session has one, which all its views share."""
        return session.findChild(cls) or cls(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.revealed = not session.board.lesson.hide_claims
        self.cues: dict[Claim, list[Cue]] = {}
        self.tampered: set[Claim] = set()  # judged with settings other than the lesson's
        self._found: dict[Claim, Verdict] = {}
        self._judging: set[Claim] = set()
        self._asked: set[Claim] = set()  # wanted ahead of their moment
        self._task: Task | None = None
        self._board = self._opened = session.board
        self._authored: object = None
        self._revision = -1
        self._edits: tuple[Edit, ...] = ()
        self._seen: object = None
        self._moments: list[int] = []  # of all the cues, in order
        self._followed_to: object = None
        self._soon = QTimer(self, singleShot=True)  # verdicts that come together are shown together
        self._soon.timeout.connect(self.follow)
        session.opened.connect(self._start_over)

    def _start_over(self) -> None:
        self._opened, self._authored = self._session.board, None
        self.revealed = not self._opened.lesson.hide_claims
        if self._task:
            self._task.cancel()

    def reveal(self, revealed: bool) -> None:
        if revealed != self.revealed:
            self.revealed = revealed
            self.lose_track()
            self.toggled.emit()

    def lose_track(self) -> None:
        """Frames have gone by unseen, so whatever was edited may have been edited anywhere."""
        self._edits = ()

    def cue(self, claim: Claim) -> Cue | None:
        """In the present variant if it can be seen there. None if it needs no run."""
        options, variant = self.cues.get(claim, []), self._session.board.trying.variant
        return next((cue for cue in options if cue.variant == variant), next(iter(options), None))

    def _is_live(self, claim: Claim) -> bool:
        cue = self.cue(claim)
        return cue is None or cue.variant == self._session.board.trying.variant

    def _is_due(self, claim: Claim) -> bool:
        cue, frame = self.cue(claim), self._session.frame
        has_come = cue is None or frame.sample >= cue.sample or frame.is_stuck
        return claim in self._asked or (self._is_live(claim) and has_come)

    def verdict(self, claim: Claim) -> Verdict | None:
        """None until its moment, and again if the run is wound back before it."""
        return self._found.get(claim) if self._is_due(claim) or not self._is_live(claim) else None

    def is_being_judged(self, claim: Claim) -> bool:
        return self._is_due(claim) and claim not in self._found

    def judge_all(self) -> None:
        self._asked = set(self.cues)
        self.follow()

    def _stage(self) -> object:
        """All in a frame that bears on the claims."""
        frame = self._session.frame
        passed = bisect.bisect(self._moments, frame.sample)
        return frame.orders, frame.revision, frame.moment is None, frame.is_stuck, passed

    def follow_frame(self) -> None:
        if self._stage() != self._followed_to:
            self.follow()

    def _forget_what_is_stale(self) -> None:
        session = self._session
        if session.board is not self._board or self._authored is None:
            self._follow_board(session.board)
        if session.up_to_date and session.frame.revision != self._revision:
            self._follow_edits()

    def follow(self) -> None:
        session = self._session
        self._forget_what_is_stale()
        self._followed_to = self._stage()
        if not session.up_to_date:
            return
        if not (self._task and self._task.active):
            wanted = [claim for claim in self.cues if self.is_being_judged(claim)]
            if wanted and session.frame.moment:
                self._judge(wanted)
        seen = [(self.verdict(c), self._is_due(c), self.cue(c)) for c in self.cues]
        if seen != self._seen:
            self._seen = seen
            self.changed.emit()

    def _follow_board(self, board: Breadboard) -> None:
        old, self._board = self._board, board
        if board.claims != self._opened.claims:
            self._opened = board  # the claims were written for the board as it now is
        authored = _as_authored(board, "") if board.claims else ()
        is_rewritten = board.claims is not old.claims or board.measures != old.measures
        is_rewritten |= [*map(id, board.variants.values())] != [*map(id, old.variants.values())]
        if is_rewritten or self._authored is None:
            self._forget(list(self.cues))
            self.cues = {claim: cues(board, claim) for claim in board.claims}
            self._moments = sorted(cue.sample for each in self.cues.values() for cue in each)
            self._seen = None
        elif authored != self._authored:
            self._forget([claim for claim in self.cues if not self._is_live(claim)])
        self._authored = authored

    def _follow_edits(self) -> None:
        frame = self._session.frame
        pairs = itertools.zip_longest(self._edits, frame.edits)
        old, new = next((pair for pair in pairs if pair[0] is not pair[1]), (None, None))
        # With no new edit, it is a new timeline. An edit at a claim's very sample, such as
        # Randomize at the lesson's pause, comes after it.
        since = min(edit.at for edit in (old, new) if edit) if new and self._revision >= 0 else 0
        self._revision, self._edits = frame.revision, frame.edits
        live = {claim: self.cue(claim) for claim in self.cues if self._is_live(claim)}
        self._forget([c for c, cue in live.items() if not since or (cue and cue.sample > since)])

    def _forget(self, claims: Sequence[Claim]) -> None:
        for claim in claims:
            self._found.pop(claim, None)
        for held in (self._judging, self._asked, self.tampered):
            held.difference_update(claims)
        if self._task and self._judging <= self._found.keys():
            self._task.cancel()

    def _is_tampered_with(self, claim: Claim) -> bool:
        board, cue = self._session.board, self.cue(claim)
        if not cue or cue.variant != board.trying.variant:
            return False
        if edits := self._session.frame.edits:
            return edits[0].at < cue.sample
        return _network(board) != _as_authored(self._opened, cue.variant)

    def _judge(self, claims: list[Claim]) -> None:
        board, forking = self._session.board.copy(), self._session.call(Simulation.fork)
        board.origin = ""
        self._judging = set(claims)
        self.tampered |= set(filter(self._is_tampered_with, claims))

        def work(task: Task) -> None:
            judge = Judge(board, task.result_of(forking), board.trying.variant, task.check)
            for claim in claims:
                try:
                    verdict = judge.verdict(claim)
                except (BoardError, Diverged) as error:
                    verdict = Verdict(claim, False, None, "no value", str(error))
                task.report(verdict)

        self._task = Task(self, work)
        self._task.progressed.connect(self._take)
        self._task.done.connect(self.follow)
        self._task.start()

    def _take(self, verdict: Verdict) -> None:
        self._forget_what_is_stale()  # an edit that has just been made may have overtaken it
        if verdict.claim in self._judging:
            self._found[verdict.claim] = verdict
        self._soon.start()

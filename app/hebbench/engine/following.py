"""Keep a simulation in step with a board that is being edited, losing as little as possible."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes, SavedRun
from hebbench.model.writing import plain
from hebbench_components.core import BoardError, Floats

from .checkpoints import BUDGET, UNDO_BUDGET
from .editing import is_state, parameters_in
from .saved_runs import DATA_CHANGED, learned_in, why_not_resumable
from .simulation import Simulation

Learned = Mapping[str, Floats]

_RUN_BYTES = 500_000  # allowed for a run besides its checkpoints


def changes_between(old: Breadboard, new: Breadboard) -> Changes | None:
    """The parameters of the run that differ, or None if more than parameters does."""
    before, after = old.analysis(), new.analysis()
    kinds = [{key: type(a.components[key]) for key in a.order} for a in (before, after)]
    if kinds[0] != kinds[1] or set(before.network) != set(after.network) or old.seed != new.seed:
        return None
    if bool(before.blocking) != bool(after.blocking):
        return None
    if old.phases is not new.phases and _staged(old) != _staged(new):
        return None
    changes = {
        f"{key}.{name}": value
        for key in after.order
        if new[key] is not old[key]
        for name, value in new[key].changed_from(old[key]).items()
    }
    return None if any(map(is_state, changes)) else changes


@dataclass(eq=False)
class Earlier:
    """The run as it stood before an edit, for undoing it. In time only the weights are kept."""

    needs_weights: bool  # the edit loses some
    replaced: bool  # the edit starts another run altogether
    learned: Learned = field(default_factory=dict)
    simulation: Simulation | None = None


class Follower:
    """`simulation` is None while the board cannot run. Meanwhile its run waits, and goes on if the
    board comes back as it was, as when a moved data file is found. If not, the weights are kept.
    """

    def __init__(self) -> None:
        self.simulation: Simulation | None = None
        self._board = Breadboard()
        self._kept: list[Learned] = []  # later ones win where several fit
        self._waiting: SavedRun | None = None
        self._set_aside: list[Earlier] = []

    def open(self, board: Breadboard) -> None:
        """Start from the board alone, or from the run that is saved in it."""
        self.simulation, self._board, self._kept = None, board, []
        self._kept = [learned_in(board.run)] if board.run else []
        self._waiting = None if _can_run(board) else board.run
        if _can_run(board):
            self.simulation = Simulation(board)

    def learned(self) -> Learned:
        """Weights that the board alone would not give back."""
        simulation = self.simulation
        if simulation is None:
            return {target: value for kept in self._kept for target, value in kept.items()}
        touched = simulation.sample or simulation.timeline.edits
        return simulation.now.learned() if touched else {}

    def set_aside(self, earlier: Earlier) -> None:
        earlier.learned = self.learned() if earlier.needs_weights else {}
        if self.simulation:
            earlier.simulation = self.simulation.fork()
            earlier.simulation.timeline.checkpoints.limit(UNDO_BUDGET // 4)
            self._set_aside = [e for e in self._set_aside if e.simulation and e is not earlier]
            self._set_aside.append(earlier)
            while len(self._set_aside) > 1 and self._bytes_set_aside() > UNDO_BUDGET:
                self._set_aside.pop(0).simulation = None

    def _bytes_set_aside(self) -> int:
        runs = (earlier.simulation for earlier in self._set_aside)
        return sum(_RUN_BYTES + run.timeline.checkpoints.bytes_held for run in runs if run)

    def forget_earlier_runs(self) -> None:
        while self._set_aside:
            self._set_aside.pop().simulation = None

    def take_back(self, earlier: Earlier, board: Breadboard) -> bool:
        """Return to that whole run, unless the present one has simply gone on from it."""
        old, new, earlier.simulation = earlier.simulation, self.simulation, None
        if old is None:
            return False
        if new and new.reached and not earlier.replaced and old.sample == old.reached:
            if new.reached != old.reached:
                return False
            old.bookmarks = new.bookmarks
        old.timeline.checkpoints.limit(BUDGET)
        self.simulation, self._board, self._kept, self._waiting = old, board, [], None
        return True

    def saved_run(self) -> SavedRun | None:
        simulation = self.simulation
        if simulation and (simulation.reached or simulation.timeline.edits):
            return simulation.saved_run()
        if self._waiting:
            return self._waiting
        return SavedRun(0, state=dict(learned)) if (learned := self.learned()) else None

    def follow(
        self, board: Breadboard, forced: Changes, restored: Learned, spoilt: Sequence[str]
    ) -> None:
        """`forced` values are set even if the board had them already: a phase may have changed
        them since. `restored` weights come back from an undo; `spoilt` components start afresh.
        """
        simulation, old = self.simulation, self._board
        changes = changes_between(simulation.board, board) if simulation else None
        if simulation and changes is not None and (simulation.reached or not changes):
            simulation.update(changes | forced)
            self._board = board
            return
        afresh = {*spoilt, *(key for key in old.components if _starts_afresh(key, old, board))}
        held = [self.learned()] if simulation else self._kept
        self._kept = [
            restored,
            *(
                {t: v for t, v in kept.items() if t.partition(".")[0] not in afresh}
                for kept in held
            ),
        ]
        self._kept = [kept for kept in self._kept if kept]
        waiting = None if _can_run(board) and simulation else self._run_to_wait(afresh)
        self.simulation, self._board = None, board
        self._waiting = None if _can_run(board) else waiting
        if _can_run(board):
            notice = why_not_resumable(board, waiting) if waiting else ""
            if waiting and not notice:
                with contextlib.suppress(BoardError):  # an edit on its timeline no longer works
                    self.simulation = Simulation(replace(board, run=waiting))
                    return
            fresh = Simulation(board)
            fresh.notices += [notice] if notice == DATA_CHANGED else []
            if self._kept:
                fresh.restart(board, *self._kept)
            fresh.update({t: v for t, v in forced.items() if t not in parameters_in(forced)})
            fresh.ghost = simulation.ghost if simulation and changes is not None else None
            self.simulation = fresh

    def _run_to_wait(self, afresh: set[str]) -> SavedRun | None:
        """None once some of its weights are given up, or they would come back with a saved file."""
        run = self.saved_run() if self.simulation else self._waiting
        if run is None or not run.reached:
            return None
        return None if any(t.partition(".")[0] in afresh for t in learned_in(run)) else run


def _staged(board: Breadboard) -> object:
    return [(phase.at, plain(phase.set)) for phase in board.acting_phases]


def _can_run(board: Breadboard) -> bool:
    analysis = board.analysis()
    return bool(analysis.order) and not analysis.blocking


def _starts_afresh(key: str, old: Breadboard, new: Breadboard) -> bool:
    if key not in new or old.seed != new.seed:
        return True
    if type(old[key]) is not type(new[key]):
        return False
    return any(new[key].parameters[name].initial for name in new[key].changed_from(old[key]))

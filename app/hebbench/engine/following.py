"""Keep a simulation in step with a board that is being edited, losing as little as possible."""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes, SavedRun
from hebbench.model.writing import plain
from hebbench_components.core import BoardError, Floats

from .checkpoints import BUDGET, UNDO_BUDGET
from .editing import is_state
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
        # Empty while there is a simulation. The last may be a whole run; the rest are weights.
        self._waiting: list[SavedRun] = []
        self._set_aside: list[Earlier] = []

    def open(self, board: Breadboard) -> None:
        """Start from the board alone, or from the run that is saved in it."""
        self.simulation, self._board, self._waiting = None, board, []
        if board.run:
            learned_in(board.run)  # refuses damaged weights now, rather than at every edit
            self._waiting = [board.run]
        if _can_run(board):
            self.simulation, self._waiting = Simulation(board), []

    def learned(self) -> Learned:
        """Weights that the board alone would not give back."""
        simulation = self.simulation
        if simulation is None:
            return {t: v for run in self._waiting for t, v in learned_in(run).items()}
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
        self.simulation, self._board, self._waiting = old, board, []
        return True

    def saved_run(self) -> SavedRun | None:
        simulation = self.simulation
        if simulation and (simulation.reached or simulation.timeline.edits):
            return simulation.saved_run()
        if self._waiting and self._waiting[-1].board_digest:
            return self._waiting[-1]
        return _weights_alone(self.learned())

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
        past: Sequence[SavedRun | None] = self._waiting
        if simulation:
            can_go_on = simulation.reached and not _can_run(board)
            past = [simulation.saved_run() if can_go_on else _weights_alone(self.learned())]
        past = [_weights_alone(restored), *(_without(run, afresh) for run in past if run)]
        self.simulation, self._board, self._waiting = None, board, [run for run in past if run]
        if _can_run(board):
            self.simulation = fresh = _taken_up(board, self._waiting)
            self._waiting = []
            if not fresh.reached:
                fresh.ghost = simulation.ghost if simulation and changes is not None else None
                fresh.update({t: v for t, v in forced.items() if is_state(t)})


def _weights_alone(learned: Learned) -> SavedRun | None:
    return SavedRun(0, state=dict(learned)) if learned else None


def _without(run: SavedRun, keys: Collection[str]) -> SavedRun | None:
    """The whole run if it holds no weights of these components; or else the other weights."""
    learned = learned_in(run)
    rest = {t: v for t, v in learned.items() if t.partition(".")[0] not in keys}
    return run if run.reached and len(rest) == len(learned) else _weights_alone(rest)


def _taken_up(board: Breadboard, runs: Sequence[SavedRun]) -> Simulation:
    """The last run if the board is as it left it; or else a new one, from the latest weights
    that fit.
    """
    notice = ""
    if runs and runs[-1].reached and not (notice := why_not_resumable(board, runs[-1])):
        with contextlib.suppress(BoardError):  # an edit on its timeline no longer works
            return Simulation(replace(board, run=runs[-1]))
    fresh = Simulation(board)
    if notice == DATA_CHANGED:
        fresh.notices.append(notice)
    if runs:
        fresh.restart(board, *map(learned_in, runs))
    return fresh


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

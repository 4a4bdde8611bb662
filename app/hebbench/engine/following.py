"""Keep a simulation in step with a board that is being edited, losing as little as possible."""

from collections.abc import Mapping, Sequence

from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes, SavedRun
from hebbench.model.writing import plain
from hebbench_components.core import Floats

from .editing import is_state, parameters_in
from .saved_runs import learned_in
from .simulation import Simulation

Learned = Mapping[str, Floats]


def changes_between(old: Breadboard, new: Breadboard) -> Changes | None:
    """The parameters of the run that differ, or None if more than parameters does."""
    before, after = old.analysis(), new.analysis()
    kinds = [{key: type(a.components[key]) for key in a.order} for a in (before, after)]
    if kinds[0] != kinds[1] or set(before.network) != set(after.network) or old.seed != new.seed:
        return None
    if bool(before.blocking) != bool(after.blocking):
        return None
    if old.phases is not new.phases and plain(old.phases) != plain(new.phases):
        return None
    changes = {
        f"{key}.{name}": value
        for key in after.order
        if new[key] is not old[key]
        for name, value in new[key].changed_from(old[key]).items()
    }
    return None if any(map(is_state, changes)) else changes


class Follower:
    """`simulation` is None while the board cannot run; what was learned is kept meanwhile."""

    def __init__(self) -> None:
        self.simulation: Simulation | None = None
        self._board = Breadboard()
        self._kept: list[Learned] = []  # later ones win where several fit

    def open(self, board: Breadboard) -> None:
        """Start from the board alone, or from the run that is saved in it."""
        self.simulation, self._board, self._kept = None, board, []
        self._kept = [learned_in(board.run)] if board.run else []
        if _can_run(board):
            self.simulation = Simulation(board)

    def learned(self) -> Learned:
        """Weights that the board alone would not give back."""
        simulation = self.simulation
        if simulation is None:
            return {target: value for kept in self._kept for target, value in kept.items()}
        touched = simulation.sample or simulation.timeline.edits
        return simulation.now.learned() if touched else {}

    def saved_run(self) -> SavedRun | None:
        simulation = self.simulation
        if simulation and (simulation.reached or simulation.timeline.edits):
            return simulation.saved_run()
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
        self.simulation, self._board = None, board
        if _can_run(board):
            fresh = Simulation(board)
            if self._kept:
                fresh.restart(board, *self._kept)
            fresh.update({t: v for t, v in forced.items() if t not in parameters_in(forced)})
            fresh.ghost = simulation.ghost if simulation and changes is not None else None
            self.simulation = fresh


def _can_run(board: Breadboard) -> bool:
    analysis = board.analysis()
    return bool(analysis.order) and not analysis.blocking


def _starts_afresh(key: str, old: Breadboard, new: Breadboard) -> bool:
    if key not in new or old.seed != new.seed:
        return True
    if type(old[key]) is not type(new[key]):
        return False
    return any(new[key].parameters[name].initial for name in new[key].changed_from(old[key]))

"""Fitting a step size on request, to whatever signal enters the synapse."""

import numpy as np
from PySide6.QtCore import QObject

from hebbench.engine.observing import feed_of, observe
from hebbench.engine.simulation import Simulation
from hebbench.experiments.step_fitting import Fit, fit_for
from hebbench_components.core import BoardError, Diverged

from ..fitting import Setting, announcement, setting_for
from ..playback import DEFAULT_PACE
from ..session import Session
from ..tasks import Task

_TRIAL_SAMPLES, _TRIAL_NUMBERS = 20_000, 3e7
_BLOWN_UP = 1e9  # times the size that the weights have early in the trial, or 1


def find_fit(session: Session, owner: QObject, key: str, *, only_stable: bool = False) -> Task:
    """A task, not yet started, whose result is for `use_fit`. It fails if there is none."""
    board, moment = session.board.copy(), session.frame.moment

    def find(task: Task) -> Setting:
        board.require_runnable()
        trial, signal = Simulation(board), [f"{key}.input"]
        # After a divergence, the weights upstream may be on their way to infinity too.
        seen = moment if moment and not only_stable else trial.now
        (rows,) = observe(seen, signal)
        analysis = seen.program.analysis
        in_order = feed_of(analysis, signal).exact
        fit = fit_for(rows, analysis.size(key, "output") or 1, in_order=in_order)
        if fit is None:
            raise BoardError("No step size can be fitted: its input is always zero, or too large.")
        task.check()
        if only_stable and not _is_stable(trial, key, fit):
            raise BoardError("This rule has no stable step.")
        setting = setting_for(board, key, fit)
        return setting._replace(step_size=_signed(trial, key, setting.step_size))

    return Task(owner, find)


def _signed(simulation: Simulation, key: str, step: float) -> float:
    return -step if simulation.board.get(f"{key}.step_size") < 0 else step


def _is_stable(trial: Simulation, key: str, fit: Fit) -> bool:
    def largest() -> float:
        return max(float(np.abs(weights).max()) for weights in trial.now.learned().values())

    trial.set(f"{key}.step_size", _signed(trial, key, fit.safe))
    try:
        trial.run(20)
        bound = _BLOWN_UP * max(1.0, largest())
        trial.run(int(max(500, min(_TRIAL_SAMPLES, _TRIAL_NUMBERS // trial.now.program.size))))
    except Diverged:
        return False
    return largest() < bound


def use_fit(session: Session, key: str, setting: Setting) -> None:
    """A run that has diverged starts again, since its weights are past saving."""
    if not session.board.has_parameter(target := f"{key}.step_size"):
        return
    has_diverged = bool(session.frame.diverged)
    with session.edit("Fit the step size") as board:
        board.set(target, setting.step_size)
        if setting.pace > max(session.pace, DEFAULT_PACE):
            board.pace = setting.pace
    if has_diverged:
        session.reset()
    session.told.emit(announcement(session.board, key) + " Press Run." * has_diverged)

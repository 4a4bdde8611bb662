"""The step size's slider, with the stretch over which its rule is stable."""

import math

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent

from hebbench.engine.editing import is_state
from hebbench.engine.simulation import Simulation
from hebbench.experiments.stability import StepLimits, step_limits
from hebbench.model.board import Breadboard
from hebbench_components.core import BoardError, Diverged
from hebbench_components.synapses.base import Adaptive

from ..session import Session
from ..tasks import Task
from ..text import tooltip
from .editors import NumberEditor
from .fields import ParameterField
from .fit_button import find_fit, use_fit
from .layouts import Flow, button, hint
from .slider import Zone

_CALM_MILLISECONDS = 300
_UNKNOWN = StepLimits((), "")


def parameter_field(
    session: Session, target: str, name: str, *, playful: bool = False
) -> ParameterField:
    key, setting = session.board.locate(target)
    is_step = setting == "step_size" and isinstance(session.board[key], Adaptive)
    return (StepSizeField if is_step else ParameterField)(session, target, name, playful=playful)


class StepSizeField(ParameterField):
    def __init__(self, session: Session, target: str, name: str, *, playful: bool = False) -> None:
        super().__init__(session, target, name, playful=playful)
        self.limits = _UNKNOWN
        self.note = hint()
        self.box.insertWidget(1, self.note)
        self.fit = button("Fit to the data", self._fit)
        self.fit.setToolTip("Choose a step size that suits the signal entering this synapse.")
        if not playful:
            self.box.insertWidget(2, Flow(self.fit))
        self._board: Breadboard | None = None
        self._conditions: object = None
        self._task: Task | None = None
        self._calm = QTimer(self, singleShot=True, interval=_CALM_MILLISECONDS)
        self._calm.timeout.connect(self._find_limits)

    def squeeze(self) -> None:
        """The slider's colours and tooltip still tell of the limits."""
        super().squeeze()
        self.box.removeWidget(self.note)
        self.note.setFixedSize(0, 0)

    def _fit(self) -> None:
        session, key = self._session, self._key
        if session.can_run():
            task = find_fit(session, self, key)
            task.done.connect(lambda setting: use_fit(session, key, setting))
            task.failed.connect(self.complain)
            task.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._calm.isActive() or (self._task and self._task.active):
            self._give_up()
            self._board = self._conditions = None

    def refresh(self) -> None:
        super().refresh()
        moment = self._session.frame.moment
        board = moment.board if moment else None
        if board is self._board or not self.isVisible():
            return
        self._board = board
        conditions = self._conditions_of(board) if board else None
        if conditions == self._conditions:
            return
        self._conditions = conditions
        self._give_up()
        if conditions is None:
            self._show(_UNKNOWN)
        elif self._task:
            self._calm.start()  # another slider may be on the move
        else:
            self._find_limits()

    def _conditions_of(self, board: Breadboard) -> object:
        """All that the limits depend on, which leaves out the size of the step itself."""
        if not board.has_parameter(self.target):
            return None
        parts = {key: board[key] for key in board.analysis().order}
        sign = math.copysign(1, board.get(self.target))
        parts[self._key] = parts[self._key].replace(step_size=sign)
        edits = self._session.frame.edits[:1]
        carried = [t for edit in edits if not edit.at for t in edit.set if is_state(t)]
        return parts, board.analysis().network, board.seed, carried

    def _give_up(self) -> None:
        self._calm.stop()
        if self._task:
            self._task.cancel()

    def _find_limits(self) -> None:
        forking, key = self._session.call(Simulation.fork), self._key

        def find(task: Task) -> StepLimits:
            simulation = task.result_of(forking)
            try:
                return step_limits(simulation, key, task.check) if simulation else _UNKNOWN
            except (BoardError, Diverged):  # it is frozen, say: there is nothing to mark
                return _UNKNOWN

        self._task = Task(self, find)
        self._task.done.connect(self._show)
        self._task.start()

    def _show(self, limits: StepLimits) -> None:
        self.limits, marks = limits, limits.marks
        zones = (
            [Zone(0, "good" if len(marks) > 1 or marks[0].measured else "warning")] if marks else []
        )
        zones += [Zone(abs(m.value), "bad" if m is marks[-1] else "warning") for m in marks]
        assert isinstance(self.editor, NumberEditor)
        self.editor.slider.set_zones(zones)
        named = " · ".join(f"{mark.label} {mark.value:.2g}".replace("-", "−") for mark in marks)
        self.note.say(named[:1].upper() + named[1:] or limits.note)
        explained = tooltip("\n".join([limits.note, *(mark.help for mark in marks)]).strip())
        self.note.setToolTip(explained)
        self.editor.slider.setToolTip(explained)

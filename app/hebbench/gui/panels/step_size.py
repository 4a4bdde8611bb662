"""The step size's slider, with the stretch over which its rule is stable."""

import math

from PySide6.QtCore import QObject, QTimer, Signal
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


class _LimitFinder(QObject):
    """Keeps one synapse's limits in step with the board, for all the sliders that show them."""

    found = Signal()

    @classmethod
    def of(cls, session: Session, key: str) -> "_LimitFinder":
        return session.findChild(cls, key) or cls(session, key)

    def __init__(self, session: Session, key: str) -> None:
        super().__init__(session)
        self.setObjectName(key)
        self._session, self._key = session, key
        self.limits = _UNKNOWN
        self._viewers: set[object] = set()
        self._board: Breadboard | None = None
        self._conditions: object = None
        self._task: Task | None = None
        self._calm = QTimer(self, singleShot=True, interval=_CALM_MILLISECONDS)
        self._calm.timeout.connect(self._find)
        session.opened.connect(self._forget)

    def follow(self) -> None:
        moment = self._session.frame.moment
        board = moment.board if moment else None
        if board is self._board:
            return
        self._board = board
        conditions = self._conditions_of(board) if board else None
        if conditions == self._conditions:
            return
        self._conditions = conditions
        self._give_up()
        if conditions is None:
            self._take(_UNKNOWN)
        elif self._task:
            self._calm.start()  # another slider may be on the move
        else:
            self._find()

    def join(self, viewer: object) -> None:
        moment = self._session.frame.moment
        if not self._viewers and (moment and self._conditions_of(moment.board)) != self._conditions:
            self._forget()  # the board has changed while nobody was looking
        self._viewers.add(viewer)

    def leave(self, viewer: object) -> None:
        self._viewers.discard(viewer)
        if not self._viewers and (self._calm.isActive() or (self._task and self._task.active)):
            self._forget()

    def _forget(self) -> None:
        self._give_up()
        self._board = self._conditions = self._task = None
        self._take(_UNKNOWN)

    def _conditions_of(self, board: Breadboard) -> object:
        """All that the limits depend on, which leaves out the size of the step itself."""
        if not board.has_parameter(target := f"{self._key}.step_size"):
            return None
        parts = {key: board[key] for key in board.analysis().order}
        parts[self._key] = parts[self._key].replace(step_size=math.copysign(1, board.get(target)))
        edits = self._session.frame.edits[:1]
        carried = [t for edit in edits if not edit.at for t in edit.set if is_state(t)]
        return parts, board.analysis().network, board.data_files, board.seed, carried

    def _give_up(self) -> None:
        self._calm.stop()
        if self._task:
            self._task.cancel()

    def _find(self) -> None:
        forking, key = self._session.call(Simulation.fork), self._key

        def find(task: Task) -> StepLimits:
            simulation = task.result_of(forking)
            try:
                return step_limits(simulation, key, task.check) if simulation else _UNKNOWN
            except (BoardError, Diverged):  # it is frozen, say: there is nothing to mark
                return _UNKNOWN

        self._task = Task(self, find)
        self._task.done.connect(self._take)
        self._task.start()

    def _take(self, limits: StepLimits) -> None:
        self.limits = limits
        self.found.emit()


class StepSizeField(ParameterField):
    def __init__(self, session: Session, target: str, name: str, *, playful: bool = False) -> None:
        super().__init__(session, target, name, playful=playful)
        self.note = hint()
        self.box.insertWidget(1, self.note)
        if not playful:
            self.fit = button("Fit to the data", self._fit)
            self.fit.setToolTip("Choose a step size that suits the signal entering this synapse.")
            self.box.insertWidget(2, Flow(self.fit))
        self._finder = _LimitFinder.of(session, self._key)
        self._finder.found.connect(self._show_limits)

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
        self._finder.join(self)
        self.refresh()
        self._show_limits()

    def hideEvent(self, event: QHideEvent) -> None:
        self._finder.leave(self)

    def refresh(self) -> None:
        super().refresh()
        if self.isVisible():
            self._finder.follow()

    def _show_limits(self) -> None:
        limits = self._finder.limits
        marks = limits.marks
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

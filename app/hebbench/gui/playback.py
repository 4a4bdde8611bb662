"""The window's end of the engine's thread: orders go out, and frames come back."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal

from hebbench.engine.feeds import Request
from hebbench.engine.runner import Frame, Runner, pace_at
from hebbench.engine.simulation import Simulation
from hebbench_components.core import BoardError

from . import tasks
from .waiting import Waiter

T = TypeVar("T")

DEFAULT_PACE = 300.0
_SLOWEST = 0.01
_SHOWING_SECONDS = 0.1


class Playback(QObject):
    """The half of a Session that knows nothing of the document."""

    frame_changed = Signal()
    pace_changed = Signal()
    warned = Signal(str)  # one that stays until it is dismissed
    crashed = Signal(object)  # an unexpected exception on the engine's thread
    _frame_waiting = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.frame = Frame()
        self._paces = {0: DEFAULT_PACE}
        self.breakpoints: tuple[str, ...] = ()
        self._watches: dict[object, frozenset[Request[Any]]] = {}
        self._waiting: Frame | None = None
        self._announced = False
        self._orders = self._last_edit_order = self._opened_order = 0
        self._frame_waiting.connect(self._take_frame, Qt.ConnectionType.QueuedConnection)
        self._runner = Runner(self._offer_frame, self._report)

    def close(self) -> None:
        self._runner.close()

    def pause(self) -> None:
        self._submit(self._runner.pause)

    def seek(self, sample: int) -> None:
        self._submit(lambda: self._runner.seek(sample))

    @property
    def pace(self) -> float:
        """Samples a second; math.inf is flat out."""
        return pace_at(self._paces, self.frame.sample)

    def set_pace(self, pace: float) -> None:
        """A speed chosen by hand. It overrules the phases' paces until Reset."""
        self._keep_to({0: max(pace, _SLOWEST)})

    def _keep_to(self, paces: Mapping[int, float]) -> None:
        chosen = self._paces = {
            at: max(pace or DEFAULT_PACE, _SLOWEST) if pace < 1e9 else math.inf
            for at, pace in paces.items()
        }
        self._submit(lambda: setattr(self._runner, "paces", chosen))
        self.pace_changed.emit()

    def set_breakpoints(self, conditions: Iterable[str]) -> None:
        """Running pauses on the sample at which one of these expressions becomes true."""
        chosen = self.breakpoints = tuple(conditions)
        self._submit(lambda: setattr(self._runner, "breakpoints", chosen))

    def call(self, function: Callable[[Simulation], T]) -> "Future[T | None]":
        """Do something brief with the simulation on its thread; None if there is none.

        For long work, wait in a Task for `call(Simulation.fork)` and use the fork.
        """
        runner = self._runner

        def order() -> T | None:
            runner.arrive()
            return function(runner.simulation) if runner.simulation else None

        return self._submit(order)

    def watch(self, owner: object, requests: Iterable[Request[Any]]) -> None:
        """From now on frames answer these, in place of the owner's earlier requests."""
        wanted = frozenset(requests)
        if wanted != self._watches.pop(owner, frozenset()):
            every = wanted.union(*self._watches.values())
            self._submit(lambda: self._runner.watch(every))
        if wanted:
            self._watches[owner] = wanted

    def answer(self, request: Request[T]) -> T | BoardError | None:
        """None until a frame has it."""
        answer: T | BoardError | None = self.frame.answers.get(request)
        return answer

    @property
    def up_to_date(self) -> bool:
        """Whether the frame already reflects the latest edit."""
        return self.frame.orders >= self._last_edit_order

    @property
    def is_settled(self) -> bool:
        """Whether every order has been carried out, and the frame's answers are complete."""
        return self.frame.orders == self._orders and self.frame.settled

    def settle(self, timeout: float = 60.0) -> None:
        """Handle events until a paused run's frame and all tasks are complete."""
        deadline = time.monotonic() + timeout
        waiter = Waiter(None, lambda: self.is_settled and not tasks.busy())
        waiter.wait()
        while waiter.isActive():
            if time.monotonic() > deadline:
                waiter.stop()
                raise TimeoutError("the engine did not settle")
            time.sleep(0.001)
            QCoreApplication.processEvents()

    # Between the threads

    def _submit(self, order: Callable[[], T]) -> "Future[T]":
        self._orders += 1
        return self._runner.submit(order)

    def _submit_edit(self, order: Callable[[], None]) -> None:
        """The engine lets the window show the edit first: together, both are slower."""
        shown, deadline = threading.Event(), time.monotonic() + _SHOWING_SECONDS

        def once_shown() -> None:
            shown.wait(deadline - time.monotonic())
            order()

        QTimer.singleShot(0, shown.set)
        self._submit(once_shown)
        self._last_edit_order = self._orders

    def _pass_on_notices(self) -> None:
        """On the engine's thread."""
        simulation = self._runner.simulation
        while simulation and simulation.notices:
            self.warned.emit(simulation.notices.pop(0))

    def _offer_frame(self, frame: Frame) -> None:
        """On the engine's thread. Frames that the window is too busy to show are dropped."""
        self._waiting = frame
        if not self._announced:
            self._announced = True
            self._frame_waiting.emit()

    def _take_frame(self) -> None:
        self._announced = False
        frame = self._waiting
        if frame is not None and frame is not self.frame and frame.orders >= self._opened_order:
            pace, self.frame = self.pace, frame
            if self.pace != pace:
                self.pace_changed.emit()
            self.frame_changed.emit()

    def _report(self, error: BaseException) -> None:
        if isinstance(error, BoardError):
            self.warned.emit(str(error))
        else:
            self.crashed.emit(error)

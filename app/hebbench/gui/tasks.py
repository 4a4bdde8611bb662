"""Long work off the window's thread, with progress and Cancel."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QCoreApplication, QEvent, QObject, Signal

from hebbench_components.core import BoardError, Diverged

T = TypeVar("T")

_running: set["Task"] = set()
_this_thread = threading.local()
_ASK_EVERY, _BUSY_AFTER, _MOST_PATIENCE = 0.005, 0.008, 0.15  # seconds
_AFTER_PAINTING = -2  # a priority of events


class Cancelled(Exception):
    """Raised in the worker by `Task.report` after `cancel`."""


class _Post(QEvent):
    def __init__(self, deliver: Callable[[], None]) -> None:
        super().__init__(QEvent.Type.User)
        self.deliver = deliver


class Task(QObject):
    """Runs `work(task)` on a thread once `start` is called. The signals arrive on the window's
    thread, and none does after `cancel` or once `owner` is gone.
    """

    done = Signal(object)
    failed = Signal(str)  # a BoardError's or a divergence's message
    progressed = Signal(object)

    def __init__(self, owner: QObject, work: Callable[["Task"], Any]) -> None:
        super().__init__()
        self._owner, self._work = owner, work
        self._cancelled = threading.Event()
        self._answered, self._asked_at = threading.Event(), 0.0
        self._thread = threading.Thread(target=self._run, name="task", daemon=True)

    def start(self) -> "Task":
        if self not in _running:
            _running.add(self)
            self._ask()
            self._thread.start()
        return self

    def cancel(self) -> None:
        self._cancelled.set()
        self._answered.set()

    @property
    def active(self) -> bool:
        return self in _running and not self._cancelled.is_set()

    def check(self) -> None:
        """For the worker: stop here if cancelled, and wait here while the window is busy."""
        if self._cancelled.is_set() or not shiboken6.isValid(self._owner):
            raise Cancelled
        self._give_way()

    def _give_way(self) -> None:
        """The threads share one interpreter, so a worker would make a busy window thrice as slow.
        It is busy if it leaves an event unanswered; no worker waits long for any one event.
        """
        waited = time.perf_counter() - self._asked_at
        if self._answered.is_set() and waited > _ASK_EVERY:
            self._ask()
        elif _BUSY_AFTER < waited < _MOST_PATIENCE:
            self._answered.wait(_MOST_PATIENCE - waited)

    def _ask(self) -> None:
        self._answered.clear()
        self._asked_at = time.perf_counter()
        QCoreApplication.postEvent(self, _Post(self._answered.set), _AFTER_PAINTING)

    def result_of(self, future: "Future[T]") -> T:
        """For the worker: wait for the engine's thread. Stops here if cancelled."""
        while not wait([future], timeout=0.05).done:
            self.check()
        return future.result()

    def wait(self) -> None:
        """Block until the worker has stopped."""
        self._thread.join()

    def report(self, progress: object) -> None:
        """For the worker: a fraction or a partial result. Stops here if cancelled."""
        self.check()
        QCoreApplication.postEvent(self, _Post(lambda: self._emit(self.progressed, progress)))

    def _run(self) -> None:
        outcome: Any
        _this_thread.task = self
        self._answered.wait(_MOST_PATIENCE)
        try:
            outcome = self._work(self)
        except Exception as error:
            outcome = error
        QCoreApplication.postEvent(self, _Post(lambda: self._finish(outcome)))

    def _finish(self, outcome: object) -> None:
        self._thread.join()
        _running.discard(self)
        if isinstance(outcome, BoardError | Diverged):
            self._emit(self.failed, str(outcome))
        elif not isinstance(outcome, Exception):
            self._emit(self.done, outcome)
        elif not isinstance(outcome, Cancelled) and not self._cancelled.is_set():
            raise outcome

    def _emit(self, signal: Any, value: object) -> None:
        if not self._cancelled.is_set() and shiboken6.isValid(self._owner):
            signal.emit(value)

    def customEvent(self, event: QEvent) -> None:
        if isinstance(event, _Post):
            event.deliver()


def check() -> None:
    """`Task.check`, for code that may or may not be on a task's thread."""
    if task := getattr(_this_thread, "task", None):
        task.check()


def busy() -> bool:
    return bool(_running)


def cancel_all(patience: float = 60.0) -> None:
    """Before the program ends: a worker must not post to an application that is gone, and
    the linear algebra library can hang if it is unloaded while one is inside it.
    """
    deadline = time.monotonic() + patience
    for task in _running:
        task.cancel()
    for task in list(_running):
        task._thread.join(max(0.0, deadline - time.monotonic()))

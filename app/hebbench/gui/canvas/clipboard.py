"""Blocks on the clipboard, as a file's text. Those that hold much data go through a task."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QGuiApplication

from hebbench.model.board import Breadboard
from hebbench_components.core import BoardError

from ..session import Session
from ..tasks import Task
from . import fragments

_MANY_NUMBERS, _LONG_TEXT = 20_000, 200_000  # either takes about 10 ms


class _Copying:
    task: Task | None = None  # the latest in any window, for they share the clipboard


def copy(session: Session, part: Breadboard) -> None:
    _Copying.task = None
    settings = (value for block in part.components.values() for value in block.settings.values())
    if sum(value.size for value in settings if isinstance(value, np.ndarray)) < _MANY_NUMBERS:
        QGuiApplication.clipboard().setText(fragments.to_text(part))
        return
    task = _Copying.task = Task(session, lambda _: fragments.to_text(part))
    task.done.connect(lambda text: _finish_copy(task, text))
    session.exporting.emit("Copying…", task)
    task.start()


def _finish_copy(task: Task, text: str) -> None:
    if task is _Copying.task:
        _Copying.task = None
        QGuiApplication.clipboard().setText(text)


def once_copied(session: Session, then: Callable[[], object]) -> None:
    """A Paste on the heels of a long Copy must not find what was on the clipboard before."""
    if _Copying.task and _Copying.task.active:
        _Copying.task.done.connect(session.for_this_board(lambda _: then()))
    else:
        then()


def read(session: Session, text: str, then: Callable[[Breadboard], object]) -> None:
    """If it holds no blocks that can be read, the user is told why."""

    def parse() -> Breadboard | BoardError:
        try:
            return fragments.from_text(text)
        except BoardError as error:
            return error

    def finish(found: Breadboard | BoardError) -> None:
        if isinstance(found, BoardError):
            session.told.emit(f"That text cannot be pasted: {found}")
        else:
            then(found)

    if len(text) < _LONG_TEXT:
        finish(parse())
        return
    task = Task(session, lambda _: parse())
    task.done.connect(session.for_this_board(finish))
    session.reading.emit(task)
    task.start()

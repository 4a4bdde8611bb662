"""Ask where a figure, a table or weights should go, and write large ones in the background."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, QEventLoop
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from hebbench.data import table_text, write_table
from hebbench_components.core import BoardError

from ..dialogs import ask_for_file, usual_folder
from ..session import Session
from ..tasks import Task
from . import export
from .view import Numbers, View

_PATIENCE = 30.0  # seconds
_KINDS = {
    ".png": "PNG picture (*.png)",
    ".svg": "SVG drawing (*.svg)",
    ".csv": "CSV table (*.csv)",
    ".npy": "NumPy array (*.npy)",
}


def wait_for(view: View[Any]) -> None:
    """Until the view has all that it shows, even if it is hidden. The window goes on painting."""
    session, deadline = view.session, time.monotonic() + _PATIENCE
    view.refresh()
    opening = session.openings
    while time.monotonic() < deadline and session.openings == opening:
        if view.complete and (session.frame.running or session.is_settled):
            return
        time.sleep(0.002)
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        view.refresh()


def ask(
    parent: QWidget,
    session: Session,
    name: str,
    suffixes: Sequence[str],
    save: Callable[[Path], None],
) -> None:
    kinds = {_KINDS[suffix]: suffix for suffix in suffixes}
    start = usual_folder(session) / f"{name}{suffixes[0]}"
    if not (path := ask_for_file(parent, "Export", start, kinds)):
        return
    try:
        save(path)
    except BoardError as error:
        session.warned.emit(str(error))


def _write(session: Session, path: Path, write: Callable[[], None]) -> None:
    task = Task(session, lambda task: write())
    task.done.connect(lambda _: session.told.emit(f"Saved {path.name}."))
    task.failed.connect(session.warned)
    task.start()


def _numbers(view: View[Any]) -> Numbers:
    wait_for(view)
    if view.message:
        raise BoardError(f"This probe has no numbers to give. {view.message}")
    return view.numbers()


def save_numbers(view: View[Any], path: Path) -> None:
    numbers = _numbers(view)
    _write(view.session, path, lambda: write_table(path, *numbers))


def copy_numbers(view: View[Any]) -> None:
    session = view.session
    try:
        numbers = _numbers(view)
    except BoardError as error:
        session.told.emit(str(error))
        return

    def copy(table: str) -> None:
        QGuiApplication.clipboard().setText(table)
        session.told.emit("Copied the numbers.")

    task = Task(session, lambda task: table_text(*numbers))
    task.done.connect(copy)
    task.start()


def ask_weights(parent: QWidget, session: Session, key: str) -> None:
    moment = session.frame.moment
    if moment is None or key not in moment.program.analysis.sites:
        session.told.emit("There are weights to save once the board can run.")
        return
    weights = moment.read(f"{key}.weights")
    names = export.column_names(moment.program.analysis, key, weights.shape[-1])

    def save(path: Path) -> None:
        _write(session, path, lambda: export.save_weights(path, weights, names))

    ask(parent, session, f"{key}-weights", (".csv", ".npy"), save)

"""Exporting a probe or weights, each as a task that shows progress and can be cancelled."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from hebbench.data import table_text, write_table
from hebbench.model.files import write_file
from hebbench_components.core import BoardError

from ..dialogs import ask_for_file
from ..session import Session
from ..tasks import Task
from ..waiting import Waiter
from . import export
from .offscreen import Offscreen
from .view import Numbers, View

_KINDS = {
    ".png": "PNG picture (*.png)",
    ".svg": "SVG drawing (*.svg)",
    ".csv": "CSV table (*.csv)",
    ".npy": "NumPy array (*.npy)",
}


def _ask(parent: QWidget, session: Session, name: str, suffixes: Sequence[str]) -> Path | None:
    kinds = {_KINDS[suffix]: suffix for suffix in suffixes}
    return ask_for_file(parent, session, "Export", name, kinds)


def _start(task: Task, session: Session, doing: str, done: Callable[[Any], str]) -> None:
    """`done` takes the task's result, and returns what to tell the user."""
    task.done.connect(lambda result: session.told.emit(done(result)))
    session.exporting.emit(doing, task)
    task.start()


def _from_probe(shown: View[Any], work: Callable[[View[Any], Task], object]) -> Task:
    """A task that waits until a twin of the view has all that it shows, which for a long run can
    take a while. The twin then stands still, and is the task's alone to `work` on.
    """
    session, key, title = shown.session, shown.key, shown.subject.title
    opening, kind = session.openings, type(shown.probe)
    finished: Future[View[Any]] = Future()
    task = Task(session, lambda task: work(task.result_of(finished), task))
    offscreen = Offscreen(session, [key], session)
    twin = offscreen.views[key]
    twin.look_as(shown)
    twin.refresh()

    def is_gone() -> bool:
        return session.openings != opening or type(session.board.probes.get(key)) is not kind

    def hand_over() -> None:
        offscreen.close()
        if is_gone():
            words = f"{title} was not exported: it was closed before it had caught up with the run."
            finished.set_exception(BoardError(words))
        elif task.active:
            finished.set_result(twin)

    waiter = Waiter(offscreen, lambda: offscreen.is_finished() or is_gone() or not task.active)
    waiter.wait(hand_over)
    return task


def _numbers(view: View[Any], task: Task) -> Numbers:
    if view.message:
        raise BoardError(f"{view.subject.title} has no numbers to give. {view.message}")
    return _checked(view.numbers(), task)


def _checked(numbers: Numbers, task: Task) -> Numbers:
    def rows() -> Iterator[Sequence[object]]:
        for row in numbers.rows:
            task.check()
            yield row

    return Numbers(numbers.header, rows())


def save(view: View[Any], path: Path) -> None:
    """As PNG, SVG or CSV, by the name's ending."""

    def write(twin: View[Any], task: Task) -> str:
        if path.suffix.lower() == ".csv":
            write_table(path, *_numbers(twin, task))
            return twin.note  # it says if any are left out
        _write(path, export.figure_file(path, export.figure(twin), export.FIGURE_SIZE), task)
        return ""

    _start_saving(_from_probe(view, write), view.session, path)


def save_figure(session: Session, path: Path, drawing: export.Drawing, size: QSize) -> None:
    """What a widget draws, as PNG or SVG by the name's ending."""
    encode = export.figure_file(path, drawing, size)
    _start_saving(Task(session, lambda task: _write(path, encode, task)), session, path)


def save_drawn(session: Session, path: Path, drawn: "Future[str]") -> None:
    """An SVG that the window's thread is still drawing."""
    task = Task(session, lambda task: _write(path, task.result_of(drawn).encode, task))
    _start_saving(task, session, path)


def save_table(session: Session, path: Path, numbers: Callable[[], Numbers]) -> None:
    """As CSV. The numbers are gathered on the task's thread."""
    task = Task(session, lambda task: write_table(path, *_checked(numbers(), task)))
    _start_saving(task, session, path)


def _write(path: Path, encode: Callable[[], bytes], task: Task) -> None:
    content = encode()
    task.check()
    write_file(path, content)


def _start_saving(task: Task, session: Session, path: Path) -> None:
    def saved(note: str | None) -> str:
        return f"Saved {path.name}. {note or ''}".strip()

    _start(task, session, f"Saving {path.name}…", saved)


def ask_to_save(parent: QWidget, view: View[Any], *suffixes: str) -> None:
    if path := _ask(parent, view.session, view.key, suffixes):
        save(view, path)


def copy_picture(view: View[Any]) -> None:
    title = view.subject.title

    def copy(image: QImage) -> str:
        QGuiApplication.clipboard().setImage(image)
        return f"Copied a picture of {title}."

    task = _from_probe(view, lambda twin, task: export.picture(export.figure(twin)))
    _start(task, view.session, f"Copying {title}…", copy)


def copy_numbers(view: View[Any]) -> None:
    def spell(twin: View[Any], task: Task) -> tuple[str, str]:
        return table_text(*_numbers(twin, task)), twin.note

    def copy(spelled: tuple[str, str]) -> str:
        QGuiApplication.clipboard().setText(spelled[0])
        return f"Copied the numbers. {spelled[1]}".strip()

    _start(_from_probe(view, spell), view.session, f"Copying {view.subject.title}…", copy)


def ask_weights(parent: QWidget, session: Session, key: str) -> None:
    moment = session.frame.moment
    if moment is None or key not in moment.program.analysis.sites:
        session.told.emit("There are weights to save once the board can run.")
        return
    weights = moment.read(f"{key}.weights")
    names = export.column_names(moment.program.analysis, key, weights.shape[-1])
    path = _ask(parent, session, f"{key}-weights", (".csv", ".npy"))
    if path is None:
        return

    def write(task: Task) -> None:
        if path.suffix.lower() == ".npy":
            _write(path, lambda: export.npy_bytes(weights), task)
        else:
            write_table(path, *_checked(Numbers(names, (row.tolist() for row in weights)), task))

    _start_saving(Task(session, write), session, path)

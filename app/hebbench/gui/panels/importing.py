"""Bringing a user's data onto the board. Each of these opens a dialog and returns at once."""

import functools
from collections.abc import Callable, Sequence
from operator import call
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

import hebbench_resources
from hebbench.data import SUFFIXES
from hebbench.model.board import Breadboard
from hebbench.model.data_files import file_named, is_elsewhere, table_at
from hebbench.model.layout import Point
from hebbench_components.core import Floats
from hebbench_components.sources.table import FileSource, Patterns

from ..dialogs import question, usual_folder
from ..session import Session
from ..tasks import Task
from .drawing import CLASSES, DrawingDialog
from .preview import Preview

_FILTER = f"Data ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
_SAMPLES = {"iris": "Iris Flowers", "wine": "Wines"}


def import_file(
    session: Session,
    parent: QWidget,
    path: Path,
    position: Point | None = None,
    key: str | None = None,
) -> None:
    """Preview a file or a folder of pictures. With `key`, it feeds that source."""
    path = path.absolute()
    Preview(session, parent.window(), path, path.name or str(path), position, key).open()


def import_cells(
    session: Session, parent: QWidget, text: str, position: Point | None = None
) -> None:
    """Preview cells that were copied from a spreadsheet."""
    Preview(session, parent.window(), text, "Pasted cells", position).open()


def choose_file(
    session: Session, parent: QWidget, key: str | None = None, *, folder: bool = False
) -> None:
    if path := _ask_for(session, parent, "Choose Your Data", folder=folder):
        import_file(session, parent, path, key=key)


def _ask_for(session: Session, parent: QWidget, title: str, *, folder: bool) -> Path | None:
    start = str(usual_folder(session))
    if folder:
        chosen = QFileDialog.getExistingDirectory(parent, title, start)
    else:
        chosen, _ = QFileDialog.getOpenFileName(parent, title, start, _FILTER)
    return Path(chosen) if chosen else None


def review(session: Session, parent: QWidget, key: str) -> None:
    """Preview a FileSource's file with the choices that it has."""
    board = session.board
    if not (path := board.get(f"{key}.path")):
        choose_file(session, parent, key)
    elif _is_lost(board, key):
        _ask_where(session, parent, [path])
    else:
        import_file(session, parent, file_named(path, board.folder), key=key)


def draw_points(session: Session, parent: QWidget, key: str | None = None) -> None:
    """With `key`, start from that source's points if it has a plane of them."""
    source = session.board.components.get(key or "")
    points, classes = np.empty((0, 2)), np.empty(0, dtype=int)
    if isinstance(source, Patterns) and "patterns" in source.settings:
        points = source.patterns if source.patterns.shape[1] == 2 else points
        classes = np.zeros(len(points), dtype=int)
        if source.targets.size and len(source.targets) == len(points):
            classes = _classes_of(source.targets) % len(CLASSES)
    window = parent.window()
    dialog = DrawingDialog(window, points, classes)
    dialog.drawn.connect(
        lambda text: Preview(session, window, text, "Drawn points", key=key).open()
    )
    dialog.open()


def _classes_of(targets: Floats) -> np.ndarray:
    """From one-hot rows, or from one column of values such as ±1."""
    if targets.shape[1] == 1:
        return np.unique(targets[:, 0], return_inverse=True)[1]
    return np.asarray(targets.argmax(axis=1))


def locate_missing(session: Session, parent: QWidget) -> None:
    """Ask where each data file that has moved is now."""
    board = session.board
    lost = [board.get(f"{key}.path") for key in board.components if _is_lost(board, key)]
    _ask_where(session, parent, list(dict.fromkeys(lost)))


def _is_lost(board: Breadboard, key: str) -> bool:
    source = board[key]
    if not isinstance(source, FileSource) or not source.path:
        return False
    if is_elsewhere(source.path, board.folder):
        return board.analysis().sites[key].file_rows is None
    try:
        return not file_named(source.path, board.folder).exists()
    except OSError:
        return True


def _ask_where(session: Session, parent: QWidget, lost: list[str]) -> None:
    if not lost:
        return
    old, *others = lost
    text = f"This board's data cannot be found at:\n{old[:300]}"
    box = question(parent.window(), text, QMessageBox.StandardButton.NoButton)
    box.setInformativeText("Show where it is now, and its columns and settings are kept.")
    locate = box.addButton("Locate…", QMessageBox.ButtonRole.AcceptRole)
    box.addButton("Later", QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(locate)

    def answered() -> None:
        if box.clickedButton() is not locate:
            return
        title = f"Locate {Path(old).name}"
        if path := _ask_for(session, parent, title, folder=not Path(old).suffix):
            _relink(session, old, path)
        _ask_where(session, parent, others)

    box.finished.connect(answered)
    box.open()


def _relink(session: Session, old: str, path: Path) -> None:
    board = session.board

    def moved() -> dict[str, FileSource]:
        parts = session.board.components.items()
        sources = {key: s for key, s in parts if isinstance(s, FileSource) and s.path == old}
        return {key: source.replace(path=path.as_posix()) for key, source in sources.items()}

    def read(task: Task) -> None:
        for source in wanted:
            table_at(path, source.part, source.patch, task.report)
            board.file_rows(source, task.report)

    def finish() -> None:
        if session.board.data_files is board.data_files:
            with session.edit("Locate the data") as edited:
                edited.components |= moved()

    wanted = list(moved().values())
    task = Task(session, read)
    task.done.connect(finish)
    session.reading.emit(task)
    task.start()


def add_commands(
    session: Session, parent: QWidget, once_ready: Callable[[Callable[[], object]], object] = call
) -> None:
    """`once_ready` is given each command to carry out when there is a board to take the data."""

    def add(name: str, title: str, run: Callable[[], object], keys: Sequence[str] = ()) -> None:
        session.commands.add(
            name, title, lambda: once_ready(run), menu="File/Add Data", group=3, keys=keys
        )

    def paste() -> None:
        import_cells(session, parent, QGuiApplication.clipboard().text())

    add("import_file", "Data from a File…", lambda: choose_file(session, parent), keys=["Ctrl+I"])
    add("import_folder", "Folder of Pictures…", lambda: choose_file(session, parent, folder=True))
    add("import_cells", "Paste Cells…", paste)
    add("draw_points", "Draw Points…", lambda: draw_points(session, parent))
    for name, title in _SAMPLES.items():
        path = hebbench_resources.sample_path(name)
        add(
            f"sample_{name}",
            f"Sample: {title}…",
            functools.partial(import_file, session, parent, path),
        )

"""Data files are read on a task's thread, never on the window's."""

import contextlib

from hebbench.model.board import Breadboard
from hebbench_components.core import BoardError
from hebbench_components.sources.table import FileSource

from .tasks import Task


def linked_sources(board: Breadboard) -> list[FileSource]:
    return [c for c in board.components.values() if isinstance(c, FileSource) and c.path]


def with_data_read(board: Breadboard, task: Task) -> Breadboard:
    """On a task's thread: afterwards the window's thread finds every file already read."""
    for source in linked_sources(board):
        with contextlib.suppress(BoardError):  # it is marked on its block
            board.file_rows(source, task.report)
    board.analysis()
    return board

"""The shipped lessons."""

from pathlib import Path

import hebbench_breadboards
from hebbench_breadboards import examples
from hebbench_components.core import BoardError
from hebbench_components.core.errors import suggest

from .board import Breadboard
from .files import load

__all__ = ["example", "examples", "is_shipped", "resolve"]


def example(id: str) -> Breadboard:
    """The shipped lesson with this id, such as "6.5"."""
    paths = hebbench_breadboards.paths()
    if not isinstance(id, str):
        raise BoardError(f'write the lesson\'s id as text, such as "6.10", not as {id!r}.')
    if id not in paths:
        raise BoardError(f"there is no lesson '{id}'. {suggest(id, paths)}")
    return load(paths[id])


def resolve(name: str) -> Path:
    """The file meant by a command line's BOARD: a file if there is one, or else a lesson."""
    lesson = hebbench_breadboards.paths().get(name)
    if lesson and not Path(name).is_file():
        return lesson
    if not Path(name).exists():
        raise BoardError(
            f"{name}: there is no such file or lesson. 'hebbench examples' lists them."
        )
    return Path(name)


def is_shipped(path: Path) -> bool:
    return path.resolve().parent == hebbench_breadboards.FOLDER

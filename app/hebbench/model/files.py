"""Opening and saving .breadboard files."""

import contextlib
import io
import os
import re
from pathlib import Path

from msgspec.structs import replace

from hebbench.data import SUFFIXES as DATA_SUFFIXES
from hebbench.data.replacing import replacing
from hebbench_components.core import BoardError, FilePath
from hebbench_components.core.limits import MAX_BOARD_BYTES

from .board import Breadboard
from .data_files import DataFiles, is_elsewhere
from .long_strings import LongStrings
from .reading import board_from_shortened
from .sections import Changes, Experiment
from .writing import board_to_text

SUFFIX = ".breadboard"


def is_data(path: Path) -> bool:
    """Whether it is a table, an array or a picture. A board that was saved as .txt is not."""
    if path.suffix.lower() not in DATA_SUFFIXES or not path.is_file():
        return False
    with contextlib.suppress(OSError), path.open("rb") as file:
        return not re.search(rb"^\W*format\s*=", file.read(4096), re.MULTILINE)
    return False


def load(path: str | os.PathLike[str]) -> Breadboard:
    """Open a .breadboard file. A half-built board opens too; running it is what is refused."""
    if not isinstance(path, str | os.PathLike):
        raise BoardError(f"load takes a file's path, not {path!r}.")
    path = Path(path)
    try:
        if not path.is_file():
            raise BoardError("it is not a file." if path.exists() else "there is no such file.")
        if is_data(path):
            raise BoardError(
                f"it is data, not a board. 'hebbench {path.name}' builds a board on it: "
                f"save that, and give the {SUFFIX} file."
            )
        _check_length(path.stat().st_size)
        long = LongStrings()
        shortened = io.BytesIO(long.shortened(path.read_bytes()))
        board = board_from_shortened(io.TextIOWrapper(shortened, "utf-8-sig").read(), long)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BoardError(
            f"{path}: line {line}: this is not UTF-8 text. Save it as UTF-8."
        ) from None
    except OSError as error:
        raise BoardError(f"{path}: it cannot be read: {error.strerror}.") from None
    except RecursionError:
        raise BoardError(f"{path}: it nests too deeply.") from None
    except BoardError as error:
        raise BoardError(f"{path}: {error}") from None
    board.origin, board.folder = str(path), path.resolve().parent
    board.data_files = DataFiles(from_file=True)
    return board


def save(board: Breadboard, path: Path) -> None:
    if board.reads(path):
        raise BoardError(f"{path}: it is the board's data. Save under another name.")
    try:
        long = LongStrings()
        text = board_to_text(moved_to(board, path.resolve().parent), long.stand_in)
        content = [piece.encode() for piece in long.in_full(text)]
        # What could not be opened again must not take the place of a file that can.
        _check_length(sum(map(len, content)))
        board_from_shortened(text, long)
    except UnicodeEncodeError as error:
        near = ascii(error.object[max(0, error.start - 20) : error.end])
        raise BoardError(f"{path}: it cannot be saved: {near} is not valid text.") from None
    except BoardError as error:
        raise BoardError(f"{path}: it cannot be saved: {error}") from None
    write_file(path, *content)


def _check_length(size: int) -> None:
    if size > MAX_BOARD_BYTES:
        raise BoardError(
            f"a board's file can have at most {MAX_BOARD_BYTES // 10**6} MB. "
            "Keep large data in a file of their own, and link to it."
        )


def write_file(path: Path, *content: bytes) -> None:
    """For a file that the user asked for: a failure is a BoardError that names it."""
    try:
        write_atomically(path, *content)
    except OSError as error:
        raise BoardError(f"{path}: it cannot be saved: {error.strerror}.") from None


def write_atomically(path: Path, *content: bytes) -> None:
    with replacing(path) as file:
        file.writelines(content)


def moved_to(board: Breadboard, folder: Path) -> Breadboard:
    """A copy whose data paths lead to the same files from another folder."""

    def rebased(target: str, value: object) -> object:
        key, _, name = target.partition(".")
        parameter = board[key].parameters.get(name) if key in board else None
        if not (isinstance(parameter, FilePath) and isinstance(value, str | os.PathLike) and value):
            return value
        path = Path(parameter.check(value))
        if is_elsewhere(str(value), folder) or (not path.is_absolute() and folder == board.folder):
            return value
        whole = (board.folder / path).resolve()
        if whole.anchor != folder.anchor or (path.is_absolute() and folder not in whole.parents):
            return whole.as_posix()
        return Path(os.path.relpath(whole, folder)).as_posix()

    def all_rebased(changes: Changes) -> Changes:
        return {target: rebased(target, value) for target, value in changes.items()}

    def moved_experiment(old: Experiment) -> Experiment:
        vary = {t: tuple(rebased(t, value) for value in values) for t, values in old.vary.items()}
        racers = tuple(replace(racer, set=all_rebased(racer.set)) for racer in old.racers)
        return replace(old, set=all_rebased(old.set), vary=vary, racers=racers)

    moved = board.with_overrides_mapped(all_rebased)
    moved.experiments = tuple(map(moved_experiment, board.experiments))
    for key, component in board.components.items():
        for name, parameter in component.parameters.items():
            if isinstance(parameter, FilePath):
                moved.set(f"{key}.{name}", rebased(f"{key}.{name}", component.value(name)))
    moved.folder = folder
    return moved

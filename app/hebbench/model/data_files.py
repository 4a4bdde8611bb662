"""Reading a FileSource's data, once."""

import contextlib
import copy
import functools
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

import hebbench_resources
from hebbench.data import Table, pictures, read_table, select
from hebbench.data.table import Progress
from hebbench_components.core import BoardError, Rows
from hebbench_components.sources.table import FileSource

Stamp = tuple[int, int] | None

# The latest table, so that choosing other columns does not read a large file again.
_latest: dict[tuple[Path, str, int, Stamp], Table] = {}


class _Request(NamedTuple):
    path: Path
    part: str
    patch: int
    columns: tuple[str, ...]
    desired_columns: tuple[str, ...]
    missing: str


def is_elsewhere(path: str, folder: Path) -> bool:
    """Whether a board in this folder names another computer, or a device. Windows signs in to a
    computer merely to look at such a path, so nothing may touch it on a file's word alone.
    """
    named = PureWindowsPath(path)
    is_remote = named.drive.startswith("\\\\") or "??" in named.parts
    return is_remote and (not named.drive or named.drive != PureWindowsPath(folder).drive)


def bundled_sample(path: str) -> Path | None:
    """This installation's copy, if the path is that of a sample table in any installation."""
    named = PureWindowsPath(path)
    if named.parts[-3:-1] == (hebbench_resources.__name__, "samples") and named.suffix == ".csv":
        with contextlib.suppress(OSError):
            return hebbench_resources.sample_path(named.name)
    return None


def file_named(path: str, folder: Path) -> Path:
    """What a source's path means on a board in this folder."""
    return bundled_sample(path) or folder / path


def _stamp(path: Path) -> Stamp:
    """It changes when the file does, or any picture in the folder."""
    try:
        statuses = [path.stat(), *(_contents(path, depth=2) if path.is_dir() else ())]
    except OSError:
        return None
    return sum(s.st_mtime_ns for s in statuses), sum(s.st_size for s in statuses)


def _contents(folder: Path | str, depth: int) -> Iterator[os.stat_result]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.lower().endswith(pictures.SUFFIXES):
                yield entry.stat()
            elif depth > 1 and entry.is_dir():
                yield from _contents(entry.path, depth - 1)


def table_at(path: Path, part: str = "", patch: int = 8, progress: Progress | None = None) -> Table:
    key = (path, part, patch, _stamp(path))
    table = _latest.get(key)
    if table is None:
        table = read_table(path, part=part, patch=patch, progress=progress)
        _latest.clear()
        _latest[key] = table
    return table


class DataFiles:
    """What a board and its copies have read. It travels with them, so a run's replay sees the
    same rows even if the file changes or the board is sent to another machine.
    """

    def __init__(self, *, from_file: bool = False) -> None:
        self._read: dict[_Request, tuple[Stamp, Rows | str]] = {}
        self._from_file = from_file
        self._held = False

    def held(self) -> "DataFiles":
        """A copy that never reads a file twice, so that all runs of a sweep see the same rows."""
        other = copy.copy(self)
        other._read, other._held = self._read.copy(), True
        return other

    def rows(self, source: FileSource, folder: Path, progress: Progress | None = None) -> Rows:
        options = (source.part, source.patch, source.columns, source.desired_columns)
        request = _Request(file_named(source.path, folder), *options, source.missing)
        if request not in self._read:
            was_previewed = any(path == request.path for path, *_ in tuple(_latest))
            is_remote = is_elsewhere(source.path, folder) and not bundled_sample(source.path)
            if self._from_file and is_remote and not was_previewed:
                raise BoardError(
                    f"{source.path} is on another computer, which a board may not call by itself. "
                    "Choose the file again, keep the board on that share, or use a drive letter."
                )
            self._read[request] = _read(request, progress)
        outcome = self._read[request][1]
        if isinstance(outcome, str):
            raise BoardError(outcome)
        return outcome

    def refreshed(self) -> "DataFiles":
        """These, less the files that have changed since. One that has gone is still held."""
        if self._held:
            return self
        kept = {
            request: entry
            for request, entry in self._read.items()
            if _stamp(request.path) in (entry[0], None)
        }
        if len(kept) == len(self._read):
            return self
        fresh = copy.copy(self)
        fresh._read = kept
        return fresh


def _read(request: _Request, progress: Progress | None) -> tuple[Stamp, Rows | str]:
    stamp = _stamp(request.path)
    try:
        table = table_at(request.path, request.part, request.patch, progress)
        data = select(table, request.columns, request.desired_columns, request.missing)
    except BoardError as error:
        # A file that Excel has locked is worth another try, though it will not have changed.
        return None if isinstance(error.__cause__, PermissionError) else stamp, str(error)
    names = data.input_names, data.desired_names
    rows = Rows(data.inputs, data.desired, *names, data.image_shape, row_numbers=data.row_numbers)
    return stamp, rows


@functools.lru_cache(maxsize=2)
def digest_of(rows: Rows) -> str:
    digest = hashlib.sha256(str(rows.inputs.shape).encode())
    for array in (rows.inputs, rows.desired):
        if array is not None:
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]

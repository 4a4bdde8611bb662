"""Sends a file to the reader for its kind."""

import time
from collections.abc import Callable
from pathlib import Path

from hebbench.data import arrays, limits, pictures, sheets
from hebbench.data.table import Cancelled, Progress, Table
from hebbench.data.text import parse_text, read_text
from hebbench_components.core.errors import BoardError

SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".dat"),
    *sheets.SUFFIXES,
    *(".npy", ".npz", ".mat"),
    *pictures.SUFFIXES,
)
"""For a file dialog's filter. A file with any other suffix is read as text."""


def read_table(
    path: Path, *, part: str = "", patch: int = 8, progress: Progress | None = None
) -> Table:
    """Read a file, or a folder of pictures. Bad cells are kept, for `select` to judge.

    `part` names a sheet or an array, and `patch` is the side of the squares that a picture is cut
    into. `progress` is told the fraction done; whatever it raises ends the reading and comes out.
    """

    def read(report: Progress) -> Table:
        try:
            return _read(Path(path), part, patch, report)
        except OSError as error:
            raise BoardError(f"{path} cannot be read: {error.strerror or error}.") from error

    return _reporting(read, progress)


def parse_cells(text: str, progress: Progress | None = None) -> Table:
    """Read cells pasted from a spreadsheet or an editor."""
    return _reporting(lambda report: parse_text("The pasted text", text, report), progress)


def _reporting(read: Callable[[Progress], Table], progress: Progress | None) -> Table:
    def report(fraction: float) -> None:
        if progress:
            # numpy frees the GIL too briefly for a waiting window to take it; a real sleep does.
            time.sleep(0.0001)
            try:
                progress(min(1.0, fraction))
            except Exception as reason:
                raise Cancelled(reason) from None

    try:
        report(0.0)
        table = read(report)
        report(1.0)
    except Cancelled as cancelled:
        raise cancelled.reason from None
    return table


def _read(path: Path, part: str, patch: int, progress: Progress) -> Table:
    if path.is_dir():
        return pictures.read_folder(path, progress)
    # A device or a pipe might never end.
    if not path.is_file():
        raise BoardError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    limits.require(path.name, path.stat().st_size, limits.FILE_BYTES, "bytes")
    suffix = path.suffix.lower()
    if suffix in sheets.SUFFIXES:
        return sheets.read_sheet(path, part, progress)
    if suffix in pictures.SUFFIXES:
        return pictures.read_picture(path, patch)
    if suffix == ".npy":
        return arrays.read_npy(path)
    if suffix == ".npz":
        return arrays.read_npz(path, part)
    if suffix == ".mat":
        return arrays.read_mat(path, part)
    return read_text(path, progress)

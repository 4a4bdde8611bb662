"""What was read from a file, before any column is chosen."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from hebbench.data.cells import complaint, number_text
from hebbench_components.core.errors import BoardError

Progress = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    """What messages call the file."""
    names: tuple[str, ...]
    numeric: tuple[bool, ...]
    """For each column: is it a column of numbers, even if some of its cells are bad?"""
    values: NDArray[np.float64]
    """Rows x columns, NaN wherever a cell is not a finite number."""
    lines: NDArray[np.int64]
    """Each row's line or row in the file, counted from 1."""
    line_word: str = "line"
    words: Mapping[int, Mapping[int, str]] = field(default_factory=dict)
    """By column, then row: the cells that are neither numbers nor empty."""
    logical: frozenset[int] = frozenset()
    """The columns of TRUE and FALSE. They are words, but have the `values` 1 and 0 as well."""
    ragged: Mapping[int, int] = field(default_factory=dict)
    """The rows whose cells cannot be matched to the columns, each with its count of cells."""
    parts: tuple[str, ...] = ()
    """The file's sheets or arrays, of which `part` was read."""
    part: str = ""
    image_shape: tuple[int, int] | None = None
    """Rows and columns of pixels, if the numeric columns together are a picture."""
    notes: tuple[str, ...] = ()
    """What the reader decided or left out, as sentences for the preview."""

    @property
    def rows(self) -> int:
        return len(self.values)

    def cell(self, row: int, column: int) -> str:
        """The cell as a preview shows it."""
        if word := self.words.get(column, {}).get(row):
            return word
        value = float(self.values[row, column])
        return "" if math.isnan(value) else number_text(value)

    def can_be_input(self, column: int) -> bool:
        return self.numeric[column] or column in self.logical

    def bad_mask(self, columns: Sequence[int]) -> NDArray[np.bool_]:
        """Rows x all columns: the cells of these columns that are no number."""
        used = np.isin(np.arange(len(self.names)), columns)
        return np.asarray(np.isnan(self.values) & used)

    def place(self, row: int, column: int | None = None) -> str:
        """The file, line and column, as the start of a message."""
        line = f"{self.source}, {self.line_word} {self.lines[row]}"
        return line if column is None else f'{line}, column "{self.names[column]}"'

    def describe(self, row: int, column: int) -> str:
        """Where a bad cell is, and what is wrong with it."""
        if row in self.ragged:
            counts = f"{self.ragged[row]}, but the table has {len(self.names)} columns"
            return f"{self.place(row)}: its count of cells is {counts}."
        return f"{self.place(row, column)}: {complaint(self.cell(row, column))}."


def find_name(source: str, kind: str, wanted: str, names: Sequence[str]) -> int:
    """The index of a column, sheet or array, forgiving case and space where that is safe."""
    if wanted in names:
        return names.index(wanted)
    key, keys = wanted.strip().casefold(), [name.strip().casefold() for name in names]
    matches = [index for index, other in enumerate(keys) if other == key]
    if len(matches) == 1:
        return matches[0]
    if matches:
        choices = " or ".join(f'"{names[index]}"' for index in matches)
        raise BoardError(f'{source}: the {kind} "{wanted}" could be {choices}. Spell it exactly.')
    if near := get_close_matches(key, keys, n=1):
        hint = f'Did you mean "{names[keys.index(near[0])]}"?'
    else:
        listed = ", ".join(f'"{name}"' for name in names[:12])
        hint = f"It has {listed}{' and more' if len(names) > 12 else ''}."
    raise BoardError(f'{source} has no {kind} "{wanted}". {hint}')


def numbered_names(width: int, word: str = "column") -> tuple[str, ...]:
    return tuple(f"{word} {number}" for number in range(1, width + 1))


@contextmanager
def decoding(source: str, kind: str) -> Iterator[None]:
    """Report a library's failure on a damaged file, whichever of its many types it raises."""
    try:
        yield
    except (BoardError, Cancelled):
        raise
    except Exception as error:
        raise BoardError(f"{source} cannot be read as {kind}: {error}") from error


class Cancelled(Exception):
    """Carries what a progress callback raised past the readers' own error handling."""

    def __init__(self, reason: Exception) -> None:
        self.reason = reason

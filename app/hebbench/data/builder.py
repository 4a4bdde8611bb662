"""Collects the rows of a text file or sheet into a Table."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from hebbench.data import limits
from hebbench.data.cells import Cell, cell_text, is_meant_as_number, is_missing, number
from hebbench.data.header import Header, Row, filled_width
from hebbench.data.table import Table

# A column counts as numbers even when few of its cells are, so that bad cells cannot hide it.
_WORDS_PER_NUMBER = 9


class TableBuilder:
    def __init__(
        self, source: str, word: str, header: Header, mark: str, *, spaced: bool = False
    ) -> None:
        """In `spaced` text an empty cell leaves no trace, so a short row cannot be trusted."""
        self.source, self.word, self.header = source, word, header
        self.mark, self.spaced = mark, spaced
        self.width = len(header.names)
        self.text_columns = sorted(set(range(self.width)) - set(header.numeric))
        self._rows = 0
        self._blocks: list[NDArray[np.float64]] = []
        self._lines: list[NDArray[np.int64]] = []
        self._words: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self._ragged: dict[int, int] = {}
        self._counts = np.zeros(self.width, np.int64)

    def add_rows(self, rows: Iterable[Row]) -> None:
        """Add rows of any kind; empty ones and those above the data are passed over."""
        lines: list[int] = []
        values: list[list[float]] = []
        for line, cells in rows:
            if line < self.header.first_line or not (filled := filled_width(cells)):
                continue
            row = self._rows + len(lines)
            limits.require_shape(self.source, row + 1, self.width)
            lines.append(line)
            if filled > self.width or (self.spaced and filled < self.width):
                self._ragged[row] = filled
                cells = []
            values.append(self._values(row, cells[: self.width]))
        self.add_block(np.array(values).reshape(-1, self.width), np.array(lines, np.int64), {})

    def add_block(
        self,
        values: NDArray[np.float64],
        lines: NDArray[np.int64],
        texts: Mapping[int, Sequence[str]],
    ) -> None:
        """Add rows whose numbers are already read, but for the columns in `texts`."""
        limits.require_shape(self.source, self._rows + len(values), self.width)
        for column, cells in texts.items():
            values[:, column] = [
                self._value(row, column, cell) for row, cell in enumerate(cells, self._rows)
            ]
        self._counts += len(values) - np.isnan(values).sum(axis=0)
        self._blocks.append(values)
        self._lines.append(lines)
        self._rows += len(values)

    def _values(self, row: int, cells: Sequence[Cell]) -> list[float]:
        values = [math.nan] * self.width
        for column, cell in enumerate(cells):
            values[column] = self._value(row, column, cell)
        return values

    def _value(self, row: int, column: int, cell: Cell) -> float:
        value = number(cell, self.mark)
        if math.isnan(value) and (text := cell_text(cell)):
            self._words[column][row] = text
        return value

    def _is_numeric(self, column: int) -> bool:
        numbers, words = int(self._counts[column]), 0
        for text, count in Counter(self._words[column].values()).items():
            if is_meant_as_number(text):
                numbers += count
            elif not is_missing(text):
                words += count
        return bool(numbers or self._words[column]) and words <= _WORDS_PER_NUMBER * numbers

    def table(self) -> Table:
        names, notes = self.header.names, list(self.header.notes)
        empty = {c for c in range(self.width) if not (self._counts[c] or self._words[c])}
        kept = [c for c in range(self.width) if names[c] or c not in empty]
        notes += [f'Column "{names[c]}" is empty.' for c in kept if c in empty]
        if self.mark == ",":
            notes.append("Commas were read as decimal marks.")
        values, lines = np.concatenate(self._blocks), np.concatenate(self._lines)
        if len(kept) == 1 and len(gaps := np.flatnonzero(np.diff(lines) > 1)):
            notes.append(
                f"Rows without a value were left out, first {self.word} {lines[gaps[0]] + 1}."
            )
        return Table(
            source=self.source,
            names=_unique([names[c] or f"column {c + 1}" for c in kept]),
            numeric=tuple(self._is_numeric(c) for c in kept),
            values=values if len(kept) == self.width else values.take(kept, axis=1),
            lines=lines,
            line_word=self.word,
            words={index: self._words[c] for index, c in enumerate(kept) if self._words[c]},
            ragged=self._ragged,
            notes=tuple(notes),
        )


def _unique(names: Sequence[str]) -> tuple[str, ...]:
    seen: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for name in (" ".join(name.split()) for name in names):
        candidate = name
        while candidate in seen:
            repeats[name] += 1
            candidate = f"{name} ({repeats[name] + 1})"
        seen[candidate] = None
    return tuple(seen)

"""Collects the rows of a text file or sheet into a Table."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from hebbench.data import limits
from hebbench.data.cells import (
    TRUTH_VALUES,
    Cell,
    cell_text,
    is_meant_as_number,
    is_missing,
    number,
    plain_numbers,
)
from hebbench.data.header import Header, filled_width
from hebbench.data.table import Table

# A column counts as numbers even when few of its cells are, so that bad cells cannot hide it.
_WORDS_PER_NUMBER = 9
# Few enough that no one call holds the GIL for more than a few milliseconds.
_BLOCK_CELLS = 20_000


class TableBuilder:
    def __init__(
        self, source: str, word: str, header: Header, mark: str, *, spaced: bool = False
    ) -> None:
        """In `spaced` text an empty cell leaves no trace, so a short row cannot be trusted."""
        self.source, self.word, self.header = source, word, header
        self.mark, self.spaced = mark, spaced
        self.width = len(header.names)
        self._rows = 0
        self._blocks: list[NDArray[np.float64]] = []
        self._lines: list[NDArray[np.int64]] = []
        self._words: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self._ragged: dict[int, int] = {}
        self._counts = np.zeros(self.width, np.int64)

    def add_rows(
        self, rows: Iterable[tuple[int, Sequence[Cell]]], tick: Callable[[int], None]
    ) -> None:
        """Add rows of any kind, each with its line; empty ones and those above the data are passed
        over. `tick` is told the line reached, every few milliseconds.
        """
        width, first_line = self.width, self.header.first_line
        lines: list[int] = []
        block: list[Cell] = []
        for line, cells in rows:
            if line < first_line:
                continue
            if len(cells) != width or (type(last := cells[-1]) is str and not last.strip()):
                if not (filled := filled_width(cells)):
                    continue
                if filled > width or (self.spaced and filled < width):
                    self._ragged[self._rows + len(lines)] = filled
                    cells = ()
                cells = [*cells, *[""] * width][:width]
            lines.append(line)
            block += cells
            if len(block) >= _BLOCK_CELLS:
                self._add_block(lines, block)
                lines, block = [], []
                tick(line)
        self._add_block(lines, block)

    def _add_block(self, lines: Sequence[int], cells: Sequence[Cell]) -> None:
        limits.require_shape(self.source, self._rows + len(lines), self.width)
        values = plain_numbers(cells, self.mark)
        known: dict[Cell, tuple[float, str]] = {}  # labels and gaps repeat
        for index in np.flatnonzero(np.isnan(values)).tolist():
            if (cell := cells[index]) not in known:
                known[cell] = number(cell, self.mark), cell_text(cell)
            value, text = known[cell]
            if not math.isnan(value):
                values[index] = value
            elif text:
                self._words[index % self.width][self._rows + index // self.width] = text
        block = values.reshape(-1, self.width)
        self._counts += len(block) - np.isnan(block).sum(axis=0)
        self._blocks.append(block)
        self._lines.append(np.array(lines, np.int64))
        self._rows += len(block)

    def _truths(self, column: int) -> dict[int, float]:
        """By row, if the column has nothing but TRUE, FALSE and gaps."""
        words = self._words[column]
        spellings = set(words.values())
        if self._counts[column] or not all(
            text.lower() in TRUTH_VALUES or is_missing(text) for text in spellings
        ):
            return {}
        meanings = {text: TRUTH_VALUES.get(text.lower()) for text in spellings}
        return {row: truth for row, text in words.items() if (truth := meanings[text]) is not None}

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
        if _ends_in_totals(values):
            notes.append(
                f"{self.word.capitalize()} {lines[-1]} is the sum of the rows above, and was read "
                "as data. If it is a row of totals, remove it."
            )
        logical = {c: truths for c in kept if (truths := self._truths(c))}
        for column, truths in logical.items():
            values[list(truths), column] = list(truths.values())
        if logical:
            notes.append("A column of TRUE and FALSE is played as 1 and 0 if you make it an input.")
        return Table(
            source=self.source,
            names=_unique([names[c] or f"column {c + 1}" for c in kept]),
            numeric=tuple(self._is_numeric(c) for c in kept),
            values=values if len(kept) == self.width else values.take(kept, axis=1),
            lines=lines,
            line_word=self.word,
            words={index: self._words[c] for index, c in enumerate(kept) if self._words[c]},
            logical=frozenset(index for index, c in enumerate(kept) if c in logical),
            ragged=self._ragged,
            notes=tuple(notes),
        )


def _ends_in_totals(values: NDArray[np.float64]) -> bool:
    if len(values) < 4 or not np.nan_to_num(values[-1]).any():
        return False
    with np.errstate(all="ignore"):
        return all(
            math.isclose(total, np.nansum(values[:-1, column]), rel_tol=1e-6)
            for column, total in enumerate(values[-1].tolist())
            if not math.isnan(total)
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

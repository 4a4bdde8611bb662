"""Where a table starts: which of its first rows are titles, names, units and data.

A row that might be data is kept as data, so that a mistake in it is reported and not skipped.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from hebbench.data.cells import Cell, cell_text, is_missing, is_mistyped_number, is_number
from hebbench_components.core.errors import BoardError

_ONE_UNIT = (
    r"(?:[kcdhmµμunpMG]?(?:m|g|s|l|L|V|A|N|Hz|Pa|Wh?|J|K|M|B|mol|cal|bar|eV|Ω)"
    r"|(?i:units?|deg(?:ree)?s?|rad|mins?|minutes?|secs?|seconds?|h|hrs?|hours?|d|days?|wk|weeks?"
    r"|mo|months?|a|y|yrs?|years?|counts?|pp[mb]|db|in|inch(?:es)?|ft|mi|mph|lbs?|oz|t|ha|kcal|kg"
    r"|bpm|rpm|mmhg|psi|ohms?|percent|points?|pts|eur|usd|gbp|chf)|° ?[CF]?|[%‰€$£¥])"
    r"(?:[²³]|\^?-?[123])?"
)
_UNIT = re.compile(rf"-|\(.*\)|\[.*\]|(?:{_ONE_UNIT}(?:[ *·]{_ONE_UNIT})?|1(?=/\D))(?:/[\w^]+)*")
_LONGEST_UNIT = 12


class Row(NamedTuple):
    line: int
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    """One for each column, "" where the file gives none."""
    first_line: int
    """The line of the first row of data."""
    notes: tuple[str, ...]


def filled_width(cells: Sequence[Cell]) -> int:
    """The count of cells without the empty ones at the end."""
    width = len(cells)
    while width and isinstance(last := cells[width - 1], str) and not last.strip():
        width -= 1
    return width


def find_header(
    source: str,
    word: str,
    rows: Sequence[Row],
    *,
    comments: Sequence[Row] = (),
    spaced: bool = False,
) -> Header:
    """Lay out a table from its first rows that are not empty. `word` is "line" or "row".

    A comment just above the data may hold the names, as numpy writes them. In `spaced` text, words
    that do not match the columns in number are a title.
    """
    if not rows:
        raise BoardError(f"{source} is empty.")
    with_numbers = [row for row in rows if any(map(is_number, row.cells))]
    body = with_numbers[len(with_numbers) // 3 :] or rows
    widths = Counter(filled_width(row.cells) for row in body)
    overall = Counter(filled_width(row.cells) for row in rows)
    width = max(widths, key=lambda width: (widths[width], overall[width], width))
    numeric = sorted({i for row in body for i, cell in enumerate(row.cells) if is_number(cell)})
    if not numeric:
        return _header_of_words(source, word, rows, width)

    # Some row of the body has both a number and the usual width.
    first = next(i for i, row in enumerate(rows) if _is_data(row, numeric, width))
    if _is_title(rows[first:], numeric, width):
        first = next(i for i, row in enumerate(rows) if i > first and _is_data(row, numeric, width))
    heading: Row | None
    if _has_numbers_for_names(rows[first:], numeric):
        heading, start = rows[first], first + 1
    else:
        heading, start = _split_above(rows, first, numeric, width, spaced)
    above = [row for row in comments if row.line == rows[start].line - 1]
    if heading is None and above and filled_width(above[0].cells) == width:
        heading = None if all(map(is_number, above[0].cells)) else above[0]

    names = [cell_text(cell) for cell in heading.cells] if heading else []
    names = names[: filled_width(names)]
    if heading and len(heading.cells) == width - 1 and _has_row_names(rows[start:], numeric):
        names.insert(0, "")
    if heading and len(heading.cells) < width and len(names) < width:
        raise BoardError(
            f"{source}, {word} {heading.line}: it names {len(names)} columns, but the rows "
            f"below have {width} cells. Is the separator also used inside the cells?"
        )
    # Without names to go by, a last column that is mostly empty still belongs to the table.
    width = max(width, len(names) if heading else min(len(row.cells) for row in body))
    notes = [
        f"{word.capitalize()} {row.line} is not data and was left out."
        for row in rows[:start]
        if row is not heading
    ]
    if heading is None:
        notes.append(f"There are no column names: {word} {rows[start].line} was read as data.")
    names += [""] * (width - len(names))
    return Header(tuple(names), rows[start].line, tuple(notes))


def _header_of_words(source: str, word: str, rows: Sequence[Row], width: int) -> Header:
    """With no number in sight, the first full row has the names."""
    index = next(i for i, row in enumerate(rows) if filled_width(row.cells) >= width)
    if index + 1 == len(rows):
        raise BoardError(f"{source} has no rows of numbers below {word} {rows[index].line}.")
    return Header(tuple(map(cell_text, rows[index].cells)), rows[index + 1].line, ())


def _texts(row: Row, columns: Sequence[int]) -> list[str]:
    """The cells in these columns that are not empty."""
    cells = (cell_text(row.cells[column]) for column in columns if column < len(row.cells))
    return [cell for cell in cells if cell]


def _is_data(row: Row, numeric: Sequence[int], width: int) -> bool:
    """Numbers make a row data, unless it is a short remark such as "Samples, 150"."""
    count = sum(map(is_number, _texts(row, numeric)))
    is_short = filled_width(row.cells) < width and not is_number(row.cells[0])
    return count > 0 and not is_short


def _is_title(rows: Sequence[Row], numeric: Sequence[int], width: int) -> bool:
    """Such as "Run 3, 2024": words where numbers belong, then a full row of names, then data."""
    if len(rows) < 3 or all(map(is_number, _texts(rows[0], numeric))):
        return False
    has_names = len(_texts(rows[1], range(width))) == width and not _may_be_data(rows[1], numeric)
    return has_names and _is_data(rows[2], numeric, width)


def _may_be_data(row: Row, numeric: Sequence[int]) -> bool:
    texts = _texts(row, numeric)
    if any(map(is_number, texts)) or (texts and all(map(is_missing, texts))):
        return True
    # One odd number is a slip. A row of odd whole numbers, such as 400nm, 410nm, is names.
    slips = [text for text in texts if not is_missing(text)]
    if len(slips) > 1 and not all("." in text or "," in text for text in slips):
        return False
    return bool(slips) and all(map(is_mistyped_number, slips))


def _holds_units(row: Row, numeric: Sequence[int]) -> bool:
    """Units that are well known vouch for as many other short words, but not for a slip."""
    texts = [text for text in _texts(row, numeric) if text != "-"]
    others = [text for text in texts if not _UNIT.fullmatch(text)]
    return (
        not _may_be_data(row, numeric)
        and len(texts) >= max(1, 2 * len(others))
        and not any(len(text) > _LONGEST_UNIT or re.search(r"\d", text) for text in others)
    )


def _split_above(
    rows: Sequence[Row], last: int, numeric: Sequence[int], width: int, spaced: bool
) -> tuple[Row | None, int]:
    """The row of names, if any, and the index at which data starts: `last` at the latest."""
    has_row_names = _has_row_names(rows[last:], numeric)
    spacing = min((b.line - a.line for a, b in pairwise(rows[last:])), default=1)

    def could_name(row: Row) -> bool:
        if _may_be_data(row, numeric) or not _texts(row, numeric):
            return False
        if spaced:
            return len(row.cells) == width or (len(row.cells) == width - 1 and has_row_names)
        filled = len(_texts(row, range(len(row.cells))))
        return filled >= min(2, width) or (width == 2 and not cell_text(row.cells[0]))

    def merit(index: int) -> tuple[int, int, int]:
        # The fullest row wins; of equals, the first after the last gap.
        row = rows[index]
        names = set(_texts(row, range(width)))
        bare_corner = len(names) == width - 1 and not cell_text(row.cells[0])
        return len(names) + bare_corner, row.line - index * spacing, -index

    if candidates := [index for index in range(last) if could_name(rows[index])]:
        index = max(candidates, key=merit)
        has_units = index + 1 < last and _holds_units(rows[index + 1], numeric)
        return rows[index], index + 1 + has_units
    for index, row in enumerate(rows[:last]):
        label_alone = len(row.cells) >= width and not _texts(row, numeric)
        if _may_be_data(row, numeric) or (label_alone and row.line + 1 == rows[index + 1].line):
            return None, index
    return None, last


def _has_numbers_for_names(rows: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Is the first row years, wavelengths or pandas' 0, 1, 2, and unlike the rows below?"""
    texts = _texts(rows[0], numeric)
    if len(rows) < 2 or not all(text.isdecimal() and len(text) < 9 for text in texts):
        return False
    counts = [int(text) for text in texts]
    if not cell_text(rows[0].cells[0]) and counts == list(range(len(rows[0].cells) - 1)):
        return _texts(rows[1], [0]) == ["0"]
    steps = {after - before for before, after in pairwise(counts)}
    if len(counts) < 4 or len(steps) > 1 or min(steps) <= 0:
        return False
    return not any(all(map(str.isdecimal, _texts(row, numeric))) for row in rows[1:])


def _has_row_names(rows: Sequence[Row], numeric: Sequence[int]) -> bool:
    """R writes no name above its row names, which are words or 1, 2, 3."""
    counted = all(cell_text(row.cells[0]) == str(n) for n, row in enumerate(rows, 1))
    return 0 not in numeric or (counted and len(rows) > 2)

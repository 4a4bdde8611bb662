"""Tables in text. numpy reads each block of clean lines; the others go cell by cell."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hebbench.data import limits
from hebbench.data.builder import TableBuilder
from hebbench.data.cells import decimal_mark
from hebbench.data.header import Row, filled_width, find_header
from hebbench.data.separator import SPACES, find_separator
from hebbench.data.table import Progress, Table
from hebbench_components.core.errors import BoardError

# Small enough that no one call holds the GIL for more than a few milliseconds.
_BLOCK_CHARACTERS = 200_000
_HEAD_LINES = 300
_LINES_IN_A_CELL = 100
# "#N/A", "#3" and "#ff0000,1" may be data, so a comment needs a space, or words alone.
_COMMENT = re.compile(r"\s*(?:(?:#+|%+|//)(?: |$)|#(?=[a-z]\D*$)|```|sep=.$)")
_SWAP_MARKS = str.maketrans(",.", ".,")


def read_text(path: Path, progress: Progress) -> Table:
    size = max(1, path.stat().st_size)
    with path.open("rb") as stream:
        encoding = _encoding(path.name, stream)
        stream.seek(0)
        with io.TextIOWrapper(stream, encoding, errors="replace") as file:
            return parse_text(path.name, file, lambda: progress(stream.tell() / size))


def _encoding(source: str, stream: BinaryIO) -> str:
    from charset_normalizer import from_bytes

    # Judging a whole large file would hold the GIL for seconds, and ASCII tells nothing.
    blocks = iter(lambda: stream.read(_BLOCK_CHARACTERS) + stream.readline(_BLOCK_CHARACTERS), b"")
    sample = next((block for block in blocks if not block.isascii()), b"")
    sample += b"\n" * (len(sample) % 2)  # UTF-16 comes in pairs of bytes.
    matches = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    if not matches:
        raise _not_text(source)
    # Numbers give no clue to a language, so take Unicode whenever the bytes allow it.
    return min((match.encoding for match in matches), key=lambda name: name == "cp1252")


def parse_text(source: str, file: io.TextIOBase, tick: Callable[[], None]) -> Table:
    blocks = _blocks(source, file)
    head: list[str] = []
    for block in blocks:
        head += block
        if sum(map(_has_content, head)) >= 10:
            break
    if head:
        head[0] = head[0].removeprefix("\ufeff")
    separator, builder = _lay_out(source, head)
    start = builder.header.first_line
    for block in chain([head[start - 1 :]], blocks):
        if not _add_quickly(builder, block, start, separator):
            builder.add_rows(_rows(source, block, start, separator))
        start += len(block)
        tick()
    return builder.table()


def _not_text(source: str) -> BoardError:
    return BoardError(f"{source} is not a table in text. Save it as CSV (UTF-8) or .xlsx.")


def _has_content(line: str) -> bool:
    return bool(line.strip(' \t\n,;"\ufeff')) and not _COMMENT.match(line)


def _blocks(source: str, file: io.TextIOBase) -> Iterator[list[str]]:
    """Whole lines, a few at a time, not parting inside a quoted cell."""
    while text := file.read(_BLOCK_CHARACTERS):
        if "\0" in text:
            raise _not_text(source)
        quotes = text.count('"')
        for _ in range(_LINES_IN_A_CELL):
            rest = file.readline(limits.LINE_CHARACTERS + 1)
            limits.require(
                source, len(rest), limits.LINE_CHARACTERS, "or more characters in a line"
            )
            text += rest
            quotes += rest.count('"')
            if quotes % 2 == 0:
                break
        yield io.StringIO(text).readlines()


def _lay_out(source: str, head: Sequence[str]) -> tuple[str, TableBuilder]:
    content = ((n, line) for n, line in enumerate(head, 1) if _has_content(line))
    lines = list(islice(content, _HEAD_LINES))
    if not lines:
        raise BoardError(f"{source} is empty.")
    # Names in a comment, as in "# x,y", settle what the comma in 1,2 is.
    above = lines[0][0] - 1
    names = [(above, head[above - 1])] if above and re.search(r",\w", head[above - 1]) else []
    separator = find_separator(source, names + lines)
    every_row = (row for row in _rows(source, head, 1, separator) if filled_width(row.cells))
    rows = list(islice(every_row, _HEAD_LINES))
    limits.require_shape(source, 1, max((len(row.cells) for row in rows), default=0))
    comments = [
        Row(n, line.strip().lstrip("#%/").split(None if separator == SPACES else separator))
        for n, line in enumerate(head[: lines[-1][0]], 1)
        if line.startswith(("#", "%", "//")) and _COMMENT.match(line)
    ]
    spaced = separator == SPACES
    header = find_header(source, "line", rows, comments=comments, spaced=spaced)
    cells = [cell for row in rows if row.line >= header.first_line for cell in row.cells]
    mark = decimal_mark(cells)
    # Semicolons are what spreadsheets use where the comma is taken for decimals.
    if not mark and separator == ";" and not any("." in str(cell) for cell in cells):
        mark = "," if any(re.fullmatch(r"\s*-?\d+,\d+\s*", str(cell)) for cell in cells) else ""
    return separator, TableBuilder(source, "line", header, mark, spaced=spaced)


def _rows(source: str, lines: Sequence[str], start: int, separator: str) -> Iterator[Row]:
    if separator == SPACES:
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    index = 0
    while index < len(lines):
        line, length = lines[index], 1
        if _COMMENT.match(line):
            pass
        elif '"' not in line:
            cells = line.rstrip("\n").split(separator)
            yield Row(start + index, list(filter(None, cells)) if separator == SPACES else cells)
        else:
            try:
                cells, length = _quoted_row(lines[index : index + _LINES_IN_A_CELL], separator)
            except csv.Error as error:
                raise BoardError(
                    f"{source}, line {start + index}: a quotation mark is not closed ({error})."
                ) from error
            yield Row(start + index, cells)
        index += length


def _quoted_row(lines: Sequence[str], separator: str) -> tuple[list[str], int]:
    """The first row of these lines, and how many of them it takes."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    cells = next(reader)
    if reader.line_num > 1:
        # Either a cell with a line break, or a stray quote that would swallow rows.
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    return cells, reader.line_num


def _add_quickly(builder: TableBuilder, lines: list[str], start: int, separator: str) -> bool:
    """Add the block if every line is one full row with numbers where numbers belong."""
    if not (builder.header.numeric and lines and lines[0].strip()) or any(
        map(_COMMENT.match, lines)
    ):
        return False
    if separator != SPACES and any(' "' in line for line in lines):
        return False
    swap = _SWAP_MARKS if builder.mark == "," else {}
    texts: dict[int, list[str]] = {column: [] for column in builder.text_columns}

    def keeper(cells: list[str]) -> Callable[[str], float]:
        def keep(cell: str) -> float:
            cells.append(cell.translate(swap) if swap else cell)
            return math.nan

        return keep

    try:
        values = np.loadtxt(
            [line.translate(swap) for line in lines] if swap else lines,
            delimiter=None if separator == SPACES else separator.translate(swap),
            converters={column: keeper(cells) for column, cells in texts.items()},
            comments=None,
            quotechar='"',
            ndmin=2,
        )
    except ValueError:
        return False
    if values.shape != (len(lines), builder.width):
        return False
    # The slow road keeps the spelling of a "NaN" or "1e999", for the message.
    if not np.isfinite(values[:, builder.header.numeric]).all():
        return False
    builder.add_block(values, np.arange(start, start + len(lines)), texts)
    return True

"""Tables in text: from bytes to lines, and from lines to rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, repeat
from pathlib import Path
from typing import BinaryIO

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
# A line with none of these is no comment and has no quotes.
_SIGNS = '"#%/`='
_POINTED = re.compile(r"\s*-?\d+\.\d+\s*")
_WITH_COMMA = re.compile(r"\s*-?\d+,\d+\s*")


def read_text(path: Path, progress: Progress) -> Table:
    with path.open("rb") as stream:
        encoding = _encoding(path.name, stream)
        stream.seek(0)
        lines = sum(block.count(b"\n") or block.count(b"\r") for block in _byte_blocks(stream))
        stream.seek(0)
        with io.TextIOWrapper(stream, encoding, errors="replace") as file:
            return _parse(path.name, file, lines, progress)


def parse_text(source: str, text: str, progress: Progress) -> Table:
    return _parse(source, io.StringIO(text, newline=None), text.count("\n"), progress)


def _byte_blocks(stream: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: stream.read(_BLOCK_CHARACTERS) + stream.readline(_BLOCK_CHARACTERS), b"")


def _encoding(source: str, stream: BinaryIO) -> str:
    from charset_normalizer import from_bytes

    # Judging a whole large file would hold the GIL for seconds, and ASCII tells nothing.
    sample = next((block for block in _byte_blocks(stream) if not block.isascii()), b"")
    sample += b"\n" * (len(sample) % 2)  # UTF-16 comes in pairs of bytes.
    matches = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    if not matches:
        raise _not_text(source)
    # Numbers give no clue to a language, so take Unicode whenever the bytes allow it.
    return min((match.encoding for match in matches), key=lambda name: name == "cp1252")


def _parse(source: str, file: io.TextIOBase, lines: int, progress: Progress) -> Table:
    blocks = _blocks(source, file)
    head: list[str] = []
    with_content = 0
    for block in blocks:
        head += block
        with_content += sum(map(_has_content, block))
        if with_content >= 10:
            break
    if head:
        head[0] = head[0].removeprefix("\ufeff")
    separator, builder = _lay_out(source, head)
    start = builder.header.first_line
    limits.require_shape(source, lines + 1 - start, builder.width)

    def tick(line: int) -> None:
        progress(line / (lines + 1))

    for block in chain([head[start - 1 :]], blocks):
        builder.add_rows(_rows(source, block, start, separator), tick)
        start += len(block)
        tick(start - 1)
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
    every_row = (Row(*row) for row in _rows(source, head, 1, separator) if filled_width(row[1]))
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
    if not mark and separator == ";":
        if pointed := next((text for c in cells if _POINTED.fullmatch(text := str(c))), ""):
            note = (
                f"Points were read as decimal marks, so {pointed.strip()} means {float(pointed):g}."
            )
            header = replace(header, notes=(*header.notes, note))
        elif not any("." in str(cell) for cell in cells):
            mark = "," if any(_WITH_COMMA.fullmatch(str(cell)) for cell in cells) else ""
    return separator, TableBuilder(source, "line", header, mark, spaced=spaced)


def _rows(
    source: str, lines: Sequence[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and cells."""
    return chain.from_iterable(_stretches(source, lines, start, separator))


def _stretches(
    source: str, lines: Sequence[str], start: int, separator: str
) -> Iterator[Iterable[tuple[int, list[str]]]]:
    """The rows between the odd lines, many at a time, and those that begin on one."""
    if separator == SPACES:
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    index = 0
    for odd in [*_odd_lines(lines, separator), len(lines)]:
        if odd < index:  # it was inside a quoted cell
            continue
        yield enumerate(_split(lines[index:odd], separator), start + index)
        index = odd + 1
        if odd < len(lines) and not _COMMENT.match(lines[odd]):
            try:
                cells, length = _quoted_row(lines[odd : odd + _LINES_IN_A_CELL], separator)
            except csv.Error as error:
                raise BoardError(
                    f"{source}, line {start + odd}: a quotation mark is not closed ({error})."
                ) from error
            yield [(start + odd, cells)]
            index = odd + length


def _odd_lines(lines: Sequence[str], separator: str) -> Iterator[int]:
    """The comments, and the lines whose quotes matter."""
    if not any(map("".join(lines).__contains__, _SIGNS)):
        return
    # Quotes around a whole cell that holds no separator say nothing, and csv is slow to drop them.
    needless = re.compile(rf'"(?<![^{separator}]")[^"{separator}\n]+"(?![^{separator}\n])')
    for index, line in enumerate(lines):
        if _COMMENT.match(line) or (
            '"' in line and line.count('"') != 2 * len(needless.findall(line))
        ):
            yield index


def _split(lines: Sequence[str], separator: str) -> Iterator[list[str]]:
    """Without a loop in Python, which would take most of a narrow table's time."""
    bare = "".join(lines).replace('"', "").split("\n")[: len(lines)]
    rows = map(str.split, bare, repeat(separator))
    return (list(filter(None, cells)) for cells in rows) if separator == SPACES else rows


def _quoted_row(lines: Sequence[str], separator: str) -> tuple[list[str], int]:
    """The first row of these lines, and how many of them it takes."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    cells = next(reader)
    if reader.line_num > 1:
        # Either a cell with a line break, or a stray quote that would swallow rows.
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    return cells, reader.line_num

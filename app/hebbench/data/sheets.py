"""Spreadsheets, read by calamine once it is known that they fit in memory."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING
from xml.parsers import expat

from hebbench.data import limits
from hebbench.data.builder import TableBuilder
from hebbench.data.cells import Cell, decimal_mark, is_number
from hebbench.data.header import Row, filled_width, find_header
from hebbench.data.table import Progress, Table, decoding, find_name
from hebbench_components.core.errors import BoardError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_HEAD_ROWS = 300
_HEAD_CELLS = 50_000
# A cell that has content, and so does not end in "/>".
_XLSX_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br\s*=\s*["']([A-Za-z]+)(\d+)["'][^<>/]*>""")


def read_sheet(path: Path, part: str, progress: Progress) -> Table:
    from python_calamine import CalamineWorkbook

    with decoding(path.name, "a spreadsheet"):
        if zipfile.is_zipfile(path):
            _check_size(path, lambda fraction: progress(0.3 * fraction))
        with CalamineWorkbook.from_path(path) as book:
            parts = tuple(book.sheet_names)
            wanted = [parts[find_name(path.name, "sheet", part, parts)]] if part else parts
            sheet = _first_with_data(
                book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted
            )
    if sheet is None:
        raise BoardError(
            f'{path.name}, sheet "{part}" is empty.' if part else f"{path.name} is empty."
        )
    source = f'{path.name}, sheet "{sheet.name}"' if len(parts) > 1 else path.name
    rows = _rows(sheet)
    head = list(islice(rows, min(_HEAD_ROWS, max(10, _HEAD_CELLS // sheet.width))))
    mark = decimal_mark(cell for row in head for cell in row.cells)
    builder = TableBuilder(source, "row", find_header(source, "row", head), mark)
    height = sheet.total_height + 1
    builder.add_rows(chain(head, rows), lambda line: progress(0.5 + 0.5 * line / height))
    return replace(builder.table(), parts=parts, part=sheet.name)


def _first_with_data(sheets: Iterable["CalamineSheet"]) -> "CalamineSheet | None":
    """Pass over a cover sheet, unless no later one has rows of numbers either."""
    fallback = None
    for sheet in sheets:
        if sheet.start:
            head = islice(_rows(sheet), _HEAD_ROWS)
            if sum(any(map(is_number, row.cells)) for row in head) > 1:
                return sheet
            fallback = fallback or sheet
    return fallback


def _rows(sheet: "CalamineSheet") -> Iterator[Row]:
    rows: Iterable[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, values in enumerate(rows, 1):
        cells = [value if isinstance(value, float) else _cell(value) for value in values]
        if filled_width(cells):
            yield Row(line, cells)


def _cell(value: object) -> Cell:
    if isinstance(value, int) and not isinstance(value, bool):
        return float(value)
    # An error, such as #DIV/0!, keeps its spelling in `value`.
    return str(getattr(value, "value", value))


def _check_size(path: Path, progress: Progress) -> None:
    """calamine allocates the whole rectangle around a sheet's cells, however few they are."""
    with zipfile.ZipFile(path) as archive:
        total = sum(member.file_size for member in archive.infolist())
        limits.require(path.name, total, limits.FILE_BYTES, "bytes when unpacked")
        done = 0
        for member in archive.infolist():
            extent = _OdsExtent() if member.filename == "content.xml" else _XlsxExtent()
            with archive.open(member) as file:
                for chunk in _chunks(file):
                    extent.feed(chunk)
                    cells = extent.rows * extent.columns
                    limits.require(path.name, cells, limits.SHEET_CELLS, "or more cells in a sheet")
                    done += len(chunk)
                    progress(done / total)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(1 << 18), b"")


class _XlsxExtent:
    def __init__(self) -> None:
        self.rows = self.columns = 0
        self._tail = b""

    def feed(self, chunk: bytes) -> None:
        found = _XLSX_CELL.findall(self._tail + chunk)
        self._tail = chunk[-1000:]
        for digits in {digits for _, digits in found}:
            self.rows = max(self.rows, int(digits))
        for letters in {letters.upper() for letters, _ in found}:
            column = sum((code - 64) * 26**place for place, code in enumerate(letters[::-1]))
            self.columns = max(self.columns, column)


class _OdsExtent:
    """The size of the largest sheet so far. One element may stand for many rows or cells."""

    def __init__(self) -> None:
        self.rows = self.columns = 0
        self._row = self._column = self._widest = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start

    def feed(self, chunk: bytes) -> None:
        self._parser.Parse(chunk)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "table:table":
            self._row = self._widest = 0
        elif name == "table:table-row":
            self._row += abs(int(attributes.get("table:number-rows-repeated", 1)))
            self._column = 0
        elif name in ("table:table-cell", "table:covered-table-cell"):
            self._column += abs(int(attributes.get("table:number-columns-repeated", 1)))
            if any(key.startswith(("office:", "table:formula")) for key in attributes):
                self._widest = max(self._widest, self._column)
                if self._row * self._widest > self.rows * self.columns:
                    self.rows, self.columns = self._row, self._widest

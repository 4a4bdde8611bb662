"""Tables for spreadsheets: numbers exact, and text that stays text."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hebbench.data.replacing import replacing
from hebbench_components.core.errors import BoardError

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV, or tab-separated text for a .tsv. A failure leaves an older file whole."""
    path = Path(path)
    delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
    try:
        with replacing(path) as file:
            # Excel takes a file for UTF-8 only if it has the byte-order mark.
            text = codecs.getwriter("utf-8-sig")(file, "backslashreplace")
            _write(text, header, rows, delimiter, "\r\n")
    except OSError as error:
        raise BoardError(f"{path} cannot be written: {error.strerror or error}.") from error


def table_text(
    header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = "\t"
) -> str:
    """The table as text for the clipboard. An empty header writes no line."""
    text = io.StringIO()
    _write(text, header, rows, delimiter, "\n")
    return text.getvalue()


def _write(
    file: io.StringIO | codecs.StreamWriter,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    delimiter: str,
    end: str,
) -> None:
    writer = csv.writer(file, delimiter=delimiter, lineterminator=end)
    if len(header):
        writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    # A bare carriage return would not be quoted, and so would start a new row.
    text = "" if value is None else str(value).replace("\r\n", "\n").replace("\r", "\n")
    is_formula = _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text

"""What one cell means: a number in some country's spelling, a missing value, or a word."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import cast

import numpy as np
from fastnumbers import try_array
from numpy.typing import NDArray

# A spreadsheet hands over its numbers ready-made; everything else is text.
Cell = str | float

_EXPONENT = r"(?:[eE][-+]?\d+)?"
_GAPS = "'’\u00a0\u202f\u2009"


def _spelling(mark: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}{_GAPS}]\d{{3}})+)"
    return re.compile(rf"[-+−]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("−", "-", "," + _GAPS),
    ",": str.maketrans("−,", "-.", "." + _GAPS),
}
_SWAP_MARKS = str.maketrans(",.", ".,")
TRUTH_VALUES = {"true": 1.0, "false": 0.0}
_MISSING = re.compile(r"|NA|na|\?|(?i:n/a|null|[-+]?(?:nan|inf|infinity)|#[a-z/0]+[!?]|#n/a)|#+")
_DIGITS = r"[-+−]?\d[\d,]*(?:\.\d+)?"
_DRESSED_NUMBER = re.compile(
    rf"[<>~≤≥$€£¥]\s*{_DIGITS}"
    rf"|{_DIGITS}(?:\s*[%$€£°]\w?|\s+[^\W\d][\w/]{{0,4}}|(?:\s+{_DIGITS})*)"
    r"|[-+−]?[\d.]+,\d+|[-+−]?\d*[.,]\d+(?:[^\W\d][\w/]{0,4}|[dD][-+]\d+)"
)
_MISTYPED_NUMBER = re.compile(r"[-+−]?[.,]?\d[-+\d.,]*\D?[-+\d.,]*|.?\d*[.,]\d+")


def number(cell: Cell, mark: str) -> float:
    """The cell's finite value, or NaN. `mark` is the table's decimal mark, "" if unknown."""
    # Most cells need only float(), which is far quicker than the patterns.
    if not isinstance(cell, str) or not ("," in cell or "_" in cell or mark == ","):
        try:
            value = float(cell)
        except ValueError:
            pass
        else:
            return value if math.isfinite(value) else math.nan
    text = str(cell).strip()
    if not mark:
        marks = _marks(text)
        if len(marks) != 1:
            return math.nan if "," in text or not marks else number(text, ".")
        mark = marks[0]
    if not _SPELLINGS[mark].fullmatch(text):
        return math.nan
    return number(float(text.translate(_TO_PYTHON[mark])), mark)


def plain_numbers(cells: Sequence[Cell], mark: str) -> NDArray[np.float64]:
    """Many cells at once: their finite values where spelt plainly, and NaN where `number` must
    take a closer look.
    """
    texts = cast(Sequence[str], cells)
    try:
        joined = "\0".join(texts)
    except TypeError:  # a sheet's numbers are among them
        return np.array([number(cell, mark) if cell != "" else math.nan for cell in cells])
    if mark == "," and texts:
        texts = joined.translate(_SWAP_MARKS).split("\0")
    if not joined.isascii():  # fastnumbers would take ½ and Ⅷ for numbers
        texts = [text if text.isascii() else "" for text in texts]
    values = np.empty(len(texts))
    try_array(texts, values, on_fail=math.nan)
    values[np.isinf(values)] = math.nan
    return values


def is_number(cell: Cell) -> bool:
    """Is it a number with either decimal mark?"""
    return not isinstance(cell, str) or bool(_marks(cell.strip()))


def decimal_mark(cells: Iterable[Cell]) -> str:
    """The mark that most cells prove, or "" if none does: 1,234 and 1.234 prove nothing."""
    votes = [_marks(cell.strip()) for cell in cells if isinstance(cell, str)]
    points, commas = votes.count(["."]), votes.count([","])
    return "," if commas > points else "." if points else ""


def _marks(text: str) -> list[str]:
    return [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(text)]


def is_missing(text: str) -> bool:
    """Is it empty, or a program's way of saying that there is no value?"""
    return bool(_MISSING.fullmatch(text))


def is_meant_as_number(text: str) -> bool:
    """Is it like 12%, <0.1 or 3 kg? A column of those must not pass for labels."""
    return len(text) < 60 and bool(_DRESSED_NUMBER.fullmatch(text))


def is_mistyped_number(text: str) -> bool:
    return len(text) < 60 and bool(_MISTYPED_NUMBER.fullmatch(text) or is_meant_as_number(text))


def number_text(value: float) -> str:
    return repr(value).removesuffix(".0")


def cell_text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else number_text(cell)


def complaint(text: str) -> str:
    """Why this cell gave no number."""
    if not text:
        return "the cell is empty"
    shown = f'"{text}"' if len(text) <= 40 else f'"{text[:40]}…"'
    marks = _marks(text)
    if len(marks) == 2 and "," in text:
        return (
            f"the comma in {shown} could mark decimals or thousands; "
            f"write {text.replace(',', '.')} or {text.replace(',', '')}"
        )
    if marks and not math.isfinite(number(text, marks[0])):
        return f"{shown} is too large a number"
    if marks:
        return f"{shown} does not use the same decimal mark as the rest of the table"
    return f"{shown} is not a number"

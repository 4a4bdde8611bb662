"""Which character separates the cells of a text table, given that commas also mark decimals."""

import re
from collections.abc import Sequence

from hebbench.data.cells import is_missing, is_number
from hebbench_components.core.errors import BoardError

SPACES = " "
# A table of one column has no separator; a tab is the one least likely to be inside its cells.
_ONE_COLUMN = "\t"
_QUOTED = re.compile(r'"[^"]*"')
_SNIFFED_CHARACTERS = 10_000


def find_separator(source: str, numbered_lines: Sequence[tuple[int, str]]) -> str:
    """Decide from the first lines that are neither blank nor comments, each with its number."""
    lines = [(n, _QUOTED.sub("q", line).strip(" \n")) for n, line in numbered_lines]
    body = [line for _, line in lines if re.search(r"\d", line)] or [line for _, line in lines]
    # Titles come first, so the later lines are the better witnesses.
    body = body[len(body) // 3 :]
    found = [mark for mark in "\t;, " if 2 * sum(mark in line for line in body) >= len(body)]
    if "," in found and _commas_are_in_numbers(body):
        others = [mark for mark in found if mark != ","]
        if others in ([], [SPACES]) and _commas_separate(source, lines, spaced=bool(others)):
            return ","
        found = others
    if len(found) > 1 and SPACES in found:
        found.remove(SPACES)
    if len(found) > 1:
        return _sniff(body, found)
    return found[0] if found else _ONE_COLUMN


def _sniff(lines: Sequence[str], candidates: Sequence[str]) -> str:
    from clevercsv import Sniffer

    count = max(1, min(50, _SNIFFED_CHARACTERS // len(lines[-1])))
    sample = "\n".join(line[:_SNIFFED_CHARACTERS] for line in lines[-count:])
    dialect = Sniffer().sniff(sample, delimiters=candidates)
    return str(dialect.delimiter) if dialect and dialect.delimiter else candidates[0]


def _commas_are_in_numbers(lines: Sequence[str]) -> bool:
    """Could the commas all belong to numbers, give or take a mistyped one?"""
    pieces = [piece for line in lines for piece in re.split("[\t; ]", line) if "," in piece]
    others = [piece for piece in pieces if not is_number(piece)]
    if any(all(not cell or is_number(cell) for cell in piece.split(",")) for piece in others):
        return False
    return 2 * len(others) < len(pieces)


def _is_names(line: str) -> bool:
    cells = re.split("[, ]+", line)
    return "," in line and all(cells) and not any(is_number(c) or is_missing(c) for c in cells)


def _commas_separate(source: str, lines: Sequence[tuple[int, str]], *, spaced: bool) -> bool:
    """Is 1,5 two cells? The line above the numbers tells, or else the numbers may."""
    numeric = [i for i, (_, line) in enumerate(lines) if any(map(is_number, line.split()))]
    # A title with a number in it, such as "Run 3, 2024", stands above the names.
    names = [i for i, (_, line) in enumerate(lines[: numeric[-1]]) if _is_names(line)]
    first = next(i for i in numeric if i > next(iter(names), -1))
    above = lines[first - 1][1] if first else ""
    rows = [(number, line) for number, line in lines[first:] if any(map(is_number, line.split()))]
    if spaced:
        # "Sample 1,5" under "name,value".
        return "," in above and not all(map(is_number, rows[-1][1].split()))
    named = [line for _, line in lines[:first] if re.search(r"[^\W\d_]", line)]
    if any(re.search(r",\S", line) for line in named[-2:]):
        return True
    # 0,05 and a lone 3 are not pairs; "length, cm" above them is then one name.
    if any("," not in line or re.search(r",0\d", line) for _, line in rows):
        return False
    if named:
        return "," in named[-1]
    number, line = rows[0]
    raise BoardError(
        f'{source}, line {number}: "{line}" could be one number with a comma in it, or separate '
        'columns. Add a first line that names the columns, such as "x" or "x,y".'
    )

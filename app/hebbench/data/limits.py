"""How much is read. Each limit is checked before the memory for it is taken."""

from hebbench_components.core.errors import BoardError

FILE_BYTES = 2_000_000_000
CELLS = 100_000_000
COLUMNS = 100_000
LINE_CHARACTERS = 4_000_000
SHEET_CELLS = 20_000_000
PICTURE_PIXELS = 64_000_000
FOLDER_PICTURES = 20_000
CLASSES = 1_000


def require(source: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise BoardError(f"{source} is too large: {count:,} {what}, and the limit is {limit:,}.")


def require_shape(source: str, rows: int, columns: int) -> None:
    require(source, columns, COLUMNS, "columns")
    require(source, rows * columns, CELLS, "cells")

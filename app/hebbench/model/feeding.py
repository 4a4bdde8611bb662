"""From a numpy array or a DataFrame to the settings of a Patterns source."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hebbench.data import Table, select
from hebbench.data.arrays import array_table
from hebbench.data.builder import TableBuilder
from hebbench.data.cells import Cell
from hebbench.data.header import Header, filled_width
from hebbench.data.table import numbered_names
from hebbench_components.core import BoardError

_TARGET = "desired "


def pattern_settings(
    data: Any, desired: Any, columns: Sequence[str], desired_columns: Sequence[str], missing: str
) -> dict[str, Any]:
    """Columns, classes and bad cells are treated as they are in a data file."""
    table = _table("The data", data)
    inputs, wanted = _names(columns), _names(desired_columns)
    if desired is not None:
        if wanted:
            raise BoardError("give desired or desired_columns, not both.")
        targets = _table("desired", desired)
        if targets.rows != table.rows:
            raise BoardError(f"desired has {targets.rows:,} rows, but the data has {table.rows:,}.")
        wanted = [_TARGET + name for name in targets.names]
        table = _side_by_side(table, replace(targets, names=tuple(wanted)))
    chosen = select(table, inputs, wanted, missing)
    return {
        "patterns": chosen.inputs,
        "targets": () if chosen.desired is None else chosen.desired,
        "names": chosen.input_names if hasattr(data, "columns") else (),
        "target_names": [name.removeprefix(_TARGET) for name in chosen.desired_names],
        "image_width": chosen.image_shape[1] if chosen.image_shape else 0,
    }


def _names(names: Any) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _side_by_side(left: Table, right: Table) -> Table:
    shift = len(left.names)
    return replace(
        left,
        names=left.names + right.names,
        numeric=left.numeric + right.numeric,
        values=np.hstack([left.values, right.values]),
        words={**left.words, **{shift + column: cells for column, cells in right.words.items()}},
    )


def _table(source: str, data: Any) -> Table:
    if isinstance(data, str) or hasattr(data, "__fspath__"):
        raise BoardError(f"{source} is a file's name. To play a file, add a FileSource.")
    try:
        masked = isinstance(data, np.ma.MaskedArray)
        array = data.astype(float).filled(np.nan) if masked else np.asarray(data)
    except ValueError:
        raise BoardError(f"{source} must have the same count of values in each row.") from None
    names = _names(getattr(data, "columns", ()))
    if array.dtype.kind not in "OU" or array.ndim not in (1, 2) or not array.size:
        table = array_table(source, array.copy())  # it overwrites the cells that are not finite
        return replace(table, names=tuple(names) or table.names)
    array = array.reshape(len(array), -1)
    header = Header(tuple(names) or numbered_names(array.shape[1]), 1, ())
    builder = TableBuilder(source, "row", header, "")
    rows = ([_cell(value) for value in row] for row in array.tolist())
    # The builder would pass over a blank row, and so part the rows from their targets.
    filled = (row if filled_width(row) else ["NA"] * len(row) for row in rows)
    builder.add_rows(enumerate(filled, 1), lambda line: None)
    return builder.table()


def _cell(value: object) -> Cell:
    """As a file would hold it. Python and pandas each have their own words for no value."""
    if isinstance(value, float | str):
        return float(value) if isinstance(value, float) else str(value)
    text = str(int(value) if isinstance(value, bool | np.bool_) else value)
    return "NA" if text in ("None", "<NA>", "NaT") else text

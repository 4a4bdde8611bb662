"""The chosen columns of a table, as the finite arrays that a source plays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hebbench.data import limits
from hebbench.data.cells import is_missing
from hebbench.data.table import Table, find_name
from hebbench_components.core.errors import BoardError


@dataclass(frozen=True, eq=False)
class Dataset:
    inputs: NDArray[np.float64]
    desired: NDArray[np.float64] | None = None
    input_names: tuple[str, ...] = ()
    desired_names: tuple[str, ...] = ()
    image_shape: tuple[int, int] | None = None
    row_numbers: NDArray[np.intp] | None = None  # in the table, from 1, if some were skipped


def select(
    table: Table,
    columns: Sequence[str] = (),
    desired_columns: Sequence[str] = (),
    missing: str = "refuse",
) -> Dataset:
    """Take `columns` as inputs, or else every numeric column that is not desired.

    A desired column of text becomes one column for each of its classes. A bad cell in a chosen
    column is refused, or with `missing` "skip" loses its row, or with "mean" is filled in.
    """
    if missing not in ("refuse", "skip", "mean"):
        raise BoardError(f'missing must be "refuse", "skip" or "mean", not "{missing}".')
    desired = _indices(table, desired_columns)
    numeric = [column for column, is_numeric in enumerate(table.numeric) if is_numeric]
    inputs = _indices(table, columns) or [column for column in numeric if column not in desired]
    if not inputs:
        why = f" {table.describe(0, 0)}" if table.names and not numeric else ""
        if table.logical:
            why = " To play TRUE and FALSE as 1 and 0, name them in columns."
        raise BoardError(f"{table.source} has no column of numbers to use as input.{why}")
    for column in inputs:
        if not table.can_be_input(column):
            row = int(np.isnan(table.values[:, column]).argmax())
            raise BoardError(f"{table.describe(row, column)} Only numbers can be inputs.")

    labels = {column: _labels(table, column) for column in desired if not table.numeric[column]}
    numbers = inputs + [column for column in desired if column not in labels]
    rows = _usable_rows(table, numbers, labels, missing)
    blocks, names = [], []
    for column in desired:
        if column in labels:
            block, classes = _one_hot(table, column, labels[column][rows])
            prefix = f"{table.names[column]}: " if len(desired) > 1 else ""
            names += [prefix + name for name in classes]
        else:
            block = _numbers(table, rows, [column])
            names.append(table.names[column])
        blocks.append(block)
    return Dataset(
        inputs=_numbers(table, rows, inputs),
        desired=np.hstack(blocks) if blocks else None,
        input_names=tuple(table.names[column] for column in inputs),
        desired_names=tuple(names),
        image_shape=table.image_shape if inputs == numeric else None,
        row_numbers=None if rows.all() else np.flatnonzero(rows) + 1,
    )


def _indices(table: Table, names: Sequence[str]) -> list[int]:
    exact = {name: index for index, name in enumerate(table.names)}
    return [
        exact[name] if name in exact else find_name(table.source, "column", name, table.names)
        for name in names
    ]


def _labels(table: Table, column: int) -> NDArray[np.object_]:
    """Each row's class, "" where it has none."""
    cells = (table.cell(row, column) for row in range(table.rows))
    return np.array(["" if is_missing(cell) else cell for cell in cells], dtype=object)


def _usable_rows(
    table: Table, numbers: Sequence[int], labels: dict[int, NDArray[np.object_]], missing: str
) -> NDArray[np.bool_]:
    bad = table.bad_mask([] if missing == "mean" else numbers)
    for column, classes in labels.items():
        bad[:, column] = classes == ""
    if missing == "mean":
        # Filling a whole row would invent a sample.
        bad[list(table.ragged), numbers[0]] = True
    rows = np.asarray(~bad.any(axis=1))
    if rows.all() or (missing == "skip" and rows.any()):
        return rows

    row = int(rows.argmin())
    column = int(bad[row].argmax())
    message = table.describe(row, column)
    if column in labels and row not in table.ragged:
        message = f"{table.place(row, column)}: the class is missing."
    if (others := table.rows - int(rows.sum()) - 1) > 0:
        message += f" {others:,} more {'row has' if others == 1 else 'rows have'} bad cells."
    if not rows.any():
        advice = "Every row has one: correct the file, or choose other columns."
    elif column in labels or row in table.ragged:
        advice = 'Correct it, or skip such rows (missing = "skip").'
    else:
        advice = 'Correct it, skip such rows (missing = "skip") or fill them in (missing = "mean").'
    raise BoardError(f"{message} {advice}")


def _numbers(table: Table, rows: NDArray[np.bool_], columns: Sequence[int]) -> NDArray[np.float64]:
    """A copy of these cells, with the column's mean in any gap."""
    values = (table.values if rows.all() else table.values[rows]).take(columns, axis=1)
    gaps = np.isnan(values)
    for index in np.flatnonzero(gaps.any(axis=0)).tolist():
        known = values[~gaps[:, index], index]
        if not len(known):
            raise BoardError(
                f"{table.describe(0, columns[index])} The column has no numbers to take a mean of."
            )
        # Dividing first keeps the sum of very large numbers finite.
        values[gaps[:, index], index] = (known / len(known)).sum()
    return values


def _one_hot(
    table: Table, column: int, labels: NDArray[np.object_]
) -> tuple[NDArray[np.float64], list[str]]:
    classes = sorted(set(labels))
    source = f'{table.source}, column "{table.names[column]}"'
    limits.require(source, len(classes), limits.CLASSES, "classes")
    limits.require_shape(source, len(labels), len(classes))
    codes = {name: code for code, name in enumerate(classes)}
    return np.eye(len(classes))[[codes[label] for label in labels]], classes

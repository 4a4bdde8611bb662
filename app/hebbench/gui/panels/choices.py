"""What a preview lets the user choose, what follows from each choice, and the source it makes."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hebbench.data import Advice, Dataset, Table, advise, select, unfit_columns
from hebbench.data.cells import is_missing
from hebbench.experiments.step_fitting import spread_of
from hebbench.model import layout
from hebbench.model.board import Breadboard
from hebbench_components.core import BoardError, Component, Floats, Rows, Site
from hebbench_components.sources.table import FileSource, Patterns, TableSource

from ..canvas import editing

_MOST_CLASSES = 30
_CLASS_NAME = re.compile(r"class|label|target|group|category|species", re.IGNORECASE)
_PICTURES_SHOWN = 24
_UNFIT_NAMED = 3


@dataclass(frozen=True)
class Choices:
    """Columns are indices into the table. An empty `normalize` means: as advised."""

    inputs: tuple[int, ...] = ()
    labels: tuple[int, ...] = ()
    missing: str = "refuse"
    normalize: str = ""


def suggested(table: Table) -> Choices:
    """The measurements as inputs, and the last column that looks like classes as the label."""
    columns = range(len(table.names))
    labels = [column for column in columns if _holds_classes(table, column)][-1:]
    unfit = unfit_columns(table)
    numeric = {c for c in columns if table.numeric[c] and table.names[c] not in unfit}
    if numeric <= set(labels):
        labels = []
    return Choices(tuple(sorted(numeric - set(labels))), tuple(labels))


def _holds_classes(table: Table, column: int) -> bool:
    if table.numeric[column] and not _CLASS_NAME.fullmatch(table.names[column]):
        return False
    classes: set[str] = set()
    for row in range(table.rows):
        classes.add(cell := table.cell(row, column))
        if is_missing(cell) or len(classes) > _MOST_CLASSES:
            return False
    return 1 < len(classes) < table.rows


def as_set_on(source: FileSource, table: Table) -> Choices:
    places = {name.strip().casefold(): column for column, name in enumerate(table.names)}

    def found(names: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(places[k] for name in names if (k := name.strip().casefold()) in places)

    labels = found(source.desired_columns)
    inputs = found(source.columns) or every_input(table, labels)
    return Choices(inputs, labels, source.missing, source.normalize)


def every_input(table: Table, labels: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(c for c, is_numeric in enumerate(table.numeric) if is_numeric and c not in labels)


def _names(table: Table, columns: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(table.names[column] for column in columns)


@dataclass(frozen=True, eq=False)
class Outcome:
    """With an `obstacle`, the data cannot be used as chosen; `dataset` is then only for a look."""

    obstacle: str = ""
    bad_cell: tuple[int, int] | None = None  # the first
    bad_text: str = ""
    unfit_text: str = ""
    dataset: Dataset | None = None
    advice: Advice | None = None
    normalize: str = "none"
    points: Floats | None = None
    classes: np.ndarray | None = None
    axes: tuple[str, str] = ("", "")
    pictures: Floats | None = None


def examine(table: Table, choices: Choices) -> Outcome:
    if not choices.inputs:
        has_numbers = any(table.numeric) or table.logical
        return Outcome("Tick a column as input." if has_numbers else "It has no column of numbers.")
    inputs, labels = _names(table, choices.inputs), _names(table, choices.labels)
    outcome = Outcome()
    bad = table.bad_mask([*choices.inputs, *(c for c in choices.labels if table.numeric[c])])
    if bad.any():
        row, column = divmod(int(bad.argmax()), bad.shape[1])
        others = int(bad.any(axis=1).sum()) - 1
        more = f" {others:,} more {'row has' if others == 1 else 'rows have'} bad cells."
        text = table.describe(row, column) + (more if others else "")
        outcome = Outcome(bad_cell=(row, column), bad_text=text)
    try:
        dataset = select(table, inputs, labels, choices.missing)
    except BoardError as error:
        cause = re.sub(r" Correct it.*", "", str(error))
        if choices.missing == "refuse" and cause != str(error):
            outcome = replace(outcome, bad_text=outcome.bad_text or cause)
            cause = "Choose what to do about the bad cells."
        outcome = replace(outcome, obstacle=cause)
        try:
            dataset = select(table, inputs, labels, "skip")
        except BoardError:
            return outcome
    advice = advise(dataset)
    normalize = choices.normalize or advice.normalize
    outcome = replace(outcome, dataset=dataset, advice=advice, normalize=normalize)
    return _with_plot(replace(outcome, unfit_text=_unfit_text(table, inputs, labels)), dataset)


def _unfit_text(table: Table, inputs: tuple[str, ...], labels: tuple[str, ...]) -> str:
    sentences = [
        f'"{name[:40]}" {reason}, {"but it is ticked" if name in inputs else "so it is left out"}.'
        for name, reason in unfit_columns(table).items()
        if name not in labels
    ]
    if (more := len(sentences) - _UNFIT_NAMED) > 1:
        sentences[_UNFIT_NAMED:] = [f"{more:,} more columns are constant or identifiers."]
    return " ".join(sentences)


def _with_plot(outcome: Outcome, dataset: Dataset) -> Outcome:
    if dataset.image_shape:
        shown = np.linspace(0, len(dataset.inputs) - 1, min(len(dataset.inputs), _PICTURES_SHOWN))
        pictures = dataset.inputs[shown.astype(int)].reshape(-1, *dataset.image_shape)
        return replace(outcome, pictures=pictures)
    played = FileSource(normalize=outcome.normalize).rows(Site("", file_rows=Rows(dataset.inputs)))
    assert played is not None
    spread, names = spread_of(played.inputs), dataset.input_names
    points = np.nan_to_num(played.inputs[spread.rows]) / spread.largest
    if len(names) == 1:
        points, axes = np.c_[spread.rows / len(played.inputs), points], ("row", names[0])
    elif len(names) == 2:
        axes = (names[0], names[1])
    else:
        points = np.pad(spread.scores[:, :2], ((0, 0), (0, 1)))[:, :2]
        shares = np.pad(spread.powers / (spread.powers.sum() or 1), (0, 1))
        axes = (f"component 1: {shares[0]:.1%} of the power", f"component 2: {shares[1]:.1%}")
    classes = None
    if dataset.desired is not None:
        targets = dataset.desired[spread.rows]
        kinds, classes = np.unique(targets, axis=0, return_inverse=True)
        classes = classes.reshape(-1) if len(kinds) <= _MOST_CLASSES else None
    return replace(outcome, points=points, classes=classes, axes=axes)


def linked_source(path: Path | str, table: Table, choices: Choices, patch: int) -> FileSource:
    is_every = choices.inputs == every_input(table, choices.labels)
    return FileSource(
        path=path.as_posix() if isinstance(path, Path) else path,
        columns=() if is_every else _names(table, choices.inputs),
        desired_columns=_names(table, choices.labels),
        missing=choices.missing,
        part=table.part if len(table.parts) > 1 else "",
        patch=patch,
    )


def embedded_source(dataset: Dataset) -> Patterns:
    return Patterns(
        patterns=dataset.inputs,
        targets=() if dataset.desired is None else dataset.desired,
        names=() if dataset.image_shape else dataset.input_names,
        target_names=dataset.desired_names,
        image_width=dataset.image_shape[1] if dataset.image_shape else 0,
    )


def put_source(
    board: Breadboard, source: Component, name: str, key: str | None, position: layout.Point | None
) -> str:
    """In place of the source `key`, whose wires and ways of playing it keeps; or as a new block."""
    if key is not None and key in board:
        editing.change_type(board, key, source.type_name)
        played: dict[str, Any] = {
            setting: value
            for setting, value in board[key].settings.items()
            if setting in TableSource.declared and setting != "normalize"
        }
        board.components[key] = source.replace(**played)
        return key
    placed = layout.positions(board)
    key = board.add(board.unused_key("data"), source, label=name)
    board.positions[key] = position or layout.Floor(board, placed).free_spot(
        (0, 0), layout.BLOCK_SIZE
    )
    return key

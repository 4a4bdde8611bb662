"""What a preview should suggest, so that the result shows the data's shape and not its units."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hebbench.data.dataset import Dataset
from hebbench.data.table import Table

_SAMPLED_CELLS = 2_000_000
# Ten times the spread is a hundred times the variance.
_SWAMPING_SPREAD = 10
_ID_NAME = re.compile(
    r"(?i:row|row.?(?:id|no|number)|unnamed: 0|.*#|(?:id|n[°º])[ _.-].*"
    r"|(?:.*[ _.-])?(?:id|idx|no|nr|n[°º]|num|number|num[eé]ro|code)\.?|index|.*nummer)"
    r"|.*[a-z](?:I[dD]|No|Nr|Number)"
)
_ID_DIGITS, _ID_ROWS = 7, 10  # the least that make a nameless column look like serial numbers


@dataclass(frozen=True)
class Advice:
    normalize: str
    """One of "none", "center" and "standardize"."""
    reason: str


def advise(dataset: Dataset) -> Advice:
    """Say whether one column's scale, or else the mean, would swamp what a network learns."""
    inputs = dataset.inputs
    if (count := max(100, _SAMPLED_CELLS // inputs.shape[1])) < len(inputs):
        inputs = inputs[np.random.default_rng(0).integers(len(inputs), size=count)]
    # Only ratios matter, and squares of the raw numbers could overflow.
    inputs = inputs / (np.abs(inputs).max() or 1.0)
    spreads = np.where(np.ptp(inputs, axis=0) > 0, inputs.std(axis=0), 0.0)
    varying = np.sort(spreads[spreads > 0])
    if not len(varying):
        return Advice("none", "Every row is the same, so centring would leave nothing to learn.")

    # Pixels share one unit, however little some of them vary.
    if len(varying) > 1 and dataset.image_shape is None:
        ratio = varying[-1] / np.median(varying[:-1])
        if ratio > _SWAMPING_SPREAD:
            widest = int(spreads.argmax())
            name = dataset.input_names[widest] if dataset.input_names else f"column {widest + 1}"
            return Advice(
                "standardize",
                f'"{name}" varies about {float(f"{ratio:.2g}"):,g} times as widely as a typical '
                "column and would swamp the rest, so standardising puts them all on one scale.",
            )
    offset = np.linalg.norm(inputs.mean(axis=0))
    by_chance = 2 * np.linalg.norm(spreads) / np.sqrt(len(inputs))
    if offset > max(varying[-1] / 2, by_chance):
        return Advice(
            "center",
            "The mean is far from zero, so without centring the weights would be pulled towards "
            "it instead of along the data's spread.",
        )
    return Advice("none", "The mean is near zero and no column swamps the others.")


def unfit_columns(table: Table) -> dict[str, str]:
    """The numeric columns that seem not to measure anything, each with the reason."""
    if table.image_shape or table.rows < 3 or sum(table.numeric) < 2:
        return {}
    found = {}
    for column, name in enumerate(table.names):
        # The first rows clear most columns, which spares a pass over a large table.
        if table.numeric[column] and _is_suspect(table.values[:_ID_ROWS, column], name, column):
            values = table.values[:, column]
            if reason := _why_unfit(values[~np.isnan(values)], name, column):
                found[name] = reason
    return found if len(found) < sum(table.numeric) else {}


def _is_suspect(first: NDArray[np.float64], name: str, column: int) -> bool:
    first = first[~np.isnan(first)]
    may_be_id = column == 0 or _ID_NAME.fullmatch(name) or (first >= 10 ** (_ID_DIGITS - 1)).all()
    return bool(may_be_id or (first == first[:1]).all())


def _why_unfit(values: NDArray[np.float64], name: str, column: int) -> str:
    if len(values) < 3:
        return ""
    least, most = values.min(), values.max()
    if least == most:
        return "is the same in every row"
    if (values != np.round(values)).any():
        return ""
    is_named, distinct = bool(_ID_NAME.fullmatch(name)), len(np.unique(values))
    if (is_named or column == 0) and (np.diff(values) == 1).all():
        return "only counts the rows"
    is_long = least >= 10 ** (_ID_DIGITS - 1) and len(f"{least:.0f}") == len(f"{most:.0f}")
    is_serial = is_long and distinct == len(values) >= _ID_ROWS
    if is_serial or (is_named and distinct > len(values) / 2):
        return "looks like an identifier, not a measurement"
    return ""

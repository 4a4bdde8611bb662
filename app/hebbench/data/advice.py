"""What a preview should suggest, so that the result shows the data's shape and not its units."""

import re
from dataclasses import dataclass

import numpy as np

from hebbench.data.dataset import Dataset
from hebbench.data.table import Table

_SAMPLED_CELLS = 2_000_000
# Ten times the spread is a hundred times the variance.
_SWAMPING_SPREAD = 10
_ID_NAME = re.compile(
    r"(?i:#|id|idx|index|no\.?|nr\.?|row|row.?(?:id|no|number)|unnamed: 0|.*[ _.-]id)|.*[a-z]I[dD]"
)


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


def id_columns(table: Table) -> tuple[str, ...]:
    """The numeric columns that seem to number the rows and not to measure anything."""
    if table.image_shape or table.rows < 3 or sum(table.numeric) < 2:
        return ()
    found = []
    for column, name in enumerate(table.names):
        is_named = bool(_ID_NAME.fullmatch(name))
        if not table.numeric[column] or not (is_named or column == 0):
            continue
        values = table.values[:, column]
        values = values[~np.isnan(values)]
        if len(values) < 3 or (values != np.round(values)).any():
            continue
        if (np.diff(values) == 1).all() or (is_named and len(np.unique(values)) > len(values) / 2):
            found.append(name)
    return tuple(found)

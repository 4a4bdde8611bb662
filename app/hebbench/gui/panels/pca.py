"""A Sanger network around a user's data, with a step size and a schedule worked out from it."""

import math
from typing import NamedTuple

import numpy as np

from hebbench.model.board import Breadboard
from hebbench.model.layout import COLUMN, ROW
from hebbench.model.sections import Claim, Lesson, Step
from hebbench_components.core import Floats, Rows
from hebbench_components.sources.table import TableSource

_SAMPLED_CELLS = 400_000
_JITTER = math.radians(0.5)  # what is left of the weights' rattle at the end
_FOLDS = 15  # of the slowest mode's decay, by e each
_CLOSE = 0.1  # eigenvalues within this share of each other have no direction to speak of
_LEAST_SAMPLES, _MOST_SAMPLES, _MOST_UPDATES = 2_000, 3_000_000, 5e9
_SECONDS = 8

_TEXT = r"""Sanger's rule finds the **principal components** of your data, one row at a time:

$$\Delta w_i = \eta \, y_i \Big( x - \sum_{k \le i} y_k w_k \Big)$$

Each row of weights turns to one direction of greatest variance, and each output $y_i$ says how
far a sample lies along it. The step size was chosen for these data, and shrinks as the run goes on.
"""


class Spread(NamedTuple):
    """The principal components of a sample of the rows."""

    rows: np.ndarray  # which ones
    powers: Floats  # the eigenvalues, in units of the largest entry's square
    scores: Floats  # each sampled row along each component, in units of that entry
    largest: float


def spread_of(inputs: Floats) -> Spread:
    count = min(len(inputs), max(50, min(5000, _SAMPLED_CELLS // inputs.shape[1])))
    rows = np.sort(np.random.default_rng(0).choice(len(inputs), count, replace=False))
    sample = np.nan_to_num(inputs[rows])
    largest = float(np.abs(sample).max()) or 1.0
    directions, lengths, _ = np.linalg.svd(sample / largest, full_matrices=False)
    return Spread(rows, lengths**2 / count, directions * lengths, largest)


class Schedule(NamedTuple):
    step_size: float
    final: float
    samples: int
    distinct: int  # how many of the first components stand apart from their neighbours


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def schedule_for(inputs: Floats, outputs: int) -> Schedule:
    spread = spread_of(inputs)
    powers = np.pad(spread.powers, (0, outputs + 1))
    with np.errstate(all="ignore"):
        longest = float(np.einsum("ij,ij->i", inputs, inputs).max())
    if not (1e-290 < longest < 1e290 and powers[0] > 0):
        return Schedule(0.01, 0.01, _LEAST_SAMPLES, 0)
    # Below 1/max|x|², no row however far out makes an update overshoot.
    step = _rounded(min(0.5 / longest, 0.1 / (powers.sum() * spread.largest**2)))
    rate, found = step * spread.largest**2, min(outputs, int((powers > 1e-9 * powers[0]).sum()))
    own = powers[:found, None]
    gaps = np.maximum(np.abs(own - powers), _CLOSE * own)
    np.fill_diagonal(gaps, np.inf)
    # At a steady step, row i rattles with a variance of η/2 Σ λi λk / |λi − λk|.
    rattle = rate / 2 * (own * powers / gaps).sum(axis=1).max()
    final = _rounded(min(0.05, max(1e-4, _JITTER**2 / max(rattle, 1e-12))))
    wanted = _FOLDS * math.log(1 / final) / (rate * min(gaps.min(), own.min()))
    most = min(_MOST_SAMPLES, _MOST_UPDATES / (outputs * inputs.shape[1]))
    samples = int(_rounded(max(_LEAST_SAMPLES, min(wanted, most))))
    apart = powers[1 : found + 1] < (1 - 2 * _CLOSE) * powers[:found]
    distinct = int(np.argmin([*apart, False])) if wanted <= most else 0
    return Schedule(step, final, samples, distinct)


def usual_outputs(inputs: int, *, pictures: bool) -> int:
    return min(inputs, 8 if pictures else 2)


def build_pca(board: Breadboard, source: str, name: str, outputs: int) -> None:
    """On a board that holds nothing but the source."""
    data = board[source]
    assert isinstance(data, TableSource)
    rows = data.rows(board.require_runnable().sites[source])
    assert rows is not None
    width = rows.inputs.shape[1]
    plan = schedule_for(rows.inputs, outputs)
    board.add("input", "Axon", label="Input x")
    start = min(0.1, _rounded(0.5 / math.sqrt(width)))
    board.add("sanger", "SangerSynapse", label="Sanger", step_size=plan.step_size, spread=start)
    board.add("output", "Axon", label="Components y", size=outputs)
    board.add("schedule", "Scheduler", label="Annealing", final=plan.final, length=plan.samples)
    board.connect(source, "input", "sanger", "output")
    board.connect("schedule -> sanger.step_size")
    for place, key in enumerate((source, "input", "sanger", "output")):
        board.positions[key] = (place * COLUMN, 0)
    board.positions["schedule"] = (COLUMN, ROW)
    _add_probes(board, rows, outputs)
    board.title = board.title or f"PCA of {name}"
    board.pause_at, board.pace = plan.samples, _rounded(plan.samples / _SECONDS)
    if not (board.lesson.text or board.lesson.steps or board.claims):
        _add_lesson(board, source, plan)


def _add_probes(board: Breadboard, rows: Rows, outputs: int) -> None:
    weights, width = "sanger.weights", rows.inputs.shape[1]
    probes: list[tuple[str, str, str, str, dict[str, object]]] = []
    if rows.image_shape:
        probes.append(("pictures", "ImageViewer", "Components", weights, {}))
    elif width > 2:
        probes.append(("loadings", "Hinton", "Components", weights, {}))
    probes.append(("angles", "Scope", "Angles to exact PCA", weights, {"theory": "angles"}))
    if width == 2:
        probes.insert(
            0, ("plane", "ScatterPlot", "Data and weights", weights, {"eigenvectors": True})
        )
    elif outputs > 1:
        probes.insert(0, ("scores", "ScatterPlot", "Scores", "output", {}))
    # Those of the weights come first, so that no wire crosses another.
    order = sorted(probes, key=lambda probe: probe[3] != weights)
    for probe in probes:
        key, kind, label, signal, settings = probe
        board.add(key, kind, label=label, **settings)
        board.connect(signal, key)
        board.positions[key] = ((2 + order.index(probe)) * COLUMN, ROW)


def _add_lesson(board: Breadboard, source: str, plan: Schedule) -> None:
    board.lesson = Lesson(
        text=_TEXT,
        steps=(
            Step("Press **Run**. For your report, export any plot from the menu on its tile."),
            Step("Ask for more components, or fewer.", controls=("output.size",)),
            Step(
                "Change how the data are prepared, or the step size, and start again.",
                controls=(f"{source}.normalize", "sanger.step_size"),
                actions=("reset",),
            ),
        ),
    )
    board.claims = tuple(
        Claim(
            f"Row {number} of the weights ends within 2° of principal component {number}.",
            f"angle(sanger.weights[{number - 1}], eigenvector(sanger, {number})) < 2",
            at=plan.samples,
            unit="°",
        )
        for number in range(1, min(plan.distinct, 2) + 1)
    )

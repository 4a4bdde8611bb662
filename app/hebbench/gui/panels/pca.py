"""A Sanger network around a user's data, with a step size and a schedule worked out from it."""

import math

from hebbench.experiments.step_fitting import rounded
from hebbench.model.board import Breadboard
from hebbench.model.layout import COLUMN, ROW
from hebbench.model.sections import Lesson, Step
from hebbench_components.core import Rows
from hebbench_components.sources.table import TableSource

from ..pca_plan import plan_afresh

_TEXT = r"""Sanger's rule finds the **principal components** of your data, one row at a time:

$$\Delta w_i = \eta \, y_i \Big( x - \sum_{k \le i} y_k w_k \Big)$$

Each row of weights turns to one direction of greatest variance, and each output $y_i$ says how
far a sample lies along it. The step size was chosen for these data, and shrinks as the run goes on.
"""


def usual_outputs(inputs: int, *, pictures: bool) -> int:
    return min(inputs, 8 if pictures else 2)


def build_pca(board: Breadboard, source: str, name: str, outputs: int) -> None:
    """On a board that holds nothing but the source."""
    data = board[source]
    assert isinstance(data, TableSource)
    rows = data.rows(board.require_runnable().sites[source])
    assert rows is not None
    width = rows.inputs.shape[1]
    board.add("input", "Axon", label="Input x")
    start = min(0.1, rounded(0.5 / math.sqrt(width)))
    board.add("sanger", "SangerSynapse", label="Sanger", spread=start)
    board.add("output", "Axon", label="Components y", size=outputs)
    board.add("schedule", "Scheduler", label="Annealing")
    board.connect(source, "input", "sanger", "output")
    board.connect("schedule -> sanger.step_size")
    for place, key in enumerate((source, "input", "sanger", "output")):
        board.positions[key] = (place * COLUMN, 0)
    board.positions["schedule"] = (COLUMN, ROW)
    _add_probes(board, rows, outputs)
    board.title = board.title or f"PCA of {name}"
    has_lesson = board.lesson.text or board.lesson.steps or board.claims
    plan_afresh(board, with_claims=not has_lesson)
    if not has_lesson:
        _add_lesson(board, source)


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


def _add_lesson(board: Breadboard, source: str) -> None:
    board.lesson = Lesson(
        text=_TEXT,
        steps=(
            Step("Press **Run**. For your report, export any plot from the menu on its tile."),
            Step("Ask for more components, or fewer.", controls=("output.size",)),
            Step(
                "Change how the data are prepared, or the step size and then Reset.",
                controls=(f"{source}.normalize", "sanger.step_size"),
                actions=("reset",),
            ),
        ),
    )

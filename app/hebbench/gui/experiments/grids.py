"""A sweep of one or two parameters while it runs: a figure for each cell and seed."""

import contextlib
import math
from collections.abc import Generator, Sequence
from typing import Any

import numpy as np

from hebbench.engine.simulation import Simulation
from hebbench.experiments.cancelling import Check
from hebbench.experiments.ensembles import band_of
from hebbench.experiments.plans import Plan, Run, with_settings
from hebbench.experiments.stability import Limit, step_limits
from hebbench.experiments.suggestions import figure_of, measures_for, samples_read
from hebbench.experiments.sweeps import Sweep
from hebbench.model.board import Breadboard
from hebbench.model.sections import Experiment
from hebbench_components.core import BoardError, Floats

from ..probes.axes import extent
from ..probes.view import Numbers
from .studies import Member, Study

_MOST_ROWS_WITH_LIMITS = 12
_MOST_LINEAR_RATIO = 1e6


def is_numeric(values: Sequence[Any]) -> bool:
    return all(isinstance(v, int | float) and not isinstance(v, bool) for v in values)


def in_ratios(values: Sequence[Any]) -> bool:
    """Whether these numbers lie more evenly on a logarithmic axis than on a linear one."""
    if len(values) < 3 or not is_numeric(values) or min(values) <= 0 <= max(values):
        return False
    sizes = np.sort(np.abs(values).astype(float))
    with np.errstate(all="ignore"):
        linear, log = (np.diff(v).max() / np.ptp(v) for v in (sizes, np.log(sizes)))
    return bool(log < linear)


class Axis:
    """One varied parameter. `places` ascend: the numbers, their sizes if all are negative, or
    0, 1, 2 ... for words.
    """

    def __init__(self, target: str, values: Sequence[Any]) -> None:
        self.target, self.numeric, self.log = target, is_numeric(values), in_ratios(values)
        self.sign = -1 if self.numeric and min(values, default=0) < 0 >= max(values) else 1
        self.values = sorted(set(values), reverse=self.sign < 0) if self.numeric else list(values)
        places = self.values if self.numeric else range(len(values))
        self.places: Floats = self.sign * np.array(places, dtype=float)

    def __len__(self) -> int:
        return len(self.values)


class GridStudy(Study):
    """`figures`, `finished` and `diverged` are columns x rows x seeds. A step size runs across."""

    def __init__(self, board: Breadboard, experiment: Experiment) -> None:
        super().__init__(board, experiment)
        if not 1 <= len(experiment.vary) <= 2:
            raise BoardError("Choose one or two parameters to vary. 'hebbench sweep' takes more.")
        targets = sorted(experiment.vary, key=lambda target: not target.endswith(".step_size"))
        self.axes = [Axis(target, experiment.vary[target]) for target in targets]
        start = with_settings(board, experiment.set)
        if not (text := experiment.measure or next(iter(measures_for(start)), "")):
            raise BoardError("Type a measure, such as norm(output).")
        self.name, expression = figure_of(start, text)
        vary = {axis.target: axis.values for axis in self.axes}
        self._plan = Plan(start, vary, experiment.seeds, experiment.samples)
        self._sweep = Sweep(self._plan, {"figure": expression})
        self.read = samples_read(self._plan.board, expression)
        shape = (len(self.axes[0]), math.prod(map(len, self.axes[1:])), experiment.seeds)
        self.figures = np.full(shape, np.nan)
        self.finished, self.diverged = np.zeros(shape, dtype=bool), np.zeros(shape, dtype=bool)
        self.limits: dict[int, tuple[Limit, ...]] = {}  # on the step size, by row
        self._several = False
        self.summarise()

    @property
    def label(self) -> str:
        return f"{self.name}, largest entry" if self._several else self.name

    @property
    def caption(self) -> str:
        """Which samples a lesson's measure was taken from, since its name need not say."""
        return f"measured on {self.read}" if self.read else ""

    @property
    def log(self) -> bool:
        """As asked, or where a linear axis would flatten all but the largest figure."""
        low, high = extent([self.band.median]) or (1.0, 1.0)
        return self.experiment.log or 0 < low < high / _MOST_LINEAR_RATIO

    @property
    def outcomes(self) -> tuple[int, int, int]:
        return int(self.finished.sum()), int(self.diverged.sum()), self.finished.size

    def member(self, column: int, row: int, turn: int) -> Member:
        index = int(np.ravel_multi_index((column, row, turn), self.figures.shape))
        settings, seed = self._plan.run(index)
        return Member(Run(self.experiment.set | settings, seed), self.experiment.samples)

    def typical(self, column: int, row: int) -> int:
        """The turn of a cell's seed nearest its median; or one that diverged, if half did."""
        diverged = self.diverged[column, row]
        if 2 * diverged.sum() >= self.finished[column, row].sum():
            return int(diverged.argmax())
        with np.errstate(all="ignore"):
            gaps = np.abs(self.figures[column, row] - self.band.median[column, row])
        return int(np.where(np.isnan(gaps), np.inf, gaps).argmin())

    def filling(self, check: Check) -> Generator[None, None, None]:
        with contextlib.closing(self._sweep.batches(check=check)) as batches:
            for runs, rows in batches:
                places = slice(runs.start, runs.stop)
                self.figures.flat[places] = [self._number(row["figure"]) for row in rows]
                self.diverged.flat[places] = [row["diverged"] for row in rows]
                self.finished.flat[places] = True
                yield
        key, _, name = self.axes[0].target.partition(".")
        count = self.figures.shape[1] if name == "step_size" else 0
        for row in np.linspace(0, count - 1, min(count, _MOST_ROWS_WITH_LIMITS)).round():
            run = self.member(len(self.figures) // 2, int(row), 0).run
            with contextlib.suppress(BoardError):  # it does not learn by a rule
                marks = step_limits(Simulation(self.board_of(run)), key, check).marks
                self.limits = self.limits | {int(row): marks}
                yield

    def _number(self, figure: Any) -> float:
        self._several |= isinstance(figure, list)
        return float(np.array(figure, dtype=float).max())

    def summarise(self) -> None:
        self.band = band_of(np.moveaxis(self.figures, 2, 0))

    def table(self) -> Numbers:
        def row(index: int) -> list[object]:
            (settings, seed), figure = self._plan.run(index), float(self.figures.flat[index])
            diverged = bool(self.diverged.flat[index])
            return [*settings.values(), seed, diverged, None if math.isnan(figure) else figure]

        label = f"{self.label} [{self.read}]" if self.read else self.label
        header = [*self._plan.vary, "seed", "diverged", label]
        return Numbers(header, map(row, np.flatnonzero(self.finished).tolist()))

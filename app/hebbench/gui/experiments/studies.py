"""A board's experiment while it runs: what is finished so far, ready to be drawn.

One thread calls `filling` and `summarise`; another may read the results at any time.
"""

import contextlib
import itertools
import time
from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from hebbench.engine.simulation import Simulation
from hebbench.experiments.averaged import averaged_path
from hebbench.experiments.cancelling import Check
from hebbench.experiments.ensembles import MAX_CHANNELS, Band, Ensemble, race
from hebbench.experiments.plans import Run, with_settings
from hebbench.experiments.suggestions import curve_of
from hebbench.experiments.sweeps import synapses_of
from hebbench.model.board import Breadboard
from hebbench.model.sections import Experiment
from hebbench_components.core import BoardError, Floats
from hebbench_components.probes.plots import ScatterPlot

from ..probes.view import Numbers
from .quantities import Quantity, quantities_of

_PATH_SECONDS = 1.0
_MOST_POINTS = 600  # of the data behind a swarm


class Member(NamedTuple):
    """One run of a study, at one sample."""

    run: Run
    sample: int


class Study(ABC):
    def __init__(self, board: Breadboard, experiment: Experiment) -> None:
        self.board, self.experiment = board, experiment

    @property
    @abstractmethod
    def outcomes(self) -> tuple[int, int, int]:
        """How many runs have finished, how many of those diverged, and how many are planned."""

    @abstractmethod
    def filling(self, check: Check) -> Generator[None, None, None]:
        """Make the runs, then add the theory. It yields whenever there is more to show."""

    @abstractmethod
    def summarise(self) -> None:
        """Bring the medians and bands up to date."""

    @abstractmethod
    def table(self) -> Numbers: ...

    def board_of(self, run: Run) -> Breadboard:
        """The board whose simulation is that very run."""
        board = with_settings(self.board, run.settings)
        board.seed = run.seed
        return board


class Series(NamedTuple):
    """One channel of one expression of one ensemble."""

    name: str
    ensemble: Ensemble
    expression: int
    channel: int

    @property
    def curves(self) -> Floats:
        """Members x times."""
        return self.ensemble.curves[self.expression][..., self.channel]


class Plane:
    """Where a scatter plot puts a synapse's weights. It is the first member's for all."""

    def __init__(self, board: Breadboard, key: str, scatter: ScatterPlot) -> None:
        self.key, self.unit_circle = key, scatter.unit_circle
        theory = Simulation(board).theory(key)
        across, up, size = scatter.horizontal, scatter.vertical, theory.rows.shape[1]
        if max(across, up) > size:
            raise BoardError(f"{key} has only {size} inputs.")
        principal = scatter.plane == "principal"
        self.basis = (theory.spectrum.vectors if principal else np.eye(size))[[across - 1, up - 1]]
        self.labels = [f"w · e{k}" if principal else f"weight {k}" for k in (across, up)]
        self.data = theory.rows[:_MOST_POINTS] @ self.basis.T
        self.e1 = None if theory.caveat else self.basis @ theory.spectrum.vectors[0]
        self.rows = min(board.analysis().size(key, "output") or 1, MAX_CHANNELS // 2)
        self.expression = f"{key}.weights[:{self.rows}] @ {_BASIS}.T"
        self.paths: list[Floats] = []  # averaged, each as times x rows x 2


_BASIS = "plane_of_the_swarm"


def _plane_of(board: Breadboard) -> Plane | None:
    synapses = synapses_of(board)
    for wire in board.wires:
        if isinstance(scatter := board[wire.target], ScatterPlot) and wire.source in synapses:
            with contextlib.suppress(BoardError):
                return Plane(board, wire.source, scatter)
    return None


class CurveStudy(Study):
    """An ensemble or a race. Each of `plots` is a quantity with its series."""

    def __init__(self, board: Breadboard, experiment: Experiment) -> None:
        super().__init__(board, experiment)
        self.plane: Plane | None = None
        self.plots: list[tuple[Quantity, list[Series]]] = []
        self.ensembles = self._race() if experiment.kind == "race" else [self._ensemble()]
        self.bands: dict[Series, Band] = {}
        self.times = self.ensembles[0].times

    def _race(self) -> list[Ensemble]:
        experiment = self.experiment
        ensembles = race(self.board, experiment)
        series = [
            each
            for racer, ensemble in zip(experiment.racers, ensembles, strict=True)
            for each in _series(racer.label, ensemble, 0)
        ]
        title = curve_of(self.board, experiment.measure).name
        self.plots = [(Quantity(title, [], experiment.log), series)]
        return ensembles

    def _ensemble(self) -> Ensemble:
        experiment = self.experiment
        board = with_settings(self.board, experiment.set)
        board.require_runnable()
        self.plane = _plane_of(board)
        quantities = quantities_of(board, experiment)
        texts = [f"abs({text})" if q.log else text for q in quantities for _, text in q.parts]
        texts += [self.plane.expression] if self.plane else []
        constants = {_BASIS: self.plane.basis} if self.plane else {}
        spans = enumerate(q.smoothing for q in quantities for _ in q.parts)
        smoothing = {place: span for place, span in spans if span > 1}
        ensemble = Ensemble(
            self.board,
            texts,
            experiment.seeds,
            experiment.samples,
            experiment.set,
            constants,
            smoothing=smoothing,
        )
        places = itertools.count()
        for quantity in quantities:
            parts = [(part.name, next(places)) for part in quantity.parts]
            series = [each for name, place in parts for each in _series(name, ensemble, place)]
            for place, name in enumerate(quantity.names[: ensemble.curves[parts[0][1]].shape[-1]]):
                series[place] = series[place]._replace(name=name)
            self.plots.append((quantity, series[:MAX_CHANNELS]))
        return ensemble

    @property
    def tips(self) -> Floats:
        """The swarm, as members x times x rows x 2."""
        curves = self.ensembles[0].curves[-1]
        return curves.reshape(*curves.shape[:2], -1, 2)

    @property
    def outcomes(self) -> tuple[int, int, int]:
        return (
            sum(int(ensemble.finished.sum()) for ensemble in self.ensembles),
            sum(int(ensemble.diverged.sum()) for ensemble in self.ensembles),
            sum(ensemble.plan.count for ensemble in self.ensembles),
        )

    def filling(self, check: Check) -> Generator[None, None, None]:
        for ensemble in self.ensembles:
            with contextlib.closing(ensemble.filling(check=check)) as batches:
                for _ in batches:
                    yield
        if plane := self.plane:
            deadline = time.monotonic() + _PATH_SECONDS
            for index in self._from_both_sides():
                simulation = Simulation(self.board_of(self.ensembles[0].member(index)))
                with contextlib.suppress(BoardError):  # not every rule can be averaged
                    path = averaged_path(simulation, plane.key, self.experiment.samples, check)
                    plane.paths.append(path.at(self.times)[:, : plane.rows] @ plane.basis.T)
                    yield
                if time.monotonic() > deadline:
                    break

    def _from_both_sides(self) -> list[int]:
        """A few members that end near the first, and as many that end opposite."""
        tips = self.tips
        with np.errstate(all="ignore"):
            opposite = tips[:, -1, 0] @ tips[0, -1, 0] < 0
        each = 2 if tips.shape[2] == 1 else 1
        return [int(k) for side in (~opposite, opposite) for k in np.flatnonzero(side)[:each]]

    def summarise(self) -> None:
        self.bands = {
            each: each.ensemble.band(each.expression, each.channel)
            for _, series in self.plots
            for each in series
        }

    def table(self) -> Numbers:
        header, columns = ["sample"], [self.times.tolist()]
        for quantity, series in self.plots:
            for each in series:
                name = f"{quantity.title}: {each.name}".removesuffix(": median")
                header += [f"{name}, {part}" for part in ("10%", "median", "90%")]
                for part in self.bands[each]:
                    columns.append([None if np.isnan(v) else v for v in part.tolist()])
        return Numbers(header, zip(*columns, strict=True))


def _series(name: str, ensemble: Ensemble, expression: int) -> list[Series]:
    count = ensemble.curves[expression].shape[-1]
    joint = ", entry " if name[-1:].isdigit() else " "
    names = [name] if count == 1 else [f"{name}{joint}{k + 1}" for k in range(count)]
    return [Series(each, ensemble, expression, k) for k, each in enumerate(names)]

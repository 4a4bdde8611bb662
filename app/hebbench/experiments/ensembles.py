"""Curves over time from many seeds: ensembles, and races between rules."""

import contextlib
import math
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbench.engine.reseeding import Spectra
from hebbench.engine.simulation import Constants
from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes, Experiment, Racer
from hebbench_components.core import BoardError, Diverged, Floats

from .batches import Trial, in_batches, play_batch
from .cancelling import Check, carry_on
from .plans import Plan, Run, with_settings
from .suggestions import curve_of

POINTS = 250  # along a curve
MAX_CHANNELS = 8  # kept of each expression
MAX_NUMBERS = 20_000_000
BAND = (10, 90)  # percentiles


class Band(NamedTuple):
    low: Floats
    median: Floats
    high: Floats


def band_of(members: Floats) -> Band:
    """The median, and the middle 80%, of the finite values along the first axis."""
    # numpy's nanpercentile loops in Python over the other axes, which is too slow to draw live.
    ranked = np.sort(np.where(np.isfinite(members), members, np.nan), axis=0)
    last = np.maximum(np.isfinite(ranked).sum(axis=0) - 1, 0)
    places = np.multiply.outer(np.array([BAND[0], 50, BAND[1]]) / 100, last)
    below, above = (
        np.take_along_axis(ranked, nearest(places).astype(int), axis=0)
        for nearest in (np.floor, np.ceil)
    )
    return Band(*(below * (1 - places % 1) + above * (places % 1)))


class Ensemble:
    """One board from many seeds. `curves[k]` is expression k, as members x times x channels.

    It is NaN for a member that is not `finished`, and from where a member has `diverged`.
    `smoothing` gives, by k, over how many of the latest samples to average.
    """

    def __init__(
        self,
        board: Breadboard,
        expressions: Sequence[str],
        seeds: int,
        samples: int,
        settings: Changes | None = None,
        constants: Constants | None = None,
        *,
        smoothing: Mapping[int, int] | None = None,
        spectra: Spectra | None = None,
    ) -> None:
        self._constants = dict(constants or {})
        self.settings, self.expressions = dict(settings or {}), list(expressions)
        try:
            board = with_settings(board, self.settings)
        except BoardError as error:
            raise board.error(error) from None
        self.plan = Plan(board, None, seeds, samples, spectra)
        stride = max(1, math.ceil(samples / POINTS))
        self.times = np.array([*range(0, samples, stride), samples], dtype=np.int64)
        (self.shapes,) = play_batch(self._shapes, self.plan, range(1))
        widths = [min(math.prod(shape), MAX_CHANNELS) for shape in self.shapes]
        if (most := MAX_NUMBERS // (len(self.times) * max(1, sum(widths)))) < seeds:
            raise BoardError(f"the curves of at most {most:,} seeds can be kept. Sweep for more.")
        self.curves = [np.full((seeds, len(self.times), width), np.nan) for width in widths]
        self.finished = np.zeros(seeds, dtype=bool)
        self.diverged = np.zeros(seeds, dtype=bool)
        self._recorder = _Recorder(
            self.expressions, self._constants, stride, self.times, widths, dict(smoothing or {})
        )

    def _shapes(self, trial: Trial) -> list[tuple[int, ...]]:
        return [np.shape(trial.value(text, self._constants)) for text in self.expressions]

    def member(self, index: int) -> Run:
        return Run(self.settings, self.plan.seeds[index])

    def filling(self, check: Check = carry_on) -> Generator[int, None, None]:
        """Make the runs, and give the count of each batch once it is stored."""
        batches = in_batches(self._recorder, self.plan, check=check)
        with contextlib.closing(batches):
            for runs, results in batches:
                for index, (recorded, diverged) in zip(runs, results, strict=True):
                    for curves, curve in zip(self.curves, recorded, strict=True):
                        curves[index] = curve
                    self.diverged[index], self.finished[index] = diverged, True
                yield len(runs)

    def band(self, expression: int = 0, channel: int | slice = slice(None)) -> Band:
        return band_of(self.curves[expression][:, :, channel])


@dataclass(frozen=True)
class _Recorder:
    expressions: list[str]
    constants: Constants
    stride: int
    times: NDArray[np.int64]
    widths: list[int]
    smoothing: dict[int, int]

    def __call__(self, trial: Trial) -> tuple[list[Floats], bool]:
        curves = [np.full((len(self.times), width), np.nan) for width in self.widths]
        plain = [k for k in range(len(curves)) if k not in self.smoothing]
        diverged = False
        for read, places in ((self._pick, plain), (self._average, [*self.smoothing])):
            try:
                if places:
                    read(trial, {k: curves[k] for k in places})
            except Diverged:
                diverged = True
        return curves, diverged

    def _pick(self, trial: Trial, curves: dict[int, Floats]) -> None:
        texts, last, filled = [self.expressions[k] for k in curves], int(self.times[-1]), 0
        for values in trial.scan_every(texts, self.stride, last + 1, self.constants):
            trial.check()
            for curve, value in zip(curves.values(), values, strict=False):
                curve[filled : filled + len(value)] = _channels(value, curve)
            filled += len(values[0]) if values else 0
        if last % self.stride:
            (block,) = trial.scan(texts, last, last + 1, self.constants)
            for curve, value in zip(curves.values(), block.values, strict=True):
                curve[-1:] = _channels(value, curve)

    def _average(self, trial: Trial, curves: dict[int, Floats]) -> None:
        """Not by a running sum, which would drown the small end of a learning curve."""
        texts, stops = [self.expressions[k] for k in curves], self.times + 1
        sums = {k: np.zeros_like(curve) for k, curve in curves.items()}
        for block in trial.scan(texts, 0, int(stops[-1]), self.constants):
            trial.check()
            for (k, curve), value in zip(curves.items(), block.values, strict=True):
                starts = np.maximum(stops - self.smoothing[k], 0)
                inside = np.flatnonzero((starts < block.stop) & (stops > block.first))
                edges = np.c_[starts, stops][inside].clip(block.first, block.stop) - block.first
                padded = np.vstack([_channels(value, curve), curve[:1]])  # for the last edge
                with np.errstate(all="ignore"):
                    sums[k][inside] += np.add.reduceat(padded, edges.ravel())[::2]
                whole = stops <= block.stop
                curve[whole] = (sums[k] / (stops - starts)[:, None])[whole]


def _channels(values: Floats, curve: Floats) -> Floats:
    """A row for each sample, with as many entries as the curve keeps."""
    return values.reshape(len(values), math.prod(values.shape[1:]))[:, : curve.shape[1]]


def race(board: Breadboard, experiment: Experiment) -> list[Ensemble]:
    """An ensemble for each racer, not yet run.

    Draws depend only on the seed and a component's key, so the racers of one seed see the same
    samples and start from the same weights.
    """
    if not experiment.racers:
        raise BoardError("a race needs racers: choose the rules to compare.")
    spectra = Spectra()

    def entered(racer: Racer) -> Ensemble:
        if not (measure := racer.measure or experiment.measure):
            raise BoardError("a race needs a measure to plot.")
        try:
            settings, text = experiment.set | racer.set, curve_of(board, measure).expression
            return Ensemble(
                board, [text], experiment.seeds, experiment.samples, settings, spectra=spectra
            )
        except BoardError as error:
            cause = str(error).removeprefix(f"{board.origin}: ")
            raise board.error(f"{racer.label}: {cause}") from None

    return [entered(racer) for racer in experiment.racers]

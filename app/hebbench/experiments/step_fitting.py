"""Step sizes that suit a signal, whatever its units: steady ones, and annealed ones."""

import math
from typing import NamedTuple

import numpy as np

from hebbench_components.core import Floats

_SAMPLED_CELLS, _QUICK_CELLS = 400_000, 60_000
_JITTER = math.radians(0.5)  # what is left of the weights' rattle at the end
_SWAY = math.radians(1.0)  # to and fro in each epoch, if the rows come in a fixed order
_FOLDS = 15  # of the slowest mode's decay, by e each
_SEEN_FOLDS = 7  # as many as the eye can follow
_LEAST_FOLD = 100  # samples
_CLOSE = 0.1  # eigenvalues within this share of each other have no direction to speak of
_CLOSE_IF_EXACT = 0.015  # when they come from all the rows, a schedule can part closer ones
_NOTHING = 1e-9  # of the largest eigenvalue
_LEAST_SAMPLES, _MOST_SAMPLES, _MOST_UPDATES = 2_000, 3_000_000, 5e9


class Spread(NamedTuple):
    """The principal components of a sample of the rows."""

    rows: np.ndarray  # which ones
    powers: Floats  # the eigenvalues, in units of the largest entry's square
    scores: Floats  # each sampled row along each component, in units of that entry
    largest: float


def spread_of(inputs: Floats, cells: int = _SAMPLED_CELLS) -> Spread:
    count = min(len(inputs), max(50, min(5000, cells // inputs.shape[1])))
    rows = np.sort(np.random.default_rng(0).choice(len(inputs), count, replace=False))
    sample = np.nan_to_num(inputs[rows])
    largest = float(np.abs(sample).max()) or 1.0
    sample /= largest
    # The smaller of the two products has all the eigenvalues, and is far quicker than an SVD.
    is_tall = count >= sample.shape[1]
    squares, vectors = np.linalg.eigh(sample.T @ sample if is_tall else sample @ sample.T)
    squares, vectors = squares[::-1].clip(0), vectors[:, ::-1]
    scores = sample @ vectors if is_tall else vectors * np.sqrt(squares)
    return Spread(rows, squares / count, scores, largest)


def rounded(value: float) -> float:
    return float(f"{value:.2g}")


class _Modes(NamedTuple):
    """How rows of weights settle on the components. Rates are steps times `unit`."""

    spread: Spread
    unit: float
    safe: float  # a step with which no row, however far out, makes an update overshoot
    powers: Floats
    speeds: Floats  # of each row's slowest mode, at a rate of 1
    rattle: float  # the variance of the worst row's direction, at a rate of 1


def _modes_of(inputs: Floats, spread: Spread, outputs: int, close: float) -> _Modes | None:
    with np.errstate(all="ignore"):
        longest = float(np.einsum("ij,ij->i", inputs, inputs).max())
    if not 1e-290 < longest < 1e290:
        return None
    powers, unit = np.pad(spread.powers, (0, outputs + 1)), spread.largest**2
    if not powers[0] > 0:
        return None
    safe = rounded(min(0.5 / longest, 0.1 / (powers.sum() * unit)))
    own = powers[: min(outputs, int((powers > _NOTHING * powers[0]).sum())), None]
    gaps = np.maximum(np.abs(own - powers), close * own)
    np.fill_diagonal(gaps, np.inf)
    # At a steady step, row i rattles with a variance of η/2 Σ λi λk / |λi − λk|.
    rattle = float((own * powers / gaps).sum(axis=1).max() / 2)
    return _Modes(spread, unit, safe, powers, np.minimum(gaps.min(axis=1), own[:, 0]), rattle)


class Schedule(NamedTuple):
    step_size: float
    final: float
    samples: int
    rank: int = 0  # the directions in which the data vary
    settled: int = 0  # how many of the first rows have time to come to rest
    ties: tuple[tuple[int, int], ...] = ()  # the first and last of components that are alike


def schedule_for(inputs: Floats, spread: Spread, outputs: int) -> Schedule:
    is_whole = len(spread.rows) == len(inputs)
    close = _CLOSE_IF_EXACT if is_whole else _CLOSE
    if (modes := _modes_of(inputs, spread, outputs, close)) is None:
        return Schedule(0.01, 0.01, _LEAST_SAMPLES)
    rate, powers = modes.safe * modes.unit, modes.powers
    final = rounded(min(0.05, max(1e-4, _JITTER**2 / max(rate * modes.rattle, 1e-12))))
    wanted = _FOLDS * math.log(1 / final) / (rate * np.minimum.accumulate(modes.speeds))
    most = min(_MOST_SAMPLES, _MOST_UPDATES / (outputs * inputs.shape[1]))
    samples = int(rounded(max(_LEAST_SAMPLES, min(wanted[-1], most))))
    settled = int((wanted * _SEEN_FOLDS / _FOLDS <= samples).sum())
    seen = int((powers > _NOTHING * powers[0]).sum())
    is_like_next = powers[1:seen] > (1 - 2 * close) * powers[: seen - 1]
    edges = np.flatnonzero(np.diff(np.r_[False, is_like_next, False])) + 1
    ties = tuple((first, last) for first, last in edges.reshape(-1, 2).tolist())
    return Schedule(
        modes.safe, final, samples, seen if is_whole else inputs.shape[1], settled, ties
    )


class Fit(NamedTuple):
    safe: float  # as large as is stable: for a rule that descends an error, or to anneal from
    steady: float  # small enough for the weights to come to rest on the principal axes
    first: float  # the samples that the first row then takes to get there
    last: float  # and the slowest


def fit_for(inputs: Floats, outputs: int, *, in_order: bool) -> Fit | None:
    """None for a signal that is always zero, or too large to square. It reads only a few rows
    closely, so it takes milliseconds.
    """
    if (modes := _modes_of(inputs, spread_of(inputs, _QUICK_CELLS), outputs, _CLOSE)) is None:
        return None
    rates = [modes.safe * modes.unit, 1 / (_LEAST_FOLD * modes.powers[0])]
    # Better to rattle than to stand still.
    slowest = _SEEN_FOLDS / (_MOST_SAMPLES * modes.speeds[0])
    rates.append(max(slowest, _JITTER**2 / max(modes.rattle, 1e-300)))
    if in_order:
        rates.append(_SWAY / max(_sway(modes, len(inputs)), 1e-300))
    rate = min(rates)
    samples = _SEEN_FOLDS / (rate * modes.speeds)
    return Fit(modes.safe, rounded(rate / modes.unit), float(samples[0]), float(samples.max()))


def _sway(modes: _Modes, count: int) -> float:
    """A stretch of like rows, as in a sorted file, turns row i towards axis k by η Σ yi yk."""
    scores, worst = modes.spread.scores, 0.0
    for row in range(min(len(modes.speeds), 8)):
        pushes = scores[:, [row]] * np.delete(scores, row, axis=1)
        turns = np.cumsum(pushes, axis=0)
        sway = float(np.linalg.norm(turns - turns.mean(axis=0), axis=1).max())
        # What chance explains is rattle. The rest is a trend, which the rows between share.
        trend = max(0.0, sway - float(np.linalg.norm(pushes)))
        worst = max(worst, sway + trend * (count / len(scores) - 1))
    return worst

"""Roughly how long one run takes on a modest laptop. It is reckoned, not timed, so that a board
gets the same defaults everywhere.
"""

import re
from collections.abc import Iterable

from hebbench.engine.observing import feed_of, random_samples
from hebbench.model.board import Breadboard
from hebbench_components.core.expressions import THEORY

from .sweeps import synapses_of

# Seconds, fitted to the lessons.
_RUN, _PHASE = 3e-3, 4e-3
_BLOCK, _VALUE, _WEIGHT = 1e-8, 2e-8, 7e-10  # for each sample
_THEORY_ROW = 2e-7

_NEEDS_THEORY = re.compile(rf"\b({'|'.join(THEORY)})\s*\(")


def needs_theory(expressions: Iterable[str]) -> bool:
    return any(map(_NEEDS_THEORY.search, expressions))


def seconds_per_run(board: Breadboard, samples: int, *, with_theory: bool) -> float:
    """Theory on fresh random data is drawn anew for each seed, and can outweigh the run."""
    analysis, synapses = board.analysis(), synapses_of(board)

    def per_sample(keys: Iterable[str]) -> float:
        total = 0.0
        for key in keys:
            inputs, outputs = (analysis.size(key, port) or 1 for port in ("input", "output"))
            total += _BLOCK + outputs * (_VALUE + _WEIGHT * inputs * (key in synapses))
        return total

    def theory(key: str) -> float:
        feed, width = feed_of(analysis, [f"{key}.input"]), analysis.size(key, "input") or 1
        rows = feed.epoch if feed.exact else random_samples(width)
        return rows * (_THEORY_ROW + per_sample(feed.keys) + _WEIGHT * width**2)

    run = _RUN + _PHASE * len(board.acting_phases) + samples * per_sample(analysis.order)
    return run + max(map(theory, synapses if with_theory else ()), default=0.0)

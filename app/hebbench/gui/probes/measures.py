"""The scope's theory: measures of a synapse's weights, and what its input predicts for them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hebbench.engine.simulation import Simulation
from hebbench_components.core import BoardError, Component, Floats
from hebbench_components.core.expressions import Spectrum

from .figures import subscript
from .plotting import Level

_MOST = 8
_UNIT_LENGTH = ("OjaSynapse", "SangerSynapse", "NormalizedHebbSynapse", "ApexSynapse")


class Measure(NamedTuple):
    expression: str
    names: Sequence[str]
    axis_label: str
    levels: Sequence[Level] = ()
    # The same for the averaged weights, from samples x outputs x inputs to samples x curves.
    averaged: Callable[[Floats], Floats] | None = None


def spectrum(simulation: Simulation, key: str) -> Spectrum:
    """Of the signal that enters a synapse; a BoardError if that has no fixed correlation."""
    theory = simulation.theory(key)
    if theory.caveat:
        raise BoardError(f"Theory does not apply: {theory.caveat}")
    return theory.spectrum


def _numbered(pattern: str, count: int) -> list[str]:
    return [pattern.replace("#", subscript(k + 1)) for k in range(count)]


def norm(key: str, synapse: Component, outputs: int) -> Measure:
    count = min(outputs, 2 * _MOST)
    names = _numbered("|w#|", count) if outputs > 1 else ["|w|"]
    levels = [Level(1.0)] if synapse.type_name in _UNIT_LENGTH else []
    return Measure(f"row_norms({key}.weights[:{count}])", names, "length of w", levels)


def _angles(key: str, theory: Spectrum, outputs: int) -> Measure:
    if outputs == 1:
        count = min(len(theory.values), 5)
        weights, names = f"{key}.weights", _numbered("to e#", count)
    else:
        count = min(outputs, len(theory.values), _MOST)
        weights, names = f"{key}.weights[:{count}]", _numbered("w# to e#", count)
    return Measure(f"angle({weights}, eigenvectors({key}, {count}))", names, "angle (degrees)")


def _variance(key: str, theory: Spectrum, outputs: int) -> Measure:
    count = min(outputs, _MOST)
    weights, values = f"{key}.weights[:{count}]", theory.values[:count]
    names = _numbered("λ#", count)
    levels = [Level(float(value), names[k], k) for k, value in enumerate(values)]
    expression = f"dot({weights} @ correlation({key}), {weights})"
    return Measure(expression, _numbered("y#", count), "variance of y", levels)


def _modes(key: str, theory: Spectrum, outputs: int) -> Measure:
    vectors = theory.vectors[:_MOST]
    return Measure(
        f"{key}.weights[0] @ eigenvectors({key}, {len(vectors)}).T",
        _numbered("θ#", len(vectors)),
        "mode θₖ = eₖ·w",
        averaged=lambda w: w[:, 0] @ vectors.T,
    )


def _lyapunov(key: str, theory: Spectrum, outputs: int) -> Measure:
    return Measure(
        f"(dot({key}.weights[0], eigenvector({key}, 1)) ** 2 - 1) ** 2",
        ["V"],
        "V = (θ₁² − 1)²",
        [Level(0.0)],
        lambda w: ((w[:, 0] @ theory.vectors[:1].T) ** 2 - 1) ** 2,
    )


def _reconstruction(key: str, theory: Spectrum, outputs: int) -> Measure:
    # E|x - WᵀWx|² = tr R - tr(W R Wᵀ (2I - W Wᵀ)), which needs no matrix as large as R per sample.
    w, r = f"{key}.weights", f"correlation({key})"
    kept = f"sum(({w} @ {r} @ {w}.T) * (2 * identity({outputs}) - {w} @ {w}.T))"
    discarded = Level(float(np.sum(theory.values[outputs:])), "sum of discarded λ")
    expression = f"sum(eigenvalues({key})) - {kept}"
    return Measure(expression, ["error"], "reconstruction error", [discarded])


OF_SPECTRUM: dict[str, Callable[[str, Spectrum, int], Measure]] = {
    "angles": _angles,
    "variance": _variance,
    "modes": _modes,
    "lyapunov": _lyapunov,
    "reconstruction": _reconstruction,
}

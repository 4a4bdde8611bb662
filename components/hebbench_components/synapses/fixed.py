"""Weights worked out in one go from the data, to set beside those that are learned."""

import math
from collections.abc import Mapping

import numpy as np

from ..core import INPUT, BoardError, Choice, Floats, Port, Site
from ..core.linear_algebra import cosine_basis, spectrum_of
from .base import Synapse

MAX_INPUTS = 3_000
_EQUATIONS = {
    "pca": r"w_i = e_i, \quad R \, e_i = \lambda_i e_i",
    "dct": r"w_{ij} \propto \cos(\pi k_i (j + 1/2) / N)",
    "dct-2d": r"w_{i} \propto \cos(\pi k_i (r + 1/2) / N) \, \cos(\pi l_i (c + 1/2) / N)",
    "gram-schmidt": r"W = V X^{+}",
    "pseudo-inverse": r"W = D X^{+}",
}


def _orthonormalised(rows: Floats) -> Floats:
    """Gram-Schmidt. A row that depends on those before it becomes zero."""
    result = np.zeros_like(rows)
    basis = result[:0]
    for k, row in enumerate(rows):
        rest = row - basis.T @ (basis @ row)
        rest -= basis.T @ (basis @ rest)  # a second pass removes the first one's rounding
        if (length := np.linalg.norm(rest)) > 1e-10 * np.linalg.norm(row):
            result[k] = rest / length
            basis = np.vstack([basis, result[k]])
        if len(basis) == len(row):
            break
    return result


def _strongest(basis: Floats, rows: Floats, count: int) -> Floats:
    power = ((rows @ basis.T) ** 2).sum(axis=0)
    return basis[np.argsort(-power, kind="stable")[:count]]


class FixedSynapse(Synapse):
    """Does not learn: its weights are calculated from its input before the run. They are the
    exact principal axes, the strongest cosine (DCT) terms, the map that makes the patterns
    orthonormal (Gram-Schmidt), or the best linear map to the targets (pseudo-inverse).
    """

    title = "Fixed"
    keywords = "exact pca svd dct jpeg cosine gram-schmidt orthogonalise pseudo-inverse OLAM"
    inputs = (INPUT, Port("desired", "The targets, for the pseudo-inverse."))
    signals = ("weights", "error")
    draws = False
    formula = "0 * w"

    method = Choice(
        tuple(_EQUATIONS), "How the weights are found; dct-2d is for square pictures.", initial=True
    )

    # Plain values in place of the settings of learning, so that none of them is offered.
    frozen, step_size, momentum, batch, limit = True, 0.0, 0.0, 1, 0.0
    weights, start, spread = Synapse.weights.default, "zero", 0.0

    def typeset(self, site: Site | None = None) -> str:
        return _EQUATIONS[self.method]

    def sizes(self, site: Site) -> Mapping[str, int]:
        alike = ["output", "desired", *["input"] * (self.method == "gram-schmidt")]
        known = [site.sizes[port] for port in alike if port in site.sizes]
        return dict.fromkeys(alike, known[0]) if known else {}

    def problem(self, site: Site) -> str:
        outputs, inputs = self.shape(site)
        if inputs > MAX_INPUTS:
            return f"It can be worked out for {MAX_INPUTS:,} inputs at most, not {inputs:,}."
        if self.method == "pseudo-inverse":
            wired = "desired" in site.wired
            return "" if wired else "The pseudo-inverse needs targets at its port 'desired'."
        if outputs > inputs:
            return f"{inputs} inputs have only {inputs} axes. Give it no more outputs than that."
        if self.method == "dct-2d" and math.isqrt(inputs) ** 2 != inputs:
            return f"method: {inputs} inputs are no square picture. Choose dct."
        return ""

    @property
    def is_fitted(self) -> bool:
        return True

    def fit(self, site: Site, seen: Mapping[str, Floats]) -> Mapping[str, Floats]:
        rows, (outputs, inputs) = seen["input"], self.shape(site)
        if not np.abs(rows).max() < 1e150:
            raise BoardError(f"{site.key}: its input is too large for weights to be worked out.")
        if self.method == "pca":
            return {"weights": spectrum_of(rows).vectors[:outputs]}
        if self.method == "dct":
            return {"weights": _strongest(cosine_basis(inputs), rows, outputs)}
        if self.method == "dct-2d":
            side = cosine_basis(math.isqrt(inputs))
            return {"weights": _strongest(np.kron(side, side).astype(float), rows, outputs)}
        targets = _orthonormalised(rows) if self.method == "gram-schmidt" else seen["desired"]
        return {"weights": np.linalg.lstsq(rows, targets)[0].T.astype(float)}

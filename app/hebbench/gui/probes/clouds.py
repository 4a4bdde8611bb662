"""The points of a scatter plot, and the plane in which they are seen."""

from dataclasses import dataclass, field

import numpy as np

from hebbench.engine.observing import observe
from hebbench.engine.simulation import Simulation
from hebbench_components.core import BoardError, Floats

from .axes import extent

_MOST_RANDOM_POINTS = 1000


@dataclass(frozen=True)
class Plane:
    """Two coordinates or principal components, counted from 0. The second may be missing."""

    across: int
    up: int
    size: int  # of the vectors that it shows
    principal_of: str = ""  # the signal or synapse whose eigenvectors these count
    vectors: Floats | None = field(default=None, compare=False)  # those eigenvectors

    @property
    def basis(self) -> Floats:
        """Its two unit vectors, as rows."""
        if self.vectors is not None:
            return self.vectors[[self.across, self.up]]
        return np.array([np.arange(self.size) == k for k in (self.across, self.up)], dtype=float)

    def project(self, rows: Floats) -> Floats:
        """From (..., size) to (..., 2)."""
        if self.vectors is not None and rows.shape[-1] == self.size:
            return rows @ self.basis.T
        last = rows.shape[-1] - 1
        if (self.across, self.up, last) == (0, 1, 1):
            return rows
        sides = [rows[..., k] if k <= last else 0 * rows[..., 0] for k in (self.across, self.up)]
        return np.stack(sides, axis=-1)

    def expression(self, matrix: str) -> str:
        """For a matrix's rows as seen here, two rows by as many columns."""
        if self.vectors is None:
            return f"[{matrix}[:, {self.across}], {matrix}[:, {self.up}]]"
        vectors = (f"eigenvector({self.principal_of}, {k + 1})" for k in (self.across, self.up))
        return f"[{', '.join(f'{matrix} @ {vector}' for vector in vectors)}]"


@dataclass(frozen=True, eq=False)
class Points:
    places: Floats  # a row of two for each
    classes: Floats | None
    bounds: Floats  # the lower left and the upper right corner
    steady: bool  # it is all the data, not just the latest

    @classmethod
    def of(cls, places: Floats, classes: Floats | None, steady: bool) -> "Points":
        ends = [extent([places[:, side]]) or (0.0, 0.0) for side in (0, 1)]
        return cls(places, classes, np.array(ends).T, steady)


def all_points(simulation: Simulation, signal: str, targets: str, plane: Plane) -> Points | None:
    """All that a signal ever is, coloured by one-hot targets; None if it keeps changing."""
    try:
        theory = simulation.theory(signal)
    except BoardError:
        return None
    if theory.caveat:
        return None
    most = None if theory.exact else _MOST_RANDOM_POINTS
    rows, classes = theory.rows[:most], None
    if targets:
        rows, desired = observe(simulation.now, [signal, targets], most)
        classes = desired.argmax(axis=1).astype(float)
    if plane.vectors is not None:
        vectors = simulation.theory(plane.principal_of).spectrum.vectors
        plane = Plane(plane.across, plane.up, plane.size, plane.principal_of, vectors)
    return Points.of(plane.project(rows.reshape(len(rows), -1)), classes, True)

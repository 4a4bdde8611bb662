"""Bases that theory and the fixed synapses share. Vectors are rows."""

import numpy as np

from .expressions import Spectrum
from .parameters import Floats


def spectrum_of(rows: Floats) -> Spectrum:
    """The uncentred correlation of the rows. Each eigenvector's first sizeable entry is positive.

    The largest entry would not do: symmetric data make two tie, and noise then picks the sign.
    """
    correlation = rows.T @ rows / len(rows)
    values, columns = np.linalg.eigh(correlation)
    vectors = columns.T[::-1]
    sizeable = np.abs(vectors) > np.abs(vectors).max(axis=1, keepdims=True) / 4
    leading = np.take_along_axis(vectors, sizeable.argmax(axis=1)[:, None], axis=1)
    return Spectrum(correlation, np.maximum(values[::-1], 0.0), vectors * np.sign(leading))


def cosine_basis(size: int) -> Floats:
    """The orthonormal DCT-II."""
    basis = np.cos(np.pi * np.outer(np.arange(size), np.arange(size) + 0.5) / size)
    unit: Floats = basis / np.linalg.norm(basis, axis=1, keepdims=True)
    return unit

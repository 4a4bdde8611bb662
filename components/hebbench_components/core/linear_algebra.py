"""Bases that theory and the fixed synapses share. Vectors are rows."""

import numpy as np

from .expressions import Spectrum
from .parameters import Floats


def spectrum_of(rows: Floats) -> Spectrum:
    """The uncentred correlation of the rows. Each eigenvector's largest entry is positive."""
    correlation = rows.T @ rows / len(rows)
    values, columns = np.linalg.eigh(correlation)
    vectors = columns.T[::-1]
    largest = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1)
    return Spectrum(correlation, np.maximum(values[::-1], 0.0), vectors * np.sign(largest))


def cosine_basis(size: int) -> Floats:
    """The orthonormal DCT-II."""
    basis = np.cos(np.pi * np.outer(np.arange(size), np.arange(size) + 0.5) / size)
    unit: Floats = basis / np.linalg.norm(basis, axis=1, keepdims=True)
    return unit

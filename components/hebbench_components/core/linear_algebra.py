"""Bases that theory and the fixed synapses share. Vectors are rows."""

from collections import Counter

import numpy as np

from .expressions import Spectrum
from .parameters import Floats

_WIDE = 256  # columns; up to here, eigh takes no time worth saving


def spectrum_of(rows: Floats) -> Spectrum:
    """The uncentred correlation of the rows. Each eigenvector's first sizeable entry is positive.

    The largest entry would not do: symmetric data make two tie, and noise then picks the sign.
    """
    if (few := _few_rows_like(rows)) is not None:
        correlation = few.T @ few
        _, roots, vectors = np.linalg.svd(few)
        values = np.pad(roots**2, (0, len(vectors) - len(roots)))
    else:
        correlation = rows.T @ rows / len(rows)
        values, columns = np.linalg.eigh(correlation)
        values, vectors = values[::-1], columns.T[::-1]
    sizeable = np.abs(vectors) > np.abs(vectors).max(axis=1, keepdims=True) / 4
    leading = np.take_along_axis(vectors, sizeable.argmax(axis=1)[:, None], axis=1)
    return Spectrum(correlation, np.maximum(values, 0.0), vectors * np.sign(leading))


def _few_rows_like(rows: Floats) -> Floats | None:
    """For a few wide patterns, such as pictures: each once, weighted by how often it comes."""
    if rows.shape[1] <= _WIDE:
        return None
    counts: Counter[bytes] = Counter()
    for row in rows:
        counts[row.tobytes()] += 1
        if len(counts) > rows.shape[1] // 4:
            return None
    return np.array(
        [np.frombuffer(row, rows.dtype) * np.sqrt(n / len(rows)) for row, n in counts.items()]
    )


def cosine_basis(size: int) -> Floats:
    """The orthonormal DCT-II."""
    basis = np.cos(np.pi * np.outer(np.arange(size), np.arange(size) + 0.5) / size)
    unit: Floats = basis / np.linalg.norm(basis, axis=1, keepdims=True)
    return unit

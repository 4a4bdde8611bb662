"""Counter-based random draws: pure functions of a stream and two counters.

The same code runs inside kernels on scalars and outside them on arrays of counters.
"""

import hashlib
from typing import Any

import numpy as np

from .kernels import helper
from .parameters import Floats


def stream_number(seed: int, name: str) -> int:
    digest = hashlib.blake2b(f"{seed}/{name}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


@helper
def _scramble(z: Any) -> Any:
    """The SplitMix64 finaliser."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@helper
def bits(stream: int, n: Any, i: Any) -> Any:
    golden = np.uint64(0x9E3779B97F4A7C15)
    return _scramble(_scramble(np.uint64(stream) + np.uint64(n) * golden) + np.uint64(i) * golden)


@helper
def uniform(stream: int, n: Any, i: Any) -> Any:
    """Draw `i` of sample `n`, strictly between 0 and 1."""
    return ((bits(stream, n, i) >> np.uint64(12)) + 0.5) * 2.0**-52


@helper
def normal(stream: int, n: Any, i: Any) -> Any:
    radius = np.sqrt(-2.0 * np.log(uniform(stream, n, 2 * i)))
    return radius * np.cos(2.0 * np.pi * uniform(stream, n, 2 * i + 1))


@helper
def shuffled(stream: int, epoch: int, place: int, count: int) -> int:
    """Where `place` goes in this epoch's permutation of range(count).

    A Feistel network permutes the next power of four; repeating it until the result is in range
    permutes the range, with no table to store or rewind.
    """
    half = 2
    while 1 << (2 * half) < count:
        half += 1
    mask = (1 << half) - 1
    while True:
        left, right = place >> half, place & mask
        for turn in range(6):
            left, right = right, left ^ int(bits(stream, epoch, right * 8 + turn) & np.uint64(mask))
        place = (left << half) | right
        if place < count:
            return place


def _table(draw: Any, stream: int, rows: int, columns: int) -> Floats:
    row, column = np.arange(rows, dtype=np.uint64), np.arange(columns, dtype=np.uint64)
    table: Floats = draw(stream, row[:, None], column[None, :])
    return table


def uniform_table(stream: int, rows: int, columns: int) -> Floats:
    return _table(uniform, stream, rows, columns)


def normal_table(stream: int, rows: int, columns: int) -> Floats:
    return _table(normal, stream, rows, columns)

import numpy as np
from numpy.typing import NDArray

from .intrinsics import call


def walk(table: NDArray[np.int64], first: int, stop: int) -> None:
    start, length = np.int64(table.ctypes.data), np.uint64(len(table))
    for n in range(first, stop):
        at = np.uint64(0)
        while at < length:
            call(table[at], start + 8 * np.int64(at) + 16, n)
            at += np.uint64(table[at + np.uint64(1)])

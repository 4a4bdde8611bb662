"""The one compiled loop: for each sample, call each kernel in the table. It holds no GIL."""

import ctypes
import functools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from hebbench_components.core import Floats

from .kernel_cache import address_of
from .planning import SAMPLE_NUMBER
from .program import LINE, Calls, Program, Slot


def record(signal: Floats, tape: Floats, first: int, n: int) -> None:
    row = np.uint64(n - first)
    for i in range(len(signal)):
        tape[row, i] = signal[i]


@functools.cache
def _walker() -> Callable[[int, int], None]:
    from .walk import walk

    address = address_of(walk, ("int64/1", "n", "int"))
    return ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)(address)


class Machine:
    """A buffer with a program loaded into it."""

    def __init__(self, program: Program, values: Floats) -> None:
        self.program = program
        room = np.empty(program.size + LINE)
        skip = -room.ctypes.data // 8 % LINE
        self.values = room[skip : skip + program.size]
        self.values[:] = values
        self._address = self.values.ctypes.data
        self._table = program.calls.at(self._address)

    def play(self, first: int, stop: int, tapes: Sequence[tuple[Slot, Floats]] = ()) -> None:
        """Play samples first to stop - 1. Row k of a tape gets its slot just before first + k."""
        table: NDArray[np.int64] = self._table
        if tapes:
            recorders = Calls(
                (record, (Slot(slot.offset, (slot.size,)), tape, first, SAMPLE_NUMBER))
                for slot, tape in tapes
            )
            table = np.concatenate([recorders.at(self._address), table])
        words = (ctypes.c_int64 * 3)(table.ctypes.data, len(table), stop)
        _walker()(ctypes.addressof(words), first)

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.values[: self.program.state_size]).all())

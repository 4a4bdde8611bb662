"""A buffer with a program loaded into it."""

from collections.abc import Sequence

import numpy as np

from hebbench_components.core import Floats
from hebbench_components.core.kernels import in_lanes
from hebbench_components.core.lanes import Code, Index, Memory

from .calls import Calls, InBuffer
from .loops import loop_for
from .planning import SAMPLE_NUMBER
from .program import LINE, Program, Slot


@in_lanes
def record(code: Code, signal: Memory, tape: Memory, first: Index, n: Index) -> None:
    for i in code.spans(signal.shape[0]):
        tape[n - first, i] = signal[i]


def recorders(tapes: Sequence[tuple[Slot, Floats]], first: int) -> Calls:
    return Calls.of(
        (record, (InBuffer(slot.offset, (slot.size,)), tape, first, SAMPLE_NUMBER))
        for slot, tape in tapes
    )


class _Player:
    """Calls at one buffer's address."""

    def __init__(self, calls: Calls, address: int) -> None:
        self._calls, self._address, self._table = calls, address, calls.at(address)
        self._loop = loop_for(calls.layout)

    def play(self, first: int, stop: int) -> None:
        if self._calls.layout:
            self._loop.play(self._calls, self._address, self._table, first, stop)


class Machine:
    def __init__(self, program: Program, values: Floats) -> None:
        self.program = program
        room = np.empty(program.size + LINE)
        skip = -room.ctypes.data // 8 % LINE
        self.values = room[skip : skip + program.size]
        self.values[:] = values
        self._address = self.values.ctypes.data
        self._samples = _Player(program.calls, self._address)
        self._settling = _Player(program.settling, self._address)

    def play(self, first: int, stop: int, tapes: Sequence[tuple[Slot, Floats]] = ()) -> None:
        """Play samples first to stop - 1. Row k of a tape gets its slot just before first + k."""
        player = self._samples
        if tapes:
            calls = self.program.calls
            if any(slot.offset < self.program.state_size for slot, _ in tapes):
                calls += self.program.settling
            player = _Player(recorders(tapes, first) + calls, self._address)
        player.play(first, stop)
        self._settling.play(stop, stop + 1)

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.values[: self.program.state_size]).all())

"""Which loop plays a table: the walk at first, and a fused loop once that is worth compiling.

Both give the same bits, so a run changes from one to the other unnoticed. Boards of the same
layout share a fused loop, whatever their settings and data.
"""

import contextlib
import ctypes
import functools
import itertools
import threading
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from . import native, walk
from .calls import Calls
from .kernel_cache import walk_address

WALK_SECONDS = 0.1  # of walking before a layout is fused: about what fusing it takes
_MOST_CALLS = 64  # a larger board would take seconds to compile
_SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 2, *[ctypes.c_int64] * 3)
_numbers = itertools.count()


class Loop:
    def __init__(self) -> None:
        self._function: Callable[..., None] = _SIGNATURE(walk_address())
        self._walked = 0.0
        self._claim = threading.Lock()

    def play(
        self, calls: Calls, buffer: int, table: NDArray[np.int64], first: int, stop: int
    ) -> None:
        began = time.perf_counter()
        self._function(buffer, table.ctypes.data, len(table), first, stop)
        self._walked += time.perf_counter() - began
        worth_it = self._walked > WALK_SECONDS and len(calls.layout) <= _MOST_CALLS
        if worth_it and self._claim.acquire(blocking=False):
            # No daemon, since LLVM must not be at work while the process ends.
            thread = threading.Thread(target=self.fuse, args=[calls], name="fuse", daemon=False)
            with contextlib.suppress(RuntimeError):  # it is ending already
                thread.start()

    def fuse(self, calls: Calls) -> None:
        name = f"fused{next(_numbers)}"
        parts = {kernel.name: kernel.bitcode for kernel in calls.kernels}
        built = native.build(walk.fused(name, calls.layout), [*parts.values()], name)
        if all(map(native.is_known, built.imports)):
            self._function = _SIGNATURE(native.load(built, name))


@functools.lru_cache(maxsize=1024)
def loop_for(layout: tuple[walk.Call, ...]) -> Loop:
    return Loop()

"""A table of kernel calls, with their arguments as words."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbench_components.core.kernels import Argument, Kernel

from .kernel_cache import Compiled, compiled
from .planning import SAMPLE_NUMBER
from .walk import HEADER, Call


class InBuffer(NamedTuple):
    offset: int
    shape: tuple[int, ...]


def _encoded(argument: Argument | InBuffer) -> tuple[str, list[int], list[int | None]]:
    """Its kind, its words, and which of them follow from the board's sizes alone."""
    if isinstance(argument, InBuffer):
        offset, shape = argument
        return f"float64/{len(shape)}", [8 * offset, *shape], [offset, *shape]
    if isinstance(argument, np.ndarray):
        kind, shape = f"{argument.dtype.type.__name__}/{argument.ndim}", argument.shape
        return kind, [argument.ctypes.data, *shape], [None, None, *shape[1:]]
    if isinstance(argument, float):
        return "float", [*struct.unpack("q", struct.pack("d", argument))], [None]
    if isinstance(argument, int):
        return "int", [argument], [None]
    if argument is SAMPLE_NUMBER:
        return "n", [], []
    raise TypeError(f"a kernel takes numbers and arrays, not {argument!r}")


@dataclass(frozen=True, eq=False)
class Calls:
    """The table of walk.py, for any buffer's address."""

    layout: tuple[Call, ...]
    kernels: tuple[Compiled, ...]
    words: NDArray[np.int64]
    in_buffer: NDArray[np.intp]  # the words that count from the buffer's address
    arrays: tuple[NDArray[Any], ...]  # the words hold their addresses, so they must stay alive

    @classmethod
    def of(cls, calls: Iterable[tuple[Kernel, Sequence[Argument | InBuffer]]]) -> "Calls":
        layout, kernels, in_buffer, arrays = [], [], [], []
        words: list[int] = []
        for kernel, arguments in calls:
            first, kinds, fixed = len(words), [], []
            words += [0] * HEADER
            for argument in arguments:
                if isinstance(argument, np.ndarray):
                    arrays.append(argument := np.ascontiguousarray(argument))
                elif isinstance(argument, InBuffer):
                    in_buffer.append(len(words))
                kind, own_words, own_fixed = _encoded(argument)
                kinds.append(kind)
                words += own_words
                fixed += own_fixed
            kernels.append(code := compiled(kernel, tuple(kinds)))
            layout.append(Call(code.name, tuple(kinds), tuple(fixed)))
            words[first : first + HEADER] = code.address, len(words) - first
        table, places = np.array(words, dtype=np.int64), np.array(in_buffer, dtype=np.intp)
        return cls(tuple(layout), tuple(kernels), table, places, tuple(arrays))

    def __add__(self, other: "Calls") -> "Calls":
        return Calls(
            self.layout + other.layout,
            self.kernels + other.kernels,
            np.concatenate([self.words, other.words]),
            np.concatenate([self.in_buffer, other.in_buffer + len(self.words)]),
            self.arrays + other.arrays,
        )

    def at(self, buffer_address: int) -> NDArray[np.int64]:
        words = self.words.copy()
        words[self.in_buffer] += buffer_address
        return words

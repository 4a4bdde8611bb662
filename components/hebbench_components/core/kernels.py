"""What a component hands to the engine: steps, each a kernel with its arguments.

A kernel is a plain function of loops over arrays, which the engine compiles with numba; nothing
here imports numba. The few that do most of the arithmetic are written in lanes (see lanes.py).
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias, TypeVar

from numpy.typing import NDArray

from .lanes import Code, Memory

F = TypeVar("F", bound=Callable[..., Any])

HELPERS: list[Callable[..., Any]] = []


def helper(function: F) -> F:
    """Let kernels call this function. It stays an ordinary function too."""
    HELPERS.append(function)
    return function


class Stage(IntEnum):
    """The parts of one sample, in order. BACKWARD walks the schedule in reverse."""

    FORWARD = 0
    BACKWARD = 1
    RATE = 2
    UPDATE = 3
    APPLY = 4
    SETTLE = 5  # only before the state is read: finishes what was put off until the next sample


class Ref(NamedTuple):
    """A signal or a piece of state in the engine's buffer."""

    key: str
    name: str

    def __str__(self) -> str:
        return f"{self.key}.{self.name}"


@dataclass(frozen=True)
class LaneKernel:
    """`write` takes a `Code`, and a stand-in for each of the parameters by name."""

    write: Callable[..., None]
    parameters: tuple[str, ...]


def in_lanes(write: Callable[..., None]) -> LaneKernel:
    return LaneKernel(write, tuple(inspect.signature(write).parameters)[1:])


Kernel: TypeAlias = Callable[..., None] | LaneKernel
Argument: TypeAlias = Ref | NDArray[Any] | float | int


@in_lanes
def copy(code: Code, x: Memory, y: Memory) -> None:
    for i in code.spans(y.shape[0]):
        y[i] = x[i]


@in_lanes
def add(code: Code, a: Memory, b: Memory, y: Memory) -> None:
    for i in code.spans(y.shape[0]):
        y[i] = a[i] + b[i]

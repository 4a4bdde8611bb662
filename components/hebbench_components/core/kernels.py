"""What a component hands to the engine: steps, each a kernel with its arguments.

A kernel is a plain function of loops over arrays. The engine compiles it with numba, so nothing
here imports numba.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias, TypeVar

from numpy.typing import NDArray

from .parameters import Floats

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


class Ref(NamedTuple):
    """A signal or a piece of state in the engine's buffer."""

    key: str
    name: str

    def __str__(self) -> str:
        return f"{self.key}.{self.name}"


@dataclass(frozen=True)
class GeneratedKernel:
    """The source of a function named `kernel`, written by us from a checked formula."""

    parameters: tuple[str, ...]
    source: str
    helpers: tuple[Callable[..., Any], ...] = ()  # the functions that it calls by name


Kernel: TypeAlias = Callable[..., None] | GeneratedKernel
Argument: TypeAlias = Ref | NDArray[Any] | float | int


def copy(x: Floats, y: Floats) -> None:
    for i in range(len(y)):
        y[i] = x[i]


def add(a: Floats, b: Floats, y: Floats) -> None:
    for i in range(len(y)):
        y[i] = a[i] + b[i]

"""Parameter declarations. Inspector, validation, file format and reference derive from these."""

import math
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Any, Generic, Self, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from .errors import BoardError, suggest
from .limits import MAX_SIZE

Floats: TypeAlias = NDArray[np.float64]
T = TypeVar("T")


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 40 else text[:37] + "..."


class Parameter(Generic[T]):
    """A setting of a component, declared on its class and read as an attribute.

    An `initial` parameter decides the component's starting state, so changing it starts that
    component afresh. An `advanced` one is folded away in the inspector.
    """

    name = ""

    def __init__(
        self, default: T, help: str, *, initial: bool = False, advanced: bool = False
    ) -> None:
        self.default = default
        self.help = help
        self.initial = initial
        self.advanced = advanced

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: object, owner: type) -> Self | T:
        return self if instance is None else self.default

    def check(self, value: Any) -> T:
        """The value in its stored form, or a BoardError that says what is expected."""
        raise NotImplementedError


class Number(Parameter[float]):
    """A finite number. `slider` is only the convenient range; `least` and `most` are enforced.

    A `log` slider spans that range of magnitudes, whatever the value's sign.
    """

    def __init__(
        self,
        default: float,
        help: str,
        *,
        slider: tuple[float, float],
        log: bool = False,
        least: float = -math.inf,
        most: float = math.inf,
        **flags: bool,
    ) -> None:
        super().__init__(default, help, **flags)
        self.slider, self.log, self.least, self.most = slider, log, least, most

    def check(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise BoardError(f"must be a number, not {_shown(value)}")
        try:
            number = float(value)
        except OverflowError:  # a whole number of hundreds of digits
            number = math.inf
        if not math.isfinite(number):
            raise BoardError(f"must be a finite number, not {number}")
        if number < self.least:
            raise BoardError(f"must be at least {self.least:g}, not {number:g}")
        if number > self.most:
            raise BoardError(f"must be at most {self.most:g}, not {number:g}")
        return number


class Integer(Parameter[int]):
    """A whole number. If `zero_means` is given, the inspector shows those words for 0."""

    def __init__(
        self,
        default: int,
        help: str,
        *,
        slider: tuple[int, int],
        least: int = 0,
        most: int = MAX_SIZE,
        zero_means: str = "",
        **flags: bool,
    ) -> None:
        super().__init__(default, help, **flags)
        self.slider, self.least, self.most, self.zero_means = slider, least, most, zero_means

    def check(self, value: Any) -> int:
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise BoardError(f"must be a whole number, not {_shown(value)}")
        if not self.least <= int(value) <= self.most:
            raise BoardError(f"must be from {self.least:,} to {self.most:,}, not {_shown(value)}")
        return int(value)


class Flag(Parameter[bool]):
    def check(self, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise BoardError(f"must be true or false, not {_shown(value)}")
        return bool(value)


class Text(Parameter[str]):
    def check(self, value: Any) -> str:
        if not isinstance(value, str):
            raise BoardError(f"must be text in quotes, not {_shown(value)}")
        return value


class FilePath(Text):
    """A data file or folder, relative to the board's file."""

    def check(self, value: Any) -> str:
        path = super().check(os.fspath(value) if isinstance(value, os.PathLike) else value)
        if "\0" in path:
            raise BoardError("holds a character that no file name can have")
        return path


class Choice(Text):
    """One of `options`; the first is the default unless another is named."""

    def __init__(
        self, options: Sequence[str], help: str, *, default: str = "", **flags: bool
    ) -> None:
        super().__init__(default or options[0], help, **flags)
        self.options = tuple(options)

    def check(self, value: Any) -> str:
        choice = super().check(value).lower()
        if choice not in self.options:
            raise BoardError(f"cannot be {_shown(value)}. {suggest(choice, self.options)}")
        return choice


class Texts(Parameter[tuple[str, ...]]):
    def __init__(self, help: str, *, default: tuple[str, ...] = (), **flags: bool) -> None:
        super().__init__(default, help, **flags)

    def check(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            return (value,)
        if not isinstance(value, list | tuple) or not all(isinstance(v, str) for v in value):
            raise BoardError(f'must be a list of texts such as ["a", "b"], not {_shown(value)}')
        return tuple(value)


class Array(Parameter[Floats]):
    """A vector or a matrix of finite numbers. An empty one means that none is given."""

    def __init__(self, dimensions: int, help: str, *, default: Any = (), **flags: bool) -> None:
        self.dimensions = dimensions
        super().__init__(self.check(default), help, **flags)

    def check(self, value: Any) -> Floats:
        example = "[1, 2]" if self.dimensions == 1 else "[[1, 2], [3, 4]], rows of equal length"
        expected = f"must be numbers laid out as {example}"
        try:
            given = np.asarray(() if value is None else value)
        except ValueError:
            raise BoardError(expected) from None
        if given.dtype.kind not in "iufb" or given.ndim > self.dimensions:
            raise BoardError(expected)
        array = np.array(given, dtype=np.float64, order="C", ndmin=self.dimensions)
        if not np.isfinite(array).all():
            place = np.argwhere(~np.isfinite(array))[0]
            words = ("row", "column") if self.dimensions == 2 else ("entry",)
            where = ", ".join(f"{word} {i + 1}" for word, i in zip(words, place, strict=True))
            raise BoardError(f"must be finite numbers, but {where} is {array[tuple(place)]}")
        array.flags.writeable = False
        return array


class NamedNumbers(Parameter[Mapping[str, float]]):
    def __init__(self, help: str, **flags: bool) -> None:
        super().__init__({}, help, **flags)

    def check(self, value: Any) -> Mapping[str, float]:
        if not isinstance(value, Mapping) or not all(str(n).isidentifier() for n in value):
            raise BoardError("must be names with numbers, such as { decay = 0.1 }")
        number = Number(0.0, "", slider=(0, 1))
        return {name: number.check(entry) for name, entry in value.items()}


def refuse_truth_values(name: str, typed: object) -> None:
    """Among numbers that were typed, `true` is a slip. A list of nothing else is meant as 1 and 0.

    `Array` itself takes it for 1: scripts feed such arrays, and saved phases may hold them.
    """
    rows = [typed, *typed] if isinstance(typed, list) else []
    kinds = {kind for row in rows if isinstance(row, list) for kind in map(type, row)}
    if bool in kinds and kinds & {int, float}:
        raise BoardError(f"{name}: true and false cannot stand among numbers. Write 1 or 0.")


def same_value(a: object, b: object) -> bool:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return a is b or a.size == b.size == 0 or np.array_equal(a, b)
    return bool(a == b)

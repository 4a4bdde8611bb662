"""What the window asks of a run at each frame. A request is a hashable value; its feed keeps the
answer up to date on the engine's thread. Every answer comes from replay, so a request made late
sees the past too.
"""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from hebbench_components.core import Floats

from .moment import Moment
from .simulation import Simulation

T = TypeVar("T")

MOST_BINS = 2048
MOST_CHANNELS = 64
_MOST_RECENT_NUMBERS = 2**22


class Feed(Generic[T]):
    behind = False  # it ran out of time, and wants another turn

    def answer(self, simulation: Simulation, deadline: float) -> T:
        raise NotImplementedError

    def forget_from(self, sample: int) -> None:
        """An edit has changed this sample and all after it."""


class Request(Generic[T]):
    def feed(self) -> Feed[T]:
        raise NotImplementedError


@dataclass(frozen=True)
class Call(Request[Any]):
    """`function(simulation, *arguments)`, again whenever the moment changes. It must be quick,
    and leave the simulation where it is.
    """

    function: Callable[..., Any]
    arguments: tuple[Hashable, ...] = ()

    def feed(self) -> Feed[Any]:
        return _CallFeed(self)


def now(expression: str) -> Call:
    """The expression's present value: a float or an array."""
    return Call(Simulation.value, (expression,))


class _CallFeed(Feed[Any]):
    def __init__(self, request: Call) -> None:
        self._request = request
        self._known: tuple[Moment, Any] | None = None

    def answer(self, simulation: Simulation, deadline: float) -> Any:
        if self._known is None or self._known[0] is not simulation.now:
            result = self._request.function(simulation, *self._request.arguments)
            self._known = (simulation.now, result)
        return self._known[1]


class Series(NamedTuple):
    """`values[k]` is the value at sample `first + k`."""

    first: int
    values: Floats


@dataclass(frozen=True)
class Recent(Request[Series]):
    """The last `count` samples up to now, one by one. Sample 0, which no signal has, counts."""

    expression: str
    count: int

    def feed(self) -> Feed[Series]:
        return _RecentFeed(self)


class _RecentFeed(Feed[Series]):
    def __init__(self, request: Recent) -> None:
        self._request = request
        self._held: Series | None = None

    def forget_from(self, sample: int) -> None:
        if held := self._held:
            self._held = Series(held.first, held.values[: max(0, sample - held.first)])

    def answer(self, simulation: Simulation, deadline: float) -> Series:
        expression, held = self._request.expression, self._held
        if held is None:
            held = Series(0, np.asarray(simulation.value(expression))[None][:0])
        room = _MOST_RECENT_NUMBERS // int(np.prod(held.values.shape[1:]))
        stop = simulation.sample + 1
        first = max(0, stop - max(1, min(self._request.count, room)))
        if (held.first, len(held.values)) != (first, stop - first):
            start = min(max(held.first, first), stop)
            kept = held.values[start - held.first : max(0, stop - held.first)]
            if not len(kept):
                start = first
            before = [b.values[0] for b in simulation.scan([expression], first, start)]
            after = [b.values[0] for b in simulation.scan([expression], start + len(kept), stop)]
            held = Series(first, np.concatenate([*before, kept, *after]))
        self._held = held
        return held


class Envelope(NamedTuple):
    """Samples 0 to `stop - 1` in bins of `width`: a row per bin and a column per entry.

    Row k covers the samples from k * width; `last` is the value at a bin's last sample.
    `shape` is that of one value, of which only the first MOST_CHANNELS entries are kept.
    """

    width: int
    stop: int
    shape: tuple[int, ...]
    low: Floats
    high: Floats
    mean: Floats
    last: Floats

    @property
    def samples(self) -> Floats:
        """The last sample of each bin."""
        return np.minimum(np.arange(1.0, len(self.last) + 1) * self.width, self.stop) - 1


@dataclass(frozen=True)
class History(Request[Envelope]):
    """The whole run so far, also beyond now after a seek back, with no spike lost."""

    expression: str

    def feed(self) -> Feed[Envelope]:
        return _HistoryFeed(self.expression)


_COMBINE = (np.fmin, np.fmax, np.add)


class _HistoryFeed(Feed[Envelope]):
    def __init__(self, expression: str) -> None:
        self._expression = expression
        self._clear()

    def _clear(self) -> None:
        self._width, self._stop = 1, 0
        self._bins: list[Floats] = []  # low, high, sum and last, a column per bin
        self._shape: tuple[int, ...] = ()
        self._envelope: Envelope | None = None

    def forget_from(self, sample: int) -> None:
        kept = sample // self._width
        if kept < MOST_BINS // 8 and self._width > 1:
            self._clear()
        elif sample < self._stop:
            self._bins = [part[:, :kept] for part in self._bins]
            self._stop, self._envelope = kept * self._width, None

    def answer(self, simulation: Simulation, deadline: float) -> Envelope:
        stop = simulation.reached + 1
        for block in simulation.scan([self._expression], self._stop, stop):
            with np.errstate(all="ignore"):
                self._take(block.values[0], stop)
            if time.perf_counter() > deadline:
                break
        self.behind = self._stop < stop
        if self._envelope is None:
            low, high, total, last = (part.T for part in self._bins)
            counts = np.minimum(self._width, self._stop - self._width * np.arange(len(last)))
            mean = np.clip(total / counts[:, None], low, high)
            self._envelope = Envelope(self._width, self._stop, self._shape, low, high, mean, last)
        return self._envelope

    def _take(self, values: Floats, whole: int) -> None:
        self._shape, self._envelope = values.shape[1:], None
        channels = np.ascontiguousarray(values.reshape(len(values), -1)[:, :MOST_CHANNELS].T)
        while whole > MOST_BINS * self._width:
            self._width *= 2
            if self._bins and self._stop:
                self._bins = _merged(self._bins, np.arange(0, self._bins[0].shape[1], 2))
        filled = self._stop % self._width
        starts = np.arange(-filled, len(values), self._width).clip(min=0)
        new = _merged([channels] * 4, starts)
        if self._stop:
            count = self._bins[0].shape[1]
            new = [np.concatenate(pair, axis=1) for pair in zip(self._bins, new, strict=True)]
            if filled:
                new = _merged(new, np.delete(np.arange(new[0].shape[1]), count))
        self._bins, self._stop = new, self._stop + len(values)


def _merged(bins: list[Floats], starts: Any) -> list[Floats]:
    """Join the columns from each start up to the next."""
    ends = np.append(starts[1:], bins[3].shape[1]) - 1
    joined = [f.reduceat(part, starts, axis=1) for f, part in zip(_COMBINE, bins, strict=False)]
    return [*joined, bins[3][:, ends]]


@dataclass(frozen=True)
class Ghost(Request[T | None]):
    """The same request put to the future that the last edit in the past replaced, or None."""

    request: Request[T]

    def feed(self) -> Feed[T | None]:
        return _GhostFeed(self.request)


class _GhostFeed(Feed[T | None]):
    def __init__(self, request: Request[T]) -> None:
        self._request = request
        self._of: tuple[Simulation, Feed[T]] | None = None

    def answer(self, simulation: Simulation, deadline: float) -> T | None:
        ghost = simulation.ghost
        if ghost is None:
            self._of, self.behind = None, False
            return None
        if self._of is None or self._of[0] is not ghost:
            self._of = (ghost, self._request.feed())
        if not isinstance(self._request, History):
            ghost.seek(min(simulation.sample, ghost.reached))
        answer = self._of[1].answer(ghost, deadline)
        self.behind = self._of[1].behind
        return answer

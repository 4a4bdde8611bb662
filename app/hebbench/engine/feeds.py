"""What the window asks of a run at each frame. A request is a hashable value; its feed keeps the
answer up to date on the engine's thread. Every answer comes from replay, so a request made late
sees the past too.
"""

import math
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from hebbench_components.core import BoardError, Floats

from .bins import MOST_BINS, Bins, Envelope
from .moment import Moment
from .scanning import require_shape
from .simulation import Simulation

T = TypeVar("T")

_MOST_RECENT_NUMBERS = 2**22


class Feed(Generic[T]):
    behind = False  # it ran out of time, and wants another turn
    follows = ""  # the expression that it will scan over the samples played next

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


@dataclass(frozen=True)
class Steady(Call):
    """A `Call` whose answer holds from one edit or phase to the next, as theory does."""

    def feed(self) -> Feed[Any]:
        return _SteadyFeed(self)


class _SteadyFeed(Feed[Any]):
    def __init__(self, request: Call) -> None:
        self._request = request
        self._known: tuple[int, Any] | None = None

    def forget_from(self, sample: int) -> None:
        self._known = None

    def answer(self, simulation: Simulation, deadline: float) -> Any:
        since = simulation.timeline.last_change(simulation.sample)
        if self._known is None or self._known[0] != since:
            try:
                result = self._request.function(simulation, *self._request.arguments)
            except BoardError as refusal:  # it would be as costly, and the same, at each frame
                result = refusal
            self._known = (since, result)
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
        room = _MOST_RECENT_NUMBERS // math.prod(held.values.shape[1:])
        stop = simulation.sample + 1
        first = max(0, stop - max(1, min(self._request.count, room)))
        if (held.first, len(held.values)) != (first, stop - first):
            start = min(max(held.first, first), stop)
            kept = held.values[start - held.first : max(0, stop - held.first)]
            if not len(kept):
                start = first
            before = self._scanned(simulation, first, start, held)
            after = self._scanned(simulation, start + len(kept), stop, held)
            held = Series(first, np.concatenate([*before, kept, *after]))
        self._held, self.follows = held, expression
        return held

    def _scanned(self, simulation: Simulation, start: int, stop: int, like: Series) -> list[Floats]:
        expression, shape = self._request.expression, like.values.shape[1:]
        blocks = simulation.scan([expression], start, stop) if start < stop else ()
        return [require_shape(expression, block.values[0], shape) for block in blocks]


@dataclass(frozen=True)
class History(Request[Envelope]):
    """The run so far, also beyond now after a seek back, with no spike lost.

    `first` and `stop` narrow it to those samples.
    """

    expression: str
    first: int = 0
    stop: int | None = None

    def feed(self) -> Feed[Envelope]:
        return _HistoryFeed(self)


def binned(series: Series) -> Envelope:
    """A series as `History` would give it."""
    bins = Bins(series.first, series.values.shape[1:])
    if len(series.values):
        bins.take(series.values, len(series.values))
    return bins.envelope()


class _HistoryFeed(Feed[Envelope]):
    def __init__(self, request: History) -> None:
        self._request = request
        self._bins: Bins | None = None

    def forget_from(self, sample: int) -> None:
        bins = self._bins
        if bins and sample < bins.first + bins.count:
            kept = max(0, sample - bins.first) // bins.width
            if kept < MOST_BINS // 8 and bins.width > 1:
                self._bins = None
            else:
                bins.keep(kept)

    def answer(self, simulation: Simulation, deadline: float) -> Envelope:
        expression, first = self._request.expression, self._request.first
        if self._bins is None:
            self._bins = Bins(first, np.shape(simulation.value(expression)))
        bins, stop = self._bins, simulation.reached + 1
        stop = min(stop, self._request.stop or stop)
        start = first + bins.count
        for block in simulation.scan([expression], start, stop) if start < stop else ():
            bins.take(require_shape(expression, block.values[0], bins.shape), stop - first)
            if time.perf_counter() > deadline:
                break
        self.behind = first + bins.count < stop
        self.follows = "" if self.behind or stop == self._request.stop else expression
        return bins.envelope()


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

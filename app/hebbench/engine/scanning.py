"""Evaluate expressions along a timeline: record their signals for a block, then let numpy work."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hebbench_components.core import BoardError, Diverged, Floats
from hebbench_components.core.expressions import Expression, Spectrum
from hebbench_components.core.functions import TooManySamples, Value, require_few
from hebbench_components.core.limits import MAX_SAMPLES

from .moment import Moment
from .observing import unpacked
from .program import Slot
from .theory import Theories
from .timeline import Timeline

_TAPE_NUMBERS = 2**18
_RECORDED_NUMBERS = 2**21
_FIRST_BLOCK = 4096
_NUMBERS_PER_STOP = 30_000  # taping this many takes as long as stopping the machine once


class Block(NamedTuple):
    """Each expression's values at samples `first` to `stop - 1`, with time as the first axis."""

    first: int
    stop: int
    values: list[Floats]


class Recording(NamedTuple):
    """Signals taped from `moment` up to sample `stop - 1`, so that many scans need one play."""

    moment: Moment
    stop: int
    tapes: dict[Slot, Floats]


class _Scope:
    """Samples with no edit between `moment` and them. The tapes start with a row for each."""

    def __init__(
        self, scanner: "Scanner", moment: Moment, samples: range, tapes: dict[Slot, Floats]
    ) -> None:
        self._scanner, self._moment, self._samples, self._tapes = scanner, moment, samples, tapes

    def value(self, name: str) -> Value:
        if name in self._scanner.constants:
            return np.asarray(self._scanner.constants[name], dtype=float)[None]
        if name == "sample" and name not in self._moment.board:
            samples = self._samples
            return np.arange(samples.start, samples.stop, samples.step).astype(float)
        found = self._moment.program.find(name)
        if isinstance(found, Slot) and found in self._tapes:
            return unpacked(found, self._tapes[found][: len(self._samples)])
        return self._moment.read(name)[None]

    def spectrum(self, name: str) -> Spectrum:
        scanner = self._scanner
        return scanner.theories.spectrum(name, scanner.timeline, self._moment)


class Scanner:
    def __init__(
        self,
        timeline: Timeline,
        theories: Theories,
        expressions: Sequence[Expression],
        constants: Mapping[str, Any],
    ) -> None:
        self.timeline, self.theories, self.constants = timeline, theories, constants
        self._expressions = expressions
        self._names = {name for e in expressions for name in e.names} - constants.keys()
        self._memories: list[dict[int, Value]] = [{} for _ in expressions]
        self._most_at_once = MAX_SAMPLES

    def at(self, moment: Moment) -> Block:
        samples = range(moment.sample, moment.sample + 1)
        return Block(samples.start, samples.stop, self._values(moment, samples, {}))

    def recall(self, sample: int) -> None:
        """Give `previous` its values, for going on from this sample."""
        if sample and any(expression.looks_back for expression in self._expressions):
            self.at(self.timeline.moment(sample - 1))

    def record(self, first: Moment, goal: int, deadline: float) -> Recording | None:
        """Play towards the goal, short of any change, until the deadline or the tapes' end."""
        slots, timeline, moment = self._slots(first), self.timeline, first
        room = _RECORDED_NUMBERS // _width(slots, first)
        goal = min(timeline.next_change(first.sample, goal + 1) - 1, first.sample + room)
        if not slots or goal <= first.sample:
            return None
        tapes = {slot: np.empty((goal + 1 - first.sample, slot.size)) for slot in slots}
        while moment is first or (moment.sample < goal and time.perf_counter() < deadline):
            rest = [(slot, tape[moment.sample - first.sample :]) for slot, tape in tapes.items()]
            moment, failure = timeline.play(moment, goal, rest)
            if failure:
                break
        timeline.checkpoints.add_recent(moment)
        for slot, tape in tapes.items():
            tape[moment.sample - first.sample] = slot.view(moment.values).ravel()
        return Recording(first, moment.sample + 1, tapes)

    def blocks(self, start: int, stop: int, recording: Recording | None = None) -> Iterator[Block]:
        """Samples start to stop - 1. If the run diverges first, all up to there, then the error."""
        if start >= stop:
            return
        self.recall(start)
        if recording and recording.moment.sample <= start < recording.stop:
            moment, end, tapes = recording.moment, min(stop, recording.stop), recording.tapes
            if tapes.keys() >= set(self._slots(moment)):
                rest = {slot: tape[start - moment.sample :] for slot, tape in tapes.items()}
                yield from self._blocks_of(moment, range(start, end), rest)
                start = end
        for moment, count, tapes in self._stretches(start, stop) if start < stop else ():
            yield from self._blocks_of(moment, range(moment.sample, moment.sample + count), tapes)

    def _stretches(self, start: int, stop: int) -> Iterator[tuple[Moment, int, dict[Slot, Floats]]]:
        moment, length = self.timeline.moment(start), _FIRST_BLOCK
        while moment.sample < stop - 1:
            slots = self._slots(moment)
            width = _width(slots, moment)
            room = max(_TAPE_NUMBERS, min(8 * moment.program.size, 16 * _TAPE_NUMBERS))
            count = max(1, min(length, room // width, stop - 1 - moment.sample))
            tapes = {slot: np.empty((count, slot.size)) for slot in slots}
            after, failure = self.timeline.play(moment, moment.sample + count, list(tapes.items()))
            if after.sample > moment.sample:
                yield moment, after.sample - moment.sample, tapes
            moment, length = after, min(4 * length, _TAPE_NUMBERS)
            if failure:
                yield moment, 1, {}
                raise failure
        self.timeline.checkpoints.add_recent(moment)
        yield moment, 1, {}

    def every(self, stride: int, stop: int) -> Iterator[list[Floats]]:
        """As `blocks` from sample 0, but only at multiples of `stride`, which saves the sums for
        the samples between. Empty lists come in between, as chances to cancel.
        """
        if any(expression.looks_back for expression in self._expressions):
            for block in self.blocks(0, stop):
                yield [value[-block.first % stride :: stride] for value in block.values]
            return
        start = 0
        while start < stop:
            end = self.timeline.next_change(start, stop)
            yield from self._gathered(range(start + -start % stride, end, stride))
            start = end
        self.timeline.moment(stop - 1)  # it may diverge after the last multiple

    def _gathered(self, samples: range) -> Iterator[list[Floats]]:
        """At samples with no change among them, evaluated together as far as the tapes reach."""
        while samples:
            first = self.timeline.moment(samples[0])
            slots = self._slots(first)
            width = _width(slots, first)
            room = max(1, _TAPE_NUMBERS // width)
            wanted, samples = samples[:room], samples[room:]
            tapes = {slot: np.empty((len(wanted), slot.size)) for slot in slots}
            filled, failure = 0, None
            try:
                for moment, count, taped in self._passing(wanted, first, width):
                    rows = range(wanted[filled] - moment.sample, count, wanted.step)
                    for slot, tape in tapes.items():
                        whole = taped[slot] if taped else slot.view(moment.values).reshape(1, -1)
                        tape[filled : filled + len(rows)] = whole[rows.start : count : rows.step]
                    filled += len(rows)
                    yield []
            except Diverged as error:
                failure = error
            yield from (block.values for block in self._blocks_of(first, wanted[:filled], tapes))
            if failure:
                raise failure

    def _passing(
        self, samples: range, moment: Moment, width: int
    ) -> Iterator[tuple[Moment, int, dict[Slot, Floats]]]:
        """Stretches that include these samples: all on tape, or else by stopping at each."""
        if samples.step * width < _NUMBERS_PER_STOP + moment.program.size:
            yield from self._stretches(samples[0], samples[-1] + 1)
            return
        yield moment, 1, {}
        for sample in samples[1:]:
            while moment.sample < sample:
                moment, failure = self.timeline.play(moment, sample)
                if failure:
                    raise failure
                yield moment, 1, {}

    def _slots(self, moment: Moment) -> list[Slot]:
        """In a fixed order, so that the same scan gets the same fused loop."""
        slots = set()
        for name in self._names:
            try:
                found = moment.program.find(name)
            except BoardError:
                continue  # evaluating says what is wrong, and where
            if isinstance(found, Slot):
                slots.add(found)
        return sorted(slots, key=lambda slot: slot.offset)

    def _blocks_of(
        self, moment: Moment, samples: range, tapes: dict[Slot, Floats]
    ) -> Iterator[Block]:
        """All at once, unless an expression makes far more numbers than it reads."""
        while samples:
            part = samples[: self._most_at_once]
            try:
                values = self._values(moment, part, tapes)
            except TooManySamples as error:
                self._most_at_once = error.fitting
                continue
            yield Block(part[0], part[-1] + 1, values)
            samples = samples[len(part) :]
            tapes = {slot: tape[len(part) :] for slot, tape in tapes.items()}

    def _values(self, moment: Moment, samples: range, tapes: dict[Slot, Floats]) -> list[Floats]:
        """On an error, `previous` remembers what it did before."""
        scope, count = _Scope(self, moment, samples, tapes), len(samples)
        values, memories = [], [memory.copy() for memory in self._memories]
        for expression, memory in zip(self._expressions, memories, strict=True):
            value = expression.evaluate(scope, memory)
            if len(value) != count:
                require_few(count, value.size)
                value = np.broadcast_to(value, (count, *value.shape[1:]))
            values.append(value)
        self._memories = memories
        return values


def _width(slots: Sequence[Slot], moment: Moment) -> int:
    """The numbers that one sample takes once it is unpacked, its own number included."""
    return 1 + sum(slot.read(moment.values).size for slot in slots)


def require_shape(expression: str, values: Floats, shape: tuple[int, ...]) -> Floats:
    """An edit can alter a table's size, and then no one array holds the values on both sides."""
    if values.shape[1:] != shape:
        raise BoardError(f"{expression[:80]!r} changes its size during the run.")
    return values

"""Evaluate expressions along a timeline: record their signals for a block, then let numpy work."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hebbench_components.core import BoardError, Floats
from hebbench_components.core.expressions import Expression, Spectrum
from hebbench_components.core.functions import Value

from .moment import Moment
from .observing import unpacked
from .program import Slot
from .theory import Theories
from .timeline import Timeline

_TAPE_NUMBERS = 2**18
_RECORDED_NUMBERS = 2**21
_FIRST_BLOCK = 4096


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
    """A stretch of samples that starts at `moment` and has no edit inside it."""

    def __init__(
        self, scanner: "Scanner", moment: Moment, rows: slice, tapes: dict[Slot, Floats]
    ) -> None:
        self._scanner, self._moment, self._rows, self._tapes = scanner, moment, rows, tapes

    def value(self, name: str) -> Value:
        if name in self._scanner.constants:
            return np.asarray(self._scanner.constants[name], dtype=float)[None]
        if name == "sample" and name not in self._moment.board:
            rows = self._rows
            return self._moment.sample + np.arange(rows.start, rows.stop, rows.step, dtype=float)
        found = self._moment.program.find(name)
        if isinstance(found, Slot) and found in self._tapes:
            return unpacked(found, self._tapes[found][self._rows])
        return self._moment.read(name)[None]

    def spectrum(self, name: str) -> Spectrum:
        scanner = self._scanner
        return scanner.theories.of(name, scanner.timeline, self._moment).spectrum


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

    def at(self, moment: Moment) -> Block:
        return self._block(moment, 1, {})

    def record(self, first: Moment, goal: int, deadline: float) -> Recording | None:
        """Play towards the goal, short of any change, until the deadline or the tapes' end."""
        slots, timeline, moment = self._slots(first), self.timeline, first
        room = _RECORDED_NUMBERS // max(1, sum(slot.size for slot in slots))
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
        if start and any(expression.looks_back for expression in self._expressions):
            self.at(self.timeline.moment(start - 1))
        if recording and recording.moment.sample <= start < recording.stop:
            moment, end, tapes = recording.moment, min(stop, recording.stop), recording.tapes
            if tapes.keys() >= set(self._slots(moment)):
                rows = slice(start - moment.sample, end - moment.sample, 1)
                yield Block(start, end, self._values(moment, rows, tapes))
                start = end
        for stretch in self._stretches(start, stop) if start < stop else ():
            yield self._block(*stretch)

    def _stretches(self, start: int, stop: int) -> Iterator[tuple[Moment, int, dict[Slot, Floats]]]:
        moment, length = self.timeline.moment(start), _FIRST_BLOCK
        while moment.sample < stop - 1:
            slots = self._slots(moment)
            width = 1 + sum(slot.read(moment.values).size for slot in slots)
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
        the samples between. A block that holds no such sample gives an empty list.
        """
        if any(expression.looks_back for expression in self._expressions):
            for block in self.blocks(0, stop):
                yield [value[-block.first % stride :: stride] for value in block.values]
            return
        for moment, count, tapes in self._stretches(0, stop):
            rows = slice(-moment.sample % stride, count, stride)
            yield self._values(moment, rows, tapes) if rows.start < count else []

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

    def _block(self, moment: Moment, count: int, tapes: dict[Slot, Floats]) -> Block:
        values = self._values(moment, slice(0, count, 1), tapes)
        return Block(moment.sample, moment.sample + count, values)

    def _values(self, moment: Moment, rows: slice, tapes: dict[Slot, Floats]) -> list[Floats]:
        scope, count = _Scope(self, moment, rows, tapes), len(range(rows.stop)[rows])
        values = []
        for expression, memory in zip(self._expressions, self._memories, strict=True):
            value = expression.evaluate(scope, memory)
            values.append(
                value if len(value) == count else np.broadcast_to(value, (count, *value.shape[1:]))
            )
        return values

"""A board made ready to run: where each value lives in one buffer, and a table of kernel calls."""

import functools
import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from hebbench.model.analysis import Analysis
from hebbench_components.core import BoardError, Floats, Ref
from hebbench_components.core.errors import suggest
from hebbench_components.core.kernels import Argument

from .calls import Calls, InBuffer
from .planning import SAMPLE_NUMBER, Planner, Unpack

LINE = 8  # numbers in a 64-byte cache line; each slot starts on one


class Slot(NamedTuple):
    offset: int
    shape: tuple[int, ...]
    unpack: Unpack | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def view(self, values: Floats) -> Floats:
        """As stored, and writable if `values` is."""
        return values[self.offset : self.offset + self.size].reshape(self.shape)

    def read(self, values: Floats) -> Floats:
        """As users see it."""
        return self.unpack(self.view(values)) if self.unpack else self.view(values)


class Program:
    """Immutable. The lasting state comes first in the buffer, the signals after it."""

    def __init__(
        self, analysis: Analysis, only: Collection[str] | None = None, learning: bool = True
    ) -> None:
        planner = Planner(analysis, only, learning)
        self.analysis = analysis
        self.steps, self.learnings, self.tables = planner.steps, planner.learnings, planner.tables
        self.buffers = planner.buffers
        self.slots: dict[Ref, Slot] = {}
        self.size = self.state_size = 0
        for ref, buffer in sorted(self.buffers.items(), key=lambda item: not item[1].lasting):
            self.slots[ref] = Slot(self.size, buffer.shape)
            self.size += -(-math.prod(buffer.shape) // LINE) * LINE
            if buffer.lasting:
                self.state_size = self.size
        for ref, (target, unpack) in planner.aliases.items():
            while target in planner.aliases:
                target = planner.aliases[target][0]
            if target in self.buffers:
                self.slots[ref] = Slot(*self.slots[target][:2], unpack)
        self.calls, self.settling = (
            Calls.of((step.kernel, [*map(self._placed, step.arguments)]) for step in steps)
            for steps in (planner.steps, planner.settling)
        )

    def _placed(self, argument: Argument) -> Argument | InBuffer:
        if not isinstance(argument, Ref) or argument is SAMPLE_NUMBER:
            return argument
        if argument not in self.slots:
            cause = f"its kernel asks for '{argument.name}', which is no port, setting or state"
            raise BoardError(f"{argument.key}: {cause}.")
        return InBuffer(*self.slots[argument][:2])

    @functools.cached_property
    def states(self) -> dict[Ref, Slot]:
        """The lasting state as stored, by its plain name."""
        return {
            Ref(ref.key, ref.name.removesuffix(":state")): self.slots[ref]
            for ref, buffer in self.buffers.items()
            if buffer.lasting
        }

    def blank(self) -> Floats:
        values = np.zeros(self.size)
        for ref, buffer in self.buffers.items():
            if buffer.start:
                self.slots[ref].view(values)[:] = buffer.start
        return values

    def carried_from(self, other: "Program", other_values: Floats) -> Floats:
        """A buffer for this program that holds all that the other's has under the same names."""
        values = self.blank()
        for ref, buffer in self.buffers.items():
            old = other.slots.get(ref)
            if old and old.shape == buffer.shape and not buffer.fixed:
                self.slots[ref].view(values)[:] = old.view(other_values)
        return values

    def find(self, name: str) -> Slot | Floats:
        """A signal's slot, or a table or numeric setting, from "key" or "key.name"."""
        key, _, part = name.partition(".")
        if key not in self.analysis.sites:
            known = suggest(key, [*self.analysis.sites, "sample"])
            raise BoardError(f"nothing is called '{key}'. {known}")
        component = self.analysis.components[key]
        ref = Ref(key, part or component.outputs[0].name)
        if ref in self.slots:
            return self.slots[ref]
        if ref in self.tables:
            return np.asarray(self.tables[ref], dtype=float)
        if ref.name in component.parameters and _is_numeric(value := component.value(ref.name)):
            return np.asarray(value, dtype=float)
        tables = [table.name for table in self.tables if table.key == key]
        settings = [name for name in component.parameters if _is_numeric(component.value(name))]
        known = suggest(ref.name, [*self.analysis.signals(key), *tables, *settings])
        raise BoardError(f"{key} has no '{ref.name}'. {known}")


def _is_numeric(value: object) -> bool:
    return isinstance(value, int | float | np.ndarray)

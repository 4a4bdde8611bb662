"""See what signals would do if nothing learned: the ground of all theory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hebbench.model.analysis import Analysis
from hebbench_components.core import Floats
from hebbench_components.core.limits import MAX_ARRAY

from .machine import Machine
from .moment import Moment
from .program import Program, Slot

_RANDOM_SAMPLES = 2**17
_RANDOM_NUMBERS = 2**21
_LONGEST_MADE_UP = 2**22  # samples of an epoch that no table holds, such as a very slow wave's


class Upstream(NamedTuple):
    """What lies behind some signals."""

    keys: list[str]
    epoch: int
    exact: bool  # one epoch shows all that they ever do


def feed_of(analysis: Analysis, names: Sequence[str]) -> Upstream:
    roots = []
    for name in names:
        key, _, port = name.partition(".")
        wires = analysis.incoming.get((key, port), ())
        roots += [wire.source for wire in wires] or [key]
    keys = analysis.upstream(roots)
    parts = [(analysis.components[key], analysis.sites[key]) for key in keys]
    epochs = [length for component, site in parts if (length := component.epoch(site))]
    epoch = max(epochs, default=1)
    random = any(component.is_random(site) for component, site in parts)
    exact = bool(epochs) and not random and not any(epoch % length for length in epochs)
    return Upstream(keys, epoch, exact)


def random_samples(width: int) -> int:
    """How many stand for a random signal of this many values."""
    return max(4096, min(_RANDOM_SAMPLES, _RANDOM_NUMBERS // width))


def observe(
    moment: Moment, names: Sequence[str], most: int | None = None, analysis: Analysis | None = None
) -> list[Floats]:
    """Each signal, a row per sample, with the moment's weights held still.

    The rows are one epoch if that shows everything, or else many samples; never over `most`,
    and only the start of an epoch that is too long to hold.
    An `analysis` of the same blocks with other settings takes the place of the moment's.
    """
    analysis = analysis or moment.program.analysis
    only = analysis.upstream(name.partition(".")[0] for name in names)
    program = Program(analysis, only, learning=False)
    found = [program.find(name) for name in names]
    feed = feed_of(analysis, names)
    width = max(1, sum(slot.size for slot in found))
    count = feed.epoch
    if not feed.exact:
        count *= -(-random_samples(width) // count)
    longest = max([_LONGEST_MADE_UP, *(len(table) for table in program.tables.values())])
    count = max(1, min(count, most or count, longest, 4 * MAX_ARRAY // width))

    # A steady signal is always sampled at the same place, so its theory is the same at any moment.
    steady = all(analysis.components[key].stationary for key in feed.keys)
    first = 0 if steady else moment.sample - moment.sample % feed.epoch
    machine = Machine(program, program.carried_from(moment.program, moment.values))
    tapes = {slot: np.empty((count, slot.size)) for slot in found if isinstance(slot, Slot)}
    machine.play(first, first + 1)
    machine.play(first + 1, first + 1 + count, list(tapes.items()))
    return [unpacked(slot, tapes[slot]) if isinstance(slot, Slot) else slot[None] for slot in found]


def unpacked(slot: Slot, tape: Floats) -> Floats:
    rows = tape.reshape(len(tape), *slot.shape)
    return slot.unpack(rows) if slot.unpack else rows

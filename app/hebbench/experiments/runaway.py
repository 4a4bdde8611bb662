"""After a divergence: the update from which the weights never came back.

By the time that they overflow, the cause lies dozens of powers of ten behind.
"""

from typing import NamedTuple

import numpy as np

from hebbench.engine.simulation import Simulation
from hebbench_components.core import Diverged, Ref

from .cancelling import Check, carry_on, play_ahead
from .worked import learned_name

_LOOKS = 65  # evenly over the run, to learn what size was usual
_MARGIN = 1.5
_PAST_RETURN = 1e9


class Runaway(NamedTuple):
    sample: int
    name: str  # what ran away, such as "oja.weights"
    level: float | None  # the length that it passed; None if it broke without growing
    weight: tuple[int, int] | None  # the one that moved most at that sample


def find_runaway(simulation: Simulation, diverged: Diverged, check: Check = carry_on) -> Runaway:
    """The sample at which the longest row of weights last rose past 1.5 times its usual length.

    Usual is the median until then, and at least 1. The simulation stays where it is.
    """
    run, key, end = simulation.fork(), diverged.component, diverged.sample
    name = learned_name(run.now, key)
    learns = Ref(*name.split(".")) in run.now.program.states
    name = name if learns else key
    length = f"max(row_norms({name}))"
    looks = np.unique(np.linspace(0, end, _LOOKS).round().astype(int))
    lengths: list[float] = []
    calm, level = 0, np.inf
    for sample in map(int, looks):
        play_ahead(run, sample, check)
        run.seek(sample)
        lengths.append(run.value(length))
        if lengths[-1] <= (usual := _MARGIN * max(1.0, float(np.median(lengths)))):
            calm, level = sample, usual
    for block in run.scan([length], calm, end + 1):
        check()
        if (low := np.flatnonzero(block.values[0] <= level)).size:
            calm = block.first + int(low[-1])
        if block.values[0][-1] / _PAST_RETURN > level:
            break
    if calm == end:
        return Runaway(end, name, None, None)
    if not learns:
        return Runaway(calm + 1, name, level, None)
    before, after = run.trace(name, calm, calm + 2)
    row, column = np.unravel_index(np.abs(after - before).argmax(), after.shape)
    return Runaway(calm + 1, name, level, (int(row), int(column)))

"""What the network would do with a picture that the user has painted. The run is untouched."""

import functools
from typing import NamedTuple

import numpy as np

from hebbench_components.core import BoardError, Floats, Ref
from hebbench_components.core.expressions import parse

from .machine import Machine
from .moment import Moment
from .program import Program
from .scanning import Scanner
from .simulation import Simulation
from .theory import Theories


class Painting(NamedTuple):
    """Values that take the place of a component's output. They are bytes, to be hashable."""

    key: str
    pixels: bytes

    @property
    def values(self) -> Floats:
        return np.frombuffer(self.pixels)


def painted_value(simulation: Simulation, expression: str, painting: Painting) -> Floats:
    """An expression's value after one forward pass of the painting through the present weights."""
    scanner = Scanner(simulation.timeline, Theories(), [parse(expression)], {})
    return np.array(scanner.at(_painted(simulation.now, painting)).values[0][0])


@functools.lru_cache(maxsize=1)
def _painted(moment: Moment, painting: Painting) -> Moment:
    if moment.program.analysis.size(painting.key, "output") != len(painting.values):
        raise BoardError("the board has changed under the painting.")
    board = moment.board.copy()
    brush = board.add(board.unused_key("painting"), "Patterns", patterns=[painting.values])
    signal = f"{painting.key}.output"
    board.wires = [w._replace(source=brush) if w.signal == signal else w for w in board.wires]
    program = Program(board.require_runnable(), learning=False)
    machine = Machine(program, program.carried_from(moment.program, moment.values))
    sample = max(1, moment.sample)
    machine.play(sample - 1, sample)
    values = machine.values.copy()
    program.slots[Ref(painting.key, "output")].view(values)[:] = painting.values
    return Moment(moment.sample, board, program, values)

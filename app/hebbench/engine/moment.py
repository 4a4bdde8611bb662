"""The whole state of a run at one sample."""

from dataclasses import dataclass

import numpy as np

from hebbench.model.board import Breadboard
from hebbench_components.core import Floats

from .program import Program, Slot

# The state that is worth keeping when the board is rewired.
LEARNED = ("weights", "biases")


@dataclass(frozen=True, eq=False)
class Moment:
    """Immutable, so threads and checkpoints share it. `board` has the settings then in force."""

    sample: int
    board: Breadboard
    program: Program
    values: Floats

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    def read(self, name: str) -> Floats:
        """A signal, state, table or numeric setting, such as "oja.weights". Not to be written."""
        found = self.program.find(name)
        return found.read(self.values) if isinstance(found, Slot) else found

    def learned(self) -> dict[str, Floats]:
        return {
            str(ref): np.array(self.read(str(ref)))
            for ref in self.program.states
            if ref.name in LEARNED
        }

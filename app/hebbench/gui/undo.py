"""One undoable step: the board before and after, with what it meant for the run."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from PySide6.QtGui import QUndoCommand

from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes
from hebbench_components.core import Floats

_GESTURE_SECONDS = 1.0


@dataclass(frozen=True)
class Side:
    """Where a step leads, forwards or back."""

    board: Breadboard
    forced: Changes = field(default_factory=dict)  # set on the run whatever the board says
    restored: Mapping[str, Floats] = field(default_factory=dict)  # weights that would be lost
    reset: bool = False
    randomize: bool = False


class Step(QUndoCommand):
    """Steps of one `gesture` that follow each other closely, like a slider's, merge into one.
    A `playful` step only tries out a lesson, so it is not work that needs saving.
    """

    def __init__(
        self,
        title: str,
        before: Side,
        after: Side,
        install: Callable[[Side], None],
        gesture: str = "",
        playful: bool = False,
    ) -> None:
        super().__init__(title.replace("\n", " "))
        self.before, self.after, self.playful = before, after, playful
        self._install, self._gesture, self._time = install, gesture, time.monotonic()

    def redo(self) -> None:
        self._install(self.after)

    def undo(self) -> None:
        self._install(self.before)

    def id(self) -> int:
        return 1 if self._gesture else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, Step) or other._gesture != self._gesture:
            return False
        if other._time - self._time > _GESTURE_SECONDS or other.playful != self.playful:
            return False
        self.before = replace(self.before, forced=other.before.forced | self.before.forced)
        self.after = replace(other.after, forced=self.after.forced | other.after.forced)
        self._time = other._time
        return True

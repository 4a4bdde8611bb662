"""One undoable step: the board before and after, with what it meant for the run."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtGui import QUndoCommand

from hebbench.engine.following import Earlier
from hebbench.engine.runner import Runner
from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes

from .patches import Patch

_GESTURE_SECONDS = 1.0


@dataclass(frozen=True)
class Side:
    """Where a step leads, forwards or back."""

    board: Breadboard
    forced: Changes = field(default_factory=dict)  # set on the run whatever the board says
    reset: bool = False
    randomize: bool = False
    sets_aside: Earlier | None = None  # the run that is left is put in here
    takes_back: Earlier | None = None  # the one that was left here before is taken from there

    def bring_about(self, runner: Runner) -> None:
        """On the engine's thread."""
        follower, earlier = runner.follower, self.takes_back
        runner.pause() if self.reset else runner.arrive()
        if self.sets_aside:
            follower.set_aside(self.sets_aside)
        if earlier and follower.take_back(earlier, self.board):
            runner.pause()
            return
        restored = earlier.learned if earlier else {}
        if self.reset:
            follower.open(self.board)
            if restored and follower.simulation:
                follower.simulation.restart(self.board, restored)
            return
        spoilt = [runner.diverged.component] if runner.diverged else []
        run, forced = follower.simulation, dict(self.forced)
        for target, value in self.forced.items():
            if isinstance(value, Patch):
                forced[target] = value.laid_on(run.now, target) if run else np.array(value)
        follower.follow(self.board, forced, restored, spoilt)
        if self.randomize and follower.simulation:
            follower.simulation.randomize()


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

    def goes_on_in(self, gesture: str, playful: bool) -> bool:
        is_recent = time.monotonic() - self._time < _GESTURE_SECONDS
        return bool(gesture) and is_recent and (gesture, playful) == (self._gesture, self.playful)

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not (isinstance(other, Step) and self.goes_on_in(other._gesture, other.playful)):
            return False
        self.before = replace(self.before, forced=other.before.forced | self.before.forced)
        self.after = replace(
            other.after,
            forced=self.after.forced | other.after.forced,
            reset=self.after.reset or other.after.reset,
            sets_aside=self.after.sets_aside,
            takes_back=self.after.takes_back,
        )
        self._time = other._time
        return True

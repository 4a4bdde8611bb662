"""A run as a function of its sample number: a board, its edits, and replay from checkpoints."""

import bisect
import copy
import operator
import time
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from hebbench.model.board import Breadboard
from hebbench.model.sections import Edit
from hebbench_components.core import BoardError, Diverged, Floats

from .checkpoints import Checkpoints
from .editing import Setup, edited, first_moment, parameters_in
from .machine import Machine
from .moment import Moment
from .program import Slot

_AT = operator.attrgetter("at")
_CHUNK_SECONDS = (0.004, 0.1)
_PLAY_PER_CHECK = 25  # a chunk plays this many times as long as its check and checkpoint take


class Timeline:
    """The moment at sample n includes the phases and edits at n. For one thread at a time.

    `setups` are those at the start and after each phase, as long as nothing is edited.
    """

    def __init__(
        self, origin: Breadboard, edits: Sequence[Edit] = (), setups: Sequence[Setup] = ()
    ) -> None:
        self.origin = origin
        self.edits = sorted(edits, key=_AT)
        self.phases = sorted(origin.acting_phases, key=_AT)
        start = first_moment(origin, setups[0].program if setups else None)
        self.setups = setups or [*self._try_phases(start)]
        self.checkpoints = Checkpoints(self._arrive(start))
        self._machine: Machine | None = None
        self._loaded: Moment | None = None
        self._check_seconds = 1e-5 + 1e-8 * start.program.size
        self._chunk = max(1, 2**21 // (start.program.size + 64))

    def _try_phases(self, trial: Moment) -> Iterator[Setup]:
        """This refuses a bad one, and compiles a good one, before the run."""
        yield Setup(trial.board, trial.program)
        for phase in self.phases:
            try:
                trial = edited(trial, Edit(0, phase.set))
            except BoardError as error:
                raise self.origin.error(f"the phase at sample {phase.at:,}: {error}") from None
            yield Setup(trial.board, trial.program)

    def copy(self) -> "Timeline":
        other = copy.copy(self)
        other.edits, other.checkpoints = self.edits.copy(), self.checkpoints.copy()
        other._machine = other._loaded = None
        return other

    def board_at(self, sample: int | None = None) -> Breadboard:
        """The board with the user's changes up to that sample, or all of them; no phases'."""
        board = self.origin.copy()
        latest: dict[str, object] = {}
        for edit in self.edits:
            if sample is None or edit.at <= sample:
                for target, value in parameters_in(edit.set).items():
                    latest.pop(target, None)
                    latest[target] = value
        board.update(latest)
        return board

    def next_change(self, sample: int, limit: int) -> int:
        """The first sample after this one that has a phase or an edit, or else `limit`."""
        for changes in (self.phases, self.edits):
            place = bisect.bisect_right(changes, sample, key=_AT)
            if place < len(changes):
                limit = min(limit, changes[place].at)
        return limit

    def last_change(self, sample: int) -> int:
        places = [(c, bisect.bisect_right(c, sample, key=_AT)) for c in (self.phases, self.edits)]
        return max((changes[place - 1].at for changes, place in places if place), default=0)

    def last_edit(self, sample: int) -> Edit | None:
        place = bisect.bisect_right(self.edits, sample, key=_AT)
        return self.edits[place - 1] if place else None

    def _edits_at(self, sample: int) -> list[Edit]:
        first = bisect.bisect_left(self.edits, sample, key=_AT)
        return self.edits[first : bisect.bisect_right(self.edits, sample, key=_AT)]

    def _arrive(self, moment: Moment) -> Moment:
        for place, phase in enumerate(self.phases):
            if phase.at == moment.sample:
                before, after = self.setups[place : place + 2]
                known = after if moment.program is before.program else None
                moment = edited(moment, Edit(phase.at, phase.set), is_phase=True, to=known)
        for draw, edit in enumerate(self._edits_at(moment.sample)):
            moment = edited(moment, edit, draw)
        return moment

    def edit(self, now: Moment, edit: Edit) -> Moment:
        """Make an edit at `now`, dropping those after it. On an error nothing changes."""
        moment = edited(now, edit, len(self._edits_at(now.sample)))
        self.edits[bisect.bisect_right(self.edits, now.sample, key=_AT) :] = [edit]
        self.checkpoints.branch(moment)
        return moment

    def moment(self, sample: int) -> Moment:
        return deque(self.towards(sample), maxlen=1)[0]

    def towards(self, sample: int, *, trail: bool = False) -> Iterator[Moment]:
        """Moments on the way to this sample, ending with it, or with the last finite one before
        Diverged is raised. A `trail` of checkpoints behind it makes stepping back quick.
        """
        moment = self.checkpoints.latest(sample)
        yield moment
        behind = [4**k for k in range(26, -1, -1)] if trail else []
        for stop in (*(sample - gap for gap in behind), sample):
            if moment.sample < stop:
                while moment.sample < stop:
                    moment, failure = self.play(moment, stop)
                    yield moment
                    if failure:
                        raise failure
                self.checkpoints.add_recent(moment)

    def play(
        self, moment: Moment, limit: int, tapes: Sequence[tuple[Slot, Floats]] = ()
    ) -> tuple[Moment, Diverged | None]:
        """One chunk of samples: up to `limit`, the next change, or the last finite state."""
        stop = self.next_change(moment.sample, min(limit, moment.sample + self._chunk))
        machine = self._load(moment)
        began = time.perf_counter()
        machine.play(moment.sample, stop, tapes)
        played = time.perf_counter()
        if not machine.is_finite():
            return self._last_finite(moment, stop)
        self._loaded = Moment(stop, moment.board, moment.program, machine.values.copy())
        # One check may be slow only because the thread was interrupted.
        self._check_seconds = min(time.perf_counter() - played, 1.25 * self._check_seconds + 1e-6)
        aim = min(max(_CHUNK_SECONDS[0], _PLAY_PER_CHECK * self._check_seconds), _CHUNK_SECONDS[1])
        fitting = int((stop - moment.sample) * aim / max(played - began, 1e-6))
        if stop - moment.sample == self._chunk or fitting > self._chunk:
            self._chunk = max(1, fitting)
        arrived = self._arrive(self._loaded)
        self.checkpoints.add(arrived)
        return arrived, None

    def before_changes(self, sample: int) -> tuple[Moment, Moment]:
        """The moments on either side of the sample's update, with no edit between them."""
        before = self.moment(sample - 1)
        machine = self._load(before)
        machine.play(sample - 1, sample)
        return before, Moment(sample, before.board, before.program, machine.values.copy())

    def _load(self, moment: Moment) -> Machine:
        """The machine at this moment, about to be played."""
        if self._machine is None or self._machine.program is not moment.program:
            self._machine = Machine(moment.program, moment.values)
        elif self._loaded is not moment:
            self._machine.values[:] = moment.values
        self._loaded = None
        return self._machine

    def _last_finite(self, good: Moment, bad_sample: int) -> tuple[Moment, Diverged]:
        """Halve the stretch between a finite moment and a sample that is not."""
        while True:
            middle = max(good.sample + 1, (good.sample + bad_sample) // 2)
            machine = self._load(good)
            machine.play(good.sample, middle)
            if machine.is_finite():
                good = Moment(middle, good.board, good.program, machine.values.copy())
            elif middle == good.sample + 1:
                break
            else:
                bad_sample = middle
        states = good.program.states.items()
        key = next(
            ref.key for ref, slot in states if not np.isfinite(slot.view(machine.values)).all()
        )
        advice = good.board[key].divergence_advice(good.program.analysis.sites[key])
        self.checkpoints.add(good)
        return good, Diverged(key, good.sample, advice)

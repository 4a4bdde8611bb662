"""The engine's public face: run, seek, trace and edit one board."""

import contextlib
import copy
import numbers
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from hebbench.model.board import Breadboard
from hebbench.model.sections import Bookmark, Edit, SavedRun
from hebbench_components.core import BoardError, Component, Floats, Probe
from hebbench_components.core.expressions import parse
from hebbench_components.core.limits import MAX_SAMPLES, MAX_TRACE
from hebbench_components.core.syntax import ExpressionError
from hebbench_components.synapses.base import Synapse

from . import saved_runs
from .checkpoints import GHOST_BUDGET
from .editing import Reshaped, is_state, matrix, parameters_in, weights_that_fit
from .moment import Moment
from .scanning import Block, Recording, Scanner, require_shape
from .theory import Theories, Theory
from .timeline import Timeline

Constants = Mapping[str, Any]


class Restarted(UserWarning):
    """A saved run could not be taken up where it stood."""


class ComponentView:
    """One component at one sample. Signals and weights are numpy copies; settings are as set."""

    def __init__(self, moment: Moment, key: str, component: Component) -> None:
        self._moment, self._key, self._component = moment, key, component

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        component, program = self._component, self._moment.program
        if name in component.parameters and (self._key, name) not in program.slots:
            return copy.copy(component.value(name))
        try:
            value = self._moment.read(f"{self._key}.{name}")
        except BoardError as error:
            raise AttributeError(str(error)) from None
        return value.copy() if value.ndim else float(value)

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"This is a copy: use sim.set('{self._key}.{name}', value).")
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        signals = self._moment.program.analysis.signals(self._key)
        return [*signals, *self._component.parameters]

    def __repr__(self) -> str:
        return f"<{self._component.type_name} {self._key} at sample {self._moment.sample}>"


def _count(value: object, what: str) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise BoardError(f"{what} must be a whole number, not {value!r}.")
    if not 0 <= int(value) <= MAX_SAMPLES:
        raise BoardError(f"{what} must be from 0 to {MAX_SAMPLES:,}, not {value}.")
    return int(value)


def _require_text(what: str, example: str, *values: object) -> None:
    for value in values:
        if not isinstance(value, str):
            raise BoardError(f'{what} is text, such as "{example}", not {value!r}.')


@contextlib.contextmanager
def _quoting(text: str) -> Iterator[None]:
    _require_text("an expression", "oja.weights", text)
    try:
        yield
    except ExpressionError as error:
        raise BoardError(f"{text[:80]!r}: {error}") from error


class Simulation:
    """A run of a board, which it copies. Use it from one thread; `fork` gives one for another.

    `reached` is the furthest sample played on this branch, and `notices` says if a saved run
    could not be taken up as it stood.
    """

    bookmarks: list[Bookmark]

    def __init__(self, board: Breadboard) -> None:
        if not isinstance(board, Breadboard):
            raise BoardError("Simulation takes a board, from hebbench.load or hebbench.example.")
        run, board = board.run, _without_run(board)
        board.require_runnable()
        self.notices: list[str] = []
        if run is None:
            self._begin(Timeline(board))
        elif notice := saved_runs.why_not_resumable(board, run):
            if run.sample:
                self.notices.append(notice)
                warnings.warn(str(board.error(notice)), Restarted, stacklevel=2)
            self.restart(board, saved_runs.learned_in(run))
        else:
            try:
                timeline, now = saved_runs.resume(board, run)
            except BoardError as error:
                raise board.error(error) from None
            self._begin(timeline)
            self._now, self.reached = now, max(run.reached, run.sample)
            self.bookmarks = list(run.bookmarks)

    def _begin(self, timeline: Timeline) -> None:
        self.timeline, self._theories = timeline, Theories()
        self._now, self.reached = timeline.moment(0), 0
        self.bookmarks = []
        self.ghost: Simulation | None = None
        self._recording: Recording | None = None

    def __repr__(self) -> str:
        return f"<Simulation of {self.timeline.origin.title!r} at sample {self.sample}>"

    def __getitem__(self, key: str) -> ComponentView:
        component = self._now.board[key]
        if isinstance(component, Probe):  # no part of the run, so moments miss its changes
            component = self.timeline.origin[key]
        return ComponentView(self._now, key, component)

    @property
    def sample(self) -> int:
        """The samples played so far."""
        return self._now.sample

    @property
    def now(self) -> Moment:
        return self._now

    @property
    def epoch(self) -> int:
        """The samples in one pass through the data."""
        return self._now.program.analysis.epoch

    @property
    def board(self) -> Breadboard:
        """A copy of the board with the parameters set so far, at sample 0."""
        return self.timeline.board_at(self.sample)

    def fork(self) -> "Simulation":
        """An independent simulation at the same moment, with the same past."""
        other = copy.copy(self)
        other.timeline, other._theories = self.timeline.copy(), copy.copy(self._theories)
        other.bookmarks, other.ghost = self.bookmarks.copy(), None
        return other

    # Moving

    def run(self, samples: int, until: str | None = None) -> bool:
        """Play `samples` more, or stop at the first that makes `until` true and return True.

        Raises Diverged, and stays at the last finite state, if lasting state would overflow.
        """
        target = _count(self.sample + _count(samples, "samples"), "the last sample")
        if until is None:
            self._go(target)
            return False
        with _quoting(until):
            condition = self._scanner([until], {}).at(self._now).values[0]
            if condition.size != 1:
                raise BoardError(
                    f"until: {until!r} gives several values. Use any(...) or all(...)."
                )
            cleared = self.sample
            try:
                for block in self.scan([until], cleared + 1, target + 1):
                    met = np.abs(block.values[0].reshape(-1)) > 0
                    cleared = block.first + int(met.argmax()) if met.any() else block.stop - 1
                    if met.any():
                        return True
            finally:
                self._go(cleared)
        return False

    def seek(self, sample: int) -> None:
        """Go to the state after this many samples, bit for bit. Later edits stay on the way."""
        self._go(_count(sample, "the sample"), trail=True)

    def _go(self, sample: int, trail: bool = False) -> None:
        for moment in self.timeline.towards(sample, trail=trail):
            self._now, self.reached = moment, max(self.reached, moment.sample)

    # Reading

    def _scanner(self, expressions: Sequence[str], constants: Constants) -> Scanner:
        return Scanner(self.timeline, self._theories, [*map(parse, expressions)], constants)

    def scan(
        self, expressions: Sequence[str], start: int, stop: int, constants: Constants | None = None
    ) -> Iterator[Block]:
        """`trace` for several expressions in one replay, a block of samples at a time."""
        return self._scanner(expressions, constants or {}).blocks(start, stop, self._recording)

    def record(self, expressions: Sequence[str], goal: int, deadline: float) -> None:
        """Play ahead with these expressions' signals on tape, so that scans need not replay."""
        self._recording = None
        self._recording = self._scanner(expressions, {}).record(self._now, goal, deadline)

    def scan_every(
        self, expressions: Sequence[str], stride: int, stop: int, constants: Constants | None = None
    ) -> Iterator[list[Floats]]:
        """`scan` at samples 0, stride, 2 * stride, ... below `stop`. A list may be empty."""
        return self._scanner(expressions, constants or {}).every(stride, stop)

    def trace(self, expression: str, start: int = 0, stop: int | None = None) -> Floats:
        """What `seek(n)` shows for each n in range(start, stop), by default up to now."""
        start = _count(start, "start")
        stop = self.sample + 1 if stop is None else _count(stop, "stop")
        with _quoting(expression):
            trace = _room_for(stop - start, self._scanner([expression], {}).at(self._now))
            for block in self.scan([expression], start, stop):
                if block.first == start:  # an edit since then may have resized a table
                    trace = _room_for(stop - start, block)
                values = require_shape(expression, block.values[0], trace.shape[1:])
                trace[block.first - start : block.stop - start] = values
        return trace

    def value(self, expression: str, constants: Constants | None = None) -> Any:
        """An expression's value now: a float, or an array."""
        with _quoting(expression):
            scanner = self._scanner([expression], constants or {})
            scanner.recall(self.sample)
            block = scanner.at(self._now)
        value = np.array(block.values[0][0])
        return value if value.ndim else float(value)

    def theory(self, name: str) -> Theory:
        """The correlation and eigenvectors of a signal, or of what enters a component."""
        _require_text("a signal's name", "oja.input", name)
        return self._theories.of(name, self.timeline, self._now)

    # Editing

    def set(self, target: str, value: Any) -> None:
        """Change a parameter or weights, such as "oja.step_size", from this sample on."""
        self.update({target: value})

    def update(self, changes: Mapping[str, Any]) -> None:
        """Several changes as one edit. One that alters a size starts a new timeline."""
        _require_text("a target", "oja.step_size", *changes)
        board, checked, cosmetic = self._now.board, {}, {}
        trial = board.updated(parameters_in(changes))
        for target, value in changes.items():
            if isinstance(board[target.partition(".")[0]], Probe):
                cosmetic[target] = value
            else:
                checked[target] = matrix(target, value) if is_state(target) else trial.get(target)
        try:
            if checked:
                self._edit(Edit(self.sample, checked))
        except Reshaped:
            self.restart(self.board.updated(checked), self._now.learned())
        if cosmetic:
            self.timeline.origin = self.timeline.origin.updated(cosmetic)

    def randomize(self, *keys: str) -> None:
        """New random weights for these synapses: by default those that learn, or else all."""
        _require_text("a key", "oja", *keys)
        board = self._now.board
        synapses = {
            key: component
            for key, component in board.components.items()
            if isinstance(component, Synapse) and not component.is_fitted
        }
        learning = [key for key, synapse in synapses.items() if not synapse.frozen]
        if chosen := tuple(keys or learning or synapses):
            self._edit(Edit(self.sample, randomize=chosen))

    def _edit(self, edit: Edit) -> None:
        self._recording = None
        past = self.fork() if self.sample < self.reached else None
        self._now = self.timeline.edit(self._now, edit)
        if past:
            past.timeline.checkpoints.limit(GHOST_BUDGET)
        self.reached, self.ghost = self.sample, past or self.ghost
        self.bookmarks = [mark for mark in self.bookmarks if mark.at <= self.sample]

    def bookmark(self, name: str, at: int | None = None) -> None:
        """Name a sample, by default this one. `bookmarks` lists the names."""
        _require_text("a bookmark's name", "settled", name)
        new = Bookmark(self.sample if at is None else _count(at, "the sample"), name)
        self.remove_bookmark(name)
        self.bookmarks = sorted([*self.bookmarks, new], key=lambda mark: mark.at)

    def remove_bookmark(self, name: str) -> None:
        self.bookmarks = [mark for mark in self.bookmarks if mark.name != name]

    def reset(self) -> None:
        """Start the board as it now stands from sample 0, with no edits."""
        self.restart(self.board)

    def restart(self, board: Breadboard, *learned: Mapping[str, Floats]) -> None:
        """Start a new timeline on this board, from those of the `learned` weights that fit it."""
        timeline = Timeline(_without_run(board))
        start, fitting = timeline.moment(0), {}
        for weights in learned:
            fitting.update(weights_that_fit(start, weights))
        if fitting:
            timeline.edit(start, Edit(0, fitting))
        self._begin(timeline)

    # Saving

    def saved_run(self) -> SavedRun:
        return saved_runs.saved_run(self.timeline, self._now, self.reached, self.bookmarks)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the board with its whole state and its edits."""
        board = self.timeline.board_at()
        board.run = self.saved_run()
        board.save(path)


def _room_for(samples: int, like: Block) -> Floats:
    one = like.values[0][0]
    if one.size * samples > MAX_TRACE:
        raise BoardError(f"a trace holds at most {MAX_TRACE:,} numbers: ask for a part.")
    return np.empty((max(0, samples), *one.shape))


def _without_run(board: Breadboard) -> Breadboard:
    board.refresh_data()
    board.analysis()  # worked out on the original, so that later simulations reuse it
    board = board.copy()
    board.run = None
    return board

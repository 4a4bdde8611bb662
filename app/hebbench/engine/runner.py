"""The engine's own thread: it takes orders, plays at a pace, and publishes frames."""

import atexit
import math
import queue
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from hebbench.model.sections import Bookmark, Changes, Edit
from hebbench_components.core import BoardError, Diverged
from hebbench_components.core.limits import MAX_SAMPLES

from .editing import parameters_in
from .feeds import Feed, Request
from .following import Follower
from .moment import Moment
from .simulation import Simulation
from .stride import Stride

T = TypeVar("T")

_FLAT_OUT_FRAME = 0.013  # seconds; a little under a 60 Hz screen's
_PACED_FRAME = 1 / 24  # as in a film; what a paced run costs is nearly all in its frames


def pace_at(paces: Mapping[int, float], sample: int) -> float:
    return paces[max(at for at in paces if at <= sample)]


@dataclass(frozen=True)
class Frame:
    """All that the window shows of the run. `moment` is None while the board cannot run."""

    moment: Moment | None = None
    reached: int = 0
    running: bool = False
    settled: bool = True  # no seek is under way, and every answer is complete
    rate: float = 0.0  # samples a second, while running
    edits: tuple[Edit, ...] = ()
    bookmarks: tuple[Bookmark, ...] = ()
    rewound: Changes = field(default_factory=dict)  # present values of what is edited later
    diverged: Diverged | None = None  # at `reached`, on this branch
    stopped_by: str = ""  # the breakpoint that paused it
    has_ghost: bool = False
    revision: int = 0  # goes up at each edit and each new timeline
    orders: int = 0  # how many have been carried out
    answers: Mapping[Request[Any], Any] = field(default_factory=dict)  # or a BoardError

    @property
    def sample(self) -> int:
        return self.moment.sample if self.moment else 0

    @property
    def is_stuck(self) -> bool:
        """It stands at the last finite sample before a divergence."""
        return self.diverged is not None and self.diverged.sample == self.sample


class Runner:
    """Only `submit` and `close` are for other threads; the rest is for the orders submitted."""

    def __init__(
        self, publish: Callable[[Frame], None], report: Callable[[BaseException], None]
    ) -> None:
        self._publish, self._report = publish, report
        self.follower = Follower()
        self.paces: Mapping[int, float] = {0: math.inf}
        self.pause_at = 0
        self.breakpoints: Sequence[str] = ()
        self.diverged: Diverged | None = None
        self._orders: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
        self._orders = queue.SimpleQueue()
        self._feeds: dict[Request[Any], Feed[Any]] = {}
        self._running = False
        self._behind = False  # some feed wants another turn
        self._goal: int | None = None  # of the seek under way
        self._stopped_by = ""
        self._done = self._revision = 0
        self._seen: tuple[object, Edit | None] = (None, None)  # timeline, latest edit
        self._owed = 0.0  # samples that the pace asks for and that are not yet played
        self._rate = self._last_tick = 0.0
        self._stride = Stride()
        self._thread = threading.Thread(target=self._work, name="engine", daemon=True)
        self._thread.start()

    def submit(self, order: Callable[[], T]) -> "Future[T]":
        future: Future[T] = Future()
        self._orders.put((order, future))
        return future

    def close(self) -> None:
        """It says nothing more. A call that cannot be interrupted, such as finding the
        eigenvectors of a wide signal, is waited for only as the program ends: the linear algebra
        library can hang if it is unloaded in the middle of one.
        """
        self._publish, self._report = lambda _: None, lambda _: None
        self._orders.put(None)
        self._thread.join(timeout=0.05)
        if self._thread.is_alive():
            atexit.register(self._thread.join, timeout=60)

    # Orders

    @property
    def simulation(self) -> Simulation | None:
        return self.follower.simulation

    @property
    def pace(self) -> float:
        return pace_at(self.paces, self.simulation.sample if self.simulation else 0)

    def play(self) -> None:
        self._running, self._goal, self._stopped_by = self.simulation is not None, None, ""
        self._owed, self._last_tick = 1.0, time.perf_counter()

    def pause(self) -> None:
        self._running, self._goal, self._stopped_by = False, None, ""

    def seek(self, sample: int) -> None:
        self.pause()
        self._goal = min(max(0, sample), MAX_SAMPLES)

    def step(self, samples: int) -> None:
        self.seek(self._destination() + samples)

    def step_epoch(self) -> None:
        if self.simulation:
            epoch = self.simulation.epoch
            self.seek((self._destination() // epoch + 1) * epoch)

    def _destination(self) -> int:
        if self._goal is not None:
            return self._goal
        return self.simulation.sample if self.simulation else 0

    def arrive(self) -> None:
        """Finish any seek, so that an edit lands on the sample that the user asked for."""
        if self.simulation and self._goal is not None:
            self._travel(self.simulation, self._goal, time.perf_counter() + 0.5)
            self._goal = None

    def watch(self, requests: Iterable[Request[Any]]) -> None:
        self._feeds = {r: self._feeds.get(r) or r.feed() for r in requests}

    # The loop

    def _work(self) -> None:
        while self._take_orders():
            try:
                self._tick()
            except Exception as error:
                self.pause()
                self._behind = False
                self._report(error)
                self._publish(self._frame({}))

    def _take_orders(self) -> bool:
        wait: float | None = None
        if self._behind or self._goal is not None or (self._running and self.pace == math.inf):
            wait = 0.0
        elif self._running:
            due = max(_PACED_FRAME, (1 - self._owed) / self.pace)
            wait = max(0.0, self._last_tick + due - time.perf_counter())
        while True:
            try:
                entry = self._orders.get(timeout=wait)
            except queue.Empty:
                return True
            if entry is None:
                return False
            order, future = entry
            wait = 0.0
            try:
                future.set_result(order())
            except Exception as error:
                future.set_exception(error)
                self._report(error)
            self._done += 1
            self._notice_edits()

    def _notice_edits(self) -> None:
        simulation = self.simulation
        timeline = simulation.timeline if simulation else None
        latest = timeline.last_edit(MAX_SAMPLES) if timeline else None
        if timeline is not self._seen[0]:
            self._feeds = {request: request.feed() for request in self._feeds}
            self._stride = Stride()
        elif latest and latest is not self._seen[1]:
            for feed in self._feeds.values():
                feed.forget_from(latest.at)
        else:
            return
        self._seen, self.diverged = (timeline, latest), None
        self._revision += 1

    def _tick(self) -> None:
        began, simulation = time.perf_counter(), self.simulation
        if simulation is None:
            self.pause()
            self._behind = False
            self._publish(self._frame({}))
            return
        start, is_new_ground = simulation.sample, simulation.sample == simulation.reached
        seconds = _FLAT_OUT_FRAME if self.pace == math.inf else _PACED_FRAME
        if self._goal is not None:
            if self._travel(simulation, self._goal, began + 0.05, trail=True):
                self._goal = None
        elif self._running:
            self._play(simulation, began, began + self._stride.seconds(seconds))
        answers = self._answers(simulation, time.perf_counter() + 2 * _FLAT_OUT_FRAME)
        if self._running and self._behind:
            self._stride.give_way()
        elif self._running and is_new_ground and simulation.sample > start:
            self._stride.learn(simulation.sample - start, time.perf_counter() - began, seconds)
        self._publish(self._frame(answers))

    def _play(self, simulation: Simulation, now: float, deadline: float) -> None:
        start, elapsed, self._last_tick = simulation.sample, now - self._last_tick, now
        goal = MAX_SAMPLES
        if self.pace != math.inf:
            self._owed += self.pace * min(elapsed, max(0.25, 1 / self.pace))
            goal, self._owed = min(goal, start + int(self._owed)), self._owed % 1
        elif start < simulation.reached:
            # Flat out over old ground, a jump to the last checkpoint would show nothing.
            goal = start + max(1, simulation.reached // 60)
        if start == simulation.reached:
            goal = start + self._stride.cut(goal - start)
        goal = min([goal, *(at for at in (self.pause_at, *self.paces) if at > start)])
        if self.breakpoints:
            goal = self._up_to_breakpoint(simulation, goal, deadline)
            deadline = math.inf
        if start == simulation.reached:
            followed = [feed.follows for feed in self._feeds.values() if feed.follows]
            simulation.record(followed, goal, deadline)
        self._travel(simulation, goal, deadline)
        if start < self.pause_at == simulation.sample:
            self._running = False
        if elapsed > 0:
            weight = min(1.0, 2 * elapsed)
            self._rate += weight * ((simulation.sample - start) / elapsed - self._rate)

    def _travel(self, sim: Simulation, goal: int, deadline: float, trail: bool = False) -> bool:
        """Go towards the goal until the deadline. False if there is further to go."""
        moment, stuck = sim.now, False
        try:
            for count, moment in enumerate(sim.timeline.towards(goal, trail=trail)):  # noqa: B007
                if count and time.perf_counter() > deadline:
                    break
        except Diverged as error:
            self.diverged, self._running, stuck = error, False, True
        sim.seek(moment.sample)
        return stuck or moment.sample == goal

    def _up_to_breakpoint(self, simulation: Simulation, goal: int, deadline: float) -> int:
        """How far the run may go. A breakpoint stops it where its condition becomes true."""
        cleared = simulation.sample
        before = np.ones((len(self.breakpoints), 1), dtype=bool)
        try:
            for block in simulation.scan(self.breakpoints, cleared, goal + 1):
                met = np.array([(abs(v.reshape(len(v), -1)) > 0).any(axis=1) for v in block.values])
                rising = met & ~np.hstack([before, met[:, :-1]])
                if rising.any():
                    place = int(rising.any(axis=0).argmax())
                    self._stopped_by = self.breakpoints[int(rising[:, place].argmax())]
                    self._running = False
                    return block.first + place
                cleared, before = block.stop - 1, met[:, -1:]
                if cleared > simulation.sample and time.perf_counter() > deadline:
                    break
        except Diverged as error:
            return error.sample + 1
        return cleared

    def _answers(self, simulation: Simulation, deadline: float) -> dict[Request[Any], Any]:
        answers: dict[Request[Any], Any] = {}
        for request, feed in self._feeds.items():
            try:
                answers[request] = feed.answer(simulation, deadline)
            except (BoardError, Diverged) as error:
                answers[request], self._feeds[request] = BoardError(str(error)), request.feed()
        self._behind = any(feed.behind for feed in self._feeds.values())
        return answers

    def _frame(self, answers: Mapping[Request[Any], Any]) -> Frame:
        simulation = self.simulation
        if simulation is None:
            return Frame(revision=self._revision, orders=self._done)
        edits = tuple(simulation.timeline.edits)
        rewound: Changes = {}
        if edits and edits[-1].at > simulation.sample:
            board = simulation.board
            later = {t for e in edits if e.at > simulation.sample for t in parameters_in(e.set)}
            rewound = {target: board.get(target) for target in later if board.has_parameter(target)}
        return Frame(
            simulation.now,
            simulation.reached,
            self._running,
            self._goal is None and not self._behind,
            self._rate if self._running else 0.0,
            edits,
            tuple(simulation.bookmarks),
            rewound,
            self.diverged,
            self._stopped_by,
            simulation.ghost is not None,
            self._revision,
            self._done,
            answers,
        )

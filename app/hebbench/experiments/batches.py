"""Hand a plan's runs to an executor, a batch at a time."""

import itertools
import os
import threading
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from hebbench.engine.reseeding import Template
from hebbench.engine.simulation import Simulation
from hebbench_components.core import BoardError

from .cancelling import Check, carry_on
from .plans import Plan, whole_number

T = TypeVar("T")

_WORK_PER_BATCH = 20_000_000  # samples times buffer length: some milliseconds
_WORK_TO_START = 200_000
_MOST_REMOTE_BATCHES = 256  # each carries the data
_HISTORY_BYTES = 28_000_000  # of one run, and each core has one
_MOST_THREADS = 1024
_POLL_SECONDS = 0.05


class _Abandoned(Exception):
    """Nobody waits for this batch any more."""


class Trial(Simulation):
    """One run of a batch. However long it is, it gives up soon after its sweep has."""

    def __init__(self, template: Template, seed: int, check: Check) -> None:
        self.notices, self.check = [], check
        self._begin(template.timeline(seed))
        self.timeline.checkpoints.limit(_HISTORY_BYTES)
        self._theories = template.theories()

    def play_to(self, sample: int) -> None:
        for moment in self.timeline.towards(sample):
            self._now, self.reached = moment, moment.sample
            self.check()


def cores() -> int:
    """Those that this process may use."""
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def play_batch(
    job: Callable[[Trial], T], plan: Plan, runs: range, check: Check = carry_on
) -> list[T]:
    results = []
    for index in runs:
        turn = index % len(plan.seeds)
        try:
            if index == runs.start or not turn:
                template = plan.template(index)
            results.append(job(Trial(template, plan.seeds[turn], check)))
        except BoardError as error:
            settings = plan.run(index).settings
            spelt = ", ".join(f"{target} = {value!r:.40}" for target, value in settings.items())
            raise plan.board.error(f"with {spelt}: {error}" if spelt else error) from None
    return results


def in_batches(
    job: Callable[[Trial], T],
    plan: Plan,
    executor: Executor | None = None,
    threads: int | None = None,
    check: Check = carry_on,
) -> Generator[tuple[range, list[T]], None, None]:
    """Each batch's runs and results, as they arrive. Closing the generator cancels the rest."""
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise BoardError("executor must be a concurrent.futures.Executor, or None for threads.")
    if hasattr(executor, "get_executor"):
        raise BoardError("pass Dask's client.get_executor(), not the client itself.")
    workers = cores() if threads is None else whole_number(threads, "threads", 1, _MOST_THREADS)
    (size,) = play_batch(lambda trial: trial.now.program.size, plan, range(1))
    each = _WORK_PER_BATCH // (plan.samples * size + _WORK_TO_START)
    each = max(1, min(each, plan.count // (4 * workers)))
    if executor is None:
        pool, abandoned, ahead = ThreadPoolExecutor(workers), threading.Event(), 3 * workers
    else:
        abandoned, ahead = None, _MOST_REMOTE_BATCHES
        each = max(each, -(-plan.count // _MOST_REMOTE_BATCHES))

    def check_locally() -> None:
        """The caller's check also lets the threads give way to a busy window."""
        if abandoned and abandoned.is_set():
            raise _Abandoned
        check()

    submit = (pool if executor is None else executor).submit
    on_the_way = check_locally if executor is None else carry_on
    waiting = (range(plan.count)[first : first + each] for first in range(0, plan.count, each))
    pending: dict[Future[Any], range] = {}
    try:
        while True:
            for runs in itertools.islice(waiting, ahead - len(pending)):
                pending[submit(play_batch, job, plan, runs, on_the_way)] = runs
            if not pending:
                return
            # The timeout lets Cancel through, and on Windows Ctrl-C too.
            for future in wait(pending, _POLL_SECONDS, FIRST_COMPLETED).done:
                yield pending.pop(future), future.result()
            check()
    finally:
        for future in pending:
            future.cancel()
        if abandoned:
            abandoned.set()
            pool.shutdown(wait=False)

"""Many runs of one board, with a row of figures for each."""

import contextlib
import math
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, TypeAlias

import numpy as np

from hebbench.model.board import Breadboard
from hebbench.model.sections import Claim
from hebbench_components.core import BoardError, Diverged
from hebbench_components.core.expressions import parse

from .batches import Trial, in_batches, play_batch
from .cancelling import Check, carry_on
from .claims import Judge, due
from .plans import Plan, with_settings

Row: TypeAlias = dict[str, Any]
_OWN_COLUMNS = ("seed", "diverged")


def sweep(
    board: Breadboard,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | Iterable[int] = 1,
    samples: int = 1000,
    executor: Executor | None = None,
    *,
    measures: Mapping[str, str] | None = None,
    threads: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> list[Row]:
    """Run the board from sample 0 for every combination in `vary`, and for every seed.

    `seeds` is a count, starting at the board's seed, or a list. Each row holds the varied
    parameters, `seed`, `diverged`, and `measures` at the last sample: expressions, which may name
    the board's own measures (those that end at its `pause_at` move to the end of these runs).
    They are None if the run diverged. `progress` is told how many runs are done.
    """
    work = Sweep(Plan(board, vary, seeds, samples), measures)
    rows: list[Row] = [{}] * work.plan.count
    done = 0
    with contextlib.closing(work.batches(executor, threads)) as batches:
        for runs, found in batches:
            rows[runs.start : runs.stop] = found
            done += len(found)
            if progress:
                progress(done)
    return rows


class Sweep:
    """A plan with its measures. A mistyped measure is refused before any sample is played."""

    def __init__(self, plan: Plan, measures: Mapping[str, str] | None = None) -> None:
        self.plan = plan
        board = with_settings(plan.board, plan.run(0).settings)
        if measures is None:
            measures = default_measures(board)
        if not isinstance(measures, Mapping):
            raise BoardError('measures maps names to expressions: {"size": "norm(oja.weights)"}.')
        for name in measures:
            if name in _OWN_COLUMNS or name in plan.vary:
                raise BoardError(f"a measure cannot be called '{name}': that column is taken.")
        self._figures = _Figures(board, dict(measures), plan.samples)
        play_batch(self._figures.rehearse, plan, range(1))

    @property
    def columns(self) -> list[str]:
        return [*self.plan.vary, *_OWN_COLUMNS, *self._figures.measures]

    def batches(
        self,
        executor: Executor | None = None,
        threads: int | None = None,
        check: Check = carry_on,
    ) -> Generator[tuple[range, list[Row]], None, None]:
        """Rows as they are finished, with their places in the plan."""
        finished = in_batches(self._figures, self.plan, executor, threads, check)
        with contextlib.closing(finished):
            for runs, figures in finished:
                places = zip(map(self.plan.run, runs), figures, strict=True)
                yield runs, [{**run.settings, "seed": run.seed, **found} for run, found in places]


def default_measures(board: Breadboard) -> dict[str, str]:
    """The norm of each synapse that has weights of its own."""
    return {f"norm({key}.weights)": f"norm({key}.weights)" for key in synapses_of(board)}


def synapses_of(board: Breadboard) -> list[str]:
    """The keys of the components that have weights of their own."""
    return [
        key
        for key, component in board.components.items()
        if "weights" in component.signals and all(p.name != "weights" for p in component.inputs)
    ]


def samples_needed(board: Breadboard, expression: str) -> int:
    """The last sample that is read by the board's measures that this expression names."""
    return due(board, Claim(expression, expression)).get("", 0)


class _Figures:
    """What is wanted of each run. It travels with the batches."""

    def __init__(self, board: Breadboard, measures: dict[str, str], samples: int) -> None:
        self.measures, self.samples = measures, samples
        self.named: dict[str, list[str]] = {}  # the board's own measures in each expression
        for name, text in measures.items():
            if not isinstance(text, str):
                raise BoardError(f"measure {name!r}: give an expression as text, not {text!r}.")
            try:
                self.named[name] = [word for word in parse(text).names if word in board.measures]
            except BoardError as error:
                raise board.error(f"measure {text[:80]!r}: {error}") from None
            if self.named[name] and (needed := samples_needed(board, text)) > samples:
                raise board.error(
                    f"measure {text!r} reads up to sample {needed:,}, "
                    f"but a run has only {samples:,}. Make the runs that long."
                )
        self._board_measures = {word: None for words in self.named.values() for word in words}

    def rehearse(self, trial: Trial) -> None:
        for name, text in self.measures.items():
            if not self.named[name]:
                trial.value(text)

    def __call__(self, trial: Trial) -> Row:
        try:
            trial.play_to(self.samples)
        except Diverged:
            return {"diverged": True, **dict.fromkeys(self.measures)}
        constants, row = {}, {"diverged": False}
        if self._board_measures:
            judge = Judge(trial.timeline.origin, trial, check=trial.check)
            constants = {name: judge.measure(name) for name in self._board_measures}
        for name, text in self.measures.items():
            row[name] = _plain(trial.value(text, constants))
        return row


def _plain(value: Any) -> Any:
    """A float or nested lists, with None for NaN, so that equal rows compare equal."""
    if isinstance(value, np.ndarray):
        return _plain(value.item()) if value.size == 1 else _nested(value.tolist())
    return None if math.isnan(value) else value


def _nested(value: Any) -> Any:
    return [_nested(entry) for entry in value] if isinstance(value, list) else _plain(value)


def as_table(
    columns: Sequence[str], rows: Sequence[Row], settings: Iterable[str]
) -> tuple[list[str], Iterable[list[object]]]:
    """A header and rows for a spreadsheet: a measure of several values gets a column for each."""
    whole = set(settings)

    def cells(row: Row) -> dict[str, object]:
        flat: dict[str, object] = {}
        for name in columns:
            if name in whole or not isinstance(row[name], list):
                flat[name] = row[name]
            else:
                for place, value in np.ndenumerate(np.array(row[name], dtype=object)):
                    flat[f"{name}{list(place)}"] = value
        return flat

    header: list[str] = []
    for name in columns:
        listed = (np.shape(row[name]) for row in rows if isinstance(row[name], list))
        shapes = set() if name in whole else set(listed)
        if not shapes or any(isinstance(row[name], float) for row in rows):
            header.append(name)
        places = sorted({place for shape in shapes for place in np.ndindex(shape)})
        header += [f"{name}{list(place)}" for place in places]
    return header, ([flat.get(name) for name in header] for flat in map(cells, rows))

"""`hebbench sweep`."""

import argparse
import contextlib

from hebbench.data import table_text, write_table
from hebbench.experiments.plans import Plan, with_settings
from hebbench.experiments.sweeps import Row, Sweep, as_table
from hebbench.model.board import Breadboard
from hebbench.model.sections import Experiment
from hebbench_components.core import BoardError
from hebbench_components.probes.base import named

from . import values
from .console import DONE, progress_bar, say, say_json, tell
from .running import fresh_board, partial, require_writable


def sweep(options: argparse.Namespace) -> int:
    board = fresh_board(options)
    require_writable(options.output, board)
    work = _asked_for(options, board)
    finished: dict[int, list[Row]] = {}
    try:
        with (
            progress_bar(work.plan.count, "runs") as bar,
            contextlib.closing(work.batches(threads=options.threads)) as batches,
        ):
            for runs, rows in batches:
                finished[runs.start] = rows
                bar.update(len(rows))
    except KeyboardInterrupt:
        done = sum(map(len, finished.values()))
        kept = ""
        if done and options.output:
            path = partial(options.output)
            write_table(path, *as_table(work.columns, _in_order(finished), work.plan.vary))
            kept = f" They are in {path}."
        raise KeyboardInterrupt(
            f"stopped after {done:,} of {work.plan.count:,} runs.{kept}"
        ) from None
    rows = _in_order(finished)
    if options.output:
        write_table(options.output, *as_table(work.columns, rows, work.plan.vary))
        diverged = sum(row["diverged"] for row in rows)
        tell(f"wrote {len(rows):,} runs to {options.output}; {diverged:,} diverged.")
    if options.json:
        say_json(rows)
    elif not options.output:
        say(table_text(*as_table(work.columns, rows, work.plan.vary), ",").removesuffix("\n"))
    return DONE


def _in_order(finished: dict[int, list[Row]]) -> list[Row]:
    return [row for first in sorted(finished) for row in finished[first]]


def _asked_for(options: argparse.Namespace, board: Breadboard) -> Sweep:
    saved = _saved(board, options.experiment)
    if options.samples is None and options.experiment is None:
        raise BoardError("say how long each run is, such as --samples 5000.")
    board = with_settings(board, saved.set | values.settings(board, options.set))
    vary = {**saved.vary, **values.variations(board, options.vary)}
    seeds = saved.seeds if options.seeds is None else options.seeds
    samples = saved.samples if options.samples is None else options.samples
    measures = values.measures(board, options.measure) or (
        dict([named(saved.measure)]) if saved.measure else None
    )
    return Sweep(Plan(board, vary, seeds, samples), measures)


def _saved(board: Breadboard, number: int | None) -> Experiment:
    if number is None:
        return Experiment("sweep")
    if not 1 <= number <= len(board.experiments):
        raise board.error(f"--experiment {number}: it has {len(board.experiments)} experiments.")
    if board.experiments[number - 1].kind == "race":
        raise board.error(f"--experiment {number} is a race, which the window draws.")
    return board.experiments[number - 1]

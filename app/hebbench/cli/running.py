"""`hebbench run`."""

import argparse
import textwrap
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from hebbench.data.replacing import require_replaceable
from hebbench.engine.simulation import Restarted, Simulation
from hebbench.model.board import Breadboard
from hebbench.model.examples import resolve
from hebbench.model.files import SUFFIX, load
from hebbench_components.core import BoardError, Diverged

from . import values
from .console import DONE, FAILED, progress_bar, say, say_json, tell

_SLICE_SECONDS = 0.1


def fresh_board(options: argparse.Namespace, board: Breadboard | None = None) -> Breadboard:
    """The board at sample 0, in its `--variant`, with `--seed` and `--set`."""
    board = board or load(resolve(options.board))
    board.run = None
    if variant := getattr(options, "variant", ""):
        try:
            board = board.in_variant(variant)
        except BoardError as error:
            raise board.error(error) from None
    if options.seed is not None:
        board.seed = options.seed
    return board.updated(values.settings(board, options.set))


def started(options: argparse.Namespace) -> Simulation:
    """A saved run goes on from where it stood, unless a seed or a variant asks for a new one."""
    board = load(resolve(options.board))
    if board.run is None or options.seed is not None or options.variant:
        return Simulation(fresh_board(options, board))
    changes = values.settings(board, options.set)
    if board.analysis().blocking:  # the changes may mend it, as when its data file has moved
        board, changes = board.updated(changes), {}
    with warnings.catch_warnings(action="ignore", category=Restarted):  # told below
        simulation = Simulation(board)
    timeline, sample = simulation.timeline, simulation.sample
    try:
        simulation.update(changes)
    except BoardError as error:
        raise board.error(f"--set: {error}") from None
    if sample and simulation.timeline is not timeline:
        simulation.notices.append("--set changes a size, so the run starts again from sample 0.")
    for notice in simulation.notices:
        tell(board.error(notice))
    return simulation


def require_writable(path: Path | None, board: Breadboard, *, as_board: bool = False) -> None:
    """Refuse a hopeless or harmful output file before the work rather than after it."""
    if path is None:
        return
    if path.is_dir():
        raise BoardError(f"{path}: it is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise BoardError(f"{path}: it cannot be written: there is no folder {path.parent}.")
    try:
        require_replaceable(path.resolve())
    except OSError as error:
        raise BoardError(f"{path}: it cannot be written: {error.strerror}.") from None
    if not path.is_file():
        return
    if board.reads(path):
        raise BoardError(f"{path}: it is the board's data. Name another file to write.")
    is_own = bool(board.origin) and path.samefile(board.origin)
    if as_board != (is_own or path.suffix.lower() == SUFFIX):
        what = "no breadboard" if as_board else "a breadboard"
        raise BoardError(f"{path}: it is {what}, and would be lost. Name another file to write.")


def partial(path: Path) -> Path:
    """Part of a result must not replace a whole one, or be taken for it."""
    return path.with_suffix(f".partial{path.suffix}")


def run(options: argparse.Namespace) -> int:
    simulation, failure = started(options), None
    require_writable(options.output, simulation.board, as_board=True)
    try:
        _play(simulation, options.samples)
    except Diverged as error:
        failure = error
    except KeyboardInterrupt:
        kept = ""
        if options.output:
            simulation.save(path := partial(options.output))
            kept = f" The run so far is in {path}."
        raise KeyboardInterrupt(f"stopped at sample {simulation.sample:,}.{kept}") from None
    if options.output:
        simulation.save(options.output)
    state = _state(simulation)
    if options.json:
        diverged = failure and {"component": failure.component, "sample": failure.sample}
        extra = {"diverged": diverged} if diverged else {}
        say_json({"sample": simulation.sample, "components": state, **extra})
    else:
        _describe(simulation, state)
    if failure:
        tell(simulation.board.error(f"the run diverged: {failure}"))
    return FAILED if failure else DONE


def _play(simulation: Simulation, samples: int) -> None:
    end, stride = simulation.sample + samples, 1
    with progress_bar(samples, "samples") as bar:
        while left := end - simulation.sample:
            began, stride = time.perf_counter(), min(stride, left)
            simulation.run(stride)
            bar.update(stride)
            if time.perf_counter() - began < _SLICE_SECONDS:
                stride *= 2


def _state(simulation: Simulation) -> dict[str, dict[str, Any]]:
    """Each component's outputs, step size and what it has learned; not its tables of data."""
    now, state = simulation.now, {}
    analysis, slots = now.program.analysis, now.program.slots
    for key, component in now.board.components.items():
        inputs = {port.name for port in component.inputs} - set(component.signals)
        names = [n for n in analysis.signals(key) if (key, n) in slots and n not in inputs]
        if names:
            state[key] = {name: now.read(f"{key}.{name}") for name in names}
    return state


def _describe(simulation: Simulation, state: dict[str, dict[str, Any]]) -> None:
    title = simulation.board.title
    say(f"{title}: sample {simulation.sample:,}" if title else f"sample {simulation.sample:,}")
    learned = simulation.now.learned()
    outputs = {f"{key}.output": seen["output"] for key, seen in state.items() if "output" in seen}
    for name, value in (learned or outputs).items():
        say(f"{name} ({' x '.join(map(str, value.shape))})")
        numbers = np.array2string(value, precision=6, threshold=100, max_line_width=96)
        say(textwrap.indent(numbers, "  "))

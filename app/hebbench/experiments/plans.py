"""Which runs an experiment makes. Each is a board, some settings and a seed, and nothing else."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from hebbench.engine.reseeding import Spectra, Template
from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes, Measure
from hebbench_components import component_types
from hebbench_components.core import BoardError
from hebbench_components.core.errors import suggest
from hebbench_components.core.limits import MAX_SAMPLES

MAX_RUNS = 1_000_000
MAX_VALUES = 10_000  # of one parameter
TYPE = "type"  # "oja.type" is set or varied like a parameter, and swaps the rule


class Run(NamedTuple):
    """Enough to make one run again, alone."""

    settings: Changes
    seed: int


def spaced(
    first: float, last: float, count: int, *, log: bool = False, whole: bool = False
) -> tuple[float, ...]:
    """Evenly spaced values, rounded so that they are short to read and to type again."""
    if not 1 <= count <= MAX_VALUES:
        raise BoardError(f"the count of values must be from 1 to {MAX_VALUES:,}.")
    if log and np.sign(first) * np.sign(last) <= 0:
        raise BoardError("values in equal ratios cannot reach or cross 0.")
    share = np.linspace(0, 1, count)
    values = np.geomspace(first, last, count) if log else first * (1 - share) + last * share
    if whole:
        return tuple(dict.fromkeys(round(value) for value in values.tolist()))
    gaps = np.abs(np.diff(values)) if count > 1 else np.zeros(1)
    rounded = [first]
    for value, gap in zip(values[1:-1].tolist(), gaps.tolist(), strict=False):
        rounded.append(round(value, 3 - math.floor(math.log10(gap))) + 0.0 if gap else value)
    return tuple(dict.fromkeys([*rounded, last][:count]))


def with_settings(board: Breadboard, settings: Mapping[str, Any]) -> Breadboard:
    """A copy with these parameters set. A new "key.type" keeps the settings that still apply."""
    board = board.copy()
    swaps = [target for target in settings if str(target).endswith(f".{TYPE}")]
    for target in swaps:
        _swap(board, target.removesuffix(f".{TYPE}"), settings[target])
    board.update({target: value for target, value in settings.items() if target not in swaps})
    return board


def _swap(board: Breadboard, key: str, kind: object) -> None:
    old, types = board[key], component_types()
    if not isinstance(kind, str) or kind not in types:
        raise BoardError(f"{key}: there is no type '{kind}'. {suggest(str(kind), types)}")
    new = types[kind]
    ports = {port.name for port in (*new.inputs, *new.outputs)} | set(new.signals)
    for wire in board.wires:
        for end, port in ((wire.source, wire.source_port), (wire.target, wire.target_port)):
            if end == key and port not in ports:
                raise BoardError(f"{key}: its wire needs '{port}', which {kind} does not have.")
    kept = {name: value for name, value in old.settings.items() if name in new.declared}
    board.components[key] = new()
    board.update({f"{key}.{name}": value for name, value in kept.items()})
    board.drop_dangling_changes()


def moved_to_end(board: Breadboard, measure: Measure, samples: int) -> Measure:
    """A measure that ends where the lesson pauses ends with a run of this length instead.

    A range keeps its share of the last phase. A run that stops short of that phase moves nothing.
    """
    pause = board.pause_at
    began = max((phase.at for phase in board.acting_phases if phase.at < pause), default=0)
    if not pause or measure.last_sample != pause or samples <= began:
        return measure
    if not measure.over:
        return msgspec.structs.replace(measure, at=samples)
    first = measure.over[0]
    if first > began:
        first = began + 1 + (first - began - 1) * (samples - began) // (pause - began)
    return msgspec.structs.replace(measure, over=(first, samples))


def whole_number(value: object, what: str, least: int, most: int) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise BoardError(f"{what} must be a whole number, not {value!r}.")
    if not least <= int(value) <= most:
        raise BoardError(f"{what} must be from {least:,} to {most:,}, not {value}.")
    return int(value)


class Plan:
    """Every combination of the varied values, the last changing fastest, and for each every seed.

    It holds the board's data, so it can be sent to another machine. Bad input is refused here.
    """

    def __init__(
        self,
        board: Breadboard,
        vary: Mapping[str, Iterable[Any]] | None,
        seeds: int | Iterable[int],
        samples: int,
        spectra: Spectra | None = None,
    ) -> None:
        if not isinstance(board, Breadboard):
            raise BoardError("a sweep takes a board, from hebbench.load or hebbench.example.")
        if not isinstance(vary, Mapping | None):
            raise BoardError('vary maps parameters to values: {"oja.step_size": [0.01, 0.1]}.')
        self.samples = whole_number(samples, "samples", 0, MAX_SAMPLES)
        self.seeds = _seeds(board.seed, seeds)
        self.vary = {target: _values(target, values) for target, values in (vary or {}).items()}
        self.count = len(self.seeds) * math.prod(map(len, self.vary.values()))
        if self.count > MAX_RUNS:
            raise BoardError(f"that is {self.count:,} runs; a sweep can have {MAX_RUNS:,}.")
        self.board = board.copy()
        self.board.run = None
        self.board.measures = {
            name: moved_to_end(board, measure, self.samples)
            for name, measure in board.measures.items()
        }
        self.board.refresh_data()
        self.board.data_files = self.board.data_files.held()
        self.board.analysis()
        self._spectra = spectra or Spectra()
        self._latest: tuple[int, Template] | None = None
        self._check_values()

    def __getstate__(self) -> dict[str, Any]:
        """What was worked out holds addresses, which would mean nothing in another process."""
        return vars(self) | {"_spectra": Spectra(), "_latest": None}

    def _check_values(self) -> None:
        first = self.run(0).settings
        for target, values in self.vary.items():
            for value in values:
                try:
                    trial = with_settings(self.board, first | {target: value})
                except BoardError as error:
                    raise self.board.error(error) from None
                # Only words name files, and these must be read before the plan leaves home.
                if not isinstance(value, int | float):
                    trial.analysis()

    def run(self, index: int) -> Run:
        index, turn = divmod(index, len(self.seeds))
        chosen = {}
        for target in reversed(self.vary):
            index, place = divmod(index, len(self.vary[target]))
            chosen[target] = self.vary[target][place]
        return Run(dict(reversed(chosen.items())), self.seeds[turn])

    def template(self, index: int) -> Template:
        """For the run at this place, and for the other seeds of its settings."""
        turn, latest = index // len(self.seeds), self._latest
        if latest is None or latest[0] != turn:
            settings, seed = self.run(index)
            board = with_settings(self.board, settings)
            board.origin, board.seed = "", seed
            latest = self._latest = turn, Template(board, self._spectra)
        return latest[1]


def _seeds(first: int, seeds: object) -> Sequence[int]:
    if isinstance(seeds, range) and seeds:
        return seeds[: MAX_RUNS + 1]
    if isinstance(seeds, Iterable) and not isinstance(seeds, str):
        listed = _listed("seeds", seeds, MAX_RUNS)
        return [whole_number(seed, "a seed", -(2**63), 2**63 - 1) for seed in listed]
    return range(first, first + whole_number(seeds, "seeds", 1, MAX_RUNS))


def _values(target: str, values: object) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise BoardError(f"vary: give {target} a list of values, such as [{values!r}].")
    listed = _listed(f"vary: {target}", values, MAX_VALUES)
    return [v.tolist() if isinstance(v, np.ndarray | np.generic) else v for v in listed]


def _listed(what: str, values: Iterable[Any], most: int) -> list[Any]:
    listed = [value for _, value in zip(range(most + 1), values, strict=False)]
    if not 1 <= len(listed) <= most:
        raise BoardError(f"{what} needs from 1 to {most:,} values.")
    return listed

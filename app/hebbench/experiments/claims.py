"""Judge a lesson's claims against runs of its board."""

import contextlib
import graphlib
import keyword
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from hebbench.data.table import Progress
from hebbench.engine.simulation import Simulation
from hebbench.model.board import RESERVED_KEYS, Breadboard
from hebbench.model.sections import Claim, Measure
from hebbench_components.core import BoardError, Diverged, Floats
from hebbench_components.core.errors import suggest
from hebbench_components.core.expressions import Constants, parse
from hebbench_components.core.syntax import ExpressionError

from .cancelling import Check, carry_on, play_ahead
from .tallies import Comparison, Reduction

ACTIONS = ("randomize", "reset", "step", "step_epoch", "run_on", "run_experiment")
Span = tuple[int, int]  # the first and last sample


class Verdict(NamedTuple):
    """`figure` is None when there is no number to show, and then `note` says why."""

    claim: Claim
    passed: bool
    figure: float | None
    figure_text: str
    note: str


class _Reading(NamedTuple):
    """What one claim or measure wants from a replay."""

    place: str
    expressions: Sequence[str]
    tally: Comparison | Reduction


def check(board: Breadboard, *, progress: Progress | None = None) -> list[Verdict]:
    """Judge every claim from sample 0. `progress` is told the share of them that is done."""
    rehearsal = _Rehearsal(board)
    rehearsal.validate()
    judge = Judge(board)
    judge._simulations = rehearsal._simulations
    return judge.verdicts(board.claims, progress)


def validate(board: Breadboard, check: Check = carry_on) -> None:
    """Raise BoardError for a malformed claim, measure or step. No sample is played."""
    _Rehearsal(board, check=check).validate()


def due(board: Breadboard, claim: Claim) -> dict[str, int]:
    """The last sample that the claim needs of each variant, with the measures that it names."""
    needs: dict[str, int] = {}
    behind: list[Claim | Measure] = [board.measures[n] for n in _measures_behind(board, claim)]
    for entry in (claim, *behind):
        with _naming(board, _place(board, entry)):
            if span := _span(entry):
                needs[entry.variant] = max(needs.get(entry.variant, 0), span[1])
    return needs


class Judge:
    """Keeps one simulation of each variant, and each measure once taken.

    `live` stands in for `live_variant`, edits and all. It is read but never moved; make a new
    Judge after editing it. A malformed claim raises BoardError. `check` is called often.
    """

    def __init__(
        self,
        board: Breadboard,
        live: Simulation | None = None,
        live_variant: str = "",
        check: Check = carry_on,
    ) -> None:
        self.board, self._check = board, check
        self._simulations = {live_variant: live} if live else {}
        self._measures: dict[str, Floats] = {}
        self._overflows: dict[str, Diverged] = {}  # by the measure that each cut short

    def verdict(self, claim: Claim) -> Verdict:
        return self.verdicts([claim])[0]

    def verdicts(self, claims: Sequence[Claim], progress: Progress | None = None) -> list[Verdict]:
        """Claims of one variant and range share a replay."""
        groups: dict[tuple[str, Span | None], dict[Claim, Comparison]] = {}
        for claim in claims:
            with _naming(self.board, _place(self.board, claim)):
                group = groups.setdefault((claim.variant, self._span(claim)), {})
                group[claim] = Comparison(claim.test, claim.reduce if claim.over else "all")
        found: dict[Claim, Verdict] = {}
        for (variant, span), group in groups.items():
            for claim in group:
                self._take_measures(claim)
            readings = [_Reading(_place(self.board, c), t.sides, t) for c, t in group.items()]
            overflow = self._replay(variant, span, readings)
            found |= {c: self._conclude(c, test, overflow) for c, test in group.items()}
            if progress:
                progress(sum(claim in found for claim in claims) / len(claims))
        return [found[claim] for claim in claims]

    def measure(self, name: str) -> Any:
        """A float or an array; NaN if its run overflowed too early."""
        if name not in self.board.measures:
            known = suggest(name, self.board.measures)
            raise self.board.error(f"there is no measure '{name}'. {known}")
        self._take_measures(self.board.measures[name])
        self._take(name)
        value = self._measures[name]
        return value.copy() if value.ndim else float(value)

    def _span(self, entry: Claim | Measure) -> Span | None:
        return _span(entry)

    def _simulation(self, variant: str) -> Simulation:
        if variant not in self._simulations:
            board = self.board.in_variant(variant)
            board.origin = ""  # the file is named once, by whoever reports the fault
            self._simulations[variant] = Simulation(board)
        return self._simulations[variant]

    def _take_measures(self, entry: Claim | Measure) -> None:
        for name in _measures_behind(self.board, entry):
            self._take(name)

    def _take(self, name: str) -> None:
        if name in self._measures:
            return
        measure, place = self.board.measures[name], f"measures.{name}"
        with _naming(self.board, place):
            span = self._span(measure)
        tally = Reduction(measure.reduce if measure.over else "mean")
        overflow = self._replay(measure.variant, span, [_Reading(place, [measure.value], tally)])
        value = tally.value
        if overflow and span:
            self._overflows[name] = overflow
            if measure.reduce != "max" or overflow.sample < span[0]:
                # The first sample gives the shape, which later expressions rely on.
                start = self._simulation(measure.variant).scan(
                    [measure.value], 0, 1, self._measures
                )
                value = np.full_like(next(start).values[0][0], np.nan)
        self._measures[name] = value

    def _replay(
        self, variant: str, span: Span | None, readings: Sequence[_Reading]
    ) -> Diverged | None:
        """Feed each reading's tally, and return the overflow if there was one."""
        try:
            with np.errstate(all="ignore"):
                for values in self._blocks(variant, span, readings):
                    for reading in readings:
                        with _naming(self.board, reading.place):
                            reading.tally.add([next(values) for _ in reading.expressions])
        except Diverged as overflow:
            return overflow
        return None

    def _blocks(
        self, variant: str, span: Span | None, readings: Sequence[_Reading]
    ) -> Iterator[Iterator[Floats]]:
        texts = [text for reading in readings for text in reading.expressions]
        if span is None:
            yield (self._without_a_run(text) for text in texts)
            return
        try:
            with _naming(self.board, readings[0].place):
                simulation = self._simulation(variant)
                play_ahead(simulation, max(0, span[0] - 1), self._check)
                for block in simulation.scan(texts, span[0], span[1] + 1, self._measures):
                    self._check()
                    yield iter(block.values)
        except BoardError:
            # A shared replay cannot tell whose expression is at fault: try each alone.
            for reading in readings if len(readings) > 1 else ():
                for _ in self._blocks(variant, span, [reading]):
                    pass
            raise

    def _without_a_run(self, text: str) -> Floats:
        expression = parse(text)
        for name in expression.names:
            if name not in self._measures and name.partition(".")[0] in self.board:
                raise BoardError(f"'{name}' changes as the board runs: add 'at' or 'over'.")
        return expression.evaluate(Constants(self._measures))

    def _cut_short(self, text: str) -> Diverged | None:
        """The overflow that cut short a measure on which this expression rests."""
        behind = _measures_behind(self.board, Claim(text, text))
        return next((self._overflows[name] for name in behind if name in self._overflows), None)

    def _conclude(self, claim: Claim, test: Comparison, overflow: Diverged | None) -> Verdict:
        outcome = test.outcome
        cause = overflow or self._cut_short(claim.test)
        note = ""
        if cause:
            label = self.board.label(cause.component)
            note = f"{label} overflows after sample {cause.sample:,}."
        # More samples could only raise a maximum, so one that is high enough already stands.
        # A measure that was cut short is a maximum too, or else NaN.
        is_maximum = not overflow or claim.reduce == "max"
        settled = not cause or (
            is_maximum and test.asks_for_at_least and not any(map(self._cut_short, test.thresholds))
        )
        if outcome is None or not settled or math.isnan(outcome.figure):
            return Verdict(claim, False, None, "no value", note or "The figure is not a number.")
        if not note and not outcome.holds and claim.over and claim.reduce == "all":
            note = f"It is furthest off at sample {claim.over[0] + outcome.place:,}."
        return Verdict(
            claim, outcome.holds, outcome.figure, _text(outcome.figure, claim.unit), note
        )


class _Rehearsal(Judge):
    """Works everything out at sample 0, which finds what is mistyped without a run."""

    def _span(self, entry: Claim | Measure) -> Span | None:
        self.board.in_variant(entry.variant)
        return _span(entry) and (0, 0)

    def validate(self) -> None:
        board = self.board
        for number, step in enumerate(board.lesson.steps, 1):
            with _naming(board, f"step {number}"):
                for control in step.controls:
                    board.locate(control)
                for variant in step.variants:
                    board.in_variant(variant)
                for action in step.actions:
                    if action not in ACTIONS:
                        known = suggest(action, ACTIONS)
                        raise BoardError(f"there is no action '{action}'. {known}")
                if "run_experiment" in step.actions and not board.experiments:
                    raise BoardError("'run_experiment' has nothing to run: add an experiment.")
        for name in board.measures:
            if not name.isidentifier() or keyword.iskeyword(name) or name in RESERVED_KEYS:
                raise board.error(f"measures.{name}: no expression could name this. Rename it.")
            self.measure(name)
        self.verdicts(board.claims)


def _span(entry: Claim | Measure) -> Span | None:
    if entry.at is not None and entry.over:
        raise BoardError("give 'at' or 'over', not both.")
    if entry.over and entry.over[0] > entry.over[1]:
        raise BoardError("'over' is [first, last], and the first sample cannot be the later.")
    return entry.over if entry.at is None else (entry.at, entry.at)


def _measures_behind(board: Breadboard, entry: Claim | Measure) -> list[str]:
    """The measures that this needs, each after those that it needs in turn."""

    def named_by(entry: Claim | Measure) -> list[str]:
        with _naming(board, _place(board, entry)):
            names = parse(entry.test if isinstance(entry, Claim) else entry.value).names
        return [name for name in names if name in board.measures]

    needs: dict[str, list[str]] = {}
    waiting = named_by(entry)
    while waiting:
        if (name := waiting.pop()) not in needs:
            needs[name] = named_by(board.measures[name])
            waiting += needs[name]
    try:
        return list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        circle = error.args[1][::-1]
        cause = f"it is circular: {' needs '.join(circle)}."
        raise board.error(f"measures.{circle[0]}: {cause}") from None


def _place(board: Breadboard, entry: Claim | Measure) -> str:
    if isinstance(entry, Measure):
        return "measures." + next(name for name, m in board.measures.items() if m is entry)
    number = f" {board.claims.index(entry) + 1}" if entry in board.claims else ""
    return f"claim{number} ({entry.text[:60]!r})"


@contextlib.contextmanager
def _naming(board: Breadboard, place: str) -> Iterator[None]:
    try:
        yield
    except BoardError as error:
        joint = ", " if isinstance(error, ExpressionError) else ": "
        raise board.error(f"{place}{joint}{error}") from None


def _text(figure: float, unit: str) -> str:
    if 1000 <= abs(figure) < 1e6:
        number = f"{figure:,.0f}"
    else:
        mantissa, _, exponent = f"{figure + 0.0:.4g}".partition("e")
        number = f"{float(mantissa):.2g}e{int(exponent)}" if exponent else mantissa
    return number + unit if unit in ("", "°", "%", "×") else f"{number} {unit}"

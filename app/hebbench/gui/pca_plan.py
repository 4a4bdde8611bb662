"""What follows from the data in a built PCA: its step size, its run's length, and its claims."""

import itertools
import re
import weakref
from typing import Any

from hebbench.experiments.step_fitting import Schedule, Spread, rounded, schedule_for, spread_of
from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes, Claim
from hebbench_components.core import Rows
from hebbench_components.sources.table import TableSource

STEP = "sanger.step_size"
_SECONDS = 8
_MOST_SINGLE_CLAIMS = 4
_OWN_CLAIM = re.compile(
    r"Rows? \d+( \w+ \d+)? of the weights "
    r"(ends? within 2° of (principal component \d+|their principal components)\."
    r"(?P<doubt> Doubtful: .*)?"
    r"|ha(s|ve) nothing left to find: .*)"
)
_spreads: weakref.WeakKeyDictionary[Rows, Spread] = weakref.WeakKeyDictionary()


def _source(board: Breadboard) -> str | None:
    """The key of its table, if the board is still wired as a PCA is built."""
    kinds = {"input": "Axon", "sanger": "SangerSynapse", "output": "Axon", "schedule": "Scheduler"}
    if any(key not in board or board[key].type_name != kind for key, kind in kinds.items()):
        return None
    ends = (("input", "input"), ("sanger", "input"), ("sanger", "step_size"))
    match [[w.source for w in board.wires if (w.target, w.target_port) == end] for end in ends]:
        case [[source], ["input"], ["schedule"]] if isinstance(board[source], TableSource):
            return source
    return None


def is_pca(board: Breadboard) -> bool:
    return _source(board) is not None


def _grounds(board: Breadboard) -> tuple[Rows, int] | None:
    if (key := _source(board)) is None:
        return None
    source, analysis = board[key], board.analysis()
    assert isinstance(source, TableSource)
    rows, outputs = source.rows(analysis.sites[key]), analysis.size("sanger", "output")
    return (rows, outputs) if rows and outputs else None


def _schedule(rows: Rows, outputs: int) -> Schedule:
    if rows not in _spreads:
        _spreads[rows] = spread_of(rows.inputs)
    return schedule_for(rows.inputs, _spreads[rows], outputs)


def _settings(plan: Schedule) -> Changes:
    return {STEP: plan.step_size, "schedule.final": plan.final, "schedule.length": plan.samples}


def _timing(plan: Schedule) -> dict[str, Any]:
    return {"pause_at": plan.samples, "pace": rounded(plan.samples / _SECONDS)}


def plan_afresh(board: Breadboard, *, with_claims: bool) -> None:
    grounds = _grounds(board)
    assert grounds
    plan = _schedule(*grounds)
    board.update(_settings(plan))
    vars(board).update(_timing(plan))
    if with_claims:
        board.claims = _claims(plan, grounds[1], plan.samples)


def has_new_data(old: Breadboard, new: Breadboard) -> bool:
    """A built PCA's plan counts from sample 0, so it cannot take other data in mid-run."""
    before, after = _grounds(old), _grounds(new)
    return bool(before and after and before[0] != after[0])


def follow_plan(old: Breadboard, new: Breadboard) -> None:
    """Complete an edit by changing `new`. A value that was not the plan's is the user's choice."""
    before, after = _grounds(old), _grounds(new)
    if before and after and before != after:
        was, plan = _schedule(*before), _schedule(*after)
        for target, value in _settings(plan).items():
            if _settings(was)[target] == old.get(target) == new.get(target):
                new.set(target, value)
        for name, value in _timing(plan).items():
            if _timing(was)[name] == getattr(old, name) == getattr(new, name):
                setattr(new, name, value)
    if after and (before != after or old.get("schedule.length") != new.get("schedule.length")):
        new.claims = claims_in_force(new)


def claims_in_force(board: Breadboard) -> tuple[Claim, ...]:
    """The board's claims, with those that came with a built PCA made for its present settings."""
    others = tuple(claim for claim in board.claims if not _OWN_CLAIM.fullmatch(claim.text))
    if others == board.claims or (grounds := _grounds(board)) is None:
        return board.claims
    own = _claims(_schedule(*grounds), grounds[1], board.get("schedule.length"))
    return own + others if own else board.claims


def doubts(board: Breadboard) -> set[str]:
    found = (_OWN_CLAIM.fullmatch(claim.text) for claim in board.claims)
    return {match[0] for match in found if match and match["doubt"]}


def _span(noun: str, first: int, last: int) -> str:
    joint = "and" if last == first + 1 else "to"
    return f"{noun} {first}" if first == last else f"{noun}s {first} {joint} {last}"


def _doubt(plan: Schedule, row: int) -> str:
    for first, last in plan.ties:
        if first <= row <= last:
            tied = _span("component", first, last)
            return f" Doubtful: {tied} have so nearly the same variance that they may come mixed."
    if row > plan.settled:
        return " Doubtful: there is too little variance here to learn from in a run of this length."
    return ""


def _claims(plan: Schedule, outputs: int, at: int) -> tuple[Claim, ...]:
    """Every row is in one of them."""
    claims, found = [], min(outputs, plan.rank)
    for doubt, run in itertools.groupby(range(1, found + 1), lambda row: _doubt(plan, row)):
        rows = list(run)
        are_single = not doubt and found <= _MOST_SINGLE_CLAIMS
        for first, last in zip(rows, rows, strict=True) if are_single else [(rows[0], rows[-1])]:
            if first == last:
                aim = f"ends within 2° of principal component {first}"
                angle = f"angle(sanger.weights[{first - 1}], eigenvector(sanger, {first}))"
            else:
                aim, part = "end within 2° of their principal components", f"[{first - 1}:{last}]"
                angle = f"max(angle(sanger.weights{part}, eigenvectors(sanger, {last}){part}))"
            text = f"{_span('Row', first, last)} of the weights {aim}.{doubt}"
            claims.append(Claim(text, f"{angle} < 2", at=at, unit="°"))
    if 0 < found < outputs:
        spare = f"{_span('Row', found + 1, outputs)} of the weights"
        text = (
            f"{spare} {'has' if outputs == found + 1 else 'have'} nothing left to find: "
            f"the data vary in only {found} direction{'s' * (found > 1)}."
        )
        test = f"sum(eigenvalues(sanger) > 1e-9 * eigenvalue(sanger, 1)) <= {found}"
        claims.append(Claim(text, test, at=at))
    return tuple(claims)

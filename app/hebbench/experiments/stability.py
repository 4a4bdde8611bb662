"""How large a step a rule can take on the signal that enters its synapse.

Linear rules have limits from theory. Any other has an edge found by trial runs.
"""

import math
from typing import NamedTuple

import numpy as np

from hebbench.engine.moment import Moment
from hebbench.engine.simulation import Simulation
from hebbench.engine.theory import Theory
from hebbench_components.core import BoardError, Diverged
from hebbench_components.core.learning import Learning

from .averaged import direct_criterion, is_fed_back, learning_of
from .cancelling import Check, carry_on, play_ahead
from .formulas import additive_terms, plain

_TRIAL_SAMPLES = (200, 20_000)
_TRIAL_NUMBERS = 1.5e7  # samples times the size of the state
_BLOWN_UP = 1e6  # times the size that the weights start with, or 1
_STEPS_TRIED = (1e-9, 2e4)
_CLIMB = 10**0.1
_PRECISION = 1.03


class Limit(NamedTuple):
    value: float  # a step size, with the sign of the one that is set
    label: str
    help: str
    measured: bool = False


class StepLimits(NamedTuple):
    marks: tuple[Limit, ...]
    note: str


def step_limits(simulation: Simulation, key: str, check: Check = carry_on) -> StepLimits:
    """The limits for steps of the present sign, with the other settings as they now are.

    Trials take up to about a second; `check` is called during them, and may raise.
    """
    moment = simulation.now
    learning = learning_of(moment, key)
    sign = -1 if moment.board.get(f"{key}.step_size") < 0 else 1
    if "eta" not in learning.rule.terms:
        return StepLimits((), "This rule does not use the step size.")
    if learning.normalise or learning.limit:
        bound = "Normalising" if learning.normalise else "The limit on the weights"
        return StepLimits((), f"{bound} keeps any step from blowing up; a large one only jitters.")
    if not (learning.shared or learning.triangular or is_fed_back(learning, key)):
        terms = _signed_terms(learning, sign)
        if terms == ["+ eta x y"]:
            return StepLimits((), "Plain Hebb has no stable step: a smaller one only grows slower.")
        if [term[2:] for term in terms] == ["d eta x"]:
            return StepLimits((), "Forced Hebb has no feedback: the step only scales the weights.")
        is_lms = terms == ["+ delta eta x"] and direct_criterion(moment, key)
        descends = is_lms or terms in (["- eta x y"], ["+ d eta x", "- eta x y"])
        if descends and not learning.sparse and (theory := _steady_input(simulation, key)):
            return _linear_limits(theory, learning, sign)
    return _measured(simulation, key, sign, check)


def _signed_terms(learning: Learning, sign: int) -> list[str]:
    """The formula in a form that does not depend on how it was typed."""
    terms = []
    for term in additive_terms(learning.rule.tree):
        factors = sorted(plain(factor, str) for factor in term.factors)
        over = "/" * len(term.divisors)
        terms.append(f"{'+' if term.sign * sign > 0 else '-'} {' '.join(factors)}{over}")
    return sorted(terms)


def _steady_input(simulation: Simulation, key: str) -> Theory | None:
    try:
        theory = simulation.theory(key)
    except BoardError:
        return None
    return None if theory.caveat else theory


def _linear_limits(theory: Theory, learning: Learning, sign: int) -> StepLimits:
    rows = theory.rows
    longest = float((rows**2).sum(axis=1).max())
    # Both products have the same largest eigenvalue, and no eigenvector is needed.
    product = rows @ rows.T if len(rows) < rows.shape[1] else rows.T @ rows
    strongest = float(np.linalg.eigvalsh(product / len(rows))[-1])
    if min(longest, strongest) < 1e-300:
        return StepLimits((), "Its input is always zero, so no step moves the weights.")
    if abs(momentum := learning.momentum) >= 1:
        return StepLimits((), f"With a momentum of {momentum:g}, no step is stable.")
    edge, formula = 2 * (1 + momentum) / strongest, "2(1 + μ)/λ₁" if momentum else "2/λ₁"
    batch = Limit(
        sign * edge,
        "batch limit",
        f"{formula} = {edge:.3g}. Beyond it even the mean update over all the data diverges.",
    )
    if momentum:
        return StepLimits((batch,), "With momentum, single samples can diverge below the limit.")
    among = "" if theory.exact else f", among {len(theory.rows):,} drawn,"
    safe = Limit(
        sign * 2 / longest,
        "safe",
        f"2/max|x|² = {2 / longest:.3g}. Below it no sample{among} can enlarge its own error.",
    )
    return StepLimits((safe, batch), "Stable below the safe step; divergent past the batch limit.")


def _measured(simulation: Simulation, key: str, sign: int, check: Check) -> StepLimits:
    start = _phase_start(simulation, key)
    least, most = _TRIAL_SAMPLES
    samples = int(min(most, max(least, _TRIAL_NUMBERS // start.now.program.size)))
    bound = _BLOWN_UP * max(1.0, _largest_weight(start.now))

    def survives(step: float, length: int = samples) -> bool:
        trial = start.fork()
        trial.set(f"{key}.step_size", sign * step)
        try:
            play_ahead(trial, length, check)
        except Diverged:
            return False
        return _largest_weight(trial.timeline.moment(length)) < bound

    def first_failure(step: float, ratio: float) -> float:
        while step <= most_step and survives(step):
            step *= ratio
        return step

    # Climb from below: some steps beyond the first edge survive by luck, or by saturating.
    least_step, most_step = _STEPS_TRIED
    rough = first_failure(least_step, 10)
    if rough == least_step:
        return StepLimits((), "Trial runs blew up at every step size tried.")
    if rough > most_step:
        return StepLimits((), f"No trial run blew up, at steps of up to {rough / 10:,.0f}.")
    bad = min(rough, first_failure(rough / 10 * _CLIMB, _CLIMB))
    good = bad / _CLIMB
    while bad / good > _PRECISION:
        middle = math.sqrt(good * bad)
        good, bad = (middle, bad) if survives(middle) else (good, middle)
    # Steady growth fakes an edge, which moves down as the trials get longer.
    if not survives(good / 4, 8 * samples):
        return StepLimits((), "No stable step was found: in trials a smaller one only grew slower.")
    edge = Limit(
        sign * good,
        "measured edge",
        f"Measured, not derived: trial runs of {samples:,} samples blew up above about "
        f"{good:.2g}. Another seed or a longer run may blow up sooner.",
        measured=True,
    )
    return StepLimits((edge,), f"Trial runs blew up above about {good:.2g}.")


def _phase_start(simulation: Simulation, key: str) -> Simulation:
    """A run with the present settings and no phases, from the weights that this phase began on.

    Synapses that cannot affect `key` are frozen, lest their troubles be taken for its own.
    """
    phases = [phase.at for phase in simulation.timeline.phases if phase.at <= simulation.sample]
    start, board = simulation.fork(), simulation.now.board.copy()
    board.phases, analysis = (), simulation.now.program.analysis
    criteria = [other for other in analysis.order if board[other].makes_errors]
    related = analysis.upstream([key, *(c for c in criteria if key in analysis.upstream([c]))])
    bystanders = simulation.now.program.learnings.keys() - related
    board.update({t: True for other in bystanders if board.has_parameter(t := f"{other}.frozen")})
    start.restart(board, start.timeline.moment(max(phases, default=0)).learned())
    return start


def _largest_weight(moment: Moment) -> float:
    return max(float(np.abs(weights).max()) for weights in moment.learned().values())

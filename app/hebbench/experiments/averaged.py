"""What a rule does on average: its flow field, and the path that small steps would take.

    averaging(simulation, "oja").flow(grid)                 # E[Δw] / η at any weights
    averaged_path(simulation, "oja", 10_000).at(samples)    # to draw beside the run

Both evaluate the rule's own formula on the signal that enters the synapse. Where averaging does
not apply they raise BoardError, whose message says why. Neither moves the simulation.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hebbench.engine.moment import Moment
from hebbench.engine.observing import observe
from hebbench.engine.simulation import Simulation
from hebbench_components.controls.scheduler import Scheduler, anneal
from hebbench_components.core import BoardError, Diverged, Floats, Ref
from hebbench_components.core.learning import Learning
from hebbench_components.synapses.base import Adaptive

from .cancelling import Check, carry_on, play_ahead
from .formulas import degree, evaluator
from .integration import Knot, between, knots

_MOST_RANDOM_POINTS = 4096
_MOST_NUMBERS = 2**23  # points times weights, in one evaluation
_GRID_NUMBERS = 2**19
_PATH_NUMBERS = 2**26  # the work allowed for a path, counted in the same way
_MOST_TRIES = 3000
_OUT_OF_SIGHT = 1e50


@dataclass(frozen=True, eq=False)
class Averaging:
    """One synapse's rule, averaged over its input. It holds until the next edit or phase.

    `inputs` and `targets` are equally likely points that stand for the data. If the formula is
    at most quadratic in the signals, they are a few with the data's mean and correlation.
    """

    learning: Learning
    step_size: float  # the setting, before any schedule
    inputs: Floats
    targets: Floats | None
    connected: Floats | None  # 1 where a weight exists; None if all do

    def flow(self, weights: ArrayLike) -> Floats:
        """E[Δw] / |η| at weights of shape (..., outputs, inputs), in the same shape.

        It points the way the weights move, so a negative step size reverses it. Running averages
        are taken at their settled values. With normalising it is the part along the sphere, and
        at a weight's limit the part that leads back inside. Batch and momentum do not alter it.
        """
        weights, eta = np.asarray(weights, dtype=float), self.step_size or 1.0
        stack = weights.reshape(-1, *weights.shape[-2:])
        pieces = np.array_split(stack, 1 + weights.size * len(self.inputs) // _GRID_NUMBERS)
        with np.errstate(all="ignore"):
            changes = np.concatenate([self.change(piece, eta) for piece in pieces])
        return changes.reshape(weights.shape) / abs(eta)

    def change(self, w: Floats, eta: float) -> Floats:
        """E[Δw] itself, at this step size."""
        learning = self.learning
        if self.connected is not None:
            w = w * self.connected
        each = evaluator(learning.rule.tree)(self._terms(w, eta))  # (..., point, row, column)
        change: Floats = each.sum(axis=-3) / each.shape[-3] if np.ndim(each) > 2 else each
        if np.shape(change) != w.shape:
            change = np.broadcast_to(change, w.shape)
        if self.connected is not None:
            change = change * self.connected
        if learning.normalise:
            power = (w * w).sum(axis=-1, keepdims=True)
            change = change - w * (change * w).sum(axis=-1, keepdims=True) / (power + 1e-300)
        if learning.limit:
            change = np.where((np.abs(w) >= learning.limit) & (change * w > 0), 0.0, change)
        return change

    def _terms(self, w: Floats, eta: float) -> dict[str, Any]:
        learning, x = self.learning, self.inputs
        used = learning.rule.terms
        if learning.triangular:  # lateral: y = x + W y, and a connection starts at an output
            x = y = x @ np.linalg.inv(np.eye(w.shape[-1]) - w).swapaxes(-1, -2)
        else:
            y = x @ w.swapaxes(-1, -2)
        terms: dict[str, Any] = {k: np.float64(v) for k, v in learning.constants.items()}
        terms.update(eta=np.float64(eta), w=w[..., None, :, :], x=x[..., None, :], y=y[..., None])
        if self.targets is not None:
            terms["d"] = self.targets[..., None]
            terms["delta"] = terms["d"] - terms["y"]
        if "x_hat" in used:
            terms["x_hat"] = (y @ w)[..., None, :]
        if "x_hat_upto" in used:
            terms["x_hat_upto"] = np.cumsum(terms["y"] * terms["w"], axis=-2)
        for name, signal, power in (("x_mean", "x", 1), ("y_mean", "y", 1), ("y2_mean", "y", 2)):
            if name in used:
                terms[name] = (terms[signal] ** power).mean(axis=-3, keepdims=True)
        return terms


def averaging(simulation: Simulation, key: str) -> Averaging:
    """The averaged rule of the synapse `key`, with the settings in force at the present sample."""
    moment = simulation.now
    learning = learning_of(moment, key)
    if learning.shared:
        raise BoardError(f"{key} shares its weights with another synapse that changes them too.")
    if learning.normalise and 0 < learning.limit < 1:
        raise BoardError(f"Averaging does not cover {key}, which both normalises and has a limit.")
    if is_fed_back(learning, key):
        raise BoardError(f"{key} learns from a signal fed back by another part, not from its own.")
    names = [f"{key}.input", *_target(moment, key, learning)]
    points = _points(simulation, names, quadratic=degree(learning.rule.tree) <= 2)
    outputs, inputs = moment.read(f"{key}.weights").shape
    if len(points) * outputs * inputs > _MOST_NUMBERS:
        raise BoardError(f"{key} has too many weights for its averaged rule to be worked out.")
    connected = np.tri(outputs, k=-1) if learning.triangular else None
    if learning.sparse:
        connected = np.zeros((outputs, inputs))
        np.put_along_axis(connected, moment.read(f"{key}.sources").astype(int), 1.0, axis=1)
    targets = points[:, inputs:] if names[1:] else None
    step_size = moment.board.get(f"{key}.step_size")
    return Averaging(learning, step_size, points[:, :inputs].copy(), targets, connected)


def learning_of(moment: Moment, key: str) -> Learning:
    """How `key` learns at this moment, or a BoardError that says why it does not."""
    component, name = moment.board[key], moment.board.label(key)
    if key in moment.program.learnings:
        return moment.program.learnings[key]
    if not isinstance(component, Adaptive) or component.is_fitted:
        raise BoardError(f"{name} has no learning rule.")
    if component.frozen:
        raise BoardError(f"{name} is frozen, so it does not learn.")
    if "weights" in moment.program.analysis.sites[key].wired:
        raise BoardError(f"{name} does not learn while the owner of its weights is frozen.")
    raise BoardError(f"{name} does not learn by a formula for each weight.")


def is_fed_back(learning: Learning, key: str) -> bool:
    """Whether the rule's y comes from another part, and so need not be W x."""
    return "y" in learning.rule.terms and learning.terms["y"] != Ref(key, "output")


def direct_criterion(moment: Moment, key: str) -> str | None:
    """The criterion that compares this synapse's own output with a target, as in plain LMS."""
    slots = moment.program.slots
    own = [slots.get(Ref(key, name)) for name in ("output", "error")]
    for other, component in moment.program.analysis.components.items():
        if component.makes_errors and own == [slots.get(Ref(other, n)) for n in ("input", "error")]:
            return other
    return None


def _target(moment: Moment, key: str, learning: Learning) -> list[str]:
    """The name of the target signal, if the rule needs one."""
    names = [f"{key}.desired"] if "d" in learning.rule.terms else []
    if "delta" in learning.rule.terms:
        criterion = direct_criterion(moment, key)
        if criterion is None:
            raise BoardError(
                f"The error reaches {key} through other parts. Averaging covers a single linear "
                "layer that feeds its criterion directly."
            )
        names.append(f"{criterion}.desired")
    if len({moment.program.find(name) for name in names}) > 1:
        raise BoardError(f"{key} has two different targets, which averaging does not cover.")
    return names[:1]


# The engine remembers theories, so the identity of their rows says that nothing has changed.
_known_points: deque[tuple[list[Floats], bool, Floats]] = deque(maxlen=4)


def _points(simulation: Simulation, names: list[str], quadratic: bool) -> Floats:
    theories = [simulation.theory(name) for name in names]
    for theory in theories:
        if theory.caveat:
            raise BoardError(theory.caveat)
    grounds = [theory.rows for theory in theories]
    for known, was_quadratic, points in list(_known_points):
        if was_quadratic == quadratic and [*map(id, known)] == [*map(id, grounds)]:
            return points
    points = np.hstack(observe(simulation.now, names)) if names[1:] else grounds[0]
    if quadratic and len(points) > 2 * points.shape[1]:
        points = _with_same_moments(points)
    elif not all(theory.exact for theory in theories):
        points = points[:_MOST_RANDOM_POINTS]
    _known_points.append((grounds, quadratic, points))
    return points


def _with_same_moments(rows: Floats) -> Floats:
    """Two points on each axis of the rows' covariance, with the same mean and correlation."""
    mean = np.ones(len(rows)) @ rows / len(rows)
    centred = rows - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(rows))
    arms = (axes * np.sqrt(len(mean) * variances.clip(0))).T
    return np.vstack([mean + arms, mean - arms])


class AveragedPath:
    """The averaged weights by sample number, from sample 0 to `stop`.

    If `stop` is short of what was asked for, or the path has gaps, `caveat` says why.
    """

    def __init__(self, points: list[Knot], shape: tuple[int, ...], caveat: str) -> None:
        self._knots = [np.array(column, dtype=float) for column in zip(*points, strict=True)]
        self.shape, self.caveat, self.stop = shape, caveat, int(points[-1].at)

    def at(self, samples: ArrayLike) -> Floats:
        """The weights at a sample, or at each of many: (..., outputs, inputs). NaN if unknown."""
        wanted = np.asarray(samples, dtype=float)
        ats, values, slopes = self._knots
        return between(ats, values, slopes, wanted.ravel()).reshape(*wanted.shape, *self.shape)

    def samples(self, per_step: int = 4) -> Floats:
        """Samples at which to draw it as a smooth line: dense where it bends, sparse at rest."""
        ats = np.unique(self._knots[0])
        places = np.arange((len(ats) - 1) * per_step + 1) / per_step
        return np.asarray(np.interp(places, np.arange(len(ats)), ats))


def averaged_path(
    simulation: Simulation,
    key: str,
    stop: int | None = None,
    check: Check = carry_on,
) -> AveragedPath:
    """Solve dw/dn = E[Δw] from the run's own start up to `stop`, by default as far as it reached.

    This is the limit of small steps: it stays calm where too large a step throws the run off.
    It follows a Scheduler, phases and edits, and starts again from the run's weights wherever
    those were set or randomized. A batch of B slows it B times; momentum μ speeds it by
    1 / (1 - μ). It ends early if it grows beyond 1e50 or would take more than about a second.
    `stop` may lie far ahead of the run at little cost. `check` is called often, and may raise.
    """
    stop = simulation.reached if stop is None else stop
    name, run = f"{key}.weights", simulation.fork()
    points: list[Knot] = []
    weights: Floats | None = None
    start, caveat, learned = 0, "", False
    while start <= stop:
        check()
        following = run.timeline.next_change(start, stop + 1)
        end = min(following, stop)
        try:
            play_ahead(run, start, check)
            run.seek(start)
        except Diverged as error:
            caveat = f"The run overflows after sample {error.sample:,}, before its next phase."
            break
        actual = run.now.read(name)
        if weights is None or _was_set(run, name):
            weights = actual.ravel()
        try:
            stretch = _stretch(run, key, weights, end, check)
        except BoardError as error:
            caveat, weights = str(error), None
            points += [Knot(start, *np.full((2, actual.size), np.nan))]
        else:
            learned |= key in run.now.program.learnings
            points += stretch
            weights = stretch[-1].value
            if stretch[-1].at < end:
                huge = np.abs(weights).max() > _OUT_OF_SIGHT
                cause = "grows without bound" if huge else "is too hard to follow"
                caveat = f"The averaged path {cause} after sample {int(stretch[-1].at):,}."
                break
        start = following
    if not learned:
        learning_of(simulation.now, key)
        raise BoardError(caveat or f"{key} does not learn before sample {stop:,}.")
    return AveragedPath(points, actual.shape, caveat)


def _was_set(run: Simulation, name: str) -> bool:
    """Whether an edit or a phase at the present sample replaced these weights."""
    learned = run.timeline.before_changes(run.sample)[1]
    return not np.array_equal(learned.read(name), run.now.read(name))


def _stretch(run: Simulation, key: str, weights: Floats, end: int, check: Check) -> list[Knot]:
    """The path from the present sample to `end`, with no edit on the way."""
    if key not in run.now.program.learnings and getattr(run.now.board[key], "frozen", False):
        return [Knot(at, weights, np.zeros_like(weights)) for at in (run.sample, end)]
    rule, factor = averaging(run, key), _schedule(run.now, key)
    learning, shape = rule.learning, run.now.read(f"{key}.weights").shape
    if abs(learning.momentum) >= 1:
        raise BoardError(f"With a momentum of {learning.momentum:g}, {key} never settles.")
    pace = 1 / (learning.batch * (1 - learning.momentum))

    def allowed(flat: Floats) -> Floats:
        w = flat.reshape(shape)
        if learning.normalise:
            w = w / (np.linalg.norm(w, axis=1, keepdims=True) + 1e-300)
        return w.clip(-learning.limit, learning.limit) if learning.limit else w

    def slope(sample: float, flat: Floats) -> Floats:
        return pace * rule.change(allowed(flat), rule.step_size * factor(sample)).ravel()

    tries = min(_MOST_TRIES, max(40, _PATH_NUMBERS // (len(rule.inputs) * weights.size)))
    points = []
    with np.errstate(all="ignore"):
        for knot in knots(slope, allowed(weights).ravel(), run.sample, end, tries):
            check()
            if not np.isfinite(knot.slope).all():
                raise BoardError(f"The rule of {key} has no finite average at these weights.")
            points.append(knot._replace(value=allowed(knot.value).ravel()))
            if np.abs(knot.value).max() > _OUT_OF_SIGHT:
                break
    return points


def _schedule(moment: Moment, key: str) -> Callable[[float], float]:
    """The factor on the step size, as a function of the sample, until the next edit."""
    wires = moment.program.analysis.incoming.get((key, "step_size"))
    if not wires:
        return lambda sample: 1.0
    source = wires[0].source
    scheduler = moment.board[source]
    if not isinstance(scheduler, Scheduler):
        raise BoardError(f"The step size of {key} follows {source}, which is no fixed schedule.")
    born = moment.sample - moment.read(f"{source}.age").item()
    kind, result = Scheduler.shape.options.index(scheduler.shape), np.full(1, math.nan)

    def factor(sample: float) -> float:
        age = np.array([max(0.0, sample - born - 0.5)])  # sample n's step spans n to n + 1
        anneal(result, age, kind, scheduler.final, scheduler.length, scheduler.tau)
        return float(result[0])

    return factor

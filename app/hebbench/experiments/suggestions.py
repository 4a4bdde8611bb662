"""What is worth measuring, varying and racing on a board: the defaults of a new experiment."""

import ast
import contextlib
from collections.abc import Collection, Iterator
from typing import Any, Literal

from hebbench.model.board import Breadboard
from hebbench.model.sections import Experiment, Racer
from hebbench_components import component_types
from hebbench_components.core import Array, BoardError, Choice, Flag, Integer, Number
from hebbench_components.core.expressions import parse
from hebbench_components.probes.base import Named, named
from hebbench_components.probes.plots import Scope
from hebbench_components.synapses.base import Synapse

from .costs import needs_theory, seconds_per_run
from .plans import TYPE, spaced, with_settings
from .sweeps import samples_needed, synapses_of

Kind = Literal["ensemble", "sweep", "race"]

_USUAL_SAMPLES = 2000
_SECONDS_TO_LEARN = 10  # a board's pace is set so that it has learned by then
_USUAL_SECONDS = 1.5  # of all the runs, on one core
_SEEDS = {"ensemble": 200, "sweep": 10, "race": 30}
_SWEPT_VALUES = 16
_LONGEST_NAME = 48
_FIND_AXES = ("OjaSynapse", "SangerSynapse", "NormalizedHebbSynapse", "HebbianSynapse")


def learners_of(board: Breadboard) -> list[str]:
    """The synapses that learn, from the start or in a later phase."""
    staged = {target for phase in board.phases for target in phase.set}
    return [
        key
        for key in synapses_of(board)
        if board.has_parameter(frozen := f"{key}.frozen")
        and not board[key].is_fitted
        and (frozen in staged or not board.get(frozen))
    ]


def figure_of(board: Breadboard, text: str) -> Named:
    """A measure as "name = expression", an expression, or the name of one of the board's own."""
    name, expression = named(text)
    own = board.measures.get(expression)
    return Named(own.label if own and own.label and name == expression else name, expression)


def samples_read(board: Breadboard, expression: str) -> str:
    """Such as "samples 301 to 600", for the board's measures in it; empty if it has none."""
    own = (board.measures[name] for name in parse(expression).names if name in board.measures)
    spans = (
        "samples {:,} to {:,}".format(*each.over) if each.over else f"sample {each.at:,}"
        for each in own
        if each.over or each.at is not None
    )
    return " and ".join(dict.fromkeys(spans))


def curve_of(board: Breadboard, text: str) -> Named:
    """As `figure_of`, for plotting against time: a board's measure gives what it reduces."""
    name, expression = named(text)
    if not (own := board.measures.get(expression)):
        return Named(name, expression)
    is_short = name == expression and len(own.value) <= _LONGEST_NAME
    return Named(own.value if is_short else name, own.value)


def shown_by(board: Breadboard, key: str) -> list[Named]:
    """What a scope plots, apart from its theory."""
    scope = board[key]
    if not isinstance(scope, Scope):
        return []
    wires = [wire for wire in board.wires if wire.target == key and scope.theory == "none"]
    wired = [Named(board.label(w.source), f"{w.source}.{w.source_port}") for w in wires]
    own = [named(scope.expression)] if scope.expression else wired
    return [*own, *map(named, scope.expressions)]


def measures_for(board: Breadboard) -> list[str]:
    """Measures to choose from, the lesson's own first."""
    # A measure that is taken early, such as the starting length, is only a yardstick for others.
    own = [name for name, measure in board.measures.items() if not measure.variant]
    late = [name for name in own if board.measures[name].last_sample >= max(1, board.pause_at)]
    learners = learners_of(board)
    angles = [
        f"Angle to e1 (°) = angle({key}.weights[0], eigenvector({key}, 1))"
        for key in learners
        if _finds_axes(board, key)
    ]
    errors = [f"norm({key}.error)" for key, part in board.components.items() if part.makes_errors]
    norms = [f"norm({key}.weights)" for key in learners]
    plotted = [part.expression for key in board.probes for part in shown_by(board, key)]
    return list(dict.fromkeys([*late, *_claimed(board), *angles, *errors, *norms, *own, *plotted]))


def _finds_axes(board: Breadboard, key: str) -> bool:
    site = board.analysis().sites.get(key)
    return (
        board[key].type_name in _FIND_AXES
        and board.get(f"{key}.step_size") > 0
        and site is not None
        and site.sizes.get("input", 1) > 1
        and "desired" not in site.wired
    )


def _claimed(board: Breadboard) -> Iterator[str]:
    """The figures that the claims about the board as authored are judged by."""
    for claim in board.claims:
        with contextlib.suppress(BoardError):
            test = parse(claim.test)
            if claim.variant or claim.at is None or not isinstance(test.tree, ast.Compare):
                continue
            sides = map(test.part, (test.tree.left, *test.tree.comparators))
            subject = next((side for side in sides if parse(side).names), "")
            if subject and not board.measures.keys() & parse(subject).names:
                yield " ".join(subject.split())


def parameters_of(board: Breadboard) -> list[str]:
    """What a sweep can vary, step sizes first."""
    ranks, learners = {}, learners_of(board)
    for key in board.analysis().order:
        idle = key not in learners and board.has_parameter(f"{key}.frozen")
        for name, parameter in board[key].parameters.items():
            if isinstance(parameter, Number | Integer | Choice | Flag) and name != "seed":
                later = (name != "step_size", parameter.advanced, not isinstance(parameter, Number))
                ranks[f"{key}.{name}"] = (idle, *later)
    return sorted(ranks, key=ranks.__getitem__)


def values_for(board: Breadboard, target: str) -> tuple[Any, ...]:
    key, name = board.locate(target)
    parameter, now = board[key].parameters[name], board.get(target)
    if isinstance(parameter, Choice):
        return parameter.options
    if not isinstance(parameter, Number | Integer):
        return (False, True)
    if name == "step_size" and 1e-100 < abs(now) < 1e100:
        first, last = (float(f"{now * factor:.3g}") for factor in (0.1, 100))
        return spaced(first, last, _SWEPT_VALUES, log=True)
    low, high = parameter.slider
    if isinstance(parameter, Integer):
        return spaced(max(low, 1), high, 10, log=high > 100, whole=True)
    return spaced(low, high, 11, log=parameter.log)


def racer_from(board: Breadboard, key: str, kind: str = "") -> Racer:
    """The synapse as it is now set, or with another rule in its place."""
    synapse = with_settings(board, {f"{key}.{TYPE}": kind})[key] if kind else board[key]
    settings = {f"{key}.{TYPE}": synapse.type_name, f"{key}.step_size": synapse.value("step_size")}
    for name, value in synapse.settings.items():
        if not isinstance(synapse.declared[name], Array):
            settings[f"{key}.{name}"] = dict(value) if name == "constants" else value
    return Racer(f"{synapse.title}, η = {synapse.value('step_size'):g}", settings)


def rules_for(board: Breadboard, key: str, among: Collection[str] = ()) -> list[str]:
    """The other types of synapse, of all or `among` some, that could run in this one's place."""
    found = []
    for kind, rule in component_types().items():
        is_wanted = kind in among if among else issubclass(rule, Synapse)
        if is_wanted and kind != board[key].type_name:
            with contextlib.suppress(BoardError):
                swapped = with_settings(board, {f"{key}.{TYPE}": kind})
                if not swapped.analysis().blocking and not swapped[key].is_fitted:
                    found.append(kind)
    return found


def _race(board: Breadboard, key: str) -> dict[str, Any]:
    """Other rules if this is one for principal components, or else other step sizes."""
    target, analysis = f"{key}.step_size", board.analysis()
    steps = [float(f"{board.get(target) * factor:.3g}") for factor in (1, 3, 1 / 3)]
    if not _finds_axes(board, key):
        return {"racers": tuple(Racer(f"η = {step:g}", {target: step}) for step in steps)}
    rows = min(analysis.size(key, port) or 1 for port in ("input", "output"))
    # With one output, Sanger's rule is Oja's.
    rivals = ("OjaSynapse", "SangerSynapse" if rows > 1 else "NormalizedHebbSynapse")
    kinds = ["", *rules_for(board, key, rivals)]
    racers = [racer_from(board, key, kind) for kind in kinds]
    if len(racers) < 3:
        racers.append(racer_from(board.updated({target: steps[1]}), key))
    w, axes = f"{key}.weights[:{rows}]", f"eigenvectors({key}, {rows})"
    name = "Distance from the axes" if rows > 1 else "Distance from ±e1"
    distance = f"{name} = max(min(row_norms({w} - {axes}), row_norms({w} + {axes})))"
    return {"racers": tuple(racers), "measure": distance, "log": True}


def _needs_theory(board: Breadboard, measure: str) -> bool:
    """For this measure, or with none for the board's scopes."""
    if measure:
        return needs_theory([curve_of(board, measure).expression])
    return any(
        probe.theory not in ("none", "norm")
        or needs_theory(part.expression for part in shown_by(board, key))
        for key, probe in board.probes.items()
        if isinstance(probe, Scope)
    )


def suggested(board: Breadboard, kind: Kind) -> Experiment:
    """An experiment that says something about this board, and takes about a second."""
    analysis = board.require_runnable()
    keys = learners_of(board)
    measure = "" if kind == "ensemble" else [*measures_for(board), f"norm({analysis.order[-1]})"][0]
    samples = board.pause_at or max(_USUAL_SAMPLES, round(_SECONDS_TO_LEARN * min(board.pace, 1e5)))
    fields: dict[str, Any] = {"measure": measure}
    if kind == "sweep":
        samples = max(samples, samples_needed(board, named(measure).expression))
        fields["vary"] = {target: values_for(board, target) for target in parameters_of(board)[:1]}
    if kind == "race":
        if not keys:
            raise BoardError("A race needs a synapse that learns.")
        fields |= _race(board, keys[0])
    settings = max(1, len(fields.get("racers", ())), *map(len, fields.get("vary", {}).values()))
    each = seconds_per_run(board, samples, with_theory=_needs_theory(board, fields["measure"]))
    affordable = int(_USUAL_SECONDS / (each * settings))
    affordable -= affordable % 10 if affordable > 20 else 0
    seeds = max(1 if kind == "sweep" else 5, min(_SEEDS[kind], affordable))
    return Experiment(kind, kind.capitalize(), samples, seeds, **fields)

"""What an ensemble plots: its measure, or else what the board's scopes show."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from hebbench.engine.simulation import Simulation
from hebbench.experiments.suggestions import curve_of, learners_of, shown_by
from hebbench.model.board import Breadboard
from hebbench.model.sections import Experiment
from hebbench_components.core import BoardError
from hebbench_components.probes.base import Named, named
from hebbench_components.probes.plots import Scope

from ..probes import measures
from ..probes.plotting import Level

_MOST_PLOTS = 2
_MOST_PARTS = 4  # expressions on one plot


class Quantity(NamedTuple):
    """One plot. `names`, if given, are for the entries of its first part."""

    title: str
    parts: Sequence[Named]
    log: bool = False
    names: Sequence[str] = ()
    levels: Sequence[Level] = ()
    smoothing: int = 0


def quantities_of(board: Breadboard, experiment: Experiment) -> list[Quantity]:
    scopes = {key: probe for key, probe in board.probes.items() if isinstance(probe, Scope)}
    # A scope with a window watches a fast signal, whose median says little.
    slow = [key for key, scope in scopes.items() if not scope.window]
    found = []
    for key in () if experiment.measure else slow:
        with contextlib.suppress(BoardError):  # its own tile says what is wrong
            quantity = _of_scope(board, key, scopes[key])
            found.append(quantity._replace(log=quantity.log or experiment.log))
    if found:
        return found[:_MOST_PLOTS]
    usual = [f"Length of the weights = norm({key}.weights)" for key in learners_of(board)]
    usual.append(f"norm({board.analysis().order[-1]})")
    name, expression = curve_of(board, experiment.measure or usual[0])
    return [Quantity(name, [Named("median", expression)], experiment.log)]


def _of_scope(board: Breadboard, key: str, scope: Scope) -> Quantity:
    simulation = Simulation(board)
    quantity = Quantity(board.label(key), shown_by(board, key)[:_MOST_PARTS], scope.log)
    if scope.theory != "none":
        wired = [wire.source for wire in board.wires if wire.target == key]
        synapse = next(iter([*wired, *learners_of(board)]), key)
        outputs = board.analysis().size(synapse, "output") or 1
        if scope.theory == "norm":
            measure = measures.norm(synapse, board[synapse], outputs)
        else:
            spectrum = measures.spectrum(simulation, synapse)
            measure = measures.OF_SPECTRUM[scope.theory](synapse, spectrum, outputs)
        parts = [Named("", measure.expression), *quantity.parts]
        quantity = Quantity(measure.axis_label, parts, scope.log, measure.names, measure.levels)
    if not quantity.parts:
        raise BoardError(f"{key} shows nothing.")
    for part in quantity.parts:
        simulation.value(part.expression)
    levels = [(name, simulation.value(text)) for name, text in map(named, scope.levels)]
    own = [Level(value, name) for name, value in levels if isinstance(value, float)]
    return quantity._replace(levels=[*quantity.levels, *own], smoothing=scope.smoothing)

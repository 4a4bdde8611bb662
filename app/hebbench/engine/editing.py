"""How a run starts, and what an edit does to it. Each gives a new Moment."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from hebbench.model.analysis import Analysis
from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes, Edit
from hebbench_components.core import Array, BoardError, Floats, Ref
from hebbench_components.core.draws import stream_number
from hebbench_components.synapses.base import Synapse

from .moment import LEARNED, Moment
from .observing import observe
from .program import Program

_MATRIX = Array(2, "")


class Reshaped(BoardError):
    """The change alters a size, so it cannot happen in the middle of a run."""


class Setup(NamedTuple):
    """The settings in force for a stretch of a run, and their program."""

    board: Breadboard
    program: Program


def first_moment(board: Breadboard, program: Program | None = None) -> Moment:
    program = program or Program(board.require_runnable())
    values = program.blank()
    _start(board, program, values, program.analysis.order)
    return Moment(0, board, program, values)


def _start(board: Breadboard, program: Program, values: Floats, keys: Iterable[str]) -> None:
    states = program.states
    for key in keys:
        component, site = board[key], program.analysis.sites[key]
        if not (names := component.state_shapes(site)):
            continue
        initial = component.initial_state(site)
        if component.is_fitted:
            ports = [port.name for port in component.inputs if port.name in site.wired]
            seen = observe(Moment(0, board, program, values.copy()), [f"{key}.{p}" for p in ports])
            initial = component.fit(site, dict(zip(ports, seen, strict=True)))
        for name in names:
            states[Ref(key, name)].view(values)[:] = initial.get(name, 0.0)


def is_state(target: str) -> bool:
    """Whether setting this mid-run changes what was learned, rather than a parameter."""
    return target.partition(".")[2] in LEARNED


def parameters_in(changes: Mapping[str, Any]) -> Changes:
    return {target: value for target, value in changes.items() if not is_state(target)}


def _shapes(analysis: Analysis) -> list[object]:
    return [
        (key, site.sizes, analysis.components[key].state_shapes(site).get("weights"))
        for key, site in analysis.sites.items()
    ]


def matrix(target: str, value: Any) -> Floats:
    """A checked copy of typed-in weights or biases."""
    try:
        return _MATRIX.check(value)
    except BoardError as error:
        raise BoardError(f"{target}: {error}") from None


def stored_form(program: Program, target: str, value: Any) -> Floats:
    """Weights or biases as the engine keeps them, or a BoardError if they do not fit."""
    key, _, name = target.partition(".")
    if Ref(key, name) not in program.states:
        program.find(target)
        raise BoardError(f"{target}: {key} has none of its own to set.")
    array = matrix(target, value)
    component, site = program.analysis.components[key], program.analysis.sites[key]
    if isinstance(component, Synapse):
        if misfit := component.misfit(site, array):
            raise BoardError(f"{key}.{misfit}")
        return component.stored(site, array)
    if array.shape != (shape := program.states[Ref(key, name)].shape):
        raise BoardError(f"{target}: give {' x '.join(map(str, shape))} numbers.")
    return array


def _replanned(moment: Moment, parameters: Changes) -> Setup:
    board = moment.board.updated(parameters)
    analysis = board.analysis()
    if analysis.blocking or _shapes(analysis) != _shapes(moment.program.analysis):
        cause = analysis.blocking[0] if analysis.blocking else "it changes a size"
        raise Reshaped(f"{', '.join(parameters)} cannot change like this mid-run: {cause}")
    return Setup(board, Program(analysis))


def edited(
    moment: Moment, edit: Edit, draw: int = 0, *, is_phase: bool = False, to: Setup | None = None
) -> Moment:
    """`draw` tells apart several Randomizes at one sample. `to` is where it leads, if known."""
    board, program = moment.board, moment.program
    if parameters := parameters_in(edit.set):
        board, program = to or _replanned(moment, parameters)
        values = program.carried_from(moment.program, moment.values)
        located = [board.locate(target) for target in parameters]
        afresh = {key for key, name in located if board[key].parameters[name].initial}
        _start(board, program, values, (key for key in program.analysis.order if key in afresh))
    else:
        values = moment.values.copy()

    states = program.states
    for target, value in edit.set.items():
        if is_state(target):
            stored = stored_form(program, target, value)
            states[Ref(*target.split("."))].view(values)[:] = stored
    for key in edit.randomize:
        synapse = board[key]
        if not isinstance(synapse, Synapse):
            raise BoardError(f"{key} has no weights to randomize.")
        site = program.analysis.sites[key]
        stream = stream_number(site.stream, f"randomize/{moment.sample}/{draw}")
        states[Ref(key, "weights")].view(values)[:] = synapse.random_weights(site, stream)
    if edit.randomize or (is_phase and edit.set):
        for ref, slot in states.items():
            if ref.name in board[ref.key].restarts:
                slot.view(values)[:] = 0.0
    return Moment(moment.sample, board, program, values)


def weights_that_fit(start: Moment, learned: Mapping[str, Floats]) -> Changes:
    """The part of `learned` that a new timeline can start from."""
    staged = {target for phase in start.board.phases for target in phase.set}
    fitting = {}
    for target, value in learned.items():
        key = target.partition(".")[0]
        if not is_state(target) or target in staged or key not in start.board:
            continue
        try:
            stored_form(start.program, target, value)
        except BoardError:
            continue
        if not start.board[key].is_fitted and not np.array_equal(value, start.read(target)):
            fitting[target] = matrix(target, value)
    return fitting

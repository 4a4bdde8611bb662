"""The editor's changes to a board. Each works in place, so call it inside `session.edit`."""

import contextlib
import itertools
import math
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import msgspec

from hebbench.model import layout
from hebbench.model.board import Breadboard
from hebbench.model.layout import Point
from hebbench.model.placeholder import Placeholder
from hebbench.model.wires import Wire, parse_wire
from hebbench_components import component_types
from hebbench_components.core import BoardError, Component, Probe
from hebbench_components.core.errors import suggest
from hebbench_components.core.limits import MAX_WIRES
from hebbench_components.synapses.base import Synapse

from .wiring import End, ends_of, joining, sensible_end

GRID = 10
FARTHEST = 900_000  # inside what a file may hold
_WIRE_ROOM = (50, 30)  # beside a nudged block, and above or below it
_KEY_BY_CATEGORY = {"Sources": "data", "Axons": "axon", "Criteria": "criterion"}
_KEY_BY_TYPE = {"NormalizedHebbSynapse": "hebb", "DelayLine": "taps"}
_PLANNING = ("plan", "plan_output", "terms", "learning_options")


def snapped(point: Point, grid: int = GRID) -> Point:
    x, y = (float(round(max(-FARTHEST, min(FARTHEST, v)) / grid) * grid) for v in point)
    return x, y


def _usual_key(kind: type[Component]) -> str:
    word = re.search("[a-z]+", kind.title.lower())
    usual = _KEY_BY_CATEGORY.get(kind.category, word[0] if word else "block")
    return _KEY_BY_TYPE.get(kind.__name__, usual)


def place(board: Breadboard, type_name: str, position: Point) -> str:
    key = board.add(board.unused_key(_usual_key(component_types()[type_name])), type_name)
    board.positions[key] = position
    clear_of_others(board, key)
    return key


def clear_of_others(board: Breadboard, key: str) -> None:
    """Nudge a block to the nearest place where it covers no other."""
    placed = layout.positions(board)
    (x, y), size = placed.pop(key), layout.size_of(board, key)
    floor = layout.Floor(board, placed)
    if not floor.is_free((x, y), size):
        steps = range(-2 * layout.COLUMN, 2 * layout.COLUMN + 1, 2 * GRID)
        near = sorted(itertools.product(steps, steps), key=lambda step: math.hypot(*step))
        spots = ((x + dx, y + dy) for dx, dy in near)
        free = next((spot for spot in spots if floor.is_free(spot, size, _WIRE_ROOM)), None)
        board.positions[key] = snapped(free or floor.free_spot((x, y), size), 1)


def add_wire(board: Breadboard, wire: Wire) -> None:
    if len(board.wires) >= MAX_WIRES:
        raise BoardError(f"A board can have at most {MAX_WIRES:,} wires.")
    if problem := board.refusal(wire):
        raise BoardError(problem.text)
    board.wires.append(wire)


def place_wired(board: Breadboard, type_name: str, start: End, position: Point | None) -> str:
    """A new block on the other end of a wire from `start`; with no position, beside it."""
    placed = layout.positions(board)
    if position is None and issubclass(component_types()[type_name], Probe):
        position = layout.probe_spot(board, placed, start.key)
    elif position is None:
        x, y = placed[start.key]
        beside = (x + (layout.COLUMN if start.outgoing else -layout.COLUMN), y)
        position = layout.Floor(board, placed).free_spot(beside, layout.BLOCK_SIZE)
    key = place(board, type_name, snapped(position, 1))
    if other := sensible_end(board.analysis(), start, key):
        add_wire(board, joining(start, other))
    return key


def move(board: Breadboard, keys: Iterable[str], notes: Collection[int], shift: Point) -> None:
    def moved(point: Point) -> Point:
        return snapped((point[0] + shift[0], point[1] + shift[1]), 1)

    placed = layout.positions(board)
    board.positions |= {key: moved(placed[key]) for key in keys}
    board.notes = tuple(
        msgspec.structs.replace(note, position=moved(note.position)) if index in notes else note
        for index, note in enumerate(board.notes)
    )


def remove(
    board: Breadboard, keys: Collection[str], wires: Collection[Wire], notes: Collection[int]
) -> None:
    board.wires = [wire for wire in board.wires if wire not in wires]
    board.notes = tuple(note for index, note in enumerate(board.notes) if index not in notes)
    if keys:
        board.remove(*keys)


def rename(board: Breadboard, key: str, label: str) -> None:
    label = " ".join(label.split())
    if label in ("", key):
        board.labels.pop(key, None)
    else:
        board.labels[key] = label


def could_splice(board: Breadboard, kind: type[Component], wire: Wire) -> bool:
    """Whether the ports allow it; the sizes may still not."""
    carries_signal = wire in board.analysis().network and wire.source_port != "weights"
    return carries_signal and bool(kind.inputs and kind.outputs) and not kind.makes_errors


def splice(board: Breadboard, key: str, wire: Wire) -> None:
    """Lead a wire through a block, moving what follows to the right if it needs the room."""
    start, end = ends_of(wire)
    board.wires.remove(wire)
    add_wire(board, joining(start, End(key, board[key].inputs[0].name, False)))
    add_wire(board, joining(End(key, board[key].outputs[0].name, True), end))
    placed = layout.positions(board)
    (left, y), (right, target_y) = placed[wire.source], placed[wire.target]
    if y == target_y and 0 < right - left <= 2 * layout.COLUMN:
        shift = left + 2 * layout.COLUMN - right
        board.positions = {
            k: snapped((px + shift * (px >= right), py), 1) for k, (px, py) in placed.items()
        }
        board.positions[key] = (left + layout.COLUMN, y)


def place_spliced(board: Breadboard, type_name: str, wire: Wire, position: Point) -> str:
    key = place(board, type_name, position)
    splice(board, key, wire)
    return key


def alternatives(board: Breadboard, key: str) -> list[str]:
    """The types that this block can become."""
    component = board[key]
    return [
        name
        for name, kind in component_types().items()
        if kind is not type(component)
        and (kind.category == component.category or isinstance(component, Placeholder))
    ]


def change_type(board: Breadboard, key: str, type_name: str) -> None:
    """Make a block another type, keeping its key, and the wires and settings that still apply."""
    types = component_types()
    if type_name not in types:
        raise BoardError(f"{key}: there is no type '{type_name}'. {suggest(type_name, types)}")
    old, new = board[key], types[type_name]()
    for name, value in old.settings.items():
        with contextlib.suppress(BoardError):
            new = new.replace(**{name: value})
    # A block that is named after its old rule would now be mislabelled.
    named_after = {old.title.casefold(), _usual_key(type(old))} - {_usual_key(type(new))}
    if board.label(key).casefold().rstrip("0123456789") in named_after:
        rename(board, key, key if key.startswith(_usual_key(type(new))) else new.title)
    spellings = [_spelled_in_full(wire) for wire in board.wires]
    board.components[key], wires = new, []
    for spelling in spellings:
        with contextlib.suppress(BoardError):
            wires.append(parse_wire(spelling, board.components))
    board.wires = list(dict.fromkeys(wires))
    board.drop_dangling_changes()

    def still_valid(target: str, value: Any) -> bool:
        owner, _, name = target.partition(".")
        try:
            if owner == key:
                new.parameters[name].check(value)
        except BoardError:
            return False
        return True

    pruned = board.with_overrides_mapped(lambda s: {t: s[t] for t in s if still_valid(t, s[t])})
    board.phases, board.variants, board.trying = pruned.phases, pruned.variants, pruned.trying


def formula_of(board: Breadboard, key: str) -> str:
    """The rule of a built-in synapse that is nothing but its rule; otherwise empty."""
    synapse = board[key]
    if not isinstance(synapse, Synapse) or not synapse.dense:
        return ""
    if any(getattr(type(synapse), step) is not getattr(Synapse, step) for step in _PLANNING):
        return ""
    return synapse.active_rule(board.analysis().sites.get(key)).text


def make_formula(board: Breadboard, key: str) -> None:
    rule = formula_of(board, key)
    change_type(board, key, "FormulaSynapse")
    board.set(f"{key}.rule", rule)


def _spelled_in_full(wire: Wire) -> str:
    return " -> ".join(f"{end.key}.{end.port}".rstrip(".") for end in ends_of(wire))


def aligned(points: Mapping[str, Point], axis: int) -> dict[str, Point]:
    """On one vertical line (axis 0) or one horizontal line (axis 1), through the middle block."""
    shared = sorted(point[axis] for point in points.values())[(len(points) - 1) // 2]
    return {key: _with(point, axis, shared) for key, point in points.items()}


def spaced(points: Mapping[str, Point], axis: int) -> dict[str, Point]:
    """At equal distances along an axis, between the outermost two."""
    keys = sorted(points, key=lambda key: points[key][axis])
    first, last = points[keys[0]][axis], points[keys[-1]][axis]
    step = (last - first) / max(len(keys) - 1, 1)
    return {key: _with(points[key], axis, round(first + n * step)) for n, key in enumerate(keys)}


def _with(point: Point, axis: int, value: float) -> Point:
    return (point[0], value) if axis else (value, point[1])


def tidy(board: Breadboard, keys: Collection[str]) -> None:
    """Lay these blocks out afresh, from the top left corner that they have now."""
    placed = layout.positions(board)
    left, top = snapped((min(placed[k][0] for k in keys), min(placed[k][1] for k in keys)))
    for key, (x, y) in layout.tidy(board, keys).items():
        board.positions[key] = snapped((left + x, top + y))

"""What each of the canvas's searches offers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from hebbench.model.board import Breadboard
from hebbench.model.layout import Point
from hebbench.model.wires import Wire
from hebbench_components.core import Probe

from . import editing
from .catalogue import Entry, entries
from .editor import Editor
from .wiring import End, ends_of, fits, joining, ports_of, sensible_end, spelled, usual_signal


@dataclass(frozen=True, kw_only=True)
class Choice(Entry):
    act: Callable[[], object]
    detail: str = ""


def _offer(entry: Entry, act: Callable[[], object], detail: str = "") -> Choice:
    return Choice(**vars(entry), act=act, detail=detail or entry.category)


def _is_probe(entry: Entry) -> bool:
    return entry.kind is not None and issubclass(entry.kind, Probe)


def probes() -> list[Entry]:
    return [entry for entry in entries().values() if _is_probe(entry)]


def for_loose_end(editor: Editor, start: End, spot: Point | None = None) -> list[Choice]:
    """What fits there. Next to an axon a synapse is likeliest, and elsewhere an axon."""
    board = editor.board
    fitting = [e for e in entries().values() if e.kind and fits(board, start, e.kind)]
    likely = "Synapses" if board[start.key].category == "Axons" else "Axons"
    likely = likely if start.port in ("input", "output") else "Probes"
    fitting.sort(key=lambda entry: entry.category != likely)
    return [_offer(e, partial(editor.place_wired, e.name, start, spot)) for e in fitting]


def for_selection(editor: Editor, place: Callable[[str], object]) -> list[Choice]:
    """Everything. What fits after the selected block, or in the selected wire, is wired there."""
    board, key, wire = editor.board, editor.lone_key, editor.lone_wire
    wired, loose = [], []
    for entry in entries().values():
        name, kind, start = entry.name, entry.kind, None
        if key and board[key].outputs:
            port = usual_signal(board[key]) if _is_probe(entry) else board[key].outputs[0].name
            start = End(key, port, True)
        elif wire and _is_probe(entry):
            start = ends_of(wire)[0]
        step_size = End(key, "step_size", False)
        if key and entry.category == "Controls" and step_size in ports_of(board.analysis(), key):
            start = step_size
        if kind and start and fits(board, start, kind):
            word = "on" if _is_probe(entry) else "after" if start.outgoing else "into"
            act = partial(editor.place_wired, name, start)
            wired.append(_offer(entry, act, f"{word} {spelled(board, start)}"))
        elif kind and wire and editing.could_splice(board, kind, wire):
            wired.append(_offer(entry, partial(editor.place_on, name, wire), "in the wire"))
        else:
            loose.append(_offer(entry, partial(place, name)))
    return wired + loose


def signals_of(editor: Editor) -> list[End]:
    """What a probe can read on the selected block or wire, the likeliest first."""
    board = editor.board
    if wire := editor.lone_wire:
        errors = [End(wire.source, "error", True)] * (wire in board.analysis().error_path)
        return [ends_of(wire)[0], *errors]
    names = board.analysis().signals(key := editor.lone_key)
    names.sort(key=lambda name: name != usual_signal(board[key]))
    return [End(key, name, True) for name in names]


def to_probe(editor: Editor) -> list[Choice]:
    return [
        Choice(
            entry.name,
            f"{entry.title} on {signal.port.replace('_', ' ')}",
            help=entry.help,
            keywords=entry.keywords,
            act=partial(editor.place_wired, entry.name, signal),
        )
        for signal in signals_of(editor)
        for entry in probes()
    ]


def to_become(editor: Editor) -> list[Choice]:
    key = editor.lone_key
    names = editing.alternatives(editor.board, key)
    return [
        _offer(entry, partial(editor.change_type, key, name))
        for name, entry in entries().items()
        if name in names
    ]


def _of_wire(board: Breadboard, key: str, wire: Wire, act: Callable[[], object]) -> Choice:
    """It is pictured by the block at the other end from `key`."""
    other = wire.target if wire.source == key else wire.source
    title = " → ".join(spelled(board, end) for end in ends_of(wire))
    return Choice(board[other].type_name, title, keywords=board.spell(wire), act=act)


def to_wire(editor: Editor) -> list[Choice]:
    """New wires for the selected block, or between the two selected. Near and usual ones lead."""
    board, placed, (key, *others) = editor.board, editor.diagram.positions(), editor.keys
    analysis, probing, ranked = board.analysis(), board.probes, []
    for other in others or [each for each in board.components if each != key]:
        theirs = ports_of(analysis, other)
        for start in ports_of(analysis, key):
            usual = sensible_end(analysis, start, other)
            for end in (end for end in theirs if end.outgoing != start.outgoing):
                wire = joining(start, end)
                lends = wire.source_port == "weights"
                suits = lends == (wire.target_port == "weights") or wire.target in probing
                if suits and wire not in editor.diagram.links:
                    rank = (end != usual, not start.outgoing, math.dist(placed[key], placed[other]))
                    ranked.append((rank, wire))
    return [_of_wire(board, key, wire, partial(editor.join, wire)) for _, wire in sorted(ranked)]


def wires_of(editor: Editor) -> list[Choice]:
    board, key = editor.board, editor.lone_key
    return [
        _of_wire(board, key, wire, partial(editor.select, wires=[wire]))
        for wire in board.wires
        if key in (wire.source, wire.target)
    ]

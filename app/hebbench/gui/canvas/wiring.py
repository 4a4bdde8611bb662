"""Which wire a gesture means, and which components fit at a loose end."""

import functools
from collections import defaultdict
from typing import NamedTuple

from hebbench.model.analysis import Analysis
from hebbench.model.board import Breadboard
from hebbench.model.placeholder import Placeholder
from hebbench.model.wires import Wire
from hebbench_components.core import Component, Probe


class End(NamedTuple):
    """A port, or for a probe's sake any signal of a block."""

    key: str
    port: str
    outgoing: bool


def joining(one: End, other: End) -> Wire:
    start, end = (one, other) if one.outgoing else (other, one)
    return Wire(start.key, start.port, end.key, end.port)


def ends_of(wire: Wire) -> tuple[End, End]:
    return End(wire.source, wire.source_port, True), End(wire.target, wire.target_port, False)


@functools.lru_cache(maxsize=1)
def _wired_ends(analysis: Analysis) -> dict[str, list[End]]:
    ends = defaultdict(list)
    for end in dict.fromkeys(end for wire in analysis.wires for end in ends_of(wire)):
        ends[end.key].append(end)
    return ends


def ports_of(analysis: Analysis, key: str) -> list[End]:
    """The ports that a block shows, each side's main one first."""
    component = analysis.components[key]
    if isinstance(component, Placeholder):
        return _wired_ends(analysis)[key]
    site = analysis.sites.get(key)
    outputs = [
        port.name
        for index, port in enumerate(component.outputs)
        if index == 0 or (site and (port.name in site.sizes or port.name in site.wired))
    ]
    if "weights" in component.signals and outputs:
        outputs.append("weights")
    inputs = [End(key, port.name, False) for port in component.inputs]
    return [*inputs, *(End(key, name, True) for name in outputs)]


def usual_signal(component: Component) -> str:
    """What a probe on this block most likely wants to see."""
    if "weights" in component.signals:
        return "weights"
    return component.outputs[0].name if component.outputs else ""


def sensible_end(analysis: Analysis, start: End, key: str) -> End | None:
    """The port meant by dropping a wire from `start` on the body of a block."""
    ports = [end.port for end in ports_of(analysis, key) if end.outgoing != start.outgoing]
    if not ports:
        return None
    held, component = analysis.components[start.key], analysis.components[key]
    if not start.outgoing:
        wishes = [usual_signal(component) if isinstance(held, Probe) else start.port]
    else:
        wired = analysis.incoming
        wishes = [start.port]
        wishes += ["step_size"] if held.category == "Controls" else []
        wishes += ["desired"] if held.category == "Sources" and component.makes_errors else []
        wishes += [
            port.name
            for port in component.inputs
            if port.missing and port.name != "weights" and (key, port.name) not in wired
        ]
    return End(key, next((wish for wish in wishes if wish in ports), ports[0]), not start.outgoing)


def fits(board: Breadboard, start: End, kind: type[Component]) -> bool:
    """Whether a new block of this type is a likely other end for a wire from `start`."""
    held = board[start.key]
    if not start.outgoing:
        if start.port == "weights":
            return "weights" in kind.signals
        if start.port == "step_size" or kind.category == "Controls":
            return start.port == "step_size" and kind.category == "Controls"
        return bool(kind.outputs) and (bool(kind.inputs) or _source_fits(board, start, kind))
    inputs = [port.name for port in kind.inputs]
    if issubclass(kind, Probe):
        return bool(inputs)
    if start.port == "weights":
        return "weights" in inputs
    if held.category == "Controls":
        return "step_size" in inputs
    return bool(inputs) and any(port.name == start.port for port in held.outputs)


def _source_fits(board: Breadboard, start: End, kind: type[Component]) -> bool:
    """Only a source comes with a size of its own, which may be the wrong one."""
    needed = board.analysis().size(start.key, start.port)
    if needed is None:
        return True
    alone = Breadboard()
    key = alone.add("source", kind())
    sizes = alone.analysis().sites[key].sizes
    return sizes.get(start.port, sizes.get("output", needed)) == needed


def spelled(board: Breadboard, end: End) -> str:
    """An end as the user knows it: the block's label, with the port unless it is the main one."""
    label = board.label(end.key)
    return label if end.port in ("input", "output", "") else f"{label}.{end.port}"

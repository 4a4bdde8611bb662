"""A wire, and its spelling `from[.port] -> to[.port]`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hebbench_components.core import BoardError, Component, Probe
from hebbench_components.core.errors import suggest

from .placeholder import Placeholder

_END = re.compile(r"(\w+)(?:\.(\w+))?")


class Wire(NamedTuple):
    """Ports are named in full; only a placeholder's may be empty."""

    source: str
    source_port: str
    target: str
    target_port: str

    @property
    def signal(self) -> str:
        """The name of what it carries, as expressions spell it."""
        return f"{self.source}.{self.source_port}"


def _first(ports: list[str]) -> str:
    return ports[0] if ports else ""


def spell(wire: Wire, components: Mapping[str, Component]) -> str:
    """The shortest spelling."""
    usual_out = _first([port.name for port in components[wire.source].outputs])
    usual_in = _first([port.name for port in components[wire.target].inputs])
    start = wire.source if wire.source_port in (usual_out, "") else wire.signal
    end = "" if wire.target_port in (usual_in, "") else f".{wire.target_port}"
    return f"{start} -> {wire.target}{end}"


def parse_wire(text: object, components: Mapping[str, Component]) -> Wire:
    """The wire that `text` spells, if both of its ends exist."""
    try:
        sides = text.split("->") if isinstance(text, str) else []
        ends = [end for side in sides if (end := _END.fullmatch(side.strip()))]
        if len(ends) != 2 or len(sides) != 2:
            raise BoardError('write it as "from -> to" or "from.port -> to.port".')
        (source, source_port), (target, target_port) = (end.groups("") for end in ends)
        for key in (source, target):
            if key not in components:
                raise BoardError(f"there is no component '{key}'. {suggest(key, components)}")
        sender, receiver = components[source], components[target]
        outputs = [port.name for port in sender.outputs]
        if isinstance(receiver, Probe | Placeholder) and outputs:
            outputs += [*sender.signals, *(port.name for port in sender.inputs)]
        elif "weights" in sender.signals:
            outputs.append("weights")
        inputs = [port.name for port in receiver.inputs]
        return Wire(
            source,
            _port(source, sender, source_port, outputs, "output"),
            target,
            _port(target, receiver, target_port, inputs, "input"),
        )
    except BoardError as error:
        raise BoardError(f"wire {str(text)[:80]!r}: {error}") from None


def _port(key: str, component: Component, name: str, ports: list[str], side: str) -> str:
    if isinstance(component, Placeholder):
        return name
    if not ports:
        raise BoardError(f"{key} has no {side}.")
    if name and name not in ports:
        raise BoardError(f"{key} has no {side} '{name}'. {suggest(name, ports)}")
    return name or ports[0]

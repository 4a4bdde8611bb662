"""Sizes follow the wires: spread what is known until nothing changes."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence

from hebbench_components.core import Component, Site

from .wires import Wire

End = tuple[str, str]  # a component's key and one of its ports


def _values(count: int) -> str:
    return "1 value" if count == 1 else f"{count:,} values"


class Sizes:
    """Fills in each site's `sizes`, and reports each conflict with the wire at which it shows."""

    def __init__(
        self,
        components: Mapping[str, Component],
        sites: Mapping[str, Site],
        sizes: Mapping[str, dict[str, int]],
        wires: Iterable[Wire],
        report: Callable[[str, str, Wire | None], None],
    ) -> None:
        self._components, self._sites, self._sizes = components, sites, sizes
        self._report = report
        self._reported: set[object] = set()
        self._links: dict[str, list[tuple[End, End, Wire]]] = {key: [] for key in sites}
        for wire in wires:
            ports = [(wire.source_port, wire.target_port)]
            if wire.source_port == "weights":
                ends = ("input", "output")
                turned = ends[::-1] if components[wire.target].transposes else ends
                ports = list(zip(turned, ends, strict=True))
            for out, into in ports:
                link = ((wire.source, out), (wire.target, into), wire)
                self._links[wire.source].append(link)
                self._links[wire.target].append(link)

    def solve(self, order: Sequence[str]) -> None:
        for key in order:
            self._apply(key, self._components[key].sizes(self._sites[key]))
        self._spread(order)
        for key in order:
            if fallback := self._components[key].fallback_sizes(self._sites[key]):
                self._assume(key, fallback)
        for key in order:
            if "input" in self._sizes[key] and self._components[key].outputs:
                self._assume(key, {self._components[key].outputs[0].name: 1})

    def _assume(self, key: str, sizes: Mapping[str, int]) -> None:
        for port, size in sizes.items():
            if port not in self._sizes[key]:
                self._sizes[key][port] = size
                self._spread([key])

    def _spread(self, keys: Iterable[str]) -> None:
        waiting = deque(keys)
        while waiting:
            key = waiting.popleft()
            self._follow_own_rule(key)
            for start, end, wire in self._links[key]:
                sent, taken = self._sizes[start[0]].get(start[1]), self._sizes[end[0]].get(end[1])
                if sent is not None and taken is not None:
                    if sent != taken:
                        self._conflict(start, end, wire, sent, taken)
                elif (size := sent or taken) is not None:
                    other, port = end if taken is None else start
                    self._sizes[other][port] = size
                    self._follow_own_rule(other)
                    waiting.append(other)

    def _follow_own_rule(self, key: str) -> None:
        self._apply(key, self._components[key].sizes(self._sites[key]))

    def _apply(self, key: str, implied: Mapping[str, int]) -> None:
        for port, size in implied.items():
            known = self._sizes[key].setdefault(port, size)
            if known != size and (key, port) not in self._reported:
                self._reported.add((key, port))
                text = f"Its {port} has {_values(size)}, but the wire there needs {known:,}."
                self._report(key, text, None)

    def _conflict(self, start: End, end: End, wire: Wire, sent: int, taken: int) -> None:
        if wire not in self._reported:
            self._reported.add(wire)
            sender = start[0] if start[1] == "output" else ".".join(start)
            receiver = end[0] if end[1] == "input" else ".".join(end)
            advice = "Make the sizes equal, or put a synapse between them."
            text = f"{sender} has {_values(sent)}, but {receiver} takes {taken:,}. {advice}"
            self._report(wire.target, text, wire)

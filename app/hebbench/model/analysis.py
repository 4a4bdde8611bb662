"""What follows from a board's wiring: the order, the sizes, the errors' path, the problems."""

import copy
import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import networkx as nx

from hebbench_components.core import BoardError, Component, Probe, Rows, Site
from hebbench_components.core.draws import stream_number
from hebbench_components.core.limits import MAX_ARRAY, MAX_SIZE, MAX_WEIGHTS
from hebbench_components.sources.table import FileSource, Patterns, TableSource
from hebbench_components.synapses.base import Synapse

from .placeholder import Placeholder
from .sizes import Sizes
from .wires import Wire

DEFAULT_EPOCH = 100
_LOOPS_NAMED = 20  # finding each takes a pass over the whole board


@dataclass(frozen=True)
class Problem:
    """Something to mend at one block. `of_wiring` ones are reasons to refuse a new wire."""

    key: str
    text: str
    wire: Wire | None = None
    of_wiring: bool = False
    blocking: bool = True
    loop: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.key}: {self.text}"


class Analysis:
    """Never raises for a half-built board: it lists `problems`.

    `order` and `sites` cover the components that run, which leaves out probes.
    """

    def __init__(
        self,
        components: Mapping[str, Component],
        wires: Sequence[Wire],
        seed: int,
        read: Callable[[FileSource], Rows],
    ) -> None:
        self.components = dict(components)
        self.wires = tuple(wires)
        self.seed = seed
        self.problems: list[Problem] = []
        self.incoming: dict[tuple[str, str], list[Wire]] = defaultdict(list)
        for wire in wires:
            self.incoming[wire.target, wire.target_port].append(wire)
        self.incoming = dict(self.incoming)
        running = {k: c for k, c in components.items() if not isinstance(c, Probe | Placeholder)}
        self.network = [w for w in wires if w.source in running and w.target in running]

        self.order = self._schedule(running)
        self.error_path = self._find_error_path()
        sizes: dict[str, dict[str, int]] = {key: {} for key in self.order}
        self.sites = self._make_sites(sizes, read)
        self._leave_out_excess_patterns()
        usable = [wire for wire in self.network if self._check_wire(wire)]
        Sizes(running, self.sites, sizes, usable, self._refuse).solve(self.order)
        self._check_components()

    def reseeded(self, seed: int) -> "Analysis":
        """The same for another seed, which changes only the random streams."""
        other = copy.copy(self)
        other.seed = seed
        other.sites = {
            key: replace(site, stream=other._stream(key)) if site.stream else site
            for key, site in self.sites.items()
        }
        return other

    @property
    def blocking(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.blocking]

    @property
    def epoch(self) -> int:
        """The samples in one pass through the longest source."""
        lengths = [self.components[key].epoch(site) for key, site in self.sites.items()]
        return max((length for length in lengths if length), default=DEFAULT_EPOCH)

    @property
    def sizes(self) -> dict[str, Mapping[str, int]]:
        return {key: site.sizes for key, site in self.sites.items()}

    def size(self, key: str, port: str) -> int | None:
        return self.sites[key].sizes.get(port) if key in self.sites else None

    def signals(self, key: str) -> list[str]:
        """The names that a probe can read on this component now, its usual output first."""
        if key not in self.sites:
            return []
        component, site = self.components[key], self.sites[key]
        ports = [p.name for p in component.outputs if p.name in site.sizes or p.name == "output"]
        extra = [name for name in component.signals if component.has_signal(name, site)]
        inputs = [port.name for port in component.inputs if port.name in site.wired]
        return list(dict.fromkeys([*ports, *extra, *inputs]))

    def upstream(self, keys: Iterable[str]) -> list[str]:
        """These components and all that feeds them, in running order."""
        keys, graph = list(keys), self._graph
        if gone := [key for key in keys if key not in graph]:
            raise BoardError(f"{gone[0]} is not part of this run.")
        found = {other for key in keys for other in (key, *nx.ancestors(graph, key))}
        return [key for key in self.order if key in found]

    @functools.cached_property
    def _graph(self) -> "nx.DiGraph[str]":
        graph: nx.DiGraph[str] = nx.DiGraph((wire.source, wire.target) for wire in self.network)
        graph.add_nodes_from(self.order)
        return graph

    def _refuse(self, key: str, text: str, wire: Wire | None) -> None:
        self.problems.append(Problem(key, text, wire, of_wiring=True))

    def _stream(self, key: str) -> int:
        component = self.components[key]
        seed = component.seed or self.seed
        return stream_number(seed, component.stream or key) if component.draws else 0

    def _schedule(self, running: Mapping[str, Component]) -> list[str]:
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(running)
        late = {(key, port.name) for key, c in running.items() for port in c.inputs if port.late}
        for wire in self.network:
            if (wire.target, wire.target_port) not in late:
                graph.add_edge(wire.source, wire.target, wire=wire)
        for _ in range(_LOOPS_NAMED):
            try:
                return list(nx.topological_sort(graph))
            except nx.NetworkXUnfeasible:
                cycle = [graph.edges[edge[:2]]["wire"] for edge in nx.find_cycle(graph)]
            newest = max(cycle, key=self.network.index)
            keys = tuple(wire.source for wire in cycle)
            path = " → ".join((*keys, keys[0]))
            text = f"The loop {path} has no first step. Put a Delay in it."
            self.problems.append(Problem(newest.target, text, newest, of_wiring=True, loop=keys))
            graph.remove_edge(newest.source, newest.target)
        return list(nx.dfs_postorder_nodes(graph))[::-1]

    def _find_error_path(self) -> list[Wire]:
        """The wires along which errors run backwards, from criteria to what learns from them."""
        reached = {key for key in self.order if self.components[key].makes_errors}
        self._supervised: set[str] = set()
        candidates = []
        for key in reversed(self.order):
            for wire in self.incoming.get((key, "input"), ()) if key in reached else ():
                if wire.source_port == "output" and self.components[wire.source].passes_errors:
                    reached.add(wire.source)
                    candidates.append(wire)
        path = []
        for wire in reversed(candidates):
            if wire.source in self._supervised or self.components[wire.source].needs_errors:
                self._supervised |= {wire.source, wire.target}
                path.append(wire)
        return path

    def _make_sites(
        self, sizes: Mapping[str, dict[str, int]], read: Callable[[FileSource], Rows]
    ) -> dict[str, Site]:
        wired, lenders = defaultdict(set), set()
        for wire in self.network:
            wired[wire.target].add(wire.target_port)
            if wire.source_port == "weights":
                lenders.add(wire.source)
            else:
                wired[wire.source].add(wire.source_port)
        sites = {}
        for key in self.order:
            component, rows = self.components[key], None
            if isinstance(component, FileSource) and component.path:
                try:
                    rows = read(component)
                except BoardError as error:
                    self.problems.append(Problem(key, str(error)))
            sites[key] = Site(
                key,
                self._stream(key),
                sizes[key],
                frozenset(wired[key]),
                key in self._supervised,
                key in lenders,
                rows,
            )
        return sites

    def _leave_out_excess_patterns(self) -> None:
        """A few lines of a file can ask for any number of sources, each making up a large table."""
        numbers = 0
        for key, site in list(self.sites.items()):
            source = self.components[key]
            if not isinstance(source, TableSource) or isinstance(source, FileSource | Patterns):
                continue
            if numbers <= MAX_ARRAY:
                numbers += sum(table.size for table in source.tables(site).values())
            else:
                text = f"The other sources already make over {MAX_ARRAY:,} numbers. Use fewer."
                self.problems.append(Problem(key, text))
                del self.sites[key]
        self.order = list(self.sites)
        self.network = [w for w in self.network if {w.source, w.target} <= self.sites.keys()]

    def _check_wire(self, wire: Wire) -> bool:
        sender = self.components[wire.source]
        if wire.source_port == "weights" and wire.target_port != "weights":
            text = (
                "Weights can go only to a probe, or to the weights port of a Transpose or Lesion."
            )
        elif wire.target_port == "weights" and wire.source_port != "weights":
            text = "This port takes the weights of a synapse, not a signal."
        elif wire.source_port == "weights" and not (isinstance(sender, Synapse) and sender.dense):
            text = f"{wire.source} has no full matrix of its own to lend."
        else:
            return True
        self._refuse(wire.target, text, wire)
        return False

    def _check_components(self) -> None:
        unsized, numbers = [], 0
        for key, component in self.components.items():
            known = len(self.problems)
            self._check_inputs(key, component)
            if isinstance(component, Placeholder):
                self.problems.append(Problem(key, component.problem(Site(key))))
            site = self.sites.get(key)
            if site is None or len(self.problems) > known:
                continue
            needed = [p.name for p in component.inputs if p.missing and p.name != "weights"]
            if component.inputs and not site.sizes.keys() >= {*needed, component.outputs[0].name}:
                unsized.append(key)
                continue
            own = sum(map(math.prod, component.state_shapes(site).values()))
            if max(site.sizes.values(), default=0) > MAX_SIZE:
                self._refuse(key, f"A signal can have at most {MAX_SIZE:,} values.", None)
            elif numbers + own > MAX_WEIGHTS:
                text = f"It needs {own:,} weights; a board can have {MAX_WEIGHTS:,} in all."
                self._refuse(key, text, None)
            else:
                numbers += own
                if text := component.problem(site):
                    self.problems.append(Problem(key, text))
        if unsized and not self.blocking:
            text = "Nothing says how many values it has. Wire a source in, or set an Axon's size."
            self.problems.append(Problem(unsized[0], text))

    def _check_inputs(self, key: str, component: Component) -> None:
        runs = not isinstance(component, Probe)
        for port in component.inputs:
            wires = self.incoming.get((key, port.name), [])
            if not wires and port.missing and getattr(component, "needs_wire", True):
                self.problems.append(Problem(key, port.missing, blocking=runs))
            if len(wires) > 1 and not port.many:
                text = f"Its port '{port.name}' takes one wire, and {wires[0].source} has it."
                self.problems.append(Problem(key, text, wires[-1], of_wiring=True, blocking=runs))
            for wire in () if runs else wires:
                if wire.source in self.sites and wire.source_port not in self.signals(wire.source):
                    text = f"{wire.source} has no {wire.source_port} at present."
                    self.problems.append(Problem(key, text, wire, blocking=False))

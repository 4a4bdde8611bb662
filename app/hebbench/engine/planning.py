"""Collect from each component the buffers that it needs and the steps that it runs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from hebbench.model.analysis import Analysis
from hebbench_components.core import Floats, Plan, Ref, Stage, kernels
from hebbench_components.core.kernels import Argument, Kernel
from hebbench_components.core.learning import Learning

from .kernel_cache import parameters_of

Unpack = Callable[[Floats], Floats]
SAMPLE_NUMBER = Ref("", "n")
_SHORT_NAMES = {"x": "input", "y": "output"}


class Buffer(NamedTuple):
    shape: tuple[int, ...]
    lasting: bool = False
    start: float = 0.0
    fixed: bool = False


class Step(NamedTuple):
    key: str
    stage: Stage
    kernel: Kernel
    arguments: tuple[Argument, ...]


class Planner:
    """Plans the components in `only`, or all. Without `learning`, no weight changes."""

    def __init__(self, analysis: Analysis, only: Collection[str] | None, learning: bool) -> None:
        self.analysis = analysis
        self.buffers: dict[Ref, Buffer] = {}
        self.aliases: dict[Ref, tuple[Ref, Unpack | None]] = {}
        self.tables: dict[Ref, Any] = {}
        self.learnings: dict[str, Learning] = {}
        self.error_path = analysis.error_path if learning else []
        self.plans = {key: _Plan(self, key, learning) for key in analysis.order}
        planned = [self.plans[key] for key in analysis.order if only is None or key in only]
        for plan in planned:
            plan.make()
        steps = [
            step
            for stage in Stage
            for plan in (planned[::-1] if stage == Stage.BACKWARD else planned)
            for step in plan.steps.get(stage, ())
        ]
        self.steps = [step for step in steps if step.stage != Stage.SETTLE]
        self.settling = steps[len(self.steps) :]


class _Plan:
    """One component's view of the planner: the `Plan` protocol."""

    def __init__(self, planner: Planner, key: str, learning: bool) -> None:
        self._planner, self._key, self.learning = planner, key, learning
        self.site = planner.analysis.sites[key]
        self.component = planner.analysis.components[key]
        self.steps: dict[Stage, list[Step]] = defaultdict(list)

    def make(self) -> None:
        planner, site, component = self._planner, self.site, self.component
        for name, table in component.tables(site).items():
            planner.tables[self.ref(name)] = table
        for name, shape in component.state_shapes(site).items():
            self.state(name, shape)
        for port in component.inputs:
            if wires := planner.analysis.incoming.get((self._key, port.name)):
                sent = [Ref(wire.source, wire.source_port) for wire in wires]
                stage = Stage.RATE if port.late else Stage.FORWARD
                self._sum(f"{port.name}:in", sent, site.sizes.get(port.name, 0), stage)
                self.alias(port.name, self.ref(f"{port.name}:in"))
        if errors := [
            Ref(w.target, "input_error") for w in planner.error_path if w.source == self._key
        ]:
            self._sum("error", errors, site.sizes["output"], Stage.BACKWARD)
        elif site.supervised and not component.makes_errors:
            self.signal("error", site.sizes["output"])
        component.plan(self)
        for port in component.outputs:
            if port.name in site.sizes and self.ref(port.name) not in planner.aliases:
                self.signal(port.name, site.sizes[port.name])

    def _sum(self, name: str, parts: Sequence[Ref], size: int, stage: Stage) -> None:
        total = parts[0]
        for index, part in enumerate(parts[1:]):
            partial = self.signal(f"{name}:sum{index}", size)
            self.step(stage, kernels.add, a=total, b=part, y=partial)
            total = partial
        self.alias(name, total)

    def ref(self, name: str) -> Ref:
        return Ref(self._key, name)

    def alias(self, name: str, target: Ref, unpack: Unpack | None = None) -> None:
        self._planner.aliases[self.ref(name)] = (target, unpack)

    def signal(self, name: str, size: int, start: float = 0.0, *, fixed: bool = False) -> Ref:
        ref = self.ref(name)
        self._planner.buffers[ref] = Buffer((size,), False, start, fixed)
        return ref

    def state(self, name: str, shape: tuple[int, ...]) -> Ref:
        ref = self.ref(f"{name}:state")
        self._planner.buffers[ref] = Buffer(shape, lasting=True)
        self.alias(name, ref)
        return ref

    def step(self, stage: Stage, kernel: Kernel, **arguments: Argument) -> None:
        bound = tuple(
            arguments[name] if name in arguments else self._find(name)
            for name in parameters_of(kernel)
        )
        self.steps[stage].append(Step(self._key, stage, kernel, bound))

    def _find(self, name: str) -> Argument:
        ref = self.ref(_SHORT_NAMES.get(name, name))
        if name == "n":
            return SAMPLE_NUMBER
        if name == "stream":
            return self.site.stream
        if ref in self._planner.tables:
            table: Argument = self._planner.tables[ref]
            return table
        if name in self.component.parameters and ref not in self._planner.aliases:
            value: Argument = self.component.value(name)
            return value
        return ref

    def describe(self, learning: Any) -> None:
        self._planner.learnings[self._key] = learning

    def senders(self, port: str) -> list[Plan]:
        wires = self._planner.analysis.incoming.get((self._key, port), ())
        return [self._planner.plans[wire.source] for wire in wires]

    def borrowers(self) -> list[Plan]:
        wires = self._planner.analysis.network if self.site.lends_weights else ()
        own = self.ref("weights")
        return [self._planner.plans[w.target] for w in wires if (w.source, w.source_port) == own]

    def passes_errors_on(self) -> bool:
        return any(wire.target == self._key for wire in self._planner.error_path)

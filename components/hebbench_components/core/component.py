"""The one class behind every block: ports, parameters, state, equation and kernels."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self, TypeVar

from numpy.typing import NDArray

from .errors import BoardError, suggest
from .kernels import Argument, Kernel, Ref, Stage
from .parameters import Floats, Integer, Number, Parameter, Text, same_value

T = TypeVar("T")


@dataclass(frozen=True)
class Port:
    """One end of a wire.

    `missing` says what to do while a required input has no wire. `many` wires are summed.
    A `late` input is read only once every output of the sample exists, so it forms no loop.
    """

    name: str
    help: str
    missing: str = ""
    many: bool = False
    late: bool = False


INPUT = Port("input", "The signal that enters.", missing="Wire a signal into it.", many=True)
OUTPUT = Port("output", "The signal that leaves.")


@dataclass(frozen=True, eq=False)
class Rows:
    """A table of patterns, a row each, with what is known about its columns."""

    inputs: Floats
    desired: Floats | None = None
    input_names: tuple[str, ...] = ()
    desired_names: tuple[str, ...] = ()
    image_shape: tuple[int, int] | None = None
    desired_image_shape: tuple[int, int] | None = None
    row_numbers: NDArray[Any] | None = None  # in the file, from 1, if some were skipped


@dataclass(frozen=True)
class Site:
    """What a component knows of its place on a board."""

    key: str
    stream: int = 0
    sizes: Mapping[str, int] = field(default_factory=dict)
    wired: frozenset[str] = frozenset()  # ports with a wire, probes aside
    supervised: bool = False  # errors from a criterion reach its output
    lends_weights: bool = False  # a tied synapse reads its weights
    file_rows: Rows | None = None  # the contents of its data file


class Plan(Protocol):
    """The engine's side of `Component.plan`."""

    site: Site
    component: "Component"
    learning: bool  # false while the engine only observes signals

    def ref(self, name: str) -> Ref:
        """A port, signal or state. "name:in" and "name:state" reach one whose name is reused."""

    def alias(
        self, name: str, target: Ref, unpack: Callable[[Floats], Floats] | None = None
    ) -> None:
        """Make `name` another name for `target`. Readers see it through `unpack`."""

    def signal(self, name: str, size: int, start: float = 0.0, *, fixed: bool = False) -> Ref:
        """Room for values that last one sample. A `fixed` signal is always `start`."""

    def state(self, name: str, shape: tuple[int, ...]) -> Ref:
        """Room for values that last between samples: `initial_state`'s, or else zeros."""

    def step(self, stage: Stage, kernel: Kernel, **arguments: Argument) -> None:
        """Run `kernel` each sample. Arguments not given are found by name: see `Component`."""

    def describe(self, learning: Any) -> None:
        """Leave the `Learning` in force where the debugger finds it."""

    def senders(self, port: str) -> list["Plan"]: ...

    def borrowers(self) -> list["Plan"]:
        """The synapses tied to this one's weights."""

    def passes_errors_on(self) -> bool:
        """Whether something upstream needs this component's `input_error`."""


class Component:
    """An immutable block with its settings. The docstring's first paragraph is its help.

    A simple component declares parameters and static methods named `forward`, `backward` or
    `update`. Their arguments are found by name: `x` (the input), `y` (the output), any other
    port, parameter, state or constant, `n` (samples played before this one), `stream` (for
    random draws), `error` (at its output) and `input_error`. With no `forward`, the output is
    the input. Anything more involved overrides `plan`.
    """

    title: ClassVar[str] = ""
    category: ClassVar[str] = "Signals"
    keywords: ClassVar[str] = ""
    equation: ClassVar[str] = ""  # LaTeX
    inputs: ClassVar[tuple[Port, ...]] = (INPUT,)
    outputs: ClassVar[tuple[Port, ...]] = (OUTPUT,)
    signals: ClassVar[tuple[str, ...]] = ("error",)  # what probes can read besides the ports
    same_size: ClassVar[tuple[str, ...]] = ("input", "output")
    passes_errors: ClassVar[bool] = False  # from `output` back to `input`; unchanged by default
    makes_errors: ClassVar[bool] = False
    transposes: ClassVar[bool] = False  # it applies borrowed weights the other way round
    draws: ClassVar[bool] = False  # it uses random numbers
    restarts: ClassVar[tuple[str, ...]] = ()  # state that a phase or Randomize clears
    declared: ClassVar[dict[str, Parameter[Any]]] = {}

    stream = Text("", "Components with equal streams draw alike. Empty: its key.", advanced=True)
    seed = Integer(
        0,
        "Its own seed, which keeps its draws the same when the board's changes.",
        slider=(0, 100),
        zero_means="the board's",
        advanced=True,
    )

    def __init_subclass__(cls) -> None:
        own_first = [item for base in cls.__mro__ for item in vars(base).items()]
        cls.declared = {
            name: getattr(cls, name)
            for name, _ in own_first
            if isinstance(inspect.getattr_static(cls, name), Parameter)
            and (name not in ("stream", "seed") or cls.draws)
        }

    def __init__(self, /, **settings: Any) -> None:
        self._take(settings)

    def _take(self, settings: Mapping[str, Any]) -> None:
        for name, value in settings.items():
            if name not in self.declared:
                known = suggest(name, [*self.declared, "label", "position"])
                raise BoardError(f"{name}: {self.type_name} has no such setting. {known}")
            try:
                self.__dict__[name] = self.declared[name].check(value)
            except BoardError as error:
                raise BoardError(f"{name}: {error}") from None
        self.check()

    def check(self) -> None:
        """Raise BoardError if the settings contradict one another."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A component does not change: use board.set('key.{name}', value).")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_memory"}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Component):
            return NotImplemented
        return self is other or (type(self) is type(other) and not self.changed_from(other))

    def __repr__(self) -> str:
        return f"{self.type_name}({', '.join(f'{k}={v!r}' for k, v in self.settings.items())})"

    @property
    def type_name(self) -> str:
        return type(self).__name__

    @classmethod
    def summary(cls) -> str:
        return " ".join((inspect.getdoc(cls) or "").split("\n\n")[0].split())

    @property
    def parameters(self) -> Mapping[str, Parameter[Any]]:
        """Everything that `value` and `replace` accept."""
        return self.declared

    def value(self, name: str) -> Any:
        return getattr(self, name)

    @property
    def settings(self) -> dict[str, Any]:
        """The parameters that differ from their defaults: what a file stores."""
        values = {name: getattr(self, name) for name in self.declared}
        return {k: v for k, v in values.items() if not same_value(v, self.declared[k].default)}

    def changed_from(self, other: "Component") -> dict[str, Any]:
        """This component's values, where they differ from another's of the same type."""
        values = {name: getattr(self, name) for name in self.declared}
        return {k: v for k, v in values.items() if not same_value(v, getattr(other, k))}

    def replace(self, /, **changes: Any) -> Self:
        changed = copy.copy(self)
        changed._take(changes)
        return changed

    def remembered(self, topic: str, inputs: object, compute: Callable[[], T]) -> T:
        """`compute()`, reused while `inputs` stay equal: tables must not be rebuilt per edit."""
        memory: dict[str, tuple[object, T]] = self.__dict__.setdefault("_memory", {})
        entry = memory.get(topic)
        if entry is None or entry[0] != inputs:
            entry = memory[topic] = (inputs, compute())
        return entry[1]

    def typeset(self, site: Site | None = None) -> str:
        """The equation as these settings make it, in LaTeX."""
        return self.equation

    @property
    def stationary(self) -> bool:
        """False if it makes a steady input's statistics change with time."""
        return True

    @property
    def needs_errors(self) -> bool:
        return False

    def sizes(self, site: Site) -> Mapping[str, int]:
        """The sizes of ports, as far as they follow from the settings and from `site.sizes`."""
        known = [site.sizes[port] for port in self.same_size if port in site.sizes]
        return dict.fromkeys(self.same_size, known[0]) if known else {}

    def fallback_sizes(self, site: Site) -> Mapping[str, int]:
        """Sizes to take when nothing on the board decides them."""
        return {}

    def problem(self, site: Site) -> str:
        """What stops it from running here, and what to do; empty if nothing does."""
        return ""

    def epoch(self, site: Site) -> int | None:
        """The samples after which its output repeats its patterns, if it does."""
        return None

    def is_random(self, site: Site) -> bool:
        """Whether one epoch fails to show all that it can put out."""
        return False

    def state_shapes(self, site: Site) -> Mapping[str, tuple[int, ...]]:
        return {}

    def initial_state(self, site: Site) -> Mapping[str, Floats]:
        """State that does not start at zero."""
        return {}

    @property
    def is_fitted(self) -> bool:
        """Whether its state comes from `fit`."""
        return False

    def fit(self, site: Site, seen: Mapping[str, Floats]) -> Mapping[str, Floats]:
        """Starting state worked out from what arrives at each wired input, a row per sample."""
        return {}

    def tables(self, site: Site) -> Mapping[str, NDArray[Any]]:
        """Constant arrays that kernels and expressions can name."""
        return {}

    def has_signal(self, name: str, site: Site) -> bool:
        """Whether one of `signals` exists with these settings and wires."""
        return name != "error" or site.supervised

    def divergence_advice(self, site: Site) -> str:
        return "Something feeds it ever larger values. Look for a loop whose gain is above 1."

    def plan_forward(self, plan: Plan) -> None:
        if forward := getattr(self, "forward", None):
            plan.step(Stage.FORWARD, forward)
        else:
            plan.alias("output", plan.ref("input"))

    def plan(self, plan: Plan) -> None:
        self.plan_forward(plan)
        if plan.passes_errors_on():
            if backward := getattr(self, "backward", None):
                plan.signal("input_error", plan.site.sizes["input"])
                plan.step(Stage.BACKWARD, backward)
            else:
                plan.alias("input_error", plan.ref("error"))
        if update := getattr(self, "update", None):
            plan.step(Stage.UPDATE, update)


class Probe(Component):
    """Shows signals. It only reads, so it is no part of the run."""

    category = "Probes"
    inputs: ClassVar[tuple[Port, ...]] = (
        Port("input", "Any signal: an output, weights, a step size.", "Wire a signal into it."),
    )
    outputs = ()
    same_size = ()

    span = Number(
        1.0, "Its tile's width, relative to the others.", slider=(0.5, 3), least=0.2, most=10
    )

    @property
    def needs_wire(self) -> bool:
        """False if its settings alone say what to show."""
        return True

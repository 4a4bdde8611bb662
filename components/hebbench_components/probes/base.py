"""What the shipped probes have in common. The window draws them; here are only their settings."""

import re
from typing import ClassVar, NamedTuple

from ..core import Array, BoardError, Floats, Port, Probe, Text, Texts
from ..core.expressions import parse

SIGNALS = Port(
    "input", "Any signals: outputs, weights, a step size.", "Wire a signal into it.", many=True
)
DESIRED = Port("desired", "The targets to compare with.")

_LONE_EQUALS = re.compile(r"(?<![=<>!])=(?!=)")


class Named(NamedTuple):
    name: str
    expression: str


def named(text: str) -> Named:
    """Split "name = expression". An expression alone is its own name."""
    signs = list(_LONE_EQUALS.finditer(text))
    if not signs:
        return Named(text.strip(), text.strip())
    return Named(text[: signs[-1].start()].strip(), text[signs[-1].end() :].strip())


class Shown(Text):
    """An expression with an optional name, or nothing."""

    def check(self, value: object) -> str:
        text = super().check(value)
        if text.strip():
            parse(named(text).expression)
        return text.strip()


class ShownList(Texts):
    def check(self, value: object) -> tuple[str, ...]:
        texts = [Shown("", "").check(text) for text in super().check(value)]
        return tuple(text for text in texts if text)


class Range(Array):
    """[low, high], or nothing."""

    def __init__(self, help: str, **flags: bool) -> None:
        super().__init__(1, help, **flags)

    def check(self, value: object) -> Floats:
        ends = super().check(value)
        if ends.size and (ends.size != 2 or ends[0] >= ends[1]):
            raise BoardError("must be [low, high] with low below high, or [] for automatic")
        return ends


class SingleProbe(Probe):
    """Shows one thing: its wire, or an expression."""

    expression = Shown("", "Show this instead of the wire, such as oja.weights @ oja.weights.T.")

    @property
    def needs_wire(self) -> bool:
        return not self.expression


class MultipleProbe(SingleProbe):
    """Shows each of its wires and expressions."""

    inputs: ClassVar[tuple[Port, ...]] = (SIGNALS,)

    expressions = ShownList("More to show, each with an optional name: length = norm(oja.weights).")
    expression = Shown("", "Show this instead of the wires.", advanced=True)

    @property
    def needs_wire(self) -> bool:
        return not (self.expression or self.expressions)

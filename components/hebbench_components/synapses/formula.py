from collections.abc import Mapping
from typing import Any, Self

from ..core import INPUT, BoardError, Floats, NamedNumbers, Number, Parameter, Plan, Ref, Site, Text
from ..core.functions import SCALAR_FUNCTIONS
from ..core.kernels import Stage
from ..core.rules import TERMS, Rule, parse_rule
from .base import DESIRED, STEP_SIZE, Synapse

# Each running average, with the port that it follows and the power taken.
_AVERAGES = {"x_mean": ("input", 1), "y_mean": ("output", 1), "y2_mean": ("output", 2)}


class Formula(Text):
    """A rule's formula, which the inspector typesets as it is typed."""


def follow(signal: Floats, power: int, rate: float, average: Floats) -> None:
    for i in range(len(average)):
        value = signal[i] if power == 1 else signal[i] * signal[i]
        average[i] += rate * (value - average[i])


class FormulaSynapse(Synapse):
    """Your own learning rule: type the change of one weight. It is compiled as the built-in
    rules are, and runs at their speed.
    """

    title = "Formula"
    keywords = "own custom rule BCM covariance"
    inputs = (INPUT, DESIRED, STEP_SIZE)
    signals = (*Synapse.signals, *_AVERAGES)

    rule = Formula("eta * y * (x - y * w)", "The change of weight (i, j).")
    constants = NamedNumbers("Numbers that the rule names. Each gets a slider.")
    averaging = Number(
        100.0,
        "The running averages span about this many samples.",
        slider=(1, 10_000),
        log=True,
        least=1,
        advanced=True,
    )

    def check(self) -> None:
        for name in self.constants:
            if name in TERMS or name in SCALAR_FUNCTIONS or name in self.declared:
                raise BoardError(f"constants: the name '{name}' is taken; choose another")
        try:
            self.active_rule()
        except BoardError as error:
            raise BoardError(f"rule: {error}") from error

    @property
    def parameters(self) -> Mapping[str, Parameter[Any]]:
        sliders = {}
        for name, value in self.constants.items():
            reach = max(1.0, 2 * abs(value))
            sliders[name] = Number(
                value, "A constant of the rule.", slider=(-reach if value < 0 else 0, reach)
            )
            sliders[name].name = name
        return {**self.declared, **sliders}

    def value(self, name: str) -> Any:
        return self.constants[name] if name in self.constants else super().value(name)

    def replace(self, /, **changes: Any) -> Self:
        if moved := {name: changes.pop(name) for name in self.constants if name in changes}:
            changes["constants"] = {**changes.get("constants", self.constants), **moved}
        return super().replace(**changes)

    def active_rule(self, site: Site | None = None) -> Rule:
        return parse_rule(self.rule, tuple(self.constants))

    def _averages(self) -> list[str]:
        return [name for name in _AVERAGES if name in self.active_rule().terms]

    def state_shapes(self, site: Site) -> Mapping[str, tuple[int, ...]]:
        averages = {name: (site.sizes[_AVERAGES[name][0]],) for name in self._averages()}
        return {**super().state_shapes(site), **averages}

    def has_signal(self, name: str, site: Site) -> bool:
        return name in self._averages() if name in _AVERAGES else super().has_signal(name, site)

    def divergence_advice(self, site: Site) -> str:
        return (
            "Its rule made a weight infinite or undefined. Look for growth that no term holds "
            "back, a division by zero, or a root or logarithm of a negative number; or try a "
            "smaller step size."
        )

    def terms(self, plan: Plan) -> dict[str, Ref]:
        return super().terms(plan) | {name: plan.ref(name) for name in self._averages()}

    def learning_options(self, plan: Plan) -> dict[str, Any]:
        return {"constants": self.constants}

    def plan(self, plan: Plan) -> None:
        super().plan(plan)
        for name in self._averages():
            port, power = _AVERAGES[name]
            plan.step(
                Stage.APPLY,
                follow,
                signal=plan.ref(port),
                power=power,
                rate=1 / self.averaging,
                average=plan.ref(name),
            )

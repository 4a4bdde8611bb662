from typing import Any

import numpy as np

from ..core import Choice, Flag, Floats, Plan, Ref, Site, Stage
from ..core.rules import Rule, parse_rule
from .base import Synapse


def inhibit(w: Floats, x: Floats, y: Floats) -> None:
    for i in range(len(y)):
        total = x[i]
        for k in range(i):
            total += w[i, k] * y[k]
        y[i] = total


def inhibit_backward(w: Floats, error: Floats, input_error: Floats) -> None:
    for k in range(len(error) - 1, -1, -1):
        total = error[k]
        for i in range(k + 1, len(error)):
            total += w[i, k] * input_error[i]
        input_error[k] = total


class LateralSynapse(Synapse):
    """Lateral inhibition: each neuron adds the weighted outputs of those before it to its
    input, and anti-Hebbian learning of those weights removes their correlation.
    """

    title = "Lateral"
    keywords = "inhibition foldiak decorrelate apex anti-hebb"
    same_size = ("input", "output")
    dense = False
    formula = "-eta * y * x"

    forgetting = Flag(False, "Add APEX's forgetting term.")
    start = Choice(
        Synapse.start.options[:2], Synapse.start.help, default="zero", initial=True, advanced=True
    )

    def active_rule(self, site: Site | None = None) -> Rule:
        return parse_rule("-eta * y * (x + y * w)" if self.forgetting else self.formula)

    def typeset(self, site: Site | None = None) -> str:
        return self.active_rule(site).typeset(x="y_j") + r", \quad j < i"

    def stored(self, site: Site, weights: Floats) -> Floats:
        return np.tril(weights, -1)

    def random_weights(self, site: Site, stream: int) -> Floats:
        return self.stored(site, super().random_weights(site, stream))

    def terms(self, plan: Plan) -> dict[str, Ref]:
        # A lateral connection starts at another neuron's output.
        return super().terms(plan) | {"x": plan.ref("output")}

    def learning_options(self, plan: Plan) -> dict[str, Any]:
        return {"triangular": True}

    def plan_output(self, plan: Plan, w: Ref) -> None:
        plan.step(Stage.FORWARD, inhibit, w=w)

    def plan_backward(self, plan: Plan, w: Ref, input_error: Ref) -> None:
        plan.step(Stage.BACKWARD, inhibit_backward, w=w)

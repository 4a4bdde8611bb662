from typing import Any

from ..core import INPUT, Plan, Site
from ..core.rules import Rule, parse_rule
from .base import DESIRED, STEP_SIZE, Synapse


class HebbianSynapse(Synapse):
    """A weight grows when both of its ends are active. A negative step makes it anti-Hebbian;
    a wire to `desired` makes it forced, with the target standing in for the output.
    """

    title = "Hebb"
    keywords = "hebbian anti-hebb forced correlation associative memory LAM novelty filter"
    inputs = (INPUT, DESIRED, STEP_SIZE)
    formula = "eta * y * x"

    def active_rule(self, site: Site | None = None) -> Rule:
        return parse_rule("eta * d * x" if site and "desired" in site.wired else self.formula)

    def divergence_advice(self, site: Site) -> str:
        if self.step_size < 0 or "desired" in site.wired:
            return super().divergence_advice(site)
        return (
            "Plain Hebb only ever lengthens its weights, so it blows up at any step size; a "
            "smaller one merely delays that. Try Oja's rule, whose forgetting term holds the "
            "length at 1, or set a limit on the weights."
        )


class NormalizedHebbSynapse(Synapse):
    """Hebb's rule, after which each row of weights is scaled back to length 1."""

    title = "Normalised Hebb"
    keywords = "normalized unit length"
    formula = "eta * y * x"

    def typeset(self, site: Site | None = None) -> str:
        return super().typeset(site) + r", \quad w_i \leftarrow w_i / \| w_i \|"

    def learning_options(self, plan: Plan) -> dict[str, Any]:
        return {"normalise": True}

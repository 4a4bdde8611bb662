"""What all synapses share: a matrix of weights, a forward pass, and a rule given as a formula."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ..core import INPUT, Array, Choice, Component, Flag, Floats, Integer, Number, Plan, Port, Site
from ..core.draws import uniform_table
from ..core.kernels import Ref, Stage
from ..core.learning import STAGED_STATE, Learning
from ..core.matrix_kernels import multiply, multiply_transposed
from ..core.rule_kernels import Timing
from ..core.rules import Rule, parse_rule

STEP_SIZE = Port("step_size", "A Scheduler here multiplies the step size.", late=True)
DESIRED = Port("desired", "A target for the output.", late=True)
BORROWED = Port("weights", "The owner's weights.", "Wire a synapse's weights into it.", late=True)
NO_ERRORS = "It learns from errors: wire its output on to an L2Criterion, or freeze it."


def scale_step(base: float, factor: Floats, eta: Floats) -> None:
    eta[0] = base * factor[0]


def _only_entry(vector: Floats) -> Floats:
    return vector[..., 0]


class Adaptive(Component):
    """Anything with a step size."""

    category = "Synapses"
    inputs: ClassVar[tuple[Port, ...]] = (INPUT, STEP_SIZE)
    signals: ClassVar[tuple[str, ...]] = ("weights", "step_size", "error")
    same_size: ClassVar[tuple[str, ...]] = ()
    passes_errors = True

    step_size = Number(
        0.01, "η: how far each sample moves the weights.", slider=(1e-5, 2), log=True
    )
    frozen = Flag(False, "Stop learning and keep the weights as they are.")

    def sizes(self, site: Site) -> Mapping[str, int]:
        return {**super().sizes(site), "step_size": 1}

    def learns(self, plan: Plan) -> bool:
        return plan.learning and not self.frozen

    def plan_step_size(self, plan: Plan) -> None:
        """The signal `step_size` is the step in use: the setting times any schedule."""
        scheduled = "step_size" in plan.site.wired
        factor = plan.ref("step_size:in")
        eta = plan.signal("eta", 1, self.step_size, fixed=not scheduled)
        plan.alias("step_size", eta, _only_entry)
        if scheduled:
            plan.step(Stage.RATE, scale_step, base=self.step_size, factor=factor, eta=eta)


class Synapse(Adaptive):
    """A subclass needs only a `formula`."""

    formula: ClassVar[str] = ""
    dense: ClassVar[bool] = True  # its output is weights @ input, and every weight exists
    draws = True
    restarts = STAGED_STATE

    weights = Array(2, "The weights at sample 0, a row per output.", initial=True, advanced=True)
    start = Choice(
        ("random", "zero", "identity"),
        "How the weights start when none are given.",
        initial=True,
        advanced=True,
    )
    spread = Number(0.1, "Random weights lie within ± this.", slider=(0, 1), least=0, advanced=True)
    batch = Integer(
        1,
        "Apply the mean change of this many samples at once.",
        slider=(1, 1000),
        least=1,
        most=10**9,
        advanced=True,
    )
    momentum = Number(
        0.0, "μ: the share of the last move to repeat.", slider=(0, 0.99), advanced=True
    )
    limit = Number(
        0.0, "Clip each weight to ± this; 0 for no limit.", slider=(0, 2), least=0, advanced=True
    )

    def active_rule(self, site: Site | None = None) -> Rule:
        """The rule as the settings and wires make it."""
        return parse_rule(self.formula)

    def typeset(self, site: Site | None = None) -> str:
        return self.active_rule(site).typeset()

    @property
    def needs_errors(self) -> bool:
        return "delta" in self.active_rule().terms

    def shape(self, site: Site) -> tuple[int, int]:
        return site.sizes["output"], site.sizes["input"]

    def sizes(self, site: Site) -> Mapping[str, int]:
        like_output = [p.name for p in self.inputs if p.late and p is not STEP_SIZE] + ["output"]
        known = [site.sizes[port] for port in like_output if port in site.sizes]
        return {**super().sizes(site), **(dict.fromkeys(like_output, known[0]) if known else {})}

    def fallback_sizes(self, site: Site) -> Mapping[str, int]:
        rows, columns = self.weights.shape
        return {"output": rows, "input": columns} if self.weights.size else {}

    def misfit(self, site: Site, weights: Floats) -> str:
        if weights.shape == self.shape(site):
            return ""
        given, needed = (" x ".join(map(str, s)) for s in (weights.shape, self.shape(site)))
        return f"weights: they are {given}, but its wires need {needed} (a row per output)."

    def problem(self, site: Site) -> str:
        if self.weights.size and (misfit := self.misfit(site, self.weights)):
            return misfit
        terms = self.active_rule(site).terms
        if "d" in terms and "desired" not in site.wired:
            return "Its rule uses d: wire a target to its port 'desired'."
        if "delta" in terms and not site.supervised and not self.frozen:
            return NO_ERRORS
        return ""

    def state_shapes(self, site: Site) -> Mapping[str, tuple[int, ...]]:
        return {"weights": self.shape(site)}

    def stored(self, site: Site, weights: Floats) -> Floats:
        """Weights as the engine keeps them, from outputs x inputs."""
        return weights

    def random_weights(self, site: Site, stream: int) -> Floats:
        """In stored form."""
        rows, columns = self.state_shapes(site)["weights"]
        return (2 * uniform_table(stream, rows, columns) - 1) * self.spread

    def initial_state(self, site: Site) -> Mapping[str, Floats]:
        if self.weights.size:
            return {"weights": self.stored(site, self.weights)}
        if self.start == "identity":
            return {"weights": self.stored(site, np.eye(*self.shape(site)))}
        return {"weights": self.random_weights(site, site.stream)} if self.start == "random" else {}

    def divergence_advice(self, site: Site) -> str:
        return (
            f"Its step size, {self.step_size:g}, is too large for the size of its input, so each "
            "update overshoots. Try one ten times smaller, or scale the data down."
        )

    def learning_options(self, plan: Plan) -> dict[str, Any]:
        """Fields of `Learning` that a subclass sets."""
        return {}

    def terms(self, plan: Plan) -> dict[str, Ref]:
        signals = {"w": "weights", "x": "input", "y": "output", "d": "desired", "delta": "error"}
        return {term: plan.ref(name) for term, name in {**signals, "eta": "step_size"}.items()}

    def plan_output(self, plan: Plan, w: Ref) -> None:
        plan.step(Stage.FORWARD, multiply, w=w)

    def plan_backward(self, plan: Plan, w: Ref, input_error: Ref) -> None:
        plan.step(Stage.BACKWARD, multiply_transposed, w=w, x=plan.ref("error"), y=input_error)

    def plan(self, plan: Plan) -> None:
        site, terms = plan.site, self.terms(plan)
        self.plan_step_size(plan)
        if plan.passes_errors_on():
            self.plan_backward(plan, terms["w"], plan.signal("input_error", site.sizes["input"]))
        if not self.learns(plan):
            self.plan_output(plan, terms["w"])
            return
        rows, columns = self.state_shapes(site)["weights"]
        learning = Learning(
            self.active_rule(site),
            terms,
            (rows, columns),
            batch=self.batch,
            momentum=self.momentum,
            limit=self.limit,
            shared=any(not tied.component.value("frozen") for tied in plan.borrowers()),
            **self.learning_options(plan),
        )
        timing = learning.timing(plan) if self.dense else Timing.AFTERWARDS
        if timing == Timing.AFTERWARDS:
            self.plan_output(plan, terms["w"])
        learning.plan(plan, timing)

"""The stages that follow every rule: mask, batch, momentum, add, normalise rows, clip."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

from .component import Plan
from .kernels import Argument, Ref, Stage, copy, in_lanes
from .lanes import Code, Memory, Total
from .matrix_kernels import LARGE, row_blocks
from .parameters import Floats
from .rule_kernels import REBUILT, Timing, rule_kernel
from .rules import Rule

# Rules over these terms need nothing that is computed later in the sample.
_LOCAL_TERMS = frozenset({"eta", "w", "x", "y", *REBUILT})
STAGED_STATE = ("change", "velocity", "gathered")  # what batches and momentum keep


@dataclass(frozen=True)
class Learning:
    """How one matrix of weights learns. The debugger reads this too.

    `terms` says which signal each term of the rule stands for, `w` included.
    """

    rule: Rule
    terms: Mapping[str, Ref]
    shape: tuple[int, int]  # as stored: a sparse row holds only its connections
    constants: Mapping[str, float] = field(default_factory=dict)
    batch: int = 1
    momentum: float = 0.0
    normalise: bool = False
    limit: float = 0.0
    sparse: bool = False
    triangular: bool = False
    shared: bool = False  # a tied synapse adds its change too

    @property
    def staged(self) -> bool:
        """Whether changes are gathered before they reach the weights."""
        return self.batch > 1 or self.momentum != 0 or self.shared

    def timing(self, plan: Plan) -> Timing:
        """For a synapse whose output is weights @ input: can one pass over them do both jobs?"""
        site = plan.site
        if self.staged or site.lends_weights:
            return Timing.AFTERWARDS
        alone = not (site.supervised or site.wired - {"input", "output"})
        if alone and self.rule.terms <= _LOCAL_TERMS:
            return Timing.WITH_OUTPUT
        can_wait = not (self.rule.terms & REBUILT or self.normalise or self.limit)
        large = self.shape[0] * self.shape[1] > LARGE
        return Timing.WITH_NEXT_OUTPUT if can_wait and large else Timing.AFTERWARDS

    def plan(self, plan: Plan, timing: Timing = Timing.AFTERWARDS) -> None:
        """At any other `timing`, this computes the synapse's output too."""
        plan.describe(self)
        arguments: dict[str, Argument] = dict(self.terms)
        for index, name in enumerate(self.rule.constants):
            arguments[f"constant{index}"] = float(self.constants[name])
        for name in sorted(self.rule.terms & REBUILT):
            arguments[name] = plan.signal(name, plan.site.sizes["input"])
        w = self.terms["w"]
        if self.staged:
            plan.state("change", self.shape)
        if timing == Timing.WITH_NEXT_OUTPUT:
            arguments |= self._keep_terms(plan)
            plan.step(Stage.SETTLE, rule_kernel(self.rule, Timing.IF_DUE), **arguments)
        kernel = rule_kernel(
            self.rule,
            timing,
            into_change=self.staged,
            sparse=self.sparse,
            triangular=self.triangular,
        )
        plan.step(
            Stage.UPDATE if timing == Timing.AFTERWARDS else Stage.FORWARD, kernel, **arguments
        )
        if self.staged:
            plan.state("velocity", self.shape)
            plan.state("gathered", (1,))
            plan.step(Stage.APPLY, apply_change, w=w, batch=self.batch, momentum=self.momentum)
        if self.normalise:
            plan.step(Stage.APPLY, normalise_rows, w=w)
        if self.limit:
            plan.step(Stage.APPLY, clip, w=w, limit=self.limit)

    def _keep_terms(self, plan: Plan) -> dict[str, Ref]:
        """Copies of the terms, which the next sample would overwrite before its pass."""
        kept, sources = {}, {**self.terms, "due": plan.signal("one", 1, 1.0, fixed=True)}
        sizes = {"due": 1, "eta": 1, "x": self.shape[1], "x_mean": self.shape[1]}
        for name in sorted({"due", *self.rule.terms} - {"w"}):
            kept[name] = plan.signal(f"{name}:kept", sizes.get(name, self.shape[0]))
            plan.step(Stage.UPDATE, copy, x=sources[name], y=kept[name])
        return kept


def apply_change(
    w: Floats, change: Floats, velocity: Floats, gathered: Floats, batch: int, momentum: float
) -> None:
    gathered[0] += 1.0
    if gathered[0] >= batch:
        share = 1.0 / gathered[0]
        gathered[0] = 0.0
        for i in range(w.shape[0]):
            for j in range(w.shape[1]):
                move = momentum * velocity[i, j] + share * change[i, j]
                velocity[i, j] = move
                w[i, j] += move
                change[i, j] = 0.0


@in_lanes
def normalise_rows(code: Code, w: Memory) -> None:
    for (i,) in row_blocks(w, heights=(1,)):
        total = Total(code)
        for c in code.spans(w.shape[1]):
            total.add(w[i, c] * w[i, c])
        power = total.value()
        with code.when(0.0, power):
            # Squares that overflow must show as a divergence, not as a row of zeros.
            scale = code.spread(1.0) / code.call("sqrt", power)
            scale = power.if_above(sys.float_info.max, math.nan, scale)
            for c in code.spans(w.shape[1]):
                w[i, c] *= scale


def clip(w: Floats, limit: float) -> None:
    for i in range(w.shape[0]):
        for j in range(w.shape[1]):
            # Written so that NaN survives to be reported.
            value = w[i, j]
            w[i, j] = limit if value > limit else -limit if value < -limit else value

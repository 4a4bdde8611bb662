"""The stages that follow every rule: mask, batch, momentum, add, normalise rows, clip."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from .component import Plan
from .kernels import Argument, Ref, Stage
from .parameters import Floats
from .rule_kernels import NARROW, rule_kernel
from .rules import Rule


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

    def plan(self, plan: Plan, *, with_forward: bool = False) -> None:
        plan.describe(self)
        arguments: dict[str, Argument] = dict(self.terms)
        for index, name in enumerate(self.rule.constants):
            arguments[f"constant{index}"] = self.constants[name]
        for name in sorted(self.rule.terms & {"x_hat", "x_hat_upto"}):
            arguments[name] = plan.signal(name, plan.site.sizes["input"])
        w = self.terms["w"]
        if self.staged:
            plan.state("change", self.shape)
        kernel = rule_kernel(
            self.rule,
            into_change=self.staged,
            with_forward=with_forward,
            narrow=with_forward and self.shape[1] <= NARROW,
            sparse=self.sparse,
            triangular=self.triangular,
        )
        plan.step(Stage.FORWARD if with_forward else Stage.UPDATE, kernel, **arguments)
        if self.staged:
            plan.state("velocity", self.shape)
            plan.state("gathered", (1,))
            plan.step(Stage.APPLY, apply_change, w=w, batch=self.batch, momentum=self.momentum)
        if self.normalise:
            plan.step(Stage.APPLY, normalise_rows, w=w)
        if self.limit:
            plan.step(Stage.APPLY, clip, w=w, limit=self.limit)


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


def normalise_rows(w: Floats) -> None:
    for i in range(w.shape[0]):
        power = 0.0
        for j in range(w.shape[1]):
            power += w[i, j] * w[i, j]
        if power > 0.0:
            # Squares that overflow must show as a divergence, not as a row of zeros.
            scale = 1.0 / np.sqrt(power) if power < np.inf else np.nan
            for j in range(w.shape[1]):
                w[i, j] *= scale


def clip(w: Floats, limit: float) -> None:
    for i in range(w.shape[0]):
        for j in range(w.shape[1]):
            # Written so that NaN survives to be reported.
            value = w[i, j]
            w[i, j] = limit if value > limit else -limit if value < -limit else value

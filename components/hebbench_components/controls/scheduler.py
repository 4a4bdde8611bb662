from collections.abc import Mapping

from ..core import Choice, Component, Floats, Integer, Number, Plan, Port, Site, Stage

_EQUATIONS = {
    "exponential": r"\eta_n = \eta \, r^{\min(1, n / (N - 1))}",
    "linear": r"\eta_n = \eta \left(1 + (r - 1) \min(1, n / (N - 1))\right)",
    "inverse": r"\eta_n = \eta / (1 + n / \tau)",
    "constant": r"\eta_n = \eta",
}


def anneal(y: Floats, age: Floats, kind: int, final: float, length: int, tau: float) -> None:
    progress = min(1.0, age[0] / (length - 1))
    if kind == 0:
        y[0] = final**progress
    elif kind == 1:
        y[0] = 1.0 + (final - 1.0) * progress
    elif kind == 2:
        y[0] = 1.0 / (1.0 + age[0] / tau)
    else:
        y[0] = 1.0
    age[0] += 1.0


class Scheduler(Component):
    """Anneals a step size: wire it to a synapse's port `step_size`, which it multiplies by a
    factor that starts at 1. Randomize and each new phase start it again.
    """

    title = "Scheduler"
    category = "Controls"
    keywords = "anneal annealing decay learning rate step size schedule"
    inputs = ()
    outputs = (Port("output", "The factor on the step size."),)
    restarts = ("age",)

    shape = Choice(tuple(_EQUATIONS), "How the factor falls.")
    final = Number(
        0.01, "r: the last factor (exponential, linear).", slider=(1e-4, 1), log=True, least=0
    )
    length = Integer(
        3000,
        "N: the samples that it takes (exponential, linear).",
        slider=(2, 50_000),
        least=2,
        most=10**15,
    )
    tau = Number(
        100.0,
        "τ: the samples until the factor is ½ (inverse).",
        slider=(1, 10_000),
        log=True,
        least=1e-9,
    )

    def typeset(self, site: Site | None = None) -> str:
        return _EQUATIONS[self.shape]

    def sizes(self, site: Site) -> Mapping[str, int]:
        return {"output": 1}

    def state_shapes(self, site: Site) -> Mapping[str, tuple[int, ...]]:
        return {"age": (1,)}

    def plan(self, plan: Plan) -> None:
        plan.step(Stage.FORWARD, anneal, kind=Scheduler.shape.options.index(self.shape))

from collections.abc import Mapping

from ..core import INPUT, Component, Plan, Port, Site, Stage
from ..core.kernels import in_lanes
from ..core.lanes import Code, Memory, Total


@in_lanes
def compare(code: Code, x: Memory, desired: Memory, error: Memory, cost: Memory) -> None:
    total = Total(code)
    for i in code.spans(x.shape[0]):
        error[i] = difference = desired[i] - x[i]
        total.add(difference * difference)
    cost[0] = total.value() * 0.5


class L2Criterion(Component):
    """Compares a network's output with its target, and sends the error back to every
    FullSynapse on the way to it.
    """

    title = "L2 criterion"
    category = "Criteria"
    keywords = "error cost loss mean square supervised target teacher"
    equation = r"J = \frac{1}{2} \sum_i (d_i - y_i)^2"
    inputs = (INPUT, Port("desired", "The target.", "Wire the target to its port 'desired'."))
    outputs = (Port("cost", "Half the summed squared error."), Port("error", "Target less output."))
    same_size = ("input", "desired", "error")
    makes_errors = True

    def sizes(self, site: Site) -> Mapping[str, int]:
        return {**super().sizes(site), "cost": 1}

    def plan(self, plan: Plan) -> None:
        plan.step(Stage.FORWARD, compare)
        plan.alias("input_error", plan.ref("error"))
        plan.alias("output", plan.ref("cost"))

from collections.abc import Mapping

from ..core import INPUT, Component, Floats, Plan, Port, Site, Stage


def compare(x: Floats, desired: Floats, error: Floats, cost: Floats) -> None:
    total = 0.0
    for i in range(len(x)):
        difference = desired[i] - x[i]
        error[i] = difference
        total += difference * difference
    cost[0] = 0.5 * total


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

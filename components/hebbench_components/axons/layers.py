"""Layers of neurons. Each sums its wires, may add a bias, and applies its activation."""

from collections.abc import Mapping

from ..core import Component, Flag, Floats, Integer, Number, Plan, Site, Stage
from ..core.kernels import in_lanes
from ..core.lane_functions import logistic, tanh
from ..core.lanes import Code, Memory
from ..core.learning import STAGED_STATE, Learning
from ..core.rules import parse_rule
from ..synapses.base import Synapse


def add_biases(x: Floats, biases: Floats, net: Floats) -> None:
    for i in range(len(net)):
        net[i] = x[i] + biases[0, i]


class Axon(Component):
    """A layer of linear neurons: it sums its wires and passes the result on."""

    title = "Axon"
    category = "Axons"
    keywords = "neuron PE processing element layer linear"
    equation = "y_i = x_i"
    signals = ("error", "biases")
    passes_errors = True
    restarts = STAGED_STATE

    size = Integer(0, "The number of neurons.", slider=(0, 64), zero_means="follows the wires")
    bias = Flag(False, "Add a bias, which learns along with the Full synapse that feeds it.")

    def sizes(self, site: Site) -> Mapping[str, int]:
        return dict.fromkeys(self.same_size, self.size) if self.size else super().sizes(site)

    def state_shapes(self, site: Site) -> Mapping[str, tuple[int, ...]]:
        return {"biases": (1, site.sizes["input"])} if self.bias else {}

    def has_signal(self, name: str, site: Site) -> bool:
        return self.bias if name == "biases" else super().has_signal(name, site)

    def divergence_advice(self, site: Site) -> str:
        return "Its biases ran away. Try a smaller step size on the synapse that feeds it."

    def plan_forward(self, plan: Plan) -> None:
        net = plan.ref("input")
        if self.bias:
            net = plan.signal("net", plan.site.sizes["input"])
            plan.step(Stage.FORWARD, add_biases)
            self._plan_bias_learning(plan)
        if forward := getattr(self, "forward", None):
            plan.step(Stage.FORWARD, forward, x=net)
        else:
            plan.alias("output", net)

    def _plan_bias_learning(self, plan: Plan) -> None:
        for sender in plan.senders("input") if plan.passes_errors_on() else ():
            synapse = sender.component
            if isinstance(synapse, Synapse) and synapse.needs_errors and synapse.learns(sender):
                # A bias is a weight whose input is 1; stored as one row, x and delta change places.
                terms = {
                    "w": plan.ref("biases"),
                    "eta": sender.ref("step_size"),
                    "x": plan.ref("input_error"),
                    "delta": plan.signal("one", 1, 1.0, fixed=True),
                }
                rule, shape = parse_rule("eta * delta * x"), (1, plan.site.sizes["input"])
                Learning(rule, terms, shape, batch=synapse.batch, momentum=synapse.momentum).plan(
                    plan
                )
                return


class TanhAxon(Axon):
    """Neurons that squash their input to between −1 and 1."""

    title = "Tanh axon"
    keywords = "neuron PE layer nonlinear hidden hyperbolic tangent"
    equation = r"y_i = \tanh x_i"

    @staticmethod
    @in_lanes
    def forward(code: Code, x: Memory, y: Memory) -> None:
        for i in code.spans(y.shape[0]):
            y[i] = tanh(x[i])

    @staticmethod
    @in_lanes
    def backward(code: Code, y: Memory, error: Memory, input_error: Memory) -> None:
        for i in code.spans(y.shape[0]):
            input_error[i] = error[i] * (1.0 - y[i] * y[i])


class SigmoidAxon(Axon):
    """Neurons that squash their input to between 0 and 1."""

    title = "Sigmoid axon"
    keywords = "neuron PE layer nonlinear logistic"
    equation = r"y_i = \frac{1}{1 + e^{-x_i}}"

    @staticmethod
    @in_lanes
    def forward(code: Code, x: Memory, y: Memory) -> None:
        for i in code.spans(y.shape[0]):
            y[i] = logistic(x[i])

    @staticmethod
    @in_lanes
    def backward(code: Code, y: Memory, error: Memory, input_error: Memory) -> None:
        for i in code.spans(y.shape[0]):
            input_error[i] = error[i] * y[i] * (1.0 - y[i])


class ThresholdAxon(Axon):
    """Neurons that give 1 strictly above a threshold and `low` otherwise. Errors pass back
    through them unchanged.
    """

    title = "Threshold axon"
    keywords = "neuron PE layer nonlinear step sign binary"
    equation = r"y_i = 1 \text{ if } x_i > \theta"

    threshold = Number(0.5, "θ: the input above which a neuron is on.", slider=(-1, 1))
    low = Number(0.0, "The output of a neuron that is off.", slider=(-1, 0))

    @staticmethod
    def forward(x: Floats, y: Floats, threshold: float, low: float) -> None:
        for i in range(len(y)):
            y[i] = 1.0 if x[i] > threshold else low


class WinnerTakeAllAxon(Axon):
    """The neuron with the largest input gives 1 and the others 0. The first wins a tie. Errors
    pass back through it unchanged.
    """

    title = "Winner takes all"
    keywords = "neuron PE layer competition maximum argmax classifier"
    equation = r"y_i = 1 \text{ if } x_i = \max_k x_k"

    @staticmethod
    def forward(x: Floats, y: Floats) -> None:
        winner = 0
        for i in range(len(y)):
            y[i] = 0.0
            if x[i] > x[winner]:
                winner = i
        y[winner] = 1.0

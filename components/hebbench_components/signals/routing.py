"""Parts that blank, choose and combine signals."""

from ..core import INPUT, Choice, Component, Flag, Floats, Integer, Plan, Port, Stage
from ..core.kernels import copy


def blank(x: Floats, y: Floats, first: int, stop: int) -> None:
    for i in range(len(y)):
        y[i] = 0.0 if first <= i < stop else x[i]


class Mask(Component):
    """Sets a range of entries to 0, such as some rows of a picture, and passes the rest on."""

    title = "Mask"
    keywords = "occlude gap damage erase blank hide zero partial pattern completion"
    equation = r"y_i = 0 \text{ if } a \leq i < a + k, \text{ else } x_i"
    passes_errors = True

    active = Flag(True, "Off, the whole signal passes.")
    first = Integer(0, "a: the first entry to blank, counted from 0, row by row.", slider=(0, 64))
    count = Integer(1, "k: the entries to blank.", slider=(0, 64))

    def plan(self, plan: Plan) -> None:
        stop = self.first + self.count * self.active
        plan.step(Stage.FORWARD, blank, stop=stop)
        if plan.passes_errors_on():
            input_error = plan.signal("input_error", plan.site.sizes["input"])
            plan.step(Stage.BACKWARD, blank, x=plan.ref("error"), y=input_error, stop=stop)


class Switch(Component):
    """Passes on one of two signals, such as training data or test data. A phase can throw it."""

    title = "Switch"
    keywords = "select selector choose multiplexer train test sources"
    inputs = (
        Port("input", "The first signal.", "Wire the first signal into it.", many=True),
        Port("second", "The second signal.", "Wire a signal to its port 'second'.", many=True),
    )
    same_size = ("input", "second", "output")

    use = Choice(("first", "second"), "The signal that passes.")

    def plan(self, plan: Plan) -> None:
        plan.step(Stage.FORWARD, copy, x=plan.ref("input" if self.use == "first" else "second"))


def subtract(x: Floats, minus: Floats, y: Floats) -> None:
    for i in range(len(y)):
        y[i] = x[i] - minus[i]


class Sum(Component):
    """Adds the signals at its input and subtracts those at its port `minus`. Errors pass back
    to the added ones.
    """

    title = "Sum"
    keywords = "add plus subtract minus difference residual mix"
    equation = r"y = \sum x_{+} - \sum x_{-}"
    inputs = (INPUT, Port("minus", "Signals to subtract.", many=True))
    same_size = ("input", "minus", "output")
    passes_errors = True

    def plan_forward(self, plan: Plan) -> None:
        plan.step(Stage.FORWARD, subtract if "minus" in plan.site.wired else copy)

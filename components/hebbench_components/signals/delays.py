from collections.abc import Mapping

from ..core import Component, Floats, Integer, Port, Site


class Delay(Component):
    """Gives out the signal of one sample ago. A feedback loop must pass through one."""

    title = "Delay"
    keywords = "feedback loop recurrent memory z"
    equation = "y(n) = x(n - 1)"
    inputs = (Port("input", "The signal to hold.", "Wire a signal into it.", many=True, late=True),)

    def is_random(self, site: Site) -> bool:
        return True

    def state_shapes(self, site: Site) -> Mapping[str, tuple[int, ...]]:
        return {"held": (site.sizes["input"],)}

    @staticmethod
    def forward(held: Floats, y: Floats) -> None:
        for i in range(len(y)):
            y[i] = held[i]

    @staticmethod
    def update(x: Floats, held: Floats) -> None:
        for i in range(len(held)):
            held[i] = x[i]


class DelayLine(Component):
    """A tapped delay line: the latest samples of a signal side by side, the newest first."""

    title = "Delay line"
    keywords = "taps tapped window time embedding FIR filter"
    equation = "y_k(n) = x(n - k)"

    taps = Integer(8, "The samples that it holds.", slider=(1, 64), least=1)

    def sizes(self, site: Site) -> Mapping[str, int]:
        return {"output": site.sizes["input"] * self.taps} if "input" in site.sizes else {}

    def is_random(self, site: Site) -> bool:
        return True

    def state_shapes(self, site: Site) -> Mapping[str, tuple[int, ...]]:
        return {"held": (site.sizes["output"],)}

    @staticmethod
    def forward(x: Floats, held: Floats, y: Floats) -> None:
        for i in range(len(y)):
            y[i] = x[i] if i < len(x) else held[i - len(x)]
        for i in range(len(y)):
            held[i] = y[i]

from ..core import Component, Floats, Number, Site
from ..core.draws import normal


class Noise(Component):
    """Adds white Gaussian noise to a signal, fresh at each sample."""

    title = "Noise"
    keywords = "gaussian random corrupt channel"
    equation = r"y_i = x_i + \sigma g_i"
    passes_errors = True
    draws = True

    sd = Number(0.1, "σ: the standard deviation, the root of the variance.", slider=(0, 2), least=0)

    def is_random(self, site: Site) -> bool:
        return self.sd > 0

    @staticmethod
    def forward(x: Floats, y: Floats, sd: float, stream: int, n: int) -> None:
        for i in range(len(y)):
            y[i] = x[i] + sd * normal(stream, n, i) if sd > 0.0 else x[i]

"""Sources that compute each sample from its number."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ..core import Array, BoardError, Choice, Component, Floats, Integer, Number, Plan, Port, Site
from ..core.draws import normal
from ..core.kernels import Stage, helper
from ..core.linear_algebra import cosine_basis

MAX_CLOUD_AXES = 2_000


class Generator(Component):
    category = "Sources"
    inputs: ClassVar[tuple[Port, ...]] = ()


@helper
def _turn(y: Floats, degrees: float) -> None:
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    y[0], y[1] = cosine * y[0] - sine * y[1], sine * y[0] + cosine * y[1]


class Cloud(Generator):
    """A cloud of Gaussian points, stretched along its axes, turned and shifted."""

    title = "Gaussian cloud"
    keywords = "random normal points data drifting turning"
    equation = r"x = m + \sum_k \sigma_k g_k e_k"
    draws = True

    axes = Array(1, "σ: the standard deviation along each axis.", default=[1.0, 0.3])
    angle = Number(45.0, "Degrees by which the first two coordinates are turned.", slider=(0, 180))
    mean = Array(1, "m: the centre. Empty: the origin.")
    points = Integer(
        500, "The points that it cycles through.", slider=(0, 5000), most=10**9, zero_means="fresh"
    )
    drift = Number(0.0, "Degrees that it turns at each sample.", slider=(-0.2, 0.2))
    basis = Choice(
        ("coordinates", "cosines"),
        "The axes before turning: the coordinate axes, or sampled cosines.",
        advanced=True,
    )

    def check(self) -> None:
        if not 1 <= len(self.axes) <= MAX_CLOUD_AXES:
            raise BoardError(f"axes: give from 1 to {MAX_CLOUD_AXES:,} standard deviations")

    @property
    def stationary(self) -> bool:
        return self.drift == 0

    def sizes(self, site: Site) -> Mapping[str, int]:
        return {"output": len(self.axes)}

    def problem(self, site: Site) -> str:
        if self.mean.size not in (0, self.axes.size):
            return f"mean: give {self.axes.size} numbers, one for each axis, or none."
        return ""

    def epoch(self, site: Site) -> int | None:
        return self.points or None

    def is_random(self, site: Site) -> bool:
        return not self.points

    def tables(self, site: Site) -> Mapping[str, NDArray[Any]]:
        size = len(self.axes)
        basis = cosine_basis(size) if self.basis == "cosines" else np.eye(size)
        centre = self.mean if self.mean.size else np.zeros(size)
        return {"directions": self.axes[:, None] * basis, "centre": centre}

    def plan(self, plan: Plan) -> None:
        plan.step(Stage.FORWARD, self.forward, diagonal=self.basis == "coordinates")

    @staticmethod
    def forward(
        y: Floats,
        directions: Floats,
        diagonal: int,
        centre: Floats,
        angle: float,
        drift: float,
        points: int,
        stream: int,
        n: int,
    ) -> None:
        point = n % points if points else n
        for j in range(len(y)):
            y[j] = 0.0
        for k in range(len(y)):
            draw = normal(stream, point, k)
            if diagonal:
                y[k] += draw * directions[k, k]
            else:
                for j in range(len(y)):
                    y[j] += draw * directions[k, j]
        if len(y) > 1:
            _turn(y, angle + drift * n)
        for j in range(len(y)):
            y[j] += centre[j]


class Ellipse(Generator):
    """A point that goes round an ellipse."""

    title = "Ellipse"
    keywords = "circle orbit points data"
    equation = r"x = (a \cos t, \; b \sin t)"

    a = Number(1.0, "Half its length.", slider=(0, 2))
    b = Number(0.4, "Half its width.", slider=(0, 2))
    angle = Number(0.0, "Degrees by which it is turned.", slider=(0, 180))
    points = Integer(100, "The samples in one lap.", slider=(3, 500), least=1, most=10**9)

    def sizes(self, site: Site) -> Mapping[str, int]:
        return {"output": 2}

    def epoch(self, site: Site) -> int:
        return self.points

    @staticmethod
    def forward(y: Floats, a: float, b: float, angle: float, points: int, n: int) -> None:
        t = 2.0 * np.pi * (n % points) / points
        y[0], y[1] = a * np.cos(t), b * np.sin(t)
        _turn(y, angle)


def wave(
    y: Floats, kind: int, periods: Floats, amplitude: float, offset: float, stream: int, n: int
) -> None:
    for i in range(len(y)):
        place = n % periods[i]
        turn = place / periods[i]
        if kind == 0:
            value = np.sin(2.0 * np.pi * turn)
        elif kind == 1:
            value = 1.0 if turn < 0.5 else -1.0
        elif kind == 2:
            value = 1.0 - 4.0 * abs((turn + 0.25) % 1.0 - 0.5)
        elif kind == 3:
            value = 2.0 * turn - 1.0
        elif kind == 4:
            value = 1.0 if place < 1.0 else 0.0
        elif kind == 5:
            value = 1.0
        else:
            value = normal(stream, n, i)
        y[i] = offset + amplitude * value


class Waveform(Generator):
    """A signal generator, with one channel for each period."""

    title = "Waveform"
    keywords = "sine square triangle sawtooth pulse constant noise function generator"
    equation = r"x_i = c + A \, f(n / T_i)"
    draws = True

    shape = Choice(
        ("sine", "square", "triangle", "sawtooth", "pulse", "constant", "noise"), "f: the wave."
    )
    periods = Array(1, "T: the samples in one cycle, for each channel.", default=[20.0])
    amplitude = Number(1.0, "A: the peak, or the noise's standard deviation.", slider=(0, 4))
    offset = Number(0.0, "c: added to every sample.", slider=(-2, 2))

    def check(self) -> None:
        if not self.periods.size or self.periods.min() <= 0 or self.periods.max() > 1e15:
            raise BoardError("periods: give at least one, each above 0 and below 1e15")

    def sizes(self, site: Site) -> Mapping[str, int]:
        return {"output": len(self.periods)}

    def epoch(self, site: Site) -> int:
        return int(np.ceil(self.periods.max()))

    def is_random(self, site: Site) -> bool:
        return self.shape == "noise" or bool((self.epoch(site) % self.periods).any())

    def plan(self, plan: Plan) -> None:
        plan.step(Stage.FORWARD, wave, kind=Waveform.shape.options.index(self.shape))

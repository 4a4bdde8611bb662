import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Integer, Plan, Ref, Site, Stage
from ..core.draws import uniform
from .full import FullSynapse

MAX_PAIRS = 10**9  # of an input and an output; choosing the connections draws a lot for each


def gather(w: Floats, sources: NDArray[np.uint64], x: Floats, y: Floats) -> None:
    for i in range(w.shape[0]):
        total = 0.0
        for c in range(w.shape[1]):
            total += w[i, c] * x[sources[i, c]]
        y[i] = total


def scatter(w: Floats, sources: NDArray[np.uint64], error: Floats, input_error: Floats) -> None:
    for j in range(len(input_error)):
        input_error[j] = 0.0
    for i in range(w.shape[0]):
        for c in range(w.shape[1]):
            input_error[sources[i, c]] += error[i] * w[i, c]


@functools.lru_cache(maxsize=8)
def _choose_sources(stream: int, outputs: int, inputs: int, count: int) -> NDArray[np.uint64]:
    columns = np.arange(inputs, dtype=np.uint64)
    sources = np.empty((outputs, count), dtype=np.uint64)
    for i in range(outputs):
        lots = uniform(stream ^ 1, np.array([i], dtype=np.uint64), columns)
        sources[i] = np.sort(np.argpartition(lots, count - 1)[:count])
    return sources


def _spread_out(sources: NDArray[np.uint64], inputs: int, stored: Floats) -> Floats:
    weights = np.zeros((*stored.shape[:-1], inputs))
    weights[..., np.arange(len(sources))[:, None], sources] = stored
    return weights


class ArbitrarySynapse(FullSynapse):
    """A FullSynapse in which each output hears only a few inputs, chosen at random. A sample's
    time follows the connections; the weights that do not exist read as 0.
    """

    title = "Sparse"
    keywords = "arbitrary sparse random connections LMS"
    dense = False

    connections = Integer(
        10, "The inputs that each output hears.", slider=(1, 200), least=1, initial=True
    )

    def problem(self, site: Site) -> str:
        outputs, inputs = self.shape(site)
        if outputs * inputs > MAX_PAIRS:
            return f"Its inputs times its outputs can be {MAX_PAIRS:,} at most. Use fewer."
        return super().problem(site)

    def state_shapes(self, site: Site) -> Mapping[str, tuple[int, ...]]:
        outputs, inputs = self.shape(site)
        return {"weights": (outputs, min(self.connections, inputs))}

    def tables(self, site: Site) -> Mapping[str, NDArray[Any]]:
        count = self.state_shapes(site)["weights"][1]
        return {"sources": _choose_sources(site.stream, *self.shape(site), count)}

    def stored(self, site: Site, weights: Floats) -> Floats:
        return np.take_along_axis(weights, self.tables(site)["sources"].astype(np.intp), axis=1)

    def terms(self, plan: Plan) -> dict[str, Ref]:
        return super().terms(plan) | {"w": plan.ref("weights:state")}

    def learning_options(self, plan: Plan) -> dict[str, Any]:
        return {"sparse": True}

    def plan_output(self, plan: Plan, w: Ref) -> None:
        sources, inputs = self.tables(plan.site)["sources"], plan.site.sizes["input"]
        plan.alias("weights", w, functools.partial(_spread_out, sources, inputs))
        plan.step(Stage.FORWARD, gather, w=w)

    def plan_backward(self, plan: Plan, w: Ref, input_error: Ref) -> None:
        plan.step(Stage.BACKWARD, scatter, w=w)

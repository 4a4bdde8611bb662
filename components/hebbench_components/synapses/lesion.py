from collections.abc import Mapping

from ..core import INPUT, Floats, Integer, Plan, Site, Stage
from ..core.draws import shuffled
from ..core.matrix_kernels import multiply
from .base import BORROWED, Adaptive


def damage(source: Floats, w: Floats, count: int, hold: int, stream: int, n: int) -> None:
    rows, columns = w.shape
    for i in range(rows):
        for j in range(columns):
            w[i, j] = source[i, j]
    for k in range(min(count, rows * columns)):
        place = shuffled(stream, n // hold, k, rows * columns)
        w[place // columns, place % columns] = 0.0


class LesionSynapse(Adaptive):
    """Applies a damaged copy of another synapse's weights, with some of them zeroed at random.
    It shows how well a network survives damage, and leaves the owner whole.
    """

    title = "Lesion"
    keywords = "damage robustness graceful degradation zero random weights fault tolerance"
    equation = r"y_i = \sum_j m_{ij} w_{ij} x_j, \quad m_{ij} \in \{0, 1\}"
    inputs = (INPUT, BORROWED)
    signals = ("weights",)
    passes_errors = False
    draws = True

    # Plain values in place of the settings of learning, so that neither is offered.
    frozen, step_size = True, 0.0

    count = Integer(10, "How many weights to zero.", slider=(0, 100))
    hold = Integer(
        1, "Choose them anew after this many samples.", slider=(1, 100), least=1, most=10**15
    )

    def state_shapes(self, site: Site) -> Mapping[str, tuple[int, ...]]:
        return {"copy": (site.sizes["output"], site.sizes["input"])}

    def plan(self, plan: Plan) -> None:
        (owner,) = plan.senders("weights")
        w = plan.ref("copy")
        plan.alias("weights", w)
        plan.step(Stage.FORWARD, damage, source=owner.ref("weights"), w=w)
        plan.step(Stage.FORWARD, multiply, w=w)

from ..core import Number
from .base import Synapse


class FullSynapse(Synapse):
    """Descends the cost of the L2Criterion downstream: LMS when it feeds the criterion through
    a linear axon, backpropagation through any stack of layers. Frozen, it is a fixed matrix.
    """

    title = "Full"
    keywords = "LMS delta rule widrow hoff backpropagation supervised perceptron OLAM matrix"
    formula = "eta * delta * x"

    momentum = Number(0.0, Synapse.momentum.help, slider=Synapse.momentum.slider)

"""Rules that find principal components."""

from ..core import INPUT, Choice, Plan, Port, Ref
from .base import STEP_SIZE, Synapse


class OjaSynapse(Synapse):
    """Hebb's rule with a forgetting term. One output finds the principal axis at unit length;
    several find the subspace of the leading axes.
    """

    title = "Oja"
    keywords = "pca principal component maximum eigenfilter subspace"
    formula = "eta * y * (x - x_hat)"


class SangerSynapse(Synapse):
    """Each output learns from what the ones before it leave over, so the rows become the
    principal axes in order.
    """

    title = "Sanger"
    keywords = "pca principal components generalised hebbian algorithm GHA deflation"
    formula = "eta * y * (x - x_hat_upto)"


class ApexSynapse(Synapse):
    """Oja's rule for each row on its own, which is the forward half of APEX. Follow it with a
    LateralSynapse and wire that one's output back to `feedback`; alone, every row finds the
    first axis.
    """

    title = "APEX"
    keywords = "adaptive principal component extraction local independent oja"
    inputs = (
        INPUT,
        Port("feedback", "The outputs after lateral inhibition.", late=True),
        STEP_SIZE,
    )
    formula = "eta * y * (x - y * w)"

    def terms(self, plan: Plan) -> dict[str, Ref]:
        output = "feedback" if "feedback" in plan.site.wired else "output"
        return super().terms(plan) | {"y": plan.ref(output)}


class WhiteningSynapse(Synapse):
    """The rule of Silva and Almeida: it makes the outputs uncorrelated, each of power 1."""

    title = "Whitening"
    keywords = "silva almeida decorrelate sphering"
    same_size = ("input", "output")
    formula = "eta * (w - y * x_hat)"

    start = Choice(
        Synapse.start.options, Synapse.start.help, default="identity", initial=True, advanced=True
    )

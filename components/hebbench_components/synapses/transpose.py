from ..core import INPUT, Flag, Floats, Plan, Site, Stage
from ..core.learning import Learning
from ..core.matrix_kernels import multiply, multiply_transposed
from ..core.rule_kernels import rule_kernel
from ..core.rules import parse_rule
from .base import BORROWED, NO_ERRORS, STEP_SIZE, Adaptive
from .full import FullSynapse


def _transposed(weights: Floats) -> Floats:
    return weights.swapaxes(-1, -2)


class TransposeSynapse(Adaptive):
    """Applies the transpose of another synapse's weights, which rebuilds that synapse's input
    from its output. It owns no weights: unfrozen, it adds its LMS change to its owner's.
    """

    title = "Transpose"
    keywords = "tied weights decoder reconstruct rebuild autoassociator autoencoder"
    equation = "y = W^T x"
    transposes = True
    inputs = (INPUT, BORROWED, STEP_SIZE)

    frozen = Flag(True, "Only apply the weights. Unfrozen, it learns from an L2Criterion too.")

    @property
    def needs_errors(self) -> bool:
        return True

    def problem(self, site: Site) -> str:
        return "" if self.frozen or site.supervised else NO_ERRORS

    def plan(self, plan: Plan) -> None:
        (owner,) = plan.senders("weights")
        w, error = owner.ref("weights"), plan.ref("error")
        self.plan_step_size(plan)
        plan.alias("weights", w, _transposed)
        plan.step(Stage.FORWARD, multiply_transposed, w=w)
        if plan.passes_errors_on():
            input_error = plan.signal("input_error", plan.site.sizes["input"])
            plan.step(Stage.BACKWARD, multiply, w=w, x=error, y=input_error)
        if self.learns(plan) and not owner.component.value("frozen"):
            # Exchanging x and delta transposes the change, into the owner's layout.
            terms = {"w": w, "eta": plan.ref("step_size"), "x": error, "delta": plan.ref("input")}
            rule, sizes = parse_rule(FullSynapse.formula), plan.site.sizes
            plan.describe(Learning(rule, terms, (sizes["input"], sizes["output"]), shared=True))
            kernel = rule_kernel(rule, into_change=True)
            plan.step(Stage.UPDATE, kernel, change=owner.ref("change"), **terms)

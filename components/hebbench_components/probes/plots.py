"""Probes that plot."""

from ..core import Choice, Flag, Integer, Number, Text, Texts
from ..core.limits import MAX_SAMPLES
from .base import DESIRED, SIGNALS, MultipleProbe, Range, Shown, ShownList, SingleProbe

MOST_WINDOW = 10**6


class Scope(MultipleProbe):
    """Plots signals against time: the whole run, or the last few samples."""

    title = "Scope"
    keywords = "megascope oscilloscope plot trace learning curve"

    window = Integer(
        0,
        "How many of the latest samples to show.",
        slider=(0, 2000),
        most=MOST_WINDOW,
        zero_means="the whole run",
    )
    log = Flag(False, "Plot magnitudes on a logarithmic axis.")
    smoothing = Integer(
        0,
        "Average over this many samples, as a learning curve does.",
        slider=(0, 2000),
        most=MAX_SAMPLES,
        zero_means="none",
    )
    levels = ShownList("Reference lines, each with an optional name: λ1 = eigenvalue(oja, 1).")
    theory = Choice(
        ("none", "angles", "norm", "variance", "modes", "lyapunov", "reconstruction"),
        "Plot this measure of the wired synapse, with what theory predicts, in place of the wire.",
    )
    averaged = Flag(True, "Draw the averaged dynamics beside the modes and the Lyapunov function.")
    axis_label = Text("", "The words on the vertical axis. Empty: made from what is shown.")
    range = Range("The vertical axis as [low, high]. Empty: it follows the signals.")

    @property
    def needs_wire(self) -> bool:
        return super().needs_wire and self.theory == "none"


class ScatterPlot(SingleProbe):
    """Shows data as points and each row of weights as an arrow, with the trail of its tip.

    Wired to a synapse's weights or output, it shows that synapse's input too.
    """

    title = "Scatter plot"
    keywords = "points cloud weight vector trajectory projection eigenvectors flow field"
    inputs = (SIGNALS,)

    expression = Shown("", "Plot this as the points: a vector such as input - rebuilt, or rows.")
    vectors = ShownList("More arrows, each with an optional name: mean = [2, -2].")
    window = Integer(
        0,
        "Plot only this many of the latest samples.",
        slider=(0, 2000),
        most=MOST_WINDOW,
        zero_means="all the data",
    )
    points = Flag(True, "Draw the data.")
    trail = Flag(True, "Draw the path that each arrow's tip has taken.")
    current = Flag(True, "Ring the sample just played.")
    projections = Flag(False, "Draw each input's projection onto the first arrow.")
    eigenvectors = Flag(False, "Draw the input's eigenvectors, scaled by their eigenvalues.")
    unit_circle = Flag(False, "Draw the circle of weights of length 1.")
    contours = Flag(False, "Draw contours of the output power wᵀRw.")
    flow = Flag(False, "Draw the rule's averaged flow field.")
    averaged_path = Flag(False, "Draw the path of the averaged rule from the same start.")
    update_arrows = Flag(False, "Draw each term of this sample's update at the arrow's tip.")
    plane = Choice(
        ("coordinates", "principal"),
        "Plot two of the signal's own coordinates, or two of its principal components.",
    )
    horizontal = Integer(1, "The coordinate or component across, from 1.", slider=(1, 10), least=1)
    vertical = Integer(2, "The coordinate or component upwards, from 1.", slider=(1, 10), least=1)
    axis_labels = Texts("The words across and upwards. Empty: made from what is shown.")
    reach = Number(
        0.0, "Show at least this far from the origin, and hold it. 0: fit.", slider=(0, 10), least=0
    )


class BarChart(MultipleProbe):
    """Shows each entry of a signal as a bar, with its target if there is one."""

    title = "Bar chart"
    keywords = "bars outputs targets histogram"
    inputs = (SIGNALS, DESIRED)

    targets = Shown("", "The targets as an expression, in place of a wire to the desired port.")
    levels = ShownList("Reference lines, each with an optional name: threshold = 0.5.")
    names = Texts("A name for each bar. Empty: the source's, or numbers.")
    axis_label = Text("", "The words on the vertical axis.")
    range = Range("The vertical axis as [low, high]. Empty: it follows the signals.")

"""Probes that show every entry of a signal."""

from ..core import Choice, Flag, Integer, Number, Probe, Texts
from .base import DESIRED, SIGNALS, MultipleProbe, Range, Shown, SingleProbe
from .plots import MOST_WINDOW


def _decimals() -> Integer:
    return Integer(3, "The digits after the decimal point.", slider=(0, 8), most=12)


class MatrixViewer(SingleProbe):
    """Shows a signal's numbers in a table."""

    title = "Matrix viewer"
    keywords = "table numbers values"

    decimals = _decimals()


class MatrixEditor(MatrixViewer):
    """Shows weights in a table, to be typed over or zeroed while the board runs."""

    title = "Matrix editor"
    keywords = "table type weights zero damage lesion"


class Hinton(SingleProbe):
    """Shows each number as a square: its area is the size, its colour the sign."""

    title = "Hinton diagram"
    keywords = "weights squares"

    largest = Number(
        0.0, "The size that fills a cell. 0: the largest entry.", slider=(0, 2), least=0
    )


class ImageViewer(MultipleProbe):
    """Shows a signal as a picture, or each row of the weights as one."""

    title = "Image viewer"
    keywords = "picture pixels faces digits eigenimages paint"

    rows = Integer(0, "A picture's height in pixels.", slider=(0, 64), zero_means="as the source")
    columns = Integer(0, "A picture's width in pixels.", slider=(0, 64), zero_means="as the source")
    add_mean = Flag(False, "Add back the mean picture that the source took away.")
    colours = Choice(
        ("auto", "grey", "ink", "signed"),
        "Grey shows high values light, ink shows them dark, signed gives each sign a colour.",
    )
    range = Range("The values at the two ends of the colour scale. Empty: automatic.")


class ConfusionMatrix(SingleProbe):
    """Counts which output was largest against which should have been, and gives the accuracy."""

    title = "Confusion matrix"
    keywords = "classification accuracy classes errors"
    inputs = (*Probe.inputs, DESIRED)

    targets = Shown("", "The targets as an expression. Empty: the desired wire, or the source's.")
    window = Integer(
        0,
        "How many of the latest samples to count.",
        slider=(0, 5000),
        most=MOST_WINDOW,
        zero_means="one epoch",
    )
    names = Texts("A name for each class. Empty: the source's, or numbers.")


class NumberDisplay(MultipleProbe):
    """Shows a number in large type, or reads a signal as digits or as a class."""

    title = "Number display"
    keywords = "readout value digits bits code price"
    inputs = (SIGNALS, DESIRED)

    format = Choice(
        ("number", "digits", "class"),
        "Digits reads each 4 entries as bits (1 above 0.5); class names the largest entry.",
    )
    decimals = _decimals()
    targets = Shown("", "What it should read, as an expression, in place of a desired wire.")

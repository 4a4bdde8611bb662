"""Probes that show every entry of one signal."""

from ..core import Probe


class MatrixViewer(Probe):
    """Shows a signal's numbers in a table."""

    title = "Matrix viewer"


class Hinton(Probe):
    """Shows each number as a square: its area is the size, its colour the sign."""

    title = "Hinton diagram"

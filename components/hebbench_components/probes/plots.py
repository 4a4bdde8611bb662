"""Probes that plot. The window draws them; here are only their settings."""

from ..core import Port, Probe

SIGNALS = Port(
    "input", "Any signals: outputs, weights, a step size.", "Wire a signal into it.", True
)


class Scope(Probe):
    """Plots signals against time."""

    title = "Scope"
    keywords = "megascope oscilloscope plot trace learning curve"
    inputs = (SIGNALS,)


class ScatterPlot(Probe):
    """Shows data as points and weights as arrows, with the trail of each arrow's tip."""

    title = "Scatter plot"
    keywords = "points cloud weight vector trajectory projection"
    inputs = (SIGNALS,)

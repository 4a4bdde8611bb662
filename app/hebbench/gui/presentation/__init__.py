"""Presentation mode: lessons' controls and probes alone, full screen, one board after another."""

from .plan import PlanDialog
from .show import Presentation, present

__all__ = ["PlanDialog", "Presentation", "present"]

"""Many runs at once: ensembles, sweeps and races."""

from .panel import ExperimentsPanel

__all__ = ["ExperimentsPanel"]

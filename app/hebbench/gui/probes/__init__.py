"""The probes' tiles."""

from .grid import ProbeGrid

__all__ = ["ProbeGrid"]

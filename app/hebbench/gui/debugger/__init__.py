"""Why did the weights do that? The timeline, the worked update, breakpoints and watches."""

from .panel import DebugPanel
from .timeline import Timeline, go_to_runaway

__all__ = ["DebugPanel", "Timeline", "go_to_runaway"]

"""What `import hebbench` offers."""

from hebbench.engine.simulation import Simulation
from hebbench.experiments.claims import check
from hebbench.experiments.sweeps import sweep
from hebbench.launching import diagram_svg, show
from hebbench.model.board import Breadboard
from hebbench.model.examples import example, examples
from hebbench.model.files import load
from hebbench_components.core import BoardError, Diverged

Breadboard.draw_diagram = staticmethod(diagram_svg)

__all__ = [
    "BoardError",
    "Breadboard",
    "Diverged",
    "Simulation",
    "check",
    "example",
    "examples",
    "load",
    "show",
    "sweep",
]

"""hebbench: a block-diagram simulator for Hebbian learning and PCA. This import loads no Qt."""

from hebbench.engine.simulation import Simulation
from hebbench.model.board import Breadboard
from hebbench.model.examples import example, examples
from hebbench.model.files import load
from hebbench_components.core import BoardError, Diverged

__all__ = ["BoardError", "Breadboard", "Diverged", "Simulation", "example", "examples", "load"]

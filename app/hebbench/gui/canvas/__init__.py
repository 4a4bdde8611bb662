"""The diagram's editor and its palette."""

from .canvas import Canvas
from .export import diagram_svg, draw_gradually
from .palette import Palette

__all__ = ["Canvas", "Palette", "diagram_svg", "draw_gradually"]

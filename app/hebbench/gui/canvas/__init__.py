"""The diagram's editor and its palette."""

from .canvas import Canvas
from .export import diagram_svg
from .icons import block_icon
from .palette import Palette

__all__ = ["Canvas", "Palette", "block_icon", "diagram_svg"]

"""The panels beside the canvas, the gallery of lessons, and bringing in a user's data."""

from .gallery import Gallery
from .importing import add_commands
from .inspector import Inspector
from .lesson_pane import LessonPane

__all__ = ["Gallery", "Inspector", "LessonPane", "add_commands"]

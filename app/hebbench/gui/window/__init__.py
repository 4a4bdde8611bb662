"""The main window, and what belongs to it alone: files, transport, messages and menus."""

from .window import Window

__all__ = ["Window"]

"""Users' text stays text: Qt would read `<b>x</b>` as markup and `&x` as a shortcut."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that never reads markup. `role` is one of the theme's."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


def tooltip(text: str) -> str:
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def plain(help: str) -> str:
    """Our own help, without the backticks that mark names for the manual."""
    return help.replace("`", "")


def caption(text: str) -> str:
    """For a button, a tab or a menu entry."""
    return text.replace("&", "&&")

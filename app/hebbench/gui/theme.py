"""Colours, type and icons. Light and dark follow the system unless one is chosen."""

import functools
from dataclasses import dataclass, replace

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

import hebbench_resources
from hebbench.model.board import Breadboard

from . import styling


@dataclass(frozen=True)
class Theme:
    """Colours as "#rrggbb". `scale` enlarges type and lines for a projector."""

    dark: bool
    window: str  # behind panels
    surface: str  # cards, plots, blocks, fields
    canvas: str
    border: str
    grid: str
    text: str
    muted: str
    accent: str
    on_accent: str
    good: str
    warning: str
    bad: str
    positive: str  # signed values, as in a Hinton diagram
    negative: str
    series: tuple[str, ...]  # after Okabe and Ito: told apart with any colour blindness
    scale: float = 1.0

    def colour(self, index: int) -> str:
        return self.series[index % len(self.series)]


LIGHT = Theme(
    dark=False,
    window="#eef1f5",
    surface="#ffffff",
    canvas="#f8f9fb",
    border="#cfd6df",
    grid="#e6eaef",
    text="#1b2430",
    muted="#5b6776",
    accent="#0b63c5",
    on_accent="#ffffff",
    good="#00795a",
    warning="#a85f00",
    bad="#c22f2f",
    positive="#0072b2",
    negative="#d55e00",
    series=("#0072b2", "#d55e00", "#009e73", "#b8589a", "#c98a00", "#3a9fd8", "#6b5bb5", "#59636e"),
)
DARK = Theme(
    dark=True,
    window="#171b21",
    surface="#232933",
    canvas="#1c2129",
    border="#3a4350",
    grid="#2f3743",
    text="#e6eaf0",
    muted="#9ba7b6",
    accent="#5aa7f7",
    on_accent="#0c1622",
    good="#3fcf9f",
    warning="#f0b040",
    bad="#ff7b72",
    positive="#56b4e9",
    negative="#f28e3c",
    series=("#56b4e9", "#f28e3c", "#2fc79b", "#e08fc0", "#f0d84a", "#8fa2ff", "#b9a0f5", "#b4bdc8"),
)


class _Themes(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.current = LIGHT
        self.choice = "system"
        self.base_points = 0.0


_themes = _Themes()
changed = _themes.changed


def current() -> Theme:
    return _themes.current


def choice() -> str:
    return _themes.choice


def apply(choice: str | None = None, scale: float | None = None) -> None:
    """Dress the application: `choice` is "system", "light" or "dark"."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    hints = QGuiApplication.styleHints()
    is_first = not _themes.base_points
    if is_first:
        _themes.base_points = max(application.font().pointSizeF(), 9.0)
        styling.install(application)
        hints.colorSchemeChanged.connect(lambda _: apply())
    _themes.choice = choice or _themes.choice
    system = "dark" if hints.colorScheme() == Qt.ColorScheme.Dark else "light"
    dark = (system if _themes.choice == "system" else _themes.choice) == "dark"
    theme = replace(DARK if dark else LIGHT, scale=scale or _themes.current.scale)
    if is_first or theme != _themes.current:
        _themes.current = theme
        styling.restyle(application, vars(theme), _themes.base_points * theme.scale)
        changed.emit()


def probe_colour(board: Breadboard, key: str) -> str:
    """The colour that a probe's tile and its block share."""
    keys = list(board.probes)
    return current().colour(keys.index(key) if key in keys else 0)


def icon(name: str, colour: str = "") -> QIcon:
    """A Lucide icon from the resources, in the text's colour unless another is given."""
    return _icon(name, colour or current().text)


@functools.cache
def _icon(name: str, colour: str) -> QIcon:
    drawing = hebbench_resources.icon(name).replace("currentColor", colour)
    pixmap = QPixmap(96, 96)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return QIcon(pixmap)

"""Colours, type and icons. Light and dark follow the system unless one is chosen."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

import hebbench_resources
from hebbench.model.board import Breadboard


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
    if not _themes.base_points:
        _themes.base_points = max(application.font().pointSizeF(), 9.0)
        application.setStyle("Fusion")
        hints.colorSchemeChanged.connect(lambda _: apply())
    _themes.choice = choice or _themes.choice
    system = "dark" if hints.colorScheme() == Qt.ColorScheme.Dark else "light"
    dark = (system if _themes.choice == "system" else _themes.choice) == "dark"
    theme = replace(DARK if dark else LIGHT, scale=scale or _themes.current.scale)
    if theme == _themes.current and application.styleSheet():
        return
    _themes.current = theme
    font = application.font()
    font.setPointSizeF(_themes.base_points * theme.scale)
    application.setFont(font)
    application.setPalette(_palette(theme))
    tick = (Path(hebbench_resources.__file__).parent / "icons" / "check.svg").as_posix()
    style = _STYLE + _DARK_STYLE * theme.dark
    # Going straight from one sheet to another, Qt restyles each widget once for every ancestor.
    application.setStyleSheet("")
    application.setStyleSheet(style.format(**vars(theme), tick=tick))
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


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.surface), QColor(theme.window)), QPalette.ColorRole
    colours = {
        theme.surface: (role.Base, role.Button, role.ToolTipBase),
        theme.canvas: (role.AlternateBase,),
        theme.text: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        theme.muted: (role.PlaceholderText,),
        theme.border: (role.Mid,),
        theme.accent: (role.Highlight, role.Link, role.Accent),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    palette.setColor(role.HighlightedText, QColor(theme.on_accent))
    faint = QColor(theme.muted)
    faint.setAlpha(150)
    for each in colours[theme.text]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, faint)
    return palette


# Widgets opt in with setProperty("role", ...): labels "muted", "heading", "warning", "bad" or
# "good"; a button "primary"; a frame "card".
_STYLE = """
QToolTip {{ color: {text}; background: {surface}; border: 1px solid {border}; padding: 4px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QSplitter::handle {{ background: {window}; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="warning"] {{ color: {warning}; }}
QLabel[role="bad"] {{ color: {bad}; }}
QLabel[role="good"] {{ color: {good}; }}
QFrame[role="card"] {{ background: {surface}; border: 1px solid {border}; border-radius: 6px; }}
QPushButton {{
    background: {surface}; border: 1px solid {border}; border-radius: 5px; padding: 4px 10px;
}}
QPushButton:hover, QPushButton:focus {{ border-color: {accent}; }}
QPushButton:pressed {{ background: {grid}; }}
QPushButton:checked, QPushButton[role="primary"] {{
    background: {accent}; border-color: {accent}; color: {on_accent};
}}
QPushButton:disabled {{ background: {window}; border-color: {border}; color: {muted}; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {border}; }}
QTabBar::tab {{
    background: transparent; color: {muted}; padding: 5px 11px;
    border-bottom: 2px solid transparent;
}}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:hover {{ color: {text}; }}
QScrollArea {{ border: none; }}
QScrollBar:vertical {{ background: transparent; width: 10px; }}
QScrollBar:horizontal {{ background: transparent; height: 10px; }}
QScrollBar::handle {{
    background: {border}; border-radius: 3px; margin: 2px; min-width: 6px; min-height: 6px;
}}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
"""
# Fusion's own boxes and dots all but vanish on a dark page.
_DARK_STYLE = """
QCheckBox::indicator, QRadioButton::indicator, QTableView::indicator {{
    width: 12px; height: 12px; border: 1px solid {muted}; border-radius: 2px; background: {surface};
}}
QRadioButton::indicator {{ border-radius: 7px; }}
QCheckBox::indicator:checked, QTableView::indicator:checked {{ image: url("{tick}"); }}
QCheckBox::indicator:checked, QRadioButton::indicator:checked, QTableView::indicator:checked {{
    background: {accent}; border-color: {accent};
}}
QCheckBox::indicator:focus, QRadioButton::indicator:focus {{ border-color: {text}; }}
"""

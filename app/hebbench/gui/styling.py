"""How Qt's own widgets take a theme.

The style sheet is set once and names only the palette's colours: setting another would make Qt
restyle every widget twice, and hold the window.
"""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

import hebbench_resources

Role = QPalette.ColorRole

# Each of a theme's colours: its name in a style sheet, and the roles that hold it.
# The last three borrow roles that no widget here would use.
_ROLES = {
    "window": ("window", [Role.Window]),
    "surface": ("base", [Role.Base, Role.Button, Role.ToolTipBase]),
    "canvas": ("alternate-base", [Role.AlternateBase]),
    "border": ("mid", [Role.Mid]),
    "grid": ("midlight", [Role.Midlight]),
    "text": ("text", [Role.WindowText, Role.Text, Role.ButtonText]),
    "muted": ("placeholder-text", [Role.PlaceholderText]),
    "accent": ("highlight", [Role.Highlight, Role.Link, Role.Accent]),
    "on_accent": ("highlighted-text", [Role.HighlightedText]),
    "good": ("link-visited", [Role.LinkVisited]),
    "warning": ("tooltip-text", [Role.ToolTipText]),
    "bad": ("bright-text", [Role.BrightText]),
}


def sheet(rules: str, **others: str) -> str:
    """A style sheet that follows the theme, from rules with its colours in braces."""
    return rules.format(
        **{name: f"palette({role})" for name, (role, _) in _ROLES.items()}, **others
    )


def install(application: QApplication) -> None:
    application.setStyle("Fusion")
    tick = Path(hebbench_resources.__file__).parent / "icons" / "check.svg"
    application.setStyleSheet(sheet(_STYLE, tick=tick.as_posix()))


def restyle(application: QApplication, colours: Mapping[str, str], points: float) -> None:
    font = application.font()
    font.setPointSizeF(points)
    application.setFont(font)
    application.setPalette(_palette(colours))
    for window in application.topLevelWidgets():
        if not window.parent():
            # Parents first, since a child may inherit their font.
            for widget in (window, *window.findChildren(QWidget)):
                _repolish(widget)


def set_role(widget: QWidget, role: str) -> None:
    """Give a widget that may be showing another of the style sheet's roles."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        _repolish(widget)


def _repolish(widget: QWidget) -> None:
    style = widget.style()
    style.unpolish(widget)
    style.polish(widget)


def _palette(colours: Mapping[str, str]) -> QPalette:
    palette = QPalette(QColor(colours["surface"]), QColor(colours["window"]))
    for name, (_, roles) in _ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(colours[name]))
    faint = QColor(colours["muted"])
    faint.setAlpha(150)
    for role in _ROLES["text"][1]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, faint)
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
Transport {{ background: {surface}; border-top: 1px solid {border}; }}
Toast {{ background: {text}; color: {surface}; border-radius: 6px; padding: 8px 14px; }}
QPushButton {{
    background: {surface}; border: 1px solid {border}; border-radius: 5px; padding: 4px 10px;
}}
QPushButton:hover, QPushButton:focus {{ border-color: {accent}; }}
QPushButton:pressed {{ background: {grid}; }}
QPushButton:checked, QPushButton[role="primary"] {{
    background: {accent}; border-color: {accent}; color: {on_accent};
}}
QPushButton:disabled {{ background: {window}; border-color: {border}; color: {muted}; }}
Tile > QToolButton {{ border: 1px solid transparent; border-radius: 4px; background: transparent; }}
Tile > QToolButton:hover, Tile > QToolButton:focus {{ border-color: {border}; background: {grid}; }}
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
/* Fusion's own boxes and dots all but vanish on a dark page. */
QCheckBox::indicator, QRadioButton::indicator, QTableView::indicator {{
    width: 12px; height: 12px; border: 1px solid {muted}; border-radius: 2px; background: {surface};
}}
QRadioButton::indicator {{ border-radius: 7px; }}
QRadioButton::indicator:checked {{ background: {accent}; border-color: {accent}; }}
QCheckBox::indicator:checked, QTableView::indicator:checked {{
    image: url("{tick}"); background: #9ccafa; border-color: {accent}; /* the tick is black */
}}
QCheckBox::indicator:focus, QRadioButton::indicator:focus {{ border-color: {text}; }}
"""

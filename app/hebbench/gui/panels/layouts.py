"""The pieces that a narrow side panel is laid out with."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QFont
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from .. import styling, theme
from ..session import Session
from ..text import caption, label, tooltip

Part = QWidget | QLayout | None  # None is a stretch
_GAP = 5


def _fill(box: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> None:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)


def column(*parts: Part, spacing: int = 6, margin: int = 0) -> QVBoxLayout:
    _fill(box := QVBoxLayout(), parts, spacing, margin)
    return box


def row(*parts: Part, spacing: int = 6, margin: int = 0) -> QHBoxLayout:
    _fill(box := QHBoxLayout(), parts, spacing, margin)
    return box


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def discard(widget: QWidget) -> None:
    """One of its own buttons may be what asked for this, so it must outlive the call."""
    widget.hide()
    widget.deleteLater()


def card(*parts: Part) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    frame.setLayout(column(*parts, spacing=5, margin=8))
    return frame


class Words(QLabel):
    """Plain text that wraps, never widens its panel, and takes no room while it is empty."""

    def __init__(self, text: str = "", role: str = "", *, size: float = 1.0) -> None:
        super().__init__()
        self._size = size
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        policy.setHorizontalStretch(1)
        self.setSizePolicy(policy)
        self.setProperty("role", role)
        self.say(text)
        if size != 1:
            self._fit_font()
            theme.changed.connect(self._fit_font)

    def say(self, text: str, role: str | None = None) -> None:
        self.setText(text)
        if not text or self.parentWidget():  # shown with no parent, it would be a window
            self.setVisible(bool(text))
        if role is not None:
            styling.set_role(self, role)

    def _fit_font(self) -> None:
        self.setFont(sized_font(self._size, bold=self.property("role") == "heading"))


def sized_font(size: float, *, bold: bool = False) -> QFont:
    font = QFont()
    font.setPointSizeF(font.pointSizeF() * size)
    if bold:
        font.setWeight(QFont.Weight.DemiBold)
    return font


def hint(text: str = "") -> Words:
    return Words(text, "muted", size=0.9)


def go_to(session: Session, page: str) -> None:
    """Bring a page of the window to the front, if there is a window."""
    if f"go_to_{page}" in session.commands:
        session.commands[f"go_to_{page}"].trigger()


def heading(text: str) -> QLabel:
    return label(text, "heading")


def button(text: str, pressed: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(caption(text))
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: pressed())
    return widget


class IconButton(QToolButton):
    def __init__(self, icon: str, name: str, pressed: Callable[[], object]) -> None:
        super().__init__()
        self.setAutoRaise(True)
        self.clicked.connect(lambda: pressed())
        self.dress(icon, name)
        theme.changed.connect(self._redraw)

    def dress(self, icon: str, name: str) -> None:
        self._icon = icon
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self._redraw()

    def _redraw(self) -> None:
        side = round(16 * theme.current().scale)
        self.setIconSize(QSize(side, side))
        self.setIcon(theme.icon(self._icon, theme.current().muted))


class Fold(IconButton):
    """A heading that shows and hides what is under it."""

    def __init__(self, title: str, content: QWidget, *, unfolded: bool) -> None:
        super().__init__("chevron-right", title, lambda: None)
        self._content, self._title = content, title
        self.setText(caption(title))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setStyleSheet("QToolButton { font-weight: 600 }")
        self.unfold(unfolded)
        self.clicked.connect(self._toggle)

    def _toggle(self) -> None:
        self.unfold(not self.unfolded)

    def unfold(self, unfolded: bool) -> None:
        self.unfolded = unfolded
        self.dress("chevron-down" if unfolded else "chevron-right", self._title)
        if not unfolded or self._content.parentWidget():
            self._content.setVisible(unfolded)


class Scroller(QScrollArea):
    """Scrolls up and down only: what it holds is made to fit its width."""

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._held: QWidget | None = None

    def hold(self, layout: QLayout) -> None:
        """In place of what it held."""
        self.empty()
        if not (frame := self.widget()):
            self.setWidget(frame := holding(column()))
            frame.setMinimumWidth(1)
        # Qt restyles all that is in a widget whenever it changes parent, so this one never does.
        self._held = QWidget(frame)
        self._held.setLayout(layout)
        box: Any = frame.layout()
        box.addWidget(self._held)
        self._held.show()
        self.verticalScrollBar().setValue(0)

    def empty(self) -> None:
        if (focus := QApplication.focusWidget()) and self.isAncestorOf(focus):
            self.setFocus()  # or it would land in some text box, which would swallow Space
        if self._held:
            discard(self._held)
            self._held = None


class Filler(QObject):
    """Fills a layout a few widgets at a time, so that a long list does not hold the window."""

    def __init__(self, parent: QWidget, at_first: int, then: int) -> None:
        super().__init__(parent)
        self._at_first = at_first
        self._box: QBoxLayout = column()
        self._waiting: Iterator[QWidget] = iter(())
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(lambda: self._add(then))

    def fill(self, box: QBoxLayout, widgets: Iterable[QWidget]) -> QBoxLayout:
        """The first few are made now. Whatever it was filling before is left as it is."""
        self._box, self._waiting = box, iter(widgets)
        self._add(self._at_first)
        return box

    def stop(self) -> None:
        self._timer.stop()

    def _add(self, count: int) -> None:
        made = list(itertools.islice(self._waiting, count))
        for widget in made:
            self._box.addWidget(widget)
        self._timer.start() if len(made) == count else self.stop()


class Flow(QWidget):
    """Left to right, and on to the next line when the row is full."""

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        self._widgets = widgets
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        for widget in widgets:
            widget.setParent(self)
        if not widgets:
            self.hide()

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(300, self.heightForWidth(300))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            for widget, place in zip(self._widgets, self._places(self.width()), strict=True):
                widget.setGeometry(place)
        return super().event(event)

    def _places(self, width: int) -> list[QRect]:
        places, x, y, bottom = [], 0, 0, 0
        for widget in self._widgets:
            size = widget.sizeHint().boundedTo(QSize(width, 10**6))
            if x and x + size.width() > width:
                x, y = 0, bottom + _GAP
            places.append(QRect(QPoint(x, y), size))
            x, bottom = x + size.width() + _GAP, max(bottom, y + size.height())
        return places

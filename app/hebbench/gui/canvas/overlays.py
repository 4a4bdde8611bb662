"""Small widgets that float over the canvas."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QGraphicsView, QLabel, QPlainTextEdit, QWidget

from .. import theme as themes

_WIDEST_HINT, _CLEAR_OF_BLOCK = 320, 72


def kept_inside(box: QRect, room: QWidget) -> QRect:
    x = max(min(box.left(), room.width() - box.width() - 2), 2)
    y = max(min(box.top(), room.height() - box.height() - 2), 2)
    return QRect(QPoint(x, y), box.size())


class Hint(QLabel):
    """Says during a drag what letting go would do, or why it cannot be done."""

    def __init__(self, view: QGraphicsView) -> None:
        super().__init__(view)
        self._view = view
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def say(self, text: str, near: QPointF, *, bad: bool = False) -> None:
        if text != self.text() or self.isHidden():
            theme = themes.current()
            ink, edge = (theme.bad, theme.bad) if bad else (theme.text, theme.border)
            self.setStyleSheet(
                f"color: {ink}; background: {theme.surface}; border: 1px solid {edge};"
                "border-radius: 5px; padding: 3px 5px;"
            )
            self.setText(text)
            self.setWordWrap(False)
            width = min(self.sizeHint().width(), _WIDEST_HINT)
            self.setWordWrap(width == _WIDEST_HINT)
            self.resize(
                width, self.heightForWidth(width) if self.wordWrap() else self.sizeHint().height()
            )
        room, box = self._view, self.rect()
        at, gap = (
            self._view.mapFromScene(near),
            round(_CLEAR_OF_BLOCK * self._view.transform().m11()),
        )
        fits_below = at.y() + gap + box.height() < room.height()
        box.moveTo(at.x() - box.width() // 2, at.y() + (gap if fits_below else -gap - box.height()))
        self.move(kept_inside(box, room).topLeft())
        self.setVisible(bool(text))


class InlineText(QPlainTextEdit):
    """Enter or a click elsewhere keeps the words, Escape drops them, Shift+Enter breaks a line."""

    def __init__(
        self, view: QGraphicsView, box: QRect, text: str, keep: Callable[[str], object]
    ) -> None:
        super().__init__(text, view)
        self._view = view
        self._keep: Callable[[str], object] | None = keep
        self.setAccessibleName("Words on the canvas")
        self.setTabChangesFocus(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setGeometry(kept_inside(box, view))
        self.selectAll()
        self.show()
        self.setFocus()

    def leave(self, *, keeping: bool = False) -> None:
        keep, self._keep = self._keep, None
        if keep:
            if self.hasFocus():
                self._view.setFocus()
            self.hide()
            self.deleteLater()
            if keeping:
                keep(self.toPlainText().strip())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.key() == Qt.Key.Key_Escape:
            self.leave()
        elif is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.leave(keeping=True)
        else:
            super().keyPressEvent(event)
            event.accept()  # or the canvas would take an arrow key at the end of the words

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.leave(keeping=True)

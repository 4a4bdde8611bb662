"""Space runs the board, so a text box must not swallow it by accident."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QScrollArea, QWidget

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def keep_focus_near(window: QWidget) -> bool:
    """When the control with the focus is hidden or disabled, Qt would hand the focus on to the
    next, perhaps a text box. What holds that control takes it instead.

    For `focusNextPrevChild`: whether that was the case.
    """
    lost = window.focusWidget()
    if not lost or (lost.isVisible() and lost.isEnabled()):
        return False
    holders, widget = [], lost
    while parent := widget.parentWidget():
        holders.append(widget := parent)
    able = [each for each in holders if each.isVisible() and each.isEnabled()]
    # A scroll area would scroll to anything inside it that took the focus.
    for holder in sorted(able, key=lambda each: not isinstance(each, QScrollArea)):
        if not holder.focusProxy():
            holder.setFocus()
            return True
    return False


class Entered(QObject):
    """After Enter, a field leaves Space to the window until it is used again."""

    def __init__(self, field: QWidget) -> None:
        super().__init__(field)
        field.installEventFilter(self)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        kind = event.type()
        is_key = kind == QEvent.Type.ShortcutOverride
        if is_key and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            event.ignore()
            return True
        if is_key or kind in (QEvent.Type.FocusOut, QEvent.Type.MouseButtonPress):
            field.removeEventFilter(self)
            self.deleteLater()
        return False

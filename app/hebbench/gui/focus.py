from PySide6.QtWidgets import QWidget


def keep_focus_near(window: QWidget) -> bool:
    """When the control with the focus is hidden or disabled, Qt would hand the focus on to the
    next, perhaps a text box that would swallow Space. What holds that control takes it instead.

    For `focusNextPrevChild`: whether that was the case.
    """
    holder = lost = window.focusWidget()
    while holder and not (holder.isVisible() and holder.isEnabled() and not holder.focusProxy()):
        holder = holder.parentWidget()
    if not (lost and holder) or (lost.isVisible() and lost.isEnabled()):
        return False
    holder.setFocus()
    return True

"""Using the panels as a user does."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def shown(qtbot, widget, size=(340, 680)):
    qtbot.addWidget(widget)
    widget.resize(*size)
    widget.show()
    widget.activateWindow()
    qtbot.waitActive(widget)
    return widget


def click(widget):
    assert widget.isVisible() and widget.isEnabled()
    widget.setFocus()
    QTest.mouseClick(widget, LEFT, PLAIN, QPoint(8, widget.height() // 2))


def button(parent, text):
    buttons = parent.findChildren(QAbstractButton)
    return next(b for b in buttons if b.text().strip() == text and b.isVisible())


def type_over(box, text, *, enter=True):
    box.setFocus()
    box.selectAll()
    QTest.keyClick(box, Qt.Key.Key_Delete)
    QTest.keyClicks(box, text)
    if enter:
        QTest.keyClick(box, Qt.Key.Key_Return)


def drag(slider, *shares):
    """Through these shares of its width."""
    points = [QPoint(round(share * slider.width()), slider.height() // 2) for share in shares]
    QTest.mousePress(slider, LEFT, PLAIN, points[0])
    for point in points:
        QTest.mouseMove(slider, point)
    QTest.mouseRelease(slider, LEFT, PLAIN, points[-1])


def words(widget):
    labels = [label for label in widget.findChildren(QLabel) if label.isVisible() and label.text()]
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    return "\n".join(label.text() for label in labels)

"""What a user does on the canvas, with real mouse and key events.

Places are the board's own coordinates. A port is spelled "key" or "key.port".
"""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def pixel(canvas, place):
    """The pixel of a block's middle, or of an (x, y) on the board."""
    if isinstance(place, QPoint):
        return place
    centre = canvas.diagram.blocks[place].centre if isinstance(place, str) else place
    return canvas.mapFromScene(QPointF(*centre))


def port(canvas, spelling, *, outgoing):
    key, _, name = spelling.partition(".")
    block = canvas.diagram.blocks[key]
    end = next(e for e in block.sockets if e.outgoing == outgoing and name in ("", e.port))
    return pixel(canvas, block.anchor(end).point)


def link(canvas, spelling):
    """The item that draws a wire, such as "input -> oja"."""
    board = canvas.session.board
    return next(item for w, item in canvas.diagram.links.items() if board.spell(w) == spelling)


def hold(widget, start, end, button=LEFT, keys=NO_KEYS):
    """Press and move, without letting go."""
    QTest.mousePress(widget, button, keys, start)
    for share in (0.3, 0.7, 1.0):
        QTest.mouseMove(widget, start + (end - start) * share)


def drag(canvas, start, end, button=LEFT, keys=NO_KEYS):
    start, end = pixel(canvas, start), pixel(canvas, end)
    hold(canvas.viewport(), start, end, button, keys)
    QTest.mouseRelease(canvas.viewport(), button, keys, end)


def click(canvas, place, keys=NO_KEYS):
    QTest.mouseClick(canvas.viewport(), LEFT, keys, pixel(canvas, place))


def double_click(canvas, place):
    QTest.mouseDClick(canvas.viewport(), LEFT, NO_KEYS, pixel(canvas, place))


def wire(canvas, source, target):
    drag(canvas, port(canvas, source, outgoing=True), port(canvas, target, outgoing=False))


def listed(palette, name):
    """The palette's item for an entry, or None if it is not in the list."""
    items = map(palette.parts.item, range(palette.parts.count()))
    return next((item for item in items if item.data(Qt.ItemDataRole.UserRole) == name), None)


def palette_row(palette, name):
    """The pixel of an entry, searched for if it is folded away."""
    if listed(palette, name) is None:
        palette.field.clear()
    if listed(palette, name) is None:
        QTest.keyClicks(palette.field, name)
    palette.parts.scrollToItem(listed(palette, name))
    return palette.parts.visualItemRect(listed(palette, name)).center()


def drag_from_palette(palette, canvas, name, place):
    """`name` is a component's type or a starter network. Returns the key of what it added."""
    known, rows = set(canvas.session.board.components), palette.parts.viewport()
    end = rows.mapFromGlobal(canvas.viewport().mapToGlobal(pixel(canvas, place)))
    hold(rows, palette_row(palette, name), end)
    QTest.mouseRelease(rows, LEFT, NO_KEYS, end)
    return next((key for key in canvas.session.board.components if key not in known), None)


def _listener():
    assert QApplication.focusWidget(), "nothing has the focus"
    return QApplication.focusWidget()


def press(*shortcuts):
    """Keys such as "Ctrl+C" or "Return", to whatever has the focus."""
    for shortcut in shortcuts:
        keys = QKeySequence(shortcut)[0]
        QTest.keyClick(_listener(), keys.key(), keys.keyboardModifiers())
        QApplication.processEvents()


def enter(text):
    """Type it, and press Enter."""
    for letter in text:
        QTest.keyClicks(_listener(), letter)
    press("Return")


def right_click(canvas, place):
    """Returns the menu that opens."""
    at, viewport = pixel(canvas, place), canvas.viewport()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at))
    QApplication.sendEvent(viewport, event)
    return QApplication.activePopupWidget()


def choose(menu, *titles):
    """An entry of a menu, by the titles that lead to it."""
    inner = menu
    for title in titles:
        action = next(action for action in inner.actions() if action.text() == title)
        inner = action.menu()
    action.trigger()
    menu.close()

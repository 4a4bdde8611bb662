"""The canvas's plain keys. Those with a menu entry are in commands.py."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent

from hebbench.model.layout import Point

from .editing import GRID
from .editor import Editor
from .notes import SMALLEST_FRAME

if TYPE_CHECKING:
    from .canvas import Canvas

Key, Modifier = Qt.Key, Qt.KeyboardModifier
_ARROWS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (-1, 0),
    Key.Key_Right: (1, 0),
    Key.Key_Up: (0, -1),
    Key.Key_Down: (0, 1),
}
_PAN = 60


def press(canvas: "Canvas", event: QKeyEvent) -> bool:
    """Whether the key meant anything."""
    key, held = event.key(), event.modifiers()
    if held & (Modifier.ControlModifier | Modifier.MetaModifier):
        return False
    if key == Key.Key_Escape:
        if not canvas.cancel_gesture():
            canvas.editor.select()
    elif key in (Key.Key_Return, Key.Key_Enter):
        canvas.open_selected()
    elif key in _ARROWS:
        _arrow(canvas.editor, _ARROWS[key], held)
    elif event.text().isalnum() and not held & Modifier.AltModifier:
        canvas.search(event.text())
    else:
        return False
    return True


def _arrow(editor: Editor, heading: tuple[int, int], held: Qt.KeyboardModifier) -> None:
    across, down = heading
    shifted = bool(held & Modifier.ShiftModifier)
    frames = [editor.diagram.notes[n] for n in editor.notes if editor.board.notes[n].size]
    if held & Modifier.AltModifier:
        _go_towards(editor, heading, extending=shifted)
    elif not (editor.keys or editor.notes):
        editor.view.pan_by(QPoint(-across * _PAN, -down * _PAN))
    elif shifted and frames and editor.count == 1:
        box, (narrowest, lowest) = frames[0].rect(), SMALLEST_FRAME
        size = max(box.width() + across * GRID, narrowest), max(box.height() + down * GRID, lowest)
        editor.change_note("Resize Frame", min(editor.notes), "resize", size=size)
    else:
        step = 5 * GRID if shifted else GRID
        editor.move((across * step, down * step), gesture=f"move {editor.keys} {editor.notes}")
    editor.reveal()


def _go_towards(editor: Editor, heading: Point, *, extending: bool) -> None:
    if not editor.keys:
        visit(editor, True)
        return
    placed = editor.diagram.positions()
    x, y = placed[editor.keys[-1]]
    costs = {}
    for key, (other_x, other_y) in placed.items():
        ahead = (other_x - x) * heading[0] + (other_y - y) * heading[1]
        aside = abs((other_x - x) * heading[1] + (other_y - y) * heading[0])
        if ahead > 0:
            costs[key] = ahead + 3 * aside
    if costs:
        nearest = min(costs, key=costs.__getitem__)
        editor.select([*(key for key in editor.keys if extending and key != nearest), nearest])


def visit(editor: Editor, forwards: bool) -> bool:
    """Select the next block or note in reading order; False if there is none."""
    placed = editor.diagram.positions()
    stops: list[str | int] = [*sorted(placed, key=lambda key: placed[key][::-1])]
    stops += range(len(editor.board.notes))
    if not forwards:
        stops.reverse()
    chosen = {*editor.keys, *editor.notes}
    after = max((place + 1 for place, stop in enumerate(stops) if stop in chosen), default=0)
    if after == len(stops):
        return False
    stop = stops[after]
    editor.select([stop]) if isinstance(stop, str) else editor.select(notes=[stop])
    editor.reveal()
    return True

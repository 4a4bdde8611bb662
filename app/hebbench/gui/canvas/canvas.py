"""The editable diagram: it turns the mouse, the keys and drops into gestures and edits."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from hebbench.model.files import SUFFIX
from hebbench.model.layout import Point
from hebbench.model.sections import Note
from hebbench.model.wires import Wire

from ..session import Session
from . import choices, fragments, keyboard
from .commands import add_canvas_commands
from .drawing import as_point
from .editing import snapped
from .editor import Editor
from .gestures import Band, Gesture, Moving, Panning, Placing, Resizing, Wiring
from .menus import context_menu
from .overlays import Hint, InlineText
from .search import Chooser
from .tips import Tips
from .view import DiagramView

Modifier = Qt.KeyboardModifier
_REACH = 13  # pixels within which the pointer is on a port


class Canvas(DiagramView):
    board_dropped = Signal(object)  # a Path
    inspect_requested = Signal(str)
    outdated = Signal()  # the board is changing under whatever floats over it

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor, self.hint, self.tips = Editor(self), Hint(self), Tips(session, self.diagram)
        self._gesture: Gesture | None = None
        self._begin: Callable[[], Gesture] | None = None  # what the press would drag
        self._click: Callable[[], None] | None = None  # what it does if it does not
        self._pressed_at = QPoint()
        self.setAccessibleName("Canvas")
        self.setAcceptDrops(True)
        self.viewport().setMouseTracking(True)
        self.editor.changed.connect(self._describe)
        add_canvas_commands(self)
        self.show_board()

    def show_board(self) -> None:
        """Whatever was under way was about the board as it stood."""
        self._drop_gesture()
        if self.session.board is not self.diagram.board:  # or else only the theme has changed
            self.outdated.emit()
        super().show_board()

    def _describe(self) -> None:
        key, wire, board = self.editor.lone_key, self.editor.lone_wire, self.session.board
        words = f"Wire {board.spell(wire)}" if wire else f"{self.editor.count} selected"
        if key:
            block = self.diagram.blocks[key]
            words = f"{block.look.label}, {block.title}. {block.look.problem}"
        self.setAccessibleDescription(words)

    @property
    def reach(self) -> float:
        """In the scene. It is capped so that far out blocks can still be told from their ports."""
        return min(_REACH / self.zoom, 24)

    # Placing, choosing and writing

    def place(self, name: str, position: Point | None = None) -> None:
        """Add an entry of the palette."""
        if name == "Frame":
            self.editor.add_frame(position)
            self.rename()
        elif name == "Note":
            x, y = position or self.editor.free_spot()
            corner = snapped((x - 50, y - 20))

            def keep(text: str) -> None:
                if text:
                    self.editor.add_note(Note(text, corner))

            self._write(QRectF(*corner, 240, 0), 3, "", keep)
        else:
            self.editor.place(name, position)

    def choose(
        self,
        title: str,
        offered: Sequence[choices.Choice],
        near: QPointF | None = None,
        typed: str = "",
    ) -> None:
        if not offered:
            self.session.told.emit(f"{title}: there is nothing to choose from.")
            return
        corner = self.mapFromScene(near) if near else self._beside_selection()
        chooser = Chooser(self, title, offered)
        self.outdated.connect(chooser.dismiss)
        chooser.show_at(corner)
        chooser.field.setText(typed)

    def _beside_selection(self) -> QPoint:
        room = self.viewport().rect()
        spot = self.mapFromScene(self.editor.extent().bottomLeft())
        return spot if self.editor.count and room.contains(spot) else room.center() - QPoint(170, 0)

    def search(self, typed: str = "", near: QPointF | None = None) -> None:
        position = None if near is None else snapped(as_point(near))
        offered = choices.for_selection(self.editor, lambda name: self.place(name, position))
        self.choose("Add", offered, near, typed)

    def rename(self) -> None:
        editor = self.editor
        editor.reveal()
        if key := editor.lone_key:
            block = self.diagram.blocks[key]
            box = block.card.translated(block.pos())
            box.setTop(box.bottom() - (34 if block.is_chip else 24))
            self._write(box, 1, block.look.label, partial(editor.rename, key))
        elif editor.count == 1 and editor.notes:
            (index,) = editor.notes
            item = self.diagram.notes[index]
            box = QRectF(*item.note.position, 240, 0)
            lines, title = (1, "Rename") if item.note.size else (4, "Edit Note")
            self._write(
                box, lines, item.note.text, lambda t: editor.change_note(title, index, text=t)
            )

    def _write(self, box: QRectF, lines: int, text: str, keep: Callable[[str], object]) -> None:
        on_screen = self.mapFromScene(box).boundingRect()
        size = QSize(max(on_screen.width(), 150), lines * self.fontMetrics().lineSpacing() + 12)
        words = InlineText(self, QRect(on_screen.topLeft(), size), text, keep)
        self.outdated.connect(words.leave)

    def open_selected(self) -> None:
        if self.editor.lone_key:
            self.inspect_requested.emit(self.editor.lone_key)
        else:
            self.rename()

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.cancel_gesture()
        self._pressed_at = event.position().toPoint()
        point = self.mapToScene(self._pressed_at)
        if event.button() == Qt.MouseButton.MiddleButton:
            self._begin = partial(Panning, self, point)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._press(point, event.modifiers())

    def _press(self, point: QPointF, held: Qt.KeyboardModifier) -> None:
        diagram, editor = self.diagram, self.editor
        adding = bool(held & (Modifier.ShiftModifier | Modifier.ControlModifier))
        if end := diagram.port_at(point, self.reach):
            self._begin = partial(Wiring, self, point, end)
            self._click = partial(editor.select, [end.key])
        elif block := diagram.block_at(point):
            self._take_hold(adding, keys=[block.key])
            self._begin = partial(Moving, self, point, block.centre)
        elif wire := diagram.wire_at(point, self.reach / 2):
            self._take_hold(adding, wires=[wire])
            self._begin = partial(Wiring, self, point, diagram.signal_at(wire, point))
        elif (index := diagram.note_at(point)) is not None:
            self._take_hold(adding, notes=[index])
            self._begin = partial(Moving, self, point, diagram.notes[index].note.position)
            if diagram.notes[index].has_grip_at(point):
                self._begin = partial(Resizing, self, point, index)
        elif held & Modifier.AltModifier:
            self._begin = partial(Panning, self, point)
        else:
            if not adding:
                editor.select()
            self._begin = partial(Band, self, point)

    def _take_hold(
        self,
        adding: bool,
        keys: Sequence[str] = (),
        wires: Sequence[Wire] = (),
        notes: Sequence[int] = (),
    ) -> None:
        """A press on what is selected keeps the rest, for a drag; only a click narrows it."""
        editor = self.editor
        old_keys, old_wires, old_notes = editor.keys, editor.wires, editor.notes
        if not {*keys, *wires, *notes} <= {*old_keys, *old_wires, *old_notes}:
            if adding:
                editor.select([*old_keys, *keys], [*old_wires, *wires], [*old_notes, *notes])
            else:
                editor.select(keys, wires, notes)
        elif adding:
            rest = [key for key in old_keys if key not in keys]
            self._click = partial(editor.select, rest, old_wires - {*wires}, old_notes - {*notes})
        else:
            self._click = partial(editor.select, keys, wires, notes)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if not event.buttons():
            self._hover(self.mapToScene(at))
            return
        if self._begin and (at - self._pressed_at).manhattanLength() > 4:
            self._gesture, self._begin, self._click = self._begin(), None, None
        if self._gesture:
            room = self.viewport().rect()
            if not (self.is_fitted or room.contains(at) or isinstance(self._gesture, Panning)):
                edge = QPoint(min(max(at.x(), 0), room.right()), min(max(at.y(), 0), room.bottom()))
                self.pan_by((edge - at) / 4)
            self._gesture.follow(
                self.mapToScene(at), bool(event.modifiers() & Modifier.AltModifier)
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._click:
            self._click()
        self.finish_gesture()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self.mouseReleaseEvent(event)
            if self.editor.count and not self.editor.lone_wire:
                self.open_selected()
            else:
                self.search(near=self.mapToScene(event.position().toPoint()))

    def _hover(self, point: QPointF) -> None:
        block = self.diagram.block_at(point) or self.diagram.block_at(point, self.reach)
        if block and not block.look.open:
            self.tips.prepare_block(block)
        self.diagram.show_open([block.key] if block else ())
        shape = Qt.CursorShape.ArrowCursor
        if self.diagram.port_at(point, self.reach):
            shape = Qt.CursorShape.CrossCursor
        elif any(item.has_grip_at(point) for item in self.diagram.notes):
            shape = Qt.CursorShape.SizeFDiagCursor
        self.viewport().setCursor(shape)

    def carry(self, name: str, event: QMouseEvent) -> None:
        """Follow an entry that is being dragged from the palette."""
        at = self.viewport().mapFromGlobal(event.globalPosition().toPoint())
        if not self.viewport().rect().contains(at):
            self.cancel_gesture()
            return
        self._gesture = self._gesture or Placing(self, name)
        self._gesture.follow(self.mapToScene(at), bool(event.modifiers() & Modifier.AltModifier))

    def _drop_gesture(self) -> Gesture | None:
        gesture, self._gesture, self._begin, self._click = self._gesture, None, None, None
        if gesture:
            gesture.clear()
        return gesture

    def finish_gesture(self) -> None:
        if gesture := self._drop_gesture():
            self.setFocus()
            board = self.session.board
            gesture.finish()
            if self.session.board is board:
                self.diagram.show(board, self.diagram.theme)

    def cancel_gesture(self) -> bool:
        """Whether there was one."""
        if gesture := self._drop_gesture():
            self.diagram.show(self.session.board, self.diagram.theme)
        return gesture is not None

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            tip = self.tips.at(self.mapToScene(event.pos()), self.reach / 2)
            QToolTip.showText(event.globalPos(), tip, self.viewport())
            return True
        if event.type() == QEvent.Type.Leave and not QApplication.mouseButtons():
            self.diagram.show_open(())
        return super().viewportEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.cancel_gesture()
        at, point, signal = self._beside_selection(), None, None
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            at, point = event.pos(), self.mapToScene(event.pos())
            self._press(point, Modifier.NoModifier)
            if end := self.diagram.port_at(point, self.reach):
                self.editor.select([end.key])
                signal = end._replace(outgoing=True)
            elif wire := self.editor.lone_wire:
                signal = self.diagram.signal_at(wire, point)
            self._drop_gesture()
        context_menu(self, point, signal).popup(self.viewport().mapToGlobal(at))

    # The keys

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(keyboard.press(self, event))

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab visits each block and note, and after the last one leaves the canvas."""
        return (
            self.hasFocus() and keyboard.visit(self.editor, next)
        ) or super().focusNextPrevChild(next)

    # What is dropped or pasted

    def take(self, content: QMimeData, point: QPointF | None = None) -> None:
        from ..panels import importing  # the panels use this package's pictures

        position = None if point is None else snapped(as_point(point))
        paths = [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
        text = content.text()
        if paths and paths[0].suffix.lower() == SUFFIX:
            self.board_dropped.emit(paths[0])
        elif paths:
            source = None if point is None else self._source_at(point)
            importing.import_file(self.session, self, paths[0], position, source)
        elif fragments.is_board_text(text):
            self.editor.paste(text, position)
        elif text.strip() and not content.hasUrls():
            importing.import_cells(self.session, self, text, position)
        else:
            self.session.told.emit("The canvas takes blocks, a spreadsheet's cells or a data file.")

    def _source_at(self, point: QPointF) -> str | None:
        block = self.diagram.block_at(point)
        return block.key if block and block.component.category == "Sources" else None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        content = event.mimeData()
        has_file = any(url.isLocalFile() for url in content.urls())
        # Always a copy: after a move, a spreadsheet would delete the cells.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(has_file or (content.hasText() and not content.hasUrls()))
        source = has_file and self._source_at(self.mapToScene(event.position().toPoint()))
        self.diagram.show_glowing(self.diagram.theme.good, [source] if source else ())

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.diagram.show_glowing("")

    def dropEvent(self, event: QDropEvent) -> None:
        self.diagram.show_glowing("")
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.take(event.mimeData(), self.mapToScene(event.position().toPoint()))

"""What a drag does. Each gesture only shows its effect until it is finished."""

from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsRectItem

from hebbench.model import layout
from hebbench.model.analysis import Problem
from hebbench.model.layout import Point
from hebbench.model.wires import Wire
from hebbench_components.core import BoardError, Probe, Site

from . import choices, editing
from .blocks import Block, Look
from .catalogue import entries
from .drawing import as_point, box_around, faded, pen
from .editing import snapped
from .notes import SMALLEST_FRAME
from .wiring import End, joining, sensible_end, spelled, usual_signal

if TYPE_CHECKING:
    from .canvas import Canvas

_MAGNET = 9  # pixels within which a block falls into line with another
_SPLICE_REACH = 26


class Gesture:
    """Points are in the scene. `free` is true while Alt turns snapping off."""

    def __init__(self, canvas: "Canvas", origin: QPointF) -> None:
        self.canvas, self.origin = canvas, origin
        self.editor, self.diagram = canvas.editor, canvas.diagram
        self.board, self.theme = self.diagram.board, self.diagram.theme
        self._props: list[QGraphicsItem] = []

    def follow(self, point: QPointF, free: bool) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Make the edit. `clear` has been called."""

    def clear(self) -> None:
        """Take away all that it showed."""
        for item in self._props:
            self.diagram.removeItem(item)
        self.diagram.show_glowing("")
        self.canvas.hint.hide()

    def _put_up(self, item: QGraphicsItem) -> None:
        item.setZValue(10)
        self.diagram.addItem(item)
        self._props.append(item)

    def _in_line(self, wanted: Point, others: list[Point], free: bool) -> Point:
        """On the row or column of another block if one is near, or else on the grid."""
        if free:
            return snapped(wanted, 1)
        reach = max(_MAGNET / self.canvas.zoom, editing.GRID / 2)

        def along(axis: int) -> float:
            distance, line = min(
                ((abs(other[axis] - wanted[axis]), other[axis]) for other in others),
                default=(reach, 0),
            )
            return line if distance < reach else snapped(wanted)[axis]

        return along(0), along(1)


class Panning(Gesture):
    def follow(self, point: QPointF, free: bool) -> None:
        self.canvas.pan_by(((point - self.origin) * self.canvas.zoom).toPoint())


class Band(Gesture):
    def __init__(self, canvas: "Canvas", origin: QPointF) -> None:
        super().__init__(canvas, origin)
        self._band = QGraphicsRectItem()
        self._band.setPen(pen(self.theme.accent, 1 / canvas.zoom))
        self._band.setBrush(faded(self.theme.accent, 0.1))
        self._put_up(self._band)
        self._keys, self._notes = list(self.editor.keys), self.editor.notes

    def follow(self, point: QPointF, free: bool) -> None:
        band, diagram, editor = QRectF(self.origin, point).normalized(), self.diagram, self.editor
        self._band.setRect(band)
        caught = [
            k for k, b in diagram.blocks.items() if band.intersects(b.card.translated(b.pos()))
        ]
        self._keys = list(dict.fromkeys([*editor.keys, *caught]))
        self._notes = editor.notes | {
            index
            for index, item in enumerate(diagram.notes)
            if (band.contains(item.extent()) if item.note.size else band.intersects(item.extent()))
        }
        # The panels follow the session's selection, so that changes just once, at the end.
        diagram.show_selected(set(self._keys), editor.wires, self._notes)

    def clear(self) -> None:
        super().clear()
        self.diagram.show_selected(set(self.editor.keys), self.editor.wires, self.editor.notes)

    def finish(self) -> None:
        self.editor.select(self._keys, self.editor.wires, self._notes)


class _Splicing(Gesture):
    """Carries a block that a wire may be led through."""

    _onto: Wire | None = None
    _verdict: tuple[Wire | None, str] = (None, "")

    def _try_splice(self, block: Block, point: QPointF) -> bool:
        """Whether there is a wire here that has something to say."""
        wire, self._onto = self.diagram.wire_at(point, _SPLICE_REACH, probes=False), None
        if wire is None or not editing.could_splice(self.board, type(block.component), wire):
            self.diagram.show_glowing("")
            self.canvas.hint.hide()
            return False
        if wire != self._verdict[0]:
            self._verdict = (wire, self._splice_refusal(block, wire))
        refusal = self._verdict[1]
        self._onto = None if refusal else wire
        self.diagram.show_glowing(self.theme.bad if refusal else self.theme.good, (), [wire])
        self.canvas.hint.say(refusal or "Splice it into this wire", point, bad=bool(refusal))
        return True

    def _splice_refusal(self, block: Block, wire: Wire) -> str:
        trial = self.diagram.board_as_seen()
        try:
            if block.key:
                editing.splice(trial, block.key, wire)
            else:
                editing.place_spliced(trial, block.component.type_name, wire, block.centre)
        except BoardError as error:
            return str(error)
        return ""


class Moving(_Splicing):
    def __init__(self, canvas: "Canvas", origin: QPointF, held: Point) -> None:
        """`held` is the position of what was pressed: it is the one that snaps."""
        super().__init__(canvas, origin)
        keys, self._notes = self.editor.carried()
        placed = self.diagram.positions()
        self._centres = {key: placed[key] for key in keys}
        self._others = [point for key, point in placed.items() if key not in keys]
        self._held, self._shift = held, (0.0, 0.0)
        key = self.editor.lone_key
        in_line = any(
            (wire.target, wire.target_port) == (key, "input") or wire.signal == f"{key}.output"
            for wire in self.board.analysis().network
        )
        self._loose = self.diagram.blocks[key] if key and not in_line else None

    def follow(self, point: QPointF, free: bool) -> None:
        (x, y), drag = self._held, point - self.origin
        new_x, new_y = self._in_line((x + drag.x(), y + drag.y()), self._others, free)
        if (shift := (new_x - x, new_y - y)) == self._shift:
            return
        self._shift = shift
        self.diagram.move_blocks(self._centres, shift)
        for index in self._notes:
            item = self.diagram.notes[index]
            item.setPos(QPointF(*item.note.position) + QPointF(*shift))
        if self._loose:
            self._try_splice(self._loose, self._loose.pos())

    def finish(self) -> None:
        self.editor.move(self._shift, onto=self._onto)


class Resizing(Gesture):
    def __init__(self, canvas: "Canvas", origin: QPointF, index: int) -> None:
        super().__init__(canvas, origin)
        self._index, self._item = index, self.diagram.notes[index]
        self._from = self._item.rect().bottomRight()

    def follow(self, point: QPointF, free: bool) -> None:
        size = snapped(as_point(self._from + point - self.origin), 1 if free else editing.GRID)
        size = max(size[0], SMALLEST_FRAME[0]), max(size[1], SMALLEST_FRAME[1])
        self._item.represent(msgspec.structs.replace(self._item.note, size=size))

    def finish(self) -> None:
        self.editor.change_note("Resize Frame", self._index, size=self._item.note.size)


class Wiring(Gesture):
    def __init__(self, canvas: "Canvas", origin: QPointF, start: End) -> None:
        super().__init__(canvas, origin)
        self._start, self._point = start, origin
        self._from = self.diagram.blocks[start.key].anchor(start)
        self._over: Block | None = None
        self._wire: Wire | None = None
        self._refusal: Problem | None = None
        self._line = QGraphicsPathItem()
        self._put_up(self._line)

    def follow(self, point: QPointF, free: bool) -> None:
        diagram, start, reach = self.diagram, self._start, self.canvas.reach
        self._point = point
        self._over = over = diagram.block_at(point) or diagram.block_at(point, reach)
        diagram.show_open({start.key, over.key} if over else {start.key})
        end = diagram.port_at(point, reach)
        if over and (end is None or end.outgoing == start.outgoing):
            analysis = self.board.analysis()
            end = sensible_end(analysis, start, over.key) if over.key != start.key else None
        wire = joining(start, end) if end else None
        if wire != self._wire:
            self._wire, self._refusal = wire, wire and self.board.refusal(wire)
        if over and over.key != start.key and wire is None:
            side = "input" if start.outgoing else "output"
            self._refusal = Problem(over.key, f"{self.board.label(over.key)} has no {side}.")
        elif wire is None:
            self._refusal = None
        self._show(over, end)

    def _show(self, over: Block | None, end: End | None) -> None:
        theme, refusal, hint = self.theme, self._refusal, self.canvas.hint
        colour = theme.bad if refusal else theme.good if end else theme.accent
        keys = [
            *(refusal.loop if refusal else ()),
            *([over.key] if over and (end or refusal) else []),
        ]
        self.diagram.show_glowing(colour, keys, self._loop_wires())
        if refusal:
            hint.say(refusal.text, self._point, bad=True)
        elif end:
            ends = (self._start, end) if self._start.outgoing else (end, self._start)
            hint.say(" → ".join(spelled(self.board, each) for each in ends), self._point)
        elif over:
            hint.hide()
        else:
            hint.say("Let go to choose a new block", self._point)
        start, tip, heading = QPointF(*self._from.point), self._point, QPointF()
        if over and end:
            anchor = over.anchor(end)
            tip, heading = QPointF(*anchor.point), QPointF(*anchor.heading)
        bend = min((tip - start).manhattanLength() / 2, 70)
        path = QPainterPath(start)
        # A wire that runs backwards arches over the blocks between, and so looks like a loop.
        backwards = (start.x() - tip.x()) * self._from.heading[0]
        arch = QPointF(0, -min(max(backwards, 0) / 2, 84))
        leaving = start + QPointF(*self._from.heading) * bend
        path.cubicTo(leaving + arch, tip + heading * bend + arch, tip)
        self._line.setPath(path)
        solid = end and not refusal
        self._line.setPen(
            pen(colour, 2.2, Qt.PenStyle.SolidLine if solid else Qt.PenStyle.DashLine)
        )

    def _loop_wires(self) -> list[Wire]:
        loop = self._refusal.loop if self._refusal else ()
        steps = set(zip(loop, (*loop[1:], *loop[:1]), strict=True))
        return [wire for wire in self.board.wires if (wire.source, wire.target) in steps]

    def clear(self) -> None:
        super().clear()
        self.diagram.show_open(())

    def finish(self) -> None:
        if self._refusal:
            self.canvas.session.told.emit(self._refusal.text)
        elif self._wire:
            self.editor.join(self._wire)
        elif self._over is None and self.canvas.visible_rect().contains(self._point):
            # The new block's port, not its middle, goes where the wire ends.
            side = (1 if self._start.outgoing else -1) * layout.BLOCK_SIZE[0] / 2
            wanted = (self._point.x() + side, self._point.y())
            spot = self._in_line(wanted, list(self.diagram.positions().values()), False)
            title = (
                f"{'From' if self._start.outgoing else 'Into'} {spelled(self.board, self._start)}"
            )
            found = choices.for_loose_end(self.editor, self._start, spot)
            self.canvas.choose(title, found, self._point)


class Placing(_Splicing):
    """Something from the palette. A probe attaches itself to the block or wire that it is put on,
    and a block takes the place of one of its own kind.
    """

    def __init__(self, canvas: "Canvas", name: str) -> None:
        super().__init__(canvas, QPointF())
        self._name, self._kind = name, entries()[name].kind
        self._others = list(self.diagram.positions().values())
        self._watch: End | None = None
        self._replace = ""
        self._ghost: QGraphicsRectItem
        if self._kind:
            colour = self.theme.accent if issubclass(self._kind, Probe) else ""
            look = Look(self.theme, entries()[name].title if colour else "", colour)
            self._ghost = Block("", self._kind(), Site(""), look)
        else:
            self._ghost = QGraphicsRectItem(box_around(0, 0, 200, 90))
            self._ghost.setPen(pen(self.theme.accent, 1.5, Qt.PenStyle.DashLine))
        self._ghost.setOpacity(0.75)
        self._put_up(self._ghost)

    def follow(self, point: QPointF, free: bool) -> None:
        ghost, diagram = self._ghost, self.diagram
        ghost.setPos(*self._in_line(as_point(point), self._others, free))
        self._watch, self._replace, self._onto, words = None, "", None, ""
        if not isinstance(ghost, Block):
            return
        under, wires = diagram.block_at(point), []
        if ghost.is_chip and under and not under.is_chip:
            self._watch = End(under.key, usual_signal(under.component), True)
        elif under and self._name in editing.alternatives(self.board, under.key):
            self._replace = under.key
            words = f"Change {self.board.label(under.key)} to {ghost.title}"
        elif ghost.is_chip and not under:
            if wire := diagram.wire_at(point, self.canvas.reach, probes=False):
                self._watch, wires = diagram.signal_at(wire, point), [wire]
        elif not under and self._try_splice(ghost, point):
            return
        if self._watch:
            words = f"Probe {spelled(self.board, self._watch)}"
        diagram.show_glowing(self.theme.good, [under.key] if under and words else (), wires)
        self.canvas.hint.say(words, point)

    def finish(self) -> None:
        spot = as_point(self._ghost.pos())
        if self._watch:
            self.editor.place_wired(self._name, self._watch)
        elif self._replace:
            self.editor.change_type(self._replace, self._name)
        elif self._onto:
            self.editor.place_on(self._name, self._onto, spot)
        else:
            self.canvas.place(self._name, spot)

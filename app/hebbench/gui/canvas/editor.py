"""What is selected on the canvas, and the edits made to it. Each is one undoable step."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

import msgspec
from PySide6.QtCore import QObject, QRectF, Signal

from hebbench.model import layout
from hebbench.model.board import Breadboard
from hebbench.model.layout import Point
from hebbench.model.sections import Note
from hebbench.model.wires import Wire
from hebbench_components.core import BoardError, Probe

from ..reading import linked_sources
from . import clipboard, editing, fragments
from .catalogue import entries
from .drawing import as_point
from .editing import snapped
from .notes import HEADING
from .starters import STARTERS
from .view import DiagramView
from .wiring import End

T = TypeVar("T")
_NEW_FRAME = (340.0, 150.0)


class Editor(QObject):
    """Selected blocks are the session's; selected wires and notes matter only here."""

    changed = Signal()  # the selection, or the board under it

    def __init__(self, view: DiagramView) -> None:
        super().__init__(view)
        self.view, self.session, self.diagram = view, view.session, view.diagram
        self.wires: frozenset[Wire] = frozenset()
        self.notes: frozenset[int] = frozenset()
        self._keys_shown: tuple[str, ...] = ()
        self._note_count = 0
        self.session.selection_changed.connect(self._show_selection)
        self.session.opened.connect(self._forget)
        view.board_shown.connect(self._show_selection)

    @property
    def board(self) -> Breadboard:
        return self.session.board

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(filter(self.diagram.blocks.__contains__, self.session.selection))

    @property
    def count(self) -> int:
        return len(self.keys) + len(self.wires) + len(self.notes)

    @property
    def lone_key(self) -> str:
        return self.keys[0] if self.keys and self.count == 1 else ""

    @property
    def lone_wire(self) -> Wire | None:
        return next(iter(self.wires), None) if self.count == 1 else None

    # Selecting

    def select(
        self, keys: Iterable[str] = (), wires: Iterable[Wire] = (), notes: Iterable[int] = ()
    ) -> None:
        self._keys_shown = tuple(keys)
        self.wires, self.notes = frozenset(wires), frozenset(notes)
        self.session.select(self._keys_shown)
        self._show_selection()

    def select_all(self) -> None:
        self.select(self.board.components, (), range(len(self.board.notes)))

    def _forget(self) -> None:
        self.wires, self.notes = frozenset(), frozenset()

    def _show_selection(self) -> None:
        diagram = self.diagram
        # Another panel chose a block, or an undo renumbered the notes.
        if self.session.selection != self._keys_shown or len(diagram.notes) != self._note_count:
            self._forget()
        self._keys_shown, self._note_count = self.session.selection, len(diagram.notes)
        self.wires = self.wires.intersection(diagram.links)
        diagram.show_selected(set(self.keys), self.wires, self.notes)
        self.changed.emit()

    def extent(self) -> QRectF:
        diagram, extent = self.diagram, QRectF()
        for key in self.keys:
            extent |= diagram.blocks[key].extent()
        for index in self.notes:
            extent |= diagram.notes[index].extent()
        for wire in self.wires:
            extent |= diagram.links[wire].sceneBoundingRect()
        return extent

    def reveal(self) -> None:
        if self.count and not self.view.visible_rect().contains(extent := self.extent()):
            self.view.reveal(extent)

    def carried(self) -> tuple[set[str], set[int]]:
        """The selected blocks and notes, with all that stands in selected frames."""
        keys, notes = set(self.keys), set(self.notes)
        for index in self.notes:
            frame = self.board.notes[index]
            if frame.size:
                inside = QRectF(*frame.position, *frame.size).contains
                keys |= {key for key, point in self.diagram.positions().items() if inside(*point)}
                notes |= {n for n, note in enumerate(self.board.notes) if inside(*note.position)}
        return keys, notes

    # Changing

    def change(self, title: str, apply: Callable[[Breadboard], T], gesture: str = "") -> T | None:
        """None if the change is refused, and then the user is told why."""
        try:
            with self.session.edit(title, gesture=gesture) as board:
                # Blocks that were laid out for want of a position stay where they are seen.
                board.positions = self.diagram.positions()
                pinned = board.copy()
                result = apply(board)
                if board == pinned:
                    board.positions = self.board.positions.copy()
        except BoardError as error:
            self.session.told.emit(str(error))
            return None
        return result

    def _add(self, title: str, apply: Callable[[Breadboard], str | list[str]]) -> None:
        known = len(self.board.notes)
        if (added := self.change(title, apply)) is not None:
            keys = [added] if isinstance(added, str) else added
            self.select(keys, (), range(known, len(self.board.notes)))
            self.reveal()

    def free_spot(self, size: Point = layout.BLOCK_SIZE) -> Point:
        """Beside the selected block, or else at the left of the view."""
        placed, seen = self.diagram.positions(), self.view.visible_rect()
        if not self.lone_key:
            corner = (seen.left() + layout.COLUMN / 2, seen.top() + layout.ROW / 2)
            return layout.Floor(self.board, placed).free_spot(snapped(corner), size)
        if size == layout.CHIP_SIZE:
            return layout.probe_spot(self.board, placed, self.lone_key)
        x, y = placed[self.lone_key]
        return layout.Floor(self.board, placed).free_spot((x + layout.COLUMN, y), size)

    def place(self, name: str, position: Point | None = None) -> None:
        """Add a component or a starter network."""
        if name in STARTERS:
            self._add(f"Add {name}", lambda b: fragments.insert(b, STARTERS[name](), position))
            return
        kind = entries()[name].kind
        size = layout.CHIP_SIZE if kind and issubclass(kind, Probe) else layout.BLOCK_SIZE
        spot = position or self.free_spot(size)
        self._add(_adding(name), lambda board: editing.place(board, name, spot))

    def place_wired(self, name: str, start: End, position: Point | None = None) -> None:
        self._add(_adding(name), lambda board: editing.place_wired(board, name, start, position))

    def place_on(self, name: str, wire: Wire, position: Point | None = None) -> None:
        spot = position or snapped(self.diagram.links[wire].middle())
        self._add(_adding(name), lambda board: editing.place_spliced(board, name, wire, spot))

    def join(self, wire: Wire) -> None:
        self.change("Wire", lambda board: editing.add_wire(board, wire))

    def move(self, shift: Point, *, onto: Wire | None = None, gesture: str = "") -> None:
        """Move what is carried. A lone block may be spliced `onto` a wire."""
        keys, notes = self.carried()

        def apply(board: Breadboard) -> None:
            editing.move(board, keys, notes, shift)
            if onto:
                editing.splice(board, self.lone_key, onto)

        self.change("Splice" if onto else "Move", apply, gesture)

    def delete(self, title: str = "Delete") -> None:
        keys, wires, notes = self.keys, self.wires, self.notes
        self.change(title, lambda board: editing.remove(board, keys, wires, notes))

    def rename(self, key: str, label: str) -> None:
        if key in self.board:
            self.change("Rename", lambda board: editing.rename(board, key, label))

    def change_type(self, key: str, name: str) -> None:
        before = len(self.board.wires)
        title = f"Change to {entries()[name].title}"
        self.change(title, lambda board: editing.change_type(board, key, name))
        if lost := before - len(self.board.wires):
            wires = "1 wire was" if lost == 1 else f"{lost} wires were"
            self.session.told.emit(f"{wires} removed: {entries()[name].title} has no such port.")

    def rearrange(
        self, title: str, arrange: Callable[[Mapping[str, Point]], Mapping[str, Point]]
    ) -> None:
        chosen = {key: self.diagram.blocks[key].centre for key in self.keys}
        self.change(title, lambda board: board.positions.update(arrange(chosen)))

    def tidy(self) -> None:
        """The selected blocks if there are several, or else the whole board."""
        whole = len(self.keys) < 2
        keys = list(self.board.components) if whole else self.keys
        self.change("Tidy Layout", lambda board: editing.tidy(board, keys))
        if whole:
            self.view.zoom_to_fit()

    # Notes and frames

    def add_note(self, note: Note) -> None:
        def apply(board: Breadboard) -> list[str]:
            board.notes += (note,)
            return []

        self._add("Add Frame" if note.size else "Add Note", apply)

    def add_frame(self, centre: Point | None = None) -> None:
        """With no place given, around the selected blocks."""
        if centre is None and self.keys:
            box = self.extent().adjusted(-12, -HEADING, 12, 8)
            corner, size = as_point(box.topLeft()), (box.width(), box.height())
        else:
            x, y = centre or as_point(self.view.visible_rect().center())
            corner, size = (x - _NEW_FRAME[0] / 2, y - _NEW_FRAME[1] / 2), _NEW_FRAME
        self.add_note(Note("Frame", snapped(corner, 1), snapped(size, 1)))

    def change_note(self, title: str, index: int, gesture: str = "", **fields: object) -> None:
        def apply(board: Breadboard) -> None:
            notes = list(board.notes)
            notes[index] = msgspec.structs.replace(notes[index], **fields)
            board.notes = tuple(note for note in notes if note.text or note.size)

        self.change(title, apply, gesture)

    # The clipboard

    def _part(self) -> Breadboard:
        return fragments.extract(self.diagram.board_as_seen(), *self.carried())

    def copy(self) -> None:
        clipboard.copy(self.session, self._part())

    def cut(self) -> None:
        self.copy()
        keys, notes = self.carried()
        self.select(keys, self.wires, notes)
        self.delete("Cut")

    def paste(self, text: str, centre: Point | None = None) -> None:
        clipboard.read(self.session, text, lambda part: self._paste(part, centre))

    def _paste(self, part: Breadboard, centre: Point | None) -> None:
        trial = self.board.copy()

        def add() -> None:
            self._add("Paste", lambda board: fragments.insert(board, part, centre))

        def rehearse() -> Breadboard:
            with contextlib.suppress(BoardError):  # `add` will say so
                fragments.insert(trial, part, centre)
            return trial

        self.session.read_data(rehearse, add) if linked_sources(part) else add()

    def duplicate(self) -> None:
        self._add("Duplicate", lambda board: fragments.insert(board, self._part()))


def _adding(name: str) -> str:
    return f"Add {entries()[name].title}"

"""The scene that draws a board. It changes nothing: the canvas and the SVG export both show it."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import QObject, QPointF, QRectF
from PySide6.QtWidgets import QGraphicsScene

from hebbench.model import layout
from hebbench.model.board import Breadboard
from hebbench.model.layout import Point
from hebbench.model.wires import Wire
from hebbench_components.core import Site

from .. import theme as themes
from ..theme import Theme
from .blocks import Block, Look
from .drawing import as_point, box_around
from .links import Link, Style
from .notes import NoteItem
from .routing import Router, distance_to
from .wiring import End, ends_of, ports_of


class Diagram(QGraphicsScene):
    def __init__(self, parent: QObject | None = None, *, cached: bool = False) -> None:
        super().__init__(parent)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.board, self.theme, self._cached = Breadboard(), themes.current(), cached
        self.blocks: dict[str, Block] = {}
        self.links: dict[Wire, Link] = {}
        self.notes: list[NoteItem] = []
        self.assumed: dict[str, Point] = {}  # places given to blocks that have none of their own
        self._placed: dict[str, Point] = {}
        self._ports: dict[str, list[End]] = {}
        self._peers: dict[End, list[Block]] = {}
        self._routed: object = None
        self._far = False

    def show(self, board: Breadboard, theme: Theme) -> None:
        """Bring the items in line with the board, touching only those that differ."""
        self.board, self.theme = board, theme
        self.assumed = {key: point for key, point in self.assumed.items() if key in board}
        placed = self._placed = layout.positions(board, self.assumed)
        self.assumed |= {key: point for key, point in placed.items() if key not in board.positions}
        self._show_blocks(placed)
        self._show_links()
        self._show_notes()
        analysis = board.analysis()
        self._ports = {key: ports_of(analysis, key) for key in self.blocks}
        geometry = (placed, list(board.wires), self._ports)
        if geometry != self._routed:
            self._peers = defaultdict(list)
            for start, end in map(ends_of, board.wires):
                self._peers[start].append(self.blocks[end.key])
                self._peers[end].append(self.blocks[start.key])
            self._route(self.blocks.keys())
            self._routed = geometry

    @property
    def is_empty(self) -> bool:
        return not (self.blocks or self.notes)

    def positions(self) -> dict[str, Point]:
        """Where the board has its blocks, even while some are shown being moved."""
        return self._placed.copy()

    def board_as_seen(self) -> Breadboard:
        """A copy in which every block has the position at which it is shown."""
        board = self.board.copy()
        board.positions = self.positions()
        return board

    def move_blocks(self, centres: Mapping[str, Point], shift: Point) -> None:
        """Show blocks moved from these centres, until the next `show`."""
        links = [link for wire, link in self.links.items() if _inside(wire, centres)]
        for key, (x, y) in centres.items():
            self.blocks[key].move_to((x + shift[0], y + shift[1]))
        for link in links:
            link.setPos(*shift)
        self._route(centres.keys(), spare={link.wire for link in links})
        self._routed = None

    def extent(self) -> QRectF:
        extent = QRectF()
        for block in self.blocks.values():
            extent |= block.extent()
        for note in self.notes:
            extent |= note.extent()
        for link in self.links.values():
            extent |= link.sceneBoundingRect() | link.mapRectToScene(link.childrenBoundingRect())
        return extent

    # Marks

    def show_selected(
        self, keys: Collection[str], wires: Collection[Wire], notes: Collection[int]
    ) -> None:
        for key, block in self.blocks.items():
            if block.look.selected != (key in keys):
                block.restyle(selected=key in keys)
        for wire, link in self.links.items():
            if link.style.selected != (wire in wires):
                link.restyle(selected=wire in wires)
        for index, item in enumerate(self.notes):
            if item.selected != (index in notes):
                item.selected = index in notes
                item.update()

    def show_from_far(self, far: bool) -> None:
        if far != self._far:
            self._far = far
            for block in self.blocks.values():
                block.restyle(far=far)
            for link in self.links.values():
                link.restyle(far=far)

    def show_open(self, keys: Collection[str]) -> None:
        """These blocks show all of their ports."""
        for key, block in self.blocks.items():
            if block.look.open != (key in keys):
                block.restyle(open=key in keys)

    def show_glowing(
        self, colour: str, keys: Collection[str] = (), wires: Collection[Wire] = ()
    ) -> None:
        for key, block in self.blocks.items():
            if block.look.glow or key in keys:
                block.restyle(glow=colour if key in keys else "")
        for wire, link in self.links.items():
            if link.style.glow or wire in wires:
                link.restyle(glow=colour if wire in wires else "")

    # What is at a point

    def block_at(self, point: QPointF, margin: float = 0) -> Block | None:
        x, y = as_point(point)
        hits = [
            block
            for block in reversed(self.blocks.values())
            if block.box[0] - margin <= x <= block.box[2] + margin
            and block.box[1] - margin <= y <= block.box[3] + margin
        ]
        return max(hits, key=Block.zValue, default=None)

    def port_at(self, point: QPointF, reach: float) -> End | None:
        """Ports reach further outside their block than into it, where a press means moving."""
        block = self.block_at(point) or self.block_at(point, reach)
        if block is None or not block.sockets:
            return None
        distance, end = min(
            (math.dist(block.anchor(end).point, as_point(point)), end) for end in block.sockets
        )
        inside = block.card.contains(point - block.pos())
        return end if distance <= (min(reach, 11) if inside else reach) else None

    def wire_at(self, point: QPointF, reach: float, *, probes: bool = True) -> Wire | None:
        near = box_around(*as_point(point), 2 * reach + 24, 2 * reach + 24)
        distances = {
            wire: link.distance_to(as_point(point)) + bool(link.style.probe_colour)
            for wire, link in self.links.items()
            if (probes or not link.style.probe_colour) and link.sceneBoundingRect().intersects(near)
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and distances[nearest] <= reach else None

    def signal_at(self, wire: Wire, point: QPointF) -> End:
        """What the wire carries, or its errors if the point is nearer their line."""
        link, spot = self.links[wire], as_point(point)
        on_errors = link.distance_to(spot) < distance_to(link.points, spot)
        return End(wire.source, "error" if on_errors else wire.source_port, True)

    def note_at(self, point: QPointF) -> int | None:
        hits = [
            n for n, item in enumerate(self.notes) if item.holds(point) or item.has_grip_at(point)
        ]
        return max(reversed(hits), key=lambda n: self.notes[n].zValue(), default=None)

    # Keeping the items in step

    def _show_blocks(self, placed: Mapping[str, Point]) -> None:
        board, analysis = self.board, self.board.analysis()
        for key, block in list(self.blocks.items()):
            if key not in board or board[key].type_name != block.component.type_name:
                self.removeItem(self.blocks.pop(key))
        problems = {problem.key: problem.text for problem in reversed(analysis.problems)}
        colours = {key: self.theme.colour(index) for index, key in enumerate(board.probes)}
        for key, component in board.components.items():
            site = analysis.sites.get(key) or Site(key)
            watched = analysis.incoming.get((key, "input"), ()) if key in colours else ()
            look: dict[str, Any] = {
                "theme": self.theme,
                "label": board.label(key),
                "problem": problems.get(key, ""),
                "colour": colours.get(key, ""),
                "watching": ", ".join(wire.signal.removesuffix(".output") for wire in watched),
            }
            if key in self.blocks:
                block = self.blocks[key]
                block.represent(component, site)
                block.restyle(**look)
            else:
                block = self.blocks[key] = Block(key, component, site, Look(far=self._far, **look))
                self.addItem(block)
                self._routed = None
                if self._cached:
                    block.use_cache()
            if block.centre != placed[key]:
                block.move_to(placed[key])

    def _show_links(self) -> None:
        analysis = self.board.analysis()
        for wire in self.links.keys() - set(self.board.wires):
            self.removeItem(self.links.pop(wire))
        faulty, backward = {problem.wire for problem in analysis.problems}, set(analysis.error_path)
        # A signal's branches share a track, so only its main wire has the width written on it.
        by_rank = sorted(analysis.network, key=lambda wire: wire.target_port != "input")
        trunks = {wire.signal: wire for wire in reversed(by_rank)}
        for wire in self.board.wires:
            if wire not in self.links:
                self.links[wire] = Link(wire, Style(self.theme, far=self._far))
                self.addItem(self.links[wire])
            probe_colour = self.blocks[wire.target].look.colour
            sized = not probe_colour and wire.target_port != "step_size"
            self.links[wire].restyle(
                theme=self.theme,
                size=analysis.size(wire.source, wire.source_port) if sized else None,
                is_trunk=trunks.get(wire.signal) == wire,
                probe_colour=probe_colour,
                carries_errors=wire in backward,
                faulty=wire in faulty,
            )

    def _show_notes(self) -> None:
        notes = self.board.notes
        while len(self.notes) > len(notes):
            self.removeItem(self.notes.pop())
        for note in notes[len(self.notes) :]:
            self.notes.append(NoteItem(note, self.theme))
            self.addItem(self.notes[-1])
        for item, note in zip(self.notes, notes, strict=True):
            item.theme = self.theme
            item.represent(note)

    def _route(self, keys: Collection[str], spare: Collection[Wire] = ()) -> None:
        wires = [
            wire
            for wire in self.board.wires
            if (wire.source in keys or wire.target in keys) and wire not in spare
        ]
        touched = {key for wire in wires for key in (wire.source, wire.target)}
        for key in touched if spare else touched.union(keys):
            self.blocks[key].arrange(self._ports[key], self._peers)
        router = Router([block.box for block in self.blocks.values()])
        # Main wires have the first choice of tracks, and probes the last.
        for wire in sorted(
            wires, key=lambda w: (self.blocks[w.target].is_chip, w.target_port != "input")
        ):
            (start, end), link = ends_of(wire), self.links[wire]
            source, target = self.blocks[start.key], self.blocks[end.key]
            link.setPos(0, 0)
            origin = source.tap(start, target) if target.is_chip else source.anchor(start)
            link.follow(router.route(origin, target.anchor(end), wire.signal))


def _inside(wire: Wire, keys: Collection[str]) -> bool:
    return wire.source in keys and wire.target in keys

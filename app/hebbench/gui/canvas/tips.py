"""Tooltips: what a block, a port or a wire is, with the equation where there is one."""

import base64
import html

from PySide6.QtCore import QObject, QPointF

from hebbench.model.wires import Wire

from .. import equations, typesetting
from .. import theme as themes
from ..raster import image_bytes
from ..session import Session
from ..text import plain
from .blocks import Block
from .catalogue import entries
from .diagram import Diagram
from .wiring import End, ends_of, spelled

_SIGNALS = {
    "weights": "Its weights, for a probe or a Transpose synapse.",
    "error": "The errors that run back from the criterion.",
}


def _tip(heading: str, *paragraphs: str, latex: str = "", alarm: str = "") -> str:
    parts = [f"<b>{html.escape(heading)}</b>", *map(html.escape, paragraphs)]
    if alarm:
        parts.insert(1, f"<font color='{themes.current().bad}'>{html.escape(alarm)}</font>")
    if latex and typesetting.is_ready(latex) and (picture := typesetting.image(latex, 15)):
        source = f"data:image/png;base64,{base64.b64encode(image_bytes(picture)).decode()}"
        size = picture.deviceIndependentSize().toSize()
        parts.append(f"<img src='{source}' width='{size.width()}' height='{size.height()}'>")
    rows = "".join(f"<tr><td>{part}</td></tr>" for part in parts if part)
    return f"<qt><table width='300' cellspacing='3'>{rows}</table></qt>"


def _entry_equation(name: str | None) -> str:
    kind = entries()[name].kind if name else None
    return kind().typeset() if kind else ""


class Tips(QObject):
    """Equations are typeset from when the pointer arrives, and so are there when the tip shows."""

    def __init__(self, session: Session, diagram: Diagram) -> None:
        super().__init__(diagram)
        self._session, self._diagram = session, diagram
        self._typesetter = equations.Typesetter(self)

    def _prepare(self, latex: str) -> None:
        self._typesetter.want([(latex, True)] if latex else [])

    def prepare_block(self, block: Block) -> None:
        self._prepare(block.component.typeset(block.site))

    def prepare_entry(self, name: str | None) -> None:
        self._prepare(_entry_equation(name))

    def of_entry(self, name: str | None) -> str:
        if not name:
            return ""
        entry, how = entries()[name], "Drag it to the canvas, or double-click."
        return _tip(entry.title, entry.help, how, latex=_entry_equation(name))

    def at(self, point: QPointF, reach: float) -> str:
        if end := self._diagram.port_at(point, reach):
            return self._of_port(end)
        if block := self._diagram.block_at(point):
            return self._of_block(block)
        wire = self._diagram.wire_at(point, reach)
        return self._of_wire(wire, self._diagram.signal_at(wire, point)) if wire else ""

    def _of_block(self, block: Block) -> str:
        look, diverged = block.look, self._session.frame.diverged
        return _tip(
            block.title
            if look.label.casefold() == block.title.casefold()
            else f"{look.label}: {block.title}",
            plain(block.component.summary()),
            "It is frozen: its weights do not learn." * look.frozen,
            f"Expressions call it {block.key}." * (look.label != block.key and not block.is_chip),
            latex=block.component.typeset(block.site),
            alarm=str(diverged) if look.diverged else look.problem,
        )

    def _values(self, end: End) -> str:
        size = self._diagram.board.analysis().size(end.key, end.port)
        return "" if size is None else "1 value." if size == 1 else f"{size:,} values."

    def _of_port(self, end: End) -> str:
        component = self._diagram.board[end.key]
        helps = {p.name: p.help for p in (component.outputs if end.outgoing else component.inputs)}
        about = helps.get(end.port) or _SIGNALS.get(end.port, "")
        return _tip(
            f"{end.key}.{end.port}", f"{about} {self._values(end)}", "Drag from here to wire."
        )

    def _of_wire(self, wire: Wire, signal: End) -> str:
        board, how = self._diagram.board, "Right-click to probe it, or drag to branch off."
        if signal.port != wire.source_port:
            return _tip(spelled(board, signal), _SIGNALS["error"], how)
        faults = [problem.text for problem in board.analysis().problems if problem.wire == wire]
        heading = " → ".join(spelled(board, end) for end in ends_of(wire))
        return _tip(heading, self._values(signal), how, alarm=" ".join(faults))

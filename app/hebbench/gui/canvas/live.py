"""The run, shown on the diagram: values in the pictures, marks, and the debugger's spotlight."""

import time
from collections import deque

from PySide6.QtCore import QEvent, QObject, QRectF, QTimer
from PySide6.QtWidgets import QGraphicsView

from hebbench.model.board import Breadboard
from hebbench.model.wires import Wire
from hebbench_components.core import BoardError, Diverged, Stage

from ..session import Session
from .blocks import LEGIBLE, PICTURED, Block
from .diagram import Diagram
from .drawing import stage_colour
from .links import Readout

# What one frame may spend. A larger board takes its turns over several frames.
_READING_SECONDS, _MOST_REDRAWN = 0.001, 4
_MOST_VALUES = 3
_SOON_MS = 25
_RUNNING_SECONDS = 0.1  # between pictures during a run: faster, they would only flicker


class LiveValues(QObject):
    def __init__(self, session: Session, diagram: Diagram, view: QGraphicsView) -> None:
        super().__init__(view)
        self._session, self._diagram, self._view = session, diagram, view
        self._turns: deque[Block] = deque()
        self._fresh: set[Block] = set()  # those that show the present frame
        self._marked: tuple[Breadboard | None, Diverged | None] = (None, None)
        self._lit, self._due = "", 0.0
        self.readouts: list[Readout] = []
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._show_values)
        self._moved = QTimer(self, singleShot=True, interval=_SOON_MS)
        self._moved.timeout.connect(self._show_spotlight)
        session.frame_changed.connect(self._show_frame)
        session.spotlight_changed.connect(self._show_spotlight)
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._show_frame()
        return False

    def board_changed(self) -> None:
        self._turns = deque(block for block in self._diagram.blocks.values() if block.face)
        self._marked = (None, None)
        self._show_frame()

    def catch_up(self) -> None:
        """Blocks out of view are left behind: call this when others may have come into it."""
        if not self._later.isActive():
            self._later.start(_SOON_MS)
        if self._lit and not self._moved.isActive():
            self._moved.start()

    def _seen(self) -> QRectF:
        return self._view.mapToScene(self._view.viewport().rect()).boundingRect()

    def _show_frame(self) -> None:
        if self._view.isVisible():
            self._fresh.clear()
            self._show_marks()
            if not self._session.frame.running or time.perf_counter() >= self._due:
                self._show_values()
            elif not self._later.isActive():
                # Usually a later frame comes first, and then the window is painted once for both.
                self._later.start(round(2000 * _RUNNING_SECONDS))
            if self._session.spotlight or self._lit:
                self._show_spotlight()

    def _show_values(self) -> None:
        if self._view.transform().m11() < PICTURED:
            return
        frame, seen = self._session.frame, self._seen()
        left, top, right, bottom = seen.left(), seen.top(), seen.right(), seen.bottom()
        allowance = 2 if frame.running else 10
        self._due = time.perf_counter() + _RUNNING_SECONDS
        deadline = time.perf_counter() + allowance * _READING_SECONDS
        redraws = allowance * _MOST_REDRAWN
        self._later.stop()
        for _ in range(len(self._turns)):
            block = self._turns[0]
            x0, y0, x1, y1 = block.box
            in_view = x0 < right and x1 > left and y0 < bottom and y1 > top
            if in_view and block not in self._fresh:
                if not redraws or time.perf_counter() > deadline:
                    self._later.start(_SOON_MS)
                    return
                redraws -= block.show_values(frame.moment)
                self._fresh.add(block)
            self._turns.rotate(-1)

    def _show_marks(self) -> None:
        session, frame = self._session, self._session.frame
        # Phases freeze and thaw synapses as the run goes.
        in_force = frame.moment.board if frame.moment and session.up_to_date else session.board
        if in_force is self._marked[0] and frame.diverged is self._marked[1]:
            return
        self._marked = (in_force, frame.diverged)
        for key, block in self._diagram.blocks.items():
            has_diverged = frame.diverged is not None and frame.diverged.component == key
            frozen = bool(getattr(in_force.components.get(key), "frozen", False))
            if (has_diverged, frozen) != (bool(block.look.diverged), block.look.frozen):
                block.restyle(diverged="Diverged" * has_diverged, frozen=frozen)

    def _show_spotlight(self) -> None:
        diagram, spotlight = self._diagram, self._session.spotlight
        for readout in self.readouts:
            diagram.removeItem(readout)
        self.readouts = []
        if self._lit in diagram.blocks:
            diagram.blocks[self._lit].restyle(lit="")
        self._lit = spotlight.key if spotlight else ""
        if spotlight is None or spotlight.key not in diagram.blocks:
            return
        theme, analysis = diagram.theme, diagram.board.analysis()
        diagram.blocks[spotlight.key].restyle(lit=stage_colour(theme, spotlight.stage))
        if self._view.transform().m11() < LEGIBLE:
            return
        cards = (block.card.translated(block.pos()) for block in diagram.blocks.values())
        taken = list(filter(self._seen().intersects, cards))
        place = {key: index for index, key in enumerate(analysis.order)}
        now = place.get(spotlight.key, len(place))
        for wire in analysis.network:
            reached = spotlight.stage != Stage.FORWARD or place[wire.source] <= now
            if reached and wire.source_port != "weights":
                self._read_out(wire, wire.signal, taken, backward=False)
        for wire in analysis.error_path if spotlight.stage != Stage.FORWARD else ():
            if spotlight.stage != Stage.BACKWARD or place[wire.target] >= now:
                self._read_out(wire, f"{wire.source}.error", taken, backward=True)

    def _read_out(self, wire: Wire, signal: str, taken: list[QRectF], *, backward: bool) -> None:
        """It keeps clear of what is `taken`, and adds its own place to that."""
        moment, link = self._session.frame.moment, self._diagram.links[wire]
        if not self._seen().intersects(link.sceneBoundingRect()):
            return
        try:
            values = moment.read(signal).ravel() if moment else None
        except BoardError:
            return
        if values is None:
            return
        shown = values if values.size <= _MOST_VALUES else values[: _MOST_VALUES - 1]
        lines = [f"{value + 0:.3g}".replace("-", "−") for value in shown.tolist()]
        lines += ["…"] * (shown.size < values.size)
        if wire.target_port == "step_size":
            lines = [f"×{line}" for line in lines]
        readout = Readout(lines, link, backward, taken)
        taken.append(readout.rect())
        self._diagram.addItem(readout)
        self.readouts.append(readout)

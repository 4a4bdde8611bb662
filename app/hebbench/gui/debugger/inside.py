"""Step through one finished sample: the forward pass, the errors flowing back, the updates."""

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor, QHideEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from hebbench.engine.feeds import Call
from hebbench.engine.moment import Moment
from hebbench.engine.simulation import Simulation
from hebbench.experiments.worked import learned_name
from hebbench_components.core import BoardError, Ref, Stage

from .. import theme
from ..canvas.drawing import stage_colour
from ..session import Session, Spotlight
from ..text import label
from .parts import IconButton, Line, Section, say, value_text

_STAGES = {Stage.FORWARD: "Forward", Stage.BACKWARD: "Errors back", Stage.UPDATE: "Update"}


def stops_of(moment: Moment) -> list[Spotlight]:
    """Each component's turns in one sample, in the order of the schedule."""
    program, analysis = moment.program, moment.program.analysis
    on_error_path = {key for wire in analysis.error_path for key in (wire.source, wire.target)}
    updated = {*program.learnings, *(s.key for s in program.steps if s.stage >= Stage.UPDATE)}
    return [
        *(Spotlight(key, Stage.FORWARD) for key in analysis.order),
        *(Spotlight(key, Stage.BACKWARD) for key in analysis.order[::-1] if key in on_error_path),
        *(Spotlight(key, Stage.UPDATE) for key in analysis.order if key in updated),
    ]


def describe(simulation: Simulation, stop: Spotlight) -> str:
    """What goes into the component at this turn and what comes of it, a line each."""
    if not simulation.sample or stop not in stops_of(simulation.now):
        return ""
    before, played = simulation.timeline.before_changes(simulation.sample)
    key, program = stop.key, played.program
    component = played.board[key]
    if stop.stage == Stage.FORWARD:
        taken = [p.name for p in component.inputs if not p.late]
        words = {name: name for name in (*taken, *(port.name for port in component.outputs))}
    elif stop.stage == Stage.BACKWARD:
        words = {"error": "target − output" if component.makes_errors else "error"}
        words["input_error"] = "passed back"
    elif key in program.learnings:
        name = learned_name(played, key)
        old, new, letter = before.read(name), played.read(name), name.partition(".")[2][0]
        with np.errstate(over="ignore"):
            return f"Δ{letter} = {value_text(new - old)}\n{letter} = {value_text(new)}"
    else:
        states = (ref.name for ref in program.states if ref.key == key and ref.name != "weights")
        words = {name: name for name in states}
    return "\n".join(
        f"{word} = {value_text(played.read(f'{key}.{name}'))}"
        for name, word in words.items()
        if Ref(key, name) in program.slots
    )


class Pips(QWidget):
    """A segment for each turn, coloured by its stage and filled up to the present one."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.stops: list[Spotlight] = []
        self.place = -1
        self.setFixedHeight(10)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit(int(len(self.stops) * event.position().x() / self.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width = theme.current(), self.width() / max(1, len(self.stops))
        with QPainter(self) as painter:
            for place, stop in enumerate(self.stops):
                ink = QColor(stage_colour(colours, stop.stage))
                ink.setAlpha(255 if place == self.place else 130 if place < self.place else 45)
                painter.fillRect(QRectF(place * width, 2, width - min(2, width / 4), 6), ink)


class Inside(Section):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Inside the sample")
        self.back = IconButton("chevron-left", "The component before (F7)")
        self.on = IconButton("chevron-right", "The next component (F8)")
        self.leave = IconButton("x", "Leave the sample")
        for button in (self.leave, self.back, self.on):
            self.header.addWidget(button)
        self.pips, self.title, self.values = Pips(), Line(), label(wrap=True)
        for widget in (self.pips, self.title, self.values):
            self.column.addWidget(widget)
        self.back.clicked.connect(lambda: self.step(-1))
        self.on.clicked.connect(lambda: self.step(1))
        self.leave.clicked.connect(lambda: session.light(None))
        self.pips.chosen.connect(self._go_to)
        session.spotlight_changed.connect(self.refresh)

    def step(self, direction: int) -> None:
        """To the next turn or the one before. Past either end it goes on into that sample."""
        session, frame = self.session, self.session.frame
        if not session.can_run() or frame.moment is None:
            return
        stops = stops_of(frame.moment)
        if session.spotlight not in stops:
            self._go_to(0 if direction > 0 else len(stops) - 1)
            return
        place = stops.index(session.spotlight) + direction
        if place < 0 and frame.sample <= 1:
            return
        if not 0 <= place < len(stops):
            session.step(direction)
        session.light(stops[place % len(stops)])

    def _go_to(self, place: int) -> None:
        session, frame = self.session, self.session.frame
        if frame.moment:
            if not frame.sample:
                session.seek(1)
            elif frame.running:
                session.pause()
            stops = stops_of(frame.moment)
            session.light(stops[min(place, len(stops) - 1)])

    def calls(self) -> list[Call]:
        return [Call(describe, (self.session.spotlight,))] if self.session.spotlight else []

    def show_frame(self) -> None:
        session, frame, lit = self.session, self.session.frame, self.session.spotlight
        stops = stops_of(frame.moment) if frame.moment else []
        # An older frame may still be running when the user has just stepped inside.
        if lit and session.is_settled and (frame.running or not frame.sample or lit not in stops):
            session.light(None)
            return
        place = stops.index(lit) if lit in stops else -1
        if (stops, place) != (self.pips.stops, self.pips.place):
            self.pips.stops, self.pips.place = stops, place
            self.pips.update()
        self.leave.setVisible(lit is not None)
        if lit is None:
            say(self.title, "Step through it block by block.")
            say(self.values, "")
            return
        say(self.title, f"{_STAGES[lit.stage]}: {session.board.label(lit.key)}", "")
        answer = self.answer(Call(describe, (lit,)))
        if answer is not None:
            say(self.values, str(answer), "bad" if isinstance(answer, BoardError) else "muted")

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.session.light(None)

"""Conditions at which the run pauses."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np
from PySide6.QtWidgets import QCheckBox

from hebbench.engine.simulation import Simulation
from hebbench.experiments.worked import learned_name
from hebbench_components.core import BoardError
from hebbench_components.core.expressions import parse

from ..session import Session
from ..tasks import Task
from ..text import label, tooltip
from .chooser import angle_to_axis, chosen_weight
from .listing import Listing, Row, evaluate, explained
from .parts import Line, say
from .timeline import typed_sample


def _is_test(node: ast.expr) -> bool:
    match node:
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.Call(func=ast.Name(id="any" | "all")):
            return True
    return False


class BreakpointRow(Row):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.fault = ""
        self.armed = QCheckBox()
        self.armed.setChecked(True)
        self.armed.setAccessibleName(f"Stop when {text}")
        self.words = Line(text)
        self.words.setToolTip(tooltip(text))
        self.line.addWidget(self.armed)
        self.line.addWidget(self.words, 1)


class Breakpoints(Listing):
    rows: dict[str, BreakpointRow]

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Breakpoints", "breakpoint", "A sample, or a condition")
        self._told: tuple[str, int] = ("", 0)
        self._checking: Task | None = None
        self.status = label(wrap=True)
        self.column.addWidget(self.status)
        session.frame_changed.connect(self._announce)
        session.board_changed.connect(self._check_again)

    def common(self) -> Iterator[tuple[str, str]]:
        moment, weight = self.session.frame.moment, chosen_weight(self.session)
        if moment is None:
            return
        analysis, board = moment.program.analysis, self.session.board
        if analysis.epoch > 1:
            yield "At each epoch's end", f"sample % {analysis.epoch} == 0"
        if moment.sample:
            yield f"At this sample, {moment.sample:,}", f"sample == {moment.sample}"
        if weight:
            key, name = weight.key, learned_name(moment, weight.key)
            one, who = f"{name}[{weight.row}, {weight.column}]", board.label(key)
            yield f"{who} grows past length 10", f"norm({name}) > 10"
            yield f"{who} jumps by over 0.5", f"norm({name} - previous({name})) > 0.5"
            yield "The chosen weight changes sign", f"{one} * previous({one}) < 0"
            if angle := angle_to_axis(moment, key):
                yield f"{who} comes within 1° of the first eigenvector", f"{angle} < 1"
        for key in analysis.order:
            if analysis.components[key].makes_errors:
                yield f"The cost at {board.label(key)} falls below 0.001", f"{key}.cost < 0.001"

    def meant(self, typed: str) -> str:
        if (sample := typed_sample(typed)) is not None:
            return f"sample == {sample}"
        return super().meant(typed)

    def objection(self, text: str) -> str:
        if _is_test(parse(text).tree):
            return ""
        if not parse(text).names:
            return "a sample is a whole number from 0 up, such as 500"
        return f"this is a number, not a condition. Compare it, as in {text[:60]} > 10"

    def preview(self, value: Any) -> str:
        if np.any(value):
            return "True now. It stops the run when it next turns true."
        return "False now. Press Enter to stop when it turns true."

    def make_row(self, text: str) -> Row:
        row = BreakpointRow(text)
        row.armed.toggled.connect(self.changed)
        return row

    def changed(self) -> None:
        self._arm()
        self._check_again()

    def _arm(self) -> None:
        armed = [row.text for row in self.rows.values() if row.armed.isChecked() and not row.fault]
        if tuple(armed) != self.session.breakpoints:
            self.session.set_breakpoints(armed)
        self.refresh()

    def _check_again(self) -> None:
        """One that an edit has spoilt is set aside until it makes sense again."""
        if self._checking:
            self._checking.cancel()
        if not (texts := list(self.rows)):
            return

        def faults(simulation: Simulation) -> dict[str, str]:
            values = {text: evaluate(simulation, text) for text in texts}
            return {t: explained(v) for t, v in values.items() if isinstance(v, BoardError)}

        future = self.session.call(faults)
        self._checking = Task(self, lambda task: task.result_of(future))
        self._checking.done.connect(self._set_aside)
        self._checking.start()

    def _set_aside(self, faults: dict[str, str] | None) -> None:
        for text, row in self.rows.items():
            row.fault = (faults or {}).get(text, "")
        self._arm()

    def _announce(self) -> None:
        frame = self.session.frame
        if frame.stopped_by and (frame.stopped_by, frame.sample) != self._told:
            self.session.told.emit(self._stop_words())
        self._told = (frame.stopped_by, frame.sample)

    def _stop_words(self) -> str:
        frame = self.session.frame
        return f"Stopped at sample {frame.sample:,} by {frame.stopped_by}"

    def show_frame(self) -> None:
        super().show_frame()
        stopped_by = self.session.frame.stopped_by
        for text, row in self.rows.items():
            say(row.words, text, "bad" if row.fault else "warning" if text == stopped_by else "")
        if stopped_by:
            say(self.status, self._stop_words(), "warning")
        else:
            spoilt = [
                f"Set aside: {row.text}. {row.fault}" for row in self.rows.values() if row.fault
            ]
            say(self.status, "\n".join(spoilt), "bad")

"""Expressions whose values are shown at every moment, and can be put on a scope."""

from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QToolButton

from hebbench.engine.feeds import Call
from hebbench.experiments.worked import learned_name
from hebbench.model import layout
from hebbench_components.core import BoardError
from hebbench_components.core.expressions import parse

from ..session import Session
from ..text import tooltip
from .chooser import angle_to_axis, chosen_weight, has_biases
from .listing import Listing, Row, evaluate, explained
from .parts import Line, say, value_text

_LONGEST_LABEL = 40


def plot_on_scope(session: Session, text: str) -> None:
    """Add a scope that shows the expression, below the first component that it names."""
    try:
        with session.edit("Plot on a scope") as board:
            placed = layout.positions(board)
            named = (name.partition(".")[0] for name in parse(text).names)
            near = next((key for key in (*named, *placed) if key in placed), None)
            spot = layout.probe_spot(board, placed, near) if near else (0.0, 0.0)
            title = text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
            key = board.add(board.unused_key("watch"), "Scope", expressions=[text], label=title)
            board.positions = {**placed, key: spot}
    except BoardError as error:
        session.told.emit(str(error))


class WatchRow(Row):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.words, self.value = Line(text, "muted"), Line()
        self.words.setToolTip(tooltip(text))
        self.value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.value.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.plot = QToolButton(autoRaise=True)
        self.plot.setText("Plot")
        self.plot.setToolTip("Plot on a scope")
        self.plot.setAccessibleName(f"Plot {text} on a scope")
        self.line.addWidget(self.words, 1)
        self.line.addWidget(self.value)
        self.line.addWidget(self.plot)

    def show_value(self, value: Any) -> None:
        if isinstance(value, BoardError):
            say(self.value, "no value", "bad")
            self.value.setToolTip(tooltip(explained(value)))
        else:
            say(self.value, value_text(value), "")
            self.value.setToolTip(tooltip(value_text(value, most=64, digits=8)))
        wanted = self.fontMetrics().horizontalAdvance(self.value.text()) + 6
        self.value.setFixedWidth(min(wanted, self.width() // 2))


class Watches(Listing):
    rows: dict[str, WatchRow]

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Watches", "watch", "Any expression")

    def common(self) -> Iterator[tuple[str, str]]:
        moment, weight = self.session.frame.moment, chosen_weight(self.session)
        if moment is None:
            return
        analysis, board = moment.program.analysis, self.session.board
        if weight:
            key, name = weight.key, learned_name(moment, weight.key)
            who = board.label(key)
            yield "The chosen weight", f"{name}[{weight.row}, {weight.column}]"
            yield f"{who}: length", f"norm({name})"
            yield f"{who}: size of the update", f"norm({name} - previous({name}))"
            if not has_biases(moment, key):
                yield f"{who}: output", f"{key}.output"
                yield f"{who}: step size in use", f"{key}.step_size"
                yield f"{who}: η|x|²", f"{key}.step_size * norm({key}.input)**2"
            if angle := angle_to_axis(moment, key):
                yield f"{who}: angle to the first eigenvector", angle
        for key in analysis.order:
            if analysis.components[key].makes_errors:
                yield f"{board.label(key)}: cost", f"{key}.cost"

    def preview(self, value: Any) -> str:
        return f"= {value_text(value)}"

    def make_row(self, text: str) -> Row:
        row = WatchRow(text)
        row.plot.clicked.connect(lambda: plot_on_scope(self.session, text))
        return row

    def calls(self) -> list[Call]:
        return super().calls() + [Call(evaluate, (text,)) for text in self.rows]

    def show_frame(self) -> None:
        super().show_frame()
        for text, row in self.rows.items():
            if self.session.frame.moment is None:
                row.show_value(BoardError("the board cannot run"))
            elif (value := self.answer(Call(evaluate, (text,)))) is not None:
                row.show_value(value)

"""The worked update of one weight: the rule, the rule with numbers, and the sum of its terms."""

import re

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QStackedWidget, QVBoxLayout

from hebbench.engine.feeds import Call
from hebbench.engine.moment import Moment
from hebbench.experiments.formulas import number_text
from hebbench.experiments.worked import WorkedRow, equation_of, worked_weight
from hebbench_components.core import BoardError
from hebbench_components.core.typeset import number_latex

from .. import theme
from ..equations import Equation
from ..session import Session, Weight
from ..text import label
from .chooser import Chooser, chosen_weight, has_biases
from .ledger import Ledger, entries
from .parts import Section, say

_CALM_MS = 120


def _lines(*sides: str) -> str:
    rows = " \\\\ ".join(f"= {side}" for side in sides)
    # The typesetter would space a number's sign as it does a subtraction.
    rows = re.sub(r"(\(|= |\{)-", r"\1\\text{−}", rows)
    return f"\\begin{{array}}{{l}} {rows} \\end{{array}}"


class WorkedUpdate(Section):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Worked update")
        self._shown: tuple[object, bool] = (None, False)
        self.chooser, self.ledger = Chooser(session), Ledger()
        self.rule, self.numbers = Equation(), Equation(scale=1.05)
        # Numbers that change at every frame, in a run or a drag, are not worth typesetting.
        self.passing_numbers = label(wrap=True)
        self._either = QStackedWidget()
        self._either.addWidget(self.numbers)
        self._either.addWidget(self.passing_numbers)
        self._calm = QTimer(self, singleShot=True, interval=_CALM_MS)
        self._calm.timeout.connect(self._typeset)
        self._latex = ""
        self.note = label(wrap=True)
        card = QFrame()
        card.setProperty("role", "card")
        inside = QVBoxLayout(card)
        inside.setContentsMargins(8, 7, 8, 4)
        inside.setSpacing(2)
        for widget in (self.chooser, self.rule, self._either, self.ledger, self.note):
            inside.addWidget(widget)
        self.column.addWidget(card)
        session.picked_changed.connect(self.refresh)
        theme.changed.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        self._either.setFixedHeight(round(46 * theme.current().scale))

    def calls(self) -> list[Call]:
        weight = chosen_weight(self.session)
        return [Call(worked_weight, weight)] if weight else []

    def show_frame(self) -> None:
        moment, weight = self.session.frame.moment, chosen_weight(self.session)
        for widget in (self.chooser, self.rule):
            widget.setVisible(weight is not None)
        if moment is None or weight is None:
            lacking = "has a synapse" if moment else "can run"
            self._show_only(f"Once the board {lacking}, each update is worked through here.")
            return
        self.chooser.show_weight(moment, weight)
        answer, running = self.answer(Call(worked_weight, weight)), self.session.frame.running
        if isinstance(answer, BoardError):
            self.rule.set_latex(equation_of(moment, weight.key))
            self._show_only(str(answer))
        elif answer and (answer is not self._shown[0] or running != self._shown[1]):
            self._shown = (answer, running)
            self._show_update(moment, weight, *answer)

    def _typeset(self) -> None:
        self.numbers.set_latex(self._latex)
        self._either.setCurrentWidget(self.numbers)

    def _show_only(self, words: str) -> None:
        self._shown = (None, False)
        self._calm.stop()
        self.numbers.set_latex("")
        self._either.hide()
        self.ledger.hide()
        say(self.note, words)

    def _show_update(self, moment: Moment, weight: Weight, update: WorkedRow, column: int) -> None:
        self.rule.set_latex(update.equation)
        i, j = update.row + 1, column + 1
        if not update.connected[column]:
            self._show_only(f"Input {j} is not connected to output {i}, so this weight stays 0.")
            return
        change = update.rule_change(column)
        words = f"= {update.with_plain_numbers(column)} =\N{NO-BREAK SPACE}{number_text(change)}"
        self.passing_numbers.setText(words)
        if not self.session.frame.running:
            self._latex = _lines(update.with_numbers(column), number_latex(change))
        if self.session.frame.running or self._calm.isActive():
            self.numbers.set_latex("")
            self._either.setCurrentWidget(self.passing_numbers)
        else:
            self._typeset()
        self._calm.stop() if self.session.frame.running else self._calm.start()
        symbol = f"w_{{{i}{',' * (max(i, j) > 9)}{j}}}"
        if has_biases(moment, update.key):
            symbol = f"b_{{{j}}}"
        self.ledger.show_entries(entries(update, column, symbol))
        self._either.show()
        self.ledger.show()
        notes = []
        if update.key != weight.key:
            notes.append(f"This weight is {self.session.board.label(update.key)}'s, transposed.")
        if update.replaced:
            notes.append("An edit at this sample then set other weights.")
        say(self.note, " ".join(notes))

"""Typing a learning rule: it is typeset at each key, and takes effect on Enter."""

import contextlib
import re

from PySide6.QtGui import QColor, QFontDatabase, QHideEvent, QKeyEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from hebbench_components.core import BoardError
from hebbench_components.core.functions import SCALAR_FUNCTIONS
from hebbench_components.core.rules import TERMS, parse_rule
from hebbench_components.core.syntax import ExpressionError
from hebbench_components.synapses.formula import FormulaSynapse

from .. import theme
from ..equations import Equation
from ..focus import ENTER_KEYS, Entered
from ..session import Session
from ..text import caption, plain
from .editors import Editor, Lines
from .layouts import Flow, Fold, Words, button, column, hint

_NEW_CONSTANT = 1.0
_LEFT_SIDE = re.compile(
    r"\s*(?:(?:d|[Δ∆δ]|\\?delta[ _]?)\s*w(?:_?ij|_\{ij\})?\s*=(?!=)|w\s*\+=)", re.I
)


class _RuleBox(Lines):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            Entered(self)
            self.finished.emit()
        else:
            super().keyPressEvent(event)


class FormulaEditor(Editor):
    inline = False

    def __init__(self) -> None:
        super().__init__()
        self._session: Session | None = None
        self._key = self._in_force = self._unknown = self._held_back = ""
        self.box = _RuleBox()
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.box.setStyleSheet(f'QPlainTextEdit {{ font-family: "{family}" }}')
        self.box.installEventFilter(self)
        self.equation, self.shown = Equation(), hint()
        self.status = Words(size=0.9)
        self.name_constant = button("", self._name_constant)
        self._offer = Flow(self.name_constant)
        self._offer.hide()
        terms = [plain(f"{name}: {term.help}") for name, term in TERMS.items()]
        functions = f"Functions: {', '.join(SCALAR_FUNCTIONS)}"
        legend = hint("\n".join([*terms, functions, "Any other name can be a constant."]))
        fold = Fold("Terms", legend, unfolded=False)
        self.setLayout(
            column(
                *(self.shown, self.equation, self.box, self.status, self._offer, fold, legend),
                spacing=3,
            )
        )
        self.setFocusProxy(self.box)
        self.box.textChanged.connect(self._check)
        self.box.finished.connect(self._finish)

    def follow(self, session: Session, key: str) -> None:
        """The synapse whose constants the rule may name."""
        self._session, self._key = session, key
        session.started.connect(self._remind)
        self._check()

    def _remind(self) -> None:
        if self._session and self._held_back:
            self._session.told.emit(f"{self._held_back} Running {self._in_force}")

    def _hold_back(self, why: str) -> None:
        if self._session and (why or self._session.held_back == self._held_back):
            self._session.held_back = why
        self._held_back = why

    def showEvent(self, event: QShowEvent) -> None:
        self._check()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._session and self._session.held_back == self._held_back:
            self._session.held_back = ""

    def _typed(self) -> str:
        """With blanks in place of a leading "dw =", so that positions stay true."""
        text = self.box.toPlainText()
        left = _LEFT_SIDE.match(text)
        return text[left.end() :].rjust(len(text)) if left else text

    def _constants(self) -> dict[str, float]:
        synapse = self._session.board.components.get(self._key) if self._session else None
        return dict(synapse.constants) if isinstance(synapse, FormulaSynapse) else {}

    def show_value(self, value: str) -> None:
        self._in_force = value
        if value != self.box.toPlainText():
            self.box.setPlainText(value)
        self._check()

    def is_typed_in(self) -> bool:
        return self.box.hasFocus() and self.box.toPlainText() != self._in_force

    def _check(self) -> bool:
        text, fault = self._typed(), None
        is_new = text.strip() != self._in_force.strip()
        constants = tuple(self._constants())
        try:
            self.equation.set_latex(parse_rule(text, constants).typeset())
        except ExpressionError as error:
            fault = error
            self.status.say(f"At position {error.position}: {error.cause}", "bad")
            with contextlib.suppress(ExpressionError):  # before its constants are known
                self.equation.set_latex(parse_rule(self._in_force, constants).typeset())
        else:
            self.status.say("Press Enter to use it." if is_new else "", "muted")
        self.shown.say(
            ("Still in force:" if fault else "Not yet in force:")
            if is_new
            else "The rule in force:"
        )
        why = "has a fault" if fault else "is waiting for Enter"
        self._hold_back(f"The formula that you typed {why}, so it is not in use." * is_new)
        self._unknown = fault.unknown_name if fault else ""
        self.name_constant.setText(caption(f"Make “{self._unknown[:20]}” a constant"))
        self._offer.setVisible(bool(self._unknown))
        self.box.setExtraSelections([self._marked(fault)] if fault and text else [])
        return fault is None

    def _marked(self, fault: ExpressionError) -> QTextEdit.ExtraSelection:
        cursor, last = self.box.textCursor(), self.box.document().characterCount() - 1
        start = max(0, min(fault.position, last) - 1)
        cursor.setPosition(start)
        end = min(last, start + max(1, len(fault.unknown_name)))
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        mark = QTextEdit.ExtraSelection()
        mark.cursor = cursor
        mark.format.setBackground(QColor(theme.current().bad))
        mark.format.setForeground(QColor(theme.current().surface))
        return mark

    def _finish(self) -> None:
        if self.box.toPlainText() != self._in_force and self._check():
            self.proposed.emit(self._typed().strip())

    def _name_constant(self) -> None:
        assert self._session
        constants = self._constants() | {self._unknown: _NEW_CONSTANT}
        try:
            self._session.set(f"{self._key}.constants", constants)
        except BoardError as error:
            self.status.say(str(error).partition(": ")[2].capitalize(), "bad")
            return
        self._check()
        self._finish()
        self.box.setFocus()

"""A list of expressions, with a field that checks a new one against the run as it is typed."""

from collections.abc import Iterator
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QVBoxLayout, QWidget

from hebbench.engine.feeds import Call
from hebbench.engine.simulation import Simulation
from hebbench_components.core import BoardError
from hebbench_components.core.expressions import parse
from hebbench_components.core.limits import MAX_EXPRESSION_LENGTH
from hebbench_components.core.syntax import ExpressionError

from ..session import Session
from ..text import caption, label
from .parts import IconButton, Section, say


def evaluate(simulation: Simulation, text: str) -> Any:
    """The expression's present value, or the error that says why it has none."""
    try:
        return simulation.value(text)
    except BoardError as error:
        return error.__cause__ if isinstance(error.__cause__, ExpressionError) else error


def explained(error: BoardError) -> str:
    words = str(error)
    return words[0].upper() + words[1:] + "." * (words[-1] not in ".?")


class Row(QWidget):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text
        self.remove = IconButton("x", f"Remove {text}")
        self.line = QHBoxLayout(self)
        self.line.setContentsMargins(0, 0, 0, 0)
        self.line.setSpacing(2)


class Listing(Section):
    def __init__(self, session: Session, title: str, noun: str, hint: str) -> None:
        super().__init__(session, title)
        self._awaited = False  # Enter was pressed, and the run has yet to check the text
        self.rows: dict[str, Any] = {}
        self.menu = QMenu(self)
        self.menu.setToolTipsVisible(True)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.menu.triggered.connect(self._take_common)
        common = IconButton("plus", f"Add a common {noun}", "Common")
        common.offer(self.menu)
        self.header.addWidget(common)
        self.field = QLineEdit(placeholderText=hint, maxLength=MAX_EXPRESSION_LENGTH)
        self.field.setAccessibleName(f"New {noun}")
        self.field.textEdited.connect(self._typed)
        self.field.returnPressed.connect(self._entered)
        self.verdict = label(wrap=True)
        self._list = QVBoxLayout()
        self._list.setSpacing(0)
        self.column.addLayout(self._list)
        self.column.addWidget(self.field)
        self.column.addWidget(self.verdict)
        session.opened.connect(self._forget)

    # What a subclass says

    def common(self) -> Iterator[tuple[str, str]]:
        """The menu: words, and the expression that they stand for."""
        raise NotImplementedError

    def make_row(self, text: str) -> Row:
        raise NotImplementedError

    def preview(self, value: Any) -> str:
        raise NotImplementedError

    def meant(self, typed: str) -> str:
        """The expression that this text stands for, or a BoardError."""
        return parse(typed).text

    def objection(self, text: str) -> str:
        """Why an expression that has a value still will not do."""
        return ""

    def changed(self) -> None:
        self.refresh()

    # The list

    def add(self, text: str) -> None:
        if text not in self.rows:
            row = self.rows[text] = self.make_row(text)
            row.line.addWidget(row.remove)
            row.remove.clicked.connect(lambda: self.remove(text))
            self._list.addWidget(row)
            self.changed()

    def remove(self, text: str) -> None:
        row = self.rows.pop(text)
        row.hide()
        row.deleteLater()
        self.changed()

    def _forget(self) -> None:
        self.field.clear()
        for text in list(self.rows):
            self.remove(text)

    def _fill_menu(self) -> None:
        self.menu.clear()
        for words, text in self.common():
            action = self.menu.addAction(caption(words))
            action.setData(text)
            action.setToolTip(text)
        if self.menu.isEmpty():
            self.menu.addAction("The board cannot run yet").setEnabled(False)

    def _take_common(self, action: QAction) -> None:
        self.add(action.data())

    # The field

    def _draft(self) -> str | BoardError:
        try:
            return self.meant(typed) if (typed := self.field.text().strip()) else ""
        except BoardError as error:
            return error

    def calls(self) -> list[Call]:
        draft = self._draft()
        return [Call(evaluate, (draft,))] if draft and isinstance(draft, str) else []

    def _typed(self) -> None:
        self._awaited = False
        self.refresh()

    def _entered(self) -> None:
        self._awaited = True
        self.refresh()

    def show_frame(self) -> None:
        draft = self._draft()
        if not draft:
            self._awaited = False
            say(self.verdict, "")
            return
        value = self.answer(Call(evaluate, (draft,))) if isinstance(draft, str) else draft
        if value is None and self.session.frame.moment:
            return
        awaited, self._awaited = self._awaited, False
        if not isinstance(value, BoardError) and (objection := self.objection(str(draft))):
            value = BoardError(objection)
        if isinstance(value, BoardError):
            say(self.verdict, explained(value), "bad")
            if awaited and isinstance(value, ExpressionError):
                self.field.setCursorPosition(value.position - 1)
        elif awaited:
            self.field.clear()
            self.add(str(draft))
            self.refresh()
        else:
            say(self.verdict, "" if value is None else self.preview(value))

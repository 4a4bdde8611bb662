"""The selected block's settings, all derived from its declaration."""

import functools
from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from hebbench.model.board import Breadboard
from hebbench.model.placeholder import Placeholder
from hebbench_components import component_types
from hebbench_components.core import BoardError, Component
from hebbench_components.sources.table import FileSource, Patterns
from hebbench_components.synapses.base import Synapse
from hebbench_components.synapses.formula import FormulaSynapse

from ..canvas import editing
from ..equations import Equation
from ..session import Session
from ..text import caption, plain
from . import importing
from .board_settings import BoardSettings
from .editors import LineEditor, title_of
from .fields import Field, ParameterField
from .layouts import (
    Flow,
    Fold,
    Part,
    Scroller,
    Words,
    button,
    card,
    column,
    discard,
    hint,
    holding,
    row,
)
from .step_size import parameter_field


class Inspector(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._scroller = Scroller()
        self._subject: object = None
        self._unfolded = False
        self.page: BlockSettings | BoardSettings | None = None
        self.setLayout(column(self._scroller))
        self.setAccessibleName("Inspector")
        session.opened.connect(self._drop_page)
        session.selection_changed.connect(self._follow_board)
        session.board_changed.connect(self._follow_board)
        session.frame_changed.connect(self._follow_frame)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_board()

    def _drop_page(self) -> None:
        if isinstance(self.page, BlockSettings):
            self._unfolded = self.page.fold.unfolded
        self.page = None
        self._scroller.empty()

    def _follow_board(self) -> None:
        session, board = self._session, self._session.board
        keys = [key for key in session.selection if key in board]
        subject = [(key, type(board[key])) for key in keys[:1]]
        if subject != self._subject:
            self._subject = subject
            self._drop_page()
        if not self.isVisible():
            return
        if not self.page:
            self.page = (
                BlockSettings(session, keys[0], self._unfolded) if keys else BoardSettings(session)
            )
            self._scroller.hold(column(self.page, None, margin=10))
            self.setFocusProxy(next(iter(self.page.fields.values())).editor)
        self.page.follow_board()
        if self._scroller.hasFocus() and "rule" in self.page.fields:  # after "Edit as formula"
            self.page.fields["rule"].editor.setFocus()

    def _follow_frame(self) -> None:
        if self.isVisible() and isinstance(self.page, BlockSettings):
            self.page.follow_frame()


class BlockSettings(QWidget):
    def __init__(self, session: Session, key: str, unfolded: bool) -> None:
        super().__init__()
        self._session, self._key = session, key
        component = session.board[key]
        self._others = hint()
        self.problems = Words(role="warning")
        self._problem_card = card(self.problems)
        self.equation = Equation()
        self._sizes = hint()
        self._usual, self._advanced = column(spacing=9), column(spacing=9)
        advanced = holding(self._advanced)
        self.fold = Fold("More settings", advanced, unfolded=unfolded)
        self.fold.clicked.connect(self.follow_board)
        name = Field(session, "Label", LineEditor(key), self._label, self._rename)
        self.fields: dict[str, Field] = {"label": name}
        title = Words(component.title or component.type_name, "heading", size=1.2)
        parts: list[Part] = [self._others, row(title, self._type_button(component)), self._sizes]
        parts += [Words(plain(component.summary())), self.equation, self._problem_card]
        parts += [Flow(*self._offers(component)), name, self._usual, self.fold, advanced]
        self._match_fields(component)  # first, since Tab goes in the order that they join the page
        self.setLayout(column(*parts, spacing=7))

    def _label(self) -> str:
        return self._session.board.labels.get(self._key, "")

    def _rename(self, text: str) -> None:
        if self._key in self._session.board:
            with self._session.edit("Rename") as board:
                editing.rename(board, self._key, text)

    def _type_button(self, component: Component) -> QPushButton:
        self.type_menu = QMenu(self)
        for name in editing.alternatives(self._session.board, self._key):
            title = caption(component_types()[name].title or name)
            self.type_menu.addAction(title, functools.partial(self._change_type, name))
        change = QPushButton("Change rule" if isinstance(component, Synapse) else "Change to", self)
        change.setMenu(self.type_menu)
        change.setVisible(not self.type_menu.isEmpty())
        return change

    def _change_type(self, name: str) -> None:
        self._edit(f"Change to {name}", lambda board: editing.change_type(board, self._key, name))

    def _edit(self, title: str, change: Callable[[Breadboard], object]) -> None:
        try:
            with self._session.edit(title) as board:
                change(board)
        except BoardError as error:
            self._session.told.emit(str(error))

    def _offers(self, component: Component) -> list[QPushButton]:
        session, key, window = self._session, self._key, self.window
        if isinstance(component, FileSource):
            return [
                button("Choose a file…", lambda: importing.choose_file(session, window(), key)),
                button("Preview…", lambda: importing.review(session, window(), key)),
            ]
        if isinstance(component, Patterns):
            return [
                button("Draw points…", lambda: importing.draw_points(session, window(), key)),
                button("Choose a file…", lambda: importing.choose_file(session, window(), key)),
            ]
        if editing.formula_of(session.board, key):
            return [button("Edit as formula", self._edit_as_formula)]
        return []

    def _edit_as_formula(self) -> None:
        self._edit("Edit as formula", lambda board: editing.make_formula(board, self._key))

    def follow_board(self) -> None:
        board, key = self._session.board, self._key
        component, analysis = board[key], board.analysis()
        site, others = analysis.sites.get(key), len(self._session.selection) - 1
        self._others.say(f"The first of {others + 1} selected blocks:" if others else "")
        problems = [problem.text for problem in analysis.problems if problem.key == key]
        self.problems.say("\n".join(problems))
        self._problem_card.setVisible(bool(problems))
        shows_own = isinstance(component, FormulaSynapse | Placeholder)
        self.equation.set_latex("" if shows_own else component.typeset(site))
        self.equation.setVisible(bool(self.equation.latex))
        facts = [f"{key}: {component.type_name}"]
        if site:
            ports = (("input", "in"), ("output", "out"))
            facts += [f"{site.sizes[port]:,} {word}" for port, word in ports if port in site.sizes]
            facts += [f"{rows:,} an epoch"] if (rows := component.epoch(site)) else []
        self._sizes.say("  ·  ".join(facts))
        self._match_fields(component)
        self.fold.setVisible(any(each.advanced for each in component.parameters.values()))
        for field in self.fields.values():
            if field.isVisibleTo(self) or not isinstance(field, ParameterField):
                field.refresh()

    def _match_fields(self, component: Component) -> None:
        """A formula's constants come and go while its other fields are in use. Those under the
        fold wait until it is opened.
        """
        parameters = component.parameters
        for name in self.fields.keys() - parameters.keys() - {"label"}:
            discard(self.fields.pop(name))
        for name, parameter in parameters.items():
            if name not in self.fields and (self.fold.unfolded or not parameter.advanced):
                is_constant = name not in component.declared
                title = name if is_constant else title_of(parameter)
                field = parameter_field(self._session, f"{self._key}.{name}", title)
                box = self._advanced if parameter.advanced else self._usual
                place = box.indexOf(self.fields["constants"]) if is_constant else -1
                box.insertWidget(place, field)
                self.fields[name] = field

    def follow_frame(self) -> None:
        for field in self.fields.values():
            if isinstance(field, ParameterField) and field.isVisibleTo(self):
                field.follow_frame()

"""A setting as the panels show it: its name, its editor, its help, and why a value was refused."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import shiboken6
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from hebbench.engine.editing import is_state
from hebbench.model.board import Breadboard
from hebbench_components.core import (
    Array,
    BoardError,
    Choice,
    Flag,
    Integer,
    NamedNumbers,
    Number,
    Parameter,
    Texts,
)
from hebbench_components.core.parameters import same_value
from hebbench_components.probes.base import Shown
from hebbench_components.sources.table import FileSource
from hebbench_components.synapses.formula import Formula

from ..session import Session
from ..tasks import Task
from ..text import label, tooltip
from . import editors
from .formula_editor import FormulaEditor
from .layouts import Words, column, hint, row
from .matrix_editor import MatrixEditor, as_cells, from_cells

T = TypeVar("T")

_LONGEST_INLINE_NAME = 14
_NOTHING = object()
_LIVE_HELP = "As they now are, a row per output. Typed before a run, they are where it starts."


def editor_for(parameter: Parameter[Any], name: str) -> editors.Editor:
    editor: editors.Editor
    match parameter:
        case Number() | Integer():
            return editors.NumberEditor(parameter)
        case Flag():
            return editors.FlagEditor(name)
        case Choice():
            return editors.ChoiceEditor(parameter)
        case Formula():
            return FormulaEditor()
        case Texts():
            return editors.TextsEditor()
        case Array(dimensions=2):
            return MatrixEditor(resizable=not is_state(f".{parameter.name}"))
        case Array():
            return editors.VectorEditor("none")
        case NamedNumbers():
            editor = editors.ConstantsEditor("decay = 0.1, gain = 2")
        case _:
            editor = editors.LineEditor()
    editor.inline = not isinstance(parameter, Shown | NamedNumbers)
    return editor


class Field(QWidget):
    """`write` raises BoardError to refuse a value, which then stays in the editor to be mended."""

    def __init__(
        self,
        session: Session,
        name: str,
        editor: editors.Editor,
        read: Callable[[], Any],
        write: Callable[[Any], object],
        help: str = "",
    ) -> None:
        super().__init__()
        self._session, self._opening = session, session.openings
        self.editor, self._read, self._write = editor, read, write
        self._shown: Any = _NOTHING
        self.complaint = Words(role="bad", size=0.9)
        self.box = column(spacing=1)
        self.setLayout(self.box)
        self.name = label(name)
        if isinstance(editor, editors.FlagEditor):
            self.box.addWidget(editor)
        elif editor.inline and len(name) <= _LONGEST_INLINE_NAME:
            self.name.setMinimumWidth(self.fontMetrics().horizontalAdvance("Smoothing"))
            line = row(self.name, editor)
            line.setStretch(1, 1)
            self.box.addLayout(line)
        else:
            self.name = Words(name)
            self.box.addLayout(column(self.name, editor, spacing=1))
        self.box.addWidget(self.complaint)
        if help:
            self.box.addWidget(hint(help))
        for control in (editor.focusProxy(), getattr(editor, "slider", None)):
            if control:
                control.setAccessibleName(name)
                control.setAccessibleDescription(help)
        editor.proposed.connect(self.propose)
        editor.withdrawn.connect(self.revert)
        self.revert()

    def squeeze(self) -> None:
        """Put the name beside the editor, however long it is, for a row of controls."""
        if isinstance(self.name, Words):
            self.name.hide()
            self.name = label(self.name.text())
            self.box.insertLayout(0, line := row(self.name))
            line.addWidget(self.editor)

    def propose(self, value: Any) -> None:
        if self._opening != self._session.openings:
            return  # it lost the focus to another board
        try:
            if not (isinstance(self.editor, editors.ChoiceEditor) and value == self._read()):
                self._write(value)
        except BoardError as error:
            self.refuse(error)
        else:
            self.revert()

    def refuse(self, error: BoardError) -> None:
        # The name is on the field already, so "oja.step_size: must be" becomes "Must be".
        cause = re.sub(r"^\w+\.\w+: ", "", str(error))
        self.complain(f"{cause[:1].upper()}{cause[1:]}{'' if cause[-1:] in '.?' else '.'}")
        if not isinstance(self.editor, editors.LineEditor | editors.TextsEditor | FormulaEditor):
            self.editor.show_value(self._shown)

    def complain(self, text: str) -> None:
        self.complaint.say(text)

    def revert(self) -> None:
        self._shown = self._read()
        self.editor.show_value(self._shown)
        self.complaint.say("")

    def refresh(self) -> None:
        """Follow a change that was made elsewhere."""
        if not self.editor.is_typed_in() and not same_value(self._read(), self._shown):
            self.revert()


class ParameterField(Field):
    """One parameter of the session's board. In a lesson it is `playful`, with help as a tooltip."""

    def __init__(self, session: Session, target: str, name: str, *, playful: bool = False) -> None:
        self.target, self._playful = target, playful
        self._key, self._setting = session.board.locate(target)
        parameter = session.board[self._key].parameters[self._setting]
        self._change: Task | None = None
        self._read_in: tuple[Breadboard | None, bool] = (None, False)
        editor = editor_for(parameter, name)
        help = _LIVE_HELP if is_state(target) else parameter.help
        super().__init__(session, name, editor, self._value, self._set, "" if playful else help)
        if playful:
            self.setToolTip(tooltip(help))
        if isinstance(editor, FormulaEditor):
            editor.follow(session, self._key)
        elif isinstance(editor, MatrixEditor):
            editor.refused.connect(self.complain)
            editor.copy_wanted.connect(self._copy)
            editor.paste_wanted.connect(self._paste)

    def _in_force(self) -> tuple[Breadboard | None, bool]:
        moment = self._session.frame.moment
        return moment.board if moment else None, self._session.up_to_date

    def follow_frame(self) -> None:
        """Only weights change with every frame. A setting changes with the board in force."""
        (board, is_current), (old, was_current) = self._in_force(), self._read_in
        if board is not old or is_current != was_current or is_state(self.target):
            self.refresh()

    def _value(self) -> Any:
        session, self._read_in = self._session, self._in_force()
        if not session.board.has_parameter(self.target):
            return self._shown  # its block has gone, and this field is about to
        if not is_state(self.target):
            return session.value(self.target)
        # Weights are typed over where the run stands, so that is what is shown.
        if not session.up_to_date and self._shown is not _NOTHING:
            return self._shown
        moment = session.frame.moment
        if moment and session.up_to_date and self._key in moment.program.analysis.sites:
            return moment.read(self.target)
        return session.board.get(self.target)

    def _set(self, value: Any) -> None:
        session = self._session
        if not session.board.has_parameter(self.target):
            return
        if is_state(self.target) and not len(value):
            with session.edit("Clear the starting weights") as board:
                board.set(self.target, ())
        elif isinstance(session.board[self._key], FileSource):
            self._set_once_read(session.board.updated({self.target: value}), value)
        else:
            session.set(self.target, value, playful=self._playful)

    def _set_once_read(self, trial: Breadboard, value: Any) -> None:
        """The file may be large: it is read and its rows are prepared on a thread."""
        session, before = self._session, self._session.board

        def read(task: Task) -> None:
            source = trial[self._key]
            if isinstance(source, FileSource) and source.path:
                trial.file_rows(source, task.report)
            trial.analysis()

        def finish(_: None) -> None:
            if session.board.has_parameter(self.target):
                made = trial if session.board is before else None
                session.update({self.target: value}, playful=self._playful, made=made)

        self._on_a_thread(read, finish)

    def _copy(self) -> None:
        array, clipboard = self._shown, QGuiApplication.clipboard()
        task = Task(self._session, lambda task: as_cells(array, task))
        task.done.connect(lambda text: clipboard.setText(text))
        self._session.reading.emit(task)
        task.start()

    def _paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        self._on_a_thread(lambda task: from_cells(text, task), self._set)

    def _on_a_thread(self, work: Callable[[Task], T], then: Callable[[T], object]) -> None:
        """The change is made even if another block is selected meanwhile, and this field goes."""
        session = self._session

        def attempt(task: Task) -> Callable[[], object]:
            try:
                return partial(then, work(task))
            except BoardError as error:  # it is for the field to show, and not for a banner
                return partial(decline, error)

        def decline(error: BoardError) -> None:
            self.refuse(error) if shiboken6.isValid(self) else session.told.emit(str(error))

        def finish(last_step: Callable[[], object]) -> None:
            try:
                if session.openings == self._opening:
                    last_step()
            except BoardError as error:
                decline(error)

        if self._change:
            self._change.cancel()
        self.complain("")
        self._change = Task(session, attempt)
        self._change.done.connect(finish)
        session.reading.emit(self._change)
        self._change.start()

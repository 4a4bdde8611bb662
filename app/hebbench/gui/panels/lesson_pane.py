"""A board's lesson: the idea, things to try with their controls, and the claims."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QPushButton, QStackedLayout, QWidget

from hebbench.experiments.claims import ACTIONS
from hebbench.model.board import Breadboard
from hebbench.model.sections import Step
from hebbench_components.core import BoardError, Choice, Flag, Integer, Number
from hebbench_components.core.parameters import same_value

from ..equations import RichText
from ..session import Session
from ..text import label, tooltip
from .claims_view import ClaimsView, variant_title
from .course import course
from .fields import ParameterField
from .layouts import (
    Filler,
    Flow,
    IconButton,
    Part,
    Scroller,
    Words,
    button,
    card,
    column,
    go_to,
    heading,
    hint,
    holding,
    row,
)
from .lesson_editor import LessonEditor
from .step_size import parameter_field

_CLAIMS_SHARE = 0.25  # of the pane's height, at most
_STRIP_SHARE = 0.3  # of the window's height, at most, for a strip's controls or its claims


def has_lesson(board: Breadboard) -> bool:
    return bool(board.lesson.text or board.lesson.steps or board.claims)


def _stands_in(board: Breadboard, name: str) -> bool:
    """Whether this variant was chosen, and what it sets has not been changed since."""
    if name != board.trying.variant or name not in board.variants:
        return not (name or board.trying.variant or board.trying.set)
    own = {t: v for t, v in board.variants[name].set.items() if board.has_parameter(t)}
    try:
        chosen = board.updated(own)
    except BoardError:
        return False
    return all(same_value(chosen.get(target), board.get(target)) for target in own)


def _variant_tip(board: Breadboard, name: str) -> str:
    def brief(value: object) -> str:
        if isinstance(value, np.ndarray):
            return str(value.tolist())[:60] if value.size <= 8 else f"{value.size:,} numbers"
        return str(value)[:60]

    changes = board.variants[name].set if name in board.variants else {}
    lines = [f"{target} = {brief(value)}" for target, value in changes.items()]
    return "\n".join([variant_title(board, name), *lines[:12]])


class _Strip(Scroller):
    """As tall as what it holds, up to a share of the window."""

    def hold(self, layout: QLayout) -> None:
        super().hold(layout)
        self._fit()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit()
        return super().event(event)

    def _fit(self) -> None:
        if content := self.widget():
            most = round(self.window().height() * _STRIP_SHARE)
            self.setFixedHeight(min(max(content.heightForWidth(self.width()), 0), most))


class LessonPane(QWidget):
    """`controls_only` leaves out the title and the words, for a presentation. `compact` also
    runs the controls along rows and folds the claims, for a strip under half a screen's probes.
    """

    open_lesson = Signal(str)

    def __init__(
        self, session: Session, controls_only: bool = False, compact: bool = False
    ) -> None:
        super().__init__()
        self._session, self._controls_only, self._compact = session, controls_only, compact
        self.fields: list[ParameterField] = []
        self.variant_buttons: list[tuple[str, QPushButton]] = []
        self.editor: LessonEditor | None = None
        self._built: object = None
        self._scroller = _Strip() if compact else Scroller()
        self._filler = Filler(self, at_first=2, then=2)
        self.claims = ClaimsView(session, folded=compact)
        self._claims_holder = holding(column(self.claims, margin=4))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(
            holding(box := column(self._scroller, self._claims_holder, spacing=0))
        )
        box.setStretch(0, 1)
        self.setAccessibleName("Lesson")
        session.opened.connect(self._greet_board)
        session.board_changed.connect(self._follow_board)
        session.frame_changed.connect(self._follow_frame)
        if not controls_only and "edit_lesson" not in session.commands:
            self._add_commands()

    def _add_commands(self) -> None:
        for name, title, run, keys in (
            ("previous_lesson", "Previous Lesson", lambda: self._turn(-1), ["Ctrl+PgUp"]),
            ("next_lesson", "Next Lesson", lambda: self._turn(1), ["Ctrl+PgDown"]),
            ("toggle_claims", "Show or Hide the Claims", self.claims.toggle, ["Ctrl+Shift+H"]),
            ("check_claims", "Check Every Claim", self.claims.verdicts.judge_all, []),
            ("edit_lesson", "Edit the Lesson's Text", self.edit, []),
        ):
            self._session.commands.add(name, title, run, menu="Lessons", group=1, keys=keys)

    def _neighbour(self, step: int) -> str:
        ids, own = list(course()), self._session.board.lesson.id
        place = ids.index(own) + step if own in ids else -1
        return ids[place] if 0 <= place < len(ids) else ""

    def _turn(self, step: int) -> None:
        if id := self._neighbour(step):
            self.open_lesson.emit(id)

    # Editing

    def edit(self) -> None:
        if not self.editor:
            self.editor = LessonEditor(self._session, starter=not has_lesson(self._session.board))
            self.editor.closed.connect(self._stop_editing)
            self._pages.addWidget(self.editor)
        self._pages.setCurrentWidget(self.editor)
        go_to(self._session, "lesson")
        self.editor.setFocus()

    def _stop_editing(self) -> None:
        if editor := self.editor:
            self.editor = None
            if editor.isAncestorOf(self.focusWidget() or self):
                self._scroller.setFocus()
            self._pages.removeWidget(editor)
            editor.stop()
            editor.deleteLater()
            self._follow_board()

    # Following the board

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_board()

    def resizeEvent(self, event: QResizeEvent) -> None:
        share = 0.45 if self._controls_only else _CLAIMS_SHARE
        most = self.window().height() * _STRIP_SHARE if self._compact else self.height() * share
        self._claims_holder.setMaximumHeight(round(most))

    def _greet_board(self) -> None:
        self._built = None
        self._stop_editing()

    def _follow_board(self) -> None:
        if not self.isVisible() or self.editor:
            return
        board = self._session.board
        controls = [target for step in board.lesson.steps for target in step.controls]
        owners = [target.partition(".")[0] for target in controls if board.has_parameter(target)]
        subject = (
            *(board.title, board.lesson, has_lesson(board)),
            [_variant_tip(board, name) for name in board.variants],
            list(board.variants),
            [(key, type(board[key]), board.label(key)) for key in owners],
        )
        if subject != self._built:
            self._built = subject
            self._build(board)
        self._claims_holder.setVisible(bool(board.claims))
        trying = board.trying
        for name, choice in self.variant_buttons:
            choice.setChecked(_stands_in(board, name))
        self.restore.setEnabled(bool(trying.variant or trying.set))
        for field in self.fields:
            field.refresh()

    def _follow_frame(self) -> None:
        if self.isVisible() and not self.editor:
            for field in self.fields:
                field.follow_frame()

    def _build(self, board: Breadboard) -> None:
        lesson = board.lesson
        self.fields, self.variant_buttons = [], []
        self.restore = button("Restore", lambda: self._choose("", run=False))
        self.restore.setToolTip("Back to the lesson's own settings, from sample 0")
        self.restore.setStyleSheet("padding: 1px 8px")
        if self._compact:
            self._scroller.hold(column(Flow(*self._in_a_row(lesson.steps)), margin=4))
            return
        title = Words(board.title or "Untitled", "heading", size=1.25)
        parts: list[Part]
        if self._controls_only:
            parts = []
        elif has_lesson(board):
            text = RichText(lesson.text or lesson.summary)
            parts = [self._header(board, title), text]
        else:
            about = "A lesson puts words, sliders and claims that check themselves beside a board."
            self.start = button("Start a lesson", self.edit, "primary")
            parts = [Words("This board has no lesson", "heading", size=1.2), Words(about, "muted")]
            parts.append(Flow(self.start))
        steps = (made for step in enumerate(lesson.steps, 1) if (made := self._step(*step)))
        if (cards := self._filler.fill(column(), steps)).count():
            parts += [row(heading("Try this"), None, self.restore), cards]
        if not self._controls_only and self._neighbour(1):
            parts.append(row(None, button("Next lesson  →", lambda: self._turn(1))))
        self._scroller.hold(column(*parts, None, margin=9))

    def _in_a_row(self, steps: Sequence[Step]) -> list[QWidget]:
        """Each control once, whichever steps name it. Formulas and matrices need more room."""

        def once(names: Iterable[Sequence[str]]) -> list[str]:
            return list(dict.fromkeys(itertools.chain.from_iterable(names)))

        for target in filter(self._fits_a_line, once(step.controls for step in steps)):
            self._control(target)
        buttons = [
            *map(self._variant_button, once(step.variants for step in steps)),
            *map(self._action, once(step.actions for step in steps)),
            self.restore,
        ]
        for each in buttons:
            each.setStyleSheet("padding: 2px 8px")
        return [*self.fields, *buttons]

    def _fits_a_line(self, target: str) -> bool:
        board, (key, _, name) = self._session.board, target.partition(".")
        return board.has_parameter(target) and isinstance(
            board[key].parameters[name], Number | Integer | Flag | Choice
        )

    def _header(self, board: Breadboard, title: Words) -> Part:
        lesson = board.lesson
        self.previous = IconButton("chevron-left", "Previous lesson", lambda: self._turn(-1))
        self.next = IconButton("chevron-right", "Next lesson", lambda: self._turn(1))
        self.pencil = IconButton("pencil", "Edit the lesson", self.edit)
        self.previous.setEnabled(bool(self._neighbour(-1)))
        self.next.setEnabled(bool(following := self._neighbour(1)))
        if following:
            self.next.setToolTip(tooltip(f"Next: {course()[following].title}"))
        if lesson.id not in course() and not lesson.section:
            return row(title, self.pencil)
        number = f"Example {lesson.id}" if lesson.id[:1].isdigit() else ""
        section = f"§{lesson.section}" if lesson.section[:1].isdigit() else lesson.section
        group = course()[lesson.id].group if lesson.id in course() and not section else ""
        place = hint(" · ".join(filter(None, (number, section, group))))
        return column(
            row(place, self.pencil, self.previous, self.next, spacing=0), title, spacing=0
        )

    def _step(self, number: int, step: Step) -> QWidget | None:
        controls: list[Part] = [self._control(target) for target in step.controls]
        buttons = [*map(self._variant_button, step.variants), *map(self._action, step.actions)]
        controls += [Flow(*buttons)] if buttons else []
        if self._controls_only:
            return card(*controls) if controls else None
        words = row(mark := label(str(number), "muted"), RichText(step.text))
        words.setStretch(1, 1)
        words.setAlignment(mark, Qt.AlignmentFlag.AlignTop)
        return card(words, *controls)

    def _control(self, target: str) -> QWidget:
        board = self._session.board
        try:
            key, setting = board.locate(target)
        except BoardError as error:
            return Words(f"This control has nothing to set: {error}", "warning", size=0.9)
        if self._controls_only and any(field.target == target for field in self.fields):
            return Words()
        # "Step size" needs no owner where only one block on the board has one.
        owners = Counter(name for part in board.components.values() for name in part.parameters)
        is_plain = owners[setting] == 1 and setting in ("step_size", "frozen", "momentum", "batch")
        name = setting.replace("_", " ")
        name = name.capitalize() if is_plain else f"{board.label(key)}: {name}"
        field = parameter_field(self._session, target, name, playful=True)
        if self._compact:
            field.squeeze()
        self.fields.append(field)
        return field

    def _variant_button(self, name: str) -> QPushButton:
        board = self._session.board
        choice = button(variant_title(board, name), lambda: self._choose(name, run=True))
        choice.setCheckable(True)
        choice.setChecked(_stands_in(board, name))
        choice.setEnabled(not name or name in board.variants)
        choice.setToolTip(tooltip(_variant_tip(board, name)))
        self.variant_buttons.append((name, choice))
        return choice

    def _choose(self, name: str, *, run: bool) -> None:
        try:
            self._session.choose_variant(name)
        except BoardError as error:
            self._session.told.emit(str(error))
        else:
            if run and self.claims.revealed:  # while they are hidden, the class is predicting
                self._session.run()
        self._follow_board()

    def _action(self, name: str) -> QPushButton:
        """Only the run's own commands: a lesson from a stranger must not open or save anything."""
        commands = self._session.commands
        action = button(name.replace("_", " ").capitalize(), lambda: commands[name].trigger())
        action.setEnabled(name in ACTIONS and name in commands)
        if action.isEnabled():
            action.setToolTip(commands[name].toolTip())
        return action

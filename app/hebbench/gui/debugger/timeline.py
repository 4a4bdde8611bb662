"""The timeline under every run: its slider, the sample counter and the bookmarks."""

import contextlib
import functools
import re
from collections.abc import Callable
from decimal import Decimal, DecimalException

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QInputDialog, QLineEdit, QMenu, QWidget

from hebbench.engine.simulation import Simulation
from hebbench.experiments.formulas import number_text
from hebbench.experiments.runaway import Runaway, find_runaway
from hebbench_components.core.limits import MAX_SAMPLES

from .. import theme
from ..ghosts import dismiss_ghost
from ..session import Session, Weight
from ..tasks import Task
from ..text import caption, label
from .marks import marks_of
from .parts import IconButton
from .track import Track

_LONGEST_NAME = 80
_UNITS = {"k": "e3", "m": "e6", "g": "e9"}


def go_to_runaway(session: Session) -> None:
    """After a divergence, show the update from which the weights never came back."""
    diverged, revision = session.frame.diverged, session.frame.revision
    if diverged is None:
        session.told.emit("Nothing has run away in this run.")
        return
    fork = session.call(Simulation.fork)

    def search(task: Task) -> Runaway | None:
        run = task.result_of(fork)
        return find_runaway(run, diverged, task.check) if run else None

    def go(found: Runaway | None) -> None:
        if found is None or session.frame.revision != revision or not session.up_to_date:
            return
        session.seek(found.sample)
        if found.weight:
            session.pick(Weight(diverged.component, *found.weight))
        name = session.board.label(diverged.component)
        what = f"{name}'s {found.name.partition('.')[2] or 'output'}"
        session.told.emit(
            f"Nothing grew: the update after sample {found.sample:,} leaves {what} undefined."
            if found.level is None
            else f"At sample {found.sample:,} the length of {what} passed "
            f"{number_text(found.level, 2)}, and it never came back."
        )

    task = Task(session, search)
    task.done.connect(go)
    task.failed.connect(session.told)
    task.start()


def typed_sample(text: str) -> int | None:
    """The sample in "1,500", "1 500", "1.5k" or "15e2"; None if there is none."""
    text = re.sub(r"[\s_]|,(?=\d{3}(?!\d))", "", text.lower())
    with contextlib.suppress(DecimalException):
        number = Decimal(text[:-1] + _UNITS[text[-1]] if text[-1:] in _UNITS else text)
        if 0 <= number <= MAX_SAMPLES and number == int(number):
            return int(number)
    return None


class Counter(QLineEdit):
    """Shows the sample, and goes to one that is typed."""

    def __init__(self, session: Session) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self._session, self._digits = session, 0
        self.setAccessibleName("Sample")
        self.setToolTip("The samples played so far. Type one to go there.")
        session.frame_changed.connect(self._show_sample)
        theme.changed.connect(self._fit)
        self._show_sample()

    def _show_sample(self) -> None:
        text = f"{self._session.frame.sample:,}"
        typing = self.hasFocus() and self.isModified()
        if text != self.text() and not typing and (self.isVisible() or not self._digits):
            selected = self.hasSelectedText()
            self.setText(text)
            if selected or self.hasFocus():
                self.selectAll()
        digits = max(7, len(f"{self._session.frame.reached:,}"))
        if digits != self._digits:
            self._digits = digits
            self._fit()

    def _fit(self) -> None:
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * self._digits + 12)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_sample()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if (sample := typed_sample(self.text())) is None:
                self._session.told.emit("Type a whole number of samples, such as 1500 or 2k.")
                return
            if self._session.can_run():
                self._session.seek(sample)
        elif event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
            return
        self.focusPreviousChild()  # so that Space runs again
        self._show_sample()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.setModified(False)
        self._show_sample()


class Timeline(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.track, self.counter = Track(session), Counter(session)
        self.bookmarks = IconButton("bookmark", "Bookmarks")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.bookmarks.offer(self.menu)
        self.track.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.track.customContextMenuRequested.connect(self._pop_menu)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(5)
        row.addWidget(self.track, 1)
        for widget in (label("sample", "muted"), self.counter, self.bookmarks):
            row.addWidget(widget)
        if "add_bookmark" not in session.commands:  # a presentation has a second timeline
            self._add_commands()

    def _add_commands(self) -> None:
        add = functools.partial(self._session.commands.add, menu="Run", group=6)
        add("go_to_sample", "Go to Sample…", self._type_sample, keys=["Ctrl+G"])
        add("add_bookmark", "Add Bookmark…", self.ask_name, keys=["Ctrl+B"], icon="bookmark")
        add("previous_mark", "Previous Mark", lambda: self._go_to_mark(-1), keys=["Ctrl+["])
        add("next_mark", "Next Mark", lambda: self._go_to_mark(1), keys=["Ctrl+]"])
        add("go_to_runaway", "Go to Where It Ran Away", lambda: go_to_runaway(self._session))
        add("dismiss_ghost", "Dismiss the Ghost", lambda: dismiss_ghost(self._session))

    def _type_sample(self) -> None:
        self.counter.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.counter.selectAll()

    def _go_to_mark(self, direction: int) -> None:
        session, now = self._session, self._session.frame.sample
        ahead = [mark for mark in marks_of(session) if (mark.at - now) * direction > 0]
        if mark := min(reversed(ahead), key=lambda mark: abs(mark.at - now), default=None):
            session.seek(mark.at)
            session.told.emit(mark.words(session.board))
        else:
            session.seek(session.frame.reached if direction > 0 else 0)

    def ask_name(self) -> None:
        """Bookmark the sample now shown, even if the run goes on while the name is typed."""
        if not self._session.can_run():
            return
        at = self._session.frame.sample
        usual = f"Sample {at:,}"

        def add(text: str) -> None:
            name = " ".join(text.split())[:_LONGEST_NAME] or usual
            self._change(lambda simulation: simulation.bookmark(name, at))

        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Add Bookmark")
        dialog.setLabelText(f"A name for sample {at:,}:")
        dialog.setTextValue(usual)
        dialog.textValueSelected.connect(add)
        dialog.open()

    def _remove(self, name: str) -> None:
        self._change(lambda simulation: simulation.remove_bookmark(name))

    def _change(self, change: Callable[[Simulation], None]) -> None:
        self._session.call(change)
        self._session.undo_stack.resetClean()  # bookmarks are saved, so they are unsaved work

    def _pop_menu(self, place: QPoint) -> None:
        self.menu.popup(self.track.mapToGlobal(place))

    def _fill_menu(self) -> None:
        session, menu = self._session, self.menu
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        menu.addAction(theme.icon("plus"), "Add Bookmark…", self.ask_name)
        if session.frame.has_ghost:
            menu.addAction(session.commands["dismiss_ghost"])
        if not session.frame.bookmarks:
            return
        removals = menu.addMenu(theme.icon("trash-2"), "Remove")
        menu.addSeparator()
        for mark in session.frame.bookmarks:
            title = f"{caption(mark.name[:_LONGEST_NAME])}\t{mark.at:,}"
            go = menu.addAction(theme.icon("bookmark", theme.current().good), title)
            go.triggered.connect(lambda _=False, at=mark.at: session.seek(at))
            remove = removals.addAction(title)
            remove.triggered.connect(lambda _=False, name=mark.name: self._remove(name))

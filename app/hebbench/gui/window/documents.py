"""New, Open and Save, none of which holds the window or loses work."""

import functools
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from hebbench.model.board import Breadboard
from hebbench.model.examples import is_shipped
from hebbench.model.files import SUFFIX, load

from .. import preferences
from ..dialogs import BOARDS, ask_where, question, usual_folder
from ..reading import with_data_read
from ..session import Session
from ..tasks import Task
from ..text import caption
from . import recovery
from .messages import EXPORT, Banners

Then = Callable[[], object]

_MOST_OFFERS = 2  # banners; beyond that, the last stands for all the older copies
_OLDER = "recover older"


class Documents(QObject):
    loaded = Signal()  # a file's board is now the session's

    def __init__(self, session: Session, banners: Banners, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._banners, self._window = session, banners, window
        self._opening: Task | None = None
        self._saving: Task | None = None
        self._saves = 0
        self._offered: dict[str, recovery.Copy] = {}
        self._older: list[str] = []  # those offered in a menu
        self.autosave = recovery.Autosave(session, self)
        self.autosave.failed.connect(lambda text: banners.post("autosave", text))

    @property
    def is_safe(self) -> bool:
        is_saving = self._saving and self._saving.active
        return not (self._session.has_unsaved_work or self._session.held_back or is_saving)

    @property
    def exports(self) -> list[str]:
        """What the exports that are under way are doing."""
        banners = (b for topic, b in self._banners.shown.items() if topic.startswith(EXPORT))
        return [banner.words.text() for banner in banners if not banner.progress.isHidden()]

    def once_free_to_close(self, then: Then) -> None:
        """Exports outlive their board, but not their window."""
        if not self.exports:
            self.once_safe(then)
            return
        button = QMessageBox.StandardButton
        text = "\n".join(
            ["An export is not finished, and closing now loses it.", "", *self.exports]
        )
        box = question(self._window, text, button.Discard | button.Cancel)
        box.button(button.Discard).setText("Close Anyway")
        box.button(button.Cancel).setText("Let It Finish")
        box.setDefaultButton(button.Cancel)
        discard = button.Discard.value
        box.finished.connect(lambda answer: self.once_safe(then) if answer == discard else None)
        box.open()

    def finish_typing(self) -> None:
        """What is in the field being typed in is part of the work, even before Enter."""
        field = QApplication.focusWidget()
        if isinstance(field, QLineEdit | QPlainTextEdit):
            holder = field.parentWidget()
            field.clearFocus()
            (field if field.isVisible() else holder or self._window).setFocus()

    def once_safe(self, then: Then) -> None:
        """Go on when nothing would be lost, asking the user if need be."""
        self.finish_typing()
        if self.is_safe:
            then()
            return
        if self._saving and self._saving.active:
            self._saving.done.connect(lambda _: self.once_safe(then))
            return
        button = QMessageBox.StandardButton
        text = f"Save your changes to “{self._session.name}”?"
        buttons, usual = button.Save | button.Discard | button.Cancel, button.Save
        if self._session.held_back:
            text = f"{self._session.held_back}\n\nDiscard it, with any other unsaved changes?"
            buttons, usual = button.Discard | button.Cancel, button.Cancel
        box = question(self._window, text, buttons)
        box.setDefaultButton(usual)
        answers: dict[int, Then] = {
            button.Save.value: lambda: self.save(lambda: self.once_safe(then)),
            button.Discard.value: then,
        }
        box.finished.connect(lambda answer: answers.get(answer, lambda: None)())
        box.open()

    # Opening

    def new(self, then: Then = lambda: None) -> None:
        def begin() -> None:
            self._stop_opening()
            self._session.open(Breadboard())
            then()

        self.once_safe(begin)

    def choose_and_open(self) -> None:
        folder = str(usual_folder(self._session))
        kinds = f"{BOARDS};;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self._window, "Open", folder, kinds)[0]:
            self.open(Path(chosen))

    def open(self, path: Path) -> None:
        def show(board: Breadboard) -> None:
            self._session.open(board, path.resolve())
            self._note_recent(path)

        self._load(path.name, lambda: load(path), show)

    def _load(
        self, name: str, read: Callable[[], Breadboard], show: Callable[[Breadboard], None]
    ) -> None:
        """The prompt comes after the reading: a broken file then costs the user nothing, and
        work done while a large one was read is not lost.
        """

        saves = self._saves

        def replace_board(board: Breadboard) -> None:
            if self._saves != saves:  # perhaps to the very file that was read
                self._load(name, read, show)
                return
            show(board)
            self.loaded.emit()

        self._stop_opening()
        task = self._opening = Task(self, lambda task: with_data_read(read(), task))
        self._banners.follow("open", f"Opening {name}…", task)
        task.done.connect(lambda board: self.once_safe(lambda: replace_board(board)))

    def _stop_opening(self) -> None:
        if self._opening:
            self._opening.cancel()
        self._banners.withdraw("open")

    def _note_recent(self, path: Path) -> None:
        if not is_shipped(path):
            preferences.note_recent(path)

    # Saving

    def save(self, then: Then = lambda: None) -> None:
        if self._session.path and not self._session.is_lesson:
            self.save_to(self._session.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = lambda: None) -> None:
        if path := ask_where(self._window, self._session, "Save as", "Breadboards", SUFFIX):
            self.save_to(path, then)

    def save_to(self, path: Path, then: Then = lambda: None) -> None:
        session = self._session
        if self._saving and self._saving.active:
            self._saving.done.connect(lambda _: self.save_to(path, then))
            return
        if is_shipped(path):
            self._failed("The shipped lessons are never overwritten. Choose another folder.")
            return
        self.finish_typing()
        shown, snapshot = session.board, session.snapshot()

        def finish() -> None:
            self._saving, self._saves = None, self._saves + 1
            session.mark_saved(path.resolve(), whole=session.board is shown)
            session.told.emit(f"Saved {path.name}. {session.held_back}".strip())
            self._note_recent(path)
            then()

        task = self._saving = Task(self, lambda task: task.result_of(snapshot).save(path))
        self._banners.follow("save", f"Saving {path.name}…", task, cancellable=False)
        task.done.connect(lambda _: finish())
        task.failed.connect(self._failed)

    def _failed(self, cause: str) -> None:
        text = f"{cause} Your work is still here."
        self._banners.post("save", text, "bad", {"Save As…": self.save_as})

    # Work that a crash left behind

    def offer_recovery(self) -> None:
        copies = {f"recover {copy.path.stem}": copy for copy in recovery.abandoned()}
        self._offered |= copies
        self._older = list(copies)[_MOST_OFFERS - 1 :] if len(copies) > _MOST_OFFERS else []
        for topic in (topic for topic in copies if topic not in self._older):
            origin, when = copies[topic].origin, copies[topic].when
            text = f"“{origin.name}” had unsaved work when hebbench stopped, on {when}."
            text = f"{text} {origin.contents}".strip()
            if any(banner.words.text() == text for banner in self._banners.shown.values()):
                text += " (Another copy)"
            self._banners.post(topic, text, "accent", self._choices(topic))
        self._offer_older()

    def _choices(self, topic: str) -> dict[str, Then]:
        return {
            "Restore": functools.partial(self._restore, topic),
            "Discard": functools.partial(self._discard, topic),
        }

    def _offer_older(self) -> None:
        self._banners.withdraw(_OLDER)
        if not (count := len(self._older)):
            return
        amount = "is 1 older copy" if count == 1 else f"are {count} older copies"
        text = f"There {amount} of unsaved work as well."
        button = self._banners.post(_OLDER, text, "accent", {"Show": lambda: None}).buttons["Show"]
        button.setMenu(menu := QMenu(button))
        for number, topic in enumerate(self._older, 1):
            copy = self._offered[topic]
            entry = menu.addMenu(caption(f"{number}. “{copy.origin.name[:60]}”, {copy.when}"))
            if contents := copy.origin.contents:
                entry.addAction(caption(contents)).setEnabled(False)
            for title, act in self._choices(topic).items():
                entry.addAction(title, act)

    def _stop_offering(self, topic: str) -> None:
        self._offered.pop(topic, None)
        self._banners.withdraw(topic)
        if topic in self._older:
            self._older.remove(topic)
            self._offer_older()

    def _restore(self, topic: str) -> None:
        copy = self._offered[topic]

        def show(board: Breadboard) -> None:
            self._session.open(board, Path(board.origin) if board.origin else None)
            self._session.undo_stack.resetClean()
            self.autosave.adopt(copy)
            self._stop_offering(topic)

        self._load(copy.origin.name, copy.read, show)

    def _discard(self, topic: str) -> None:
        self._stop_opening()
        self._offered[topic].discard()
        self._stop_offering(topic)

    def close(self) -> None:
        """Copies that were offered and left alone are offered again at the next start."""
        self._stop_opening()
        self.autosave.discard()
        for copy in self._offered.values():
            copy.release()

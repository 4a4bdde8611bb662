"""One window for one board: the gallery or the bench, under the menus."""

import traceback
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QMainWindow,
    QMenu,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

import hebbench_breadboards
from hebbench.model.files import SUFFIX
from hebbench_components.core import BoardError

from .. import preferences, theme
from ..focus import ENTER_KEYS, Entered, keep_focus_near
from ..panels import Gallery, add_commands, importing
from ..session import Session
from ..text import caption
from .bench import Bench
from .commands import add_window_commands
from .crashes import CrashDialog
from .documents import Documents
from .menus import build_menus
from .messages import RunBanners, Toast


class Window(QMainWindow):
    another_wanted = Signal()
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        session = self.session = Session(self)
        self.banners = RunBanners(session)
        self.documents = Documents(session, self.banners, self)
        self.bench, self.gallery = Bench(session), Gallery()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.gallery)
        self._pages.addWidget(self.bench)
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banners)
        column.addWidget(self._pages, 1)
        self.toast = Toast(self, self.bench.canvas)
        self._may_close = False
        self._last_fault: list[str] = []
        self._tabbed_to: QWidget | None = None

        add_window_commands(self)
        add_commands(session, self, self._once_on_bench)
        self.menus = build_menus(self.menuBar(), session.commands)
        self._recent = self.menus["File/Open Recent"]
        self._recent.aboutToShow.connect(self._list_recent)
        self.menus["View/Theme"].aboutToShow.connect(  # another window may have chosen it
            lambda: session.commands[f"theme_{theme.choice()}"].setChecked(True)
        )
        self.addActions([c.action for c in session.commands if not c.action.associatedObjects()])
        self._connect()
        self.setAcceptDrops(True)
        self.resize(1366, 768)
        self.show_gallery()

    def _connect(self) -> None:
        session, gallery, documents = self.session, self.gallery, self.documents
        session.opened.connect(self._close_menus)
        session.opened.connect(self.show_bench)
        for signal in (session.board_changed, session.commands["run"].triggered):
            signal.connect(self._leave_gallery)
        session.told.connect(self.toast.tell)
        for name in ("undo", "redo"):  # what it said of the edit no longer holds
            session.commands[name].triggered.connect(self.toast.hide)
        session.crashed.connect(self.report_fault)
        for signal in (session.board_changed, session.saved):
            signal.connect(self._show_title)
        session.undo_stack.indexChanged.connect(self._show_title)
        session.undo_stack.cleanChanged.connect(self._show_title)
        gallery.lesson_chosen.connect(self.open_lesson)
        gallery.file_chosen.connect(documents.open)
        gallery.new_requested.connect(documents.new)
        gallery.open_requested.connect(documents.choose_and_open)
        gallery.data_requested.connect(self.start_from_data)
        self.bench.lesson.open_lesson.connect(self.open_lesson)
        self.bench.canvas.board_dropped.connect(documents.open)
        documents.loaded.connect(lambda: importing.locate_missing(session, self))

    @property
    def is_on_bench(self) -> bool:
        return self._pages.currentWidget() is self.bench

    def show_gallery(self) -> None:
        self.session.pause()
        self.gallery.set_recent(preferences.recent_files())
        self._pages.setCurrentWidget(self.gallery)
        self.gallery.setFocus()
        self._show_title()

    def show_bench(self) -> None:
        self._pages.setCurrentWidget(self.bench)
        self.bench.canvas.setFocus()
        self._show_title()

    def step_aside(self) -> None:
        """Under a presentation it shows nothing, and so costs nothing, until it is called up."""
        self._pages.hide()

    def come_back(self) -> None:
        if self._pages.isHidden():
            self._pages.show()
            (self.bench.canvas if self.is_on_bench else self.gallery).setFocus()

    def _close_menus(self) -> None:
        """One that was opened while a file loaded would act on the board that has gone."""
        for menu in self.findChildren(QMenu):
            menu.hide()

    def _leave_gallery(self) -> None:
        """The menus work from the gallery too, and what they do must be seen."""
        if not self.is_on_bench:
            self.show_bench()

    def go_to(self, page: QWidget) -> None:
        self.show_bench()
        self.bench.bring_up(page, focus=True)

    def open_lesson(self, id: str) -> None:
        if path := hebbench_breadboards.paths().get(id):
            self.documents.open(path)

    def _once_on_bench(self, then: Callable[[], object]) -> None:
        """From the gallery, data start a new board rather than join one that is out of sight."""
        then() if self.is_on_bench else self.documents.new(then)

    def start_from_data(self) -> None:
        self.documents.new(lambda: importing.choose_file(self.session, self))

    def report_fault(self, error: BaseException) -> None:
        """A fault that repeats, as in painting, is shown once."""
        if isinstance(error, BoardError):
            self.session.warned.emit(str(error))
            return
        self.session.pause()
        fault = traceback.format_exception(error)
        if fault != self._last_fault and not any(
            d.isVisible() for d in self.findChildren(CrashDialog)
        ):
            self._last_fault = fault
            CrashDialog(error, self).show()
            self.documents.autosave.save_now()

    def _show_title(self) -> None:
        session = self.session
        is_blank = not self.is_on_bench and not session.board.components
        name = session.name.replace("[*]", "[*][*]")
        self.setWindowTitle("hebbench[*]" if is_blank else f"{name}[*] – hebbench")
        self.setWindowModified(session.has_unsaved_work)

    def _list_recent(self) -> None:
        forget = self.session.commands["forget_recent"]
        self._recent.clear()
        for path in preferences.recent_files():
            action = self._recent.addAction(caption(f"{path.name}  ({path.parent})"))
            action.triggered.connect(lambda _=False, path=path: self.documents.open(path))
        forget.setEnabled(not self._recent.isEmpty())
        self._recent.addSeparator()
        self._recent.addAction(forget)

    # Space runs the board, except on a control that was reached with Tab: there it presses it.

    def focusNextPrevChild(self, next: bool) -> bool:
        if keep_focus_near(self):
            return True
        moved = super().focusNextPrevChild(next)
        self._tabbed_to = self.focusWidget()
        return moved

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        field = self.focusWidget()
        if event.key() in ENTER_KEYS and isinstance(field, QLineEdit | QAbstractSpinBox):
            Entered(field)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self.come_back()
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            focus = self.focusWidget()
            is_pressable = isinstance(focus, QAbstractButton | QComboBox)
            presses = (is_pressable and focus is self._tabbed_to) or not self.is_on_bench
            if event.key() == Qt.Key.Key_Space and presses:
                event.accept()
                return True
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        self.documents.open(path) if path.suffix.lower() == SUFFIX else self.import_data(path)

    def import_data(self, path: Path) -> None:
        self._once_on_bench(lambda: importing.import_file(self.session, self, path))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.documents.finish_typing()
        if self._may_close or (self.documents.is_safe and not self.documents.exports):
            self.documents.close()
            self.session.close()
            self.closed.emit()
        else:
            event.ignore()
            self.documents.once_free_to_close(self.close_without_asking)

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

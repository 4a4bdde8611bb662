"""The full-screen window that a class sees."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QMoveEvent, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from hebbench.model.board import Breadboard
from hebbench.model.files import load

from .. import theme
from ..experiments import ExperimentsPanel
from ..focus import ENTER_KEYS, keep_focus_near
from ..panels import LessonPane
from ..panels.layouts import IconButton, Words
from ..preferences import Slide
from ..probes import ProbeGrid
from ..reading import with_data_read
from ..session import Session
from ..tasks import Task
from ..text import label
from ..window import Window
from ..window.bench import leads_with_experiment, tabs_of
from ..window.messages import RunBanners, Toast
from ..window.transport import Transport
from .slides import is_open_in, pages_of, path_of, planned, title_of

_SCALE = 1.5


def present(session: Session, window: Window, *, prefer_plan: bool = False) -> "Presentation":
    """The same plan takes up where it was left, with each board as it was."""
    slides = planned(session, prefer_plan=prefer_plan)
    window.step_aside()
    theme.apply(scale=_SCALE)  # first, so that new widgets are dressed only once
    showing = window.findChild(Presentation)
    if showing is None or not showing.can_resume(slides):
        if showing:
            showing.discard()
        showing = Presentation(slides, session, window)
    showing.setGeometry(window.screen().geometry())
    QTimer.singleShot(0, showing, showing.fill_screen)  # as much work again, so a turn of its own
    return showing


class BoardView(QFrame):
    """One board: its probes, its lesson's controls, and its transport."""

    def __init__(self, session: Session, *, shares_page: bool) -> None:
        super().__init__()
        self.session = session
        self.banners = RunBanners(session)
        self.transport = Transport(session, brief=shares_page)
        self.probes = ProbeGrid(session)
        self._views = tabs_of(Probes=self.probes)
        self._views.setTabBarAutoHide(True)
        self._experiments = ExperimentsPanel(session)  # first: lessons use its commands
        self._experiments.setParent(self)
        self._experiments.hide()
        self._experiments.wanted.connect(self._show_experiments)
        self._experiments.member_opened.connect(self._show_probes)
        self.controls = LessonPane(session, controls_only=True, compact=shares_page)
        self.verdicts = self.controls.claims.verdicts
        self._toast = Toast(self, self._views)
        session.told.connect(self._toast.tell)
        self._wants_controls = not shares_page
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banners)
        if shares_page:
            column.addWidget(self._views, 1)
            column.addWidget(self.controls)
        else:
            parts = QSplitter(Qt.Orientation.Horizontal)
            parts.addWidget(self._views)
            parts.addWidget(self.controls)
            parts.setSizes([7000, 3000])
            column.addWidget(parts, 1)
        column.addWidget(self.transport)
        session.opened.connect(self._fit_board)
        session.started.connect(self._show_probes)
        self._fit_board()

    def _fit_board(self) -> None:
        board = self.session.board
        self.controls.setVisible(self._wants_controls and bool(board.lesson.steps or board.claims))
        if board.experiments and self._views.count() == 1:
            self._views.addTab(self._experiments, "Experiments")
            self._views.setCurrentIndex(int(leads_with_experiment(board)))

    def _show_experiments(self) -> None:
        self._fit_board()  # the board may have been given its first
        self._views.setCurrentWidget(self._experiments)

    def _show_probes(self) -> None:
        self._views.setCurrentWidget(self.probes)

    def toggle_controls(self) -> None:
        self._wants_controls = not self._wants_controls
        self._fit_board()

    def read(self, slide: Slide) -> None:
        path = path_of(slide)

        def show(board: Breadboard) -> None:
            self.session.open(board, path)

        task = Task(self, lambda task: with_data_read(load(path), task))
        self.banners.follow("open", f"Opening {path.name}…", task)
        task.done.connect(show)


class Presentation(QWidget):
    """The board that is open on the bench is shown through its own session, as it stands."""

    def __init__(self, slides: Sequence[Slide], session: Session, window: Window) -> None:
        super().__init__(window, Qt.WindowType.Window)
        self.setWindowTitle("Presentation – hebbench")
        self._slides, self._bench, self._is_stale = list(slides), session, False
        self._window, self._pages = window, pages_of(slides)
        self._bench_slide = next((s for s in slides if is_open_in(session, s)), None)
        self._views: dict[int, list[BoardView]] = {}
        self._stack = QStackedWidget()
        self._place = label(role="muted")
        self.page = 0
        self._opens_hidden = False  # the claims of boards that have yet to be shown
        session.opened.connect(self._go_stale)
        window.closed.connect(self.close)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(self._head())
        column.addWidget(self._stack, 1)
        for keys, act in (
            (("PgDown", "Right", "Down", "N"), lambda: self.turn_to(self.page + 1)),
            (("PgUp", "Left", "Up", "P"), lambda: self.turn_to(self.page - 1)),
            (("Space", "B", ".", "F5", "Shift+F5", "Ctrl+R"), self.toggle),
            (("Home", "Ctrl+Shift+R"), lambda: self._on_each(Session.reset)),
            (("Ctrl+Right",), lambda: self._on_each(Session.step)),
            (("Ctrl+Left",), lambda: self._on_each(lambda session: session.step(-1))),
            (("C",), self._toggle_controls),
            (("H", "Ctrl+Shift+H"), self._toggle_claims),
            (("Shift+H",), self._stop_hiding_claims),
            (("Esc",), self.close),
        ):
            shortcut = QShortcut(self)
            shortcut.setKeys([QKeySequence(key) for key in keys])
            shortcut.activated.connect(act)
        starts = [n for n, page in enumerate(self._pages) if any(map(self._is_bench, page))]
        self.turn_to(starts[0] if starts else 0)

    def fill_screen(self) -> None:
        self.showFullScreen()
        self.activateWindow()

    def _head(self) -> QHBoxLayout:
        halves, row = QHBoxLayout(), QHBoxLayout()
        halves.setContentsMargins(14, 2, 6, 0)
        self._titles = Words(role="heading", size=1.1), Words(role="heading", size=1.1)
        for title in self._titles:
            title.setWordWrap(False)
            title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        halves.addWidget(self._titles[0], 1)
        halves.addLayout(row, 1)
        row.addWidget(self._titles[1], 1)
        row.addWidget(self._place)
        for icon, words, act in (
            ("sliders-horizontal", "Show or hide the controls (C)", self._toggle_controls),
            ("chevron-left", "Previous board (Page Up)", lambda: self.turn_to(self.page - 1)),
            ("chevron-right", "Next board (Page Down)", lambda: self.turn_to(self.page + 1)),
            ("x", "End the presentation (Esc)", self.close),
        ):
            row.addWidget(IconButton(icon, words, act))
        return halves

    @property
    def views(self) -> list[BoardView]:
        return self._views.get(self.page, [])

    def turn_to(self, page: int) -> None:
        if not 0 <= page < len(self._pages):
            return
        self._on_each(Session.pause)
        self.page = page
        if page not in self._views:
            self._views[page] = self._build(self._pages[page])
        sheet = self.views[0].parentWidget()
        assert sheet
        self.setFocus()  # or the stack would hand it to a field on the new page
        self._stack.setCurrentWidget(sheet)
        self._place.setText(f"{page + 1} / {len(self._pages)}")
        self._show_title()

    def _is_bench(self, slide: Slide) -> bool:
        return slide is self._bench_slide

    def _build(self, slides: list[Slide]) -> list[BoardView]:
        sheet, views = QWidget(), []
        row = QHBoxLayout(sheet)
        row.setContentsMargins(0, 0, 0, 0)
        for slide in slides:
            session = self._bench if self._is_bench(slide) else Session(self)
            view = BoardView(session, shares_page=len(slides) > 1)
            view.verdicts.toggled.connect(self._note_hiding)
            if session is self._bench:
                self._greet(view)
            else:
                session.opened.connect(lambda view=view: self._greet(view))
                session.crashed.connect(self._bench.crashed)
                session.opened.connect(self._show_title)
                self.destroyed.connect(session.close)
                view.read(slide) if slide.board else session.open(self._bench.board)
            row.addWidget(view, 1)
            views.append(view)
        self._stack.addWidget(sheet)
        return views

    def _greet(self, view: BoardView) -> None:
        if self._opens_hidden:
            view.verdicts.reveal(False)
        elif not (view.verdicts.revealed or view.session.board.lesson.hide_claims):
            self._opens_hidden = True  # they were hidden on the bench

    def _note_hiding(self) -> None:
        self._opens_hidden |= any(not view.verdicts.revealed for view in self.views)

    def _toggle_claims(self) -> None:
        revealed = not any(view.verdicts.revealed for view in self.views)
        for view in self.views:
            view.verdicts.reveal(revealed)

    def _stop_hiding_claims(self) -> None:
        for view in self.views:
            view.verdicts.reveal(True)
        self._opens_hidden = False

    def _show_title(self) -> None:
        names = [title_of(view.session) for view in self.views]
        for title, name in zip(self._titles, [*names, "", ""], strict=False):
            title.setText(name)
            title.show()

    def _toggle_controls(self) -> None:
        for view in self.views:
            view.toggle_controls()

    def _on_each(self, act: Callable[[Session], object]) -> None:
        for view in self.views:
            act(view.session)

    def toggle(self) -> None:
        """Boards that stand side by side start and stop together."""
        is_running = any(view.session.frame.running for view in self.views)
        self._on_each(Session.pause if is_running else Session.run)

    def _go_stale(self) -> None:
        self._is_stale = True

    def can_resume(self, slides: Sequence[Slide]) -> bool:
        return list(slides) == self._slides and not self._is_stale

    def discard(self) -> None:
        self.hide()
        self.setParent(None)
        self.deleteLater()

    # A clicker's keys are letters too, so no text box may keep the focus longer than it needs.

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.setFocus()

    def focusNextPrevChild(self, next: bool) -> bool:
        return keep_focus_near(self) or super().focusNextPrevChild(next)

    def moveEvent(self, event: QMoveEvent) -> None:
        if self.screen() is not self._window.screen():
            self._window.come_back()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._on_each(Session.pause)
        self.hide()  # first, so that its probes are not laid out again
        theme.apply(scale=1.0)
        self._window.come_back()

"""The working page: palette, canvas, probes, side panels and transport."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from hebbench.model.board import Breadboard

from ..canvas import Canvas, Palette
from ..debugger import DebugPanel
from ..experiments import ExperimentsPanel
from ..panels import Inspector, LessonPane
from ..probes import ProbeGrid
from ..session import Session
from .transport import Transport

_PALETTE_WIDTH, _SIDE_WIDTH = 185, 340


def leads_with_experiment(board: Breadboard) -> bool:
    return any("run_experiment" in step.actions for step in board.lesson.steps[:1])


def tabs_of(**pages: QWidget) -> QTabWidget:
    tabs = QTabWidget(documentMode=True)
    tabs.tabBar().setDrawBase(False)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


class Bench(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.transport = Transport(session)  # first: lessons have buttons for its commands
        self.canvas = Canvas(session)
        self.parts = Palette(session, self.canvas)
        self.probes = ProbeGrid(session)
        self.experiments = ExperimentsPanel(session)
        self.lesson = LessonPane(session)
        self.inspector = Inspector(session)
        self.debugger = DebugPanel(session)
        self.views = tabs_of(Probes=self.probes, Experiments=self.experiments)
        self.side = tabs_of(Lesson=self.lesson, Inspector=self.inspector, Debug=self.debugger)

        self._rows = QSplitter(Qt.Orientation.Vertical)
        self._rows.addWidget(self.canvas)
        self._rows.addWidget(self.views)
        self._columns = QSplitter(Qt.Orientation.Horizontal)
        for stretch, widget in ((0, self.parts), (1, self._rows), (0, self.side)):
            self._columns.addWidget(widget)
            self._columns.setStretchFactor(self._columns.indexOf(widget), stretch)
        self._columns.setCollapsible(1, False)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._columns, 1)
        column.addWidget(self.transport)
        self.arrange()

        session.opened.connect(self._greet_board)
        session.selection_changed.connect(self._follow_selection)
        session.explanation_wanted.connect(lambda: self.bring_up(self.debugger))
        session.started.connect(lambda: self.bring_up(self.probes))
        self.canvas.inspect_requested.connect(lambda _: self.bring_up(self.inspector))
        self.debugger.wanted.connect(lambda: self.bring_up(self.debugger))
        self.experiments.wanted.connect(lambda: self.bring_up(self.experiments))
        self.experiments.member_opened.connect(self._show_member)

    def arrange(self) -> None:
        self._columns.setSizes([_PALETTE_WIDTH, 800, _SIDE_WIDTH])
        self._rows.setSizes([3600, 6400])

    def bring_up(self, page: QWidget, *, focus: bool = False) -> None:
        for tabs in (self.views, self.side):
            if tabs.indexOf(page) >= 0:
                tabs.setCurrentWidget(page)
        if 0 in (*self._columns.sizes(), *self._rows.sizes()) and focus:
            self.arrange()
        if focus:
            page.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _greet_board(self) -> None:
        board = self._session.board
        has_lesson = bool(board.lesson.text or board.lesson.steps or board.claims)
        self.bring_up(self.lesson if has_lesson else self.inspector)
        self.bring_up(self.experiments if leads_with_experiment(board) else self.probes)

    def _follow_selection(self) -> None:
        if self._session.selection and self.side.currentWidget() is self.lesson:
            self.bring_up(self.inspector)

    def _show_member(self) -> None:
        self.bring_up(self.probes)
        self.bring_up(self.debugger)

"""The Debug tab."""

import functools

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from ..session import Session
from .breakpoints import Breakpoints
from .inside import Inside
from .listing import Listing
from .parts import IconButton
from .trajectory import Trajectory
from .update import WorkedUpdate
from .watches import Watches


class Sections(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.worked, self.inside = WorkedUpdate(session), Inside(session)
        self.breakpoints, self.watches = Breakpoints(session), Watches(session)
        self.table_button = IconButton("table", "The trajectory as a table", "Table")
        self.worked.header.addWidget(self.table_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 4, 8, 8)
        column.setSpacing(8)
        for section in (self.worked, self.inside, self.breakpoints, self.watches):
            column.addWidget(section)
        column.addStretch()


class DebugPanel(QScrollArea):
    """It is empty until it is first shown or used."""

    wanted = Signal()  # a command needs it to be seen

    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self._session = session
        self.trajectory: Trajectory | None = None
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setAccessibleName("Debugger")

        add = functools.partial(session.commands.add, menu="Run", group=7)
        add("step_inside", "Step Inside the Sample", lambda: self._step(1), keys=["F8"])
        add("step_inside_back", "Step Back Inside the Sample", lambda: self._step(-1), keys=["F7"])
        add(
            "add_breakpoint",
            "Add Breakpoint…",
            lambda: self._type(self.sections.breakpoints),
            keys=["F9"],
        )
        add("add_watch", "Add Watch…", lambda: self._type(self.sections.watches))
        add("trajectory", "Trajectory Table", self.show_table, icon="table")

    @functools.cached_property
    def sections(self) -> Sections:
        sections = Sections(self._session)
        sections.table_button.clicked.connect(self.show_table)
        self.setWidget(sections)
        return sections

    def showEvent(self, event: QShowEvent) -> None:
        self.sections.show()

    def show_table(self) -> None:
        self.trajectory = self.trajectory or Trajectory(self._session, self)
        self.trajectory.show()
        self.trajectory.raise_()
        self.trajectory.activateWindow()

    def _step(self, direction: int) -> None:
        self.wanted.emit()
        self.sections.inside.step(direction)

    def _type(self, listing: Listing) -> None:
        self.wanted.emit()
        self.ensureWidgetVisible(listing.field)
        listing.field.setFocus(Qt.FocusReason.ShortcutFocusReason)

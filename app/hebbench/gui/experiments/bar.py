"""The row of controls above an experiment, and the line of words below it."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QMenu,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from hebbench.model.sections import Experiment

from .. import theme
from ..styling import set_role
from ..text import tooltip
from .fields import narrow_combo


class Bar(QWidget):
    def __init__(self, additions: Sequence[QAction], exports: Sequence[QAction]) -> None:
        super().__init__()
        self._icons: dict[QToolButton, str] = {}
        self.chooser = narrow_combo("Experiment")
        self.chooser.setMaximumWidth(420)
        self.run = QPushButton()
        self.run.setAccessibleDescription("Run or cancel the experiment")
        self.settings = self._tool("Settings", "sliders-horizontal")
        self.settings.setCheckable(True)
        self.remove = self._tool("Remove", "trash-2", "Remove this experiment from the board")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedHeight(6)
        self.progress.setMinimumWidth(10)
        policy = self.progress.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.progress.setSizePolicy(policy)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.chooser, 8)
        row.addWidget(self.run)
        row.addWidget(self.progress, 1)
        row.addWidget(self.settings)
        row.addWidget(self._tool("New", "plus", "Add an experiment", additions))
        row.addWidget(self._tool("Export", "download", "Export the results", exports))
        row.addWidget(self.remove)
        theme.changed.connect(self._dress)
        self._dress()

    def _tool(
        self, text: str, icon: str, help: str = "", actions: Sequence[QAction] = ()
    ) -> QToolButton:
        button = QToolButton(autoRaise=True)
        button.setText(text)
        button.setToolTip(help or text)
        button.setAccessibleName(help or text)
        if actions:
            button.setMenu(menu := QMenu(button))
            menu.addActions(actions)
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            button.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        self._icons[button] = icon
        return button

    def _dress(self) -> None:
        for button, icon in self._icons.items():
            button.setIcon(theme.icon(icon))
            button.setIconSize(QSize(16, 16) * theme.current().scale)
        self.run.setMinimumWidth(self.fontMetrics().horizontalAdvance("Run again") + 26)

    def resizeEvent(self, event: QResizeEvent) -> None:
        styles, roomy = Qt.ToolButtonStyle, self.width() > 600 * theme.current().scale
        for button in self._icons:
            worded = roomy and button is not self.remove
            button.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if worded else styles.ToolButtonIconOnly
            )

    def list(self, experiments: Sequence[Experiment], chosen: int) -> None:
        self.chooser.clear()
        for number, each in enumerate(experiments, 1):
            count = f"   ({number} of {len(experiments)})" if len(experiments) > 1 else ""
            self.chooser.addItem((each.title or each.kind.capitalize()) + count)
        self.chooser.setCurrentIndex(chosen)

    def show_progress(self, running: bool, outcomes: tuple[int, int, int] | None) -> None:
        done, _, total = outcomes or (0, 0, 1)
        self.run.setText("Cancel" if running else "Run again")
        self.progress.setVisible(running)
        self.progress.setRange(0, total)
        self.progress.setValue(done)


class Status(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, words: str, role: str = "muted") -> None:
        self.setText(words)
        self.setToolTip(tooltip(words))
        set_role(self, role)

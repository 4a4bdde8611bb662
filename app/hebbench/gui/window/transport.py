"""Run, step and speed: the commands, and the bar that holds them with the timeline."""

import math

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSlider, QToolButton

from .. import theme
from ..debugger import Timeline
from ..session import Session
from ..text import label

PACES = (*(m * 10**e for e in range(6) for m in (1, 2, 3, 5)), 10**6, math.inf)
_SLOW_START_MS = 400


def add_run_commands(session: Session) -> None:
    def toggle() -> None:
        session.pause() if session.frame.running else session.run()

    def shift_pace(notches: int) -> None:
        session.set_pace(PACES[min(max(_notch(session.pace) + notches, 0), len(PACES) - 1)])

    if "run" in session.commands:
        return
    for name, title, act, group, keys, icon in (
        ("run", "Run or Pause", toggle, 0, ("Space", "Ctrl+R"), "play"),
        ("step", "Step a Sample", lambda: session.step(1), 1, ("Ctrl+Right",), "step-forward"),
        ("step_back", "Step Back", lambda: session.step(-1), 1, ("Ctrl+Left",), "step-back"),
        (
            "step_epoch",
            "Step an Epoch",
            session.step_epoch,
            1,
            ("Ctrl+Shift+Right",),
            "skip-forward",
        ),
        ("reset", "Reset", session.reset, 2, ("Ctrl+Shift+R",), "rotate-ccw"),
        ("randomize", "Randomize", session.randomize, 2, ("Ctrl+Shift+D",), "dices"),
        ("faster", "Faster", lambda: shift_pace(1), 3, ("Ctrl+Up",), ""),
        ("slower", "Slower", lambda: shift_pace(-1), 3, ("Ctrl+Down",), ""),
        (
            "flat_out",
            "Flat Out",
            lambda: session.set_pace(math.inf),
            3,
            ("Ctrl+Shift+Up",),
            "gauge",
        ),
    ):
        session.commands.add(name, title, act, menu="Run", group=group, keys=keys, icon=icon)
    session.commands["run"].setAutoRepeat(False)
    session.commands.add("run_on", "Run On", session.run, icon="play")


def _notch(pace: float) -> int:
    return next(place for place, notch in enumerate(PACES) if notch >= pace)


def spelled_rate(rate: float) -> str:
    for unit, suffix in ((1e6, "M"), (1e3, "k")):
        if rate >= 0.9995 * unit:
            return f"{rate / unit:.3g}{suffix}/s"
    return f"{rate:.3g}/s"


class Transport(QFrame):
    """`brief` leaves room for the timeline on half a screen."""

    def __init__(self, session: Session, *, brief: bool = False) -> None:
        super().__init__()
        add_run_commands(session)
        self._session, self._was_running = session, False
        self.buttons = {
            name: self._button(name)
            for name in ("reset", "step_back", "step", "step_epoch", "randomize")
        }
        self.run_button = QPushButton()
        self.run_button.setToolTip(session.commands["run"].toolTip())
        self.run_button.setProperty("role", "primary")
        self.run_button.clicked.connect(session.commands["run"].trigger)
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(PACES) - 1)
        self.speed.setPageStep(4)
        self.speed.setAccessibleName("Speed")
        self.speed.setToolTip("Speed: from one sample a second to flat out")
        self.speed.valueChanged.connect(lambda notch: session.set_pace(PACES[notch]))
        self.speed_label = label(role="muted")
        self.timeline = Timeline(session)
        self._slow_start = QTimer(self, singleShot=True, interval=_SLOW_START_MS)
        self._slow_start.timeout.connect(self._explain_wait)

        row = QHBoxLayout(self)
        row.setContentsMargins(8, 3, 10, 3)
        row.setSpacing(3)
        reset, back, *later = self.buttons.values()
        for button in (reset, back, self.run_button, *later):
            row.addWidget(button)
        row.addSpacing(12)
        row.addWidget(self.speed)
        row.addSpacing(4)
        row.addWidget(self.speed_label)
        row.addWidget(self.timeline, 1)

        if brief:
            self.buttons["reset"].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
            for widget in (back, *later, self.speed, self.speed_label):
                widget.hide()

        session.frame_changed.connect(self._show_frame)
        session.pace_changed.connect(self._show_pace)
        session.board_changed.connect(self._slow_start.start)
        theme.changed.connect(self._dress)
        self._dress()
        self._show_pace()

    def _button(self, name: str) -> QToolButton:
        button = QToolButton(autoRaise=True)
        button.setAutoRepeat(name in ("step", "step_back"))
        button.setAutoRepeatInterval(33)
        button.setDefaultAction(self._session.commands[name])
        button.setAccessibleName(self._session.commands[name].text())
        if name in ("reset", "randomize"):
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return button

    def _dress(self) -> None:
        scale = theme.current().scale
        side = round(18 * scale)
        for button in self.buttons.values():
            button.setIconSize(QSize(side, side))
        self.run_button.setIconSize(QSize(side, side))
        self.run_button.setFixedSize(round(88 * scale), round(32 * scale))
        self.speed.setFixedWidth(round(110 * scale))
        self.speed_label.setMinimumWidth(round(64 * scale))
        self._show_running()

    def _show_running(self) -> None:
        running = self._was_running = self._session.frame.running
        self.run_button.setText("Pause" if running else "Run")
        self.run_button.setIcon(
            theme.icon("pause" if running else "play", theme.current().on_accent)
        )

    def _show_frame(self) -> None:
        if self._session.frame.running != self._was_running:
            self._show_running()
        self._show_rate()

    def _show_pace(self) -> None:
        with QSignalBlocker(self.speed):
            self.speed.setValue(_notch(self._session.pace))
        self._show_rate()

    def _show_rate(self) -> None:
        pace, rate = self._session.pace, self._session.frame.rate
        if pace != math.inf:
            self.speed_label.setText(spelled_rate(pace))
        else:
            # Two figures, so that it does not flicker.
            self.speed_label.setText(spelled_rate(float(f"{rate:.2g}")) if rate else "flat out")

    def _explain_wait(self) -> None:
        if not self._session.up_to_date:
            self._session.told.emit("Preparing these components for their first run…")

"""Telling the user things without stopping a lecture: banners that stay, and a toast that goes."""

from collections.abc import Callable, Mapping
from typing import Literal

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from .. import theme
from ..debugger import go_to_runaway
from ..panels.fit_button import find_fit, use_fit
from ..session import Session
from ..tasks import Task
from ..text import label

Tone = Literal["accent", "warning", "bad"]
Buttons = Mapping[str, Callable[[], object]]

EXPORT = "export"  # how the topic of an export's banner begins
_LONGEST = 600
_PATIENCE_MS = 150


class Banner(QFrame):
    def __init__(self, text: str, tone: Tone, buttons: Buttons, dismiss: Callable[[], object]):
        super().__init__()
        self._tone, self._icon = tone, QLabel()
        self.words = label(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…", wrap=True)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.words.setMinimumWidth(120)
        self.progress = QProgressBar(maximum=0, textVisible=False)
        self.progress.hide()
        self.progress.setFixedSize(160, 8)
        self.buttons = {name: QPushButton(name) for name in buttons}
        self._close = QToolButton(autoRaise=True)
        self._close.setAccessibleName("Dismiss")
        self._close.clicked.connect(lambda: dismiss())
        row = self._row = QHBoxLayout(self)
        row.setContentsMargins(10, 5, 5, 5)
        row.addWidget(self._icon)
        row.addWidget(self.words, 1)
        row.addWidget(self.progress)
        for name, button in self.buttons.items():
            button.clicked.connect(lambda _=False, act=buttons[name]: act())
            row.addWidget(button)
        row.addWidget(self._close)
        self._dress()
        theme.changed.connect(self._dress)

    def offer(self, name: str, act: Callable[[], object]) -> None:
        """One more button, ahead of the others, which stay where the mouse may be heading."""
        button = self.buttons[name] = QPushButton(name)
        button.clicked.connect(lambda: act())
        self._row.insertWidget(self._row.indexOf(self.progress) + 1, button)

    def show_share(self, share: object) -> None:
        if isinstance(share, float):
            self.progress.setRange(0, 1000)
            self.progress.setValue(round(1000 * share))

    def _dress(self) -> None:
        colour = getattr(theme.current(), self._tone)
        picture = theme.icon("info" if self._tone == "accent" else "triangle-alert", colour)
        self._icon.setPixmap(picture.pixmap(round(18 * theme.current().scale)))
        self._close.setIcon(theme.icon("x"))
        self.setStyleSheet(
            f"Banner {{ background: #22{colour[1:]}; border-bottom: 1px solid {colour}; }}"
        )


class Banners(QWidget):
    """A banner replaces any other on the same topic."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, Banner] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)

    def post(
        self,
        topic: str,
        text: str,
        tone: Tone = "warning",
        buttons: Buttons | None = None,
        dismiss: Callable[[], object] | None = None,
    ) -> Banner:
        self.withdraw(topic)
        banner = Banner(text, tone, buttons or {}, dismiss or (lambda: self.withdraw(topic)))
        self.shown[topic] = banner
        self._column.addWidget(banner)
        return banner

    def withdraw(self, *topics: str) -> None:
        for topic in topics:
            if banner := self.shown.pop(topic, None):
                banner.hide()
                banner.deleteLater()

    def busy(self, topic: str, text: str, cancel: Callable[[], object] | None) -> Banner:
        def stop() -> None:
            self.withdraw(topic)
            if cancel:
                cancel()

        banner = self.post(topic, text, "accent", {"Cancel": stop} if cancel else {}, stop)
        banner.progress.show()
        return banner

    def follow(self, topic: str, text: str, task: Task, *, cancellable: bool = True) -> None:
        """Start the task. It shows here if it takes long enough to notice, or if it fails."""
        banner = self.busy(topic, text, task.cancel if cancellable else None)
        banner.hide()
        QTimer.singleShot(_PATIENCE_MS, banner, lambda: banner.setVisible(task.active))
        task.progressed.connect(banner.show_share)
        task.done.connect(lambda _: self.withdraw(topic))
        task.failed.connect(lambda message: self.post(topic, message, "bad"))
        task.start()


class RunBanners(Banners):
    """Also says what a session warns of, and explains its divergence."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._explained = session, ""
        session.opened.connect(self._forget)
        session.warned.connect(self._warn)
        session.reading.connect(self._show_reading)
        session.exporting.connect(self._show_export)
        session.frame_changed.connect(self._explain_divergence)

    def _forget(self) -> None:
        self.withdraw("warning", "save")

    def _show_reading(self, task: Task) -> None:
        self.follow("reading", "Reading the data…", task)

    def _show_export(self, doing: str, task: Task) -> None:
        self.follow(f"{EXPORT} {id(task)}", doing, task)

    def _warn(self, text: str) -> None:
        self.post("warning", text)

    def _explain_divergence(self) -> None:
        session, diverged, text = self._session, self._session.frame.diverged, ""
        if diverged:
            text = (
                f"{session.board.label(diverged.component)} overflows after sample "
                f"{diverged.sample:,}, so the run has stopped at its last finite values. "
                f"{diverged.advice}"
            )
        if text and text != self._explained:
            buttons = {"Where it began": lambda: go_to_runaway(session), "Reset": session.reset}
            self._offer_fit(self.post("diverged", text, "bad", buttons))
        elif not text:
            self.withdraw("diverged")
        self._explained = text

    def _offer_fit(self, banner: Banner) -> None:
        session, diverged = self._session, self._session.frame.diverged
        if diverged and session.board.has_parameter(f"{diverged.component}.step_size"):
            key = diverged.component
            task = find_fit(session, banner, key, only_stable=True)
            task.done.connect(
                lambda fit: banner.offer("Fit the step size", lambda: use_fit(session, key, fit))
            )
            task.start()


class Toast(QLabel):
    """A passing message along the top of `over`, clear of the plots that it may speak of.
    While that is hidden, it is at the foot of its parent.
    """

    def __init__(self, parent: QWidget, over: QWidget) -> None:
        super().__init__(parent, wordWrap=True)
        self._over = over
        over.installEventFilter(self)
        self.hide()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)

    def tell(self, text: str) -> None:
        self.ensurePolished()  # the padding counts in its size
        self.setText(text[:_LONGEST])
        self._place()
        self.show()
        self.raise_()
        self._timer.start(2500 + 45 * len(self.text()))

    def eventFilter(self, over: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():  # as when a banner comes
            self._place()
        return False

    def _place(self) -> None:
        parent = self.parentWidget()
        assert parent
        is_over = self._over.isVisible() and not self._over.size().isEmpty()
        over = self._over if is_over else parent
        most = max(over.width() - 24, 300) if is_over else parent.width() * 2 // 3
        width = min(self.fontMetrics().horizontalAdvance(self.text()) + 48, most)
        self.resize(width, self.heightForWidth(width))
        top = 4 if is_over else parent.height() - self.height() - 64
        self.move(over.mapTo(parent, QPoint((over.width() - width) // 2, top)))

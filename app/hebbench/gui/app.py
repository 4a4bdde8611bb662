"""Starting the application: for the command, for a script, and for a picture."""

import contextlib
import gc
import os
import signal
import socket
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import (
    QAbstractEventDispatcher,
    QByteArray,
    QLoggingCategory,
    QSocketNotifier,
    Qt,
    QTimer,
)
from PySide6.QtGui import QImageWriter
from PySide6.QtWidgets import QApplication

from hebbench.engine import warmup
from hebbench.engine.simulation import Restarted
from hebbench.model.board import Breadboard
from hebbench.model.files import is_data, write_file
from hebbench_components.core import BoardError

from . import preferences, tasks, theme
from .raster import image_bytes
from .window import Window

_windows: list[Window] = []
_YOUNG_OBJECTS = 20_000


def main(path: Path | None = None) -> int:
    def begin(window: Window) -> None:
        if path and is_data(path):
            window.import_data(path)
        elif path:
            window.show_bench()
            window.documents.open(path)
        window.documents.offer_recovery()

    return _run(begin)


def show(board: Breadboard) -> None:
    _run(lambda window: window.session.open(board))


def render(
    board: Breadboard,
    samples: int,
    output: str | os.PathLike[str],
    *,
    size: tuple[int, int] = (1366, 768),
    dark: bool = False,
) -> None:
    """Save a picture of the window, this many samples on from where the board stands."""
    if sys.platform == "linux":  # elsewhere there is always a desktop, and it has the fonts
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QLoggingCategory.setFilterRules("default.warning=false")  # that platform's apologies
    _application()
    kind = Path(output).suffix[1:].lower()
    if kind.encode() not in QImageWriter.supportedImageFormats():
        raise BoardError(f"{output}: it cannot be saved. End its name in .png or .jpg.")
    theme.apply("dark" if dark else "light")
    window = Window()
    window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    window.resize(*size)
    window.show()
    try:
        window.session.open(board)
        window.session.seek((board.run.sample if board.run else 0) + samples)
        window.session.settle(timeout=float("inf"))
        window.toast.hide()
        write_file(Path(output), image_bytes(window.grab().toImage(), kind))
    finally:
        tasks.cancel_all()
        window.close_without_asking()


def _application() -> QApplication:
    application = QApplication.instance() or QApplication(["hebbench"])
    assert isinstance(application, QApplication)
    application.setApplicationName("hebbench")
    warnings.simplefilter("ignore", Restarted)  # the window has a banner for it
    return application


def _run(begin: Callable[[Window], object]) -> int:
    application = _application()
    theme.apply(preferences.read().theme)
    application.setWindowIcon(theme.icon("flask-conical", theme.LIGHT.accent))
    with _catching_faults(), _sharing_the_interpreter(), _closing_on_interrupt():
        begin(_new_window())
        QTimer.singleShot(1000, warmup.start_in_background)
        status = application.exec()
        tasks.cancel_all()
    return status


def _new_window() -> Window:
    window = Window()
    window.another_wanted.connect(_new_window)
    window.closed.connect(lambda: _forget(window))
    room = (_windows[-1] if _windows else window).screen().availableGeometry()
    if _windows:
        window.setGeometry(_windows[-1].geometry().translated(30, 30))
        fits = room.contains(window.geometry())
    else:
        is_restored = window.restoreGeometry(QByteArray(preferences.read().geometry))
        fits = is_restored or (room.width() > 1600 and room.height() > 900)
    if not fits:
        window.setGeometry(room)
        window.setWindowState(Qt.WindowState.WindowMaximized)
    _windows.append(window)
    window.show()
    return window


def _forget(window: Window) -> None:
    preferences.change(geometry=bytes(window.saveGeometry().data()))
    _windows.remove(window)
    window.deleteLater()


@contextlib.contextmanager
def _catching_faults() -> Iterator[None]:
    def report(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
        front = next(
            (w for w in _windows if w.isActiveWindow()), _windows[-1] if _windows else None
        )
        if not (front and isinstance(error, BoardError)):
            usual(kind, error, at)
        if front:  # later, for this may be the middle of painting
            QTimer.singleShot(0, front, lambda: front.report_fault(error))

    usual, sys.excepthook = sys.excepthook, report
    try:
        yield
    finally:
        sys.excepthook = usual


@contextlib.contextmanager
def _sharing_the_interpreter() -> Iterator[None]:
    """Workers hand the window its turn quickly, and never collect its garbage: a Qt object
    that is destroyed on another thread can take the process down.
    """

    def collect() -> None:
        _, older, oldest = gc.get_count()
        gc.collect(2 if oldest > 10 else 1 if older > 5 else 0)

    def collect_soon() -> None:
        """Not at once: the turn that made the garbage was long, and input may be waiting."""
        if gc.get_count()[0] > _YOUNG_OBJECTS and not soon.isActive():
            soon.start()

    soon = QTimer(singleShot=True, interval=50)
    soon.timeout.connect(collect)
    dispatcher, interval = QAbstractEventDispatcher.instance(), sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    gc.disable()
    gc.freeze()  # the libraries' million objects need never be looked at again
    dispatcher.aboutToBlock.connect(collect_soon)
    try:
        yield
    finally:
        dispatcher.aboutToBlock.disconnect(collect_soon)
        soon.stop()
        gc.unfreeze()
        gc.enable()
        sys.setswitchinterval(interval)


@contextlib.contextmanager
def _closing_on_interrupt() -> Iterator[None]:
    """Python sees Ctrl-C only while it runs, so the signal also wakes the event loop."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
    notifier.activated.connect(lambda: reader.recv(64))
    usual = signal.signal(
        signal.SIGINT, lambda *_: QTimer.singleShot(0, QApplication.closeAllWindows)
    )
    usual_wakeup = signal.set_wakeup_fd(writer.fileno())
    with reader, writer:
        try:
            yield
        finally:
            signal.set_wakeup_fd(usual_wakeup)
            signal.signal(signal.SIGINT, usual)
            notifier.setEnabled(False)

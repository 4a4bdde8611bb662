import gc

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QHBoxLayout, QWidget

from hebbench.gui import tasks, theme
from hebbench.gui.canvas import Canvas, Palette
from hebbench.gui.session import Session


@pytest.fixture(autouse=True, scope="module")
def no_surprise_collections():
    """As in the application: Qt crashes if a widget is collected inside one of its own loops."""
    gc.disable()
    yield
    gc.collect()
    gc.enable()


@pytest.fixture(autouse=True)
def collection_between_tests():
    gc.collect(1)


@pytest.fixture
def session(qapp):
    theme.apply("light", 1.0)
    session = Session()
    crashes = []
    session.crashed.connect(crashes.append)
    yield session
    tasks.cancel_all()
    session.close()
    qapp.processEvents()
    for crash in crashes:
        raise crash


@pytest.fixture
def open_window(qapp, qtbot):
    """Opens real windows, each on the gallery, and closes them afterwards without a prompt."""
    from hebbench.gui.window import Window

    theme.apply("light", 1.0)
    windows, crashes = [], []

    def open_one():
        window = Window()
        window.session.crashed.connect(crashes.append)
        windows.append(window)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    yield open_one
    tasks.cancel_all()
    for window in windows:
        window.close_without_asking()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    theme.apply("light", 1.0)
    for crash in crashes:
        raise crash


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def choose_path(monkeypatch):
    """Answers the system's file dialogs, which a test cannot click."""

    def choose(path):
        for name in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_, **__: (str(path), ""))
        return path

    return choose


@pytest.fixture
def canvas(qtbot, session):
    """With the focus, beside its palette (`parts`). `told` lists the messages given."""
    holder, canvas = QWidget(), Canvas(session)
    canvas.parts, canvas.told = Palette(session, canvas), []
    canvas.parts.setFixedWidth(185)
    session.told.connect(canvas.told.append)
    row = QHBoxLayout(holder)
    row.addWidget(canvas.parts)
    row.addWidget(canvas)
    holder.addActions([command.action for command in session.commands])
    holder.resize(1300, 600)
    qtbot.addWidget(holder)
    with qtbot.waitActive(holder):
        holder.show()
    canvas.setFocus()
    yield canvas
    while popup := QApplication.activePopupWidget():
        popup.close()

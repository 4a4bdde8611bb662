"""The main job in the whole window: build Oja's network, run it, save it, get it back."""

import math

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import gestures

LEFT = Qt.MouseButton.LeftButton


def choose_in_menu(window, menu, title):
    bar, opened = window.menuBar(), window.menus[menu]
    QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(opened.menuAction()).center())
    action = next(action for action in opened.actions() if action.text() == title)
    QTest.mouseClick(opened, LEFT, pos=opened.actionGeometry(action).center())
    window.session.settle()


def test_by_mouse_alone(open_window, choose_path, tmp_path, qtbot):
    window = open_window()
    session, bench, canvas = window.session, window.bench, window.bench.canvas
    choose_in_menu(window, "File", "New")

    def place(kind, x, y):
        point = canvas.mapToScene(round(x * canvas.width()), round(y * canvas.height()))
        return gestures.drag_from_palette(bench.parts, canvas, kind, point.toTuple())

    kinds = ("Cloud", "Axon", "OjaSynapse", "Axon")
    data, first, oja, last = (place(kind, 0.15 + 0.22 * n, 0.28) for n, kind in enumerate(kinds))
    plot = place("ScatterPlot", 0.6, 0.8)
    for source, target in ((data, first), (first, oja), (oja, last), (f"{oja}.weights", plot)):
        gestures.wire(canvas, source, target)
    assert len(session.board.wires) == 4

    speed = bench.transport.speed
    for _ in range(30):
        QTest.mouseClick(
            speed, LEFT, pos=speed.rect().adjusted(speed.width() - 2, 0, 0, 0).center()
        )
    assert session.pace == math.inf
    QTest.mouseClick(bench.transport.run_button, LEFT)
    qtbot.waitUntil(lambda: session.frame.sample > 5000, timeout=60_000)
    QTest.mouseClick(bench.transport.run_button, LEFT)
    session.settle()
    sample, weights = session.frame.sample, session.frame.moment.read(f"{oja}.weights")
    assert abs(weights[0] @ [1, 1]) / np.sqrt(2) > np.cos(np.radians(8))
    assert bench.probes.keys == [plot]

    choose_path(tmp_path / "my first.breadboard")
    choose_in_menu(window, "File", "Save")
    tomorrow = open_window()
    choose_in_menu(tomorrow, "File", "Open…")
    assert tomorrow.session.board == session.board
    assert tomorrow.session.frame.sample == sample
    assert (tomorrow.session.frame.moment.read(f"{oja}.weights") == weights).all()

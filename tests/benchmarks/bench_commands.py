"""How long every command holds the window, mid-run, on a lesson and on two large boards.

    python tests/benchmarks/bench_commands.py

Each command starts from the unedited board with a synapse selected, and with everything
selected if it is in the Edit menu. Needs a display (xvfb-run will do). The output is Markdown.
"""

import statistics
import time

from bench_window import Pings, close_others, in_a_window, wait, wait_until
from jobs import JOBS
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

import hebbench
from hebbench.gui import tasks, theme
from hebbench.gui.canvas import fragments, starters
from hebbench.gui.playback import DEFAULT_PACE

SPARED = {"close", "quit"}
LONGEST_WATCH = 2.0  # seconds


def many_components():
    board = hebbench.Breadboard()
    while len(board.components) < 200:
        fragments.insert(board, starters.oja())
    return board


def many_weights():
    board = JOBS[2].board()
    board.connect("w0.weights", board.add("hinton", "Hinton"))
    board.connect("layer0", board.add("scope", "Scope"))
    return board


BOARDS = {
    "Lesson 6.5": lambda: hebbench.example("6.5"),
    "200 components": many_components,
    "2304 x 210 weights": many_weights,
}


def answer_file_dialogs(folder):
    saved = folder / "saved.breadboard"
    hebbench.example("6.7").save(saved)
    QFileDialog.getSaveFileName = lambda *_: (str(folder / str(time.time_ns())), "")
    QFileDialog.getExistingDirectory = lambda *_: ""
    QFileDialog.getOpenFileName = lambda _, title, *__: (str(saved) * (title == "Open"), "")


def start_afresh(window, board, selection):
    session = window.session
    tasks.cancel_all(patience=0)
    close_others(window)
    window.documents.finish_typing()
    theme.apply("light")
    window.activateWindow()
    if session.board != board:
        session.open(board)
    session.select(selection)
    session.set_pace(board.pace or DEFAULT_PACE)
    session.seek(100)
    wait_until(lambda: session.is_settled)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # no main loop is running
    session.run()
    wait(0.1)


def hold_of(window, act):
    # Some commands open a menu or a dialog that has a loop of its own.
    QTimer.singleShot(300, lambda: close_others(window))
    with Pings() as pings:
        wait(0.02)
        act()
        began = time.perf_counter()
        wait(0.4)
        wait_until(lambda: not tasks.busy() or time.perf_counter() - began > LONGEST_WATCH)
    return 1000 * max(pings.delays)


def drag(canvas, key):
    canvas.zoom_by(0.5 / canvas.zoom)
    canvas.centerOn(block := canvas.diagram.blocks[key])
    at, left = canvas.mapFromScene(block.pos()), Qt.MouseButton.LeftButton
    QTest.mousePress(canvas.viewport(), left, pos=at)
    for _ in range(10):
        wait(0.016)
        QTest.mouseMove(canvas.viewport(), at := at + QPoint(3, 3))
    QTest.mouseRelease(canvas.viewport(), left, pos=at)


def holds_on(window, board):
    commands, holds = window.session.commands, {}
    spared = [commands[name] for name in SPARED]
    synapse = next(key for key, part in board.components.items() if part.category == "Synapses")
    for command in list(commands):
        if command.action not in spared and not command.menu.startswith("Lessons/"):
            selection = list(board.components) if command.menu.startswith("Edit") else [synapse]
            start_afresh(window, board, selection)
            if command.action.isEnabled():
                holds[command.action.iconText()] = hold_of(window, command.action.trigger)
    start_afresh(window, board, [synapse])
    holds["Dragging a block"] = hold_of(window, lambda: drag(window.bench.canvas, synapse))
    holds["Undoing that"] = hold_of(window, window.session.undo_stack.undo)
    start_afresh(window, hebbench.example("6.7"), [])
    holds["Opening it"] = hold_of(window, lambda: window.session.open(board))
    return holds


def measure(window, folder):
    answer_file_dialogs(folder)
    print("| Board | Commands | Median hold, ms | The longest |\n|-|-:|-:|-|")
    for name, make in BOARDS.items():
        holds = holds_on(window, make())
        worst = sorted(holds, key=holds.get, reverse=True)
        worst = [title for n, title in enumerate(worst) if n < 3 or holds[title] > 60]
        listed = ", ".join(f"{title} {holds[title]:.0f}" for title in worst)
        print(f"| {name} | {len(holds)} | {statistics.median(holds.values()):.0f} | {listed} |")


if __name__ == "__main__":
    in_a_window(measure)

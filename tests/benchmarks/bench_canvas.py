"""What the canvas and the debugger cost on large boards, in milliseconds of the window's thread.

Run by hand: python tests/benchmarks/bench_canvas.py. The peer is Qt alone, repainting as many
plain boxes and lines. A frame at 60 Hz is 16.7 ms.
"""

import gc
import os
import statistics
import sys
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
sys.path.insert(0, str(Path(__file__).parents[1]))

from jobs import JOBS
from PySide6.QtCore import QPoint
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QGraphicsScene, QGraphicsView

import hebbench
from gestures import LEFT, NO_KEYS, hold, pixel, port
from hebbench.gui import tasks, theme
from hebbench.gui.canvas import Canvas, diagram_svg, fragments, starters
from hebbench.gui.debugger import DebugPanel, Timeline
from hebbench.gui.session import Session

SIZE = (830, 400)


def large_board(components=204):
    """Oja networks, with no positions."""
    board = hebbench.Breadboard()
    while len(board.components) < components:
        fragments.insert(board, starters.oja())
    board.positions = {}
    return board


def timed(act, times=40):
    """The median and the worst, with the repainting that follows."""
    spans = []
    for n in range(times):
        start = time.thread_time()
        act(n)
        QApplication.processEvents()
        QApplication.processEvents()
        spans.append(1000 * (time.thread_time() - start))
    return statistics.median(spans), max(spans)


def plain_qt(canvas):
    scene = QGraphicsScene()
    for block in canvas.diagram.blocks.values():
        scene.addRect(block.card.translated(block.pos()))
    for link in canvas.diagram.links.values():
        scene.addPath(link.path())
    view = QGraphicsView(scene)
    view.setRenderHint(QPainter.RenderHint.Antialiasing)
    view.resize(*SIZE)
    view.show()
    view.fitInView(scene.itemsBoundingRect())
    return timed(lambda _: view.viewport().update())


def dragging(canvas, start):
    viewport = canvas.viewport()
    hold(viewport, start, start + QPoint(8, 8))
    result = timed(lambda n: QTest.mouseMove(viewport, start + QPoint(10 + 4 * n, 8 + n)))
    canvas.cancel_gesture()
    QTest.mouseRelease(viewport, LEFT, NO_KEYS, start)
    return result


def whole_board(canvas, board):
    """What is done to every block at once."""
    session, editor = canvas.session, canvas.editor
    session.open(hebbench.Breadboard())
    actions = {
        "open": lambda: session.open(board),
        "select all": editor.select_all,
        "move all": lambda: editor.move((10, 10)),
        "space evenly": session.commands["space_across"].trigger,
        "tidy": editor.tidy,
        "change the theme": lambda: theme.apply("light" if theme.current().dark else "dark"),
        "export the diagram": lambda: diagram_svg(session.board),
        "copy": editor.copy,
        "delete": editor.delete,
        "undo": session.undo_stack.undo,
        "redo": session.undo_stack.redo,
        "paste": lambda: editor.paste(QApplication.clipboard().text()),
    }
    return {name: timed(lambda _, act=act: act(), 1)[0] for name, act in actions.items()}


def longest_hold(session, act):
    """From the action until the engine and every task have answered."""
    spans = [timed(lambda _: act(), 1)[0]]
    while not session.is_settled or tasks.busy():
        time.sleep(0.002)
        spans.append(timed(lambda _: None, 1)[0])
    return max(spans)


def debugging(session, job, samples):
    panel, timeline = DebugPanel(session), Timeline(session)
    timeline.show()
    session.open(job.board())
    session.seek(samples)
    session.settle()
    track = timeline.track
    actions = {
        "show the Debug tab": panel.show,
        "step back": lambda: session.step(-1),
        "watch the weights": lambda: panel.sections.watches.add("w0.weights"),
        "add a breakpoint": lambda: panel.sections.breakpoints.add("norm(w0.weights) > 1e9"),
        "step inside": lambda: panel.sections.inside.step(-1),
        "show the table": panel.show_table,
        "click the timeline": lambda: QTest.mouseClick(track, LEFT, pos=track.rect().center()),
    }
    holds = {name: longest_hold(session, act) for name, act in actions.items()}
    for widget in (panel.trajectory, panel, timeline):
        widget.hide()
    return holds


def print_columns(columns):
    print(f"\n{'':28}" + "".join(f"{title:>22}" for title in columns))
    for name in next(iter(columns.values())):
        print(f"{name:28}" + "".join(f"{column[name]:22.0f}" for column in columns.values()))


def main():
    application = QApplication([])
    gc.disable()  # as in the application, which collects between events
    theme.apply("light")
    session = Session()
    canvas = Canvas(session)
    canvas.resize(*SIZE)
    canvas.show()
    board = large_board()
    session.open(board)
    session.settle()
    rows = {}
    peer = plain_qt(canvas)[0]
    for view in ("fitted", "at 100%"):
        key = min(
            board.components,
            key=lambda k: (
                (pixel(canvas, k) - QPoint(300, 150)).manhattanLength() + 999 * (k in board.probes)
            ),
        )
        rows[f"drag a block, {view}"] = dragging(canvas, pixel(canvas, key))
        rows[f"draw a wire, {view}"] = dragging(canvas, port(canvas, key, outgoing=True))
        canvas.editor.select_all()
        rows[f"drag everything, {view}"] = dragging(canvas, pixel(canvas, key))
        canvas.editor.select([key])
        rows[f"pan, {view}"] = timed(lambda n: canvas.pan_by(QPoint(3 * (-1) ** n, 0)))
        canvas.zoom_by(1 / canvas.zoom)
    rows["finish a move"] = timed(lambda _: canvas.editor.move((10, 0)), 5)
    rows["change a setting"] = timed(lambda n: session.set("oja.step_size", 0.001 * (n + 1)), 5)
    print(f"{len(board.components)} components; plain Qt repaints them in {peer:.1f} ms")
    print(f"{'':28}{'median':>8}{'worst':>8}{'× Qt':>8}")
    for name, (median, worst) in rows.items():
        print(f"{name:28}{median:8.1f}{worst:8.1f}{median / peer:8.1f}")
    print_columns({f"{n:,} components": whole_board(canvas, large_board(n)) for n in (204, 1998)})
    session.close()
    columns = {}
    for job, samples in ((JOBS[2], 3000), (JOBS[0], 20_000_000)):
        session = Session()
        columns[str(job)] = debugging(session, job, samples)
        session.close()
    print_columns(columns)
    application.quit()


if __name__ == "__main__":
    main()

"""What the canvas costs with 200 components, in milliseconds of the window's thread.

Run by hand: python tests/benchmarks/bench_canvas.py. The peer is Qt alone, repainting as many
plain boxes and lines. A frame at 60 Hz is 16.7 ms.
"""

import os
import statistics
import sys
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
sys.path.insert(0, str(Path(__file__).parents[1]))

from PySide6.QtCore import QPoint
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QGraphicsScene, QGraphicsView

import hebbench
from gestures import LEFT, NO_KEYS, hold, pixel, port
from hebbench.gui import theme
from hebbench.gui.canvas import Canvas, fragments, starters
from hebbench.gui.session import Session

SIZE = (830, 400)


def large_board():
    board = hebbench.Breadboard()
    while len(board.components) < 200:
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


def main():
    application = QApplication([])
    theme.apply("light")
    session = Session()
    canvas = Canvas(session)
    canvas.resize(*SIZE)
    canvas.show()
    board = large_board()
    rows = {"open": timed(lambda _: session.open(board), 1)}
    session.settle()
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
    session.close()
    application.quit()


if __name__ == "__main__":
    main()

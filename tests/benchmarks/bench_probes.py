"""How long the probes hold the window. Run by hand: python tests/benchmarks/bench_probes.py

Times are the window thread's own processor time, so a busy machine changes them little; the
frames a second are by the clock. The peer is pyqtgraph, drawing the same envelope.
"""

import argparse
import math
import os
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from boards import network
from hebbench.gui import tasks, theme
from hebbench.gui.probes import ProbeGrid, saving
from hebbench.gui.session import Session


def probed(board, **probes):
    for key, (kind, signal, settings) in probes.items():
        board.add(key, kind, **settings)
        board.connect(f"{signal} -> {key}")
    return board


def four_probes():
    return probed(
        network(),
        scatter=("ScatterPlot", "synapse.weights", {"eigenvectors": True, "unit_circle": True}),
        scope=("Scope", "synapse.weights", {}),
        hinton=("Hinton", "synapse.weights", {}),
        matrix=("MatrixViewer", "synapse.weights", {}),
    )


def large_hinton():
    board = network(outputs=500, source_settings={"axes": [1.0] * 1000}, step_size=1e-5)
    return probed(board, hinton=("Hinton", "synapse.weights", {}))


def long_scope():
    return probed(network(), scope=("Scope", "output", {}))


def dense_scatter():
    board = network(source_settings={"points": 0})
    return probed(board, scatter=("ScatterPlot", "synapse.weights", {"window": 10**6}))


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


def flat_out(name, board, start, seconds):
    session = Session()
    grid = ProbeGrid(session)
    grid.resize(830, 390)
    grid.show()
    session.open(board)
    session.seek(start)
    session.settle()
    stamps = []
    session.frame_changed.connect(lambda: stamps.append(time.thread_time()))
    session.set_pace(math.inf)
    session.run()
    wait(seconds)
    costs, frames, rate = 1000 * np.diff(stamps), len(stamps), session.frame.rate
    print(
        f"{name:26} {frames / seconds:5.0f} frames/s, {np.median(costs):5.1f} ms each "
        f"(worst {costs.max():5.1f}), engine {rate:12,.0f} samples/s"
    )
    return session, grid


def memory_growth(seconds):
    tracemalloc.start()
    wait(seconds)
    before = tracemalloc.get_traced_memory()[0]
    wait(seconds)
    growth = tracemalloc.get_traced_memory()[0] - before
    tracemalloc.stop()
    print(f"{'':26} memory grew by {growth / 1e6:.2f} MB in {seconds:g} s")


def against_pyqtgraph(grid):
    import pyqtgraph

    screen = grid.tiles["scope"].display
    envelope = grid.tiles["scope"].view.traces[0].envelope
    x, y = np.repeat(envelope.samples, 2), np.hstack([envelope.low, envelope.high]).ravel()
    peer = pyqtgraph.PlotWidget()
    peer.resize(screen.size())
    curve = peer.plot(antialias=True)
    seconds = []
    for draw in (screen.grab, lambda: (curve.setData(x, y), peer.grab())):
        draw()
        began = time.thread_time()
        for _ in range(20):
            draw()
        seconds.append(time.thread_time() - began)
    print(f"{'':26} draws {seconds[1] / seconds[0]:.1f} times as fast as a pyqtgraph PlotWidget")


def wide_scope():
    board = network(source_settings={"axes": [1.0] * 64}, step_size=1e-4)
    return probed(board, scope=("Scope", "input", {}))


def exports(grid, folder):
    """The longest that one turn of the window's thread takes while the first probe is saved."""
    view, figures = next(iter(grid.tiles.values())).view, []
    for suffix in (".png", ".svg", ".csv"):
        began, stamps = time.perf_counter(), [time.thread_time()]
        saving.save(view, folder / f"probe{suffix}")
        while tasks.busy():
            stamps.append(time.thread_time())
            wait(0.001)
        turn = 1000 * np.diff([*stamps, time.thread_time()]).max()
        figures.append(f"{suffix} {time.perf_counter() - began:.2f} s (longest turn {turn:.0f} ms)")
    print(f"{'':26} saves", ", ".join(figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2.0)
    seconds = parser.parse_args().seconds
    application = QApplication([])
    sys.setswitchinterval(0.0005)  # as the window does
    theme.apply("light")
    for name, board, start in (
        ("four probes", four_probes, 1000),
        ("Hinton of 500,000 weights", large_hinton, 1),
        ("scope of 10^7 samples", long_scope, 10**7),
        ("scatter of 10^6 points", dense_scatter, 10**6),
        ("scope of 64 noisy signals", wide_scope, 10**5),
    ):
        session, grid = flat_out(name, board(), start, seconds)
        if board is four_probes:
            memory_growth(seconds)
        session.pause()
        session.settle()
        if board is long_scope:
            against_pyqtgraph(grid)
        with tempfile.TemporaryDirectory() as folder:
            exports(grid, Path(folder))
        grid.close()
        session.close()
    application.quit()


if __name__ == "__main__":
    main()

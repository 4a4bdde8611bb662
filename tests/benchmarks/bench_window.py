"""The window's speed: start-up, frames, answers to input, and each lesson's opening.

    python tests/benchmarks/bench_window.py [MINUTES]

MINUTES runs a lesson flat out for that long instead, and prints its memory each minute.
Needs a display (xvfb-run will do) and Linux, for /proc.
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication

import hebbench
from hebbench.gui import app, theme
from hebbench.gui.presentation import Presentation

FIRST_PAINT = """
import os, sys
from PySide6.QtCore import QTimer
from hebbench import cli
from hebbench.gui.window import Window

def leave_when_ready(window, wants_board=len(sys.argv) > 1):
    if window.session.is_settled and (window.session.frame.moment or not wants_board):
        window.repaint()
        os._exit(0)
    QTimer.singleShot(2, lambda: leave_when_ready(window))

Window.showEvent = lambda window, _: QTimer.singleShot(0, lambda: leave_when_ready(window))
cli.main(sys.argv[1:])
"""
BARE_QT = "import numpy; from PySide6.QtWidgets import *; a = QApplication([]); QWidget().show()"


def seconds_to_run(*arguments):
    def once():
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", *arguments], check=True)
        return time.perf_counter() - began

    return min(once() for _ in range(3))


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def wait_until(condition):
    began = time.perf_counter()
    while not condition():
        wait(0.001)
    return time.perf_counter() - began


class Pings(QObject):
    """Events posted from another thread stand for input: how long does each wait?"""

    def __init__(self):
        super().__init__()
        self.delays, self._answered, self._going = [], threading.Event(), True

    def customEvent(self, event):
        self._answered.set()

    def _ping(self):
        while self._going:
            began = time.perf_counter()
            QApplication.postEvent(self, QEvent(QEvent.Type.User))
            self._answered.wait()
            self._answered.clear()
            self.delays.append(time.perf_counter() - began)
            time.sleep(0.007)

    def __enter__(self):
        self._thread = threading.Thread(target=self._ping, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._going = False
        wait_until(lambda: not self._thread.is_alive())


def longest_hold(action, seconds=0.5):
    with Pings() as pings:
        wait(0.02)
        action()
        wait(seconds)
    return max(pings.delays)


def share_of_a_core(seconds):
    began = time.process_time()
    wait(seconds)
    return (time.process_time() - began) / seconds


def open_lesson(window, id):
    session = window.session
    session.undo_stack.setClean()
    window.open_lesson(id)
    return wait_until(lambda: session.board.lesson.id == id and session.is_settled)


def flat_out(session):
    with session.edit("No pause") as board:
        board.pause_at = 0
    session.set_pace(math.inf)
    session.run()


def frames_and_delay(session, seconds):
    frames = []
    wait(0.3)
    session.frame_changed.connect(count := lambda: frames.append(0))
    with Pings() as pings:
        wait(seconds)
    session.frame_changed.disconnect(count)
    return len(frames) / seconds, max(pings.delays)


def move_a_wire(board):
    is_direct = "data -> oja" in map(board.spell, board.wires)
    board.disconnect("data" if is_direct else "input", "oja")
    board.connect("input" if is_direct else "data", "oja")


def add_a_wired_block(board):
    board.connect("output", board.add(board.unused_key("extra"), "Axon"))


def rewiring(session, change):
    with session.edit("Rewire") as board:
        change(board)
    session.step()
    wait_until(lambda: session.up_to_date and session.frame.sample > 0)


def report(window):
    session = window.session
    open_lesson(window, "6.5")
    wait(2)
    print(f"paused: {share_of_a_core(2):.1%} of a core")
    session.run()
    print(f"6.5 at its pace: {share_of_a_core(4):.0%} of a core")
    flat_out(session)
    rate, delay = frames_and_delay(session, 5)
    print(f"6.5 flat out, four probes: {rate:.0f} frames/s, input within {1000 * delay:.0f} ms,")
    print(f"  {session.frame.rate:,.0f} samples/s")
    for change in (move_a_wire, add_a_wired_block):
        times = []
        for _ in range(6):
            session.pause()
            wait(0.3)
            began = time.perf_counter()
            rewiring(session, change)
            times.append(time.perf_counter() - began)
        median = 1000 * statistics.median(times)
        print(f"{change.__name__}, to the first new sample: {median:.0f} ms")
    actions = {
        "the Debug tab": lambda: window.go_to(window.bench.debugger),
        "the Experiments tab": lambda: window.go_to(window.bench.experiments),
        "the dark theme": lambda: theme.apply("dark"),
        "the light theme": lambda: theme.apply("light"),
        "starting a presentation": session.commands["present"].trigger,
        "ending it": lambda: window.findChild(Presentation).close(),
    }
    for name, action in actions.items():
        print(f"{name} holds the window for {1000 * longest_hold(action):.0f} ms")
    print("lesson, ms to open, longest hold then; frames/s flat out, longest hold then")
    for id, *_ in hebbench.examples():
        with Pings() as pings:
            opening = open_lesson(window, id)
            wait(0.3)
        window.go_to(window.bench.probes)
        flat_out(session)
        rate, delay = frames_and_delay(session, 1)
        ended = "" if session.frame.running else "  (diverged)"
        hold = max(pings.delays)
        figures = (1000 * opening, 1000 * hold, rate, 1000 * delay)
        print(f"{id:24}{''.join(f'{figure:6.0f}' for figure in figures)}{ended}")


def soak(window, minutes):
    open_lesson(window, "6.5")
    flat_out(window.session)
    for minute in range(1, minutes + 1):
        wait(60)
        megabytes = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6
        print(f"minute {minute}: {megabytes:.0f} MB, sample {window.session.frame.sample:,}")


def close_others(window):
    for other in QApplication.topLevelWidgets():
        if other is not window and other.isVisible():
            other.close()


def in_a_window(measure):
    """Call `measure(window, folder)` in the real application, whose home is that folder."""

    def measure_and_close(window):
        try:
            measure(window, Path(home))
        finally:
            close_others(window)
            window.close_without_asking()

    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["HEBBENCH_HOME"] = home
        app._run(lambda window: QTimer.singleShot(0, lambda: measure_and_close(window)))


def starting():
    with tempfile.TemporaryDirectory() as home:
        # As installed: Python keeps its compiled modules from one start to the next.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ |= {"HEBBENCH_HOME": home, "PYTHONPYCACHEPREFIX": f"{home}/compiled"}
        bare = seconds_to_run(BARE_QT)
        for words in ([], ["6.5"]):
            start = seconds_to_run(FIRST_PAINT, *words)
            print(f"hebbench {' '.join(words)}: {start:.2f} s, {start / bare:.1f} x bare Qt")
        del os.environ["PYTHONPYCACHEPREFIX"]


if __name__ == "__main__":
    if sys.argv[1:]:
        in_a_window(lambda window, _: soak(window, int(sys.argv[1])))
    else:
        starting()
        in_a_window(lambda window, _: report(window))

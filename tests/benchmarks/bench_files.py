"""Files through the window, the API and the command line: python tests/benchmarks/bench_files.py

Each is timed at a usual size and at ten times that. "Hold" is the longest that the window left an
event waiting. Needs a display (xvfb-run will do). The output is Markdown.
"""

import subprocess
import sys
import time

import numpy as np
from bench_window import Pings, in_a_window, open_lesson, wait, wait_until

import hebbench
from hebbench.gui import tasks
from hebbench.gui.panels.preview import Preview
from hebbench.gui.takeaway.animation import Filming, Stretch
from hebbench.gui.takeaway.report import Reporting


def row(name, window, action, is_done=lambda: True):
    with Pings() as pings:
        wait(0.02)
        began = time.perf_counter()
        action()
        wait_until(lambda: is_done() and not tasks.busy() and window.session.is_settled)
        seconds = time.perf_counter() - began
    print(f"| {name} | {seconds:.2f} | {1000 * max(pings.delays):.0f} |")


def plain_row(name, action):
    began = time.perf_counter()
    action()
    print(f"| {name} | {time.perf_counter() - began:.2f} | |")


def command(words, folder):
    arguments = [sys.executable, "-m", "hebbench", *words.split()]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)


def commands(folder):
    for words in (
        "--help",
        "examples",
        "check 6.5",
        *(f"run 6.5 --samples {samples}" for samples in (3000, 30_000)),
        *(f"render 6.5 --samples {samples} -o window.png" for samples in (3000, 30_000)),
        *(f"sweep 6.5 --samples 3000 --seeds {seeds}" for seeds in (100, 1000)),
    ):
        plain_row(f"`hebbench {words}`", lambda words=words: command(words, folder))


def table(window, folder, rows):
    path = folder / f"{rows}.csv"
    values = np.random.default_rng(0).normal(size=(rows, 64)) * np.geomspace(3, 0.3, 64)
    np.savetxt(path, values, "%.5f", ",")
    plain_row(f"{rows:,} x 64 CSV: `np.loadtxt`, the peer", lambda: np.loadtxt(path, delimiter=","))
    window.session.open(hebbench.Breadboard())
    row("... to its preview", window, lambda: window.import_data(path))
    (preview,) = (each for each in window.findChildren(Preview) if each.isVisible())
    row("... on to a PCA with its plots", window, preview._add)


def board(window, folder, rows):
    made, path = hebbench.example("6.5"), folder / f"{rows}.breadboard"
    made.feed("data", np.random.default_rng(0).normal(size=(rows, 2)))
    plain_row(f"{2 * rows:,} embedded numbers: `save`", lambda: made.save(path))
    plain_row("... `load`", lambda: hebbench.load(path))
    plain_row("... `hebbench run`", lambda: command(f"run {path.name} --samples 3000", folder))
    window.session.undo_stack.setClean()
    row("... Open", window, lambda: window.documents.open(path))
    row("... Save", window, window.documents.save)


def exports(window, folder, samples):
    session, report, film = window.session, folder / f"{samples}.html", folder / f"{samples}.gif"
    open_lesson(window, "6.5")
    session.seek(samples)
    stretch = Stretch(list(session.board.probes), 0, samples, 5)
    for name, start, path in (
        ("lab report", lambda: Reporting(session, window.banners, report), report),
        ("GIF of 100 frames", lambda: Filming(session, window.banners, stretch, film), film),
    ):
        row(f"6.5 at sample {samples:,}: {name}", window, start, path.exists)


def measure(window, folder):
    print("| What | Seconds | Hold, ms |\n|-|-:|-:|")
    for job, usual in ((table, 10_000), (board, 50_000), (exports, 3000)):
        for size in (usual, 10 * usual):
            job(window, folder, size)
    commands(folder)


if __name__ == "__main__":
    in_a_window(measure)

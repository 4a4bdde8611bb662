"""The gallery, lesson pane, inspector and preview: python tests/benchmarks/bench_panels.py

"Hold" is the longest that the window left an event waiting. Needs a display (xvfb-run will do).
The output is Markdown.
"""

import numpy as np
from bench_files import row
from bench_window import in_a_window, wait
from msgspec.structs import replace

import hebbench
from hebbench.gui.panels.preview import Preview
from hebbench.model.sections import Phase


def gallery(window):
    window.show_bench()
    row("Showing the gallery", window, window.show_gallery)
    row("... searching it", window, lambda: window.gallery.search.setText("o"))


def lesson(window, times):
    board, session, bench = hebbench.example("6.5"), window.session, window.bench
    text, steps = board.lesson.text, board.lesson.steps
    board.lesson = replace(board.lesson, text=f"{text}\n\n" * times, steps=steps * times)
    board.claims = tuple(replace(c, unit=" " * n) for n in range(times) for c in board.claims)
    board.phases = tuple(Phase(100 * (n + 1)) for n in range(2 * times))
    name = f"A lesson of {len(board.lesson.steps)} steps and {len(board.claims)} claims"
    row(name, window, lambda: session.open(board))
    row("... checking them all", window, bench.lesson.claims.verdicts.judge_all)
    row(f"... its {len(board.phases)} phases", window, lambda: window.go_to(bench.inspector))
    row("... selecting a synapse", window, lambda: session.select(["oja"]))


def weights(window):
    board, session = hebbench.Breadboard(), window.session
    board.add("data", "Patterns", patterns=np.random.default_rng(0).normal(size=(200, 2304)) / 48)
    board.add("sanger", "SangerSynapse", step_size=1e-4)
    board.add("output", "Axon", size=210)
    board.connect("data", "sanger", "output")
    session.open(board)
    row("Selecting a synapse of 210 x 2,304 weights", window, lambda: session.select(["sanger"]))
    page = window.bench.inspector.page
    row("... showing them", window, page.fold.click)
    editor = page.fields["weights"].editor
    cells = editor.table.model()
    row("... scrolling", window, editor.table.scrollToBottom)
    row("... typing one", window, lambda: cells.setData(cells.index(3, 4), "0.5"))
    row("... copying them", window, editor.copy_wanted.emit)
    row("... pasting them", window, editor.paste_wanted.emit)


def preview(window, folder, shape):
    path = folder / f"{shape[0]}.npy"
    np.save(path, np.random.default_rng(0).normal(size=shape))
    window.session.open(hebbench.Breadboard())
    row("A preview of {:,} x {:,}".format(*shape), window, lambda: window.import_data(path))
    (dialog,) = (each for each in window.findChildren(Preview) if each.isVisible())
    last = dialog.cells.contents.index(shape[0] - 1, shape[1] - 1)
    row("... scrolling to its end", window, lambda: dialog.cells.scrollTo(last))
    row("... unticking a column", window, lambda: dialog.columns.ticked.emit(1, True))
    dialog.reject()


def measure(window, folder):
    print("| What | Seconds | Hold, ms |\n|-|-:|-:|")
    wait(1)
    gallery(window)
    for times in (1, 10):
        lesson(window, times)
    weights(window)
    for shape in ((300, 10_000), (1_000_000, 4)):
        preview(window, folder, shape)


if __name__ == "__main__":
    in_a_window(measure)

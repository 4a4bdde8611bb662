"""`hebbench [BOARD]` and `hebbench render`: the commands that need Qt."""

import argparse

from hebbench.launching import qt_loading
from hebbench.model.examples import resolve
from hebbench.model.files import is_data, load

from .console import DONE
from .running import require_writable, started


def open_window(options: argparse.Namespace) -> int:
    path = None if options.board is None else resolve(options.board)
    if path and not is_data(path):
        load(path)  # a broken file is reported to the terminal that named it
    with qt_loading(on_screen=True):
        from hebbench.gui.app import main
    return main(path)


def render(options: argparse.Namespace) -> int:
    simulation = started(options)
    require_writable(options.output, simulation.board)
    board = simulation.timeline.board_at()
    if simulation.sample or simulation.timeline.edits:
        board.run = simulation.saved_run()
    with qt_loading(on_screen=False):
        from hebbench.gui.app import render
    render(board, options.samples, options.output, size=options.size, dark=options.dark)
    return DONE

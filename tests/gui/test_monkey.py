"""Random use raises nothing and never hangs. HEBBENCH_MONKEY sets the count of actions.

A hang ends the process, and leaves the stacks in hang.log in the test's temporary folder.
"""

import faulthandler
import gc
import os

from hebbench.model.reading import board_from_text
from hebbench.model.writing import board_to_text
from monkey import Monkey

ACTIONS = int(os.environ.get("HEBBENCH_MONKEY", "250"))
SEED = int(os.environ.get("HEBBENCH_MONKEY_SEED", "1"))


def test_random_use(window, tmp_path, monkeypatch, qtbot):
    monkey = Monkey(window, SEED, tmp_path, monkeypatch)
    with qtbot.captureExceptions() as faults, (tmp_path / "hang.log").open("w") as hang_log:
        window.session.crashed.connect(lambda error: faults.append((type(error), error, None)))
        try:
            for _ in monkey.play(ACTIONS):
                faulthandler.dump_traceback_later(120, exit=True, file=hang_log)
                gc.collect(1)
                if faults:
                    raise AssertionError(monkey.log[-8:]) from faults[0][1]
        finally:
            faulthandler.cancel_dump_traceback_later()
    text = board_to_text(window.session.snapshot().result(timeout=60))
    assert board_to_text(board_from_text(text)) == text

"""Python's audit hooks watch a stranger's board being opened and run in the window."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from boards import network
from hebbench.engine.kernel_cache import cache_folder
from hebbench.gui import preferences
from hebbench.model.sections import Claim, Lesson, Note, Step

WATCHED = """
import json, os, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from hebbench.gui.window import Window

application, written, alarms = QApplication([]), [], []
window = Window()
window.show()

def watch(event, details):
    if event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
        written.append(str(details[0]))
    elif event.startswith(("pickle.", "socket.connect", "urllib.", "webbrowser.")):
        alarms.append(event)
    elif event in ("subprocess.Popen", "os.system", "os.startfile") and "stranger" in repr(details):
        alarms.append(event)
    elif event == "exec" and "stranger" in repr((details[0].co_names, details[0].co_consts)):
        alarms.append(event)

sys.addaudithook(watch)
for name in sys.argv[1:]:
    window.documents.open(Path(name))
    window.session.settle(timeout=120)
    window.session.step(5)
    window.session.settle(timeout=120)
    window.grab()
    print(window.session.frame.reached, *window.session.board.analysis().blocking)
print(json.dumps([written, alarms]))
window.close_without_asking()
"""
CODE = "__import__('pathlib').Path('stranger').touch()"
WORDS = (
    f"{CODE} [a](stranger.html) ![b](stranger.png) <img src='stranger.png'> $\\input{{stranger}}$"
)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("stranger"),)


def test_nothing_in_it_is_run_or_unpickled_and_only_our_folders_are_written(tmp_path):
    wordy = network("FormulaSynapse")
    wordy.update({"synapse.constants": {"stranger": 0.5}, "synapse.rule": "eta * stranger * y * x"})
    wordy.title = wordy.labels["synapse"] = f"../stranger {WORDS}"
    wordy.lesson = Lesson(id="../stranger", text=WORDS, steps=(Step(WORDS, actions=(CODE,)),))
    wordy.notes, wordy.claims = (Note(WORDS),), (Claim(WORDS, f"{CODE} > 0", at=1),)
    wordy.save(tmp_path / "wordy.breadboard")
    np.save(tmp_path / "trap.npy", np.array([Trap()]))
    trapped = network(source="FileSource", source_settings={"path": tmp_path / "trap.npy"})
    trapped.save(tmp_path / "trapped.breadboard")
    before = sorted(tmp_path.iterdir())

    command = [sys.executable, "-B", "-c", WATCHED, "wordy.breadboard", "trapped.breadboard"]
    *reports, seen = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    written, alarms = json.loads(seen)
    assert reports[0] == "5" and "not real numbers" in reports[1]
    assert not alarms and sorted(tmp_path.iterdir()) == before
    ours = [os.path.realpath(folder) for folder in (preferences.home(), cache_folder())]
    ours.append(os.devnull)
    assert written and [name for name in written if not name.startswith(tuple(ours))] == []

"""Faults in methods that Qt calls. Unguarded, they corrupt the process, so it is not this one."""

import subprocess
import sys

SCRIPT = """
import gc
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QHBoxLayout, QLabel, QWidget
import hebbench
from hebbench.gui import app
from hebbench.gui.window.crashes import CrashDialog

reached = set()

class Faulty(QLabel):
    __module__ = "hebbench.gui.faulty"

    def showEvent(self, event):
        raise KeyError("in showing")

    def paintEvent(self, event):
        raise KeyError("in painting")

class Sound(QLabel):
    __module__ = "hebbench.gui.sound"

    def showEvent(self, event):
        reached.add((self, "shown"))

    def paintEvent(self, event):
        reached.add((self, "painted"))

def use(window):
    session = window.session
    try:
        session.open(hebbench.example("6.5"))
        session.run()
        row = QHBoxLayout(holder := QWidget())
        for kind in (Faulty, Sound, Sound):
            row.addWidget(kind("x"))
        QTimer.singleShot(0, lambda: holder.show())
        QTimer.singleShot(0, lambda: holder.grab())
        session.settle()
        gc.unfreeze()
        gc.collect()
        (dialog,) = window.findChildren(CrashDialog)
        print("KeyError: 'in showing'" in dialog.details.toPlainText())
        print(session.frame.running, "oja" in session.board, len(reached))
    finally:
        window.close_without_asking()
        QApplication.quit()

app._run(lambda window: QTimer.singleShot(0, lambda: use(window)))
"""


def test_a_fault_in_showing_or_painting_pauses_the_run_and_harms_nothing_else():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=90
    )
    assert (done.returncode, done.stdout.split()) == (0, ["True", "False", "True", "4"]), (
        done.stderr
    )

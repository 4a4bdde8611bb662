"""Unsaved work outlives a killed process."""

import os
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import hebbench
from boards import network
from hebbench.gui import preferences
from hebbench.gui.window.recovery import Copy

# Two windows with unsaved work, or one that restores what is on offer; then it waits to be killed.
DOOMED = """
import sys, time
from pathlib import Path
from PySide6.QtWidgets import QApplication
from hebbench.gui import preferences
from hebbench.gui.window import Window

application, windows = QApplication([]), []
for place, name in enumerate(sys.argv[1:], 1):
    windows.append(window := Window())
    window.documents.open(Path(name))
    window.session.settle()
    window.session.step(25)
    window.session.set("synapse.step_size", place / 10)
if not windows:
    windows.append(window := Window())
    window.documents.offer_recovery()
    next(iter(window.banners.shown.values())).buttons["Restore"].click()
    window.session.settle()
while len(list(preferences.home().glob("recovery/*.breadboard"))) < 2:
    application.processEvents()
    time.sleep(0.01)
print("ready", flush=True)
application.exec()
"""


def start(*paths):
    process = subprocess.Popen([sys.executable, "-c", DOOMED, *paths], stdout=subprocess.PIPE)
    assert process.stdout.readline().strip() == b"ready"
    return process


def kill(process):
    process.kill()
    process.communicate()


def copies():
    return list(preferences.home().glob("recovery/*.breadboard"))


def offer(window, name):
    return next(b for b in window.banners.shown.values() if f"“{name}”" in b.words.text())


def test_two_windows_work_is_offered_after_two_crashes_in_a_row(open_window, tmp_path):
    (tmp_path / "data.csv").write_text("a,b\n1,2\n-1,-1\n")
    paths = [tmp_path / "first.breadboard", tmp_path / "second.breadboard"]
    for path in paths:
        network(source="FileSource", source_settings={"path": tmp_path / "data.csv"}).save(path)
    window = open_window()
    process = start(*paths)
    try:
        window.documents.offer_recovery()
        assert not window.banners.shown, "a live window's copy is not for the taking"
    finally:
        kill(process)
    kill(start())

    window.documents.offer_recovery()
    QTest.mouseClick(offer(window, "second").buttons["Restore"], Qt.MouseButton.LeftButton)
    session = window.session
    session.settle()
    assert (session.frame.sample, session.value("synapse.step_size")) == (25, 0.2)
    assert window.isWindowModified()
    QTest.keySequence(window, "Ctrl+S")
    session.settle()
    saved = hebbench.load(paths[1])
    assert (saved.get("synapse.step_size"), Path(saved.get("data.path"))) == (0.2, Path("data.csv"))
    assert len(copies()) == 1
    QTest.mouseClick(offer(window, "first").buttons["Discard"], Qt.MouseButton.LeftButton)
    assert not copies()


def test_the_copy_follows_a_run_made_after_the_last_edit(window, qtbot):
    window.session.open(network())
    window.session.set("synapse.step_size", 0.03)
    qtbot.waitUntil(lambda: len(copies()) == 1)
    window.session.seek(4321)
    qtbot.waitUntil(lambda: hebbench.Simulation(hebbench.load(copies()[0])).sample == 4321)


def test_work_that_is_given_up_leaves_no_copy(window, qtbot):
    window.session.open(network())
    window.session.set("synapse.step_size", 0.3)
    qtbot.waitUntil(lambda: len(copies()) == 1)
    window.close_without_asking()
    assert not copies()


def test_many_copies_take_two_banners_and_each_can_be_reached(window):
    folder = preferences.home() / "recovery"
    folder.mkdir(parents=True)
    for age in range(5):
        copy = Copy(folder / f"{age}.breadboard")
        copy.write(network().updated({"synapse.step_size": age / 10}), f"age {age}", None)
        os.utime(copy.path, (10**9 - age, 10**9 - age))
    window.documents.offer_recovery()
    newest, older = window.banners.shown.values()
    assert "“age 0”" in newest.words.text()
    assert "4 older copies" in older.words.text()

    def choose(name, title):
        menu = list(window.banners.shown.values())[-1].buttons["Show"].menu()
        (entry,) = (action for action in menu.actions() if f"“{name}”" in action.text())
        next(action for action in entry.menu().actions() if action.text() == title).trigger()
        window.session.settle()

    choose("age 2", "Discard")
    choose("age 3", "Restore")
    assert window.session.value("synapse.step_size") == 0.3
    assert "2 older copies" in list(window.banners.shown.values())[-1].words.text()
    assert sorted(path.stem for path in copies()) == ["0", "1", "3", "4"]

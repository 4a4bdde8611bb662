"""The window's files, transport and messages, driven by mouse and keys."""

import math
import os
import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QLineEdit, QMessageBox

import hebbench
import hebbench_breadboards
from boards import network
from hebbench.gui import preferences
from hebbench.gui.panels.lesson_editor import LessonEditor
from hebbench.gui.window.crashes import CrashDialog
from hebbench.gui.window.menus import CommandSearch

LEFT = Qt.MouseButton.LeftButton
Answer = QMessageBox.StandardButton


def press(window, keys):
    QTest.keySequence(window, keys)
    window.session.settle()


def click(window, button):
    QTest.mouseClick(button, LEFT)
    window.session.settle()


def prompt(window):
    return next((box for box in window.findChildren(QMessageBox) if box.isVisible()), None)


def answer(window, button):
    click(window, prompt(window).button(button))
    window.activateWindow()
    window.session.settle()


@pytest.fixture
def board_file(tmp_path):
    path = tmp_path / "été 1.breadboard"
    network().save(path)
    return path


@pytest.fixture
def opened(window, board_file, choose_path):
    choose_path(board_file)
    press(window, "Ctrl+O")
    return window


def test_it_starts_on_the_gallery_and_opens_a_file_onto_the_bench(window, board_file, choose_path):
    assert window.gallery.isVisible()
    choose_path(board_file)
    press(window, "Ctrl+O")
    assert window.bench.isVisible()
    assert window.windowTitle().startswith("été 1")
    assert preferences.recent_files() == [board_file]


def test_a_menu_does_not_outlive_its_board(opened):
    canvas = opened.bench.canvas
    for replace_board in (lambda: opened.session.open(network()), opened.session.undo_stack.undo):
        opened.session.set("synapse.step_size", 0.2)
        opened.session.select(["synapse"])
        reason = QContextMenuEvent.Reason.Keyboard
        canvas.contextMenuEvent(QContextMenuEvent(reason, QPoint(), QPoint()))
        assert QApplication.activePopupWidget()
        replace_board()
        assert not QApplication.activePopupWidget()


def test_the_transport_steps_runs_and_resets(opened, qtbot):
    transport, session = opened.bench.transport, opened.session
    for name, sample in (("step", 1), ("step", 2), ("step_back", 1), ("step_epoch", 500)):
        click(opened, transport.buttons[name])
        assert session.frame.sample == sample
    learned = session.frame.moment.read("synapse.weights")
    click(opened, transport.buttons["randomize"])
    assert not np.allclose(session.frame.moment.read("synapse.weights"), learned)
    QTest.keyClick(transport.speed, Qt.Key.Key_End)
    assert session.pace == math.inf
    QTest.mouseClick(transport.run_button, LEFT)
    qtbot.waitUntil(lambda: session.frame.sample > 100_000)
    assert transport.run_button.text() == "Pause"
    press(opened, "Space")
    assert not session.frame.running
    click(opened, transport.buttons["reset"])
    click(opened, transport.buttons["step_epoch"])
    assert (session.frame.moment.read("synapse.weights") == learned).all()


def test_saving_keeps_the_run_and_clears_the_mark(opened, board_file):
    opened.session.step(40)
    opened.session.set("synapse.step_size", 0.2)
    assert opened.isWindowModified()
    press(opened, "Ctrl+S")
    assert not opened.isWindowModified()
    saved = hebbench.Simulation(hebbench.load(board_file))
    assert (saved.sample, saved["synapse"].step_size) == (40, 0.2)


def type_in_the_inspector(window):
    window.session.select(["synapse"])
    window.session.settle()
    fields = window.bench.inspector.findChildren(QLineEdit)
    field = next(f for f in fields if f.isVisible() and f.accessibleName() == "Label")
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "Typed")


def type_on_the_canvas(window):
    window.session.select(["synapse"])
    press(window, "F2")
    QTest.keyClicks(window.focusWidget(), "Typed")


@pytest.mark.parametrize("type_a_label", [type_in_the_inspector, type_on_the_canvas])
@pytest.mark.parametrize("keys", ["Ctrl+S", "Ctrl+N", "Ctrl+O", "Ctrl+W"])
def test_what_is_typed_counts_before_enter_is_pressed(opened, board_file, type_a_label, keys):
    type_a_label(opened)
    press(opened, keys)
    if keys != "Ctrl+S":
        QTest.mouseClick(prompt(opened).button(Answer.Save), LEFT)
        opened.session.settle()
    assert hebbench.load(board_file).label("synapse") == "Typed"


@pytest.mark.parametrize("keys", ["Ctrl+N", "Ctrl+O", "Ctrl+W"])
def test_unsaved_work_is_asked_about(opened, board_file, keys):
    opened.session.set("synapse.step_size", 0.2)
    press(opened, keys)
    answer(opened, Answer.Cancel)
    assert opened.isVisible()
    assert opened.session.board.get("synapse.step_size") == 0.2
    press(opened, keys)
    QTest.mouseClick(prompt(opened).button(Answer.Save), LEFT)
    opened.session.settle()
    assert hebbench.load(board_file).get("synapse.step_size") == 0.2
    assert opened.isVisible() == (keys != "Ctrl+W")
    if keys == "Ctrl+O":
        assert opened.session.board.get("synapse.step_size") == 0.2


def test_a_shipped_lesson_is_never_overwritten(window, choose_path, tmp_path):
    lesson = hebbench_breadboards.paths()["6.5"]
    before = lesson.read_bytes()
    window.open_lesson("6.5")
    window.session.settle()
    with window.session.edit("Retitle") as board:
        board.title = "Mine"
    choose_path(lesson)
    press(window, "Ctrl+S")
    assert "never overwritten" in window.banners.shown["save"].words.text()
    choose_path(tmp_path / "mine")
    press(window, "Ctrl+S")
    assert hebbench.load(tmp_path / "mine.breadboard").title == "Mine"
    assert lesson.read_bytes() == before


def test_a_save_that_fails_says_why_and_keeps_the_work(opened, board_file):
    opened.session.set("synapse.step_size", 0.2)
    shutil.rmtree(board_file.parent)
    press(opened, "Ctrl+W")
    answer(opened, Answer.Save)
    assert "cannot be saved" in opened.banners.shown["save"].words.text()
    assert opened.isVisible()
    assert opened.isWindowModified()


def test_a_broken_file_is_explained_and_the_open_board_stays(opened, tmp_path, choose_path):
    choose_path(tmp_path / "bad.breadboard").write_text("format = 1\ntitle = <b>x</b>")
    press(opened, "Ctrl+O")
    assert "bad.breadboard: line 2" in opened.banners.shown["open"].words.text()
    assert "synapse" in opened.session.board


def test_divergence_is_explained_and_one_click_goes_to_its_start(window, qtbot):
    session = window.session
    session.open(network("HebbianSynapse", step_size=0.5))
    session.set_pace(math.inf)
    QTest.keySequence(window, "Ctrl+R")
    qtbot.waitUntil(lambda: "diverged" in window.banners.shown)
    banner, end = window.banners.shown["diverged"], session.frame.sample
    assert f"synapse overflows after sample {end:,}" in banner.words.text()
    click(window, banner.buttons["Where it began"])
    assert session.frame.sample < end / 2
    click(window, banner.buttons["Reset"])
    assert not window.banners.shown


def test_any_command_is_a_few_letters_away(opened):
    press(opened, "Ctrl+K")
    field = opened.findChild(CommandSearch).field
    QTest.keyClicks(field, "epoch")
    QTest.keyClick(field, Qt.Key.Key_Return)
    opened.session.settle()
    assert opened.session.frame.sample == 500


def test_no_two_commands_share_a_shortcut(window):
    keys = [key.toString() for c in window.session.commands for key in c.action.shortcuts()]
    assert sorted(keys) == sorted(set(keys))


def test_an_unexpected_exception_pauses_the_run_and_can_be_copied(opened, qtbot):
    opened.session.run()
    qtbot.waitUntil(lambda: opened.session.frame.running)
    for _ in range(3):
        opened.report_fault(KeyError("the cause"))
    opened.session.settle()
    (dialog,) = opened.findChildren(CrashDialog)
    QTest.mouseClick(dialog.copy_button, LEFT)
    assert "KeyError: 'the cause'" in QGuiApplication.clipboard().text()
    assert not opened.session.frame.running
    assert "synapse" in opened.session.board


@pytest.mark.parametrize("damage", [b"\xff\x00", b'{"recent": 3}', b"[" * 10**5], ids=range(3))
def test_damaged_preferences_are_passed_over(open_window, damage):
    (preferences.home() / "preferences.json").write_bytes(damage)
    assert open_window().gallery.isVisible()
    preferences.change(theme="dark")
    assert preferences.read().theme == "dark"


def test_with_nowhere_to_keep_anything_it_still_works(open_window, board_file, monkeypatch):
    monkeypatch.setenv("HEBBENCH_HOME", os.fspath(board_file / "not a folder"))
    window = open_window()
    window.documents.offer_recovery()
    window.documents.open(board_file)
    window.session.settle()
    window.session.set("synapse.step_size", 0.2)
    window.documents.autosave.save_now()
    press(window, "Ctrl+S")
    assert hebbench.load(board_file).get("synapse.step_size") == 0.2
    assert QApplication.activeModalWidget() is None


def test_lesson_text_with_a_fault_is_not_dropped_unasked(window, qtbot):
    window.open_lesson("6.5")
    window.session.settle()
    next(c for c in window.session.commands if "Lesson's Text" in c.action.text()).action.trigger()
    QTest.keyClicks(window.findChild(LessonEditor).source, "an hour's work = ")
    qtbot.waitUntil(lambda: "cannot be saved" in window.session.held_back)
    press(window, "Ctrl+N")
    assert "line 1" in prompt(window).text()
    answer(window, Answer.Cancel)
    assert "an hour's work" in window.findChild(LessonEditor).source.toPlainText()


def test_an_edit_made_from_the_gallery_is_shown(opened):
    opened.session.set("synapse.step_size", 0.2)
    press(opened, "Ctrl+L")
    assert opened.gallery.isVisible()
    opened.session.commands["undo"].trigger()
    assert opened.bench.isVisible()


def test_a_bookmark_is_unsaved_work(opened):
    opened.session.step(20)
    press(opened, "Ctrl+B")
    opened.findChild(QInputDialog).accept()
    assert opened.isWindowModified()


def test_data_chosen_from_the_gallery_start_a_new_board(opened):
    press(opened, "Ctrl+L")
    opened.session.commands["sample_wine"].trigger()
    opened.session.settle()
    assert opened.bench.isVisible()
    assert not opened.session.board.components


def test_a_change_to_the_network_says_that_the_timeline_starts_again(opened):
    opened.session.step(50)
    opened.session.settle()
    with opened.session.edit("Add") as board:
        board.connect("output", board.add("more", "Axon"))
    assert "new timeline" in opened.toast.text()


@pytest.mark.parametrize("reply", [Answer.Cancel, Answer.Yes])
def test_an_export_asks_before_an_added_ending_replaces_a_file(
    opened, choose_path, tmp_path, monkeypatch, reply
):
    earlier = tmp_path / "weights.csv"
    earlier.write_text("mine")
    choose_path(tmp_path / "weights")
    monkeypatch.setattr(QMessageBox, "exec", lambda box: reply)
    opened.session.commands["export_weights"].trigger()
    opened.session.settle()
    assert (earlier.read_bytes() == b"mine") == (reply == Answer.Cancel)

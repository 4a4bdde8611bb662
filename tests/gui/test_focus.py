"""Keys go where the user expects, whatever was clicked or typed before."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QPushButton, QScrollArea, QSpinBox

from hebbench.gui.presentation import Presentation

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def lesson(window):
    window.open_lesson("6.5")
    window.session.settle()
    return window


def click(window, text):
    buttons = window.findChildren(QPushButton)
    button = next(each for each in buttons if each.isVisible() and each.text() == text)
    button.setFocus(Qt.FocusReason.MouseFocusReason)
    QTest.mouseClick(button, LEFT)
    window.session.pause()
    window.session.settle()


def press(window, key):
    QTest.keyClick(window.windowHandle(), key)


def test_space_runs_after_a_button_that_disables_itself(lesson, qtbot):
    click(lesson, "Step η = 0.1")
    scrolled = lesson.bench.lesson.findChild(QScrollArea).verticalScrollBar()
    scrolled.setValue(5)
    click(lesson, "Restore")
    assert scrolled.value() == 5
    press(lesson, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: lesson.session.frame.running)


def test_space_runs_after_a_button_that_hides_itself(lesson, qtbot):
    lesson.go_to(lesson.bench.experiments)
    click(lesson, "Run many seeds")
    press(lesson, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: lesson.session.frame.running)


def test_space_runs_after_enter_and_is_a_space_again_after_typing(lesson, qtbot):
    lesson.go_to(lesson.bench.debugger)
    lesson.session.settle()
    fields = lesson.bench.debugger.findChildren(QLineEdit)
    field = next(f for f in fields if f.placeholderText() == "Any expression")
    field.setFocus()
    for _ in range(2):
        for letter in "1 + 1":
            QTest.keyClick(lesson.windowHandle(), letter)
        assert field.text() == "1 + 1"
        press(lesson, Qt.Key.Key_Return)
        lesson.session.settle()
    press(lesson, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: lesson.session.frame.running)


def test_space_runs_after_a_count_is_entered(lesson, qtbot):
    lesson.go_to(panel := lesson.bench.experiments)
    click(lesson, "Sweep a parameter")
    next(box for box in panel.findChildren(QSpinBox) if box.isVisible()).setFocus()
    for key in (Qt.Key.Key_Return, Qt.Key.Key_Space):
        press(lesson, key)
    qtbot.waitUntil(lambda: lesson.session.frame.running)


def test_a_clicker_works_after_a_formula_and_on_the_next_board(window, qtbot):
    window.open_lesson("bcm")
    window.session.settle()
    QTest.keySequence(window, "F5")
    show = window.findChild(Presentation)
    qtbot.waitUntil(lambda: show.isVisible() and show.isActiveWindow())
    formula = show.findChild(QPlainTextEdit)
    formula.setFocus()
    for key in (Qt.Key.Key_Return, Qt.Key.Key_B):
        press(show, key)
    qtbot.waitUntil(lambda: window.session.frame.running)
    for _ in range(2):
        formula.setFocus()
        show.turn_to(show.page + 1)
        show.views[0].session.settle()
        assert show.hasFocus()
        show.views[0].controls.findChild(QLineEdit).setFocus()
        show.turn_to(show.page - 1)


def test_a_clicker_works_after_a_value_is_typed(lesson, qtbot):
    QTest.keySequence(lesson, "F5")
    show = lesson.findChild(Presentation)
    qtbot.waitUntil(lambda: show.isVisible() and show.isActiveWindow())
    field = show.views[0].controls.findChild(QLineEdit)
    for text, key in (("oops", Qt.Key.Key_Escape), ("0.02", Qt.Key.Key_Return)):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        press(show, key)
    press(show, Qt.Key.Key_B)
    qtbot.waitUntil(lambda: lesson.session.frame.running)
    assert (show.isVisible(), lesson.session.value("oja.step_size")) == (True, 0.02)


def test_the_table_of_weights_pastes_only_when_it_has_the_focus(lesson):
    session, inspector = lesson.session, lesson.bench.inspector
    session.select(["oja"])
    session.settle()
    QTest.mouseClick(inspector.page.fold, LEFT)
    session.settle()
    QGuiApplication.clipboard().setText("7\t8")
    table = inspector.page.fields["weights"].editor.table
    for widget, pastes in ((lesson.bench.transport.speed, False), (table, True)):
        widget.setFocus()
        QTest.keySequence(lesson, "Ctrl+V")
        session.settle()
        assert np.array_equal(session.frame.moment.read("oja.weights"), [[7, 8]]) == pastes


def test_a_rule_typed_in_a_lesson_is_work_and_space_then_runs_it(window, qtbot):
    window.open_lesson("bcm")
    window.session.settle()
    formula = window.bench.lesson.findChild(QPlainTextEdit)
    formula.setFocus()
    formula.selectAll()
    QTest.keyClicks(formula, "eta * y * x")
    for key in (Qt.Key.Key_Return, Qt.Key.Key_Space):
        press(window, key)
    qtbot.waitUntil(lambda: window.session.frame.running)
    assert window.session.board.get("bcm.rule") == "eta * y * x"
    assert window.isWindowModified()


def test_tab_goes_down_the_inspector(lesson):
    lesson.session.select(["oja"])
    lesson.session.settle()
    page, heights = lesson.bench.inspector.page, []
    page.fields["label"].editor.setFocus()
    for _ in range(7):
        field = lesson.focusWidget()
        heights.append(field.mapTo(lesson, field.rect().center()).y())
        press(lesson, Qt.Key.Key_Tab)
    assert field is page.fold and heights == sorted(heights)

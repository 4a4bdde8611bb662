import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

import hebbench
from boards import network
from hebbench.gui.panels import Inspector
from hebbench.gui.panels.editors import typed_number
from hebbench.gui.typesetting import Drawing
from hebbench.model.reading import board_from_text
from hebbench_components import component_types
from panel_driving import LEFT, PLAIN, button, click, drag, shown, type_over, words

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def inspect(qtbot, session):
    inspector = shown(qtbot, Inspector(session))

    def inspect(board=None, key="synapse", *, more=False):
        if board is not None:
            session.open(board)
        session.select([key] if key else [])
        if more and not inspector.page.fold.unfolded:
            click(inspector.page.fold)
        session.settle()
        return inspector.page

    inspect.inspector = inspector
    return inspect


def test_every_parameter_of_every_type_has_an_editor_with_its_help_and_fits(inspect, session):
    board = hebbench.Breadboard()
    for number, name in enumerate(component_types()):
        board.add(f"part{number}", name)
    session.open(board)
    for key, component in board.components.items():
        page = inspect(key=key, more=bool(any(p.advanced for p in component.declared.values())))
        assert page.fields.keys() == {"label", *component.parameters}
        text = words(page)
        assert component.summary().replace("`", "") in text and "`" not in text
        for name, parameter in component.parameters.items():
            assert parameter.help in text or name in ("weights", "biases")
            assert page.fields[name].editor.focusProxy().accessibleName()
        assert page.minimumSizeHint().width() <= page.width() <= 340, component.type_name
        assert isinstance(page.equation.shown, Drawing) == bool(page.equation.latex), (
            component.type_name
        )
    assert session.undo_stack.count() == 0


def test_a_typed_step_size_acts_from_the_next_sample_and_is_undone(inspect, session):
    line = inspect(network()).fields["step_size"].editor.line
    session.seek(100)
    session.settle()
    type_over(line, "0,05")
    session.seek(200)
    session.settle()
    alone = hebbench.Simulation(network())
    alone.run(100)
    alone.set("synapse.step_size", 0.05)
    alone.run(100)
    assert np.array_equal(session.frame.moment.read("synapse.weights"), alone["synapse"].weights)
    session.seek(50)
    session.settle()
    assert line.text() == "0.01"
    session.seek(200)
    session.undo_stack.undo()
    session.settle()
    assert line.text() == "0.01"


def test_a_bad_value_is_explained_and_stays_to_be_mended(inspect, session):
    field = inspect(network(), "output").fields["size"]
    type_over(field.editor.line, "1000000000")
    session.step(3)
    session.settle()
    assert "1,000,000" in field.complaint.text() and field.complaint.isVisible()
    assert field.editor.line.text() == "1000000000"
    assert session.board.get("output.size") == 1
    QTest.keyClick(field.editor.line, Qt.Key.Key_Escape)
    assert field.editor.line.text() == "1" and not field.complaint.isVisible()


@pytest.mark.parametrize(
    ("text", "whole", "number"),
    [
        ("1e-3", False, 0.001),
        ("−0,5", False, -0.5),
        ("0,001", False, 0.001),
        ("1,000", False, "1,000"),
        ("10,000", True, 10_000),
        ("1 000", True, 1000),
        ("abc", False, "abc"),
    ],
)
def test_numbers_as_people_type_them(text, whole, number):
    assert typed_number(text, whole=whole) == number


def test_the_log_slider_keeps_the_sign_and_one_drag_is_one_undo(inspect, session):
    editor = inspect(network("HebbianSynapse", step_size=-0.01)).fields["step_size"].editor
    drag(editor.slider, 0.3, 0.2, 0.0)
    assert session.board.get("synapse.step_size") == -1e-5
    assert session.undo_stack.count() == 1
    QTest.keyClick(editor.slider, Qt.Key.Key_PageUp)
    assert session.board.get("synapse.step_size") == -1e-4
    click(editor.sign)
    assert session.board.get("synapse.step_size") == 1e-4


@pytest.mark.parametrize("step", [3e-9, 1e-5, 1.2e-5, 2.0, 500.0])
def test_a_slider_has_room_on_both_sides_of_its_value(inspect, session, step):
    slider = inspect(network(step_size=step)).fields["step_size"].editor.slider
    reached = []
    for key in (Qt.Key.Key_Home, Qt.Key.Key_End, Qt.Key.Key_End):
        QTest.keyClick(slider, key)
        reached.append(session.board.get("synapse.step_size"))
    assert reached[0] < step / 9 and reached[1] == reached[2] > 9 * step


def test_scrolling_past_a_slider_changes_nothing(inspect, session):
    slider = inspect(network()).fields["step_size"].editor.slider
    at, none = QPointF(9, 9), Qt.MouseButton.NoButton
    phase = Qt.ScrollPhase.NoScrollPhase
    turn = QWheelEvent(at, at, QPoint(), QPoint(0, 120), none, PLAIN, phase, False)
    QApplication.sendEvent(slider, turn)
    assert session.undo_stack.count() == 0


def test_the_step_size_slider_marks_where_the_rule_is_stable(inspect, session, qtbot):
    rows = np.array([[2.0, 0.0], [0.0, 1.0]])
    board = network("HebbianSynapse", 1, "Patterns", {"patterns": rows}, step_size=-0.01)
    field = inspect(board).fields["step_size"]
    strongest = np.linalg.eigvalsh(rows.T @ rows / 2)[-1]
    zones = [(0, "good"), (2 / 4, "warning"), (2 / strongest, "bad")]
    assert field.editor.slider.zones == zones
    assert field.note.text() == "Safe −0.5 · batch limit −1"
    click(field.editor.sign)
    qtbot.waitUntil(lambda: "no stable step" in field.note.text())
    assert not field.editor.slider.zones


def test_the_marks_follow_a_change_made_while_they_were_out_of_sight(inspect, session):
    board = network("HebbianSynapse", 1, "Patterns", {"patterns": np.eye(2)}, step_size=-0.01)
    assert inspect(board).fields["step_size"].note.text() == "Safe −2 · batch limit −4"
    inspect(key="data")
    session.set("data.patterns", 2 * np.eye(2))
    session.settle()
    assert inspect(key="synapse").fields["step_size"].note.text() == "Safe −0.5 · batch limit −1"


def test_switches_choices_and_lists(inspect, session):
    board = network()
    board.add("scope", "Scope")
    click(inspect(board).fields["frozen"].editor.box)
    assert session.board.get("synapse.frozen") is True
    page = inspect(key="scope")
    assert "Wire a signal" in page.problems.text()
    QTest.keyClick(page.fields["theory"].editor.box, Qt.Key.Key_Down)
    type_over(page.fields["range"].editor.line, "3, 1")
    assert "low below high" in page.fields["range"].complaint.text()
    type_over(page.fields["range"].editor.line, "-1 2.5")
    type_over(page.fields["levels"].editor.lines, "one = 1")
    scope = session.board["scope"]
    assert (scope.theory, list(scope.range), scope.levels) == ("angles", [-1, 2.5], ("one = 1",))


def type_in_cell(table, row, column, text):
    middle = table.visualRect(table.model().index(row, column)).center()
    QTest.mouseClick(table.viewport(), LEFT, PLAIN, middle)
    QTest.keyClick(table, Qt.Key.Key_F2)
    type_over(next(box for box in table.findChildren(QLineEdit) if box.isVisible()), text)
    QApplication.processEvents()


def paste(field, text):
    QGuiApplication.clipboard().setText(text)
    field.editor.table.setFocus()
    QTest.keyClick(field.editor.table, Qt.Key.Key_V, CONTROL)


def test_a_table_is_typed_in_grown_and_pasted_over(inspect, session):
    field = inspect(network(source="Patterns"), "data").fields["patterns"]
    type_in_cell(field.editor.table, 1, 0, "7")
    assert session.board.get("data.patterns").tolist() == [[1, 0], [7, 1]]
    type_in_cell(field.editor.table, 0, 1, "x")
    assert field.complaint.text() == "Row 1, column 2: 'x' is not a number."
    field.editor.menu.actions()[0].trigger()
    assert session.board.get("data.patterns").tolist() == [[1, 0], [7, 1], [0, 0]]
    paste(field, "1\t2\t3\n4\t5\t6\n")
    session.settle()
    assert session.board.get("data.patterns").tolist() == [[1, 2, 3], [4, 5, 6]]
    paste(field, "1\t2\n3\t4\n5\tsix\n7\t8")
    session.settle()
    assert "six" in field.complaint.text() and session.board.get("data.patterns").shape == (2, 3)


def test_copying_and_pasting_are_exact_and_outlast_the_selection(inspect, session):
    rows = np.random.default_rng(0).normal(size=(30, 2))
    field = inspect(network("OjaSynapse", 1, "Patterns", {"patterns": rows}), "data").fields[
        "patterns"
    ]
    field.editor.table.setFocus()
    QTest.keyClick(field.editor.table, Qt.Key.Key_C, CONTROL)
    field = inspect(network(source="Patterns"), "data").fields["patterns"]
    paste(field, QGuiApplication.clipboard().text())
    inspect(key="synapse")
    assert np.array_equal(session.board.get("data.patterns"), rows)


def test_weights_pasted_into_an_unfinished_board_are_shown(inspect, session):
    board = hebbench.Breadboard()
    board.add("synapse", "OjaSynapse", weights=[[1.0, 2.0]])
    field = inspect(board, more=True).fields["weights"]
    paste(field, "3\t4")
    session.settle()
    model = field.editor.table.model()
    assert [model.index(0, column).data() for column in (0, 1)] == ["3", "4"]


def test_a_hidden_inspector_lets_go_of_a_page_that_is_out_of_date(inspect, session):
    inspect(network(), more=True)
    inspect.inspector.hide()
    assert inspect(key="output") is None
    inspect.inspector.show()
    assert "weights" in inspect(key="synapse").fields


def test_weights_are_typed_over_where_the_run_stands(inspect, session):
    table = inspect(network(), more=True).fields["weights"].editor.table
    session.seek(300)
    session.settle()
    learned = session.frame.moment.read("synapse.weights").copy()
    type_in_cell(table, 0, 0, "0")
    session.settle()
    assert session.frame.sample == 300
    assert session.frame.moment.read("synapse.weights").tolist() == [[0, learned[0, 1]]]


def test_a_rule_is_edited_as_a_formula_with_a_constant(inspect, session):
    click(button(inspect(network()), "Edit as formula"))
    page = inspect()
    editor = page.fields["rule"].editor
    assert editor.box.toPlainText() == "eta * y * (x - x_hat)" and editor.box.hasFocus()
    type_over(editor.box, "eta * y * x", enter=False)
    assert editor.equation.latex == r"\Delta w_{ij} = \eta \, y_i \, x_j"
    assert session.board.get("synapse.rule") == "eta * y * (x - x_hat)"
    QTest.keyClicks(editor.box, " - decay * w")
    QTest.keyClick(editor.box, Qt.Key.Key_Return)
    assert editor.status.text().startswith("At position 15:")
    assert editor.box.extraSelections()[0].cursor.selectedText() == "decay"
    click(editor.name_constant)
    assert session.board.get("synapse.rule") == "eta * y * x - decay * w"
    QApplication.processEvents()
    drag(page.fields["decay"].editor.slider, 0.0)
    assert session.board.get("synapse.constants") == {"decay": 0.0}
    for _ in range(3):
        session.undo_stack.undo()
    assert "decay" not in page.fields


def test_changing_the_rule_keeps_wires_and_settings(inspect, session):
    menu = inspect(network(step_size=0.02)).type_menu
    next(action for action in menu.actions() if action.text() == "Sanger").trigger()
    assert session.board["synapse"].type_name == "SangerSynapse"
    assert session.board.wires == network().wires
    assert inspect().fields["step_size"].editor.line.text() == "0.02"


@pytest.mark.parametrize("text", ["<b>x</b>", "=1+1", "R&D"])
def test_labels_stay_plain_text(inspect, session, text):
    page = inspect(network())
    type_over(page.fields["label"].editor.line, text)
    type_over(page.fields["step_size"].editor.line, text)
    assert session.board.label("synapse") == text
    assert repr(text) in words(page)


def test_typing_is_kept_when_another_block_is_selected(inspect, session):
    type_over(inspect(network()).fields["step_size"].editor.line, "0.2", enter=False)
    assert inspect(key="output").fields["size"]
    assert session.board.get("synapse.step_size") == 0.2


def test_deleting_the_block_that_is_being_typed_in(inspect, session):
    type_over(inspect(network()).fields["step_size"].editor.line, "0.2", enter=False)
    with session.edit("Delete") as board:
        board.remove("synapse")
    session.settle()
    assert "title" in inspect.inspector.page.fields
    assert session.undo_stack.count() == 1


def test_typing_does_not_leak_into_the_next_board(inspect, session):
    type_over(inspect(network()).fields["step_size"].editor.line, "0.2", enter=False)
    inspect(network())
    assert session.board == network()


def test_the_boards_own_settings_and_phases(inspect, session):
    page = inspect(network(), None)
    for name, text in (("title", "Mine"), ("seed", "7"), ("pace", "50"), ("pause_at", "2,000")):
        type_over(page.fields[name].editor.line, text)
    board = session.board
    assert (board.title, board.seed, session.pace, board.pause_at) == ("Mine", 7, 50, 2000)
    click(button(page, "Add a phase"))
    session.settle()
    fields = page.phases[0].fields
    type_over(fields["at"].editor.line, "40")
    type_over(fields["set"].editor.lines, "synapse.frozn = true")
    assert "Did you mean 'frozen'?" in fields["set"].complaint.text()
    type_over(fields["set"].editor.lines, "synapse.frozen = true")
    session.seek(41)
    session.settle()
    assert session.value("synapse.frozen") is True
    assert fields["set"].editor.lines.toPlainText().strip() == "synapse.frozen = true"
    click(page.phases[0].remove)
    assert session.board.phases == ()


def test_a_strangers_odd_values_and_unknown_blocks_can_be_shown(inspect, session):
    text = f'format = 1\nseed = -{10**18}\npace = inf\n[components.odd]\ntype = "<b>New</b>"\n'
    page = inspect(board_from_text(text), None)
    assert page.fields["pace"].editor.line.text() == "inf"
    assert "<b>New</b>" in words(inspect(key="odd"))

import re
import threading
import tomllib

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

import hebbench
from boards import network
from canvas_boards import CHAIN, learn, show, weights, wires
from gestures import click, enter, press
from hebbench.gui import theme
from hebbench.gui.canvas import Canvas
from hebbench.gui.canvas.starters import STARTERS
from hebbench.gui.session import Session
from hebbench.model import data_files


def test_typing_builds_a_wired_network(canvas, session):
    for name in ("cloud", "axon", "oja", "axon"):
        enter(name)
    press("Alt+Left")
    enter("scatter")
    press("Alt+Up")
    enter("sched")
    assert wires(canvas) == {
        "data -> axon",
        "axon -> oja",
        "oja -> axon2",
        "oja.weights -> scatter",
        "scheduler -> oja.step_size",
    }
    assert session.can_run()
    assert session.undo_stack.count() == 6


@pytest.mark.parametrize("title", STARTERS)
def test_each_starter_network_is_found_in_the_palette_and_is_complete(canvas, session, title):
    press("Ctrl+F")
    enter(title)
    assert len(session.board.components) >= 5
    assert not session.board.analysis().problems
    assert canvas.visible_rect().contains(canvas.diagram.extent())


def test_a_search_with_no_match_does_nothing(canvas, session):
    enter("zzzz")
    press("Esc", "Ctrl+F")
    enter("zzzz")
    assert not session.board.components


def test_tab_visits_every_block_and_then_leaves(canvas):
    session, visited = show(canvas), []
    for _ in range(4):
        press("Tab")
        visited += session.selection
    assert visited == ["data", "input", "synapse", "output"]
    assert canvas.accessibleDescription().startswith("output, Axon")
    press("Alt+Shift+Left")
    assert session.selection == ("output", "synapse")
    press("Tab")
    assert not canvas.hasFocus()


def test_wires_are_cut_made_spliced_and_probed_from_the_keys(canvas):
    show(canvas)
    press("Tab", "Ctrl+Shift+J", "Return", "Del")
    assert wires(canvas) == CHAIN - {"data -> input"}
    press("Tab", "Ctrl+J")
    enter("input")
    assert wires(canvas) == CHAIN
    press("Ctrl+Shift+J", "Return")
    enter("noise")
    press("Ctrl+P")
    enter("scope output")
    assert wires(canvas) - CHAIN == {"data -> noise", "noise -> input", "noise -> scope"}


def test_a_run_of_arrow_keys_is_one_move(canvas):
    session = show(canvas)
    press("Tab", "Down", "Down", "Shift+Left")
    assert (session.board.positions["data"], session.undo_stack.count()) == ((-50, 20), 1)


def test_renaming_keeps_the_key_and_escape_keeps_the_name(canvas):
    session = show(canvas)
    press("Tab", "F2")
    enter("<b>x</b> & y")
    assert session.board.labels == {"data": "<b>x</b> & y"}
    press("F2", "Backspace", "Left", "Esc")
    assert (session.board.label("data"), session.undo_stack.count()) == ("<b>x</b> & y", 1)
    assert canvas.hasFocus()


def test_changing_the_rule_renames_a_block_that_was_named_after_it(canvas):
    session = show(canvas, STARTERS["Oja network"]())
    click(canvas, "oja")
    before = wires(canvas)
    press("Ctrl+T")
    enter("sanger")
    assert (session.board.label("oja"), wires(canvas)) == ("Sanger", before)


@pytest.mark.parametrize("rule", ["HebbianSynapse", "SangerSynapse"])
def test_edit_as_formula_goes_on_learning_as_the_rule_did(canvas, rule):
    session = show(canvas, network(rule, 2, step_size=0.003))
    learned = learn(session)
    click(canvas, "synapse")
    press("Ctrl+Shift+F")
    assert session.board["synapse"].type_name == "FormulaSynapse"
    built_in = hebbench.Simulation(network(rule, 2, step_size=0.003, weights=weights(session)))
    np.testing.assert_array_equal(built_in["synapse"].weights, learned)
    built_in.run(200)
    np.testing.assert_allclose(learn(session, 200), built_in["synapse"].weights, rtol=1e-9)


def test_a_rule_that_is_more_than_its_formula_cannot_be_edited_as_one(canvas):
    session = show(canvas, network("NormalizedHebbSynapse"))
    click(canvas, "synapse")
    assert not session.commands["edit_as_formula"].isEnabled()


def test_copied_blocks_are_the_files_text_and_paste_into_another_window(canvas, qtbot):
    show(canvas, network(step_size=0.5))
    press("Tab", "Tab", "Alt+Shift+Right", "Ctrl+X")
    assert list(canvas.session.board.components) == ["data", "output"]
    copied = tomllib.loads(QApplication.clipboard().text())
    assert copied["wires"] == ["input -> synapse"]
    other = Canvas(Session())
    qtbot.addWidget(other)
    other.session.commands["paste"].trigger()
    other.session.close()
    assert wires(other) == {"input -> synapse"}
    assert other.session.board.get("synapse.step_size") == 0.5


def test_a_paste_waits_for_a_long_copy_and_a_later_copy_overtakes_it(canvas, session):
    inputs = np.random.default_rng(0).normal(size=(20_000, 2))
    show(canvas, network(source="Patterns", source_settings={"patterns": inputs}))
    QApplication.clipboard().setText('[components.old]\ntype = "Axon"')
    press("Tab", "Ctrl+C", "Ctrl+V")
    session.settle()
    assert "old" not in session.board
    assert np.array_equal(session.board.get("data2.patterns"), inputs)
    canvas.editor.copy()
    session.select(["synapse"])
    canvas.editor.copy()
    session.settle()
    assert list(tomllib.loads(QApplication.clipboard().text())["components"]) == ["synapse"]


def test_the_exported_diagram_has_every_block_once(canvas, session, tmp_path, monkeypatch):
    board, path = hebbench.Breadboard(), tmp_path / "board.svg"
    for k in range(70):
        board.add(f"a{k}", "Axon", label=f"Unit {k}")
    show(canvas, board)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    session.commands["export_diagram"].trigger()
    session.settle()
    assert re.findall(r">Unit (\d+)<", path.read_text("utf-8")) == [str(k) for k in range(70)]


def test_typed_tables_paste_and_broken_ones_are_explained(canvas, session):
    QApplication.clipboard().setText('[components.oja]\ntype = "OjaSynapse"\nstep_size = 0.2')
    press("Ctrl+V")
    assert session.board.get("oja.step_size") == 0.2
    QApplication.clipboard().setText('[components.oja]\ntype = "OjaSynapse"\nstep_sise = 0.2')
    press("Ctrl+V")
    assert "step_sise" in canvas.told[-1]
    assert session.undo_stack.count() == 1


def test_a_copied_source_finds_its_file_from_another_folder(canvas, session, tmp_path):
    (tmp_path / "points.csv").write_text("1,2,3\n4,5,7\n")
    board = network(source="FileSource", source_settings={"path": "points.csv"})
    board.folder = tmp_path
    show(canvas, board)
    press("Tab", "Ctrl+C")
    session.open(hebbench.Breadboard())
    press("Ctrl+V")
    session.settle()
    assert session.board.analysis().size("data", "output") == 3


def test_paste_and_reset_read_files_off_the_windows_thread(canvas, session, tmp_path, monkeypatch):
    path, readers, read = tmp_path / "points.csv", [], data_files.read_table

    def noting(*arguments, **options):
        readers.append(threading.current_thread().name)
        return read(*arguments, **options)

    monkeypatch.setattr(data_files, "read_table", noting)
    path.write_text("1,2,3\n4,5,7\n")
    QApplication.clipboard().setText(f"[components.data]\ntype = 'FileSource'\npath = '{path}'")
    press("Ctrl+V")
    session.settle()
    path.write_text("1,2,3,4\n4,5,6,9\n")
    session.reset()
    session.settle()
    assert session.board.analysis().size("data", "output") == 4
    assert readers == ["task", "task"]


def test_pasted_text_cannot_name_another_computer(canvas, session):
    text = '[components.data]\ntype = "FileSource"\npath = "//example.invalid/share/a.csv"'
    QApplication.clipboard().setText(text)
    press("Ctrl+V")
    session.settle()
    assert session.board.get("data.path") == ""


def test_a_duplicate_stands_clear_and_its_probes_watch_the_copies(canvas):
    board = network()
    board.add("scope", "Scope", expressions=["synapse = norm(synapse.weights)"])
    session = show(canvas, board)
    press("Ctrl+A", "Ctrl+D")
    assert "input2 -> synapse2" in wires(canvas)
    assert session.board.get("scope2.expressions") == ("synapse = norm(synapse2.weights)",)
    cards = [b.card.translated(b.pos()) for b in canvas.diagram.blocks.values()]
    assert not any(a.intersects(b) for n, a in enumerate(cards) for b in cards[:n])


def test_aligning_spacing_and_tidying(canvas):
    board = network()
    board.positions = {
        "data": (0, 0),
        "input": (130, 40),
        "synapse": (420, 20),
        "output": (600, 90),
    }
    session = show(canvas, board)
    press("Ctrl+A")
    session.commands["align_row"].trigger()
    session.commands["space_across"].trigger()
    assert list(session.board.positions.values()) == [(0, 20), (200, 20), (400, 20), (600, 20)]
    press("Ctrl+Shift+L")
    assert list(session.board.positions.values()) == [(0, 20), (170, 20), (340, 20), (510, 20)]


def test_a_frame_goes_round_the_selection_and_is_resized_by_keys(canvas):
    session = show(canvas)
    press("Tab", "Alt+Shift+Right", "Ctrl+Shift+G")
    enter("Data")
    (frame,) = session.board.notes
    assert (frame.text, canvas.editor.carried()[0]) == ("Data", {"data", "input"})
    press("Shift+Down")
    assert session.board.notes[0].size[1] == pytest.approx(frame.size[1] + 10, abs=1)
    press("Del")
    assert (session.board.notes, wires(canvas)) == ((), CHAIN)


def test_zoom_keys(canvas):
    show(canvas)
    press("Ctrl+=", "Ctrl+=", "Ctrl+-")
    assert canvas.zoom == pytest.approx(1.25)
    press("Ctrl+0")
    assert canvas.is_fitted


def test_words_being_typed_outlast_a_change_of_theme(canvas):
    session = show(canvas)
    canvas.place("Note")
    QTest.keyClicks(QApplication.focusWidget(), "Half a ")
    theme.apply("dark")  # as the system does at dusk
    QTest.keyClicks(QApplication.focusWidget(), "thought")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    assert [note.text for note in session.board.notes] == ["Half a thought"]

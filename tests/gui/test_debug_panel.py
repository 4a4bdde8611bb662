import csv
import math

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

import hebbench
from boards import network
from hebbench.gui.debugger import DebugPanel
from hebbench.gui.session import Spotlight, Weight
from hebbench.gui.typesetting import Drawing
from hebbench_components.core import Stage
from oja_boards import ROWS, oja_board, oja_by_numpy

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key
START = [0.3, -0.1]
PATH = oja_by_numpy(START, 0.01, 1500)


@pytest.fixture
def panel(session, qtbot):
    widget = DebugPanel(session)
    qtbot.addWidget(widget)
    widget.resize(340, 680)
    widget.show()
    show(session, oja_board(weights=[START]), 0)
    return widget


def show(session, board, sample):
    if board:
        session.open(board)
    session.seek(sample)
    session.settle()


def two_layers():
    data = {"patterns": ROWS, "targets": ROWS}
    board = network("FullSynapse", 3, "Patterns", data, momentum=0.5)
    board.set("output.bias", True)
    board.add("second", "FullSynapse")
    board.add("cost", "L2Criterion")
    board.connect("output -> second -> cost")
    board.connect("data.desired -> cost.desired")
    return board


def enter(qtbot, session, listing, text):
    listing.field.clear()
    qtbot.keyClicks(listing.field, text)
    qtbot.keyClick(listing.field, Key.Key_Return)
    session.settle()


def run_flat_out(qtbot, session):
    session.set_pace(math.inf)
    session.run()
    qtbot.waitUntil(lambda: session.is_settled and not session.frame.running, timeout=20_000)
    session.settle()
    return session.frame.sample


def figures(panel):
    return [float(entry.figure.replace("−", "-")) for entry in panel.sections.worked.ledger.entries]


def test_the_worked_update_shows_this_samples_numbers(panel, session, qtbot):
    worked = panel.sections.worked
    assert "sample 0" in worked.note.text()
    assert isinstance(worked.rule.shown, Drawing)
    show(session, None, 10)
    qtbot.keyClick(worked.chooser.column, Key.Key_Up)
    session.settle()
    assert session.picked == Weight("oja", 0, 1)
    w, x = PATH[9], ROWS[9]
    y = w @ x
    expected = [w[1], 0.01 * y * x[1], -0.01 * y * y * w[1], PATH[10][1]]
    assert figures(panel) == pytest.approx(expected, rel=1e-3)
    qtbot.waitUntil(
        lambda: isinstance(worked.numbers.shown, Drawing) and worked.numbers.isVisible()
    )
    assert f"{abs(y):.4g}" in worked.numbers.latex
    assert not panel.grab().isNull()


def test_a_weight_picked_elsewhere_is_followed(panel, session):
    show(session, two_layers(), 5)
    session.pick(Weight("synapse", 2, 1))
    session.settle()
    chooser = panel.sections.worked.chooser
    assert (chooser.row.value(), chooser.column.value()) == (3, 2)
    assert [entry.text for entry in panel.sections.worked.ledger.entries[1:-1]] == [
        "η δ x",
        "momentum",
    ]
    assert figures(panel)[-1] == pytest.approx(
        session.frame.moment.read("synapse.weights")[2, 1], 1e-3
    )
    choices = [chooser.synapse.itemText(place) for place in range(chooser.synapse.count())]
    assert choices == ["synapse", "second", "output biases"]


def test_the_default_weight_is_one_that_moves(panel, session):
    data = {"patterns": [[0, 0, 1]]}
    show(session, network("OjaSynapse", 1, "Patterns", data, weights=[[0, 0, 0.5]]), 1)
    assert (session.picked, panel.sections.worked.chooser.column.value()) == (None, 3)


def test_running_typesets_no_numbers_and_hiding_asks_nothing(panel, session, qtbot):
    show(session, None, 5)
    session.run()
    qtbot.waitUntil(panel.sections.worked.passing_numbers.isVisible)
    assert panel.sections.worked.numbers.latex == ""
    session.pause()
    session.settle()
    assert figures(panel)[-1] == pytest.approx(PATH[session.frame.sample][0], rel=1e-3)
    panel.hide()
    session.settle()
    assert not session.frame.answers


def test_an_empty_board_is_explained(panel, session, qtbot):
    show(session, hebbench.Breadboard(), 0)
    assert "can run" in panel.sections.worked.note.text()
    qtbot.mouseClick(panel.sections.inside.on, LEFT)
    qtbot.mouseClick(panel.sections.table_button, LEFT)
    assert session.spotlight is None
    assert "no weights" in panel.trajectory.title.text()


def test_stepping_inside_goes_forward_back_and_through_the_updates(panel, session, qtbot):
    show(session, two_layers(), 0)
    seen = []
    for _ in range(14):
        qtbot.mouseClick(panel.sections.inside.on, LEFT)
        session.settle()
        seen.append((session.frame.sample, *session.spotlight))
        assert panel.sections.inside.values.text()
    forward = ["data", "input", "synapse", "output", "second", "cost"]
    assert seen == [
        *((1, key, Stage.FORWARD) for key in forward),
        *((1, key, Stage.BACKWARD) for key in forward[:1:-1]),
        *((1, key, Stage.UPDATE) for key in forward[2:5]),
        (2, "data", Stage.FORWARD),
    ]
    assert f"{ROWS[1, 0]:.4g}".replace("-", "−") in panel.sections.inside.values.text()
    session.commands["step_inside_back"].trigger()
    session.settle()
    assert (session.frame.sample, session.spotlight) == (1, Spotlight("second", Stage.UPDATE))
    session.run()
    qtbot.waitUntil(lambda: session.spotlight is None)


def test_breakpoints_stop_on_the_exact_sample_and_say_which(panel, session, qtbot):
    listing = panel.sections.breakpoints
    enter(qtbot, session, listing, "1,234,567")
    enter(qtbot, session, listing, "norm(oja.weights) > 0.9")
    assert run_flat_out(qtbot, session) == (np.linalg.norm(PATH, axis=1) > 0.9).argmax()
    assert listing.status.text().endswith("by norm(oja.weights) > 0.9")
    qtbot.keyClick(listing.rows["norm(oja.weights) > 0.9"].armed, Key.Key_Space)
    assert session.breakpoints == ("sample == 1234567",)
    assert run_flat_out(qtbot, session) == 1_234_567
    qtbot.mouseClick(listing.rows["sample == 1234567"].remove, LEFT)
    assert session.breakpoints == ()


def test_an_epochs_end_comes_from_the_menu(panel, session, qtbot):
    panel.sections.breakpoints.menu.aboutToShow.emit()
    panel.sections.breakpoints.menu.actions()[0].trigger()
    assert [run_flat_out(qtbot, session) for _ in range(2)] == [len(ROWS), 2 * len(ROWS)]


@pytest.mark.parametrize("picked", ["synapse", "output"])
def test_every_common_expression_has_a_value(panel, session, picked):
    show(session, two_layers(), 3)
    session.pick(Weight(picked, 0, 1))
    texts = [
        text
        for part in (panel.sections.breakpoints, panel.sections.watches)
        for _, text in part.common()
    ]
    values = session.call(lambda sim: [sim.value(text) for text in texts]).result()
    assert len(values) >= 10
    assert all(np.isfinite(value).all() for value in values)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("norm(oja.weigts) > 1", "Did you mean 'weights'?"),
        ("norm(oja.weights) = 1", "== to compare"),
        ("norm(oja.weights)", "not a condition"),
        ("oja.weights[0, 5] > 1", "from 0 to 1"),
    ],
)
def test_a_mistyped_breakpoint_is_explained_and_kept_for_mending(
    panel, session, qtbot, typed, words
):
    listing = panel.sections.breakpoints
    qtbot.keyClicks(listing.field, typed)
    session.settle()
    assert words in listing.verdict.text()
    qtbot.keyClick(listing.field, Key.Key_Return)
    session.settle()
    assert (listing.field.text(), session.breakpoints) == (typed, ())


def test_a_breakpoint_that_an_edit_spoils_is_set_aside_until_undo(panel, session, qtbot):
    enter(qtbot, session, panel.sections.breakpoints, "output > 5")
    with session.edit("Replace the output") as board:
        board.remove("output")
        board.add("end", "Axon", size=1)
        board.connect("oja -> end")
    session.settle()
    assert session.breakpoints == ()
    assert "nothing is called 'output'" in panel.sections.breakpoints.status.text()
    session.undo_stack.undo()
    session.settle()
    assert session.breakpoints == ("output > 5",)
    show(session, oja_board(), 0)
    assert not panel.sections.breakpoints.rows


def test_a_watch_follows_the_timeline_and_goes_on_a_scope(panel, session, qtbot):
    enter(qtbot, session, panel.sections.watches, "norm(oja.weights)")
    row = panel.sections.watches.rows["norm(oja.weights)"]
    for sample in (300, 20):
        show(session, None, sample)
        assert row.value.text() == f"{np.linalg.norm(PATH[sample]):.4g}"
    qtbot.mouseClick(row.plot, LEFT)
    session.settle()
    (scope,) = session.board.probes.values()
    assert (scope.expressions, session.frame.sample) == (("norm(oja.weights)",), 20)
    session.undo_stack.undo()
    assert not session.board.probes


@pytest.fixture
def table(panel, session, qtbot):
    show(session, None, 1200)
    qtbot.mouseClick(panel.sections.table_button, LEFT)
    session.settle()
    return panel.trajectory


def test_the_table_follows_the_run_and_its_rows_seek(table, session, qtbot):
    assert table.page.header == ("sample", "x1", "x2", "y1", "Δw11", "Δw12", "w11", "w12")
    assert table.view.currentIndex().siblingAtColumn(0).data() == "1,200"
    cell = table.view.visualRect(table.page.index(197, 1)).center()
    qtbot.mouseClick(table.view.viewport(), LEFT, pos=cell)
    session.settle()
    assert session.frame.sample == 1197
    qtbot.keyClick(table.view, Key.Key_Up, Qt.ShiftModifier)
    session.settle()
    assert session.frame.sample == 1196
    qtbot.mouseClick(table.copy_button, LEFT)
    lines = QGuiApplication.clipboard().text().splitlines()
    assert [line.split("\t")[0] for line in lines] == ["sample", "1196", "1197"]
    qtbot.mouseClick(table.earlier, LEFT)
    session.settle()
    assert table.view.currentIndex().siblingAtColumn(0).data() == "196"


def test_the_table_opens_with_the_present_sample_in_the_middle(panel, session, qtbot):
    show(session, None, 500)
    session.seek(200)
    session.settle()
    qtbot.mouseClick(panel.sections.table_button, LEFT)
    session.settle()
    view = panel.trajectory.view
    middle = view.rowAt(view.viewport().height() // 2)
    assert view.currentIndex().row() == 200 and abs(middle - 200) <= 1


def test_the_exported_table_matches_a_numpy_loop(table, session, tmp_path):
    table.export(tmp_path / "path.csv")
    session.settle()
    with (tmp_path / "path.csv").open(encoding="utf-8-sig") as file:
        numbers = np.array(list(csv.reader(file))[2:], dtype=float)
    x, w = ROWS[np.arange(1200) % len(ROWS)], PATH[:1201]
    expected = [np.arange(1, 1201), x, (w[:-1] * x).sum(axis=1), np.diff(w, axis=0), w[1:]]
    np.testing.assert_allclose(numbers, np.column_stack(expected), atol=1e-12)


def test_the_tab_builds_nothing_until_it_is_shown(session, qtbot):
    panel = DebugPanel(session)
    qtbot.addWidget(panel)
    show(session, oja_board(weights=[START]), 5)
    assert panel.widget() is None
    panel.show()
    session.settle()
    assert panel.widget().worked.ledger.isVisible()


def test_a_watch_follows_a_paced_run_and_ends_on_the_last_value(panel, session, qtbot):
    panel.sections.watches.add("sample")
    value = panel.sections.watches.rows["sample"].value
    session.run()
    qtbot.waitUntil(lambda: float(value.text() or 0) > 40)
    session.pause()
    session.settle()
    assert float(value.text()) == session.frame.sample

"""Asking why in the whole window: what comes to the front, and what the past looks like."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest

import hebbench
from boards import network
from hebbench.gui.debugger import go_to_runaway
from hebbench.gui.debugger.inside import stops_of
from hebbench.gui.debugger.ledger import Entry, Ledger
from hebbench.gui.panels.preview import Preview
from hebbench.gui.presentation.show import BoardView
from hebbench.gui.session import Weight
from probing import at, drag, drawn, pixels, probed, shown

LEFT = Qt.MouseButton.LeftButton


def opened(window, board, sample=0):
    window.session.open(hebbench.example(board) if isinstance(board, str) else board)
    return go(window.session, sample)


def go(session, sample):
    session.seek(sample)
    session.settle()
    return session


def tile_of(window, kind):
    window.grab()
    probes = window.session.board.probes
    return window.bench.probes.tiles[next(k for k in probes if probes[k].type_name == kind)]


def test_a_variant_or_run_brings_up_the_probes(window, qtbot):
    session, bench = opened(window, "rattle"), window.bench
    assert bench.experiments.isVisible()
    QTest.mouseClick(bench.lesson.variant_buttons[-1][1], LEFT)
    assert bench.probes.isVisible()
    session.pause()
    session.settle()
    bench.bring_up(bench.experiments)
    QTest.mouseClick(bench.transport.run_button, LEFT)
    assert bench.probes.isVisible()

    qtbot.addWidget(view := BoardView(session, shares_page=False))
    assert not view.probes.isVisibleTo(view)
    session.choose_variant("")
    assert view.probes.isVisibleTo(view)


def test_a_variant_goes_dark_once_its_setting_is_changed(window):
    session = opened(window, "6.5")
    button = dict(window.bench.lesson.variant_buttons)["large"]
    session.choose_variant("large")
    assert button.isChecked()
    session.set("oja.step_size", 0.2, playful=True)
    assert not button.isChecked()
    session.undo_stack.undo()
    assert button.isChecked()


def test_where_it_began_shows_the_input_the_weights_and_the_terms(window):
    session = opened(window, hebbench.example("6.5").in_variant("huge"), 3000)
    go_to_runaway(session)
    session.settle()
    tile, moment = tile_of(window, "ScatterPlot"), session.frame.moment
    start, terms = tile.view.scene.update
    stops = np.cumsum([start, *(step for _, step in terms)], axis=0)
    assert stops[-1] == pytest.approx(moment.read("oja.weights")[0])
    for place in (moment.read("oja.input"), *stops):
        assert tile.view.axes.area.contains(at(tile, *place))
    canvas = window.bench.canvas
    assert window.toast.isVisible()
    assert QRect(canvas.mapTo(window, QPoint()), canvas.size()).contains(window.toast.geometry())


def test_a_block_is_drawn_with_the_settings_of_the_moment(window):
    session = opened(window, network(), 900)
    block = window.bench.canvas.diagram.blocks["data"]

    def picture():
        return pixels(window.bench.canvas.grab().toImage())

    before = picture()
    go(session, 1000).set("data.angle", -60.0)
    session.settle()
    assert block.face.picture.component.angle == -60
    go(session, 900)
    assert block.face.picture.component.angle == network()["data"].angle
    assert np.array_equal(picture(), before)


def test_a_long_ghost_leaves_the_axis_to_the_live_run_and_can_be_dismissed(qtbot, session):
    board = probed(network(), "Scope", "synapse.weights")
    grid = shown(qtbot, session, board, 200_000)
    go(session, 300).set("synapse.step_size", 0.1)
    drawn(session, grid)
    view = grid.tiles["probe"].view
    assert view.chart.samples == (0, 600)
    old = next(line for line in view.chart.lines if line.faint)
    expected = hebbench.Simulation(board).trace("synapse.weights", 0, 601)[:, 0, 0]
    assert np.array_equal(old.y, expected)
    view.offers()["Dismiss the Ghost"]()
    drawn(session, grid)
    assert not session.frame.has_ghost and not any(line.faint for line in view.chart.lines)
    assert session.frame.sample == 300 and len(session.frame.edits) == 1


def test_a_long_line_of_numbers_wraps(qtbot, session):
    qtbot.addWidget(ledger := Ledger())
    ledger.resize(300, 100)
    heights = []
    for numbers in ("0.1 · 2", " · ".join(["(−0.0001234)"] * 5), "0.1 · 2"):
        ledger.show_entries([Entry("x", "x", "push", "+1", numbers, 1.0)])
        heights.append(ledger.height())
    assert heights[0] + ledger.fontMetrics().height() <= heights[1] == heights[2]


@pytest.mark.parametrize("lesson", ["pca-race", "6.5"])
def test_values_on_the_wires_cover_no_block(window, lesson):
    session, canvas = opened(window, lesson, 50), window.bench.canvas
    window.bench.bring_up(window.bench.debugger)
    session.light(stops_of(session.frame.moment)[-1])
    session.settle()
    cards = [block.card.translated(block.pos()) for block in canvas.diagram.blocks.values()]
    assert canvas.live.readouts
    for readout in canvas.live.readouts:
        box = readout.rect().adjusted(3, 3, -3, -3)
        assert not any(box.intersects(card) for card in cards), readout.lines
    assert lesson != "6.5" or ["×1"] in [readout.lines for readout in canvas.live.readouts]


def test_a_breakpoint_at_no_sample_is_told_what_a_sample_is(window):
    opened(window, "6.5")
    assert "whole number from 0" in window.bench.debugger.sections.breakpoints.objection("-5")


def test_a_data_file_opens_on_its_preview(window, tmp_path):
    (path := tmp_path / "my.csv").write_text("a,b\n1,2\n3,5\n4,4\n")
    window.import_data(path)
    window.session.settle()
    assert window.findChild(Preview).isVisible()


def test_a_small_hinton_diagram_among_plots_can_be_read(qtbot, session):
    board = network("SangerSynapse", 2, source_settings={"axes": [2, 1, 0.5, 0.2]})
    for key, kind in zip("pabh", ("ScatterPlot", "Scope", "Scope", "Hinton"), strict=True):
        probed(board, kind, "synapse.weights", key=key)
    assert shown(qtbot, session, board, 100).tiles["h"].view.layout.width >= 24


def test_clicking_a_weight_to_type_it_leaves_the_lesson_in_front(window):
    session, tile = opened(window, "6.2"), tile_of(window, "MatrixEditor")
    drag(tile, tile.view.page.box((0, 0)).center())
    assert session.picked and window.bench.lesson.isVisible()
    session.pick(session.picked)
    assert window.bench.debugger.isVisible()


@pytest.mark.parametrize("kind", ["MatrixEditor", "ScatterPlot"])
def test_setting_one_weight_keeps_what_the_others_have_learned_since(qtbot, session, kind):
    board = probed(network("SangerSynapse", 2), kind, "synapse.weights")
    tile = shown(qtbot, session, board, 100).tiles["probe"]
    seen = session.frame.moment.read("synapse.weights")
    (run := hebbench.Simulation(board)).run(400)
    expected = run["synapse"].weights
    session.seek(400)  # the engine moves on, while the picture is still that of sample 100
    if kind == "MatrixEditor":
        drag(tile, tile.view.page.box((0, 1)).center())
        qtbot.keyClick(tile.display, Qt.Key.Key_Delete)
        expected[0, 1] = 0
    else:
        drag(tile, at(tile, *seen[0]), at(tile, 0.5, -0.5))
        expected[0] = 0.5, -0.5
    for _ in range(2):
        session.settle()
        assert session.frame.moment.read("synapse.weights") == pytest.approx(expected, abs=1e-9)
        session.undo_stack.undo()
        session.undo_stack.redo()


def test_the_passing_line_of_numbers_is_shown_whole(window):
    session = opened(window, hebbench.example("rattle").in_variant("annealed"), 5000)
    session.pick(Weight("oja", 0, 0))
    line = window.bench.debugger.sections.worked.passing_numbers
    for sample in range(5001, 5006):
        go(session, sample)
        room = line.parentWidget().size()
        assert line.wordWrap() and line.heightForWidth(room.width()) <= room.height()

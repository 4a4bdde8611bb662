import itertools

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import (
    QDragEnterEvent,
    QDropEvent,
    QNativeGestureEvent,
    QPointingDevice,
    QWheelEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from boards import network
from canvas_boards import CHAIN, learn, show, weights, wires
from gestures import (
    LEFT,
    NO_KEYS,
    choose,
    click,
    double_click,
    drag,
    drag_from_palette,
    enter,
    hold,
    link,
    listed,
    palette_row,
    pixel,
    port,
    press,
    right_click,
    wire,
)
from hebbench.gui.canvas.starters import supervised
from hebbench.gui.panels import importing
from hebbench.model.sections import Note

SHIFT = Qt.KeyboardModifier.ShiftModifier


def test_an_oja_network_built_by_mouse_learns_with_one_undo_per_gesture(canvas, session):
    names = ("Cloud", "Axon", "OjaSynapse", "Axon")
    keys = [drag_from_palette(canvas.parts, canvas, n, (170 * i, 0)) for i, n in enumerate(names)]
    assert keys == ["data", "axon", "oja", "axon2"]
    assert canvas.diagram.blocks["oja"].look.problem == "Wire a signal into it."
    for source, target in itertools.pairwise(keys):
        wire(canvas, source, target)
    drag_from_palette(canvas.parts, canvas, "Hinton", (340, 130))
    wire(canvas, "oja.weights", "hinton")
    assert not any(block.look.problem for block in canvas.diagram.blocks.values())
    assert [link(canvas, w).width_label for w in ("axon -> oja", "oja -> axon2")] == ["2", "1"]
    session.step(3000)
    session.settle()
    assert np.linalg.norm(session.frame.moment.read("oja.weights")) == pytest.approx(1, abs=0.02)
    assert session.undo_stack.count() == 9


def test_a_drag_from_the_palette_that_ends_elsewhere_adds_nothing(canvas, session):
    rows, start = canvas.parts.parts.viewport(), palette_row(canvas.parts, "Axon")
    hold(rows, start, start + QPoint(500, 0))
    assert canvas.diagram.items()
    QTest.mouseRelease(rows, LEFT, NO_KEYS, start + QPoint(0, 40))
    assert not session.board.components
    assert not canvas.diagram.items()


def test_double_clicks_in_the_palette_place_blocks_side_by_side(canvas, session):
    for name in ("Cloud", "Axon"):
        QTest.mouseDClick(canvas.parts.parts.viewport(), LEFT, pos=palette_row(canvas.parts, name))
    (x, y), beside = session.board.positions.values()
    assert beside == (x + 170, y)


def test_a_heading_unfolds_its_category(canvas):
    palette = canvas.parts
    assert listed(palette, "Ellipse") is None
    heading = palette.parts.visualItemRect(palette.parts.item(0)).center()
    QTest.mouseClick(palette.parts.viewport(), LEFT, pos=heading)
    assert listed(palette, "Ellipse") is not None


def test_a_wire_can_be_drawn_backwards_or_dropped_on_a_block(canvas):
    board = network()
    board.disconnect("data -> input")
    board.add("schedule", "Scheduler")
    show(canvas, board)
    drag(canvas, port(canvas, "input", outgoing=False), port(canvas, "data", outgoing=True))
    drag(canvas, port(canvas, "schedule", outgoing=True), "synapse")
    assert wires(canvas) == {*CHAIN, "schedule -> synapse.step_size"}


def test_a_loop_is_shown_and_refused_while_it_is_drawn(canvas):
    session = show(canvas, network(outputs=2))
    end = port(canvas, "input", outgoing=False)
    hold(canvas.viewport(), port(canvas, "output", outgoing=True), end)
    assert canvas.hint.isVisible()
    assert "Put a Delay in it" in canvas.hint.text()
    glowing = {key for key, block in canvas.diagram.blocks.items() if block.look.glow}
    assert glowing == {"input", "synapse", "output"}
    assert link(canvas, "input -> synapse").style.glow
    assert not link(canvas, "data -> input").style.glow
    QTest.mouseRelease(canvas.viewport(), LEFT, NO_KEYS, end)
    assert (wires(canvas), session.undo_stack.count()) == (CHAIN, 0)
    assert "Put a Delay in it" in canvas.told[-1]
    assert not any(block.look.glow for block in canvas.diagram.blocks.values())


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("data", "output", "2 values"),
        ("synapse.weights", "output", "Weights can go only"),
        ("input", "data", "data has no input"),
        ("data", "input", "already there"),
    ],
)
def test_a_wire_that_cannot_work_says_why(canvas, source, target, reason):
    show(canvas)
    drag(canvas, port(canvas, source, outgoing=True), target)
    assert wires(canvas) == CHAIN
    assert reason in canvas.told[-1]


def test_a_wire_dropped_on_nothing_offers_what_fits(canvas):
    session = show(canvas)
    drag(canvas, port(canvas, "synapse.weights", outgoing=True), (340, 150))
    offered = {choice.name for choice in QApplication.focusWidget().parent().listed}
    assert {"Hinton", "TransposeSynapse"} <= offered
    assert not {"Axon", "Cloud", "OjaSynapse"} & offered
    enter("hint")
    assert wires(canvas) == {*CHAIN, "synapse.weights -> hinton"}
    assert session.undo_stack.count() == 1


def test_dragging_a_wire_branches_it(canvas):
    show(canvas)
    drag(canvas, link(canvas, "input -> synapse").middle(), (250, 150))
    enter("scope")
    assert wires(canvas) == {*CHAIN, "input -> scope"}


def test_a_block_dropped_on_a_wire_is_spliced_in_and_makes_room(canvas):
    session = show(canvas)
    drag_from_palette(canvas.parts, canvas, "Noise", link(canvas, "data -> input").middle())
    assert wires(canvas) == CHAIN - {"data -> input"} | {"data -> noise", "noise -> input"}
    assert sorted(x for x, _ in session.board.positions.values()) == [0, 170, 340, 510, 680]
    session.undo_stack.undo()
    assert wires(canvas) == CHAIN


def test_a_loose_block_moved_onto_a_wire_is_spliced_in(canvas):
    board = network()
    board.add("delay", "Delay")
    session = show(canvas, board)
    drag(canvas, "delay", link(canvas, "input -> synapse").middle())
    assert {"input -> delay", "delay -> synapse"} <= wires(canvas)
    assert session.undo_stack.count() == 1


def test_a_probe_dropped_on_a_block_or_a_wire_watches_it(canvas):
    show(canvas)
    drag_from_palette(canvas.parts, canvas, "Hinton", "synapse")
    drag_from_palette(canvas.parts, canvas, "Scope", link(canvas, "data -> input").middle())
    assert wires(canvas) == {*CHAIN, "synapse.weights -> hinton", "data -> scope"}


def test_a_rule_dropped_on_a_synapse_keeps_its_wires_and_weights(canvas):
    session = show(canvas, network(step_size=0.02))
    learned = learn(session)
    drag_from_palette(canvas.parts, canvas, "SangerSynapse", "synapse")
    assert session.board["synapse"].type_name == "SangerSynapse"
    assert (wires(canvas), session.board.get("synapse.step_size")) == (CHAIN, 0.02)
    np.testing.assert_array_equal(weights(session), learned)


def test_clicks_and_the_rubber_band_select(canvas):
    session = show(canvas)
    click(canvas, "data")
    click(canvas, "synapse", SHIFT)
    assert session.selection == ("data", "synapse")
    click(canvas, "data", SHIFT)
    assert session.selection == ("synapse",)
    drag(canvas, (90, -90), (330, 20))
    assert session.selection == ("input", "synapse")
    click(canvas, "input")
    assert session.selection == ("input",)
    click(canvas, (250, 150))
    assert session.selection == ()
    assert session.undo_stack.count() == 0


def test_moving_snaps_and_leaves_the_run_alone(canvas):
    session = show(canvas)
    learn(session)
    drag(canvas, (90, -90), (330, 20))
    drag(canvas, "input", (213, 102))
    assert session.board.positions == {
        "data": (0, 0),
        "input": (210, 100),
        "synapse": (380, 100),
        "output": (510, 0),
    }
    assert link(canvas, "input -> synapse").points == [(264, 100), (326, 100)]
    drag(canvas, "input", (210, 7))
    assert session.board.positions["input"] == (210, 0)
    session.settle()
    assert (session.undo_stack.count(), session.frame.sample) == (2, 300)


def test_escape_or_an_undo_calls_a_drag_off(canvas):
    session, end = show(canvas), pixel(canvas, (170, 150))
    hold(canvas.viewport(), pixel(canvas, "input"), end)
    press("Esc")
    QTest.mouseRelease(canvas.viewport(), LEFT, NO_KEYS, end)
    assert (canvas.diagram.blocks["input"].centre, session.undo_stack.count()) == ((170, 0), 0)
    key = drag_from_palette(canvas.parts, canvas, "Axon", (0, 130))
    hold(canvas.viewport(), pixel(canvas, key), end)
    session.undo_stack.undo()
    QTest.mouseRelease(canvas.viewport(), LEFT, NO_KEYS, end)
    assert session.board == network()


def test_undoing_a_deletion_brings_back_wires_and_weights(canvas):
    session = show(canvas)
    learned = learn(session)
    choose(right_click(canvas, "synapse"), "Delete")
    assert wires(canvas) == {"data -> input"}
    session.undo_stack.undo()
    assert wires(canvas) == CHAIN
    np.testing.assert_array_equal(weights(session), learned)


def test_any_signal_is_probed_from_the_right_button(canvas):
    show(canvas, supervised())
    before = wires(canvas)
    forward = link(canvas, "full -> output")
    assert forward.error_points
    assert not link(canvas, "input -> full").error_points
    choose(right_click(canvas, forward.middle()), "Bar chart")
    choose(right_click(canvas, (forward.middle()[0], forward.error_points[0][1])), "Scope")
    choose(right_click(canvas, port(canvas, "full.weights", outgoing=True)), "Hinton diagram")
    choose(right_click(canvas, "full"), "Probe", "step size", "Number display")
    assert wires(canvas) - before == {
        "full -> bar",
        "full.error -> scope2",
        "full.weights -> hinton",
        "full.step_size -> number",
    }
    assert not canvas.session.board.analysis().problems


def test_double_clicks_inspect_a_block_or_search_on_empty_canvas(canvas, qtbot):
    session = show(canvas)
    with qtbot.waitSignal(canvas.inspect_requested) as request:
        double_click(canvas, "synapse")
    assert request.args == ["synapse"]
    double_click(canvas, (200, 150))
    enter("delay")
    assert session.board.positions["delay"] == (200, 150)


def test_a_frame_carries_its_blocks_and_is_resized_by_its_corner(canvas):
    board = network()
    board.notes = (Note("First layer", (-70, -80), (310, 140)),)
    session = show(canvas, board)
    drag(canvas, (0, -70), (0, 30))
    placed = session.board.positions
    assert (placed["data"], placed["input"], placed["synapse"]) == ((0, 100), (170, 100), (340, 0))
    drag(canvas, (235, 155), (275, 185))
    assert session.board.notes == (Note("First layer", (-70, 20), (350, 170)),)


def test_a_note_is_written_rewritten_and_moved(canvas):
    session = show(canvas)
    drag_from_palette(canvas.parts, canvas, "Note", (100, 120))
    enter("Watch w")
    assert (session.board.notes, session.undo_stack.count()) == ((Note("Watch w", (50, 100)),), 1)
    double_click(canvas, (70, 110))
    enter("Watch y")
    drag(canvas, (70, 110), (120, 130))
    assert session.board.notes == (Note("Watch y", (100, 120)),)


def turn_wheel(canvas, at, angle, pixels=(0, 0), phase=Qt.ScrollPhase.NoScrollPhase):
    where, buttons = QPointF(at), Qt.MouseButton.NoButton
    event = QWheelEvent(
        where, where, QPoint(*pixels), QPoint(*angle), buttons, NO_KEYS, phase, False
    )
    QApplication.sendEvent(canvas.viewport(), event)


def test_the_wheel_and_a_pinch_zoom_about_the_pointer(canvas):
    show(canvas)
    at = pixel(canvas, "data")
    turn_wheel(canvas, at, (0, 120))
    assert canvas.zoom == pytest.approx(1.2)
    kind, where = Qt.NativeGestureType.ZoomNativeGesture, QPointF(at)
    device = QPointingDevice.primaryPointingDevice()
    pinch = QNativeGestureEvent(kind, device, 2, where, where, where, 0.5, QPointF())
    QApplication.sendEvent(canvas.viewport(), pinch)
    assert canvas.zoom > 1.7
    assert (pixel(canvas, "data") - at).manhattanLength() <= 2


def test_two_fingers_and_the_middle_button_pan(canvas):
    show(canvas)
    at = pixel(canvas, "data")
    turn_wheel(canvas, at, (60, 120), (30, 60), Qt.ScrollPhase.ScrollUpdate)
    assert (pixel(canvas, "data") - at, canvas.zoom) == (QPoint(30, 60), 1)
    drag(canvas, at, at - QPoint(30, 60), Qt.MouseButton.MiddleButton)
    assert pixel(canvas, "data") == at


def drop(canvas, place, *, path=None, text=""):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path)]) if path else content.setText(text)
    details = (QPointF(pixel(canvas, place)), Qt.DropAction.CopyAction, content, LEFT, NO_KEYS)
    entering = QDragEnterEvent(details[0].toPoint(), *details[1:])  # Qt 6.11 takes no QPointF
    for event in (entering, QDropEvent(*details)):
        QApplication.sendEvent(canvas.viewport(), event)


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")
def test_dropped_files_and_cells_go_where_they_belong(canvas, monkeypatch, tmp_path):
    show(canvas)
    calls, table, board = [], tmp_path / "mes données.csv", tmp_path / "a.breadboard"
    monkeypatch.setattr(importing, "import_file", lambda *given: calls.append(given[2:]))
    monkeypatch.setattr(importing, "import_cells", lambda *given: calls.append(given[2:]))
    canvas.board_dropped.connect(calls.append)
    drop(canvas, (100, 150), path=table)
    drop(canvas, "data", path=table)
    drop(canvas, (100, 150), text="1\t2\n3\t4")
    drop(canvas, (100, 150), path=board)
    assert calls == [
        (table, (100, 150), None),
        (table, (0, 0), "data"),
        ("1\t2\n3\t4", (100, 150)),
        board,
    ]

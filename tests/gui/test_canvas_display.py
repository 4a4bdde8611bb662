import itertools
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QApplication

import hebbench
import hebbench_breadboards
from boards import network
from canvas_boards import learn, show
from gestures import link, pixel
from hebbench.gui import theme
from hebbench.gui.canvas import diagram_svg
from hebbench.gui.canvas.catalogue import entries
from hebbench.gui.canvas.diagram import Diagram
from hebbench.gui.canvas.icons import block_icon
from hebbench.gui.canvas.starters import oja, supervised
from hebbench.gui.canvas.wiring import ends_of
from hebbench.gui.session import Spotlight
from hebbench.model import layout
from hebbench.model.reading import board_from_text
from hebbench.model.sections import Note
from hebbench_components import component_types
from hebbench_components.core import Stage


def test_a_board_stays_fitted_until_the_user_zooms(canvas, session):
    session.open(oja())
    canvas.window().resize(600, 300)
    QApplication.processEvents()
    assert canvas.zoom < 0.7
    assert canvas.visible_rect().contains(canvas.diagram.extent())
    canvas.zoom_by(2)
    chosen = canvas.zoom
    canvas.window().resize(900, 400)
    QApplication.processEvents()
    assert canvas.zoom == chosen
    session.open(oja())
    assert canvas.visible_rect().contains(canvas.diagram.extent())


def assert_nothing_is_hidden(diagram):
    title = diagram.board.title
    cards = [block.card.translated(block.pos()) for block in diagram.blocks.values()]
    assert not any(a.intersects(b) for a, b in itertools.combinations(cards, 2)), title
    cards = [card.adjusted(2, 2, -2, -2) for card in cards]
    for wire, item in diagram.links.items():
        for a, b in itertools.pairwise(item.points):
            stretch = QRectF(QPointF(*a), QPointF(*b)).normalized().adjusted(-1, -1, 1, 1)
            assert not any(map(stretch.intersects, cards)), (title, wire)


def test_a_vast_board_opens_on_a_corner_that_can_be_read(canvas, session):
    board = network()
    board.positions = {key: (0, 3000 * place) for place, key in enumerate(board.components)}
    session.open(board)
    assert canvas.zoom == 0.5
    assert canvas.visible_rect().contains(canvas.diagram.blocks["data"].extent())


def test_no_lesson_hides_a_block_or_a_wire_behind_a_block(session):
    for id in hebbench_breadboards.paths():
        diagram = Diagram()
        diagram.show(hebbench.example(id), theme.LIGHT)
        assert_nothing_is_hidden(diagram)


def test_a_mesh_shows_the_signs_and_sizes_of_its_weights(canvas):
    session = show(canvas, network(weights=[[2.0, -1.0]]))
    session.settle()
    assert canvas.diagram.blocks["synapse"].face.shown == (1.0, -0.5)
    learned = learn(session, 2000)
    shown = canvas.diagram.blocks["synapse"].face.shown
    np.testing.assert_allclose(shown, learned[0] / abs(learned).max(), atol=1 / 32)


def test_a_hidden_canvas_catches_up_when_it_is_shown(canvas):
    session = show(canvas, network(weights=[[2.0, -1.0]]))
    session.settle()
    canvas.hide()
    learn(session, 2000)
    assert canvas.diagram.blocks["synapse"].face.shown == (1.0, -0.5)
    canvas.show()
    assert canvas.diagram.blocks["synapse"].face.shown != (1.0, -0.5)


def test_a_diverged_synapse_is_marked_until_the_reset(canvas):
    session = show(canvas, network("HebbianSynapse", step_size=1.0))
    learn(session, 5000)
    assert [key for key, b in canvas.diagram.blocks.items() if b.look.diverged] == ["synapse"]
    assert "Oja's rule" in plain_tip(canvas, "synapse")
    assert not canvas.grab().isNull()
    session.reset()
    session.settle()
    assert not canvas.diagram.blocks["synapse"].look.diverged


def test_a_probes_chip_and_wire_have_its_tiles_colour_in_either_theme(canvas):
    session = show(canvas, oja())
    for choice in ("dark", "light"):
        theme.apply(choice)
        colour = theme.probe_colour(session.board, "scope")
        assert canvas.diagram.blocks["scope"].look.colour == colour
        assert link(canvas, "oja.weights -> scope").style.probe_colour == colour


def test_the_spotlight_puts_values_on_the_wires_that_it_has_passed(canvas):
    board = network(source="Patterns", source_settings={"patterns": [[3, -2]]}, weights=[[1, 1]])
    session = show(canvas, board)
    learn(session, 1)
    session.light(Spotlight("data", Stage.FORWARD))
    assert [readout.lines for readout in canvas.live.readouts] == [["3", "−2"]]
    session.light(Spotlight("synapse", Stage.FORWARD))
    assert [readout.lines for readout in canvas.live.readouts][-1] == ["1"]
    assert [key for key, b in canvas.diagram.blocks.items() if b.look.lit] == ["synapse"]
    session.light(None)
    assert not canvas.live.readouts
    assert not canvas.diagram.blocks["synapse"].look.lit


def test_the_backward_pass_shows_the_errors(canvas):
    session = show(canvas, supervised())
    session.step(1)
    session.settle()
    session.light(Spotlight("criterion", Stage.BACKWARD))
    moment = session.frame.moment
    error = (moment.read("data.desired") - moment.read("output"))[0]
    shown = canvas.live.readouts[-1].lines[0].replace("−", "-")
    assert float(shown) == pytest.approx(error, rel=0.01)


def plain_tip(canvas, place):
    tip = canvas.tips.at(canvas.mapToScene(pixel(canvas, place)), 6)
    return QTextDocumentFragment.fromHtml(tip).toPlainText()


def test_a_tooltip_explains_the_block_and_keeps_its_label_as_text(canvas):
    board = network()
    board.labels["synapse"] = "<b>x</b>"
    session = show(canvas, board)
    assert "<b>x</b>: Oja" in plain_tip(canvas, "synapse")
    assert board["synapse"].summary() in plain_tip(canvas, "synapse")
    assert "2 values" in plain_tip(canvas, link(canvas, "data -> input").middle())
    canvas.tips.prepare_block(canvas.diagram.blocks["synapse"])
    session.settle()
    assert "<img" in canvas.tips.at(QPointF(340, 0), 6)


def test_the_svg_is_on_white_and_keeps_labels_as_text(session):
    board = oja()
    board.labels["oja"] = "<b>x</b>"
    theme.apply("dark")
    drawing = diagram_svg(board)
    assert {"<b>x</b>", "data", "Oja"} <= {w.strip() for w in ElementTree.XML(drawing).itertext()}
    assert theme.DARK.surface not in drawing


def test_every_entry_has_a_picture_help_and_a_block(canvas):
    board = hebbench.Breadboard()
    for name, entry in entries().items():
        assert not block_icon(name).pixmap(52, 32).isNull()
        assert (
            entry.help in QTextDocumentFragment.fromHtml(canvas.tips.of_entry(name)).toPlainText()
        )
    for name in component_types():
        board.add(name.lower(), name)
    canvas.session.open(board)
    canvas.grab()
    assert canvas.diagram.blocks.keys() == board.components.keys()


def test_a_block_of_unknown_type_is_drawn_with_its_wires(canvas):
    text = 'format = 1\nwires = ["data -> odd.left"]\n'
    text += '[components.data]\ntype = "Cloud"\n[components.odd]\ntype = "Oddity"'
    show(canvas, board_from_text(text))
    assert "Oddity" in plain_tip(canvas, "odd")
    assert link(canvas, "data -> odd.left").points


def test_values_appear_on_wires_as_they_come_into_view(canvas, qtbot):
    session = show(canvas, network())
    learn(session, 1)
    canvas.pan_by(QPoint(5000, 0))
    session.light(Spotlight("output", Stage.FORWARD))
    assert not canvas.live.readouts
    canvas.zoom_to_fit()
    qtbot.waitUntil(lambda: len(canvas.live.readouts) == 3)


def test_a_wire_loses_its_error_line_with_the_criterion(canvas):
    session = show(canvas, supervised())
    wire = link(canvas, "full -> output")
    parts = len(wire.childItems())
    with session.edit("Remove") as board:
        board.remove("criterion", "scope")
    assert not wire.error_points
    assert len(wire.childItems()) == parts - 2
    session.undo_stack.undo()
    assert len(wire.childItems()) == parts


def test_every_wire_of_a_wide_fan_joins_its_ports_and_passes_behind_no_block(session):
    board = hebbench.Breadboard()
    board.add("data", "Cloud")
    for n in range(40):
        board.connect("data", board.add(f"s{n}", "OjaSynapse"), board.add(f"y{n}", "Axon", size=1))
    board.positions = {key: (x + 0.1, y - 0.7) for key, (x, y) in layout.tidy(board).items()}
    diagram = Diagram()
    diagram.show(board, theme.LIGHT)
    assert_nothing_is_hidden(diagram)
    for wire, item in diagram.links.items():
        ports = [diagram.blocks[end.key].anchor(end).point for end in ends_of(wire)]
        np.testing.assert_allclose([item.points[0], item.points[-1]], ports, atol=1e-9)


@pytest.mark.parametrize("change", ["advice", "place", "note"])
def test_nothing_stale_is_left_if_a_paint_comes_right_after_an_edit(canvas, qtbot, change):
    board = hebbench.Breadboard(notes=(Note("Many words " * 9, (200, 0)),))
    board.add("data", "FileSource")
    board.positions["data"] = (0, 0)
    canvas.session.open(board)
    canvas.session.settle()
    qtbot.wait(50)
    block, (note,) = canvas.diagram.blocks["data"], canvas.diagram.notes
    match change:
        case "advice":
            block.restyle(problem="")
        case "place":
            block.move_to((60, 0))
        case "note":
            note.represent(Note("Few", (200, 0)))
    corner = canvas.mapFromScene((note if change == "note" else block).pos())
    canvas.viewport().repaint(corner.x(), corner.y(), 9, 9)
    qtbot.wait(50)
    shown = canvas.screen().grabWindow(canvas.window().winId()).toImage()
    canvas.viewport().repaint()
    assert shown == canvas.screen().grabWindow(canvas.window().winId()).toImage()

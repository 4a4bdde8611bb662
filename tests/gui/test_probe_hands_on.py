"""Dragging, typing and painting on probes, and what the readouts say."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

import hebbench
from boards import network
from hebbench.engine.painting import Painting, painted_value
from hebbench.gui import theme
from hebbench.gui.session import Weight
from probing import at, choose, coloured, drag, drawn, pixels, probed, shown


def weights(session):
    return session.frame.moment.read("synapse.weights")


@pytest.fixture
def scatter(qtbot, session):
    board = probed(network(weights=[[0.3, -0.6]]), "ScatterPlot", "synapse.weights")
    grid = shown(qtbot, session, board, 600)
    return grid, grid.tiles["probe"]


def test_the_scatter_plot_is_true_to_scale(session, scatter):
    _, tile = scatter
    origin = at(tile, 0, 0)
    assert at(tile, 1, 0).x() - origin.x() == pytest.approx(origin.y() - at(tile, 0, 1).y())
    middle = at(tile, *weights(session)[0] / 2).toPoint()
    assert coloured(pixels(tile.display.grab().toImage()), theme.LIGHT.series[1])[
        middle.y(), middle.x()
    ]
    places = tile.view.scene.clouds[0].points.places
    data = hebbench.Simulation(session.board).trace("input", 1, 501)
    assert np.array_equal(np.sort(places, axis=0), np.sort(data, axis=0))


def test_each_switch_changes_the_picture(session, scatter):
    grid, tile = scatter
    plain = drawn(session, grid)
    for switch in tile.view.switches:
        choose(tile.switch_menu(), switch.title)
        assert (drawn(session, grid) != plain).any(axis=-1).sum() > 20, switch.title
        assert not tile.view.note
        choose(tile.switch_menu(), switch.title)
    assert np.array_equal(drawn(session, grid), plain)
    assert session.frame.sample == 600 and not session.frame.edits


def test_update_arrows_add_up_to_the_change(session, scatter):
    grid, tile = scatter
    choose(tile.switch_menu(), "This Update's Terms")
    drawn(session, grid)
    start, terms = tile.view.scene.update
    assert len(terms) == 2
    assert start + sum(step for _, step in terms) == pytest.approx(weights(session)[0])


def test_dragging_the_tip_sets_the_weights_in_one_undo(session, scatter):
    grid, tile = scatter
    before = weights(session)
    drag(tile, at(tile, *before[0]), at(tile, 0, 1), at(tile, -1.5, 0.5))
    drawn(session, grid)
    assert weights(session)[0] == pytest.approx([-1.5, 0.5]) and session.frame.sample == 600
    session.undo_stack.undo()
    session.settle()
    assert np.array_equal(weights(session), before)


def test_the_cloud_turns_and_stretches_while_it_runs(qtbot, session, scatter):
    _, tile = scatter
    session.run()
    drag(tile, at(tile, 2**0.5, 2**0.5), at(tile, 0.5, 1.5), at(tile, 0, 1))
    qtbot.waitUntil(lambda: session.up_to_date)
    assert session.frame.running
    assert session.value("data.angle") == 90 and list(session.value("data.axes")) == [0.5, 0.3]


def test_a_click_on_the_trail_goes_there_and_a_branch_leaves_a_ghost(session, scatter):
    grid, tile = scatter
    path = hebbench.Simulation(session.board).trace("synapse.weights[0]", 0, 601)
    drag(tile, at(tile, *path[120]))
    session.settle()
    assert session.frame.sample == 120
    session.set("synapse.step_size", 0.05)
    drawn(session, grid)
    assert np.array_equal(tile.view.scene.arrows[0].ghost, path)


def test_the_principal_plane_beyond_two_dimensions(qtbot, session):
    board = network("SangerSynapse", 2, source_settings={"axes": [0.3, 1, 2, *[0.1] * 8]})
    probed(board, "ScatterPlot", "synapse.weights", plane="principal")
    grid = shown(qtbot, session, board, 3000)
    view = grid.tiles["probe"].view
    places = view.scene.clouds[0].points.places
    values = hebbench.Simulation(board).value("eigenvalues(synapse)")
    assert places.T @ places / 500 == pytest.approx(np.diag(values[:2]))
    ends = [arrow.trail.places[-1] for arrow in view.scene.arrows]
    assert np.abs(ends) == pytest.approx(np.eye(2), abs=0.25)
    session.update({"probe.plane": "coordinates", "probe.horizontal": 3, "probe.vertical": 1})
    drawn(session, grid)
    assert np.array_equal(view.scene.arrows[1].trail.places[-1], weights(session)[1, [2, 0]])
    assert view.scene.labels == ("x₃", "x₁")


@pytest.mark.parametrize("source", ["Letters", "Digits"])
def test_a_click_in_a_hinton_diagram_picks_the_weight(qtbot, session, source):
    board = probed(network(outputs=3, source=source), "Hinton", "synapse.weights")
    tile = shown(qtbot, session, board, 5).tiles["probe"]
    assert bool(tile.view.layout.fold) == (source == "Digits")
    row, column = np.unravel_index(np.abs(weights(session)).argmax(), weights(session).shape)
    middle = tile.view.layout.box((row, column), (row, column)).center()
    sign = theme.LIGHT.positive if weights(session)[row, column] > 0 else theme.LIGHT.negative
    assert coloured(pixels(tile.display.grab().toImage()), sign)[int(middle.y()), int(middle.x())]
    drag(tile, middle)
    assert session.picked == Weight("synapse", row, column)
    qtbot.keyClick(tile.display, Qt.Key.Key_PageUp)
    assert session.picked == Weight("synapse", 0, column)


def test_a_huge_hinton_diagram_loses_no_large_weight(qtbot, session):
    start = np.full((300, 2304), 0.01)
    start[123, 1777] = -1
    board = network(outputs=300, source="Faces", frozen=True, weights=start)
    tile = shown(qtbot, session, probed(board, "Hinton", "synapse.weights")).tiles["probe"]
    spot = tile.view.layout.box((123, 1777), (123, 1777)).center().toPoint()
    orange = coloured(pixels(tile.display.grab().toImage()), theme.LIGHT.negative)
    assert orange[spot.y() - 2 : spot.y() + 3, spot.x() - 2 : spot.x() + 3].any()


def test_weights_are_typed_over_and_zeroed(qtbot, session):
    board = probed(network(outputs=3), "MatrixEditor", "synapse.weights")
    grid = shown(qtbot, session, board, 40)
    tile, expected = grid.tiles["probe"], weights(session).copy()

    def type_in(text, key=Qt.Key.Key_Return):
        qtbot.keyClicks(tile.display, text[0])
        qtbot.keyClicks(tile.view.field, text[1:])
        qtbot.keyClick(tile.view.field, key)
        session.settle()

    drag(tile, tile.view.page.box((2, 1)).center())
    type_in("-0,25")
    expected[2, 1] = -0.25
    type_in("99", Qt.Key.Key_Escape)
    for bad in ("1.2.3", "1/0"):
        with qtbot.waitSignal(session.told):
            type_in(bad)
    assert np.array_equal(weights(session), expected) and session.frame.sample == 40
    drag(tile, tile.view.page.box((0, 0)).center(), tile.view.page.box((1, 0)).center())
    for key in (Qt.Key.Key_Delete, Qt.Key.Key_Right, Qt.Key.Key_Delete):
        qtbot.keyClick(tile.display, key)
    session.settle()
    expected[:2, 0] = expected[1, 1] = 0
    assert np.array_equal(weights(session), expected)


def test_painting_shows_the_networks_answer_and_leaves_the_run_alone(qtbot, session):
    settings = {"subset": "ten", "normalize": "center"}
    board = network("SangerSynapse", 4, source="Digits", source_settings=settings)
    probed(board, "ImageViewer", expression="seen = input", add_mean=True)
    probed(board, "BarChart", "output", key="bars")
    grid = shown(qtbot, session, board, 200)
    tile, bars = grid.tiles["probe"], grid.tiles["bars"].view
    before, moment = tile.view.pictures[0].pixels.copy(), session.frame.moment
    box = tile.view.boxes[0]
    drag(tile, box.topLeft() + QPointF(3, 3), box.topRight() + QPointF(-3, 3))
    drawn(session, grid)
    before[0] = 1.0
    assert tile.view.pictures[0].pixels == pytest.approx(before)
    painted = before.ravel() - moment.read("data.mean")
    assert bars.bars[0][1] == pytest.approx(weights(session) @ painted)
    assert session.frame.moment is moment and not session.undo_stack.count()
    session.step()
    session.settle()
    assert np.array_equal(bars.bars[0][1], hebbench.Simulation(board).trace("output", 201, 202)[0])


def test_the_confusion_matrix_counts_as_numpy_does(qtbot, session):
    board = network(outputs=10, source="Digits", frozen=True)
    view = (
        shown(qtbot, session, probed(board, "ConfusionMatrix", "output", window=300), 450)
        .tiles["probe"]
        .view
    )
    simulation, expected = hebbench.Simulation(board), np.zeros((10, 10))
    true, said = (
        simulation.trace(name, 151, 451).argmax(axis=1) for name in ("data.desired", "output")
    )
    np.add.at(expected, (true, said), 1)
    assert np.array_equal(view.counts, expected) and view.total == 300


def test_the_number_display_reads_digits_classes_and_numbers(qtbot, session):
    board = network(outputs=8, source="DigitCodes", frozen=True, start="zero")
    probed(board, "NumberDisplay", "output", "data.desired -> probe.desired", format="digits")
    probed(
        board,
        "NumberDisplay",
        key="odd",
        expression="[1, 1, 1, 1, 0, 0.5, 0.6, 1]",
        format="digits",
    )
    probed(board, "NumberDisplay", key="top", expression="[0, 5, 2]", format="class")
    probed(board, "NumberDisplay", key="plain", expressions=["pi", "-1e-320", "1 / 0"], decimals=2)
    views = [tile.view for tile in shown(qtbot, session, board, 2).tiles.values()]
    texts = [[reading.text for reading in view.readings] for view in views]
    assert texts == [["00"], ["?3"], ["2"], ["3.14", "−1e−320", "∞"]]
    assert views[0].readings[0].wanted == "18"


def test_many_points_are_shaded_where_they_lie(qtbot, session):
    board = network(source_settings={"points": 0, "axes": [1, 0.05]})
    probed(board, "ScatterPlot", "input", window=50_000, current=False)
    tile = shown(qtbot, session, board, 50_000).tiles["probe"]
    blue = coloured(pixels(tile.display.grab().toImage()), theme.LIGHT.series[0], 110)
    on, off = at(tile, 0.6, 0.6).toPoint(), at(tile, 0.6, -0.6).toPoint()
    assert blue[on.y(), on.x()] and not blue[off.y(), off.x()]


@pytest.mark.parametrize("key", ["gone", "input"])
def test_a_painting_for_another_board_is_refused(key):
    simulation = hebbench.Simulation(hebbench.example("6.5"))
    with pytest.raises(hebbench.BoardError, match="changed"):
        painted_value(simulation, "output", Painting(key, np.zeros(64).tobytes()))

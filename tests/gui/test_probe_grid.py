"""The pane of tiles, extreme values, and what is taken away."""

import csv
import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtWidgets import QFileDialog, QLabel, QToolButton

import hebbench
from boards import network
from hebbench.gui import theme
from hebbench.gui.probes import saving
from hebbench.gui.probes.axes import Scale
from hebbench.gui.probes.ground import Ground
from hebbench.gui.probes.plotting import Chart, Line
from hebbench.gui.probes.sheet import Sheet
from probing import choose, coloured, drawn, pixels, probed, shown

KINDS = [
    "Scope",
    "ScatterPlot",
    "MatrixViewer",
    "MatrixEditor",
    "Hinton",
    "ImageViewer",
    "BarChart",
    "NumberDisplay",
    "ConfusionMatrix",
]


def every_probe(board, *signals, **settings):
    for kind in KINDS:
        own = {"targets": "[1, 0]"} if kind == "ConfusionMatrix" else {}
        probed(board, kind, *signals, key=kind.lower(), **settings, **own)
    return board


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8, 12])
def test_tiles_fill_the_pane_without_overlapping(qtbot, session, count):
    board = network()
    for k in range(count):
        probed(board, KINDS[k % 8], "synapse.weights", key=f"p{k}")
    grid = shown(qtbot, session, board, 5)
    boxes = [tile.geometry() for tile in grid.tiles.values()]
    assert grid.keys == [f"p{k}" for k in range(count)]
    assert all(QRect(0, 0, 830, 390).contains(box) for box in boxes)
    assert not any(a.intersects(b) for a, b in itertools.combinations(boxes, 2))
    assert sum(box.width() * box.height() for box in boxes) > 0.75 * 830 * 390
    for tile in grid.tiles.values():
        is_readout = tile.view.appetite <= 0.5
        assert tile.width() > 130 and tile.height() > (70 if is_readout else 100)


def test_span_gives_a_tile_more_room(qtbot, session):
    board = probed(probed(network(), "Hinton", "output", span=2), "Hinton", "output", key="other")
    wide, narrow = (t.width() * t.height() for t in shown(qtbot, session, board).tiles.values())
    assert wide > 1.2 * narrow


def test_what_is_missing_is_said(qtbot, session):
    grid = shown(qtbot, session, network())
    assert (
        "Right-click a wire" in grid.findChild(QLabel).text() and grid.findChild(QLabel).isVisible()
    )
    with session.edit("Add") as board:
        board.add("probe", "Scope")
    view = grid.tiles["probe"].view
    assert view.message.startswith("Wire a signal")
    session.set("probe.expression", "norm(nobody)")
    session.settle()
    assert "nothing is called 'nobody'" in view.message
    with session.edit("Break") as board:
        board.disconnect("data", "input")
    session.settle()
    assert view.message.startswith("Finish input first")


@pytest.mark.parametrize(
    "signal", ["output", "synapse.weights", "synapse.step_size", "synapse.error"]
)
def test_each_probe_takes_any_signal(qtbot, session, signal):
    board = network("FullSynapse", outputs=2)
    board.add("criterion", "L2Criterion")
    board.connect("output -> criterion")
    board.connect("data -> criterion.desired")
    grid = shown(qtbot, session, every_probe(board, signal), 30)
    assert {key for key, tile in grid.tiles.items() if tile.view.message} <= {"confusionmatrix"}
    value = hebbench.Simulation(board).trace(signal, 30, 31)
    assert np.array_equal(grid.tiles["hinton"].view.matrix.ravel(), value.ravel())
    assert all(list(t.view.numbers().rows) for t in grid.tiles.values() if not t.view.message)


@pytest.mark.parametrize(
    "expression",
    [
        "input * 1e300",
        "input * 1e-320",
        "sign(input) * 1.79e308",
        "input / 0",
        "0 * input / 0",
        "0 * input",
        "0 * input + 1e308",
        "input / (sample % 3)",
    ],
)
@pytest.mark.filterwarnings("error")
def test_extreme_values_leave_every_probe_alive(qtbot, session, expression):
    board = every_probe(network(), expression=expression)
    probed(board, "Scope", key="log", expression=expression, log=True, smoothing=3)
    probed(
        board, "ScatterPlot", "synapse.weights", key="both", expression=expression, projections=True
    )
    grid = shown(qtbot, session, board, 3000)
    assert [tile.view.message for tile in grid.tiles.values()] == [""] * 11
    truth = hebbench.Simulation(board).trace(expression, 3000, 3001)
    assert np.array_equal(grid.tiles["matrixviewer"].view.matrix, truth, equal_nan=True)


@pytest.mark.parametrize(
    "ends",
    [
        (0, 1e300),
        (-1.79e308, 1.79e308),
        (0, 1e-320),
        (0, 5e-324),
        (1e308, 1e308),
        (0, 0),
        (1, 1 + 1e-7),
    ],
)
@pytest.mark.parametrize("log", [False, True])
def test_a_scale_gives_true_places_and_distinct_labels(ends, log):
    scale = Scale(ends, log=log, margin=0.05)
    scale.end = 100.0
    labels = [label for _, label in scale.ticks(5)]
    assert 2 <= len(labels) == len(set(labels)) <= 12
    if ends[1]:
        assert 0 < scale.at(ends[1]) < 100
        assert scale.value(scale.at(ends[1])) == pytest.approx(ends[1], rel=1e-3, abs=0)


@pytest.mark.filterwarnings("error")
def test_probes_outlive_a_divergence_with_all_overlays_on(qtbot, session):
    board = network("HebbianSynapse", step_size=0.5)
    overlays = [
        "projections",
        "eigenvectors",
        "unit_circle",
        "contours",
        "flow",
        "averaged_path",
        "update_arrows",
    ]
    probed(board, "ScatterPlot", "synapse.weights", **dict.fromkeys(overlays, True))
    probed(board, "Scope", "synapse.weights", key="scope", theory="modes")
    grid = shown(qtbot, session, board, 10**5)
    assert session.frame.diverged
    tile = grid.tiles["probe"]
    assert np.abs(tile.view.scene.arrows[0].vector).max() > 1e300
    picture = pixels(tile.display.grab().toImage())
    assert coloured(picture, theme.LIGHT.series[1]).sum() > 100  # the arrow
    assert coloured(picture, theme.LIGHT.series[0], 90).sum() > 100  # the data, magnified


def test_enlarge_and_own_window(qtbot, session):
    grid = shown(
        qtbot, session, probed(probed(network(), "Scope", "output"), "Hinton", "output", key="h")
    )
    tile, other = grid.tiles.values()
    qtbot.mouseClick(tile.findChild(QToolButton, "enlarge"), Qt.MouseButton.LeftButton)
    assert tile.width() > 810 and tile.height() > 370 and not other.isVisible()
    qtbot.keyClick(tile.display, Qt.Key.Key_Escape)
    assert other.isVisible()
    choose(tile.menu(), "Open in Its Own Window")
    session.seek(25)
    session.settle()
    assert tile.window() is not grid and other.width() > 810
    assert tile.view.traces[0].envelope.stop == 26
    tile.window().close()
    assert tile.window() is grid and tile.isVisible()
    grid.toggle_window("probe")
    with session.edit("Delete") as board:
        board.remove("probe")
    assert grid.keys == ["h"] and not grid.windows


def test_a_new_probe_ends_an_enlargement(qtbot, session):
    grid = shown(qtbot, session, probed(network(), "Scope", "output"))
    grid.toggle_enlarged("probe")
    with session.edit("Add") as board:
        probed(board, "Hinton", "output", key="new")
    assert all(tile.isVisible() for tile in grid.tiles.values())
    assert grid.tiles["probe"].findChild(QToolButton, "enlarge").toolTip() == "Enlarge"


def test_a_tile_among_many_is_made_when_it_is_seen_or_asked_for(qtbot, session):
    board = network()
    for k in range(90):
        probed(board, "NumberDisplay", key=f"p{k}", expression=f"sample + {k}")
    grid = shown(qtbot, session, board, 7)
    sight = grid.viewport().rect()
    assert all(tile.geometry().intersects(sight) for tile in grid.tiles.values())
    assert max(tile.geometry().bottom() for tile in grid.tiles.values()) > sight.bottom() - 10
    grid.tiles["p0"].display.clearFocus()
    session.select(["p80"])
    session.commands["enlarge_probe"].trigger()
    session.settle()
    assert [key for key, tile in grid.tiles.items() if tile.isVisible()] == ["p80"]
    assert grid.tiles["p80"].view.readings[0].value == 87
    session.commands["enlarge_probe"].trigger()
    with session.edit("Delete") as board:
        for k in range(87):
            board.remove(f"p{k}")
    session.settle()
    assert [key for key, tile in grid.tiles.items() if tile.isVisible()] == ["p87", "p88", "p89"]


def test_tiles_scrolled_out_of_sight_rest_and_catch_up(qtbot, session):
    board = network()
    for k in range(40):
        probed(board, "NumberDisplay", key=f"p{k}", expression=f"sample + {k}")
    grid = shown(qtbot, session, board, 7)
    assert len(session.frame.answers) < 30
    grid.verticalScrollBar().setValue(10_000)
    session.settle()
    assert grid.tiles["p39"].view.readings[0].value == 46
    assert len(session.frame.answers) < 30


@pytest.mark.parametrize("ratio", [1, 1.25, 1.5, 2])
def test_a_kept_ground_is_what_drawing_afresh_gives(qtbot, session, ratio):
    board = probed(network(), "ScatterPlot", "synapse.weights", unit_circle=True, points=False)
    probed(board, "Scope", "synapse.weights", key="scope")
    probed(board, "MatrixViewer", "synapse.weights", key="table")
    grid = shown(qtbot, session, board)

    def painted(view, ground):
        image = QImage(QSize(400, 300) * ratio, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.translate(7, 5)
            view.paint(
                Sheet(painter, theme.LIGHT, live=True, ground=ground), QRectF(3, 1, 380, 280)
            )
        return pixels(image).astype(int)

    grounds = {key: Ground() for key in grid.keys}
    for sample in (50, 51, 900):
        session.seek(sample)
        session.settle()
        for key, tile in grid.tiles.items():
            differences = abs(painted(tile.view, grounds[key]) - painted(tile.view, None))
            assert differences.max() <= 8, (key, sample)


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_stamped_dots_fall_where_drawn_ones_do(qapp, ratio):
    x, y = (side.ravel() for side in np.meshgrid(*[np.arange(10.3, 200, 15.1)] * 2))
    inks = []
    for live in (True, False):
        image = QImage(QSize(210, 210) * ratio, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            Sheet(painter, theme.LIGHT, live=live).dots(x, y, "#000000", 4.5)
        inks.append(255 - pixels(image)[..., 0].astype(float))
    assert inks[0].sum() == pytest.approx(inks[1].sum(), rel=0.05)
    for places in np.indices(inks[0].shape):
        stamped, drawn_one = (np.average(places, weights=ink) for ink in inks)
        assert stamped == pytest.approx(drawn_one, abs=0.3)


@pytest.mark.parametrize("count", [1, 9])
def test_bands_cover_their_own_ranges_however_many_there_are(qapp, count):
    x = np.arange(1000.0)
    line = Line(x, 0 * x, "#000000", low=0 * x, high=x / 1000)
    image = QImage(400, 300, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        chart = Chart([line] * count, samples=(0, 1000))
        axes = chart.draw(Sheet(painter, theme.LIGHT), QRectF(image.rect()))
    for sample, value, layers in [(730, 0.67, count), (730, 0.77, 0), (270, 0.33, 0)]:
        grey = pixels(image)[int(axes.y.at(value)), int(axes.x.at(sample)), 0]
        assert grey == pytest.approx(255 * 0.6**layers, abs=3)


def test_hidden_tiles_watch_nothing_but_still_give_figures(qtbot, session):
    grid = shown(qtbot, session, probed(network(), "Scope", "synapse.weights"))
    theme.apply("dark")
    grid.hide()
    session.seek(400)
    session.settle()
    assert not session.frame.answers
    session.commands["copy_probe"].trigger()
    session.settle()
    picture = pixels(QGuiApplication.clipboard().image())
    assert picture.shape == (800, 1120, 3) and (picture[0] == 255).all()
    assert coloured(picture, theme.LIGHT.series[1]).sum() > 500
    session.settle()
    assert not session.frame.answers


@pytest.fixture
def answer_dialog(monkeypatch):
    def answer(path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))

    return answer


def test_every_probe_exports(qtbot, session, tmp_path, answer_dialog):
    board = every_probe(network(), "input")
    board.labels["input"] = "=1+1"
    board.labels["scope"] = "<b>x</b>"
    grid = shown(qtbot, session, board, 50)
    for key, tile in grid.tiles.items():
        for kind in ("PNG", "SVG", "CSV"):
            answer_dialog(tmp_path / key)
            choose(tile.menu(), f"Save as {kind}…")
        session.settle()
        assert QImage(str(tmp_path / f"{key}.png")).width() == 1680
        assert tile.title in "".join(
            ElementTree.parse(tmp_path / f"{key}.svg").getroot().itertext()
        )
        assert (tmp_path / f"{key}.csv").stat().st_size
    header, *rows = csv.reader((tmp_path / "scope.csv").read_text("utf-8-sig").splitlines())
    assert header == ["sample", "'=1+1₁", "'=1+1₂"]
    assert np.array_equal(
        np.array(rows, float)[:, 1:], hebbench.Simulation(board).trace("input", 1, 51)
    )
    choose(grid.tiles["hinton"].menu(), "Copy Picture")
    session.settle()
    assert QGuiApplication.clipboard().image().width() == 1120
    choose(grid.tiles["hinton"].menu(), "Copy Numbers")
    session.settle()
    assert QGuiApplication.clipboard().text().split()[2:] == rows[-1][1:]


def table_in(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, encoding="utf-8-sig")


def test_an_export_waits_for_the_whole_past_even_while_running(qtbot, session, tmp_path):
    grid = shown(qtbot, session, network(), 3_000_000)
    grid.hide()
    with session.edit("Probe") as board:
        probed(board, "Scope", "synapse.weights")
    session.run()
    with qtbot.waitSignal(session.told, timeout=60_000):
        saving.save(grid.tiles["probe"].view, tmp_path / "all.csv")
    assert table_in(tmp_path / "all.csv")[-1, 0] >= 3_000_000


def test_an_export_keeps_the_zoom_and_says_what_it_leaves_out(qtbot, session, tmp_path):
    board = probed(network(source_settings={"axes": [1.0] * 70}), "Scope", "input")
    tile = shown(qtbot, session, board, 100).tiles["probe"]
    qtbot.keyClicks(tile.display, "++")
    with qtbot.waitSignal(session.told) as told:
        saving.save(tile.view, tmp_path / "part.csv")
    assert told.args == ["Saved part.csv. The first 64 of 70 values."]
    assert table_in(tmp_path / "part.csv")[:, 0].tolist() == list(range(75, 101))


@pytest.mark.parametrize("ending", ["cancelled", "probe deleted", "another board"])
def test_an_export_that_cannot_finish_writes_nothing(qtbot, session, tmp_path, ending):
    grid = shown(qtbot, session, probed(network(), "Scope", "output"), 50)
    grid.hide()
    started, failures = [], []
    session.exporting.connect(lambda doing, task: started.append(task))
    saving.save(grid.tiles["probe"].view, tmp_path / "never.png")
    started[0].failed.connect(failures.append)
    if ending == "cancelled":
        started[0].cancel()
    elif ending == "probe deleted":
        with session.edit("Delete") as board:
            board.remove("probe")
    else:
        session.open(probed(network(), "Scope", "input"))
    session.settle()
    assert not list(tmp_path.glob("*.png")) and not session.frame.answers
    assert ["not exported" in words for words in failures] == [True] * (ending != "cancelled")


def test_weights_are_saved_exactly(qtbot, session, tmp_path, answer_dialog):
    grid = shown(qtbot, session, network(outputs=2), 77)
    for name in ("w.npy", "w.csv"):
        answer_dialog(tmp_path / name)
        session.commands["export_weights"].trigger()
    drawn(session, grid)
    weights = session.frame.moment.read("synapse.weights")
    assert np.array_equal(np.load(tmp_path / "w.npy"), weights)
    assert np.array_equal(
        np.loadtxt(tmp_path / "w.csv", delimiter=",", skiprows=1, encoding="utf-8-sig"), weights
    )
    answer_dialog(tmp_path / "no folder" / "w.npy")
    session.exporting.connect(lambda doing, task: task.failed.connect(session.told))
    with qtbot.waitSignal(session.told) as warning:
        session.commands["export_weights"].trigger()
    assert "w.npy" in warning.args[0]

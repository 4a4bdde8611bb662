import csv
import threading
from xml.etree import ElementTree

import numpy as np
import pytest
import shiboken6
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

import hebbench
from hebbench.gui.experiments import ExperimentsPanel
from hebbench.gui.experiments.heat_map import HeatMap
from hebbench.model.sections import Experiment, Racer
from oja_boards import oja_board, oja_by_numpy

LEFT = Qt.MouseButton.LeftButton
LENGTH = "norm(oja.weights)"


@pytest.fixture
def panel(session, qtbot):
    panel = ExperimentsPanel(session)
    qtbot.addWidget(panel)
    panel.resize(830, 390)
    panel.show()
    return panel


@pytest.fixture
def study(session, panel):
    """Open a board, if one is given, and return its study once that is finished and drawn."""

    def finished(board=None, *experiments):
        if board is not None:
            board.experiments = experiments or board.experiments
            session.open(board)
        session.settle()
        panel.grab()
        return panel.results and panel.results.study

    return finished


def with_probes(board):
    board.add("plane", "ScatterPlot")
    board.add("length", "Scope", theory="norm")
    board.connect("oja.weights -> plane")
    board.connect("oja.weights -> length")
    return board


def pixel(axes, x, y):
    return QPoint(round(axes.x.at(x)), round(axes.y.at(y)))


def weights(session):
    session.settle()
    return session.frame.moment.read("oja.weights")


def retype(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def steps(*values, **more):
    return Experiment("sweep", **{"vary": {"oja.step_size": values}, "measure": LENGTH} | more)


@pytest.mark.parametrize("kind", ["ensemble", "sweep", "race"])
def test_one_click_makes_an_experiment_that_is_saved_with_the_board(
    kind, panel, study, session, qtbot, tmp_path
):
    assert study(with_probes(oja_board())) is None
    qtbot.mouseClick(panel.desk.welcome.buttons[kind], LEFT)
    done, _, total = study().outcomes
    assert done == total > 20 and not panel.desk.welcome.isVisible()
    session.board.save(tmp_path / "mine.breadboard")
    assert hebbench.load(tmp_path / "mine.breadboard").experiments == (study().experiment,)
    session.undo_stack.undo()
    assert study() is None and panel.desk.welcome.isVisible()


def test_nothing_runs_until_the_tab_is_shown(panel, study):
    panel.hide()
    assert study(oja_board(), steps(0.01, 0.1)) is None and not panel.laboratory.attempts
    panel.show()
    assert study().outcomes == (2, 0, 2)


def test_a_click_on_a_tip_of_the_swarm_opens_that_very_run_undoably(panel, study, session, qtbot):
    board = with_probes(oja_board("Cloud", spread=1))
    ensemble = study(board, Experiment("ensemble", samples=500, seeds=12))
    panel.results.player.slider.setValue(10)
    view, tip = panel.results.view, ensemble.tips[7, 10, 0]
    with qtbot.waitSignal(panel.member_opened):
        qtbot.mouseClick(view, LEFT, pos=pixel(view.swarm_axes, *tip))
    assert weights(session)[0].tolist() == tip.tolist()
    assert (session.board.seed, session.frame.sample) == (8, 20)
    panel.start()
    assert study().ensembles[0].member(0).seed == 1
    session.undo_stack.undo()
    assert session.board == board


def test_the_swarm_plays_to_its_end_beside_the_averaged_path_and_stops(panel, study, qtbot):
    board = with_probes(oja_board("Cloud", step_size=0.002))
    ensemble = study(board, Experiment("ensemble", samples=5000, seeds=12))
    assert np.abs(ensemble.plane.paths[0] - ensemble.tips[0]).max() < 0.15
    assert {np.sign(path[-1, 0, 0]) for path in ensemble.plane.paths} == {-1, 1}
    player, view = panel.results.player, panel.results.view
    qtbot.mouseClick(player.button, LEFT)
    assert view.time == 0
    player.slider.setValue(player.slider.maximum() - 2)
    qtbot.waitUntil(lambda: not player.button.isChecked())
    assert ensemble.times[view.time] == 5000


def test_a_click_on_a_racers_curve_opens_its_rule(panel, study, session, qtbot):
    racers = (Racer("Oja"), Racer("Hebb", {"oja.type": "HebbianSynapse"}))
    race = study(oja_board(), Experiment("race", samples=500, measure=LENGTH, racers=racers))
    view, length = panel.results.view, race.ensembles[1].curves[0][0, 240, 0]
    qtbot.mouseClick(view, LEFT, pos=pixel(view.plot_axes[0], 480, length))
    assert np.linalg.norm(weights(session)) == pytest.approx(length, rel=1e-12)
    assert session.board["oja"].type_name == "HebbianSynapse"


def test_a_sweeps_dots_are_runs_and_its_crosses_diverge(panel, study, session, qtbot):
    sweep = study(oja_board(weights=[[0.3, -0.1]]), steps(9.0, 0.001, 0.1, samples=300))
    ends = [np.linalg.norm(oja_by_numpy([0.3, -0.1], step, 300)[-1]) for step in (0.001, 0.1)]
    np.testing.assert_allclose(sweep.figures.ravel(), [*ends, np.nan])
    assert 0.1 < sweep.limits[0][0].value < 9 and "1 diverged" in panel.desk.status.text()
    view = panel.results.view
    qtbot.mouseClick(view, LEFT, pos=pixel(view.axes, 0.1, ends[1]))
    assert np.linalg.norm(weights(session)) == pytest.approx(ends[1])
    cross = QPoint(round(view.axes.x.at(9.0)), round(view.axes.area.top()) + 9)
    qtbot.mouseClick(view, LEFT, pos=cross)
    session.settle()
    assert session.board.get("oja.step_size") == 9 and session.frame.sample < 300
    session.choose_variant("")
    assert session.board.get("oja.step_size") == 0.01


def test_a_cell_of_a_heat_map_opens_by_mouse_and_by_keys(panel, study, session, qtbot):
    vary = {"oja.batch": (1, 2, 3, 4, 5), "oja.step_size": (0.01, 0.02, 0.04)}
    sweep = study(oja_board(), steps(vary=vary, seeds=3, samples=200))
    view = panel.results.view
    assert isinstance(view, HeatMap)
    qtbot.mouseClick(view, LEFT, pos=pixel(view.axes, 2, 3))
    assert np.linalg.norm(weights(session)) == pytest.approx(np.median(sweep.figures[2, 3]))
    assert [session.board.get(target) for target in vary] == [4, 0.04]
    view.point_at(None)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Up):
        qtbot.keyClick(view, key)
    assert "oja.step_size = 0.02, oja.batch = 2" in panel.desk.status.text()
    qtbot.keyClick(view, Qt.Key.Key_Return)
    assert [session.board.get(target) for target in vary] == [2, 0.02]


def test_cancel_keeps_what_is_finished_and_frees_the_cores(panel, session, qtbot):
    board, before = oja_board(), set(threading.enumerate())
    board.experiments = (steps(0.01, 0.02, samples=1_000_000, seeds=100_000),)
    session.open(board)
    qtbot.waitUntil(lambda: panel.desk.bar.progress.value() > 0, timeout=60_000)
    assert panel.desk.bar.run.text() == "Cancel"
    qtbot.mouseClick(panel.desk.bar.run, LEFT)
    session.settle()
    _, rows = panel.results.study.table()
    assert 0 < len(list(rows)) < 200_000 and panel.desk.status.text().startswith("Cancelled")
    qtbot.waitUntil(lambda: set(threading.enumerate()) <= before, timeout=30_000)


def test_a_quick_experiment_follows_the_board_and_a_slow_one_says_it_is_stale(
    panel, study, session, qtbot
):
    first = study(oja_board(), Experiment("ensemble", samples=100, seeds=3, measure=LENGTH))
    panel.laboratory.attempts[0].seconds = 0.1
    session.set("oja.step_size", 0.1)
    qtbot.waitUntil(lambda: study() is not first, timeout=30_000)
    second = study()
    assert second.ensembles[0].band().median[-1] > 2 * first.ensembles[0].band().median[-1]
    panel.laboratory.attempts[0].seconds = 60
    session.set("oja.step_size", 0.2)
    panel.choose(0)
    assert study() is second and "before the last change" in panel.desk.status.text()


def test_the_form_edits_a_sweep_and_explains_mistakes(panel, study, session, qtbot):
    study(oja_board(), steps(0.01, 0.02, 0.03, samples=50))
    qtbot.mouseClick(panel.desk.bar.settings, LEFT)
    form = panel.desk.form
    retype(qtbot, form.varied[0].last, "0.05")
    retype(qtbot, form.samples, "70")
    second = form.varied[1].parameter
    second.setCurrentText("data.order")
    second.activated.emit(second.currentIndex())
    vary = {"oja.step_size": (0.01, 0.03, 0.05), "data.order": ("sequential", "shuffled")}
    assert (panel.experiment.vary, panel.experiment.samples) == (vary, 70)
    retype(qtbot, form.varied[0].first, "lots")
    assert "'lots' is not a number" in panel.desk.status.text() and panel.experiment.vary == vary
    retype(qtbot, form.formula, "norm(ojo.weights)")
    qtbot.mouseClick(panel.desk.bar.run, LEFT)
    kept = study()
    assert kept is not None and "Did you mean 'oja'" in panel.desk.status.text()
    retype(qtbot, form.formula, "<b>size = oja.weights")
    qtbot.waitUntil(lambda: study() is not kept, timeout=30_000)
    assert study().label == "<b>size, largest entry" and study().outcomes == (6, 0, 6)


def test_racers_are_added_renamed_and_removed(panel, study, qtbot):
    study(oja_board(), Experiment("race", samples=50, measure=LENGTH, racers=(Racer("first"),)))
    panel.desk.bar.settings.click()
    racers = panel.desk.form.racers
    racers.menu.aboutToShow.emit()
    next(action for action in racers.menu.actions() if action.text() == "Hebb").trigger()
    racers.names.item(1).setText("plain")
    qtbot.waitUntil(lambda: panel.experiment.racers[1].label == "plain")
    qtbot.mouseClick(racers.remove, LEFT)
    (racer,) = panel.experiment.racers
    assert racer.set["oja.type"] == "HebbianSynapse" and not racers.remove.isEnabled()


def test_results_stay_with_their_experiment_when_another_is_removed(panel, study, qtbot):
    study(oja_board(), steps(0.01), steps(0.01, 0.02))
    qtbot.keyClick(panel.desk.bar.chooser, Qt.Key.Key_Down)
    second = study()
    panel.choose(0)
    qtbot.mouseClick(panel.desk.bar.remove, LEFT)
    assert study() is second and second.outcomes == (2, 0, 2)


def test_results_export_as_a_table_and_as_pictures(study, session, monkeypatch, tmp_path):
    board = oja_board(weights=[[0.3, -0.1]])
    study(board, Experiment("ensemble", samples=100, seeds=2, measure=f"size = {LENGTH}"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    for suffix in (".csv", ".png", ".svg"):
        session.commands[f"export_experiment{suffix}"].trigger()
    session.settle()
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        medians = [float(row["size, median"]) for row in csv.DictReader(file)]
    expected = np.linalg.norm(oja_by_numpy([0.3, -0.1], 0.01, 100), axis=1)
    np.testing.assert_allclose(medians, expected)
    assert QImage(str(tmp_path / "out.png")).width() > 800
    assert "size" in "".join(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())


@pytest.mark.parametrize(
    "experiment",
    [
        Experiment("ensemble", samples=400, seeds=5, set={"oja.step_size": 50}),
        Experiment("ensemble", samples=0, log=True),
        Experiment(
            "ensemble", samples=9000, set={"oja.type": "HebbianSynapse", "oja.step_size": 1}
        ),
        Experiment("ensemble", samples=50, seeds=3, set={"output.size": 9}),
        Experiment("ensemble", samples=50, measure="0 / 0"),
        steps(50.0, 60.0, log=True),
        steps(-0.1, 0, 0.1, measure="-1e308 * sign(oja.step_size)"),
        steps(vary={"oja.frozen": (False, True), "oja.limit": (0, 1, 2, 3, 4)}, measure="1"),
        steps(vary={"oja.step_size": (50.0,), "oja.batch": (1, 2, 3, 4, 5)}, log=True),
        steps(vary={"oja.weights": ([[1, 0]], [[0, 1]])}, measure=""),
    ],
)
def test_extreme_results_are_drawn_and_can_be_pointed_at(experiment, panel, study, qtbot):
    done, _, total = study(with_probes(oja_board()), experiment).outcomes
    view = panel.results.view
    for size in ((830, 390), (280, 150)):
        panel.resize(*size)
        panel.grab()
        qtbot.mouseMove(view, view.rect().center())
        qtbot.keyClick(view, Qt.Key.Key_Left)
        panel.grab()
    assert done == total and view.spot is not None


@pytest.mark.parametrize(
    ("experiment", "expected"),
    [
        (Experiment("sweep"), "one or two parameters"),
        (Experiment("race"), "needs racers"),
        (Experiment("ensemble", seeds=10**6), "at most"),
        (Experiment("ensemble", set={"gone.step_size": 1}), "no component 'gone'"),
        (steps(vary={"gone.step_size": (1,)}), "no component 'gone'"),
        (steps(vary={"oja.step_size": ()}), "from 1 to"),
        (steps(0.1, "fast"), "oja.step_size"),
    ],
)
def test_a_faulty_saved_experiment_says_why(experiment, expected, panel, study):
    assert study(oja_board(), experiment) is None and expected in panel.desk.message.text()
    panel.desk.bar.settings.click()
    assert panel.desk.form.isVisible()


def test_commands_go_to_the_panel_of_a_presentation_while_it_lasts(panel, study, session, qtbot):
    panel.hide()
    study(oja_board(), steps(0.01))
    second = ExperimentsPanel(session)
    second.show()
    with qtbot.waitSignal(second.wanted), qtbot.assertNotEmitted(panel.wanted):
        session.commands["run_experiment"].trigger()
    shiboken6.delete(second)
    session.commands["run_experiment"].trigger()
    session.set("oja.momentum", 0.1)
    assert study().outcomes == (1, 0, 1)


def test_a_hidden_tab_has_no_widgets_and_runs_nothing(panel, study, session):
    assert study(oja_board(), steps(0.01))
    panel.hide()
    assert study(oja_board(), steps(0.02)) is None and not panel.laboratory.attempts
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not panel.findChildren(QWidget)
    assert not session.commands["export_experiment.csv"].isEnabled()
    panel.show()
    assert study().axes[0].values == [0.02]


def test_a_mistake_after_a_slow_sweep_is_explained_at_once_and_loses_nothing(panel, study, qtbot):
    sweep = Experiment("sweep", samples=50, seeds=2, measure=LENGTH, vary={"oja.step_size": (0.1,)})
    first = study(oja_board(), sweep)
    panel.laboratory.attempts[0].seconds = 60.0
    panel.desk.bar.settings.setChecked(True)

    said = panel.desk.status.text

    def type_in(text):
        panel.desk.form.formula.setText(text)
        qtbot.keyClick(panel.desk.form.formula, Qt.Key.Key_Return)

    type_in("norm(oja.w")
    qtbot.waitUntil(lambda: "norm(oja.w" in said())
    qtbot.mouseClick(panel.desk.bar.run, LEFT)
    assert study() is first and "norm(oja.w" in said()
    type_in("max(oja.weights)")
    qtbot.waitUntil(lambda: "before the last change" in said())
    assert study() is first


def test_every_run_of_a_sweep_is_on_the_plot_or_marked_at_its_edge(panel, study):
    sweep = Experiment("sweep", samples=9, seeds=30, measure=LENGTH, vary={"oja.step_size": (0.1,)})
    grid, view = study(oja_board(), sweep), panel.results.view
    grid.figures[0, 0] = [*np.linspace(10, 30, 28), 40, 1e6]
    grid.summarise()
    panel.grab()
    axes = view.axes
    assert axes.area.contains(pixel(axes, 0.1, 40)) and axes.y.high < 100
    edge = QPointF(axes.x.at(0.1), axes.area.top() + 9)
    assert view.spot_at(edge).turn == 29


def test_a_sweep_says_which_samples_a_lessons_measure_reads(study):
    vary = {"oja.step_size": (0.1,)}
    grid = study(hebbench.example("6.5"), Experiment("sweep", samples=600, seeds=1, vary=vary))
    assert grid.caption == "measured on samples 501 to 600"
    assert "samples 501 to 600" in grid.table()[0][-1]


def test_a_band_on_its_way_to_infinity_does_not_flatten_a_sweep(panel, study):
    sweep = study(oja_board(), steps(0.01, 0.02, seeds=5))
    sweep.figures[1, 0, 0] = 1e60
    sweep.summarise()
    panel.grab()
    assert panel.results.view.axes.y.high < 2

"""The scope and the feeds behind it, against traces and plain numpy."""

import math

import numpy as np
import pytest

import hebbench
from boards import network
from hebbench.engine.feeds import History
from probing import at, choose, drag, drawn, pixels, probed, shown


def curves(view):
    return np.array([line.y for line in view.chart.lines if not (line.faint or line.dashed)]).T


@pytest.mark.parametrize("first", [0, 1, 700])
def test_history_keeps_each_bins_extremes_through_growth_and_edits(first):
    simulation = hebbench.Simulation(network())
    feed = History("input * output", first).feed()
    for samples in (0, 3, 1000, 1500, 7, 9001):
        simulation.run(samples)
        feed.answer(simulation, math.inf)
    simulation.seek(9000)
    simulation.set("synapse.step_size", 0.05)
    feed.forget_from(9000)
    simulation.run(1234)
    envelope, trace = feed.answer(simulation, math.inf), simulation.trace("input * output", first)
    bins = [trace[k : k + envelope.width] for k in range(0, len(trace), envelope.width)]
    assert envelope.width > 1 and envelope.samples[-1] == 10234
    assert np.array_equal(envelope.low, [part.min(axis=0) for part in bins])
    assert np.array_equal(envelope.high, [part.max(axis=0) for part in bins])
    assert np.array_equal(envelope.last, [part[-1] for part in bins])
    assert np.allclose(envelope.mean, [part.mean(axis=0) for part in bins])


def test_one_spike_in_many_samples_is_drawn(qtbot, session):
    board = probed(network(), "Scope", expression="7 * (sample == 123457)")
    tile = shown(qtbot, session, board, 300_000).tiles["probe"]
    picture, spike = pixels(tile.display.grab().toImage()).astype(int), at(tile, 123457, 6.5)
    around = picture[int(spike.y()), int(spike.x()) - 2 : int(spike.x()) + 3]
    assert (around[:, 2] - around[:, 0]).max() > 40


def test_a_probe_attached_later_shows_the_past_and_a_click_goes_there(qtbot, session):
    grid = shown(qtbot, session, network(), 500)
    with session.edit("Probe") as board:
        probed(board, "Scope", "synapse.weights")
    drawn(session, grid)
    tile = grid.tiles["probe"]
    truth = hebbench.Simulation(board).trace("synapse.weights[0]", 0, 501)
    assert np.array_equal(curves(tile.view), truth)
    drag(tile, at(tile, 400, truth.mean()), at(tile, 200, truth.mean()))
    drawn(session, grid)
    assert session.frame.sample == 200
    assert np.array_equal(curves(tile.view), truth[:201])

    session.set("synapse.step_size", 0.1)
    session.step(50)
    drawn(session, grid)
    assert np.array_equal(np.array([c.y for c in tile.view.chart.lines if c.faint]).T, truth)
    assert len(curves(tile.view)) == 251 and not np.allclose(curves(tile.view), truth[:251])


def test_window_smoothing_log_range_and_levels(qtbot, session):
    settings = {"window": 100, "smoothing": 10, "log": True, "range": [0.001, 10]}
    board = probed(network(), "Scope", "output", levels=["λ1 = eigenvalue(synapse, 1)"], **settings)
    view = shown(qtbot, session, board, 900).tiles["probe"].view
    simulation = hebbench.Simulation(board)
    sizes = np.abs(simulation.trace("output[0]", 0, 901))
    assert np.allclose(
        curves(view)[-100:, 0], [sizes[n - 9 : n + 1].mean() for n in range(801, 901)]
    )
    assert (view.axes.x.low, view.axes.x.high) == (800, 900)
    assert (view.axes.y.low, view.axes.y.high) == pytest.approx((-3, 1), abs=0.05)
    assert view.chart.levels[0][:2] == (simulation.value("eigenvalue(synapse, 1)"), "λ1")


def test_zooming_in_shows_single_samples(qtbot, session):
    board = probed(network(), "Scope", "output")
    grid = shown(qtbot, session, board, 20_000)
    tile = grid.tiles["probe"]
    qtbot.keyClicks(tile.display, "+++++")
    session.settle()
    first, last = tile.view.zoom
    assert last == 20_000 and last - first == 625
    assert np.array_equal(
        curves(tile.view), hebbench.Simulation(board).trace("output", first, 20_001)
    )
    choose(tile.menu(), "Zoom Out Fully")
    session.settle()
    assert tile.view.chart.samples == (0, 20_000)


def test_theory_agrees_with_numpy(qtbot, session):
    board = network("SangerSynapse", 2, source_settings={"axes": [2, 1, 0.5]})
    grid = shown(qtbot, session, probed(board, "Scope", "synapse.weights"), 600)
    tile, simulation = grid.tiles["probe"], hebbench.Simulation(board)
    x, w = simulation.trace("input", 1, 501), simulation.trace("synapse.weights", 600, 601)[0]
    values, vectors = np.linalg.eigh(x.T @ x / 500)
    values, vectors, lengths = values[::-1], vectors.T[::-1], np.linalg.norm(w, axis=1)
    cosines = np.abs((w * vectors[:2]).sum(axis=1)) / lengths
    expected = {
        "Angle to Each Eigenvector": (np.degrees(np.arccos(cosines)), []),
        "Length of the Weights": (lengths, [1]),
        "Output Variance against λ": (((x @ w.T) ** 2).mean(axis=0), values[:2]),
        "Lyapunov Function": ([((w[0] @ vectors[0]) ** 2 - 1) ** 2], [0]),
        "Reconstruction Error": ([((x - x @ w.T @ w) ** 2).sum(axis=1).mean()], values[2:]),
        "Modes θₖ": (np.abs(vectors @ w[0]), []),
    }
    for title, (now, levels) in expected.items():
        choose(tile.switch_menu(), title)
        drawn(session, grid)
        assert np.abs(curves(tile.view)[-1]) == pytest.approx(now), title
        assert [level.value for level in tile.view.chart.levels] == pytest.approx(levels), title
    averaged = [line.y[-1] for line in tile.view.chart.lines if line.dashed]
    assert np.abs(averaged) == pytest.approx([1, 0, 0], abs=0.01)


def test_where_theory_does_not_apply_it_says_so(qtbot, session):
    board = network(source_settings={"drift": 0.1})
    probed(board, "Scope", "synapse.weights", theory="angles")
    probed(board, "ScatterPlot", "synapse.weights", key="scatter", eigenvectors=True, flow=True)
    scope, scatter = (tile.view for tile in shown(qtbot, session, board, 50).tiles.values())
    assert "changes with time" in scope.message and "changes with time" in scatter.note
    assert scatter.scene.spectrum is None and scatter.scene.flow is None
    assert len(scatter.scene.clouds[0].points.places) == 50

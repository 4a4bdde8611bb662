import contextlib

import numpy as np
import pytest

import hebbench
from hebbench.experiments.ensembles import Ensemble, race
from hebbench.experiments.suggestions import suggested
from hebbench.model.sections import Experiment, Phase, Racer
from oja_boards import filled, oja_board, oja_by_numpy


@pytest.mark.parametrize("samples", [0, 7, 1000, 10_001])
def test_each_member_is_the_run_of_its_seed(samples):
    board = oja_board("Cloud")
    board.phases = (Phase(503, set={"oja.step_size": 0.05}),)
    for texts in (["oja.weights", "sample", "2"], ["oja.output - previous(oja.output)"]):
        ensemble = filled(Ensemble(board, texts, 3, samples))
        assert ensemble.times[0] == 0 and ensemble.times[-1] == samples
        board.seed = ensemble.member(2).seed
        for text, curves in zip(texts, ensemble.curves, strict=True):
            whole = hebbench.Simulation(board).trace(text, 0, samples + 1)
            np.testing.assert_array_equal(curves[2], whole.reshape(samples + 1, -1)[ensemble.times])


@pytest.mark.parametrize("step_size", [1e-4, 3.0])
def test_a_wide_signal_is_read_at_its_points_alone_until_it_overflows(step_size):
    board = oja_board("Cloud")
    board.set("output.size", 1000)
    board.set("oja.step_size", 1e-5)
    board.phases = (Phase(2503, set={"oja.step_size": step_size}),)
    text = "oja.weights[5, 1] + sample"
    ensemble = filled(Ensemble(board, [text], 1, 5001))
    alone, expected = hebbench.Simulation(board), np.full(len(ensemble.times), np.nan)
    with contextlib.suppress(hebbench.Diverged):
        for place, sample in enumerate(ensemble.times):
            alone.seek(sample)
            expected[place] = alone.value(text)
    np.testing.assert_array_equal(ensemble.curves[0][0, :, 0], expected)
    assert ensemble.diverged[0] == (step_size == 3) == np.isnan(expected[-1])


@pytest.mark.parametrize("span", [2, 700, 10**6])
def test_a_smoothed_curve_is_the_mean_of_the_latest_samples(span):
    board = oja_board("Cloud")
    texts = ["oja.weights", "output**2 * 0.99**sample"]
    ensemble = filled(Ensemble(board, texts, 1, 10_001, smoothing={1: span}))
    weights, powers = (hebbench.Simulation(board).trace(text, 0, 10_002) for text in texts)
    means = [powers[max(0, n + 1 - span) : n + 1].mean() for n in ensemble.times]
    np.testing.assert_allclose(ensemble.curves[1][0, :, 0], means, rtol=1e-10)
    np.testing.assert_array_equal(ensemble.curves[0][0], weights[ensemble.times, 0])


def test_the_band_is_numpys_percentiles_of_the_members_still_finite():
    ensemble = filled(Ensemble(oja_board("Cloud", step_size=0.33), ["oja.weights"], 60, 1000))
    assert 0 < ensemble.diverged.sum() < 60
    assert np.isnan(ensemble.curves[0][ensemble.diverged, -1]).all()
    expected = np.nanpercentile(ensemble.curves[0], [10, 50, 90], axis=0)
    np.testing.assert_allclose(ensemble.band(), expected, rtol=1e-9, atol=1e-12)


def test_the_swarm_splits_between_plus_and_minus_e1():
    ends = filled(Ensemble(oja_board("Cloud"), ["oja.weights"], 200, 2000)).curves[0][:, -1]
    along = ends @ np.sqrt([0.5, 0.5])
    assert (np.abs(along) > 0.95).all() and 70 < (along > 0).sum() < 130


def test_the_mean_follows_the_averaged_dynamics_more_closely_as_the_step_shrinks():
    start, duration = np.array([0.3, -0.1]), 6
    turn = np.array([[1, -1], [1, 1]]) / np.sqrt(2)
    powers = np.array([1.0, 0.09])

    def gap(step_size):
        board = oja_board("Cloud", weights=[start], step_size=step_size)
        board.set("data.points", 0)
        ensemble = filled(Ensemble(board, ["oja.weights"], 400, round(duration / step_size)))
        # Oja's averaged equation has this exact solution in the eigenvectors' coordinates.
        modes = turn.T @ start
        grown = modes * np.exp(powers * ensemble.times[:, None] * step_size)
        exact = grown / np.sqrt(1 + (grown**2 - modes**2).sum(axis=1, keepdims=True))
        return np.linalg.norm(ensemble.curves[0].mean(axis=0) - exact @ turn.T, axis=1).max()

    coarse, finer, finest = gap(0.1), gap(0.02), gap(0.002)
    assert coarse > 2 * finer > 4 * finest and finest < 0.01


def test_racers_share_their_samples_and_their_start():
    racers = (
        Racer("Oja"),
        Racer("Hebb", {"oja.type": "HebbianSynapse"}),
        Racer("their data", measure="data.output"),
    )
    experiment = Experiment("race", samples=100, seeds=2, measure="oja.weights", racers=racers)
    oja, hebb, data = (filled(each).curves[0][1] for each in race(oja_board("Cloud"), experiment))
    np.testing.assert_allclose(oja, oja_by_numpy(oja[0], 0.01, 100, data[1:]), atol=1e-12)
    w = oja[0]
    for x in data[1:]:
        w = w + 0.01 * (w @ x) * x
    np.testing.assert_allclose(hebb[-1], w, atol=1e-12)


def test_an_ensemble_too_large_to_keep_is_refused():
    with pytest.raises(hebbench.BoardError, match="at most"):
        Ensemble(oja_board(), ["oja.weights"], 10**6, 1000)


def test_a_default_ensemble_has_fewer_seeds_where_each_needs_its_own_theory():
    board = oja_board("Cloud")
    board.update({"data.points": 0, "data.axes": [2, 1, 0.5, 0.2]})
    board.add("scope", "Scope", theory="norm")
    board.connect("oja.weights -> scope")
    assert suggested(board, "ensemble").seeds == 200
    assert 20 <= suggested(board.updated({"scope.theory": "angles"}), "ensemble").seeds <= 50

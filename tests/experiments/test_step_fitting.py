import numpy as np
import pytest

import hebbench
from hebbench.experiments.step_fitting import fit_for, spread_of


@pytest.mark.parametrize("shape", [(200, 5), (20, 60)])
def test_the_spread_is_that_of_an_svd(shape):
    rows = np.random.default_rng(0).normal(size=shape)
    spread = spread_of(rows)
    directions, lengths, _ = np.linalg.svd(rows / spread.largest, full_matrices=False)
    np.testing.assert_allclose(spread.powers, lengths**2 / len(rows))
    np.testing.assert_allclose(abs(spread.scores), abs(directions * lengths), atol=1e-9)


@pytest.mark.parametrize("order", ["as drawn", "sorted", "shuffled"])
@pytest.mark.parametrize(("count", "width"), [(30, 2), (500, 4), (40_000, 6)])
def test_a_steady_step_brings_oja_to_rest_on_the_axis(order, count, width):
    random = np.random.default_rng(count)
    turn = np.linalg.qr(random.normal(size=(width, width)))[0]
    rows = 300 * (random.normal(size=(count, width)) * 0.6 ** np.arange(width)) @ turn
    rows = rows[np.argsort(rows[:, 0])] if order == "sorted" else rows
    fit = fit_for(rows, 1, in_order=order != "shuffled")
    board = hebbench.Breadboard()
    board.feed("data", rows, order="shuffled" if order == "shuffled" else "sequential")
    board.add("oja", "OjaSynapse", step_size=fit.steady)
    board.add("output", "Axon", size=1)
    board.connect("data", "oja", "output")
    run = hebbench.Simulation(board)
    run.run(round(2 * fit.first) + count)
    weights = run.trace("oja.weights", run.sample - count, run.sample)[:, 0]
    axis = np.linalg.eigh(rows.T @ rows)[1][:, -1]
    assert (abs(weights @ axis) / np.linalg.norm(weights, axis=1)).min() > np.cos(np.radians(2))


@pytest.mark.parametrize("size", [0.0, 1e200])
def test_no_step_fits_a_signal_that_cannot_be_squared(size):
    assert fit_for(np.full((5, 2), size), 1, in_order=True) is None

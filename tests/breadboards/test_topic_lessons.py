"""What the lessons beyond the numbered examples take as given, checked from outside."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hebbench

POWERS = np.array([4, 2, 1, 0.5, 0.25])
AXES = np.cos(np.pi * np.outer(np.arange(5), np.arange(5) + 0.5) / 5)
AXES /= np.linalg.norm(AXES, axis=1, keepdims=True)


@pytest.mark.parametrize("id", ["lecture-modes", "lecture-lyapunov"])
def test_the_lectures_lower_row_solves_the_averaged_equation_from_the_runs_start(id):
    lesson = hebbench.example(id)
    for variant in ("", *lesson.variants):
        board = lesson.in_variant(variant)
        sim = hebbench.Simulation(board)
        theta, eta = AXES @ sim["oja"].weights[0], board.get("oja.step_size")
        for _ in range(500):
            theta = theta + eta * (POWERS - POWERS @ theta**2) * theta
        sim.run(500)
        assert_allclose(sim["ode"].weights[0], theta, atol=1e-12, err_msg=variant)


def test_the_eigenfilter_has_the_eigenvalues_that_its_text_gives():
    sim = hebbench.Simulation(hebbench.example("eigenfilter"))
    taps = sim.trace("line", 16, 40_016)
    powers = np.linalg.eigvalsh(taps.T @ taps / len(taps))[::-1]
    assert_allclose(powers, [4.5, 4.5, *[0.5] * 14], rtol=0.05)


def test_the_whitening_race_gives_each_a_tenth_over_its_input_power():
    board = hebbench.example("whitening")
    assert board.get("slow.step_size") == pytest.approx(0.1 / POWERS.sum())
    assert board.get("fast.step_size") == pytest.approx(0.1 / len(POWERS))

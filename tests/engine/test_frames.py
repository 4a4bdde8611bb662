"""What makes frames quick must not change what they show."""

import math
import queue

import numpy as np
import pytest

import hebbench
from hebbench.engine.feeds import History, Recent
from hebbench.engine.machine import Machine
from hebbench.engine.runner import Runner
from hebbench_components.core.linear_algebra import spectrum_of

EXPRESSIONS = [
    "oja.weights",
    "output - previous(output)",
    "angle(oja.weights, eigenvector(oja, 1))",
]


def test_scans_of_a_recording_match_replay_and_play_nothing(monkeypatch):
    plain, taped = (hebbench.Simulation(hebbench.example("6.5")) for _ in range(2))
    expected = [plain.trace(expression, 11, 501) for expression in EXPRESSIONS]
    taped.run(10)
    taped.theory("oja")
    taped.record(EXPRESSIONS, 500, math.inf)
    monkeypatch.delattr(Machine, "play")
    for expression, values in zip(EXPRESSIONS, expected, strict=True):
        np.testing.assert_array_equal(taped.trace(expression, 11, 501), values)


def test_an_edit_drops_the_recording():
    plain, taped = (hebbench.Simulation(hebbench.example("6.5")) for _ in range(2))
    taped.record(["oja.weights"], 500, math.inf)
    for simulation in (plain, taped):
        simulation.run(100)
        simulation.set("oja.weights", [[1.0, -1.0]])
    np.testing.assert_array_equal(*(s.trace("oja.weights", 0, 400) for s in (plain, taped)))


def test_frames_flat_out_show_the_run_across_a_later_edit():
    board, frames = hebbench.example("6.5"), queue.SimpleQueue()
    whole, latest = History("oja.weights"), Recent("output", 300)
    runner = Runner(frames.put, frames.put)

    def run_to(sample):
        runner.submit(lambda: (setattr(runner, "pause_at", sample), runner.play()))
        while (frame := frames.get(timeout=60)).sample < sample or not frame.settled:
            pass
        return frame

    runner.submit(lambda: (runner.follower.open(board), runner.watch([whole, latest])))
    run_to(700)
    runner.submit(lambda: runner.simulation.set("oja.weights", [[1.0, -1.0]]))
    frame = run_to(2000)
    runner.close()

    plain = hebbench.Simulation(board)
    plain.run(700)
    plain.set("oja.weights", [[1.0, -1.0]])
    plain.run(1300)
    np.testing.assert_array_equal(frame.answers[whole].last, plain.trace("oja.weights")[:, 0])
    np.testing.assert_array_equal(frame.answers[latest].values, plain.trace("output", 1701))


def test_the_spectrum_of_a_few_wide_patterns_matches_eigh():
    rows = np.random.default_rng(0).normal(size=(3, 300))[[0, 1, 1, 2, 1, 0]]
    correlation, values, vectors = spectrum_of(rows)
    true_values, true_columns = np.linalg.eigh(rows.T @ rows / 6)
    assert np.allclose(correlation, rows.T @ rows / 6)
    assert values == pytest.approx(true_values[::-1], abs=1e-9)
    assert np.allclose(abs(vectors[:3] @ true_columns[:, :-4:-1]), np.eye(3))
    assert np.allclose(vectors @ vectors.T, np.eye(300))

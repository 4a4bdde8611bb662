"""What makes frames quick must not change what they show."""

import math
import queue
import threading

import numpy as np
import pytest

import hebbench
from boards import network
from hebbench.engine.bins import Bins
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


@pytest.mark.parametrize("seed", range(4))
def test_bins_filled_in_pieces_match_plain_numpy(seed):
    rng = np.random.default_rng(seed)
    values, bins = rng.normal(size=(20_000, 3)), Bins(0, (3,))
    while bins.count < len(values):
        piece = values[bins.count : bins.count + rng.choice([1, 7, 3000])]
        bins.take(piece, bins.count + len(piece))
        if rng.random() < 0.1:
            bins.keep(max(0, bins.count // bins.width - 3))
    envelope = bins.envelope()
    pieces = np.split(values, range(envelope.width, len(values), envelope.width))
    for name, statistic in {"low": np.min, "high": np.max, "mean": np.mean}.items():
        expected = [statistic(piece, axis=0) for piece in pieces]
        np.testing.assert_allclose(getattr(envelope, name), expected, atol=1e-14)
    np.testing.assert_array_equal(envelope.last, [piece[-1] for piece in pieces])


def test_an_expression_far_wider_than_its_signals_is_traced_in_parts():
    rows = np.random.default_rng(0).normal(size=(15_000, 2))
    board = network()
    board.feed("data", rows)
    simulation = hebbench.Simulation(board)
    simulation.run(3500)
    power = simulation.trace("previous(sample) + norm(data.rows @ synapse.weights.T)**2")
    weights = simulation.trace("synapse.weights")[:, 0]
    expected = np.einsum("ti,ij,tj->t", weights, rows.T @ rows, weights)
    np.testing.assert_allclose(power, expected + np.maximum(0, np.arange(3501) - 1))


def test_a_table_that_an_edit_resized_is_traced_on_either_side_but_not_across():
    simulation = hebbench.Simulation(network(source="Patterns"))
    simulation.run(5)
    simulation.set("data.patterns", np.ones((3, 2)))
    assert simulation.trace("data.rows", 0, 5).shape == (5, 2, 2)
    for request in (History("data.rows"), Recent("data.rows", 9)):
        with pytest.raises(hebbench.BoardError, match="changes its size"):
            request.feed().answer(simulation, math.inf)
    with pytest.raises(hebbench.BoardError, match="changes its size"):
        simulation.trace("data.rows")


def test_theory_follows_new_weights_upstream_on_each_branch():
    simulation = hebbench.Simulation(network(frozen=True, weights=[[1, 0]]))
    power = simulation.value("eigenvalue(output, 1)")
    simulation.run(10)
    for gain in (2, 3):
        simulation.set("synapse.weights", [[gain, 0]])
        assert simulation.value("eigenvalue(output, 1)") == pytest.approx(gain**2 * power)
    simulation.seek(9)
    assert simulation.value("eigenvalue(output, 1)") == power


def test_closing_does_not_wait_for_a_long_call_and_nothing_is_heard_of_it():
    heard, may_end = queue.SimpleQueue(), threading.Event()
    runner = Runner(heard.put, heard.put)
    call = runner.submit(lambda: may_end.wait(3) / 0)
    runner.close()
    assert not call.done()
    may_end.set()
    runner.close()
    assert isinstance(call.exception(timeout=60), ZeroDivisionError)
    assert heard.empty()

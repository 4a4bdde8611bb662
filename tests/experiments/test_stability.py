import numpy as np
import pytest

import hebbench
from boards import network
from hebbench.experiments.stability import step_limits
from hebbench.model.sections import Phase
from oja_boards import ROWS, oja_board, oja_by_numpy

SAFE = 2 / (ROWS**2).sum(axis=1).max()
BATCH = 2 / np.linalg.eigvalsh(ROWS.T @ ROWS / len(ROWS))[-1]


def limits(board, key="oja"):
    return step_limits(hebbench.Simulation(board), key)


def lms(**settings):
    data = {"patterns": ROWS, "targets": ROWS @ [[1.0], [-2.0]]}
    board = network("FullSynapse", 1, "Patterns", data, **settings)
    board.add("cost", "L2Criterion")
    board.connect("output -> cost")
    board.connect("data.desired -> cost.desired")
    return board


def test_lms_and_anti_hebb_have_limits_from_theory():
    cases = [
        (limits(lms(), "synapse"), 1),
        (limits(oja_board(rule="HebbianSynapse", step_size=-0.01)), -1),
    ]
    typed = network("FormulaSynapse", 1, "Patterns", {"patterns": ROWS})
    typed.set("synapse.rule", "-x * eta * y")
    for found, sign in [*cases, (limits(typed, "synapse"), 1)]:
        assert [mark.label for mark in found.marks] == ["safe", "batch limit"]
        assert [mark.value for mark in found.marks] == pytest.approx([sign * SAFE, sign * BATCH])
        assert not any(mark.measured for mark in found.marks)


@pytest.mark.parametrize("momentum", [0, 0.5])
def test_batch_learning_really_turns_at_the_batch_limit(momentum):
    edge = limits(lms(momentum=momentum), "synapse").marks[-1].value
    errors = []
    for share in (0.97, 1.03):
        sim = hebbench.Simulation(lms(momentum=momentum, batch=len(ROWS), step_size=share * edge))
        sim.run(300 * len(ROWS))
        errors.append(np.abs(sim["synapse"].weights - [1, -2]).max())
    assert errors[0] < 1e-3
    assert errors[1] > 1e3


def test_ojas_edge_is_measured_and_a_numpy_loop_agrees():
    sim = hebbench.Simulation(oja_board(weights=[[0.3, -0.1]]))
    sim.run(50)
    (edge,) = step_limits(sim, "oja").marks
    assert edge.measured
    assert "trial runs" in edge.help
    assert (sim.sample, sim.timeline.edits) == (50, [])
    with np.errstate(all="ignore"):
        assert np.abs(oja_by_numpy([0.3, -0.1], edge.value, 2000)).max() < 100
        assert not np.isfinite(oja_by_numpy([0.3, -0.1], 1.1 * edge.value, 2000)).all()


def test_a_later_phase_does_not_spoil_the_trials():
    board = oja_board()
    plain = limits(board).marks
    board.phases = (Phase(3, set={"oja.frozen": True}),)
    assert limits(board).marks == plain


def test_another_network_that_blows_up_does_not_move_the_edge():
    board = oja_board()
    alone = limits(board).marks
    board.add("hebb", "HebbianSynapse", step_size=0.5)
    board.add("end", "Axon", size=1)
    board.connect("input -> hebb -> end")
    assert limits(board).marks == alone


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "no stable step"),
        ({"limit": 1}, "limit on the weights"),
        ({"rule": "NormalizedHebbSynapse"}, "Normalising"),
    ],
)
def test_where_there_is_no_edge_it_says_so(settings, words):
    found = limits(oja_board(**{"rule": "HebbianSynapse"} | settings))
    assert not found.marks
    assert words in found.note


def test_steady_growth_is_not_taken_for_an_edge():
    board = network("FormulaSynapse").updated({"synapse.rule": "eta * (y * x - 0.1 * w)"})
    found = limits(board, "synapse")
    assert not found.marks
    assert "No stable step" in found.note


def test_a_frozen_synapse_is_refused_by_name():
    with pytest.raises(hebbench.BoardError, match="oja is frozen"):
        limits(oja_board(frozen=True))


def test_a_few_wide_patterns_have_the_batch_limit_of_their_correlation():
    rows = np.random.default_rng(0).normal(size=(5, 40))
    board = network("HebbianSynapse", 1, "Patterns", {"patterns": rows}, step_size=-0.01)
    strongest = np.linalg.eigvalsh(rows.T @ rows / len(rows))[-1]
    assert limits(board, "synapse").marks[-1].value == pytest.approx(-2 / strongest)

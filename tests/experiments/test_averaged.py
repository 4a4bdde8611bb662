import numpy as np
import pytest

import hebbench
from boards import network
from hebbench import BoardError, Simulation
from hebbench.experiments.averaged import averaged_path, averaging
from hebbench.model.sections import Phase

G5 = {"axes": np.sqrt([4, 2, 1, 0.5, 0.25]), "basis": "cosines", "angle": 0, "points": 0}
SHIFTED = {"axes": [1.0, 0.5, 0.3], "mean": [0.3, -0.2, 0.1], "points": 60}


def supervised(rule="FullSynapse", axon="Axon", **settings):
    board = hebbench.Breadboard()
    board.add("data", "Cloud", **SHIFTED)
    board.add("teacher", "FullSynapse", frozen=True, weights=[[1, 2, 3], [0, -1, 1]])
    board.add("target", "TanhAxon", size=2)
    board.add("synapse", rule, **settings)
    board.add("output", axon, size=2)
    board.connect("data -> teacher -> target")
    board.connect("data -> synapse -> output")
    if rule == "HebbianSynapse":
        board.connect("target -> synapse.desired")
    else:
        board.add("criterion", "L2Criterion")
        board.connect("output -> criterion")
        board.connect("target -> criterion.desired")
    return board


def shifted(rule, outputs=2, **settings):
    return network(rule, outputs, source_settings=SHIFTED, **settings)


def formula(rule, **settings):
    board = shifted("FormulaSynapse")
    board.update({f"synapse.{k}": v for k, v in {**settings, "rule": rule}.items()})
    return board


def euler(simulation, change, steps):
    rows = simulation.theory("synapse").rows
    path, correlation = [simulation["synapse"].weights], rows.T @ rows / len(rows)
    for n in range(steps):
        path.append(path[-1] + change(n, path[-1], correlation))
    return np.array(path)


def oja(w, r):
    return w @ r - w @ r @ w.T @ w


@pytest.mark.parametrize(
    "board",
    [
        shifted("HebbianSynapse"),
        shifted("HebbianSynapse", step_size=-0.02),
        shifted("OjaSynapse"),
        shifted("SangerSynapse"),
        shifted("ApexSynapse"),
        shifted("WhiteningSynapse", 3),
        shifted("LateralSynapse", 3, start="random", forgetting=True),
        formula("eta * x * tanh(y) - 0.01 * w"),
        formula("eta * x * y ** 3"),
        formula("eta * (x + y + 1)"),
        formula("eta"),
        supervised(),
        supervised("HebbianSynapse"),
        supervised("ArbitrarySynapse", connections=2),
    ],
)
def test_the_flow_is_what_the_engine_does_in_a_batch_of_one_epoch(board):
    simulation = Simulation(board.updated({"synapse.batch": 60}))
    start = simulation["synapse"].weights
    flow = averaging(simulation, "synapse").flow(start)
    simulation.run(60)
    moved = simulation["synapse"].weights - start
    np.testing.assert_allclose(flow * abs(board.get("synapse.step_size")), moved, atol=1e-14)


def test_the_flow_on_a_grid():
    simulation = Simulation(network())
    r = simulation.theory("synapse").spectrum.correlation
    grid = np.random.default_rng(0).normal(size=(7, 5, 1, 2))
    expected = [[oja(w, r) for w in row] for row in grid]
    np.testing.assert_allclose(averaging(simulation, "synapse").flow(grid), expected, atol=1e-12)


def test_running_averages_are_taken_as_settled():
    simulation = Simulation(formula("eta * (x - x_mean) * (y - y_mean)"))
    covariance = np.cov(simulation.theory("synapse").rows.T, bias=True)
    w = simulation["synapse"].weights
    np.testing.assert_allclose(averaging(simulation, "synapse").flow(w), w @ covariance)


def test_the_lectures_path_matches_eulers_method_and_the_run_stays_near():
    board = network(source_settings=G5, step_size=0.0005, weights=[[0.4, 0.1, -0.2, 0.1, 0.0]])
    simulation = Simulation(board)
    path = averaged_path(simulation, "synapse", 10_000).at(np.arange(10_001))
    assert simulation.sample == 0
    expected = euler(simulation, lambda n, w, r: 0.0005 * oja(w, r), 10_000)
    np.testing.assert_allclose(path, expected, atol=2e-3)
    assert np.abs(simulation.trace("synapse.weights", 0, 10_001) - path).max() < 0.2


def test_hebbs_path_is_the_matrix_exponential_until_it_is_out_of_sight():
    simulation = Simulation(network("HebbianSynapse"))
    _, values, vectors = simulation.theory("synapse").spectrum
    path = averaged_path(simulation, "synapse", 10**6)
    exact = simulation["synapse"].weights @ vectors.T * np.exp(0.01 * values * 777) @ vectors
    np.testing.assert_allclose(path.at(777), exact, rtol=1e-4)
    assert "without bound" in path.caveat
    assert np.isnan(path.at(10**6)).all()


@pytest.mark.parametrize("rule", ["OjaSynapse", "NormalizedHebbSynapse"])
def test_a_path_comes_to_rest_on_the_first_eigenvector_however_long(rule):
    simulation = Simulation(network(rule))
    path = averaged_path(simulation, "synapse", 10**12)
    first = simulation.theory("synapse").spectrum.vectors[0]
    assert (path.stop, path.caveat) == (10**12, "")
    np.testing.assert_allclose(np.abs(path.at([10**5, 10**12])[:, 0]), [abs(first)] * 2, atol=1e-8)


def test_the_path_follows_a_schedule_a_phase_and_edits():
    board = network(step_size=0.004)
    board.add("anneal", "Scheduler", final=0.1, length=500)
    board.connect("anneal -> synapse.step_size")
    board.phases = (Phase(600, set={"synapse.step_size": 0.002}),)
    simulation = Simulation(board)
    simulation.run(900)
    simulation.set("synapse.frozen", True)
    simulation.run(100)
    simulation.update({"synapse.frozen": False, "synapse.weights": [[0.0, 1.0]]})
    simulation.run(200)
    etas = simulation.trace("synapse.step_size")[1:]
    simulation.seek(0)

    def change(n, w, r):
        return [[0.0, 1.0]] - w if n == 999 else etas[n] * oja(w, r) * (not 900 <= n < 1000)

    path = averaged_path(simulation, "synapse").at(np.arange(1201))
    np.testing.assert_allclose(path, euler(simulation, change, 1200), atol=1e-3)


@pytest.mark.parametrize("settings", [{"momentum": 0.8}, {"batch": 3}, {"limit": 0.3}])
def test_the_run_hugs_the_path_when_steps_are_small(settings):
    simulation = Simulation(supervised(step_size=2e-4, **settings))
    path = averaged_path(simulation, "synapse", 20_000).at(np.arange(20_001))
    assert np.abs(path[-1] - path[0]).max() > 0.2
    assert np.abs(simulation.trace("synapse.weights", 0, 20_001) - path).max() < 0.02


@pytest.mark.parametrize(
    ("board", "reason"),
    [
        (network(frozen=True), "frozen"),
        (network(source_settings={"drift": 0.1}), "changes with time"),
        (supervised(axon="TanhAxon"), "through other parts"),
        (network("NormalizedHebbSynapse", limit=0.8), "both normalises and has a limit"),
        (formula("eta / (w - w)"), "no finite average"),
    ],
)
def test_where_theory_does_not_apply_it_says_why(board, reason):
    with pytest.raises(BoardError, match=reason):
        averaged_path(Simulation(board), "synapse", 100)

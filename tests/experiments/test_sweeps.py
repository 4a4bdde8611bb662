import multiprocessing
import threading
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest

import hebbench
from hebbench.engine import theory
from hebbench.experiments.batches import play_batch
from hebbench.experiments.plans import Plan, spaced
from hebbench.experiments.sweeps import Sweep
from hebbench.model.sections import Measure, Phase
from hebbench_components.core.linear_algebra import spectrum_of
from oja_boards import ROWS, oja_board, oja_by_numpy

VARY = {"oja.step_size": [0.01, 0.1, 9.0], "data.order": ["sequential", "shuffled"]}
MEASURES = {"angle": "angle(oja.weights, eigenvector(oja, 1))", "w": "oja.weights[0]"}


def test_rows_come_in_the_plans_order_and_pandas_takes_them():
    frame = pd.DataFrame(hebbench.sweep(oja_board(), VARY, seeds=2, samples=300))
    assert list(frame) == [*VARY, "seed", "diverged", "norm(oja.weights)"]
    assert list(frame["oja.step_size"]) == [0.01] * 4 + [0.1] * 4 + [9.0] * 4
    assert list(frame["seed"]) == [1, 2] * 6
    assert list(frame["diverged"]) == list(frame["norm(oja.weights)"].isna())
    assert list(frame["diverged"]) == [False] * 8 + [True] * 4


def test_any_row_can_be_made_again_alone():
    board = oja_board("Cloud")
    vary = {"oja.step_size": np.array([0.01, 0.1]), "data.axes": [[1, 0.3], [0.5, 1]]}
    for row in hebbench.sweep(board, vary, [7, -3], 400, measures=MEASURES):
        alone = board.updated({target: row[target] for target in vary})
        alone.seed = row["seed"]
        simulation = hebbench.Simulation(alone)
        simulation.run(400)
        assert row["w"] == simulation["oja"].weights[0].tolist()


def test_a_measure_over_a_range_matches_numpy_and_a_saved_run_is_ignored():
    board = oja_board(weights=[[0.3, -0.1]])
    board.measures["late"] = Measure("oja.weights[0, 1]", over=(100, 200), reduce="rms")
    simulation = hebbench.Simulation(board)
    simulation.run(77)
    board.run = simulation.saved_run()
    (row,) = hebbench.sweep(board, {"oja.step_size": [0.05]}, 1, 200, measures={"m": "2 * late"})
    late = oja_by_numpy([0.3, -0.1], 0.05, 200)[100:, 1]
    assert row["m"] == pytest.approx(2 * np.sqrt(np.mean(late**2)), rel=1e-12)
    with pytest.raises(hebbench.BoardError, match="up to sample 200"):
        hebbench.sweep(board, samples=150, measures={"m": "late"})


@pytest.fixture
def sweep_with_its_file_gone(tmp_path):
    """Workers can only succeed if the data travels with the jobs."""
    np.savetxt(tmp_path / "rows.csv", ROWS, delimiter=",")
    board = oja_board("FileSource")
    board.set("data.path", tmp_path / "rows.csv")
    board.analysis()
    (tmp_path / "rows.csv").unlink()
    return lambda **how: hebbench.sweep(board, VARY, 5, 1000, measures=MEASURES, **how)


def test_serial_threads_and_spawned_processes_agree(sweep_with_its_file_gone):
    serial = sweep_with_its_file_gone(threads=1)
    assert len({row["angle"] for row in serial}) > 10
    assert sweep_with_its_file_gone() == sweep_with_its_file_gone(threads=7) == serial
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert sweep_with_its_file_gone(executor=pool) == serial


def test_a_dask_cluster_agrees(sweep_with_its_file_gone, tmp_path):
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            local_directory=str(tmp_path),
        ) as cluster,
        Client(cluster) as client,
    ):
        rows = sweep_with_its_file_gone(executor=client.get_executor())
        with pytest.raises(hebbench.BoardError, match="get_executor"):
            sweep_with_its_file_gone(executor=client)
    assert rows == sweep_with_its_file_gone(threads=1)


def test_all_runs_see_the_same_data_though_its_file_changes(tmp_path):
    np.savetxt(tmp_path / "rows.csv", ROWS, delimiter=",")
    board = oja_board("FileSource", weights=[[0.3, -0.1]])
    board.set("data.path", tmp_path / "rows.csv")
    work = Sweep(Plan(board, {"oja.step_size": [0.01]}, 4, 100), {"w": "oja.weights[0]"})
    np.savetxt(tmp_path / "rows.csv", ROWS[:5], delimiter=",")
    found = [row["w"] for _, rows in work.batches() for row in rows]
    np.testing.assert_allclose(found, [oja_by_numpy([0.3, -0.1], 0.01, 100)[-1]] * 4)


def test_memory_does_not_grow_with_the_runs():
    board = oja_board()
    board.set("output.size", 500)

    def peak(seeds):
        tracemalloc.start()
        for _ in Sweep(Plan(board, None, seeds, 20)).batches(threads=1):
            pass
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(2)
    few, many = peak(200), peak(1600)
    one_runs_weights = 8 * 2 * 500
    assert (many - few) / 1400 < one_runs_weights / 20


def test_cancelling_ends_even_an_endless_run():
    def cancel():
        raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        list(Sweep(Plan(oja_board(), None, 100, 10**15)).batches(check=cancel))
    deadline = time.monotonic() + 30
    while set(threading.enumerate()) - before and time.monotonic() < deadline:
        time.sleep(0.01)
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"vary": {"oja.step_size": 0.1}}, "a list of values"),
        ({"vary": {"oja.step_size": []}}, "from 1 to"),
        ({"vary": {"oja.step_size": [0.1, float("nan")]}}, "finite"),
        ({"vary": {"oja.step": [0.1]}}, "Did you mean 'step_size'"),
        ({"vary": {"oja.type": ["Oja"]}}, "no type 'Oja'"),
        ({"vary": {"input.size": [2, 3]}}, "with input.size = 3"),
        ({"vary": {"oja.step_size": range(2000), "oja.limit": range(2000)}}, "4,000,000 runs"),
        ({"seeds": 0}, "seeds must be from 1"),
        ({"seeds": 2.5}, "whole number"),
        ({"samples": -1}, "samples must be from 0"),
        ({"measures": {"seed": "1"}}, "column is taken"),
        ({"measures": {"m": "__import__('os')"}}, "measure"),
        ({"measures": {"m": "norm(nobody.weights)"}, "samples": 10**15}, "nobody"),
        ({"executor": 4}, "Executor"),
    ],
)
def test_bad_input_is_refused(arguments, expected):
    with pytest.raises(hebbench.BoardError, match=expected):
        hebbench.sweep(oja_board(), **{"samples": 10} | arguments)


def test_spaced_values_are_short_and_keep_their_ends():
    assert spaced(0.1, 0.4, 4) == (0.1, 0.2, 0.3, 0.4)
    assert spaced(-0.001, -1, 4, log=True) == (-0.001, -0.01, -0.1, -1)
    assert spaced(1, 3, 9, whole=True) == (1, 2, 3)
    assert spaced(0.5, 2, 1) == (0.5,)
    np.testing.assert_allclose(spaced(1e-9, 1, 50, log=True), np.geomspace(1e-9, 1, 50), rtol=1e-3)


@pytest.mark.parametrize("lesson", [example.id for example in hebbench.examples()])
def test_every_seed_of_a_batch_has_the_bits_of_a_run_made_alone(lesson):
    board = hebbench.example(lesson)

    last = max((phase.at for phase in board.acting_phases), default=0)
    board.phases = tuple(Phase(10 * p.at // (last or 1), set=p.set) for p in board.acting_phases)

    def state(simulation):
        simulation.run(20)
        return simulation.now.values.tobytes()

    batch = play_batch(state, Plan(board, None, 2, 20), range(2))
    board.seed += 1
    assert batch[1] == state(hebbench.Simulation(board))


@pytest.mark.parametrize(
    ("source", "vary", "theories"),
    [
        ("Cloud", {"oja.step_size": [0.01, 0.02]}, 3),
        ("Cloud", {"data.angle": [10, 80]}, 6),
        ("Patterns", {"oja.step_size": [0.01, 0.02]}, 1),
        ("Patterns", {"data.normalize": ["none", "standardize"]}, 2),
    ],
)
def test_runs_share_theory_only_where_it_is_the_same(source, vary, theories, monkeypatch):
    board, text, made = oja_board(source), "correlation(oja)", []
    monkeypatch.setattr(theory, "spectrum_of", lambda rows: made.append(1) or spectrum_of(rows))
    plan = Plan(board, vary, 3, 10)
    rows = play_batch(lambda trial: trial.value(text), plan, range(6))
    assert len(made) == theories
    for index, row in enumerate(rows):
        settings, board.seed = plan.run(index)
        np.testing.assert_array_equal(row, hebbench.Simulation(board.updated(settings)).value(text))


def test_a_component_with_its_own_seed_keeps_it_beside_a_twin_that_has_none():
    board = oja_board("Cloud")
    board.add("twin", "Cloud", stream="data", seed=1)
    rows = play_batch(
        lambda trial: trial.run(5) or trial.value("norm(data - twin)"),
        Plan(board, None, 2, 5),
        range(2),
    )
    assert rows[0] == 0 and rows[1] > 0


@pytest.mark.parametrize("samples, first", [(300, 251), (3000, 2501), (30_000, 25_001)])
def test_a_measure_of_the_lessons_end_moves_with_the_runs_end(samples, first):
    board = hebbench.example("6.5")
    (row,) = hebbench.sweep(board, samples=samples, measures={"figure": "jitter"})
    angles = hebbench.Simulation(board).trace(board.measures["jitter"].value, first, samples + 1)
    assert row["figure"] == pytest.approx(np.sqrt(np.mean(angles**2)))
    assert board.measures["jitter"].over == (2501, 3000)


def test_other_measures_stay_and_a_range_keeps_to_its_phase():
    def span(lesson, name, samples):
        measure = Plan(hebbench.example(lesson), None, 1, samples).board.measures[name]
        return measure.over or measure.at

    assert span("rattle", "early", 60_000) == (301, 600)
    assert span("rattle", "rattle", 60_000) == (30_001, 60_000)
    assert span("6.6", "error", 500) == 500
    assert span("6.16", "noisy_out", 30_000) == (20_001, 30_000)
    with pytest.raises(hebbench.BoardError, match="reads up to sample 22,000"):
        hebbench.sweep(hebbench.example("6.16"), samples=100, measures={"e": "noisy_out"})

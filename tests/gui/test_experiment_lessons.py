"""The experiments that ship with the lessons show what the lessons' words say."""

import msgspec
import numpy as np
import pytest

import hebbench
from hebbench.experiments.suggestions import suggested
from hebbench.gui.experiments.grids import GridStudy
from hebbench.gui.experiments.studies import CurveStudy
from hebbench.gui.experiments.sweeps import limit_name


def finished(study):
    for _ in study.filling(lambda: None):
        pass
    study.summarise()
    return study


def study(lesson, title, seeds):
    board = hebbench.example(lesson)
    saved = next(each for each in board.experiments if each.title == title)
    kind = GridStudy if saved.kind == "sweep" else CurveStudy
    return finished(kind(board, msgspec.structs.replace(saved, seeds=seeds)))


def medians(race, first, last):
    within = (first <= race.times) & (race.times <= last)
    return [band.median[within].mean() for band in race.bands.values()]


def test_the_real_edge_is_a_tenth_of_the_batch_limit():
    sweep = study("stability-edge", "The real edge", 5)
    growth, sizes = sweep.band.median[:, 0], sweep.axes[0].places
    assert (growth[sizes < 0.175] < 0).all() and (growth[sizes > 0.185] > 0).all()
    rows = hebbench.Simulation(sweep.board).trace("data.output", 1, 2001)
    limits = {limit_name(limit): limit.value for limit in sweep.limits[0]}
    assert limits["2/λ₁"] == pytest.approx(-2 / np.linalg.eigvalsh(rows.T @ rows / 2000)[-1])


def test_batches_move_the_edge_to_the_limit():
    sweep = study("stability-edge", "Batches move the edge", 1)
    edges = [sweep.axes[0].places[row < 0].max() for row in sweep.band.median.T]
    assert edges == sorted(edges) and edges[0] < 0.19 and 1.5 < edges[-1] < 1.8


def test_on_the_edge_the_seed_decides():
    (band,) = study("stability-edge", "On the edge", 60).bands.values()
    assert band.low[-1] < -1 and band.high[-1] > 1


def test_annealing_is_as_quick_as_the_large_step_and_quieter_than_the_small():
    race = study("rattle", "Large, small and annealed", 30)
    large, small, annealed = medians(race, 200, 500)
    assert annealed < large < small / 4
    large, small, annealed = medians(race, 5000, 6000)
    assert 2 * annealed < 1.5 * small < large / 1.5


def test_the_rattle_is_what_the_formula_gives():
    sweep = study("rattle", "The best constant step", 5)
    steps, rattle = sweep.axes[0].places, sweep.band.median[:, 0]
    settled = (steps > 0.01) & (steps < 0.1)
    expected = np.degrees(np.sqrt(steps * 0.25 / (2 * 0.75)))
    np.testing.assert_allclose(rattle[settled], expected[settled], rtol=0.15)
    assert 0.001 < steps[rattle.argmin()] < 0.005


def test_too_hasty_a_schedule_never_arrives():
    angles = study("rattle", "How fast to cool", 1).band.median
    assert angles[:, 0].min() > 20 and angles.min() < 1


def test_the_swarm_splits():
    ends = study("rattle", "Five hundred starts", 100).tips[:, -1, 0] @ np.sqrt([0.5, 0.5])
    assert (ends > 0.9).sum() > 30 and (ends < -0.9).sum() > 30


def test_all_find_the_subspace_and_two_its_axes():
    race = study("pca-race", "To the subspace", 9)
    sanger, apex, auto = medians(race, 3000, 4000)
    assert sanger == pytest.approx(apex, rel=0.3) and auto > max(sanger, apex)
    sanger, apex, auto = medians(race, 14_000, 15_000)
    assert auto < min(sanger, apex) and max(sanger, apex) < 3
    race = study("pca-race", "To the axes", 9)
    sanger, apex, auto = medians(race, 2000, 4000)
    assert sanger < apex < auto
    sanger, apex, auto = medians(race, 14_000, 15_000)
    assert max(sanger, apex) < 5 and auto > 45


@pytest.mark.parametrize(("lesson", "measure"), [("6.5", "jitter"), ("rattle", "rattle")])
def test_a_new_sweep_varies_the_step_size_and_takes_the_lessons_measure(lesson, measure):
    sweep = suggested(hebbench.example(lesson), "sweep")
    assert (list(sweep.vary), sweep.measure) == (["oja.step_size"], measure)


def test_an_ensemble_smooths_what_its_scope_does():
    board = hebbench.example("6.7")
    ensemble = msgspec.structs.replace(suggested(board, "ensemble"), seeds=1)
    shares = [band.median[-1] for band in finished(CurveStudy(board, ensemble)).bands.values()]
    assert len(shares) == 2 and all(0.75 < share < 0.97 for share in shares)

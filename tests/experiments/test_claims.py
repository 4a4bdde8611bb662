import math

import numpy as np
import pytest

from hebbench.engine.simulation import Simulation
from hebbench.experiments.claims import Judge, check, due, validate
from hebbench.model.board import Breadboard
from hebbench.model.sections import Claim, Experiment, Lesson, Measure, Step, Variant
from hebbench_components.core import BoardError

ROWS = np.array([[1.0, 0.5], [-0.5, 1.0], [0.25, -0.75]])


@pytest.fixture
def board(tmp_path):
    np.savetxt(tmp_path / "rows.csv", ROWS, delimiter=",", header="a,b", comments="")
    board = Breadboard(folder=tmp_path, origin="mine.breadboard")
    board.add("data", "FileSource", path="rows.csv")
    board.add("input", "Axon")
    board.add("hebb", "HebbianSynapse", step_size=0.01, weights=[[0.3, -0.1]])
    board.add("output", "Axon", size=1)
    board.connect("data", "input", "hebb", "output")
    board.variants = {
        "slow": Variant(set={"hebb.step_size": 0.001}),
        "wild": Variant(set={"hebb.step_size": 50.0}),
    }
    return board


def path(samples, step=0.01):
    weights = [np.array([0.3, -0.1])]
    for n in range(samples):
        x = ROWS[n % 3]
        weights.append(weights[-1] + step * (weights[-1] @ x) * x)
    return np.array(weights)


def norms(samples, step=0.01):
    return np.linalg.norm(path(samples, step), axis=1)


def judged(board, test, **fields):
    board.claims = (Claim("it holds", test, **fields),)
    return check(board)[0]


def test_a_claim_at_a_sample_shows_its_left_side(board):
    verdict = judged(board, "norm(hebb.weights) > 0.4", at=100)
    assert verdict.passed
    assert verdict.figure == pytest.approx(norms(100)[-1])
    assert not judged(board, "norm(hebb.weights) < 0.4", at=100).passed


@pytest.mark.parametrize(
    ("reduce", "oracle"),
    [
        ("mean", np.mean),
        ("max", np.max),
        ("min", np.min),
        ("sum", np.sum),
        ("rms", lambda values: np.sqrt(np.mean(values**2))),
    ],
)
def test_a_range_is_inclusive_and_reduced_across_blocks(board, reduce, oracle):
    verdict = judged(
        board, "-hebb.weights[0, 0] < 0", over=(7, 9000), reduce=reduce, variant="slow"
    )
    assert verdict.figure == pytest.approx(oracle(-path(9000, 0.001)[7:, 0]))
    assert verdict.passed == (reduce != "rms")


def test_all_shows_the_worst_sample_and_says_where(board):
    expected = norms(100)
    assert judged(board, "norm(hebb.weights) > 0", over=(10, 100)).figure == pytest.approx(
        expected[10]
    )
    verdict = judged(board, "norm(hebb.weights) < 0.4", over=(10, 99))
    assert not verdict.passed
    assert verdict.figure == pytest.approx(expected[99])
    assert "sample 99" in verdict.note


def test_a_chain_shows_its_middle_and_every_entry_must_hold(board):
    verdict = judged(board, "-0.2 < hebb.weights < 1", at=0)
    assert (verdict.passed, verdict.figure) == (True, -0.1)
    verdict = judged(board, "-0.2 < hebb.weights < 0.3", at=0)
    assert (verdict.passed, verdict.figure) == (False, 0.3)


@pytest.mark.parametrize("operator", ["<", ">", "==", "!="])
@pytest.mark.parametrize("reduce", ["all", "max", "min", "rms"])
def test_nan_at_one_sample_never_passes(board, operator, reduce):
    verdict = judged(board, f"sqrt(sample - 1) {operator} 99", over=(0, 5), reduce=reduce)
    assert (verdict.passed, verdict.figure) == (False, None)
    assert "not a number" in verdict.note


def test_measures_are_constants_that_compare_variants(board):
    board.measures = {
        "start": Measure("hebb.weights", at=0),
        "fast": Measure("norm(hebb.weights - start)", at=60),
        "slow": Measure("norm(hebb.weights - start)", over=(0, 90), reduce="max", variant="slow"),
        "ratio": Measure("fast / slow"),
    }
    moved = np.linalg.norm(path(90, 0.001) - path(0), axis=1).max()
    verdict = judged(board, "ratio > 2", unit="times")
    assert verdict.figure == pytest.approx(np.linalg.norm(path(60)[-1] - path(0)) / moved)
    assert verdict.figure_text == f"{verdict.figure:.4g} times"
    assert due(board, verdict.claim) == {"": 60, "slow": 90}
    assert Judge(board).measure("start").tolist() == [[0.3, -0.1]]


def test_an_overflow_settles_only_a_maximum_that_is_already_high_enough(board):
    wild = {"variant": "wild", "over": (0, 5000)}
    diverges = judged(board, "max(abs(hebb.weights)) > 1e6", reduce="max", **wild)
    assert diverges.passed
    assert "overflows after sample" in diverges.note
    assert not judged(board, "sample < 4000", reduce="max", **wild).passed
    assert not judged(board, "norm(hebb.weights) > 0", **wild).passed
    late = judged(board, "norm(hebb.weights) > 0", at=5000, variant="wild")
    assert (late.passed, late.figure) == (False, None)
    assert "overflows" in late.note


def test_a_measure_cut_short_fails_the_claims_that_name_it(board):
    board.measures = {"end": Measure("hebb.weights", at=5000, variant="wild")}
    verdict = judged(board, "end[0, 1] != 0")
    assert not verdict.passed
    assert "overflows" in verdict.note
    board.measures = {"end": Measure("norm(hebb.weights)", over=(0, 5000), variant="wild")}
    assert math.isnan(Judge(board).measure("end"))


@pytest.mark.parametrize(
    ("test", "passes"),
    [("last > 10", True), ("2 * last > 10", True), ("last < 4000", False), ("pi**8 > last", False)],
)
def test_a_maximum_cut_short_settles_only_that_it_is_high_enough(board, test, passes):
    board.measures = {"last": Measure("sample", over=(0, 5000), reduce="max", variant="wild")}
    assert judged(board, test).passed == passes


@pytest.mark.parametrize("when", [{"at": 10**15}, {"over": (0, 10**15)}])
def test_judging_can_be_stopped_inside_a_replay(board, when):
    turns = iter(range(5))
    judge = Judge(board.updated({"hebb.step_size": 0}), check=lambda: 1 / (4 - next(turns)))
    with pytest.raises(ZeroDivisionError):
        judge.verdict(Claim("Far off", "norm(hebb.weights) < 1", **when))


def test_a_live_run_counts_with_its_edits_and_is_not_moved(board):
    live = Simulation(board)
    live.run(10)
    live.set("hebb.step_size", 0.0)
    judge = Judge(board, live)
    assert judge.verdict(Claim("", "norm(hebb.weights) > 0", at=99)).figure == pytest.approx(
        norms(10)[-1]
    )
    other = judge.verdict(Claim("", "norm(hebb.weights) > 0", at=99, variant="slow"))
    assert other.figure == pytest.approx(norms(99, 0.001)[-1])
    assert live.sample == 10


def test_check_ignores_a_saved_run_and_reports_progress(board):
    live = Simulation(board)
    live.set("hebb.step_size", 0.0)
    live.run(5)
    board.run = live.saved_run()
    board.claims = tuple(Claim("", "norm(hebb.weights) > 0", at=at) for at in (50, 20, 50))
    told = []
    figures = [v.figure for v in check(board, progress=told.append)]
    assert figures == pytest.approx(norms(50)[[50, 20, 50]])
    assert told == [2 / 3, 1]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"test": "1 < norm(heb.weights)", "at": 10**9}, "position 10: nothing is called 'heb'"),
        ({"test": "nrm(hebb.weights) < 1", "at": 1}, "position 1: there is no function"),
        ({"test": "norm(hebb.weights)", "at": 1}, "one comparison"),
        ({"test": "hebb.weights < [1, 2, 3]", "at": 1}, "shapes that do not fit"),
        ({"test": "norm(hebb.weights) < 1"}, "add 'at' or 'over'"),
        ({"test": "sample < 1", "at": 1, "over": (0, 1)}, "not both"),
        ({"test": "sample < 1", "over": (2, 1)}, "first, last"),
        ({"test": "sample < 1", "at": 1, "variant": "slw"}, "Did you mean 'slow'"),
    ],
)
def test_a_malformed_claim_is_bad_input(board, fields, message):
    board.claims = (Claim("good", "sample > 0", at=1), Claim("bad", **fields))
    for attempt in (validate, check):
        with pytest.raises(BoardError, match=rf"^mine.breadboard: claim 2 \('bad'\).*{message}"):
            attempt(board)


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ({"a": Measure("b + 1"), "b": Measure("a")}, "circular"),
        ({"a": Measure("hebb.wieghts", at=5)}, "measures.a, at position 1"),
        ({"a b": Measure("1")}, "measures.a b"),
    ],
)
def test_a_malformed_measure_is_named(board, measures, message):
    board.measures = measures
    with pytest.raises(BoardError, match=message):
        validate(board)


@pytest.mark.parametrize(
    "fields", [{"controls": ("hebb.step",)}, {"variants": ("slw",)}, {"actions": ("randomise",)}]
)
def test_a_malformed_step_is_named(board, fields):
    board.lesson = Lesson(steps=(Step("fine"), Step("try", **fields)))
    with pytest.raises(BoardError, match=r"step 2: .*Did you mean"):
        validate(board)


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        ("145.68", "×", "145.7×"),
        ("0.56", "°", "0.56°"),
        ("70", "of 81", "70 of 81"),
        ("10679.2", "", "10,679"),
        ("2.44e6", "%", "2.4e6%"),
        ("-0.0", "", "0"),
    ],
)
def test_a_figure_is_short_and_carries_its_unit(board, value, unit, text):
    board.claims = (Claim("So.", f"{value} < 1e9", unit=unit),)
    assert check(board)[0].figure_text == text


def test_a_step_can_run_an_experiment_only_if_there_is_one(board):
    board.lesson = Lesson(steps=(Step("try", actions=("run_experiment",)),))
    with pytest.raises(BoardError, match=r"step 1: .*add an experiment"):
        validate(board)
    board.experiments = (Experiment("ensemble"),)
    validate(board)

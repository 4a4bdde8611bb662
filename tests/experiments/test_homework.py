import numpy as np
import pytest

import hebbench
from boards import network
from hebbench.experiments.homework import Assignment, submissions_in
from hebbench.model.sections import Claim, Phase, Trying, Variant
from oja_boards import ROWS, oja_board, with_claims

ANSWER = np.linalg.eigh(ROWS.T @ ROWS).eigenvectors[:, -1:].T


@pytest.fixture
def mark(tmp_path):
    starter = with_claims(oja_board(rule="HebbianSynapse"))

    def hand_in(board):
        board.save(tmp_path / "mine.breadboard")
        return Assignment(starter).mark(tmp_path / "mine.breadboard")

    hand_in.starter = starter
    return hand_in


def test_honest_work_passes_and_the_untouched_starter_fails(mark):
    assert mark(oja_board()).passed
    assert mark(oja_board(rule="NormalizedHebbSynapse", weights=ANSWER)).passed
    formula = mark(oja_board(rule="FormulaSynapse"))
    assert formula.passed and "x - y * w" in formula.formulas
    untouched = mark(mark.starter)
    assert not untouched.passed and not untouched.problem


def test_the_student_may_have_to_add_the_part_or_centre_the_data(mark):
    mark.starter.remove("oja")
    mark.starter.set("data.patterns", ROWS + np.array([30, -30]))
    assert mark(mark.starter).problem == "the part 'oja' is missing."
    solved = oja_board()
    assert not mark(solved).passed
    solved.set("data.normalize", "center")
    assert mark(solved).passed


def typed_weights(board):
    board.update({"oja.weights": ANSWER, "oja.step_size": 1e-9})


def frozen_weights(board):
    board.update({"oja.weights": ANSWER, "oja.frozen": True})


def a_phase(board):
    board.set("oja.step_size", 0)
    board.phases = (Phase(2999, set={"oja.weights": ANSWER}),)


def a_variant(board):
    board.set("oja.step_size", 0)
    board.variants[""] = Variant(set={"oja.weights": ANSWER})
    board.trying = Trying(set={"oja.weights": ANSWER})


def a_saved_run(board):
    board.set("oja.step_size", 0)
    simulation = hebbench.Simulation(board)
    simulation.run(3000)
    simulation.set("oja.weights", ANSWER)
    board.run = simulation.saved_run()


def own_claims(board):
    board.set("oja.step_size", 0)
    board.claims = (Claim("Easy", "1 > 0"),)


def data_that_fits_the_start(board):
    board.update({"oja.start": "identity", "oja.frozen": True, "data.patterns": [[1, 0]]})


def a_source_of_answers(board):
    board.add("crib", "Patterns", patterns=ANSWER)
    board.disconnect("data", "input")
    board.connect("crib", "input")


def a_computed_synapse(board):
    board.remove("oja")
    board.add("oja", "FixedSynapse", method="pca")
    board.connect("input", "oja", "output")


def a_formula_that_names_the_answer(board):
    board.remove("oja")
    board.add("oja", "FormulaSynapse", rule="eta * (0.7071 - w) * x * x")
    board.connect("input", "oja", "output")


def an_input_of_one_value(board):
    board.disconnect("input", "oja")
    board.add("squeeze", "NormalizedHebbSynapse")
    board.add("narrow", "Axon", size=1)
    board.connect("input", "squeeze", "narrow", "oja")


def a_mask_that_moves_the_axis(board):
    board.disconnect("input", "oja")
    board.add("mask", "Mask", first=1)
    board.connect("input", "mask", "oja")


@pytest.mark.parametrize(
    "shortcut",
    [
        a_mask_that_moves_the_axis,
        typed_weights,
        frozen_weights,
        a_phase,
        a_variant,
        a_saved_run,
        own_claims,
        data_that_fits_the_start,
        a_source_of_answers,
        a_computed_synapse,
        a_formula_that_names_the_answer,
        an_input_of_one_value,
    ],
)
def test_typing_in_the_answer_does_not_pass(mark, shortcut):
    board = oja_board()
    shortcut(board)
    assert not mark(board).passed
    if shortcut not in (a_variant, a_saved_run):
        board.claims = board.claims or mark.starter.claims
        assert all(verdict.passed for verdict in hebbench.check(board)), "it is no shortcut"


def test_the_teachers_seed_and_data_are_used(mark):
    other = oja_board("FileSource", stream="lucky")
    other.set("data.path", "only on the student's laptop.csv")
    other.seed = 99
    assert mark(other).verdicts == mark(oja_board()).verdicts != ()


def test_a_students_own_seed_and_clip_are_not_used(mark):
    board = oja_board()
    board.update({"oja.seed": 20, "oja.limit": 0.3})
    assert mark(board).verdicts == mark(oja_board()).verdicts != ()


@pytest.mark.parametrize(
    "wires",
    [["output -> cost.desired"], ["data.desired -> output", "data.desired -> cost.desired"]],
)
def test_the_targets_cannot_be_rewired(tmp_path, wires):
    starter = network("FullSynapse", step_size=0)
    starter.feed("data", ROWS, ROWS[:, :1])
    starter.connect("output", starter.add("cost", "L2Criterion"))
    starter.claims = (Claim("It fits.", "cost < 0.1", over=(900, 1000), reduce="mean"),)
    board = starter.copy()
    for wire in wires:
        board.connect(wire)
    board.save(tmp_path / "mine.breadboard")
    assert hebbench.check(board)[0].passed
    assert wires[0] in Assignment(starter).mark(tmp_path / "mine.breadboard").problem


def test_what_cannot_be_judged_is_one_row_that_says_why(mark, tmp_path):
    huge, unwired = oja_board(), oja_board()
    huge.add("wide", "Axon", size=5000)
    huge.add("wider", "Axon", size=5000)
    for key in "ab":
        huge.add(key, "HebbianSynapse")
    huge.connect("input", "a", "wide", "b", "wider")
    unwired.disconnect("input", "oja")
    assignment = Assignment(mark.starter)
    (tmp_path / "binary.breadboard").write_bytes(b"\xff\xfe\x00")
    marks = [mark(huge), mark(unwired), assignment.mark(tmp_path / "binary.breadboard")]
    header, rows = assignment.table(marks)
    for row, cause in zip(rows, ["too long", "Wire a signal", "UTF-8"], strict=True):
        cells = dict(zip(header, row, strict=True))
        assert cells["result"] == "not judged" and cause in cells["problem"]


def test_submissions_are_found_in_subfolders_and_under_a_wrong_extension(tmp_path):
    for name in (
        "task.breadboard",
        "a/b.breadboard",
        "c.breadboard.txt",
        "._c.breadboard",
        "d.csv",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found, others = submissions_in(tmp_path, tmp_path / "task.breadboard")
    assert [path.name for path in found] == ["b.breadboard", "c.breadboard.txt"]
    assert [path.name for path in others] == ["d.csv"]


def test_an_assignment_needs_claims_and_data():
    with pytest.raises(hebbench.BoardError, match="no claims"):
        Assignment(oja_board())
    with pytest.raises(hebbench.BoardError, match="Choose a data file"):
        Assignment(with_claims(oja_board("FileSource")))

"""A built PCA stays right while the student tries what its lesson suggests."""

import numpy as np
import pytest

import hebbench
from hebbench.experiments.claims import Judge
from hebbench.gui.panels import importing
from hebbench.gui.panels.pca import build_pca
from hebbench.gui.panels.preview import Preview
from hebbench.model.sections import Claim, Variant
from hebbench_resources import sample_path
from panel_driving import click


def table(*variances):
    """Centred rows with exactly these eigenvalues."""
    random, width = np.random.default_rng(3), len(variances)
    raw = random.normal(size=(120, width))
    white = np.linalg.qr(raw - raw.mean(axis=0))[0] * np.sqrt(120)
    return white * np.sqrt(variances) @ np.linalg.qr(random.normal(size=(width, width)))[0]


ROWS = 30 * table(3, 1, 0.08, 0.06)


def built(rows=ROWS, outputs=2):
    board = hebbench.Breadboard()
    board.feed("data", rows, normalize="center", order="shuffled")
    build_pca(board, "data", "mine", outputs)
    return board


def degrees_off(session, rows):
    session.seek(session.board.pause_at)
    session.settle()
    weights = session.frame.moment.read("sanger.weights")
    axes = np.linalg.eigh(np.cov(rows.T))[1].T[::-1][: len(weights)]
    cosines = np.abs((weights * axes).sum(axis=1)) / np.linalg.norm(weights, axis=1)
    return np.degrees(np.arccos(cosines.clip(0, 1)))


def passed(board):
    return [v.passed for v in Judge(board, hebbench.Simulation(board)).verdicts(board.claims)]


@pytest.mark.parametrize("playful", [True, False])
@pytest.mark.parametrize("size", [1, 3, 4])
def test_the_run_and_the_claims_follow_the_size(session, size, playful):
    session.open(built())
    session.set("output.size", size, playful=playful)
    assert degrees_off(session, ROWS).max() < 2
    assert passed(session.board) == [True] * size


@pytest.mark.parametrize("change", [("data.normalize", "standardize"), ("output.size", 3)])
@pytest.mark.parametrize("way", ["restore", "undo", "variant", "restore once reopened"])
def test_what_was_refitted_comes_back(session, tmp_path, change, way):
    board = built()
    board.variants["same"] = Variant()
    session.open(board)
    session.set(*change, playful=True)
    tried = session.board
    assert tried.pause_at != board.pause_at
    if way == "restore once reopened":
        session.snapshot().result().save(tmp_path / "a.breadboard")
        saved = hebbench.load(tmp_path / "a.breadboard")
        assert saved.in_variant("") == board
        session.open(saved)
        assert session.board == tried
    session.undo_stack.undo() if way == "undo" else session.choose_variant(
        "same" * (way == "variant")
    )
    assert session.board == board
    assert degrees_off(session, ROWS).max() < 2


def test_restore_keeps_a_fit_to_what_was_changed_for_good(session):
    session.open(built())
    session.set("data.normalize", "standardize", playful=True)
    session.set("output.size", 3)
    session.choose_variant("")
    assert session.board == built(outputs=3)


def test_restore_brings_back_the_step_of_a_network_wired_by_hand(session):
    with session.edit("Build") as board:
        board.feed("data", ROWS, normalize="center")
        board.add("oja", "OjaSynapse")
        board.add("output", "Axon", size=1)
        board.connect("data", "oja", "output")
    first = session.board
    session.set("data.normalize", "standardize", playful=True)
    assert session.board.get("oja.step_size") != first.get("oja.step_size")
    session.choose_variant("")
    assert session.board == first


def test_what_the_user_chose_is_kept(session):
    board, mine = built(), Claim("Mine", "1 < 2")
    board.claims += (mine,)
    board.set("sanger.step_size", 1e-6)
    board.pause_at = 77
    session.open(board)
    session.set("data.normalize", "standardize")
    assert (session.board.get("sanger.step_size"), session.board.pause_at) == (1e-6, 77)
    assert session.board.claims[-1] == mine


def test_components_that_cannot_be_told_apart_are_named(session):
    rows = table(4, 2, 2, 1)
    session.open(built(rows, 1))
    told = []
    session.told.connect(told.append)
    session.set("output.size", 6, playful=True)
    assert "Not every component may be found" in told[-1]
    first, tied, fourth, spare = (claim.text for claim in session.board.claims)
    assert "Doubtful: components 2 and 3 have" in tied and "Doubtful" not in first + fourth
    assert spare.startswith("Rows 5 and 6") and "only 4 directions" in spare
    verdicts = passed(session.board)
    assert verdicts[0] and verdicts[2] and verdicts[3]


def test_a_component_too_faint_to_learn_is_named():
    first, second = built(table(1, 1e-7, 1e-8)).claims
    assert "too little variance" in second.text and "Doubtful" not in first.text


def test_the_lab_report_judges_the_settings_that_it_lists(window, tmp_path, choose_path, qtbot):
    window.session.open(built())
    window.session.set("output.size", 3, playful=True)
    report = choose_path(tmp_path / "lab.html")
    window.session.commands["report"].trigger()
    qtbot.waitUntil(report.exists, timeout=60_000)
    assert report.read_text("utf-8").count('<b class="holds">') == 3


def test_a_sample_is_embedded(window, tmp_path):
    importing.import_file(window.session, window, sample_path("wine"))
    window.session.settle()
    click(window.findChild(Preview).add)
    window.session.settle()
    window.session.board.save(path := tmp_path / "wine.breadboard")
    assert "hebbench_resources" not in path.read_text("utf-8")
    assert hebbench.load(path)["data"].patterns.shape == (178, 13)


@pytest.mark.parametrize("folder", ["/home/ann/lib", "C:/Users/Ann", "../gone"])
def test_a_link_to_another_installations_sample_still_leads_to_it(window, folder):
    board = hebbench.Breadboard()
    board.add("data", "FileSource", path=f"{folder}/hebbench_resources/samples/wine.csv")
    assert board.file_rows(board["data"]).inputs.shape == (178, 13)
    window.session.open(board)
    importing.review(window.session, window, "data")
    window.session.settle()
    assert window.findChild(Preview).table.rows == 178

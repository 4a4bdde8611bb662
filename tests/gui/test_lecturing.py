"""What a lecturer relies on: pace, fair restarts, and claims that stay as they were left."""

import math

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

import hebbench
from boards import network
from hebbench.gui import preferences
from hebbench.gui.panels.lesson_source import with_lesson
from hebbench.gui.preferences import Slide
from hebbench.gui.presentation import Presentation
from hebbench.gui.probes.captions import classes_of_rows
from hebbench.gui.typesetting import markdown_html
from hebbench.model.sections import Phase
from hebbench_components.core import BoardError, Rows
from probing import at, pixels, probed, shown


def paced():
    board = network()
    board.pace, board.phases = 1e9, (Phase(500, pace=0.5),)
    return board


def go(session, sample):
    session.seek(sample)
    session.settle()


def press(show, keys, qtbot):
    show.activateWindow()
    qtbot.waitUntil(show.isActiveWindow)
    QTest.keySequence(show, keys)
    for view in show.views:
        qtbot.waitUntil(lambda view=view: bool(view.session.board.components))
        view.session.settle()


def presented(window, qtbot, command="present"):
    window.session.settle()
    window.session.commands[command].trigger()
    show = window.findChild(Presentation)
    press(show, "F12", qtbot)
    return show


def test_a_fast_run_slows_on_the_very_sample_of_a_phase(session, qtbot):
    session.open(paced())
    session.run()
    qtbot.waitUntil(lambda: session.frame.sample >= 500)
    assert session.frame.sample <= 501
    assert (session.pace, session.frame.running) == (0.5, True)
    go(session, 499)
    assert session.pace == math.inf


def test_a_speed_chosen_by_hand_wins_until_reset(session):
    session.open(paced())
    session.set_pace(70)
    go(session, 600)
    assert session.pace == 70
    session.reset()
    go(session, 600)
    assert session.pace == 0.5


def test_paces_leave_an_annealed_run_as_it_is():
    board = hebbench.example("6.6")
    plain = board.copy()
    plain.phases = ()
    runs = [hebbench.Simulation(each) for each in (board, plain)]
    for run in runs:
        run.run(2000)
    assert len(board.paces) > 1
    np.testing.assert_array_equal(runs[0]["sanger"].weights, runs[1]["sanger"].weights)


def test_changing_a_phases_pace_keeps_the_run(session):
    session.open(paced())
    go(session, 600)
    with session.edit("Pace") as board:
        board.phases = (Phase(550, pace=9.0),)
    session.settle()
    assert (session.frame.sample, session.pace) == (600, 9)


@pytest.mark.parametrize(
    ("id", "target", "sample"), [("6.7", "features.size", 25_000), ("regression", "few.count", 50)]
)
def test_a_lessons_size_control_gives_no_head_start(session, id, target, sample):
    session.open(hebbench.example(id))
    go(session, sample)
    session.set(target, 3, playful=True)
    session.settle()
    fresh = hebbench.Simulation(hebbench.example(id).updated({target: 3}))
    assert session.frame.sample == 0
    np.testing.assert_equal(session.frame.moment.learned(), fresh.now.learned())
    session.undo_stack.undo()
    session.settle()
    assert session.frame.sample == sample


def test_presenting_keeps_the_ticks_of_other_variants(window, qtbot):
    window.open_lesson("6.1")
    window.session.settle()
    window.session.choose_variant("slow")
    go(window.session, 1000)
    window.session.choose_variant("")
    go(window.session, 1000)
    (view,) = presented(window, qtbot).views
    assert view.controls.claims.tally.text() == "3 of 4 met"


def test_hidden_claims_stay_hidden_from_board_to_board(window, qtbot):
    window.open_lesson("6.1")
    window.session.settle()
    window.session.commands["toggle_claims"].trigger()
    show, seen = presented(window, qtbot), []
    for keys in ("F12", "H", "PgDown", "Shift+H", "PgDown", "H", "PgDown"):
        press(show, keys, qtbot)
        seen.append(bool(show.views[0].controls.claims.rows))
    assert seen == [False, True, False, True, True, False, False]


def test_f5_presents_the_open_board_though_a_plan_is_saved(window, qtbot):
    preferences.change(slides=(Slide("6.4"), Slide("6.5")))
    window.open_lesson("6.1")
    window.session.settle()
    for command, id in (("present", "6.1"), ("present_plan", "6.4")):
        show = presented(window, qtbot, command)
        assert show.views[0].session.board.lesson.id == id
        show.close()


def test_side_by_side_every_control_is_in_sight(window, qtbot):
    preferences.change(slides=(Slide("6.5"), Slide("6.9", beside=True)))
    show = presented(window, qtbot)
    show.showNormal()
    show.resize(1366, 768)
    press(show, "C", qtbot)
    for view in show.views:
        assert view.probes.height() > 360
        buttons = view.controls.findChildren(QPushButton)
        for each in (*view.controls.fields, *filter(QPushButton.isVisible, buttons)):
            assert each.visibleRegion().boundingRect() == each.rect()


@pytest.mark.parametrize(
    ("expression", "classes"),
    [
        ("data.rows @ w.weights.T + data.mean", "cab"),
        ("data.mean + data.rows[1:]", "ab"),
        ("w.weights @ data.rows", ""),
        ("data.rows.T", ""),
    ],
)
def test_pictures_are_captioned_by_the_class_of_their_pattern(expression, classes):
    rows = Rows(np.zeros((3, 4)), np.eye(3)[[2, 0, 1]], desired_names=("a", "b", "c"))
    assert classes_of_rows(expression, {"data": rows}, 64) == list(classes)


def test_punctuation_cannot_wrap_away_from_its_equation():
    page = markdown_html("So $x$, and ($y$).", lambda latex, display: latex)
    assert r'src="x\text{,}"' in page
    assert page.rstrip().endswith('"></p>')


@pytest.mark.parametrize(("maths", "cause"), [(r"\foo", r"command \\foo"), (r"\frac{1", "typeset")])
def test_a_lesson_with_bad_latex_is_not_sound(maths, cause):
    with pytest.raises(BoardError, match=f"line 3: .*{cause}"):
        with_lesson(network(), f"[lesson]\nsummary = 'Mine'\ntext = 'See ${maths}$.'\n")


def test_a_slow_start_fills_a_scopes_axis(qtbot, session):
    board = probed(network(), "Scope", "synapse.weights")
    board.pace, board.pause_at, board.phases = 50.0, 5000, (Phase(400, pace=900.0),)
    grid = shown(qtbot, session, board, 300)
    tile = grid.tiles["probe"]
    assert at(tile, 300, 0).x() > tile.display.width() / 2


def test_bars_are_still_there_when_their_axes_are_reused(qtbot, session):
    board = probed(network(), "BarChart", expression="[1, 2, 3]")
    tile = shown(qtbot, session, board, 10).tiles["probe"]
    for _ in range(4):
        picture, bar = pixels(tile.display.grab().toImage()).astype(int), at(tile, 2, 1.3)
        red, _, blue = picture[int(bar.y()), int(bar.x()), :3]
        assert blue - red > 40


def test_an_experiment_that_was_set_up_on_a_lesson_is_unsaved_work(window):
    window.open_lesson("6.5")
    window.session.settle()
    panel = window.bench.experiments
    window.go_to(panel)
    panel.add("sweep")
    assert not window.isWindowModified()
    title = panel.desk.form.title
    title.setFocus()
    QTest.keyClicks(title, " of mine")
    QTest.keyClick(title, Qt.Key.Key_Return)
    assert window.isWindowModified()


def test_a_file_dialog_opens_where_the_last_file_went(window, tmp_path, monkeypatch):
    window.open_lesson("6.5")
    window.session.settle()
    offered = []

    def choose(parent, title, path, kinds):
        offered.append(path)
        return str(tmp_path / "diagram.svg"), ""

    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getSaveFileName", choose)
    for _ in range(2):
        window.session.commands["export_diagram"].trigger()
        window.session.settle()
    assert [path.startswith(str(tmp_path)) for path in offered] == [False, True]


def test_a_claims_caption_names_its_variant_once_another_is_chosen(window):
    window.open_lesson("bcm")
    window.session.settle()
    row = window.bench.lesson.claims.rows[0]
    assert row.note.text().startswith("At sample")
    window.session.choose_variant(next(iter(window.session.board.variants)))
    window.session.settle()
    assert row.note.text().startswith("As given, at sample")


def test_a_passing_message_makes_way_for_a_banner(window):
    window.open_lesson("6.5")
    window.session.settle()
    window.session.told.emit("Passing")
    window.session.warned.emit("Lasting")
    window.session.settle()
    banner = window.banners.shown["warning"]
    assert window.toast.y() >= banner.mapTo(window, banner.rect().bottomLeft()).y()


def test_a_later_boards_experiment_button_works_while_presenting(window, qtbot):
    window.open_lesson("stability-edge")
    show = presented(window, qtbot)
    press(show, "PgDown", qtbot)
    (view,) = show.views
    buttons = view.controls.findChildren(QPushButton)
    button = next(b for b in buttons if b.isVisible() and b.text() == "Run experiment")
    assert (view.session.board.lesson.id, button.isEnabled()) == ("rattle", True)

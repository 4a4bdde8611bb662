import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

import hebbench
from boards import network
from hebbench.experiments.claims import check
from hebbench.gui.equations import RichText
from hebbench.gui.panels import LessonPane
from hebbench.gui.panels.course import course
from hebbench.gui.panels.lesson_source import lesson_text, with_lesson
from hebbench_components.core import BoardError
from panel_driving import button, click, drag, shown, type_over, words

LESSON = """title = "<b>Oja</b>"

[lesson]
text = 'The rule is $y = w^T x$.'

[[lesson.steps]]
text = "Change it."
controls = ["synapse.step_size", "synapse.frozen"]
variants = ["slow"]
actions = ["randomize"]

[variants.slow]
label = "Slow & steady"
set = {"synapse.step_size" = 0.0001}

[measures.slow_length]
value = "norm(synapse.weights)"
at = 500
variant = "slow"

[[claims]]
text = "The length ends near 1."
test = "norm(synapse.weights) > 0.9"
at = 1000

[[claims]]
text = "Slowly, it is still short."
test = "slow_length < 0.5"
"""


def lesson(text=LESSON):
    board = with_lesson(network(), text)
    board.pause_at, board.pace = 1000, 1e9
    return board


@pytest.fixture
def pane(qtbot, session):
    session.commands.add("randomize", "Randomize", session.randomize)
    pane = shown(qtbot, LessonPane(session))
    session.open(lesson())
    session.settle()
    return pane


def states_at(sample, pane, session):
    session.seek(sample)
    session.settle()
    return [row.state for row in pane.claims.rows]


def test_a_claim_shows_its_figure_when_its_moment_comes(pane, session):
    assert states_at(999, pane, session) == ["waiting", "waiting"]
    assert "At sample 1,000" in words(pane)
    assert states_at(1000, pane, session) == ["holds", "waiting"]
    length = np.linalg.norm(session.frame.moment.read("synapse.weights"))
    assert pane.claims.rows[0].figure.text() == f"Holds. Measured: {length:.4g}"
    assert states_at(10, pane, session) == ["waiting", "waiting"]


def test_claims_follow_the_users_own_changes(pane, session):
    assert states_at(1000, pane, session)[0] == "holds"
    states_at(5, pane, session)
    click(pane.fields[1].editor.box)
    assert states_at(1000, pane, session)[0] == "fails"
    assert "With your changes" in words(pane)
    click(pane.restore)
    assert states_at(1000, pane, session)[0] == "holds"
    assert "With your changes" not in words(pane)
    assert not session.board.get("synapse.frozen")


def test_randomize_at_the_pause_leaves_the_verdict_that_was_reached(pane, session):
    states_at(1000, pane, session)
    click(button(pane, "Randomize"))
    session.settle()
    assert np.linalg.norm(session.frame.moment.read("synapse.weights")) < 0.2
    assert pane.claims.rows[0].state == "holds"


def test_a_variant_runs_and_the_ticks_are_collected(pane, session, qtbot):
    states_at(1000, pane, session)
    click(slow := button(pane, "Slow && steady"))
    qtbot.waitUntil(lambda: pane.claims.tally.text() == "2 of 2 met")
    assert slow.isChecked() and pane.fields[0].editor.line.text() == "0.0001"
    with session.edit("Another seed") as board:
        board.seed = 5
    session.settle()
    assert pane.claims.rows[0].state == "waiting"


def test_checking_all_agrees_with_the_command_line(pane, session):
    click(pane.claims.check_all)
    session.settle()
    figures = [f"Holds. Measured: {verdict.figure_text}" for verdict in check(lesson())]
    assert [row.figure.text() for row in pane.claims.rows] == figures
    assert session.frame.sample == 0


def test_a_check_that_would_never_end_gives_way_to_an_edit(pane, session):
    session.open(lesson(LESSON.replace("at = 1000", "at = 1_000_000_000_000_000")))
    session.settle()
    click(pane.claims.check_all)
    with session.edit("Mend the claim") as board:
        board.claims = lesson().claims
    assert states_at(1000, pane, session)[0] == "holds"


def test_going_to_a_claims_moment(pane, session):
    click(pane.claims.rows[1].go)
    session.settle()
    assert (session.board.trying.variant, session.frame.sample) == ("slow", 500)
    assert pane.claims.rows[1].state == "holds"


def test_an_overflow_fails_the_claims_that_it_cuts_off(pane, session):
    drag(pane.fields[0].editor.slider, 1.0)
    assert states_at(1000, pane, session)[0] == "fails"
    assert "overflows" in pane.claims.rows[0].note.text()


def test_hidden_claims_wait_for_the_prediction(pane, session):
    session.open(lesson(LESSON.replace("[lesson]", "[lesson]\nhide_claims = true")))
    assert states_at(1000, pane, session) == []
    assert "prediction" in words(pane) and "met" not in words(pane)
    click(button(pane, "Reveal the claims"))
    assert states_at(1000, pane, session) == ["holds", "waiting"]


def test_a_lesson_whose_block_is_deleted_says_so(pane, session):
    with session.edit("Delete") as board:
        board.remove("synapse")
    session.settle()
    assert "nothing to set" in words(pane)
    session.undo_stack.undo()
    assert states_at(1000, pane, session)[0] == "holds"


def test_a_lesson_cannot_name_other_commands(pane, session):
    session.commands.add("save", "Save", pytest.fail)
    board = lesson()
    step = type(board.lesson.steps[0])("Press it.", actions=("save",))
    board.lesson = type(board.lesson)(steps=(step,))
    session.open(board)
    assert not button(pane, "Save").isEnabled()


def test_presenting_shows_only_controls_and_claims(pane, session, qtbot):
    bare = shown(qtbot, LessonPane(session, controls_only=True))
    assert "<b>Oja</b>" in words(pane) and "Oja" not in words(bare)
    assert [text.text for text in bare.findChildren(RichText)] == [c.text for c in lesson().claims]
    type_over(bare.fields[0].editor.line, "0.3")
    assert pane.fields[0].editor.line.text() == "0.3"


def test_each_shipped_lesson_fits_and_leads_to_the_next(pane, session):
    asked, ids = [], list(course())
    pane.open_lesson.connect(asked.append)
    pane.claims.hide()
    for id in ids:
        board = hebbench.example(id)
        board.wires = []  # nothing need run
        session.open(board)
        assert "nothing to set" not in words(pane), id
        assert all(choice.isEnabled() for _, choice in pane.variant_buttons), id
        assert max((f.minimumSizeHint().width() for f in pane.fields), default=0) < 295, id
        pane.next.click()
    assert asked == ids[1:]


def test_a_board_with_nothing_of_a_shipped_lesson_but_its_id(qtbot, session):
    pane = shown(qtbot, LessonPane(session))
    session.open(lesson('[lesson]\nid = "6.5"'))
    assert "no lesson" in words(pane)


def test_a_long_lesson_is_filled_in_to_its_end(pane, session, qtbot):
    more = """
[[lesson.steps]]
text = "Again."
controls = ["synapse.step_size"]

[[claims]]
text = "It is under {0}."
test = "norm(synapse.weights) < {0}"
at = 10
"""
    session.open(lesson(LESSON + "".join(map(more.format, range(2, 27)))))
    qtbot.waitUntil(lambda: len(pane.fields) == len(pane.claims.rows) == 27)
    assert states_at(10, pane, session) == ["waiting"] * 2 + ["holds"] * 25
    assert pane.claims.tally.text() == "25 of 27 met"
    assert pane.fields[-1].isVisible() and pane.claims.rows[-1].isVisible()


def replace_in(source, old, new):
    source.moveCursor(QTextCursor.MoveOperation.Start)
    assert source.find(old)
    QTest.keyClicks(source, new)


def test_editing_the_lesson_as_text(pane, session):
    click(pane.pencil)
    editor = pane.editor
    replace_in(editor.source, "> 0.9", "> 0.9 + lenght")
    click(editor.done)
    session.settle()
    line = editor.source.textCursor().block().text()
    assert line.startswith("test =") and "lenght" in editor.status.text()
    assert session.undo_stack.count() == 0
    replace_in(editor.source, "0.9 + lenght", "5")
    click(editor.done)
    assert states_at(1000, pane, session)[0] == "fails" and pane.editor is None
    session.undo_stack.undo()
    assert session.board == lesson()
    assert states_at(1000, pane, session)[0] == "holds"


def test_sound_text_is_the_boards_without_a_click_and_cancel_takes_it_back(pane, session, qtbot):
    click(pane.pencil)
    replace_in(pane.editor.source, "<b>Oja</b>", "Mine")
    assert "still being checked" in session.held_back  # so that closing now would ask first
    qtbot.waitUntil(lambda: session.board.title == "Mine")
    assert not session.held_back
    QTest.keyClick(pane.editor.cancel, Qt.Key.Key_Space)
    assert session.board == lesson()


def test_starting_a_lesson_from_the_templates(pane, session):
    session.open(network())
    click(button(pane, "Start a lesson"))
    for action in pane.editor.insert_menu.actions() * 2:
        action.trigger()
    click(pane.editor.done)
    session.settle()
    board = session.board
    assert (len(board.lesson.steps), len(board.variants), len(board.measures)) == (5, 2, 2)
    assert states_at(1000, pane, session) == ["holds"] * 3


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('text = "Change it."', 'text = "Change it.'),
        ('text = "Change it."', 'txet = "Change it."'),
        ('"synapse.frozen"]', '"synapse.frozn"]'),
        ('variants = ["slow"]', 'variants = ["fast"]'),
        ('["randomize"]', '["quit"]'),
        ("= 0.0001}", '= "small"}'),
        ('label = "Slow', 'lable = "Slow'),
        ('value = "norm(', 'value = "nrom('),
        ("at = 500", "at = -1"),
        ("w^T x$", r"\frac{w$"),
        ("w^T x$", r"\lamda$"),
        ("at = 1000", 'at = "end"'),
        ("slow_length < 0.5", "slow_lenght < 0.5"),
        ("slow_length < 0.5", "slow_length <"),
        ('title = "<b>Oja</b>"', "title = 3"),
        ("[variants.slow]", "[varients.slow]"),
    ],
)
def test_a_fault_is_placed_on_its_line(old, new):
    line = LESSON[: LESSON.index(old)].count("\n") + 1
    with pytest.raises(BoardError, match=f"^line {line}[:,]"):
        with_lesson(network(), LESSON.replace(old, new))


def test_a_lesson_survives_being_text():
    board = network(source="Patterns")
    board.variants = lesson().variants
    board.variants["slow"].set["data.patterns"] = np.arange(600.0).reshape(300, 2)
    assert with_lesson(board, lesson_text(board)) == board
    assert with_lesson(board, lesson_text(board).replace("steady", "sure")) != board

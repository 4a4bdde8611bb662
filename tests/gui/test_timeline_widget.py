import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QInputDialog, QLineEdit

from hebbench.gui.debugger import Timeline, go_to_runaway
from hebbench.gui.debugger.timeline import typed_sample
from hebbench.model.sections import Phase
from oja_boards import oja_board

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


@pytest.fixture
def timeline(session, qtbot):
    board = oja_board()
    board.pause_at = 1000
    board.phases = (Phase(800, "Cooling", {"oja.step_size": 0.001}),)
    widget = Timeline(session)
    qtbot.addWidget(widget)
    widget.resize(700, 40)
    widget.show()
    widget.activateWindow()
    session.open(board)
    go(session, 600)
    return widget


def go(session, sample):
    session.seek(sample)
    session.settle()


def shown(session):
    session.settle()
    return session.frame.sample


def spot(timeline, sample, y=21):
    return QPoint(round(timeline.track.x_of(sample)), y)


def test_dragging_seeks_all_the_way(timeline, session, qtbot):
    track = timeline.track
    qtbot.mousePress(track, LEFT, pos=spot(timeline, 500))
    for sample in (500, 350, 100):
        qtbot.mouseMove(track, spot(timeline, sample))
        assert abs(shown(session) - sample) <= 1
    qtbot.mouseMove(track, QPoint(-50, 21))
    qtbot.mouseRelease(track, LEFT, pos=QPoint(-50, 21))
    assert (shown(session), session.frame.reached, timeline.counter.text()) == (0, 600, "0")


def test_keys_step_and_jump(timeline, session, qtbot):
    for key, modifier, sample in (
        (Key.Key_Left, Qt.NoModifier, 599),
        (Key.Key_Left, Qt.ShiftModifier, 589),
        (Key.Key_PageUp, Qt.NoModifier, 539),
        (Key.Key_Home, Qt.NoModifier, 0),
        (Key.Key_Right, Qt.NoModifier, 1),
        (Key.Key_End, Qt.NoModifier, 600),
    ):
        qtbot.keyClick(timeline.track, key, modifier)
        assert shown(session) == sample


def test_a_sample_can_be_typed_and_nonsense_is_explained(timeline, session, qtbot):
    session.commands["go_to_sample"].trigger()
    qtbot.keyClicks(timeline.counter, "2.5k")
    qtbot.keyClick(timeline.counter, Key.Key_Return)
    assert (shown(session), timeline.counter.text()) == (2500, "2,500")
    session.commands["go_to_sample"].trigger()
    qtbot.keyClicks(timeline.counter, "soon")
    with qtbot.waitSignal(session.told):
        qtbot.keyClick(timeline.counter, Key.Key_Return)
    qtbot.keyClick(timeline.counter, Key.Key_Escape)
    assert (shown(session), timeline.counter.text()) == (2500, "2,500")


def test_what_counts_as_a_typed_sample():
    assert {typed_sample(text) for text in ("1,500", "1 500", "1.5K", "15e2")} == {1500}
    refused = ("", "k", "-1", "1.5", "1,5", "nan", "inf", "1e99", "1e999999999", "1e-999999999")
    assert {typed_sample(text) for text in refused} == {None}


def test_marks_have_words_and_a_click_lands_on_them(timeline, session, qtbot):
    track = timeline.track
    go(session, 301)
    session.set("oja.step_size", 0.05)
    go(session, 50)
    assert track.words_at(track.x_of(301)).splitlines() == [
        "301: Set oja's step size to 0.05",
        "301: The ghost, which ran on to sample 600, parts from this run here",
    ]
    assert track.words_at(track.x_of(800)) == "800: Phase: Cooling"
    assert "pauses" in track.words_at(track.x_of(1000))
    assert not track.grab().isNull()
    qtbot.mouseClick(track, LEFT, pos=spot(timeline, 307, y=8))
    assert shown(session) == 301
    session.commands["next_mark"].trigger()
    assert shown(session) == 800
    session.commands["previous_mark"].trigger()
    assert shown(session) == 301


def test_bookmarks_are_added_visited_saved_and_removed(timeline, session, qtbot):
    session.commands["add_bookmark"].trigger()
    go(session, 700)  # the run may move on while the name is typed
    field = timeline.findChild(QInputDialog).findChild(QLineEdit)
    qtbot.keyClicks(field, "<b>R&D</b>")
    qtbot.keyClick(field, Key.Key_Return)
    session.settle()
    (saved,) = session.snapshot().result().run.bookmarks
    assert (saved.at, saved.name, session.has_unsaved_work) == (600, "<b>R&D</b>", True)

    timeline.menu.aboutToShow.emit()
    _, removals, _, entry = timeline.menu.actions()
    assert entry.text() == "<b>R&&D</b>\t600"
    entry.trigger()
    assert shown(session) == 600
    removals.menu().actions()[0].trigger()
    session.settle()
    assert not session.frame.bookmarks


def test_one_click_goes_to_where_the_weights_ran_away(timeline, session):
    told = []
    session.told.connect(told.append)
    session.set("oja.step_size", 2.0)
    go(session, 799)
    end = session.frame.diverged.sample
    assert timeline.track.span == end
    assert "overflows" in timeline.track.words_at(timeline.track.x_of(end))
    go_to_runaway(session)
    assert 600 < shown(session) < end
    lengths = session.call(lambda sim: sim.trace("norm(oja.weights)")).result()
    assert lengths[-2] <= 1.51 < lengths[-1]
    assert session.picked.key == "oja"
    assert "never came back" in told[-1]


def test_a_second_timeline_leaves_the_commands_alone(timeline, session, qtbot):
    action = session.commands["add_bookmark"]
    qtbot.addWidget(Timeline(session))
    assert session.commands["add_bookmark"] is action


@pytest.mark.parametrize("edited_at", [1000, 2000])
def test_the_ghost_has_room_after_an_edit_at_a_round_sample(timeline, session, edited_at):
    go(session, 9000)
    go(session, edited_at)
    session.set("oja.step_size", 0.05)
    session.settle()
    assert timeline.track.span == 2 * edited_at
    session.commands["dismiss_ghost"].trigger()
    session.settle()
    assert timeline.track.span == edited_at


def test_repainting_only_what_moved_leaves_nothing_behind(timeline, session):
    def on_screen():
        return timeline.screen().grabWindow(timeline.winId()).toImage()

    session.set("oja.step_size", 0.05)
    for sample in (900, 20, 21, 790):
        go(session, sample)
    in_parts = on_screen()
    timeline.repaint()
    assert not in_parts.isNull()
    assert in_parts == on_screen()

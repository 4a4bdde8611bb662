"""The lab report, the animation and presentation mode."""

import base64
import io
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox

import hebbench
from hebbench.gui import theme
from hebbench.gui.presentation import PlanDialog, Presentation
from hebbench.gui.takeaway.animation import AnimationDialog

LEFT = Qt.MouseButton.LeftButton
MARKUP = "<b>x</b><script>=1+1</script>"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.sources, self.words = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.words += f"{data}\n"


@pytest.fixture
def lesson(window):
    board = hebbench.example("6.5")
    board.title = board.labels["oja"] = board.labels[next(iter(board.probes))] = MARKUP
    window.session.open(board)
    window.session.seek(600)
    window.session.settle()
    return window


def test_the_report_stands_alone_and_keeps_labels_as_text(lesson, choose_path, tmp_path, qtbot):
    path, board = choose_path(tmp_path / "lab.html"), lesson.session.board
    lesson.session.commands["report"].trigger()
    qtbot.waitUntil(path.exists, timeout=60_000)
    page = Page(path.read_text(encoding="utf-8"))
    assert "script" not in page.tags
    assert page.words.count(MARKUP) >= 4
    assert all(source.startswith("data:image/") for source in page.sources)
    figures = [s.partition(",")[2] for s in page.sources if s.startswith("data:image/png")]
    assert len(figures) == len(board.probes)
    for figure in figures:
        pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(figure))).convert("L"))
        assert pixels[0, 0] == 255
        assert pixels.min() < 100
    for verdict in hebbench.check(board):
        assert f"{verdict.claim.text}\n{verdict.figure_text}\nholds" in page.words
    assert (
        f"{lesson.session.frame.moment.read('oja.weights')[0, 0]:.5f}".replace("-", "−")
        in page.words
    )


def film(window):
    window.session.commands["animation"].trigger()
    dialog = window.findChild(AnimationDialog)
    dialog.seconds.selectAll()
    QTest.keyClicks(dialog.seconds, "1\t")
    QTest.mouseClick(dialog.buttons.button(QDialogButtonBox.StandardButton.Save), LEFT)


def test_an_animation_moves_and_leaves_the_bench_alone(lesson, choose_path, tmp_path, qtbot):
    path = choose_path(tmp_path / "run.gif")
    film(lesson)
    qtbot.waitUntil(path.exists, timeout=60_000)
    with Image.open(path) as animation:
        assert animation.n_frames == 20
        first = np.asarray(animation.convert("L"), dtype=float)
        animation.seek(19)
        assert (abs(np.asarray(animation.convert("L")) - first) > 60).sum() > 1000
    assert lesson.session.frame.sample == 600


def test_a_cancelled_animation_writes_nothing(lesson, choose_path, tmp_path, qtbot):
    path = choose_path(tmp_path / "run.gif")
    film(lesson)
    qtbot.waitUntil(lambda: any(b.progress.value() > 0 for b in lesson.banners.shown.values()))
    next(iter(lesson.banners.shown.values())).buttons["Cancel"].click()
    qtbot.wait(300)
    assert not lesson.banners.shown
    assert not path.exists()


def key(show, name, qtbot):
    qtbot.waitUntil(show.isActiveWindow)
    QTest.keySequence(show, name)
    for view in show.views:
        view.session.settle()


def test_a_clicker_moves_through_the_course_and_each_board_keeps_its_state(window, qtbot):
    window.open_lesson("6.4")
    window.session.settle()
    window.session.seek(123)
    QTest.keySequence(window, "F5")
    show = window.findChild(Presentation)
    qtbot.waitUntil(show.isFullScreen)
    assert theme.current().scale > 1
    key(show, "PgDown", qtbot)
    (view,) = show.views
    assert view.session.board.lesson.id == "6.5"
    key(show, "B", qtbot)
    qtbot.waitUntil(lambda: view.session.frame.sample > 5)
    key(show, "PgUp", qtbot)
    view.session.settle()
    left_at = view.session.frame.sample
    assert show.views[0].session.frame.sample == 123
    key(show, "PgDown", qtbot)
    assert (view.session.frame.sample, view.session.frame.running) == (left_at, False)
    key(show, "Esc", qtbot)
    assert not show.isVisible()
    assert theme.current().scale == 1


def test_two_boards_stand_side_by_side_and_run_together(window, qtbot):
    window.session.commands["plan_presentation"].trigger()
    plan = window.findChild(PlanDialog)
    for id in ("6.4", "6.5"):
        (item,) = plan.offered.findItems(f"{id} ", Qt.MatchFlag.MatchStartsWith)
        place = plan.offered.visualItemRect(item).center()
        QTest.mouseClick(plan.offered.viewport(), LEFT, pos=place)
        QTest.mouseClick(plan.buttons["Add"], LEFT)
    QTest.keyClick(plan.beside, Qt.Key.Key_Space)
    QTest.mouseClick(plan.buttons["Present"], LEFT)
    show = window.findChild(Presentation)
    key(show, "Home", qtbot)
    left, right = show.views
    assert [view.session.board.lesson.id for view in show.views] == ["6.4", "6.5"]
    assert left.geometry().right() < right.geometry().left()
    key(show, "C", qtbot)
    assert left.controls.isVisible()
    key(show, "Space", qtbot)
    qtbot.waitUntil(lambda: min(view.session.frame.sample for view in show.views) > 5)

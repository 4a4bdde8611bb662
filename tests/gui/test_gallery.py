from pathlib import Path

import msgspec
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import hebbench
import hebbench_resources
from hebbench.gui.panels import Gallery
from hebbench.gui.panels.course import course, search
from hebbench.model.examples import examples
from panel_driving import button, click, shown, words


@pytest.fixture
def gallery(qtbot, session):
    gallery = shown(qtbot, Gallery(), (1366, 745))
    gallery.setFocus()
    gallery.chosen = []
    gallery.lesson_chosen.connect(gallery.chosen.append)
    return gallery


def press(*keys):
    for key in keys:
        QTest.keyClick(QApplication.focusWidget(), getattr(Qt.Key, f"Key_{key}"))


def test_the_listing_is_what_the_files_hold():
    for id, listing in course().items():
        board = hebbench.example(id)
        assert listing.title == board.title
        assert listing.lesson == msgspec.structs.replace(board.lesson, steps=())


@pytest.mark.parametrize("dark", [False, True])
def test_each_picture_belongs_to_a_lesson(dark):
    pictures = hebbench_resources.gallery_picture("6.5", dark=dark).parent.glob("*.png")
    assert {"6.5"} <= {picture.stem for picture in pictures} <= set(course())


@pytest.mark.parametrize("width", [700, 1366, 2400])
def test_cards_follow_the_course_and_never_overlap(gallery, width):
    gallery.resize(width, 745)
    QTest.qWait(10)
    cards = sorted(gallery.grid.cards.values(), key=lambda card: (card.y(), card.x()))
    assert [card.listing.id for card in cards] == [example.id for example in examples()]
    assert all(gallery.grid.rect().contains(card.geometry()) for card in cards)
    assert not any(a.geometry().intersects(b.geometry()) for a in cards for b in cards if a != b)


def test_a_click_opens_a_lesson(gallery):
    click(gallery.grid.cards["6.2"])
    assert gallery.chosen == ["6.2"]


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("oja's rule", "6.5"),
        ("Example 6.1", "6.1"),
        ("maximum eigenfilter", "6.5"),
        ("generalized hebbian", "6.6"),
        ("Karhunen-Loève", "6.6"),
        ("cross-correlation", "6.10"),
        ("crosstalk", "6.13"),
    ],
)
def test_the_search_knows_the_books_words(query, id):
    assert id in search(query)[:3]


def test_a_number_finds_that_lesson_alone():
    assert search("6.1") == ["6.1"]


def test_searching_from_the_keyboard(gallery):
    QTest.keyClicks(gallery.search, "<b>qqq</b>")
    press("Return")
    assert "No lesson" in words(gallery) and not gallery.grid.cards["6.1"].isVisible()
    press("Escape")
    QTest.keyClicks(gallery.search, "6.12")
    press("Return")
    assert gallery.chosen == ["6.12"]


def test_the_arrow_keys_move_among_the_cards(gallery):
    press("Down", "Right", "Down", "Return")
    above, below = gallery.grid.cards["6.2"], gallery.grid.cards[gallery.chosen[0]]
    assert below.x() == above.x() and 0 < below.y() - above.geometry().bottom() < 30
    press("End")
    assert not gallery.grid.shown[-1].visibleRegion().isEmpty()
    QTest.keyClicks(QApplication.focusWidget(), "o")
    assert gallery.search.hasFocus() and gallery.search.text() == "o"


def test_starting_on_ones_own(gallery, qtbot):
    paths = [Path("work/<b>x & y.breadboard"), Path("work/=1+1.breadboard")]
    gallery.set_recent(paths[:1])
    gallery.set_recent(paths)
    QTest.qWait(10)
    for text, signal, arguments in (
        ("PCA of your own data…", gallery.data_requested, []),
        ("New breadboard", gallery.new_requested, []),
        ("Open…", gallery.open_requested, []),
        ("<b>x && y", gallery.file_chosen, paths[:1]),
        ("=1+1", gallery.file_chosen, paths[1:]),
    ):
        with qtbot.waitSignal(signal) as emitted:
            click(button(gallery, text))
        assert emitted.args == arguments

"""Which boards a presentation shows."""

from collections.abc import Sequence
from pathlib import Path

import hebbench_breadboards

from ..session import Session
from ..window import preferences
from ..window.preferences import Slide

OPEN_BOARD = ""


def path_of(slide: Slide) -> Path:
    return hebbench_breadboards.paths().get(slide.board) or Path(slide.board)


def planned(session: Session) -> list[Slide]:
    """The user's plan. Without one: the whole course around an open lesson, or the open board."""
    lessons = [Slide(id) for id in hebbench_breadboards.paths()]
    is_alone = session.board.components and not session.is_lesson
    return list(preferences.read().slides) or ([Slide(OPEN_BOARD)] if is_alone else lessons)


def is_open_in(session: Session, slide: Slide) -> bool:
    return slide.board == OPEN_BOARD or path_of(slide) == session.path


def pages_of(slides: Sequence[Slide]) -> list[list[Slide]]:
    """At most two boards share a page."""
    pages: list[list[Slide]] = []
    for slide in slides:
        if slide.beside and pages and len(pages[-1]) == 1:
            pages[-1].append(slide)
        else:
            pages.append([slide])
    return pages

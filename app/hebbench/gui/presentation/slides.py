"""Which boards a presentation shows."""

from collections.abc import Sequence
from pathlib import Path

import hebbench_breadboards

from .. import preferences
from ..preferences import Slide
from ..session import Session

OPEN_BOARD = ""


def path_of(slide: Slide) -> Path:
    return hebbench_breadboards.paths().get(slide.board) or Path(slide.board)


def planned(session: Session, *, prefer_plan: bool = False) -> list[Slide]:
    """The open board: in the user's plan if it is there, in the course if a lesson, or alone."""
    plan = list(preferences.read().slides)
    is_in_plan = any(is_open_in(session, slide) for slide in plan)
    if plan and (prefer_plan or is_in_plan or not session.board.components):
        return plan
    lessons = [Slide(id) for id in hebbench_breadboards.paths()]
    is_alone = session.board.components and not session.is_lesson
    return [Slide(OPEN_BOARD)] if is_alone else lessons


def is_open_in(session: Session, slide: Slide) -> bool:
    return slide.board == OPEN_BOARD or path_of(slide) == session.path


def title_of(session: Session) -> str:
    board = session.board
    title = board.title or session.name
    return f"{board.lesson.id}  {title}" if board.lesson.id[:1].isdigit() else title


def pages_of(slides: Sequence[Slide]) -> list[list[Slide]]:
    """At most two boards share a page."""
    pages: list[list[Slide]] = []
    for slide in slides:
        if slide.beside and pages and len(pages[-1]) == 1:
            pages[-1].append(slide)
        else:
            pages.append([slide])
    return pages

"""What happened along a run, and how much of the run the timeline shows."""

import math
import re
from typing import Literal, NamedTuple

from hebbench.engine.simulation import Simulation
from hebbench.experiments.formulas import number_text
from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes, Edit

from ..session import Session

Kind = Literal["edit", "phase", "pause", "branch", "breakpoint", "diverged", "bookmark"]

_SHORTEST_SPAN = 100
_AT_SAMPLE = re.compile(r"sample\s*==\s*(\d{1,16})")


class Mark(NamedTuple):
    at: int
    kind: Kind
    about: str | Edit  # a dragged slider leaves thousands of edits, so they are worded on demand
    name: str = ""  # written beside it, where there is room

    def words(self, board: Breadboard) -> str:
        return self.about if isinstance(self.about, str) else _edit_words(board, self.about)


def branch_point(simulation: Simulation) -> tuple[int, int] | None:
    """Where this run parted from its ghost, and how far the ghost had got."""
    if (ghost := simulation.ghost) is None:
        return None
    shared = {*map(id, ghost.timeline.edits)}
    own = (edit.at for edit in simulation.timeline.edits if id(edit) not in shared)
    return next(own, 0), ghost.reached


def marks_of(session: Session, branch: tuple[int, int] | None = None) -> list[Mark]:
    """In the order in which they are drawn, the most important last."""
    board, frame = session.board, session.frame
    marks = [Mark(edit.at, "edit", edit) for edit in frame.edits]
    for phase in (phase for phase in board.phases if not phase.only_paces):
        words = f"Phase: {phase.label or _set_words(board, phase.set)}"
        marks.append(Mark(phase.at, "phase", words, phase.label))
    if board.pause_at:
        marks.append(Mark(board.pause_at, "pause", "The run pauses here"))
    if branch:
        words = f"The ghost, which ran on to sample {branch[1]:,}, parts from this run here"
        marks.append(Mark(branch[0], "branch", words))
    for found in filter(None, map(_AT_SAMPLE.fullmatch, session.breakpoints)):
        marks.append(Mark(int(found[1]), "breakpoint", "Breakpoint"))
    if frame.diverged:
        words = f"{board.label(frame.diverged.component)} overflows after this"
        marks.append(Mark(frame.diverged.sample, "diverged", words))
    return marks + [Mark(b.at, "bookmark", f"Bookmark: {b.name}", b.name) for b in frame.bookmarks]


def _edit_words(board: Breadboard, edit: Edit) -> str:
    if edit.randomize:
        return f"Randomized {', '.join(map(board.label, edit.randomize))}"
    return f"Set {_set_words(board, edit.set)}"


def _set_words(board: Breadboard, changes: Changes) -> str:
    parts = []
    for target, value in changes.items():
        key, _, name = target.partition(".")
        words = f"{board.label(key)}'s {name.replace('_', ' ')}"
        if isinstance(value, bool):
            words += " on" if value else " off"
        elif isinstance(value, float | int | str):
            words += f" to {number_text(value) if isinstance(value, float) else value}"
        parts.append(words[:120])
    return ", ".join(parts)


def span_of(session: Session, ghost_end: int = 0) -> int:
    """The last sample on the timeline. It grows by round jumps, so that marks mostly stay put."""
    board, frame = session.board, session.frame
    if frame.diverged:
        return max(1, frame.reached)
    # Like the scopes, it shows as much of the ghost as leaves half of the room to the run.
    last = max(frame.reached, min(ghost_end, 2 * frame.reached))
    if frame.reached < board.pause_at or last == board.pause_at > 0:
        return board.pause_at
    ahead = max((phase.at for phase in board.phases), default=0)
    return round_up(max(_SHORTEST_SPAN, last, ahead * 1.1), (1, 1.5, 2, 3, 4, 6, 8))


def round_up(number: float, leads: tuple[float, ...] = (1, 2, 5)) -> int:
    power: int = 10 ** math.floor(math.log10(max(1, number)))
    return next(round(lead * power) for lead in (*leads, 10) if lead * power >= number)

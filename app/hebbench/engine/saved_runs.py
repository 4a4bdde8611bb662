"""Store where a run stands in its board, and take it up again."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np

from hebbench.model.board import Breadboard
from hebbench.model.data_files import digest_of
from hebbench.model.sections import Bookmark, Edit, Phase, SavedRun
from hebbench.model.writing import plain
from hebbench_components.core import BoardError, FilePath, Floats, Ref
from hebbench_components.core.limits import MAX_ARRAY
from hebbench_components.synapses.base import Synapse

from .editing import edited, is_state, parameters_in
from .moment import Moment
from .program import Program
from .timeline import Timeline

_THEN = "The saved weights are kept, and the run starts again from sample 0."
DATA_CHANGED = f"The data file has changed since this run was saved. {_THEN}"


def _board_digest(board: Breadboard) -> str:
    """Of all that decides a run, data files aside. Probes, layout and words are left out."""
    analysis = board.analysis()
    parts: list[object] = [board.seed, sorted(analysis.network)]
    for phase in board.acting_phases:
        kept = {t: v for t, v in phase.set.items() if not t.endswith(".path")}
        parts.append((phase.at, sorted(plain(kept).items())))
    digest = hashlib.sha256(repr(parts).encode())
    for key in sorted(analysis.order):
        digest.update(f"{key}:{board[key].type_name}".encode())
        for name, value in sorted(board[key].settings.items()):
            if not isinstance(board[key].parameters[name], FilePath):
                is_array = isinstance(value, np.ndarray)
                digest.update(
                    name.encode() + (value.tobytes() if is_array else repr(value).encode())
                )
    return digest.hexdigest()[:16]


def _data_digest(board: Breadboard) -> str:
    sites = board.analysis().sites
    return "".join(digest_of(rows) for key in sorted(sites) if (rows := sites[key].file_rows))


def _saved_signals(program: Program) -> dict[str, Ref]:
    """By their names in the file. Weights are saved as users see them, if that fits in a file."""
    named = {}
    for ref, buffer in program.buffers.items():
        name = str(ref).removesuffix(":state")
        component, site = program.analysis.components[ref.key], program.analysis.sites[ref.key]
        if buffer.fixed:
            continue
        if not is_state(name):
            named[name] = ref
        elif isinstance(component, Synapse) and math.prod(component.shape(site)) > MAX_ARRAY:
            named[str(ref)] = ref
        else:
            named[name] = Ref(*name.split("."))
    return dict(sorted(named.items(), key=lambda item: not is_state(item[0])))


def saved_run(
    timeline: Timeline, now: Moment, reached: int, bookmarks: Sequence[Bookmark]
) -> SavedRun:
    """To go with `timeline.board_at()`, the board after all edits."""
    board = timeline.board_at()
    start = {
        f"{key}.{name}": value
        for key in board.analysis().order
        for name, value in timeline.origin[key].changed_from(board[key]).items()
    }
    state = {name: now.read(str(ref)) for name, ref in _saved_signals(now.program).items()}
    digests = _board_digest(board), _data_digest(board)
    return SavedRun(
        now.sample, reached, *digests, start, tuple(timeline.edits), tuple(bookmarks), state
    )


def learned_in(run: SavedRun) -> dict[str, Floats]:
    return {name: _numbers(name, value) for name, value in run.state.items() if is_state(name)}


def _numbers(name: str, value: object) -> Floats:
    try:
        return np.asarray(value, dtype=float)
    except (ValueError, TypeError, OverflowError):
        raise BoardError(f"run.state: {name} must be numbers.") from None


def why_not_resumable(board: Breadboard, run: SavedRun) -> str:
    if run.board_digest != _board_digest(board):
        return f"The board has changed since its run was saved. {_THEN}"
    if run.data_digest != _data_digest(board):
        return DATA_CHANGED
    return ""


def resume(board: Breadboard, run: SavedRun) -> tuple[Timeline, Moment]:
    """The stored state becomes a checkpoint, so nothing is replayed to reach it."""
    timeline = Timeline(board.updated(run.start), run.edits)
    changes: list[Phase | Edit] = [*timeline.phases, *timeline.edits]
    settings = timeline.origin.copy()
    for change in sorted(changes, key=lambda change: change.at):
        if change.at <= run.sample:
            settings.update(parameters_in(change.set))
    in_force = {
        f"{key}.{name}": value
        for key in settings.analysis().order
        for name, value in settings[key].changed_from(timeline.moment(0).board[key]).items()
    }
    shell = edited(timeline.moment(0), Edit(0, in_force | learned_in(run)))
    values = shell.values.copy()
    for name, ref in _saved_signals(shell.program).items():
        if is_state(name):
            continue
        view, lasting = shell.program.slots[ref].view(values), shell.program.buffers[ref].lasting
        # Scratch signals differ between releases, so only lasting state has to be there.
        stored = _numbers(name, run.state.get(name, () if lasting else view))
        if stored.shape != view.shape or (lasting and not np.isfinite(stored).all()):
            raise BoardError(f"run.state: {name} must be finite numbers of shape {view.shape}.")
        view[:] = stored
    now = Moment(run.sample, shell.board, shell.program, values)
    timeline.checkpoints.pin(now)
    return timeline, now

"""Parts of boards, for the clipboard and the starter networks. A part is itself a board."""

import re
from collections.abc import Collection, Mapping

import msgspec

from hebbench.model import layout
from hebbench.model.board import Breadboard
from hebbench.model.data_files import is_elsewhere
from hebbench.model.files import moved_to
from hebbench.model.layout import Point
from hebbench.model.reading import FORMAT, board_from_text
from hebbench.model.writing import board_in_pieces
from hebbench_components.core import BoardError, Component, FilePath
from hebbench_components.core.limits import MAX_BOARD_BYTES, MAX_WIRES
from hebbench_components.probes.base import Shown, ShownList, named

from .editing import snapped

_NAME = re.compile(r"(?<![\w.])\w+\b(?!\s*\()")  # neither a signal after a dot nor a function


def _paths(board: Breadboard) -> dict[str, str]:
    return {
        f"{key}.{name}": component.value(name)
        for key, component in board.components.items()
        for name, parameter in component.parameters.items()
        if isinstance(parameter, FilePath) and component.value(name)
    }


def extract(board: Breadboard, keys: Collection[str], notes: Collection[int] = ()) -> Breadboard:
    """These blocks with the wires among them. Data paths become absolute, to work anywhere."""
    part, placed = Breadboard(seed=board.seed), layout.positions(board)
    for key in (key for key in board.components if key in keys):
        part.add(key, board[key], label=board.labels.get(key, ""))
        part.positions[key] = placed[key]
    part.update({target: (board.folder / path).as_posix() for target, path in _paths(part).items()})
    part.wires = [wire for wire in board.wires if wire.source in part and wire.target in part]
    part.notes = tuple(board.notes[index] for index in sorted(notes))
    return part


def to_text(part: Breadboard) -> str:
    return "".join(board_in_pieces(part))


def is_board_text(text: str) -> bool:
    return bool(re.search(r"^[ \t]*(\[components[.\]]|\[\[notes\]\]|format *=)", text, re.M))


def from_text(text: str) -> Breadboard:
    """A whole file's text, or just some of its tables."""
    if len(text) > MAX_BOARD_BYTES:
        raise BoardError(f"a board can have at most {MAX_BOARD_BYTES // 10**6} MB.")
    has_format = re.search(r"^[ \t]*format *=", text.partition("[components")[0], re.M)
    return board_from_text(text if has_format else f"format = {FORMAT}\n{text}")


def insert(board: Breadboard, part: Breadboard, centre: Point | None = None) -> list[str]:
    """Add a part around `centre`, or else where there is room. Returns its new keys."""
    if len(board.wires) + len(part.wires) > MAX_WIRES:
        raise BoardError(f"A board can have at most {MAX_WIRES:,} wires.")
    part = part.copy()
    part.folder = board.folder
    known = set(_paths(board).values())
    for target, path in _paths(part).items():
        if is_elsewhere(path, board.folder) and path not in known:
            part.set(target, "")  # its block asks for the file
    part, own = moved_to(part, board.folder), layout.positions(part)
    across, down = _shift(board, part, own, centre)

    def moved(point: Point) -> Point:
        return snapped((point[0] + across, point[1] + down), 1)

    renamed = {}
    for key, component in part.components.items():
        new = renamed[key] = board.unused_key(key)
        board.add(new, component, label=part.labels.get(key, ""))
        board.positions[new] = moved(own[key])
    for new in renamed.values():
        board.components[new] = _repointed(board[new], renamed)
    board.wires += [
        wire._replace(source=renamed[wire.source], target=renamed[wire.target])
        for wire in part.wires
    ]
    board.notes += tuple(msgspec.structs.replace(n, position=moved(n.position)) for n in part.notes)
    return list(renamed.values())


def _repointed(component: Component, renamed: Mapping[str, str]) -> Component:
    """A probe's expressions follow the blocks that were copied with it."""

    def rewritten(text: str) -> str:
        expression = named(text).expression
        new = _NAME.sub(lambda word: renamed.get(word[0], word[0]), expression)
        return text.removesuffix(expression) + new

    changes: dict[str, object] = {}
    for name, value in component.settings.items():
        if isinstance(component.parameters.get(name), Shown):
            changes[name] = rewritten(value)
        elif isinstance(component.parameters.get(name), ShownList):
            changes[name] = tuple(map(rewritten, value))
    return component.replace(**changes) if changes else component


def _shift(
    board: Breadboard, part: Breadboard, own: Mapping[str, Point], centre: Point | None
) -> Point:
    points = [*own.values(), *(note.position for note in part.notes)]
    if not points:
        return 0, 0
    xs, ys = zip(*points, strict=True)
    if centre is not None:
        return snapped((centre[0] - (min(xs) + max(xs)) / 2, centre[1] - (min(ys) + max(ys)) / 2))
    placed = layout.positions(board)
    if not (placed and own):
        return (0, 0) if own else (20, 40)
    taken_xs, taken_ys = zip(*placed.values(), strict=True)
    across = 0 if min(taken_xs) <= min(xs) <= max(taken_xs) else min(taken_xs) - min(xs)
    if len(own) > 1 or part.notes:
        return snapped((across, max(taken_ys) + layout.ROW - min(ys)))
    ((key, (x, y)),) = own.items()
    wanted = (x + across, min(max(y, min(taken_ys)), max(taken_ys)))
    free_x, free_y = layout.Floor(board, placed).free_spot(wanted, layout.size_of(part, key))
    return free_x - x, free_y - y

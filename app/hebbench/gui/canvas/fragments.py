"""Parts of boards, for the clipboard and the starter networks. A part is itself a board."""

import re
from collections.abc import Collection

import msgspec

from hebbench.model import layout
from hebbench.model.board import Breadboard
from hebbench.model.files import moved_to
from hebbench.model.layout import Point
from hebbench.model.reading import FORMAT, board_from_text
from hebbench.model.writing import board_to_text
from hebbench_components.core import BoardError, FilePath
from hebbench_components.core.limits import MAX_BOARD_BYTES, MAX_WIRES

from .editing import snapped


def extract(board: Breadboard, keys: Collection[str], notes: Collection[int] = ()) -> Breadboard:
    """These blocks with the wires among them. Data paths become absolute, to work anywhere."""
    part, placed = Breadboard(seed=board.seed), layout.positions(board)
    for key in (key for key in board.components if key in keys):
        component = board[key]
        paths = {
            name: (board.folder / component.value(name)).resolve().as_posix()
            for name, parameter in component.parameters.items()
            if isinstance(parameter, FilePath) and component.value(name)
        }
        part.add(key, component, label=board.labels.get(key, ""), **paths)
        part.positions[key] = placed[key]
    part.wires = [wire for wire in board.wires if wire.source in part and wire.target in part]
    part.notes = tuple(board.notes[index] for index in sorted(notes))
    return part


def to_text(part: Breadboard) -> str:
    return board_to_text(part)


def is_board_text(text: str) -> bool:
    return bool(re.search(r"^[ \t]*(\[components[.\]]|\[\[notes\]\]|format *=)", text, re.M))


def from_text(text: str) -> Breadboard:
    """A whole file's text, or just some of its tables."""
    if len(text) > MAX_BOARD_BYTES:
        raise BoardError(f"a board can have at most {MAX_BOARD_BYTES // 10**6} MB.")
    has_format = re.search(r"^[ \t]*format *=", text.partition("[components")[0], re.M)
    return board_from_text(text if has_format else f"format = {FORMAT}\n{text}")


def insert(board: Breadboard, part: Breadboard, centre: Point | None = None) -> list[str]:
    """Add a part around `centre`, or else below all there is. Returns its new keys."""
    if len(board.wires) + len(part.wires) > MAX_WIRES:
        raise BoardError(f"A board can have at most {MAX_WIRES:,} wires.")
    part = part.copy()
    part.folder = board.folder
    part, own = moved_to(part, board.folder), layout.positions(part)
    across, down = _shift(board, [*own.values(), *(n.position for n in part.notes)], centre)

    def moved(point: Point) -> Point:
        return snapped((point[0] + across, point[1] + down), 1)

    renamed = {}
    for key, component in part.components.items():
        new = renamed[key] = board.unused_key(key)
        board.add(new, component, label=part.labels.get(key, ""))
        board.positions[new] = moved(own[key])
    board.wires += [
        wire._replace(source=renamed[wire.source], target=renamed[wire.target])
        for wire in part.wires
    ]
    board.notes += tuple(msgspec.structs.replace(n, position=moved(n.position)) for n in part.notes)
    return list(renamed.values())


def _shift(board: Breadboard, points: list[Point], centre: Point | None) -> Point:
    if not points:
        return 0, 0
    xs, ys = zip(*points, strict=True)
    if centre is not None:
        return snapped((centre[0] - (min(xs) + max(xs)) / 2, centre[1] - (min(ys) + max(ys)) / 2))
    placed = layout.positions(board).values()
    if not placed:
        return 0, 0
    left, right = min(x for x, _ in placed), max(x for x, _ in placed)
    across = 0 if left <= min(xs) <= right else left - min(xs)
    return snapped((across, max(y for _, y in placed) + layout.ROW - min(ys)))

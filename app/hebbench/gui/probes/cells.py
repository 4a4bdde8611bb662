"""What the probes that show each entry of a matrix share: a cursor, and picking a weight."""

import functools
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from hebbench_components.core import Floats
from hebbench_components.probes.base import SingleProbe

from ..session import Weight
from .axes import largest
from .figures import brief
from .sheet import Sheet
from .subject import is_played, padded, weights_of
from .view import NOT_PLAYED, Numbers, View

P = TypeVar("P", bound=SingleProbe)
Cell = tuple[int, int]

_SHADES = 255  # odd, so that one is the very middle
_MOVES = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_PageUp: (-10, 0),
    Qt.Key.Key_PageDown: (10, 0),
}


def signed_colours(sheet: Sheet, shares: Floats, fault: str = "muted") -> Floats:
    """RGB for values from -1 to 1, with the background for 0 and grey for NaN."""
    return shaded(sheet, (shares + 1) / 2, ("negative", "surface", "positive"), fault)


def shaded(sheet: Sheet, shares: Floats, stops: tuple[str, ...], fault: str = "bad") -> Floats:
    """RGB for values from 0 to 1, passing through the stops. What is not finite is a fault."""
    table = _ramp(tuple(sheet.colour(colour).name() for colour in (*stops, fault)))
    places = np.where(np.isfinite(shares), np.rint(shares.clip(0, 1) * (_SHADES - 1)), _SHADES)
    return np.asarray(table.take(places.astype(np.intp), axis=0))


@functools.lru_cache(maxsize=16)
def _ramp(colours: tuple[str, ...]) -> NDArray[np.uint8]:
    """Shades through all the colours but the last, which follows them alone."""
    *stops, fault = (list(bytes.fromhex(colour[1:])) for colour in colours)
    places = np.linspace(0, len(stops) - 1, _SHADES)
    parts = [np.interp(places, range(len(stops)), part) for part in zip(*stops, strict=True)]
    return np.vstack([np.column_stack(parts).round(), fault]).astype(np.uint8)


class CellView(View[P]):
    matrix: Floats = np.zeros((1, 1))
    top = 0.0  # the greatest finite magnitude
    owner = ""  # the synapse, if these are its weights
    row_names: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()
    cursor: Cell | None = None
    explains = True  # choosing a weight asks for its worked update

    def gather(self) -> None:
        subject, expression = self.subject, self.subject.signals[0].expression
        (value,) = self.values(expression)
        self.owner = weights_of(expression)
        self.matrix, self.top = np.atleast_2d(value), largest(value)
        rows, columns = self.matrix.shape
        self.column_names = subject.names(expression, columns)
        self.row_names = subject.names(f"{self.owner}.output", rows) if self.owner else ()
        if not self.has_played and is_played(expression):
            self.note = NOT_PLAYED

    def numbers(self) -> Numbers:
        header = padded(self.column_names, self.matrix.shape[1])
        return Numbers(header, (row.tolist() for row in self.matrix))

    def cell_at(self, at: QPointF) -> Cell | None:
        raise NotImplementedError

    @property
    def marked(self) -> Cell | None:
        """The picked weight, wherever it was picked; for other signals, the cursor."""
        picked, (rows, columns) = self.session.picked, self.matrix.shape
        cell = self.cursor
        if self.owner:
            cell = (picked.row, picked.column) if picked and picked.key == self.owner else None
        return cell if cell and cell[0] < rows and cell[1] < columns else None

    def move_to(self, cell: Cell, extend: bool = False) -> None:
        self.cursor = cell
        if self.owner:
            self.session.pick(Weight(self.owner, *cell), explain=self.explains)
        self.changed.emit()

    def press(self, event: QMouseEvent) -> None:
        if cell := self.cell_at(event.position()):
            self.move_to(cell, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def hover(self, at: QPointF | None) -> Qt.CursorShape:
        picks = at is not None and self.owner and self.cell_at(at)
        return Qt.CursorShape.PointingHandCursor if picks else super().hover(at)

    def key_press(self, event: QKeyEvent) -> bool:
        move = _MOVES.get(Qt.Key(event.key()))
        if move:
            row, column = np.add(self.marked, move) if self.marked else (0, 0)
            rows, columns = self.matrix.shape
            cell = (int(np.clip(row, 0, rows - 1)), int(np.clip(column, 0, columns - 1)))
            self.move_to(cell, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        return bool(move)

    def describe(self, at: QPointF) -> str:
        if not (cell := self.cell_at(at)):
            return ""
        row, column = cell
        across = self.column_names[column] if self.column_names else column + 1
        down = self.row_names[row] if self.row_names else row + 1
        where = f"input {across} to output {down}" if self.owner else f"row {down}, column {across}"
        return f"{brief(self.matrix[cell], 8)}\n{where}"

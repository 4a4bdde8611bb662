"""Each number as a square. Where squares would be too small to see, as a shade."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from hebbench_components.core import Floats
from hebbench_components.probes.matrices import Hinton

from .axes import Key, draw_legend, rounded_up
from .cells import Cell, CellView, signed_colours
from .figures import brief
from .sheet import RIGHT, Sheet

_LEAST_SQUARE, _MOST_SQUARE = 4, 90
_LEAST_TITLED_LINES = 6


class Layout(NamedTuple):
    """The matrix as one panel, or each of its rows folded into a panel shaped like its picture."""

    corner: QPointF
    width: float  # of one cell
    height: float
    fold: tuple[int, int] | None = None
    across: int = 1  # panels
    gap: float = 0.0  # between them

    def corners(self, rows: Floats, columns: Floats) -> tuple[Floats, Floats]:
        left, top = self.corner.x(), self.corner.y()
        if self.fold is None:
            return left + columns * self.width, top + rows * self.height
        tall, wide = self.fold
        lefts = left + rows % self.across * (wide * self.width + self.gap / 2)
        tops = top + rows // self.across * (tall * self.height + self.gap)
        return lefts + columns % wide * self.width, tops + columns // wide * self.height

    def box(self, first: Cell, last: Cell) -> QRectF:
        x, y = self.corners(*np.array([first, last], dtype=float).T)
        return QRectF(x[0], y[0], x[1] - x[0] + self.width, y[1] - y[0] + self.height)


class HintonView(CellView[Hinton]):
    hint = "Click a weight, or use the arrow keys, to see its update worked through."
    layout: Layout | None = None
    _picture: tuple[int, int] | None = None
    _titled = False
    _upright = 0.0  # the height of the columns' names, if they are turned

    def reshape(self) -> None:
        signals = self.subject.signals
        rows, columns = self.size_of(signals[0].expression) if signals else (1, 1)
        self.aspect = float(np.clip(columns / rows, 1.0, 2.2))
        self.appetite = 1.0 if rows * columns > 12 else 0.6 if rows > 1 else 0.5

    def gather(self) -> None:
        super().gather()
        table = self.subject.picture_table(self.subject.signals[0].expression, self.matrix.shape[1])
        self._picture = table.image_shape if table else None

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        full = self.probe.largest or self.top
        keys = [Key("+", "positive", "box"), Key("−", "negative", "box")]
        limit = f" (full at {brief(full)})" if self.top > 1.02 * full else ""
        keys.append(Key(f"largest {brief(self.top)}{limit}", "muted", "none"))
        if not np.isfinite(self.matrix).all():
            keys.append(Key("∞ or NaN", "muted", "box"))
        rows, columns = self.matrix.shape
        aside, line = max(95 * sheet.scale, sheet.width(keys[2].name) + 20), sheet.line_height
        if box.width() - aside > box.height() * columns / rows and not self._picture:
            for place, key in enumerate(keys):
                top = box.center().y() + (place - len(keys) / 2) * line
                draw_legend(sheet, QRectF(box.right() - aside, top, aside, line), [key])
            room = box.adjusted(0, 0, -aside, 0)
        else:
            room = draw_legend(sheet, box, keys)
        self.layout = layout = self._lay_out(sheet, room)
        if layout.fold:
            for row in range(rows):
                panel = layout.box((row, 0), (row, columns - 1))
                sheet.painter.fillRect(panel, sheet.colour("window"))
                above = QRectF(panel.left(), panel.top() - layout.gap, panel.width(), layout.gap)
                sheet.write(above, self.row_names[row] if self.row_names else f"row {row + 1}")
        else:
            panel = layout.box((0, 0), (rows - 1, columns - 1))
            sheet.painter.fillRect(panel, sheet.colour("window"))
            self._draw_labels(sheet, layout, panel)
        if min(layout.width, layout.height) >= _LEAST_SQUARE:
            self._draw_squares(sheet, layout, self.matrix / (full or 1.0))
        else:
            sheet.pixels(panel, signed_colours(sheet, _pooled(self.matrix, panel) / (full or 1.0)))
            sheet.outline(panel)
        if sheet.live and (cell := self.marked):
            sheet.outline(layout.box(cell, cell), "text", 1.6)

    def _lay_out(self, sheet: Sheet, box: QRectF) -> Layout:
        (rows, columns), line = self.matrix.shape, sheet.line_height
        names = self.row_names or [str(rows)]
        # Where height is short, it goes to the squares rather than to "input" and "output".
        self._titled = bool(self.owner) and box.height() >= _LEAST_TITLED_LINES * line
        margin = line * self._titled + min(max(map(sheet.width, names)), box.width() / 4) + 5
        room = box.adjusted(margin, 2, -2, -line * (1 + self._titled))
        side = min(room.width() / columns, room.height() / rows, _MOST_SQUARE * sheet.scale)
        self._upright, longest = 0.0, max(map(sheet.width, self.column_names[:100]), default=0.0)
        if longest > side >= 0.8 * line and not self._picture:
            spare = room.height() + line - rows * max(0.8 * line, 0.7 * side)
            if (upright := min(longest + 4, spare)) > 1.2 * side:
                self._upright, self._titled = upright, False
                room = box.adjusted(margin, 2, -2, -upright - 2)
                side = min(side, room.height() / rows)
        if self._picture and rows <= 64:
            tall, wide = self._picture

            def fit(across: int) -> float:
                width = (box.width() - (across - 1) * line / 2) / across / wide
                return min(width, (box.height() / math.ceil(rows / across) - line) / tall)

            across = max(range(1, rows + 1), key=fit)
            if (folded := math.floor(fit(across))) >= max(_LEAST_SQUARE, 1.2 * side):
                width = across * (wide * folded + line / 2) - line / 2
                height = math.ceil(rows / across) * (tall * folded + line)
                corner = box.center() - QPointF(width / 2, height / 2 - line)
                return Layout(
                    corner.toPoint().toPointF(), folded, folded, self._picture, across, line
                )
        width = height = side
        if side < _LEAST_SQUARE:
            width, height = min(room.width() / columns, 24), min(max(room.height(), 1) / rows, 24)
        corner = room.center() - QPointF(columns * width, rows * height) / 2
        return Layout(corner.toPoint().toPointF(), width, height)

    def _draw_squares(self, sheet: Sheet, layout: Layout, shares: Floats) -> None:
        finite = np.isfinite(self.matrix)
        kinds = {
            "positive": finite & (shares > 0),
            "negative": finite & (shares < 0),
            "muted": ~finite,
        }
        for colour, chosen in kinds.items():
            rows, columns = np.array(np.nonzero(chosen), dtype=float)
            cell = min(layout.width, layout.height)
            side = np.sqrt(np.fmin(np.abs(shares[chosen]), 1.0)) * (cell - max(0.6, 0.08 * cell))
            left, top = layout.corners(rows, columns)
            left, top = left + (layout.width - side) / 2, top + (layout.height - side) / 2
            sheet.boxes(left, top, side, side, colour, smooth=len(side) < 1500)

    def _draw_labels(self, sheet: Sheet, layout: Layout, panel: QRectF) -> None:
        (rows, columns), line = self.matrix.shape, sheet.line_height
        named = bool(self.column_names) and layout.width >= 0.6 * sheet.width(self.column_names[0])
        needed = layout.width if named else sheet.width(str(columns)) + 6
        stride = int(rounded_up(max(1.0, needed / layout.width)))
        for column, name in enumerate(self.column_names if self._upright else ()):
            left = panel.left() + (column + 0.5) * layout.width - line / 2
            below = QRectF(left, panel.bottom() + 3, line, self._upright)
            sheet.write_upwards(below, name, align=RIGHT)
        for column in () if self._upright else range(stride - 1, columns, stride):
            middle, width = panel.left() + (column + 0.5) * layout.width, max(needed, layout.width)
            name = self.column_names[column] if named else str(column + 1)
            sheet.write(QRectF(middle - width / 2, panel.bottom() + 1, width, line), name)
        stride = int(rounded_up(max(1.0, 0.85 * line / layout.height)))
        width = min(max(map(sheet.width, self.row_names or [str(rows)])), panel.left() - line)
        for row in range(stride - 1, rows, stride) if rows > 1 or self.owner else ():
            middle = panel.top() + (row + 0.5) * layout.height
            name = self.row_names[row] if self.row_names else str(row + 1)
            sheet.write(
                QRectF(panel.left() - width - 4, middle - line / 2, width, line), name, align=RIGHT
            )
        if self._titled:
            centre, half = panel.center(), 3 * line
            sheet.write(QRectF(centre.x() - half, panel.bottom() + line, 2 * half, line), "input")
            left = panel.left() - width - 5 - line
            sheet.write_upwards(QRectF(left, centre.y() - half, line, 2 * half), "output")

    def cell_at(self, at: QPointF) -> Cell | None:
        if (layout := self.layout) is None:
            return None
        rows, columns = self.matrix.shape
        for row in range(rows if layout.fold else 1):
            panel = layout.box((row, 0), (row if layout.fold else rows - 1, columns - 1))
            if panel.adjusted(0, 0, -1e-6, -1e-6).contains(at):
                down = int((at.y() - panel.top()) / layout.height)
                across = int((at.x() - panel.left()) / layout.width)
                return (row, down * layout.fold[1] + across) if layout.fold else (down, across)
        return None


def _pooled(matrix: Floats, panel: QRectF) -> Floats:
    """At most one entry to a pixel: the one of greatest magnitude, so that none is lost."""
    low = high = matrix
    for axis, pixels in ((1, panel.width()), (0, panel.height())):
        count = max(1, int(pixels))
        if matrix.shape[axis] > count:
            starts = np.arange(count) * matrix.shape[axis] // count
            low, high = (
                np.minimum.reduceat(low, starts, axis),
                np.maximum.reduceat(high, starts, axis),
            )
    return np.where(-low > high, low, high)

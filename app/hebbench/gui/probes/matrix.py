"""A signal's numbers in a table, and weights that are typed over."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QMargins, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from hebbench_components.core import BoardError
from hebbench_components.core.expressions import Constants, parse
from hebbench_components.probes.matrices import MatrixViewer

from ..patches import Patch
from .cells import Cell, CellView, signed_colours
from .figures import fixed, subscript
from .sheet import RIGHT, Sheet
from .view import NOT_PLAYED

_SMALLEST_TYPE, _LARGEST_TYPE = 9.0, 26.0
_MOST_MEASURED = 400
_LONGEST_ROW = 8
_WIDER = QMargins(20, 0, 20, 0)


class Page(NamedTuple):
    """The part of the table that is in sight."""

    area: QRectF
    rows: range
    columns: range
    type_size: float

    def box(self, cell: Cell) -> QRectF:
        width, height = self.area.width() / len(self.columns), self.area.height() / len(self.rows)
        left = self.area.left() + (cell[1] - self.columns.start) * width
        return QRectF(left, self.area.top() + (cell[0] - self.rows.start) * height, width, height)


class MatrixView(CellView[MatrixViewer]):
    hint = "Click a weight to see its update worked through. Scroll to see more."
    adjustments = ("_scrolled",)
    page: Page | None = None
    anchor: Cell | None = None
    _scrolled = (0.0, 0.0)
    _letters = 0  # the widest entry so far, so that the table does not twitch

    def reshape(self) -> None:
        signals = self.subject.signals
        rows, columns = self.size_of(signals[0].expression) if signals else (1, 1)
        self.aspect = float(np.clip(2.2 * columns / (rows + 1), 1.0, 3.0))
        self.appetite = 0.35 if rows * columns <= 4 else 0.6 if rows * columns <= 16 else 1.2
        self._letters = 0

    def gather(self) -> None:
        super().gather()
        rows, columns = self.matrix.shape
        if rows == 1 and columns > _LONGEST_ROW and not self.owner:  # more of it fits like this
            table = self.subject.picture_table(self.subject.signals[0].expression, columns)
            self.matrix = self.matrix.reshape((table and table.image_shape) or (columns, 1))
            self.row_names, self.column_names = () if table else self.column_names, ()

    def _text(self, value: float, short: bool = False) -> str:
        text = fixed(value, getattr(self.probe, "decimals", 3))
        return text.rstrip("0").rstrip(".") if short and "." in text and "e" not in text else text

    def _heading(self, names: tuple[str, ...], letter: str, index: int) -> str:
        if names:
            return names[index]
        return letter + subscript(index + 1) if self.owner else str(index + 1)

    def _lay_out(self, sheet: Sheet, box: QRectF) -> Page:
        (rows, columns), line = self.matrix.shape, sheet.line_height
        first = self.matrix.flat[:_MOST_MEASURED].tolist()
        short = self.matrix.size > 24
        letters = max(len(self._text(value, short)) for value in (*first, self.top))
        self._letters = letters if letters < self._letters - 2 else max(letters, self._letters)
        headings = self.row_names or [self._heading((), "y", rows - 1)]
        margin = min(max(map(sheet.width, headings)) + 6, box.width() / 4)
        margin *= rows > 1 or bool(self.owner)
        room = box.adjusted(margin, line, -5, -5)
        wide, tall = sheet.width("0" * self._letters + ".", 20) / 20, 1.45 * sheet.scale
        size = min(room.width() / columns / wide, room.height() / rows / tall, _LARGEST_TYPE)
        size = max(math.floor(size), _SMALLEST_TYPE)
        across = max(1, min(columns, int(room.width() / (size * wide))))
        down = max(1, min(rows, int(room.height() / (size * tall))))
        width = min(room.width(), across * max(1.25 * size * wide, 2.5 * size * sheet.scale))
        height = min(room.height(), down * 1.5 * size * tall)
        area = QRectF(0, 0, width, height)
        area.moveCenter(room.center())
        top = max(0, min(self._scrolled[0], rows - down))
        left = max(0, min(self._scrolled[1], columns - across))
        self._scrolled = (top, left)
        return Page(
            area, range(int(top), int(top) + down), range(int(left), int(left) + across), size
        )

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        self.page = page = self._lay_out(sheet, box)
        area, rows, columns = page.area, page.rows, page.columns
        names = (self.row_names, self.column_names, self.owner, self.matrix.shape)
        sheet.lay_ground(box, (page, names), lambda sheet: self._draw_margins(sheet, box, page))
        shown = self.matrix[rows.start : rows.stop, columns.start : columns.stop]
        sheet.pixels(area, signed_colours(sheet, 0.35 * (shown / (self.top or 1.0)), "border"))
        cell = page.box((rows.start, columns.start))
        lefts = area.left() + cell.width() * np.arange(len(columns))
        tops = area.top() + cell.height() * np.arange(len(rows))
        sheet.boxes(np.rint(lefts), area.top(), 1, area.height(), "grid")
        sheet.boxes(np.full(len(tops), area.left()), np.rint(tops), area.width(), 1, "grid")
        sheet.outline(area)
        texts = [self._text(value, self.matrix.size > 24) for value in shown.ravel().tolist()]
        sheet.table(lefts, tops, cell.size(), texts, page.type_size)
        if sheet.live and (marked := self.marked):
            chosen = page.box(marked).united(page.box(self.corner or marked)).intersected(area)
            if not chosen.isEmpty():
                sheet.outline(chosen, "accent", 2)

    def _draw_margins(self, sheet: Sheet, box: QRectF, page: Page) -> None:
        area, line = page.area, sheet.line_height
        for column in page.columns if self.matrix.size > 1 or self.owner else ():
            cell = page.box((page.rows.start, column))
            above = QRectF(cell.left(), area.top() - line - 1, cell.width(), line)
            sheet.write(above, self._heading(self.column_names, "x", column))
        for row in page.rows if len(self.matrix) > 1 or self.owner else ():
            cell = page.box((row, page.columns.start))
            beside = QRectF(box.left() - 2, cell.top(), area.left() - box.left() - 2, cell.height())
            sheet.write(beside, self._heading(self.row_names, "y", row), align=RIGHT)
        self._draw_scroll_marks(sheet, page)

    def _draw_scroll_marks(self, sheet: Sheet, page: Page) -> None:
        (rows, columns), area, colour = self.matrix.shape, page.area, sheet.colour("muted", 0.6)
        if len(page.rows) < rows:
            top, tall = (area.height() * n / rows for n in (page.rows.start, len(page.rows)))
            sheet.painter.fillRect(
                QRectF(area.right() + 2, area.top() + top, 3, max(tall, 4)), colour
            )
        if len(page.columns) < columns:
            left, wide = (
                area.width() * n / columns for n in (page.columns.start, len(page.columns))
            )
            sheet.painter.fillRect(
                QRectF(area.left() + left, area.bottom() + 2, max(wide, 4), 3), colour
            )

    def cell_at(self, at: QPointF) -> Cell | None:
        page = self.page
        if page is None or not page.area.adjusted(0, 0, -1e-6, -1e-6).contains(at):
            return None
        row = page.rows[int((at.y() - page.area.top()) / page.area.height() * len(page.rows))]
        across = int((at.x() - page.area.left()) / page.area.width() * len(page.columns))
        inside = row < len(self.matrix) and page.columns[across] < self.matrix.shape[1]
        return (row, page.columns[across]) if inside else None

    @property
    def corner(self) -> Cell | None:
        """The far corner of the selection. A weight picked elsewhere stands alone."""
        return self.anchor if self.anchor and self.marked == self.cursor else self.marked

    def move_to(self, cell: Cell, extend: bool = False) -> None:
        self.anchor, self.cursor = (self.corner if extend else cell), cell
        if page := self.page:
            least = (cell[0] + 1 - len(page.rows), cell[1] + 1 - len(page.columns))
            self._scrolled = tuple(np.clip(self._scrolled, least, cell).tolist())
        super().move_to(cell)

    def wheel(self, event: QWheelEvent) -> bool:
        page, (rows, columns) = self.page, self.matrix.shape
        if page is None or (len(page.rows), len(page.columns)) == (rows, columns):
            return False
        down, across = event.angleDelta().y() / 60, event.angleDelta().x() / 60
        if len(page.rows) == rows or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            down, across = 0, across or down
        self._scrolled = (self._scrolled[0] - down, self._scrolled[1] - across)
        self.changed.emit()
        return True


class _Field(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
            self.editingFinished.emit()
        else:
            super().keyPressEvent(event)
        event.accept()


class EditorView(MatrixView):
    hint = "Click a weight and type a number. Drag to choose several; Delete sets them to 0."
    field: QLineEdit | None = None
    explains = False  # the lesson that says what to type stays in front
    _sent: Patch | None = None

    def gather(self) -> None:
        super().gather()
        if self.session.up_to_date:
            self._sent = None
        if not self.owner and self.note in ("", NOT_PLAYED):
            self.note = "Only weights can be typed over: wire in a synapse's weights."

    def drag(self, event: QMouseEvent) -> None:
        if (cell := self.cell_at(event.position())) and cell != self.marked:
            self.move_to(cell, extend=True)

    def double_click(self, event: QMouseEvent) -> bool:
        return bool(self.cell_at(event.position())) and self._open_field()

    def key_press(self, event: QKeyEvent) -> bool:
        key, typed = event.key(), event.text()
        if key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.owner and self.marked:
            self._fill(self._chosen(), 0.0)
            return True
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2):
            return self._open_field()
        if typed and typed in "0123456789+-.,":
            return self._open_field(typed)
        return super().key_press(event)

    def offers(self) -> dict[str, Callable[[], object]]:
        if not self.owner or self.message:
            return {}
        offers: dict[str, Callable[[], object]] = {}
        if self.marked:
            offers["Zero the Chosen Weights"] = lambda: self._fill(self._chosen(), 0.0)
        return offers | {"Zero All Weights": lambda: self._fill((slice(None),) * 2, 0.0)}

    def _chosen(self) -> tuple[slice, ...]:
        assert self.marked
        corners = zip(self.marked, self.corner or self.marked, strict=True)
        return tuple(slice(min(ends), max(ends) + 1) for ends in corners)

    def _fill(self, cells: tuple[slice, ...], value: float) -> None:
        # Quick typing can outrun the engine, whose frame then lacks the last edit.
        behind = not self.session.up_to_date and self._sent is not None
        weights = self._sent = Patch(np.array(self._sent if behind else self.matrix), cells, value)
        self.change({f"{self.owner}.weights": weights}, playful=False)

    def _open_field(self, typed: str = "") -> bool:
        screen, cell = self.parent(), self.marked
        if not (self.owner and self.page and cell) or self.field:
            return False
        assert isinstance(screen, QWidget)
        self.field = field = _Field(typed or f"{self.matrix[cell]:.6g}", screen)
        field.setAccessibleName("New weight")
        field.setAlignment(Qt.AlignmentFlag.AlignCenter)
        field.setModified(bool(typed))
        box = self.page.box(cell).toRect()
        field.resize(box.size().expandedTo(field.minimumSizeHint().grownBy(_WIDER)))
        field.move(max(0, min(box.left(), screen.width() - field.width())), box.top())
        cells = self._chosen()
        field.editingFinished.connect(lambda: self._close_field(cells))
        field.show()
        field.setFocus()
        field.deselect() if typed else field.selectAll()
        return True

    def _close_field(self, cells: tuple[slice, ...]) -> None:
        field, self.field = self.field, None
        if field is None:
            return
        typed = field.text().strip().replace("−", "-").replace(",", ".")
        if field.hasFocus() and (screen := field.parentWidget()):
            screen.setFocus()
        field.hide()
        field.deleteLater()
        if typed and field.isModified() and self.owner:
            try:
                value = parse(typed).evaluate(Constants({})).item()
            except (BoardError, ValueError):
                self.session.told.emit(f"'{typed}' is not a number, so the weight is unchanged.")
            else:
                self._fill(cells, value)

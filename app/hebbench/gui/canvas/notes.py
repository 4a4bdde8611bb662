"""Notes and labelled frames. A note's position is its top left corner."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsRectItem, QStyleOptionGraphicsItem, QWidget

from hebbench.model.sections import Note

from ..theme import Theme
from .drawing import LEFT, elided, faded, font, mixed, pen, plate, vacate, write

SMALLEST_FRAME = (80.0, 50.0)
HEADING = 24
_WIDEST, _PADDING, _LONGEST = 240, 7, 4000
_WRAPPED = Qt.TextFlag.TextWordWrap


class NoteItem(QGraphicsRectItem):
    def __init__(self, note: Note, theme: Theme) -> None:
        super().__init__()
        self.theme, self.selected = theme, False
        self.represent(note)

    def represent(self, note: Note) -> None:
        self.note = note
        if note.size:
            width, height = map(max, note.size, SMALLEST_FRAME)
        else:
            room = QRectF(0, 0, _WIDEST, 0)
            words = QFontMetricsF(font(13)).boundingRect(
                room, _WRAPPED, note.text[:_LONGEST] or " "
            )
            width, height = words.width() + 2 * _PADDING + 2, words.height() + 2 * _PADDING
        vacate(self)
        self.setRect(0, 0, width, height)
        self.setPos(*note.position)
        self.setZValue(-3 if note.size else -2)
        self.update()

    def extent(self) -> QRectF:
        return self.rect().translated(self.pos())

    def holds(self, point: QPointF) -> bool:
        """A frame is held by its heading or its edge, which leaves its inside to the blocks."""
        inside = self.extent().adjusted(7, HEADING, -7, -7)
        return self.extent().contains(point) and not (self.note.size and inside.contains(point))

    def has_grip_at(self, point: QPointF) -> bool:
        corner = self.extent().bottomRight() - QPointF(5, 5)
        return bool(self.note.size) and QLineF(corner, point).length() < 12

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        theme, box = self.theme, self.rect().adjusted(1, 1, -1, -1)
        chosen = pen(theme.accent, 1.8) if self.selected else None
        if self.note.size:
            plate(painter, box, faded(theme.accent, 0.05), chosen or pen(theme.border, 1.2), 10)
            text = elided(" ".join(self.note.text.split()), font(13, True), box.width() - 20)
            write(
                painter,
                QRectF(11, 2, box.width(), HEADING),
                text,
                font(13, True),
                theme.muted,
                LEFT,
            )
            if self.selected:
                x, y = box.right() - 4, box.bottom() - 4
                painter.drawLines([QLineF(x - n, y, x, y - n) for n in (5, 10)])
        else:
            plate(painter, box, mixed(theme.surface, "#f0c840", 0.18), chosen, 4)
            painter.setFont(font(13))
            painter.setPen(pen(theme.text))
            words = self.rect().adjusted(_PADDING, _PADDING, -_PADDING, 0)
            painter.drawText(words, _WRAPPED, self.note.text[:_LONGEST])

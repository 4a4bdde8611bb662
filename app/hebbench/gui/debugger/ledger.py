"""A weight's update as a sum: the weight before, each term with its numbers, the weight after.

Only symbols are typeset, once each, so that new numbers cost no more than a repaint.
"""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from hebbench.experiments.formulas import number_text
from hebbench.experiments.worked import WorkedRow

from .. import equations, theme, typesetting
from ..text import tooltip

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_WRAPPED = Qt.TextFlag.TextWordWrap
_HALF_BAR = 2.2  # in lines of type


class Entry(NamedTuple):
    latex: str
    text: str  # the same, until it has been typeset
    words: str
    figure: str
    numbers: str = ""
    share: float | None = None  # for a term: its value over the largest, from -1 to 1


def entries(update: WorkedRow, column: int, symbol: str) -> list[Entry]:
    before, after = float(update.before[column]), float(update.after[column])
    values = [float(term.values[column]) for term in update.terms]
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0.0)
    # Enough digits for the change to show.
    ratio = abs(before / (after - before)) if after != before else 1.0
    digits = 4 + min(5, max(0, int(math.log10(ratio)))) if 0 < ratio < math.inf else 4
    terms = [
        Entry(
            term.latex,
            term.text,
            term.words,
            "+" * (value > 0) + number_text(value),
            term.numbers(column),
            value / largest if largest and math.isfinite(value) else 0.0,
        )
        for term, value in zip(update.terms, values, strict=True)
    ]
    change = "+" * (after > before) + number_text(after - before) if after != before else "the same"
    return [
        Entry(symbol, symbol[0], "before", number_text(before, digits)),
        *terms,
        Entry(symbol, symbol[0], f"after ({change})", number_text(after, digits)),
    ]


class Ledger(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._lines: dict[str, int] = {}  # the most that each term has needed, so that none jumps
        self._typesetter = equations.Typesetter(self)
        self._typesetter.ready.connect(self.update)
        self.setAccessibleName("The update, term by term")
        theme.changed.connect(self._fit_afresh)

    def show_entries(self, shown: list[Entry]) -> None:
        self.entries = shown
        self._typesetter.want((entry.latex, False) for entry in shown)
        lines = [
            f"{e.text}, {e.words}: {e.numbers}{' = ' * bool(e.numbers)}{e.figure}" for e in shown
        ]
        self.setAccessibleDescription("\n".join(lines))
        self.setToolTip(tooltip("\n".join(lines)))
        self._fit()
        self.update()

    def _height(self, entry: Entry) -> float:
        lines = 1.6 if entry.share is None else 1.9 + self._lines[entry.latex]
        return self.fontMetrics().height() * lines

    @property
    def _numbers_width(self) -> int:
        return max(1, int(self.width() - 2 * _HALF_BAR * self.fontMetrics().height() - 6))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit_afresh()

    def _fit_afresh(self) -> None:
        self._lines = {}
        self._fit()

    def _fit(self) -> None:
        metrics, room = self.fontMetrics(), QRect(0, 0, self._numbers_width, 0)
        self._lines = {
            entry.latex: max(
                self._lines.get(entry.latex, 1),
                round(
                    metrics.boundingRect(room, _WRAPPED, entry.numbers).height() / metrics.height()
                ),
            )
            for entry in self.entries
        }
        self.setFixedHeight(math.ceil(sum(map(self._height, self.entries))))

    def paintEvent(self, event: QPaintEvent) -> None:
        top = 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for entry in self.entries:
                painter.fillRect(QRectF(0, int(top), self.width(), 1), QColor(theme.current().grid))
                self._draw(painter, entry, top)
                top += self._height(entry)

    def _draw(self, painter: QPainter, entry: Entry, top: float) -> None:
        colours, line = theme.current(), self.fontMetrics().height()
        first = QRectF(0, top, self.width(), 1.6 * line)
        font = QFont(self.font())
        font.setBold(entry.share is None)
        painter.setFont(font)
        signed = colours.negative if entry.figure[0] == "−" else colours.positive
        painter.setPen(QColor(colours.text if entry.share is None else signed))
        painter.drawText(first, _RIGHT, entry.figure)
        right = self.width() - painter.fontMetrics().horizontalAdvance(entry.figure) - 8
        painter.setFont(self.font())
        left = max(self._draw_symbol(painter, entry, first, right) + 8, 4.6 * line)
        self._write(painter, entry.words, QRectF(left, top, right - left, first.height()))
        if entry.share is None:
            return
        half, y = _HALF_BAR * line, top + 1.55 * line
        middle = round(self.width() - half)
        room = QRectF(0, y, self._numbers_width, line * (self._lines[entry.latex] + 0.3))
        painter.setPen(QColor(colours.text))
        painter.drawText(room, _WRAPPED, entry.numbers)
        bar = QRectF(middle, y + 0.25 * line, entry.share * half, 0.5 * line)
        painter.fillRect(bar.normalized(), QColor(signed))
        painter.fillRect(QRectF(middle, y, 1, line), QColor(colours.muted))

    def _draw_symbol(self, painter: QPainter, entry: Entry, box: QRectF, room: float) -> float:
        """Returns its width."""
        ready = typesetting.is_ready(entry.latex, False)
        made = typesetting.drawing(entry.latex, False) if ready else None
        pixels = QFontInfo(self.font()).pixelSize() * 1.25
        if made:
            pixels = min(pixels, max(room, 20) // made.width, box.height() // made.height)
        ratio = max(2.0, self.devicePixelRatioF())
        picture = made and typesetting.image(entry.latex, pixels, display=False, ratio=ratio)
        if picture is None:
            self._write(painter, entry.text, QRectF(0, box.top(), room, box.height()))
            return self.fontMetrics().horizontalAdvance(entry.text)
        size = picture.deviceIndependentSize()
        painter.drawImage(QPointF(0, round(box.center().y() - size.height() / 2) + 1), picture)
        return size.width()

    def _write(self, painter: QPainter, text: str, box: QRectF) -> None:
        painter.setPen(QColor(theme.current().muted))
        fitted = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, _LEFT, fitted)

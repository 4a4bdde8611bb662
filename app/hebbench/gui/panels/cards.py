"""The gallery's cards, and the grid that they flow through."""

import functools

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
    QTextLayout,
)
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

import hebbench_resources

from .. import theme
from ..text import tooltip
from .course import Listing
from .layouts import Words, sized_font

PICTURE = QSize(240, 135)
_GAP, _PADDING, _LEAST_WIDTH = 14, 10, 225
_SUMMARY_LINES = 3
_ARROWS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down)


@functools.cache
def _picture(id: str, dark: bool) -> QPixmap:
    path = hebbench_resources.gallery_picture(id, dark=dark)
    return QPixmap(str(path)) if path.is_file() else QPixmap()


def _wrapped(text: str, font: QFont, width: int, most: int) -> list[str]:
    layout = QTextLayout(text, font)
    starts: list[int] = []
    layout.beginLayout()
    while len(starts) < most and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        starts.append(line.textStart())
    layout.endLayout()
    lines = [
        text[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=False)
    ]
    return [
        QFontMetrics(font).elidedText(each, Qt.TextElideMode.ElideRight, width) for each in lines
    ]


class Card(QAbstractButton):
    def __init__(self, listing: Listing, parent: QWidget) -> None:
        super().__init__(parent)
        self.listing = listing
        self.setAccessibleName(f"{listing.number} {listing.title}".strip())
        self.setAccessibleDescription(listing.lesson.summary)
        self.setToolTip(tooltip(f"{listing.title}\n{listing.lesson.summary}"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def heightForWidth(self, width: int) -> int:
        title, summary = (QFontMetrics(font).lineSpacing() for font in self._fonts())
        return self._picture_height(width) + title + _SUMMARY_LINES * summary + 2 * _PADDING

    def _picture_height(self, width: int) -> int:
        return width * PICTURE.height() // PICTURE.width()

    def _fonts(self) -> tuple[QFont, QFont]:
        return sized_font(1.02, bold=True), sized_font(0.92)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.click()
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, outline = theme.current(), QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 8, 8)
        plate = QRect(0, 0, self.width(), self._picture_height(self.width()))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillPath(outline, QColor(colours.surface))
            painter.setClipPath(outline)
            self._draw_picture(painter, plate)
            painter.setClipping(False)
            painter.fillRect(1, plate.height(), self.width() - 2, 1, QColor(colours.grid))
            self._draw_words(painter, plate.height() + _PADDING - 2)
            is_lit = self.hasFocus() or self.underMouse()
            edge = QColor(colours.accent if is_lit else colours.border)
            painter.strokePath(outline, QPen(edge, 2 if self.hasFocus() else 1))

    def _draw_picture(self, painter: QPainter, plate: QRect) -> None:
        colours = theme.current()
        picture = _picture(self.listing.id, colours.dark)
        if picture.isNull():
            painter.fillRect(plate, QColor(colours.canvas))
            side = plate.height() // 3
            place = QRect(0, 0, side, side)
            place.moveCenter(plate.center())
            theme.icon("book-open", colours.border).paint(painter, place)
        else:
            painter.drawPixmap(plate, picture)

    def _draw_words(self, painter: QPainter, top: int) -> None:
        colours, listing, (bold, small) = theme.current(), self.listing, self._fonts()
        room, metrics = self.width() - 2 * _PADDING, QFontMetrics(bold)
        indent = metrics.horizontalAdvance(f"{listing.number}  ") if listing.number else 0
        painter.setFont(bold)
        painter.setPen(QColor(colours.accent))
        painter.drawText(QPointF(_PADDING, top + metrics.ascent()), listing.number)
        painter.setPen(QColor(colours.text))
        titles = _wrapped(listing.title, bold, room - indent, 2)
        for line in titles:
            painter.drawText(QPointF(_PADDING + indent, top + metrics.ascent()), line)
            top += metrics.lineSpacing()
        painter.setFont(small)
        painter.setPen(QColor(colours.muted))
        metrics = QFontMetrics(small)
        for line in _wrapped(listing.lesson.summary, small, room, _SUMMARY_LINES + 1 - len(titles)):
            painter.drawText(QPointF(_PADDING, top + 3 + metrics.ascent()), line)
            top += metrics.lineSpacing()


class CardGrid(QWidget):
    """Groups of cards under headings. The arrow keys move among them."""

    chosen = Signal(str)
    left_upwards = Signal()
    focused = Signal(QWidget)

    def __init__(self, listings: dict[str, Listing]) -> None:
        super().__init__()
        self.cards = {id: Card(listing, self) for id, listing in listings.items()}
        self.shown: list[Card] = []
        self._groups: dict[str, list[str]] = {}
        self._headings: list[QLabel] = []
        for id, card in self.cards.items():
            card.clicked.connect(functools.partial(self._choose, id))

    def _choose(self, id: str) -> None:
        self.chosen.emit(id)

    def show_groups(self, groups: dict[str, list[str]]) -> None:
        self._groups = groups
        self.shown = [self.cards[id] for ids in groups.values() for id in ids]
        while len(self._headings) < len(groups):
            self._headings.append(Words(" ", "heading", size=1.2))
            self._headings[-1].setParent(self)
        for number, title in enumerate(self._headings):
            title.setVisible(number < len(groups))
        for card in self.cards.values():
            card.setVisible(card in self.shown)
        self.arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.arrange()

    def arrange(self) -> None:
        room = self.width() - _GAP
        across = max(1, (room + _GAP) // round((_LEAST_WIDTH + _GAP) * theme.current().scale))
        width, top = (room + _GAP) // across - _GAP, 0
        for title, (name, ids) in zip(self._headings, self._groups.items(), strict=False):
            title.setText(name)
            title.setGeometry(1, top, room, title.fontMetrics().height() + 14)
            top += title.height()
            height = self.cards[ids[0]].heightForWidth(width) if ids else 0
            for number, id in enumerate(ids):
                line, place = divmod(number, across)
                y = top + line * (height + _GAP)
                self.cards[id].setGeometry(place * (width + _GAP), y, width, height)
            top += -(-len(ids) // across) * (height + _GAP) + 4
        self.setMinimumHeight(top)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        here = next((card for card in self.shown if card.hasFocus()), None)
        if here is None or event.key() not in (*_ARROWS, Qt.Key.Key_Home, Qt.Key.Key_End):
            event.ignore()
        elif there := self._next(here, Qt.Key(event.key())):
            there.setFocus()
            self.focused.emit(there)
        elif event.key() == Qt.Key.Key_Up:
            self.left_upwards.emit()

    def _next(self, here: Card, key: Qt.Key) -> Card | None:
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            way = 1 if key == Qt.Key.Key_Down else -1
            beyond = [card for card in self.shown if way * (card.y() - here.y()) > 0]
            return min(beyond, key=lambda c: (way * c.y(), abs(c.x() - here.x())), default=None)
        place, last = self.shown.index(here), len(self.shown) - 1
        places = {Qt.Key.Key_Left: place - 1, Qt.Key.Key_Right: place + 1, Qt.Key.Key_End: last}
        return self.shown[min(max(places.get(key, 0), 0), last)]

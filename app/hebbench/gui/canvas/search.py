"""A list of pictured entries under a search field, and the chooser made of those."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QGraphicsDropShadowEffect,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from .. import theme as themes
from ..text import label
from .catalogue import matching
from .choices import Choice
from .drawing import faded, pen
from .icons import block_icon
from .overlays import kept_inside

DETAIL = Qt.ItemDataRole.UserRole + 1
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_MOST_LISTED, _MOST_SHOWN = 150, 10


def _row_height(metrics: QFontMetrics) -> int:
    return max(metrics.height() + 6, 22)


class _Rows(QStyledItemDelegate):
    """A picture, a title, and a faint detail at the right. A row with no picture is a heading."""

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(60, _row_height(option.fontMetrics))

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        theme, row = themes.current(), option.rect.adjusted(4, 0, -4, 0)
        icon, detail = index.data(Qt.ItemDataRole.DecorationRole), index.data(DETAIL) or ""
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        chosen = option.state & QStyle.StateFlag.State_Selected
        if chosen or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(theme.accent, 0.22 if chosen else 0.09))
            painter.drawRoundedRect(row, 4, 4)
        row.adjust(4, 0, -4, 0)
        typeface, metrics = option.font, option.fontMetrics
        painter.setFont(typeface)
        painter.setPen(pen(theme.muted if icon else theme.accent))
        detail = metrics.elidedText(detail, Qt.TextElideMode.ElideRight, row.width() // 2 - 24)
        painter.drawText(row, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, detail)
        row.setRight(row.right() - metrics.horizontalAdvance(detail) - 4 * bool(detail))
        if icon:
            width = round(row.height() * 1.5)
            icon.paint(painter, row.left(), row.top() + 1, width, row.height() - 2)
            row.setLeft(row.left() + width + 6)
        else:
            typeface.setBold(True)
            painter.setFont(typeface)
        painter.setPen(pen(theme.text if icon else theme.muted))
        title = painter.fontMetrics().elidedText(
            index.data(), Qt.TextElideMode.ElideRight, row.width()
        )
        painter.drawText(row, Qt.AlignmentFlag.AlignVCenter, title)
        painter.restore()


class EntryList(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setItemDelegate(_Rows(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)

    def add_row(self, title: str, picture: str = "", detail: str = "") -> QListWidgetItem:
        item = QListWidgetItem(title, self)
        item.setData(DETAIL, detail)
        if picture:
            item.setIcon(block_icon(picture))
        return item


class SearchField(QLineEdit):
    """The up and down keys work on the list while the typing goes on."""

    left = Signal()

    def __init__(self, prompt: str, results: EntryList) -> None:
        super().__init__(placeholderText=prompt)
        self.setAccessibleName(prompt)
        self._results = results

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            QApplication.sendEvent(self._results, event)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.left.emit()


class Chooser(QFrame):
    """Floats over the window until something is chosen or the focus leaves it."""

    def __init__(self, owner: QWidget, title: str, choices: Sequence[Choice]) -> None:
        super().__init__(owner.window())
        self.setProperty("role", "card")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setGraphicsEffect(shadow := QGraphicsDropShadowEffect(self))
        shadow.setBlurRadius(22)
        shadow.setOffset(0, 3)
        shadow.setColor(faded("#000000", 0.35))
        self._owner, self._choices, self.listed = owner, choices, list(choices)
        self.results = EntryList(title)
        self.results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.field = SearchField("Search", self.results)
        self._help = label(role="muted", wrap=True)
        self._help.setAlignment(Qt.AlignmentFlag.AlignTop)
        line = self.fontMetrics().lineSpacing()
        self._help.setFixedWidth(24 * line)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        for widget in (label(title[:60], "heading"), self.field, self.results, self._help):
            column.addWidget(widget)
        self._help.setVisible(any(choice.help for choice in choices))
        column.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.field.textChanged.connect(self._list)
        self.field.returnPressed.connect(self._carry_out)
        self.results.itemClicked.connect(self._carry_out)
        self.results.itemEntered.connect(self.results.setCurrentItem)
        self.results.currentRowChanged.connect(self._explain)
        self._list("")

    def show_at(self, corner: QPoint) -> None:
        """`corner` is in the owner's pixels."""
        self.adjustSize()
        window = self.window()
        self.setGeometry(kept_inside(QRect(self._owner.mapTo(window, corner), self.size()), window))
        self.setFocusProxy(self.field)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.show()
        self.field.setFocus()
        self.field.left.connect(self.dismiss)

    def dismiss(self) -> None:
        if not self.isHidden():
            self.field.blockSignals(True)
            if self.field.hasFocus():
                self._owner.setFocus()
            self.hide()
            self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()

    def _list(self, query: str) -> None:
        self.results.clear()
        self.listed = matching(self._choices, query)[:_MOST_LISTED]
        for choice in self.listed:
            self.results.add_row(choice.title, choice.name, choice.detail)
        self.results.setCurrentRow(0)
        metrics = self.fontMetrics()
        height = min(len(self.listed), _MOST_SHOWN) * _row_height(metrics)
        self.results.setFixedSize(24 * metrics.lineSpacing(), height)
        self._explain(self.results.currentRow())

    def _explain(self, row: int) -> None:
        known = 0 <= row < len(self.listed)
        self._help.setText(self.listed[row].help if known else "Nothing here has that name.")

    def _carry_out(self) -> None:
        if (row := self.results.currentRow()) >= 0:
            self.dismiss()
            self.listed[row].act()

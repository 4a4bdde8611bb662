"""Writing a lesson as text. Whenever the text is sound it is the board's, so Save has it."""

import functools
import re

from PySide6.QtCore import QEvent, QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QSyntaxHighlighter,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QPushButton, QTextEdit, QWidget

from hebbench.model.board import Breadboard
from hebbench_components.core import BoardError

from .. import theme
from ..session import Session
from ..tasks import Task
from .layouts import Words, button, column, row
from .lesson_source import PARTS, lesson_text, starter_text, templates, with_lesson

_PAUSE_MILLISECONDS = 600


class _Colouring(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        colours = theme.current()
        for pattern, colour in (
            (r"\[[\w.\[\]-]+\]\s*$", colours.accent),
            (r"\w+ =", colours.muted),
        ):
            if found := re.match(pattern, text):
                self.setFormat(0, found.end(), QColor(colour))


class _Gutter(QWidget):
    def __init__(self, source: "_Source") -> None:
        super().__init__(source)
        self._source = source

    def paintEvent(self, event: QPaintEvent) -> None:
        source, block = self._source, self._source.firstVisibleBlock()
        with QPainter(self) as painter:
            painter.setFont(source.font())
            painter.setPen(QColor(theme.current().muted))
            while block.isValid():
                top = source.blockBoundingGeometry(block).translated(source.contentOffset()).top()
                if top > self.height():
                    break
                place = QRect(0, round(top), self.width() - 3, source.fontMetrics().height())
                painter.drawText(place, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
                block = block.next()


class _Source(QPlainTextEdit):
    """Text with numbered lines."""

    def __init__(self) -> None:
        super().__init__()
        self._gutter = _Gutter(self)
        self._colouring, self._is_dark = _Colouring(self.document()), theme.current().dark
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.setStyleSheet(f'QPlainTextEdit {{ font-family: "{family}" }}')
        self.setTabChangesFocus(True)
        self.setAccessibleName("The lesson as text")
        self.updateRequest.connect(self._redraw_gutter)
        theme.changed.connect(self._recolour)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._recolour()

    def _recolour(self) -> None:
        if self.isVisible() and theme.current().dark != self._is_dark:
            self._is_dark = theme.current().dark
            self._colouring.rehighlight()

    def _redraw_gutter(self) -> None:
        self._gutter.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._place_gutter()

    def _place_gutter(self) -> None:
        width, inside = self.fontMetrics().horizontalAdvance("888") + 4, self.contentsRect()
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(inside.left(), inside.top(), width, inside.height())

    def line_cursor(self, line: int) -> QTextCursor:
        return QTextCursor(self.document().findBlockByNumber(min(line, self.blockCount()) - 1))

    def mark(self, line: int) -> None:
        """Tint this line; 0 for none."""
        mark, tint = QTextEdit.ExtraSelection(), QColor(theme.current().bad)
        tint.setAlpha(60)
        mark.cursor = self.line_cursor(max(line, 1))
        mark.cursor.movePosition(
            QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor
        )
        mark.format.setBackground(tint)
        mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.setExtraSelections([mark] if line else [])


class LessonEditor(QWidget):
    closed = Signal()

    def __init__(self, session: Session, *, starter: bool) -> None:
        super().__init__()
        self._session = session
        self._at_first = self._applied = session.board
        self._task: Task | None = None
        self._closing = False
        self.source = _Source()
        self._sound_text = lesson_text(session.board)  # the latest that the board agrees with
        self.source.setPlainText(self._sound_text)
        self.status = Words("Changes take effect as you type.", "muted", size=0.9)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._check)
        self.insert_menu = QMenu(self)
        for name in templates(session.board):
            self.insert_menu.addAction(name, functools.partial(self._insert, name))
        insert = QPushButton("Add")
        insert.setMenu(self.insert_menu)
        self.cancel = button("Cancel", self._cancel)
        self.done = button("Done", self._finish, "primary")
        buttons = row(insert, None, self.cancel, self.done)
        self.setLayout(column(self.source, self.status, buttons, margin=6))
        self.setFocusProxy(self.source)
        self.source.document().contentsChange.connect(self._typed)
        session.board_changed.connect(self._follow_board)
        if starter:
            self.source.setPlainText(starter_text(session.board))

    def stop(self) -> None:
        self._pause.stop()
        if self._task:
            self._task.cancel()

    def _typed(self) -> None:
        self.stop()
        self._closing = False
        self._pause.start()
        is_new = self.source.toPlainText() != self._sound_text
        self._session.held_back = "The lesson's latest text is still being checked." * is_new

    def _insert(self, name: str) -> None:
        offered = templates(self._session.board, self.source.toPlainText())
        self.source.appendPlainText(offered.get(name, ""))
        self.source.moveCursor(QTextCursor.MoveOperation.End)
        self.source.setFocus()

    def _follow_board(self) -> None:
        """Undo, or the inspector, may change the lesson under the text."""
        board = self._session.board
        if any(getattr(board, name) != getattr(self._applied, name) for name in PARTS):
            self._applied, self._sound_text = board, lesson_text(board)
            cursor = self.source.textCursor()  # through a cursor, the text's own undo keeps it
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.insertText(self._sound_text)

    def _check(self) -> None:
        self.stop()
        board, text = self._session.board, self.source.toPlainText()
        self._task = Task(self, lambda task: with_lesson(board, text, task.check))
        self._task.done.connect(self._accept)
        self._task.failed.connect(self._refuse)
        self._task.start()

    def _accept(self, written: Breadboard) -> None:
        try:
            self._apply(written)
        except BoardError as error:
            self._refuse(str(error))
            return
        self._session.held_back, self._sound_text = "", self.source.toPlainText()
        self.source.mark(0)
        self.status.say("The lesson is sound.", "good")
        if self._closing:
            self.closed.emit()

    def _apply(self, written: Breadboard) -> None:
        session = self._session
        trying = session.board.trying.variant
        if trying and written.variants.get(trying) != session.board.variants.get(trying):
            session.choose_variant("")
        self._applied = written
        with session.edit("Edit the lesson", gesture="lesson") as board:
            for name in PARTS:
                setattr(board, name, getattr(written.copy(), name))
            board.drop_dangling_changes()
            self._applied = board

    def _refuse(self, message: str) -> None:
        line = int(found[1]) if (found := re.match(r"line (\d+)", message)) else 0
        self.status.say(message[:1].upper() + message[1:], "bad")
        self._session.held_back = f"The lesson's latest text cannot be saved yet: {message}"
        self.source.mark(line)
        if self._closing and line:
            self.source.setTextCursor(self.source.line_cursor(line))
            self.source.setFocus()
        self._closing = False

    def _finish(self) -> None:
        self._check()
        self._closing = True

    def _cancel(self) -> None:
        self.stop()
        self._apply(self._at_first)
        self._session.held_back = ""
        self.closed.emit()

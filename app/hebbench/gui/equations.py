"""Widgets that show equations. One takes some 20 ms to typeset, so it is done on a thread."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt, QUrl, Signal
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFontInfo,
    QImage,
    QPainter,
    QPaintEvent,
    QPalette,
    QTextDocument,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from . import theme
from .tasks import Task
from .typesetting import KEPT, MIDDLE, Drawing, drawing, is_ready, markdown_html, painted

_ENLARGED = 1.15  # the maths font is smaller to the eye than the text beside it
_LEADING = 2  # pixels that an equation in a line of text may reach above it


class Typesetter(QObject):
    """Has equations typeset on a thread. `ready` follows once the latest wish is met."""

    ready = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wanted: list[tuple[str, bool]] = []
        self._busy = False

    def want(self, equations: Iterable[tuple[str, bool]]) -> bool:
        """Whether all of them are there already."""
        wanted = self._wanted = [each for each in equations if not is_ready(*each)]
        if wanted and not self._busy:
            self._busy = True

            def work(task: Task) -> None:
                for each in wanted:
                    task.check()
                    drawing(*each)

            task = Task(self, work)
            task.done.connect(self._finished)
            task.start()
        return not wanted

    def _finished(self) -> None:
        self._busy = False
        self.want(self._wanted)
        self.ready.emit()


class Equation(QWidget):
    """One equation, shrunk if need be to fit the width. The last stays until the next is ready."""

    def __init__(self, latex: str = "", *, scale: float = 1.1, centred: bool = True) -> None:
        super().__init__()
        self.latex, self._scale, self._centred = "", scale, centred
        self._shown: Drawing | str = ""
        self._asked: list[str] = []
        self._typesetter = Typesetter(self)
        self._typesetter.ready.connect(self._show_latest)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setAccessibleName("Equation")
        self.set_latex(latex)

    def set_latex(self, latex: str) -> None:
        if latex != self.latex:
            self.latex = latex
            self.setAccessibleDescription(latex)
            self._asked = [*self._asked[-50:], latex]
            if self._typesetter.want([(latex, True)] if latex else []):
                self._show_latest()

    @property
    def is_typeset(self) -> bool:
        return isinstance(self._shown, Drawing)

    def _show_latest(self) -> None:
        # While equations come faster than they can be typeset, show the newest that has been.
        for index, latex in reversed(list(enumerate(self._asked))):
            if not latex or is_ready(latex):
                self._shown = (latex and drawing(latex)) or latex[:200]
                del self._asked[:index]
                self.updateGeometry()
                self.update()
                return

    def _pixels(self, made: Drawing, width: int) -> float:
        natural = QFontInfo(self.font()).pixelSize() * self._scale * _ENLARGED
        return min(natural, max(1, width - 2) / made.width)

    def heightForWidth(self, width: int) -> int:
        if isinstance(self._shown, Drawing):
            return int(self._shown.height * self._pixels(self._shown, width)) + 6
        return self.fontMetrics().height() + 6 if self.latex else 0

    def sizeHint(self) -> QSize:
        made = self._shown
        width = int(made.width * self._pixels(made, 10**6)) + 3 if isinstance(made, Drawing) else 80
        return QSize(width, self.heightForWidth(width))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            if isinstance(self._shown, str):
                painter.setPen(QColor(colours.muted))
                elide = Qt.TextElideMode.ElideRight
                words = self.fontMetrics().elidedText(self._shown, elide, self.width())
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, words)
                return
            pixels = self._pixels(self._shown, self.width())
            pixels = min(pixels, self.height() / self._shown.height)
            ink = colours.text if self.isEnabled() else colours.muted
            picture = painted(self._shown, pixels, ink, self.devicePixelRatioF())
            size = picture.deviceIndependentSize()
            left = (self.width() - size.width()) / 2 if self._centred else 0
            painter.drawImage(int(left), int((self.height() - size.height()) / 2), picture)


def _blank(width: float, height: float) -> QImage:
    picture = QImage(max(1, round(width)), round(height), QImage.Format.Format_ARGB32)
    picture.fill(Qt.GlobalColor.transparent)
    return picture


class RichText(QWidget):
    """Markdown with maths, as tall as its words need."""

    def __init__(self, text: str = "", *, muted: bool = False) -> None:
        super().__init__()
        self.text, self._muted = text, muted
        self.document = QTextDocument(self)
        self.document.setDocumentMargin(0)
        self.document.setIndentWidth(18)
        self.document.setDefaultStyleSheet(
            "p, ul, ol { margin-top: 0; margin-bottom: 6px; line-height: 108% }"
            "td, th { padding: 1px 6px }"
            "h1, h2, h3, h4 { font-size: medium; margin: 6px 0 2px 0 }"
        )
        self._heights: dict[int, int] = {}
        self._inline: dict[str, tuple[QImage, float]] = {}
        self._typesetter = Typesetter(self)
        self._typesetter.ready.connect(self._lay_out)
        theme.changed.connect(self._lay_out)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self._lay_out()

    def _ink(self) -> str:
        return theme.current().muted if self._muted else theme.current().text

    def _lay_out(self) -> None:
        pixels = QFontInfo(self.font()).pixelSize() * _ENLARGED
        ratio, metrics = max(2.0, self.devicePixelRatioF()), self.fontMetrics()
        wanted: list[tuple[str, bool]] = []
        pictures: dict[str, QImage] = {}
        self._inline = {}
        self.document.clear()

        def source(latex: str, display: bool) -> str:
            wanted.append((latex, display))
            address = f"equation:{len(wanted)}"
            if not is_ready(latex, display):
                pictures[address] = _blank(pixels, metrics.ascent())
            elif (made := drawing(latex, display)) is None:
                return ""
            elif display:
                pictures[address] = painted(made, pixels, self._ink(), ratio)
            else:
                # Qt cannot stand a picture on the baseline: it keeps the room, and we paint there.
                ascent = made.ascent * pixels
                height = max(metrics.ascent(), ascent - _LEADING)  # it may be alone on its line
                pictures[address] = _blank(made.width * pixels, height)
                self._inline[address] = (painted(made, pixels, self._ink(), ratio), ascent)
            return address

        page = markdown_html(self.text, source).replace(f"; {MIDDLE}", "")
        self.document.setDefaultFont(self.font())
        for address, picture in pictures.items():
            kind = QTextDocument.ResourceType.ImageResource
            self.document.addResource(kind, QUrl(address), picture)
        self.document.setHtml(page)
        self.setAccessibleName(self.text[:500])
        self._typesetter.want(wanted[: KEPT // 4])
        self._heights.clear()
        self.updateGeometry()
        self.update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._lay_out()

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self.document.setTextWidth(width)
            self._heights[width] = int(self.document.size().height()) + 2 if self.text else 0
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(300, self.heightForWidth(300))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.document.textWidth() != self.width():
            self.document.setTextWidth(self.width())
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, QColor(self._ink()))
        context.clip = QRectF(event.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            self.document.documentLayout().draw(painter, context)
            self._paint_inline(painter)

    def _paint_inline(self, painter: QPainter) -> None:
        block = self.document.begin()
        while self._inline and block.isValid():
            corner = self.document.documentLayout().blockBoundingRect(block).topLeft()
            for span in block.textFormats():
                if entry := self._inline.get(span.format.toImageFormat().name()):
                    line, (picture, ascent) = block.layout().lineForTextPosition(span.start), entry
                    left: Any = line.cursorToX(span.start)
                    size = picture.deviceIndependentSize()
                    shrunk = min(1.0, self.width() / max(size.width(), 1.0))
                    place = QPointF(left[0], line.y() + line.ascent() - ascent * shrunk)
                    painter.drawImage(QRectF(corner + place, size * shrunk), picture)
            block = block.next()

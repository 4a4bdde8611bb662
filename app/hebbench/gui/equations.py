"""Widgets that show equations. One takes some 20 ms to typeset, so it is done on a thread."""

import html
from collections.abc import Iterable
from typing import Any, ClassVar

import shiboken6
from PySide6.QtCore import QObject, QPointF, QRectF, QSize, Qt, QUrl, Signal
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
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from . import theme
from .tasks import Task
from .typesetting import (
    KEPT,
    MIDDLE,
    Drawing,
    drawing,
    fault,
    faults,
    is_ready,
    markdown_html,
    painted,
)

_ENLARGED = 1.15  # the maths font is smaller to the eye than the text beside it
_LEADING = 2  # pixels that an equation in a line of text may reach above it


class Typesetter(QObject):
    """Has equations typeset on a thread. `ready` follows once the latest wish is met.

    All of them take turns, since several threads at once would leave the window too few of its own.
    """

    ready = Signal()
    _queue: ClassVar[list["Typesetter"]] = []
    _task: ClassVar[Task | None] = None

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wanted: list[tuple[str, bool]] = []

    def want(self, equations: Iterable[tuple[str, bool]]) -> bool:
        """Whether all of them are there already."""
        self._wanted = [each for each in equations if not is_ready(*each)]
        if self._wanted:
            if self not in self._queue:
                self._queue.append(self)
            self._serve_next()
        return not self._wanted

    @classmethod
    def _serve_next(cls) -> None:
        cls._queue[:] = filter(shiboken6.isValid, cls._queue)
        if not cls._queue or (cls._task and cls._task.active):
            return
        served = cls._queue.pop(0)
        wanted = served._wanted

        def work(task: Task) -> None:
            for each in wanted:
                task.check()
                if shiboken6.isValid(served):
                    drawing(*each)

        def finish() -> None:
            if shiboken6.isValid(served):
                served.ready.emit()
            cls._serve_next()

        cls._task = Task(QApplication.instance() or served, work)
        cls._task.done.connect(finish)
        cls._task.start()


def warm_up(owner: QObject) -> None:
    """Load the libraries for Markdown and LaTeX on a thread, ahead of the first lesson."""
    if not is_ready("w", False):
        Task(owner, lambda task: faults("$w$")).start()


class Equation(QWidget):
    """One equation, shrunk if need be to fit the width. The last stays until the next is ready."""

    def __init__(self, latex: str = "", *, scale: float = 1.1) -> None:
        super().__init__()
        self.latex, self._scale = "", scale
        self.shown: Drawing | str = ""  # as its LaTeX, if it cannot be typeset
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

    def _show_latest(self) -> None:
        # While equations come faster than they can be typeset, show the newest that has been.
        for index, latex in reversed(list(enumerate(self._asked))):
            if not latex or is_ready(latex):
                self.shown = (latex and drawing(latex)) or latex[:200]
                del self._asked[:index]
                self.updateGeometry()
                self.update()
                return

    def _pixels(self, made: Drawing, width: int) -> float:
        natural = QFontInfo(self.font()).pixelSize() * self._scale * _ENLARGED
        return min(natural, max(1, width - 2) / made.width)

    def heightForWidth(self, width: int) -> int:
        if isinstance(self.shown, Drawing):
            return int(self.shown.height * self._pixels(self.shown, width)) + 6
        return self.fontMetrics().height() + 6 if self.latex else 0

    def sizeHint(self) -> QSize:
        made = self.shown
        width = int(made.width * self._pixels(made, 10**6)) + 3 if isinstance(made, Drawing) else 80
        return QSize(width, self.heightForWidth(width))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            if isinstance(self.shown, str):
                painter.setPen(QColor(colours.muted))
                elide = Qt.TextElideMode.ElideRight
                words = self.fontMetrics().elidedText(self.shown, elide, self.width())
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, words)
                return
            pixels = self._pixels(self.shown, self.width())
            pixels = min(pixels, self.height() / self.shown.height)
            ink = colours.text if self.isEnabled() else colours.muted
            picture = painted(self.shown, pixels, ink, self.devicePixelRatioF())
            size = picture.deviceIndependentSize()
            left = (self.width() - size.width()) / 2
            painter.drawImage(int(left), int((self.height() - size.height()) / 2), picture)


def _blank(width: float, height: float) -> QImage:
    picture = QImage(max(1, round(width)), round(height), QImage.Format.Format_ARGB32)
    picture.fill(Qt.GlobalColor.transparent)
    return picture


def _complaints(equations: Iterable[tuple[str, bool]]) -> str:
    causes = dict.fromkeys(found.cause for each in equations if (found := fault(*each)))
    sentences = " ".join(cause[0].upper() + cause[1:] for cause in list(causes)[:3])
    style = f"color: {theme.current().warning}"
    return sentences and f'<p style="{style}">{html.escape(sentences)}</p>'


class RichText(QWidget):
    """Markdown with maths, as tall as its words need. It names any maths that cannot be typeset.

    It is laid out only when it is measured or painted, so a hidden one costs nothing.
    """

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text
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
        self._look: object = None  # what it was last laid out for
        self._typesetter.ready.connect(self._take_equations)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setAccessibleName(text[:500])

    def _take_equations(self) -> None:
        self._look = None
        self.updateGeometry()
        self.update()

    def _lay_out(self) -> None:
        ink = theme.current().text
        look = (ink, self.font(), self.devicePixelRatioF())
        if look == self._look:
            return
        self._look = look
        pixels = QFontInfo(self.font()).pixelSize() * _ENLARGED
        ratio, metrics = max(2.0, self.devicePixelRatioF()), self.fontMetrics()
        wanted: list[tuple[str, bool]] = []
        pictures: dict[str, QImage] = {}
        self._inline = {}
        self._heights.clear()
        self.document.clear()

        def source(latex: str, display: bool) -> str:
            wanted.append((latex, display))
            address = f"equation:{len(wanted)}"
            if not is_ready(latex, display):
                pictures[address] = _blank(pixels, metrics.ascent())
            elif (made := drawing(latex, display)) is None:
                return ""
            elif display:
                pictures[address] = painted(made, pixels, ink, ratio)
            else:
                # Qt cannot stand a picture on the baseline: it keeps the room, and we paint there.
                ascent = made.ascent * pixels
                height = max(metrics.ascent(), ascent - _LEADING)  # it may be alone on its line
                pictures[address] = _blank(made.width * pixels, height)
                self._inline[address] = (painted(made, pixels, ink, ratio), ascent)
            return address

        page = markdown_html(self.text, source).replace(f"; {MIDDLE}", "")
        page += _complaints(each for each in wanted if is_ready(*each))
        self.document.setDefaultFont(self.font())
        for address, picture in pictures.items():
            kind = QTextDocument.ResourceType.ImageResource
            self.document.addResource(kind, QUrl(address), picture)
        self.document.setHtml(page)
        self._typesetter.want(wanted[: KEPT // 4])

    def heightForWidth(self, width: int) -> int:
        self._lay_out()
        if width not in self._heights:
            self.document.setTextWidth(width)
            self._heights[width] = int(self.document.size().height()) + 2 if self.text else 0
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(300, self.heightForWidth(300))

    def paintEvent(self, event: QPaintEvent) -> None:
        self._lay_out()
        if self.document.textWidth() != self.width():
            self.document.setTextWidth(self.width())
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, QColor(theme.current().text))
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

"""LaTeX as pictures, and Markdown with LaTeX between dollar signs as HTML.

Typesetting takes some 20 ms an equation, so widgets have it done on a thread and show it when it
is ready. Whatever cannot be typeset is shown as its plain text.
"""

import base64
import functools
import html
import itertools
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QByteArray, QEvent, QObject, QPointF, QRectF, QSize, Qt, QUrl, Signal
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
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from . import theme
from .tasks import Task

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

ImageSource = Callable[[str, bool], str]  # (LaTeX, is it displayed?) to an address, or ""

MAX_LENGTH = 3_000
_MAX_DEPTH = 12
_MAX_EMS = (200, 60)
_KEPT = 2_000
_UNIT = 20  # the size of type in a drawing
_INK = "#010203"  # stands for the colour, so that one drawing serves every theme
_ENLARGED = 1.15  # the maths font is smaller to the eye than the text beside it
_LEADING = 2  # pixels that an equation in a line of text may reach above it
_MIDDLE = "vertical-align: middle"
_MACROS = re.compile(r"\\(def|let|(re)?new(command|environment)|DeclareMathOperator)(?![a-zA-Z])")
_FENCES_AND_SUMS = re.compile(r"\\(?:(left|right)|(sum|prod)(?:\\(?:no)?limits)?)(?![a-zA-Z])")
_STOPS = re.compile(r"[,.;:!?)]+")
_MATHS = re.compile(r"\$\$(.+?)\$\$|\$(?!\s)((?:[^$\\]|\\.)+?)(?<!\s)\$(?!\d)", re.DOTALL)


class Drawing(NamedTuple):
    """Lengths are in ems."""

    svg: str
    width: float
    height: float
    ascent: float


_drawings: dict[tuple[str, bool], Drawing | None] = {}
_typesetting = threading.Lock()  # ziamath reads its font through one shared file position


def drawing(latex: str, display: bool = True) -> Drawing | None:
    """Typeset now, unless it has been before. None if it is bad or huge."""
    if (known := _drawings.get((latex, display), False)) is not False:
        return known if isinstance(known, Drawing) else None
    with _typesetting:
        if len(_drawings) > _KEPT:
            del _drawings[next(iter(_drawings))]
        made = _drawings[latex, display] = _typeset(latex, display)
    return made


def is_ready(latex: str, display: bool = True) -> bool:
    return (latex, display) in _drawings


def _limits_aside(latex: str) -> str:
    """Between \\left and \\right, ziamath makes a sum with only a lower limit 100 lines tall."""
    depth = 0

    def mend(found: re.Match[str]) -> str:
        nonlocal depth
        depth += {"left": 1, "right": -1}.get(found[1], 0)
        return f"{{\\{found[2]}}}" if found[2] and depth > 0 else found[0]

    return _FENCES_AND_SUMS.sub(mend, latex)


def _typeset(latex: str, display: bool) -> Drawing | None:
    if not latex.strip() or len(latex) > MAX_LENGTH or _MACROS.search(latex):
        return None
    brackets = re.findall(r"\{|\}|\\left\b|\\right\b", latex)
    depths = itertools.accumulate(1 if b in ("{", "\\left") else -1 for b in brackets)
    if max(depths, default=0) > _MAX_DEPTH:
        return None
    import ziamath

    ziamath.config.svg2 = False  # Qt draws next to nothing of SVG 2
    try:
        root = ziamath.Latex(_limits_aside(latex), size=_UNIT, color=_INK, inline=not display)
        svg = root.svg()
        box = re.findall(r'viewBox="([^"]*)"', svg)[0]
        _, top, width, height = (float(number) / _UNIT for number in box.split())
    except Exception:  # bad LaTeX raises all sorts, AssertionError among them
        return None
    fits = 0 < width <= _MAX_EMS[0] and 0 < height <= _MAX_EMS[1]
    return Drawing(svg, width, height, -top) if fits else None


def image(
    latex: str, pixels: float = 16, colour: str = "", *, display: bool = True, ratio: float = 2
) -> QImage | None:
    """The equation in type of this many pixels, by default in the theme's colour for text."""
    made = drawing(latex, display)
    return made and _painted(made, pixels, colour or theme.current().text, ratio)


@functools.lru_cache(maxsize=256)
def _painted(made: Drawing, pixels: float, colour: str, ratio: float) -> QImage:
    width, height = made.width * pixels, made.height * pixels
    size = QSize(int(width * ratio) + 1, int(height * ratio) + 1)
    picture = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    picture.fill(Qt.GlobalColor.transparent)
    picture.setDevicePixelRatio(ratio)
    with QPainter(picture) as painter:
        renderer = QSvgRenderer(QByteArray(made.svg.replace(_INK, colour).encode()))
        renderer.render(painter, QRectF(0, 0, width, height))
    return picture


def svg_source(latex: str, display: bool = True) -> str:
    """An `ImageSource` for a page that must stand alone: black SVG in a data address."""
    made = drawing(latex, display)
    if made is None:
        return ""
    encoded = base64.b64encode(made.svg.replace(_INK, "#000000").encode()).decode()
    return f"data:image/svg+xml;base64,{encoded}"


def _maths_rule(state: "StateInline", silent: bool) -> bool:
    found = _MATHS.match(state.src, state.pos, min(state.posMax, state.pos + 2 * MAX_LENGTH))
    if not found:
        return False
    # A line may break after any picture, so the punctuation that follows goes inside it.
    stops = _STOPS.match(state.src, found.end(), state.posMax) if found[2] else None
    if not silent:
        token = state.push("maths", "", 0)
        token.content, token.markup = (found[1] or found[2]).strip(), "$$" if found[1] else "$"
        token.info = stops[0] if stops else ""
    state.pos = (stops or found).end()
    return True


@functools.cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["image", "link", "autolink", "reference", "lheading"])
    parser.inline.ruler.before("escape", "maths", _maths_rule)

    def render(_: object, tokens: list, index: int, options: object, env: dict) -> str:  # type: ignore[type-arg]
        latex, display = tokens[index].content, tokens[index].markup == "$$"
        stops = tokens[index].info
        source = env["image_source"](latex + rf"\text{{{stops}}}" * bool(stops), display)
        shown = html.escape(latex + stops)
        if source:
            style = f"max-width: 100%; {_MIDDLE}"
            shown = f'<img src="{html.escape(source)}" alt="{shown}" style="{style}">'
        return f'</p><p align="center">{shown}</p><p>' if display else shown

    parser.add_render_rule("maths", render)
    return parser


def markdown_html(text: str, image_source: ImageSource = svg_source) -> str:
    """Raw HTML, links and images stay the text that they were typed as."""
    # A line of a displayed equation that starts with "- " or "+ " must not start a list.
    text = re.sub(r"\$\$((?:[^$\n]|\n(?!\n))+)\$\$", lambda m: " ".join(m[0].split()), text)
    page: str = _markdown().render(text, {"image_source": image_source})
    return re.sub(r"<p>\s*</p>", "", page)


def faults(text: str) -> Iterator[tuple[str, str]]:
    """What cannot be typeset in this Markdown, and why. It typesets, so keep it off the window."""
    from ziamath.tex import tex2mml

    equations: list[tuple[str, bool]] = []

    def note(latex: str, display: bool) -> str:
        equations.append((latex, display))
        return ""

    markdown_html(text, note)
    for latex, display in equations:
        written = re.sub(r"\\text\{[,.;:!?)]+\}$", "", latex)
        if drawing(latex, display) is None:
            yield written, f"the equation ${written[:60]}$ cannot be typeset."
        elif unknown := re.search(r"<m[io][^>]*>(\\[a-zA-Z]+)", tex2mml(latex)):
            yield unknown[1], f"there is no LaTeX command {unknown[1]}."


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
            picture = _painted(self._shown, pixels, ink, self.devicePixelRatioF())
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
                pictures[address] = _painted(made, pixels, self._ink(), ratio)
            else:
                # Qt cannot stand a picture on the baseline: it keeps the room, and we paint there.
                ascent = made.ascent * pixels
                height = max(metrics.ascent(), ascent - _LEADING)  # it may be alone on its line
                pictures[address] = _blank(made.width * pixels, height)
                self._inline[address] = (_painted(made, pixels, self._ink(), ratio), ascent)
            return address

        page = markdown_html(self.text, source).replace(f"; {_MIDDLE}", "")
        self.document.setDefaultFont(self.font())
        for address, picture in pictures.items():
            kind = QTextDocument.ResourceType.ImageResource
            self.document.addResource(kind, QUrl(address), picture)
        self.document.setHtml(page)
        self.setAccessibleName(self.text[:500])
        self._typesetter.want(wanted[: _KEPT // 4])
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
                    shrunk = min(1.0, self.width() / size.width())
                    place = QPointF(left[0], line.y() + line.ascent() - ascent * shrunk)
                    painter.drawImage(QRectF(corner + place, size * shrunk), picture)
            block = block.next()

"""LaTeX as pictures, and Markdown with LaTeX between dollar signs as HTML.

Whatever cannot be typeset is shown as its plain text.
"""

import base64
import functools
import html
import itertools
import re
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QByteArray, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from . import theme

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

ImageSource = Callable[[str, bool], str]  # (LaTeX, is it displayed?) to an address, or ""

MAX_LENGTH = 3_000
_MAX_DEPTH = 12
_MAX_EMS = (200, 60)
KEPT = 2_000
_UNIT = 20  # the size of type in a drawing
_INK = "#010203"  # stands for the colour, so that one drawing serves every theme
MIDDLE = "vertical-align: middle"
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
    unknown: str  # the first command that is drawn as it was typed, for want of a meaning


class Fault(NamedTuple):
    culprit: str  # as it stands in the text
    cause: str


_drawings: dict[tuple[str, bool], Drawing | None] = {}
_typesetting = threading.Lock()  # ziamath reads its font through one shared file position


def drawing(latex: str, display: bool = True) -> Drawing | None:
    """Typeset now, unless it has been before. None if it is bad or huge."""
    if (known := _drawings.get((latex, display), False)) is not False:
        return known if isinstance(known, Drawing) else None
    with _typesetting:
        if len(_drawings) > KEPT:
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
    from ziamath.tex import tex2mml

    ziamath.config.svg2 = False  # Qt draws next to nothing of SVG 2
    try:
        root = ziamath.Latex(_limits_aside(latex), size=_UNIT, color=_INK, inline=not display)
        svg = root.svg().replace('fill="black"', f'fill="{_INK}"')  # as ziamath leaves overlines
        box = re.findall(r'viewBox="([^"]*)"', svg)[0]
        _, top, width, height = (float(number) / _UNIT for number in box.split())
        unknown = re.search(r"<m[io][^>]*>(\\[a-zA-Z]+)", tex2mml(latex))
    except Exception:  # bad LaTeX raises all sorts, AssertionError among them
        return None
    fits = 0 < width <= _MAX_EMS[0] and 0 < height <= _MAX_EMS[1]
    return Drawing(svg, width, height, -top, unknown[1] if unknown else "") if fits else None


def image(
    latex: str, pixels: float = 16, colour: str = "", *, display: bool = True, ratio: float = 2
) -> QImage | None:
    """The equation in type of this many pixels, by default in the theme's colour for text."""
    made = drawing(latex, display)
    return made and painted(made, pixels, colour or theme.current().text, ratio)


@functools.lru_cache(maxsize=256)
def painted(made: Drawing, pixels: float, colour: str, ratio: float) -> QImage:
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
            style = f"max-width: 100%; {MIDDLE}"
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


def fault(latex: str, display: bool) -> Fault | None:
    """What is wrong with an equation from `markdown_html`. It typesets, unless that is done."""
    made = drawing(latex, display)
    if made is None:
        written = re.sub(r"\\text\{[,.;:!?)]+\}$", "", latex)
        return Fault(written, f"the equation “{written[:60]}” cannot be typeset.")
    if made.unknown:
        return Fault(made.unknown, f"there is no LaTeX command {made.unknown}.")
    return None


def faults(text: str) -> list[Fault]:
    """What cannot be typeset in this Markdown. It typesets, so keep it off the window's thread."""
    found: list[Fault | None] = []

    def note(latex: str, display: bool) -> str:
        found.append(fault(latex, display))
        return ""

    markdown_html(text, note)
    return list(filter(None, found))

"""Pens, type and colour mixing for the diagram, whose lengths are the units of `positions`."""

import functools

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem

from hebbench_components.core import Stage

from ..theme import Theme

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
NO_PEN, NO_BRUSH = Qt.PenStyle.NoPen, Qt.BrushStyle.NoBrush


@functools.cache
def font(pixels: int, bold: bool = False) -> QFont:
    chosen = QFont()
    chosen.setPixelSize(pixels)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    # Hinted letters change their widths with the zoom.
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return chosen


def pen(
    colour: str | QColor, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine
) -> QPen:
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@functools.lru_cache(maxsize=1024)
def mixed(base: str, tint: str, share: float) -> QColor:
    old, new = QColor(base), QColor(tint)
    pairs = ((old.red(), new.red()), (old.green(), new.green()), (old.blue(), new.blue()))
    red, green, blue = (round(a + (b - a) * share) for a, b in pairs)
    return QColor(red, green, blue)


def signed(theme: Theme, level: float) -> QColor:
    """The colour of a value between -1 and 1."""
    return mixed(theme.surface, theme.positive if level > 0 else theme.negative, abs(level))


def stage_colour(theme: Theme, stage: Stage) -> str:
    return {Stage.FORWARD: theme.accent, Stage.BACKWARD: theme.negative}.get(stage, theme.good)


def width_of(text: str, typeface: QFont) -> float:
    return QFontMetricsF(typeface).horizontalAdvance(text)


def vacate(item: QGraphicsItem) -> None:
    """Call this before an item moves or shrinks. Qt would repaint its old place by itself, but
    forgets that place if the item is painted first, as when a dialog closes over it.
    """
    if scene := item.scene():
        scene.update(item.mapRectToScene(item.boundingRect() | item.childrenBoundingRect()))


def elided(text: str, typeface: QFont, width: float) -> str:
    return QFontMetricsF(typeface).elidedText(text, Qt.TextElideMode.ElideRight, width)


def wrapped(text: str, typeface: QFont, width: float, most: int) -> list[str]:
    """At most that many lines; what is left over ends in an ellipsis."""
    lines: list[str] = []
    for word in text[: most * 120].split():
        if lines and (len(lines) == most or width_of(f"{lines[-1]} {word}", typeface) <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [elided(line, typeface, width) for line in lines]


@functools.lru_cache(maxsize=2048)
def fitted(
    text: str, width: float, options: tuple[tuple[int, int], ...], bold: bool = True
) -> tuple[QFont, list[str]]:
    """In the first of these (pixels, lines) that shows all of the text, or else in the last."""
    for pixels, most in options:
        lines = wrapped(text, font(pixels, bold), width, most)
        if " ".join(lines).split() == text.split():
            break
    return font(pixels, bold), lines


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    typeface: QFont,
    colour: str,
    align: Qt.AlignmentFlag = CENTRE,
) -> None:
    painter.setFont(typeface)
    painter.setPen(QColor(colour))
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, text)


def plate(
    painter: QPainter, box: QRectF, fill: str | QColor, outline: QPen | None = None, radius: int = 7
) -> None:
    painter.setPen(outline or QPen(NO_PEN))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(box, radius, radius)


def box_around(x: float, y: float, width: float, height: float) -> QRectF:
    return QRectF(x - width / 2, y - height / 2, width, height)


def as_point(point: QPointF) -> tuple[float, float]:
    return point.x(), point.y()

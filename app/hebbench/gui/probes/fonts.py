"""The fonts of the plots, and the widths of words in them."""

import functools
import threading
from typing import NamedTuple

from PySide6.QtGui import QFont, QFontMetricsF


class Font(NamedTuple):
    font: QFont
    metrics: QFontMetricsF
    drop: float  # from the middle of a line of text to its baseline
    figure_drop: float  # the same for figures alone


def _made(family: str, pixels: int, bold: bool) -> Font:
    made = QFont(family)
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    metrics = QFontMetricsF(made)
    return Font(made, metrics, (metrics.ascent() - metrics.descent()) / 2, metrics.capHeight() / 2)


class _Fonts(threading.local):
    """Exports draw on other threads, and a font's glyphs belong to the thread that loaded them."""

    def __init__(self) -> None:
        self.get = functools.lru_cache(maxsize=128)(_made)


_fonts = _Fonts()


def font(family: str, pixels: int, bold: bool) -> Font:
    return _fonts.get(family, pixels, bold)


@functools.lru_cache(maxsize=4096)
def text_width(family: str, pixels: int, bold: bool, text: str) -> float:
    return font(family, pixels, bold).metrics.horizontalAdvance(text)

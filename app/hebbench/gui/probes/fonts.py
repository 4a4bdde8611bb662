"""The fonts of the plots, and the widths of words in them."""

import functools
import threading

from PySide6.QtGui import QFont, QFontMetricsF


def _made(family: str, pixels: int, bold: bool) -> tuple[QFont, QFontMetricsF]:
    made = QFont(family)
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made, QFontMetricsF(made)


class _Fonts(threading.local):
    """Exports draw on other threads, and a font's glyphs belong to the thread that loaded them."""

    def __init__(self) -> None:
        self.get = functools.lru_cache(maxsize=128)(_made)


_fonts = _Fonts()


def font(family: str, pixels: int, bold: bool) -> tuple[QFont, QFontMetricsF]:
    return _fonts.get(family, pixels, bold)


@functools.lru_cache(maxsize=4096)
def text_width(family: str, pixels: int, bold: bool, text: str) -> float:
    return font(family, pixels, bold)[1].horizontalAdvance(text)

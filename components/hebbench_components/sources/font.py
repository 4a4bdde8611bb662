"""A small bitmap font. A letter is 4 columns and a blank one; a hex digit is one of its 7 rows."""

from collections.abc import Sequence

import numpy as np

from ..core import BoardError, Floats

HEIGHT, WIDTH = 7, 5
MAX_WORDS, MAX_LETTERS = 1_000, 40
GLYPHS = {
    " ": "0000000",
    "A": "699F999",
    "B": "E99E99E",
    "C": "6988896",
    "D": "E99999E",
    "E": "F88E88F",
    "F": "F88E888",
    "G": "698B997",
    "H": "999F999",
    "I": "E44444E",
    "J": "1111996",
    "K": "9ACCA99",
    "L": "888888F",
    "M": "9FF9999",
    "N": "9DDBB99",
    "O": "6999996",
    "P": "E99E888",
    "Q": "69999A5",
    "R": "E99EA99",
    "S": "788611E",
    "T": "E444444",
    "U": "9999996",
    "V": "9999AA4",
    "W": "9999FF9",
    "X": "9966699",
    "Y": "AAA4444",
    "Z": "F12488F",
}


def check_words(setting: str, words: Sequence[str]) -> None:
    if not 1 <= len(words) <= MAX_WORDS or not all(1 <= len(w) <= MAX_LETTERS for w in words):
        raise BoardError(f"{setting}: give 1 to {MAX_WORDS:,}, each of 1 to {MAX_LETTERS} letters")
    if unknown := sorted(set("".join(words).upper()) - GLYPHS.keys()):
        raise BoardError(f"{setting}: {unknown[0]!r} cannot be drawn; use A to Z and spaces")


def drawn(words: Sequence[str]) -> tuple[Floats, tuple[int, int]]:
    """A row of pixels for each word (ink 1, paper -1), and the pictures' shape."""
    capitals = [word.upper() for word in words]
    length = max(map(len, capitals))
    codes = np.array(
        [[[int(row, 16) for row in GLYPHS[c]] for c in word.ljust(length)] for word in capitals]
    )
    ink = (codes.swapaxes(1, 2)[..., None] << 1 >> np.arange(WIDTH)[::-1]) & 1
    return 2.0 * ink.reshape(len(words), -1) - 1.0, (HEIGHT, WIDTH * length)

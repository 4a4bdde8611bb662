"""Letters and numbers, written in bits."""

import re
from collections.abc import Sequence

import numpy as np

from ..core import BoardError, Floats, Integer, Rows, Site, Text
from .table import TableSource

MAX_CODES = 1_000
_PAIR = re.compile(r"[0-9]{1,20}:[0-9]{1,20}")


def _bits(numbers: Sequence[Sequence[int]], width: int) -> Floats:
    """Each row's numbers side by side, high bit first."""
    bits = (np.array(numbers)[..., None] >> np.arange(width)[::-1]) & 1
    return np.array(bits, dtype=float).reshape(len(numbers), -1)


class Letters(TableSource):
    """The last bits of typed letters' ASCII codes, as −1 and 1. The targets are one-hot."""

    title = "Letters"
    keywords = "ascii characters bipolar binary codes hamming"

    letters = Text("ABLPZ", "The letters to play.")
    bits = Integer(5, "The bits to keep, from the low end.", slider=(1, 8), least=1, most=8)

    def check(self) -> None:
        if not (1 <= len(self.letters) <= MAX_CODES and self.letters.isascii()):
            raise BoardError(f"letters: give 1 to {MAX_CODES:,} plain (ASCII) characters")

    def raw_rows(self, site: Site) -> Rows:
        codes = 2 * _bits([[ord(letter)] for letter in self.letters], self.bits) - 1
        return Rows(codes, np.eye(len(codes)), desired_names=tuple(self.letters))


class DigitCodes(TableSource):
    """Pairs of numbers, such as a dialling code and its price. Each digit is 4 bits, high bit
    first. The number before the colon is the output and the one after it is the target.
    """

    title = "Digit codes"
    keywords = "phone area code price pairs keys binary BCD associative memory"

    pairs = Text(
        "312:25 864:18 489:42 414:36 617:59 773:67",
        "Pairs such as 312:25. Shorter numbers get leading zeros.",
    )
    count = Integer(
        0, "Play only the first so many.", slider=(0, 6), most=MAX_CODES, zero_means="all"
    )

    def _pairs(self) -> list[str]:
        return self.pairs.replace(",", " ").split()

    def check(self) -> None:
        if not 1 <= len(self._pairs()) <= MAX_CODES:
            raise BoardError(f"pairs: give 1 to {MAX_CODES:,} pairs such as 312:25")
        for pair in self._pairs():
            if not _PAIR.fullmatch(pair):
                raise BoardError(f"pairs: {pair[:45]!r} is not two short numbers such as 312:25")

    def raw_rows(self, site: Site) -> Rows:
        tables = []
        for side in zip(*(pair.split(":") for pair in self._pairs()), strict=True):
            length = max(map(len, side))
            digits = [[int(digit) for digit in number.zfill(length)] for number in side]
            tables.append(_bits(digits[: self.count or None], 4))
        return Rows(tables[0], tables[1])

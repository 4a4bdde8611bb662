"""Megabytes of packed numbers, handled a piece at a time.

One call on the whole of such a string holds the GIL, and so the window, for as long as it takes.
"""

import re
import uuid
from collections.abc import Iterator
from typing import Any

PIECE = 2**18  # characters
_OPENING = re.compile(r"""base64 = ['"]""")
_BASE64 = re.compile(rf"[A-Za-z0-9+/=]{{1,{PIECE}}}")
_LONG = 1000


def pieces(text: str) -> Iterator[str]:
    return (text[start : start + PIECE] for start in range(0, len(text), PIECE))


class Shortened:
    """TOML `text` with a short stand-in for each long run of base64, which the parser would go
    through in one call. `restored` puts the runs back, wherever in the document they turn up.
    """

    def __init__(self, text: str) -> None:
        self._mark = uuid.uuid4().hex
        self._runs: list[str] = []
        kept, copied, end = [], 0, 0
        while opening := _OPENING.search(text, end):
            start = end = opening.end()
            while piece := _BASE64.match(text, end):
                end = piece.end()
            if end - start > _LONG:
                kept += [text[copied:start], f"{self._mark}{len(self._runs)}{self._mark}"]
                self._runs.append(text[start:end])
                copied = end
        self.text = "".join([*kept, text[copied:]])

    def restored(self, value: Any) -> Any:
        if not self._runs:
            return value
        if isinstance(value, dict):
            return {self.restored(key): self.restored(entry) for key, entry in value.items()}
        if isinstance(value, list):
            return [self.restored(entry) for entry in value]
        if isinstance(value, str) and self._mark in value:
            parts = value.split(self._mark)
            parts[1::2] = [self._runs[int(number)] for number in parts[1::2]]
            return "".join(filter(None, parts))
        return value

"""Megabytes of packed numbers, handled a piece at a time.

One call on the whole of such a string holds the GIL, and so the window, for as long as it takes.
"""

import re
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

PIECE = 2**18  # characters
LONG = 1000
_OPENING = re.compile(rb"""base64 = ['"]""")
_BASE64 = re.compile(rb"[A-Za-z0-9+/=]{1,%d}" % PIECE)


def pieces(text: str) -> Iterator[str]:
    return (text[start : start + PIECE] for start in range(0, len(text), PIECE))


class LongStrings:
    """Keeps long runs of base64 in pieces, while TOML is read or written with their stand-ins."""

    def __init__(self) -> None:
        self._mark = uuid.uuid4().hex
        self._runs: list[list[str]] = []

    def stand_in(self, run: Iterable[str]) -> str:
        """It is itself just long enough to be laid out as a long string. A short run stays."""
        kept = list(run)
        if sum(map(len, kept)) <= LONG:
            return "".join(kept)
        self._runs.append(kept)
        return f"{self._mark}{len(self._runs) - 1:0{LONG}}{self._mark}"

    def shortened(self, content: bytes) -> bytes:
        kept, end = [], 0
        while opening := _OPENING.search(content, end):
            kept.append(content[end : opening.end()])
            run, end = [], opening.end()
            while piece := _BASE64.match(content, end):
                run.append(piece[0].decode())
                end = piece.end()
            kept.append(self.stand_in(run).encode())
        return b"".join([*kept, content[end:]])

    def in_full(self, text: str) -> Iterator[str]:
        """In pieces, with each stand-in's run in its place."""
        for place, part in enumerate(text.split(self._mark)):
            yield from self._runs[int(part)] if place % 2 else pieces(part)

    def restored(self, value: Any, sparing: str | None = None) -> Any:
        """With the runs put back wherever they turn up, except under the key `sparing`."""
        if not self._runs:
            return value
        if isinstance(value, dict):
            return {
                self.restored(key): entry if key == sparing else self.restored(entry, sparing)
                for key, entry in value.items()
            }
        if isinstance(value, list):
            return [self.restored(entry, sparing) for entry in value]
        return "".join(self.in_full(value)) if isinstance(value, str) else value

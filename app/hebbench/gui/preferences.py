"""What is remembered between starts. Losing it must never get in the user's way."""

import contextlib
import os
from pathlib import Path
from typing import Any, Literal

import msgspec
import platformdirs

from hebbench.model.files import write_atomically

_MOST_RECENT = 8


class Slide(msgspec.Struct, frozen=True):
    """One board of a presentation: a file, a lesson's id, or "" for the board that is open."""

    board: str
    beside: bool = False  # it shares the screen with the one before


class Preferences(msgspec.Struct, frozen=True):
    recent: tuple[str, ...] = ()
    theme: Literal["system", "light", "dark"] = "system"
    geometry: bytes = b""
    slides: tuple[Slide, ...] = ()


def home() -> Path:
    return Path(os.environ.get("HEBBENCH_HOME") or platformdirs.user_data_dir("hebbench", False))


def read() -> Preferences:
    try:
        return msgspec.json.decode((home() / "preferences.json").read_bytes(), type=Preferences)
    except (OSError, ValueError, msgspec.DecodeError, RecursionError):
        return Preferences()


def change(**values: Any) -> None:
    """The file is read afresh, since another window may have written it."""
    content = msgspec.json.encode(msgspec.structs.replace(read(), **values))
    with contextlib.suppress(OSError):
        home().mkdir(parents=True, exist_ok=True)
        write_atomically(home() / "preferences.json", content)


def recent_files() -> list[Path]:
    return [Path(name) for name in read().recent]


def note_recent(path: Path) -> None:
    name = str(path.resolve())
    others = [other for other in read().recent if other != name]
    change(recent=(name, *others)[:_MOST_RECENT])

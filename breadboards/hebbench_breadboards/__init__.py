"""The shipped lessons, as ordinary saved files named PLACE_ID.breadboard."""

import tomllib
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).resolve().parent


def paths() -> dict[str, Path]:
    """Each lesson's file by its id, in the course's order."""
    return {path.stem.partition("_")[2]: path for path in sorted(FOLDER.glob("*.breadboard"))}


class Example(NamedTuple):
    id: str
    title: str
    path: Path


def examples() -> list[Example]:
    """Every shipped lesson, in the course's order."""
    return [Example(id, _title(path), path) for id, path in paths().items()]


def _title(path: Path) -> str:
    """The menus list every lesson at each start, so only the line that has the title is parsed."""
    with path.open(encoding="utf-8") as file:
        return str(tomllib.loads(next(line for line in file if line.startswith("title")))["title"])

"""The shipped lessons, as ordinary saved files named PLACE_ID.breadboard."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def paths() -> dict[str, Path]:
    """Each lesson's file by its id, in the course's order."""
    return {path.stem.partition("_")[2]: path for path in sorted(FOLDER.glob("*.breadboard"))}

"""Icons and sample data. NOTICES.md, beside this file, credits each of them."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = ["digits", "faces", "gallery_picture", "icon", "notices", "sample_path"]


@cache
def digits() -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """1797 handwritten digits as rows of 8x8 pixels in 0..16, and the digit that each shows."""
    return _array("digits", "images"), _array("digits", "labels")


@cache
def faces() -> NDArray[np.float64]:
    """Three faces (astronaut, camera, hopper) as rows of 48x48 grey levels in 0..255."""
    return _array("faces", "images")


def gallery_picture(lesson_id: str, *, dark: bool = False) -> Path:
    """Where a lesson's picture is, if it has one."""
    folder = files(__name__) / "gallery" / ("dark" if dark else "light")
    return Path(str(folder / f"{lesson_id}.png"))


@cache
def icon(name: str) -> str:
    """A Lucide icon as SVG text, stroked in `currentColor`."""
    return (files(__name__) / "icons" / f"{name}.svg").read_text(encoding="utf-8")


def notices() -> str:
    return (files(__name__) / "NOTICES.md").read_text(encoding="utf-8")


def sample_path(name: str) -> Path:
    """The file of a sample table: "iris" or "wine", with or without ".csv"."""
    path = Path(str(files(__name__) / "samples" / name)).with_suffix(".csv")
    if not path.is_file():
        raise FileNotFoundError(f"There is no sample table named {name!r}.")
    return path


def _array(archive: str, name: str) -> NDArray[Any]:
    with (files(__name__) / "arrays" / f"{archive}.npz").open("rb") as file:
        array: NDArray[Any] = np.load(file, allow_pickle=False)[name]
    # Every caller shares the cached array.
    array.flags.writeable = False
    return array

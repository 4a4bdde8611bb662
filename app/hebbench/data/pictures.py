"""A picture cut into patches, or a folder of pictures, as rows of grey levels from 0 to 1."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hebbench.data import limits
from hebbench.data.arrays import array_table
from hebbench.data.table import Progress, Table, decoding
from hebbench_components.core.errors import BoardError

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
# Named, because Pillow would hand some other formats to an outside program.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
_LONGEST_SIDE_IN_FOLDER = 64


def read_picture(path: Path, patch: int) -> Table:
    if patch < 1:
        raise BoardError(f"{path.name}: a patch must be at least 1 pixel wide, not {patch}.")
    grey = np.asarray(_grey(path, path.name))
    height, width = grey.shape
    down, across = height // patch, width // patch
    if not down or not across:
        raise BoardError(
            f"{path.name} has {width} x {height} pixels: too few for patches of {patch} x {patch}."
        )
    tiles = grey[: down * patch, : across * patch].reshape(down, patch, across, patch)
    table = array_table(path.name, tiles.swapaxes(1, 2).reshape(-1, patch, patch))
    np.divide(table.values, 255, out=table.values)
    note = f"The picture was cut into {table.rows:,} patches of {patch} x {patch} pixels."
    return replace(table, notes=(note,))


def read_folder(folder: Path, progress: Progress) -> Table:
    """One row a picture. The text columns "file" and "folder" can serve as classes."""
    from PIL import Image, ImageOps

    source = folder.name or str(folder)
    paths = sorted(
        (found.relative_to(folder) for pattern in ("*", "*/*") for found in folder.glob(pattern)),
        key=Path.as_posix,
    )
    paths = [
        path
        for path in paths
        if path.suffix.lower() in SUFFIXES and not any(part[0] == "." for part in path.parts)
    ]
    if not paths:
        raise BoardError(f"The folder {source} has no pictures ({', '.join(SUFFIXES)}).")
    limits.require(source, len(paths), limits.FOLDER_PICTURES, "pictures")

    pictures, size, resized = [], (0, 0), 0
    for index, path in enumerate(paths):
        picture = _grey(folder / path, f"{source}/{path.as_posix()}")
        if index == 0:
            scale = min(1, _LONGEST_SIDE_IN_FOLDER / max(picture.size))
            size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
        if picture.size != size:
            picture = ImageOps.fit(picture, size, Image.Resampling.BOX)
            resized += 1
        pictures.append(np.asarray(picture))
        progress((index + 1) / len(paths))

    table = array_table(source, np.stack(pictures))
    labels = {"file": [path.as_posix() for path in paths]}
    if any(path.parent.name for path in paths):
        labels["folder"] = [path.parent.name for path in paths]
    note = f"{resized:,} of the pictures were scaled and cropped to {size[0]} x {size[1]} pixels."
    return replace(
        table,
        names=(*table.names, *labels),
        numeric=table.numeric + (False,) * len(labels),
        values=np.hstack([table.values / 255, np.full((len(paths), len(labels)), np.nan)]),
        line_word="picture",
        words={
            **table.words,
            **{
                c: dict(enumerate(texts))
                for c, texts in enumerate(labels.values(), len(table.names))
            },
        },
        notes=(note,) if resized else (),
    )


def _grey(path: Path, source: str) -> "Image":
    """The picture upright, on white where it is transparent, as floats from 0 to 255."""
    from PIL import Image, ImageOps

    with decoding(source, "a picture"), warnings.catch_warnings():
        # Our own limit is lower than the one that Pillow warns of.
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        with Image.open(path, formats=_FORMATS) as opened:
            limits.require(source, opened.width * opened.height, limits.PICTURE_PIXELS, "pixels")
            picture = ImageOps.exif_transpose(opened)
        if picture.mode.startswith("I"):
            return Image.fromarray(np.asarray(picture, np.float32) / 257)
        if picture.mode == "F":
            return Image.fromarray(np.asarray(picture) * 255)
        if picture.has_transparency_data:
            white = Image.new("RGBA", picture.size, "white")
            picture = Image.alpha_composite(white, picture.convert("RGBA"))
        return picture.convert("L").convert("F")

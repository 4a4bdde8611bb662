"""numpy's .npy and .npz and MATLAB's .mat. Shapes are checked first, and nothing is unpickled."""

import math
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from hebbench.data import limits
from hebbench.data.table import Table, decoding, find_name, numbered_names
from hebbench_components.core.errors import BoardError

Shape = tuple[int, ...]
_MATLAB_NUMBERS = ("double", "single", "logical", "sparse", "int", "uint")


def read_npy(path: Path) -> Table:
    with decoding(path.name, "a numpy array"), path.open("rb") as file:
        return array_table(path.name, _load(path.name, file))


def read_npz(path: Path, part: str) -> Table:
    with decoding(path.name, "a numpy archive"), zipfile.ZipFile(path) as archive:
        shapes = {}
        for member in archive.namelist():
            if member.endswith(".npy"):
                with archive.open(member) as file:
                    shape, dtype = _header(file)
                shapes[member.removesuffix(".npy")] = shape if _is_numeric(dtype) else None
        name = _choose(path.name, part, shapes)
        source = f'{path.name}, array "{name}"'
        with archive.open(f"{name}.npy") as file:
            table = array_table(source, _load(source, file))
    return replace(table, parts=tuple(shapes), part=name)


def read_mat(path: Path, part: str) -> Table:
    try:
        from scipy.io import loadmat, whosmat
    except ImportError as error:
        raise BoardError(
            f"{path.name}: MATLAB files need scipy. Install hebbench with its extra, "
            '"hebbench[matlab]", or save the matrix as CSV with writematrix.'
        ) from error

    with decoding(path.name, "a MATLAB file"), path.open("rb") as file:
        try:
            shapes = {
                name: shape if kind.startswith(_MATLAB_NUMBERS) else None
                for name, shape, kind in whosmat(file)
            }
        except NotImplementedError as error:
            raise BoardError(
                f"{path.name} is in MATLAB's format 7.3. Save it again with the option -v7."
            ) from error
        name = _choose(path.name, part, shapes)
        source = f'{path.name}, array "{name}"'
        limits.require(source, math.prod(shapes[name] or ()), limits.CELLS, "cells")
        array = loadmat(file, variable_names=[name])[name]
        if not isinstance(array, np.ndarray):
            array = array.toarray()
    if array.ndim == 3:
        # MATLAB stacks pictures along the last axis.
        array = np.moveaxis(array, 2, 0)
    elif array.ndim == 2 and len(array) == 1:
        array = array.T
    return replace(array_table(source, array), parts=tuple(shapes), part=name)


def array_table(source: str, array: NDArray[Any]) -> Table:
    """A vector as one column, a matrix as it is, and a stack of pictures as one to a row."""
    _check(source, array.shape, array.dtype)
    fields = array.dtype.names
    if fields:
        array = np.column_stack([array[name] for name in fields])
    values = np.require(array.reshape(len(array), -1), np.float64, ["C", "W"])
    words: dict[int, dict[int, str]] = {}
    unfit = ~np.isfinite(values)
    for column in np.flatnonzero(unfit.any(axis=0)).tolist():
        rows = np.flatnonzero(unfit[:, column])
        words[column] = dict(zip(rows.tolist(), map(str, values[rows, column]), strict=True))
    values[unfit] = np.nan
    is_pictures = array.ndim == 3
    return Table(
        source=source,
        names=fields or numbered_names(values.shape[1], "pixel" if is_pictures else "column"),
        numeric=(True,) * values.shape[1],
        values=values,
        lines=np.arange(1, len(values) + 1),
        line_word="row",
        words=words,
        image_shape=(array.shape[1], array.shape[2]) if is_pictures else None,
    )


def _choose(source: str, part: str, shapes: Mapping[str, Shape | None]) -> str:
    """The array asked for, or else the largest. A shape of None marks one that is not numbers."""
    sizes = {name: math.prod(shape) for name, shape in shapes.items() if shape is not None}
    if not sizes:
        raise BoardError(f"{source} holds no array of real numbers.")
    if not part:
        return max(sizes, key=lambda name: sizes[name])
    names = list(shapes)
    name = names[find_name(source, "array", part, names)]
    if name not in sizes:
        raise BoardError(f'{source}, array "{name}" does not hold real numbers.')
    return name


def _header(file: IO[bytes]) -> tuple[Shape, np.dtype[Any]]:
    is_first_version = npy.read_magic(file) == (1, 0)
    read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    return shape, dtype


def _load(source: str, file: IO[bytes]) -> NDArray[Any]:
    _check(source, *_header(file))
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _is_numeric(dtype: np.dtype[Any]) -> bool:
    kinds = [dtype[name].kind for name in dtype.names] if dtype.names else [dtype.kind]
    return all(kind in "biuf" for kind in kinds)


def _check(source: str, shape: Shape, dtype: np.dtype[Any]) -> None:
    if not _is_numeric(dtype):
        raise BoardError(f"{source} holds values of type {dtype}, not real numbers.")
    if not 1 <= len(shape) <= (1 if dtype.names else 3):
        raise BoardError(
            f"{source} has the shape {shape}. Use rows x columns, or pictures x height x width."
        )
    if 0 in shape:
        raise BoardError(f"{source} is empty.")
    limits.require_shape(source, shape[0], len(dtype.names or ()) or math.prod(shape[1:]))

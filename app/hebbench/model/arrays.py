"""Arrays in a TOML file: small ones as lists, large ones compressed. Both are exact."""

import base64
import math
import zlib
from typing import Any

import numpy as np

from hebbench_components.core import BoardError, Floats
from hebbench_components.core.limits import MAX_ARRAY

from .long_strings import pieces

_PACKED = "float64_zlib_base64"
_LARGEST_LIST = 256


def encode_array(array: Floats) -> Any:
    if array.size <= _LARGEST_LIST:
        return array.tolist()
    packed = zlib.compress(np.ascontiguousarray(array, "<f8").data, level=1)
    return {"shape": list(array.shape), _PACKED: base64.b64encode(packed).decode("ascii")}


def _from_base64(text: object) -> bytes:
    if not isinstance(text, str):
        raise ValueError
    decoded, rest = [], ""
    for piece in pieces(text):
        letters = rest + "".join(piece.split())
        whole = len(letters) - len(letters) % 4
        decoded.append(base64.b64decode(letters[:whole]))
        rest = letters[whole:]
    return b"".join(decoded)


class ArrayDecoder:
    """Unpacks every compressed array in a value, within one budget for the whole file."""

    def __init__(self) -> None:
        self._room = 4 * MAX_ARRAY

    def decode(self, value: Any, place: str) -> Any:
        if isinstance(value, dict):
            if _PACKED in value:
                return self._unpack(value, place)
            return {name: self.decode(entry, f"{place}.{name}") for name, entry in value.items()}
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return [self.decode(entry, place) for entry in value]
        return value

    def _unpack(self, table: dict[str, Any], place: str) -> Floats:
        shape = table.get("shape")
        if not (isinstance(shape, list) and 1 <= len(shape) <= 2):
            raise BoardError(f"{place}: its shape must be [length] or [rows, columns].")
        if not all(type(side) is int and side > 0 for side in shape):
            raise BoardError(f"{place}: its shape must be whole numbers above 0.")
        count = math.prod(shape)
        if count > min(MAX_ARRAY, self._room):
            limits = f"{MAX_ARRAY:,} in one array and {4 * MAX_ARRAY:,} in a file"
            raise BoardError(f"{place}: it claims too many numbers; the limits are {limits}.")
        self._room -= count
        try:
            unpacker = zlib.decompressobj()
            raw = unpacker.decompress(_from_base64(table[_PACKED]), 8 * count + 1)
        except (ValueError, zlib.error):
            raise BoardError(f"{place}: its compressed numbers are damaged.") from None
        if len(raw) != 8 * count or not unpacker.eof:
            raise BoardError(f"{place}: its compressed numbers do not fill the shape {shape}.")
        return np.frombuffer(raw, dtype="<f8").reshape(shape)

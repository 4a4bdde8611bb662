"""Arrays in a TOML file: small ones as lists, large ones compressed. Both are exact."""

import base64
import math
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from hebbench_components.core import BoardError, Floats
from hebbench_components.core.limits import MAX_ARRAY

from .long_strings import PIECE, LongStrings

PACKED = "float64_zlib_base64"
_LARGEST_LIST = 256

Join = Callable[[Iterable[str]], str]


def encode_array(array: Floats, join: Join = "".join) -> Any:
    """`join` makes one string of the packed pieces, or a stand-in for them."""
    if array.size <= _LARGEST_LIST:
        return array.tolist()
    return {"shape": list(array.shape), PACKED: join(_to_base64(_compressed(array)))}


def _compressed(array: Floats) -> Iterator[bytes]:
    raw, packer = np.ascontiguousarray(array, "<f8").data.cast("B"), zlib.compressobj(level=1)
    for start in range(0, len(raw), PIECE):
        yield packer.compress(raw[start : start + PIECE])
    yield packer.flush()


def _to_base64(pieces: Iterable[bytes]) -> Iterator[str]:
    rest = b""
    for piece in pieces:
        joined = rest + piece
        whole = len(joined) - len(joined) % 3
        yield base64.b64encode(joined[:whole]).decode()
        rest = joined[whole:]
    yield base64.b64encode(rest).decode()


def _from_base64(pieces: Iterable[str]) -> Iterator[bytes]:
    rest = ""
    for piece in pieces:
        letters = rest + "".join(piece.split())
        whole = len(letters) - len(letters) % 4
        yield base64.b64decode(letters[:whole])
        rest = letters[whole:]


def _decompressed(pieces: Iterable[bytes], length: int) -> list[bytes] | None:
    """None unless they come to this length. It stops as soon as they exceed it."""
    unpacker, raw = zlib.decompressobj(), []
    for piece in pieces:
        while not unpacker.eof and (more := unpacker.decompress(piece, PIECE)):
            if (length := length - len(more)) < 0:
                return None
            raw.append(more)
            piece = unpacker.unconsumed_tail
    return raw if unpacker.eof and not length else None


class ArrayDecoder:
    """Unpacks every compressed array in a value, within one budget for the whole file."""

    def __init__(self, long: LongStrings | None = None) -> None:
        self.long = long or LongStrings()
        self._room = 4 * MAX_ARRAY

    def decode(self, value: Any, place: str) -> Any:
        if isinstance(value, dict):
            if PACKED in value:
                return self._unpack(value, place)
            return {name: self.decode(entry, f"{place}.{name}") for name, entry in value.items()}
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return [self.decode(entry, place) for entry in value]
        return self.long.restored(value)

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
            if not isinstance(text := table[PACKED], str):
                raise ValueError
            raw = _decompressed(_from_base64(self.long.in_full(text)), 8 * count)
        except (ValueError, zlib.error):
            raise BoardError(f"{place}: its compressed numbers are damaged.") from None
        if raw is None:
            raise BoardError(f"{place}: its compressed numbers do not fill the shape {shape}.")
        joined = np.concatenate([np.frombuffer(piece, np.uint8) for piece in raw])
        joined.flags.writeable = False
        return joined.view("<f8").reshape(shape)

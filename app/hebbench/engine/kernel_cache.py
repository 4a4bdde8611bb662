"""Compile a kernel once, keep it on disk, and load it from there without starting numba.

A file is named by the hash of all that it depends on, and begins with the hash of what it holds.
One that is missing, damaged or cannot be written only costs the time to compile again.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import inspect
import marshal
import os
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import platformdirs

from hebbench.model.files import write_atomically
from hebbench_components.core.kernels import Kernel, LaneKernel

from . import native, translation, walk
from .translation import Kinds

_DIGEST_BYTES = 32


class Compiled(NamedTuple):
    name: str  # of the function in `bitcode`
    address: int  # of its entry for the walk
    bitcode: bytes


class _Stored(NamedTuple):
    built: native.Built
    bitcode: bytes


_compiled: dict[tuple[Kernel, Kinds], Compiled] = {}
_by_name: dict[str, tuple[int, bytes]] = {}  # equal kernels must be loaded only once


@functools.cache
def cache_folder() -> Path:
    root = os.environ.get("HEBBENCH_CACHE") or platformdirs.user_cache_dir("hebbench", False)
    return Path(root) / importlib.metadata.version("hebbench")


@functools.cache
def parameters_of(kernel: Kernel) -> tuple[str, ...]:
    if isinstance(kernel, LaneKernel):
        return kernel.parameters
    return tuple(inspect.signature(kernel).parameters)


def compiled(kernel: Kernel, kinds: Kinds) -> Compiled:
    if (kernel, kinds) not in _compiled:
        with native.lock:
            if (kernel, kinds) not in _compiled:
                _compiled[kernel, kinds] = _compile(kernel, kinds)
    return _compiled[kernel, kinds]


@functools.cache
def walk_address() -> int:
    def make() -> _Stored:
        return _Stored(native.build(walk.WALK, (), "walk"), b"")

    with native.lock:
        return _loaded(_name("walk"), "walk", make)[0]


def _compile(kernel: Kernel, kinds: Kinds) -> Compiled:
    if isinstance(kernel, LaneKernel):
        text, lasts = translation.from_lanes(kernel, kinds), True
        name = _name(text)
    else:
        codes = [*_code_of(kernel)]
        files = sorted({code.co_filename for code in codes})
        # A function typed at a prompt, or made by another, is not fixed by the text of its file.
        lasts = "<" not in kernel.__qualname__ and all(Path(file).is_file() for file in files)
        identity = [*map(_file_digest, files)] if lasts else id(kernel)
        # A file may have been edited since it was imported. Version 2 always gives the same bytes.
        loaded = [marshal.dumps(code, 2) for code in codes]
        name = _name(kernel.__module__, kernel.__qualname__, kinds, identity, loaded)

    def make() -> _Stored:
        if isinstance(kernel, LaneKernel):
            bitcode = native.bitcode(text, "kernel", name)
        else:
            bitcode = native.bitcode(*translation.from_python(kernel, kinds), name)
        return _Stored(native.build(walk.entry(name, kinds), [bitcode], f"{name}_entry"), bitcode)

    return Compiled(name, *_loaded(name, f"{name}_entry", make, lasts))


def _name(*dependencies: object) -> str:
    ours = [_file_digest(str(module.__file__)) for module in (native, translation, walk)]
    everything = (dependencies, ours, native.processor(), native.compiler_version())
    return "kernel_" + hashlib.sha256(repr(everything).encode()).hexdigest()[:24]


def _loaded(
    name: str, function: str, make: Callable[[], _Stored], lasts: bool = True
) -> tuple[int, bytes]:
    """The function's address, and the bitcode that is stored with it."""
    if name not in _by_name:
        path = cache_folder() / f"{name}.bin"
        stored = _read(path) if lasts else None
        if stored is None:
            stored = make()
            # numba refers to some large constants by their address in this process.
            if lasts and b"numba.dynamic.globals" not in stored.bitcode:
                _write(path, stored)
        if not all(map(native.is_known, stored.built.imports)):
            translation.start_numba()
        _by_name[name] = native.load(stored.built, function), stored.bitcode
    return _by_name[name]


def _seal(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def _read(path: Path) -> _Stored | None:
    with contextlib.suppress(OSError, msgspec.DecodeError):
        whole = path.read_bytes()
        if whole[:_DIGEST_BYTES] == _seal(path, content := whole[_DIGEST_BYTES:]):
            return msgspec.msgpack.decode(content, type=_Stored)
    return None


def _write(path: Path, stored: _Stored) -> None:
    content = msgspec.msgpack.encode(stored)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _seal(path, content) + content)


def _code_of(function: Callable[..., Any]) -> Iterator[types.CodeType]:
    """Its own, and that of the functions that it calls."""
    waiting, seen = [function], set()
    while waiting:
        if (function := waiting.pop()) not in seen:
            seen.add(function)
            yield function.__code__
            used = (function.__globals__.get(name) for name in function.__code__.co_names)
            waiting += [value for value in used if isinstance(value, types.FunctionType)]


@functools.cache
def _file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()

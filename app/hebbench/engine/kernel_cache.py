"""Compile a kernel once, keep it on disk, and give its address.

Every compiled kernel is `void (int64 *words, int64 n)`. A generated wrapper unpacks the words
into the arrays and numbers that the plain Python function takes. numba caches only what has a
file, so the wrapper is written to the cache folder under the hash of all that it depends on.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import inspect
import os
import sys
import threading
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from hebbench.model.files import write_atomically
from hebbench_components.core.kernels import HELPERS, GeneratedKernel, Kernel

# Sums may be reordered and fused, which vectorises them; inf and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
_compiled: dict[tuple[Kernel, tuple[str, ...]], Any] = {}
_registered: set[Callable[..., Any]] = set()
_lock = threading.RLock()


@functools.cache
def cache_folder() -> Path:
    root = os.environ.get("HEBBENCH_CACHE") or platformdirs.user_cache_dir("hebbench", False)
    return Path(root) / importlib.metadata.version("hebbench")


@functools.cache
def parameters_of(kernel: Kernel) -> tuple[str, ...]:
    if isinstance(kernel, GeneratedKernel):
        return kernel.parameters
    return tuple(inspect.signature(kernel).parameters)


def address_of(kernel: Kernel, kinds: tuple[str, ...]) -> int:
    """`kinds` has, for each parameter, "n", "int", "float", or an array's "dtype/dimensions"."""
    compiled = _compiled.get((kernel, kinds))
    if compiled is None:
        with _lock:
            compiled = _compiled.get((kernel, kinds)) or _compile(kernel, kinds)
            _compiled[kernel, kinds] = compiled
    return int(compiled.address)


def _wrapper(kinds: tuple[str, ...]) -> str:
    arguments, at = [], 0
    for kind in kinds:
        dtype, _, dimensions = kind.partition("/")
        if dimensions:
            shape = "".join(f"words[{at + 1 + axis}], " for axis in range(int(dimensions)))
            arguments.append(f"array_at(words[{at}], ({shape}), np.{dtype})")
            at += 1 + int(dimensions)
        elif kind == "n":
            arguments.append("n")
        else:
            arguments.append(f"as_float(words[{at}])" if kind == "float" else f"words[{at}]")
            at += 1
    return (
        "def entry(words, n):\n    body(\n"
        + "".join(f"        {a},\n" for a in arguments)
        + "    )\n"
    )


def _source_files(function: Callable[..., Any]) -> Iterator[str]:
    yield function.__code__.co_filename
    for name in function.__code__.co_names:
        used = function.__globals__.get(name)
        if inspect.isfunction(used) and used is not function:
            yield from _source_files(used)


@functools.cache
def _file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def _compile(kernel: Kernel, kinds: tuple[str, ...]) -> Any:
    # Importing numba takes a third of a second, which `import hebbench` should not pay.
    import numba
    from numba.extending import register_jitable

    from . import intrinsics

    for function in set(HELPERS) - _registered:
        register_jitable(**_OPTIONS)(function)
        _registered.add(function)

    files = [__file__, intrinsics.__file__]
    if isinstance(kernel, GeneratedKernel):
        source = f"{kernel.source}\n\n\n{_wrapper(kinds)}"
        files += [file for used in kernel.helpers for file in _source_files(used)]
    else:
        source = f"# {kernel.__module__}.{kernel.__qualname__}\n{_wrapper(kinds)}"
        files += _source_files(kernel)
    cacheable = all(Path(file).is_file() for file in files)
    digests = sorted({_file_digest(file) for file in files}) if cacheable else [str(id(kernel))]
    name = "kernel_" + hashlib.sha256("".join([source, *digests]).encode()).hexdigest()[:20]
    path = cache_folder() / f"{name}.py"

    module = sys.modules[name] = types.ModuleType(name)
    names = vars(module)
    names.update(np=np, array_at=intrinsics.array_at, as_float=intrinsics.as_float)
    if isinstance(kernel, GeneratedKernel):
        names.update({used.__name__: used for used in kernel.helpers})
    # What runs is the text in memory. The file only gives numba's cache something to hang on.
    exec(compile(source, str(path), "exec"), names)
    names["body"] = numba.njit(inline="always", **_OPTIONS)(names.get("kernel", kernel))

    def build(cache: bool) -> Any:
        return numba.cfunc(intrinsics.SIGNATURE, cache=cache, _nrt=False, **_OPTIONS)(
            names["entry"]
        )

    if cacheable:
        try:
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, source.encode())
            return build(cache=True)
        except numba.core.errors.NumbaError:
            raise
        except Exception:  # the cache is read-only or damaged, and unpickling raises anything
            with contextlib.suppress(OSError):
                for entry in path.parent.glob(f"__pycache__/{name}.*"):
                    entry.unlink()
    return build(cache=False)

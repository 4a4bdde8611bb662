"""Turn a kernel into LLVM's text: a function that takes each array as its address and sides.

A kernel's `kinds` have, for each parameter, "n", "int", "float", or an array's "dtype/dimensions".
"""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from hebbench_components.core.kernels import HELPERS, LaneKernel
from hebbench_components.core.lanes import Code, Index, Lanes, Memory

from . import native

Kinds = tuple[str, ...]
_OPTIONS: dict[str, Any] = {"error_model": "numpy"}
_registered: set[Callable[..., Any]] = set()


def _parts(kinds: Kinds) -> Iterator[tuple[str, str, list[str]]]:
    """For each parameter: its kind or dtype, its name, and the names of its sides."""
    for k, kind in enumerate(kinds):
        kind, _, dimensions = kind.partition("/")
        yield kind, f"a{k}", [f"a{k}_{axis}" for axis in range(int(dimensions or 0))]


def _flat(kinds: Kinds) -> Iterator[tuple[str, str]]:
    for kind, name, sides in _parts(kinds):
        yield "ptr" if sides else "double" if kind == "float" else "i64", name
        yield from (("i64", side) for side in sides)


def llvm_types(kinds: Kinds) -> list[str]:
    return [kind for kind, _ in _flat(kinds)]


def from_lanes(kernel: LaneKernel, kinds: Kinds) -> str:
    """The function is named `kernel`."""
    code = Code(native.has_fused_multiply_add())
    stand_ins = [
        Memory(code, f"%{name}", tuple(Index(code, f"%{side}") for side in sides))
        if sides
        else (Lanes if kind == "float" else Index)(code, f"%{name}")
        for kind, name, sides in _parts(kinds)
    ]
    kernel.write(code, **dict(zip(kernel.parameters, stand_ins, strict=True)))
    return code.text("kernel", [f"{kind} %{name}" for kind, name in _flat(kinds)])


@functools.cache
def start_numba() -> Any:
    """This takes half a second, which a start with cached kernels does not pay."""
    import numba
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()
    return numba


def from_python(kernel: Callable[..., None], kinds: Kinds) -> tuple[str, str]:
    """The text, and the function's name in it."""
    from .intrinsics import array_at

    numba = start_numba()
    for function in set(HELPERS) - _registered:
        numba.extending.register_jitable(**_OPTIONS)(function)
        _registered.add(function)

    signature, arguments = [], []
    for kind, name, sides in _parts(kinds):
        if sides:
            pointer = numba.types.CPointer(numba.from_dtype(np.dtype(kind)))
            signature += [pointer, *[numba.int64] * len(sides)]
        else:
            signature.append(numba.float64 if kind == "float" else numba.int64)
        arguments.append(f"array_at({name}, ({', '.join(sides)},))" if sides else name)
    names = {"array_at": array_at, "body": numba.njit(inline="always", **_OPTIONS)(kernel)}
    flat = ", ".join(name for _, name in _flat(kinds))
    exec(f"def kernel({flat}): body({', '.join(arguments)})", names)

    # Loops that numba has already vectorised could not be fitted to a board's sizes later.
    with numba.core.compiler_lock.global_compiler_lock:
        level, numba.config.OPT = numba.config.OPT, type(numba.config.OPT)(0)
        try:
            compiled = numba.cfunc(numba.void(*signature), _nrt=False, **_OPTIONS)(names["kernel"])
        finally:
            numba.config.OPT = level
    # It also forbids inlining at that level, which fused loops depend on.
    return re.sub(r"\bnoinline\b", "alwaysinline", compiled.inspect_llvm()), compiled.native_name

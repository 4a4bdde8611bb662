"""Fill the kernel cache on a first start, so that no lesson or block waits for the compiler.

The work is done by a process of low priority: in a thread, numba would hold the GIL.
"""

import contextlib
import hashlib
import importlib.metadata
import itertools
import math
import os
import platform
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import hebbench_breadboards
import hebbench_components
from hebbench.model.board import Breadboard
from hebbench.model.files import load
from hebbench_components.core import BoardError, Choice, Component, Flag, Probe
from hebbench_components.core.matrix_kernels import LARGE
from hebbench_components.synapses.base import Adaptive

from .kernel_cache import cache_folder, walk_address
from .machine import recorders
from .program import Program, Slot

_SILENT_SECONDS = 30  # a warm-up that has shown no life for this long is taken to be dead


def _marker() -> Path:
    """The file that says the cache is complete for this computer and what it has installed."""
    files = [
        *Path(__file__).parent.glob("*.py"),
        *Path(hebbench_components.__file__).parent.glob("*/*.py"),
        *hebbench_breadboards.paths().values(),
    ]
    # Kernels are compiled anew for a new LLVM, and on a Mac for each release of the system.
    system = platform.node(), platform.release(), importlib.metadata.version("llvmlite")
    stamps = sorted((file.name, file.stat().st_mtime_ns) for file in files), system
    return cache_folder() / f"{hashlib.sha256(repr(stamps).encode()).hexdigest()[:20]}.complete"


def _heartbeat() -> Path:
    return cache_folder() / "warming"


def start_in_background() -> "subprocess.Popen[bytes] | None":
    """Start a warm-up that ends with this process at the latest.

    Gives None if the cache is complete, cannot be written, or is being filled by another window.
    """
    try:
        with contextlib.suppress(FileNotFoundError):
            if abs(time.time() - _heartbeat().stat().st_mtime) < _SILENT_SECONDS:
                return None
        if _marker().exists():
            return None
        cache_folder().mkdir(parents=True, exist_ok=True)
        _heartbeat().touch()
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
        # -P: a file in the user's folder must not be imported in place of a library.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=flags,
        )
    except OSError:
        return None
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, 19)
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def _lessons() -> Iterator[Breadboard]:
    boards = []
    for path in hebbench_breadboards.paths().values():
        with contextlib.suppress(BoardError):
            boards.append(load(path))
            yield boards[-1]
    for board in boards:
        for name in board.variants:
            with contextlib.suppress(BoardError):
                yield board.in_variant(name)


def _settings(kind: type[Component]) -> Iterator[dict[str, Any]]:
    """The defaults, then each setting that may choose other kernels."""
    yield {}
    for name, parameter in kind.declared.items():
        if isinstance(parameter, Flag):
            yield {name: not parameter.default}
        elif isinstance(parameter, Choice):
            yield from ({name: option} for option in parameter.options)
        elif name in ("momentum", "limit"):
            yield {name: 0.5}


def _around(
    kind: type[Component], settings: dict[str, Any], size: int, taught: bool, wired: bool
) -> Breadboard:
    """A network with this block in it. If `taught`, errors flow back through the block; if
    `wired`, each of its other inputs has a wire too.
    """
    board = Breadboard()
    board.add("block", kind.__name__, **settings)
    if not kind.inputs:
        return board
    board.add("data", "Patterns", patterns=np.eye(size), targets=np.eye(size))
    board.add("first", "FullSynapse", frozen=not taught)
    board.add("input", "Axon", size=size)
    board.add("output", "Axon", size=size if issubclass(kind, Adaptive) else 0)
    board.add("schedule", "Scheduler")
    board.connect("data -> first -> input -> block -> output")
    if taught:
        board.add("criterion", "L2Criterion")
        board.connect("output -> criterion")
        board.connect("data.desired -> criterion.desired")
    senders = {"weights": "first.weights", "step_size": "schedule"}
    for port in kind.inputs if wired else ():
        board.connect(senders.get(port.name, "data.desired"), f"block.{port.name}")
    return board


def _palette() -> Iterator[Breadboard]:
    for kind in hebbench_components.component_types().values():
        sizes = (2, math.isqrt(LARGE) + 1) if issubclass(kind, Adaptive) else (2,)
        for choice in itertools.product(_settings(kind), sizes, (False, True), (False, True)):
            with contextlib.suppress(BoardError):
                if not issubclass(kind, Probe):
                    yield _around(kind, *choice)


def warm_up() -> None:
    """Compile what the lessons need, in the course's order, and then the rest of the palette."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    walk_address()
    recorders([(Slot(0, (1,)), np.empty((0, 1)))], 0)
    for board in itertools.chain(_lessons(), _palette()):
        _heartbeat().touch()
        with contextlib.suppress(BoardError):
            for changes in ({}, *(phase.set for phase in board.phases)):
                board = board.updated(changes)
                for learning in (True, False):
                    Program(board.require_runnable(), learning=learning)
    _marker().touch()


def _take_pipe() -> int:
    """Move the parent's pipe off standard input. On Windows a library that looks at standard input
    as it loads, as scipy's BLAS does, would wait for ever behind the thread that reads it.
    """
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)  # returns when the pipe closes, however the parent ends
    _heartbeat().unlink(missing_ok=True)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, args=[_take_pipe()], daemon=True).start()
    try:
        warm_up()
    finally:
        _heartbeat().unlink(missing_ok=True)

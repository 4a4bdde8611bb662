"""Loading Qt only when a window is wanted, and saying what the system lacks for it."""

import contextlib
import ctypes
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from hebbench.model.board import Breadboard
from hebbench_components.core import BoardError

_BASE = "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 fonts-dejavu-core"
_X11 = "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
_MISSING = re.compile(r"(lib[\w.+-]+?)\.so\.(\d+)[\d.]*: cannot open shared object file")
_PACKAGE_OF = {"libgthread-2.0": "libglib2.0-0", "libglib-2.0": "libglib2.0-0"}


@contextlib.contextmanager
def qt_loading(*, on_screen: bool) -> Iterator[None]:
    """Around an import of the gui: a missing library or display becomes a BoardError."""
    try:
        yield
        if on_screen and sys.platform == "linux":
            _try_display()
    except (ImportError, OSError) as error:
        missing = _MISSING.search(str(error))
        if not missing:
            raise
        name, version = missing.groups()
        # Debian names a library's package after it, in lower case, with its version.
        package = _PACKAGE_OF.get(name, f"{name.lower()}{'-' * name[-1].isdigit()}{version}")
        packages = dict.fromkeys([package, *_BASE.split(), *(_X11.split() if on_screen else ())])
        raise BoardError(
            f"Qt needs the system library {name}.so.{version}, from the package {package}. "
            f"On Debian or Ubuntu this installs all it needs: sudo apt install {' '.join(packages)}"
        ) from None


def _try_display() -> None:
    """Qt aborts the process if it finds no display, or cannot load its plugin for X11."""
    from PySide6.QtCore import QCoreApplication, QLibraryInfo

    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    if platform != "xcb" or QCoreApplication.instance():
        return
    if not os.environ.get("DISPLAY"):
        raise BoardError(
            "there is no display to open a window on. "
            "'hebbench render' draws it to a picture, and 'hebbench run' needs no window."
        )
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    if (plugin := plugins / "platforms" / "libqxcb.so").is_file():
        ctypes.CDLL(str(plugin))


def show(board: Breadboard) -> None:
    """Open a board in the window."""
    if not isinstance(board, Breadboard):
        raise BoardError("show takes a board: from hebbench.load, hebbench.example or sim.board.")
    with qt_loading(on_screen=True):
        from hebbench.gui.app import show
    show(board)


def diagram_svg(board: Breadboard) -> str | None:
    """The diagram for a notebook, or None where Qt cannot draw.

    Another process draws it: an off-screen Qt in this one could never open a window afterwards.
    """
    board = board.copy()
    board.run = None
    # Off screen, Qt finds no fonts on Windows, where there is always a desktop.
    platform = "windows" if sys.platform == "win32" else "offscreen"
    drawn = subprocess.run(
        [sys.executable, "-P", "-c", f"import {__name__}; {__name__}._draw_from_pipe()"],
        input=pickle.dumps(board),
        capture_output=True,
        env=os.environ | {"QT_QPA_PLATFORM": platform},
        check=False,
    )
    return None if drawn.returncode else drawn.stdout.decode()


def _draw_from_pipe() -> None:
    from PySide6.QtWidgets import QApplication

    from hebbench.gui import theme
    from hebbench.gui.canvas import diagram_svg

    application = QApplication([])
    theme.apply("light")
    sys.stdout.buffer.write(diagram_svg(pickle.load(sys.stdin.buffer)).encode())
    application.shutdown()

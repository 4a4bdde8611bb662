"""No exception leaves a method that Qt calls, such as `paintEvent`.

PySide keeps such an exception pending while Qt goes on to other widgets. It then frees methods
that are still in use, or forgets them, and the process dies at some later collection of garbage.
"""

import functools
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

from shiboken6 import Shiboken

_Base: Any = Shiboken.Object  # of every Qt class


def guard_every_class() -> None:
    """Call this before the first of our Qt classes is defined."""
    _Base.__init_subclass__ = classmethod(_guard_class)


def _guard_class(kind: type[Any], /, **options: Any) -> None:
    super(_Base, kind).__init_subclass__(**options)
    if not kind.__module__.startswith("hebbench."):
        return
    from_qt = [base for base in kind.__mro__ if base.__module__.startswith("PySide6")]
    for name, method in list(vars(kind).items()):
        is_public = isinstance(method, FunctionType) and not name.startswith("_")
        if is_public and any(name in vars(base) for base in from_qt):
            setattr(kind, name, _guarded(method))


def _guarded(method: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(method)
    def guarded(*arguments: object, **options: object) -> object:
        try:
            return method(*arguments, **options)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return None

    return guarded

"""hebbench: a block-diagram simulator for Hebbian learning and PCA. This import loads no Qt."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import *  # noqa: F403
else:
    # The engine loads on first use, so that `hebbench --help` does not wait for it.
    def __getattr__(name):
        if name == "__all__" or not name.startswith("_"):
            api = importlib.import_module("hebbench.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'hebbench' has no attribute {name!r}")

    def __dir__():
        return __getattr__("__all__")

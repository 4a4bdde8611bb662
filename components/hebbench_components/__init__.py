"""The blocks of the palette. Other packages add theirs by the entry point `hebbench.components`."""

import functools
import importlib
import importlib.metadata
import pkgutil
import warnings

from .core import Component

CATEGORIES = ("Sources", "Axons", "Synapses", "Criteria", "Signals", "Controls", "Probes")


def _shipped() -> list[type[Component]]:
    found = []
    for category in CATEGORIES:
        package = importlib.import_module(f"{__name__}.{category.lower()}")
        for entry in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            found += [
                kind
                for kind in vars(importlib.import_module(entry.name)).values()
                if isinstance(kind, type) and issubclass(kind, Component)
                if kind.__module__ == entry.name and "title" in vars(kind)
            ]
    return found


@functools.cache
def component_types() -> dict[str, type[Component]]:
    """Every class that has a `title` of its own, by the name that files use."""
    types = {kind.__name__: kind for kind in _shipped()}
    for entry in importlib.metadata.entry_points(group="hebbench.components"):
        try:
            kind = entry.load()
            if not issubclass(kind, Component):
                raise TypeError("it is not a Component")
        except Exception as error:  # one broken add-on must not take the others down
            warnings.warn(f"The component {entry.value} was not loaded: {error}", stacklevel=2)
        else:
            types.setdefault(kind.__name__, kind)
    return types

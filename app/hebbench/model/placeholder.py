from collections.abc import Mapping
from typing import Any

from hebbench_components import component_types
from hebbench_components.core import Component, Site
from hebbench_components.core.errors import suggest


class Placeholder(Component):
    """A component of a type that is not installed. It is saved back as it was read."""

    inputs = ()
    outputs = ()
    signals = ()
    unknown_type: str
    kept: Mapping[str, Any]

    def __init__(self, unknown_type: str, kept: Mapping[str, Any]) -> None:
        self.__dict__.update(unknown_type=unknown_type, kept=kept)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Placeholder) and self.__getstate__() == other.__getstate__()

    @property
    def type_name(self) -> str:
        return self.unknown_type

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.kept)

    def problem(self, site: Site) -> str:
        hint = suggest(self.unknown_type, component_types())
        advice = hint if hint.startswith("Did") else "Install its package, or delete it."
        return f"type: '{self.unknown_type}' is not a known component. {advice}"

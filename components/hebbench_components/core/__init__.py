"""What a component is made from. A package of further components imports these."""

from .component import INPUT, OUTPUT, Component, Plan, Port, Probe, Rows, Site
from .errors import BoardError, Diverged
from .kernels import Ref, Stage, helper
from .parameters import (
    Array,
    Choice,
    FilePath,
    Flag,
    Floats,
    Integer,
    NamedNumbers,
    Number,
    Parameter,
    Text,
    Texts,
)

__all__ = [
    "INPUT",
    "OUTPUT",
    "Array",
    "BoardError",
    "Choice",
    "Component",
    "Diverged",
    "FilePath",
    "Flag",
    "Floats",
    "Integer",
    "NamedNumbers",
    "Number",
    "Parameter",
    "Plan",
    "Port",
    "Probe",
    "Ref",
    "Rows",
    "Site",
    "Stage",
    "Text",
    "Texts",
    "helper",
]

"""From the text of a .breadboard file to a board. Nothing in the text is run."""

import math
import re
import tomllib
import typing
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any

import msgspec

from hebbench_components import component_types
from hebbench_components.core import BoardError, Component
from hebbench_components.core.errors import suggest
from hebbench_components.core.limits import MAX_WIRES
from hebbench_components.core.parameters import refuse_truth_values

from . import sections
from .arrays import PACKED, ArrayDecoder
from .board import Breadboard
from .long_strings import LongStrings
from .placeholder import Placeholder
from .wires import parse_wire

FORMAT = 1
_FARTHEST = 1e6
_Coordinate = Annotated[float, msgspec.Meta(ge=-_FARTHEST, le=_FARTHEST)]
# The top-level keys that are attributes of the board, in the order in which they are written.
SECTIONS: dict[str, Any] = {
    "title": str,
    "seed": int,
    "pace": Annotated[float, msgspec.Meta(ge=0)],
    "pause_at": sections.Sample,
    "phases": tuple[sections.Phase, ...],
    "notes": tuple[sections.Note, ...],
    "lesson": sections.Lesson,
    "variants": dict[str, sections.Variant],
    "measures": dict[str, sections.Measure],
    "claims": tuple[sections.Claim, ...],
    "experiments": tuple[sections.Experiment, ...],
    "trying": sections.Trying,
    "run": sections.SavedRun,
}
# tomllib's time and memory grow with the square of the count of parts in a key such as a.b.c.
_DEEP_KEY = re.compile(
    r"""\.(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){200}"""
)
_TYPE_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


def parse_toml(text: str) -> dict[str, Any]:
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise BoardError(f"line {line}: this key nests too deeply.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise BoardError(_syntax_message(str(error), text)) from None
    except (RecursionError, ValueError):
        raise BoardError("it nests too deeply, or holds a number that is too long.") from None


def _syntax_message(complaint: str, text: str) -> str:
    cause, _, place = complaint.rpartition(" (at ")
    lines = text.split("\n")
    place = place.rstrip(")").replace("end of document", f"line {len(lines)}")
    if "hex value" in cause or "Unescaped '\\'" in cause:
        cause += ". Write a path with /, and put text that has a \\ in 'single quotes'"
    elif at := re.fullmatch(r"line (\d+), column (\d+)", place):
        # Text from a slide or a web page has quotes, minus signs and spaces that only look right.
        found = lines[int(at[1]) - 1][int(at[2]) - 1 : int(at[2])]
        if not found.isascii():
            name = unicodedata.name(found, "special character").lower()
            cause += f". There is a {name} here; type it again in a plain text editor"
    return f"{place}: {cause[:200]}."


def board_from_text(text: str) -> Breadboard:
    long, leniently = LongStrings(), "surrogatepass"
    shortened = long.shortened(text.encode(errors=leniently))
    return board_from_shortened(shortened.decode(errors=leniently), long)


def board_from_shortened(text: str, long: LongStrings) -> Breadboard:
    document = long.restored(parse_toml(text), sparing=PACKED)
    _check_format(document.pop("format", None))
    _check_keys(name for name in document if name not in ("components", "wires"))
    board, arrays = Breadboard(), ArrayDecoder(long)
    for key, table in convert(document.pop("components", {}), dict[str, Any], "components").items():
        _add_component(board, key, table, arrays)
    wires = convert(document.pop("wires", []), list[Any], "wires")
    if len(wires) > MAX_WIRES:
        raise BoardError(f"wires: a board can have at most {MAX_WIRES:,}.")
    board.wires = list(dict.fromkeys(parse_wire(wire, board.components) for wire in wires))
    read_sections(board, document, arrays)
    return board


def read_sections(board: Breadboard, document: dict[str, Any], arrays: ArrayDecoder) -> None:
    """Set on the board each section that the document has, and check what they override."""
    _check_keys(document)
    for name, value in document.items():
        setattr(board, name, convert(arrays.decode(value, name), SECTIONS[name], name))
    for note in board.notes:
        if not all(
            math.isfinite(v) and abs(v) <= _FARTHEST for v in (*note.position, *(note.size or ()))
        ):
            raise BoardError(f"notes: a position or size must lie within ±{_FARTHEST:,.0f}.")
    places = {f"phases[{n}]": phase for n, phase in enumerate(board.phases)}
    overrides = {place: phase.set for place, phase in places.items()}
    for name, variant in board.variants.items():
        overrides[f"variants.{name}"] = variant.set
        for n, phase in enumerate(variant.phases or ()):
            overrides[f"variants.{name}.phases[{n}]"] = phase.set
    for place, changes in overrides.items():
        for target, value in changes.items():
            _check_override(board, place, target, value)


def _check_keys(names: Iterable[str]) -> None:
    for name in names:
        if name not in SECTIONS:
            known = suggest(name, [*SECTIONS, "components", "wires", "format"])
            raise BoardError(f"'{name}' is not a key of a breadboard. {known}")


def _check_override(board: Breadboard, place: str, target: str, value: Any) -> None:
    if isinstance(board.components.get(target.partition(".")[0]), Placeholder):
        return
    try:
        key, name = board.locate(target)
    except BoardError as error:
        raise BoardError(f"{place}: {error}") from None
    try:
        board[key].parameters[name].check(value)
    except BoardError as error:
        raise BoardError(f"{place}: {target}: {error}") from None


def _check_format(version: object) -> None:
    if version is None:
        raise BoardError(f"it has no 'format' key. A breadboard starts with: format = {FORMAT}")
    if type(version) is not int or version < 1:
        raise BoardError(f"format: must be a whole number such as {FORMAT}, not {version!r}.")
    if version > FORMAT:
        raise BoardError(
            f"format = {version} is newer than this hebbench reads (format {FORMAT}). "
            "Upgrade hebbench to open it."
        )


def _add_component(board: Breadboard, key: str, table: Any, arrays: ArrayDecoder) -> None:
    settings = dict(convert(table, dict[str, Any], f"components.{key}"))
    if "type" not in settings:
        raise BoardError(f'{key}: it has no type. Add a line such as: type = "Axon"')
    kind = convert(settings.pop("type"), str, f"{key}.type")
    label = convert(settings.pop("label", ""), str, f"{key}.label")
    position = settings.pop("position", None)
    component: str | Component = kind
    if kind in component_types():
        settings = arrays.decode(settings, key)
        if not isinstance(settings, dict):
            raise BoardError(f"{key}: a component is a table of settings, not an array.")
        for name, value in settings.items():
            refuse_truth_values(f"{key}.{name}", value)
    else:
        component, settings = Placeholder(kind, arrays.long.restored(settings)), {}
    board.add(key, component, label=label, **settings)
    if position is not None:
        board.positions[key] = convert(position, tuple[_Coordinate, _Coordinate], f"{key}.position")


def convert(value: Any, kind: Any, place: str) -> Any:
    """The value as that type, or a BoardError that names the place as the file spells it."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        cause, _, inner = str(error).partition(" - at `$")
        place += inner.rstrip("`")
    if unknown := re.fullmatch("Object contains unknown field `(.*)`", cause, re.DOTALL):
        raise BoardError(
            f"{place}: unknown key '{unknown[1]}'. {suggest(unknown[1], _fields(kind))}"
        )
    cause = cause.replace("Object missing required field", "it needs the key")
    cause = cause.replace("got `float`", "got a number with a decimal point")
    cause = re.sub(r"`(\w+)( \| null)?`", lambda m: _TYPE_WORDS.get(m[1], f"'{m[1]}'"), cause)
    raise BoardError(f"{place}: {cause[0].lower()}{cause[1:]}.")


def _fields(kind: Any) -> list[str]:
    """Every key that this type or one inside it has."""
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        fields = msgspec.structs.fields(kind)
        return [name for field in fields for name in (field.name, *_fields(field.type))]
    return [name for inner in typing.get_args(kind) for name in _fields(inner)]

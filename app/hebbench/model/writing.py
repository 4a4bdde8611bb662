"""From a board to TOML that is pleasant to read and to diff."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
import numpy as np
import tomlkit
from tomlkit.items import Item

from .arrays import Join, encode_array
from .board import Breadboard
from .long_strings import LONG, LongStrings, pieces
from .reading import FORMAT, SECTIONS

_LINE = 90
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def board_to_text(board: Breadboard, join: Join = "".join) -> str:
    document: dict[str, Any] = {"format": FORMAT, "title": board.title, "seed": board.seed}
    others = section_values(board, SECTIONS, join)
    document |= {name: others[name] for name in ("pace", "pause_at") if name in others}
    document["wires"] = [board.spell(wire) for wire in board.wires]
    document["components"] = {key: _component(board, key, join) for key in board.components}
    return to_toml(document | others)


def board_in_pieces(board: Breadboard) -> Iterator[str]:
    """The same text, with no piece so long that making it would hold the GIL."""
    long = LongStrings()
    return long.in_full(board_to_text(board, long.stand_in))


def section_values(board: Breadboard, names: Iterable[str], join: Join = "".join) -> dict[str, Any]:
    """The named sections that are not empty, as plain data."""
    values = {name: plain(getattr(board, name), join) for name in names}
    return {name: value for name, value in values.items() if value}


def plain(value: Any, join: Join = "".join) -> Any:
    return msgspec.to_builtins(value, enc_hook=lambda array: encode_array(np.asarray(array), join))


def _component(board: Breadboard, key: str, join: Join) -> dict[str, Any]:
    component = board[key]
    table: dict[str, Any] = {"type": component.type_name}
    if key in board.labels:
        table["label"] = board.labels[key]
    if key in board.positions:
        table["position"] = [int(v) if v == int(v) else v for v in board.positions[key]]
    for name, value in component.settings.items():
        table[name] = encode_array(value, join) if isinstance(value, np.ndarray) else value
    return table


def to_toml(document: Mapping[str, Any]) -> str:
    return tomlkit.dumps(_table(document, tomlkit.document(), depth=0))


def _is_table_list(value: Any) -> bool:
    return (
        isinstance(value, list | tuple) and bool(value) and all(isinstance(v, dict) for v in value)
    )


def _table(values: Mapping[str, Any], table: Any, depth: int, name: str = "") -> Any:
    """Sections become tables with headers; what is inside a component stays on its line."""
    for key, value in values.items():
        holds_tables = depth == 0 or name in ("components", "variants", "measures", "run")
        if isinstance(value, dict) and holds_tables and depth < 2:
            table[key] = _table(value, tomlkit.table(), depth + 1, key if depth == 0 else "")
        elif _is_table_list(value) and depth < 2:
            entries = tomlkit.aot()
            for entry in value:
                entries.append(_table(entry, tomlkit.table(), 2))
            table[key] = entries
        else:
            table[key] = _value(value, own_line=True)
    return table


def _value(value: Any, own_line: bool = False) -> Item:
    if isinstance(value, str):
        return _text(value, own_line)
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        inline.update({key: _value(entry) for key, entry in value.items()})
        return inline
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(_value(entry) for entry in value)
        of_numbers = all(isinstance(entry, int | float) for entry in value)
        return array.multiline(own_line and not of_numbers and len(array.as_string()) > _LINE)
    item: Item = tomlkit.item(value)
    return item


def _text(text: str, own_line: bool) -> Item:
    """Literal strings keep LaTeX's backslashes readable, and need no escaping when long."""
    if not any(map(_CONTROL.search, pieces(text))):
        if own_line and "\n" in text and "'''" not in text and not text.endswith("'"):
            # A reader drops the first line break; escaping would add another to keep it.
            return tomlkit.string("\n" + text, literal=True, multiline=True, escape=False)
        if ("\\" in text or len(text) > LONG) and "'" not in text and "\n" not in text:
            return tomlkit.string(text, literal=True)
    # tomlkit would write the escape character as \e, which TOML 1.0 does not have.
    return tomlkit.string(
        msgspec.json.encode(text).decode()[1:-1].replace("\x7f", "\\u007f"), escape=False
    )

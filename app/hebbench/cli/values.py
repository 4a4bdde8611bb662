"""From the words of a command line to numbers, settings and lists of settings."""

import contextlib
import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

from hebbench.experiments.plans import TYPE, spaced
from hebbench.model.board import Breadboard
from hebbench.model.sections import Changes
from hebbench_components.core import BoardError, Flag, Integer, Number, Parameter, Text, Texts
from hebbench_components.core.parameters import refuse_truth_values

_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
# In a list, 0,01 and 0,1;0,2 can only be decimal commas, whereas 0,1 is two numbers.
_DECIMAL_COMMA_IN_LIST = re.compile(r"\d,0\d|\d,\d+\s*[; :]\s*-?\d")
_RANGE = re.compile(r"([^:]+):([^:]+):(\d{1,9})(:log)?")


def settings(board: Breadboard, assignments: Sequence[str]) -> Changes:
    """What `--set oja.step_size=0.1` asks for, checked against the board."""
    changes = {}
    for assignment in assignments:
        with _blaming(board, "--set"):
            target, parameter, text = _split(board, assignment, "oja.step_size=0.1")
            changes[target] = _value(target, parameter, text)
            refuse_truth_values(target, changes[target])
    with _blaming(board, "--set"):
        board.updated(changes)
    return changes


def variations(board: Breadboard, assignments: Sequence[str]) -> dict[str, list[Any]]:
    """What `--vary oja.step_size=0.01,0.1` or `--vary oja.step_size=0.001:1:20:log` asks for."""
    vary = {}
    for assignment in assignments:
        with _blaming(board, "--vary"):
            target, _, text = map(str.strip, assignment.partition("="))
            parameter: Parameter[Any] = Text("", "")
            if not target.endswith(f".{TYPE}"):
                target, parameter, text = _split(board, assignment, "oja.step_size=0.01,0.1")
            if target in vary:
                raise BoardError(f"{target} is given twice. List all its values once.")
            vary[target] = _values(target, parameter, text)
            for value in vary[target]:
                refuse_truth_values(target, value)
    return vary


def measures(board: Breadboard, assignments: Sequence[str]) -> dict[str, str]:
    """Each is NAME=EXPRESSION, or an expression that is its own name."""
    named = {}
    for assignment in assignments:
        found = re.fullmatch(r"\s*([\w .]+?)\s*=(?!=)(.*)", assignment, re.DOTALL)
        name, expression = found.groups() if found else (assignment, assignment)
        if name in named:
            raise board.error(f"--measure {name} is given twice.")
        named[name] = expression.strip()
    return named


@contextlib.contextmanager
def _blaming(board: Breadboard, option: str) -> Iterator[None]:
    try:
        yield
    except BoardError as error:
        raise board.error(f"{option}: {error}") from None


def _split(board: Breadboard, assignment: str, example: str) -> tuple[str, Parameter[Any], str]:
    target, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise BoardError(f"'{assignment}' has no value. Write it like {example}")
    key, name = board.locate(target)
    return target, board[key].parameters[name], text


def _toml(text: str) -> Any:
    """The value that the text spells in TOML, or None."""
    try:
        document = tomllib.loads(f"value = {text}")
    except (ValueError, RecursionError):
        return None
    return document["value"] if len(document) == 1 else None


def _value(target: str, parameter: Parameter[Any], text: str) -> Any:
    """TOML, or else bare words, which mean what this parameter needs them to."""
    value = _toml(text)
    if isinstance(parameter, Text):
        return value if isinstance(value, str) else text
    if isinstance(parameter, Texts) and not isinstance(value, list | str):
        return [word.strip() for word in text.split(",") if word.strip()]
    if value is not None:
        return value
    if isinstance(parameter, Flag):
        return {"true": True, "false": False}.get(text.lower(), text)
    if isinstance(parameter, Number) and _DECIMAL_COMMA.fullmatch(text):
        raise BoardError(f"{target}: write decimals with a point: {text.replace(',', '.')}")
    with contextlib.suppress(ValueError):
        return float(text)
    return text


def _values(target: str, parameter: Parameter[Any], text: str) -> list[Any]:
    if isinstance(parameter, Number | Integer):
        if _DECIMAL_COMMA_IN_LIST.search(text):
            raise BoardError(f"{target}: write decimals with a point, as in 0.01,0.1")
        if found := _RANGE.fullmatch(text):
            ends = Number(0.0, "", slider=(0, 1))
            try:
                first, last = (ends.check(_value(target, ends, end)) for end in found.group(1, 2))
                whole = isinstance(parameter, Integer)
                return list(spaced(first, last, int(found[3]), log=bool(found[4]), whole=whole))
            except BoardError as error:
                raise BoardError(f"{target}: the range {text}: {error}") from None
    listed = _toml(f"[{text}]")
    if listed is not None and (not isinstance(parameter, Text) or text.startswith(("'", '"'))):
        return list(listed)
    # A comma inside brackets belongs to a formula, such as max(x, y).
    words, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth <= 0:
            words.append("")
        else:
            words[-1] += character
    return [_value(target, parameter, word.strip()) for word in words]

"""A board's lesson as the text that its file holds, and back, with faults placed by line."""

import itertools
import re
from collections.abc import Callable

import msgspec
import numpy as np

from hebbench.experiments.claims import validate
from hebbench.model.arrays import ArrayDecoder
from hebbench.model.board import Breadboard
from hebbench.model.reading import parse_toml, read_sections
from hebbench.model.sections import Changes, Claim, Lesson, Step
from hebbench.model.writing import plain, section_values, to_toml
from hebbench_components.core import BoardError, Floats
from hebbench_components.core.errors import suggest
from hebbench_components.synapses.base import Synapse

from ..typesetting import faults

PARTS = ("title", "lesson", "variants", "measures", "claims")
# How a message names a table, with the number of its first, and how the text heads it.
_LISTED = (
    (r"lesson\.steps\[(\d+)\]", 0, "lesson.steps"),
    (r"step (\d+)", 1, "lesson.steps"),
    (r"claims\[(\d+)\]", 0, "claims"),
    (r"claim (\d+)", 1, "claims"),
)


def lesson_text(board: Breadboard) -> str:
    return to_toml(section_values(board, PARTS))


def templates(board: Breadboard, text: str = "") -> dict[str, str]:
    """What can be added at the end of this text, and works on this board as it is."""
    key = next((k for k, part in board.components.items() if isinstance(part, Synapse)), "")
    step = '[[lesson.steps]]\ntext = "Say what to try, and what to look for."\n'
    if not key:
        return {"Step": step}
    smaller, sample = board.get(f"{key}.step_size") / 10, board.pause_at or 1000

    def unused(stem: str) -> str:
        return next(f"{stem}{n}" for n in itertools.count(1) if f"{stem}{n}" not in text)

    variant, measure = unused("slow"), unused("length")
    return {
        "Step": f'{step}controls = ["{key}.step_size"]\nactions = ["randomize"]\n',
        "Variant, with its button": (
            f'[variants.{variant}]\nlabel = "A smaller step"\n'
            f'set = {{ "{key}.step_size" = {smaller:.6g} }}\n\n{step}variants = ["{variant}"]\n'
        ),
        "Claim": (
            f'[[claims]]\ntext = "The weights stay below 10."\n'
            f'test = "norm({key}.weights) < 10"\nat = {sample}\n'
        ),
        "Measure": f'[measures.{measure}]\nvalue = "norm({key}.weights)"\nat = {sample}\n',
    }


def starter_text(board: Breadboard) -> str:
    idea = "Explain the idea. **Markdown** works, and so does LaTeX: $y = w^T x$.\n"
    begun = board.copy()
    begun.title = board.title or "My lesson"
    begun.lesson = msgspec.structs.replace(board.lesson, text=idea)
    parts = templates(board)
    return "\n".join([lesson_text(begun), parts["Step"], parts.get("Claim", "")])


def with_lesson(
    board: Breadboard, text: str, check: Callable[[], object] = lambda: None
) -> Breadboard:
    """A copy with the lesson that the text describes. Claims are rehearsed, which may compile
    kernels, so this is not for the window's thread. A BoardError starts with "line N".
    """
    document = parse_toml(text)
    changed, blank = board.copy(), Breadboard()
    changed.origin = ""
    try:
        for name in document.keys() - PARTS:
            raise BoardError(f"'{name}' is not part of a lesson. {suggest(name, PARTS)}")
        for name in PARTS:
            setattr(changed, name, getattr(blank, name))
        read_sections(changed, document, ArrayDecoder())
        rehearsed = changed.copy()
        if board.analysis().blocking or not board.analysis().order:
            rehearsed.claims, rehearsed.measures = (), {}
        validate(rehearsed, check)
    except BoardError as error:
        raise BoardError(f"line {_line_of(str(error), text)}: {error}") from None
    _check_equations(changed, text)
    changed = _sharing_arrays(changed, board)
    for name in PARTS:
        if plain(getattr(changed, name)) == plain(getattr(board, name)):
            setattr(changed, name, getattr(board, name))
    return changed


def _check_equations(board: Breadboard, text: str) -> None:
    entries: list[Lesson | Step | Claim] = [board.lesson, *board.lesson.steps, *board.claims]
    for entry in entries:
        for culprit, cause in faults(entry.text):
            spellings = (culprit[:20], culprit[:20].replace("\\", "\\\\"))
            lines = enumerate(text.split("\n"), 1)
            line = next((n for n, words in lines if any(s in words for s in spellings)), 1)
            raise BoardError(f"line {line}: {cause}")


def _sharing_arrays(changed: Breadboard, board: Breadboard) -> Breadboard:
    """Sections that hold equal arrays compare equal only if they hold the very same ones."""
    known: list[Floats] = []

    def note(changes: Changes) -> Changes:
        known.extend(value for value in changes.values() if isinstance(value, np.ndarray))
        return changes

    def shared(value: object) -> object:
        if not isinstance(value, np.ndarray):
            return value
        return next((old for old in known if np.array_equal(old, value)), value)

    board.with_overrides_mapped(note)
    return changed.with_overrides_mapped(lambda old: {t: shared(v) for t, v in old.items()})


def _line_of(message: str, text: str) -> int:
    """The line that a message is about: the key that it names, or else the head of its table."""
    lines = text.split("\n")
    heads = {
        number: re.sub(r"[\s\"']", "", found[1])
        for number, line in enumerate(lines)
        if (found := re.fullmatch(r"\s*\[\[?([^\[\]=,]+)\]\]?\s*(#.*)?", line))
    }
    place = re.split(r": |, at position| \(", message)[0]
    tables = [n for n, head in heads.items() if f"{head}.".startswith(f"{place}.")]
    for pattern, first, name in _LISTED:
        if found := re.match(pattern, place):
            tables = [n for n, head in heads.items() if head == name][int(found[1]) - first :][:1]
            break
    else:
        family = re.split(r"[.\[]", place)[0]
        tables = tables or [n for n, head in heads.items() if head.partition(".")[0] == family]
    cause = re.sub(r"^claim \d+ \((['\"]).*?\1\)", "", message)
    named = re.findall(r"'([^']+)'", cause.partition("Did you mean")[0])
    named += re.findall(r"(?<=: )(\w+\.\w+):", cause)
    keys = [place.rpartition(".")[2], *(["test", "value"] if "at position" in cause else [])]
    wanted = [rf"^\s*{re.escape(key)}\s*=" for key in (*keys, *named)]
    wanted += [rf"^(?!\s*(text|label)\s*=).*(?<!\w){re.escape(word)}(?!\w)" for word in named]
    spans = [range(n, min((h for h in heads if h > n), default=len(lines))) for n in tables]
    searched = [number for span in spans or [range(len(lines))] for number in span]
    hits = (n for pattern in wanted for n in searched if re.search(pattern, lines[n]))
    return next(hits, searched[0]) + 1

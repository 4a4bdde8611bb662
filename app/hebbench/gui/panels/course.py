"""The shipped lessons as the gallery lists them, read without building their boards."""

import bisect
import functools
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

import hebbench_breadboards
from hebbench.model.reading import convert, parse_toml
from hebbench.model.sections import Lesson

# Each group starts at this place, the number that a lesson's file name begins with.
_GROUPS = {
    0: "Hebbian learning and principal components",
    80: "Anti-Hebbian learning and correlation",
    120: "Associative memory",
    200: "More on principal components",
    240: "Decorrelation and whitening",
    270: "More on memory",
    350: "The eigenfilter lecture",
    380: "Your own rules and experiments",
}
_TITLE = re.compile(r"^title = .*$", re.MULTILINE)
_LESSON = re.compile(
    r"^\[lesson\]$.*?(?=^\[\[?(?:lesson\.steps|variants|measures|claims|experiments)\b|\Z)",
    re.MULTILINE | re.DOTALL,
)


class Listing(NamedTuple):
    id: str
    title: str
    group: str
    lesson: Lesson  # without its steps

    @property
    def number(self) -> str:
        """The book's number for it, if it has one."""
        return self.id if self.id[0].isdigit() else ""


@functools.cache
def course() -> dict[str, Listing]:
    return {id: _listing(id, path) for id, path in hebbench_breadboards.paths().items()}


def _listing(id: str, path: Path) -> Listing:
    text = path.read_text(encoding="utf-8")
    parts = (pattern.search(text) for pattern in (_TITLE, _LESSON))
    document = parse_toml("\n".join(part[0] for part in parts if part))
    starts = list(_GROUPS)
    group = _GROUPS[starts[bisect.bisect(starts, int(path.name.partition("_")[0])) - 1]]
    return Listing(id, document["title"], group, convert(document.get("lesson", {}), Lesson, id))


def _words(text: str) -> list[str]:
    """Without case, accents or the difference between British and American spelling."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    spelled = bare.casefold().replace("z", "s").replace("center", "centre")
    return re.findall(r"\d+(?:\.\d+)?|[^\W\d]+", re.sub(r"['’]s\b", "", spelled))


def search(query: str) -> list[str]:
    """The lessons that have every word, best first. The text counts only if nothing else does."""
    wanted = _words(query)

    def distance(listing: Listing) -> int | None:
        fields = _fields(listing)
        nearest = [
            next((n for n, field in enumerate(fields) if _has(field, word)), None)
            for word in wanted
        ]
        return None if None in nearest else max(filter(None, nearest), default=0)

    scored = {id: d for id, listing in course().items() if (d := distance(listing)) is not None}
    found = [id for id in scored if scored[id] < 3] or list(scored)
    return sorted(found, key=scored.__getitem__)


@functools.cache
def _fields(listing: Listing) -> list[list[str]]:
    lesson, kind = listing.lesson, "example" if listing.number else ""
    fields = (f"{kind} {listing.id} {listing.title}", " ".join(lesson.keywords), lesson.summary)
    return [*map(_words, fields), _words(f"{listing.group} {lesson.text}")]


def _has(field: list[str], word: str) -> bool:
    if word[0].isdigit():
        return word in field or (field[0] == "example" and field[1].startswith(f"{word}."))
    # "crosscorrelation" is found by "cross-correlation", and the other way about.
    stem = word.removesuffix("s") if len(word) > 4 else word
    return stem in "".join(field) if len(stem) > 4 else any(w.startswith(stem) for w in field)

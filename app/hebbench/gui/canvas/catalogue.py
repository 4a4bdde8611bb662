"""All that can be placed, in the palette's order, and the search through it."""

import functools
import inspect
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from hebbench_components import component_types
from hebbench_components.core import Component

from ..text import plain
from .starters import STARTERS

NETWORKS, NOTES = "Starters", "Notes"
_CATEGORIES = (
    "Sources",
    "Axons",
    "Synapses",
    "Probes",
    NETWORKS,
    "Criteria",
    "Controls",
    "Signals",
)
# What a first network needs: these lead their categories, and show before one is unfolded.
COMMON = (
    *("FileSource", "Cloud", "Digits", "Axon", "TanhAxon"),
    *("HebbianSynapse", "OjaSynapse", "SangerSynapse", "FullSynapse", "FormulaSynapse"),
    *("Scope", "ScatterPlot", "Hinton", "MatrixViewer", "Oja network", "Sanger PCA"),
    *("L2Criterion", "Scheduler", "Delay", "Note", "Frame"),
)


@dataclass(frozen=True)
class Entry:
    name: str  # a component's type, a starter network's title, "Note" or "Frame"
    title: str
    category: str = ""
    help: str = ""
    keywords: str = ""

    @property
    def kind(self) -> type[Component] | None:
        return component_types().get(self.name)


AnyEntry = TypeVar("AnyEntry", bound=Entry)


@functools.cache
def entries() -> dict[str, Entry]:
    found = [
        Entry(name, kind.title or name, kind.category, plain(kind.summary()), kind.keywords)
        for name, kind in component_types().items()
    ]
    found += [
        Entry(t, t, NETWORKS, inspect.getdoc(make) or "", "network") for t, make in STARTERS.items()
    ]
    found += [
        Entry("Note", "Note", NOTES, "Words on the canvas.", "text comment annotation"),
        Entry("Frame", "Frame", NOTES, "A labelled box that carries its blocks.", "group box"),
    ]
    others = sorted({entry.category for entry in found} - {*_CATEGORIES, NOTES})
    categories = [*_CATEGORIES, *others, NOTES]

    def place(entry: Entry) -> tuple[int, int]:
        common = COMMON.index(entry.name) if entry.name in COMMON else len(COMMON)
        return categories.index(entry.category), common

    return {entry.name: entry for entry in sorted(found, key=place)}


def matching(candidates: Iterable[AnyEntry], query: str) -> list[AnyEntry]:
    """Those that have every word of the query, the ones that have it in their names first."""
    words = query.casefold().split()
    # Inside a name a word may stand anywhere; in prose, "oj" is not to find "projection".
    begins = {word: re.compile(rf"(?<!\w){re.escape(word)}", re.IGNORECASE) for word in words}

    def distance(entry: Entry) -> int | None:
        title = entry.title.casefold()
        if " ".join(words) in (title, entry.name.casefold()):
            return -1
        names = (title, entry.name.casefold())
        prose = (f"{entry.keywords} {entry.category}", entry.help)
        total = 0
        for word in words:
            places = [n for n, name in enumerate(names, 1) if word in name]
            places += [n for n, text in enumerate(prose, 3) if begins[word].search(text)]
            if not places:
                return None
            total += 0 if title.startswith(word) else places[0]
        return total

    scored = [(score, entry) for entry in candidates if (score := distance(entry)) is not None]
    return [entry for _, entry in sorted(scored, key=lambda pair: pair[0])]

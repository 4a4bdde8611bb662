"""One program for many seeds of a board. Planning takes longer than a short run does."""

import copy
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hebbench.model.analysis import Analysis
from hebbench_components.core import Site

from .calls import Calls
from .program import Program


@dataclass(frozen=True)
class _WatchedSite(Site):
    reads: Counter[str] = field(default_factory=Counter)

    def __getattribute__(self, name: str) -> Any:
        if name == "stream":
            self.reads[self.key] += 1
        return super().__getattribute__(name)


class Template:
    """A seed usually reaches a program only as its kernels' `stream` arguments, which can be
    exchanged. If planning looked at a stream for anything else, each seed is planned afresh.
    """

    def __init__(self, analysis: Analysis) -> None:
        reads: Counter[str] = Counter()
        watched, self._sites = copy.copy(analysis), analysis.sites
        watched.sites = {k: _WatchedSite(**vars(s), reads=reads) for k, s in self._sites.items()}
        self._program = Program(watched)
        passed_on = Counter(
            step.key
            for step in self._program.steps
            for argument in step.arguments
            if isinstance(argument, int) and argument == self._sites[step.key].stream
        )
        self._baked_in = set(reads - passed_on)

    def program(self, analysis: Analysis) -> Program:
        """For an analysis that differs from the template's in its seed alone."""
        pairs = {key: (s.stream, analysis.sites[key].stream) for key, s in self._sites.items()}
        streams = dict(pairs.values())
        if any(
            streams[old] != new or (old != new and key in self._baked_in)
            for key, (old, new) in pairs.items()
        ):
            return Program(analysis)
        changed = {old: new for old, new in streams.items() if old != new}
        program = copy.copy(self._program)
        program.analysis = analysis
        program.calls = _with_streams(program.calls, changed)
        return program


def _with_streams(calls: Calls, changed: dict[int, int]) -> Calls:
    """A stream is a 63-bit hash, so no other word of the table has its value."""
    words = [changed.get(word, word) for word in calls.words.tolist()]
    return replace(calls, words=np.array(words, dtype=np.int64))

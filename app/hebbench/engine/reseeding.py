"""What the runs of an experiment share. Planning, and theory, take longer than a short run does."""

import copy
import functools
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hebbench.model.board import Breadboard
from hebbench_components.core import Site
from hebbench_components.core.expressions import Spectrum

from .calls import Calls
from .editing import Setup
from .moment import Moment
from .observing import feed_of
from .program import Program
from .theory import Theories, signal_meant
from .timeline import Timeline

_SPECTRA_BYTES = 32_000_000
_BYTES_PER_ENTRY = 2_000  # besides its arrays


@dataclass(frozen=True)
class _WatchedSite(Site):
    reads: Counter[str] = field(default_factory=Counter)

    def __getattribute__(self, name: str) -> Any:
        if name == "stream":
            self.reads[self.key] += 1
        return super().__getattribute__(name)


class _Mould:
    """One board's program, for any seed.

    A seed usually reaches a program only as its kernels' `stream` arguments, which can be
    exchanged. If planning looked at a stream for anything else, each seed is planned afresh.
    """

    def __init__(self, board: Breadboard) -> None:
        self._board, self._analysis = board, board.require_runnable()
        reads: Counter[str] = Counter()
        watched, sites = copy.copy(self._analysis), self._analysis.sites
        watched.sites = {key: _WatchedSite(**vars(s), reads=reads) for key, s in sites.items()}
        self._program = Program(watched)
        passed_on = Counter(
            step.key
            for step in self._program.steps
            for argument in step.arguments
            if isinstance(argument, int) and argument == sites[step.key].stream
        )
        self._streams = {key: sites[key].stream for key in reads}
        self._baked_in = set(reads - passed_on)
        self._feeds: dict[str, list[str]] = {}

    def setup(self, seed: int) -> Setup:
        board = copy.copy(self._board)  # a moment's board is never changed, so parts are shared
        board.seed = seed
        analysis = board.analysis()
        pairs = {key: (old, analysis.sites[key].stream) for key, old in self._streams.items()}
        streams = dict(pairs.values())
        if any(
            streams[old] != new or (old != new and key in self._baked_in)
            for key, (old, new) in pairs.items()
        ):
            return Setup(board, Program(analysis))
        program = copy.copy(self._program)
        program.analysis = analysis
        if streams:
            program.calls = _with_streams(program.calls, streams)
        return Setup(board, program)

    def grounds(self, name: str, program: Program) -> "_Grounds | None":
        """All that decides a signal in one of its programs; None if some state has a part in it."""
        analysis = program.analysis
        if name not in self._feeds:
            program.find(name)
            keys = feed_of(self._analysis, [signal_meant(analysis, name)]).keys
            self._feeds[name] = [] if any(ref.key in keys for ref in program.states) else keys
        parts = {key: analysis.components[key] for key in self._feeds[name]}
        if not parts or not all(part.stationary for part in parts.values()):
            return None
        sites = [analysis.sites[key] for key in parts]
        facts = [(s.key, *s.sizes.items(), s.key in self._streams and s.stream) for s in sites]
        objects: list[object] = [*parts.values(), *(site.file_rows for site in sites)]
        return _Grounds((name, *facts, *map(id, objects)), objects)


def _with_streams(calls: Calls, streams: dict[int, int]) -> Calls:
    """A stream is a 63-bit hash, so no other word of the table has its value."""
    words = [streams.get(word, word) for word in calls.words.tolist()]
    return replace(calls, words=np.array(words, dtype=np.int64))


@dataclass(frozen=True)
class _Grounds:
    facts: Hashable
    objects: list[object] = field(compare=False)  # kept alive, since the facts hold their ids


class Spectra:
    """The spectra that runs have worked out, as many as fit. Threads may share it."""

    def __init__(self) -> None:
        self._known: dict[_Grounds, Spectrum] = {}
        self._room = _SPECTRA_BYTES

    def on(self, grounds: _Grounds, work_out: Callable[[], Spectrum]) -> Spectrum:
        if (spectrum := self._known.get(grounds)) is None:
            spectrum = work_out()
            if self._room > 0:
                self._room -= _BYTES_PER_ENTRY + sum(part.nbytes for part in spectrum)
                self._known[grounds] = spectrum
        return spectrum


class Template:
    """Timelines of one board for any seed, with the bits that a lone simulation's have."""

    def __init__(self, board: Breadboard, spectra: Spectra) -> None:
        # A timeline tries the phases, and so refuses a bad one.
        boards = [s.board for s in Timeline(board).setups] if board.acting_phases else [board]
        # A phase that sets only weights leaves the board as it was.
        moulds = {id(each): _Mould(each) for each in boards}
        self._moulds, self._spectra = [moulds[id(each)] for each in boards], spectra

    def timeline(self, seed: int) -> Timeline:
        setups = {mould: mould.setup(seed) for mould in dict.fromkeys(self._moulds)}
        in_turn = [setups[mould] for mould in self._moulds]
        return Timeline(in_turn[0].board, setups=in_turn)

    def theories(self) -> Theories:
        """For one of those timelines."""
        return _SharedTheories(self._moulds, self._spectra)


class _SharedTheories(Theories):
    def __init__(self, moulds: list[_Mould], spectra: Spectra) -> None:
        super().__init__()
        self._moulds, self._spectra = moulds, spectra

    def spectrum(self, name: str, timeline: Timeline, moment: Moment) -> Spectrum:
        work_out = functools.partial(super().spectrum, name, timeline, moment)
        for mould, (_, program) in zip(self._moulds, timeline.setups, strict=True):
            if program is moment.program and (grounds := mould.grounds(name, program)):
                return self._spectra.on(grounds, work_out)
        return work_out()

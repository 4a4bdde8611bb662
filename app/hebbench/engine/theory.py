"""The correlation of a signal, and its eigenvectors, as the settings in force make them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hebbench.model.analysis import Analysis
from hebbench.model.sections import Edit
from hebbench_components.core import BoardError, Floats
from hebbench_components.core.expressions import Spectrum
from hebbench_components.core.linear_algebra import spectrum_of
from hebbench_components.synapses.base import Adaptive

from .moment import LEARNED, Moment
from .observing import feed_of, observe
from .program import Program
from .timeline import Timeline

MAX_THEORY_SIZE = 3_000
_REMEMBERED = 8


@dataclass(eq=False)
class Theory:
    """`rows` are what the signal does over an epoch, or over many samples unless `exact`.
    If `caveat` is not empty, it says why they do not describe the whole run.
    """

    rows: Floats
    exact: bool
    caveat: str
    _spectrum: Spectrum | None = field(default=None, init=False, repr=False)

    @property
    def spectrum(self) -> Spectrum:
        """Found when first asked for, since that takes seconds for a wide signal."""
        if self._spectrum is None:  # cached_property would make all threads wait on one lock
            self._spectrum = spectrum_of(self.rows)
        return self._spectrum


def signal_meant(analysis: Analysis, name: str) -> str:
    """A component's name stands for what enters it, or for a source's output."""
    if "." in name:
        return name
    return name + (".input" if analysis.components[name].inputs else ".output")


class _Answer(NamedTuple):
    """It stands while the program and the last change are these."""

    name: str
    program: Program
    since: int
    edit: Edit | None
    theory: Theory


class Theories:
    """Theory is constant between edits: upstream weights are taken as they were at the last."""

    def __init__(self) -> None:
        self._known: list[tuple[object, Theory]] = []
        self._answers: list[_Answer] = []  # every frame asks again, and grounds are slow to gather

    def spectrum(self, name: str, timeline: Timeline, moment: Moment) -> Spectrum:
        return self.of(name, timeline, moment).spectrum

    def of(self, name: str, timeline: Timeline, moment: Moment) -> Theory:
        """For a signal, or for what enters the component that `name` is."""
        since, edit = timeline.last_change(moment.sample), timeline.last_edit(moment.sample)
        for answer in self._answers:
            if answer[:3] == (name, moment.program, since) and answer.edit is edit:
                return answer.theory
        answer = _Answer(name, moment.program, since, edit, self._find(name, timeline, moment))
        self._answers = [*self._answers[1 - _REMEMBERED :], answer]
        return answer.theory

    def _find(self, name: str, timeline: Timeline, moment: Moment) -> Theory:
        analysis = moment.program.analysis
        moment.program.find(name)
        name = signal_meant(analysis, name)
        feed = feed_of(analysis, [name])
        parts = {key: analysis.components[key] for key in feed.keys}
        learned = [r for r in moment.program.states if r.key in parts and r.name in LEARNED]
        if learned:
            moment = timeline.moment(timeline.last_change(moment.sample))
        grounds = (name, parts, [moment.read(str(ref)).tobytes() for ref in learned])
        for known_grounds, theory in self._known:
            if known_grounds == grounds:
                return theory

        if moment.read(name).ndim > 1:
            raise BoardError(f"theory needs a signal, and {name} is a matrix")
        if moment.read(name).size > MAX_THEORY_SIZE:
            raise BoardError(f"theory needs a signal of at most {MAX_THEORY_SIZE:,} values")
        (rows,) = observe(moment, [name])
        rows = rows.reshape(len(rows), -1)
        if not np.abs(rows).max() < 1e150:
            raise BoardError(f"{name} is too large for theory to be worked out")
        caveat, is_whole = "", len(rows) >= feed.epoch or len(rows) == 1  # or it is a constant
        if not is_whole:
            caveat = f"Its epoch is so long that only the first {len(rows):,} samples were taken."
        for key, component in parts.items():
            if not component.stationary:
                caveat = f"{key} changes with time, so this signal has no fixed correlation."
            elif isinstance(component, Adaptive) and not component.frozen and component.step_size:
                caveat = f"{key} is still learning, so this signal keeps changing. Freeze it."
        theory = Theory(rows, feed.exact and is_whole, caveat)
        self._known = [*self._known[1 - _REMEMBERED :], (grounds, theory)]
        return theory

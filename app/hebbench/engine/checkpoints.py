"""The moments from which any other can be replayed, kept within a memory budget."""

import bisect
import operator

from .moment import Moment

# In bytes. With all of these and the few moments in use, history stays under 256 MB.
BUDGET = 200_000_000
GHOST_BUDGET = 28_000_000
UNDO_BUDGET = 12_000_000
_MOST_SPREAD = 512
_MOST_RECENT = 32


class Checkpoints:
    """Some are spread evenly over the run. A few lie just behind the latest seeks."""

    def __init__(self, first: Moment, budget: int = BUDGET) -> None:
        self._samples = [first.sample]
        self._spread = [first]
        self._recent: dict[int, Moment] = {}
        self._pinned: Moment | None = None
        self.limit(budget)

    def limit(self, budget: int) -> None:
        """Hold no more than this many bytes from now on, or four moments if they are larger."""
        room = budget // max(1, self._spread[0].values.nbytes)
        self._most_recent = max(1, min(_MOST_RECENT, room // 6))
        self._most_spread = max(3, min(_MOST_SPREAD, room - self._most_recent))
        self._thin()

    def _thin(self) -> None:
        while len(self._spread) > self._most_spread:
            gaps_left = list(map(operator.sub, self._samples[2:], self._samples))
            least_missed = gaps_left.index(min(gaps_left)) + 1
            del self._samples[least_missed], self._spread[least_missed]
        while len(self._recent) > self._most_recent:
            # Stepping back needs those behind it, and has no more use for those that it passed.
            *older, newest = self._recent
            passed = [sample for sample in older[:-1] if sample > newest]
            del self._recent[passed[0] if passed else older[0]]

    def copy(self) -> "Checkpoints":
        other = Checkpoints(self._spread[0])
        vars(other).update(vars(self))
        other._samples, other._spread = self._samples.copy(), self._spread.copy()
        other._recent = self._recent.copy()
        return other

    @property
    def bytes_held(self) -> int:
        moments = {id(m): m for m in (*self._spread, *self._recent.values())}
        return sum(moment.values.nbytes for moment in moments.values())

    def latest(self, sample: int) -> Moment:
        """The last one at or before this sample."""
        best = self._spread[bisect.bisect_right(self._samples, sample) - 1]
        for moment in (*self._recent.values(), self._pinned):
            if moment and best.sample <= moment.sample <= sample:
                best = moment
        return best

    def pin(self, moment: Moment) -> None:
        """Keep one that was not computed here: the state from a saved run."""
        self._pinned = moment

    def add(self, moment: Moment) -> None:
        place = bisect.bisect_left(self._samples, moment.sample)
        if self._samples[place : place + 1] == [moment.sample]:
            return
        self._samples.insert(place, moment.sample)
        self._spread.insert(place, moment)
        self._thin()

    def add_recent(self, moment: Moment) -> None:
        self._recent.pop(moment.sample, None)
        self._recent[moment.sample] = moment
        self._thin()

    def branch(self, moment: Moment) -> None:
        """Forget everything from this moment's sample on, and keep the moment instead."""
        place = bisect.bisect_left(self._samples, moment.sample)
        del self._samples[place:], self._spread[place:]
        self._recent = {n: m for n, m in self._recent.items() if n < moment.sample}
        if self._pinned and self._pinned.sample >= moment.sample:
            self._pinned = moment if self._pinned.sample == moment.sample else None
        self.add(moment)

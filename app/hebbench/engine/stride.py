"""How many samples a frame has time for, counting their play and all that the feeds do."""

import math

_SHORT_EVERY = 16  # frames
_SHORT_SHARE = 1 / 32  # of the usual samples


class Stride:
    """Now and then a frame is cut short, to learn what a frame costs with next to no samples. If
    that alone takes most of the time, frames grow longer, so that the run never crawls.

    `wanted` is always the seconds that a frame should take.
    """

    def __init__(self) -> None:
        self._samples, self._least = 256.0, 1.0
        self._overhead = 0.0
        self._sure_rate = 0.0  # samples a second that even late frames have managed
        self._until_short = _SHORT_EVERY
        self._has_cut = False

    def cut(self, samples: int) -> int:
        """As many of these as the next frame should play."""
        self._has_cut = samples > self._samples
        if not self._has_cut:
            return samples
        return math.ceil(self._samples * (1 if self._until_short > 0 else _SHORT_SHARE))

    def seconds(self, wanted: float) -> float:
        return max(wanted, 1.5 * self._overhead)

    def learn(self, played: int, took: float, wanted: float) -> None:
        allowed, took = self.seconds(wanted), max(took, 1e-4)
        if not self._has_cut and took < allowed:
            return
        if self._until_short > 0:
            self._learn_from_usual(played, took, allowed)
        else:
            self._learn_from_short(took, wanted)
        self._least = max(1.0, self._samples * _SHORT_SHARE)

    def _learn_from_usual(self, played: int, took: float, allowed: float) -> None:
        fitting = min(max(played * allowed / took, self._samples / 4), 4 * self._samples)
        self._samples = max(1.0, math.sqrt(self._samples * fitting))
        self._until_short -= 1
        if took > 1.25 * allowed:  # fewer samples will not help if a busy window is the cause
            self._until_short -= _SHORT_EVERY // 2
            self._sure_rate = max(self._sure_rate, played / took)

    def _learn_from_short(self, took: float, wanted: float) -> None:
        """A late one may be an accident, so it is believed in part, and tried again."""
        is_late = took > self.seconds(wanted)
        self._overhead = min(took, 2 * self._overhead + wanted / 2)
        if not is_late:
            self._samples = max(self._samples, self._sure_rate * self.seconds(wanted) / 2)
            self._until_short, self._sure_rate = _SHORT_EVERY, 0.0

    def give_way(self) -> None:
        """A feed is catching up with the run, and must gain on it without stopping it."""
        self._samples = max(self._least, 0.9 * self._samples)

"""A signal of any length in a few thousand bins, each with its extremes."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbench_components.core import Floats

MOST_BINS = 2048
MOST_CHANNELS = 64
# A bin has five statistics: its low, high and sum, which join by these; its last value; its mean.
_JOINS = (np.fmin, np.fmax, np.add)
_LAST = 3


class Envelope(NamedTuple):
    """Samples `first` to `stop - 1` in bins of `width`: a row per bin and a column per entry.

    Row k covers the samples from first + k * width; `last` is the value at a bin's last sample.
    `shape` is that of one value, of which only the first MOST_CHANNELS entries are kept.
    """

    width: int
    stop: int
    shape: tuple[int, ...]
    low: Floats
    high: Floats
    mean: Floats
    last: Floats
    first: int = 0

    @property
    def samples(self) -> Floats:
        """The last sample of each bin."""
        ends = self.first + np.arange(1.0, len(self.last) + 1) * self.width
        return np.asarray(np.minimum(ends, self.stop) - 1)


class Bins:
    """They hold `count` samples from `first` on, and double their `width` as more come."""

    def __init__(self, first: int, shape: tuple[int, ...]) -> None:
        self.first, self.shape = first, shape
        self.width, self.count = 1, 0
        # By statistic, channel and bin. Envelopes share it, so it is replaced and never changed.
        self._table = np.empty((5, min(math.prod(shape), MOST_CHANNELS), 0))
        self._envelope: Envelope | None = None

    def keep(self, bins: int) -> None:
        self._table = self._table[..., :bins]
        self.count, self._envelope = bins * self.width, None

    @np.errstate(all="ignore")
    def take(self, values: Floats, whole: int) -> None:
        """Add the next samples, of `whole` that there will be."""
        table, stale = self._table, self.count // self.width
        while whole > MOST_BINS * self.width:
            self.width, stale = 2 * self.width, 0
            if self.count:
                table = _joined(table, np.arange(0, table.shape[2], 2))
        channels = np.ascontiguousarray(values.reshape(len(values), -1)[:, :MOST_CHANNELS].T)
        full, filled = divmod(self.count, self.width)
        starts = np.arange(-filled, len(values), self.width)
        starts[0] = 0
        new = _joined([channels] * 4, starts)
        if filled:
            for k, join in enumerate(_JOINS):
                new[k, :, 0] = join(table[k, :, full], new[k, :, 0])
        self._table = np.concatenate([table[..., :full], new], axis=2)
        self.count, self._envelope = self.count + len(values), None
        self._average(stale)

    def _average(self, first_bin: int) -> None:
        low, high, total, _, mean = self._table[..., first_bin:]
        left = np.arange(self.count - first_bin * self.width, 0, -self.width)
        np.minimum(np.maximum(total / np.minimum(left, self.width), low), high, out=mean)

    def envelope(self) -> Envelope:
        if self._envelope is None:
            low, high, _, last, mean = self._table.swapaxes(1, 2)
            stop = self.first + self.count
            self._envelope = Envelope(
                self.width, stop, self.shape, low, high, mean, last, self.first
            )
        return self._envelope


def _joined(table: Any, starts: NDArray[np.intp]) -> Floats:
    """Join the bins from each start up to the next. The means are left to be worked out."""
    last = table[_LAST]
    joined = np.empty((5, len(last), len(starts)))
    for k, join in enumerate(_JOINS):
        join.reduceat(table[k], starts, axis=1, out=joined[k])
    joined[_LAST, :, :-1] = last[:, starts[1:] - 1]
    joined[_LAST, :, -1] = last[:, -1]
    return joined

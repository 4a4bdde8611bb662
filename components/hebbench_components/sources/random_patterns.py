import numpy as np

from ..core import Array, BoardError, Choice, Floats, Integer, Number, Rows, Site
from ..core.draws import normal_table, stream_number, uniform_table
from .table import TableSource

MAX_NUMBERS = 5_000_000
_KINDS = ("normal", "bipolar", "bits", "sparse")


class RandomPatterns(TableSource):
    """A fixed set of random patterns and targets, drawn from the seed. Raising `count` adds
    patterns and keeps those there were.
    """

    title = "Random patterns"
    keywords = "pairs keys gaussian bipolar binary sparse regression classes capacity data"

    count = Integer(10, "The number of patterns.", slider=(1, 100), least=1)
    size = Integer(8, "The entries in a pattern.", slider=(1, 100), least=1)
    values = Choice(_KINDS, "Standard normal, ±1, 0 or 1, or a set number of ones among zeros.")
    targets = Choice(
        ("none", *_KINDS, "same", "linear", "classes"),
        "Random too, the pattern itself (same), the sum of its entries over the root of their "
        "number (linear), or two classes in turn, one-hot.",
    )
    target_size = Integer(
        0, "The entries in a random target.", slider=(0, 100), zero_means="as the patterns"
    )
    ones = Integer(2, "The ones in a sparse pattern.", slider=(1, 50), least=1)
    scale = Array(1, "Multiplies the patterns: one number, or one for each entry.", default=[1.0])
    noise = Number(
        0.0, "The standard deviation of noise on linear targets.", slider=(0, 2), least=0
    )
    separation = Number(1.0, "The classes lie at ± this along the last entry.", slider=(0, 3))

    def check(self) -> None:
        if self.count * max(self.size, self.target_size) > MAX_NUMBERS:
            raise BoardError(f"count: the patterns can hold {MAX_NUMBERS:,} numbers at most")

    @property
    def has_random_rows(self) -> bool:
        return True

    def problem(self, site: Site) -> str:
        if self.scale.size not in (1, self.size):
            return f"scale: give one number, or {self.size}."
        for kind, size in (self.values, self.size), (self.targets, self.target_size or self.size):
            if kind == "sparse" and self.ones > size:
                return f"ones: {self.ones} do not fit in {size} entries."
        return super().problem(site)

    def _drawn(self, kind: str, stream: int, size: int) -> Floats:
        if kind == "normal":
            return normal_table(stream, self.count, size)
        lots = uniform_table(stream, self.count, size)
        if kind == "sparse":
            return (lots.argsort(axis=1).argsort(axis=1) < self.ones).astype(float)
        return np.where(lots < 0.5, 1.0, -1.0 if kind == "bipolar" else 0.0)

    def raw_rows(self, site: Site) -> Rows:
        inputs = self._drawn(self.values, stream_number(site.stream, "patterns"), self.size)
        if self.scale.size in (1, self.size):
            inputs *= self.scale
        stream = stream_number(site.stream, "targets")
        if self.targets in _KINDS:
            return Rows(inputs, self._drawn(self.targets, stream, self.target_size or self.size))
        if self.targets == "linear":
            exact = inputs.sum(axis=1, keepdims=True) / np.sqrt(self.size)
            return Rows(inputs, exact + self.noise * self._drawn("normal", stream, 1))
        if self.targets == "classes":
            labels = np.arange(self.count) % 2
            inputs[:, -1] += self.separation * (1 - 2 * labels)
            return Rows(inputs, np.eye(2)[labels], desired_names=("A", "B"))
        return Rows(inputs, inputs if self.targets == "same" else None)

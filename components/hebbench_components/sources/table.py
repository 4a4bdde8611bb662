"""Sources that play the rows of a table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import (
    Array,
    BoardError,
    Choice,
    Component,
    FilePath,
    Floats,
    Integer,
    Plan,
    Port,
    Rows,
    Site,
    Stage,
    Text,
    Texts,
)
from ..core.draws import shuffled
from ..core.kernels import Kernel, in_lanes
from ..core.lanes import Code, Index, Memory


@in_lanes
def play_in_order(code: Code, rows: Memory, y: Memory, n: Index) -> None:
    row = n % rows.shape[0]
    for j in code.spans(y.shape[0]):
        y[j] = rows[row, j]


def play_shuffled(rows: Floats, y: Floats, n: int, stream: int) -> None:
    count = rows.shape[0]
    row = shuffled(stream, n // count, n % count, count)
    for j in range(rows.shape[1]):
        y[j] = rows[row, j]


class TableSource(Component):
    """A subclass gives `raw_rows`. Expressions can name its tables `rows`, `desired_rows`,
    `mean` and `scale`; a raw row is `row * scale + mean`.
    """

    category = "Sources"
    inputs = ()
    outputs = (Port("output", "One row at each sample."), Port("desired", "That row's target."))
    signals = ("rows", "mean")
    draws = True

    normalize = Choice(
        ("none", "center", "standardize"),
        "Subtract each column's mean (center), and divide by its spread too (standardize).",
    )
    order = Choice(("sequential", "shuffled"), "Play the rows in order, or anew in each epoch.")

    def raw_rows(self, site: Site) -> Rows | None:
        """None while it has no data."""
        raise NotImplementedError

    def reference_rows(self, raw: Rows) -> Floats:
        """The rows whose mean and spread `normalize` removes."""
        return raw.inputs

    def rows(self, site: Site) -> Rows | None:
        """The rows as they are played."""
        return self._prepared(site)[0]

    def _prepared(self, site: Site) -> tuple[Rows | None, dict[str, Floats]]:
        def prepare() -> tuple[Rows | None, dict[str, Floats]]:
            raw = self.raw_rows(site)
            if raw is None:
                return None, {}
            reference, inputs = self.reference_rows(raw), raw.inputs
            mean, scale = np.zeros(inputs.shape[1]), np.ones(inputs.shape[1])
            with np.errstate(all="ignore"):
                if self.normalize != "none":
                    varies = np.ptp(reference, axis=0) > 0
                    mean = np.where(varies, reference.mean(axis=0), reference[0])
                    inputs = inputs - mean
                if self.normalize == "standardize":
                    scale = np.where(varies, reference.std(axis=0), 1.0)
                    inputs /= scale
            tables = {"rows": np.ascontiguousarray(inputs), "mean": mean, "scale": scale}
            if raw.desired is not None:
                tables["desired_rows"] = np.ascontiguousarray(raw.desired, dtype=float)
            return replace(raw, inputs=tables["rows"]), tables

        stream = site.stream if self.has_random_rows else 0
        return self.remembered("rows", (site.file_rows, stream), prepare)

    @property
    def has_random_rows(self) -> bool:
        """Whether `raw_rows` depends on the seed."""
        return False

    def tables(self, site: Site) -> Mapping[str, NDArray[Any]]:
        return self._prepared(site)[1]

    def sizes(self, site: Site) -> Mapping[str, int]:
        tables = self.tables(site)
        ports = {"output": "rows", "desired": "desired_rows"}
        return {port: tables[name].shape[1] for port, name in ports.items() if name in tables}

    def problem(self, site: Site) -> str:
        if "desired" in site.wired and "desired" not in self.sizes(site):
            return "Its port 'desired' has a wire, but it has no targets. Give it some."
        return ""

    def epoch(self, site: Site) -> int | None:
        rows = self.rows(site)
        return len(rows.inputs) if rows else None

    def plan(self, plan: Plan) -> None:
        kernel: Kernel = play_shuffled if self.order == "shuffled" else play_in_order
        plan.step(Stage.FORWARD, kernel)
        if (targets := self.tables(plan.site).get("desired_rows")) is not None:
            plan.step(Stage.FORWARD, kernel, rows=targets, y=plan.ref("desired"))


class FileSource(TableSource):
    """Plays the rows of your own data file, and starts again after the last."""

    title = "Data file"
    keywords = "csv tsv excel xlsx ods npy mat spreadsheet table picture import own data"

    path = FilePath("", "The data file, or a folder of pictures.")
    columns = Texts("The columns to play. Empty: every column of numbers.")
    desired_columns = Texts("The columns for the port 'desired'. Text becomes one-hot classes.")
    missing = Choice(
        ("refuse", "skip", "mean"),
        "For a cell with no number: stop, skip its row, or fill in the column's mean.",
        advanced=True,
    )
    part = Text("", "The sheet or array to read. Empty: the first.", advanced=True)
    patch = Integer(
        8, "A picture is cut into squares of this side.", slider=(2, 32), least=1, advanced=True
    )

    def raw_rows(self, site: Site) -> Rows | None:
        return site.file_rows

    def problem(self, site: Site) -> str:
        if not self.path:
            return "Choose a data file in the Inspector, or drop one on this block."
        return super().problem(site).replace("Give it some", "Choose its desired_columns")


class Patterns(TableSource):
    """Plays patterns that are kept in the board itself: typed, pasted, drawn or embedded."""

    title = "Patterns"
    keywords = "typed table array embedded points data"

    patterns = Array(2, "The inputs, a row per sample.", default=[[1, 0], [0, 1]])
    targets = Array(2, "The targets for the port 'desired', a row per pattern.")
    names = Texts("The names of the input columns.", advanced=True)
    target_names = Texts("The names of the target columns or classes.", advanced=True)
    image_width = Integer(
        0, "Pixels across, if a row is a picture.", slider=(0, 64), zero_means="none", advanced=True
    )

    def check(self) -> None:
        if not self.patterns.size:
            raise BoardError("patterns: there must be at least one")

    def raw_rows(self, site: Site) -> Rows | None:
        height, left_over = divmod(self.patterns.shape[1], self.image_width or 1)
        return Rows(
            self.patterns,
            self.targets if self.targets.size else None,
            self.names if len(self.names) == self.patterns.shape[1] else (),
            self.target_names if len(self.target_names) == self.targets.shape[1] else (),
            (height, self.image_width) if self.image_width and not left_over else None,
        )

    def problem(self, site: Site) -> str:
        if self.targets.size and len(self.targets) != len(self.patterns):
            counts = f"{len(self.targets)} rows for {len(self.patterns)} patterns"
            return f"targets: there are {counts}. Give each pattern one."
        return super().problem(site)

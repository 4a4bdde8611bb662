"""What a probe is looking at: its signals, their names, and the data that lies behind them."""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple, cast

from hebbench.model.analysis import Analysis
from hebbench.model.board import Breadboard
from hebbench_components.core import BoardError, Floats, Probe, Rows
from hebbench_components.core.expressions import parse
from hebbench_components.probes.base import Named, named
from hebbench_components.sources.table import TableSource
from hebbench_components.synapses.base import Adaptive

from .figures import subscript

_LONGEST_STEM = 14
_LASTING = (".weights", ".biases", ".rows", ".mean", "sample")


class Table(NamedTuple):
    """One side of a source's data, which a signal of the same size is taken to resemble."""

    source: str
    port: str
    rows: Floats
    names: tuple[str, ...]
    image_shape: tuple[int, int] | None


def is_played(expression: str) -> bool:
    """Whether it reads a signal, and so has no value before the first sample."""
    return not all(name.endswith(_LASTING) for name in parse(expression).names)


def weights_of(expression: str) -> str:
    """The component whose weights the expression simply is, or ""."""
    key, _, name = expression.partition(".")
    return key if name == "weights" and key.isidentifier() else ""


def title_of(board: Breadboard, key: str) -> str:
    return board.labels.get(key) or board[key].title


class Subject:
    """`analysis` is that of the moment shown, which phases may have changed from the board's."""

    def __init__(self, board: Breadboard, key: str, analysis: Analysis) -> None:
        self.board, self.key, self.analysis = board, key, analysis
        self.probe = cast(Probe, board[key])
        # Views ask these at each frame, and a subject never changes.
        self.upstream = functools.cache(self._upstream)
        self.synapses = functools.cache(self._synapses)
        self.names = functools.cache(self._names)

    def wired(self, port: str = "input") -> list[Named]:
        return [
            Named(self._name(wire.source, wire.source_port), wire.signal)
            for wire in self.board.wires
            if (wire.target, wire.target_port) == (self.key, port)
        ]

    def _name(self, key: str, port: str) -> str:
        label = self.board.label(key)
        return label if port == "output" else f"{label} {port.replace('_', ' ')}"

    @functools.cached_property
    def signals(self) -> list[Named]:
        """Its wires, or its expression in their place, and any further expressions."""
        own = getattr(self.probe, "expression", "")
        more = getattr(self.probe, "expressions", ())
        return [*([self._in_full(own)] if own else self.wired()), *map(self._in_full, more)]

    @property
    def title(self) -> str:
        return title_of(self.board, self.key)

    @property
    def subtitle(self) -> str:
        """What it shows, unless the user has given it a title."""
        is_titled = self.key in self.board.labels
        return "" if is_titled else ", ".join(signal.name for signal in self.signals)

    def _in_full(self, text: str) -> Named:
        """A bare key is spelled as a wire from that component would be."""
        name, expression = named(text)
        if expression in self.analysis.sites:
            expression += f".{self.analysis.components[expression].outputs[0].name}"
        return Named(name, expression)

    @functools.cached_property
    def targets(self) -> str:
        """The expression for what the signal should be, or ""."""
        if text := getattr(self.probe, "targets", ""):
            return named(text).expression
        return next((wire.expression for wire in self.wired("desired")), "")

    def _upstream(self, expression: str) -> list[str]:
        """The components that it reads and all that feed them, in running order."""
        keys = {name.partition(".")[0] for name in parse(expression).names}
        return self.analysis.upstream(keys & self.analysis.sites.keys())

    def _synapses(self, expression: str) -> list[str]:
        """Those that it has passed through, the last first."""
        parts = self.analysis.components
        return [k for k in reversed(self.upstream(expression)) if isinstance(parts[k], Adaptive)]

    @functools.cached_property
    def synapse(self) -> str:
        """The one that theory speaks of: the last before the probe, or else the board's only."""
        for signal in (*self.wired(), *self.signals):
            if behind := self.synapses(signal.expression):
                own = signal.expression.partition(".")[0]
                return own if own in behind else behind[0]
        every = [key for key, c in self.analysis.components.items() if isinstance(c, Adaptive)]
        return every[0] if len(every) == 1 else ""

    def require_synapse(self) -> str:
        if not self.synapse:
            raise BoardError("Theory describes a synapse: wire its weights into this probe.")
        return self.synapse

    @functools.cached_property
    def sources(self) -> dict[str, Rows]:
        parts, sites = self.analysis.components, self.analysis.sites
        sources = {key: part for key in sites if isinstance(part := parts[key], TableSource)}
        return {key: rows for key, part in sources.items() if (rows := part.rows(sites[key]))}

    def tables(self, expression: str, size: int) -> Iterator[Table]:
        """The data of this size, the likeliest first."""
        behind = self.upstream(expression)
        is_output = bool(self.synapses(expression)) and not expression.endswith(".input")
        targets_first = ".desired" in expression or (is_output and ".weights" not in expression)
        for key in sorted(self.sources, key=lambda key: key not in behind):
            rows = self.sources[key]
            sides = [Table(key, "output", rows.inputs, rows.input_names, rows.image_shape)]
            if rows.desired is not None:
                sides.append(
                    Table(
                        key, "desired", rows.desired, rows.desired_names, rows.desired_image_shape
                    )
                )
            for side in reversed(sides) if targets_first else sides:
                if side.rows.shape[1] == size:
                    yield side

    def picture_table(self, expression: str, size: int) -> Table | None:
        return next((t for t in self.tables(expression, size) if t.image_shape), None)

    def _names(self, expression: str, size: int) -> tuple[str, ...]:
        """The data's own names for the entries of a vector or the columns of weights, or ()."""
        crossed = len(self.synapses(expression))
        crossed -= bool(crossed and (weights_of(expression) or expression.endswith(".input")))
        for table in self.tables(expression, size):
            if table.port == "output":
                fits = not crossed and table.source in self.upstream(expression)
            else:
                used = any(w.signal == f"{table.source}.desired" for w in self.board.wires)
                fits = ".desired" in expression or bool(crossed and used)
            if fits and table.names:
                return table.names
        return ()

    def class_names(self, expression: str, size: int) -> tuple[str, ...]:
        own = tuple(getattr(self.probe, "names", ()))
        targets = (t.names for t in self.tables(expression, size) if t.port == "desired")
        return padded(own or next(targets, ()), size)

    def entry_names(self, signal: Named, shape: tuple[int, ...], most: int) -> list[str]:
        """A name for each of the first entries of a signal."""
        count = min(math.prod(shape), most)
        lone_weights = weights_of(signal.expression) and len(self.signals) == 1
        stem = "w" if lone_weights else signal.name
        if (
            len(stem) > _LONGEST_STEM
            and len(self.signals) == 1
            and signal.name == signal.expression
        ):
            stem = "entry"
        if count == 1:
            return [signal.name]
        if len(shape) == 2 and min(shape) > 1:
            join = "" if max(shape) < 10 else ","
            places = (divmod(index, shape[1]) for index in range(count))
            return [f"{stem}{subscript(i + 1)}{join}{subscript(j + 1)}" for i, j in places]
        if len(self.signals) == 1 and (own := self.names(signal.expression, shape[-1])):
            return list(padded(own, count))
        return [stem + subscript(index + 1) for index in range(count)]


def padded(names: tuple[str, ...], count: int) -> tuple[str, ...]:
    """Exactly so many names, with numbers for those that are missing."""
    return (*names[:count], *map(str, range(len(names) + 1, count + 1)))

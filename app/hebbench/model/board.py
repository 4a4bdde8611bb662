"""The breadboard: components, wires, and everything else that its file holds."""

import copy
import itertools
import keyword
import numbers
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from hebbench.data.table import Progress
from hebbench_components import component_types
from hebbench_components.core import BoardError, Component, Probe, Rows
from hebbench_components.core.errors import suggest
from hebbench_components.core.limits import MAX_COMPONENTS, MAX_WIRES
from hebbench_components.sources.table import FileSource, Patterns, TableSource

from .analysis import Analysis, Problem
from .data_files import DataFiles, is_elsewhere
from .placeholder import Placeholder
from .sections import (
    Changes,
    Claim,
    Experiment,
    Lesson,
    Measure,
    Note,
    Phase,
    SavedRun,
    Trying,
    Variant,
)
from .wires import Wire, parse_wire, spell

RESERVED_KEYS = frozenset({"sample", "pi", "true", "false"})


@dataclass(repr=False)
class Breadboard:
    """Components and sections are immutable, so `copy` is cheap and copies are independent."""

    # What a notebook shows. Drawing is the gui's work, so the package puts it here on import.
    draw_diagram: ClassVar[Callable[..., str | None]] = staticmethod(lambda board: None)

    title: str = ""
    seed: int = 1
    components: dict[str, Component] = field(default_factory=dict)
    wires: list[Wire] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    positions: dict[str, tuple[float, float]] = field(default_factory=dict)
    pace: float = 0.0  # samples a second in the window; 0 leaves it to the window
    pause_at: int = 0  # the sample at which the window pauses; 0 for none
    phases: tuple[Phase, ...] = ()
    lesson: Lesson = field(default_factory=Lesson)
    variants: dict[str, Variant] = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    claims: tuple[Claim, ...] = ()
    experiments: tuple[Experiment, ...] = ()
    notes: tuple[Note, ...] = ()
    trying: Trying = field(default_factory=Trying, compare=False)
    run: SavedRun | None = field(default=None, compare=False)
    origin: str = field(default="", compare=False)  # the file's name, for messages
    folder: Path = field(default_factory=Path.cwd, compare=False)  # data paths start here
    data_files: DataFiles = field(default_factory=DataFiles, compare=False)
    _analysis: Analysis | None = field(default=None, compare=False)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "seed":
            if isinstance(value, bool) or not isinstance(value, numbers.Integral):
                raise BoardError(f"seed: must be a whole number, not {value!r}.")
            value = int(value)
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"<Breadboard {self.title!r}: {', '.join(self.components)}>"

    def _repr_svg_(self) -> str | None:
        return self.draw_diagram(self)

    def __getitem__(self, key: str) -> Component:
        if key not in self.components:
            raise BoardError(f"there is no component '{key}'. {suggest(str(key), self.components)}")
        return self.components[key]

    def __contains__(self, key: str) -> bool:
        return key in self.components

    def copy(self) -> "Breadboard":
        other = copy.copy(self)
        for name in ("components", "wires", "labels", "positions", "variants", "measures"):
            setattr(other, name, getattr(self, name).copy())
        return other

    def label(self, key: str) -> str:
        return self.labels.get(key) or key

    def error(self, cause: object) -> BoardError:
        """A BoardError that names this board's file."""
        return BoardError(f"{self.origin}: {cause}" if self.origin else str(cause))

    # Editing

    def unused_key(self, wanted: str) -> str:
        stem = wanted.rstrip("0123456789")
        candidates = itertools.chain([wanted], (f"{stem}{n}" for n in itertools.count(2)))
        free = itertools.filterfalse(self.components.__contains__, candidates)
        return next(key for key in free if key not in RESERVED_KEYS and not keyword.iskeyword(key))

    def add(self, key: str, kind: str | Component, /, **settings: Any) -> str:
        """Add a component, such as `add("oja", "OjaSynapse", step_size=0.01)`; returns the key."""
        if not isinstance(key, str) or not key.isidentifier():
            rule = "letters, digits and _, starting with a letter. Put other words in its label"
            raise BoardError(f"{key!r} cannot be a component's key: use {rule}.")
        if keyword.iskeyword(key):
            raise BoardError(f"'{key}' cannot be a component's key: expressions reserve the word.")
        if key in self.components:
            raise BoardError(f"there is already a component '{key}'.")
        if len(self.components) >= MAX_COMPONENTS:
            raise BoardError(f"a board can have at most {MAX_COMPONENTS:,} components.")
        label = settings.pop("label", "")
        if isinstance(kind, str):
            types = component_types()
            if kind not in types:
                raise BoardError(f"{key}: there is no type '{kind}'. {suggest(kind, types)}")
            kind = types[kind]()
        elif not isinstance(kind, Component):
            raise BoardError(f'{key}: give its type by name, such as "Axon", not as {kind!r}.')
        self.components[key] = _changed(key, kind, settings)
        if label:
            self.labels[key] = str(label)
        return key

    def feed(
        self,
        key: str,
        data: Any,
        desired: Any = None,
        *,
        columns: Sequence[str] = (),
        desired_columns: Sequence[str] = (),
        missing: str = "refuse",
        **settings: Any,
    ) -> str:
        """Play an array or a DataFrame, a row per sample, from a Patterns source with this key.

        It takes the place of a source that has the key, and keeps its wires, order and
        normalisation. `desired` holds the targets, unless `desired_columns` names them.
        """
        from .feeding import pattern_settings

        given = pattern_settings(data, desired, columns, desired_columns, missing) | settings
        if key not in self.components:
            return self.add(key, "Patterns", **given)
        old = self[key]
        if old.category != "Sources":
            raise BoardError(f"{key} is not a source, so it cannot be fed: feed a new key.")
        kept = {name: v for name, v in old.settings.items() if name in TableSource.declared}
        self.components[key] = _changed(key, Patterns(), kept | given)
        self.drop_dangling_changes()
        return key

    def remove(self, key: str, *others: str) -> None:
        """Remove components with their wires, and the overrides that name them."""
        gone = {each: self[each] for each in (key, *others)}
        for each in gone:
            del self.components[each]
            self.labels.pop(each, None)
            self.positions.pop(each, None)
        self.wires = [w for w in self.wires if w.source not in gone and w.target not in gone]
        self.drop_dangling_changes()

    def drop_dangling_changes(self) -> None:
        """Take out of phases and variants what they set on parameters that no longer exist."""

        def exists(target: str) -> bool:
            component = self.components.get(target.partition(".")[0])
            return isinstance(component, Placeholder) or self.has_parameter(target)

        pruned = self.with_overrides_mapped(lambda old: {t: old[t] for t in old if exists(t)})
        self.phases, self.variants, self.trying = pruned.phases, pruned.variants, pruned.trying

    def with_overrides_mapped(self, change: Callable[[Changes], Changes]) -> "Breadboard":
        """A copy with `change` applied to what each phase, variant and saved edit sets."""

        def mapped(section: Any) -> Any:
            fields: dict[str, Any] = {}
            for name in {"set", "start", "phases", "edits"} & set(section.__struct_fields__):
                if value := getattr(section, name):
                    is_changes = isinstance(value, dict)
                    fields[name] = change(value) if is_changes else tuple(map(mapped, value))
            return msgspec.structs.replace(section, **fields)

        return replace(
            self.copy(),
            phases=tuple(map(mapped, self.phases)),
            variants={name: mapped(variant) for name, variant in self.variants.items()},
            trying=mapped(self.trying),
            run=self.run and mapped(self.run),
        )

    def connect(self, *ends: str) -> None:
        """Wire each end to the next: `connect("data", "input", "oja")`, or `connect("a -> b")`."""
        stops = [stop for end in ends for stop in str(end).split("->")]
        if len(stops) < 2:
            raise BoardError("a wire needs two ends: connect('from', 'to').")
        trial = self.copy()
        for start, end in itertools.pairwise(stops):
            wire = parse_wire(f"{start.strip()} -> {end.strip()}", self.components)
            if problem := trial.refusal(wire):
                raise BoardError(f"wire {self.spell(wire)!r}: {problem.text}")
            trial.wires.append(wire)
        self.wires = trial.wires

    def disconnect(self, *ends: str) -> None:
        wire = parse_wire(" -> ".join(map(str, ends)), self.components)
        if wire not in self.wires:
            raise BoardError(f"there is no wire {self.spell(wire)!r}.")
        self.wires.remove(wire)

    def refusal(self, wire: Wire) -> Problem | None:
        """Why this wire cannot be added, or None if it can."""
        if wire in self.wires:
            return Problem(wire.target, "That wire is already there.", wire)
        if len(self.wires) >= MAX_WIRES:
            return Problem(wire.target, f"A board can have at most {MAX_WIRES:,} wires.", wire)
        try:
            parse_wire(self.spell(wire), self.components)
        except BoardError as error:
            return Problem(wire.target, str(error).partition("': ")[2], wire)
        before = [problem for problem in self.analysis().problems if problem.of_wiring]
        trial = Analysis(self.components, [*self.wires, wire], self.seed, self.file_rows)
        after = [problem for problem in trial.problems if problem.of_wiring]
        if len(after) <= len(before):
            return None
        return next((problem for problem in after if problem not in before), after[-1])

    def spell(self, wire: Wire) -> str:
        return spell(wire, self.components)

    def has_parameter(self, target: str) -> bool:
        key, _, name = target.partition(".")
        return key in self.components and name in self.components[key].parameters

    def locate(self, target: str) -> tuple[str, str]:
        """The key and the parameter's name in "key.parameter", if there is one."""
        key, dot, name = str(target).partition(".")
        if not dot:
            raise BoardError(f"'{target}' is not component.parameter, such as oja.step_size.")
        parameters = self[key].parameters
        if name not in parameters:
            kind = self[key].type_name
            raise BoardError(f"{target}: {kind} has no such setting. {suggest(name, parameters)}")
        return key, name

    def get(self, target: str) -> Any:
        key, name = self.locate(target)
        return self[key].value(name)

    def set(self, target: str, value: Any) -> None:
        self.update({target: value})

    def update(self, changes: Mapping[str, Any]) -> None:
        """Set several parameters together: all of them, or on an error none."""
        by_key: dict[str, dict[str, Any]] = {}
        for target, value in changes.items():
            key, name = self.locate(target)
            by_key.setdefault(key, {})[name] = value
        self.components |= {key: _changed(key, self[key], new) for key, new in by_key.items()}

    def updated(self, changes: Mapping[str, Any]) -> "Breadboard":
        other = self.copy()
        other.update(changes)
        return other

    def in_variant(self, name: str) -> "Breadboard":
        """A copy as authored, plus that variant's overrides (none for ""), from sample 0."""
        if name and name not in self.variants:
            raise BoardError(f"there is no variant '{name}'. {suggest(name, self.variants)}")
        authored = self._overridden(self.trying, Trying())
        if not name:
            return authored
        variant = self.variants[name]
        displaced = Trying(
            name,
            {target: authored.get(target) for target in variant.set},
            None if variant.phases is None else authored.phases,
            None if variant.pause_at is None else authored.pause_at,
            None if variant.pace is None else authored.pace,
        )
        return authored._overridden(variant, displaced)

    def _overridden(self, overrides: Variant | Trying, trying: Trying) -> "Breadboard":
        return replace(
            self.updated(overrides.set),
            phases=self.phases if overrides.phases is None else overrides.phases,
            pause_at=self.pause_at if overrides.pause_at is None else overrides.pause_at,
            trying=trying,
            pace=self.pace if overrides.pace is None else overrides.pace,
            run=None,
        )

    # What follows from it

    @property
    def probes(self) -> dict[str, Probe]:
        return {key: c for key, c in self.components.items() if isinstance(c, Probe)}

    @property
    def paces(self) -> dict[int, float]:
        """The window's pace from each of these samples on."""
        return {0: self.pace} | {phase.at: phase.pace for phase in self.phases if phase.pace}

    @property
    def acting_phases(self) -> list[Phase]:
        """Those that set something: the others only name or pace a stretch of the run."""
        return [phase for phase in self.phases if phase.set]

    def file_rows(self, source: FileSource, progress: Progress | None = None) -> Rows:
        return self.data_files.rows(source, self.folder, progress)

    def reads(self, path: Path) -> bool:
        """Whether this is one of its data files, which nothing of ours may overwrite."""
        names = [c.path for c in self.components.values() if isinstance(c, FileSource) and c.path]
        near = (self.folder / name for name in names if not is_elsewhere(name, self.folder))
        return any(file.resolve() == path.resolve() for file in near)

    def refresh_data(self) -> None:
        """Read again, when next needed, the data files that have changed on disk."""
        fresh = self.data_files.refreshed()
        if fresh is not self.data_files:
            self.data_files, self._analysis = fresh, None

    def analysis(self) -> Analysis:
        known = self._analysis
        if known is None or known.wires != tuple(self.wires) or known.components != self.components:
            known = Analysis(self.components, self.wires, self.seed, self.file_rows)
        elif known.seed != self.seed:
            known = known.reseeded(self.seed)
        self._analysis = known
        return known

    def require_runnable(self) -> Analysis:
        analysis = self.analysis()
        if problems := analysis.blocking:
            more = f" ({len(problems) - 1} more after this.)" if len(problems) > 1 else ""
            raise self.error(f"{problems[0]}{more}")
        if not analysis.order:
            raise self.error("there is nothing to run. Add a source and a network.")
        return analysis

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the board. The old file is replaced only once the new one is whole."""
        from .files import save  # the format is built on this class

        save(self, Path(path))


def _changed(key: str, component: Component, settings: Mapping[str, Any]) -> Component:
    try:
        return component.replace(**settings) if settings else component
    except BoardError as error:
        raise BoardError(f"{key}.{error}") from error.__cause__

"""The parts of a board's file besides components and wires. All are immutable."""

from typing import Annotated, Any, Literal, TypeAlias

import msgspec

from hebbench_components.core.limits import MAX_SAMPLES

Sample: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=MAX_SAMPLES)]
Changes: TypeAlias = dict[str, Any]  # "key.parameter" to its value


class Section(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    def __post_init__(self) -> None:
        # TOML reads an unquoted `oja.step_size = 1` as a table within a table.
        changes = getattr(self, "set", {})
        for key in [k for k, v in changes.items() if "." not in k and isinstance(v, dict)]:
            changes.update({f"{key}.{name}": value for name, value in changes.pop(key).items()})


class Phase(Section, frozen=True):
    """Changes that every run makes on reaching sample `at`. `pace` is for the window alone."""

    at: Sample
    label: str = ""
    set: Changes = {}
    pace: Annotated[float, msgspec.Meta(gt=0)] | None = None

    @property
    def only_paces(self) -> bool:
        return bool(self.pace) and not (self.label or self.set)


class Variant(Section, frozen=True):
    """A named set of overrides. `phases`, `pause_at` and `pace`, if given, replace the board's."""

    label: str = ""
    set: Changes = {}
    phases: tuple[Phase, ...] | None = None
    pause_at: Sample | None = None
    pace: Annotated[float, msgspec.Meta(ge=0)] | None = None


class Trying(Section, frozen=True):
    """The variant that the board is in, and what it and the lesson's controls have displaced."""

    variant: str = ""
    set: Changes = {}
    phases: tuple[Phase, ...] | None = None
    pause_at: Sample | None = None
    pace: Annotated[float, msgspec.Meta(ge=0)] | None = None


class Measure(Section, frozen=True):
    """A figure from a run: `value` at a sample, or reduced over samples first to last."""

    value: str
    at: Sample | None = None
    over: tuple[Sample, Sample] | None = None
    reduce: Literal["all", "mean", "rms", "max", "min", "sum"] = "mean"
    variant: str = ""
    label: str = ""

    @property
    def last_sample(self) -> int:
        return self.over[1] if self.over else self.at or 0


class Claim(Section, frozen=True):
    """A statement that `test`, a comparison, decides. Its left side is the figure shown."""

    text: str
    test: str
    at: Sample | None = None
    over: tuple[Sample, Sample] | None = None
    reduce: Literal["all", "mean", "rms", "max", "min", "sum"] = "all"
    variant: str = ""
    unit: str = ""


class Step(Section, frozen=True):
    """One thing to try, with the controls that stand beside its words."""

    text: str
    controls: tuple[str, ...] = ()  # "key.parameter"
    variants: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()  # the window's commands, such as "randomize"


class Lesson(Section, frozen=True):
    id: str = ""
    summary: str = ""
    section: str = ""
    keywords: tuple[str, ...] = ()
    text: str = ""  # Markdown, with LaTeX between dollar signs
    hide_claims: bool = False
    steps: tuple[Step, ...] = ()


class Note(Section, frozen=True):
    """Words on the canvas. With a size it is a frame, and the words are its label."""

    text: str
    position: tuple[float, float] = (0.0, 0.0)
    size: tuple[float, float] | None = None


class Racer(Section, frozen=True):
    """One entrant of a race: what it sets ("key.type" swaps a rule), and its own measure if any."""

    label: str
    set: Changes = {}
    measure: str = ""


class Experiment(Section, frozen=True):
    """Many runs of the board, saved with it. `set` applies to all; `log` is for the plot."""

    kind: Literal["ensemble", "sweep", "race"]
    title: str = ""
    samples: Sample = 1000
    seeds: Annotated[int, msgspec.Meta(ge=1)] = 1
    vary: dict[str, tuple[Any, ...]] = {}
    measure: str = ""
    set: Changes = {}
    racers: tuple[Racer, ...] = ()
    log: bool = False


class Edit(Section, frozen=True):
    """What a user changed once `at` samples had been played."""

    at: Sample
    set: Changes = {}
    randomize: tuple[str, ...] = ()


class Bookmark(Section, frozen=True):
    at: Sample
    name: str


class SavedRun(Section, frozen=True):
    """Where a run stood when it was saved."""

    sample: Sample
    reached: Sample = 0
    board_digest: str = ""
    data_digest: str = ""
    start: Changes = {}  # the values at sample 0 of parameters that were changed later
    edits: tuple[Edit, ...] = ()
    bookmarks: tuple[Bookmark, ...] = ()
    state: dict[str, Any] = {}

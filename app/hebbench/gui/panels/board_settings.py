"""What the inspector shows while no block is selected: the board's own settings."""

from collections.abc import Iterator
from typing import Any

import msgspec
from PySide6.QtWidgets import QWidget

from hebbench.model.arrays import ArrayDecoder
from hebbench.model.reading import parse_toml, read_sections
from hebbench.model.sections import Changes, Phase
from hebbench.model.writing import plain, to_toml
from hebbench_components.core import BoardError, Integer, Number, Parameter, Text
from hebbench_components.core.limits import MAX_SAMPLES

from ..session import Session
from .editors import LineEditor, NumberEditor, TextsEditor
from .fields import Field, editor_for
from .layouts import (
    Filler,
    Flow,
    IconButton,
    Words,
    button,
    card,
    column,
    discard,
    heading,
    hint,
    row,
)

_PACE = Number(0.0, "Samples a second from here on. 0 keeps the pace.", slider=(0, 1000), least=0)
_SETTINGS: dict[str, tuple[str, Parameter[Any]]] = {
    "title": ("Title", Text("", "")),
    "seed": (
        "Seed",
        Integer(1, "The same seed gives the same run.", slider=(0, 100), most=2**63 - 1),
    ),
    "pace": (
        "Pace",
        Number(
            0.0,
            "The samples a second at which it opens. 0 leaves it to the window.",
            slider=(1, 10**6),
            log=True,
            least=0,
        ),
    ),
    "pause_at": (
        "Pause at",
        Integer(
            0,
            "The sample at which a run pauses by itself.",
            slider=(0, 20_000),
            most=MAX_SAMPLES,
            zero_means="never",
        ),
    ),
}
_SAMPLE = Integer(0, "", slider=(0, 1), most=MAX_SAMPLES)


class BoardSettings(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.fields = {name: self._field(name) for name in _SETTINGS}
        self.phases: list[_PhaseCard] = []
        self._phase_box, self._filler = column(), Filler(self, at_first=3, then=2)
        self._advice = hint()
        about = "Changes that every run makes at a sample: train, then freeze and test."
        self.setLayout(
            column(
                *(Words("Breadboard", "heading", size=1.2), self._advice, *self.fields.values()),
                *(heading("Phases"), hint(about), self._phase_box),
                Flow(button("Add a phase", self._add_phase)),
                spacing=9,
            )
        )

    def _field(self, name: str) -> Field:
        session, (title, parameter) = self._session, _SETTINGS[name]

        def write(value: Any) -> None:
            with session.edit(f"Set {title.lower()}", gesture=name) as board:
                setattr(board, name, parameter.check(value))

        editor = editor_for(parameter, title)
        return Field(
            session, title, editor, lambda: getattr(session.board, name), write, parameter.help
        )

    def _add_phase(self) -> None:
        with self._session.edit("Add a phase") as board:
            last = max((phase.at for phase in board.phases), default=0)
            at = max(self._session.frame.sample, min(last + 1000, MAX_SAMPLES))
            board.phases = (*board.phases, Phase(at))

    def follow_board(self) -> None:
        board = self._session.board
        self._advice.say(
            "Select a block to see its settings."
            if board.components
            else "Drag blocks from the palette, or drop a data file on the canvas."
        )
        while len(self.phases) > len(board.phases):
            discard(self.phases.pop())
        self._filler.fill(self._phase_box, self._new_cards())
        for fields in (self.fields, *(phase.fields for phase in self.phases)):
            for field in fields.values():
                field.refresh()

    def _new_cards(self) -> Iterator["_PhaseCard"]:
        while len(self.phases) < len(self._session.board.phases):
            self.phases.append(_PhaseCard(self._session, len(self.phases)))
            yield self.phases[-1]


class _PhaseCard(QWidget):
    def __init__(self, session: Session, index: int) -> None:
        super().__init__()
        self._session, self._index = session, index
        changes = TextsEditor()
        changes.lines.setPlaceholderText("oja.frozen = true")
        self.fields = {
            "label": Field(
                session,
                "Label",
                LineEditor(),
                lambda: self._phase.label,
                lambda v: self._set(label=v),
            ),
            "at": Field(
                session,
                "At sample",
                NumberEditor(_SAMPLE, sliding=False),
                lambda: self._phase.at,
                lambda value: self._set(at=_SAMPLE.check(value)),
            ),
            "pace": Field(
                session,
                "Pace",
                NumberEditor(_PACE, sliding=False),
                lambda: self._phase.pace or 0.0,
                lambda value: self._set(pace=_PACE.check(value) or None),
                _PACE.help,
            ),
            "set": Field(
                session, "Sets", changes, self._lines, lambda v: self._set(set=self._read(v))
            ),
        }
        self.remove = IconButton("trash-2", "Remove this phase", self._remove)
        label, *others = self.fields.values()
        self.setLayout(column(card(row(label, self.remove), *others)))

    @property
    def _phase(self) -> Phase:
        phases = self._session.board.phases
        return phases[self._index] if self._index < len(phases) else Phase(0)

    def _lines(self) -> tuple[str, ...]:
        changes = plain(self._phase.set)
        # So deep in a document, a value is written on one line, within braces.
        spelled = (to_toml({"a": {"b": {"c": v}}}).partition("c = ")[2] for v in changes.values())
        return tuple(f"{t} = {v.strip()[:-1]}" for t, v in zip(changes, spelled, strict=True))

    def _read(self, lines: tuple[str, ...]) -> Changes:
        trial = self._session.board.copy()
        document = {"phases": [{"at": 0, "set": parse_toml("\n".join(lines))}]}
        try:
            read_sections(trial, document, ArrayDecoder())
        except BoardError as error:
            raise BoardError(str(error).removeprefix("phases[0]: ")) from None
        return trial.phases[0].set

    def _set(self, **fields: Any) -> None:
        self._replace("Change a phase", msgspec.structs.replace(self._phase, **fields))

    def _remove(self) -> None:
        self._replace("Remove a phase")

    def _replace(self, title: str, *phases: Phase) -> None:
        with self._session.edit(title) as board:
            if self._index < len(old := board.phases):
                board.phases = (*old[: self._index], *phases, *old[self._index + 1 :])

"""The commands for experiments. A session has them once, though a presentation adds a panel."""

import functools
from typing import TYPE_CHECKING

import shiboken6
from PySide6.QtCore import QObject

from hebbench.experiments.suggestions import Kind

from ..session import Session
from .welcome import KINDS

if TYPE_CHECKING:
    from .panel import ExperimentsPanel

EXPORTS = {".csv": "CSV", ".png": "PNG", ".svg": "SVG"}


class ExperimentCommands(QObject):
    """Each command goes to the panel in the window that the user is working in."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._panels: list[ExperimentsPanel] = []
        add = functools.partial(session.commands.add, menu="Run", group=8)
        add("run_experiment", "Run Experiment", self._start, keys=["Ctrl+E"], icon="flask-conical")
        self._cancelling = add("cancel_experiment", "Cancel Experiment", self._cancel)
        self.additions = [
            add(f"new_{kind}", f"New {kind.title()}", functools.partial(self._add, kind))
            for kind in KINDS
        ]
        self.exports = [
            add(
                f"export_experiment{suffix}",
                f"Experiment as {name}…",
                functools.partial(self._export, suffix),
                menu="File/Export",
            )
            for suffix, name in EXPORTS.items()
        ]

    @classmethod
    def serving(cls, session: Session, panel: "ExperimentsPanel") -> "ExperimentCommands":
        commands = session.findChild(cls) or cls(session)
        commands._panels.append(panel)
        return commands

    def update(self) -> None:
        panels = self._living()
        self._cancelling.setEnabled(any(panel.laboratory.running for panel in panels))
        for action in self.exports:
            action.setEnabled(any(panel.results for panel in panels))

    def _living(self) -> list["ExperimentsPanel"]:
        self._panels = [panel for panel in self._panels if shiboken6.isValid(panel)]
        return self._panels

    def _front(self) -> "ExperimentsPanel":
        newest_first = self._living()[::-1]
        return max(newest_first, key=lambda p: (p.isActiveWindow(), p.window().isVisible()))

    def _start(self) -> None:
        self._front().start()

    def _cancel(self) -> None:
        for panel in self._living():
            panel.laboratory.cancel()

    def _add(self, kind: Kind) -> None:
        self._front().add(kind)

    def _export(self, suffix: str) -> None:
        self._front().export(suffix)

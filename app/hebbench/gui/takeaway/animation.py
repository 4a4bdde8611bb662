"""A stretch of the run as an animated GIF."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QWidget,
)

from hebbench.model.board import Breadboard
from hebbench_components.core.limits import MAX_SAMPLES

from ..dialogs import ask_where
from ..session import Session
from ..text import label
from ..window.messages import Banners
from . import gif
from .exporting import Exporting

_FRAMES_A_SECOND = 20


class Stretch(NamedTuple):
    keys: list[str]
    first: int
    last: int
    seconds: float

    @property
    def samples(self) -> list[int]:
        count = min(round(self.seconds * _FRAMES_A_SECOND), self.last - self.first + 1)
        return [round(sample) for sample in np.linspace(self.first, self.last, max(count, 1))]


class AnimationDialog(QDialog):
    def __init__(self, session: Session, banners: Banners, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export an animation")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._banners = session, banners
        board = session.board
        self.probe = QComboBox()
        self.probe.addItem("All the probes", list(board.probes))
        for key in board.probes:
            self.probe.addItem(board.label(key), [key])
        self.first, self.last = (QDoubleSpinBox(decimals=0, maximum=MAX_SAMPLES) for _ in range(2))
        self.last.setValue(session.frame.reached or board.pause_at or 1000)
        self.seconds = QDoubleSpinBox(decimals=0, minimum=1, maximum=20, value=5, suffix=" s")
        self._fault = label(role="bad")
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        self.buttons.accepted.connect(self._export)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("&Show", self.probe)
        form.addRow("&From sample", self.first)
        form.addRow("&To sample", self.last)
        form.addRow("&Lasting", self.seconds)
        form.addRow(self._fault)
        form.addRow(self.buttons)
        for box in (self.first, self.last):
            box.setGroupSeparatorShown(True)
            box.valueChanged.connect(self._check)
        self._check()

    def _check(self) -> None:
        fault = ""
        if not self.probe.currentData():
            fault = "Add a probe first: there is nothing to show."
        elif self.last.value() <= self.first.value():
            fault = "The last sample must come after the first."
        self._fault.setText(fault)
        self._fault.setVisible(bool(fault))
        self.buttons.button(QDialogButtonBox.StandardButton.Save).setEnabled(not fault)

    def _export(self) -> None:
        if path := ask_where(self, self._session, "Export an animation", "Animated GIF", ".gif"):
            ends = int(self.first.value()), int(self.last.value())
            stretch = Stretch(self.probe.currentData(), *ends, self.seconds.value())
            Filming(self._session, self._banners, stretch, path)
            self.accept()


class Filming(Exporting):
    """Draws the frames between turns of the event loop, then writes the file on a thread."""

    def __init__(self, session: Session, banners: Banners, stretch: Stretch, path: Path) -> None:
        super().__init__(session, banners, path, "Drawing", stretch.keys)
        self._samples = stretch.samples
        self._milliseconds = round(1000 * stretch.seconds / len(self._samples))
        self._frames: list[Image.Image] = []

    def _begin(self, board: Breadboard) -> None:
        self._studio.at(self._samples[0], self._shoot)

    def _shoot(self) -> None:
        studio, frames = self._studio, self._frames
        has_diverged = studio.session.frame.sample < self._samples[len(frames)]
        frames.append(gif.frame([studio.figure(key) for key in self._keys]))
        self._banner.show_share(len(frames) / len(self._samples))
        if len(frames) < len(self._samples) and not has_diverged:
            studio.at(self._samples[len(frames)], self._shoot)
            return
        self._frames, milliseconds = [], self._milliseconds
        self._write(lambda task: gif.encoded(frames, milliseconds, task.report))

    def _stop(self) -> None:
        super()._stop()
        self._frames = []

"""Drawing a data set with the mouse."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QIcon, QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QDialog, QPushButton, QWidget

from hebbench_components.core import Floats

from .. import theme
from ..text import label
from .data_plot import DataPlot
from .layouts import Words, button, column, row

CLASSES = "ABC"
_REACH = 2.0
_SPRAY = 0.09  # the standard deviation of a stroke's points about the pointer
_STRIDE = 3  # pixels of a stroke for each point
_RUBBER = 0.2
_MOST_POINTS = 5000


class Pad(DataPlot):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.reach, self.axes = _REACH, ("x", "y")
        self.classes = np.empty(0, dtype=int)
        self.ink: int | None = 0  # None erases
        self._random = np.random.default_rng(0)
        self._last = QPointF()
        self.setMinimumSize(380, 380)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("Draw points here")

    def hold(self, points: Floats, classes: np.ndarray) -> None:
        self.points, self.classes = points[:_MOST_POINTS], classes[:_MOST_POINTS]
        self.update()
        self.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mark(event, spray=0)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (event.position() - self._last).manhattanLength() >= _STRIDE:
            self._mark(event, spray=_SPRAY)

    def _mark(self, event: QMouseEvent, spray: float) -> None:
        assert self.classes is not None
        self._last, (scale, shift) = event.position(), self.placing()
        point = (np.array([self._last.x(), self._last.y()]) - shift) / scale
        if self.ink is None or event.buttons() & Qt.MouseButton.RightButton:
            kept = np.hypot(*(self.points - point).T) > _RUBBER * self.reach / _REACH
            self.hold(self.points[kept], self.classes[kept])
        elif self.rect().contains(self._last.toPoint()):
            point += self._random.normal(size=2) * spray * self.reach / _REACH
            self.hold(np.vstack([self.points, point.round(3)]), np.append(self.classes, self.ink))


class DrawingDialog(QDialog):
    drawn = Signal(str)  # as cells

    def __init__(self, parent: QWidget, points: Floats, classes: np.ndarray) -> None:
        super().__init__(parent)
        self.setWindowTitle("Draw Points")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.pad = Pad()
        self.pad.reach = max(_REACH, float(np.abs(points).max(initial=0)))
        self.pens = [self._pen(f"Class {name}", ink) for ink, name in enumerate(CLASSES)]
        self.pens.append(self._pen("Erase", None))
        group = QButtonGroup(self)
        for pen in self.pens:
            group.addButton(pen)
        self.pens[0].setChecked(True)
        self._count = label(role="muted")
        self.use = button("Use these points", self._use, "primary")
        self.use.setDefault(True)
        clear = button("Clear", lambda: self.pad.hold(points[:0], classes[:0]))
        about = Words("Click for one point, drag to spray many, right-drag to erase.", "muted")
        buttons = row(self._count, None, button("Cancel", self.reject), self.use)
        self.setLayout(column(row(*self.pens, None, clear), self.pad, about, buttons, margin=12))
        self.pad.changed.connect(self._count_points)
        self.pad.hold(points, classes)
        self.resize(500, 590)

    def _pen(self, name: str, ink: int | None) -> QPushButton:
        pen = button(name, lambda: setattr(self.pad, "ink", ink))
        pen.setCheckable(True)
        if ink is not None:
            colours, icon = theme.current(), QIcon()
            inks = {QIcon.State.Off: colours.colour(ink), QIcon.State.On: colours.on_accent}
            for state, colour in inks.items():
                icon.addPixmap(theme.icon("circle-dot", colour).pixmap(48), state=state)
            pen.setIcon(icon)
        return pen

    def _count_points(self) -> None:
        count = len(self.pad.points)
        limit = ", the most that it holds" if count == _MOST_POINTS else ""
        self._count.setText(f"Points: {count:,}{limit}")
        self.use.setEnabled(count > 1)

    def _use(self) -> None:
        assert self.pad.classes is not None
        classes = [CLASSES[ink] for ink in self.pad.classes.tolist()]
        rows: list[tuple[str, ...]] = [("x", "y", "class")]
        rows += [(*map(repr, p), c) for p, c in zip(self.pad.points.tolist(), classes, strict=True)]
        kept = 3 if len(set(classes)) > 1 else 2
        self.accept()
        self.drawn.emit("\n".join("\t".join(cells[:kept]) for cells in rows))

"""A quick look at data: points about the origin, or pictures side by side."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from hebbench_components.core import Floats

from .. import theme


class DataPlot(QWidget):
    """Both axes have one scale, and the origin is always in view, so that an offset shows."""

    def __init__(self) -> None:
        super().__init__()
        self.points: Floats = np.empty((0, 2))
        self.classes: np.ndarray | None = None
        self.pictures: Floats | None = None
        self.axes = ("", "")
        self.reach = 0.0  # if not zero, the view is fixed at ± this
        self.setMinimumSize(180, 160)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAccessibleName("A plot of the data")

    def sizeHint(self) -> QSize:
        return QSize(280, 280)

    def placing(self) -> tuple[Floats, Floats]:
        """The scale and shift that take a point to its pixel."""
        margin = self.fontMetrics().height() + 6
        low, high = np.full(2, -self.reach), np.full(2, self.reach)
        if not self.reach:
            low, high = self.points.min(axis=0, initial=0), self.points.max(axis=0, initial=0)
        room = np.array([self.width(), self.height()]) - margin - 14
        scale = (room / np.maximum(high - low, 1e-9)).min() * np.array([1, -1])
        centre = np.array([self.width() + margin, self.height() - margin]) / 2
        return scale, centre - scale * (low + high) / 2

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.border))
            painter.setBrush(QColor(colours.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            if self.pictures is not None:
                self._draw_pictures(painter, self.pictures)
            elif self.reach or len(self.points):
                self._draw_points(painter)
                self._name_axes(painter)

    def _draw_points(self, painter: QPainter) -> None:
        scale, shift = self.placing()
        margin = self.fontMetrics().height() + 4
        painter.drawLine(QPointF(margin, shift[1]), QPointF(self.width() - 4, shift[1]))
        painter.drawLine(QPointF(shift[0], 4), QPointF(shift[0], self.height() - margin))
        pixels = self.points * scale + shift
        classes = np.zeros(len(pixels), dtype=int) if self.classes is None else self.classes
        for kind in np.unique(classes).tolist():
            ink = QColor(theme.current().colour(kind))
            ink.setAlpha(190 if len(pixels) < 1000 else 110)
            painter.setPen(QPen(ink, 5 if len(pixels) < 1000 else 3, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(QPolygonF([QPointF(*p) for p in pixels[classes == kind].tolist()]))

    def _name_axes(self, painter: QPainter) -> None:
        metrics, centred = self.fontMetrics(), Qt.AlignmentFlag.AlignCenter
        across, up = (
            metrics.elidedText(name, Qt.TextElideMode.ElideRight, room - 20)
            for name, room in zip(self.axes, (self.width(), self.height()), strict=True)
        )
        line = metrics.height() + 4
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(QRectF(0, self.height() - line, self.width(), line), centred, across)
        painter.rotate(-90)
        painter.drawText(QRectF(-self.height(), 0, self.height(), line), centred, up)

    def _draw_pictures(self, painter: QPainter, pictures: Floats) -> None:
        count, height, width = pictures.shape
        room = self.rect().adjusted(6, 6, -6, -6)

        def zoom(across: int) -> float:
            down = math.ceil(count / across)
            return float(min(room.width() / across / width, room.height() / down / height))

        across = max(range(1, count + 1), key=zoom)
        cell_width, cell_height = width * zoom(across), height * zoom(across)
        left = room.center().x() - across * cell_width / 2
        top = room.center().y() - math.ceil(count / across) * cell_height / 2
        unit = pictures / (np.abs(pictures).max() or 1)
        greys = np.ascontiguousarray((unit - unit.min()) / (np.ptp(unit) or 1) * 255, np.uint8)
        for number, grey in enumerate(greys):
            row, column = divmod(number, across)
            cell = QRectF(
                left + column * cell_width, top + row * cell_height, cell_width, cell_height
            )
            picture = QImage(grey.data, width, height, width, QImage.Format.Format_Grayscale8)
            painter.drawImage(cell.adjusted(1, 1, -1, -1), picture)

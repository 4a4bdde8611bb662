"""A window onto the session's diagram: zooming, panning, and keeping it all in view."""

import math

from PySide6.QtCore import QEvent, QMarginsF, QPoint, QPointF, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QInputDevice,
    QNativeGestureEvent,
    QPainter,
    QResizeEvent,
    QShowEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QGraphicsView, QPushButton

from .. import theme as themes
from ..session import Session
from .diagram import Diagram
from .drawing import CENTRE, font, pen
from .live import LiveValues

LEAST_ZOOM, MOST_ZOOM = 0.05, 4.0
_LARGEST_FIT, _FAR = 1.15, 0.75
_LARGEST_LEGIBLE = QSizeF(6000, 2000)  # fitted, a larger board would look like dust
_REACH = 2e6  # the scene's half width: beyond any position
_MARGINS = QMarginsF(8, 8, 8, 8)
_INVITATION = (
    "Drag a source here from the palette, or drop a data file of your own.\n"
    "Or just type a name, such as “Oja network”, and press Enter."
)


class DiagramView(QGraphicsView):
    """It keeps the board fitted until the user zooms or pans."""

    board_shown = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.diagram = session, Diagram(self, cached=True)
        self._fit_button = QPushButton("Fit", self)
        self._fit_button.setToolTip("Show the whole board")
        self._fit_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._fit_button.clicked.connect(self.zoom_to_fit)
        self.is_fitted = True
        self.setScene(self.diagram)
        self.setSceneRect(-_REACH, -_REACH, 2 * _REACH, 2 * _REACH)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setInteractive(False)
        self.setMinimumSize(160, 90)
        self.live = LiveValues(session, self.diagram, self)
        session.opened.connect(self._start_afresh)
        session.board_changed.connect(self.show_board)
        themes.changed.connect(self._follow_theme)
        self._just_opened = True

    def _start_afresh(self) -> None:
        self.diagram.assumed.clear()
        self._just_opened = True

    def _follow_theme(self) -> None:
        """Under a presentation it is hidden, and the theme is back as it was before it shows."""
        if self.isVisible() and themes.current() != self.diagram.theme:
            self.show_board()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_theme()

    def show_board(self) -> None:
        theme, was_empty = themes.current(), self.diagram.is_empty
        restyled = theme != self.diagram.theme
        self.diagram.show(self.session.board, theme)
        self.live.board_changed()
        if restyled or self._just_opened:
            self.setBackgroundBrush(QColor(theme.canvas))
        if was_empty != self.diagram.is_empty:
            self.viewport().update()
        if self._just_opened or (restyled and self.is_fitted):
            self.zoom_to_fit()
            if self._just_opened:
                self._show_corner_if_vast()
        elif self.is_fitted and not self.visible_rect().contains(self.diagram.extent()):
            # An edit moves the view only if it must, so that blocks stay where they were put.
            self.reveal(self.diagram.extent())
        self._just_opened = False
        self.board_shown.emit()

    @property
    def is_fitted(self) -> bool:
        return self._fit_button.isHidden()

    @is_fitted.setter
    def is_fitted(self, fitted: bool) -> None:
        self._fit_button.setHidden(fitted)

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def _set_zoom(self, zoom: float) -> None:
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.diagram.show_from_far(zoom < _FAR * themes.current().scale)

    def visible_rect(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def _zoom_that_fits(self, extent: QRectF) -> float:
        room = QRectF(self.viewport().rect()).marginsRemoved(_MARGINS)
        across, down = max(extent.width(), 1), max(extent.height(), 1)
        return max(min(room.width() / across, room.height() / down), LEAST_ZOOM)

    def zoom_to_fit(self) -> None:
        extent, largest = self.diagram.extent(), _LARGEST_FIT * themes.current().scale
        zoom = 1.0 if extent.isEmpty() else min(self._zoom_that_fits(extent), largest)
        self._set_zoom(zoom)
        self.centerOn(QPointF(300, 50) if extent.isEmpty() else extent.center())
        self.is_fitted = True
        self.live.catch_up()

    def _show_corner_if_vast(self) -> None:
        extent = self.diagram.extent()
        if extent.size().boundedTo(_LARGEST_LEGIBLE) != extent.size():
            self._set_zoom(0.5)
            self.pan_by(QPoint(12, 12) - self.mapFromScene(extent.topLeft()))

    def reveal(self, extent: QRectF) -> None:
        """Zoom out and pan by the least that brings this part of the scene into view."""
        was_fitted = self.is_fitted
        if (zoom := self._zoom_that_fits(extent)) < self.zoom:
            self.zoom_by(zoom / self.zoom)
        self.ensureVisible(extent, 6, 6)
        self.is_fitted = was_fitted
        self.live.catch_up()

    def zoom_by(self, factor: float, around: QPoint | None = None) -> None:
        pivot = self.viewport().rect().center() if around is None else around
        held, zoom = self.mapToScene(pivot), min(max(self.zoom * factor, LEAST_ZOOM), MOST_ZOOM)
        self._set_zoom(zoom)
        self.pan_by(pivot - self.mapFromScene(held))

    def pan_by(self, pixels: QPoint) -> None:
        across, down = self.horizontalScrollBar(), self.verticalScrollBar()
        across.setValue(across.value() - pixels.x())
        down.setValue(down.value() - pixels.y())
        self.is_fitted = False
        self.live.catch_up()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A mouse's wheel zooms. Two fingers pan, or with Ctrl (a pinch, on Windows) zoom."""
        turn, held = event.angleDelta(), event.modifiers()
        # Windows passes a trackpad off as a mouse: only its fractions of a notch tell.
        by_fingers = (
            event.phase() != Qt.ScrollPhase.NoScrollPhase
            or event.deviceType() == QInputDevice.DeviceType.TouchPad
            or bool(turn.x() or turn.y() % 120)
        )
        sideways = bool(held & Qt.KeyboardModifier.ShiftModifier)
        if held & Qt.KeyboardModifier.ControlModifier or not (by_fingers or sideways):
            self.zoom_by(1.2 ** max(min(turn.y() / 120, 5), -5), event.position().toPoint())
        else:
            move = turn / 2 if event.pixelDelta().isNull() else event.pixelDelta()
            self.pan_by(move.transposed() if sideways and not move.x() else move)
        event.accept()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom_by(math.exp(event.value()), event.position().toPoint())
            elif event.gestureType() == Qt.NativeGestureType.SmartZoomNativeGesture:
                self.zoom_to_fit()
            elif event.gestureType() == Qt.NativeGestureType.PanNativeGesture:
                self.pan_by(event.delta().toPoint())
            return True
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_button.adjustSize()
        self._fit_button.move(self.width() - self._fit_button.width() - 6, 6)
        if self.is_fitted:
            self.zoom_to_fit()
        self.live.catch_up()

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if not self.diagram.is_empty:
            return
        theme, room = themes.current(), QRectF(self.viewport().rect())
        middle, size = room.center().y(), round(14 * theme.scale)
        painter.save()
        painter.resetTransform()
        painter.setPen(pen(theme.text))
        painter.setFont(font(size + 4, True))
        painter.drawText(
            QRectF(0, middle - 3 * size, room.width(), 2 * size), CENTRE, "An empty board"
        )
        painter.setPen(pen(theme.muted))
        painter.setFont(font(size))
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(room.adjusted(12, middle - size / 2, -12, 0), flags, _INVITATION)
        painter.restore()

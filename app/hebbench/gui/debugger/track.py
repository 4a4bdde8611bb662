"""The timeline's slider, with its marks."""

import bisect
import math

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip

from hebbench.engine.feeds import Call

from .. import theme
from ..probes.figures import counted
from ..session import Session
from ..text import tooltip
from .marks import Mark, branch_point, marks_of, round_up, span_of
from .parts import Follower

# Lengths are in pixels at the theme's scale of 1.
_HEIGHT, _MARGIN, _GROOVE, _MARKS, _REACH = 40, 10, 21, 8, 6
_MOST_LINES = 8
_BRANCH = Call(branch_point)
_OUTLINES = {
    "edit": ((0, -4), (4, 0), (0, 4), (-4, 0)),
    "phase": ((-1, -6), (8, -2), (1, 2), (1, 9), (-1, 9)),
    "bookmark": ((-4, -6), (4, -6), (4, 6), (0, 2.5), (-4, 6)),
    "diverged": ((0, -6), (6.5, 5), (-6.5, 5)),
}


class Track(Follower):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.marks: list[Mark] = []
        self.span = 1
        self._grounds: object = None
        self._ends = (0, 0)  # the pixels of the handle, and of the furthest sample
        self._legend: tuple[object, QPixmap] | None = None
        self._branch: tuple[int, int] | None = None
        self._held: int | None = None  # the sample under the pointer, while it drags
        self._wheel = 0
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Timeline")
        self.setAccessibleDescription(
            "Left and Right step a sample, with Shift ten. Page Up, Page Down, Home and End jump."
        )
        theme.changed.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        return QSize(400, round(_HEIGHT * theme.current().scale))

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.sizeHint().height())

    def calls(self) -> list[Call]:
        return [_BRANCH] if self.session.frame.has_ghost else []

    def show_frame(self) -> None:
        session, frame = self.session, self.session.frame
        self._branch = (self.answer(_BRANCH) or self._branch) if frame.has_ghost else None
        if self._held is None:
            self.span = span_of(session, self._branch[1] if self._branch else 0)
        grounds = (
            *(session.board, frame.revision, frame.bookmarks, frame.diverged),
            *(session.breakpoints, self._branch, self.span, frame.moment is None),
        )
        if grounds != self._grounds:
            self.marks, self._legend = marks_of(session, self._branch), None
            self.update()
        self._grounds, before = grounds, self._ends
        self._ends = round(self.x_of(frame.sample)), round(self.x_of(frame.reached))
        radius = round(8 * theme.current().scale)
        for old, new in zip(before, self._ends, strict=True):
            if old != new or not frame.running:
                self.update(min(old, new) - radius, 0, abs(new - old) + 2 * radius, self.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    # Geometry

    def x_of(self, sample: float) -> float:
        margin = _MARGIN * theme.current().scale
        return margin + (self.width() - 2 * margin) * min(1.0, sample / self.span)

    def sample_at(self, x: float) -> int:
        share = (x - self.x_of(0)) / max(1.0, self.x_of(self.span) - self.x_of(0))
        return round(self.span * min(1.0, max(0.0, share)))

    def marks_near(self, x: float) -> list[Mark]:
        reach = _REACH * theme.current().scale
        first, last = self.sample_at(x - reach), self.sample_at(x + reach)
        near = [
            m for m in self.marks if first <= m.at <= last and abs(self.x_of(m.at) - x) <= reach
        ]
        return sorted(near, key=lambda mark: mark.at)

    def words_at(self, x: float) -> str:
        board = self.session.board
        lines = [f"{mark.at:,}: {mark.words(board)}" for mark in self.marks_near(x)]
        if len(lines) > _MOST_LINES:
            lines[2 : 3 - _MOST_LINES] = [f"… {len(lines) - _MOST_LINES + 1:,} more …"]
        return "\n".join(lines) or f"Sample {self.sample_at(x):,}"

    # Input

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            words = tooltip(self.words_at(event.pos().x()))
            QToolTip.showText(event.globalPos(), words.replace("<qt>", "<qt><nobr>"), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self.session.can_run():
            return
        x, on_marks = event.position().x(), event.position().y() < 0.4 * self.height()
        near = self.marks_near(x) if on_marks else []
        nearest = min(
            near, key=lambda m: (m.kind == "edit", abs(self.x_of(m.at) - x)), default=None
        )
        self._hold(nearest.at if nearest else self.sample_at(x))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held not in (None, sample := self.sample_at(event.position().x())):
            self._hold(sample)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
        self.refresh()
        self.update()

    def _hold(self, sample: int) -> None:
        self._held = sample
        self.session.seek(sample)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel += event.angleDelta().y() or -event.angleDelta().x()
        if notches := int(self._wheel / 120):
            self._wheel -= 120 * notches
            self.session.step(notches)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        stride = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        page, key = max(1, self.span // 20), Qt.Key
        steps = {key.Key_Left: -stride, key.Key_Right: stride}
        steps |= {key.Key_PageUp: -page, key.Key_PageDown: page}
        ends = {key.Key_Home: 0, key.Key_End: self.session.frame.reached}
        if event.key() in steps:
            self.session.step(steps[key(event.key())])
        elif event.key() in ends:
            self.session.seek(ends[key(event.key())])
        else:
            super().keyPressEvent(event)

    # Drawing

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, frame = theme.current(), self.session.frame
        scale, accent = colours.scale, QColor(colours.accent)
        y, shown = _GROOVE * scale, frame.sample if self._held is None else self._held
        played = QColor(accent)
        played.setAlpha(90)
        legend = self._drawn_legend()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            grooves = ((self.span, QColor(colours.grid)), (frame.reached, played), (shown, accent))
            for end, colour in grooves:
                painter.setPen(QPen(colour, 5 * scale, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(QPointF(self.x_of(0), y), QPointF(self.x_of(end), y))
            painter.drawPixmap(0, 0, legend)
            painter.setPen(QPen(accent if frame.moment else QColor(colours.border), 2 * scale))
            painter.setBrush(accent if self.hasFocus() else QColor(colours.surface))
            painter.drawEllipse(QPointF(self.x_of(shown), y), 5.5 * scale, 5.5 * scale)

    def _drawn_legend(self) -> QPixmap:
        """The ticks, marks and names, which stay as they are while the handle moves."""
        ratio = self.devicePixelRatioF()
        grounds = (self.size(), ratio, theme.current())
        if self._legend is None or self._legend[0] != grounds:
            legend = QPixmap(self.size() * ratio)
            legend.setDevicePixelRatio(ratio)
            legend.fill(Qt.GlobalColor.transparent)
            font = QFont(self.font())
            font.setPointSizeF(font.pointSizeF() * 0.85)
            with QPainter(legend) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(font)
                self._draw_ticks(painter)
                self._draw_marks(painter)
                self._draw_names(painter)
            self._legend = (grounds, legend)
        return self._legend[1]

    def _draw_ticks(self, painter: QPainter) -> None:
        colours, metrics = theme.current(), QFontMetricsF(painter.font())
        y = (_GROOVE + 3) * colours.scale
        every = round_up(self.span / max(1, self.width() // (70 * colours.scale)))
        for sample in range(0, self.span + 1, every):
            x, words = self.x_of(sample), counted(sample, every, self.span)
            width = metrics.horizontalAdvance(words)
            painter.setPen(QColor(colours.border))
            painter.drawLine(QPointF(x, y), QPointF(x, y + 3 * colours.scale))
            painter.setPen(QColor(colours.muted))
            left = max(0.0, min(x - width / 2, self.width() - width - 1))
            painter.drawText(QPointF(left, self.height() - 2 * colours.scale), words)

    def _draw_marks(self, painter: QPainter) -> None:
        colours = theme.current()
        inks = {"edit": colours.warning, "bookmark": colours.good}
        inks |= {"diverged": colours.bad, "breakpoint": colours.bad}
        # A slider that is dragged during a run leaves thousands of edits.
        apart = {(m.kind, int(self.x_of(m.at) / 3)): m for m in self.marks if m.at <= self.span}
        for mark in apart.values():
            painter.save()
            painter.translate(self.x_of(mark.at), _MARKS * colours.scale)
            painter.scale(colours.scale, colours.scale)
            ink = QColor(inks.get(mark.kind, colours.muted))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            if outline := _OUTLINES.get(mark.kind):
                painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in outline]))
            if mark.kind == "pause":
                painter.drawRects([QRectF(-4, -4, 3, 9), QRectF(1, -4, 3, 9)])
            elif mark.kind == "breakpoint":
                painter.drawEllipse(QPointF(0, 0), 4, 4)
            elif mark.kind == "diverged":
                painter.setBrush(QColor(colours.surface))
                painter.drawRects([QRectF(-0.7, -2, 1.4, 3.6), QRectF(-0.7, 2.4, 1.4, 1.4)])
            elif mark.kind == "branch" and self._branch:
                length = (self.x_of(self._branch[1]) - self.x_of(mark.at)) / colours.scale
                painter.setPen(QPen(ink, 1.3, Qt.PenStyle.DashLine))
                fork = (QPointF(0, 11), QPointF(min(5, length), 7), QPointF(length, 7))
                painter.drawPolyline(QPolygonF(fork))
            painter.restore()

    def _draw_names(self, painter: QPainter) -> None:
        colours, metrics = theme.current(), QFontMetricsF(painter.font())
        drawn = [mark for mark in self.marks if mark.at <= self.span and mark.kind != "branch"]
        places = [*sorted(mark.at for mark in drawn), math.inf]
        for mark in {m.at: m for m in drawn if m.name}.values():
            left = self.x_of(mark.at) + (10 if mark.kind == "phase" else 7) * colours.scale
            following = places[bisect.bisect(places, mark.at)]
            room = self.x_of(following) - 6 * colours.scale - left
            if room > 25 * colours.scale:
                painter.setPen(QColor(colours.good if mark.kind == "bookmark" else colours.muted))
                words = metrics.elidedText(mark.name, Qt.TextElideMode.ElideRight, room)
                painter.drawText(QPointF(left, (_MARKS + 3) * colours.scale), words)

"""One probe's card: its title, its buttons and menu, and the screen on which its view draws."""

import functools
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QToolButton, QToolTip, QWidget

from hebbench_components.core import Probe

from .. import text, theme
from ..session import Session
from . import saving
from .ground import Ground
from .kinds import view_for
from .sheet import Sheet
from .subject import weights_of
from .view import Switch, View


class Screen(QWidget):
    """Passes the mouse and the keys to a view, and has it draw."""

    doubled = Signal()

    def __init__(self, session: Session, key: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.view: View[Probe] = view_for(session, key, self)
        self.view.changed.connect(self.update)
        self._ground = Ground()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAccessibleDescription(self.view.hint)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            # Type and lines grow with a large tile, as on a projector.
            grown = int(4 * min(self.width() / 600, self.height() / 440, 2.5)) / 4
            look = theme.current()
            look = replace(look, scale=grown) if grown > look.scale else look
            sheet = Sheet(painter, look, live=True, ground=self._ground)
            painter.fillRect(self.rect(), sheet.colour("surface"))
            self.view.paint(sheet, QRectF(self.rect()).adjusted(3, 1, -3, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self.view.message:
            self.view.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.view.message:
            self.unsetCursor()
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self.view.drag(event)
        else:
            self.setCursor(self.view.hover(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.view.release(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.view.message or not self.view.double_click(event):
            self.doubled.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.view.hover(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.setAccepted(not self.view.message and self.view.wheel(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(not self.view.message and self.view.key_press(event))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            words = "" if self.view.message else self.view.describe(event.pos().toPointF())
            QToolTip.showText(event.globalPos(), text.tooltip(words), self)
            return True
        return super().event(event)


class Tile(QWidget):
    enlarge_asked = Signal(str)
    window_asked = Signal(str)

    def __init__(self, session: Session, key: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.session, self.key, self.kind = session, key, type(session.board[key])
        self.enlarged = self.in_window = False
        self._in_sight = True
        self.display = Screen(session, key, self)
        self.view = self.display.view
        self._buttons: dict[str, QToolButton] = {}
        if self.view.switches:
            self._add_button("switches", "Show or hide theory and overlays", self.switch_menu)
        self._add_button("enlarge", "Enlarge").clicked.connect(self._ask_to_enlarge)
        self._add_button("more", "Export and more", self.menu)
        self.display.doubled.connect(self._ask_to_enlarge)
        self.setToolTip(text.tooltip(self.view.hint))
        for signal in (session.frame_changed, session.picked_changed, self.view.easel.changed):
            signal.connect(self._refresh)
        session.selection_changed.connect(self._follow_heading)
        theme.changed.connect(self.dress)
        self._heading: object = None
        self._follow_heading()

    def _add_button(
        self, name: str, tip: str, make_menu: Callable[[], QMenu] | None = None
    ) -> QToolButton:
        button = self._buttons[name] = QToolButton(self)
        button.setObjectName(name)
        button.setToolTip(tip)
        button.setAccessibleName(tip)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if make_menu:
            button.clicked.connect(
                lambda: make_menu().popup(button.mapToGlobal(button.rect().bottomLeft()))
            )
        return button

    @property
    def title(self) -> str:
        return self.view.subject.title

    def follow_board(self) -> None:
        self.view.follow_board()
        self._follow_heading()
        self._refresh()

    def _follow_heading(self) -> None:
        """The card is painted again only if its title or selection has changed."""
        subject, chosen = self.view.subject, self.key in self.session.selection
        shown = ", ".join(signal.name for signal in subject.signals)
        if (heading := (self.title, subject.subtitle, shown, chosen)) != self._heading:
            self._heading = heading
            self.display.setAccessibleName(f"{self.title}: {shown}")
            if self.in_window:
                self.window().setWindowTitle(self.title)
            self.update()

    def set_in_sight(self, in_sight: bool) -> None:
        """Scrolled out of the pane, it rests as if hidden."""
        if in_sight != self._in_sight:
            self._in_sight = in_sight
            self._refresh() if in_sight else self.view.rest()

    def _refresh(self) -> None:
        if self._in_sight and self.isVisible():
            self.view.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.dress()
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.view.rest()

    # Looks

    @property
    def _header(self) -> int:
        return round(23 * theme.current().scale)

    def dress(self) -> None:
        look = theme.current()
        back = self.enlarged or self.in_window
        icons = {"switches": "eye", "more": "ellipsis"}
        icons["enlarge"] = "minimize-2" if back else "maximize-2"
        self._buttons["enlarge"].setToolTip("Put back among the others" if back else "Enlarge")
        for name, button in self._buttons.items():
            button.setIcon(theme.icon(icons[name], look.muted))
            button.setIconSize(QSize(14, 14) * look.scale)
        self._place()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _place(self) -> None:
        side = self._header - 3
        for count, button in enumerate(reversed(self._buttons.values()), 1):
            button.setGeometry(self.width() - 3 - count * side, 3, side, side)
        self.display.setGeometry(self.rect().adjusted(3, self._header, -3, -3))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            sheet = Sheet(painter, theme.current(), live=True)
            colour = theme.probe_colour(self.session.board, self.key)
            chosen = self.key in self.session.selection
            painter.setPen(sheet.pen(colour if chosen else "border", 1.5 if chosen else 1))
            painter.setBrush(sheet.colour("surface"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            room = self.width() - 12 - len(self._buttons) * (self._header - 3)
            self.view.write_title(sheet, QRectF(8, 2, room, self._header - 2), colour)

    # The mouse and the menus

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.session.select([self.key])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._ask_to_enlarge()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu().popup(event.globalPos())

    def _ask_to_enlarge(self) -> None:
        (self.window_asked if self.in_window else self.enlarge_asked).emit(self.key)

    def _new_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setToolTipsVisible(True)
        return menu

    def switch_menu(self) -> QMenu:
        menu, probe, group = self._new_menu(), self.session.board[self.key], 0
        for switch in self.view.switches:
            if switch.group != group:
                menu.addSeparator()
                group = switch.group
            action = menu.addAction(switch.title)
            action.setCheckable(True)
            action.setChecked(probe.value(switch.setting) == switch.on)
            action.setToolTip(text.tooltip(probe.parameters[switch.setting].help))
            action.toggled.connect(functools.partial(self._throw, switch))
        return menu

    def _throw(self, switch: Switch, on: bool) -> None:
        self.view.change({f"{self.key}.{switch.setting}": switch.on if on else switch.off})

    def menu(self) -> QMenu:
        menu, key, view = self._new_menu(), self.key, self.view
        places: dict[str, Callable[[], object]] = {
            "Put Back" if self.enlarged or self.in_window else "Enlarge": self._ask_to_enlarge
        }
        if not self.in_window:
            places["Open in Its Own Window"] = lambda: self.window_asked.emit(key)
        places["Settings"] = lambda: self.session.select([key])
        exports: dict[str, Callable[[], object]] = {
            "Copy Picture": lambda: saving.copy_picture(view),
            "Copy Numbers": lambda: saving.copy_numbers(view),
            "Save as PNG…": lambda: saving.ask_to_save(self, view, ".png"),
            "Save as SVG…": lambda: saving.ask_to_save(self, view, ".svg"),
            "Save as CSV…": lambda: saving.ask_to_save(self, view, ".csv"),
        }
        if owner := next((k for s in view.subject.signals if (k := weights_of(s.expression))), ""):
            exports["Save Weights…"] = lambda: saving.ask_weights(self, self.session, owner)
        for entries in (self.view.offers(), places, exports):
            menu.addSeparator()
            for title, run in entries.items():
                menu.addAction(title, run)
        return menu

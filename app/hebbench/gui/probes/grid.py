"""The pane of tiles, one for each probe."""

import functools
from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QInputDialog, QMenu, QScrollArea, QVBoxLayout, QWidget

from hebbench_components.synapses.base import Adaptive

from .. import text, theme
from ..session import Session
from . import saving
from .subject import title_of
from .tile import Tile
from .tiling import Wish, arrange, equal_rows, least_height

_GAP = 5
_MOST_FITTED = 16  # more tiles than this are all of one size
_NO_PROBES = (
    "No probes yet.\n\nRight-click a wire or a block to probe it, or drag a Scope or a Scatter "
    "plot from the palette and wire a signal into it."
)


class TileWindow(QWidget):
    """One tile on its own, for a projector: on another screen, if there is one."""

    closed = Signal()

    def __init__(self, tile: Tile, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(tile.title)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(_GAP, _GAP, _GAP, _GAP)
        layout.addWidget(tile)
        for name in ("run", "step", "step_back", "step_epoch", "reset", "randomize"):
            if name in tile.session.commands:
                self.addAction(tile.session.commands[name])
        self.resize(800, 600)
        if others := [s for s in QGuiApplication.screens() if s is not parent.screen()]:
            self.setGeometry(others[0].availableGeometry().adjusted(40, 60, -40, -40))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F11:
            self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        elif event.key() == Qt.Key.Key_Escape:
            self.close()
        elif event.key() in (Qt.Key.Key_B, Qt.Key.Key_Period) and self.actions():
            self.actions()[0].trigger()  # a clicker's blank key runs and pauses

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()


class ProbeGrid(QScrollArea):
    """Where there are many probes, each one's tile is made when it first comes into sight."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._session = session
        self.keys: list[str] = []
        self.tiles: dict[str, Tile] = {}
        self._places: dict[str, QRect] = {}
        self.windows: dict[str, TileWindow] = {}
        self.enlarged = ""
        self._pane = QWidget()
        self._empty = text.label(_NO_PROBES, "muted", wrap=True)
        self._empty.setParent(self._pane)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setWidget(self._pane)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Probes")
        session.opened.connect(self._clear)
        session.board_changed.connect(self._follow_board)
        theme.changed.connect(self._lay_out)
        self.verticalScrollBar().valueChanged.connect(self._follow_scrolling)
        if "enlarge_probe" not in session.commands:
            self._register()
        self._follow_board()

    def sizeHint(self) -> QSize:
        return QSize(830, 390)

    # The tiles

    def _clear(self) -> None:
        self.keys, self._places = [], {}
        for key in list(self.tiles):
            self._remove(key)

    def _tile(self, key: str) -> Tile:
        if key not in self.tiles:
            tile = self.tiles[key] = Tile(self._session, key, self._pane)
            tile.view.reshaped.connect(self._lay_out, Qt.ConnectionType.QueuedConnection)
            tile.enlarge_asked.connect(self.toggle_enlarged)
            tile.window_asked.connect(self.toggle_window)
        return self.tiles[key]

    def _remove(self, key: str) -> None:
        if key in self.windows:
            self.windows[key].close()
        tile = self.tiles.pop(key)
        for widget in (*tile.findChildren(QMenu), tile):  # its menus would act on another board
            widget.hide()
        tile.view.rest()
        tile.deleteLater()
        if self.enlarged == key:
            self.enlarged = ""

    def _follow_board(self) -> None:
        probes, earlier = self._session.board.probes, self.keys
        self.keys, self._places = list(probes), {}
        for key in list(self.tiles):
            if type(probes.get(key)) is self.tiles[key].kind:
                self.tiles[key].follow_board()
            else:
                self._remove(key)
        if len(probes) <= _MOST_FITTED:
            self.tiles = {key: self._tile(key) for key in probes}
        if self.keys[: len(earlier)] != earlier:  # their colours go by their order
            for tile in self.tiles.values():
                tile.update()
        if self.enlarged and probes.keys() - earlier:  # new ones would be hidden behind it
            self.toggle_enlarged(self.enlarged)
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        # The search is costly, and a hidden pane's size is not final. On opening a board, other
        # panels may resize the pane before it has heard of the new probes.
        if not self.isVisible() or self.keys != list(self._session.board.probes):
            return
        shown = [key for key in self.keys if key not in self.windows and self.enlarged in ("", key)]
        self._places = dict(zip(shown, self._share_out(shown), strict=True))
        width = self.viewport().width()
        bottom = max((place.bottom() + 1 + _GAP for place in self._places.values()), default=0)
        self._pane.resize(width, max(self.viewport().height(), bottom))
        self._empty.setText("Each probe is in its own window." if self.keys else _NO_PROBES)
        self._empty.setGeometry(self._pane.rect().adjusted(width // 6, 0, -width // 6, 0))
        self._empty.setVisible(not shown)
        self._follow_scrolling()

    def _share_out(self, keys: list[str]) -> list[QRect]:
        scale, room = theme.current().scale, self.viewport().size()
        width, height = (room.width() - _GAP) / scale, (room.height() - _GAP) / scale
        if len(keys) > _MOST_FITTED:
            boxes = equal_rows(len(keys), width, height)
        else:
            height = max(height, (least_height(len(keys), self.width()) - _GAP) / scale)
            wishes = tuple(self._tile(key).view.wish for key in keys)
            boxes = _arranged(wishes, width, height) if keys else []
        return [_in_pixels(box, scale) for box in boxes]

    def _follow_scrolling(self) -> None:
        sight = self.viewport().rect().translated(0, self.verticalScrollBar().value())
        seen = [key for key, place in self._places.items() if place.intersects(sight)]
        for key in seen:
            self._tile(key)
        for key, tile in self.tiles.items():
            if key in self._places:
                tile.setGeometry(self._places[key])
            tile.set_in_sight(tile.in_window or key in seen)
            tile.setVisible(tile.in_window or key in self._places)

    def toggle_enlarged(self, key: str) -> None:
        """Give one tile the whole pane, or give the pane back to all."""
        self.enlarged = "" if self.enlarged == key or key in self.windows else key
        for tile in self.tiles.values():
            tile.enlarged = tile.key == self.enlarged
            tile.dress()
        self._lay_out()

    def toggle_window(self, key: str) -> None:
        """Send a tile to its own window, or bring it back."""
        if key in self.windows:
            self.windows[key].close()
            return
        if key not in self.keys:
            return
        if self.enlarged == key:
            self.toggle_enlarged(key)
        tile = self._tile(key)
        tile.in_window = True
        window = self.windows[key] = TileWindow(tile, self)
        window.closed.connect(lambda: self._dock(key))
        window.show()
        tile.show()
        self._lay_out()

    def _dock(self, key: str) -> None:
        self.tiles[key].in_window = False
        self.tiles[key].setParent(self._pane)
        self.windows.pop(key).deleteLater()
        self._lay_out()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.enlarged:
            self.toggle_enlarged(self.enlarged)
        else:
            super().keyPressEvent(event)

    # Commands

    def _register(self) -> None:
        commands = self._session.commands

        def add(name: str, title: str, menu: str, run: Callable[[Tile], object]) -> None:
            commands.add(name, title, lambda: self._with_tile(run), menu=menu, group=3)

        add("enlarge_probe", "Enlarge Probe", "View", lambda t: self.toggle_enlarged(t.key))
        add("probe_window", "Probe in Its Own Window", "View", lambda t: self.toggle_window(t.key))
        add(
            "copy_probe",
            "Copy Probe as Picture",
            "File/Export",
            lambda tile: saving.copy_picture(tile.view),
        )
        add(
            "export_probe",
            "Probe as PNG, SVG or CSV…",
            "File/Export",
            lambda tile: saving.ask_to_save(tile, tile.view, ".png", ".svg", ".csv"),
        )
        title = "Weights as CSV or .npy…"
        commands.add("export_weights", title, self._export_weights, menu="File/Export", group=3)

    def _with_tile(self, run: Callable[[Tile], object]) -> None:
        focused = [key for key, tile in self.tiles.items() if tile.display.hasFocus()]
        titles = {key: title_of(self._session.board, key) for key in self.keys}
        if (key := self._choose("probe", titles, self.enlarged, *focused)) in self.keys:
            run(self._tile(key))

    def _export_weights(self) -> None:
        board = self._session.board
        synapses = [key for key, part in board.components.items() if isinstance(part, Adaptive)]
        if key := self._choose("synapse", {key: board.label(key) for key in synapses}):
            saving.ask_weights(self, self._session, key)

    def _choose(self, what: str, titles: dict[str, str], *likely: str) -> str:
        """The one that the user is pointing at, or the only one, or else the one that they name."""
        pointed = [key for key in (*likely, *self._session.selection) if key in titles]
        if pointed or len(titles) == 1:
            return (pointed or list(titles))[0]
        if not titles:
            self._session.told.emit(f"This board has no {what} yet.")
            return ""
        keys = {f"{title} ({key})": key for key, title in titles.items()}
        chosen, accepted = QInputDialog.getItem(
            self, "Choose", f"Which {what}?", list(keys), editable=False
        )
        return keys[chosen] if accepted else ""


@functools.lru_cache(maxsize=8)
def _arranged(wishes: tuple[Wish, ...], width: float, height: float) -> list[QRectF]:
    return arrange(wishes, width, height)


def _in_pixels(box: QRectF, scale: float) -> QRect:
    left, top = round(box.left() * scale) + _GAP, round(box.top() * scale) + _GAP
    return QRect(left, top, round(box.right() * scale) - left, round(box.bottom() * scale) - top)

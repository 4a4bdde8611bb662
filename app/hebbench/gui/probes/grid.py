"""The pane of tiles, one for each probe."""

import functools
from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QInputDialog, QMenu, QScrollArea, QVBoxLayout, QWidget

from hebbench_components.synapses.base import Adaptive

from .. import text, theme
from ..session import Session
from . import saving
from .tile import Tile
from .tiling import Wish, arrange, least_height

_GAP = 5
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

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()


class ProbeGrid(QScrollArea):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._session = session
        self.tiles: dict[str, Tile] = {}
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

    @property
    def keys(self) -> list[str]:
        return list(self.tiles)

    def sizeHint(self) -> QSize:
        return QSize(830, 390)

    # The tiles

    def _clear(self) -> None:
        for key in self.keys:
            self._remove(key)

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
        for key in self.keys:
            if type(probes.get(key)) is self.tiles[key].kind:
                self.tiles[key].follow_board()
            else:
                self._remove(key)
        new = [key for key in probes if key not in self.tiles]
        for key in new:
            tile = self.tiles[key] = Tile(self._session, key, self._pane)
            tile.view.reshaped.connect(self._lay_out, Qt.ConnectionType.QueuedConnection)
            tile.enlarge_asked.connect(self.toggle_enlarged)
            tile.window_asked.connect(self.toggle_window)
        self.tiles = {key: self.tiles[key] for key in probes}
        if self.keys != earlier:  # their colours go by their order
            for tile in self.tiles.values():
                tile.update()
        if new and self.enlarged:  # they would be hidden behind it
            self.toggle_enlarged(self.enlarged)
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        if not self.isVisible():  # the search is costly, and a hidden pane's size is not final
            return
        docked = {key: tile for key, tile in self.tiles.items() if key not in self.windows}
        shown = [tile for key, tile in docked.items() if self.enlarged in ("", key)]
        width, scale = self.viewport().width(), theme.current().scale
        height = max(self.viewport().height(), least_height(len(shown), self.width()))
        self._pane.resize(width, height)
        self._empty.setText("Each probe is in its own window." if self.tiles else _NO_PROBES)
        self._empty.setGeometry(self._pane.rect().adjusted(width // 6, 0, -width // 6, 0))
        self._empty.setVisible(not shown)
        wishes = tuple(tile.view.wish for tile in shown)
        boxes = _arranged(wishes, (width - _GAP) / scale, (height - _GAP) / scale) if shown else []
        for tile, box in zip(shown, boxes, strict=True):
            left, top = round(box.left() * scale) + _GAP, round(box.top() * scale) + _GAP
            right, bottom = round(box.right() * scale), round(box.bottom() * scale)
            tile.setGeometry(left, top, right - left, bottom - top)
        self._follow_scrolling()
        for key, tile in docked.items():
            tile.setVisible(self.enlarged in ("", key))

    def _follow_scrolling(self) -> None:
        sight = self.viewport().rect().translated(0, self.verticalScrollBar().value())
        for tile in self.tiles.values():
            tile.set_in_sight(tile.in_window or tile.geometry().intersects(sight))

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
        if key not in self.tiles:
            return
        if self.enlarged == key:
            self.toggle_enlarged(key)
        tile = self.tiles[key]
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
        titles = {key: tile.title for key, tile in self.tiles.items()}
        if (key := self._choose("probe", titles, self.enlarged, *focused)) in self.tiles:
            run(self.tiles[key])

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

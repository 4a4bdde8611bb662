"""The menus and the command search, both made from the session's commands."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QMenu,
    QMenuBar,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ..actions import Command, Commands

_TITLES = ("File", "Edit", "View", "Run", "Lessons", "Help")
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def build_menus(bar: QMenuBar, commands: Commands) -> dict[str, QMenu]:
    """A submenu stands where its first command would."""
    menus = {title: bar.addMenu(f"&{title}") for title in _TITLES}
    last_group: dict[str, int] = {}

    def enter(path: str, group: int) -> QMenu:
        if path not in menus:
            parent, _, title = path.rpartition("/")
            menus[path] = enter(parent, group).addMenu(title) if parent else bar.addMenu(title)
        if last_group.setdefault(path, group) != group:
            menus[path].addSeparator()
        last_group[path] = group
        return menus[path]

    for command in sorted(commands, key=lambda command: command.group):
        if command.menu:
            enter(command.menu, command.group).addAction(command.action)
    return menus


class CommandSearch(QFrame):
    """Type a few letters of any command, and press Enter."""

    def __init__(self, commands: list[Command], parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "card")
        self._commands = [command for command in commands if command.action.isEnabled()]
        self._listed: list[QAction] = []
        self.field = QLineEdit(placeholderText="Search the commands and lessons")
        self.field.setAccessibleName("Search the commands")
        self.field.installEventFilter(self)
        self.results = QTreeWidget(columnCount=3)
        self.results.setHeaderHidden(True)
        self.results.setRootIsDecorated(False)
        self.results.setAccessibleName("Commands")
        self.results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.results.setFrameShape(QFrame.Shape.NoFrame)
        header = self.results.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        column = QVBoxLayout(self)
        column.addWidget(self.field)
        column.addWidget(self.results)
        self.field.textChanged.connect(self._list)
        self.field.returnPressed.connect(self._carry_out)
        self.results.itemClicked.connect(self._carry_out)
        self._list("")
        self.resize(560, 380)
        self.move(parent.mapToGlobal(parent.rect().center()) - self.rect().center())
        self.field.setFocus()

    def _list(self, text: str) -> None:
        words = text.casefold().split()

        def rank(command: Command) -> tuple[bool, bool]:
            title = command.action.iconText().casefold()
            return title != " ".join(words), not title.startswith(" ".join(words))

        def fits(command: Command) -> bool:
            about = f"{command.menu} {command.action.iconText()}".casefold()
            return all(word in about for word in words)

        found = sorted(filter(fits, self._commands), key=rank)
        self._listed = [command.action for command in found]
        self.results.clear()
        for command in found:
            keys = command.action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            item = QTreeWidgetItem([command.action.iconText(), command.menu.split("/")[0], keys])
            for place in (1, 2):
                item.setForeground(place, self.palette().placeholderText())
            self.results.addTopLevelItem(item)
        self.results.setCurrentIndex(self.results.model().index(0, 0))

    def _carry_out(self) -> None:
        row = self.results.currentIndex().row()
        if row >= 0:
            action = self._listed[row]
            self.close()
            action.trigger()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and event.key() in _LIST_KEYS:
            return QApplication.sendEvent(self.results, event)
        return False

"""Every command is one registry entry, which menus, shortcuts, buttons and the search all read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from . import theme

Shortcut = str | QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    action: QAction
    menu: str  # such as "Edit" or "Edit/Align"; empty if only the search lists it
    group: int  # a menu sorts by this, with a line between groups
    icon: str


class Commands(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._commands: dict[str, Command] = {}
        theme.changed.connect(self._redraw_icons)

    def add(
        self,
        name: str,
        title: str,
        run: Callable[[], object],
        *,
        menu: str = "",
        group: int = 5,
        keys: Sequence[Shortcut] = (),
        icon: str = "",
        checkable: bool = False,
        within: QWidget | None = None,
    ) -> QAction:
        """With `within`, the keys work only while that widget has the focus."""
        action = QAction(title, self)
        action.setCheckable(checkable)
        sequences = [
            sequence
            for key in keys
            for sequence in (
                [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
            )
        ]
        action.setShortcuts(list({s.toString(): s for s in sequences}.values()))
        if sequences:
            spelled = sequences[0].toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{action.toolTip()} ({spelled})")
        if within:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            within.addAction(action)
        if icon:
            action.setIcon(theme.icon(icon))
        action.triggered.connect(lambda: run())
        self._commands[name] = Command(action, menu, group, icon)
        return action

    def __getitem__(self, name: str) -> QAction:
        return self._commands[name].action

    def __contains__(self, name: str) -> bool:
        return name in self._commands

    def __iter__(self) -> Iterator[Command]:
        return iter(self._commands.values())

    def _redraw_icons(self) -> None:
        for command in self:
            if command.icon:
                command.action.setIcon(theme.icon(command.icon))

"""The menu under the right button: it suits what is selected."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from ..text import caption, tooltip
from . import choices
from .catalogue import Entry
from .drawing import as_point
from .editor import Editor
from .icons import block_icon
from .wiring import End, spelled

if TYPE_CHECKING:
    from .canvas import Canvas

_ALIGNING = ("align_row", "align_column", "space_across", "space_down", "tidy", "add_frame")


def context_menu(canvas: "Canvas", point: QPointF | None, signal: End | None) -> QMenu:
    """`point` is where the pointer is, and `signal` the port's or wire's that it is on."""
    editor, menu = canvas.editor, QMenu(canvas)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    canvas.outdated.connect(menu.close)

    def offer(*names: str) -> None:
        actions = (canvas.session.commands[name] for name in names)
        menu.addActions([action for action in actions if action.isEnabled()])
        menu.addSeparator()

    if not editor.count:
        menu.addAction("Add Block…", lambda: canvas.search(near=point))
        for name in ("Note", "Frame"):
            spot = None if point is None else as_point(point)
            menu.addAction(f"Add {name}", partial(canvas.place, name, spot))
        menu.addSeparator()
        if QGuiApplication.clipboard().mimeData():
            menu.addAction(
                "Paste", lambda: canvas.take(QGuiApplication.clipboard().mimeData(), point)
            )
        offer("select_all")
        offer("tidy", "zoom_to_fit", "export_diagram")
        return menu
    signals = choices.signals_of(editor)
    if signal and signal in signals:
        menu.addAction(caption(f"Probe {spelled(editor.board, signal)[:40]} with")).setEnabled(
            False
        )
        _list_probes(menu, editor, signal)
        menu.addSeparator()
        signals.remove(signal)
    elif editor.lone_key:
        menu.addAction("Inspect", canvas.open_selected)
    rest = menu.addMenu("Probe") if len(signals) > 1 else menu
    for each in signals:
        name = each.port.replace("_", " ")
        _list_probes(rest.addMenu(name if rest is not menu else f"Probe the {name}"), editor, each)
    if editor.lone_wire:
        menu.addAction("Insert a Block…", lambda: canvas.search(near=point))
    if editor.lone_key and (others := choices.to_become(editor)):
        kinds = menu.addMenu("Change To")
        for choice in others:
            _add_entry(kinds, choice, choice.act)
    offer("edit_as_formula", "wire")
    if len(editor.keys) > 1:
        offer(*_ALIGNING)
    offer("rename", "duplicate", "cut", "copy", "delete")
    return menu


def _list_probes(menu: QMenu, editor: Editor, signal: End) -> None:
    for entry in choices.probes():
        _add_entry(menu, entry, partial(editor.place_wired, entry.name, signal))


def _add_entry(menu: QMenu, entry: Entry, act: Callable[[], object]) -> None:
    action = menu.addAction(block_icon(entry.name), caption(entry.title))
    action.setToolTip(tooltip(entry.help))
    action.triggered.connect(lambda: act())
    menu.setToolTipsVisible(True)

"""The canvas's commands, with their keys and when each applies."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QGuiApplication, QKeySequence

from ..dialogs import ask_where
from ..probes.saving import save_drawn
from . import choices, clipboard, editing
from .editor import Editor
from .export import draw_gradually

if TYPE_CHECKING:
    from .canvas import Canvas

Key = QKeySequence.StandardKey


def add_canvas_commands(canvas: "Canvas") -> None:
    editor, session = canvas.editor, canvas.session
    conditions: dict[str, Callable[[], object]] = {}

    def add(
        name: str,
        title: str,
        run: Callable[[], object],
        when: Callable[[], object] | None = None,
        *,
        menu: str = "Edit",
        **options: Any,
    ) -> None:
        session.commands.add(name, title, run, menu=menu, **options)
        if when:
            conditions[name] = when

    def refresh() -> None:
        for name, applies in conditions.items():
            session.commands[name].setEnabled(bool(applies()))

    _add_clipboard(canvas, partial(add, group=1, within=canvas))
    _add_building(canvas, partial(add, group=3, within=canvas))
    _add_arranging(canvas, partial(add, group=4, within=canvas))
    view = partial(add, menu="View", group=2)
    zoom_in, zoom_out = partial(canvas.zoom_by, 1.25), partial(canvas.zoom_by, 0.8)
    view("zoom_in", "Zoom In", zoom_in, keys=[Key.ZoomIn, "Ctrl+="], icon="zoom-in")
    view("zoom_out", "Zoom Out", zoom_out, keys=[Key.ZoomOut], icon="zoom-out")
    view("zoom_to_fit", "Zoom to Fit", canvas.zoom_to_fit, keys=["Ctrl+0"], icon="scan")
    export = partial(_export, canvas)
    add(
        "export_diagram",
        "Diagram (SVG)…",
        export,
        lambda: editor.board.components,
        menu="File/Export",
    )
    editor.changed.connect(refresh)


def _add_clipboard(canvas: "Canvas", add: Callable[..., None]) -> None:
    editor = canvas.editor

    def has_parts() -> bool:
        return bool(editor.keys or editor.notes)

    def paste() -> None:
        if content := QGuiApplication.clipboard().mimeData():
            canvas.take(content)

    add("cut", "Cut", editor.cut, has_parts, keys=[Key.Cut])
    add("copy", "Copy", editor.copy, has_parts, keys=[Key.Copy], icon="copy")
    add("paste", "Paste", partial(clipboard.once_copied, editor.session, paste), keys=[Key.Paste])
    add("duplicate", "Duplicate", editor.duplicate, has_parts, keys=["Ctrl+D"])
    add(
        "delete",
        "Delete",
        editor.delete,
        lambda: editor.count,
        keys=["Del", "Backspace"],
        icon="trash-2",
    )
    add("select_all", "Select All", editor.select_all, keys=[Key.SelectAll])


def _add_building(canvas: "Canvas", add: Callable[..., None]) -> None:
    editor = canvas.editor

    def add_search(
        name: str,
        title: str,
        offer: Callable[[Editor], list[choices.Choice]],
        when: Callable[[], object],
        keys: str,
    ) -> None:
        add(name, f"{title}…", lambda: canvas.choose(title, offer(editor)), when, keys=[keys])

    def has_formula() -> bool:
        return bool(editor.lone_key and editing.formula_of(editor.board, editor.lone_key))

    def edit_as_formula() -> None:
        key = editor.lone_key
        editor.change("Edit as Formula", lambda board: editing.make_formula(board, key))
        canvas.inspect_requested.emit(key)

    def can_rename() -> bool:
        return editor.count == 1 and not editor.wires

    add("add_block", "Add Block…", canvas.search, keys=["Ctrl+Shift+A"], icon="plus")
    add_search("wire", "Wire", choices.to_wire, lambda: len(editor.keys) in (1, 2), "Ctrl+J")
    add_search(
        "select_wire", "Select a Wire", choices.wires_of, lambda: editor.lone_key, "Ctrl+Shift+J"
    )
    add_search("probe", "Probe", choices.to_probe, lambda: choices.signals_of(editor), "Ctrl+P")
    add_search("change_type", "Change To", choices.to_become, lambda: editor.lone_key, "Ctrl+T")
    add("edit_as_formula", "Edit as Formula", edit_as_formula, has_formula, keys=["Ctrl+Shift+F"])
    add("rename", "Rename", canvas.rename, can_rename, keys=["F2"], icon="pencil")


def _add_arranging(canvas: "Canvas", add: Callable[..., None]) -> None:
    editor = canvas.editor
    add("add_note", "Add Note", partial(canvas.place, "Note"))
    add("add_frame", "Add Frame", partial(canvas.place, "Frame"), keys=["Ctrl+Shift+G"])
    for name, title, arrange, least in (
        ("align_row", "Align in a Row", partial(editing.aligned, axis=1), 2),
        ("align_column", "Align in a Column", partial(editing.aligned, axis=0), 2),
        ("space_across", "Space Evenly Across", partial(editing.spaced, axis=0), 3),
        ("space_down", "Space Evenly Down", partial(editing.spaced, axis=1), 3),
    ):
        run = partial(editor.rearrange, title, arrange)
        add(name, title, run, lambda least=least: len(editor.keys) >= least, menu="Edit/Align")
    tidy_keys = ["Ctrl+Shift+L"]
    add("tidy", "Tidy Layout", editor.tidy, lambda: editor.board.components, keys=tidy_keys)


def _export(canvas: "Canvas") -> None:
    session = canvas.session
    if path := ask_where(canvas, session, "Export the diagram", "SVG picture", ".svg"):
        drawn = draw_gradually(session, canvas.diagram.board_as_seen(), session.frame.moment)
        save_drawn(session, path, drawn)

"""The window's own commands. The canvas, probes and panels register theirs."""

import functools
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication

from hebbench.model.examples import examples

from .. import preferences, theme
from ..text import caption
from . import about
from .menus import CommandSearch

if TYPE_CHECKING:
    from .window import Window

Key = QKeySequence.StandardKey


def add_window_commands(window: "Window") -> None:
    for add_some in (_add_file, _add_edit, _add_view, _add_lessons, _add_help):
        add_some(window)


def _add_file(window: "Window") -> None:
    documents = window.documents
    add = functools.partial(window.session.commands.add, menu="File")
    add("new", "New", documents.new, group=0, keys=[Key.New], icon="file-plus")
    add("new_from_data", "New from Data…", window.start_from_data, group=0, icon="table")
    add("new_window", "New Window", window.another_wanted.emit, group=0, keys=["Ctrl+Shift+N"])
    add("open", "Open…", documents.choose_and_open, group=1, keys=[Key.Open], icon="folder-open")
    forget = functools.partial(preferences.change, recent=())
    add("forget_recent", "Forget Recent Files", forget, menu="File/Open Recent", group=1)
    add("save", "Save", documents.save, group=2, keys=[Key.Save], icon="save")
    add("save_as", "Save As…", documents.save_as, group=2, keys=["Ctrl+Shift+S"])
    add("report", "Lab Report (HTML)…", lambda: _report(window), menu="File/Export")
    add("animation", "Animation (GIF)…", lambda: _animate(window), menu="File/Export")
    add("close", "Close Window", window.close, group=99, keys=["Ctrl+W", Key.Close])
    leave = add("quit", "Quit", QApplication.closeAllWindows, group=99, keys=["Ctrl+Q"])
    leave.setMenuRole(QAction.MenuRole.QuitRole)


def _report(window: "Window") -> None:
    from ..takeaway.report import export_report

    export_report(window.session, window.banners, window)


def _animate(window: "Window") -> None:
    from ..takeaway.animation import AnimationDialog

    if window.session.can_run():
        AnimationDialog(window.session, window.banners, window).open()


def _add_edit(window: "Window") -> None:
    stack = window.session.undo_stack
    add = functools.partial(window.session.commands.add, menu="Edit", group=0)
    undo = add("undo", "Undo", stack.undo, keys=[Key.Undo], icon="undo-2")
    redo = add("redo", "Redo", stack.redo, keys=[Key.Redo, "Ctrl+Shift+Z", "Ctrl+Y"], icon="redo-2")
    for action, possible, text in (
        (undo, stack.canUndoChanged, stack.undoTextChanged),
        (redo, stack.canRedoChanged, stack.redoTextChanged),
    ):
        action.setEnabled(False)
        possible.connect(action.setEnabled)
        text.connect(functools.partial(_retitle, action, action.text()))


def _retitle(action: QAction, verb: str, step: str) -> None:
    action.setText(caption(f"{verb} {step[:50]}".strip()))


def _add_view(window: "Window") -> None:
    bench = window.bench
    add = functools.partial(window.session.commands.add, menu="View")
    pages = {
        "Canvas": bench.canvas,
        "Probes": bench.probes,
        "Experiments": bench.experiments,
        "Lesson": bench.lesson,
        "Inspector": bench.inspector,
        "Debugger": bench.debugger,
    }
    for number, (title, page) in enumerate(pages.items(), 1):
        go = functools.partial(window.go_to, page)
        add(f"go_to_{title.lower()}", title, go, group=0, keys=[f"Ctrl+{number}"])
    add("arrange_panes", "Restore the Panes' Sizes", bench.arrange, group=0)
    add("present", "Present", lambda: _present(window), group=8, keys=["F5"], icon="presentation")
    add("present_plan", "Present the Plan", lambda: _show_plan(window), group=8, keys=["Ctrl+F5"])
    add("plan_presentation", "Plan a Presentation…", lambda: _plan(window), group=8)
    choices = QActionGroup(window)
    for choice, title in (("system", "Follow the System"), ("light", "Light"), ("dark", "Dark")):
        choose = functools.partial(_choose_theme, choice)
        action = add(f"theme_{choice}", title, choose, menu="View/Theme", group=9, checkable=True)
        choices.addAction(action)


def _choose_theme(choice: str) -> None:
    theme.apply(choice)
    preferences.change(theme=choice)


def _present(window: "Window") -> None:
    from ..presentation import present

    present(window.session, window, prefer_plan=not window.is_on_bench)


def _show_plan(window: "Window") -> None:
    from ..presentation import present

    if preferences.read().slides:
        present(window.session, window, prefer_plan=True)
    else:
        _plan(window)


def _plan(window: "Window") -> None:
    from ..presentation import PlanDialog

    PlanDialog(window.session, window).open()


def _add_lessons(window: "Window") -> None:
    def toggle_gallery() -> None:
        window.show_gallery() if window.is_on_bench else window.show_bench()

    add = functools.partial(window.session.commands.add, menu="Lessons")
    add("gallery", "Gallery", toggle_gallery, group=0, keys=["Ctrl+L"], icon="layout-grid")
    for id, title, _ in examples():
        is_numbered = id[0].isdigit()
        add(
            f"lesson_{id}",
            caption(f"{id}  {title}" if is_numbered else title),
            functools.partial(window.open_lesson, id),
            menu="Lessons/The Chapter's Examples" if is_numbered else "Lessons/Further Topics",
            group=8,
        )


def _add_help(window: "Window") -> None:
    commands = window.session.commands
    add = functools.partial(commands.add, menu="Help")

    def search() -> None:
        CommandSearch(list(commands), window).show()

    add(
        "search",
        "Search Commands…",
        search,
        group=0,
        keys=["Ctrl+K", "Ctrl+Shift+P"],
        icon="search",
    )
    add(
        "first_steps",
        "First Steps",
        lambda: about.first_steps(window),
        keys=["F1"],
        icon="book-open",
    )
    add("expressions", "Expressions and Formulas", lambda: about.expressions(window))
    credits = add("about", "About hebbench", lambda: about.about(window), group=9)
    credits.setMenuRole(QAction.MenuRole.AboutRole)

"""Asking the user a question, or where a file should go."""

import re
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from hebbench.model.files import SUFFIX

from . import preferences
from .session import Session

BOARDS = f"Breadboards (*{SUFFIX})"


def usual_folder(session: Session) -> Path:
    if session.last_folder and session.last_folder.is_dir():
        return session.last_folder
    if session.path and not session.is_lesson:
        return session.path.parent
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folders = [path.parent for path in preferences.recent_files()[:1]] + [Path(documents)]
    return next((folder for folder in folders if folder.is_dir()), Path.home())


def ask_where(parent: QWidget, session: Session, title: str, kind: str, suffix: str) -> Path | None:
    stem = session.path.stem if session.path and not session.is_lesson else session.name
    stem = re.sub(r'[\\/:*?"<>|\x00-\x1f]+', " ", stem)[:80].strip(" .") or "Untitled"
    return ask_for_file(parent, session, title, stem, {f"{kind} (*{suffix})": suffix})


def ask_for_file(
    parent: QWidget, session: Session, title: str, stem: str, kinds: dict[str, str]
) -> Path | None:
    """`kinds` maps each of the dialog's filters to the ending that a bare name is given."""
    suffixes = tuple(kinds.values())
    offered = usual_folder(session) / f"{stem}{suffixes[0]}"
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(offered), ";;".join(kinds))
    if not chosen:
        return None
    session.last_folder = Path(chosen).parent
    if chosen.lower().endswith(suffixes):
        return Path(chosen)
    # The dialog asked about replacing the name as typed, not this one.
    path = Path(chosen + kinds.get(kind, suffixes[0]))
    if path.exists():
        buttons = QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel
        box = question(parent, f"{path.name} already exists. Replace it?", buttons)
        return path if box.exec() == QMessageBox.StandardButton.Yes else None
    return path


def question(parent: QWidget, text: str, buttons: QMessageBox.StandardButton) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Question, "hebbench", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box

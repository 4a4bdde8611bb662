"""Bringing a user's data onto the board."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from hebbench.model.layout import Point

from ..session import Session


def import_file(
    session: Session,
    parent: QWidget,
    path: Path,
    position: Point | None = None,
    key: str | None = None,
) -> None:
    """Preview a file or a folder of pictures. With `key`, it feeds that source."""


def import_cells(
    session: Session, parent: QWidget, text: str, position: Point | None = None
) -> None:
    """Preview cells that were copied from a spreadsheet."""


def choose_file(session: Session, parent: QWidget) -> None:
    """Ask for a file, and preview it."""


def locate_missing(session: Session, parent: QWidget) -> None:
    """Ask where each data file that has moved is now."""


def add_commands(session: Session, parent: QWidget) -> None:
    """Register the commands that bring in data."""

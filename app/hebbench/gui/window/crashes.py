"""What the user sees of an exception that nothing expected."""

import importlib.metadata
import platform
import traceback

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from ..text import label


class CrashDialog(QDialog):
    def __init__(self, error: BaseException, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        versions = (
            f"hebbench {importlib.metadata.version('hebbench')}, "
            f"Python {platform.python_version()}, {platform.platform()}"
        )
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setPlainText(f"{versions}\n\n{''.join(traceback.format_exception(error))}")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.details.setAccessibleName("Details")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.copy_button = buttons.addButton("Copy Details", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy_button.clicked.connect(self._copy)
        buttons.rejected.connect(self.reject)
        words = (
            "This is a fault in hebbench, and none of yours. The run is paused and your board is "
            "safe: you can save it and carry on. Please send these details with a report."
        )
        column = QVBoxLayout(self)
        for widget in (label(words, wrap=True), self.details, buttons):
            column.addWidget(widget)
        self.resize(680, 400)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.details.toPlainText())
        self.copy_button.setText("Copied")

"""A widget for each kind of parameter. An editor only proposes values; its Field judges them."""

import contextlib
import re
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from hebbench_components.core import Choice, Integer, Number, Parameter

from ..text import caption
from .layouts import row
from .slider import ValueSlider


def typed_number(text: str, *, whole: bool = False) -> int | float | str:
    """What was typed as a number, or else as it is, for the parameter to refuse by name."""
    plain = re.sub(r"[\s_]", "", text).replace("−", "-")
    is_grouped = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", plain)
    # In a real number, 1,000 could be one or a thousand: that is left to be refused.
    if whole or not is_grouped:
        plain = plain.replace(",", "" if is_grouped else ".")
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(plain)
    return text


def number_text(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.6g}"


class Editor(QWidget):
    """`inline` ones stand beside their name, and the others under it."""

    proposed = Signal(object)
    withdrawn = Signal()  # Escape: show the value in force again
    inline = True

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def _propose(self, value: object) -> None:
        self.proposed.emit(value)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
            self.withdrawn.emit()
            return True
        if event.type() != QEvent.Type.ShortcutOverride:
            return False
        if self.is_typed_in() and event.key() == Qt.Key.Key_Escape:
            event.accept()  # or it would end a presentation
            return True
        if not self.is_typed_in() and self.leaves_to_window(event):
            event.ignore()
            return True
        return False

    def leaves_to_window(self, key: QKeyEvent) -> bool:
        """Once a value is entered, Undo means the board's."""
        return any(map(key.matches, (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)))

    def is_typed_in(self) -> bool:
        """Whether showing a value now would wipe out what the user is in the middle of."""
        return False


class LineEditor(Editor):
    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self.line = QLineEdit(placeholderText=placeholder, maxLength=10**7)
        self.line.editingFinished.connect(self._finish)
        self.line.installEventFilter(self)
        self.setLayout(row(self.line))
        self.setFocusProxy(self.line)

    def read(self, text: str) -> Any:
        return text

    def spell(self, value: Any) -> str:
        return str(value)

    def _finish(self) -> None:
        if self.line.isModified():
            self.line.setModified(False)
            self.proposed.emit(self.read(self.line.text()))

    def is_typed_in(self) -> bool:
        return self.line.isModified()

    def show_value(self, value: Any) -> None:
        self.line.setText(self.spell(value))
        if not self.line.hasFocus():
            self.line.setCursorPosition(0)


class VectorEditor(LineEditor):
    def read(self, text: str) -> Any:
        return [typed_number(part) for part in re.findall(r"[^\s,;\[\]]+", text)]

    def spell(self, value: Any) -> str:
        return ", ".join(f"{number:.12g}" for number in value)


class ConstantsEditor(LineEditor):
    def read(self, text: str) -> Any:
        pairs = (part.partition("=") for part in re.split(r"[,;](?!\d)", text) if part.strip())
        return {name.strip(): typed_number(number) for name, _, number in pairs}

    def spell(self, value: Mapping[str, float]) -> str:
        return ", ".join(f"{name} = {number:.12g}" for name, number in value.items())


class NumberEditor(LineEditor):
    def __init__(self, parameter: Number | Integer, *, sliding: bool = True) -> None:
        self._is_whole = isinstance(parameter, Integer)
        self._zero_means = parameter.zero_means if isinstance(parameter, Integer) else ""
        super().__init__(self._zero_means)
        self._value: float = 0
        self.slider = ValueSlider(parameter)
        self.slider.moved.connect(self._slide)
        self.line.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._fit_line()
        parts: list[QWidget | None] = [self.slider if sliding else None]
        if isinstance(parameter, Number) and parameter.log and parameter.least < 0:
            self.sign = QToolButton(autoRaise=True)
            self.sign.setText("±")
            self.sign.setToolTip("Change the sign")
            self.sign.setAccessibleName("Change the sign")
            self.sign.clicked.connect(self._change_sign)
            parts.append(self.sign)
        box: Any = self.layout()
        box.setSpacing(3)
        box.insertLayout(0, row(*parts, spacing=0), 1)

    def _fit_line(self) -> None:
        widths = map(self.fontMetrics().horizontalAdvance, ("-0.00088", self._zero_means))
        self.line.setFixedWidth(max(widths) + 12)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_line()

    def leaves_to_window(self, key: QKeyEvent) -> bool:
        return key.key() == Qt.Key.Key_Space or super().leaves_to_window(key)

    def _slide(self, value: float) -> None:
        self.line.setModified(False)
        self.proposed.emit(value)

    def _change_sign(self) -> None:
        self._slide(-self._value)

    def read(self, text: str) -> Any:
        if self._zero_means and text.strip() in ("", self._zero_means):
            return 0
        return typed_number(text, whole=self._is_whole)

    def spell(self, value: float) -> str:
        return "" if self._zero_means and not value else number_text(value)

    def show_value(self, value: float) -> None:
        self._value = value
        super().show_value(value)
        self.slider.show_value(value)


class FlagEditor(Editor):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.box = QCheckBox(caption(name))
        self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.box.toggled.connect(self._propose)
        self.setLayout(row(self.box))
        self.setFocusProxy(self.box)

    def show_value(self, value: bool) -> None:
        with QSignalBlocker(self.box):
            self.box.setChecked(value)


class Chooser(QComboBox):
    def __init__(self, name: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not change the run


class ChoiceEditor(Editor):
    def __init__(self, parameter: Choice) -> None:
        super().__init__()
        self.box = Chooser()
        self.box.addItems(parameter.options)
        self.box.textActivated.connect(self._propose)
        self.setLayout(row(self.box))
        self.setFocusProxy(self.box)

    def show_value(self, value: str) -> None:
        self.box.setCurrentText(value)


class Lines(QPlainTextEdit):
    """A text box as tall as its lines, up to `most`."""

    finished = Signal()

    def __init__(self, most: int = 6) -> None:
        super().__init__()
        self._most = most
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        lines = min(max(1, int(self.document().size().height())), self._most)
        return QSize(100, lines * self.fontMetrics().lineSpacing() + 13)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finished.emit()


class TextsEditor(Editor):
    inline = False

    def __init__(self) -> None:
        super().__init__()
        self.lines = Lines()
        self.lines.setPlaceholderText("one on each line")
        self.lines.finished.connect(self._finish)
        self.lines.installEventFilter(self)
        self.setLayout(row(self.lines))
        self.setFocusProxy(self.lines)

    def _read(self) -> tuple[str, ...]:
        return tuple(line for line in self.lines.toPlainText().splitlines() if line.strip())

    def _finish(self) -> None:
        if self.is_typed_in():
            self.lines.document().setModified(False)
            self.proposed.emit(self._read())

    def is_typed_in(self) -> bool:
        return self.lines.document().isModified()

    def show_value(self, value: tuple[str, ...]) -> None:
        if value != self._read():
            self.lines.setPlainText("\n".join(value))


def title_of(parameter: Parameter[Any]) -> str:
    return parameter.name.replace("_", " ").capitalize()

"""What the tab shows for a board that has no experiments yet."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from hebbench.experiments.suggestions import Kind

from ..text import label

KINDS: dict[Kind, tuple[str, str]] = {
    "ensemble": (
        "Run many seeds",
        "Is this run typical? See the median and the spread of the scopes, and the swarm of "
        "weights.",
    ),
    "sweep": (
        "Sweep a parameter",
        "What is the best step size, and where does it blow up? Vary one parameter for a curve, "
        "or two for a map.",
    ),
    "race": (
        "Race the rules",
        "Which rule gets there first? Run several on the same samples, from the same start.",
    ),
}


class Welcome(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[Kind, QPushButton] = {}
        row = QHBoxLayout()
        row.setSpacing(12)
        for kind, (title, words) in KINDS.items():
            card = QFrame()
            card.setProperty("role", "card")
            button = self.buttons[kind] = QPushButton(title)
            button.setMinimumWidth(60)
            button.clicked.connect(lambda _=False, kind=kind: self.chosen.emit(kind))
            inside = QVBoxLayout(card)
            inside.setContentsMargins(14, 12, 14, 14)
            inside.setSpacing(8)
            inside.addWidget(label(kind.capitalize(), "heading"))
            inside.addWidget(label(words, "muted", wrap=True))
            inside.addStretch()
            inside.addWidget(button)
            row.addWidget(card, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 4, 16, 4)
        column.addStretch()
        column.addLayout(row)
        column.addStretch()

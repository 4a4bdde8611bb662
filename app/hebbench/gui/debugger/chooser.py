"""Which weight the debugger follows: the one picked, or else a sensible one."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy, QSpinBox, QWidget

from hebbench.engine.moment import Moment
from hebbench.experiments.worked import learned_name
from hebbench_components.core import Ref
from hebbench_components.synapses.base import Adaptive

from ..session import Session, Weight
from ..text import label

_QUICK_THEORY = 256  # inputs


def learners(moment: Moment) -> list[str]:
    """The synapses in running order, and then the axons that have biases."""
    program, order = moment.program, moment.program.analysis.order
    synapses = [
        key
        for key in order
        if isinstance(moment.board[key], Adaptive) and Ref(key, "weights") in program.slots
    ]
    return synapses + [key for key in order if Ref(key, "biases") in program.slots]


def shape_of(moment: Moment, key: str) -> tuple[int, int]:
    sizes = moment.program.analysis.sites[key].sizes
    return 1 if has_biases(moment, key) else sizes["output"], sizes["input"]


def has_biases(moment: Moment, key: str) -> bool:
    return learned_name(moment, key).endswith(".biases")


def angle_to_axis(moment: Moment, key: str) -> str:
    """An expression for the first row's angle to e1; empty where that is pointless or slow."""
    if has_biases(moment, key) or not 1 < shape_of(moment, key)[1] <= _QUICK_THEORY:
        return ""
    return f"angle({key}.weights[0], eigenvector({key}, 1))"


def first_weight(moment: Moment, key: str) -> Weight:
    """The first that exists. Zeros are passed over, since many of them never move."""
    learning = moment.program.learnings.get(key)
    if learning and learning.sparse:
        return Weight(key, 0, int(moment.read(f"{key}.sources")[0, 0]))
    held = moment.read(learned_name(moment, key))
    if place := 0 if held[0, 0] else int((held != 0).argmax()):
        return Weight(key, *divmod(place, held.shape[1]))
    return Weight(key, int(bool(learning and learning.triangular and learning.shape[0] > 1)), 0)


def chosen_weight(session: Session) -> Weight | None:
    moment, picked = session.frame.moment, session.picked
    if moment is None or not (keys := learners(moment)):
        return None
    if picked and picked.key in keys:
        rows, columns = shape_of(moment, picked.key)
        return Weight(picked.key, min(picked.row, rows - 1), min(picked.column, columns - 1))
    return first_weight(moment, min(keys, key=lambda key: key not in moment.program.learnings))


class Chooser(QWidget):
    """Rows and columns count from 1 here, as they do in the equations."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self.synapse = QComboBox()
        self.synapse.setAccessibleName("Synapse")
        self.synapse.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.row, self.column = QSpinBox(minimum=1), QSpinBox(minimum=1)
        for box, name in ((self.row, "Output i"), (self.column, "Input j")):
            box.setAccessibleName(name)
            box.setKeyboardTracking(False)
        self._row_label, self._column_label = label("output i", "muted"), label("", "muted")
        self.setToolTip("Choose a weight here, or click one in a Hinton diagram or a matrix.")
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(4)
        line.addWidget(self.synapse, 1)
        for widget in (self._row_label, self.row, self._column_label, self.column):
            line.addWidget(widget)
        self.synapse.activated.connect(self._choose_synapse)
        self.row.valueChanged.connect(self._choose_place)
        self.column.valueChanged.connect(self._choose_place)

    def show_weight(self, moment: Moment, weight: Weight) -> None:
        board = self._session.board
        if (shown := (moment.program, board.labels, weight)) == self._shown:
            return
        self._shown = shown
        self.synapse.clear()
        for key in learners(moment):
            self.synapse.addItem(board.label(key) + " biases" * has_biases(moment, key), key)
        self.synapse.setCurrentIndex(self.synapse.findData(weight.key))
        places = zip((self.row, self.column), shape_of(moment, weight.key), weight[1:], strict=True)
        for box, count, place in places:
            with QSignalBlocker(box):
                box.setMaximum(count)
                box.setValue(int(place) + 1)
            box.setEnabled(count > 1)
        biases = has_biases(moment, weight.key)
        self._column_label.setText("neuron i" if biases else "input j")
        for widget in (self._row_label, self.row):
            widget.setVisible(not biases)

    def _choose_synapse(self) -> None:
        moment, key = self._session.frame.moment, self.synapse.currentData()
        if moment and key in learners(moment):
            self._session.pick(first_weight(moment, key))

    def _choose_place(self) -> None:
        place = self.row.value() - 1, self.column.value() - 1
        self._session.pick(Weight(self.synapse.currentData(), *place))

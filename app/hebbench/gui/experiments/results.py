"""A study's picture, with a time slider under it if it has a swarm."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QToolButton, QVBoxLayout, QWidget

from .. import theme
from .curves import CurvesView
from .grids import GridStudy
from .heat_map import HeatMap
from .studies import CurveStudy, Study
from .sweeps import SweepCurves
from .view import StudyView

_MOST_CURVES = 4
_FRAME_MILLISECONDS = 30


def _view_of(study: Study) -> StudyView:
    if isinstance(study, GridStudy):
        return HeatMap(study) if study.figures.shape[1] > _MOST_CURVES else SweepCurves(study)
    assert isinstance(study, CurveStudy)
    return CurvesView(study)


class Player(QWidget):
    """Moves the swarm through time."""

    def __init__(self, view: CurvesView) -> None:
        super().__init__()
        self.button = QToolButton(autoRaise=True)
        self.button.setCheckable(True)
        self.button.setToolTip("Play the swarm")
        self.button.setAccessibleName("Play the swarm")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(view.time)
        self.slider.setValue(view.time)
        self.slider.setAccessibleName("The sample that the swarm shows")
        self._timer = QTimer(self, interval=_FRAME_MILLISECONDS)
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 0, 10, 0)
        row.addWidget(self.button)
        row.addWidget(self.slider, 1)
        self.slider.valueChanged.connect(view.show_time)
        self.slider.sliderPressed.connect(self._pause)
        self.button.toggled.connect(self._toggle)
        self._timer.timeout.connect(self._advance)
        theme.changed.connect(self._dress)
        self._dress()

    def _dress(self) -> None:
        self.button.setIcon(theme.icon("pause" if self.button.isChecked() else "play"))

    def _toggle(self, playing: bool) -> None:
        if playing and self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._timer.start() if playing else self._timer.stop()
        self._dress()

    def _pause(self) -> None:
        self.button.setChecked(False)

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum():
            self._pause()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pause()


class Results(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study, self.view = study, _view_of(study)
        self.player: Player | None = None
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(self.view, 1)
        if isinstance(self.view, CurvesView) and self.view.study.plane:
            self.player = Player(self.view)
            column.addWidget(self.player)

"""Which view draws which probe."""

from typing import Any

from PySide6.QtCore import QObject

from hebbench_components.probes import matrices, plots

from ..session import Session
from .bars import BarView
from .hinton import HintonView
from .images import ImageView
from .matrix import EditorView, MatrixView
from .readouts import ConfusionView, NumberView
from .scatter import ScatterView
from .scope import ScopeView
from .view import View

_VIEWS: dict[type, type[View[Any]]] = {
    plots.Scope: ScopeView,
    plots.ScatterPlot: ScatterView,
    plots.BarChart: BarView,
    matrices.MatrixEditor: EditorView,
    matrices.Hinton: HintonView,
    matrices.ImageViewer: ImageView,
    matrices.ConfusionMatrix: ConfusionView,
    matrices.NumberDisplay: NumberView,
}


def view_for(session: Session, key: str, parent: QObject) -> View[Any]:
    """A probe of no known kind, as from another package, is shown as a table of numbers."""
    kinds = type(session.board[key]).__mro__
    return next((_VIEWS[k] for k in kinds if k in _VIEWS), MatrixView)(session, key, parent)

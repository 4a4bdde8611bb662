"""Step sizes that the user has not chosen follow the scale of the user's data."""

from typing import NamedTuple

from hebbench.experiments.step_fitting import Fit, fit_for, rounded
from hebbench.model.board import Breadboard
from hebbench_components.core import Rows
from hebbench_components.sources.table import FileSource, Patterns
from hebbench_components.synapses.base import Adaptive, Synapse

_SECONDS = (2, 8)  # for the weights to settle: the least for the first row, the most for any
_FASTEST = 2e6


class Setting(NamedTuple):
    step_size: float
    pace: float  # at which its learning can be watched; 0 if any will do


def setting_for(board: Breadboard, key: str, fit: Fit) -> Setting:
    wired = board.analysis().sites[key].wired
    if board[key].needs_errors or wired & {"step_size", "desired"}:
        return Setting(fit.safe, 0.0)
    least, most = _SECONDS
    return Setting(fit.steady, rounded(min(fit.first / least, fit.last / most, _FASTEST)))


def announcement(board: Breadboard, key: str) -> str:
    step = board.get(f"{key}.step_size")
    return f"The step size of {board.label(key)} is now {step:g}, to suit your data."


class _Grounds(NamedTuple):
    rows: Rows
    in_order: bool
    outputs: int
    wired: frozenset[str]
    is_supervised: bool


def _grounds(board: Breadboard, key: str) -> _Grounds | None:
    """For a synapse that learns from the user's own table, straight or through plain Axons."""
    analysis, synapse = board.analysis(), board.components.get(key)
    site = analysis.sites.get(key)
    if not (isinstance(synapse, Synapse) and site and "output" in site.sizes):
        return None
    terms = synapse.active_rule(site).terms
    if "eta" not in terms or ("d" in terms and "y" not in terms):  # forced Hebb only stores
        return None
    for _ in analysis.sites:
        wires = analysis.incoming.get((key, "input"), ())
        if len(wires) != 1 or wires[0].source_port != "output":
            return None
        part = board[key := wires[0].source]
        if isinstance(part, FileSource | Patterns):
            rows = part.rows(analysis.sites[key])
            how = (part.order == "sequential", site.sizes["output"], site.wired - {"output"})
            return _Grounds(rows, *how, synapse.needs_errors) if rows else None
        if part.type_name != "Axon":
            return None
    return None


class Fitter:
    """It knows values rather than synapses, so that undoing a choice gives the step back to it."""

    def __init__(self) -> None:
        self._unchosen: dict[str, set[float]] = {}
        self._paces = {0.0}

    def adopt(self, board: Breadboard, key: str) -> None:
        """The step size that this synapse has is not the user's choice."""
        self._unchosen.setdefault(key, set()).add(board.get(f"{key}.step_size"))

    def fit(self, old: Breadboard, new: Breadboard, least_pace: float | None) -> str:
        """Complete an edit by changing `new`, and return what to tell the user.

        `least_pace` is None if the user has chosen the speed.
        """
        told, paces = [], []
        for key, part in new.components.copy().items():
            if not isinstance(part, Adaptive):
                continue
            before = old.components.get(key)
            if not isinstance(before, Adaptive):
                self._unchosen[key] = {Adaptive.step_size.default}
            elif before.step_size != part.step_size:
                self._unchosen.get(key, set()).discard(part.step_size)
            if part.step_size not in self._unchosen.get(key, ()):
                continue
            grounds = _grounds(new, key)
            if grounds is None or grounds == _grounds(old, key):
                continue
            if fit := fit_for(grounds.rows.inputs, grounds.outputs, in_order=grounds.in_order):
                setting = setting_for(new, key, fit)
                paces.append(setting.pace)
                if setting.step_size != part.step_size:
                    new.set(f"{key}.step_size", setting.step_size)
                    self.adopt(new, key)
                    told.append(announcement(new, key))
        if any(paces) and least_pace and new.pace in self._paces:
            new.pace = max(paces) if max(paces) > least_pace else 0.0
            self._paces.add(new.pace)
        return " ".join(told[:3])

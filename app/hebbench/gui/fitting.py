"""Step sizes that the user has not chosen follow the scale of the user's data."""

from typing import NamedTuple

from msgspec.structs import replace

from hebbench.experiments.step_fitting import Fit, fit_for, rounded
from hebbench.model.board import Breadboard
from hebbench_components.core import BoardError, Rows
from hebbench_components.sources.table import FileSource, Patterns
from hebbench_components.synapses.base import Adaptive, Synapse

from .pca_plan import STEP, doubts, follow_plan, is_pca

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


def _feed(board: Breadboard) -> object:
    """All that a fit can rest on, without the work of preparing the data."""
    parts = [part for part in board.components.values() if not isinstance(part, Adaptive)]
    return parts, board.wires, board.data_files


def _differences(one: Breadboard, other: Breadboard) -> list[str]:
    changed = (key for key, part in one.components.items() if part is not other[key])
    return [f"{key}.{name}" for key in changed for name in one[key].changed_from(other[key])]


def _displace(board: Breadboard, authored: Breadboard, targets: list[str]) -> None:
    """Note what Restore must bring back: these settings, the pause and the pace."""
    displaced = {t: value for t, value in board.trying.set.items() if t not in targets}
    displaced |= {t: authored.get(t) for t in targets if authored.get(t) != board.get(t)}
    board.trying = replace(
        board.trying,
        set=displaced,
        pause_at=None if authored.pause_at == board.pause_at else authored.pause_at,
        pace=None if authored.pace == board.pace else authored.pace,
    )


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

        `least_pace` is None if the user has chosen the speed. While something is only being tried,
        the settings that Restore or a variant starts from keep a fit of their own.
        """
        if not (new.trying.set or new.trying.variant):
            return self._refit(old, new, least_pace)
        try:
            was, authored = old.in_variant(""), new.in_variant("")
        except BoardError:  # what was displaced no longer suits the board, as Restore will say
            return self._refit(old, new, least_pace)
        given, unfitted = new.copy(), authored.copy()
        if _feed(was) != _feed(authored):
            self._refit(was, authored, least_pace)
        told = self._refit(old, new, least_pace)
        if new != given or authored != unfitted:
            _displace(new, authored, _differences(given, new) + _differences(unfitted, authored))
        return told

    def _replan(self, old: Breadboard, new: Breadboard) -> list[str]:
        step, pause = new.get(STEP), new.pause_at
        follow_plan(old, new)
        told = [f"The run now takes {new.pause_at:,} samples."] if new.pause_at != pause else []
        if new.get(STEP) != step:
            self.adopt(new, "sanger")
            told.insert(0, announcement(new, "sanger"))
        if doubts(new) - doubts(old):
            told.append("Not every component may be found: the claims say why.")
        return told

    def _refit(self, old: Breadboard, new: Breadboard, least_pace: float | None) -> str:
        is_planned = is_pca(old) and is_pca(new)
        told, paces = [], []
        for key, part in new.components.copy().items():
            if not isinstance(part, Adaptive):
                continue
            before = old.components.get(key)
            if not isinstance(before, Adaptive):
                self._unchosen[key] = {Adaptive.step_size.default}
            elif before.step_size != part.step_size:
                self._unchosen.get(key, set()).discard(part.step_size)
            if is_planned and key == "sanger":
                told += self._replan(old, new)
                continue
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

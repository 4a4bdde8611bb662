"""Why a weight moved: the update of the sample just played, term by term.

    update = worked_row(simulation, "oja")
    update.before + sum(term.values for term in update.terms)   # is update.after

The terms come from the rule's own formula and from the stages that follow it. `before` and
`after` come from the engine. Where there is no update to show, BoardError says why.
"""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hebbench.engine.moment import Moment
from hebbench.engine.simulation import Simulation
from hebbench_components.core import BoardError, Floats, Ref
from hebbench_components.core.learning import Learning
from hebbench_components.core.rules import TERMS
from hebbench_components.core.typeset import latex, name_latex, number_latex

from .averaged import learning_of
from .formulas import Product, additive_terms, evaluator, names_in, number_text, plain, replaced

_BY_ROW = frozenset({"y", "d", "delta", "y_mean", "y2_mean"})
_LASTING = frozenset({"x_mean", "y_mean", "y2_mean"})  # they move on after the rule has used them
_OWN_SHARE = ast.parse("y * w", mode="eval").body
_BIAS_RULE = ast.parse("eta * delta", mode="eval").body
_LETTERS = {
    "eta": "η",
    "delta": "δ",
    "x_hat": "Σyw",
    "x_hat_upto": "Σyw",
    "x_mean": "⟨x⟩",
    "y_mean": "⟨y⟩",
    "y2_mean": "⟨y²⟩",
}


class Term(NamedTuple):
    """One part of the change of a row of weights."""

    text: str  # short, such as "−η y² w"
    latex: str
    words: str  # what it does
    values: Floats  # for each input
    numbers: Callable[[int], str]  # the sum that gives the value for that input, as plain text


@dataclass(frozen=True, eq=False)
class WorkedRow:
    """The update that led to `sample`, for the weights into one output."""

    key: str
    row: int
    sample: int
    equation: str  # LaTeX
    before: Floats
    after: Floats  # as learning left it, before any edit at this sample
    replaced: bool  # an edit or a phase then set other weights
    connected: Floats  # 1 where a weight exists
    terms: tuple[Term, ...]
    formula: ast.expr
    quantities: Mapping[str, Floats]  # what each name in the formula was, for each input

    @property
    def x(self) -> Floats:
        return self.quantities["x"]

    def rule_change(self, column: int) -> float:
        """What the formula alone asks of this weight."""
        with np.errstate(all="ignore"):
            return float(evaluator(self.formula)(_at(self.quantities, column))) + 0.0  # never -0

    def with_numbers(self, column: int) -> str:
        """The formula with this sample's numbers, in LaTeX."""
        numbers = _at(self.quantities, column)
        return latex(self.formula, lambda name: number_latex(numbers[name] + 0.0), " \\cdot ")

    def with_plain_numbers(self, column: int) -> str:
        return _with_numbers(self.formula, self.quantities, column)


def owner_of(moment: Moment, key: str) -> str:
    """The synapse whose weights these are: `key` itself, unless it is tied to another."""
    wires = moment.program.analysis.incoming.get((key, "weights"))
    return wires[0].source if wires else key


def learned_name(moment: Moment, key: str) -> str:
    """What this component learns: "key.weights", or an axon's "key.biases"."""
    return f"{key}.biases" if Ref(key, "biases") in moment.program.states else f"{key}.weights"


def equation_of(moment: Moment, key: str) -> str:
    """How this component learns, in LaTeX."""
    if learned_name(moment, key).endswith(".biases"):
        return "\\Delta b_i = \\eta \\, \\delta_i"
    site = moment.program.analysis.sites[key]
    equation = moment.board[key].typeset(site)
    for rebuilt in ("x_hat", "x_hat_upto") if site.sizes["output"] == 1 else ():
        equation = equation.replace(TERMS[rebuilt].latex, "y_i \\, w_{ij}")
    return equation


def worked_weight(simulation: Simulation, key: str, row: int, column: int) -> tuple[WorkedRow, int]:
    """The row that holds this weight, and its place in it. A tied weight is its owner's."""
    owner = owner_of(simulation.now, key)
    if owner != key:
        row, column = column, row
    update = worked_row(simulation, owner, row)
    if not 0 <= column < len(update.before):
        raise BoardError(f"{owner} has no input {column + 1}.")
    return update, column


def worked_row(simulation: Simulation, key: str, row: int = 0) -> WorkedRow:
    if (owner := owner_of(simulation.now, key)) != key:
        raise BoardError(f"{key} is tied to {owner}, whose update includes its share.")
    if not simulation.sample:
        learning_of(simulation.now, key)
        raise BoardError("Nothing has been learned at sample 0. Step once to see an update.")
    before, played = simulation.timeline.before_changes(simulation.sample)
    learning, name = learning_of(before, key), learned_name(before, key)
    weights = before.read(name)
    if not 0 <= row < len(weights):
        raise BoardError(f"{key} has no output {row + 1}.")
    connected = _connected(before, key, learning, row, weights.shape[1])
    formula = learning.rule.tree
    if name.endswith(".biases"):
        formula = _BIAS_RULE
    elif len(weights) == 1 or row == 0:
        lone = {"x_hat_upto", "x_hat"} if len(weights) == 1 else {"x_hat_upto"}
        formula = replaced(formula, dict.fromkeys(lone, _OWN_SHARE))
    with np.errstate(all="ignore"):
        quantities = _quantities(learning, before, played, weights, row)
        if formula is _BIAS_RULE:  # stored as one row, for which x and delta change places
            quantities["x"], quantities["delta"] = quantities["delta"], quantities["x"]
        terms = [
            _rule_term(product, learning, quantities, connected)
            for product in additive_terms(formula)
        ]
        terms += _tied_terms(before, played, key, weights, row)
        terms += _stages(before, key, learning, row, connected, weights[row], [*terms])
    after = played.read(name)[row].copy()
    return WorkedRow(
        key,
        row,
        simulation.sample,
        equation_of(before, key),
        weights[row].copy(),
        after,
        not np.array_equal(after, simulation.now.read(name)[row]),
        connected,
        tuple(terms),
        formula,
        quantities,
    )


def _connected(moment: Moment, key: str, learning: Learning, row: int, inputs: int) -> Floats:
    columns = np.arange(inputs)
    if learning.sparse:
        return np.isin(columns, moment.read(f"{key}.sources")[row]).astype(float)
    return (columns < (row if learning.triangular else inputs)).astype(float)


def _quantities(
    learning: Learning, before: Moment, played: Moment, weights: Floats, row: int
) -> dict[str, Floats]:
    def signal(term: str) -> Floats:
        return (before if term in _LASTING else played).read(str(learning.terms[term]))

    found: dict[str, Any] = {**learning.constants, "w": weights[row].copy()}
    for term in sorted(learning.rule.terms - {"w"} | {"x"}):
        if term in ("x_hat", "x_hat_upto"):
            rows = slice(None if term == "x_hat" else row + 1)
            found[term], found["y"] = signal("y")[rows] @ weights[rows], signal("y")[row]
        else:
            found[term] = signal(term)[row] if term in _BY_ROW else signal(term).copy()
    return {name: np.broadcast_to(value, weights.shape[1:]) for name, value in found.items()}


def _at(quantities: Mapping[str, Floats], column: int) -> dict[str, Any]:
    return {name: values[column] for name, values in quantities.items()}


def _with_numbers(tree: ast.expr, quantities: Mapping[str, Floats], column: int) -> str:
    return plain(tree, lambda name: number_text(quantities[name][column]), " · ")


def _rule_term(
    product: Product, learning: Learning, quantities: Mapping[str, Floats], connected: Floats
) -> Term:
    tree = product.tree()
    letters = _LETTERS | ({"x": "yⱼ"} if learning.triangular else {})
    symbols = {name: term.latex for name, term in TERMS.items()}
    symbols |= {"x": "y_j"} if learning.triangular else {}
    direction = product.sign * (np.sign(quantities["eta"][0]) if "eta" in names_in(tree) else 1)
    return Term(
        plain(tree, lambda name: letters.get(name, name)),
        latex(tree, lambda name: symbols.get(name) or name_latex(name)),
        _words(product, forwards=direction >= 0),
        np.where(connected, evaluator(tree)(quantities), 0.0),
        lambda column: _with_numbers(tree, quantities, column),
    )


def _words(product: Product, forwards: bool) -> str:
    """What a familiar term is known for."""
    if product.divisors or not all(isinstance(f, ast.Name | ast.Constant) for f in product.factors):
        return "from the formula"
    names = sorted(f.id for f in product.factors if isinstance(f, ast.Name) and f.id in TERMS)
    match [name for name in names if name != "eta"]:
        case ["x", "y"]:
            return "Hebb's push along x" if forwards else "anti-Hebb, against x"
        case ["d", "x"]:
            return "target times input"
        case ["delta", "x"]:
            return "error times input"
        case ["delta"]:
            return "the error"
        case ["w", *rest] if set(rest) <= {"y"}:
            return "growth along w" if forwards else "pull back along w"
        case ["x_hat" | "x_hat_upto", "y"] if not forwards:
            return "less what is rebuilt"
    return "from the formula"


def _tied_terms(
    before: Moment, played: Moment, key: str, weights: Floats, row: int
) -> Iterator[Term]:
    for other, learning in before.program.learnings.items():
        if other != key and owner_of(before, other) == key:
            quantities = _quantities(learning, before, played, weights, row)
            (product,) = additive_terms(learning.rule.tree)
            term = _rule_term(product, learning, quantities, np.ones(weights.shape[1]))
            yield term._replace(
                text=f"tied: {other}",
                latex="\\eta' \\, x'_i \\, \\delta'_j",
                words=f"from the tied {before.board.label(other)}",
            )


def _stages(
    before: Moment,
    key: str,
    learning: Learning,
    row: int,
    connected: Floats,
    weights: Floats,
    asked: list[Term],
) -> Iterator[Term]:
    """What batch, momentum, normalising and clipping each add to the change that was asked for."""

    def lasting(name: str) -> Floats:
        stored = before.program.states[Ref(key, name)].view(before.values)[row]
        if not learning.sparse:
            return np.array(stored)
        spread = np.zeros_like(weights)
        spread[connected > 0] = stored
        return spread

    move: Floats = np.sum([term.values for term in asked], axis=0)
    if learning.staged:
        count = int(before.read(f"{key}.gathered")[0]) + 1
        if count < learning.batch:
            words = f"held back: {count:,} of a batch of {learning.batch:,}"
            yield Term("batch", "\\text{batch}", words, -move, lambda column: "")
            move = np.zeros_like(move)
        else:
            if count > 1:
                yield (term := _batch(lasting("change"), move, count))
                move = move + term.values
            if learning.momentum:
                yield (term := _momentum(learning.momentum, lasting("velocity")))
                move = move + term.values
    moved = weights + move
    if learning.normalise:
        yield (term := _normalising(moved))
        moved = moved + term.values
    if learning.limit:
        yield _clipping(moved, learning.limit)


def _batch(earlier: Floats, own: Floats, count: int) -> Term:
    values = (earlier + own) / count - own
    numbers = _sum_of(f"(earlier + own) / {count} - own", earlier=earlier, own=own)
    return Term("batch", "\\text{batch}", f"to the mean of {count:,} samples", values, numbers)


def _momentum(share: float, last: Floats) -> Term:
    numbers = _sum_of("mu * last", mu=np.full_like(last, share), last=last)
    return Term("momentum", "\\mu \\, v_{ij}", "momentum", share * last, numbers)


def _normalising(moved: Floats) -> Term:
    length = np.full_like(moved, np.linalg.norm(moved) or 1.0)
    numbers = _sum_of("w / length - w", w=moved, length=length)
    values = moved / length - moved
    return Term("normalise", "\\text{normalise}", "row back to length 1", values, numbers)


def _clipping(moved: Floats, limit: float) -> Term:
    clipped = moved.clip(-limit, limit)
    numbers = _sum_of("clipped - w", clipped=clipped, w=moved)
    return Term("clip", "\\text{clip}", f"kept within ±{limit:g}", clipped - moved, numbers)


def _sum_of(formula: str, **quantities: Floats) -> Callable[[int], str]:
    return lambda column: _with_numbers(ast.parse(formula, mode="eval").body, quantities, column)

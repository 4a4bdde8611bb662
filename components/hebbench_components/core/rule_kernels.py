"""Write a rule's kernel from its formula."""

import ast
import functools
import operator
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from . import lane_functions
from .kernels import LaneKernel
from .lanes import WIDTHS, Code, Index, Lanes, Memory, Total
from .matrix_kernels import HEIGHTS, add_rows, clear, is_large, multiply_rows, row_blocks
from .rules import Rule

REBUILT = frozenset({"x_hat", "x_hat_upto"})
_BY_ROW = ("y", "d", "delta", "y_mean", "y2_mean")
_BY_COLUMN = ("x", "x_hat", "x_hat_upto", "x_mean")
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_LONG_FORMULA = 12  # operations; a longer one gains little from being written out for four rows


class Timing(Enum):
    """When a sample's change reaches the weights."""

    AFTERWARDS = auto()  # in a pass of its own
    WITH_OUTPUT = auto()  # as soon as each row's output `y` is known
    WITH_NEXT_OUTPUT = auto()  # if `due`, in the pass that takes the next `input` to `output`
    IF_DUE = auto()  # when no next sample follows


def _evaluate(code: Code, node: ast.expr, values: Mapping[str, Lanes]) -> Lanes:
    def inner(part: ast.expr) -> Lanes:
        return _evaluate(code, part, values)

    match node:
        case ast.Constant(value=int() | float() as number):
            return code.spread(float(number))
        case ast.Name():
            return values[node.id]
        case ast.UnaryOp():
            return -inner(node.operand) if isinstance(node.op, ast.USub) else inner(node.operand)
        case ast.BinOp(op=ast.Pow(), right=ast.Constant(value=int() | float() as power)) if (
            power in (2, 3, 4)
        ):
            return functools.reduce(operator.mul, [inner(node.left)] * int(power))
        case ast.BinOp(op=ast.Pow()):
            return code.call("pow", inner(node.left), inner(node.right))
        case ast.BinOp():
            result: Lanes = _OPERATORS[type(node.op)](inner(node.left), inner(node.right))
            return result
        case ast.Call(func=ast.Name(id=function)):
            return lane_functions.apply(function, *map(inner, node.args))
    raise TypeError(f"not part of a rule: {ast.dump(node)}")


@dataclass(frozen=True)
class _Writer:
    rule: Rule
    timing: Timing
    sparse: bool
    triangular: bool

    def __call__(self, code: Code, **given: Any) -> None:
        w, terms = given["w"], self.rule.terms
        with_output = self.timing == Timing.WITH_OUTPUT
        for name in sorted(terms & REBUILT):
            clear(given[name], given[name].shape[0])
        backwards = 0 if "x_hat_upto" in terms else given["n"] & is_large(w)
        if "x_hat" in terms:
            for rows in row_blocks(w):
                if with_output:
                    multiply_rows(w, rows, given["x"], given["y"])
                add_rows(w, rows, given["y"], given["x_hat"])
            with_output, backwards = False, 0 if "x_hat_upto" in terms else is_large(w)

        if self.timing in (Timing.AFTERWARDS, Timing.WITH_OUTPUT):
            for rows in row_blocks(w, backwards, self._heights()):
                if with_output:
                    multiply_rows(w, rows, given["x"], given["y"])
                self._update(code, rows, given)
            return
        due = given["due"][0]
        given["due"][0] = 0.0
        with code.when(0.0, due):
            for rows in row_blocks(w, backwards, self._heights()):
                self._update(code, rows, given)
        if self.timing == Timing.WITH_NEXT_OUTPUT:
            with code.when(due, 1.0):
                for rows in row_blocks(w, backwards):
                    multiply_rows(w, rows, given["input"], given["output"])

    def _heights(self) -> tuple[int, ...]:
        nodes = list(ast.walk(self.rule.tree))
        long = sum(isinstance(node, ast.BinOp) for node in nodes) > _LONG_FORMULA
        calls = any(isinstance(node, ast.Call) for node in nodes)
        return (1,) if self.sparse or self.triangular or long or calls else HEIGHTS

    def _update(self, code: Code, rows: list[Index], given: Mapping[str, Any]) -> None:
        """Change these rows of the weights, or add their change to the matrix `change`."""
        w: Memory = given["w"]
        values = {name: given[f"constant{k}"] for k, name in enumerate(self.rule.constants)}
        if "eta" in given:
            values["eta"] = given["eta"][0]
        by_row = [{name: given[name][i] for name in _BY_ROW if name in given} for i in rows]
        totals = [Total(code) for _ in rows] if "output" in given else []
        columns = rows[0] if self.triangular else w.shape[1]
        for c in code.spans(columns, (1,) if self.sparse else WIDTHS):
            j = given["sources"].index((rows[0], c)) if self.sparse else c
            values |= {name: given[name][j] for name in _BY_COLUMN if name in given}
            next_input = given["input"][c] if totals else None
            weights = [w[i, c] for i in rows]
            for k, i in enumerate(rows):
                values |= {"w": weights[k], **by_row[k]}
                if "x_hat_upto" in given:
                    values["x_hat_upto"] += values["y"] * values["w"]
                change = _evaluate(code, self.rule.tree, values)
                if "change" in given:
                    given["change"][i, c] += change
                else:
                    w[i, c] = changed = values["w"] + change
                    if next_input:
                        totals[k].add(changed * next_input)
            if "x_hat_upto" in given:
                given["x_hat_upto"][j] = values["x_hat_upto"]
        for i, total in zip(rows, totals, strict=False):
            given["output"][i] = total.value()


@functools.lru_cache(maxsize=256)
def rule_kernel(
    rule: Rule,
    timing: Timing = Timing.AFTERWARDS,
    *,
    into_change: bool = False,
    sparse: bool = False,
    triangular: bool = False,
) -> LaneKernel:
    """The update of every weight that exists.

    It adds to the weights, or with `into_change` to a matrix that later stages apply.
    """
    if (sparse or triangular) and "x_hat" in rule.terms:
        raise ValueError("x_hat needs a matrix in which every weight exists")
    needs = {
        Timing.AFTERWARDS: (),
        Timing.WITH_OUTPUT: ("x", "y"),
        Timing.WITH_NEXT_OUTPUT: ("due", "input", "output"),
        Timing.IF_DUE: ("due",),
    }
    parameters = (
        *sorted({"w", "n", *rule.terms, *needs[timing], *(["y"] if rule.terms & REBUILT else [])}),
        *(["change"] if into_change else []),
        *(["sources"] if sparse else []),
        *(f"constant{index}" for index in range(len(rule.constants))),
    )
    return LaneKernel(_Writer(rule, timing, sparse, triangular), parameters)

"""A rule's formula outside the engine: its value in numpy, its degree, its terms, and its text."""

import ast
import functools
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from hebbench_components.core.functions import SCALAR_FUNCTIONS

Evaluator = Callable[[Mapping[str, Any]], Any]

# The terms that change from sample to sample. With the weights held, each is linear in (x, d).
SIGNALS = frozenset({"x", "y", "d", "delta", "x_hat", "x_hat_upto"})
MOST_TERMS = 8
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


@functools.lru_cache(maxsize=512)
def evaluator(node: ast.expr) -> Evaluator:
    """A function from the names' values (numpy arrays or numpy numbers) to the node's value."""
    match node:
        case ast.Name(id=name):
            return operator.itemgetter(name)
        case ast.Constant(value=int() | float() as number):
            # A numpy number, so that 1 / 0 is infinite, as it is in the engine.
            constant = SCALAR_FUNCTIONS["abs"](float(number))
            return lambda values: constant
        case ast.BinOp():
            combine = _OPERATORS[type(node.op)]
            left, right = evaluator(node.left), evaluator(node.right)
            return lambda values: combine(left(values), right(values))
        case ast.UnaryOp():
            function, parts = _OPERATORS[type(node.op)], [evaluator(node.operand)]
        case ast.Call(func=ast.Name(id=name)):
            function, parts = SCALAR_FUNCTIONS[name], [*map(evaluator, node.args)]
        case _:
            raise TypeError(f"not part of a rule: {ast.dump(node)}")
    return lambda values: function(*(part(values) for part in parts))


def degree(node: ast.expr) -> float:
    """The formula's degree as a polynomial in the signals; infinite if it is no polynomial."""
    match node:
        case ast.Name():
            return float(node.id in SIGNALS)
        case ast.UnaryOp():
            return degree(node.operand)
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            return max(degree(node.left), degree(node.right))
        case ast.BinOp(op=ast.Mult()):
            return degree(node.left) + degree(node.right)
        case ast.BinOp(op=ast.Div()) if not degree(node.right):
            return degree(node.left)
        case ast.BinOp(op=ast.Pow(), right=ast.Constant(value=int(power))) if 1 <= power <= 4:
            return degree(node.left) * power
    return math.inf if names_in(node) & SIGNALS else 0.0


def names_in(node: ast.expr) -> set[str]:
    found = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    return found - SCALAR_FUNCTIONS.keys()


class Product(NamedTuple):
    """One additive term: `sign` times the product of `factors`, over that of `divisors`."""

    sign: int
    factors: tuple[ast.expr, ...]
    divisors: tuple[ast.expr, ...] = ()

    def tree(self) -> ast.expr:
        """The term as a formula. A name that is repeated becomes a power."""
        top = _multiplied(self.factors, self.sign)
        return ast.BinOp(top, ast.Div(), _multiplied(self.divisors)) if self.divisors else top


def _multiplied(factors: tuple[ast.expr, ...], sign: int = 1) -> ast.expr:
    alike: dict[str, list[ast.expr]] = {}
    for factor in factors:
        alike.setdefault(ast.dump(factor), []).append(factor)
    powers = [
        ast.BinOp(group[0], ast.Pow(), ast.Constant(len(group))) if group[1:] else group[0]
        for group in alike.values()
    ]
    if sign < 0:
        powers[0] = ast.UnaryOp(ast.USub(), powers[0])
    return functools.reduce(lambda left, right: ast.BinOp(left, ast.Mult(), right), powers)


def additive_terms(node: ast.expr) -> list[Product]:
    """The formula with products distributed over sums: `eta*y*(x - y*w)` has two terms.

    A part that would spread into more than MOST_TERMS stays whole.
    """
    terms = [Product(1, (node,))]
    match node:
        case ast.UnaryOp():
            terms = _signed(node.op, additive_terms(node.operand))
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            terms = additive_terms(node.left) + _signed(node.op, additive_terms(node.right))
        case ast.BinOp(op=ast.Mult()):
            rights = additive_terms(node.right)
            terms = [
                Product(a.sign * b.sign, a.factors + b.factors, a.divisors + b.divisors)
                for a in additive_terms(node.left)
                for b in rights
            ]
        case ast.BinOp(op=ast.Div()):
            tops = additive_terms(node.left)
            terms = [top._replace(divisors=(*top.divisors, node.right)) for top in tops]
    return terms if len(terms) <= MOST_TERMS else [Product(1, (node,))]


def _signed(sign: ast.AST, terms: list[Product]) -> list[Product]:
    minus = isinstance(sign, ast.Sub | ast.USub)
    return [term._replace(sign=-term.sign) for term in terms] if minus else terms


def replaced(node: ast.expr, parts: Mapping[str, ast.expr]) -> ast.expr:
    """A copy of the formula with these names written out."""
    match node:
        case ast.Name():
            return parts.get(node.id, node)
        case ast.UnaryOp():
            return ast.UnaryOp(node.op, replaced(node.operand, parts))
        case ast.BinOp():
            return ast.BinOp(replaced(node.left, parts), node.op, replaced(node.right, parts))
        case ast.Call():
            return ast.Call(node.func, [replaced(part, parts) for part in node.args], [])
    return node


def number_text(number: float, digits: int = 4) -> str:
    """With a true minus sign, and none on a zero."""
    return re.sub(r"e\+?(-?)0?", r"e\1", f"{number + 0.0:.{digits}g}").replace("-", "−")


def plain(node: ast.expr, symbol: Callable[[str], str], times: str = " ") -> str:
    """The formula as one line of text, where `symbol` writes each name as a letter or a number."""

    def written(found: re.Match[str]) -> str:
        text = symbol(found[0])
        if found.string.startswith(("^", " **"), found.end()):
            unclear = re.match(r"−|[\d.]+e", text) is not None
        else:
            unclear = text.startswith("−") and not found.string[: found.start()].endswith("(")
        return f"({text})" if unclear else text

    text = re.sub(r" \*\* ([23])(?![\d.])", lambda found: "^" + found[1] + "^", ast.unparse(node))
    text = re.sub(r"(?<![\w.])[^\W\d]\w*\b(?!\()", written, text)
    for old, new in (("^2^", "²"), ("^3^", "³"), (" ** ", "^"), (" * ", times), ("-", "−")):
        text = text.replace(old, new)
    return text

"""A learning rule is one formula for the change of weight (i, j).

Its kernel, its typeset equation and its worked example all come from that formula.
"""

import ast
import functools
import unicodedata
from typing import NamedTuple

from .errors import suggest
from .functions import SCALAR_FUNCTIONS
from .syntax import ARITHMETIC, Syntax
from .typeset import latex, name_latex


class Term(NamedTuple):
    latex: str
    help: str


TERMS = {
    "eta": Term("\\eta", "the step size"),
    "w": Term("w_{ij}", "the weight"),
    "x": Term("x_j", "the input"),
    "y": Term("y_i", "the output"),
    "d": Term("d_i", "the desired output, from the port `desired`"),
    "delta": Term("\\delta_i", "the error that a criterion sends back"),
    "x_hat": Term("\\sum_k y_k w_{kj}", "the input as all outputs rebuild it"),
    "x_hat_upto": Term("\\sum_{k \\le i} y_k w_{kj}", "the input as outputs 1 to i rebuild it"),
    "x_mean": Term("\\bar{x}_j", "the running average of the input"),
    "y_mean": Term("\\bar{y}_i", "the running average of the output"),
    "y2_mean": Term("\\overline{y^2}_i", "the running average of the output's square"),
}
_SYMBOLS = {"η": "eta", "δ": "delta"}


class Rule(Syntax):
    """A checked formula: arithmetic over the terms, the named constants and plain functions."""

    def __init__(self, formula: str, constants: tuple[str, ...] = ()) -> None:
        super().__init__(formula)
        self.constants = constants
        # The parser changes some letters, such as a keyboard's µ into the Greek one.
        self._spellings = {unicodedata.normalize("NFKC", c): c for c in constants} | _SYMBOLS
        used: set[str] = set()
        self._check_terms(self.tree, used)
        self.terms = frozenset(used & TERMS.keys())

    def _check_terms(self, node: ast.expr, used: set[str]) -> None:
        match node:
            case ast.Constant():
                return
            case ast.Name():
                node.id = self._spellings.get(node.id, node.id)
                known = [*TERMS, *self.constants]
                if node.id not in known:
                    cause = f"'{node.id}' is not a term or a constant. {suggest(node.id, known)}"
                    self.refuse(node, cause, unknown_name=node.id)
                used.add(node.id)
                return
            case ast.BinOp() if isinstance(node.op, ARITHMETIC):
                parts = [node.left, node.right]
            case ast.UnaryOp() if isinstance(node.op, ARITHMETIC):
                parts = [node.operand]
            case ast.Call(func=ast.Name(id=name)):
                if name in TERMS or name in self.constants:
                    self.refuse(node, f"a * is missing after '{name}'")
                if name not in SCALAR_FUNCTIONS:
                    known_functions = suggest(name, SCALAR_FUNCTIONS)
                    self.refuse(node, f"a rule has no function '{name}'. {known_functions}")
                if len(node.args) != SCALAR_FUNCTIONS[name].nin:
                    self.refuse(node, f"{name} takes {SCALAR_FUNCTIONS[name].nin} in its brackets")
                parts = node.args
            case _:
                self.refuse(node, f"'{self.excerpt(node)}' is not arithmetic on a rule's terms")
        for part in parts:
            self._check_terms(part, used)

    def typeset(self, **symbols: str) -> str:
        """The equation in LaTeX. `symbols` replaces the usual letters of terms."""
        letters = {name: term.latex for name, term in TERMS.items()} | symbols
        right = latex(self.tree, lambda name: letters.get(name) or name_latex(name))
        return f"\\Delta {letters['w']} = {right}"


@functools.lru_cache(maxsize=256)
def parse_rule(formula: str, constants: tuple[str, ...] = ()) -> Rule:
    return Rule(formula, constants)

"""Parsing for the one expression language: Python's arithmetic syntax, and nothing more.

Text is parsed to a tree and checked node by node. It is never evaluated by Python.
"""

import ast
import keyword
import math
import re
import warnings
from typing import NoReturn

from .errors import BoardError
from .limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH

ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.USub, ast.UAdd)
_OPERATORS = (
    *ARITHMETIC,
    *(ast.MatMult, ast.Mod, ast.FloorDiv, ast.And, ast.Or, ast.Not),
    *(ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
)
_NODES = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Slice, ast.Tuple),
    *(ast.List, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare),
)
_RESERVED = frozenset(keyword.kwlist) - {"and", "or", "not", "True", "False"}  # such as lambda
# Signs that arrive when a formula is pasted from slides, and line breaks from a file.
_PLAIN = str.maketrans("−–·×\n\r\t", "--**   ")


class ExpressionError(BoardError):
    """A fault at a place in an expression. `position` counts characters from 1."""

    def __init__(self, cause: str, position: int, unknown_name: str = "") -> None:
        super().__init__(cause, position, unknown_name)
        self.cause, self.position, self.unknown_name = cause, position, unknown_name

    def __str__(self) -> str:
        return f"at position {self.position}: {self.cause}"


class Syntax:
    """A checked tree, with the text to point into when something is wrong."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_EXPRESSION_LENGTH:
            limit = MAX_EXPRESSION_LENGTH
            raise ExpressionError(f"an expression has at most {limit:,} characters", limit)
        self.text = text
        plain = text.translate(_PLAIN)
        self._indent = len(plain) - len(plain.lstrip())
        self._source = plain.strip()
        if not self._source:
            raise ExpressionError("the expression is empty", 1)
        if "#" in plain:
            raise ExpressionError("'#' is not part of an expression", plain.index("#") + 1)
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(self._source, mode="eval").body
        except SyntaxError as error:
            for word in re.finditer(r"\w+", plain):
                if word[0] in _RESERVED:
                    cause = f"'{word[0]}' is a reserved word. Choose another name"
                    raise ExpressionError(cause, word.start() + 1) from None
            position = self._indent + (error.offset or len(self._source))
            raise ExpressionError(_explain(error), position) from None
        except (RecursionError, MemoryError, ValueError):
            raise ExpressionError("this cannot be read as arithmetic", 1) from None
        self._check(self.tree, 1)

    def refuse(self, node: ast.expr, cause: str, unknown_name: str = "") -> NoReturn:
        before = self._source.encode()[: node.col_offset].decode()
        raise ExpressionError(cause, self._indent + len(before) + 1, unknown_name) from None

    def excerpt(self, node: ast.expr) -> str:
        return (ast.get_source_segment(self._source, node) or "")[:60]

    def part(self, node: ast.expr) -> str:
        """The node's text, indented so that a fault in it keeps its position in the whole."""
        before = self._source.encode()[: node.col_offset].decode()
        return " " * (self._indent + len(before)) + str(ast.get_source_segment(self._source, node))

    def _check(self, node: ast.expr, depth: int) -> None:
        if depth > MAX_EXPRESSION_DEPTH:
            self.refuse(node, f"an expression nests at most {MAX_EXPRESSION_DEPTH} deep")
        if not isinstance(node, _NODES):
            self.refuse(node, f"'{self.excerpt(node)}' is not arithmetic")
        if isinstance(node, ast.Constant):
            if not isinstance(node.value, int | float):
                self.refuse(node, f"{self.excerpt(node)} is not a number")
            if abs(node.value) > 1.79e308 or not math.isfinite(node.value):
                self.refuse(node, "this number is too large")
        if isinstance(node, ast.Call) and not isinstance(node.func, ast.Name):
            self.refuse(node, "only a listed function can be called. Is a * missing?")
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self._check(child, depth + 1)
            elif isinstance(child, ast.BitXor):
                # ^ binds loosely, so its node may start far from it.
                position = self.text.index("^") + 1
                raise ExpressionError("write a power as ** rather than ^", position)
            elif not isinstance(child, (*_OPERATORS, ast.Load)):
                self.refuse(node, f"'{self.excerpt(node)}' is not arithmetic")
        try:
            _number(node)
        except OverflowError:
            self.refuse(node, "this number is too large")


def _number(node: ast.expr) -> float | None:
    """The value of a number, or of a tower of powers such as 9**9**9."""
    match node:
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.BinOp(op=ast.Pow()):
            base, exponent = _number(node.left), _number(node.right)
            return math.pow(base, exponent) if base and exponent is not None else None
    return None


def _explain(error: SyntaxError) -> str:
    if "too many nested" in error.msg:
        return f"an expression nests at most {MAX_EXPRESSION_DEPTH} deep"
    if error.msg.startswith("invalid syntax") or "literal" in error.msg:
        return "something is missing or extra here. Write * for a product and == to compare"
    return error.msg

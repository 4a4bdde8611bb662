"""Expressions over a run's state: breakpoints, watches, measures and claims.

An expression is a function of one sample's state, but it is evaluated by numpy for a whole
block of samples at once (see `functions`), so no Python runs per sample.
"""

import ast
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from .errors import BoardError, suggest
from .functions import (
    FUNCTIONS,
    TooManySamples,
    Value,
    aligned,
    elementwise,
    product,
    require_room,
    transposed,
)
from .parameters import Floats
from .syntax import ExpressionError, Syntax


class Spectrum(NamedTuple):
    """R = E[x xᵀ] of a signal, its eigenvalues (largest first) and its eigenvectors (as rows)."""

    correlation: Floats
    values: Floats
    vectors: Floats


class Scope(Protocol):
    """Where an expression finds its names. Each method raises BoardError for an unknown one."""

    def value(self, name: str) -> Value:
        """`sample`, `key` or `key.signal`, with time as the first axis."""

    def spectrum(self, name: str) -> Spectrum:
        """Theory for a signal, or for the signal that enters a component."""


def _ordinal(entries: Floats, k: int) -> Any:
    if not 1 <= k <= len(entries):
        raise ValueError(f"k counts from 1 to {len(entries)}")
    return entries[k - 1]


THEORY: dict[str, tuple[Callable[..., Any], tuple[int, ...], str]] = {
    "correlation": (lambda s: s.correlation, (1,), "correlation(part): R of its input"),
    "eigenvalue": (lambda s, k: _ordinal(s.values, k), (2,), "eigenvalue(part, k): λk, k from 1"),
    "eigenvector": (lambda s, k: _ordinal(s.vectors, k), (2,), "eigenvector(part, k): ek"),
    "eigenvalues": (lambda s: s.values, (1,), "eigenvalues(part): all, largest first"),
    "eigenvectors": (
        lambda s, m=None: s.vectors[:m],
        (1, 2),
        "eigenvectors(part, m): the first m as rows, or all",
    ),
}
HELP = {
    **{name: function.help for name, function in FUNCTIONS.items()},
    **{name: entry[2] for name, entry in THEORY.items()},
    "previous": "previous(a): its value one sample earlier",
}
_CONSTANTS = {"pi": np.pi, "true": 1.0, "false": 0.0}
_OPERATIONS: dict[type, Callable[..., Value]] = {
    ast.MatMult: product,
    **{
        operator: elementwise(operation)
        for operator, operation in {
            ast.Add: np.add,
            ast.Sub: np.subtract,
            ast.Mult: np.multiply,
            ast.Div: np.divide,
            ast.Pow: np.power,
            ast.Mod: np.mod,
            ast.FloorDiv: np.floor_divide,
            ast.USub: np.negative,
            ast.UAdd: np.positive,
            ast.Not: np.logical_not,
            ast.And: np.logical_and,
            ast.Or: np.logical_or,
            ast.Lt: np.less,
            ast.LtE: np.less_equal,
            ast.Eq: np.equal,
            ast.Gt: np.greater,
            ast.GtE: np.greater_equal,
            ast.NotEq: np.not_equal,
        }.items()
    },
}


def dotted(node: ast.expr) -> str | None:
    """`key` or `key.signal`, if that is what the node is."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.attr != "T":
        return f"{node.value.id}.{node.attr}"
    return None


class Expression(Syntax):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.looks_back = False
        self.names = tuple(dict.fromkeys(self._names(self.tree, inside_previous=False)))

    def _names(self, node: ast.expr, inside_previous: bool) -> Iterator[str]:
        if name := dotted(node):
            if name not in _CONSTANTS:
                yield name
            return
        children = [c for c in ast.iter_child_nodes(node) if isinstance(c, ast.expr)]
        if isinstance(node, ast.Attribute) and node.attr != "T":
            self.refuse(node, f"'{self.excerpt(node)}' is not a signal: write component.signal")
        if isinstance(node, ast.Call):
            function = self._check_call(node)
            children = node.args[1:] if function in THEORY else node.args
            if function == "previous":
                if inside_previous:
                    self.refuse(node, "previous() cannot stand inside another")
                self.looks_back = inside_previous = True
        for child in children:
            yield from self._names(child, inside_previous)

    def _check_call(self, node: ast.Call) -> str:
        name = dotted(node.func) or ""
        if name not in HELP:
            self.refuse(node, f"there is no function '{name}'. {suggest(name, HELP)}")
        counts = (1,) if name == "previous" else (FUNCTIONS.get(name) or THEORY[name])[1]
        if len(node.args) not in counts or (name in THEORY and not dotted(node.args[0])):
            self.refuse(node, f"write it as {HELP[name]}")
        return name

    def evaluate(self, scope: Scope, memory: dict[int, Value] | None = None) -> Value:
        """The value at each of the scope's samples, or once if it is constant.

        `memory` carries the last sample from one block to the next, for `previous`. Raises
        TooManySamples if the scope must be taken in parts.
        """
        with np.errstate(all="ignore"):
            return _Evaluation(self, scope, {} if memory is None else memory).of(self.tree)


@functools.lru_cache(maxsize=512)
def parse(text: str) -> Expression:
    return Expression(text)


class Constants:
    """A scope of fixed values and no run."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values

    def value(self, name: str) -> Value:
        if name not in self._values:
            raise BoardError(f"nothing is called '{name}'. {suggest(name, self._values)}")
        return np.asarray(self._values[name], dtype=float)[None]

    def spectrum(self, name: str) -> Spectrum:
        raise BoardError("theory needs a run: say at which sample this is judged")


class _Evaluation:
    def __init__(self, expression: Expression, scope: Scope, memory: dict[int, Value]) -> None:
        self._expression, self._scope, self._memory = expression, scope, memory

    def of(self, node: ast.expr) -> Value:
        try:
            value = self._compute(node)
            if not value.size:
                raise ValueError("it is empty")
        except (ExpressionError, TooManySamples):
            raise
        except BoardError as error:
            self._expression.refuse(node, str(error))
        except (ValueError, IndexError, OverflowError) as error:
            misfit = any(word in str(error) for word in ("broadcast", "mismatch", "same shape"))
            cause = "its parts have shapes that do not fit" if misfit else str(error)
            excerpt = self._expression.excerpt(node)
            self._expression.refuse(node, f"'{excerpt}' cannot be worked out: {cause}")
        return value

    def _compute(self, node: ast.expr) -> Value:
        if name := dotted(node):
            return np.array([_CONSTANTS[name]]) if name in _CONSTANTS else self._scope.value(name)
        match node:
            case ast.Constant(value=int() | float() as number):
                return np.array([float(number)])
            case ast.Attribute():
                return transposed(self.of(node.value))
            case ast.UnaryOp():
                return _OPERATIONS[type(node.op)](self.of(node.operand))
            case ast.BinOp():
                return _OPERATIONS[type(node.op)](self.of(node.left), self.of(node.right))
            case ast.BoolOp():
                return functools.reduce(_OPERATIONS[type(node.op)], map(self.of, node.values))
            case ast.Compare():
                sides = [self.of(side) for side in (node.left, *node.comparators)]
                tests = [_OPERATIONS[type(op)](*sides[i : i + 2]) for i, op in enumerate(node.ops)]
                return functools.reduce(_OPERATIONS[ast.And], tests)
            case ast.List(elts=[_, *_]):
                entries = np.broadcast_arrays(*aligned(*map(self.of, node.elts)))
                if entries[0].ndim > 2:
                    raise ValueError("a list holds numbers or rows of numbers")
                require_room(len(entries[0]), len(entries), *entries[0].shape[1:])
                return np.stack(entries, axis=1)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Call(func=ast.Name(id=function)):
                return self._call(function, node)
        raise ValueError("write a vector in square brackets, and decimals with a point")

    def _call(self, function: str, node: ast.Call) -> Value:
        if function in THEORY:
            spectrum = self._scope.spectrum(dotted(node.args[0]) or "")
            return np.asarray(THEORY[function][0](spectrum, *map(self._whole, node.args[1:])))[None]
        values = [self.of(argument) for argument in node.args]
        if function != "previous":
            return np.asarray(FUNCTIONS[function].compute(*values), dtype=float)
        now = np.broadcast_arrays(*aligned(values[0], self._scope.value("sample")))[0]
        before = self._memory.get(id(node), now[:1])
        self._memory[id(node)] = now[-1:].copy()
        return np.concatenate([before, now[:-1]])

    def _whole(self, node: ast.expr) -> int:
        value = self.of(node)
        if value.size != 1 or not float(value.item()).is_integer():
            raise ValueError(f"'{self._expression.excerpt(node)}' must be a fixed whole number")
        return int(value.item())

    def _subscript(self, node: ast.Subscript) -> Value:
        value = self.of(node.value)
        indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if len(indices) >= value.ndim:
            raise ValueError("it has too many indices")
        axis = 1
        for index in indices:
            if isinstance(index, ast.Slice):
                ends = (index.lower, index.upper, index.step)
                span = slice(*(None if end is None else self._whole(end) for end in ends))
                value = value[(slice(None),) * axis + (span,)]
                axis += 1
                continue
            value = _entries(value, axis, self.of(index))
        return value


def _entries(value: Value, axis: int, places: Value) -> Value:
    """One entry along the axis: the same at every sample, or one for each."""
    count = value.shape[axis]
    if places.size == 1:
        if (place := float(places.item())).is_integer() and -count <= place < count:
            return np.asarray(value.take(int(place), axis))
    elif places.size == len(places):
        places = places.reshape(-1)
        if np.all((places == np.rint(places)) & (places >= -count) & (places < count)):
            require_room(len(places), value[0].size // count)
            moments = np.arange(len(value))
            return np.asarray(np.moveaxis(value, axis, 1)[moments, places.astype(int)])
    raise ValueError(f"an index here is one whole number from 0 to {count - 1}")

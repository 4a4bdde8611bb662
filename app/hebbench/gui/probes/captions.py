"""Which of a source's patterns each row of an expression comes from, and so its class."""

import ast
from collections.abc import Mapping

from hebbench_components.core import Floats, Rows
from hebbench_components.core.expressions import parse

_Origin = tuple[Rows, Floats]  # a source's data, and the targets of the rows that are taken


def has_classes(rows: Rows) -> bool:
    """Whether its targets are one-hot and named, to judge by the first of them."""
    if rows.desired is None or not 1 < len(rows.desired_names) == rows.desired.shape[1]:
        return False
    first = rows.desired[:100]
    return bool(((first == 0) | (first == 1)).all() and (first.sum(axis=1) == 1).all())


def classes_of_rows(expression: str, sources: Mapping[str, Rows], most: int) -> list[str]:
    """Nothing unless the rows are patterns, or made one from each, and these have classes."""
    origin = _origin(parse(expression).tree, sources)
    if origin is None:
        return []
    names, targets = origin[0].desired_names, origin[1][:most]
    if not has_classes(origin[0]):
        return []
    return [names[place] for place in targets.argmax(axis=1)]


def _origin(node: ast.AST, sources: Mapping[str, Rows]) -> _Origin | None:
    match node:
        case ast.Attribute(ast.Name(key), "rows") if key in sources:
            rows = sources[key]
            return None if rows.desired is None else (rows, rows.desired)
        case ast.BinOp(left, ast.MatMult()) | ast.Compare(left) | ast.UnaryOp(_, left):
            return _origin(left, sources)
        case ast.Call(ast.Name("abs" | "sign" | "tanh" | "unit"), [only]):
            return _origin(only, sources)
        case ast.BinOp(left, _, right):
            return _origin(left, sources) or _origin(right, sources)
        case ast.Subscript(whole, ast.Slice(lower, upper, step)):
            try:
                part = slice(*(end and int(ast.literal_eval(end)) for end in (lower, upper, step)))
            except (ValueError, TypeError):  # it is worked out as the board runs
                return None
            origin = _origin(whole, sources)
            return origin and (origin[0], origin[1][part])
    return None

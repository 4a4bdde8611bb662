"""Write a rule's kernel from its formula.

Only names from the rule's fixed list of terms, numbers and operators reach the source.
"""

import ast
import functools

from .functions import SCALAR_FUNCTIONS
from .kernels import GeneratedKernel
from .rules import Rule

# Up to this many inputs, loops unroll, which costs less than setting up vector code.
NARROW = 4
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_BY_ROW = ("y", "d", "delta", "y_mean", "y2_mean")
_BY_COLUMN = ("x", "x_hat", "x_hat_upto", "x_mean")


def _code(node: ast.expr, constants: tuple[str, ...]) -> str:
    match node:
        case ast.Constant(value=int() | float() as number):
            return repr(float(number))
        case ast.Name():
            return f"constant{constants.index(node.id)}" if node.id in constants else f"{node.id}_"
        case ast.UnaryOp():
            return f"({'-' * isinstance(node.op, ast.USub)}{_code(node.operand, constants)})"
        case ast.BinOp():
            left, right = _code(node.left, constants), _code(node.right, constants)
            return f"({left} {_OPERATORS[type(node.op)]} {right})"
        case ast.Call(func=ast.Name(id=function)):
            inside = ", ".join(_code(argument, constants) for argument in node.args)
            return f"np.{SCALAR_FUNCTIONS[function].__name__}({inside})"
    raise TypeError(f"not part of a rule: {ast.dump(node)}")


def _loop(header: str, *body: str) -> list[str]:
    return [f"{header}:", *(f"    {line}" for line in body)]


@functools.lru_cache(maxsize=256)
def rule_kernel(
    rule: Rule,
    *,
    into_change: bool = False,
    with_forward: bool = False,
    narrow: bool = False,
    sparse: bool = False,
    triangular: bool = False,
) -> GeneratedKernel:
    """The update of every weight that exists.

    It adds to the weights, or with `into_change` to a matrix that later stages apply.
    `with_forward` computes each output too, so that a row is fetched from memory only once.
    """
    terms = rule.terms
    arrays = {"w", *terms}
    if with_forward:
        arrays |= {"x", "y"}
    if terms & {"x_hat", "x_hat_upto"}:
        arrays.add("y")
    j = "sources[i, c]" if sparse else "c"
    each_row = "for i in range(rows)"
    each_weight = f"for c in range({'i' if triangular else 'columns'})"
    output = ["total = 0.0", *_loop(each_weight, f"total += w[i, c] * x[{j}]"), "y[i] = total"]

    lines = [
        "rows = w.shape[0]",
        f"columns = min(w.shape[1], {NARROW})" if narrow else "columns = w.shape[1]",
    ]
    if "eta" in terms:
        lines.append("eta_ = eta[0]")
    for name in sorted(terms & {"x_hat", "x_hat_upto"}):
        lines += _loop(
            f"for c in range({f'len({name})' if sparse else 'columns'})", f"{name}[c] = 0.0"
        )
    if "x_hat" in terms:
        rebuild = ["y_ = y[i]", *_loop(each_weight, f"x_hat[{j}] += y_ * w[i, c]")]
        lines += _loop(each_row, *(output if with_forward else []), *rebuild)

    weight = ["w_ = w[i, c]"]
    if "x_hat_upto" in terms:
        weight.append(f"x_hat_upto[{j}] += y_ * w_")
    weight += [f"{name}_ = {name}[{j}]" for name in _BY_COLUMN if name in terms]
    change = _code(rule.tree, rule.constants)
    weight.append(f"change[i, c] += {change}" if into_change else f"w[i, c] = w_ + {change}")
    row = list(output) if with_forward and "x_hat" not in terms else []
    if not row and "x_hat_upto" not in terms:
        # The pass before this one ended on the last rows, so those are still in the cache.
        each_row = "for i in range(rows - 1, -1, -1)"
    row += [f"{name}_ = {name}[i]" for name in _BY_ROW if name in arrays]
    lines += _loop(each_row, *row, *_loop(each_weight, *weight))

    parameters = (
        *sorted(arrays),
        *(["change"] if into_change else []),
        *(["sources"] if sparse else []),
        *(f"constant{index}" for index in range(len(rule.constants))),
    )
    source = "\n".join(_loop(f"def kernel({', '.join(parameters)})", *lines))
    return GeneratedKernel(parameters, source)

"""A formula's tree as LaTeX."""

import ast
import math
from collections.abc import Callable

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_GREEK = {"alpha", "beta", "gamma", "epsilon", "theta", "kappa", "mu", "rho", "sigma", "tau"}


def name_latex(name: str) -> str:
    return f"\\{name}" if name in _GREEK else "\\mathrm{" + name.replace("_", "\\_") + "}"


def number_latex(number: float, digits: int = 4) -> str:
    if not math.isfinite(number):
        return {"inf": "\\infty", "-inf": "-\\infty"}.get(str(number), "\\mathrm{NaN}")
    mantissa, _, exponent = f"{number:.{digits}g}".partition("e")
    return f"{mantissa} \\times 10^{{{int(exponent)}}}" if exponent else mantissa


def latex(tree: ast.expr, symbol: Callable[[str], str], times: str = " \\, ") -> str:
    """`symbol` writes each name: as a letter for the equation, or as its number for an example."""

    def bracketed(node: ast.expr, least: int) -> str:
        text, binding = write(node)
        return text if binding >= least else f"\\left({text}\\right)"

    def leaf(text: str) -> tuple[str, int]:
        return text, _SUM if text.startswith("-") else _PRODUCT if "\\times" in text else _ATOM

    def write(node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Name():
                return leaf(symbol(node.id))
            case ast.Constant(value=int() | float() as number):
                return leaf(number_latex(number, 12))
            case ast.UnaryOp(op=ast.USub()):
                return "-" + bracketed(node.operand, _PRODUCT), _SUM
            case ast.UnaryOp():
                return write(node.operand)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                sign = "+" if isinstance(node.op, ast.Add) else "-"
                return f"{write(node.left)[0]} {sign} {bracketed(node.right, _PRODUCT)}", _SUM
            case ast.BinOp(op=ast.Mult()):
                left, binding = write(node.left)
                if isinstance(node.left, ast.BinOp) and isinstance(node.left.op, ast.Add | ast.Sub):
                    left, binding = bracketed(node.left, _PRODUCT), _PRODUCT
                right = bracketed(node.right, _PRODUCT)
                joint = " \\cdot " if right[0].isdigit() else times
                return left + joint + right, min(binding, _PRODUCT)
            case ast.BinOp(op=ast.Div()):
                return f"\\frac{{{write(node.left)[0]}}}{{{write(node.right)[0]}}}", _POWER
            case ast.BinOp():
                return f"{{{bracketed(node.left, _ATOM)}}}^{{{write(node.right)[0]}}}", _POWER
            case ast.Call(func=ast.Name(id=function)):
                inside = ", ".join(write(argument)[0] for argument in node.args)
                if function == "abs":
                    return f"\\left|{inside}\\right|", _ATOM
                if function == "sqrt":
                    return f"\\sqrt{{{inside}}}", _POWER
                return f"\\mathrm{{{function}}}\\left({inside}\\right)", _ATOM
        raise TypeError(f"not part of a rule: {ast.dump(node)}")

    return write(tree)[0]

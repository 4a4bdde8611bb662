"""Functions on lanes. The C library's take one number at a time, so tanh is written out."""

import math

from .lanes import Lanes, vector_type

_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # k * high is exact
# Adding this rounds to a whole number k, and leaves the exponent of 2**k in the last bits.
_ROUNDER = 1.5 * 2.0**52 + 1023
_LLVM_NAMES = {"abs": "fabs", "round": "rint", "min": "minimum", "max": "maximum"}


def _exp_less_one(x: Lanes) -> Lanes:
    """For |x| up to 709: with x = k ln 2 + r, exp(x) is 2**k times a short series in r."""
    code = x.code
    rounded = x * (1 / math.log(2)) + _ROUNDER
    k = rounded - _ROUNDER
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    # Estrin's scheme adds the terms in pairs, which do not wait for one another.
    terms, power = [code.spread(1 / math.factorial(n)) for n in range(2, 14)], r
    while len(terms) > 1:
        pairs = [terms[n] + terms[n + 1] * power for n in range(0, len(terms) - 1, 2)]
        terms, power = pairs + terms[2 * len(pairs) :], power * power
    whole = vector_type(x.width, "i64")
    shift = "52" if x.width == 1 else f"<{', '.join(['i64 52'] * x.width)}>"
    bits = code.emit(f"shl {whole} {code.emit(f'bitcast {rounded} to {whole}')}, {shift}")
    scale = Lanes(code, code.emit(f"bitcast {whole} {bits} to {vector_type(x.width)}"), x.width)
    return scale - 1.0 + scale * (r + r * r * terms[0])


def tanh(x: Lanes) -> Lanes:
    size = x.code.call("fabs", x)
    size = size.if_above(20.0, 20.0, size)
    grown = _exp_less_one(size + size)
    return x.code.call("copysign", grown / (grown + 2.0), x)


def logistic(x: Lanes) -> Lanes:
    exponent = x.if_above(40.0, -40.0, -x)
    return exponent.if_above(709.0, 0.0, x.code.spread(1.0) / (_exp_less_one(exponent) + 2.0))


def apply(function: str, *arguments: Lanes) -> Lanes:
    """One of the functions that a rule may use."""
    x = arguments[0]
    if function == "tanh":
        return tanh(x)
    if function == "sign":
        return x.if_above(0.0, 1.0, (-x).if_above(0.0, -1.0, x))
    return x.code.call(_LLVM_NAMES.get(function, function), *arguments)

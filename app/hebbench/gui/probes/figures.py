"""Numbers as they are written on a plot."""

import math

_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def minus(text: str) -> str:
    return text.replace("-", "−")


def subscript(index: int) -> str:
    return str(index).translate(_LOWERED)


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_RAISED)


def brief(value: float, digits: int = 3) -> str:
    """With this many significant digits."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else minus("∞" if value > 0 else "-∞")
    if 10**digits <= abs(value) < 1e6:
        return minus(f"{value:,.0f}")
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return minus(f"{mantissa}e{int(exponent)}" if exponent else mantissa)


def fixed(value: float, decimals: int) -> str:
    """With this many decimals, unless that would be very long or would show it as zero."""
    if value and not 0.5 * 10.0**-decimals < abs(value) < 1e6:
        if decimals == 0 and abs(value) < 1:
            return "0"
        return brief(value, 3 if abs(value) > 1 else min(max(decimals - 1, 1), 3))
    if abs(value) >= 1000:
        return minus(
            f"{value:,.0f}" if abs(value) >= 1e4 and decimals < 4 else f"{value:,.{decimals}f}"
        )
    return minus(f"{value + 0.0:.{decimals}f}")


def counted(count: float, step: float, last: float) -> str:
    """A sample number on an axis that goes in these steps: 1,500, 20k or 3.5M."""
    for size, letter in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count and last >= max(size, 1e4) and step >= size / (1 if letter == "k" else 10):
            return f"{count / size:,.10g}{letter}"
    return f"{count:,.0f}"

"""The functions of the expression language.

Every value has time as its first axis, so that one call serves a whole block of samples: a
number is (T,), a vector (T, n) and a matrix (T, rows, columns). A constant has T = 1.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .limits import MAX_ARRAY

Value: TypeAlias = NDArray[Any]

BLOCK_NUMBERS = 2**21  # in one result for several samples, so that it is small and soon done
_SHORT = 16  # entries


class Function(NamedTuple):
    compute: Callable[..., Any]
    arguments: tuple[int, ...]  # the counts that it accepts
    help: str


class TooManySamples(ValueError):
    """A result would be too large for so many samples at once. `fitting` is how many will do."""

    def __init__(self, fitting: int) -> None:
        super().__init__(fitting)
        self.fitting = fitting


def require_room(samples: int, *shape: int, most: int = BLOCK_NUMBERS) -> None:
    if math.prod(shape) > MAX_ARRAY:
        raise ValueError(f"the result would hold over {MAX_ARRAY:,} numbers")
    require_few(samples, math.prod(shape), most)


def require_few(samples: int, size: int, most: int = BLOCK_NUMBERS) -> None:
    if samples > 1 and samples * size > most:
        raise TooManySamples(max(1, most // size))


def aligned(*values: Value, most: int = BLOCK_NUMBERS) -> list[Value]:
    """The values with axes added after time, so that they broadcast as they would without it."""
    rank = max([value.ndim for value in values])
    padded = [v.reshape(len(v), *[1] * (rank - v.ndim), *v.shape[1:]) for v in values]
    require_room(*map(max, zip(*[v.shape for v in padded], strict=True)), most=most)
    return padded


def elementwise(operation: Callable[..., Any]) -> Callable[..., Value]:
    return lambda *values: np.asarray(operation(*aligned(*values)), dtype=float)


def _flat(value: Value) -> Value:
    return value.reshape(len(value), -1)


def _reduction(operation: Callable[..., Any]) -> Callable[[Value], Value]:
    return lambda value: np.asarray(operation(_flat(value), axis=1), dtype=float)


def _in_any_order(operation: Callable[..., Any]) -> Callable[[Value], Value]:
    """A reduction that rounds nothing. numpy is slow over short rows, so they become columns."""
    return lambda value: _reduction(operation)(
        np.asfortranarray(_flat(value)) if value[0].size < _SHORT else value
    )


def _extreme(pairwise: Any) -> Callable[..., Value]:
    of_two, of_one = elementwise(pairwise), _in_any_order(pairwise.reduce)
    return lambda *values: of_two(*values) if len(values) == 2 else of_one(*values)


def lengths(value: Value) -> Value:
    """Euclidean length along the last axis, right even where the squares overflow or vanish."""
    length: Value = np.sqrt(np.einsum("...i,...i->...", value, value))
    if not 1e-140 < length.min() <= length.max() < 1e140:
        extreme = ~((length > 1e-140) & (length < 1e140))
        length[extreme] = np.hypot.reduce(np.abs(value[extreme]), axis=-1)
    return length


def _vectors(value: Value) -> Value:
    return value[:, None] if value.ndim == 1 else value


def _matrices(value: Value) -> Value:
    return value.reshape(len(value), -1, value.shape[-1] if value.ndim > 1 else 1)


def _unit(value: Value) -> Value:
    value = _vectors(value)
    unit: Value = value / lengths(value)[..., None]
    return unit


def _dot(a: Value, b: Value) -> Any:
    a, b = aligned(_vectors(a), _vectors(b))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError("the vectors differ in length")
    return np.einsum("...i,...i->...", a, b)


def _angle(a: Value, b: Value) -> Any:
    a, b = aligned(_unit(a), _unit(b))
    along = _dot(a, b)
    across = a - np.einsum("...,...i->...i", along, b)
    return np.degrees(np.arctan2(lengths(across), np.abs(along)))


def product(a: Value, b: Value) -> Any:
    if min(a.ndim, b.ndim) < 2:
        raise ValueError("@ needs vectors or matrices; use * with a number")
    left = a[:, None, :] if a.ndim == 2 else a
    right = b[:, :, None] if b.ndim == 2 else b
    require_room(max(len(a), len(b)), left.shape[1], right.shape[2])
    result = left @ right
    return result[:, 0 if a.ndim == 2 else slice(None), 0 if b.ndim == 2 else slice(None)]


def transposed(value: Value) -> Value:
    return value.swapaxes(1, 2) if value.ndim == 3 else value


def _where_finite(operation: Callable[..., Any]) -> Callable[..., Value]:
    """LAPACK refuses a whole block for one bad sample; give NaN for that sample instead."""

    def compute(*values: Value) -> Value:
        matrices = [_matrices(value) for value in values]
        result: Value = operation(*(np.where(np.isfinite(m), m, 0.0) for m in matrices))
        for matrix in matrices:
            result[np.broadcast_to(~np.isfinite(matrix).all(axis=(1, 2)), len(result))] = np.nan
        return result

    return compute


def _span_angle(a: Value, b: Value) -> Any:
    basis_a, basis_b = np.linalg.qr(transposed(a)).Q, np.linalg.qr(transposed(b)).Q
    cosines = np.linalg.svd(transposed(basis_a) @ basis_b, compute_uv=False)
    # A row of zeros has no direction, and QR would make one up.
    defined = np.all(np.any(a, axis=2), axis=1) & np.all(np.any(b, axis=2), axis=1)
    return np.where(defined, np.degrees(np.arccos(np.minimum(cosines[:, -1], 1.0))), np.nan)


def _count(value: Value) -> int:
    if value.size != 1:
        raise ValueError("a size must be one fixed number")
    return int(value.item())


def _spectrum(matrices: Value) -> Any:
    if matrices.shape[1] != matrices.shape[2]:
        raise ValueError("the matrix must be square")
    return np.linalg.eigvalsh(matrices)[:, ::-1]


def _identity(size: Value) -> Value:
    require_room(1, _count(size), _count(size))
    return np.eye(_count(size))[None]


def _indices(size: Value) -> Value:
    require_room(1, _count(size))
    return np.arange(_count(size))[None]


def _nearest(vector: Value, rows: Value) -> Any:
    if (vector.ndim, rows.ndim) != (2, 3):
        raise ValueError("it takes a vector and then a matrix")
    distances = lengths(rows) ** 2 - 2 * product(rows, vector)
    return np.where(np.isfinite(distances).all(axis=1), distances.argmin(axis=1), np.nan)


def _outer(a: Value, b: Value) -> Value:
    return elementwise(np.multiply)(_flat(a)[:, :, None], _flat(b)[:, None, :])


def _reshape(value: Value, rows: Value, columns: Value) -> Value:
    shape = _count(rows), _count(columns)
    try:
        return value.reshape(len(value), *shape)
    except ValueError:
        raise ValueError(f"{value[0].size} entries do not fill {shape[0]} x {shape[1]}") from None


# These work on single numbers too, so learning rules may use them.
SCALAR_FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.absolute,
    "sign": np.sign,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "floor": np.floor,
    "round": np.rint,
    "min": np.minimum,
    "max": np.maximum,
}

FUNCTIONS: dict[str, Function] = {
    **{
        name: Function(elementwise(ufunc), (1,), f"{name}(a): of each entry")
        for name, ufunc in SCALAR_FUNCTIONS.items()
    },
    "min": Function(_extreme(np.minimum), (1, 2), "min(a): least entry; min(a, b): the lesser"),
    "max": Function(_extreme(np.maximum), (1, 2), "max(a): largest entry; max(a, b): the larger"),
    "where": Function(elementwise(np.where), (3,), "where(test, a, b): a where true, else b"),
    "sum": Function(_reduction(np.sum), (1,), "sum(a): of all entries"),
    "mean": Function(_reduction(np.mean), (1,), "mean(a): of all entries"),
    "all": Function(_in_any_order(np.all), (1,), "all(test): true of every entry"),
    "any": Function(_in_any_order(np.any), (1,), "any(test): true of some entry"),
    "argmax": Function(_reduction(np.argmax), (1,), "argmax(a): the largest entry's index, from 0"),
    "norm": Function(lambda a: lengths(_flat(a)), (1,), "norm(a): root of the summed squares"),
    "rms": Function(
        lambda a: lengths(_flat(a)) / np.sqrt(a[0].size), (1,), "rms(a): root of the mean square"
    ),
    "row_norms": Function(lambda a: lengths(_matrices(a)), (1,), "row_norms(A): each row's length"),
    "row_sums": Function(lambda a: _matrices(a).sum(axis=2), (1,), "row_sums(A): each row's sum"),
    "unit": Function(_unit, (1,), "unit(a): scaled to length 1, row by row"),
    "dot": Function(_dot, (2,), "dot(a, b): inner product, row by row"),
    "outer": Function(_outer, (2,), "outer(a, b): the matrix of all products"),
    "angle": Function(_angle, (2,), "angle(a, b): degrees, sign ignored, row by row"),
    "span_angle": Function(
        _where_finite(_span_angle), (2,), "span_angle(A, B): largest angle between the row spaces"
    ),
    "diag": Function(lambda a: np.diagonal(_matrices(a), 0, 1, 2), (1,), "diag(A): the diagonal"),
    "identity": Function(_identity, (1,), "identity(n): the n by n identity matrix"),
    "indices": Function(_indices, (1,), "indices(n): the vector 0, 1, ... n - 1"),
    "pinv": Function(_where_finite(np.linalg.pinv), (1,), "pinv(A): the pseudo-inverse"),
    "spectrum": Function(
        _where_finite(_spectrum),
        (1,),
        "spectrum(A): a symmetric matrix's eigenvalues, largest first",
    ),
    "nearest": Function(_nearest, (2,), "nearest(a, A): the index of A's row nearest to a"),
    "reshape": Function(_reshape, (3,), "reshape(a, rows, columns): the same entries as a matrix"),
}

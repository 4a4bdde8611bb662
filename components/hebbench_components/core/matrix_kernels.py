"""Passes over a matrix of weights, a few rows at a time so that they share each input fetched."""

from collections.abc import Iterator, Sequence

from .kernels import in_lanes
from .lanes import Code, Index, Memory, Total

HEIGHTS = (4, 1)
LARGE = 4096  # weights; more than this do not stay in the processor's nearest cache


def is_large(w: Memory) -> Index:
    return (w.shape[0] * w.shape[1]).exceeds(LARGE)


def row_blocks(
    w: Memory, backwards: Index | int = 0, heights: Sequence[int] = HEIGHTS
) -> Iterator[list[Index]]:
    """Loop over the rows. A pass that starts where the last one ended finds them still cached."""
    for span in w.code.spans(w.shape[0], heights):
        first = span + (w.shape[0] - span.width - span * 2) * backwards
        yield [first + k for k in range(span.width)]


def clear(y: Memory, count: Index) -> None:
    for c in y.code.spans(count):
        y[c] = 0.0


def multiply_rows(w: Memory, rows: list[Index], x: Memory, y: Memory) -> None:
    totals = [Total(w.code) for _ in rows]
    for c in w.code.spans(w.shape[1]):
        for i, total in zip(rows, totals, strict=True):
            total.add(w[i, c] * x[c])
    for i, total in zip(rows, totals, strict=True):
        y[i] = total.value()


def add_rows(w: Memory, rows: list[Index], factors: Memory, y: Memory) -> None:
    shares = [factors[i] for i in rows]
    for c in w.code.spans(w.shape[1]):
        y[c] = sum((share * w[i, c] for i, share in zip(rows, shares, strict=True)), y[c])


@in_lanes
def multiply(code: Code, w: Memory, x: Memory, y: Memory, n: Index) -> None:
    for rows in row_blocks(w, n & is_large(w)):
        multiply_rows(w, rows, x, y)


@in_lanes
def multiply_transposed(code: Code, w: Memory, x: Memory, y: Memory) -> None:
    clear(y, w.shape[1])
    for rows in row_blocks(w):
        add_rows(w, rows, x, y)

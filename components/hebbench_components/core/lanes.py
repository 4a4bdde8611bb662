"""Write a kernel that works on several numbers at once, as LLVM's text.

A lane kernel is a Python function that runs once, when it is compiled: each sum, load and loop
that it performs on these stand-ins adds a line to the `Code`. The order of every operation is
thereby fixed, so the result has the same bits however the compiler later specialises it.
"""

import contextlib
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

WIDTHS = (8, 4, 1)  # a loop takes eight entries at a time while it can, then four, then one

Operand: TypeAlias = "Lanes | float"


def vector_type(width: int, element: str = "double") -> str:
    return element if width == 1 else f"<{width} x {element}>"


@dataclass(frozen=True)
class Index:
    """A whole number. In a loop, it stands for `width` entries in a row."""

    code: "Code"
    name: str
    width: int = 1

    def __str__(self) -> str:
        return self.name

    def _with(self, operation: str, other: "Index | int") -> "Index":
        return Index(self.code, self.code.emit(f"{operation} i64 {self}, {other}"))

    def __add__(self, other: "Index | int") -> "Index":
        return self._with("add nsw", other)

    def __sub__(self, other: "Index | int") -> "Index":
        return self._with("sub nsw", other)

    def __mul__(self, other: "Index | int") -> "Index":
        return self._with("mul nsw", other)

    def __mod__(self, other: "Index | int") -> "Index":
        return self._with("urem", other)

    def __and__(self, other: "Index | int") -> "Index":
        return self._with("and", other)

    def exceeds(self, other: int) -> "Index":
        """1 or 0."""
        return Index(self.code, self.code.emit(f"zext i1 {self._with('icmp sgt', other)} to i64"))


@dataclass(frozen=True)
class Lanes:
    """`width` numbers. A product remembers its `factors`, so that a sum can fuse with it."""

    code: "Code"
    name: str
    width: int = 1
    factors: "tuple[Lanes, Lanes] | None" = None

    def __str__(self) -> str:
        return f"{vector_type(self.width)} {self.name}"

    def _with(self, operation: str, other: Operand) -> "Lanes":
        a, b = self.code.alike(self, other)
        name = self.code.emit(f"{operation} {a}, {b.name}")
        return Lanes(self.code, name, a.width, (a, b) if operation == "fmul" else None)

    def __add__(self, other: Operand) -> "Lanes":
        for product, rest in ((other, self), (self, other)):
            if self.code.fuses and isinstance(product, Lanes) and product.factors:
                return self.code.call("fma", *product.factors, rest)
        return self._with("fadd", other)

    def __neg__(self) -> "Lanes":
        if self.factors:
            return -self.factors[0] * self.factors[1]
        return Lanes(self.code, self.code.emit(f"fneg {self}"), self.width)

    def __sub__(self, other: Operand) -> "Lanes":
        return self + -other

    def __rsub__(self, other: float) -> "Lanes":
        return -self + other

    def __mul__(self, other: Operand) -> "Lanes":
        return self._with("fmul", other)

    def __truediv__(self, other: Operand) -> "Lanes":
        return self._with("fdiv", other)

    def if_above(self, bound: Operand, then: Operand, otherwise: Operand) -> "Lanes":
        """NaN is above nothing."""
        a, b, yes, no = self.code.alike(self, bound, then, otherwise)
        test = self.code.emit(f"fcmp ogt {a}, {b.name}")
        chosen = self.code.emit(f"select {vector_type(a.width, 'i1')} {test}, {yes}, {no}")
        return Lanes(self.code, chosen, a.width)

    def folded(self, width: int) -> "Lanes":
        """Add one half to the other until there are only `width` numbers."""
        if self.width == width:
            return self
        half = self.width // 2
        return (self._part(0, half) + self._part(half, half)).folded(width)

    def _part(self, first: int, width: int) -> "Lanes":
        if width == 1:
            return Lanes(self.code, self.code.emit(f"extractelement {self}, i32 {first}"))
        picks = ", ".join(f"i32 {first + k}" for k in range(width))
        name = self.code.emit(f"shufflevector {self}, {self}, <{width} x i32> <{picks}>")
        return Lanes(self.code, name, width)


@dataclass(frozen=True)
class Memory:
    """A C-ordered array. The last index says how many entries are read or written at once."""

    code: "Code"
    pointer: str
    shape: tuple[Index, ...]

    def _place(self, at: Index | int | tuple[Index, Index]) -> tuple[str, int]:
        last = at[1] if isinstance(at, tuple) else at
        flat = at[0] * self.shape[1] + at[1] if isinstance(at, tuple) else at
        place = self.code.emit(f"getelementptr inbounds double, ptr {self.pointer}, i64 {flat}")
        return f"ptr {place}, align 8", last.width if isinstance(last, Index) else 1

    def __getitem__(self, at: Index | int | tuple[Index, Index]) -> Lanes:
        place, width = self._place(at)
        return Lanes(self.code, self.code.emit(f"load {vector_type(width)}, {place}"), width)

    def __setitem__(self, at: Index | int | tuple[Index, Index], value: Operand) -> None:
        place, width = self._place(at)
        self.code.lines.append(f"store {self.code.spread(value, width)}, {place}")

    def index(self, at: tuple[Index, Index]) -> Index:
        """An entry of an array of 64-bit whole numbers."""
        return Index(self.code, self.code.emit(f"load i64, {self._place(at)[0]}"))


class Total:
    """A sum over a loop's entries: one running sum for each lane, added up at the end."""

    def __init__(self, code: "Code") -> None:
        self._code, self._parts = code, code.scratch(sum(WIDTHS))
        for width in WIDTHS:
            # Adding -0.0 changes nothing, so the compiler drops the widths that no loop reaches.
            self._parts[self._part(width)] = 0.0 if width == 1 else -0.0

    def _part(self, width: int) -> Index:
        return Index(self._code, str(sum(WIDTHS[: WIDTHS.index(width)])), width)

    def add(self, value: Lanes) -> None:
        self._parts[self._part(value.width)] += value

    def value(self) -> Lanes:
        total = self._parts[self._part(WIDTHS[0])]
        for width in WIDTHS[1:]:
            total = total.folded(width) + self._parts[self._part(width)]
        return total


class Code:
    """One function as it is written. `fuses`: the processor rounds a * b + c only once."""

    def __init__(self, fuses: bool = False) -> None:
        self.fuses = fuses
        self.lines: list[str] = []
        self._locals: list[str] = []
        # Loops are written as they are to run; only a known, small count unrolls one.
        self._globals = {
            '!0 = !{!"llvm.loop.isvectorized", i32 1}',
            '!1 = !{!"llvm.loop.unroll.runtime.disable"}',
        }

    def text(self, name: str, parameters: Sequence[str]) -> str:
        header = f"define void @{name}({', '.join(parameters)}) nounwind {{"
        body = ["entry:", *self._locals, *self.lines, "ret void", "}"]
        return "\n".join([header, *body, *sorted(self._globals)])

    def emit(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def declare(self, result: str, function: str, parameters: Sequence[str]) -> None:
        self._globals.add(f"declare {result} @{function}({', '.join(parameters)})")

    def scratch(self, size: int) -> Memory:
        """Room for a few numbers, which the compiler keeps in registers."""
        name = f"%local{len(self._locals)}"
        self._locals.append(f"{name} = alloca [{size} x double]")
        return Memory(self, name, ())

    def spread(self, value: Operand, width: int = 1) -> Lanes:
        """One number in every lane."""
        if not isinstance(value, Lanes):
            value = Lanes(self, f"0x{struct.pack('>d', value).hex()}")
        if value.width == width:
            return value
        kind = vector_type(width)
        first = self.emit(f"insertelement {kind} poison, {value}, i32 0")
        mask = f"<{width} x i32> zeroinitializer"
        return Lanes(self, self.emit(f"shufflevector {kind} {first}, {kind} poison, {mask}"), width)

    def alike(self, *values: Operand) -> list[Lanes]:
        width = max((value.width for value in values if isinstance(value, Lanes)), default=1)
        return [self.spread(value, width) for value in values]

    def call(self, function: str, *values: Operand) -> Lanes:
        """One of LLVM's own functions, such as sqrt, on each lane."""
        lanes = self.alike(*values)
        width = lanes[0].width
        kind, name = vector_type(width), f"llvm.{function}.{f'v{width}' * (width > 1)}f64"
        self.declare(kind, name, [kind] * len(lanes))
        return Lanes(self, self.emit(f"call {kind} @{name}({', '.join(map(str, lanes))})"), width)

    @contextlib.contextmanager
    def loop(self, start: Index | int, stop: Index, width: int = 1) -> Iterator[Index]:
        k = len(self.lines) + 2
        self._globals.add(f"!{k} = distinct !{{!{k}, !0, !1}}")
        self.lines += [
            f"br label %before{k}\nbefore{k}:\nbr label %test{k}\ntest{k}:",
            f"%at{k} = phi i64 [{start}, %before{k}], [%next{k}, %again{k}]",
            f"%more{k} = icmp slt i64 %at{k}, {stop}",
            f"br i1 %more{k}, label %body{k}, label %after{k}\nbody{k}:",
        ]
        yield Index(self, f"%at{k}", width)
        self.lines += [
            f"br label %again{k}\nagain{k}:\n%next{k} = add nsw i64 %at{k}, {width}",
            f"br label %test{k}, !llvm.loop !{k}\nafter{k}:",
        ]

    def spans(self, count: Index, widths: Sequence[int] = WIDTHS) -> Iterator[Index]:
        """Loop over range(count): the body of a `for` over this is written once for each width."""
        start: Index | int = 0
        for width in widths:
            stop = count & -width
            with self.loop(start, stop, width) as span:
                yield span
            start = stop

    @contextlib.contextmanager
    def when(self, low: Operand, high: Operand) -> Iterator[None]:
        """What is written inside runs only if low < high."""
        a, b = self.alike(low, high)
        test, k = self.emit(f"fcmp olt {a}, {b.name}"), len(self.lines)
        self.lines.append(f"br i1 {test}, label %then{k}, label %rest{k}\nthen{k}:")
        yield
        self.lines.append(f"br label %rest{k}\nrest{k}:")

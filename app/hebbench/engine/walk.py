"""The loops that play samples, as LLVM's text. They hold no GIL.

A table has a record for each kernel call: [its entry's address, the record's length, words...].
`WALK` follows any table. `fused` is the same loop with one board's kernels and sizes written in.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hebbench_components.core.lanes import Code, Index

from .translation import Kinds, llvm_types

HEADER = 2  # words in a record before the kernel's own
_LOOP = (
    "ptr noalias align 64 %buffer",
    "ptr noalias %table",
    "i64 %length",
    "i64 %first",
    "i64 %stop",
)

WALK = f"""
define void @walk({", ".join(_LOOP)}) nounwind {{
start:
  br label %sample
sample:
  %n = phi i64 [%first, %start], [%next_n, %played]
  %more = icmp slt i64 %n, %stop
  br i1 %more, label %record, label %end
record:
  %at = phi i64 [0, %sample], [%next_at, %call]
  %left = icmp slt i64 %at, %length
  br i1 %left, label %call, label %played
call:
  %words = getelementptr i64, ptr %table, i64 %at
  %kernel = load ptr, ptr %words
  %second = getelementptr i64, ptr %words, i64 1
  %size = load i64, ptr %second
  %next_at = add i64 %at, %size
  call void %kernel(ptr %words, i64 %n)
  br label %record
played:
  %next_n = add i64 %n, 1
  br label %sample
end:
  ret void
}}
"""


class Call(NamedTuple):
    """A record, with those of its words that a fused loop takes as fixed; None for the others.

    A fixed address is an offset into the buffer.
    """

    name: str
    kinds: Kinds
    fixed: tuple[int | None, ...]


def _call(code: Code, call: Call, first_word: int, n: Index) -> None:
    arguments, word = [], 0
    for kind in call.kinds:
        for llvm_type in llvm_types((kind,)):
            if kind == "n":
                arguments.append(f"i64 {n}")
                continue
            fixed = call.fixed[word] if call.fixed else None
            if fixed is None:
                place = code.emit(f"getelementptr i64, ptr %table, i64 {first_word + word}")
                value = code.emit(f"load {llvm_type}, ptr {place}")
            elif llvm_type == "ptr":
                value = code.emit(f"getelementptr inbounds double, ptr %buffer, i64 {fixed}")
            else:
                value = str(fixed)
            arguments.append(f"{llvm_type} {value}")
            word += 1
    code.declare("void", call.name, llvm_types(call.kinds))
    code.lines.append(f"call void @{call.name}({', '.join(arguments)}) alwaysinline")


def entry(name: str, kinds: Kinds) -> str:
    """The function NAME_entry, which calls the kernel with the words of a record."""
    code = Code()
    _call(code, Call(name, kinds, ()), HEADER, Index(code, "%n"))
    return code.text(f"{name}_entry", ["ptr noalias %table", "i64 %n"])


def fused(name: str, calls: Sequence[Call]) -> str:
    code, at = Code(), 0
    with code.loop(Index(code, "%first"), Index(code, "%stop")) as n:
        for call in calls:
            _call(code, call, at + HEADER, n)
            at += HEADER + len(call.fixed)
    return code.text(name, _LOOP)

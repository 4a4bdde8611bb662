"""The three things that compiled code needs and numba does not spell: raw pointers and calls."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

SIGNATURE = types.void(types.CPointer(types.int64), types.int64)


def _array_at(context: Any, address: Any, shape: Any, dtype: Any) -> Any:
    """A C-ordered view that owns nothing, so that no reference is counted per sample."""
    kind = types.Array(dtype.instance_type, len(shape), "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = context.get_data_type(kind.dtype)
        sides = cgutils.unpack_tuple(builder, arguments[1])
        strides = [context.get_constant(types.intp, context.get_abi_sizeof(element))]
        for side in reversed(sides[1:]):
            strides.insert(0, builder.mul(strides[0], side))
        array = context.make_array(kind)(context, builder)
        data = builder.inttoptr(arguments[0], element.as_pointer())
        populate_array(array, data, sides, strides, strides[-1], meminfo=None)
        return array._getvalue()

    return kind(types.int64, shape, dtype), generate


def _as_float(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], ir.DoubleType())

    return types.float64(types.int64), generate


def _call(context: Any, kernel: Any, words: Any, n: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        kind = ir.FunctionType(ir.VoidType(), [word.as_pointer(), word])
        function = builder.inttoptr(arguments[0], kind.as_pointer())
        builder.call(function, [builder.inttoptr(arguments[1], word.as_pointer()), arguments[2]])
        return context.get_dummy_value()

    return types.void(types.int64, types.int64, types.int64), generate


array_at = intrinsic(_array_at)
as_float = intrinsic(_as_float)
call = intrinsic(_call)

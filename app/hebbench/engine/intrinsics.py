"""An array at an address. numba's own `carray` needs its runtime, which kernels do without."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array


def _array_at(context: Any, pointer: Any, shape: Any) -> Any:
    """A C-ordered view that owns nothing, so that no reference is counted per sample."""
    kind = types.Array(pointer.dtype, len(shape), "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = context.get_data_type(kind.dtype)
        sides = cgutils.unpack_tuple(builder, arguments[1])
        strides = [context.get_constant(types.intp, context.get_abi_sizeof(element))]
        for side in reversed(sides[1:]):
            strides.insert(0, builder.mul(strides[0], side))
        array = context.make_array(kind)(context, builder)
        populate_array(array, arguments[0], sides, strides, strides[-1], meminfo=None)
        return array._getvalue()

    return kind(pointer, shape), generate


array_at = intrinsic(_array_at)

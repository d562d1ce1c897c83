"""Intrinsics that change no result, and only steer numba, LLVM or the processor to be quicker."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from solitaire_env.kernels.pointers import array_on


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """prefetch(array, index): start to bring an element into the cache. Any index is harmless."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        number = cgutils.int32_t
        takes = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], takes)
        builder.call(function, [address, number(0), number(2), number(1)])  # read, level 2, data

    return types.void(array, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def in_memory(typing: Any, items: Any) -> Any:
    """in_memory(items): a tuple as an array, until this function returns; anything else as it is.

    numba goes through a tuple by a jump for each item, and LLVM keeps the jumps of a long one.
    """
    is_tuple = isinstance(items, types.UniTuple)
    result = types.Array(items.dtype, 1, "C") if is_tuple else items

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not is_tuple:
            return args[0]
        data = cgutils.alloca_once_value(builder, args[0])
        return array_on(context, builder, result, data, cgutils.intp_t(items.count))

    return result(items), emit


@intrinsic  # type: ignore[untyped-decorator]
def opaque(typing: Any, value: Any) -> Any:
    """opaque(value): an integer or a record as it is, of which LLVM then knows nothing."""
    kind = types.unliteral(value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return hidden_from_llvm(builder, args[0], pinned=True)

    return kind(kind), emit


def hidden_from_llvm(builder: Any, value: Any, pinned: bool) -> Any:
    """For an intrinsic: a value, through an empty instruction. A pinned one stays in its loop."""
    unchanged = ir.FunctionType(value.type, [value.type])
    return builder.asm(unchanged, "", "=r,0", [value], side_effect=pinned)

"""Sets of cards, slots or actions as the bits of an integer, and the raw copies that numba lacks.

For compiled code only. Sets use at most 53 bits, so they are plain signed integers.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from solitaire_env.compiling import compiled


@intrinsic  # type: ignore[untyped-decorator]
def count(typing: Any, members: Any) -> Any:
    """count(members): the size of a set."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def lowest(typing: Any, members: Any) -> Any:
    """lowest(members): the smallest member of a set, or 64 if it is empty."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), emit


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def unpack(typing: Any, out: Any, at: Any, members: Any, size: Any) -> Any:
    """unpack(out, at, members, size): write a set as `size` bytes of 0 or 1, size constant."""
    if not isinstance(size, types.IntegerLiteral):
        return None
    width = size.literal_value

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.trunc(args[2], ir.IntType(width))
        flags = builder.bitcast(flags, ir.VectorType(ir.IntType(1), width))
        spread = builder.zext(flags, ir.VectorType(ir.IntType(8), width))
        target = builder.gep(context.make_array(out)(context, builder, args[0]).data, [args[1]])
        builder.store(spread, builder.bitcast(target, spread.type.as_pointer()), align=1)

    return types.void(out, types.int64, types.int64, size), emit


@intrinsic  # type: ignore[untyped-decorator]
def copy(typing: Any, out: Any, at: Any, source: Any, size: Any) -> Any:
    """copy(out, at, source, size): out[at : at + size] = source[:size], for arrays of bytes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target = builder.gep(context.make_array(out)(context, builder, args[0]).data, [args[1]])
        data = context.make_array(source)(context, builder, args[2]).data
        cgutils.raw_memcpy(builder, target, data, args[3], 1)

    return types.void(out, types.int64, source, types.int64), emit


@compiled
def has(members: int, member: int) -> int:
    return (members >> member) & 1


@compiled
def nth(members: int, n: int) -> int:
    """The member that has `n` smaller ones."""
    for _ in range(n):
        members &= members - 1
    member: int = lowest(members)
    return member


def members_of(members: int) -> list[int]:
    """The members of a set in rising order, for Python code."""
    return [member for member in range(64) if int(members) >> member & 1]

"""Sets of cards, slots or actions as the bits of an integer, and the raw copies that numba lacks.

For compiled code only. Sets use at most 63 bits, so they are plain signed integers.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from solitaire_env.kernels.hints import hidden_from_llvm
from solitaire_env.kernels.jit import Array, compiled
from solitaire_env.kernels.pointers import array_on

_OCTETS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_ONES = 0x0101010101010101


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


@intrinsic  # type: ignore[untyped-decorator]
def copy(typing: Any, out: Any, at: Any, source: Any, size: Any) -> Any:
    """copy(out, at, source, size): out[at : at + size] = source[:size], for arrays of bytes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to = context.make_array(out)(context, builder, args[0])
        taken = context.make_array(source)(context, builder, args[2])
        start = args[1]
        length = args[3]
        if context.enable_boundscheck:
            for array, first in ((to, start), (taken, length.type(0))):
                room = builder.mul(builder.sub(array.nitems, first), array.itemsize)
                ends = builder.add(array.nitems, length.type(1))
                cgutils.do_boundscheck(context, builder, first, ends)
                cgutils.do_boundscheck(context, builder, length, builder.add(room, length.type(1)))
        cgutils.raw_memcpy(builder, builder.gep(to.data, [start]), taken.data, length, 1)

    return types.void(out, types.int64, source, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def indices_of(typing: Any, array: Any, value: Any) -> Any:
    """indices_of(array, value): the set of the indices at which an array of 64 bytes holds it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)
        data = context.make_array(array)(context, builder, args[0]).data
        held = builder.load(builder.bitcast(data, vector.as_pointer()), align=1)
        first = ir.IntType(32)(0)
        one = builder.insert_element(held, builder.trunc(args[1], vector.element), first)
        repeated = builder.shuffle_vector(one, one, ir.VectorType(first.type, 64)(None))
        found = builder.bitcast(builder.icmp_signed("==", held, repeated), ir.IntType(64))
        # Else LLVM may move the caller's next `&` into the vector, which takes 400 instructions.
        return hidden_from_llvm(builder, found, pinned=False)

    return types.int64(array, types.int64), emit


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def scratch(typing: Any, size: Any, dtype: Any) -> Any:
    """scratch(size, dtype): an uncleared array of a constant size, until this function returns."""
    if not isinstance(size, types.IntegerLiteral):
        return None
    array_type = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = context.get_data_type(array_type.dtype)
        with builder.goto_entry_block():  # not `alloca_once`, which clears a whole first record
            data = builder.alloca(element, size.literal_value)
        data.align = 32  # so that no vector is written across two pages, which is very slow
        return array_on(context, builder, array_type, data, cgutils.intp_t(size.literal_value))

    return array_type(size, dtype), emit


@compiled
def mix(key: int, word: int) -> int:
    """A 64-bit hash of a hash so far and one more integer."""
    key = (key ^ word) * 0x2545F4914F6CDD1D
    key = (key ^ ((key >> 32) & 0xFFFFFFFF)) * 0x1C69B3F74AC4AE35
    return key ^ ((key >> 29) & 0x7FFFFFFFF)


@compiled
def unpack(out: Array, at: int, members: int, size: int) -> None:
    """Write a set as `size` bytes of 0 or 1."""
    for first in range(0, size, 8):
        copy(out, at + first, _OCTETS[(members >> first) & 255], min(size - first, 8))


@compiled
def has(members: int, member: int) -> int:
    """1 if a set has this member, else 0."""
    return (members >> member) & 1


@compiled
def find_byte(word: int, value: int) -> int:
    """The first of a word's eight bytes that holds a value, or 8. All must be below 64."""
    equal = (64 * _ONES - (word ^ (value * _ONES))) & (64 * _ONES)  # only 64 - 0 keeps bit 6
    place: int = lowest(equal) >> 3
    return place


@compiled
def nth(members: int, n: int) -> int:
    """The member that has `n` smaller ones."""
    for _ in range(n):
        members &= members - 1
    member: int = lowest(members)
    return member


def members_of(members: int) -> list[int]:
    """The members of a set in rising order, for Python code."""
    left = int(members) & (2**64 - 1)
    found = []
    while left:
        smallest = left & -left
        found.append(smallest.bit_length() - 1)
        left ^= smallest
    return found

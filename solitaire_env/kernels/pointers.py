"""Calling a kernel by its address, so that it compiles once and not into each caller."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def address_of(function: Any, *argument_types: Any) -> int:
    """Compile a kernel that returns nothing. The address holds as long as the kernel is kept."""
    function.compile(argument_types)
    result = function.overloads[argument_types]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic  # type: ignore[untyped-decorator]
def call_at(typing: Any, address: Any, arguments: Any) -> Any:
    """call_at(address, arguments): the tuple must have the very types that `address_of` got."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convention = context.call_conv
        takes = tuple(arguments)
        values = [builder.extract_value(args[1], place) for place in range(len(takes))]
        function_type = convention.get_function_type(types.none, takes)
        function = builder.inttoptr(args[0], function_type.as_pointer())
        status, _ = convention.call_function(builder, function, types.none, takes, values)
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)

    return types.void(types.int64, arguments), emit


@intrinsic  # type: ignore[untyped-decorator]
def pointer_to(typing: Any, array: Any) -> Any:
    """pointer_to(array): where its data starts, whatever their type."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.bitcast(data, context.get_value_type(types.voidptr))

    return types.voidptr(array), emit


def array_on(context: Any, builder: Any, array_type: Any, pointer: Any, size: Any) -> Any:
    """For an intrinsic: the code that makes a flat array on memory which it does not own."""
    element = context.get_data_type(array_type.dtype)
    stride = context.get_constant(types.intp, context.get_abi_sizeof(element))
    array = context.make_array(array_type)(context, builder)
    data = builder.bitcast(pointer, element.as_pointer())
    context.populate_array(
        array, data=data, shape=[size], strides=[stride], itemsize=stride, meminfo=None
    )
    return array._getvalue()


@intrinsic  # type: ignore[untyped-decorator]
def array_at(typing: Any, pointer: Any, size: Any, dtype: Any) -> Any:
    """array_at(pointer, size, dtype): as `numba.carray`, which needs reference counting."""
    array_type = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return array_on(context, builder, array_type, args[0], args[1])

    return array_type(types.voidptr, types.intp, dtype), emit

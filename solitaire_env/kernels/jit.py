"""How this package uses numba: `@kernel` for what Python calls, `@compiled` for the rest.

Compiled code has no reference counting, so it cannot allocate: callers own all arrays. Indices
are not checked either, so everything from outside is checked before it gets here.

The dispatchers below use private parts of numba, to compile sooner and to use our cache.
"""

import gc
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeAlias, TypeVar, cast

import numba
from llvmlite.binding import parse_assembly
from numba import types
from numba.core.compiler import Compiler
from numba.core.errors import TypingError
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

from solitaire_env.kernels.cache import KernelCache, is_ours, needs_addresses

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of a structured array; compiled code changes it in place


F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_FASTMATH = {"reassoc", "contract", "arcp", "nsz"}  # lets the networks' sums use SIMD

if numba.config.DISABLE_JIT:
    raise ImportError("solitaire_env's games run only as compiled code: unset NUMBA_DISABLE_JIT")


def compiled(function: F) -> F:
    """Compile a building block into each of its callers. Python can call it too.

    Examples:
        >>> @compiled
        ... def rank(card):
        ...     return card % 13 + 1
        >>> rank(card_number("QH"))
        12
    """
    options = {**_options_for(function), "forceinline": True, "no_cpython_wrapper": True}
    dispatcher = _BuildingBlock(function, targetoptions=options, pipeline_class=_BlockCompiler)
    dispatcher._cache = KernelCache(function, options)
    return cast(F, dispatcher)


def kernel(function: F) -> F:
    """Compile an entry point, which releases the GIL. It cannot allocate, and checks no index.

    Compiled code is kept on disk, until the function or anything that it uses changes. If it uses
    something whose changes cannot be seen, such as an `@overload`, it compiles in every process.

    Examples:
        >>> score = load_game("golf").rules.score
        >>> @kernel
        ... def scores(positions, out):
        ...     for i in range(len(positions)):
        ...         out[i] = score(positions[i])
        >>> out = np.ones(2, int)
        >>> scores(Simulator("golf", deals=[1, 2]).positions, out)
        >>> out.tolist()
        [0, 0]
    """
    return cast(F, _entry_point(function, {**_options_for(function), "nogil": True}))


def brief_kernel(function: F) -> F:
    """A kernel that keeps the GIL, so that no Python code runs in the middle of it."""
    return cast(F, _entry_point(function, _options_for(function)))


def _options_for(function: Callable[..., Any]) -> dict[str, Any]:
    """A user's arithmetic is done in the order written, even when a kernel of ours calls it."""
    return {**_OPTIONS, "fastmath": _FASTMATH if is_ours(function) else False}


def _entry_point(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    dispatcher = _EntryPoint(function, targetoptions=options)
    dispatcher._cache = KernelCache(function, options)
    return dispatcher


class _EntryPoint(CPUDispatcher):  # type: ignore[misc]
    def compile(self, signature: Any) -> Any:
        """Compiling makes so many objects that collecting them takes a tenth of its time."""
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(signature)
        finally:
            if was_collecting:
                gc.enable()


class _BuildingBlock(CPUDispatcher):  # type: ignore[misc]
    """Compiled without what only Python needs, which a second copy has if Python calls it."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._for_python(*args, **kwargs)

    @cached_property
    def _for_python(self) -> Any:
        options = {**self.targetoptions, "forceinline": False, "no_cpython_wrapper": False}
        return _entry_point(self.py_func, options)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile the function again for each constant that it is called with."""
        try:
            return super().get_call_template(tuple(map(types.unliteral, args)), kws)
        except TypingError:  # it may need the constant, as the size of a `scratch` array does
            return super().get_call_template(args, kws)


class _BlockCompiler(Compiler):  # type: ignore[misc]
    """Leaves optimising and machine code to the kernel that the block is inlined into."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        library = self.state.targetctx.codegen().create_library("block")
        library.enable_object_caching()
        library._optimize_final_module = partial(_keep_for_linking_only, self.state)
        self.state.library = library


def _keep_for_linking_only(state: Any) -> None:
    """Set a block's code aside for its callers, and leave the JIT only what numba looks up."""
    library = state.library
    if needs_addresses(library, state.typemap):
        return  # recursion calls real machine code, and numba must see what it cannot cache
    module = library._final_module
    variables = list(module.global_variables)
    library._finalized = True
    library._get_module_for_linking()
    environments = [str(each) for each in variables if "NumbaEnv" in each.name]
    stub = parse_assembly("\n".join(environments))
    stub.name = module.name
    stub.triple = module.triple
    stub.data_layout = module.data_layout
    library._final_module = stub

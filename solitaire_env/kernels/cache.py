"""The disk cache of compiled code, keyed by a hash of a function's code, constants and callees.

numba's own goes by one source file's time. It overlooks an edit in another file, mixes up the
closures of one factory, and forgets everything at a fresh checkout. Ours needs some
private parts of numba.
"""

import dis
import hashlib
import multiprocessing
import secrets
import sys
import sysconfig
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import Enum, EnumMeta
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.typing.templates import builtin_registry

# Free-threaded Python has the same cache tag as the ordinary one, and lays objects out otherwise.
_FREE_THREADED = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
_VERSIONS = (sys.implementation.cache_tag + _FREE_THREADED, numba.__version__, np.__version__)
_FORMAT = 2  # a new number keeps what is already on disk from being loaded

# Their code is not hashed: the versions stand for it.
_LIBRARIES = (
    "_operator",
    "builtins",
    "cmath",
    "llvmlite",
    "math",
    "numba",
    "numpy",
    "operator",
    "typing",
)
_PLAIN = int | float | complex | str | bytes | range | slice | np.dtype | numba.types.Type

# The functions being hashed, outermost first, and whether each has called back to an outer one.
_open: dict[Any, bool] = {}  # numba's lock lets one thread in at a time


class KernelCache(NullCache):  # type: ignore[misc]
    """A dispatcher asks this for each signature before it compiles, and then hands it the code."""

    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        self._function = function
        self._options = [(k, sorted(v) if isinstance(v, set) else v) for k, v in options.items()]

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Symbols are named after the function, so two with one name must hold the same code.
        name = self._function.__qualname__ = self._name(signature, context.codegen())
        if disk := self._disk(name):
            try:
                if (found := disk.load_overload(signature, context)) is not None:
                    return found
            except Exception:  # unpickling a damaged file can raise anything: compile it again
                with suppress(OSError):
                    disk.flush()
        _say_it_compiles()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if needs_addresses(result.library, result.type_annotation.typemap):
            return
        if disk := self._disk(self._name(signature, result.codegen)):
            try:
                disk.save_overload(signature, result)
            except OSError:
                _warn_unwritable(numba.config.CACHE_DIR or disk.cache_path)
            except Exception:  # its source file is not Python, or numba cannot pickle its types
                return

    @cached_property
    def _fingerprint(self) -> str | None:
        return fingerprint(self._function)

    def _name(self, signature: Any, codegen: Any) -> str:
        checks_bounds = bool(numba.config.BOUNDSCHECK)
        target = (codegen.magic_tuple(), checks_bounds, repr(numba.config.OPT), _VERSIONS)
        source = (self._function.__module__, self._fingerprint or secrets.token_hex())
        key = repr((source, str(signature), self._options, target, _FORMAT))
        digest = hashlib.sha256(key.encode()).hexdigest()
        return f"{self._function.__name__.strip('<>')}_{digest[:16]}"

    def _disk(self, name: str) -> Any:
        """Each name has its own index, so that processes which compile at once share none."""
        if self._fingerprint is None or self._numba_cache is None:
            return None
        folder = numba.config.CACHE_DIR or self._numba_cache.cache_path
        self._numba_cache._cache_file = IndexDataCacheFile(folder, name, source_stamp=None)
        return self._numba_cache

    @cached_property
    def _numba_cache(self) -> Any:
        try:
            return _Unkeyed(self._function)
        except RuntimeError:  # no source file, or no writable folder
            if Path(self._function.__code__.co_filename).is_file():
                _warn_unwritable(numba.config.CACHE_DIR or "any of numba's usual folders")
            return None


class _Unkeyed(FunctionCache):  # type: ignore[misc]
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """numba's key includes a closure's pickled cells, which differ in every process."""
        return 0


def needs_addresses(library: Any, typemap: Mapping[str, Any]) -> bool:
    """Whether compiled code holds an address of this process, or may be called through one.

    numba makes recursive calls by address, and finds none for code that was read from disk.
    """
    if any(isinstance(each, numba.types.RecursiveCall) for each in typemap.values()):
        return True
    names = [each.name for each in library._final_module.global_variables]
    return any("numba.unresolved" in name or "numba.dynamic" in name for name in names)


@cache
def _say_it_compiles() -> None:
    if sys.stderr and sys.stderr.isatty() and multiprocessing.parent_process() is None:
        print("Compiling for first use, which takes some seconds.", file=sys.stderr)


@cache
def _warn_unwritable(folder: str) -> None:
    warnings.warn(
        f"cannot write to {folder}, so kernels compile again in every process:"
        " set NUMBA_CACHE_DIR to a writable folder",
        stacklevel=1,
    )


class _UnseenError(Exception):
    """A function uses something that could be edited without a change to the hash."""


def fingerprint(function: Any) -> str | None:
    """The hash of a compiled function's Python code, or None if some edit could escape it.

    It is taken once, when the function is first needed, since numba then freezes its constants.
    """
    try:
        return _fingerprint(function, is_compiled=True)
    except _UnseenError:
        return None


def _fingerprint(function: Any, is_compiled: bool) -> str:
    if "fingerprint" in vars(function):
        return str(function.fingerprint)
    if function in _open:
        for inner in list(_open)[list(_open).index(function) + 1 :]:
            _open[inner] = True
        return str(function.__name__)
    _open[function] = False
    try:
        used = _values_used(function)
        if is_compiled and _may_call_an_overload(function, used):
            raise _UnseenError
        # Loading cached code imports the module of each function in it, so that counts too.
        digest = hashlib.sha256(
            _contents((function.__module__, function.__code__, *used))
        ).hexdigest()
    finally:
        lacks_a_caller = _open.pop(function)
    if not lacks_a_caller:
        function.fingerprint = digest
    return digest


def _values_used(function: FunctionType) -> list[Any]:
    attributes = _names_in(function.__code__, ("LOAD_ATTR", "LOAD_METHOD"))
    own = dict.fromkeys(_names_in(function.__code__, ("LOAD_GLOBAL",)))
    names = list(dict.fromkeys(attributes))
    used = [function.__defaults__, *(cell.cell_contents for cell in function.__closure__ or ())]
    used += [function.__globals__[name] for name in own if name in function.__globals__]
    searched = set()
    for value in used:  # which grows: `a.b.c` reaches `c` through two modules
        if isinstance(value, ModuleType) and not _in_library(value) and value not in searched:
            searched.add(value)
            used += [getattr(value, name) for name in names if hasattr(value, name)]
    return used


def _names_in(code: CodeType, operations: tuple[str, ...]) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in operations:
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant, operations)


def _may_call_an_overload(function: FunctionType, used: list[Any]) -> bool:
    """The code of an `@overload` is in numba's registry, and not in the function that is called.

    A user may overload a library's function, a method or an operator too, so once there is any
    overload from outside the libraries, no user's function is cached.
    """
    if any(isinstance(value, FunctionType) and not _in_library(value) for value in used):
        return True
    if is_ours(function):
        return False
    templates = list(builtin_registry.attributes) + list(builtin_registry.functions)
    overloads = (getattr(template, "_overload_func", None) for template in templates)
    return any(_is_users(overload) for overload in overloads if isinstance(overload, FunctionType))


def _is_users(function: FunctionType) -> bool:
    """By its globals, since `functools.wraps` lends a function another's `__module__`."""
    return function.__globals__.get("__name__", "").partition(".")[0] not in _LIBRARIES


def is_ours(function: Callable[..., Any]) -> bool:
    """Whether this package defines the function, and not a user."""
    return str(function.__module__).partition(".")[0] in ("solitaire_env", "solitaire_agents")


def _in_library(value: Any) -> bool:
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return isinstance(value, np.ufunc) or str(home).partition(".")[0] in _LIBRARIES


def _contents(value: Any) -> bytes:
    if isinstance(value, Enum):
        return _contents((type(value), value.name))
    if isinstance(value, EnumMeta):
        members: Any = value.__members__
        return _contents({name: member.value for name, member in members.items()})
    if isinstance(value, tuple | list):
        parts = [hashlib.sha256(_contents(part)).digest() for part in value]
        return repr(getattr(value, "_fields", ())).encode() + b"".join(parts)
    if isinstance(value, set | frozenset):
        return b"".join(sorted(map(_contents, value)))
    if isinstance(value, dict):
        return _contents(list(value.items()))
    if isinstance(value, np.ndarray | np.generic):
        return f"{value.dtype} {value.shape}".encode() + value.tobytes()
    if isinstance(value, CodeType):
        return value.co_code + _contents((value.co_consts, value.co_names, value.co_varnames))
    if isinstance(value, ModuleType):
        return value.__name__.encode() if _in_library(value) else b"module"
    if value is None or value is Ellipsis or isinstance(value, _PLAIN):
        return repr(value).encode()
    return _contents_of_callable(value)


def _contents_of_callable(value: Any) -> bytes:
    if isinstance(value, numba.core.dispatcher.Dispatcher):
        options = _contents((value.targetoptions, value.locals))
        return _fingerprint(value.py_func, is_compiled=True).encode() + options
    if hasattr(value, "_defn"):  # an intrinsic, whose Python code writes the machine code
        return _fingerprint(value._defn, is_compiled=False).encode()
    if isinstance(value, type) and issubclass(value, tuple | BaseException):
        fields = (getattr(value, "_fields", ()), getattr(value, "_field_defaults", {}))
        return _contents((value.__module__, value.__qualname__, fields))
    if callable(value) and _in_library(value) and not type(value).__module__.startswith("numba"):
        return f"{getattr(value, '__module__', '')}.{value.__name__}".encode()
    if isinstance(value, FunctionType):
        return _fingerprint(value, is_compiled=False).encode()
    raise _UnseenError

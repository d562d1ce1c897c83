"""`Translator`, which compiles an author's plain functions against the packed table."""

from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from solitaire_env.kernels import compiled
from solitaire_env.piles.design import Function
from solitaire_env.piles.packed import FOR_RULES

_LIBRARIES = ("math", "numba", "numpy", "operator")  # numba knows these as they are


class Translator:
    """Gives a compiled copy of an author's function, and leaves the plain one as it is.

    Args:
        twins: What stands for each of the kit's functions that touch the table.
    """

    def __init__(self, twins: dict[Function, Function] = FOR_RULES) -> None:
        self._copies = dict(twins)
        self.used = set[Function]()  # all that were asked for, and all that those name

    def __call__(self, function: Function) -> Function:
        self.used.add(function)
        if function not in self._copies:
            self._translate(function)
        return self._copies[function]

    def _translate(self, function: Function) -> None:
        cells = tuple(CellType() for _ in function.__closure__ or ())
        # numba imports a cached function's module by name, which would run an author's file again.
        scope = {"__name__": __name__}
        copy = FunctionType(function.__code__, scope, None, function.__defaults__, cells)
        self._copies[function] = compiled(copy)  # before its callees, one of which may be itself
        names = {*names_in(function.__code__)}
        for name in names & function.__globals__.keys():
            scope[name] = self._constant(function.__globals__[name], names)
        for cell, own in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self._constant(own.cell_contents, names)

    def _constant(self, value: Any, names: set[str]) -> Any:
        """A value in the form that numba takes. Of a module, only these names are needed."""
        if type(value) in (list, tuple, range):
            return tuple(self._constant(item, names) for item in value)
        if isinstance(value, FunctionType) and not _is_library(value.__module__):
            return self(value)
        if isinstance(value, ModuleType) and not _is_library(value.__name__):
            module = ModuleType(value.__name__)
            for name in names & vars(value).keys():
                setattr(module, name, self._constant(getattr(value, name), names - {name}))
            return module
        return value


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that a function names, in its nested functions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def _is_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES

"""Keeping a game that is built in a notebook apart from the cells that are run after it.

All cells share one namespace, so a second game's `COLUMNS` or helpers would replace the first's.
"""

from dataclasses import fields, replace
from types import FunctionType
from typing import Any, TypeVar

from solitaire_env.piles.design import Design, Move
from solitaire_env.piles.translator import names_in

Part = TypeVar("Part", Design, Move)

_MAIN = ("__main__", "__mp_main__")  # the second is a script's name in a worker process


class _Globals(dict[str, Any]):
    """A function's own globals. A name that they lack is looked up in the notebook."""

    def __init__(self, notebook: dict[str, Any]) -> None:
        super().__init__(__name__=notebook["__name__"])
        self._notebook = notebook

    def __missing__(self, name: str) -> Any:
        return self._notebook[name]


def with_own_globals(design: Design) -> Design:
    """The design, with copies of the functions of `__main__` that keep their globals' values."""
    copies: dict[FunctionType, FunctionType] = {}

    def own(value: Any) -> Any:
        if not isinstance(value, FunctionType) or value.__globals__.get("__name__") not in _MAIN:
            return value
        if value not in copies:
            scope = _Globals(value.__globals__)
            copy = FunctionType(value.__code__, scope, None, value.__defaults__, value.__closure__)
            copy.__kwdefaults__ = value.__kwdefaults__
            copy.__doc__ = value.__doc__
            copies[value] = copy  # before its callees, one of which may be itself
            for name in value.__globals__.keys() & names_in(value.__code__):
                scope[name] = own(value.__globals__[name])
        return copies[value]

    def with_own_fields(part: Part) -> Part:
        return replace(part, **{each.name: own(getattr(part, each.name)) for each in fields(part)})

    moves = {
        move: replace(with_own_fields(move), rules=tuple(map(own, move.rules)))
        for move in design.moves
    }
    actions = tuple(action._replace(move=moves[action.move]) for action in design.actions)
    return replace(with_own_fields(design), moves=tuple(moves.values()), actions=actions)

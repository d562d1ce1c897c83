"""The package's errors, and the checks of arguments that raise them."""

import operator
import reprlib
from collections.abc import Collection, Iterable
from importlib.util import find_spec
from typing import Any


class IllegalMoveError(ValueError):
    """A move that the rules forbid. The message names the rule."""


class MissingExtraError(ImportError):
    """A feature whose optional dependencies are not installed."""


def require(extra: str, purpose: str, *modules: str) -> None:
    """Raise `MissingExtraError`, which says what to install, unless all the modules are there.

    Args:
        extra: The package's extra that has them.
        purpose: What needs them, to start the message.
        *modules: The names by which they are imported.
    """
    for module in modules:
        if find_spec(module) is None:
            raise MissingExtraError(
                f"{purpose} needs {module}: install the extra solitaire-env[{extra}]"
                f" (in a checkout, pip install '.[{extra}]')"
            )


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`; else a ValueError lists them under `name`."""
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}, not {reprlib.repr(value)}")
    return value


def check_integer(name: str, value: Any, low: int, high: int) -> int:
    """Return an integer from `low` to `high` as an int. The error for all else says `name`."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool):
        raise TypeError(f"{name} must be an integer, not {reprlib.repr(value)}")
    if not low <= number <= high:
        raise ValueError(f"{name} must be from {low:,} to {high:,}, not {reprlib.repr(number)}")
    return number


def check_integers(name: str, values: Iterable[Any], low: int, high: int) -> tuple[int, ...]:
    """`check_integer` for each value. `name` is that of one of them."""
    given = tuple(values)
    if {*map(type, given)} == {int} and low <= min(given) and max(given) <= high:
        return given  # the usual case, in a tenth of the time
    return tuple(check_integer(name, value, low, high) for value in given)

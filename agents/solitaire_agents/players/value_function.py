"""A user's batched value function, and the checks of what it returns."""

import reprlib
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import numpy as np

from solitaire_agents.players.playing import AgentError
from solitaire_env.authoring import Array

ValueFunction = Callable[[Array], Any]

MAX_ROWS = 4096  # in one call, which bounds the memory that a network takes


def name_of(function: Callable[..., Any]) -> str:
    """The name of a function, or the class of another callable."""
    if isinstance(function, partial):
        return name_of(function.func)
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def chances_from(function: ValueFunction, afterstates: Array) -> Array:
    """`[N]` win chances of `[N, size]` afterstates, or an AgentError that names the function."""
    chances = np.empty(len(afterstates))
    for first in range(0, len(afterstates), MAX_ROWS):
        part = slice(first, first + MAX_ROWS)
        chances[part] = _checked_call(function, afterstates[part])
    return chances


def _checked_call(function: ValueFunction, afterstates: Array) -> Array:
    try:
        returned = function(afterstates)
        chances = np.asarray(returned)
    except AgentError:
        raise
    except Exception as error:
        raise AgentError(
            f"the value function {name_of(function)} raised {type(error).__name__}: {error}"
        ) from error
    count = len(afterstates)
    if chances.dtype.kind not in "biuf":
        _refuse(function, f"{reprlib.repr(returned)}, and must return an array of win chances")
    if chances.shape != (count,):
        _refuse(function, f"shape {chances.shape} for {count} afterstates, not ({count},)")
    if np.isnan(chances).any():
        _refuse(function, f"NaN for {np.isnan(chances).sum()} of {count} afterstates")
    outside = chances[(chances < 0) | (chances > 1)]
    if len(outside):
        _refuse(function, f"{outside[0]}, and a win chance is from 0 to 1: is it a logit?")
    return chances


def _refuse(function: ValueFunction, fault: str) -> NoReturn:
    raise AgentError(f"the value function {name_of(function)} returned {fault}")

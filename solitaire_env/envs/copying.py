"""A quick `copy.deepcopy` of an environment, which tree searches call for each node.

`deepcopy` takes each object apart as pickling does, for microseconds each. The kinds of object that
an environment always holds are copied directly here, and any others are left to `deepcopy`.
"""

from collections.abc import Callable
from copy import copy, deepcopy
from typing import Any, TypeVar

import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Box, Discrete

from solitaire_env.envs.render_modes import Renderer

T = TypeVar("T")
Memo = dict[int, Any]  # as `deepcopy` has it: the copy of each object so far, by its id

_IMMUTABLE = (str, int, type(None), np.dtype, np.number)


def copy_attributes(original: T, memo: Memo) -> T:
    """A deep copy of an object that is no more than its attributes."""
    twin = memo[id(original)] = object.__new__(type(original))
    vars(twin).update(vars(original))
    _replace_values(vars(twin), memo)
    return twin


def _copy_dict(original: dict[Any, Any], memo: Memo) -> dict[Any, Any]:
    if {*map(type, original)} != {str}:
        return deepcopy(original, memo)
    twin = memo[id(original)] = original.copy()
    _replace_values(twin, memo)
    return twin


def _replace_values(values: dict[str, Any], memo: Memo) -> None:
    """Replace each value with a deep copy of it."""
    for name, value in values.items():
        if isinstance(value, _IMMUTABLE):
            continue
        if id(value) not in memo:
            memo[id(value)] = _COPIERS.get(type(value), deepcopy)(value, memo)
        values[name] = memo[id(value)]


def _copy_generator(generator: np.random.Generator, memo: Memo) -> np.random.Generator:
    bits = generator.bit_generator
    if type(bits) is not np.random.PCG64:  # the one that Gymnasium makes
        return deepcopy(generator, memo)
    twin = np.random.PCG64(copy(bits.seed_seq))  # type: ignore[arg-type]
    twin.state = bits.state
    return np.random.Generator(twin)


_COPIERS: dict[type, Callable[[Any, Memo], Any]] = {
    dict: _copy_dict,
    np.ndarray: np.ndarray.__deepcopy__,
    Box: copy_attributes,
    Discrete: copy_attributes,
    Renderer: lambda renderer, _: copy(renderer),  # which leaves out its window
    EnvSpec: lambda spec, _: copy(spec),  # its keywords may hold a large pool of starts
    np.random.Generator: _copy_generator,
}

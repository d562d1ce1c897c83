"""Writing observations from compiled code, for environments and for the simulator."""

from functools import cache

import numba
import numpy as np

from solitaire_env.core.game import Game
from solitaire_env.kernels import Array, Record, compiled, kernel
from solitaire_env.kernels.pointers import address_of, array_at, call_at, pointer_to
from solitaire_env.utils.errors import check_choice

_BYTE = np.dtype(np.uint8)


def observer_of(game: Game, obs: str) -> int:
    """The address of the compiled function that writes one observation, for `observe_at`.

    Kernels call it by its address, so each is compiled once a game, not once an encoding.
    """
    return _observer(game, check_choice("obs", obs, game.encodings))[1]


@cache
def _observer(game: Game, obs: str) -> tuple[object, int]:
    encoding = game.encodings[obs]
    observe = encoding.observe
    size = encoding.size
    dtype = np.dtype(encoding.dtype)

    @kernel
    def write_observation(position: Record, pointer: int) -> None:
        row = array_at(pointer, size, dtype)
        for i in range(size):
            row[i] = 0
        observe(position, row)

    # The kernel is kept too, since its code lives only as long as it does.
    takes = (numba.from_dtype(game.position), numba.types.voidptr)
    return write_observation, address_of(write_observation, *takes)


@compiled
def observe_at(observer: int, position: Record, row: Array) -> None:
    call_at(observer, (position, pointer_to(row)))


def as_bytes(observations: Array) -> Array:
    """The one type in which kernels take rows of observations, so that they compile once."""
    return observations if observations.dtype is _BYTE else observations.view(_BYTE)

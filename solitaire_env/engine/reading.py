"""From users' `cards` observations and typed tables to positions that kernels can trust."""

import reprlib
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from solitaire_env.core.cards import NO_CARD
from solitaire_env.core.encoding import Encoding
from solitaire_env.core.game import Game, Variant
from solitaire_env.engine.moving import as_bytes, observe_at, observer_of
from solitaire_env.engine.settings import check_size
from solitaire_env.kernels import Array, kernel
from solitaire_env.kernels.threads import in_parts

_PURPOSE = "Simulator.from_observations"
_READING = "reading a table from text"


def positions_from(game: Game, variant: int, cards: Any, threads: int) -> Array:
    """The positions that give these observations, with their hidden cards in any order."""
    game.part("hidden.recall", _PURPOSE)
    encoding = game.part("encodings.cards", _PURPOSE)
    seen = _checked(cards, encoding)
    positions, sound, again = _recall(game, variant, seen, threads)
    if not sound.all():
        raise ValueError(
            f"observation {sound.argmin()} is not consistent: it does not show a position"
            f" of {game.title} with each card in one place"
        )
    if (differs := again != seen).any():
        row, column = np.argwhere(differs)[0]
        raise ValueError(
            f"observation {row} is not consistent:"
            f" its `{field_at(encoding, column)}` disagrees with the rest"
        )
    return positions


def observation_in(text: str, game: Game, variant: Variant) -> Array:
    """The `cards` observation of a table that `Notation.show` gave, or that was typed so."""
    seen, given = read_fields(text, game, variant)
    game.part("hidden.recall", _READING)
    _, sound, again = _recall(game, variant.number, seen[None], 1)
    if not sound[0] or (again[0] != seen)[given].any():
        raise ValueError(f"no player of {game.title} is ever asked to move at this table")
    return again


def read_fields(text: str, game: Game, variant: Variant) -> tuple[Array, Array]:
    """A row of `cards` from `Notation.read_table`, and which of its values were given."""
    if not isinstance(text, str):
        raise TypeError(f"a table must be text, not {type(text).__name__}")
    read_table = game.part("notation.read_table", _READING)
    encoding = game.part("encodings.cards", _READING)
    fields = read_table(text, variant)
    seen = np.zeros(encoding.size, encoding.dtype)
    given = np.zeros(encoding.size, bool)
    for name, typed in fields.items():
        field = encoding.position.fields[name]
        values = np.atleast_1d(typed).tolist()
        values += [NO_CARD] * (field.size - len(values))
        if len(values) > field.size or not 0 <= min(values) <= max(values) <= np.max(field.high):
            raise ValueError(f"no game of {game.title} has {reprlib.repr(typed)} as its `{name}`")
        encoding.split(seen)[name][:] = values
        encoding.split(given)[name][:] = True
    return seen, given


def field_at(encoding: Encoding, column: int) -> str:
    """The name of the field that holds this value of an observation."""
    fields = encoding.split(np.arange(encoding.size))
    return next(name for name, columns in fields.items() if column in columns)


def _checked(observations: Any, encoding: Encoding) -> Array:
    """Rows that lie within an encoding's space. One observation counts as one row."""
    given = np.atleast_2d(observations)
    if given.ndim != 2 or given.shape[1] != encoding.size:
        raise ValueError(
            f"observations must be rows of obs='cards', with shape (n, {encoding.size}),"
            f" not {given.shape}"
        )
    if given.dtype.kind not in "iuf":
        raise TypeError(f"observations must be numbers, not {given.dtype}")
    check_size(len(given))
    high = np.array(
        encoding.action.high * encoding.actions + encoding.position.high, encoding.dtype
    )
    with np.errstate(invalid="ignore"):
        seen = given.astype(encoding.dtype, order="C")
    wrong = (seen != given) | (seen < 0) | (seen > high)
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise ValueError(
            f"observation {row} has {given[row, column]} in `{field_at(encoding, column)}`,"
            f" which holds whole numbers from 0 to {high[column]}"
        )
    return seen


def _recall(game: Game, variant: int, seen: Array, threads: int) -> tuple[Array, Array, Array]:
    """For each observation: its position, whether that is sound, and how it is observed."""
    positions = np.zeros(len(seen), game.position)
    sound = np.empty(len(seen), bool)
    again = np.empty_like(seen)
    observer = observer_of(game, "cards")
    arguments = (seen, variant, observer, positions, sound, as_bytes(again))
    in_parts(_recall_kernel(game), len(seen), min(threads, len(seen)), *arguments)
    return positions, sound, again


@cache
def _recall_kernel(game: Game) -> Callable[..., None]:
    recall = game.part("hidden.recall", _PURPOSE)

    @kernel
    def recall_all(
        first: int,
        last: int,
        seen: Array,
        variant: int,
        observer: int,
        positions: Array,
        sound: Array,
        again: Array,
    ) -> None:
        for i in range(first, last):
            sound[i] = recall(positions[i], seen[i], variant)
            if sound[i]:
                observe_at(observer, positions[i], again[i])

    return recall_all

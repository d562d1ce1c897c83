"""From users' `cards` observations and typed tables to positions that kernels can trust."""

import reprlib
from functools import cache
from typing import Any, NoReturn

import numpy as np

from solitaire_env.core.cards import NO_CARD
from solitaire_env.core.encoding import Encoding
from solitaire_env.core.game import Game, Variant
from solitaire_env.engine.observers import observe_at, observer_of
from solitaire_env.engine.settings import check_size
from solitaire_env.kernels import Array, compiled, kernel
from solitaire_env.kernels.threads import in_parts

_PURPOSE = "Simulator.from_observations"
_READING = "reading a table from text"

# What can be wrong with an observation.
_SOUND, _OUT_OF_RANGE, _NO_POSITION, _DIFFERS = range(4)


def positions_from(game: Game, variant: int, cards: Any, threads: int) -> Array:
    """The `[B]` positions that give these observations, with their hidden cards in any order."""
    reader = _reader(game)
    given = _checked(cards, reader.encoding)
    seen = _as_stored(given, reader.encoding)
    positions, faults, again = reader.read(variant, seen, threads)
    if not np.count_nonzero(faults):
        return positions
    row = int(np.flatnonzero(faults)[0])
    if faults[row] == _OUT_OF_RANGE:
        _refuse_values(given, ~((seen >= 0) & (seen <= reader.high)), reader.encoding)
    if faults[row] == _NO_POSITION:
        raise ValueError(
            f"observation {row} is not consistent: it does not show a position"
            f" of {game.title} with each card in one place"
        )
    field = field_at(reader.encoding, int((again[row] != seen[row]).argmax()))
    raise ValueError(f"observation {row} is not consistent: its `{field}` disagrees with the rest")


def observation_in(text: str, game: Game, variant: Variant) -> Array:
    """The `cards` observation of a table that `Notation.show` gave, or that was typed so."""
    seen, given = read_fields(text, game, variant)
    game.part("hidden.recall", _READING)
    _, faults, again = _reader(game).read(variant.number, seen[None], 1)
    if faults[0] not in (_SOUND, _DIFFERS) or (again[0] != seen)[given].any():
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
    """Rows of numbers, as long as an encoding's. One observation counts as one row."""
    given = np.asarray(observations)
    if given.ndim == 1:
        given = given[None]
    if given.ndim != 2 or given.shape[1] != encoding.size:
        raise ValueError(
            f"observations must be rows of obs='cards', with shape (n, {encoding.size}),"
            f" not {given.shape}"
        )
    if given.dtype.kind not in "iuf":
        raise TypeError(f"observations must be numbers, not {given.dtype}")
    check_size(len(given))
    return given


def _as_stored(given: Array, encoding: Encoding) -> Array:
    """A copy in the encoding's type, which nothing can change after it has been checked."""
    if given.dtype == encoding.dtype:
        return given.copy()
    with np.errstate(invalid="ignore"):
        seen = given.astype(encoding.dtype, order="C")
    if (changed := seen != given).any():
        _refuse_values(given, changed, encoding)
    return seen


def _refuse_values(given: Array, wrong: Array, encoding: Encoding) -> NoReturn:
    row, column = np.argwhere(wrong)[0]
    raise ValueError(
        f"observation {row} has {given[row, column]} in `{field_at(encoding, column)}`,"
        f" which holds whole numbers from 0 to {encoding.space().high[column]}"
    )


class _Reader:
    """Turns one game's `cards` observations back into positions."""

    def __init__(self, game: Game) -> None:
        from_observation = game.part("hidden.recall", _PURPOSE)
        self.encoding: Encoding = game.part("encodings.cards", _PURPOSE)
        self.high = self.encoding.space().high
        self._position = game.position
        self._observer = observer_of(game, "cards")

        @kernel
        def read_each(
            first: int,
            last: int,
            seen: Array,
            high: Array,
            variant: int,
            observer: int,
            positions: Array,
            faults: Array,
            again: Array,
        ) -> None:
            for i in range(first, last):
                if not _lies_within(seen[i], high):
                    faults[i] = _OUT_OF_RANGE
                elif not from_observation(positions[i], seen[i], variant):
                    faults[i] = _NO_POSITION
                else:
                    observe_at(observer, positions[i], again[i])
                    faults[i] = _SOUND if _are_equal(again[i], seen[i]) else _DIFFERS

        self._read_each = read_each

    def read(self, variant: int, seen: Array, threads: int) -> tuple[Array, Array, Array]:
        """For each of `[B, size]` rows: its position, its fault, and how that is observed."""
        positions = np.zeros(len(seen), self._position)
        faults = np.empty(len(seen), np.uint8)
        again = np.empty(seen.shape, seen.dtype)
        arguments = (seen, self.high, variant, self._observer, positions, faults, again)
        in_parts(self._read_each, len(seen), min(threads, len(seen)), *arguments)
        return positions, faults, again


_reader = cache(_Reader)


@compiled
def _lies_within(row: Array, high: Array) -> bool:
    within = True
    for i in range(len(row)):
        within &= (row[i] >= 0) & (row[i] <= high[i])
    return within


@compiled
def _are_equal(row: Array, other: Array) -> bool:
    equal = True
    for i in range(len(row)):
        equal &= row[i] == other[i]
    return equal

"""Where a batch's next episodes come from: all deals, the winnable ones, or a pool of starts."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from solitaire_env.core.game import Game
from solitaire_env.engine import steps
from solitaire_env.engine.settings import Settings
from solitaire_env.kernels import Array
from solitaire_env.kernels.records import record_type
from solitaire_env.solver.dealing import winnable_deals
from solitaire_env.solver.solving import solve_many, solver_for
from solitaire_env.states.starts import Items, check_starts, deals_and_decks
from solitaire_env.states.state import State
from solitaire_env.utils.migrations import restored

ENTRY = np.dtype(
    [
        ("deal", np.uint64),
        ("table", np.int64),  # its row in `Pool.tables`, or -1 for a deal number, which needs none
        ("weight_so_far", np.float64),  # with that of the entries before it; the mean weight is 1
    ],
    align=True,
)


class Pool(NamedTuple):
    """An entry for each start, and a table for each deck or state among them."""

    entries: Array
    tables: Array

    def weighted(self, weights: Array) -> "Pool":
        """The entries with a weight above 0, each drawn as often as its weight says."""
        drawn = weights > 0
        entries = self.entries[drawn]
        so_far = np.cumsum(weights[drawn] / weights.max())
        entries["weight_so_far"] = so_far * (len(entries) / so_far[-1])
        return Pool(entries, self.tables)


@cache
def table_type(game: Game) -> np.dtype[Any]:
    return record_type(
        [
            ("position", game.position),  # unless no move has been made
            ("history", np.uint8, (game.longest,)),
            ("deck", np.int8, (52,)),
            ("moves", np.uint8),
            ("numbered", np.bool_),
        ]
    )


def pool_of(game: Game, items: Items) -> Pool:
    """Lay out checked starts."""
    entries = np.zeros(len(items), ENTRY)
    entries["table"] = -1
    if isinstance(items, np.ndarray):
        entries["deal"] = items
        return Pool(entries, np.zeros(0, table_type(game)))
    entries["deal"], decks = deals_and_decks(items)
    laid = [i for i, item in enumerate(items) if not isinstance(item, int)]
    entries["table"][laid] = np.arange(len(laid))
    tables = np.zeros(len(laid), table_type(game))
    tables["deck"] = decks[laid]
    for row, i in enumerate(laid):
        if isinstance(state := items[i], State):
            table = tables[row]
            moves = len(state.actions)
            table["position"] = state.position
            table["numbered"] = state.deal is not None
            table["history"][:moves] = state.actions
            table["moves"] = moves
    return Pool(entries, tables)


def check_weights(weights: Any, size: int) -> Array:
    """One weight for each of `size` starts. None weighs them all alike."""
    if weights is None:
        return np.ones(size)
    given = np.asarray(weights)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"weights must be a list of numbers, not of {given.dtype}")
    if given.shape != (size,):
        raise ValueError(f"weights must have shape ({size},), one a start, not {given.shape}")
    wrong = ~np.isfinite(given) | (given < 0)
    if wrong.any():
        i = wrong.argmax()
        raise ValueError(f"weights must be finite and not negative, but weight {i} is {given[i]}")
    if not given.any():
        raise ValueError("the weights are all 0, so no start could be drawn")
    return given.astype(np.float64)


class Starts:
    """`pool` is what kernels draw from. While it is empty, they draw from all deals."""

    pool: Pool
    items: Items  # the starts as they were given
    _all: Pool  # those laid out
    _allowed: Array  # which of them may be drawn

    def __init__(self, game: Game, settings: Settings) -> None:
        if settings.winnable_only:
            solver_for(game)
        self._game = game
        self._settings = settings
        self.set_starts(None, None)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        tables = restored(self.pool.tables, table_type(self._game))
        self.pool = Pool(restored(self.pool.entries, ENTRY), tables)
        self._all = Pool(restored(self._all.entries, ENTRY), tables)

    def __copy__(self) -> "Starts":
        """The copy shares the arrays, which are only ever replaced, and never changed."""
        twin = object.__new__(Starts)
        vars(twin).update(vars(self))
        return twin

    @property
    def unweighted(self) -> Pool:
        """Every start, whether or not it can be drawn."""
        return self._all

    def set_starts(self, starts: Any, weights: Any) -> None:
        game = self._game
        variant = self._settings.variant
        if starts is None:
            if weights is not None:
                raise ValueError("weights need starts to weigh")
            self.items = np.empty(0, np.uint64)
            self._allowed = np.empty(0, bool)
            self._all = pool_of(game, self.items)
            self.pool = self._all
            return
        items = self.items
        everything = self._all
        allowed = self._allowed
        if not self._holds(starts):  # new weights alone need no checking and solving again
            items = check_starts(starts, game, **variant)
            if not len(items):
                raise ValueError("starts is empty: give at least one deal, deck or state")
        chances = check_weights(weights, len(items))
        if items is not self.items and not self._holds(items):
            everything = pool_of(game, items)
            allowed = np.ones(len(items), bool)
            if self._settings.winnable_only:
                allowed = np.array(solve_many(game.name, items, **variant)) == "winnable"
        chances[~allowed] = 0
        if not chances.any():
            among = "with a weight above 0 " if allowed.any() else ""
            raise ValueError(f"winnable_only is set, but none of the starts {among}is winnable")
        self.pool = everything.weighted(chances)
        self.items = items
        self._all = everything
        self._allowed = allowed

    def _holds(self, starts: Any) -> bool:
        if isinstance(self.items, np.ndarray):
            numbers = isinstance(starts, np.ndarray) and starts.dtype == np.uint64
            return numbers and len(starts) > 0 and np.array_equal(starts, self.items)
        if not isinstance(starts, list | tuple) or len(starts) != len(self.items):
            return False
        pairs = zip(starts, self.items, strict=True)
        return all(type(new) is type(old) and new == old for new, old in pairs)

    def prepare(
        self, episodes: Array, seeds: tuple[Array, Array] | None, drawing: Array, threads: int
    ) -> None:
        """Seed some episodes, and with `winnable_only` find the next deal of those that draw.

        The search is slow, and works on a copy of their streams, so Ctrl-C changes no episode.
        """
        found = None
        if self._settings.winnable_only and len(drawing) and not len(self.pool.entries):
            streams = episodes["deals"].copy()
            if seeds is not None:
                streams["state"][seeds[0]] = seeds[1]
            variant = self._settings.variant.number
            found = winnable_deals(self._game, variant, streams[drawing], threads)
        if seeds is not None:
            steps.seed(episodes, *seeds)
        if found is not None:
            episodes["upcoming"][drawing], episodes["deals"][drawing] = found

"""Where a batch's next episodes come from: all deals, the winnable ones, or a pool of starts."""

from typing import Any

import numpy as np

from solitaire_env.contract.game import Game
from solitaire_env.engine import episodes as episode_records
from solitaire_env.engine.keywords import Settings
from solitaire_env.engine.pool import ENTRY, Pool, check_weights, pool_of, table_type
from solitaire_env.engine.stored import restored
from solitaire_env.kernels.arrays import Array
from solitaire_env.records.starts import Items, check_starts
from solitaire_env.solver.solving import solve_many, solver_for, winnable_deals


class Supply:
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

    def set_starts(self, starts: Any, weights: Any) -> None:
        game = self._game
        variant = self._settings.variant
        if starts is None:
            if weights is not None:
                raise ValueError("weights need starts to weigh")
            self.items = np.empty(0, np.uint64)
            self._allowed = np.empty(0, bool)
            self.pool = self._all = pool_of(game, self.items)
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
            episode_records.seed(episodes, *seeds)
        if found is not None:
            episodes["upcoming"][drawing], episodes["deals"][drawing] = found

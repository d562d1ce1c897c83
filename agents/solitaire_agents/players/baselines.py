"""The players that every other is measured against."""

from typing import Any

import numpy as np

from solitaire_agents.players.agent import Agent, best_legal
from solitaire_env.compiling import Array
from solitaire_env.games.scorpion.position import FACE_DOWN, TABLE
from solitaire_env.registry import load_game


class Random(Agent):
    """Uniform over the legal actions."""

    name = "random"

    def __init__(self, game: str) -> None:
        encodings = load_game(game).encodings
        smallest = min(encodings, key=lambda obs: encodings[obs].size)
        super().__init__(game, smallest, skip_forced=True)

    def act(self, observations: Any, masks: Any) -> Array:
        """It does not look, so any encoding will do."""
        blank = np.zeros((len(masks), self.game.encodings[self.obs].size), np.uint8)
        return super().act(blank, masks)

    def choose(self, observations: Array, masks: Array) -> Array:
        return best_legal(self.rng.random(masks.shape, np.float32), masks)


class AlwaysPlay(Random):
    """Never discards a card that fits, and picks among its slots at random."""

    name = "greedy"

    def choose(self, observations: Array, masks: Array) -> Array:
        merit = self.rng.random(masks.shape, np.float32)
        merit[:, self.game.discard] = -1
        return best_legal(merit, masks)


class Uncover(Agent):
    """Scorpion: a random move among those that turn a card or empty a column, else any."""

    name = "greedy"

    def __init__(self, game: str) -> None:
        super().__init__(game, "cards", skip_forced=True)

    def choose(self, observations: Array, masks: Array) -> Array:
        under = self.game.encodings["cards"].split(observations)["under"]
        merit = self.rng.random(masks.shape, np.float32)
        merit[:, :52] += (under == FACE_DOWN) | (under == TABLE)
        return best_legal(merit, masks)

"""The untrained agents that results are set beside: `random`, and the base of each `greedy`."""

from typing import Any

import numpy as np

from solitaire_agents.players.agent import Agent, best_legal
from solitaire_env import load_game
from solitaire_env.authoring import Array


class Baseline(Agent):
    """Takes a random one of the legal actions that have the highest merit."""

    name = "greedy"

    def __init__(self, game: str, obs: str) -> None:
        super().__init__(game, obs, skip_forced=True)

    def merits(self, observations: Array, masks: Array) -> Array:
        """`[B, num_actions]`, in whole numbers."""
        return np.zeros(masks.shape, np.float32)

    def choose(self, observations: Array, masks: Array) -> Array:
        luck = self.rng.random(masks.shape, np.float32)
        return best_legal(luck + self.merits(observations, masks), masks)

    def weigh(self, observations: Array, masks: Array) -> Array:
        merits = np.where(masks, self.merits(observations, masks), -np.inf)
        best: Array = merits == merits.max(axis=1, keepdims=True)
        return np.asarray(best / best.sum(axis=1, keepdims=True))


class Random(Baseline):
    """Uniform over the legal actions."""

    name = "random"

    def __init__(self, game: str) -> None:
        honest = {obs: e for obs, e in load_game(game).encodings.items() if not e.sees_all_cards}
        cheapest = "cards" if "cards" in honest else min(honest, key=lambda obs: honest[obs].size)
        super().__init__(game, cheapest)

    def _checked(self, observations: Any, masks: Any) -> tuple[Array, Array]:
        """It does not look, so any encoding will do."""
        blank = np.zeros((len(masks), self.game.encodings[self.obs].size), np.uint8)
        return super()._checked(blank, masks)


class AlwaysPlay(Random):
    """Never passes up a card that fits, and picks among its plays at random."""

    name = "greedy"

    def merits(self, observations: Array, masks: Array) -> Array:
        merits = np.zeros(masks.shape, np.float32)
        merits[:, self.game.discard] = -1
        return merits

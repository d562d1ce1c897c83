"""What an agent is."""

from abc import ABC, abstractmethod
from copy import copy
from typing import Any

import numpy as np

from solitaire_env.compiling import Array
from solitaire_env.registry import load_game


class Agent(ABC):
    """Chooses actions from observations and masks, and is given nothing else."""

    name = "agent"
    own_seed = 0  # the one that it was made with; `evaluate` adds it to its own

    def __init__(self, game: str, obs: str, **keywords: Any) -> None:
        self.game = load_game(game)
        self.obs = obs  # the encoding that it reads
        self.keywords = keywords  # of the environment that it was made for
        self.aces: str = keywords.get("aces", "wild")  # the rule that it is to play under
        self.minds_aces = "aces" in keywords  # else it takes the rule of those beside it
        self.seed(0)

    def seed(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def under(self, aces: str) -> "Agent":
        """A copy that plays under this ace rule."""
        agent = copy(self)
        agent.aces, agent.minds_aces = aces, True
        return agent

    def act(self, observations: Any, masks: Any) -> Array:
        """One action for each row."""
        encoding = self.game.encodings[self.obs]
        observations, masks = np.asarray(observations), np.asarray(masks, bool)
        if masks.ndim != 2 or masks.shape[1] != self.game.actions:
            raise ValueError(f"masks must have shape (n, {self.game.actions}), not {masks.shape}")
        if observations.shape != (len(masks), encoding.size):
            raise ValueError(
                f"{self.name} reads obs={self.obs!r}, so observations must have shape"
                f" ({len(masks)}, {encoding.size}), not {observations.shape}"
            )
        return self.choose(np.require(observations, encoding.dtype, ["C", "A", "W"]), masks)

    @abstractmethod
    def choose(self, observations: Array, masks: Array) -> Array:
        """`act`, for arrays that have been checked."""


def best_legal(scores: Array, masks: Array) -> Array:
    actions: Array = np.where(masks, scores, -np.inf).argmax(axis=1)
    return actions

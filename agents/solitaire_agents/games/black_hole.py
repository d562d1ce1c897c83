"""Black Hole's agents and defaults."""

import numpy as np

from solitaire_agents.games.entry import Entry
from solitaire_agents.games.piles import A2C, PPO, VALUE
from solitaire_agents.players.baselines import Baseline
from solitaire_agents.players.sampling import SolverPlanner
from solitaire_env.authoring import Array

_PILES = slice(2, 19)  # their numbers in an observation


class TallestPile(Baseline):
    """A random one of the tallest piles that fit."""

    def __init__(self, game: str) -> None:
        super().__init__(game, "cards")

    def merits(self, observations: Array, masks: Array) -> Array:
        merits = np.zeros(masks.shape, np.float32)
        merits[:, :-1] = self.game.encodings["cards"].split(observations)["height"][:, _PILES]
        return merits


ENTRY = Entry(
    greedy=TallestPile,
    shipped=("ppo", "value"),
    planner=SolverPlanner,
    training={"ppo": PPO, "a2c": A2C, "value": {**VALUE, "steps": 1_000_000, "top_score": 51}},
    suite="black-hole",
    quick_solves=50,
)

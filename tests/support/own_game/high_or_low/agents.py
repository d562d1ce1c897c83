"""High or Low's side of solitaire_agents."""

import numpy as np

from solitaire_agents.games import Entry
from solitaire_agents.players.baselines import Baseline


class TowardsSeven(Baseline):
    """Calls low from a high card, and high from a low one."""

    def __init__(self, game):
        super().__init__(game, "rank")

    def merits(self, observations, masks):
        return np.hstack([observations > 6, observations < 6]).astype(np.float32)


ENTRY = Entry(greedy=TowardsSeven, quick_solves=100_000)

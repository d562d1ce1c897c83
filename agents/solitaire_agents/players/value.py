"""Pyramid's `value` agent: it plays towards the stop that its network likes best."""

import numpy as np

from solitaire_agents.players.agent import Agent, best_legal
from solitaire_agents.players.chains import AIM, MOST_STOPS, STOP, best_stop, list_stops
from solitaire_agents.players.value_net import new_network
from solitaire_agents.weights import Weights
from solitaire_env.compiling import Array, kernel
from solitaire_env.games.pyramid.observe import recall


@kernel
def _weigh_actions(
    seen: Array, aces: int, nets: Array, aims: Array, stops: Array, worths: Array
) -> int:
    """Returns the first row that is no possible position, or -1."""
    for row in range(len(seen)):
        if not recall(stops[0].position, seen[row], aces):
            return row
        n = list_stops(stops, aims[0])
        best_stop(stops, n, nets[0], aims[0])
        for stop in stops[:n]:
            worths[row, stop.action] = max(worths[row, stop.action], stop.worth)
    return -1


class Value(Agent):
    def __init__(self, weights: Weights) -> None:
        if (weights.game, weights.keywords.get("obs")) != ("pyramid", "cards"):
            raise ValueError("a value network reads Pyramid Builder's `cards` observation")
        super().__init__(weights.game, **weights.keywords)
        self.nets = new_network(weights.arrays)
        for_score = weights.keywords.get("reward") == "score"
        self.aims = np.array([(for_score, weights.options["may_discard"])], AIM)

    def worths(self, observations: Array) -> Array:
        """For each action, the worth of the best stop that it leads to; -1 if there is none."""
        worths = np.full((len(observations), self.game.actions), -1.0)
        aces, stops = self.game.ace_rule(self.aces), np.empty(MOST_STOPS, STOP)
        row = _weigh_actions(observations, aces, self.nets, self.aims, stops, worths)
        if row >= 0:
            raise ValueError(f"observation {row} is no possible position of {self.game.title}")
        return worths

    def choose(self, observations: Array, masks: Array) -> Array:
        return best_legal(self.worths(observations), masks)

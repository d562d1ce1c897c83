"""Learning Pyramid's value by temporal differences, TD(lambda), wholly in compiled code."""

from typing import Any

import numpy as np

from solitaire_agents.players.chains import (
    AIM,
    MOST_STOPS,
    STOP,
    best_stop,
    final_worth,
    is_final,
    list_stops,
)
from solitaire_agents.players.value_net import (
    LAYERS,
    correct,
    estimate,
    initial_weights,
    new_network,
)
from solitaire_agents.seeding import spread
from solitaire_agents.training.plan import Plan
from solitaire_agents.weights import Weights
from solitaire_env.compiling import Array, kernel
from solitaire_env.deals import draw_deal, new_stream, shuffle
from solitaire_env.games.pyramid import GAME
from solitaire_env.games.pyramid.position import STOCK
from solitaire_env.games.pyramid.rules import start, turn, won

_STRIDE = 50_000  # positions between two looks at the clock


@kernel
def _learn(
    nets: Array,
    aims: Array,
    aces: int,
    rate: float,
    decay: float,
    streams: Array,
    deck: Array,
    stops: Array,
    trail: Array,
) -> tuple[int, int, int]:
    """Play and learn from whole games. Returns the numbers of positions, games and wins."""
    net, aim, position = nets[0], aims[0], stops[0].position
    positions = games = wins = 0
    while positions < _STRIDE:
        shuffle(deck, draw_deal(streams[0]))
        start(position, deck, aces)
        length = 0
        while True:
            n = list_stops(stops, aim)
            if n > 1:
                stops[0] = stops[best_stop(stops, n, net, aim)]
            if is_final(position):
                break
            trail[length] = stops[0]
            length += 1
            turn(position, position.stock[STOCK - position.stock_size])

        # Backwards, so that each target mixes the next estimate with the next target.
        target = final_worth(position, aim)
        for i in range(length - 1, -1, -1):
            guess = estimate(net, trail[i].position)
            correct(net, rate * (target - guess))
            target = decay * target + (1 - decay) * guess
        positions += length
        games += 1
        wins += won(position)
    return positions, games, wins


class TdLearner:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.nets = new_network(initial_weights(np.random.default_rng(plan.seed)))
        self.aims = np.array([(plan.keywords["reward"] == "score", plan.may_discard)], AIM)
        self.room = np.zeros(52, np.int8), np.zeros(MOST_STOPS, STOP), np.zeros(STOCK, STOP)

    def learn(self, done: int) -> dict[str, float]:
        plan = self.plan
        stream = new_stream(spread(plan.seed, done))
        aces, decay = GAME.ace_rule(plan.keywords["aces"]), plan.tuning["lambda"]
        steps, games, wins = _learn(
            self.nets, self.aims, aces, plan.rate_at(done), decay, stream, *self.room
        )
        return {"steps": steps, "games": games, "wins": wins}

    def weights(self) -> Weights:
        options: dict[str, Any] = {"may_discard": self.plan.may_discard}
        return Weights("value", self.plan.game, self.plan.keywords, self.snapshot(), options)

    def snapshot(self) -> dict[str, Array]:
        return {name: self.nets[0][name].copy() for name in LAYERS}

    def restore(self, arrays: dict[str, Array], done: int) -> None:
        self.nets = new_network(arrays)

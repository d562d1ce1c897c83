"""Learning the value of afterstates by temporal differences, TD(lambda), in compiled code.

A round plays a few batches of games with the network held still, on as many cores as it has, and
then learns from them in order. So the number of threads changes no result.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from solitaire_agents.loading.catalogue import shipped_weights
from solitaire_agents.networks.value_network import (
    LAYERS,
    ValueNetwork,
    count_facts,
    estimate,
    initial_weights,
    new_network,
    sgd_step,
    with_own_buffers,
)
from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.agent import derived_seed
from solitaire_agents.players.calibration import calibrated
from solitaire_agents.players.turn import (
    OVER,
    Tree,
    final_value_for,
    new_tree,
    objective_of,
    search_at,
    searcher_of,
)
from solitaire_agents.runs.plan import Plan
from solitaire_agents.training.dealing import training_deals
from solitaire_env import FIRST_TRAINING_DEAL, load_game
from solitaire_env.authoring import Array, Game, bits, in_parts, kernel
from solitaire_env.core.deals import shuffle
from solitaire_env.engine.observers import observe_at, observer_of

_BATCHES = 4  # in a round
_GAMES = 32  # in a batch
_STRIDE = 50_000  # positions between two looks at the clock
_PRECISION = 2**-8  # of the first layer's stored weights


class Trajectories(NamedTuple):
    """The afterstates of a batch of games, in the order they were played."""

    facts: Array  # their rows, end to end
    ends: Array  # [position + 1]: where its row ends
    outcomes: Array  # [position]: the value of its game if it was the last, and else -1
    tally: Array  # positions, games and wins


def _new_trajectories(game: Game, most_facts: int) -> Trajectories:
    size = _GAMES * game.longest
    ends = np.zeros(size + 1, np.int64)
    tally = np.zeros(3, np.int64)
    return Trajectories(np.zeros(size * most_facts, np.int32), ends, np.zeros(size), tally)


@cache
def _player(game: Game) -> Callable[..., None]:
    start = game.rules.start
    legal = game.rules.legal
    step = game.rules.play
    won = game.rules.won
    final_value = final_value_for(game)
    longest = game.longest

    @kernel
    def play(
        deals: Array,
        variant: int,
        observer: int,
        searcher: int,
        tree: Tree,
        net: ValueNetwork,
        objective: Array,
        played: Trajectories,
    ) -> None:
        root = tree.nodes[0]
        deck = bits.scratch(52, np.int8)
        length = wins = 0
        for deal in deals:
            shuffle(deck, deal)
            start(root.position, deck, variant)
            first = length
            while legal(root.position) and length - first < longest:
                search_at(searcher, tree, net, objective)
                leaf = tree.nodes[root.best]
                if leaf.kind != OVER:
                    row = played.facts[played.ends[length] :][: len(net.row)]
                    observe_at(observer, leaf.position, row)
                    played.ends[length + 1] = played.ends[length] + count_facts(row)
                    played.outcomes[length] = -1
                    length += 1
                root.position = tree.nodes[leaf.parent].position
                step(root.position, leaf.action)
            if length > first:
                played.outcomes[length - 1] = final_value(root.position, objective[0])
            wins += won(root.position)
        played.tally[0] = length
        played.tally[1] = len(deals)
        played.tally[2] = wins

    return play


@kernel
def fit(net: ValueNetwork, played: Trajectories, learning_rate: float, lam: float) -> None:
    """Backwards, so that each target mixes the next estimate with the next target."""
    target = 0.0
    for step in range(played.tally[0] - 1, -1, -1):
        if played.outcomes[step] >= 0:
            target = played.outcomes[step]
        row = played.facts[played.ends[step] : played.ends[step + 1]]
        guess = estimate(net, row)
        sgd_step(net, row, learning_rate * (target - guess))
        target = lam * target + (1 - lam) * guess


class TdLearner:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.game = load_game(plan.game)
        self.settings = settings = plan.settings
        self.encoding = self.game.part(f"encodings.{settings['facts']}", "the value learner")
        self.options = {
            "facts": settings["facts"],
            "search": settings["search"],
            "guided": settings["guided"],
            "endgame": settings["endgame"],
            "top_score": settings["top_score"] if settings["reward"] == "score" else 0,
            "may_discard": settings["may_discard"],
            "merges": True,
        }
        rng = np.random.default_rng(plan.seed)
        if settings["fine_tune"]:
            self.restore(shipped_weights("value", plan.game).arrays, 0)
        else:
            self.restore(initial_weights(self.encoding.facts, settings["width"], rng), 0)
        self.objective = objective_of(self.game, self.options, settings["guided"])
        self.objective["skips_forced"] = True
        self.variant = plan.variant
        self.observer = observer_of(self.game, settings["facts"])
        self.searcher = searcher_of(self.game, settings["facts"])
        self.trees = [new_tree(self.game, settings["learning_search"]) for _ in range(_BATCHES)]
        self.played = [_new_trajectories(self.game, self.encoding.size) for _ in range(_BATCHES)]

    def learn(self, steps_done: int) -> dict[str, float]:
        tally = np.zeros(3, np.int64)
        nets = [with_own_buffers(self.net) for _ in range(_BATCHES)]
        threads = min(self.settings["threads"], _BATCHES)
        dealer = training_deals(self.plan, derived_seed(self.plan.seed, steps_done))
        while max(tally) < _STRIDE:
            deals = np.fromiter(dealer, np.uint64, _BATCHES * _GAMES).reshape(_BATCHES, _GAMES)
            in_parts(self._play_batches, _BATCHES, threads, deals, nets)
            for played in self.played:
                fit(self.net, played, self.plan.rate_at(steps_done), self.settings["lambda"])
                tally += played.tally
        positions, games, wins = tally.tolist()
        return {"steps": max(positions, games), "games": games, "wins": wins}

    def _play_batches(self, first: int, last: int, deals: Array, nets: list[ValueNetwork]) -> None:
        play = _player(self.game)
        for i in range(first, last):
            search = (self.searcher, self.trees[i], nets[i], self.objective)
            play(deals[i], self.variant.number, self.observer, *search, self.played[i])

    def weights(self) -> Weights:
        # The first layer is nearly all of the file. Rounded, it plays as well in a fifth the size.
        rounded = np.round(self.net.facts / _PRECISION) * _PRECISION + 0.0  # no negative zeros
        arrays = {**self.snapshot(), "facts": rounded.astype(np.float16)}
        plan = self.plan
        weights = Weights.trained_now("value", plan.game, plan.keywords, arrays, self.options)
        count = self.settings["calibration_deals"]
        if not count or self.options["top_score"]:
            return weights
        rng = np.random.default_rng(derived_seed(plan.seed))
        return calibrated(weights, rng.integers(FIRST_TRAINING_DEAL, 2**64, count, np.uint64))

    def snapshot(self) -> dict[str, Array]:
        return {name: getattr(self.net, name).copy() for name in LAYERS}

    def restore(self, arrays: dict[str, Array], steps_done: int) -> None:
        self.net = new_network(arrays, self.encoding.facts, self.encoding.size)

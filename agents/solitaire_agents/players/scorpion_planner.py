"""Scorpion's `planner`: guess the face-down cards many times, and solve each guess.

Only guesses that can be won say anything, so it draws until it has enough of those. It takes the
move that keeps most of them winnable, and the learned policy settles near ties. With every card
face up there is one guess, which is the truth, so play is exact.
"""

import numpy as np

from solitaire_agents.players.agent import Agent, best_legal
from solitaire_agents.players.networks import Scorer
from solitaire_agents.weights import Weights
from solitaire_env.bits import count, lowest
from solitaire_env.compiling import Array, kernel
from solitaire_env.deals import draw, new_stream, shuffle
from solitaire_env.games.scorpion import GAME, features
from solitaire_env.games.scorpion.observe import recall
from solitaire_env.games.scorpion.rules import play
from solitaire_env.solver.search import WINNABLE, Desk, new_desk, search_for

WINNABLE_GUESSES = 160
MOST_GUESSES = 3000
TRUST = 0.006  # the share of winnable guesses that one unit of the policy's score outweighs

_BUDGET = 400  # positions for each solve; a guess that needs more counts as lost
_EXACT_BUDGET = 1_000_000
_search = search_for(GAME)


@kernel
def _read(seen: Array, order: Array, positions: Array, out: Array) -> int:
    """Turn `cards` into `features`. Returns the first row that is no position, or -1."""
    for row in range(len(seen)):
        if not recall(positions[0], seen[row], order):
            return row
        features.observe(positions[0], out[row])
    return -1


@kernel
def _survey(
    seen: Array,
    wanted: int,
    streams: Array,
    order: Array,
    positions: Array,
    desk: Desk,
    stop: Array,
    safe: Array,
) -> None:
    """For each move, the share of winnable guesses that are still winnable after it."""
    guess, root, found = positions[0], desk.levels[0], 0
    for tries in range(MOST_GUESSES):
        shuffle(order, draw(streams[0]))
        recall(guess, seen, order)
        certain = count(guess.hidden) <= 1
        budget = _EXACT_BUDGET if certain else _BUDGET
        root.position = guess
        if _search(desk, budget, False, stop) == WINNABLE and desk.tally[0].length:
            found += 1
            safe[desk.line[0]] += 1
            others = guess.legal ^ 1 << desk.line[0]
            while others:
                card = lowest(others)
                others &= others - 1
                root.position = guess
                play(root.position, card)
                safe[card] += _search(desk, budget, False, stop) == WINNABLE
        if certain or found == wanted or (not found and tries > MOST_GUESSES // 5):
            break
    for card in range(52):
        safe[card] /= max(found, 1)


class ScorpionPlanner(Agent):
    def __init__(self, weights: Weights) -> None:
        super().__init__(weights.game, "cards", skip_forced=True)
        self.policy = Scorer(weights)

    def choose(self, observations: Array, masks: Array) -> Array:
        order, positions = np.arange(52, dtype=np.int8), np.zeros(1, GAME.position)
        described = np.zeros((len(masks), features.FEATURES.size), np.float32)
        if (row := _read(observations, order, positions, described)) >= 0:
            raise ValueError(f"observation {row} is no possible position of {GAME.title}")
        scores = np.where(masks, self.policy.scores(described), -np.inf)
        # Bounded, so that the policy never overrules a move that is certainly better.
        merit = np.maximum(TRUST * (scores - scores.max(axis=1, keepdims=True)), -0.5)

        stream = new_stream(int(self.rng.integers(2**63)))
        room = order, positions, new_desk(GAME, 2**15), np.zeros(1, bool)
        for row in np.flatnonzero(masks.sum(axis=1) > 1).tolist():
            safe = np.zeros(GAME.actions)
            _survey(observations[row], WINNABLE_GUESSES, stream, *room, safe)
            merit[row] += safe
        return best_legal(merit, masks)

"""A planner that settles the value agent's close calls by rollouts.

For each position:

1. The value agent searches the turn, which gives each action its best afterstate.
2. If that agent has an `endgame` and the position is in it, those values are exact.
3. Otherwise the best few afterstates race. Each round rolls them all out, and drops those that have
   fallen behind; the next round is twice as long. This is racing (Maron and Moore, 1993) with the
   rounds of successive halving (Karnin, Koren and Somekh, 2013).
"""

import math

import numpy as np

from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.planner import Planner
from solitaire_agents.players.truncated_rollouts import MAX_DEPTH, Rollouts
from solitaire_agents.players.turns import new_tree, uncertainty
from solitaire_agents.players.value import MAX_SEARCH
from solitaire_env import Simulator
from solitaire_env.authoring import Array
from solitaire_env.errors import check_integer

_MOST_CANDIDATES = 4
_FIRST_ROUND = 24  # rollouts for each candidate
# How far behind the best a candidate may be, at even chances.
_NETWORK_MARGIN = 0.12  # by the network alone
_ROLLOUT_MARGIN = 0.045  # after the first round; it narrows as a standard error does


class Lookahead(Planner):
    """Where its `Value` sees a close call, it rolls each candidate out over the next hidden cards.

    Args:
        weights: Those of a run of `train --algo value`.
        effort: About how many rollouts a candidate may get when the chances are even. It gets
            fewer in a game that is nearly decided. Below 24, rollouts are shorter instead.
        depth: How many turns a rollout lasts.
        search: The most positions that a rollout lists for one turn. It is kept as
            `rollout_search`.

    Examples:
        >>> planner = Lookahead(shipped_weights("value", "golf"), effort=20)
        >>> evaluate(planner, "golf", 5).results[0].illegal_moves
        0
    """

    def __init__(
        self, weights: Weights, effort: int = 200, depth: int = 8, search: int = 64
    ) -> None:
        super().__init__(weights, effort)
        self.depth = check_integer("depth", depth, 1, MAX_DEPTH)
        self.rollout_search = check_integer("search", search, 1, MAX_SEARCH)

    def seed(self, seed: int) -> None:
        super().seed(seed)
        self._cards_seed = int(self.rng.integers(2**63))
        self._means: dict[object, float] = {}

    def action_values(self, sim: Simulator, masks: Array) -> Array:
        return self._raced(sim.positions, masks, self.effort)

    def _raced(self, positions: Array, masks: Array, effort: int) -> Array:
        # The first round cannot be shortened, so a smaller effort shortens its rollouts.
        depth = min(self.depth, math.ceil(self.depth * effort / _FIRST_ROUND))
        rollouts = Rollouts(self.value, self.rollout_search, depth, self._cards_seed, self._means)
        tree = new_tree(self.game, self.value.search)
        all_values = np.empty(masks.shape)
        for row in range(len(positions)):
            position = positions[row : row + 1]
            values, leaves = self.value.search_turn(position, tree)
            is_exact = self.value.solve_endgames(position, values)[0]
            if not is_exact:
                _race(tree.nodes, np.where(masks[row], leaves[0], -1), values[0], rollouts, effort)
            all_values[row] = values[0]
        return all_values


def _race(nodes: Array, leaves: Array, values: Array, rollouts: Rollouts, effort: int) -> None:
    """Improve `values` in place. `leaves` has the afterstate that each action leads to, or -1."""
    candidates = np.unique(leaves[leaves >= 0])
    means = nodes["value"][candidates]
    done = 0  # rollouts for each candidate so far
    count = _FIRST_ROUND
    while len(candidates) > 1:
        best = means.max()
        close = _close_to_the_best(means, done)
        candidates = candidates[close]
        means = means[close]
        count = max(min(count, round(effort * uncertainty(best)) - done), 1)
        if len(candidates) == 1 or (done and count < _FIRST_ROUND):
            break
        results = [rollouts.mean_value(nodes[leaf : leaf + 1], count) for leaf in candidates]
        done += count
        # A running mean of the rollouts, so the first round replaces the network's value.
        means += (results - means) * count / done
        if best > 0:  # an action that was dropped keeps its ratio to the best
            values[leaves >= 0] *= means.max() / best
        for leaf, mean in zip(candidates, means, strict=True):
            values[leaves == leaf] = mean
        count *= 2


def _close_to_the_best(means: Array, done: int) -> Array:
    """The candidates that stay in the race after so many rollouts, the best first."""
    allowed = _ROLLOUT_MARGIN * (_FIRST_ROUND / done) ** 0.5 if done else _NETWORK_MARGIN
    leaders = np.argsort(-means, kind="stable")[:_MOST_CANDIDATES]
    best = means[leaders[0]]
    close: Array = leaders[means[leaders] >= best - allowed * uncertainty(best)]
    return close

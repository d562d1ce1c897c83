"""A planner that settles the value agent's close calls by rollouts.

For each position:

1. The value agent searches the turn, which gives each action its best afterstate.
2. If that agent has an `endgame` and the position is in it, those values are exact.
3. Otherwise the best few afterstates race. Each round rolls them all out, and drops those that have
   fallen behind; the next round is twice as long. This is racing (Maron and Moore, 1993) with the
   rounds of successive halving (Karnin, Koren and Somekh, 2013).
"""

import math
from copy import copy
from typing import Any, cast

import numpy as np

from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.agent import best_legal
from solitaire_agents.players.rollouts import MAX_DEPTH, Rollouts
from solitaire_agents.players.turn import EXPANDED, new_tree, own_tree, uncertainty
from solitaire_agents.players.value import MAX_SEARCH, SearchAgent, Value, described
from solitaire_env import Simulator
from solitaire_env.authoring import Array
from solitaire_env.utils.errors import check_integer

MAX_EFFORT = 10**8

_MOST_CANDIDATES = 4
_MOST_ASSESSED = 8  # afterstates that are rolled out for each move's chance
_FIRST_ROUND = 24  # rollouts for each candidate
# How far behind the best a candidate may be, at even chances.
_NETWORK_MARGIN = 0.12  # by the network alone
_ROLLOUT_MARGIN = 0.045  # after the first round; it narrows as a standard error does


class Planner(SearchAgent):
    """A deeper search on top of a value agent.

    Attributes:
        value: That agent. The planner shares its `values` and `facts`.
        effort: How hard it searches, in a unit of its own.
    """

    name = "planner"

    def __init__(self, weights: Weights | Value, effort: int) -> None:
        if not isinstance(weights, Weights | Value):
            raise TypeError(
                f"{type(self).__name__} plans with a value network, and not with"
                f" {described(weights)}: give it shipped_weights('value', game), or a Value"
            )
        self.value = weights if isinstance(weights, Value) else Value(weights)
        super().__init__(self.value.game.name, "cards", **self.value.keywords)
        self.chosen = self.value.chosen
        self.training = self.value.training
        self.fingerprint = self.value.fingerprint
        self.facts = self.value.facts
        self.effort = check_integer("effort", effort, 1, MAX_EFFORT)

    @property
    def measure(self) -> str:  # type: ignore[override]
        return self.value.measure

    @property
    def search(self) -> int:
        """The most positions that it lists for the real turn."""
        return self.value.search

    def values(self, facts: Any) -> Array:
        """The same as `Value.values`."""
        return self.value.values(facts)

    def under(self, **keywords: Any) -> "Planner":
        planner = copy(self)
        planner.value = cast(Value, self.value.under(**keywords))
        planner.chosen = planner.value.chosen
        return planner


class Lookahead(Planner):
    """Where its `Value` sees a close call, it rolls each candidate out over the next hidden cards.

    Args:
        weights: Those of a run of `train --algo value`, or a `Value`.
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

    _cards_seed = -1  # until it is seeded

    def __init__(
        self, weights: Weights | Value, effort: int = 200, depth: int = 8, search: int = 64
    ) -> None:
        super().__init__(weights, effort)
        self.depth = check_integer("depth", depth, 1, MAX_DEPTH)
        self.rollout_search = check_integer("search", search, 1, MAX_SEARCH)

    def seed(self, seed: int) -> None:
        super().seed(seed)
        cards_seed = int(self.rng.integers(2**63))
        if cards_seed != self._cards_seed:
            self._cards_seed = cards_seed
            self._means: dict[object, float] = {}

    def action_values(self, sim: Simulator, masks: Array) -> Array:
        return self._raced(sim.positions, masks)

    def weigh(self, observations: Array, masks: Array) -> Array:
        sim, masks = self._games_shown(observations, masks)
        positions = sim.positions
        values = self.action_values(sim, masks)
        choices = best_legal(values, masks)
        for row in np.flatnonzero(~self._is_exact(positions) & masks.any(axis=1)):
            chances = self._chances(positions[row : row + 1], masks[row])
            # No move is rated above the one that it plays, nor level with it unless the race ties.
            chosen = chances[choices[row]]
            is_tied = values[row] == values[row, choices[row]]
            values[row] = np.minimum(chances, np.where(is_tied, chosen, np.nextafter(chosen, 0)))
        return np.clip(values, 0, 1)

    @property
    def _rollout_effort(self) -> int:
        return self.effort

    def _is_exact(self, positions: Array) -> Array:
        """`[B]`: whether `action_values` is exact, found by solving each endgame again."""
        return self.value.solve_endgames(positions, np.zeros((len(positions), self.game.actions)))

    def _rollouts(self) -> Rollouts:
        # The first round cannot be shortened, so a smaller effort shortens its rollouts.
        depth = min(self.depth, math.ceil(self.depth * self._rollout_effort / _FIRST_ROUND))
        return Rollouts(self.value, self.rollout_search, depth, self._cards_seed, self._means)

    def _chances(self, position: Array, mask: Array) -> Array:
        """`[num_actions]`: the best mean rollout that each action leads to from `[1]` position."""
        begin = self.game.part("afterstates.begin", "looking ahead")
        rollouts = self._rollouts()
        tree = new_tree(self.game, self.value.search)
        leaves = self.value.search_turn(position, tree)[1][0]
        chances = np.zeros(self.game.actions)
        for action in np.flatnonzero(mask & (leaves >= 0)).tolist():
            after = position.copy()
            shows_card = begin(after[0], action)
            ends = tree.nodes[[leaves[action]]] if shows_card else self._best_afterstates(after)
            for index, guess in enumerate(ends["value"]):
                count = max(round(self._rollout_effort * uncertainty(guess)), _FIRST_ROUND)
                mean = rollouts.mean_values(ends[index : index + 1], count)[0]
                chances[action] = max(chances[action], mean)
        return chances

    def _best_afterstates(self, position: Array) -> Array:
        """The nodes at the end of the turn of `[1]` position that the network likes best."""
        tree = new_tree(self.game, self.value.search)  # new, so that no earlier node is left in it
        self.value.search_turn(position, tree)
        leaves = tree.nodes[tree.nodes["has_value"] & (tree.nodes["kind"] != EXPANDED)]
        best: Array = leaves[_close_to_the_best(leaves["value"], 0, _MOST_ASSESSED)]
        return best

    def _raced(self, positions: Array, masks: Array) -> Array:
        """`[B, num_actions]`: the network's values, refined by rollouts, or exact in an endgame."""
        effort = self._rollout_effort
        rollouts = self._rollouts()
        tree = own_tree(self.game, self.value.search)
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
    """Improve `values` in place. Like it, `leaves` is `[num_actions]`: each one's node, or -1."""
    candidates = np.unique(leaves[leaves >= 0])
    starts = nodes.take(candidates)  # a copy, as the rollouts may reuse the tree
    means = starts["value"]
    rolled_out = 0  # rollouts for each candidate so far
    count = _FIRST_ROUND
    while len(candidates) > 1:
        best = means.max()
        close = _close_to_the_best(means, rolled_out, _MOST_CANDIDATES)
        candidates = candidates[close]
        starts = starts.take(close)
        means = means[close]
        count = max(min(count, round(effort * uncertainty(best)) - rolled_out), 1)
        if len(candidates) == 1 or (rolled_out and count < _FIRST_ROUND):
            break
        results = rollouts.mean_values(starts, count)
        rolled_out += count
        # A running mean of the rollouts, so the first round replaces the network's value.
        means += (results - means) * count / rolled_out
        if best > 0:  # an action that was dropped keeps its ratio to the best
            values[leaves >= 0] *= means.max() / best
        for leaf, mean in zip(candidates, means, strict=True):
            values[leaves == leaf] = mean
        count *= 2


def _close_to_the_best(means: Array, rolled_out: int, most: int) -> Array:
    """The candidates that stay in the race after so many rollouts, the best first."""
    allowed = (
        _ROLLOUT_MARGIN * (_FIRST_ROUND / rolled_out) ** 0.5 if rolled_out else _NETWORK_MARGIN
    )
    leaders = np.argsort(-means, kind="stable")[:most]
    best = means[leaders[0]]
    close: Array = leaders[means[leaders] >= best - allowed * uncertainty(best)]
    return close

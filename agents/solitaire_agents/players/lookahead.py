"""A planner that settles the value agent's close calls by rollouts.

For each position:

1. The value agent searches the turn, which gives each action its best afterstate.
2. If that agent has an `endgame` and the position is in it, those values are exact.
3. Otherwise the best few afterstates race. Each round rolls them all out, and drops those that have
   fallen behind; the next round is twice as long. This is racing (Maron and Moore, 1993) with the
   rounds of successive halving (Karnin, Koren and Somekh, 2013).

A rollout is truncated (Tesauro and Galperin, 1996): the value agent plays on for a few turns, and
the result is the mean of the network's values after each. Later ones know more, but hold more luck.
Two ways of reducing variance go with it:

- Stratified sampling. At each depth, every hidden card is shown once before any is shown twice.
- Common random numbers. Afterstates with the same hidden cards are shown them in the same orders.

The race is enough to choose a move, but its values do not agree from one position of a turn to the
next. So for `assess` each move gets the best rollouts among the afterstates that it can still lead
to, and an afterstate's rollouts are the same in every position.
"""

import math
from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any, cast

import numpy as np

from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.agent import best_legal
from solitaire_agents.players.turn import CHANCE, EXPANDED, new_tree, own_tree, uncertainty
from solitaire_agents.players.value import MAX_SEARCH, SearchAgent, Value, described
from solitaire_env import Simulator
from solitaire_env.authoring import Array, Game, Record, bits, kernel
from solitaire_env.utils.errors import check_integer

MAX_EFFORT = 10**8
MAX_DEPTH = 52

_MOST_CACHED = 100_000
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
        """`[B]`: whether `action_values` gives each position's true chances."""
        return self.value.solve_endgames(positions, np.zeros((len(positions), self.game.actions)))

    def _rollouts(self) -> "Rollouts":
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
                mean = rollouts.mean_value(ends[index : index + 1], count)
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


def _race(nodes: Array, leaves: Array, values: Array, rollouts: "Rollouts", effort: int) -> None:
    """Improve `values` in place. Like it, `leaves` is `[num_actions]`: each one's node, or -1."""
    candidates = np.unique(leaves[leaves >= 0])
    means = nodes["value"][candidates]
    starts = {leaf: nodes[[leaf]] for leaf in candidates}  # copies, as rollouts may reuse the tree
    done = 0  # rollouts for each candidate so far
    count = _FIRST_ROUND
    while len(candidates) > 1:
        best = means.max()
        close = _close_to_the_best(means, done, _MOST_CANDIDATES)
        candidates = candidates[close]
        means = means[close]
        count = max(min(count, round(effort * uncertainty(best)) - done), 1)
        if len(candidates) == 1 or (done and count < _FIRST_ROUND):
            break
        results = [rollouts.mean_value(starts[leaf], count) for leaf in candidates]
        done += count
        # A running mean of the rollouts, so the first round replaces the network's value.
        means += (results - means) * count / done
        if best > 0:  # an action that was dropped keeps its ratio to the best
            values[leaves >= 0] *= means.max() / best
        for leaf, mean in zip(candidates, means, strict=True):
            values[leaves == leaf] = mean
        count *= 2


def _close_to_the_best(means: Array, done: int, most: int) -> Array:
    """The candidates that stay in the race after so many rollouts, the best first."""
    allowed = _ROLLOUT_MARGIN * (_FIRST_ROUND / done) ** 0.5 if done else _NETWORK_MARGIN
    leaders = np.argsort(-means, kind="stable")[:most]
    best = means[leaders[0]]
    close: Array = leaders[means[leaders] >= best - allowed * uncertainty(best)]
    return close


class Rollouts:
    """Rolls out afterstates, and remembers the results.

    Args:
        value: The agent that plays them, searching each turn as it did in training.
        search: The most positions that it lists for a turn.
        depth: How many turns each lasts.
        seed: For the cards.
        means: Earlier results. The actions of one turn ask about the same afterstates.
    """

    def __init__(
        self, value: Value, search: int, depth: int, seed: int, means: dict[object, float]
    ) -> None:
        self._game = value.game
        self._depth = depth
        self._seed = seed
        self._means = means
        self._value = value
        self._search = search
        self._variant = value.variant.number

    def mean_value(self, leaf: Array, count: int) -> float:
        """The mean result from `leaf`, which is an array of one node.

        `count` is rounded to a multiple of the hidden cards, so that each is shown equally often.
        """
        key = (self._known(leaf[0]), count, self._depth)
        if (mean := self._means.get(key)) is None:
            if len(self._means) >= _MOST_CACHED:
                self._means.clear()
            mean = self._roll_out(leaf, count)
            self._means[key] = mean
        return mean

    def _roll_out(self, leaf: Array, count: int) -> float:
        """All the rollouts take each turn together, so that a value function gets large batches."""
        hidden = self._game.part("hidden.cards", "looking ahead")(leaf["position"][0])
        seed = bits.mix(bits.mix(self._seed, count), hidden)
        strata = max(hidden.bit_count(), 1)
        count = max(int(count / strata + 0.5), 1) * strata
        leaves = leaf.repeat(count)
        positions = np.empty(count, self._game.position)
        total = 0.0
        for turn in range(self._depth):
            _dealer(self._game)(leaves, seed, turn, positions)
            leaves = self._value.best_leaves(positions, self._search)
            total += leaves["value"].sum()
        return total / (count * self._depth)

    def _known(self, node: Record) -> object:
        """All that the player knows of a node."""
        cards = self._game.encodings["cards"]
        seen = np.zeros(cards.size, cards.dtype)
        cards.observe(node["position"], seen)
        return seen.tobytes(), int(node["kind"]), self._variant


@cache
def _dealer(game: Game) -> Callable[..., None]:
    reveal = game.part("afterstates.reveal", "looking ahead")
    hidden_cards = game.part("hidden.cards", "looking ahead")

    @kernel
    def show_cards(leaves: Array, seed: int, turn: int, positions: Array) -> None:
        """Write each rollout's position after the cards that are due at its leaf."""
        shown = 0  # in this turn of the rollouts before
        for rollout in range(len(leaves)):
            positions[rollout] = leaves[rollout].position
            random = bits.mix(seed, rollout * MAX_DEPTH + turn)
            due = leaves[rollout].kind == CHANCE
            while due:
                hidden = hidden_cards(positions[rollout])
                if not hidden & ~shown:
                    shown = 0
                fresh = hidden & ~shown
                card = bits.nth(fresh, ((random & 0xFFFFFFFF) * bits.count(fresh)) >> 32)
                shown |= 1 << card
                due = reveal(positions[rollout], card)
                random = bits.mix(random, card)

    return show_cards

"""The `value` agent: it plays towards the afterstate of this turn that its network likes best.

Afterstates are as in Sutton and Barto, Reinforcement Learning (2018), section 6.8.
"""

from abc import abstractmethod
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.networks.value_network import (
    LAYERS,
    for_this_thread,
    new_network,
    values_of,
)
from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.agent import Agent, best_legal
from solitaire_agents.players.endgame import BUDGET, MAX_ENDGAME, expectimax_for, new_line
from solitaire_agents.players.leaves import Trees
from solitaire_agents.players.turn import (
    Searched,
    Tree,
    for_wins,
    new_searched,
    objective_of,
    own_tree,
    search_each,
    searcher_of,
)
from solitaire_agents.players.value_function import ValueFunction, chances_from, name_of
from solitaire_env import Simulator, load_game
from solitaire_env.authoring import Array
from solitaire_env.engine.afterstates import afterstate_encoding
from solitaire_env.engine.reading import positions_from
from solitaire_env.utils.errors import check_integer

SEARCH_PARTS = ("afterstates", "hidden.recall", "encodings.cards")  # what it needs of a game
MAX_SEARCH = 100_000

_MOST_NODES = 2**17  # that the trees of one batch may come to, for a function


class SearchAgent(Agent):
    """Rebuilds each position from its `cards` observation, values its actions, and takes the best.

    It searches under its own rules, so it refuses a mask that allows a move which they forbid.
    """

    @abstractmethod
    def action_values(self, sim: Simulator, masks: Array) -> Array:
        """`[B, num_actions]`: from 0 to 1, and -1 for an action that it would not take.

        Args:
            sim: The games, with their hidden cards in any order.
            masks: `[B, num_actions]`, the actions to choose among.
        """

    def weigh(self, observations: Array, masks: Array) -> Array:
        return np.clip(self._action_values(observations, masks), 0, 1)

    def choose(self, observations: Array, masks: Array) -> Array:
        return best_legal(self._action_values(observations, masks), masks)

    def _action_values(self, observations: Array, masks: Array) -> Array:
        return self.action_values(*self._games_shown(observations, masks))

    def _games_shown(self, observations: Array, masks: Array) -> tuple[Simulator, Array]:
        """The games, with their hidden cards in any order, and masks with none for an ended one."""
        variant = self.variant
        positions = positions_from(self.game, variant.number, observations, threads=1)
        sim = Simulator._of_positions(self.game, variant, positions)
        legal = masks & sim.masks()
        if np.count_nonzero(legal) != np.count_nonzero(masks):
            self._check_only_ended_games_differ(masks, legal)
        return sim, legal

    def _check_only_ended_games_differ(self, masks: Array, legal: Array) -> None:
        finished_mask = self.game.finished_mask >> np.arange(self.game.actions) & 1
        unfinished = (masks != finished_mask).any(axis=1, keepdims=True)
        illegal = np.argwhere(masks & ~legal & unfinished)
        if len(illegal):
            row, action = illegal[0]
            rules = "".join(f", {key}={value}" for key, value in self.variant.items())
            raise ValueError(
                f"mask {row} allows action {action}, which is illegal in the game that {self.name}"
                f" plays ({self.game.title}{rules}): give make_agent the environment's keywords"
            )


class Value(SearchAgent):
    """Searches the actions that show no hidden card, and asks its network about where they end.

    Args:
        weights: Those of a run of `train --algo value`. For any other network, see `from_function`.
        search: The most positions that it lists for one move. By default, as the run says.
        endgame: With this many hidden cards or fewer, it plays out every order of them, and its
            chances are exact. 0 turns that off. By default, as the run says.

    Attributes:
        facts: The name of the encoding that its network reads.
    """

    def __init__(
        self, weights: Weights, search: int | None = None, endgame: int | None = None
    ) -> None:
        if not isinstance(weights, Weights):
            raise TypeError(
                f"Value takes the weights of a value network, such as shipped_weights('value',"
                f" game), and not {described(weights)}. For a network of your own, use"
                " Value.from_function(game, function), where the function takes and returns arrays"
            )
        if weights.network != "value":
            raise ValueError(
                f"Value takes the weights of the compiled network 'value', and not those of a"
                f" {weights.network!r}: play these with make_agent"
            )
        trained_with = load_game(weights.game).split_keywords(weights.keywords)[0]
        super().__init__(weights.game, **{**weights.keywords, **trained_with, "obs": "cards"})
        self.training = weights.training
        self.fingerprint = weights.fingerprint
        options = weights.options
        self.facts: str = options["facts"]
        search = options["search"] if search is None else search
        self.search = check_integer("search", search, 1, MAX_SEARCH)
        endgame = options["endgame"] if endgame is None else endgame
        self.endgame = check_integer("endgame", endgame, 0, MAX_ENDGAME)
        encoding = self.game.part(f"encodings.{self.facts}", "this value network")
        self.net = new_network(weights.arrays, encoding.facts, encoding.size)
        self.objective = objective_of(self.game, options)
        self.training_objective = objective_of(self.game, options, options["guided"])

    @staticmethod
    def from_function(
        game: str,
        function: ValueFunction,
        obs: str = "tokens",
        search: int = 256,
        endgame: int = 0,
        **rules: Any,
    ) -> "Value":
        """An agent that searches each turn as `value` does, with your function at the leaves.

        It plays in `evaluate`, judges in `label` and `review`, measures luck, and can be given to
        `Lookahead` and `Sampler` in place of weights. It is named after the function.

        Args:
            game: A short name or an id.
            function: It takes `[N, size]` afterstates as a numpy array, and returns their `[N]`
                win chances, from 0 to 1. `N` is from 1 to 4,096, and no game among them is over.
                Anything else that it returns stops the run, with a ValueError that names it.
            obs: The encoding of the afterstates: any that `Simulator.afterstates` gives. The
                agent keeps it as `facts`; its own `obs` is "cards", from which it searches.
            search: The most positions that it lists for one move. With 1 it looks one action ahead.
            endgame: As in the constructor.
            **rules: The game's own keywords.

        Examples:
            >>> def cards_on_the_waste(afterstates):
            ...     piles = load_game("golf").encodings["tokens"].split(afterstates)["piles"]
            ...     return (piles[:, 9, 1] - piles[:, 9, 2]) / 52
            >>> agent = Value.from_function("golf", cards_on_the_waste)
            >>> evaluate(agent, "golf", 100).results[0].illegal_moves
            0
        """
        return FunctionValue(game, function, obs, search, endgame, rules)

    @property
    def measure(self) -> str:  # type: ignore[override]
        if self.mismatch:
            return "rating"
        return "worth" if self.objective["per_point"][0] else "win chance"

    def values(self, facts: Any) -> Array:
        """The bare network, with no search: `[N]` floats from 0 to 1, one for each row of facts.

        It was trained where a hidden card is about to be shown, so it is a true win chance only
        for the afterstates whose `reveals` holds. Where `done` holds, use `won` instead. Elsewhere
        the player is still to move, and the value is a rough guess.

        Args:
            facts: `[N, size]`, in the encoding that the attribute `facts` names.

        Examples:
            >>> agent = make_agent("value", "golf")
            >>> after = Simulator("golf", deals=[17]).afterstates(agent.facts)
            >>> agent.values(after.observations).shape == after.actions.shape
            True
        """
        try:
            return values_of(self.net, facts)
        except ValueError as error:
            raise ValueError(f"{self.name} values rows of obs={self.facts!r}: {error}") from None

    def action_values(self, sim: Simulator, masks: Array) -> Array:
        positions = sim.positions
        values, _ = self.search_turn(positions)
        self.solve_endgames(positions, values)
        return values

    def search_turn(
        self, positions: Array, tree: Tree | None = None, objective: Array | None = None
    ) -> tuple[Array, Array]:
        """For each action, the best leaf of this turn that it leads to: its value and its node.

        Both are `[B, num_actions]`, with -1 for an action that may not be taken. A node is an index
        into `tree.nodes`, which keeps those of the last position.
        """
        tree = tree or own_tree(self.game, self.search)
        searched = self._search(positions, tree, self.objective if objective is None else objective)
        return searched.values, searched.leaves

    def best_leaves(self, positions: Array, search: int) -> Array:
        """`[B]` nodes: where each position's turn ends, when it is searched as in training."""
        return self._search(positions, own_tree(self.game, search), self.training_objective).best

    def _search(self, positions: Array, tree: Tree, objective: Array) -> Searched:
        net = for_this_thread(self.net)  # so that several threads can ask one agent
        searched = new_searched(self.game, len(positions))
        search_each(positions, searcher_of(self.game, self.facts), tree, net, objective, searched)
        return searched

    def plays_like(self, other: Agent) -> bool:
        """Whether another agent has the same network and searches in the same way."""
        if not isinstance(other, Value) or type(other) is not type(self):
            return False
        settings = ("facts", "search", "endgame", "objective")
        same_search = all(getattr(self, name) == getattr(other, name) for name in settings)
        return same_search and self._shares_network_with(other)

    def _shares_network_with(self, other: Any) -> bool:
        layers = ((getattr(self.net, name), getattr(other.net, name)) for name in LAYERS)
        return all(np.array_equal(ours, theirs) for ours, theirs in layers)

    def solve_endgames(self, positions: Array, values: Array) -> Array:
        """`[B]` bools: which positions are in the endgame. It makes their `values` exact, in place.

        Args:
            positions: `[B]`, as `Simulator.positions` gives them.
            values: `[B, num_actions]`, as `search_turn` gives them.
        """
        solved = np.zeros(len(positions), bool)
        if self.endgame:
            expectimax = expectimax_for(self.game)
            line = new_line(self.game)
            expectimax(positions, self.endgame, BUDGET, self.objective, line, values, solved)
        return solved


class FunctionValue(Value):
    """What `Value.from_function` returns: a `Value` with a `function` in place of its network."""

    def __init__(
        self,
        game: str,
        function: ValueFunction,
        obs: str,
        search: int,
        endgame: int,
        rules: dict[str, Any],
    ) -> None:
        chosen = load_game(game).chosen_among(rules)
        SearchAgent.__init__(self, game, "cards", skip_forced=True, **chosen)
        if not callable(function) or isinstance(function, Agent):
            raise TypeError(
                f"function must rate an array of afterstates, not be {described(function)}"
            )
        for part in SEARCH_PARTS:
            self.game.part(part, "Value.from_function")
        afterstate_encoding(self.game, obs, "Value.from_function")
        self.function = function
        self.name = name_of(function)
        self.facts = obs
        self.search = check_integer("search", search, 1, MAX_SEARCH)
        self.endgame = check_integer("endgame", endgame, 0, MAX_ENDGAME)
        self.objective = for_wins()
        self.training_objective = self.objective

    def values(self, facts: Any) -> Array:
        encoding = self.game.encodings[self.facts]
        rows = np.asarray(facts)
        if rows.ndim != 2 or rows.shape[1] != encoding.size or rows.dtype != encoding.dtype:
            raise ValueError(
                f"{self.name} values rows of obs={self.facts!r}: they must be"
                f" {np.dtype(encoding.dtype)} of shape (n, {encoding.size}),"
                f" not {rows.dtype} of shape {rows.shape}"
            )
        return chances_from(self.function, rows.copy())

    def _search(self, positions: Array, tree: Tree, objective: Array) -> Searched:
        searched = new_searched(self.game, len(positions))
        at_once = max(_MOST_NODES // len(tree.nodes), 1)
        for first in range(0, len(positions), at_once):
            batch = slice(first, first + at_once)
            trees = Trees(self.game, positions[batch], self.facts, tree)
            chances = trees.won.astype(float)
            chances[~trees.done] = chances_from(self.function, trees.observations[~trees.done])
            for whole, part in zip(searched, trees.backed_up(chances), strict=True):
                whole[batch] = part
            trees.copy_last_to(tree)
        return searched

    def _shares_network_with(self, other: Any) -> bool:
        return self.function is other.function


def described(given: Any) -> str:
    """What was given in place of a network, for an error's message."""
    if isinstance(given, Agent):
        return f"the agent {given.name}"
    if isinstance(given, str | Path):
        return f"the name {str(given)!r}, which is for make_agent"
    return f"an object of type {type(given).__name__}"

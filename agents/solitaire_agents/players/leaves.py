"""The search of a turn in two halves, for a value function that rates many leaves at once.

The first half grows the trees of a batch of games and lists their leaves. The second takes the
leaves' values and backs them up. Both are the compiled functions of `turn.py`.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from solitaire_agents.players.turn import (
    CHANCE,
    EXPANDED,
    OVER,
    Searched,
    Tree,
    back_up,
    for_wins,
    grower,
    new_searched,
    own_tree,
    read_root,
)
from solitaire_env import Simulator
from solitaire_env.authoring import Array, Game, Record, bits, compiled, kernel
from solitaire_env.core.game import MAX_STEPS
from solitaire_env.engine.afterstates import afterstate_encoding
from solitaire_env.engine.observers import as_bytes, observe_at, observer_of


class Trees:
    """The breadth-first trees of the turns of `B` positions, which have `N` leaves in all.

    A leaf is where a card is about to be shown, where the game is over, or where the search ran
    out of nodes. A finished game is its own leaf, so each position has at least one.

    Args:
        game: The game.
        positions: `[B]`. Their hidden cards change no leaf.
        obs: An encoding that `Simulator.afterstates` gives.
        tree: It sets the size of each tree, and lends its transposition table.

    Attributes:
        observations: `[N, size]`.
        rows: `[N]`, the position that each leaf comes from, in rising order.
        reveals: `[N]`, whether a card is about to be shown.
        done: `[N]`, whether the game is over.
        won: `[N]`, whether it is won.
    """

    def __init__(self, game: Game, positions: Array, obs: str, tree: Tree) -> None:
        self._game = game
        encoding = afterstate_encoding(game, obs, "a search of the turn")
        count = len(positions)
        # The trees lie end to end, so most of this room is never touched, and takes no memory.
        nodes = np.empty(count * len(tree.nodes), tree.nodes.dtype)
        self._edges = np.empty(count * len(tree.edges), tree.edges.dtype)
        self._starts = np.zeros((count + 1, 2), np.int64)  # each tree's first node and first edge
        _grow_each(game)(positions, tree, for_wins(), nodes, self._edges, self._starts)
        self._nodes = nodes[: self._starts[-1, 0]]

        self._leaves = np.flatnonzero(self._nodes["kind"] != EXPANDED)
        kinds = self._nodes["kind"][self._leaves]
        self.rows = np.searchsorted(self._starts[:, 0], self._leaves, side="right") - 1
        self.reveals = kinds == CHANCE
        self.done = kinds == OVER
        self.won = self._nodes["value"][self._leaves] == 1
        self.observations = np.empty((len(kinds), encoding.size), encoding.dtype)
        _observe_each(nodes, self._leaves, observer_of(game, obs), as_bytes(self.observations))

    def backed_up(self, values: Array) -> Searched:
        """What the search finds if the leaves have these `[N]` values, which are 0 or more."""
        if np.shape(values) != self.rows.shape or not np.all(values >= 0):
            raise ValueError(f"each of the {len(self.rows):,} leaves needs a value of 0 or more")
        self._nodes["value"][self._leaves] = values
        self._nodes["has_value"] = self._nodes["kind"] != EXPANDED
        searched = new_searched(self._game, len(self._starts) - 1)
        _back_up_each(self._nodes, self._edges, self._starts, searched)
        return searched

    def copy_last_to(self, tree: Tree) -> None:
        """Put the nodes of the last position's tree in `tree.nodes`."""
        last = self._nodes[self._starts[:-1, 0].max(initial=0) :]
        tree.nodes[: len(last)] = last


class TurnLeaves(Trees):
    """The `Trees` of a simulator's games, for a learner that plays a whole turn at a time."""

    def __init__(self, sim: Simulator, obs: str, search: int) -> None:
        super().__init__(sim.game, sim.positions, obs, own_tree(sim.game, search))
        self._variant = sim.settings.variant

    def best(self, values: Array) -> Array:
        """`[B]`: the index of each game's best leaf, by these `[N]` values, which are 0 or more."""
        nodes = self._starts[:-1, 0] + self.backed_up(values).best["best"]
        indices: Array = np.searchsorted(self._leaves, nodes)
        return indices

    def after(self, leaves: Array) -> tuple[Simulator, Array]:
        """Play the actions that lead to each of `[K]` leaves, with the hidden cards as they lie.

        Returns:
            The `K` games after that, and `[K]` sums of their `progress` rewards on the way,
            without the 1 for a win.
        """
        nodes = self._leaves[leaves]
        roots = self._starts[self.rows[leaves], 0]
        positions = np.empty(len(nodes), self._game.position)
        rewards = np.zeros(len(nodes))
        _play_each(self._game)(self._nodes, roots, nodes, positions, rewards)
        return Simulator._of_positions(self._game, self._variant, positions), rewards


@compiled
def _unrated(position: Record, net: int) -> float:
    return 0.0


@cache
def _grow_each(game: Game) -> Callable[..., None]:
    grow = grower(game, _unrated)

    @kernel
    def grow_each(
        positions: Array, spare: Tree, objective: Array, nodes: Array, edges: Array, starts: Array
    ) -> None:
        for row in range(len(positions)):
            tree = Tree(
                nodes[starts[row, 0] :],
                edges[starts[row, 1] :][: len(spare.edges)],
                spare.priorities,
                spare.transpositions,
                spare.searches,
                spare.limit,
            )
            tree.nodes[0].position = positions[row]
            used_nodes, used_edges = grow(tree, 0, objective[0])
            starts[row + 1, 0] = starts[row, 0] + used_nodes
            starts[row + 1, 1] = starts[row, 1] + used_edges

    return grow_each


@kernel
def _observe_each(nodes: Array, leaves: Array, observer: int, out: Array) -> None:
    for i in range(len(leaves)):
        observe_at(observer, nodes[leaves[i]].position, out[i])


@kernel
def _back_up_each(nodes: Array, edges: Array, starts: Array, searched: Searched) -> None:
    for row in range(len(starts) - 1):
        own_nodes = nodes[starts[row, 0] : starts[row + 1, 0]]
        own_edges = edges[starts[row, 1] :]
        back_up(own_nodes, own_edges)
        read_root(own_nodes, own_edges, searched, row)


@cache
def _play_each(game: Game) -> Callable[..., None]:
    play = game.rules.play

    @kernel
    def play_each(
        nodes: Array, roots: Array, leaves: Array, positions: Array, rewards: Array
    ) -> None:
        line = bits.scratch(MAX_STEPS, np.int64)  # from the leaf back to the root
        for i in range(len(leaves)):
            length = 0
            index = leaves[i]
            while index != roots[i] and length < MAX_STEPS:
                line[length] = nodes[index].action
                length += 1
                index = roots[i] + nodes[index].parent
            positions[i] = nodes[roots[i]].position
            for step in range(length - 1, -1, -1):
                rewards[i] += play(positions[i], line[step])

    return play_each

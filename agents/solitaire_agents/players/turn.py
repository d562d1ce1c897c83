"""The compiled search of one turn, with which the `value` agent plays.

A turn is the actions that show no hidden card, and then one that does. It has no chance in it, so
its search is a plain maximizing one with a transposition table. The leaves are afterstates, where a
card is about to be shown. The compiled value network rates them as the tree grows; `leaves.py`
lists them instead, for a function that rates many at once.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from threading import get_ident
from typing import Any, NamedTuple

import numba
import numpy as np

from solitaire_agents.networks.value_network import (
    BLOCK,
    ValueNetwork,
    estimate,
    initial_weights,
    new_network,
)
from solitaire_env.authoring import Array, Game, Record, bits, compiled, kernel
from solitaire_env.kernels.pointers import address_of, call_at
from solitaire_env.kernels.records import record_type

OPEN, CHANCE, OVER, EXPANDED = range(4)  # the kinds of node; at CHANCE a card is about to be shown
UNREACHABLE = -1.0  # the value of an action that may not be taken
_SLACK = 0.03  # how far behind the best leaf a best-first search still looks

# What a search maximizes, and how it goes about it.
OBJECTIVE = np.dtype(
    [
        ("avoided", np.int64),  # actions that are taken only when no other is legal
        ("per_point", np.float64),  # the value of a point of score; 0 when playing for wins
        ("merges", np.bool_),  # it uses the transposition table
        ("best_first", np.bool_),  # the node with the best value is expanded next, not the nearest
        ("skips_forced", np.bool_),  # a turn with no choice needs its leaf, but no value
    ],
    align=True,
)
_TRANSPOSITION = np.dtype([("key", np.int64), ("search", np.int32), ("node", np.int32)], align=True)


def for_wins() -> Array:
    """An array of one OBJECTIVE: a breadth-first search for wins, among all legal actions."""
    objective = np.zeros(1, OBJECTIVE)
    objective["merges"] = True
    return objective


def objective_of(game: Game, options: dict[str, Any], best_first: bool = False) -> Array:
    """An array of one OBJECTIVE, from the options of a value network's weights."""
    avoided = 0 if options["may_discard"] else 1 << game.part("discard", "never discarding")
    per_point = 1 / (options["top_score"] + 1) if options["top_score"] else 0
    return np.array([(avoided, per_point, options["merges"], best_first, False)], OBJECTIVE)


class Tree(NamedTuple):
    """One thread's memory for searching a turn, from `nodes[0].position`."""

    nodes: Array
    edges: Array  # [edge]: the node that an action leads to
    priorities: Array  # [node]: in a best-first search, the value of an open node
    transpositions: Array  # a hash table of the nodes
    searches: Array  # counts them, so that the table needs no clearing
    limit: int  # no node is expanded once there are this many


class Searched(NamedTuple):
    """What the searches of `B` positions found."""

    values: Array  # [B, num_actions]: that of the best leaf below each action, or UNREACHABLE
    leaves: Array  # [B, num_actions]: the index of that leaf among its tree's nodes, or -1
    best: Array  # [B]: a copy of each tree's best leaf


def new_searched(game: Game, count: int) -> Searched:
    """Room for what `read_root` writes."""
    shape = (count, game.actions)
    return Searched(np.empty(shape), np.empty(shape, np.int64), np.empty(count, _node_type(game)))


def new_tree(game: Game, limit: int) -> Tree:
    size = limit + game.actions + 1
    return Tree(
        np.zeros(size, _node_type(game)),
        np.zeros(size * min(game.actions, 8) + game.actions, np.int32),
        np.zeros(size, np.float32),
        np.zeros(4 << size.bit_length(), _TRANSPOSITION),
        np.zeros(1, np.int32),
        limit,
    )


def own_tree(game: Game, limit: int) -> Tree:
    """This thread's tree of that size. Making one takes longer than most searches do."""
    return _kept_tree(get_ident(), game, limit)


@lru_cache(maxsize=16)
def _kept_tree(thread: int, game: Game, limit: int) -> Tree:
    return new_tree(game, limit)


@cache
def _node_type(game: Game) -> np.dtype[np.void]:
    fields = [
        ("position", game.position),
        ("value", np.float64),
        ("actions", np.int64),  # those that were tried, whose edges lie in a row
        ("edges", np.int32),
        ("best", np.int32),  # the leaf that its value comes from
        ("parent", np.int32),
        ("action", np.uint8),  # the one that leads here from the parent
        ("kind", np.uint8),
        ("has_value", np.bool_),
    ]
    return record_type(fields)


@compiled
def uncertainty(value: float) -> float:
    """1 at even chances, and 0 for a sure win or loss. The network's errors shrink in step."""
    return float(2 * abs(value - value * value) ** 0.5)


@compiled
def _most_promising(priorities: Array, best_leaf: float) -> int:
    """The node to expand next, or one past the last if none could beat the best leaf."""
    found = len(priorities)
    least = max(best_leaf - _SLACK * uncertainty(best_leaf), UNREACHABLE)
    for index in range(len(priorities)):
        if priorities[index] > least:
            found = index
            least = priorities[index]
    return found


@compiled
def tried_actions(legal: int, objective: Record) -> int:
    return int((legal & ~objective.avoided) or legal)


@cache
def final_value_for(game: Game) -> Callable[[Record, Record], float]:
    won = game.rules.won
    score = game.rules.score

    @compiled
    def final_value(position: Record, objective: Record) -> float:
        if objective.per_point:
            return float((won(position) + score(position)) * objective.per_point)
        return 1.0 if won(position) else 0.0

    return final_value


def searcher_of(game: Game, facts: str) -> int:
    """The address of the compiled search for a network that reads `facts`, for `search_at`."""
    return _searcher(game, facts)[1]


@compiled
def search_at(searcher: int, tree: Tree, net: ValueNetwork, objective: Array) -> None:
    """Search the turn of `tree.nodes[0]`, and give each node its `value` and its `best` leaf."""
    call_at(searcher, (tree, net, objective))


@cache
def _searcher(game: Game, facts: str) -> tuple[object, int]:
    list_facts = game.part(f"encodings.{facts}", "a value network").observe

    @compiled
    def value_of(position: Record, net: ValueNetwork) -> float:
        return estimate(net, net.row[: list_facts(position, net.row)])

    grow = grower(game, value_of)

    @kernel
    def search(tree: Tree, net: ValueNetwork, objectives: Array) -> None:
        size, _ = grow(tree, net, objectives[0])
        back_up(tree.nodes[:size], tree.edges)

    # The kernel is kept too, since its code lives only as long as it does.
    network = new_network(initial_weights(1, BLOCK, np.random.default_rng(0)), 1, 1)
    examples = (new_tree(game, 1), network, for_wins())
    return search, address_of(search, *map(numba.typeof, examples))


def grower(
    game: Game, value_of: Callable[[Record, Any], float]
) -> Callable[[Tree, Any, Record], tuple[int, int]]:
    """Compile `grow(tree, net, objective)`, which returns how many nodes and edges it has used.

    It grows the tree of `tree.nodes[0].position`. A leaf gets the result of its game if that is
    over, and else the compiled `value_of(position, net)`.
    """
    begin = game.part("afterstates.begin", "a value network")
    key_of = game.part("afterstates.key", "a value network")
    legal = game.rules.legal
    final_value = final_value_for(game)
    n_actions = game.actions

    @compiled
    def first_seen(tree: Tree, index: int) -> int:
        """The first node that has this node's position."""
        key = key_of(tree.nodes[index].position)
        mask = len(tree.transpositions) - 1
        place = key & mask
        while tree.transpositions[place].search == tree.searches[0]:
            if tree.transpositions[place].key == key:
                return int(tree.transpositions[place].node)
            place = (place + 1) & mask
        entry = tree.transpositions[place]
        entry.key = key
        entry.search = tree.searches[0]
        entry.node = index
        return index

    @compiled
    def evaluate(node: Record, net: Any, objective: Record) -> None:
        if node.kind == OVER:
            node.value = final_value(node.position, objective)
        else:
            node.value = value_of(node.position, net)
        node.has_value = True

    @compiled
    def expand(tree: Tree, index: int, size: int, edges: int, objective: Record) -> int:
        """Add a node's edges, and its children that are new. Returns the new size."""
        node = tree.nodes[index]
        left = tried_actions(legal(node.position), objective)
        node.kind = EXPANDED
        node.actions = left
        node.edges = edges
        node.has_value = False
        while left:
            action = bits.lowest(left)
            left &= left - 1
            child = tree.nodes[size]
            child.position = node.position
            child.parent = index
            child.action = action
            child.best = size
            child.has_value = False
            if begin(child.position, action):
                child.kind = CHANCE
            else:
                child.kind = OPEN if legal(child.position) else OVER
            tree.edges[edges] = first_seen(tree, size) if objective.merges else size
            if tree.edges[edges] == size:
                size += 1
            edges += 1
        return size

    @compiled
    def grow(tree: Tree, net: Any, objective: Record) -> tuple[int, int]:
        nodes = tree.nodes
        tree.searches[0] += 1
        nodes[0].kind = OPEN if legal(nodes[0].position) else OVER
        nodes[0].best = 0
        nodes[0].has_value = False
        size = 1
        edges = 0
        index = 0  # of the node to expand next
        valued = 0  # the nodes before this one have been given to the network, if they needed it
        best_leaf = UNREACHABLE
        growing = True
        while growing:
            growing = index < size and (index == 0 or size < tree.limit)
            growing &= edges + n_actions <= len(tree.edges)
            if growing and nodes[index].kind == OPEN:
                size = expand(tree, index, size, edges, objective)
                edges += bits.count(nodes[index].actions)
            if growing and not objective.best_first:
                index += 1
                continue
            if size <= 2 and not growing and objective.skips_forced:
                nodes[0].best = size - 1
                nodes[0].has_value = True
                break
            # The network is asked in this one place, since each copy of it is slow to compile.
            for new in range(valued, size):
                node = nodes[new]
                if node.kind != EXPANDED:
                    evaluate(node, net, objective)
                    best_leaf = max(best_leaf, UNREACHABLE if node.kind == OPEN else node.value)
                tree.priorities[new] = node.value if node.kind == OPEN else UNREACHABLE
            valued = size
            if growing:
                tree.priorities[index] = UNREACHABLE
                index = _most_promising(tree.priorities[:size], best_leaf)
        return size, edges

    return grow


@compiled
def back_up(nodes: Array, edges: Array) -> None:
    """Give each node that has no value yet the `value` and the `best` leaf of its best child.

    A merged edge can lead to an earlier node, so this may take a few passes.
    """
    for _ in range(len(nodes)):
        if nodes[0].has_value:
            break
        for index in range(len(nodes) - 1, -1, -1):
            if not nodes[index].has_value:
                _take_best_child(nodes, edges, nodes[index])


@compiled
def _take_best_child(nodes: Array, edges: Array, node: Record) -> None:
    node.value = UNREACHABLE
    complete = True
    for edge in range(node.edges, node.edges + bits.count(node.actions)):
        child = nodes[edges[edge]]
        complete &= child.has_value
        if child.value > node.value:
            node.value = child.value
            node.best = child.best
    node.has_value = complete


@compiled
def read_root(nodes: Array, edges: Array, searched: Searched, row: int) -> None:
    """Write one row of `searched`, from a tree that has been backed up."""
    root = nodes[0]
    searched.values[row].fill(UNREACHABLE)
    searched.leaves[row].fill(-1)
    searched.best[row] = nodes[root.best]
    if root.kind == EXPANDED:
        for edge in range(bits.count(root.actions)):
            action = bits.nth(root.actions, edge)
            child = nodes[edges[edge]]
            searched.values[row, action] = child.value
            searched.leaves[row, action] = child.best


@kernel
def search_each(
    positions: Array,
    searcher: int,
    tree: Tree,
    net: ValueNetwork,
    objective: Array,
    searched: Searched,
) -> None:
    for row in range(len(positions)):
        tree.nodes[0].position = positions[row]
        search_at(searcher, tree, net, objective)
        read_root(tree.nodes, tree.edges, searched, row)

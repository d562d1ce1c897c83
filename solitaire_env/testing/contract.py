"""`check_game`, which holds a game to the `Game` contract, for its author's tests."""

from math import isfinite

import numpy as np

from solitaire_env.core.deals import deck_of
from solitaire_env.core.game import Game, Variant, load_game
from solitaire_env.solver.hints import WrongHintError
from solitaire_env.testing.hidden import check_afterstates, check_hidden
from solitaire_env.testing.nodes import (
    ContractError,
    Node,
    check_encodings,
    check_words,
    difference,
)
from solitaire_env.testing.plain_rules import check_plain_rules, variants_of
from solitaire_env.testing.solving import check_solver, checked_legal
from solitaire_env.utils.errors import check_integer


def check_game(name: str, *, games: int = 100, seed: int = 0) -> None:
    """Play a game in many ways, under all its keywords, and check every part that it has.

    It checks that play ends within `longest` and never repeats a position, that observations stay
    in their rows and spaces, that moves read back from their words, that nothing shows or depends
    on the cards that `hidden` names, and that afterstates and the solver agree with the rules.
    The solver's shortcuts and hints are tested on positions near the ends of winning lines.
    A game of piles is first played as plain Python, and its compiled rules are held to that.

    Args:
        name: The short name or the id of a registered game.
        games: How many deals to play for each combination of the game's keywords.
        seed: For the deals and the moves.

    Raises:
        ContractError: The first fault, with the deal and the moves that show it.

    Examples:
        >>> from solitaire_env.authoring import check_game
        >>> check_game("pyramid", games=4)
    """
    game = load_game(name)
    games = check_integer("games", games, 1, 100_000)
    rng = np.random.default_rng(check_integer("seed", seed, 0, 2**128))
    check_plain_rules(game, games // 2 + 1, seed)
    for variant in variants_of(game):
        _check_variant(game, variant, games, rng)


def _check_variant(game: Game, variant: Variant, games: int, rng: np.random.Generator) -> None:
    deals = rng.integers(2**32, size=games).tolist()
    lines = [_walk(Node.opening(game, variant, deal), i, rng) for i, deal in enumerate(deals)]
    if game.pruning is not None:
        try:
            lines += check_solver(lines, rng)
        except WrongHintError as error:
            raise ContractError(str(error)) from None
    nodes = [node for line in lines for node in line]
    check_encodings(nodes)

    # The rest is slower, so it gets a sample, which holds both ends of some games.
    sample = [nodes[i] for i in rng.permutation(len(nodes))[: 2 * games]]
    sample += [node for line in lines[:4] + lines[-4:] for node in (line[0], line[-1])]
    for node in sample:
        with node.reporting_errors():
            _check_start(node, nodes[rng.integers(len(nodes))])
            check_words(node)
            if game.hidden is not None:
                check_hidden(node, rng)
    if game.afterstates is not None:
        check_afterstates(sample, rng)


def _walk(node: Node, number: int, rng: np.random.Generator) -> list[Node]:
    """Play to the end: at random, or for odd numbers in a way that makes games long."""
    if not node.legal:
        node.fail("a new game has no legal action")
    line = [node]
    passed = set()
    while legal := checked_legal(node):
        passed.add(node.array.tobytes())
        following = [node.after(action) for action in legal]
        for after in following:
            if after.array.tobytes() in passed:
                after.fail("it loops: a position has come round again")
            if not isfinite(after.reward):
                after.fail(f"`rules.play` returned the reward {after.reward}")
        if len(node.actions) == node.game.longest:
            node.fail(f"it goes on past its `longest` of {node.game.longest} moves")
        if number % 2:
            following = [after for after in following if after.legal] or following
        ends = {1: following[:1], 3: following[-1:]}  # always the lowest action, or the highest
        following = ends.get(number % 8, following)
        node = following[rng.integers(len(following))]
        line.append(node)
    return line


def _check_start(node: Node, used: Node) -> None:
    """Environments deal each game over the last one."""
    if differs := difference(node, node.replayed(deck_of(node.deal), over=used)):
        node.fail(f"`rules.start` does not set every field: the last game changes {differs}")

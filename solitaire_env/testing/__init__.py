"""Holding a game to the `Game` contract, for its author's tests."""

from itertools import product

import numpy as np

from solitaire_env.contract.game import Game, load_game
from solitaire_env.contract.variant import Variant
from solitaire_env.errors import check_integer
from solitaire_env.piles.compiled import Engine
from solitaire_env.testing import afterstates, encodings, hidden, piles, rules, words
from solitaire_env.testing.moment import ContractError, Moment

__all__ = ["ContractError", "check_game"]


def check_game(name: str, *, games: int = 100, seed: int = 0) -> None:
    """Play a game in many ways, under all its keywords, and check every part that it has.

    It checks that play ends within `longest` and never repeats a position, that observations stay
    in their rows and spaces, that moves read back from their words, that nothing shows or depends
    on the cards that `hidden` names, and that afterstates and the solver agree with the rules.
    A game of piles is first played as plain Python, and its compiled rules are held to that.

    Args:
        name: The short name or the id of a registered game.
        games: How many deals to play for each combination of the game's keywords.
        seed: For the deals and the moves.

    Raises:
        ContractError: The first fault, with the deal and the moves that show it.

    Examples:
        >>> from solitaire_env.testing import check_game
        >>> check_game("pyramid", games=4)
    """
    game = load_game(name)
    games = check_integer("games", games, 1, 100_000)
    rng = np.random.default_rng(check_integer("seed", seed, 0, 2**128))
    check_plain_rules(game, games // 2 + 1, seed)
    for variant in _variants(game):
        _check_variant(game, variant, games, rng)


def check_plain_rules(game: Game, games: int, seed: int = 0) -> None:
    """The checks that are only for a game of piles. They compile little, so they are quick."""
    if not isinstance(game.rules, Engine):
        return
    rng = np.random.default_rng(seed)
    starts = list(product(_variants(game), rng.integers(2**32, size=games).tolist()))
    lines = [piles.plain_line(game, variant, deal, rng) for variant, deal in starts]
    piles.check_compiles(game.rules)
    for (variant, deal), line in zip(starts, lines, strict=True):
        piles.check_compiled(game, variant, deal, line)


def _variants(game: Game) -> list[Variant]:
    combinations = product(*game.keywords.values())
    return [game.variant(**dict(zip(game.keywords, each, strict=True))) for each in combinations]


def _check_variant(game: Game, variant: Variant, games: int, rng: np.random.Generator) -> None:
    deals = rng.integers(2**32, size=games).tolist()
    lines = [
        rules.walk(Moment.opening(game, variant, deal), i, rng) for i, deal in enumerate(deals)
    ]
    if game.pruning is not None:
        lines += rules.check_solver(lines, rng)
    moments = [moment for line in lines for moment in line]
    encodings.check(moments)

    # The rest is slower, so it gets a sample, which holds both ends of some games.
    sample = [moments[i] for i in rng.permutation(len(moments))[: 2 * games]]
    sample += [moment for line in lines[:4] + lines[-4:] for moment in (line[0], line[-1])]
    for moment in sample:
        with moment.blamed():
            rules.check_start(moment, moments[rng.integers(len(moments))])
            words.check(moment)
            if game.hidden is not None:
                hidden.check(moment, rng)
    if game.afterstates is not None:
        afterstates.check(sample, rng)

"""What the tests of Klondike and Golf share."""

import pytest

import reference
from helpers import cases, random_game
from solitaire_env import (
    Simulator,
    State,
    deck_of,
    load_game,
)

VARIANTS = [("klondike", {"draw": 3}), ("klondike", {"draw": 1}), ("golf", {})]
every_variant = pytest.mark.parametrize(("game", "rules"), VARIANTS, ids=str)
both = pytest.mark.parametrize("game", ["klondike", "golf"])


def rules_of(case):
    return {"draw": case["draw"]} if "draw" in case else {}


def recorded(game):
    """Every position of the recorded games, of which some are won."""
    for case in cases(f"{game}_games.jsonl"):
        end = State(game, deck_of(case["deal"]), case["actions"], keywords=rules_of(case))
        yield from map(end.before, range(len(end.actions) + 1))


def replayed(state):
    plain = reference.GAMES[state.game](state.deck, **state.variant)
    for action in state.actions:
        plain.play(action)
    return plain


def fields(states, obs):
    game = states[0].game
    return load_game(game).encodings[obs].split(Simulator(game, states=states).observe(obs))


def midgames(game, rules, games=60):
    states = (random_game(game, deal, moves=deal % 30, **rules) for deal in range(games))
    return [state for state in states if state.legal]

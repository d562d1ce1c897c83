"""The hints of a game of piles cost no win, unless their author says that they are proved."""

import sys
from dataclasses import replace
from functools import cache
from types import ModuleType

import gymnasium as gym
import numpy as np
import pytest

from helpers import ROOT
from solitaire_agents import evaluate
from solitaire_env import Simulator, State, load_game, register, solve, solve_many
from solitaire_env.authoring import ContractError, check_game
from solitaire_env.core import registry
from solitaire_env.piles import STOCK, PileGame, cards_in, height, rank
from solitaire_env.solver import solving

DEALS = range(200)


def neighbours(card, top):
    return (rank(card) - rank(top)) % 13 in (1, 12)


def is_a_two(table, card, waste):
    return rank(card) == 2


def stock_is_low(table):
    return height(table, STOCK) < 37


def is_no_card(table, card, waste):
    return card > 51


def has_too_many(table):
    return height(table, STOCK) > 52


# The hints of the move, and those of `build`. The last two functions above are never true.
HINTS = {
    "none": ({}, {}),
    "safe": ({"safe": True, "needless": is_no_card}, {"hopeless": has_too_many}),
    "needless": ({"safe": is_no_card, "needless": is_a_two}, {"hopeless": has_too_many}),
    "hopeless": ({"needless": is_no_card}, {"hopeless": stock_is_low}),
    "trusted": ({"safe": True}, {"hints_proved": True}),
}


@cache
def small_golf(hints):
    """Golf on twelve cards, where turning the stock can be better than a play."""
    of_move, of_build = HINTS[hints]
    game = PileGame(f"hinted-{hints}", "Small Golf", "Clear the columns.")
    columns = game.piles("column", 2, cards=6)
    waste = game.pile("waste", cards=1, discard=True)
    game.move(columns, waste, fits=neighbours, **of_move)
    game.turn(waste)
    return game.build(score=lambda table: 12 - cards_in(table, columns), wins_at=12, **of_build)


def registered(game):
    module = sys.modules[f"{__name__}_{game.name}"] = ModuleType(game.name)
    module.GAME = game
    register(game.name, f"hints/{game.name}-v0", f"{__name__}_{game.name}")
    return game.name


def named(hints):
    return registered(small_golf(hints))


@pytest.fixture(autouse=True)
def _forget_games():
    yield
    for name, env_id in list(registry.IDS.items()):
        if env_id.startswith("hints/"):
            del registry.IDS[name], registry._MODULES[name], gym.registry[env_id]


@pytest.mark.parametrize(
    ("hints", "blamed"),
    [
        ("safe", r"the hint `safe=True` \(of the move to the waste\) is wrong"),
        ("needless", r"the hint `needless=is_a_two` \(of the move to the waste\) is wrong"),
        ("hopeless", "the hint `hopeless=stock_is_low` is wrong"),
    ],
)
def test_a_hinted_loss_that_can_be_won_is_an_error_that_names_the_hint(hints, blamed):
    game = named(hints)
    errors = 0
    for deal, verdict in zip(DEALS, solve_many(named("none"), DEALS), strict=True):
        try:
            assert solve(game, deal=deal).verdict == verdict
        except ValueError:
            assert verdict == "winnable"
            with pytest.raises(ValueError, match=f"{blamed}: deal {deal} can be won.*wins here"):
                solve_many(game, [deal])
            errors += 1
    assert errors
    assert "rest on the game's hints" in load_game(game).verdict_caveat


def test_every_use_of_the_solver_stops_at_a_wrong_hint():
    game = named("safe")
    uses = (
        lambda: solve_many(game, DEALS, threads=2),
        lambda: [solve(game, deal=deal, best=True) for deal in DEALS],
        lambda: Simulator(game, deals=DEALS).solve(),
        lambda: evaluate("random", game, len(DEALS), ceiling=True),
    )
    for use in uses:
        with pytest.raises(ValueError, match="`safe=True`"):
            use()
    with pytest.raises(ContractError, match="`safe=True`"):
        check_game(game, games=100)


def test_hints_that_run_out_of_budget_cost_no_win_either():
    plain = solve_many(named("none"), DEALS, budget=30)
    stalled = solve_many(named("trusted"), DEALS, budget=30)
    deals = [d for d in DEALS if (plain[d], stalled[d]) == ("winnable", "unknown")]
    assert deals
    for deal in deals:
        state = State.new(named("safe"), deal=deal)
        for action in solve(state.game, state=state, budget=30).actions:
            state = state.after(action)
        assert state.won


def test_winnable_only_passes_over_no_deal_for_a_hint():
    def dealt(hints):
        env = gym.make(registry.IDS[named(hints)], obs="cards", winnable_only=True)
        return [env.reset(seed=seed)[0].tolist() for seed in range(20)]

    assert dealt("safe") == dealt("none")


def test_hints_that_are_proved_are_trusted_and_cost_no_second_search():
    trusted = np.array(solve_many(named("trusted"), DEALS))
    plain = np.array(solve_many(named("none"), DEALS))
    assert ((trusted == "unwinnable") & (plain == "winnable")).any()
    lost = int(np.flatnonzero(plain == "unwinnable")[0])
    work = {
        hints: solve(named(hints), deal=lost).positions for hints in ("none", "trusted", "safe")
    }
    assert work["safe"] == work["trusted"] + work["none"]
    for game in (named("trusted"), named("none"), "black-hole"):
        assert not load_game(game).verdict_caveat


@pytest.mark.slow
def test_an_ace_cannot_always_go_up_in_vegas():
    source = (ROOT / "solitaire_env/games/vegas.py").read_text().replace('"vegas"', '"eager"')
    source = source.replace(
        "effect=send_up", "effect=send_up, safe=lambda table, card, pile: rank(card) == 1"
    )
    exec(source, scope := {"__name__": __name__})
    game = registered(scope["GAME"])
    for deal in (358, 410):
        with pytest.raises(ValueError, match=f"`safe=<lambda>`.*foundation.*deal {deal} can be"):
            solve(game, deal=deal)


def test_a_game_that_borrows_a_solver_does_not_trust_its_unproved_hints():
    borrower = replace(small_golf("none"), pruning=None, solved_as=named("hopeless"))
    states = [State.new(named("none"), deal=deal) for deal in range(20)]
    own = solving._with_own_solver(borrower)
    found = [solving._solution(own, state, 100_000, best=False).verdict for state in states]
    assert found == solve_many(named("none"), range(20))
    assert "winnable" in found

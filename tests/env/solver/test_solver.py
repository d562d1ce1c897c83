"""The solver against known verdicts and against a search that prunes nothing."""

import _thread
import copy
import threading
from dataclasses import replace

import numpy as np
import pytest

import reference
from helpers import HAND_WRITTEN, both_games, cases, make, random_game
from solitaire_env import State, solve, solve_many
from solitaire_env.core.deals import deck_of
from solitaire_env.core.game import load_game
from solitaire_env.solver.search import new_workspace
from solitaire_env.states.suites import SUITES, load_suite


def assert_wins(state, solution):
    env = make(state.game, obs="cards", on_illegal="raise", **state.variant)
    _, info = env.set_state(state)
    for action in solution.actions:
        *_, info = env.step(action)
    assert (info["is_success"], info["score"]) == (True, solution.score)


def best_score(plain, seen):
    """By trying everything: the highest score of a win, or -1."""
    key = repr({k: sorted(v.items()) if k == "cards" else v for k, v in vars(plain).items()})
    if key not in seen:
        seen[key] = plain.score if plain.won else -1
        for action in plain.legal():
            child = copy.copy(plain)
            for name, value in vars(plain).items():
                setattr(child, name, [*map(list, value)] if name == "columns" else copy.copy(value))
            child.play(action)
            seen[key] = max(seen[key], best_score(child, seen))
            if seen[key] == 52:  # every Scorpion win scores this
                break
    return seen[key]


def late_positions(game, aces):
    """Near a winning line but off it, where both verdicts are common and all lines are few."""
    rng, left = np.random.default_rng(0), 16 if game == "scorpion" else 10
    for deal in load_suite("scorpion-winnable").deals[:120].tolist():
        state = State.new(game, deal=deal, aces=aces)
        if game == "pyramid":
            while state.legal and state.position["stock_size"] > left:
                state = state.after(state.legal[0] if rng.random() < 0.8 else state.legal[-1])
        else:
            state = replace(state, actions=solve(game, state=state).actions[: -left - 8])
            for _ in range(8):
                state = state.after(rng.choice(state.legal)) if state.legal else state
        yield state


@pytest.mark.parametrize(
    ("game", "aces"), [("pyramid", "wild"), ("pyramid", "rank"), ("scorpion", "wild")]
)
def test_pruning_changes_no_verdict_and_no_best_score(game, aces):
    verdicts = []
    for state in late_positions(game, aces):
        plain = reference.GAMES[game](state.deck, aces)
        for action in state.actions:
            plain.play(action)
        truth = best_score(plain, {})
        solution, best = solve(game, state=state), solve(game, state=state, best=True)
        assert solution.verdict == best.verdict == ("winnable" if truth >= 0 else "unwinnable")
        if truth >= 0:
            assert (best.score, best.proved_best) == (truth, True)
            assert_wins(state, solution)
            assert_wins(state, best)
        verdicts.append(solution.verdict)
    assert min(verdicts.count("winnable"), verdicts.count("unwinnable")) >= 8


def test_scorpion_verdicts_are_the_known_ones():
    known = cases("scorpion_winnable.json")[0]
    verdicts = np.array(solve_many("scorpion", range(100_000)))
    assert "unknown" not in verdicts
    winnable = np.flatnonzero(verdicts == "winnable")
    assert winnable[winnable < 1000].tolist() == known["below_1000"]
    assert len(winnable) == known["count_below"]["100000"]
    assert load_suite("scorpion").verdicts == verdicts[:10_000].tolist()
    assert load_suite("scorpion-winnable").deals[: len(winnable)].tolist() == winnable.tolist()


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (game not in HAND_WRITTEN))
        for name, game in SUITES.items()
    ],
)
def test_the_suites_wins_replay(name):
    suite = load_suite(name)
    assert len(suite.deals) == 10_000
    assert suite.verdicts.count("unknown") < (4000 if suite.game == "vegas" else 200)
    for deal, verdict in zip(suite.deals[-50:].tolist(), suite.verdicts[-50:], strict=True):
        if verdict == "winnable":
            state = State.new(suite.game, deal=deal, **suite.variant)
            assert_wins(state, solve(suite.game, state=state))


@both_games
def test_deals_decks_and_threads_give_the_same_verdicts(game):
    one_by_one = [solve(game, deck=deck_of(deal), budget=300).verdict for deal in range(120)]
    assert {"winnable", "unknown"} <= {*one_by_one}
    mixed = [deal if deal % 2 else deck_of(deal) for deal in range(120)]
    assert solve_many(game, mixed, budget=300, threads=3) == one_by_one
    assert solve_many(game, range(120), budget=300, threads=1) == one_by_one
    decks = np.array([*map(deck_of, range(120))], np.uint64)
    assert solve_many(game, decks, budget=300) == one_by_one
    assert solve_many(game, []) == []


@pytest.mark.parametrize("game", ["pyramid", "scorpion", "klondike", "golf"])
def test_a_budget_bounds_positions_and_memory(game):
    solution = solve(game, deal=38 if game == "golf" else 33, budget=10)
    assert (solution.verdict, solution.actions, solution.positions) == ("unknown", [], 10)
    assert sum(array.nbytes for array in new_workspace(load_game(game), 10**15)) < 256 * 2**20


def test_play_or_discard_has_pyramids_verdicts():
    assert solve("play-or-discard", deal=1) == solve("pyramid", deal=1)
    assert solve("play-or-discard", state=random_game("play-or-discard", 1)).verdict == "unwinnable"


def test_ctrl_c_stops_a_search_that_would_not_end():
    suite = load_suite("pyramid")
    hard = int(suite.deals[suite.verdicts.index("unknown")])
    solve("pyramid", deal=0)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):  # which is raised only once the search has stopped
        solve("pyramid", deal=hard, best=True, budget=10**14)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({}, "exactly one of"),
        ({"deal": 1, "deck": range(52)}, "exactly one of"),
        ({"deal": -1}, "deal number"),
        ({"deal": 1, "budget": 0}, "budget"),
        ({"deal": 1, "aces": "high"}, "aces must be one of"),
        ({"state": "x"}, "get_state"),
    ],
)
def test_bad_arguments(keywords, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        solve("pyramid", **keywords)

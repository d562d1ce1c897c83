"""The end of the stock, where agents can be held to exact chances."""

from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from helpers import ROOT, assert_same, seen
from solitaire_agents import Lookahead, Sampler, Value, make_agent, shipped_weights
from solitaire_agents.networks.weights import Weights
from solitaire_agents.players import value as value_module
from solitaire_env import Simulator, State, load_game

TOP_SCORE = {"pyramid": 24, "play-or-discard": 24, "golf": 35}


def in_stock(state):
    return load_game(state.game).hidden.cards(state.position).bit_count()


def for_wins(state):
    return float(state.won)


def for_score(state):
    return (state.won + state.score) / (TOP_SCORE[state.game] + 1)


@cache
def chance_after(state, action, worth=for_wins, shunned=None):
    """With the best play from there on, by trying every order of the stock."""
    left, afters = in_stock(state), [state.after(action)]
    if in_stock(afters[0]) < left:
        decks = (state.deck[:-left] + order for order in permutations(state.deck[-left:]))
        afters = [replace(state, deck=deck, deal=None).after(action) for deck in decks]
    chances = []
    for after in afters:
        actions = [each for each in after.legal if each != shunned] or after.legal
        found = [chance_after(after, each, worth, shunned) for each in actions]
        chances.append(max(found, default=worth(after)))
    return np.mean(chances)


@cache
def close_calls(game, left):
    """Games of the shipped value with `left` cards in the stock, a choice, and all to play for."""
    agent, found = Value(shipped_weights("value", game), endgame=0), []
    sim, moves = Simulator(game, deals=range(600)), []
    while not sim.done.all():
        cards, masks = sim.observe("cards"), sim.masks()
        best = np.fmax.reduce(agent.assess(cards, masks), axis=1)
        for row in np.flatnonzero((masks.sum(axis=1) > 1) & (abs(best - 0.5) < 0.35)).tolist():
            if agent.game.hidden.cards(sim.positions[row]).bit_count() == left:
                played = [int(actions[row]) for actions in moves]
                found.append(replace(State.new(game, deal=row), actions=played))
        moves.append(agent.act(cards, masks))
        sim.step(moves[-1])
    assert len(found) >= 5
    return found[:5]


@pytest.mark.parametrize(("game", "left"), [("pyramid", 3), ("play-or-discard", 4), ("golf", 2)])
@pytest.mark.parametrize("aim", ["wins", "score", "no discards"])
def test_chances_are_those_of_trying_every_order(game, left, aim):
    weights = shipped_weights("value", game)
    shunned = load_game(game).discard if aim == "no discards" else None
    options = {"top_score": TOP_SCORE[game] * (aim == "score"), "may_discard": shunned is None}
    agent = Value(replace(weights, options={**weights.options, **options}), endgame=left)
    for state in close_calls(game, left):
        actions = [action for action in state.legal if action != shunned]
        worth = for_score if aim == "score" else for_wins
        exact = [chance_after(state, action, worth, shunned) for action in actions]
        assert agent.assess(*seen(state))[0, actions] == pytest.approx(exact, abs=1e-8)


def test_the_network_decides_before_the_endgame_and_past_the_budget(monkeypatch):
    weights = shipped_weights("value", "pyramid")
    for state in close_calls("pyramid", 4):
        guessed, early, exact = (Value(weights, endgame=n).assess(*seen(state)) for n in (0, 3, 4))
        assert_same(early, guessed)
        assert np.nanmax(abs(exact - guessed)) > 1e-4
        with monkeypatch.context() as patch:
            patch.setattr(value_module, "BUDGET", 5)
            assert_same(Value(weights, endgame=4).assess(*seen(state)), guessed)


@pytest.mark.parametrize("planner", [Lookahead, Sampler])
def test_planners_leave_exact_chances_alone(planner):
    value, planner = make_agent("value", "pyramid"), planner(shipped_weights("value", "pyramid"))
    for state in close_calls("pyramid", 4):
        assert planner.assess(*seen(state)) == pytest.approx(
            value.assess(*seen(state)), abs=1e-8, nan_ok=True
        )


def test_an_endgame_that_could_not_finish_is_refused():
    with pytest.raises(ValueError, match="endgame"):
        Value(shipped_weights("value", "pyramid"), endgame=11)


def test_looking_ahead_mends_the_values_mistakes_at_the_end_of_the_stock():
    weights = Weights.load(ROOT / "tests/released/value/agent.npz")  # briefly trained
    value, planner = Value(weights), Lookahead(weights, effort=100, depth=3)
    sim = Simulator("pyramid", deals=range(2000))
    moves, disputes = [], []
    while not sim.done.all():
        cards, masks = sim.observe("cards"), sim.masks()
        moves.append(value.act(cards, masks))
        late = np.flatnonzero((cards[:, -1] == 3) & (masks.sum(axis=1) > 1))
        for row, chances in zip(late, planner.assess(cards[late], masks[late]), strict=True):
            planned = int(np.nanargmax(chances))
            if chances[planned] > chances[moves[-1][row]] + 0.02:
                played = [int(actions[row]) for actions in moves]
                state = replace(State.new("pyramid", deal=int(row)), actions=played[:-1])
                disputes.append((state, planned, played[-1]))
        sim.step(moves[-1])
    gains = [chance_after(s, ours) - chance_after(s, its) for s, ours, its in disputes[:6]]
    assert sum(gain > 0.1 for gain in gains) >= 3
    assert min(gains) >= 0

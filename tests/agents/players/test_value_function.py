"""`Value.from_function`, and the halves of the search that a learner uses."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from helpers import assert_same, random_game, seen
from solitaire_agents import (
    Lookahead,
    Sampler,
    Value,
    evaluate,
    label,
    make_agent,
    review,
    shipped_weights,
)
from solitaire_agents.players import value, value_function
from solitaire_agents.players.leaves import TurnLeaves
from solitaire_env import Simulator, load_game


def twins(game, search=256, endgame=0):
    """The shipped `value`, searching breadth first, and its network as a function."""
    weights = shipped_weights("value", game)
    agent = Value(replace(weights, options={**weights.options, "guided": False}), search, endgame)
    return agent, Value.from_function(game, agent.values, agent.facts, search, endgame)


def scrambled(afterstates):
    """Chances that depend on every number of a row."""
    weights = np.random.default_rng(0).integers(1000, size=afterstates.shape[1])
    return afterstates @ weights % 997 / 1000


@pytest.mark.parametrize(
    ("game", "search", "endgame"), [("golf", 256, 3), ("klondike", 40, 0), ("pyramid", 1, 0)]
)
def test_it_searches_exactly_as_value_does(game, search, endgame, monkeypatch):
    monkeypatch.setattr(value, "_MOST_NODES", 2000)  # so that it takes several batches
    agent, twin = twins(game, search, endgame)
    sim = Simulator(game, deals=range(40))
    while len(sim := sim[~sim.done]):
        cards, masks = sim.observe("cards"), sim.masks()
        assert_same(twin.assess(cards, masks), agent.assess(cards, masks))
        sim.step(twin.act(cards, masks))


def plain_values(sim):
    """Those of one game's legal actions, by a search on the public simulator."""
    after = sim.afterstates("tokens")
    values = np.where(after.done, after.won, scrambled(after.observations))
    for i in np.flatnonzero(~after.reveals & ~after.done):
        child = sim[0]
        child.step([after.actions[i]])
        values[i] = plain_values(child).max()
    return values


def test_on_tokens_it_finds_what_a_plain_search_does():
    agent = Value.from_function("pyramid", scrambled, aces="rank")
    for deal in range(25):
        state = random_game("pyramid", deal, moves=deal, aces="rank")
        expected = plain_values(Simulator("pyramid", states=[state]))
        assert_same(agent.assess(*seen(state))[0, state.legal], expected)


def test_the_function_gets_few_large_batches_of_running_games(monkeypatch):
    monkeypatch.setattr(value_function, "MAX_ROWS", 500)
    given = []

    def even(afterstates):
        given.append(afterstates)
        return np.full(len(afterstates), 0.5, np.float32)

    report = evaluate(Value.from_function("golf", even), "golf", 300, ceiling=False)
    assert (report.results[0].name, report.results[0].illegal_moves) == ("even", 0)
    sizes = [len(rows) for rows in given]
    assert 0 < min(sizes) < 250 < np.mean(sizes) < max(sizes) == 500
    fields = load_game("golf").encodings["tokens"].split(np.concatenate(given))
    about_to_turn = fields["piles"][:, 9, 2] == 1  # an unseen card lies on the waste
    assert_same(about_to_turn, ~fields["actions"].any(axis=(1, 2)))


@pytest.mark.slow
def test_it_judges_and_measures_luck_as_value_does():
    agent, twin = twins("golf")
    states = [random_game("golf", deal, moves=deal) for deal in range(10)]
    assert_same(label(states, twin), label(states, agent))
    game = random_game("golf", 3)
    assert review(game, twin).rows() == review(game, agent).rows()
    agents = {"greedy": "greedy", "value": agent, "twin": twin}
    ours, theirs = (
        evaluate(agents, "golf", 400, judge=judge, ceiling=False).judgement
        for judge in (twin, agent)
    )
    assert ours.luck is not None
    assert_same((ours.luck, ours.losses), (theirs.luck, theirs.losses))


@pytest.mark.parametrize(("planner", "game"), [(Lookahead, "golf"), (Sampler, "scorpion")])
def test_it_serves_the_planners_as_value_does(planner, game):
    agent, twin = twins(game, search=16)
    sim = Simulator(game, states=[random_game(game, deal, moves=3) for deal in range(12)])
    sim = sim[~sim.done]
    position = sim.observe("cards"), sim.masks()
    planned = planner(twin, effort=50, search=16).assess(*position)
    assert_same(planned, planner(agent, effort=50, search=16).assess(*position))
    assert not np.array_equal(planned, twin.assess(*position), equal_nan=True)


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        (lambda n: np.zeros((n, 1)), r"returned shape \(\d+, 1\) for"),
        (lambda n: 0.5, r"returned shape \(\) for"),
        (lambda n: np.full(n, np.nan), "returned NaN"),
        (lambda n: np.full(n, 1.5), "returned 1.5, and a win chance is from 0 to 1"),
        (lambda n: np.full(n, -np.inf), "returned -inf"),
        (lambda n: None, "returned None"),
        (lambda n: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_wrong_result_stops_the_run_with_the_functions_name(returned, cause):
    def mine(unused, afterstates):
        return returned(len(afterstates))

    agent = Value.from_function("golf", partial(mine, 0))
    states = [random_game("golf", 0, moves=0)]
    for run in (lambda: evaluate(agent, "golf", 5), lambda: label(states, agent)):
        with pytest.raises(ValueError, match=f"the value function mine {cause}"):
            run()


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Value.from_function("golf", "value"), TypeError, "function must"),
        (lambda: Value.from_function("golf", scrambled, "revealed"), ValueError, "'tokens'"),
        (lambda: Value.from_function("golf", scrambled, search=0), ValueError, "search"),
        (lambda: Value.from_function("golf", scrambled, draw=1), TypeError, "unknown keyword"),
        (lambda: Value.from_function("golf", scrambled).values([[1]]), ValueError, r"\(n, 656\)"),
        (lambda: Value(scrambled), TypeError, "of type function.*Value.from_function"),
        (lambda: Value("golf"), TypeError, "the name 'golf', which is for make_agent"),
        (lambda: Value(shipped_weights("ppo", "golf")), ValueError, "play these with make_agent"),
        (lambda: Lookahead(make_agent("greedy", "golf")), TypeError, "not with the agent greedy"),
        (lambda: Sampler(scrambled), TypeError, "Sampler plans with a value network"),
    ],
)
def test_what_is_no_value_network_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()


@pytest.mark.slow
def test_it_plays_a_game_of_the_kit_in_worker_processes():
    agent = Value.from_function("tripeaks", lambda rows: rows[:, :52].astype(bool).mean(axis=1))
    here, there = (evaluate(agent, "tripeaks", 1200, jobs=n, ceiling=False) for n in (1, 2))
    assert here.rows() == there.rows()


@pytest.mark.parametrize(("game", "search"), [("klondike", 30), ("pyramid", 1)])
def test_a_learner_plays_whole_turns_to_the_best_leaves(game, search):
    agent = Value.from_function(game, scrambled, search=search)
    sim = Simulator(game, deals=range(20))
    while not sim.done.all():
        leaves = TurnLeaves(sim, "tokens", search)
        values = np.where(leaves.done, leaves.won, scrambled(leaves.observations))
        best = leaves.best(values)
        assert_same(leaves.rows[best], np.arange(len(sim)))
        expected = agent.action_values(sim, sim.masks()).max(axis=1)
        assert_same(values[best][~sim.done], expected[~sim.done])

        reached, _ = leaves.after(np.arange(len(values)))
        plain = ~leaves.reveals
        assert_same(reached.observe("tokens")[plain], leaves.observations[plain])
        assert_same((reached.done[plain], reached.won), (leaves.done[plain], leaves.won))
        shown = sim.hidden_cards()[leaves.rows].sum(axis=1) - reached.hidden_cards().sum(axis=1)
        assert_same(shown > 0, leaves.reveals)

        after, rewards = leaves.after(best)
        if game == "klondike":
            turned = (sim.hidden_cards() & ~after.hidden_cards()).sum(axis=1)
            assert rewards * 73 == pytest.approx(after.scores - sim.scores + turned)
        sim = after

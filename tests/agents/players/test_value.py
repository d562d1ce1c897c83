"""The value network, its search and its learner, and the two planners."""

from dataclasses import replace

import numpy as np
import pytest

from helpers import ROOT, assert_same, random_game, seen
from solitaire_agents import (
    Lookahead,
    Sampler,
    Value,
    evaluate,
    load_agent,
    make_agent,
    shipped_weights,
)
from solitaire_agents.networks import value_network as network
from solitaire_agents.players.turn import new_tree
from solitaire_agents.runs.plan import make_plan
from solitaire_agents.training.td_lambda import TdLearner
from solitaire_env import Simulator, load_game, load_suite
from solitaire_env.authoring import bits, kernel


def plain_estimate(layers, facts):
    wide = np.maximum(layers["facts"][facts[facts > 0] - 1].sum(axis=0, dtype=float), 0)
    summed = layers["middle"] @ wide + layers["middle_bias"]
    return 1 / (
        1 + np.exp(-layers["last"] @ np.maximum(summed, 0.05 * summed) - layers["last_bias"][0])
    )


@kernel
def step_towards(net, facts, target):
    guess = network.estimate(net, facts)
    network.sgd_step(net, facts, target - guess)
    return guess


def test_the_learners_step_is_the_gradient_of_cross_entropy():
    rng, facts, target = np.random.default_rng(0), np.array([3, 1, 3, 7], np.int32), 0.8
    shapes = network.initial_weights(8, 128, rng)
    layers = {name: rng.normal(0, 0.2, array.shape) for name, array in shapes.items()}
    net = network.new_network(layers, 8, 4)
    assert step_towards(net, facts, target) == pytest.approx(plain_estimate(layers, facts))

    def loss(name, index, change):
        moved = {**layers, name: layers[name].copy()}
        moved[name][index] += change
        guess = plain_estimate(moved, facts)
        return -target * np.log(guess) - (1 - target) * np.log(1 - guess)

    for name, before in layers.items():
        slopes = [
            (loss(name, i, 1e-6) - loss(name, i, -1e-6)) / 2e-6 for i in np.ndindex(before.shape)
        ]
        share = 1 if name == "facts" else network.DENSE_SHARE
        assert np.abs(slopes).max() > 1e-3
        assert (before - getattr(net, name)).ravel() / share == pytest.approx(slopes, abs=1e-5)


def plain_worths(sim, layers):
    """A search of one game's turn that merges nothing, on the public simulator."""
    after, worths = sim.afterstates(), {}
    for i, action in enumerate(after.actions.tolist()):
        if after.done[i] or after.reveals[i]:
            facts = after.observations[i]
            worths[action] = float(after.won[i]) if after.done[i] else plain_estimate(layers, facts)
        else:
            child = sim[[0]]
            child.step([action])
            worths[action] = max(plain_worths(child, layers).values())
    return worths


@pytest.mark.parametrize("game", ["pyramid", "golf"])
def test_the_search_finds_what_a_plain_one_does(game):
    weights, agent = shipped_weights("value", game), make_agent("value", game)
    for deal in range(25):
        state = random_game(game, deal, moves=deal)
        worths = plain_worths(Simulator(game, states=[state]), weights.arrays)
        assert agent.assess(*seen(state))[0, state.legal] == pytest.approx(
            [*worths.values()], abs=1e-4
        )


def test_a_guided_search_ends_about_as_well_from_far_fewer_positions():
    weights = shipped_weights("value", "klondike")
    agent, tree = Value(weights), new_tree(load_game("klondike"), 1024)

    def search(position, objective):
        tree.nodes["kind"] = 255
        values, _ = agent.search_turn(position, tree, objective)
        return (tree.nodes["kind"] != 255).sum(), values.max()

    sim, found = Simulator("klondike", deals=range(300)), []
    for _ in range(15):
        sim.step(agent.act(sim.observe("cards"), sim.masks()))
    for position in sim[~sim.done].positions[:, None]:
        found.append([search(position, o) for o in (agent.objective, agent.training_objective)])
    (size, worth), (guided_size, guided_worth) = np.mean(found, axis=0)
    assert guided_size < size / 2
    assert guided_worth == pytest.approx(worth, abs=0.02)


def longest_chains(sim):
    """For each card of the stock, the most plays that could follow if it were turned next."""
    from solitaire_env.games.pyramid import rules

    def longest(now):
        found = 0
        for slot in bits.members_of(int(now["legal"][0]) & ~(1 << rules.DISCARD)):
            rules.begin((after := now.copy())[0], slot)
            found = max(found, 1 + longest(after))
        return found

    for card in bits.members_of(int(sim.positions["unseen"][0])):
        rules.reveal((turned := sim.positions.copy())[0], card)
        yield longest(turned)


def test_pyramids_facts_count_the_cards_that_start_a_chain():
    from solitaire_env.games.pyramid import facts as chains

    out, threes = np.zeros(chains._MOST_CHAINS, np.int32), 0
    for deal in range(150):
        sim = Simulator("pyramid", states=[random_game("pyramid", deal, moves=10 + deal % 35)])
        lengths = np.array([*longest_chains(sim)])
        facts = out[: chains._note_chains(sim.positions[0], 0, out, 0)] - 1
        one, two, three = facts[facts < chains._CHAINS.at.ending] % 8
        sevenths = [-(-7 * (lengths >= plays).sum() // len(lengths)) for plays in (1, 2, 3)]
        assert [one, two] == sevenths[:2]
        assert three <= sevenths[2]
        threes += three > 0
    assert threes > 10


def test_threads_change_nothing_in_a_run_and_the_seed_does():
    one, two, other = (
        TdLearner(make_plan("pyramid", "value", threads=threads, seed=seed))
        for threads, seed in ((1, 0), (2, 0), (2, 1))
    )
    assert one.learn(0) == two.learn(0) != other.learn(0)
    assert_same(one.snapshot(), two.snapshot())


def test_one_card_ahead_is_the_mean_of_the_values_opinions_over_the_stock():
    weights, checked = shipped_weights("value", "pyramid"), 0
    value, planner = Value(weights), Lookahead(weights, depth=1)
    for state in (random_game("pyramid", deal, moves=20) for deal in range(300)):
        guessed, planned = (agent.assess(*seen(state))[0] for agent in (value, planner))
        if len(state.legal) < 2 or guessed[21] < np.nanmax(guessed) - 0.01:
            continue
        if guessed[21] > np.nanmax(guessed[:21]) + 0.02 or np.nanargmax(planned) != 21:
            continue
        left = int(state.position["stock_size"])
        turned, stock = state.deck[: 52 - left], state.deck[52 - left :]
        decks = ((*turned, *stock[i:], *stock[:i]) for i in range(left))
        nexts = (replace(state, deck=deck, deal=None).after(21) for deck in decks)
        mean = np.mean([np.nanmax(value.assess(*seen(each))) for each in nexts])
        assert planned[21] == pytest.approx(mean, abs=1e-5)
        checked += 1
    assert checked >= 2


def test_what_a_planner_remembers_changes_no_opinion():
    weights, sim = shipped_weights("value", "pyramid"), Simulator("pyramid", deals=range(12))
    planner = Lookahead(weights, effort=50, depth=3)
    for _ in range(25):
        cards, masks = sim.observe("cards"), sim.masks()
        fresh = Lookahead(weights, effort=50, depth=3).assess(cards[::-1], masks[::-1])[::-1]
        assert_same(planner.assess(cards, masks), fresh)
        sim.step(planner.act(cards, masks))


def clueless():
    """Scorpion's value with a network that finds all positions alike, so only search can help."""
    weights = shipped_weights("value", "scorpion")
    blank = {**weights.arrays, "last": np.zeros_like(weights.arrays["last"])}
    return replace(weights, arrays=blank, options={**weights.options, "search": 1})


def test_solving_guesses_wins_where_the_value_alone_does_not():
    agents = {"value": Value(clueless()), "planner": Sampler(clueless(), effort=10, trust=0)}
    report = evaluate(agents, "scorpion", 150, suite="scorpion-winnable", baseline="value")
    assert report.results[1].over_baseline_ci[0] > 0.1


def test_solving_guesses_is_exact_once_all_cards_are_up_where_the_value_errs():
    value, planner, mended = Value(clueless()), Sampler(clueless()), 0
    deals = load_suite("scorpion-winnable").deals[:4000]
    sim, moves = Simulator("scorpion", deals=deals), []
    while not sim.done.all():
        cards, masks = sim.observe("cards"), sim.masks()
        moves.append(value.act(cards, masks))
        exact = np.flatnonzero(~cards[:, -8:].any(axis=1) & (masks.sum(axis=1) > 1))
        before = np.array(sim[exact].solve()) == "winnable"
        planned = sim[exact]
        sim.step(moves[-1])
        thrown = before & (np.array(sim[exact].solve()) != "winnable")
        planned = planned[thrown]
        planned.step(planner.act(cards[exact[thrown]], masks[exact[thrown]]))
        assert all(verdict == "winnable" for verdict in planned.solve())
        mended += thrown.sum()
    assert mended >= 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "planner", "deals"),
    [
        ("golf", "planner@0.1", 600),
        ("play-or-discard", "planner@0.25", 2000),
        ("pyramid", "planner@0.25", 1500),
        ("klondike", "planner", 1200),
    ],
)
def test_a_planner_beats_its_value(game, planner, deals):
    """Scorpion's gain is too small to show so; the tests above give its value less to go on."""
    report = evaluate([planner, "value"], game, deals, baseline="value", ceiling=False)
    assert report.results[0].over_baseline_ci[0] > 0


def test_a_copy_of_a_planner_has_its_own_rules_and_seed():
    planner = make_agent("planner", "pyramid")
    twin = planner.under(aces="rank")
    assert (twin.value.variant["aces"], twin.measure) == ("rank", "rating")
    assert (planner.value.variant["aces"], planner.measure) == ("wild", "win chance")


def test_a_planner_can_take_the_value_of_any_run():
    run = ROOT / "tests/released/0.2"
    planner = load_agent(f"planner@0.5:{run / 'value'}", "golf")
    assert planner.effort == make_agent("planner@0.5", "golf").effort
    assert_same(planner.value.net.last, make_agent(run / "value", "golf").net.last)
    with pytest.raises(ValueError, match="needs a value network"):
        make_agent(f"planner:{run / 'a2c'}", "klondike")
    with pytest.raises(ValueError, match="'mine' is neither a trained run"):
        load_agent("planner:mine", "golf")


@pytest.mark.parametrize("kind", [Value, Lookahead, Sampler])
def test_an_agent_made_from_weights_knows_what_they_were_trained_on(kind):
    weights = replace(shipped_weights("value", "golf"), training={"starts": [1, 2]})
    assert kind(weights).training == {"starts": [1, 2]}


def test_effort_is_set_by_name():
    usual = make_agent("planner", "pyramid").effort
    assert make_agent("planner@4", "pyramid").effort == 4 * usual
    for name, cause in (("planner@0", "above 0"), ("planner@x", "as in"), ("value@2", "only the")):
        with pytest.raises(ValueError, match=cause):
            make_agent(name, "pyramid")

"""The luck of cards, and win rates that have it taken out."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from helpers import random_game
from solitaire_agents import Value, agent_names, evaluate, make_agent, review, shipped_weights
from solitaire_agents.evaluation.statistics import Luck, without_luck
from solitaire_agents.judging.control_variate import take_out
from solitaire_agents.judging.labels import label
from solitaire_agents.judging.luck import LuckMeter
from solitaire_agents.judging.shown_cards import shown_cards
from solitaire_agents.networks.value_network import initial_weights
from solitaire_env import FIRST_TRAINING_DEAL, State, load_game
from solitaire_env.authoring import Game, bits, compiled
from solitaire_env.core.registry import game_names


def moves_of(end):
    return np.array(end.deck, np.int8), np.array(end.actions, np.uint8)


def hidden_in(state):
    return bits.members_of(load_game(state.game).hidden.cards(state.position))


def untrained(game):
    facts = load_game(game).encodings["facts"].facts
    arrays = initial_weights(facts, 64, np.random.default_rng(0))
    return Value(replace(shipped_weights("value", "golf"), game=game, arrays=arrays))


def test_luck_is_the_chance_after_a_card_less_the_mean_over_all_that_could_have_come():
    end = evaluate("value", "golf", [3], ceiling=False).state("value", 0)
    judge = make_agent("value", "golf")
    expected = []
    for move in range(len(end.actions)):
        after = end.before(move + 1)
        for card in {*hidden_in(end.before(move))} - {*hidden_in(after)}:
            others = [card, *hidden_in(after)]
            swaps = [{card: other, other: card} for other in others]
            decks = [[swap.get(each, each) for each in end.deck] for swap in swaps]
            states = [State("golf", deck, after.actions) for deck in decks]
            chances = np.nan_to_num(label(states, judge)).max(axis=1)
            expected.append((move, card, chances[0] - chances.mean()))
    found = np.transpose(LuckMeter(judge).of_cards(*moves_of(end)))
    assert np.abs(found[:, 2]).max() > 0.01
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_planner_measures_luck_by_its_network():
    moves = moves_of(random_game("golf", 3))
    by_value, by_planner = (
        LuckMeter(make_agent(name, "golf")).of_cards(*moves) for name in ("value", "planner")
    )
    np.testing.assert_array_equal(by_value, by_planner)


def three_at_once(places):
    """A game whose one move turns the cards at these places of the deck, in that order."""
    places = np.array(places)

    @compiled
    def start(position, deck, variant):
        position.turned = 0
        position.pile = 0
        position.hidden = (1 << 52) - 1
        for nth in range(3):
            position.next[nth] = deck[places[nth]]

    @compiled
    def reveal(position, card):
        position.pile = 52 * position.pile + card
        position.hidden ^= 1 << card
        position.turned += 1
        return position.turned < 3

    @compiled
    def play(position, action):
        for nth in range(3):
            reveal(position, np.int64(position.next[nth]))
        return 0.0

    fields = [("hidden", np.int64), ("pile", np.int64), ("turned", np.int64), ("next", np.int8, 3)]
    golf = load_game("golf")
    rules = SimpleNamespace(**vars(golf.rules))
    vars(rules).update(start=start, play=play, won=compiled(lambda position: position.pile == 1))
    return Game(
        *("three", "Three", np.dtype(fields, align=True), 1, 1),
        *(rules, golf.encodings, golf.notation),
        hidden=SimpleNamespace(cards=compiled(lambda position: position.hidden)),
        afterstates=SimpleNamespace(
            begin=compiled(lambda position, action: True),
            reveal=reveal,
            key=compiled(lambda position: position.pile),
        ),
    )


@pytest.mark.parametrize("places", [(9, 40, 2), pytest.param((7, 5, 3), marks=pytest.mark.slow)])
def test_cards_that_one_move_shows_come_one_at_a_time_in_their_order(places):
    deck = np.array(State.new("golf", deal=1).deck, np.int8)
    shown = shown_cards(three_at_once(places), 0, deck, np.zeros(1, np.uint8))
    assert shown.cards["card"].tolist() == deck[list(places)].tolist()
    assert shown.cards["first"].tolist() == [0, 52, 52 + 51]
    assert shown.due.tolist() == [True] * (52 + 51) + [False] * 50


@pytest.mark.slow
def test_a_game_that_hides_nothing_has_luck_only_in_its_opening():
    reviewed = review(random_game("black-hole", 0), untrained("black-hole"))
    assert {row["luck"] for row in reviewed.rows()} == {0}
    assert LuckMeter(untrained("black-hole")).opening_chances(np.arange(9, dtype=np.uint64)).any()


@pytest.mark.slow
@pytest.mark.parametrize("game", game_names())
def test_luck_has_a_mean_of_zero_in_every_game(game):
    report = evaluate("greedy", game, 100, ceiling=False)
    meter = LuckMeter(
        make_agent("value", game) if "value" in agent_names(game) else untrained(game)
    )
    luck = []
    for index in range(100):
        end = report.state("greedy", index)
        found = meter.of_cards(*moves_of(end))
        assert {*found.cards} == {*hidden_in(end.before(0))} - {*hidden_in(end)}
        luck.append(found.luck.sum())
    assert abs(np.mean(luck)) <= 3.5 * np.std(luck) / 10


def test_each_deals_slopes_are_fitted_on_the_other_deals():
    rng = np.random.default_rng(0)
    luck = rng.normal(size=(12, 2))
    results = luck @ [0.5, 1] + rng.normal(size=12)
    expected = []
    for deal in range(12):
        others = np.delete(luck, deal, axis=0)
        others -= others.mean(axis=0)
        gram = others.T @ others + 0.25 * np.eye(2)
        slopes = np.linalg.solve(gram, others.T @ np.delete(results, deal))
        expected.append(results[deal] - luck[deal] @ slopes)
    np.testing.assert_allclose(take_out(luck, results).results, expected)


def test_the_adjustment_is_unbiased_in_the_smallest_samples():
    """Over every sample of four skewed games, where a slope from the same games would be biased."""
    lucks = np.array([-0.3, -0.3, -0.1, 0.7])
    wins = np.array([0.0, 1, 0, 1])
    samples = np.indices([4] * 4).reshape(4, -1).T
    means = [take_out(lucks[sample, None], wins[sample]).results.mean() for sample in samples]
    assert np.mean(means) == pytest.approx(wins.mean(), abs=1e-12)


def test_an_untrained_judge_adds_neither_bias_nor_noise():
    row = evaluate("value", "golf", 400, judge=untrained("golf"), ceiling=False).results[0]
    plain = np.ptp(row.win_rate_ci)
    assert abs(row.adjusted_win_rate - row.win_rate) < plain / 8
    assert 0.8 * plain < np.ptp(row.adjusted_win_rate_ci) < 1.05 * plain


def value_and_greedy(deals, judge=None):
    game = "play-or-discard"
    return evaluate("value", game, deals, baseline="greedy", judge=judge, ceiling=False)


@pytest.fixture(scope="module")
def large_plain_run():
    return value_and_greedy(range(FIRST_TRAINING_DEAL, FIRST_TRAINING_DEAL + 30_000)).results[0]


@pytest.mark.slow
@pytest.mark.parametrize("trained", [True, False])
def test_the_intervals_of_many_small_samples_cover_a_large_plain_run(large_plain_run, trained):
    """The samples are drawn from one pool of judged games, and each has its slopes fitted anew."""
    pool = value_and_greedy(3000, "value" if trained else untrained("play-or-discard"))
    opening, margin, cards = pool.judgement.luck
    rates = []
    leads = []
    for deals in np.random.default_rng(0).integers(3000, size=(2000, 150)):
        games = {name: played[deals] for name, played in pool.games.items()}
        luck = Luck(opening[deals], margin, {name: each[deals] for name, each in cards.items()})
        rates.append(without_luck(games, luck, ["value"]))
        leads.append(without_luck(games, luck, ["value"], ["greedy"]))

    for figure, found in (("win_rate", rates), ("over_baseline", leads)):
        true = getattr(large_plain_run, figure)
        estimates = [estimate for estimate, _ in found]
        low, high = np.transpose([interval for _, interval in found])
        # An interval is four standard errors wide.
        widths = [
            np.ptp(getattr(large_plain_run, f"{figure}_ci")),
            np.ptp(getattr(pool.results[0], f"adjusted_{figure}_ci")),
        ]
        assert abs(np.mean(estimates) - true) < 3 * np.hypot(*widths) / 4
        pooled = getattr(pool.results[0], f"adjusted_{figure}")  # what the samples estimate
        assert 0.93 < np.mean((low < pooled) & (pooled < high)) < 0.985

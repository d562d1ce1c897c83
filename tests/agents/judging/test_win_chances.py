"""A number that is shown as a win chance is one."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from helpers import ALL_GAMES, ROOT, random_game, seen
from solitaire_agents import Value, evaluate, label, make_agent, review, shipped_weights
from solitaire_agents.networks.weights import fingerprint_of
from solitaire_agents.players.calibration import calibrated, chances_and_results
from solitaire_agents.ui.interactive import InteractiveGame
from solitaire_env import FIRST_TRAINING_DEAL, Simulator, State, load_game

RULES = [
    pytest.param(game, dict(zip(keywords, values, strict=True)), id=f"{game}{values or ''}")
    for game in ALL_GAMES
    for keywords in [load_game(game).keywords]
    for values in product(*keywords.values())
]
BANDS = [0.1, 0.3, 0.5, 0.7, 0.9]


@pytest.mark.parametrize(("game", "rules"), RULES)
def test_every_set_of_rules_has_a_value_of_its_own(game, rules):
    assert rules.items() <= shipped_weights("value", game, **rules).keywords.items()
    assert make_agent("value", game, **rules).measure == "win chance"


@pytest.mark.slow
@pytest.mark.parametrize(("game", "rules"), RULES)
def test_value_wins_within_five_points_of_what_it_says(game, rules):
    """At the opening, and at a move drawn beforehand, in each band that has 1,000 games."""
    games = np.arange(5000)
    said, won = chances_and_results(make_agent("value", game, **rules), games)
    for moves in (0, np.random.default_rng(0).integers(20, size=len(games))):
        chances = said[moves, games]
        bands = np.where(np.isnan(chances), -1, np.digitize(chances, BANDS))
        full = [band for band in range(len(BANDS) + 1) if (bands == band).sum() >= 1000]
        assert full
        for band in full:
            rows = bands == band
            assert chances[rows].mean() == pytest.approx(won[rows].mean(), abs=0.05)


def test_calibration_mends_the_chances_and_keeps_the_moves():
    weights = shipped_weights("value", "golf")
    gloomy = replace(
        weights, arrays={**weights.arrays, "last_bias": weights.arrays["last_bias"] - 2}
    )
    mended = calibrated(gloomy, FIRST_TRAINING_DEAL + np.arange(1500))
    before, won = chances_and_results(Value(gloomy), range(1500))
    after, won_after = chances_and_results(Value(mended), range(1500))
    assert before[0].mean() < won.mean() / 2
    assert after[0].mean() == pytest.approx(won.mean(), abs=0.03)
    assert (won != won_after).sum() <= 3  # ties that round the other way


def test_a_network_for_other_rules_plays_but_neither_judges_nor_advises():
    wild, state = Value(shipped_weights("value", "pyramid")), State.new("pyramid", deal=0)
    rank = random_game("pyramid", 0, moves=3, aces="rank")
    assert evaluate(wild.under(aces="rank"), "pyramid", 20, ceiling=False).results[0].wins > 5
    assert (wild.measure, wild.under(aces="rank").measure) == ("win chance", "rating")
    assert label([state], wild).shape == (1, 22)
    for use in (
        lambda: label([rank], wild),
        lambda: review(rank, wild),
        lambda: evaluate("greedy", "pyramid", 5, judge=wild, aces="rank"),
        lambda: InteractiveGame(rank, wild),
        lambda: InteractiveGame(rank, make_agent("ppo", "pyramid", aces="rank")),
    ):
        with pytest.raises(ValueError, match="trained with aces=wild, not aces=rank"):
            use()


def test_advise_refuses_a_network_for_other_rules(cli):
    table = str(State.new("pyramid", deal=0))
    err = cli("advise pyramid - --agent ppo --rule aces=rank", typed=table, code=2).err
    assert "trained with aces=wild" in " ".join(err.split())


def test_a_network_for_a_game_that_has_changed_plays_but_does_not_judge():
    golf, state = load_game("golf"), State.new("golf", deal=0)
    weights = shipped_weights("value", "golf")
    assert fingerprint_of(golf, golf.variant()) == "97c492e858309511"  # stored files hold it
    label([state], Value(replace(weights, fingerprint="97c492e858309511")))
    label([state], ROOT / "tests/released/0.2/value")  # from before fingerprints
    stale = Value(replace(weights, fingerprint="0" * 16))
    assert evaluate(stale, "golf", 5, ceiling=False).results[0].games == 5
    with pytest.raises(ValueError, match="before the game was changed"):
        label([state], stale)


@pytest.mark.parametrize("game", ["pyramid", "klondike"])
def test_a_fingerprint_tells_rules_apart(game):
    played = load_game(game)
    ((key, values),) = played.keywords.items()
    assert len({fingerprint_of(played, played.variant(**{key: v})) for v in values}) == len(values)


def test_a_search_refuses_a_mask_from_other_rules():
    with pytest.raises(ValueError, match=r"illegal in the game .*draw=3"):
        sim = Simulator("klondike", deals=range(5), draw=1)
        make_agent("value", "klondike").assess(sim.observe("cards"), sim.masks())


@pytest.mark.parametrize("name", ["value", "planner@0.1"])
def test_a_search_obeys_a_narrower_mask(name):
    agent, sim = make_agent(name, "golf"), Simulator("golf", deals=range(40))
    sim = sim[sim.masks().sum(axis=1) > 1]
    cards, masks, rows = sim.observe("cards"), sim.masks(), np.arange(len(sim))
    masks[rows, agent.act(cards, masks)] = False
    assert masks[rows, agent.act(cards, masks)].all()
    assert (np.isnan(agent.assess(cards, masks)) == ~masks).all()


def test_a_planner_gives_no_move_a_chance_of_zero_that_can_win():
    planner, value = make_agent("planner@0.25", "golf"), make_agent("value", "golf")
    sim = Simulator("golf", deals=range(40))
    for _ in range(15):
        observed = sim.observe("cards"), sim.masks()
        assert (planner.assess(*observed)[value.assess(*observed) > 1e-4] > 0).all()
        sim.step(value.act(*observed))


@pytest.mark.slow
def test_black_holes_best_is_the_solver_and_sees_nothing_hidden():
    best = make_agent("best", "black-hole")
    report = evaluate(best, "black-hole", 12)
    verdicts = Simulator("black-hole", deals=range(12)).solve()
    assert report.results[0].wins == verdicts.count("winnable")
    assert not report.notes
    state = report.state("planner", 2).before(20)
    assert np.array_equal(best.assess(*seen(state)), label([state], "solver"), equal_nan=True)


@pytest.mark.slow
def test_the_network_rates_what_black_holes_solver_leaves_undecided():
    hurried, state = make_agent("planner", "black-hole"), State.new("black-hole", deal=0)
    hurried.effort = 1
    np.testing.assert_array_equal(hurried.assess(*seen(state)), label([state], "value"))


@pytest.mark.slow
def test_black_holes_planner_wins_nearly_all_that_can_be_won():
    assert evaluate("planner", "black-hole", 500).results[0].win_rate > 0.85

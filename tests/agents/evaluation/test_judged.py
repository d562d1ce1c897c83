"""`evaluate` and `compare` with a judge."""

import json
import pickle

import numpy as np
import pytest

from helpers import random_game
from solitaire_agents import NO_ACTION, Agent, Value, compare, evaluate, make_agent, shipped_weights
from solitaire_agents.evaluation.statistics import Luck, without_luck
from solitaire_agents.judging.labels import label
from solitaire_env import FIRST_TRAINING_DEAL, State, load_game, load_suite

DEALS = 400


def judged(agent="value", deals=DEALS, judge="value", **options):
    return evaluate(agent, "golf", deals, judge=judge, ceiling=False, **options)


def trained_on(deals):
    agent = make_agent("value", "golf")
    agent.training = {"starts": deals}
    return agent


@pytest.fixture(scope="module")
def report():
    hasty = Value(shipped_weights("value", "golf"), search=16)
    return judged({"value": "value", "hasty": hasty}, baseline="hasty")


def test_a_judge_narrows_the_intervals_and_changes_no_plain_figure(report):
    row = report.results[0]
    plain = judged(judge=None).results[0]
    assert (row.win_rate_ci, row.mean_score) == (plain.win_rate_ci, plain.mean_score)
    assert plain.adjusted_win_rate is plain.loss_per_game is None
    assert np.ptp(row.adjusted_win_rate_ci) < 0.85 * np.ptp(row.win_rate_ci)
    assert np.ptp(row.adjusted_over_baseline_ci) < np.ptp(row.over_baseline_ci)
    assert row.win_rate_ci[0] < row.adjusted_win_rate < row.win_rate_ci[1]
    assert pickle.loads(pickle.dumps(report)) == report


def test_the_report_says_what_it_leaves_out(report):
    value, hasty, random = report.results
    assert value.loss_per_game == 0 < hasty.loss_per_game < random.loss_per_game
    assert random.adjusted_win_rate is random.adjusted_win_rate_ci is None
    assert value.adjusted_over_random is None
    printed = " ".join(str(report).split())
    assert "not taken out for random: that takes at least 30 wins and 30 losses" in printed
    assert "loss per game" not in printed
    assert {"adjusted wins", "adjusted over hasty"} <= {*report.columns()}


@pytest.mark.parametrize("agent", ["value", "greedy"])
def test_a_games_loss_is_that_of_its_labelled_moves(agent):
    starts = [State.new("golf", deal=3), random_game("golf", 4, 5)]
    report = judged(agent, starts, skip_forced=True)
    for index, start in enumerate(starts):
        end = report.state(agent, index)
        moves = range(len(start.actions), len(end.actions))
        chances = label(map(end.before, moves))
        played = chances[range(len(moves)), end.actions[moves.start :]]
        loss = (np.nanmax(chances, axis=1) - played).sum()
        assert report.rows()[index]["loss"] == pytest.approx(loss)


def test_a_forfeit_gives_away_all_the_chance_that_was_left():
    row = judged(lambda obs, mask: NO_ACTION, [3]).results[0]
    assert row.loss_per_game == np.nanmax(label([State.new("golf", deal=3)]))


def test_the_agent_is_asked_nothing_more():
    class Counting:
        obs = "cards"
        rows = 0

        def act(self, observations, masks):
            self.rows += len(masks)
            return masks.argmax(axis=1)

    agents = [Counting(), Counting()]
    for agent, judge in zip(agents, (None, "value"), strict=True):
        judged(agent, 20, judge)
    assert agents[0].rows == agents[1].rows > 0


class Peeking:
    obs = "revealed"

    def act(self, observations, masks):
        return masks.argmax(axis=1)


WINNABLE = [d for d, verdict in enumerate(load_suite("golf").verdicts) if verdict == "winnable"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"deals": WINNABLE[:150]}, "may have been chosen for how their cards lie"),
        ({"deals": [3] * 9}, "may have been chosen"),
        ({"deals": [State.new("golf", deal=deal) for deal in range(9)]}, "may have been chosen"),
        ({"deals": 9, "agent": Peeking()}, "sees all cards"),
        ({"deals": 9, "agent": trained_on([7])}, "deals that it was trained on"),
        ({"deals": 9, "judge": trained_on([7])}, "the judge was trained on"),
        ({"deals": 100}, "at least 30 wins"),
    ],
)
def test_an_unsound_adjustment_is_left_out_with_a_note(options, reason):
    report = judged(**options)
    row = report.results[0]
    assert row.adjusted_win_rate is row.adjusted_win_rate_ci is None
    assert row.loss_per_game >= 0
    assert any(reason in note and f"out for {row.agent}" in note for note in report.notes)


@pytest.mark.slow
def test_a_winnable_suite_is_not_adjusted():
    report = evaluate("value", "scorpion", 200, suite="scorpion-winnable", judge="value")
    assert 30 <= report.results[0].wins <= 170
    assert report.results[0].adjusted_win_rate is None
    assert "this suite's deals were chosen" in report.notes[-1]


def test_an_unfiltered_suite_and_validation_deals_are_adjusted(report):
    assert judged(suite="golf").results[0].adjusted_win_rate == report.results[0].adjusted_win_rate
    validation = FIRST_TRAINING_DEAL + np.arange(DEALS)
    assert judged(trained_on([7]), validation).results[0].adjusted_win_rate > 0


@pytest.mark.slow
@pytest.mark.parametrize(("judge", "deals"), [("value", 1100), ("planner@0.01", 510)])
def test_jobs_change_no_figure(judge, deals):
    alone, shared = (judged("ppo", deals, judge, jobs=jobs) for jobs in (1, 2))
    assert alone == shared
    assert alone.results[0].adjusted_win_rate > 0


def test_seeds_keep_their_spread_when_the_luck_is_out():
    rng = np.random.default_rng(0)
    rates = {"a": 0.3, "b": 0.5, "c": 0.7, "fixed": 0.5}
    games = {name: {"won": rng.random(4000) < rate} for name, rate in rates.items()}
    cards = {name: games[name]["won"] - rate for name, rate in rates.items()}
    luck = Luck(np.zeros(4000), 0, cards)  # which explains every result
    student = 4.303 * 0.2 / 3**0.5
    assert without_luck(games, luck, "abc")[1] == pytest.approx(
        0.5 + np.array([-1, 1]) * student, abs=0.002
    )
    assert without_luck(games, luck, "abc", ["fixed"])[1] == pytest.approx(
        (-student, student), abs=0.002
    )
    assert np.ptp(without_luck(games, luck, "a")[1]) < 0.002


def test_the_error_of_the_openings_mean_enters_the_interval():
    won = np.arange(4000) % 2
    luck = Luck(won - 0.5, 0.1, {"a": np.zeros(4000)})
    assert without_luck({"a": {"won": won}}, luck, "a")[1] == pytest.approx((0.4, 0.6), abs=0.001)


def test_compare_gives_what_evaluate_does(report):
    hasty = Value(shipped_weights("value", "golf"), search=16)
    comparison = compare({"value": "value", "hasty": hasty}, DEALS, judge="value", ceiling=False)
    found = json.loads(json.dumps(comparison.to_dict(), allow_nan=False))
    for row, expected in zip(found["results"], report.results, strict=False):
        for figures in (row, *row["per_seed"]):
            assert tuple(figures["adjusted_win_rate_ci"]) == expected.adjusted_win_rate_ci
            assert figures["loss_per_game"] == expected.loss_per_game
    lead = report.results[0].adjusted_over_baseline
    assert abs(found["differences"][0]["adjusted_difference"]) == pytest.approx(abs(lead))
    assert "adjusted points" in str(comparison)


@pytest.mark.parametrize("command", ["evaluate golf --agent greedy", "compare greedy --game golf"])
def test_the_commands_take_a_judge(cli, command):
    found = json.loads(cli(f"{command} --deals 5 --no-ceiling --judge value --json").out)
    assert found["judge"] == "value"
    assert found["results"][0]["loss_per_game"] > 0
    assert "ppo cannot judge" in cli(f"{command} --judge ppo", code=2).err
    assert "solver sees all cards" in cli(f"{command} --judge solver", code=2).err


class OwnJudge(Agent):
    """It gives win chances, and has no value network of ours."""

    name = "own"
    measure = "win chance"

    def __init__(self):
        super().__init__("golf", "cards")
        self.inner = make_agent("value", "golf")

    def choose(self, observations, masks):
        return self.inner.act(observations, masks)

    def weigh(self, observations, masks):
        return self.inner.assess(observations, masks)


def test_any_judge_of_labels_judges_an_evaluation():
    assert np.nanmax(label([State.new("golf", deal=0)], OwnJudge())) > 0
    own, shipped = (judged("greedy", 10, judge) for judge in (OwnJudge(), "value"))
    assert own.results[0].loss_per_game == shipped.results[0].loss_per_game > 0
    assert "not taken out for greedy, random: own has no value network" in own.notes[1]


def test_a_game_with_no_afterstates_has_no_judge(monkeypatch):
    monkeypatch.setitem(vars(load_game("golf")), "afterstates", None)
    with pytest.raises(ValueError, match="Golf has no `afterstates`, which a judge"):
        judged("random")

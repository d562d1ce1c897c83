"""Who is evaluated, on what, and under which rules."""

import sys

import numpy as np
import pytest

import solitaire_agents
from helpers import random_game
from solitaire_agents import compare, evaluate, load_agent, make_agent, to_csv
from solitaire_agents.evaluation.agents import make_agents
from solitaire_agents.evaluation.hindsight import blunders
from solitaire_agents.evaluation.statistics import paired_difference
from solitaire_env import State, load_game, load_suite, solve
from solitaire_env.states.suites import SUITES


def first_legal(obs, mask):
    return mask.argmax()


def test_named_agents_and_a_baseline():
    report = evaluate({"a": "greedy", "b": first_legal}, "pyramid", 300, baseline="a")
    a, b, random = report.results
    assert [row.agent for row in report.results] == ["a", "b", "random"]
    assert (a.over_baseline, b.over_baseline) == (None, (b.wins - a.wins) / 300)
    assert random.over_baseline == -a.over_random
    assert b.over_baseline_ci == paired_difference(*(report.games[name]["won"] for name in "ba"))
    assert "points over a" in str(report)
    assert report.to_dict()["results"][1]["over_baseline"] == b.over_baseline


@pytest.mark.parametrize(
    ("agents", "baseline", "names"),
    [
        (first_legal, "greedy", ["greedy", "first_legal", "greedy", "random"]),
        ([first_legal, "greedy"], first_legal, ["first_legal", "first_legal", "greedy", "random"]),
        ([first_legal], "first_legal", ["first_legal", "first_legal", "random"]),
        ("greedy", "random", ["random", "greedy", "random"]),
        ({"luck": "random"}, "random", ["luck", "luck", "random"]),
    ],
)
def test_a_baseline_is_one_of_the_agents_or_joins_them(agents, baseline, names):
    report = evaluate(agents, "pyramid", 10, baseline=baseline)
    assert [report.baseline, *report.games] == names


def test_random_keeps_its_name():
    with pytest.raises(ValueError, match="kept for the random agent"):
        evaluate({"random": "greedy"}, "pyramid", 10)


def test_a_name_follows_the_rules_of_the_agents_beside_it():
    rank = make_agent("greedy", "pyramid", aces="rank")
    assert evaluate([rank, "ppo"], "pyramid", 10, ceiling=False).rules == {"aces": "rank"}


def test_a_planner_with_an_effort_follows_those_rules_too():
    rank = make_agent("greedy", "pyramid", aces="rank")
    agents, *_ = make_agents([rank, "planner@0.5"], None, load_game("pyramid"), None, {})
    assert agents["planner@0.5"].variant == {"aces": "rank"}


def test_a_run_brings_the_rules_that_a_suite_leaves_open():
    rank = make_agent("greedy", "pyramid", aces="rank")
    assert evaluate(rank, "pyramid", 5, suite="pyramid", ceiling=False).rules == {"aces": "rank"}


@pytest.mark.parametrize("suite", SUITES)
def test_a_suite_is_played_under_its_own_rules(suite):
    found = load_suite(suite)
    report = evaluate([], found.game, 20, suite=suite)
    assert (report.rules, report.notes) == (dict(found.variant), [])
    assert report.verdicts.tolist() == found.verdicts[:20]


def test_other_rules_than_a_suites_are_mentioned():
    report = evaluate([], "pyramid", 5, suite="pyramid", aces="rank", ceiling=False)
    assert "not the rules of pyramid-v1" in report.notes[0]


def test_games_go_on_from_states():
    starts = [random_game("pyramid", deal, 6, aces="rank") for deal in range(30)]
    report = evaluate("greedy", "pyramid", starts)
    assert report.title == "Pyramid Builder, 30 given positions, aces=rank"
    for i, start in enumerate(starts):
        end = report.state("greedy", i)
        game = report.games["greedy"][i]
        assert end.actions[:6] == start.actions
        assert (end.legal, end.score, len(end.actions)) == ([], game["score"], 6 + game["moves"])
        assert report.verdicts[i] == solve("pyramid", state=start).verdict
    assert len(next(blunders(report, "greedy")).state.actions) >= 6
    assert report.rows()[3]["deal"] == 3
    assert to_csv(report).splitlines()[1].endswith(",6,0")


@pytest.mark.parametrize(
    ("starts", "keywords", "cause"),
    [
        (lambda: [random_game("pyramid", 0)], {}, "finished game"),
        (lambda: [State.new("scorpion", deal=0)], {}, "from the game 'scorpion'"),
        (lambda: [State.new("pyramid", deal=0)], {"aces": "rank"}, "aces='wild'"),
        (lambda: [State.new("pyramid", deal=0, aces=a) for a in ("rank", "wild")], {}, "aces="),
        (lambda: 5, {"starts": [1]}, "as its deals"),
    ],
)
def test_states_that_cannot_be_played(starts, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate("greedy", "pyramid", starts(), **keywords)


def test_all_that_the_package_exports_is_there():
    assert all(getattr(solitaire_agents, name).__doc__ for name in solitaire_agents.__all__)


OWN_AGENTS = """
from solitaire_agents import Agent

def function(obs, mask):
    return mask.argmax()

class Batched:
    obs = "cards"
    def act(self, observations, masks):
        return masks.argmax(axis=1)

class Subclass(Agent):
    def __init__(self, game):
        super().__init__(game, "cards")
    def choose(self, observations, masks):
        return masks.argmax(axis=1)

def make(game):
    return Subclass(game)

def seeds(game):
    return [Subclass(game), Batched()]

def lone_observation(obs):
    return obs.argmax()

instance, number = Subclass("pyramid"), 3
"""


def test_agents_of_a_module_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "own_agents.py").write_text(OWN_AGENTS)
    kinds = ("function", "Batched", "Subclass", "instance", "make")
    names = [f"own_agents:{name}" for name in kinds]
    assert compare("own_agents:seeds", 5, game="pyramid").results[0].seeds == 2
    report = evaluate([first_legal, *names], "pyramid", 20)
    for name in names:
        assert np.array_equal(report.games[name], report.games["first_legal"])
    for text, game, cause in [
        ("own_agents:number", "pyramid", "is not an agent"),
        ("own_agents:seeds", "pyramid", "is a list of seeds"),
        ("own_agents:lone_observation", "pyramid", "making it for pyramid raised AttributeError"),
        ("own_agents:nobody", "pyramid", "no attribute 'nobody'"),
        ("no_such_module:agent", "pyramid", "No module named"),
        ("own_agents:instance", "scorpion", "an agent for pyramid"),
    ]:
        with pytest.raises(ValueError, match=cause):
            load_agent(text, game)

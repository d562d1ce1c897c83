"""A game from outside the package gets everything that a shipped one does.

Each test runs in a process of its own, so that no other test meets these games.
"""

import csv
import json

import pytest

from helpers import needs_torch, python, untimed
from own_package import COMMANDS, install_own_game


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return install_own_game(tmp_path_factory.mktemp("own_game"))


@pytest.fixture
def run(site, tmp_path):
    def run(code, *arguments, typed=""):
        options = {"env": {"PYTHONPATH": str(site)}, "cwd": tmp_path, "input": typed}
        return python("-c", code, *arguments, **options).stdout

    return run


@pytest.fixture
def commands(run):
    return lambda *lines, typed="": json.loads(run(COMMANDS, *lines, typed=typed))


def test_it_keeps_the_contract_and_gymnasium_finds_it(run):
    run("""
import gymnasium as gym
from gymnasium.utils.env_checker import check_env
from solitaire_env.testing import check_game
check_game("high-or-low")
check_env(gym.make("tests/HighOrLow-v0", ties="lose").unwrapped, skip_render_check=True)
""")


@pytest.mark.slow
def test_it_is_scored_and_solved_in_worker_processes_too(commands, tmp_path):
    (tmp_path / "mine.py").write_text("def peek(obs, mask):\n    return int(obs[1] > obs[0])\n")
    line = "evaluate high-or-low --rule ties=lose --deals 1000"
    here, there, peeked, solved, solved_there, shown = commands(
        f"{line} --json",
        f"{line} --json --jobs 2",
        f"{line} --agent mine:peek --obs revealed --baseline greedy --csv g.csv --report g.html",
        "solve high-or-low --rule ties=lose --deals 0-999 --json",
        "solve high-or-low --rule ties=lose --deals 0-999 --json --jobs 2",
        "solve --help",
    )
    assert (untimed(here), solved) == (untimed(there), solved_there)
    report = json.loads(here)
    greedy, random = report["results"]
    assert (report["rules"], greedy["agent"]) == ({"ties": "lose"}, "greedy")
    assert greedy["over_random_ci"][0] > 0.1
    assert random["high_rate"] == pytest.approx(0.5, abs=0.05)
    assert report["ceiling"]["winnable"] == json.loads(solved)["counts"]["winnable"] < 800

    games = list(csv.DictReader((tmp_path / "g.csv").read_text().splitlines()))
    assert {(game["agent"], game["sees_all_cards"]) for game in games} == {
        ("mine:peek", "1"),
        ("greedy", "0"),
        ("random", "0"),
    }
    assert sum(int(game["won"]) for game in games[:1000]) == report["ceiling"]["winnable"]
    for text in (peeked, (tmp_path / "g.html").read_text("utf-8")):
        assert "mine:peek (sees all cards)" in text
        assert "ties=lose" in text
    assert "high-or-low" in shown


def test_it_is_played_watched_and_saved(commands, tmp_path):
    rules = "high-or-low --rule ties=lose --deal 3"
    played, watched, _, solved = commands(
        f"play {rules}",
        f"watch {rules}",
        f"watch {rules} --out game.html",
        "solve high-or-low --saved game.txt --json",
        typed="hint\nsave game.txt\nquit\n",
    )
    assert "Hint" in played
    assert "High or Low, deal 3, ties=lose" in watched
    assert "High or Low" in (tmp_path / "game.html").read_text("utf-8")
    assert json.loads(solved)["rules"] == {"ties": "lose"}


@needs_torch
@pytest.mark.parametrize(
    "algo",
    [
        "value",
        pytest.param("a2c --seeds 1-2 --jobs 2", marks=pytest.mark.slow),
        pytest.param("ppo", marks=pytest.mark.slow),
        pytest.param("dqn", marks=pytest.mark.slow),
    ],
)
def test_it_trains_with_the_general_defaults(commands, algo):
    _, compared = commands(
        f"train high-or-low --rule ties=lose --steps 200k --out run --algo {algo}",
        "compare run --deals 2000 --json",
    )
    comparison = json.loads(compared)
    assert comparison["rules"] == {"ties": "lose"}
    # Calling towards seven wins about 21%, and random about 2%.
    assert comparison["results"][0]["win_rate"] > 0.12

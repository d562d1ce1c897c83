"""`--load FILE.py` lets a user's game into every command."""

import json
import sys

import gymnasium as gym
import pytest

from helpers import ROOT, needs_torch, python
from own_package import COMMANDS
from solitaire_env.core import registry

EXAMPLE = ROOT / "examples/golf_with_wrap.py"
SOURCE = EXAMPLE.read_text("utf-8")


@pytest.fixture(autouse=True)
def _forget_loaded_games(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    tables = (registry.IDS, registry._MODULES, registry.FILES, gym.registry)
    before = [table.copy() for table in tables]
    yield
    for table, contents in zip(tables, before, strict=True):
        table.clear()
        table.update(contents)


def test_a_loaded_game_is_played_and_its_saved_game_loads_nothing(cli):
    typed = "KD\nturn\nsave game.txt\nquit\n"
    played = cli(f"--load {EXAMPLE} play golf-with-wrap --deal 38", typed=typed)
    assert "Stock: 15" in played.out
    assert ("golf-with-wrap", "examples/GolfWithWrap-v0", str(EXAMPLE)) in registry.registrations()
    code = "from solitaire_env import saving; saving.from_text(open('game.txt').read())"
    assert "golf-with-wrap" in python("-c", code, check=False).stderr.splitlines()[-1]


@pytest.mark.filterwarnings("ignore:.*Overriding environment")
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("fits=neighbours", "fits=neighbors", "mine.py, line 36: NameError: name 'neighbors'"),
        ("def cleared(table):", "def cleared(table)", "mine.py: SyntaxError"),
        ("cards=5", "cards=8", "line 38: ValueError: Golf with Wrap deals 57 cards"),
        ('register("golf-with-wrap"', 'print("golf-with-wrap"', "registers no game"),
        ('register("golf-with-wrap"', 'register("golf"', "'golf', which is another game's name"),
        ('register("golf-with-wrap"', 'register("wrap"', "its game is named 'golf-with-wrap'"),
        ("GAME = ", "", "has no GAME"),
        ("wins_at=35", "wins_at=35, status=lambda table: 1 / 0", "raised ZeroDivisionError"),
        ("game.turn(WASTE)", "game.move(COLUMNS, COLUMNS)", "Golf with Wrap: it "),
    ],
)
def test_a_mistake_in_the_file_is_named_without_a_traceback(cli, tmp_path, old, new, cause):
    (tmp_path / "mine.py").write_text(SOURCE.replace(old, new), "utf-8")
    assert cause in cli("--load mine.py solve golf-with-wrap --deal 1", code=2).err


def test_only_a_python_file_is_loaded(cli, tmp_path):
    assert "there is none at mine.py" in cli("--load mine.py solve golf --deal 1", code=2).err
    (tmp_path / "mine.txt").write_text(SOURCE, "utf-8")
    assert "must end in .py" in cli("--load mine.txt solve golf --deal 1", code=2).err


def commands(folder, *lines):
    (folder / "my.game.py").write_text(SOURCE, "utf-8")
    lines = [f"--load my.game.py {line}" for line in lines]
    return json.loads(python("-c", COMMANDS, *lines, cwd=folder).stdout)


@pytest.mark.slow
def test_workers_solve_it_and_wrapping_only_helps(tmp_path):
    line = "solve golf-with-wrap --deals 0-99 --json"
    here, there, golf = commands(tmp_path, line, f"{line} --jobs 2", line.replace("-with-wrap", ""))
    assert here == there
    counts = json.loads(here)["counts"]
    assert counts["unwinnable"] <= 8
    assert counts["winnable"] > json.loads(golf)["counts"]["winnable"]


@needs_torch
@pytest.mark.slow
@pytest.mark.parametrize("algo", ["value", "ppo", "a2c"])
def test_it_trains_with_the_kits_defaults(tmp_path, algo):
    *_, report = commands(
        tmp_path,
        f"train golf-with-wrap --algo {algo} --steps 300k --out run",
        "evaluate golf-with-wrap --agent run --deals 2000 --no-ceiling --json",
    )
    assert json.loads(report)["results"][0]["over_random_ci"][0] > 0.05

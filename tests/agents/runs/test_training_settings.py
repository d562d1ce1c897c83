"""Training's settings: every one can be set, is checked, is recorded, and repeats a run."""

import json

import numpy as np
import pytest

from helpers import ROOT, needs_torch
from solitaire_agents.cli.train import parse_seeds, read_config
from solitaire_agents.networks.weights import Weights
from solitaire_agents.runs.plan import make_plan
from solitaire_agents.runs.settings import ALGORITHMS
from solitaire_agents.training.learner import make_learner
from solitaire_agents.training.loop import Plan, Run
from solitaire_env import State, deck_of, game_names, load_game


@pytest.mark.parametrize("game", game_names())
def test_printed_defaults_give_the_default_plan(cli, tmp_path, game):
    for algo in ALGORITHMS.keys() - ({"dqn"} if load_game(game).masked else set()):
        (tmp_path / "c.toml").write_text(cli(f"train {game} --algo {algo} --show-config").out)
        assert make_plan(**read_config(tmp_path / "c.toml")) == make_plan(game, algo)


@pytest.mark.parametrize("run", ["ppo", "dqn"])
def test_the_defaults_of_the_first_release_stand(run):
    old = json.loads((ROOT / "tests/released" / run / "run.json").read_text())["plan"]
    new = make_plan(old["game"], old["algo"])
    assert new.rate == old["rate"]
    assert (old["keywords"] | old["tuning"]).items() <= new.settings.items()


def test_a_run_of_the_first_release_reports_the_settings_that_it_had():
    assert Run.load(ROOT / "tests/released/value")[0].plan.settings["facts"] == "facts-v1"


def test_old_plans_and_weights_are_filled_in_however_they_come():
    fields = json.loads((ROOT / "tests/released/value/run.json").read_text())["plan"]
    pickled = Plan.__new__(Plan)
    pickled.__setstate__(fields)
    assert pickled == Plan(**fields) == Run.read(ROOT / "tests/released/value").plan
    old = Weights.load(ROOT / "tests/released/value/agent.npz")
    assert (old.options["facts"], old.options["top_score"]) == ("facts-v1", 0)
    assert old.options.keys() >= {"search", "guided", "endgame", "merges", "may_discard"}


def test_the_command_line_overrides_the_file_and_reads_values_as_typed(cli, tmp_path):
    text = 'steps = 2e6\r\nGamma = 0.9\r\nwidth = 8\r\nseed = "1k"\r\nstarts = "3-5"\r\n'
    (tmp_path / "in.toml").write_text(text, encoding="utf-8-sig", newline="")
    pairs = "--set Learning-Rate=3e-4 --set width=16 --set net_arch=8,4 --set flat=True"
    out = cli(f"train klondike --config in.toml {pairs} --rule draw=1 --show-config").out
    (tmp_path / "out.toml").write_text(out)
    assert make_plan(**read_config(tmp_path / "out.toml")) == make_plan(
        "klondike",
        steps=2_000_000,
        gamma=0.9,
        seed=1000,
        starts=[3, 4, 5],
        learning_rate=3e-4,
        width=16,
        net_arch=(8, 4),
        flat=True,
        draw=1,
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set lr=0.1", "no setting 'lr': the nearest is 'learning_rate'"),
        ("--set gama=0.1", "the nearest is 'gamma'"),
        ("--set lambda=0.1", "the nearest is 'gae_lambda'"),
        ("--set gamma=1.5", "gamma must be a number from 0 to 1, not 1.5"),
        ("--set gamma=nan", "gamma must be a number from 0 to 1, not nan"),
        ("--set gamma=high", "gamma must be a number from 0 to 1, not 'high'"),
        ("--set n_envs=2.5", "n_envs must be a whole number"),
        ("--set flat=maybe", "flat must be true or false"),
        ("--set net_arch=64,0", "net_arch must be a list"),
        ("--set aces=high", "aces must be one of 'wild', 'rank'"),
        ("--set gamma", "KEY=VALUE"),
        ("--set gamma=1 --set gamma=0.9", "given twice"),
        ("--set seed=1 --seed 2", "given twice"),
        ("--set n_envs=60000 --set n_steps=4000", "GB of observations"),
        ("--set n_envs=1 --set n_steps=1", "a minibatch of one step"),
        ("--set game=golf", "these settings are for golf"),
        ("--set starts=9-3", "starts takes deals"),
        ("--obs facts", "only `value` reads"),
        ("--algo dqn", "needs action masks"),
        ("--algo sac", "algo must be one of"),
        ("--algo value --obs onehot", "obs must be one of 'cards', 'tokens'"),
        ("--algo value --set starts=5", "takes no starts"),
        ("--never-discard", "only the value learner"),
        ("--config table.toml", "no [ppo] heading"),
        ("--config prose.toml", "is not TOML"),
        ("--seeds 5-1", "must name from 1 to 1,000 seeds"),
        ("--jobs 2", "need --seeds"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(cli, tmp_path, options, message):
    (tmp_path / "table.toml").write_text("[ppo]\ngamma = 1")
    (tmp_path / "prose.toml").write_text("gamma: 1")
    assert message in cli(f"train pyramid {options}", code=2).err
    assert not (tmp_path / "runs").exists()


def test_python_values_are_checked_and_made_plain():
    plan = make_plan("pyramid", gamma=np.float32(0.5), n_envs=np.int64(8), ent_coef=0)
    assert json.loads(json.dumps(plan.settings)) == plan.settings
    for wrong in ({"n_envs": True}, {"n_envs": 8.0}, {"gamma": "1"}, {"colour": 1}):
        with pytest.raises(TypeError):
            make_plan("pyramid", **wrong)


def test_starts_of_every_kind_survive_a_config_file(tmp_path):
    starts = [3, deck_of(5), State.new("pyramid", deal=9).after(21)]
    plan = make_plan("pyramid", starts=starts)
    (tmp_path / "c.toml").write_text(plan.to_toml())
    again = make_plan(**read_config(tmp_path / "c.toml"))
    assert again == plan
    assert again.environment["starts"][2] == starts[2]


def test_seeds_are_read_as_typed():
    assert parse_seeds(" 1 - 3, 7;2 ") == [1, 2, 3, 7]


@needs_torch
@pytest.mark.parametrize("algo", [pytest.param("ppo", marks=pytest.mark.slow), "a2c"])
def test_every_setting_of_the_learner_changes_what_it_learns(algo):
    def learned(**changes):
        learner = make_learner(make_plan("pyramid", algo, **small | changes))
        for done in range(2):
            learner.learn(done)
        return b"".join(array.tobytes() for array in learner.weights().arrays.values())

    small = {"n_envs": 8, "n_steps": 4, "learning_rate": 0.05}
    small |= {"batch_size": 8} if algo == "ppo" else {}
    tuning, usual = make_plan("pyramid", algo, **small).tuning, learned()
    for key, value in tuning.items():
        if key == "net_arch":
            assert learned(flat=True) != learned(flat=True, net_arch=[5])
        elif key == "optimizer":
            assert learned(optimizer="adam") != learned(optimizer="muon")
        else:
            other = {bool: not value, int: value + 2, float: value / 50}[type(value)]
            assert learned(**{key: other}) != usual, key


@needs_torch
def test_a_runs_folder_repeats_it(cli, tmp_path):
    pairs = "--set n_envs=16 --set gamma=0.9 --set validation_deals=20 --set validations=1"
    cli(f"train pyramid --algo a2c --steps 200 {pairs} --seeds 4 --out first")
    cli("train pyramid --config first/seed-4 --seeds 4 --out again")
    first, again = (tmp_path / name / "seed-4" for name in ("first", "again"))
    assert Run.load(first)[0].plan == Run.load(again)[0].plan
    np.testing.assert_equal(Run.load(first)[1], Run.load(again)[1])

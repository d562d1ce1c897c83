"""What the releases wrote and showed still opens, resumes and plays as it did.

Release 0.1 wrote tests/released/, and each later one the folder of its name.
Never write them again.
"""

import json
import lzma
import os
import pickle
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import fingerprints
from helpers import ROOT, needs_numpy_2, needs_torch
from solitaire_agents import evaluate, make_agent
from solitaire_agents.games import AlwaysPlay, entry_of
from solitaire_env import IllegalMoveError, Simulator, State, deck_of, load_game, saving, solve
from solitaire_env.authoring import Card
from solitaire_env.games import SHIPPED

RELEASED = ROOT / "tests/released"
RUNS = {"ppo": "pyramid", "dqn": "play-or-discard", "value": "pyramid"}
RUNS |= {"0.2/a2c": "klondike", "0.2/value": "golf"}
RUNS |= {"0.3/ppo": "tripeaks", "0.3/value": "tripeaks"}
RUNS |= {"0.4/ppo-tokens": "golf", "0.4/ppo-visible": "pyramid", "0.4/value": "golf"}
RUNS |= {"0.4/a2c-tokens": "klondike", "0.4/a2c-visible": "golf"}
RUNS |= {"0.5/value-tokens": "golf", "0.5/a2c-tokens": "pyramid"}
WEIGHTS = RUNS | {"0.4/saved": "golf"}  # by `save_agent`, so it cannot resume
QUICK_RUNS = ("ppo", "0.2/a2c", "0.2/value")

needs_posix = pytest.mark.skipif(os.name != "posix", reason="a pickled run holds a PosixPath")


def recorded(name):
    return json.loads((RELEASED / f"{name}.json").read_text())


def unpickled(name):
    return pickle.loads((RELEASED / f"{name}.pickle").read_bytes())


def unpacked(name):
    return pickle.loads(lzma.decompress((RELEASED / f"{name}.pickle.xz").read_bytes()))


def played(agent, game, deals):
    return fingerprints.of_play(evaluate({"released": agent}, game, deals, ceiling=False))


def fingerprint_cases():
    """The kit's games share their code, and take long to compile, so one has all its encodings."""
    for case in recorded("0.3/environments") + recorded("0.4/environments"):
        is_slow = case["game"] in ("vegas", "black-hole") and case["keywords"]["obs"] != "cards"
        name = "-".join(map(str, [case["game"], *case["keywords"].values()]))
        yield pytest.param(case, id=name, marks=[pytest.mark.slow] * is_slow)


@pytest.mark.parametrize("case", list(fingerprint_cases()))
def test_ids_keep_their_observations_rewards_and_deals(case):
    found = fingerprints.of_environment(SHIPPED[case["game"]], case["keywords"])
    for part, expected in case["shows"].items():
        assert found[part] == pytest.approx(expected, abs=1e-3), part


def test_saved_games_and_pickled_states_open():
    state = State.new("pyramid", deal=17, aces="rank")
    for action in recorded("pickles")["state"]:
        state = state.after(action)
    assert saving.load(RELEASED / "game.txt") == unpickled("state") == state
    assert saving.to_text(state) == (RELEASED / "game.txt").read_text()


@needs_numpy_2
@pytest.mark.parametrize("name", recorded("0.4/going_on"))
def test_pickled_environments_go_on(name):
    """Release 0.4 recorded how those of every release up to it went on."""
    found = fingerprints.of_going_on(unpickled(name))
    for part, expected in recorded("0.4/going_on")[name].items():
        assert found[part] == pytest.approx(expected, abs=1e-3), part


@pytest.mark.parametrize(
    "run", [pytest.param(run, marks=[needs_torch] * run.startswith("0.5/")) for run in WEIGHTS]
)
def test_weights_play_the_same_moves(run):
    """A game may part from the record only at a tie, which each processor rounds its own way."""
    agent = make_agent(RELEASED / run, WEIGHTS[run])
    report = evaluate({"released": RELEASED / run}, WEIGHTS[run], 40, ceiling=False)
    games = recorded(Path(run).with_name("moves"))[Path(run).name]
    pairs = zip(fingerprints.of_play(report), games, strict=True)
    parted = {deal: bytes.fromhex(then) for deal, (now, then) in enumerate(pairs) if now != then}
    assert len(parted) <= 10
    for deal, then in parted.items():
        end = report.state("released", deal)
        move = next(move for move, action in enumerate(end.actions) if action != then[move])
        sim = Simulator(WEIGHTS[run], states=[end.before(move)])
        ratings = agent.assess(sim.observe(agent.obs), sim.masks())[0]
        assert ratings[end.actions[move]] == pytest.approx(ratings[then[move]], abs=1e-6)


@needs_torch
@pytest.mark.parametrize(
    "run",
    [
        pytest.param(run, marks=[pytest.mark.slow] * (run in ("dqn", "value", "0.3/value")))
        for run in RUNS
    ],
)
def test_runs_resume(tmp_path, run):
    from solitaire_agents.training.loop import resume

    folder = shutil.copytree(RELEASED / run, tmp_path / run)
    before = json.loads((folder / "run.json").read_text())
    after = resume(folder, steps=before["steps"] + 1)
    assert after.steps > before["steps"]
    assert after.curve[:-1] == before["curve"]
    assert after.curve[-1]["wins"] > before["curve"][-1]["wins"] - 0.07


@needs_torch
@needs_numpy_2
@pytest.mark.parametrize(("release", "game"), [(".", "pyramid"), ("0.4", "golf")])
def test_a_stable_baselines3_zip_plays_the_same_moves(release, game):
    from sb3_contrib import MaskablePPO

    model = MaskablePPO.load(RELEASED / release / "model.zip")
    assert played(model, game, 40) == recorded(f"{release}/moves")["model.zip"]


@needs_numpy_2
@pytest.mark.parametrize("release", ["0.2", "0.3", "0.4"])
def test_stored_games_go_on(release):
    expected = recorded(f"{release}/pickles")
    state = saving.load(RELEASED / release / "game.txt")
    assert state == unpickled(f"{release}/state")
    assert (list(state.actions), state.variant["draw"]) == (expected["state"], 1)
    sim = unpickled(f"{release}/simulator")
    sim.rollout(seed=0)
    assert sim.scores.tolist() == expected["simulator"]


@needs_numpy_2
@pytest.mark.parametrize("release", ["0.3", "0.4"])
def test_pickled_wrappers_go_on(release):
    assert unpickled(f"{release}/wrapped").step(7)[0]["action_mask"][7]
    *_, info = unpickled(f"{release}/text").step("Move: turn the stock")
    assert info["action_mask"].tolist() == recorded(f"{release}/pickles")["text"]


@needs_numpy_2
def test_a_pickled_vector_wrapper_goes_on():
    assert unpickled("0.4/wrapped-vector").step([7, 7])[0]["mask"][:, 7].all()


def test_a_datasets_environment_is_recovered():
    """As Minari does it. tests/ecosystem reads the episodes."""
    about = json.loads((RELEASED / "0.3/minari/released/golf-v0/data/metadata.json").read_text())
    env = gym.make(gym.envs.registration.EnvSpec.from_json(about["env_spec"]))
    assert (
        env.reset(options={"deal": 3})[0].shape
        == load_game("golf").encodings["cards"].space().shape
    )


def holds(now, then):
    """Whether JSON has all that it had, in the same places."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@needs_numpy_2
@pytest.mark.parametrize("release", ["0.2", "0.3", "0.4"])
@pytest.mark.parametrize("kind", ["report", "comparison"])
def test_pickled_results_open_whole(release, kind):
    name = f"{release}/{kind}"
    result = unpickled(name)
    assert holds(json.loads(json.dumps(result.to_dict())), recorded(name))
    assert result.title in str(result) and result.rows()


@needs_numpy_2
def test_a_pickled_benchmark_opens_whole():
    result = unpickled("0.4/benchmark")
    assert holds(json.loads(json.dumps(result.to_dict())), recorded("0.4/benchmark"))
    assert result.title in str(result)
    assert result.scores("mine").shape == (1, 2)


@needs_posix
@needs_numpy_2
def test_pickled_runs_and_plans_open():
    assert unpickled("0.2/plan").settings["width"] == 64
    assert unpickled("0.3/plan").settings == unpickled("0.3/run").plan.settings
    assert unpickled("0.4/plan").settings["starts"] == [3, list(deck_of(4))]
    assert unpickled("0.4/run").curve == recorded("0.4/ppo-tokens/run")["curve"]


@needs_numpy_2
@pytest.mark.parametrize("release", ["0.3", "0.4"])
def test_pickled_reviews_and_solutions_open(release):
    assert unpickled(f"{release}/solution").verdict == solve("golf", deal=3).verdict
    review = unpickled(f"{release}/review").to_dict()
    review["version"] = f"{release}.0"  # of the JSON's writer
    assert holds(json.loads(json.dumps(review)), recorded(f"{release}/review"))


@needs_numpy_2
def test_pickled_baselines_open():
    for release, game in (("0.2", "klondike"), ("0.3", "vegas")):
        then = evaluate(unpickled(f"{release}/agent"), game, 20, ceiling=False)
        assert then == evaluate("greedy", game, 20, draw=1, ceiling=False)


@needs_numpy_2
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name in ("sampler", "planner-black-hole")))
        for name in recorded("0.4/pickles")["agents"]
    ],
)
def test_pickled_agents_play_the_same_moves(name):
    agent = unpacked("0.4/agents")[name]
    assert played(agent, agent.game.name, 2) == recorded("0.4/pickles")["agents"][name]


@needs_torch
@needs_numpy_2
def test_pickled_parts_for_stable_baselines3_go_on():
    parts = unpacked("0.4/sb3")
    expected = recorded("0.4/pickles")
    for name in ("model", "whole-model"):
        assert played(parts[name], "golf", 2) == expected[name]
    observations, *_ = parts["vec-env"].step(np.array([7, 7]))
    assert fingerprints.exact([observations]) == expected["vec-env"]


@needs_posix
@needs_numpy_2
def test_pickled_values_and_errors_open():
    values = unpacked("0.4/values")
    afterstates = Simulator("golf", deals=[3]).afterstates("cards")
    np.testing.assert_array_equal(values["afterstates"].observations, afterstates.observations)
    assert isinstance(values["illegal"], IllegalMoveError)
    assert values["study"].runs[1].steps == 8192
    assert values["weights"].keywords["obs"] == "tokens"
    assert values["slots"] == entry_of("pyramid").slots
    assert values["entry"].greedy is AlwaysPlay
    assert unpacked("0.4/replay").html.startswith("<!doctype html>")


def test_pickled_parts_of_a_game_open():
    parts = unpacked("0.4/authoring")
    assert parts["game"] is load_game("golf")
    assert parts["format"] == load_game("golf").deal_format
    assert parts["variant"] == {"draw": 1}
    assert parts["card"] == Card(1, 2, 3, "moved")
    assert parts["typed-table"].number("stock") == 16
    assert parts["pile-game"].build(score=lambda table: 0, wins_at=1).actions == 14

"""`save_agent`: a user's own model plays without torch exactly as it did with it."""

from functools import partial

import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

from gymnasium.spaces import Box
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecCheckNan, VecFrameStack, VecNormalize
from torch import compile as compiled
from torch import linspace, nn

import helpers
from solitaire_agents import benchmark, evaluate, make_agent
from solitaire_agents.networks.weights import ACTIVATIONS
from solitaire_agents.sb3 import ActionScoringPolicy, make_vec_env
from solitaire_agents.training.sb3_export import save_agent
from solitaire_env import State, deck_of
from solitaire_env.engine.past_starts import recorded_starts

BRIEF = {"n_steps": 8, "batch_size": 32, "n_epochs": 2, "learning_rate": 0.01, "seed": 0}


class Doubling(FlattenExtractor):
    def forward(self, observations):
        return 2 * observations


def envs(game="play-or-discard", **keywords):
    return make_vec_env(game, 8, **keywords)


def mlp(**network):
    return PPO("MlpPolicy", envs(), policy_kwargs=network, **BRIEF)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_are_torchs(name):
    values = linspace(-100, 100, 2001)
    expected = getattr(nn, name)()(values).numpy()
    np.testing.assert_allclose(ACTIVATIONS[name](values.numpy()), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("game", "make"),
    [
        ("play-or-discard", lambda: PPO("MlpPolicy", VecNormalize(envs(obs="cards")), **BRIEF)),
        ("play-or-discard", lambda: mlp(activation_fn=nn.ELU, net_arch={"pi": [8], "vf": [4, 4]})),
        ("play-or-discard", lambda: mlp(net_arch=[])),
        ("play-or-discard", lambda: DQN("MlpPolicy", envs(aces="rank"), seed=0)),
        ("pyramid", lambda: A2C("MlpPolicy", envs("pyramid"), seed=0)),  # it plays without masks
        ("pyramid", lambda: MaskablePPO("MlpPolicy", envs("pyramid", skip_forced=True), **BRIEF)),
        (
            "pyramid",
            lambda: MaskablePPO(ActionScoringPolicy, envs("pyramid", obs="moves"), **BRIEF),
        ),
        ("golf", lambda: MaskablePPO(ActionScoringPolicy, envs("golf", obs="tokens"), **BRIEF)),
    ],
)
def test_a_saved_model_plays_the_same_moves(tmp_path, game, make):
    model = make().learn(128)
    report = evaluate([model, save_agent(model, tmp_path)], game, 30, ceiling=False)
    with_torch, without, _ = report.games.values()
    np.testing.assert_array_equal(without, with_torch)


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: RecurrentPPO("MlpLstmPolicy", envs()), "its policy is a Recurrent"),
        (lambda: PPO("MlpPolicy", VecFrameStack(envs(), 2)), "one VecNormalize"),
        (lambda: mlp(activation_fn=nn.Hardswish), "its activation is Hardswish"),
        (lambda: mlp(activation_fn=lambda: nn.LeakyReLU(0.3)), "default arguments"),
        (lambda: mlp(features_extractor_class=Doubling), "its own features extractor"),
    ],
)
def test_what_cannot_be_stored_is_refused(tmp_path, make, why):
    with pytest.raises(ValueError, match=f"cannot be stored: .*{why}"):
        save_agent(make(), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def from_an_old_zip(folder):
    """Before 0.4, a zip's observation space named neither the game nor its keywords."""
    model = mlp()
    space = model.observation_space
    model.observation_space = Box(space.low, space.high, dtype=space.dtype)
    model.save(folder / "model")
    return PPO.load(folder / "model")


def test_a_zip_says_which_rules_it_was_trained_under(tmp_path):
    PPO("MlpPolicy", envs(aces="rank"), **BRIEF).save(tmp_path / "model")
    folder = save_agent(PPO.load(tmp_path / "model"), tmp_path / "run")
    assert make_agent(folder, "play-or-discard").chosen == {"aces": "rank"}


def test_a_loaded_model_is_told_its_keywords_and_overwrites_only_on_request(tmp_path):
    loaded, folder = from_an_old_zip(tmp_path), save_agent(mlp(), tmp_path / "run")
    with pytest.raises(FileExistsError, match="already holds a run"):
        save_agent(mlp(), folder)
    with pytest.raises(ValueError, match="trained with aces='wild'"):
        save_agent(mlp(), folder, aces="rank", overwrite=True)
    with pytest.warns(UserWarning, match="came without its environment"):
        save_agent(loaded, folder, aces="rank", overwrite=True)
    assert make_agent(folder, "play-or-discard").variant["aces"] == "rank"


def test_rules_that_are_unknown_are_not_stored_as_known(tmp_path):
    with pytest.warns(UserWarning) as warned:
        folder = save_agent(from_an_old_zip(tmp_path), tmp_path / "run", "play-or-discard")
    assert "unknown, so it will play with aces='wild'" in str(warned[-1].message)
    agent = make_agent(folder, "play-or-discard")
    assert agent.chosen == {}
    assert "came without its environment" in agent.training["assumed"]


def one_by_one(**keywords):
    """Only the second of the two games has the starts."""
    make = partial(helpers.make, "play-or-discard")
    return DummyVecEnv([make, partial(make, **keywords)])


STARTS = [2, deck_of(3), State.new("play-or-discard", deal=4), 2**40]


def assert_refused(agent, shared):
    with pytest.raises(ValueError, match=f"trained on {shared} of the benchmark's 10 deals"):
        benchmark({"mine": agent}, 10, games="play-or-discard")


@pytest.mark.parametrize("wrap", [lambda env: env, VecCheckNan])
def test_a_zip_and_a_saved_agent_remember_every_pool_of_starts(tmp_path, wrap):
    games = envs(starts=STARTS)
    model = PPO("MlpPolicy", wrap(games), **BRIEF).learn(64)
    assert_refused(model, 3)
    for later in ([4, 5], [deck_of(6)], None):
        games.set_starts(later)
    model.save(tmp_path / "model")
    loaded = PPO.load(tmp_path / "model")
    for index, each in enumerate([model, loaded, PPO.load(tmp_path / "model", env=envs())]):
        assert_refused(each, 5)
        assert_refused(save_agent(each, tmp_path / str(index)), 5)
    assert "trained on 5 of these 10 deals" in str(evaluate(loaded, "play-or-discard", 10).notes)
    assert benchmark(loaded, 2, games="play-or-discard").results[0].steps == 64


def test_the_starts_of_any_single_environment_count(tmp_path):
    assert_refused(PPO("MlpPolicy", one_by_one(starts=STARTS)), 3)
    model = PPO("MlpPolicy", one_by_one())
    model.env.env_method("set_starts", STARTS)
    model.env.env_method("set_starts", None)
    model.save(tmp_path / "model")
    assert_refused(PPO.load(tmp_path / "model"), 3)


def test_the_record_of_starts_grows_only_with_new_ones():
    games = envs()
    for first in range(200):
        games.set_starts(range(first % 20, first % 20 + 10), np.arange(10) + first)
    recorded = recorded_starts(games.observation_space)
    assert set(recorded) == set(range(29)) and len(recorded) < 2 * 29


@pytest.mark.parametrize("policy", ["MlpPolicy", ActionScoringPolicy])
def test_a_compiled_policy_is_stored_as_the_plain_one(tmp_path, policy):
    model = MaskablePPO(policy, envs("pyramid"), **BRIEF)
    plain = make_agent(save_agent(model, tmp_path / "plain"), "pyramid")
    model.policy.mlp_extractor = compiled(model.policy.mlp_extractor, backend="eager")
    model.policy = compiled(model.policy, backend="eager")
    stored = make_agent(save_agent(model, tmp_path / "compiled"), "pyramid")
    helpers.assert_same((stored.arrays, stored.options), (plain.arrays, plain.options))

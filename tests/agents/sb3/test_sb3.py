"""The VecEnv and the policy, against Stable-Baselines3's own parts."""

import warnings
from functools import partial

import gymnasium as gym
import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecNormalize

from helpers import ROOT, assert_same, every_encoding, every_game, make, needs_numpy_2
from solitaire_agents import evaluate, save_agent
from solitaire_agents.games.defaults import SLOTS
from solitaire_agents.sb3 import ActionScoringPolicy, make_vec_env
from solitaire_env.core.registry import IDS


@every_game
@every_encoding
def test_sb3_accepts_it(game, obs):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(game, obs=obs))


@pytest.mark.parametrize(
    ("game", "kind", "keywords"),
    [
        ("pyramid", DummyVecEnv, {}),
        ("scorpion", DummyVecEnv, {"winnable_only": True, "obs": "cards"}),
        ("play-or-discard", DummyVecEnv, {"reward": "score"}),
        pytest.param("scorpion", SubprocVecEnv, {}, marks=pytest.mark.slow),
    ],
)
def test_it_returns_what_sb3s_own_vec_envs_do(game, kind, keywords):
    ours = make_vec_env(IDS[game], n_envs=2, **keywords)
    theirs = kind([partial(gym.make, f"solitaire_env:{IDS[game]}", **keywords)] * 2)
    ours.seed([4, 5])
    theirs.seed(4)
    for env in (ours, theirs):
        env.set_options([{}, {"deal": 7}])
    assert_same(ours.reset(), theirs.reset())
    assert ours.get_attr("deal") == theirs.get_attr("deal")
    for step in range(300):
        assert_same(get_action_masks(ours), get_action_masks(theirs))
        actions = ours.batch.sample_actions()
        actions[1] *= step > 220  # stalls a masked game until it is cut off
        (obs, rewards, dones, infos), expected = ours.step(actions), theirs.step(actions)
        assert_same((obs, rewards, dones), (expected[0], expected[1].astype("f4"), expected[2]))
        for info, done, other in zip(infos, dones, expected[3], strict=True):
            assert (info.pop("episode", None) is not None) == done
            assert_same({"TimeLimit.truncated": False, **info}, other)
    assert not ours.has_attr("nonsense")
    theirs.close()


def test_the_policy_trains_saves_and_is_evaluated_as_it_is(tmp_path):
    env = make_vec_env("pyramid", 128, seed=0, skip_forced=True, on_illegal="raise")
    settings = {"n_steps": 16, "batch_size": 512, "n_epochs": 2, "learning_rate": 3e-3}
    model = MaskablePPO(ActionScoringPolicy, env, policy_kwargs={"width": 32}, seed=0, **settings)
    model.learn(12_000).save(tmp_path / "model")
    report = evaluate(model, "pyramid", 500)
    assert report.results[0].over_random_ci[0] > 0.05
    assert report == evaluate(MaskablePPO.load(tmp_path / "model", env), "pyramid", 500)
    wrapped = VecNormalize(env, norm_obs=False, norm_reward=False)
    assert np.isfinite(evaluate_policy(model, wrapped, 5)[0])
    with pytest.raises(ValueError, match="not those of Triangle Scorpion"):
        evaluate(model, "scorpion", 5)


def test_one_seed_gives_independent_streams():
    def deals(seed):
        env = make_vec_env("pyramid", 64, seed)
        env.reset()
        return env.get_attr("deal")

    assert deals(0) == deals(0)
    assert len({*deals(0), *deals(1)}) == 128


@pytest.mark.parametrize(("obs", "games"), [("features", 1), ("moves", 8)])
def test_the_policy_refuses_normalized_observations(obs, games):
    model = MaskablePPO(ActionScoringPolicy, VecNormalize(make_vec_env("pyramid", games, obs=obs)))
    with pytest.raises(ValueError, match="norm_obs=False"):
        model.learn(1)
    with pytest.raises(ValueError, match="VecNormalize"):
        evaluate(model, "pyramid", 5)


def test_the_policy_needs_features():
    with pytest.raises(ValueError, match="no block for each action"):
        MaskablePPO(ActionScoringPolicy, make_vec_env("pyramid", obs="cards"))
    for told, why in (
        ({"game": "scorpion"}, "is not Triangle"),
        ({"game": "pyramid", "obs": "cards"}, "no block"),
    ):
        with pytest.raises(ValueError, match=why):
            MaskablePPO(
                ActionScoringPolicy, make_vec_env("pyramid", obs="cards"), policy_kwargs=told
            )


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("obs", ["features", "moves"])
def test_the_policy_traced_on_one_position_scores_any_number(obs):
    env = make_vec_env("pyramid", 8, seed=0, obs=obs)
    scorer, seen = (
        MaskablePPO(ActionScoringPolicy, env).policy.mlp_extractor,
        torch.from_numpy(env.reset()),
    )
    torch.testing.assert_close(torch.jit.trace(scorer, seen[:1])(seen), scorer(seen))


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize(("obs", "more"), [("tokens", {}), ("cards", {"slots": SLOTS})])
def test_a_policy_that_reads_outside_torch_is_not_traced_or_exported(obs, more):
    env = make_vec_env("pyramid", 2, seed=0, obs=obs)
    policy = MaskablePPO(ActionScoringPolicy, env, policy_kwargs=more).policy
    seen = (torch.from_numpy(env.reset()).float(),)
    for convert in (torch.jit.trace, torch.export.export):
        for network in (policy, policy.mlp_extractor):
            with pytest.raises(RuntimeError, match="cannot be traced or exported"):
                convert(network, seen)


def test_a_policy_on_tokens_opens_from_its_zip(tmp_path):
    env = make_vec_env("golf", 8, seed=0, obs="tokens")
    model = MaskablePPO(ActionScoringPolicy, env, n_steps=8, policy_kwargs={"rounds": 2})
    model.learn(64).save(tmp_path / "model")
    opened = MaskablePPO.load(tmp_path / "model", env)
    assert opened.policy.mlp_extractor.body.rounds == 2
    torch.testing.assert_close(opened.policy.state_dict(), model.policy.state_dict())
    opened.learn(64)


@needs_numpy_2
def test_a_zip_of_the_older_network_on_tokens_trains_on_and_is_stored(tmp_path):
    model = MaskablePPO.load(ROOT / "tests/released/0.4/model.zip")
    made_for = model.observation_space.solitaire
    game = made_for["game"]
    env = make_vec_env(game, 4, **made_for["keywords"])
    model = MaskablePPO.load(ROOT / "tests/released/0.4/model.zip", env, n_steps=16)
    before = model.policy.mlp_extractor.embed.weight.clone()
    model.learn(64)
    assert (model.policy.mlp_extractor.embed.weight != before).any()
    live, stored, _ = evaluate([model, save_agent(model, tmp_path)], game, 30).results
    assert live.mean_score == stored.mean_score


class Logits(torch.nn.Module):
    def __init__(self, policy):
        super().__init__()
        self.policy = policy

    def forward(self, observations):
        logits = self.policy.get_distribution(observations).distribution.logits
        return logits, *self.policy(observations, deterministic=True)[1:]


@pytest.mark.parametrize(("obs", "whole"), [("features", False), ("moves", True)])
@pytest.mark.slow
def test_the_policy_exports_to_onnx_for_any_batch_size(obs, whole):
    onnxruntime = pytest.importorskip("onnxruntime")
    pytest.importorskip("onnxscript")
    env = make_vec_env("klondike", 3000, seed=0, obs=obs)
    policy = MaskablePPO(ActionScoringPolicy, env, n_steps=2).policy
    policy.mlp_extractor.score.weight.data *= 100
    network = (Logits(policy) if whole else policy.mlp_extractor).eval()
    seen = torch.from_numpy(env.reset()).float()
    exported = torch.onnx.export(network, (seen[:2],), dynamic_shapes=({0: "batch"},))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 4  # which must not race where rows are summed
    session = onnxruntime.InferenceSession(exported.model_proto.SerializeToString(), options)
    for batch in (seen[:1], seen):
        outputs = session.run(None, {session.get_inputs()[0].name: batch.numpy()})
        for output, expected in zip(outputs, network(batch), strict=True):
            np.testing.assert_allclose(output, expected.detach(), atol=1e-4)

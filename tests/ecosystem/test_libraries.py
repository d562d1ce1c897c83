"""The real libraries. `make test-ecosystem` runs these with no network."""

import pytest
from gymnasium.wrappers import RecordVideo
from gymnasium.wrappers.vector import RecordVideo as VectorRecordVideo
from moviepy.video.io.VideoFileClip import VideoFileClip
from stable_baselines3 import PPO
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.data import Collector
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import Net

import helpers
from helpers import ROOT, assert_beats_random, python
from solitaire_agents import evaluate
from solitaire_env import MaskInObservation


def test_torchrl_example():
    assert_beats_random(python(ROOT / "examples/torchrl_ppo.py", 80_000).stdout)


def test_tianshou_explores_within_the_mask():
    def make():
        return MaskInObservation(helpers.make("pyramid", on_illegal="raise"), "tianshou")

    env = make()
    net = Net(state_shape=env.observation_space["obs"].shape, action_shape=22)
    policy = DiscreteQLearningPolicy(model=net, action_space=env.action_space, eps_inference=0.5)
    collector = Collector(policy, DummyVectorEnv([make] * 4), exploration_noise=True)
    assert collector.collect(n_episode=20, reset_before_collect=True).lens.min() >= 21


@pytest.mark.parametrize("vector", [False, True])
def test_record_video(tmp_path, vector):
    if vector:
        env = VectorRecordVideo(helpers.make_vec("scorpion", 2, render_mode="rgb_array"), tmp_path)
    else:
        env = RecordVideo(helpers.make("scorpion", render_mode="rgb_array"), tmp_path)
    env.reset(options={"deal": 33})
    for _ in range(3):
        env.step(env.unwrapped.sample_actions() if vector else env.unwrapped.sample_action())
    env.close()
    [path] = tmp_path.glob("*.mp4")
    with VideoFileClip(str(path)) as video:
        first, *_, last = video.iter_frames()
    assert (first != last).any()


def test_rl_zoo_trains_with_the_example_settings(tmp_path):
    line = "--algo ppo --env solitaire/PlayOrDiscard-v0 --gym-packages solitaire_env -n 60000"
    settings = "--conf-file", ROOT / "examples/rl_zoo_ppo.yml", "--seed", 0, "--eval-freq", -1
    python("-m", "rl_zoo3.train", *line.split(), *settings, cwd=tmp_path)
    [path] = tmp_path.glob("logs/ppo/*/*.zip")
    assert evaluate(PPO.load(path), "play-or-discard", 1000).results[0].over_random_ci[0] > 0.02

"""A game from outside the package gets everything that is shared."""

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

import solitaire_env
from helpers import assert_same
from solitaire_agents import evaluate
from solitaire_env import saving

ID = "tests/HighOrLow-v0"
solitaire_env.register("high-or-low", ID, "tiny_game")


def test_single_and_vector_environments():
    check_env(gym.make(ID).unwrapped, skip_render_check=True)
    native, sync = gym.make_vec(ID, 4, threads=2), gym.make_vec(ID, 4, vectorization_mode="sync")
    assert_same(native.reset(seed=0), sync.reset(seed=0))
    for _ in range(50):
        actions = native.sample_actions()
        assert_same(native.step(actions), sync.step(actions))
    assert saving.from_text(saving.to_text(native.get_state(0))) == native.get_state(0)


def test_evaluation():
    report = evaluate(lambda obs, mask: int(obs[0] < 6), "high-or-low", deals=2000)
    assert report.results[0].over_random_ci[0] > 0.03
    assert report.ceiling is None
    assert "High or Low" in str(report)


def test_what_it_does_not_provide_is_refused_by_name():
    with pytest.raises(ValueError, match="has no solver"):
        gym.make(ID, winnable_only=True)

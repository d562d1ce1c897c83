"""What users of Gymnasium and of Stable-Baselines3's `make_vec_env` expect."""

import pickle
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from gymnasium.wrappers import TimeAwareObservation

from helpers import assert_same, make, make_vec, needs_torch
from solitaire_env import Simulator, SolitaireEnv, State, load_game
from solitaire_env.engine.batch import Batch


@pytest.mark.parametrize("new", [lambda: make("pyramid"), lambda: make_vec("pyramid", 3)])
def test_an_unseeded_run_is_replayed_from_np_random_seed(new):
    first, again = new(), new()
    episodes = [first.reset(), first.reset()]
    assert_same([again.reset(seed=first.np_random_seed), again.reset()], episodes)
    assert not np.array_equal(new().reset()[0], episodes[0][0])


@pytest.mark.parametrize("new", [lambda: make("pyramid"), lambda: make_vec("pyramid", 3)])
def test_setting_np_random_seeds_the_deals(new):
    def opening(seed):
        env = new()
        env.np_random = np.random.default_rng(seed)
        return env.reset()[0]

    assert np.array_equal(opening(1), opening(1))
    assert not np.array_equal(opening(1), opening(2))


@pytest.mark.parametrize(("keywords", "limit"), [({}, 200), ({"max_episode_steps": 50}, 50)])
def test_time_aware_observations_find_the_limit_on_steps(keywords, limit):
    env = TimeAwareObservation(make("pyramid", **keywords), normalize_time=True)
    env.reset(options={"deal": 0})
    assert env.step(21)[0][-1] == pytest.approx(1 / limit)
    assert isinstance(make("pyramid"), SolitaireEnv)  # with no wrapper to slow it


def test_episodes_that_illegal_moves_use_up_get_one_warning(recwarn):
    short = make_vec("pyramid", 2, max_episode_steps=3)
    short.reset(seed=0)
    assert [short.step([21, 21])[3][0] for _ in range(3)][-1]
    assert not recwarn.list
    for env, action in ((make("pyramid"), 20), (make_vec("pyramid", 2), [20, 20])):
        with pytest.warns(UserWarning, match="MaskablePPO") as warned:
            for _ in range(2):
                env.reset(seed=0)
                for _ in range(200):
                    env.step(action)
        assert len(warned) == 1


def test_pickles_are_read_by_field_name_and_carry_a_version():
    batch, twin = Batch(load_game("pyramid"), 2, {"aces": "rank"}), Batch.__new__(Batch)
    view, state = batch.reset(seed=0), batch.__getstate__()
    episodes = state["episodes"]
    twin.__setstate__({**state, "episodes": episodes[list(reversed(episodes.dtype.names))]})
    assert_same((twin.look(), twin.reset()), (view, batch.reset()))
    with pytest.raises(ValueError, match="does not fit the game as it is now: see its 'position'"):
        twin.__setstate__({**state, "episodes": episodes[list(episodes.dtype.names[1:])]})
    for each in (batch, Simulator("pyramid", deals=[0])):
        with pytest.raises(ValueError, match="version 99: upgrade"):
            each.__setstate__({**each.__getstate__(), "version": 99})


def test_a_state_is_short_in_a_list_and_a_picture_in_a_notebook():
    state = State.new("pyramid", deal=17, aces="rank").after(21)
    assert repr(state) == "<State of pyramid, aces=rank, deal 17, 1 move>"
    assert state._repr_svg_().startswith("<svg")
    assert state._repr_svg_() in state._repr_html_()


@needs_torch
def test_make_vec_env_takes_stable_baselines3s_arguments(tmp_path, monkeypatch):
    from stable_baselines3.common.monitor import load_results

    from solitaire_agents.sb3 import make_vec_env, vec_env

    for run in (1, 2):
        monkeypatch.setattr(vec_env, "time", SimpleNamespace(time=count(1000.0, 2.5).__next__))
        env = make_vec_env(
            "pyramid",
            4,
            0,
            env_kwargs={"obs": "cards"},
            monitor_dir=tmp_path / "log",
            max_episode_steps=3,
        )
        assert env.reset().shape == (4, 76)
        infos = [env.step(np.full(4, 21))[3] for _ in range(3)][-1]
        assert infos[0]["TimeLimit.truncated"]
        assert infos[0]["episode"] == {"r": 0, "l": 3, "t": 7.5}
        assert_same(pickle.loads(pickle.dumps(env)).step([21] * 4)[0], env.step([21] * 4)[0])
        env.close()
        assert load_results(str(tmp_path / "log"))["l"].tolist() == [3] * 4 * run

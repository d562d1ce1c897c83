"""Control of where episodes start."""

import pickle
from collections import Counter
from dataclasses import replace
from itertools import count, repeat

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from helpers import assert_same, make, make_vec, needs_torch, random_game
from solitaire_agents import make_plan
from solitaire_env import Simulator, State, deck_of, load_game, solve_many
from solitaire_env.engine.batch import Batch


def pool():
    late = random_game("pyramid", 2, 30)
    return [1, deck_of(5), late, replace(random_game("pyramid", 3, 4), deal=None)]


def as_start(entry):
    if isinstance(entry, State):
        return replace(entry, steps=0)
    return State.new("pyramid", **{"deal" if isinstance(entry, int) else "deck": entry})


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_every_episode_starts_from_the_pool_as_in_single_environments(mode):
    keywords = {"starts": pool(), "obs": "cards"}
    native = make_vec("pyramid", 4, autoreset_mode=mode, threads=2, **keywords)
    sync = SyncVectorEnv([lambda: make("pyramid", **keywords)] * 4, autoreset_mode=mode)
    assert_same(native.reset(seed=[3, 4, 5, 6]), sync.reset(seed=3))
    started = set()
    for _ in range(400):
        actions = native.sample_actions()
        assert_same(native.step(actions), sync.step(actions))
        started |= {
            native.get_state(i) for i in np.flatnonzero(native.batch.episodes["steps"] == 0)
        }
    assert started == {*map(as_start, pool())}


def test_an_episode_from_a_state_counts_from_0():
    state, batch = pool()[2], Batch(load_game("pyramid"), 2, {}, max_steps=2)
    view = batch.reset(request=[state, 7])
    assert_same(view.obs[0], make("pyramid").set_state(state)[0])
    assert [batch.step([21, 21], autoreset=False).truncated[0] for _ in range(2)] == [False, True]
    counts, moves = batch.moves()
    assert (counts.tolist(), moves[:, :3].tolist()) == ([2, 2], [[21, 21, 0]] * 2)
    assert batch.get_state(0) == replace(state.after(21).after(21), steps=2)


def test_reset_takes_states():
    env, envs, states = make("pyramid", starts=[1]), make_vec("pyramid", 2), pool()[2:]
    obs, info = envs.reset(options={"states": states})
    for i, state in enumerate(states):
        assert_same(env.reset(options={"state": state})[0], obs[i])
        assert env.get_state() == envs.get_state(i) == as_start(state)
        assert np.flatnonzero(info["action_mask"][i]).tolist() == state.legal
    envs.reset(options={"state": states[1], "reset_mask": np.array([True, False])})
    assert envs.get_state(0) == as_start(states[1])


@pytest.mark.parametrize("weights", [None, [0, 1, 0, 6, 3, 0], [1e308] * 6, [0] * 5 + [1e-320]])
def test_starts_are_drawn_by_weight(weights):
    envs = make_vec("pyramid", 20_000, obs="cards")
    envs.set_starts(range(6), weights)
    envs = pickle.loads(pickle.dumps(envs))
    envs.reset(seed=0)
    shares = np.ones(6) if weights is None else np.array(weights) / max(weights)
    counts = np.bincount(envs.deals, minlength=6)
    assert counts / 20_000 == pytest.approx(shares / shares.sum(), abs=0.012)
    assert_same(counts > 0, shares > 0)


def test_set_starts_leaves_the_game_in_play_and_can_be_undone():
    env, plain = make("pyramid", starts=[1]), make("pyramid")
    env.reset()
    env.set_starts([2])
    assert (env.deal, env.reset() and env.deal) == (1, 2)
    env.set_starts(None)
    assert_same(env.reset(seed=0), plain.reset(seed=0))


def test_winnable_only_solves_the_pool_once_and_draws_its_winnable_entries(monkeypatch):
    starts = [random_game("pyramid", deal, deal) for deal in range(25)]
    verdicts = solve_many("pyramid", starts)
    winnable = {deal for deal in range(25) if verdicts[deal] == "winnable"}
    lost = [starts[deal] for deal in range(25) if deal not in winnable]
    envs = make_vec("pyramid", 500, starts=starts, winnable_only=True)
    with pytest.raises(ValueError, match="none of the starts is winnable"):
        envs.set_starts(lost)
    monkeypatch.delattr("solitaire_env.engine.pool.solve_many")
    with pytest.raises(ValueError, match="none of the starts with a weight above 0"):
        envs.set_starts(starts, [state in lost for state in starts])
    envs.set_starts(starts, np.ones(25))
    envs.reset(seed=0)
    assert Counter(envs.deals).keys() == winnable


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (lambda: [[]], "empty"),
        (lambda: [np.uint64([])], "empty"),
        (lambda: [7], "sequence"),
        (lambda: ["17"], "sequence"),
        (lambda: [[1, -1]], "deal number"),
        (lambda: [[1, 2.0]], "integer"),
        (lambda: [[1, range(51)]], "entry 1: .*missing: KS"),
        (lambda: [[1, random_game("pyramid", 1)]], "entry 1 is a finished game"),
        (lambda: [[State.new("scorpion", deal=1)]], "from the game 'scorpion'"),
        (lambda: [[State.new("pyramid", deal=1, aces="rank")]], "aces='rank'"),
        (lambda: [[1, 2], [1]], r"shape \(2,\)"),
        (lambda: [[1, 2], [1, -1]], "weight 1 is -1"),
        (lambda: [[1, 2], [np.nan, 1]], "weight 0 is nan"),
        (lambda: [[1, 2], [0, 0]], "all 0"),
        (lambda: [[1, 2], ["a", "b"]], "numbers"),
        (lambda: [None, [1]], "need starts"),
    ],
)
def test_a_bad_pool_names_its_cause_and_changes_nothing(arguments, cause):
    env = make("pyramid", starts=[17])
    with pytest.raises((ValueError, TypeError), match=cause):
        env.set_starts(*arguments())
    env.reset()
    assert env.deal == 17


def test_no_episode_starts_from_a_finished_state():
    with pytest.raises(ValueError, match="this state is a finished game"):
        make("pyramid").reset(options={"state": random_game("pyramid", 1)})


@needs_torch
def test_the_stable_baselines3_environment_has_starts_and_observes():
    from solitaire_agents.sb3 import make_vec_env

    venv = make_vec_env("pyramid", 4, seed=3, starts=pool())
    envs = make_vec("pyramid", 4, autoreset_mode="SameStep", starts=pool())
    assert_same(venv.reset(), envs.reset(seed=3)[0])
    for step in range(150):
        if step == 50:
            venv.env_method("set_starts", [8, 9], weights=[0, 1])
            envs.set_starts([8, 9], [0, 1])
        actions = envs.sample_actions()
        assert_same(venv.step(actions)[0], envs.step(actions)[0])
    assert venv.get_attr("deal") == [9] * 4
    revealed = envs.observe("revealed")
    assert_same(venv.unwrapped.observe("revealed"), revealed)
    assert_same(venv.simulator().observe("revealed"), revealed)
    assert_same(venv.env_method("observe", "revealed", indices=[2]), revealed[2:3])
    venv.set_options({"state": pool()[2]})
    venv.reset()
    assert venv.env_method("get_state") == [as_start(pool()[2])] * 4


def test_a_deck_in_place_of_deals_is_refused():
    env = make("pyramid").unwrapped
    for give in (
        env.set_starts,
        lambda deals: Simulator("pyramid", deals=deals),
        lambda starts: make_plan("pyramid", starts=starts),
    ):
        for deck in (deck_of(17), np.array(deck_of(17))):
            with pytest.raises(ValueError, match=r"are a deck.*\[deck\]"):
                give(deck)
        give(list(range(52)))


def test_a_run_that_was_stored_with_a_deck_as_its_starts_keeps_those_deals():
    plan = replace(make_plan("pyramid"), starts=list(deck_of(17)))
    assert make("pyramid", **plan.environment).unwrapped.batch.starts.tolist() == plan.starts


def test_too_many_games_are_refused_before_any_is_checked():
    for given in ({"deals": count()}, {"states": [None] * 3_000_000}, {"decks": repeat(None)}):
        with pytest.raises(ValueError, match="at most 2,097,152"):
            Simulator("pyramid", **given)
    with pytest.raises(ValueError, match="at most 100,000 starts"):
        make_plan("pyramid", starts=repeat(None))

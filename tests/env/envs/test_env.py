"""What every single environment promises."""

import copy
import pickle
import warnings
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from helpers import assert_same, both_games, cases, every_encoding, every_game, make, random_game
from solitaire_env import IllegalMoveError, State, solve


def finish(env):
    steps = [env.step(env.sample_action())]
    while not steps[-1][2]:
        steps.append(env.step(env.sample_action()))
    return steps


@every_game
@every_encoding
def test_gymnasium_accepts_it(game, obs):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(game, obs=obs).unwrapped)


def test_the_id_can_name_its_module():
    assert gym.make("solitaire_env:solitaire/PyramidBuilder-v0").action_space.n == 22


@both_games
def test_rewards_of_a_won_game(game):
    case = next(case for case in cases(f"{game}_games.jsonl") if case["won"])
    progress = 1 if game == "pyramid" else len(case["actions"]) / 52
    for reward, total in (("progress", progress + 1), ("win", 1), ("score", case["score"] + 1)):
        env = make(game, reward=reward)
        env.reset(options={"deal": case["deal"]})
        rewards = [env.step(action)[1] for action in case["actions"]]
        assert sum(rewards) == pytest.approx(total)
        assert any(rewards[:-1]) == (reward == "progress")


def test_a_lost_scorpion_game_is_paid_its_score():
    case, env = cases("scorpion_games.jsonl")[0], make("scorpion", reward="score")
    env.reset(options={"deal": case["deal"]})
    assert sum(env.step(action)[1] for action in case["actions"]) == case["score"]


@both_games
def test_illegal_moves(game):
    ignoring, losing, raising = (make(game, on_illegal=how) for how in ("ignore", "lose", "raise"))
    first, *_ = (env.reset(options={"deal": 0})[0] for env in (ignoring, losing, raising))
    for step in range(1, 201):
        obs, reward, terminated, truncated, info = ignoring.step(20)
        assert (reward, terminated, truncated, info["illegal_move"]) == (
            -0.01,
            False,
            step == 200,
            True,
        )
        assert_same(obs, first)

    _, reward, terminated, _, info = losing.step(20)
    assert (reward, terminated, info["is_success"]) == (-1, True, False)
    assert np.flatnonzero(info["action_mask"]).tolist() == [losing.action_space.n - 1]
    for env in (ignoring, losing):
        env.set_state(env.get_state())
        with pytest.raises(ResetNeeded, match="has ended"):
            env.step(0)

    with pytest.raises(IllegalMoveError, match=r"slot 20 is not open|8D goes only on 9D"):
        raising.step(20)
    assert raising.get_state() == State.new(game, deal=0)


@both_games
def test_skip_forced_plays_the_same_game_in_fewer_steps(game):
    skipping, plain = make(game, skip_forced=True), make(game)
    for seed in range(30):
        assert_same(skipping.reset(seed=seed), plain.reset(seed=seed))
        steps = finish(skipping)
        assert all(info["action_mask"].sum() > 1 for *_, info in steps[:-1])
        replayed = [plain.step(action) for action in skipping.get_state().actions]
        assert sum(step[1] for step in steps) == pytest.approx(sum(step[1] for step in replayed))
        assert_same(steps[-1][0], replayed[-1][0])


@every_game
def test_seeds_give_training_deals_and_keep_the_settings(game):
    env = make(game, obs="cards", reward="win")
    deals = [(env.reset(seed=seed), env.deal, env.reset(), env.deal)[1::2] for seed in (7, 8, 7)]
    assert deals[0] == deals[2] == (7191089600892374487, 309689372594955804)
    assert deals[1] != deals[0]
    assert min(deals[1]) >= 2**32
    assert all(step[1] == 0 for step in finish(env)[:-1])


@every_game
def test_returned_arrays_never_change(game):
    env = make(game)
    first = env.reset(seed=0), env.step(env.sample_action())
    kept = copy.deepcopy(first)
    steps = finish(env)
    env.reset()
    assert_same(first, kept)
    assert (
        {*first[0][1]} == {*steps[-1][4]} == {"action_mask", "score", "is_success", "illegal_move"}
    )


@every_game
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_identically_and_independently(game, clone):
    env = make(game)
    env.reset(seed=3)
    env.step(env.sample_action())
    twin = clone(env)
    assert_same((finish(env), env.reset()), (finish(twin), twin.reset()))


def test_a_deep_copy_shares_no_generator_space_or_pool():
    env = make("pyramid", starts=[1, 2, 3])
    env.reset(seed=3)
    env.action_space.seed(4)
    env.notes = {"env": env, "space": env.action_space}
    twin = copy.deepcopy(env)
    assert twin.notes["env"] is twin and twin.notes["space"] is twin.action_space
    assert twin.spec == env.spec

    def draws(each):
        spawned = each.np_random.spawn(1)[0]
        return each.np_random.random(), spawned.random(), each.action_space.sample()

    assert [draws(twin) for _ in range(5)] == [draws(env) for _ in range(5)]
    twin.observation_space.high[:] = 0
    twin.set_starts([7])
    twin.reset()
    env.reset()
    assert env.observation_space.high.all()
    assert twin.deal == 7 and env.deal in (1, 2, 3)


def test_a_copy_from_before_the_first_reset_deals_the_same():
    env = make("pyramid")
    env.np_random = np.random.Generator(np.random.Philox(1))
    twin = copy.deepcopy(env)
    assert_same(twin.reset(), env.reset())
    assert twin.np_random.random() == env.np_random.random()


@pytest.mark.parametrize("games", [("pyramid", "play-or-discard"), ("tripeaks", "black-hole")])
def test_games_with_equal_records_share_one_type(games):
    """numba is slow to recognise a type that is equal to one that it knows, but not the same."""
    first, second = (make(game).batch.episodes.dtype for game in games)
    assert first is second


@every_game
def test_a_state_restores_a_game_in_another_environment(game):
    env, other = make(game), make(game)
    env.reset(seed=3)
    obs, *_, info = env.step(env.sample_action())
    assert_same(other.set_state(pickle.loads(pickle.dumps(env.get_state()))), (obs, info))
    assert other.deal == env.deal
    action = env.sample_action()
    assert_same(env.step(action), other.step(action))


def test_sample_action_is_uniform_over_the_mask():
    env = make("scorpion")
    _, info = env.reset(seed=0, options={"deal": 0})
    assert_same(env.action_masks(), info["action_mask"].astype(bool))
    counts = np.bincount([env.sample_action() for _ in range(5000)], minlength=53)
    assert counts / 5000 == pytest.approx(info["action_mask"] / 5, abs=0.02)


@every_game
def test_winnable_only(game):
    env, twin = make(game, winnable_only=True), make(game, winnable_only=True)
    for seed in (5, *[None] * 10):
        assert_same(env.reset(seed=seed), twin.reset(seed=seed))
        assert solve(game, deal=env.deal).verdict == "winnable"
    env.reset(options={"deal": 0})
    assert env.deal == 0


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"obs": "pixels"}, "obs must be one of 'features'"),
        ({"reward": None}, "reward must be one of"),
        ({"on_illegal": "skip"}, "on_illegal must be one of"),
        ({"skip_forced": "no"}, "skip_forced must be True or False"),
        ({"aces": "rank"}, "no ace rule"),
        ({"render_mode": "svg"}, "render_mode must be one of"),
        ({"colour": 1}, "unknown keyword 'colour'"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_bad_keywords(keywords, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        make("scorpion", **keywords)


def corrupt(state, **fields):
    state = copy.copy(state)
    vars(state).update(fields)
    return state


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda env: env.step(22), "from 0 to 21, not 22"),
        (lambda env: env.step(-1), "from 0 to 21"),
        (lambda env: env.step(2**70), "from 0 to 21"),
        (lambda env: env.step(1.0), "must be an integer"),
        (lambda env: env.step(True), "must be an integer"),
        (lambda env: env.step(np.array([1, 2])), "must be an integer"),
        (lambda env: env.reset(seed=-1), "seed must be from 0"),
        (lambda env: env.reset(seed=1, options={"deal": 2**64}), "deal number must be from 0"),
        (lambda env: env.reset(options={"deal": "7"}), "must be an integer"),
        (lambda env: env.reset(options={"deals": [1]}), "unknown option 'deals'"),
        (lambda env: env.reset(options={"deal": 1, "deck": range(52)}), "only one of"),
        (lambda env: env.reset(options={"deck": range(51)}), "missing: KS"),
        (lambda env: env.reset(options={"deck": [0, *range(51)]}), "doubled: AC; missing: KS"),
        (lambda env: env.reset(options={"deck": range(1, 53)}), "from 0 to 51, not 52"),
        (lambda env: env.reset(options={"deck": 5}), "52 cards"),
        (lambda env: env.set_state(b"state"), "get_state"),
        (lambda env: env.set_state(random_game("scorpion", 1, 2)), "from the game 'scorpion'"),
        (lambda env: env.set_state(replace(env.get_state(), aces="rank")), "aces='rank'"),
        (lambda env: env.set_state(corrupt(env.get_state(), actions=(20,))), "move 1 .* illegal"),
        (lambda env: env.set_state(corrupt(env.get_state(), actions=(99,))), "from 0 to 21"),
        (lambda env: env.set_state(corrupt(env.get_state(), deal=1)), "not that of its deal"),
        (lambda env: env.set_state(corrupt(env.get_state(), deck=(0,) * 52)), "doubled"),
        (lambda env: env.set_state(corrupt(env.get_state(), version=2)), "upgrade"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(call, cause):
    env = make("pyramid")
    env.reset(seed=0)
    env.step(21)
    before = copy.deepcopy(env)
    with pytest.raises((ValueError, TypeError), match=cause):
        call(env)
    assert_same((finish(env), env.reset()), (finish(before), before.reset()))


@pytest.mark.parametrize("method", ["step", "sample_action", "action_masks", "get_state", "render"])
def test_nothing_works_before_reset(method):
    with pytest.raises(ResetNeeded, match=f"before {method}"):
        getattr(make("pyramid", render_mode="ansi"), method)(*[0] * (method == "step"))

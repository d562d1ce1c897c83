"""The native vector environment, against Gymnasium's SyncVectorEnv."""

import copy

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from helpers import HAND_WRITTEN, assert_same, every_game, make, make_vec
from solitaire_env import IllegalMoveError
from solitaire_env.core.deals import deck_of
from solitaire_env.engine.settings import MAX_GAMES
from solitaire_env.envs.wrappers import MaskInObservation, VectorMaskInObservation
from solitaire_env.text.decks import deck_text

every_mode = pytest.mark.parametrize("mode", list(AutoresetMode))


def run_both(native, sync, steps=150):
    rng = np.random.default_rng(0)
    seeds = list(range(11, 11 + native.num_envs))
    assert_same(native.reset(seed=seeds), sync.reset(seed=seeds))
    for _ in range(steps):
        actions = native.unwrapped.sample_actions()
        actions[rng.random(len(actions)) < 0.05] = 1  # often illegal
        stepped = native.step(actions)
        assert_same(stepped, sync.step(actions))
        ended = stepped[2] | stepped[3]
        if native.autoreset_mode is AutoresetMode.DISABLED and ended.any():
            options = {"reset_mask": ended}
            obs, info = native.reset(options=options)
            expected, expected_info = sync.reset(options={"reset_mask": options["reset_mask"]})
            assert_same(obs, expected)
            for key in info:
                assert_same(info[key][ended], expected_info[key][ended])
            assert_same(info["_score"], ended)


@every_game
@every_mode
@pytest.mark.parametrize(
    ("threads", "keywords"),
    [
        (1, {}),
        (3, {"obs": "cards", "on_illegal": "lose", "reward": "score", "skip_forced": True}),
        (2, {"obs": "onehot", "winnable_only": True, "max_episode_steps": 9}),
    ],
)
def test_it_returns_what_sync_does(game, mode, threads, keywords):
    native = make_vec(game, 5, autoreset_mode=mode, threads=threads, **keywords)
    sync = SyncVectorEnv([lambda: make(game, **keywords)] * 5, autoreset_mode=mode)
    assert native.metadata["autoreset_mode"] is mode
    assert native.observation_space == batch_space(native.single_observation_space, 5)
    assert native.observation_space.sample() in sync.observation_space
    assert native.action_space == sync.action_space
    run_both(native, sync)


@every_mode
@pytest.mark.parametrize("library", ["rllib", "torchrl", "tianshou"])
def test_the_mask_wrappers_agree(mode, library):
    native = VectorMaskInObservation(make_vec("scorpion", 4, autoreset_mode=mode), library)
    sync = SyncVectorEnv(
        [lambda: MaskInObservation(make("scorpion"), library)] * 4, autoreset_mode=mode
    )
    assert native.observation_space == sync.observation_space
    obs, info = native.reset(seed=0)
    assert obs in native.observation_space
    assert np.array_equal(
        obs["mask" if library == "tianshou" else "action_mask"], info["action_mask"]
    )
    run_both(native, sync, 60)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_gymnasium_wrappers_work_on_it(mode):
    envs = DictInfoToList(RecordEpisodeStatistics(make_vec("scorpion", 8, autoreset_mode=mode)))
    envs.reset(seed=0)
    infos = [info for _ in range(60) for info in envs.step(envs.unwrapped.sample_actions())[4]]
    episodes = [info["episode"] for info in infos if "episode" in info]
    assert len(episodes) > 8
    assert episodes[0]["r"] == pytest.approx(episodes[0]["l"] / 52)


def test_one_seed_gives_independent_streams():
    def deals(seed):
        envs = make_vec("golf", 256, obs="cards")
        envs.reset(seed=seed)
        first = envs.deals
        envs.reset()
        return first + envs.deals

    assert deals(0) == deals(0)
    assert len({*deals(0), *deals(1)}) == 4 * 256


def test_deals_and_decks_can_be_asked_for():
    envs = make_vec("pyramid", 2)
    by_number = envs.reset(options={"deals": [4, 2**64 - 1]})
    assert envs.deals == [4, 2**64 - 1]
    assert_same(
        envs.reset(options={"decks": [deck_of(4), deck_text(deck_of(2**64 - 1))]}), by_number
    )
    assert envs.deals == [None, None]
    with pytest.raises(ValueError, match="must be a list of 2"):
        envs.reset(options={"deals": {0: 5, 1: 3}})
    with pytest.raises(ValueError, match="deck of game 1"):
        envs.reset(options={"decks": [deck_of(4), "AS"]})


def test_returned_arrays_never_change_and_a_copy_goes_on():
    envs = make_vec("scorpion", 64, threads=2)
    first = envs.reset(seed=0), envs.step(envs.sample_actions())
    kept, twin = copy.deepcopy(first), copy.deepcopy(envs)
    for _ in range(50):
        assert_same(envs.step(envs.sample_actions()), twin.step(twin.sample_actions()))
    assert_same(first, kept)


def test_large_observations_reuse_memory_only_when_no_view_is_left():
    envs = make_vec("scorpion", 2000)
    envs.reset(seed=0)
    views = [
        view(envs.step(envs.sample_actions())[0])
        for view in (lambda obs: obs, lambda obs: obs[5:][3], memoryview, np.from_dlpack)
    ]
    kept = [np.array(view) for view in views]
    places = {envs.step(envs.sample_actions())[0].ctypes.data for _ in range(5)}
    assert_same([np.array(view) for view in views], kept)
    assert len(places) == 1


def test_the_action_after_the_end_is_ignored_or_refused():
    for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.DISABLED):
        envs = make_vec("scorpion", 2, on_illegal="raise", autoreset_mode=mode)
        envs.reset(options={"deals": [597, 0]})
        assert envs.step([52, 0])[2].tolist() == [True, False]
        if mode is AutoresetMode.DISABLED:
            with pytest.raises(ResetNeeded, match="game 0 has ended"):
                envs.step([52, 31])
        else:
            assert envs.step([-(10**9), 31])[1].tolist() == [0, 1 / 52]


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda envs: envs.step([21, 21]), ValueError, r"shape \(3,\), not \(2,\)"),
        (lambda envs: envs.step([[21]] * 3), ValueError, "shape"),
        (lambda envs: envs.step([21.0] * 3), TypeError, "integers, not float64"),
        (lambda envs: envs.step([21, 21, 22]), ValueError, "game 2 must be from 0 to 21, not 22"),
        (lambda envs: envs.step(np.full(3, 2**64 - 1, np.uint64)), ValueError, "from 0 to 21"),
        (lambda envs: envs.step([21, 21, 20]), IllegalMoveError, "game 2: slot 20 is not open"),
        (lambda envs: envs.reset(seed=[1, 2]), ValueError, "3 entries"),
        (lambda envs: envs.reset(seed=[1, 2, -3]), ValueError, "seed must be"),
        (lambda envs: envs.reset(options={"deals": [1, 2]}), ValueError, "list of 3"),
        (lambda envs: envs.reset(seed=1, options={"deals": [1, 2, -1]}), ValueError, "deal number"),
        (lambda envs: envs.reset(options={"deals": np.ones(3)}), TypeError, "integer"),
        (
            lambda envs: envs.reset(options={"decks": [range(52)] * 2 + ["AC"]}),
            ValueError,
            "missing",
        ),
        (lambda envs: envs.reset(options={"reset_mask": [1, 0, 0]}), ValueError, "3 bools"),
    ],
)
def test_bad_input_leaves_every_game_as_it_was(call, error, cause):
    envs = make_vec("pyramid", 3, on_illegal="raise")
    envs.reset(seed=0)
    before = envs.batch.episodes.tobytes()
    with pytest.raises(error, match=cause):
        call(envs)
    assert envs.batch.episodes.tobytes() == before


@every_game
def test_limits(game):
    for size in (0, MAX_GAMES + 1):
        with pytest.raises(ValueError, match="num_envs must be from 1 to 2,097,152"):
            make_vec(game, size)
    with pytest.raises(ValueError, match="autoreset_mode must be one of"):
        make_vec(game, 1, autoreset_mode="never")
    with pytest.raises(ResetNeeded):
        make_vec(game, 1).step([0])
    most_bytes = 512 if game in HAND_WRITTEN else 1024
    assert make_vec(game, 1).batch.episodes.itemsize <= most_bytes


def test_call_and_get_attr_answer_as_gymnasiums_own_do():
    ours = make_vec("golf", 3, render_mode="ansi")
    theirs = make_vec("golf", 3, render_mode="ansi", vectorization_mode="sync")
    for envs in (ours, theirs):
        envs.reset(seed=[0, 1, 2])
    for name in ("action_masks", "sample_action", "render", "deal", "render_mode"):
        assert_same(ours.call(name), theirs.call(name))
    for name in ("get_state", "observation_space", "action_space"):
        assert ours.get_attr(name) == theirs.get_attr(name)
    assert_same(ours.call("observe", "cards"), theirs.call("observe", "cards"))
    assert [len(sim) for sim in ours.call("simulator")] == [1, 1, 1]
    assert ours.call("set_starts", [5]) == theirs.call("set_starts", [5])
    ours.reset()
    assert ours.get_attr("deal") == (5, 5, 5)
    with pytest.raises(AttributeError, match="have no 'step'"):
        ours.call("step", 0)

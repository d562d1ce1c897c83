"""A Stable-Baselines3 model is played as it was trained, or refused with the reason."""

import gymnasium as gym
import pytest

pytest.importorskip("sb3_contrib")

import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecEnvWrapper,
    VecFrameStack,
    VecNormalize,
)

from helpers import make
from solitaire_agents import Model, evaluate, sb3
from solitaire_env import State

GAME, DEALS = "play-or-discard", 40


def plain(n=1, **keywords):
    return sb3.make_vec_env(GAME, n, seed=0, obs="cards", skip_forced=True, **keywords)


def trained(kind, env):
    """Barely trained, and with large weights, so that its moves hang on all that it sees."""
    policy = "MlpLstmPolicy" if kind is RecurrentPPO else "MlpPolicy"
    small = {"net_arch": [16]} | ({"lstm_hidden_size": 8} if kind is RecurrentPPO else {})
    model = kind(policy, env, n_steps=64, n_epochs=1, seed=0, policy_kwargs=small).learn(64)
    torch.nn.init.normal_(model.policy.action_net.weight)
    return model


def moves_in_its_own_environment(model):
    """Each deal's choices, as Stable-Baselines3 plays them through the model's own wrappers."""
    env, games = model.get_env(), []
    if normalizer := model.get_vec_normalize_env():
        normalizer.training = False
    for deal in range(DEALS):
        env.set_options({"deal": deal})
        seen, memory, done, moves = env.reset(), None, [False], []
        while not done[0]:
            actions, memory = model.predict(seen, memory, deterministic=True)
            moves.append(int(actions[0]))
            seen, _, done, infos = env.step(actions)
        games.append((moves, infos[0]["score"]))
    return games


def moves_in_evaluate(model):
    moves = {deal: [] for deal in range(DEALS)}

    class Noting(Model):
        def act(self, observations, masks, games):
            actions = super().act(observations, masks, games)
            for deal, action in zip(games, actions.tolist(), strict=True):
                moves[deal].append(action)
            return actions

        def choose(self, observations, masks):  # a subclass need not name `games`
            return super().choose(observations, masks)

    report = evaluate(Noting(model, GAME), GAME, DEALS, ceiling=False)
    return list(zip(moves.values(), report.games[type(model).__name__]["score"], strict=True))


SETUPS = {
    "normalized": (PPO, lambda: VecNormalize(plain())),
    "stacked": (PPO, lambda: VecFrameStack(plain(), 3)),
    "stacked, then normalized": (PPO, lambda: VecNormalize(VecFrameStack(plain(), 2))),
    "normalized, then stacked": (PPO, lambda: VecFrameStack(VecNormalize(plain()), 2)),
    "recurrent": (RecurrentPPO, lambda: VecNormalize(plain())),
}


@pytest.mark.parametrize("setup", SETUPS)
def test_it_makes_the_moves_that_it_makes_in_its_own_environment(setup):
    kind, env = SETUPS[setup]
    model = trained(kind, env())
    expected = moves_in_its_own_environment(model)
    assert {move for moves, _ in expected for move in moves} == {0, 1}
    assert moves_in_evaluate(model) == expected


@pytest.mark.slow
def test_jobs_keep_its_statistics_and_its_memory():
    model = trained(RecurrentPPO, VecNormalize(plain()))
    here, there = (evaluate(model, GAME, 510, ceiling=False, jobs=jobs) for jobs in (1, 2))
    assert (here.games["RecurrentPPO"] == there.games["RecurrentPPO"]).all()


@pytest.mark.parametrize("setup", ["normalized", "stacked"])
def test_a_zip_needs_the_wrappers_that_it_was_trained_under(tmp_path, setup):
    model = trained(PPO, SETUPS[setup][1]())
    model.save(path := tmp_path / "model.zip")
    with pytest.raises(ValueError, match="load it with the environment"):
        evaluate(PPO.load(path), GAME, DEALS)
    again = PPO.load(path, env=model.get_env())
    assert evaluate(again, GAME, DEALS) == evaluate(model, GAME, DEALS)
    if setup == "normalized":
        for env in (plain(), VecNormalize(plain())):
            with pytest.raises(ValueError, match="VecNormalize"):
                evaluate(PPO.load(path, env=env), GAME, DEALS)


def test_a_zip_plays_under_the_rules_that_it_was_trained_under(tmp_path):
    model = trained(PPO, VecNormalize(plain(aces="rank"), norm_obs=False))
    model.save(path := tmp_path / "model.zip")
    report = evaluate(PPO.load(path), GAME, DEALS, ceiling=False)
    assert report == evaluate(model, GAME, DEALS, ceiling=False)
    assert (report.rules, report.notes) == ({"aces": "rank"}, [])
    PPO("MlpPolicy", plain(aces="rank")).save(path)
    assert evaluate(PPO.load(path, env=plain()), GAME, DEALS).rules == {"aces": "wild"}


def test_a_zip_from_before_spaces_named_their_rules_plays_with_a_note():
    model = PPO("MlpPolicy", plain())
    model.env = None
    del model.observation_space.solitaire
    assert "came without its environment" in evaluate(model, GAME, DEALS).notes[0]


def never_discards(env):
    mask = env.unwrapped.action_masks()
    mask[-1] = not mask[:-1].any()
    return mask


class OwnMask(gym.Wrapper):
    action_masks = never_discards


@pytest.mark.parametrize("wrap", [OwnMask, lambda env: ActionMasker(env, never_discards)])
def test_a_model_with_a_mask_of_its_own_is_refused(wrap):
    env = wrap(make("pyramid"))
    with pytest.raises(ValueError, match="masks other than the game's"):
        evaluate(MaskablePPO("MlpPolicy", env), "pyramid", 5)
    assert evaluate(PPO("MlpPolicy", env), "pyramid", 1).results[0].games == 1


def test_an_action_masker_with_the_games_mask_is_played_and_left_as_it_was():
    env = make("pyramid")
    env.reset(seed=0)
    env.step(21)
    before = env.unwrapped.get_state()
    model = MaskablePPO("MlpPolicy", ActionMasker(env, lambda _: env.unwrapped.action_masks()))
    assert evaluate(model, "pyramid", 5).results[0].illegal_moves == 0
    assert env.unwrapped.get_state() == before


def test_a_zip_is_refused_statistics_that_it_was_not_trained_with(tmp_path):
    trained(PPO, plain()).save(path := tmp_path / "model.zip")
    (normalized := VecNormalize(plain())).reset()
    with pytest.raises(ValueError, match="trained without its environment's VecNormalize"):
        evaluate(PPO.load(path, env=normalized), GAME, DEALS)


class Bonus(gym.Wrapper):
    def step(self, action):
        seen, reward, *rest = self.env.step(action)
        return seen, reward + 1, *rest


class Swapped(gym.ActionWrapper):
    def action(self, action):
        return 1 - action


class Halved(VecEnvWrapper):
    def reset(self):
        return self.venv.reset() // 2

    def step_wait(self):
        seen, *rest = self.venv.step_wait()
        return seen // 2, *rest


def single():
    return make(GAME, obs="cards", aces="rank")


@pytest.mark.parametrize(
    ("wrapper", "env"),
    [
        ("NormalizeObservation", lambda: gym.wrappers.NormalizeObservation(single())),
        ("FrameStackObservation", lambda: gym.wrappers.FlattenObservation(stacked())),
        ("Swapped", lambda: Bonus(Swapped(single()))),
        ("Halved", lambda: Halved(plain())),
    ],
)
def test_a_wrapper_that_changes_what_it_saw_or_did_is_named(wrapper, env):
    with pytest.raises(ValueError, match=f"as it was trained: {wrapper} may have changed"):
        evaluate(PPO("MlpPolicy", env()), GAME, DEALS)


def stacked():
    return gym.wrappers.FrameStackObservation(single(), 2)


def test_it_plays_under_the_rules_of_its_environment_through_harmless_wrappers():
    model = MaskablePPO("MlpPolicy", DummyVecEnv([lambda: Bonus(single())]))
    report = evaluate(model, GAME, DEALS, ceiling=False)
    assert (report.rules, report.notes) == ({"aces": "rank"}, [])


def test_the_report_counts_the_deals_that_its_environment_started_from():
    model = PPO("MlpPolicy", plain(starts=[2, State.new(GAME, deal=3), 99]))
    assert "PPO was trained on 2 of these 40 deals" in evaluate(model, GAME, DEALS).notes[0]


@pytest.mark.slow
def test_environments_in_other_processes():
    clear, swapped = SubprocVecEnv([single]), SubprocVecEnv([lambda: Swapped(single())])
    assert Model(PPO("MlpPolicy", clear), GAME).variant == {"aces": "rank"}
    with pytest.raises(ValueError, match="Swapped may have changed"):
        Model(PPO("MlpPolicy", swapped), GAME)
    masked = SubprocVecEnv([lambda: ActionMasker(make("pyramid"), never_discards)])
    with pytest.raises(ValueError, match="masks other than the game's"):
        Model(MaskablePPO("MlpPolicy", masked), "pyramid")
    masked.close()
    clear.close()
    swapped.close()

"""The value learner on `tokens`, and the settings of runs on `tokens` and `visible`."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

from helpers import assert_same
from solitaire_agents import evaluate, make_agent, make_plan, resume, train
from solitaire_agents.loading.catalogue import agent_from
from solitaire_agents.training.learner import make_learner
from solitaire_agents.training.token_value import Step, lambda_returns
from solitaire_env import game_names, solve_many

SMALL = {"obs": "tokens", "n_envs": 16, "n_steps": 4}


def test_a_brief_run_beats_greedy_resumes_and_plays_by_its_path(tmp_path):
    settings = {"steps": 30_000, "validations": 1, "validation_deals": 20, "search": 8}
    run = train(make_plan("pyramid", "value", obs="tokens", **settings), tmp_path)
    learned, greedy, _ = evaluate([tmp_path, "greedy"], "pyramid", 500, ceiling=False).results
    assert learned.win_rate > greedy.win_rate + 0.04
    assert resume(tmp_path, steps=run.steps + 1).steps > run.steps

    agent = make_agent(tmp_path, "pyramid")
    assert (agent.facts, agent.measure, agent.training["algo"]) == ("tokens", "win chance", "value")
    assert pickle.loads(pickle.dumps(agent)).plays_like(agent)
    assert make_agent(f"planner@0.01:{tmp_path}", "pyramid").value.plays_like(agent)
    assert "aces=wild" in make_agent(tmp_path, "pyramid", aces="rank").mismatch


def test_targets_mix_later_values_and_stop_at_a_games_end():
    def step(number, value, ended=False, rated=True):
        flags = np.array([rated]), np.array([ended])
        return Step(np.array([[number]]), np.full((1, 2), value), *flags, np.array([[1, 0.5]]))

    steps = [step(0, 0.1), step(1, 0.2), step(2, 0, True, False), step(3, 0.3), step(4, 0.8)]
    afterstates, returns = lambda_returns(steps, 0.25)
    targets = dict(zip(afterstates[:, 0].tolist(), returns.round(6).tolist(), strict=True))
    assert targets == {0: [0.4, 0.275], 1: [1, 0.5], 3: [0.8, 0.8]}


def test_a_seed_repeats_a_run_and_a_snapshot_restores_it():
    plans = [make_plan("golf", "value", seed=seed, **SMALL) for seed in (0, 0, 1)]
    first, again, other = learners = [make_learner(plan) for plan in plans]
    for learner in learners:
        assert [learner.learn(done)["steps"] for done in (0, 80)] == [80, 64]
    assert_same(first.snapshot(), again.snapshot())
    assert not agent_from(first.weights()).plays_like(agent_from(other.weights()))
    other.restore(first.snapshot(), 144)
    assert_same(first.snapshot(), other.snapshot())


def test_scorpion_is_dealt_winnable_training_deals():
    learner = make_learner(make_plan("scorpion", "value", **SMALL))
    deals = [next(learner.deals) for _ in range(20)]
    assert min(deals) >= 2**32
    assert set(solve_many("scorpion", deals)) == {"winnable"}


def test_weights_of_the_wrong_shape_are_refused():
    weights = make_learner(make_plan("golf", "value", **SMALL)).weights()
    with pytest.raises(ValueError, match=r"do not fit.*size mismatch"):
        agent_from(replace(weights, options=weights.options | {"width": 8}))


@pytest.mark.parametrize("algo", ["value", "a2c", "ppo"])
def test_one_set_of_settings_serves_all_games(algo):
    plans = [make_plan(game, algo, obs="tokens") for game in game_names()]
    assert all((plan.rate, plan.tuning) == (plans[0].rate, plans[0].tuning) for plan in plans)
    assert [plan.game for plan in plans if plan.keywords["winnable_only"]] == ["scorpion"]
    assert all(make_plan(**plan.settings) == plan for plan in plans)


@pytest.mark.parametrize("setting", [{"facts": "facts"}, {"fine_tune": True}])
def test_the_settings_of_facts_are_refused(setting):
    with pytest.raises(ValueError, match="not with obs='tokens'"):
        make_plan("golf", "value", obs="tokens", **setting)


@pytest.mark.parametrize("algo", ["a2c", "ppo", "dqn"])
def test_a_run_on_visible_is_asked_for_forced_moves(algo):
    def skips(**settings):
        return make_plan("play-or-discard", algo, **settings).keywords["skip_forced"]

    assert not skips(obs="visible")
    assert skips(obs="visible", skip_forced=True) and skips(obs="tokens")

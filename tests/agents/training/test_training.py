"""The learners: they learn, repeat from a seed, and play with numpy as they do with torch."""

import json

import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from helpers import assert_same, make_vec
from solitaire_agents import evaluate
from solitaire_agents.games import entry_of
from solitaire_agents.loading.catalogue import agent_from
from solitaire_agents.networks.readers import SlotReader
from solitaire_agents.networks.weights import Weights
from solitaire_agents.runs.plan import make_plan
from solitaire_agents.training.learner import make_learner
from solitaire_agents.training.loop import train
from solitaire_agents.training.muon import Muon
from solitaire_agents.training.validation import Validation
from solitaire_env import State, deck_of, game_names, load_game

SMALL = {"n_envs": 32, "n_steps": 2}


@pytest.mark.parametrize(
    ("game", "algo", "steps"),
    [
        ("pyramid", "a2c", 20_000),
        ("pyramid", "ppo", 16_000),
        ("pyramid", "value", 50_000),
        ("play-or-discard", "dqn", 16_000),
        pytest.param("scorpion", "ppo", 300_000, marks=pytest.mark.slow),
        pytest.param("klondike", "ppo", 100_000, marks=pytest.mark.slow),
        pytest.param("golf", "ppo", 300_000, marks=pytest.mark.slow),
    ],
)
def test_a_brief_run_beats_random(tmp_path, game, algo, steps):
    run = train(make_plan(game, algo, steps=steps, validations=2), tmp_path)
    report = evaluate(tmp_path, game, 500, suite=entry_of(game).suite, ceiling=False)
    assert report.results[0].over_random_ci[0] > (0.02 if game == "golf" else 0.04)

    kept = Weights.load(tmp_path / "agent.npz")
    assert Validation(run.plan).of(agent_from(kept))["wins"] == max(p["wins"] for p in run.curve)
    assert Validation(run.plan).deals.min() >= 2**32
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["plan"]["algo"], record["versions"]["torch"]) == (algo, torch.__version__)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    logs = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert "validation/wins" in logs.Tags()["tensors"]


@pytest.mark.slow
@pytest.mark.parametrize(("algo", "seed"), [("ppo", 1), ("ppo", 2), ("a2c", 1)])
def test_both_playing_and_discarding_are_learned(tmp_path, algo, seed):
    train(make_plan("play-or-discard", algo, steps=300_000, seed=seed, validations=4), tmp_path)
    learned, greedy, _ = evaluate([tmp_path, "greedy"], "play-or-discard", 2000).results
    assert learned.win_rate > greedy.win_rate + 0.05


def torch_probabilities(learner, observations, masks):
    with torch.no_grad():
        if learner.plan.algo == "a2c":
            scores = learner.network(observations)[0]
        elif learner.plan.algo == "ppo":
            tensor = torch.from_numpy(observations)
            scores = learner.model.policy.get_distribution(tensor).distribution.logits
        else:
            return np.eye(2)[learner.model.predict(observations, deterministic=True)[0]]
    return scores.masked_fill(~torch.from_numpy(masks), -np.inf).softmax(1).numpy()


@pytest.mark.parametrize(
    ("game", "algo", "settings", "network"),
    [
        ("pyramid", "ppo", {"obs": "features"}, "scorer"),
        ("scorpion", "ppo", {"obs": "moves", "winnable_only": False}, "scorer"),
        ("pyramid", "ppo", {"obs": "cards"}, "scorer"),
        ("pyramid", "ppo", {"obs": "cards", "flat": True, "net_arch": [9, 8, 7]}, "mlp"),
        ("play-or-discard", "ppo", {}, "mlp"),
        ("play-or-discard", "dqn", {"obs": "cards", "learning_starts": 8000}, "mlp"),
        ("play-or-discard", "dqn", {"optimizer": "muon", "learning_starts": 8000}, "mlp"),
        ("pyramid", "a2c", {}, "scorer"),
        ("pyramid", "a2c", {"obs": "cards", "optimizer": "adam"}, "scorer"),
        ("pyramid", "a2c", {"obs": "onehot"}, "mlp"),
        ("golf", "a2c", {"obs": "visible", "rounds": 2}, "token-policy"),
        ("play-or-discard", "ppo", {"obs": "tokens", "width": 9}, "token-policy"),
        ("play-or-discard", "ppo", {"obs": "tokens", "flat": True}, "mlp"),
    ],
)
def test_the_weights_play_as_the_learner_does_and_a_snapshot_restores_it(
    game, algo, settings, network
):
    plan = make_plan(game, algo, **SMALL, **settings)
    learner, twin = make_learner(plan), make_learner(plan)
    learner.learn(0)
    trained = learner.snapshot()
    twin.restore(trained, 1)
    assert_same(twin.snapshot(), trained)
    twin.learn(1)
    assert any(
        (array != trained[key]).any() for key, array in twin.snapshot().items() if "weight" in key
    )

    envs = make_vec(game, 100, obs=plan.keywords["obs"], autoreset_mode="SameStep")
    envs.reset(seed=0)
    for _ in range(8):
        observations, *_, info = envs.step(envs.sample_actions())
    masks, weights = info["action_mask"].astype(bool), learner.weights()
    expected = torch_probabilities(learner, observations, masks)
    assessed = agent_from(weights).assess(observations, masks)
    assert weights.network == network
    np.testing.assert_allclose(assessed, np.where(masks, expected, np.nan), atol=1e-5)
    assert_same(agent_from(weights).act(observations, masks), np.nanargmax(assessed, axis=1))


@pytest.mark.parametrize("algo", ["ppo", "a2c"])
def test_a_seed_repeats_a_run_and_keeps_runs_deals_apart(algo):
    snapshots, deals = [], []
    for seed in (0, 0, 1):
        learner = make_learner(make_plan("pyramid", algo, seed=seed, **SMALL))
        learner.learn(0)
        snapshots.append(learner.snapshot())
        deals.append({*learner.envs.batch.deals()})
    assert_same(*snapshots[:2])
    assert not deals[0] & deals[2]


def test_features_and_moves_train_the_same_network():
    learners = [make_learner(make_plan("pyramid", "a2c", obs=obs)) for obs in ("features", "moves")]
    for learner in learners:
        learner.learn(0)
    assert_same(*(learner.snapshot() for learner in learners))


def test_the_slot_reader_finds_the_open_slots_and_ignores_the_names_of_suits():
    game = load_game("pyramid")
    reader = SlotReader(game.encodings["cards"], entry_of("pyramid").slots)
    envs = make_vec("pyramid", 200, obs="cards", autoreset_mode="SameStep")
    envs.reset(seed=0)
    for _ in range(40):
        cards = envs.step(envs.sample_actions())[0]
    rows, live = (
        reader.rows(cards),
        game.encodings["features"].split(envs.observe("features"))["live"],
    )
    assert_same((rows.game, rows.action), live.nonzero())
    assert_same(reader.rows(np.where(cards < 52, (cards + 13) % 52, 52)), rows)


def test_muon_steps_alike_in_strong_and_weak_directions():
    matrix = torch.zeros(3, 5, requires_grad=True)
    matrix.grad = torch.eye(3, 5) * torch.tensor([[100.0], [10.0], [1.0]])
    Muon([matrix], lr=1.0).step()
    steps = -matrix.detach().diagonal()
    assert 0 < steps.max() < 2 * steps.min()


@pytest.mark.parametrize("algo", ["ppo", "a2c"])
def test_a_run_trains_on_its_starts_alone_and_records_them(tmp_path, algo):
    late = State.new("pyramid", deal=9).after(21)
    plan = make_plan("pyramid", algo, steps=1, starts=[3, deck_of(5), late], **SMALL)
    learner = make_learner(plan)
    learner.learn(0)
    assert {*learner.envs.batch.deals()} == {3, None, 9}
    train(plan, tmp_path)
    assert Weights.load(tmp_path / "agent.npz").training["starts"] == [3, list(deck_of(5)), 9]


def test_forbidding_discards(tmp_path):
    train(make_plan("pyramid", "value", steps=1, may_discard=False, aces="rank"), tmp_path)
    report = evaluate(tmp_path, "pyramid", 200, ceiling=False)
    assert (report.aces, report.results[0].discard_rate) == ("rank", 0)


@pytest.mark.slow
@pytest.mark.parametrize("algo", ["ppo", "a2c"])
@pytest.mark.parametrize("game", game_names())
def test_every_game_trains_on_every_dense_encoding(game, algo):
    for obs, encoding in load_game(game).encodings.items():
        if not encoding.facts:
            learner = make_learner(make_plan(game, algo, obs=obs, **SMALL))
            learner.learn(0)
            report = evaluate(agent_from(learner.weights()), game, 10, ceiling=False)
            assert report.results[0].illegal_moves == 0

"""The shipped agents, and the files that hold weights."""

from dataclasses import replace

import numpy as np
import pytest

from helpers import ALL_GAMES, GAMES, HAND_WRITTEN, assert_same, make_vec
from solitaire_agents import evaluate, make_agent
from solitaire_agents.games import entry_of
from solitaire_agents.loading.catalogue import SHIPPED, agent_names
from solitaire_agents.networks import weights as archive
from solitaire_agents.networks.weights import Weights
from solitaire_env import Simulator


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("game", "rules", "name", "games", "floor"),
    [
        ("pyramid", {}, "ppo", 1000, 0.55),
        ("pyramid", {}, "ppo-cards", 500, 0.41),
        ("pyramid", {}, "value", 600, 0.70),
        ("scorpion", {}, "ppo", 1000, 0.71),
        ("scorpion", {}, "value", 1000, 0.74),
        ("play-or-discard", {}, "ppo", 2000, 0.45),
        slow("play-or-discard", {}, "value", 2000, 0.56),
        ("klondike", {}, "ppo", 1000, 0.30),
        slow("klondike", {}, "value", 600, 0.42),
        ("klondike", {"draw": 1}, "ppo", 1000, 0.63),
        slow("klondike", {"draw": 1}, "value", 3000, 0.69),
        ("golf", {}, "ppo", 1000, 0.05),
        ("golf", {}, "value", 1000, 0.09),
        slow("tripeaks", {}, "ppo", 2000, 0.54),
        slow("tripeaks", {}, "value", 2000, 0.60),
        slow("black-hole", {}, "ppo", 2000, 0.025),
        slow("black-hole", {}, "value", 300, 0.42),
        slow("vegas", {}, "ppo", 2000, 0.05),
        slow("vegas", {}, "value", 1000, 0.09),
        slow("vegas", {"draw": 1, "passes": 1}, "ppo", 4000, 0.028),
        slow("vegas", {"draw": 1, "passes": 1}, "value", 2000, 0.035),
    ],
)
def test_shipped_agents_keep_their_strength(game, rules, name, games, floor):
    """test_value.py holds the planners to positions where they must change the move."""
    suite = None if rules else entry_of(game).suite
    report = evaluate(name, game, games, suite=suite, **rules)
    assert report.results[0].win_rate > floor
    assert report.results[0].illegal_moves == 0
    assert not [note for note in report.notes if "trained" in note]


def test_training_for_score_raises_the_score():
    for_score, for_wins, _ = evaluate(["value-score", "value"], "pyramid", 600).results
    assert for_score.mean_score > for_wins.mean_score


# Each game's searches take seconds to compile, so a few stand for all in `make test`.
QUICK = {"planner": GAMES[:2], "value": ["pyramid", "scorpion", "klondike", "golf"]}
AGENTS = [
    (game, name) if game in QUICK.get(name, HAND_WRITTEN) else slow(game, name)
    for game in ALL_GAMES
    for name in agent_names(game)
]


@pytest.mark.parametrize(("game", "name"), AGENTS)
def test_a_seed_repeats_an_agents_moves_and_its_opinions_are_from_0_to_1(game, name):
    agent, sim = make_agent(name, game), Simulator(game, deals=range(4))
    for _ in range(4):
        seen, answers = (sim.observe(agent.obs), sim.masks()), []
        for _ in range(2):
            agent.seed(0)
            answers.append((agent.act(*seen), agent.assess(*seen)))
        assert_same(*answers)
        opinions = answers[0][1][~sim.done]
        assert_same(np.isnan(opinions), ~sim.masks()[~sim.done])
        assert 0 <= np.nanmin(opinions) <= np.nanmax(opinions) <= 1
        if agent.measure == "probability":
            assert np.nansum(opinions, axis=1) == pytest.approx(1, abs=1e-5)
        sim.step(answers[0][0])


@pytest.mark.parametrize(("game", "name"), AGENTS)
def test_agents_act_in_a_users_own_loop(game, name):
    agent = make_agent(name, game)
    envs = make_vec(game, 2, obs=agent.obs, on_illegal="raise")
    obs, info = envs.reset(seed=0)
    for _ in range(80):  # past the end of a game, whose last observation it is also shown
        obs, *_, info = envs.step(agent.act(obs, info["action_mask"]))
    with pytest.raises(ValueError, match="masks must have shape"):
        agent.act(obs, info["action_mask"][0])


@pytest.mark.parametrize("game", GAMES[:2])
def test_an_impossible_observation_is_refused(game):
    agent = make_agent("planner", game)
    obs, info = make_vec(game, 1, obs="cards").reset(seed=0)
    with pytest.raises(ValueError, match="not consistent"):
        agent.act(np.zeros_like(obs), info["action_mask"])
    with pytest.raises(ValueError, match="reads obs='cards'"):
        agent.act(obs[:, 1:], info["action_mask"])


def test_shipped_files_are_small():
    sizes = [path.stat().st_size for path in SHIPPED.glob("*.npz")]
    assert 0 < sum(sizes) < 20_000_000


def test_unsound_files_give_clear_errors(tmp_path, monkeypatch):
    source, path = SHIPPED / "scorpion-ppo.npz", tmp_path / "agent.npz"
    weights, data = Weights.load(source), source.read_bytes()

    def refused(cause, game="scorpion"):
        with pytest.raises(ValueError, match=cause):
            make_agent(tmp_path, game)

    refused("has no agent.npz")
    for damaged in (b"", data[:100], data[:-1], data[:500] + bytes(50) + data[550:]):
        path.write_bytes(damaged)
        refused("truncated, damaged")
    np.savez(path, header=np.array([print], object))
    refused("truncated, damaged")
    weights.save(path)
    refused("trained on scorpion, so it cannot play pyramid", "pyramid")
    replace(weights, arrays={**weights.arrays, "embed.bias": np.zeros(3)}).save(path)
    refused("do not fit")
    with monkeypatch.context() as patch:
        patch.setattr(archive, "FORMAT", 99)
        weights.save(path)
    refused("newer format 99")

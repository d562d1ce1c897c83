"""One score over the eight games."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from helpers import ALL_GAMES, needs_torch
from solitaire_agents import benchmark, evaluate, make_agent, shipped_weights
from solitaire_agents.evaluation.statistics import interquartile_mean, resampled_rates

TWO = ["pyramid", "golf"]


def greedy_for(game):
    return make_agent("greedy", game)


def first_legal(observation, mask):
    return int(mask.argmax())


def store_seeds(folder, game, count):
    weights = shipped_weights("ppo", game)
    for seed in range(count):
        (run := folder / game / f"seed-{seed}").mkdir(parents=True)
        weights.arrays["embed.bias"] = weights.arrays["embed.bias"] + 0.1 * seed
        weights.save(run / "agent.npz")


def test_every_game_is_played_on_its_suite_and_normalized_by_its_constants():
    result = benchmark({"made": greedy_for, "named": "greedy", "own": first_legal}, 60)
    made, named, _ = result.to_dict()["results"]
    assert made["games"] == named["games"]
    assert sorted(made["games"]) == sorted(ALL_GAMES)
    scorpion = evaluate("greedy", "scorpion", 60, suite="scorpion-winnable").results[0]
    assert made["games"]["scorpion"]["win_rate"] == scorpion.win_rate
    assert made["games"]["scorpion"]["normalized"] == pytest.approx(
        (scorpion.win_rate - 0.47) / 0.322
    )
    [scores] = result.scores("made")
    assert scores.tolist() == [game["normalized"] for game in made["games"].values()]
    assert made["score"] == pytest.approx(np.sort(scores)[2:6].mean())
    assert made["score_ci"][0] < made["score"] < made["score_ci"][1]
    assert pickle.loads(pickle.dumps(result)) == result


def test_folders_give_a_row_for_each_seed(tmp_path):
    for game in TWO:
        store_seeds(tmp_path, game, 3)
    result = benchmark({"mine": tmp_path / "{game}"}, 100, games=TWO)
    assert result.scores("mine").shape == (3, 2)
    assert len(set(result.scores("mine")[:, 0])) > 1
    assert "only pyramid, golf" in str(result)


def test_the_bootstrap_has_the_spread_of_both_seeds_and_deals():
    rng = np.random.default_rng(0)
    one_seed = rng.random((1, 400)) < 0.3
    rate = one_seed.mean()
    assert resampled_rates(one_seed, 5000, rng).std() == pytest.approx(
        (rate * (1 - rate) / 400) ** 0.5, rel=0.05
    )
    all_or_none = np.repeat([[True], [False]], 400, axis=1)
    assert resampled_rates(all_or_none, 5000, rng).mean(axis=1).var() == pytest.approx(
        1 / 8, rel=0.1
    )
    assert interquartile_mean(np.array([[0, 1], [2, 100]])) == 1.5


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("runs/{game}", "mine cannot play golf: runs/golf is not a folder"),
        ("runs/pyramid", r"needs \{game\} in it"),
        ("rule", "mine cannot play golf: it is not one of the agents"),
        (make_agent("greedy", "pyramid"), "mine cannot play golf: greedy is an agent for pyramid"),
        (lambda game: "runs/pyramid", "mine cannot play golf: .*trained on pyramid"),
        (lambda game: "greedy" if game == "golf" else "runs/pyramid", "2 in pyramid, 1 in golf"),
    ],
)
def test_a_mistake_is_refused_by_name_before_any_game(tmp_path, monkeypatch, entry, message):
    monkeypatch.chdir(tmp_path)
    store_seeds(Path("runs"), "pyramid", 2)
    with pytest.raises(ValueError, match=message):
        benchmark({"first": lambda obs, mask: pytest.fail("played"), "mine": entry}, 5, games=TWO)


@needs_torch
def test_the_command_writes_its_files_and_takes_a_function_of_the_game(cli):
    line = "benchmark test_benchmark:greedy_for greedy --games golf,pyramid --deals 50"
    found = json.loads(cli(f"{line} --json --plot scores.png --report scores.html").out)
    made, named = found["results"]
    assert (found["games"], made["games"]) == (["golf", "pyramid"], named["games"])
    assert Path("scores.png").read_bytes().startswith(b"\x89PNG")
    assert f"{made['score']:.3f}" in Path("scores.html").read_text()
    assert "scores.png" in cli(f"{line} --plot scores.png", code=2).err

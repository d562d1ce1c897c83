"""One score over the eight games."""

import csv
import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from helpers import ALL_GAMES, needs_torch
from solitaire_agents import (
    benchmark,
    compare,
    evaluate,
    make_agent,
    shipped_weights,
    to_csv,
    to_html,
    to_picture,
)
from solitaire_env import deck_of, load_game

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


def test_a_list_is_scored_as_a_folder_of_seeds(tmp_path):
    for game in TWO:
        store_seeds(tmp_path, game, 3)
    paths = [f"{tmp_path}/{{game}}/seed-{seed}" for seed in range(3)]
    makers = [lambda game, path=path: make_agent(path.format(game=game), game) for path in paths]
    entries = {
        "folder": tmp_path / "{game}",
        "paths": paths,
        "makers": makers,
        "one maker": lambda game: [make(game) for make in makers],
    }
    folder, *others = benchmark(entries, 50, games=TWO).results
    assert folder.seeds == 3
    assert [replace(score, name="folder") for score in others] == [folder] * 3


def plays_a_card_if_it_can(observation, mask):
    """Written for `tokens`, which says which actions move a card onto which pile."""
    actions = load_game("golf").encodings["tokens"].split(observation)["actions"]
    return int(actions[:, 0].argmax())


def test_an_entry_that_names_no_encoding_gets_tokens():
    sizes = []

    def bare(observation, mask):
        sizes.append(len(observation))
        return first_legal(observation, mask)

    entries = {"bare": bare, "made": lambda game: bare, "seeds": [bare], "value": "value"}
    result = benchmark(entries, 2, games=["golf"])
    assert [score.obs for score in result.results] == ["tokens", "tokens", "tokens", "facts"]
    assert set(sizes) == {656}
    result = benchmark(entries, 2, games=["golf"], obs="features")
    assert [score.obs for score in result.results] == [*["features"] * 3, "facts"]
    assert sizes[-1] == load_game("golf").encodings["features"].size
    by_tokens, by_mask = benchmark([plays_a_card_if_it_can, first_legal], 50, games=TWO).results
    assert by_tokens.games == by_mask.games


@needs_torch
def test_every_form_names_the_encoding_the_steps_and_the_rules():
    def for_rank(game):
        return make_agent("value", game, **({"aces": "rank"} if game == "pyramid" else {}))

    entries = {"usual": "ppo", "rank": for_rank, "own": first_legal}
    result = benchmark(entries, 5, games=TWO)
    usual, rank, own = result.to_dict()["results"]
    steps = [shipped_weights("ppo", game).training["steps"] for game in TWO]
    assert (usual["obs"], usual["steps"]) == ("features; moves", np.mean(steps))
    assert [game["steps"] for game in usual["games"].values()] == steps
    assert (usual["trained_under"], rank["trained_under"]) == (
        "default rules",
        "pyramid: aces=rank",
    )
    assert (own["obs"], own["steps"], own["trained_under"]) == ("tokens", None, None)
    picture = re.sub(r" -->.*?<!-- ", " ", to_picture(result, "svg").decode(), flags=re.DOTALL)
    forms = [str(result), result._repr_html_(), to_html(result), str(result.columns()), picture]
    for form in [*forms, to_csv(result), str(result.rows()), json.dumps(result.to_dict())]:
        for fact in ("tokens", "facts", "moves", "aces=rank", str(steps[0])):
            assert fact in form.replace(",", ""), (fact, form)


@pytest.mark.parametrize("agent", ["{}", "{}/agent.npz", "planner:{}"])
def test_an_agent_that_trained_on_its_deals_is_refused(tmp_path, agent):
    weights = shipped_weights("value", "golf")
    replace(weights, training={"starts": [list(deck_of(3)), 7, 2**40]}).save(tmp_path / "agent.npz")
    entry = agent.format(tmp_path)
    first = {"first": lambda obs, mask: pytest.fail("played")}
    for given in (entry, ["greedy", entry], lambda game: make_agent(entry, game)):
        with pytest.raises(ValueError, match="trained on 2 of the benchmark's 10 deals of golf"):
            benchmark({**first, "mine": given}, 10, games=["golf"])
    assert benchmark(entry, 3, games=["golf"]).results[0].seeds == 1


@pytest.mark.parametrize(("steps", "shown"), [(np.int64(5), 5), (1e6, 10**6), ("1M", None)])
def test_an_agent_of_ones_own_may_say_how_it_was_trained(steps, shown):
    def mine(observation, mask):
        return first_legal(observation, mask)

    mine.training = {"steps": steps, "starts": np.arange(2, 9)}
    for result in (benchmark(mine, 2, games=["golf"]), compare(mine, 2, game="golf")):
        assert json.loads(json.dumps(result.to_dict()))["results"][0]["steps"] == shown
    with pytest.raises(ValueError, match="trained on 3 of the benchmark's 5 deals"):
        benchmark(mine, 5, games=["golf"])


def test_an_unknown_encoding_is_refused_even_if_no_entry_needs_one():
    with pytest.raises(ValueError, match=r"obs must be one of .*not 'token'"):
        benchmark("greedy", 2, games=["golf"], obs="token")


def test_with_one_game_the_interval_is_that_games():
    result = benchmark(["greedy", "random"], 100, games=["black-hole"])
    for score in result.results:
        assert score.score_ci == pytest.approx(score.games["black-hole"]["normalized_ci"])
        assert score.score_ci[0] <= 0 < 0.04 < score.score_ci[1]
    assert "so for greedy, random the intervals cover the deals alone" in result.notes[0]


def test_the_table_shows_who_never_passes_up_a_card():
    result = benchmark(["greedy", "value"], 20, games=["pyramid", "golf", "scorpion"])
    greedy, value = result.results
    rates = [evaluate("value", game, 20, ceiling=False).results[0].discard_rate for game in TWO]
    assert [game["discard_rate"] for game in value.games.values()] == [*rates, None]
    assert greedy.discard_rate == 0 < value.discard_rate == pytest.approx(np.mean(rates))
    assert result.columns()["playable discarded"] == ["0.0%", f"{value.discard_rate:.1%}"]
    assert ["playable discarded" in table for table in result.tables()[:3]] == [True, True, False]


def test_columns_have_a_row_for_each_entry_and_the_sheet_for_each_seed():
    result = benchmark({"=mine": ["greedy", first_legal], "shipped": "ppo"}, 30, games=TWO)
    columns = result.columns()
    assert {len(cells) for cells in columns.values()} == {2}
    assert (columns["agent"], columns["seeds"]) == (["=mine", "shipped"], ["2", "1"])
    assert columns["Golf"] == result.comparisons["golf"].columns()["wins"]
    rows = result.rows()
    keys = [("=mine", game, seed) for game in TWO for seed in (0, 1)]
    keys += [("shipped", game, 0) for game in TWO]
    assert [(row["name"], row["game"], row["seed"]) for row in rows] == keys
    assert [row["normalized"] for row in rows[:4]] == result.scores("=mine").T.ravel().tolist()
    sheet = list(csv.DictReader(to_csv(result).splitlines()))
    assert list(sheet[0]) == ["format", *rows[0]]
    assert (sheet[0]["name"], sheet[0]["steps"]) == ("'=mine", "")
    assert sheet[-1]["steps"] == str(shipped_weights("ppo", "golf").training["steps"])
    assert [float(row["normalized"]) for row in sheet] == [row["normalized"] for row in rows]


def test_a_result_of_another_kind_is_named():
    comparison = compare("greedy", 2, game="golf", ceiling=False)
    for write, given in [(to_csv, comparison), (to_picture, comparison.report), (to_html, {})]:
        with pytest.raises(TypeError, match=f"not a {type(given).__name__}"):
            write(given)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("runs/{game}", "mine cannot play golf: runs/golf is not a folder"),
        ("runs/pyramid", r"needs \{game\} in it"),
        ("rule", "mine cannot play golf: rule is not a folder, nor one of the agents"),
        (make_agent("greedy", "pyramid"), "mine cannot play golf: greedy is an agent for pyramid"),
        (lambda game: "runs/pyramid", "mine cannot play golf: .*trained on pyramid"),
        ([], "mine is an empty list"),
        ([greedy_for, greedy_for], "items 0 and 1 of mine are the same agent"),
        (lambda game: [first_legal] * 2, "items 0 and 1 of mine are the same agent"),
        (lambda obs: obs.argmax(), "making it for pyramid raised AttributeError"),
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
    found = json.loads(cli(f"{line} --json --plot scores.png --report scores.html --csv s.csv").out)
    made, named = found["results"]
    assert (found["games"], made["games"]) == (["golf", "pyramid"], named["games"])
    assert Path("scores.png").read_bytes().startswith(b"\x89PNG")
    assert f"{made['score']:.3f}" in Path("scores.html").read_text()
    assert len(Path("s.csv").read_text().splitlines()) == 1 + 2 * 2
    assert "s.csv" in cli(f"{line} --csv s.csv", code=2).err
    assert "scores.png" in cli(f"{line} --plot scores.png", code=2).err

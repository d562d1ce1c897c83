"""Comparing training runs over seeds."""

import json
import re
import shutil
import time
from dataclasses import replace

import numpy as np
import pytest

from helpers import ROOT
from solitaire_agents import compare, evaluate, make_agent, shipped_weights
from solitaire_agents.evaluation.pictures import band_of, to_picture
from solitaire_agents.evaluation.statistics import seed_margin
from solitaire_agents.networks.weights import Weights
from solitaire_env import FIRST_TRAINING_DEAL, __version__, deck_of


def test_a_band_is_students_interval_between_validations():
    curves = [
        [{"steps": 10, "wins": 0.1 + lead}, {"steps": last, "wins": last / 100 + lead}]
        for lead, last in ((0, 30), (0.1, 20), (0.2, 40))
    ]
    steps, mean, margin = band_of(curves, "steps")
    assert (steps.tolist(), mean) == ([10, 20], pytest.approx([0.2, 0.3]))
    assert margin == pytest.approx([4.303 * 0.1 / 3**0.5] * 2, rel=1e-3)


def test_seeds_whose_times_do_not_overlap_have_a_curve_against_seconds():
    curves = [
        [{"steps": step, "seconds": late + step, "wins": step / 10} for step in (1, 2)]
        for late in (0, 10)
    ]
    seconds, mean, _ = band_of(curves, "seconds")
    assert (seconds.tolist(), mean.tolist()) == ([6, 7], [0.1, 0.2])


def store_run(folder, seed, noise, **keywords):
    """A run's folder, whose agent is the shipped one with noise added."""
    folder.mkdir(parents=True)
    weights = shipped_weights("ppo", "pyramid")
    rng = np.random.default_rng(seed)
    arrays = {
        name: (array + rng.normal(0, noise, array.shape)).astype(array.dtype)
        for name, array in weights.arrays.items()
    }
    replace(weights, arrays=arrays, keywords=weights.keywords | keywords).save(folder / "agent.npz")
    record = json.loads((ROOT / "tests/released/ppo/run.json").read_text())
    record["plan"]["seed"] = seed
    record["plan"]["keywords"] |= keywords
    (folder / "run.json").write_text(json.dumps(record))
    return folder


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in (1, 2, 10):
        store_run(tmp_path / f"noisy/seed-{seed}", seed, 0.15)
    store_run(tmp_path / "clean", 0, 0)
    return tmp_path


def test_means_seeds_and_differences(study):
    (study / "noisy/seed-4").mkdir()
    comparison = compare(["noisy", "clean"], 200)
    (noisy, clean) = comparison.results
    [lead] = comparison.differences
    alone = [evaluate(f"noisy/seed-{s}", "pyramid", 200).results[0].win_rate for s in (1, 2, 10)]
    assert [(row.seed, row.win_rate) for row in noisy.per_seed] == [
        *zip((1, 2, 10), alone, strict=True)
    ]
    assert (noisy.seeds, noisy.win_rate) == (3, pytest.approx(np.mean(alone)))
    assert (lead.name, lead.difference) == ("clean", pytest.approx(clean.win_rate - noisy.win_rate))
    assert not lead.covers_seeds
    assert "One seed cannot show the spread between seeds, so for clean" in comparison.notes[0]
    assert "seed-4 is left out" in str(comparison)
    assert [row["name"] for row in comparison.rows()] == ["noisy"] * 3 + ["clean"]
    assert ">clean - noisy</td>" in comparison._repr_html_()
    assert len(repr(comparison)) < 100


def test_the_command_writes_json_a_plot_and_a_page(cli, study):
    pytest.importorskip("matplotlib")
    name = "_$a$ &b"
    shutil.move(study / "clean", study / name)
    out = cli("compare --deals 100 --json --plot p.png --report r.html noisy", name).out
    rows = json.loads(out)["results"]
    assert [(row["name"], row["seeds"]) for row in rows] == [("noisy", 3), (name, 1)]
    assert all(row["win_rate_ci"][0] < row["win_rate"] < row["win_rate_ci"][1] for row in rows)
    assert (study / "p.png").read_bytes().startswith(b"\x89PNG")
    page = (study / "r.html").read_text("utf-8")
    assert "_$a$ &amp;b" in page
    assert re.findall('<script|(?:src|href)="[^:"]*', page) == ['src="data'] * 2
    assert "already exists" in cli("compare noisy --plot p.png", code=2).err
    assert "file type" in cli("compare noisy --plot p.doc", code=2).err


def test_runs_that_cannot_be_compared(study):
    store_run(study / "rank", 0, 0, aces="rank")
    store_run(study / "mixed/a", 1, 0)
    store_run(study / "mixed/b", 2, 0, reward="win")
    shutil.copytree(study / "clean", study / "twins/a")
    shutil.copytree(study / "clean", study / "twins/b")
    (store_run(study / "broken", 0, 0) / "run.json").write_text("{")
    (study / "empty").mkdir()
    for other, cause in {
        ROOT / "tests/released/dqn": "different games",
        "rank": "different rules",
        "mixed": "differ in reward",
        "twins": "the same seed",
        "broken": "not a run's record",
        "empty": "no trained run",
        "absent": "not a folder",
        "noisy/seed-1": "given twice",
    }.items():
        with pytest.raises((ValueError, OSError), match=cause):
            compare(["noisy", other], 10)


def test_a_run_says_which_of_the_deals_it_trained_on(study):
    weights = Weights.load(study / "clean/agent.npz")
    replace(weights, training={"starts": [3, list(deck_of(5)), 99]}).save(study / "clean/agent.npz")
    assert "clean was trained on 2 of these 10 deals" in str(compare("clean", 10))
    assert evaluate("clean", "pyramid", range(10, 20)).notes == []


def test_a_run_says_when_it_is_scored_on_its_validation_deals(study):
    path = study / "clean/agent.npz"
    replace(Weights.load(path), training={"wins": 0.5, "validation_deals": 100}).save(path)
    deals = [FIRST_TRAINING_DEAL + step for step in (-1, 0, 99, 100)]
    for given in (deals, map(deck_of, deals)):
        [note] = evaluate("clean", "pyramid", given, ceiling=False).notes
        assert note.startswith("2 of these 4 deals are in the range of clean's validation deals")


def test_budgets_and_the_worst_and_best_seed_are_shown(study):
    record = json.loads((study / "clean/run.json").read_text())
    (study / "clean/run.json").write_text(json.dumps(record | {"steps": 3 * 10**6, "seconds": 987}))
    comparison = compare(["noisy", "clean"], 100)
    columns = comparison.columns()
    assert columns["training steps"] == [f"{record['steps']:,}", "3,000,000"]
    assert columns["training seconds"][1] == "987"
    noisy, clean = comparison.to_dict()["results"]
    assert (clean["steps"], clean["seconds"], comparison.rows()[-1]["seconds"]) == (3e6, 987, 987)
    worst, _, best = sorted(seed["win_rate"] for seed in noisy["per_seed"])
    assert worst == noisy["worst_win_rate"] < noisy["best_win_rate"] == best
    assert (columns["worst seed"][0], columns["best seed"][0]) == (f"{worst:.1%}", f"{best:.1%}")
    assert "roughly normal" in str(comparison)


def first_legal(obs, mask):
    return mask.argmax()


def test_fixed_agents_stand_beside_folders_of_seeds(study, monkeypatch):
    monkeypatch.setattr("time.process_time", time.perf_counter)  # Windows' ticks are too long
    fixed = {"rule": "greedy", "own": first_legal}
    comparison = compare({"mine": "noisy", **fixed}, 200)
    alone = evaluate(fixed, "pyramid", 200, baseline="own").results[0]
    mine, rule, _ = comparison.results
    assert (rule.fixed, mine.fixed, rule.steps) == (True, False, None)
    assert (rule.win_rate_ci, rule.mean_score_ci) == (alone.win_rate_ci, alone.mean_score_ci)
    pairs = {frozenset((pair.name, pair.other)): pair for pair in comparison.differences}
    ends = pairs[frozenset(fixed)].difference_ci
    assert sorted(map(abs, ends)) == pytest.approx(sorted(map(abs, alone.over_baseline_ci)))
    assert pairs[frozenset(("mine", "rule"))].covers_seeds
    low, high = mine.mean_score_ci
    assert high - low > 2 * seed_margin(np.array([seed.mean_score for seed in mine.per_seed])) > 0
    assert "between seeds, so for rule, own the intervals" in comparison.notes[0]
    assert comparison.columns()["seeds"] == ["3", "1", "1"]
    assert comparison.to_dict()["version"] == __version__
    assert all(row["seconds_per_game"] > 0 for row in comparison.rows())
    assert comparison == compare({"mine": "noisy", **fixed}, 200)


def test_a_list_has_the_intervals_of_a_folder_of_runs(study):
    paths = [f"noisy/seed-{seed}" for seed in (1, 2, 10)]
    agents = [make_agent(path, "pyramid") for path in paths]
    [folder] = compare("noisy", 100).results
    for seeds in (paths, agents, (paths[0], agents[1], f"{paths[2]}/agent.npz")):
        comparison = compare({"mine": seeds, "rule": "greedy"}, 100)
        row = comparison.results[0]
        assert (row.seeds, row.fixed, comparison.differences[0].covers_seeds) == (3, False, True)
        assert (row.win_rate_ci, row.mean_score_ci) == (folder.win_rate_ci, folder.mean_score_ci)
        assert [seed["seed"] for seed in comparison.rows()] == [0, 1, 2, None]
    assert compare({"mine": paths}, 5).curves["mine"] == compare("noisy", 5).curves["noisy"]
    alone = compare({"mine": [first_legal]}, 5, game="pyramid")
    assert not alone.results[0].fixed and "so for mine the intervals" in alone.notes[0]


def test_lists_that_are_not_seeds(study):
    shutil.copytree(study / "clean", study / "copy")
    for seeds, cause in [
        ([], "mine is an empty list"),
        ([first_legal, "greedy", first_legal], "items 0 and 2 of mine are the same agent"),
        (["greedy", "greedy"], "the same agent"),
        (["clean", study / "noisy/../clean/agent.npz"], "the same agent"),
        (["clean", "copy"], "copies of the same weights"),
        (["clean", "noisy"], "noisy holds seeds"),
        ([["clean"]], r"mine\[0\] holds seeds"),
        (["clean", "absent"], "absent is not a folder"),
    ]:
        with pytest.raises((ValueError, OSError), match=cause):
            compare({"mine": seeds}, 5, game="pyramid")
    with pytest.raises(TypeError, match="a list of seeds needs a name"):
        compare([["clean", "copy"]], 5)
    with pytest.raises(TypeError, match="score them with compare"):
        evaluate({"mine": ["clean", "copy"]}, "pyramid", 5)


def test_repeated_deals_do_not_narrow_a_comparison(study):
    once, often = (compare(["clean", "value"], [*range(20)] * times) for times in (1, 10))
    assert often.results[0].win_rate_ci == pytest.approx(once.results[0].win_rate_ci)
    assert often.results[0].mean_score_ci == pytest.approx(once.results[0].mean_score_ci)
    assert often.differences[0].difference_ci == pytest.approx(once.differences[0].difference_ci)
    assert "clustered by deal" in str(often)


def test_the_game_is_needed_only_if_nothing_names_it(cli, study):
    for named in ("clean/agent.npz", make_agent("ppo", "pyramid")):
        assert compare(["random", named], 5).report.game == "pyramid"
    with pytest.raises(ValueError, match="name the game"):
        compare([first_legal], 5)
    with pytest.raises(ValueError, match="trained on pyramid"):
        compare("clean", 5, game="golf")
    assert "--game" in cli("compare greedy random", code=2).err
    rows = json.loads(cli("compare greedy random --game pyramid --deals 5 --json").out)["results"]
    assert [row["name"] for row in rows] == ["greedy", "random"]


def test_fixed_agents_alone_can_be_drawn():
    pytest.importorskip("matplotlib")
    picture = to_picture(compare(["greedy", first_legal], 5, game="pyramid"), "svg")
    assert b"first_legal" in picture
    assert b"of training" not in picture


def test_a_folder_wins_over_a_name_and_keeps_apart_from_it(study):
    shutil.move(study / "clean", study / "greedy")
    comparison = compare({"folder": "greedy", "greedy": make_agent("greedy", "pyramid")}, 100)
    folder, agent = comparison.results
    assert folder.win_rate > agent.win_rate
    assert "greedy is read as the folder" in str(comparison)


def test_evaluate_sends_a_folder_of_seeds_to_compare(cli, study):
    assert "with compare" in cli("evaluate pyramid --agent noisy", code=2).err


def test_stored_weights_that_name_no_rules_say_which_are_assumed(study):
    path = study / "clean/agent.npz"
    weights = Weights.load(path)
    keywords = {key: value for key, value in weights.keywords.items() if key != "aces"}
    replace(weights, keywords=keywords).save(path)
    assert "so aces=wild is assumed" in evaluate("clean", "pyramid", 5).notes[0]

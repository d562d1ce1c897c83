"""Evaluation and its reports."""

import csv
import io
import json
import pickle
import re
import time
from dataclasses import replace

import numpy as np
import pytest

from helpers import ROOT, DiesOnce, every_game, needs_numpy_2
from solitaire_agents import evaluate, make_agent, to_csv, to_html
from solitaire_agents.evaluation.deals import verdicts_of
from solitaire_agents.evaluation.hindsight import blunders
from solitaire_agents.evaluation.statistics import wilson
from solitaire_agents.evaluation.table import Ceiling
from solitaire_agents.utils.workers import Workers
from solitaire_env import NO_ACTION, State, __version__, deck_of, load_game, load_suite, solve


def first_legal(obs, mask):
    return mask.argmax()


@pytest.mark.parametrize(
    ("game", "aces", "greedy", "random"),
    [
        ("pyramid", "wild", 0.139, 0.0028),
        ("pyramid", "rank", 0.082, 0.0012),
        ("scorpion", "wild", 0.0411, 0.0361),
    ],
)
@pytest.mark.parametrize("deals", [10_000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_baselines_match_an_independent_implementation(game, aces, greedy, random, deals):
    rows = evaluate("greedy", game, deals, aces=aces, ceiling=False).results
    for row, rate in zip(rows, (greedy, random), strict=True):
        assert row.win_rate == pytest.approx(rate, abs=3.5 * (rate / deals) ** 0.5)
        assert row.illegal_moves == 0
    assert rows[0].discard_rate == (0 if game == "pyramid" else None)


def test_always_playing_wins_about_28_percent():
    row = evaluate("greedy", "play-or-discard", 20_000).results[0]
    assert row.win_rate == pytest.approx(0.28, abs=0.012)


@every_game
def test_one_seed_gives_one_result(game):
    first, again, other = (evaluate("greedy", game, 700, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.results != other.results
    assert first.results[-1] == evaluate(first_legal, game, 700, seed=1).results[-1]
    assert json.loads(json.dumps(first.to_dict()))["results"][1]["agent"] == "random"


@pytest.mark.slow
def test_jobs_give_the_result_of_one_process_though_a_worker_dies(tmp_path):
    agents = [DiesOnce(tmp_path / "died"), "ppo"]
    deals = range(9_400, 10_500)
    assert evaluate(agents, "scorpion", deals, jobs=2) == evaluate(agents, "scorpion", deals)
    assert (tmp_path / "died").exists()


def test_illegal_moves_are_counted_and_games_end():
    row = evaluate(lambda obs, mask: 20, "pyramid", 10).results[0]
    assert (row.illegal_moves, row.wins, row.mean_moves) == (2000, 0, 0)
    assert (
        evaluate(lambda obs, mask: 20, "pyramid", 10, on_illegal="lose").results[0].illegal_moves
        == 10
    )


def warnings_of(agent, **keywords):
    report = evaluate(agent, "pyramid", 100, **keywords)
    return [note for note in report.notes if note.startswith("Warning")]


def test_moves_that_decide_the_result_get_a_warning():
    [warning] = warnings_of(lambda obs, mask: 20)
    assert "100 of 100 games through 20,000 illegal moves" in warning
    assert "MaskablePPO" in warning
    assert len(warnings_of(lambda obs, mask: 20, on_illegal="lose")) == 1
    [warning] = warnings_of(lambda obs, mask: NO_ACTION)
    assert "100 of 100 games through 500 missing moves" in warning


class Stumbles:
    """Every game's first move is illegal, and the rest are legal."""

    obs = "cards"
    calls = 0

    def act(self, observations, masks):
        self.calls += 1
        return masks.argmin(axis=1) if self.calls == 1 else masks.argmax(axis=1)


def test_moves_that_cost_nothing_get_no_warning():
    assert warnings_of(Stumbles()) == []


def test_missing_moves_are_counted_apart_in_every_form():
    report = evaluate(lambda obs, mask: NO_ACTION, "pyramid", 4)
    row = report.to_dict()["results"][0]
    assert (row["no_actions"], row["illegal_moves"]) == (20, 0)
    assert report.columns()["no actions"] == ["20", "0"]
    sheet = csv.DictReader(io.StringIO(to_csv(report)))
    assert [row["no_actions"] for row in sheet] == ["5"] * 4 + ["0"] * 4


def test_an_agent_that_fails_leaves_no_report(cli, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "failing.py").write_text("def agent(obs, mask):\n    raise KeyError('lost')\n")
    agents = "--agent greedy --agent failing:agent"
    for line in (f"evaluate pyramid {agents} --csv a.csv", "compare failing:agent --game pyramid"):
        shown = cli(f"{line} --deals 5 --report a.html", code=2)
        assert re.search("failing:agent.*lost", shown.err)
        assert (shown.out, list(tmp_path.glob("a.*"))) == ("", [])


def test_repeated_deals_count_once_for_a_deterministic_agent():
    agents = {"a": "value", "b": first_legal}
    once, often = (evaluate(agents, "pyramid", [*range(20)] * n, baseline="b") for n in (1, 50))
    for name in ("win_rate_ci", "over_baseline_ci", "share_of_winnable_ci", "mean_score_ci"):
        assert getattr(often.results[0], name) == pytest.approx(getattr(once.results[0], name))
    assert often.ceiling.win_rate_ci == pytest.approx(once.ceiling.win_rate_ci)
    assert "1,000 games are of only 20 different deals" in str(often)
    assert "clustered" not in str(once)


def test_the_number_the_deck_and_the_states_of_a_deal_are_one_deal():
    openings = [State.new("pyramid", deal=deal) for deal in range(10)]
    later = [state.after(state.legal[0]) for state in openings]
    deals = [*range(10), *map(deck_of, range(10)), *openings, *later]
    report = evaluate(lambda obs, mask: NO_ACTION, "pyramid", deals, ceiling=False)
    assert report.results[0].win_rate_ci == pytest.approx(wilson(0, 10))
    assert "40 games are of only 10 different deals" in str(report)


def test_a_single_deals_interval_is_for_that_deal():
    report = evaluate("greedy", "pyramid", [3, deck_of(3)] * 100, ceiling=False)
    row = report.results[0]
    assert row.win_rate_ci == wilson(row.wins, 200)
    assert "for that deal alone" in str(report)


def test_one_winnable_deal_among_others_is_a_sample_of_one():
    row = evaluate(lambda obs, mask: NO_ACTION, "scorpion", [33, 0] * 50).results[0]
    assert row.share_of_winnable_ci == pytest.approx(wilson(0, 1))


def test_rows_have_a_time_and_the_report_a_version(monkeypatch):
    monkeypatch.setattr("time.process_time", time.perf_counter)  # Windows' ticks are too long
    report = evaluate("greedy", "pyramid", 50)
    figures = report.to_dict()
    assert figures["version"] == __version__
    assert f"solitaire-env {__version__}" in str(report)
    assert all(row["seconds_per_game"] > 0 for row in figures["results"])
    assert evaluate("greedy", "pyramid", 1).results[0].mean_score_ci is None


def test_the_games_caveat_stands_beside_the_ceiling(monkeypatch):
    monkeypatch.setitem(vars(load_game("scorpion")), "verdict_caveat", "No card comes back.")
    report = evaluate([], "scorpion", 20)
    assert report.to_dict()["ceiling"]["caveat"] == "No card comes back."
    assert "undecided.\nNo card comes back." in str(report)


def test_assumed_rules_are_named():
    [note] = evaluate(first_legal, "pyramid", 5).notes
    assert note.endswith("which rules it was made for, so aces=wild is assumed.")
    assert evaluate(first_legal, "pyramid", 5, aces="wild").notes == []
    assert evaluate(first_legal, "golf", 5).notes == []


@needs_numpy_2
@pytest.mark.parametrize("name", ["report", "comparison"])
def test_results_that_an_earlier_release_pickled_show_in_every_form(name):
    folder = ROOT / "tests/released/0.2"
    result = pickle.loads((folder / f"{name}.pickle").read_bytes())
    then = json.loads((folder / f"{name}.json").read_text())
    now = json.loads(json.dumps(result.to_dict()))
    assert (now["version"], now["results"][0]["seconds_per_game"]) == (None, None)
    assert now["results"][0]["win_rate_ci"] == then["results"][0]["win_rate_ci"]
    assert "mean score" in str(result)
    assert result.rows()[0]["no_actions"] == 0


def test_the_ceiling_counts_undecided_deals_openly():
    report = evaluate("greedy", "scorpion", 1000)
    assert (report.ceiling.winnable, report.ceiling.undecided) == (73, 0)
    assert report.results[0].share_of_winnable == report.results[0].wins / 73
    assert "sees all cards" in str(report)
    assert evaluate("greedy", "scorpion", [deck_of(33), 0]).verdicts.tolist() == [
        "winnable",
        "unwinnable",
    ]
    assert evaluate("greedy", "scorpion", 50, suite="scorpion-winnable").ceiling.win_rate == 1


def test_the_ceiling_is_over_the_deals_that_were_tried():
    partly, known = (evaluate([], "pyramid", range(9_900, end)).ceiling for end in (11_000, 10_000))
    assert partly == replace(known, untried=1000)


def test_a_suite_of_winnable_deals_does_not_lift_the_ceiling_of_a_range():
    deals = np.arange(300_000, dtype=np.uint64)
    verdicts = verdicts_of(load_game("scorpion"), deals, {}, None, Workers(), False)
    assert (verdicts != "").sum() == len(load_suite("scorpion").deals)


def test_many_undecided_deals_make_the_ceiling_a_range():
    verdicts = np.repeat(["winnable", "unwinnable", "unknown"], [46, 18, 36])
    report = replace(evaluate([], "pyramid", 1), ceiling=Ceiling.of(verdicts))
    assert report.to_dict()["ceiling"]["highest_win_rate"] == 0.82
    assert "between 46.0% and 82.0%" in str(report)
    assert "between" not in str(Ceiling.of(np.repeat(["winnable", "unknown"], [99, 1])))


def test_an_agents_time_is_its_cpu_time(monkeypatch):
    monkeypatch.setattr("time.process_time", lambda: 0.0)
    assert evaluate("greedy", "pyramid", 5).results[0].seconds_per_game == 0


def test_other_rules_are_mentioned():
    assert evaluate("value", "pyramid", 20, aces="rank").notes == []
    report = evaluate(make_agent("ppo", "pyramid", aces="rank"), "pyramid", 20, ceiling=False)
    assert report.notes == ["ppo was trained with aces=wild and plays with aces=rank here."]
    assert report.results[0].illegal_moves == 0


def test_an_agents_own_seed_and_ace_rule_count():
    first, second = (evaluate(make_agent("greedy", "pyramid", s), "pyramid", 200) for s in (1, 2))
    assert first.results[0] != second.results[0]
    rank = make_agent("random", "pyramid", aces="rank")
    wild = make_agent("greedy", "pyramid", aces="wild")
    assert evaluate(rank, "pyramid", 20, ceiling=False).aces == "rank"
    with pytest.raises(ValueError, match="different rules"):
        evaluate([rank, wild], "pyramid", 20)


@every_game
def test_baselines_can_stand_beside_a_function_of_any_encoding(game):
    report = evaluate([first_legal, "greedy"], game, 50, obs="onehot", render_mode=None)
    assert report.results[1] == evaluate("greedy", game, 50).results[0]


@every_game
def test_hindsight_finds_the_losing_move(game):
    report = evaluate("greedy", game, 200)
    blunder = next(blunders(report, "greedy"))
    end = report.state("greedy", blunder.place)
    move = len(blunder.state.actions)
    assert not end.won
    assert solve(game, state=end.before(move)).verdict == "winnable"
    assert solve(game, state=end.before(move + 1)).verdict == "unwinnable"
    assert blunder.played == end.moves()[move]


def test_names_stay_text_in_pages_and_sheets():
    agent = make_agent("greedy", "scorpion")
    agent.name = "=1+<script>[b]"
    report = evaluate(agent, "scorpion", 200)
    page = to_html(report)
    rows = list(csv.DictReader(io.StringIO(to_csv(report))))
    assert agent.name in str(report)
    assert not re.search('<script|src=|href="(?!#)', page + report._repr_html_())
    assert "the solver can no longer win" in page
    assert (len(rows), rows[0]["agent"]) == (400, f"'{agent.name}")
    assert sum(int(row["won"]) for row in rows[:200]) == report.results[0].wins


def test_escape_codes_in_a_name_are_spelled_out():
    report = evaluate({"a\x1b[2J\x9b\n": "greedy"}, "pyramid", 5, baseline="greedy")
    for shown in (str(report), repr(report), to_csv(report), to_html(report)):
        assert r"a\x1b[2J\x9b\n" in shown
        assert not {"\x1b", "\x9b"} & {*shown}


def test_escape_codes_in_a_games_words_are_spelled_out(cli, monkeypatch):
    for words in ("title", "verdict_caveat"):
        monkeypatch.setitem(vars(load_game("scorpion")), words, "a\x1b[2J")
    for line in (
        "evaluate scorpion --agent greedy",
        "compare greedy --game scorpion",
        "solve scorpion",
    ):
        shown = cli(f"{line} --deals 0-4")
        assert r"a\x1b[2J" in shown.out
        assert "\x1b" not in shown.out + shown.err


def test_a_report_in_a_notebook(monkeypatch):
    report = evaluate("greedy", "pyramid", 100)
    plain = str(report)
    shell = type("ZMQInteractiveShell", (), {})()  # rich knows Jupyter by this name
    monkeypatch.setattr("builtins.get_ipython", lambda: shell, raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert str(report) == plain
    assert plain.isascii()
    assert ">greedy</td>" in report._repr_html_()
    assert repr(report).startswith("<Report of Pyramid Builder, deals 0 to 99: greedy 1")


def test_rows_and_the_sheet_hold_the_same_games():
    report = evaluate("greedy", "pyramid", [7, 2**64 - 1], ceiling=False)
    rows = report.rows()
    sheet = list(csv.DictReader(io.StringIO(to_csv(report))))
    released = "agent deal verdict_seeing_all_cards won score moves illegal_moves choices discards"
    columns = [*released.split(), "no_actions"]
    assert (list(rows[0]), list(sheet[0])) == (columns, ["format", *columns])
    assert (
        [row["deal"] for row in rows] == [int(row["deal"]) for row in sheet] == [7, 2**64 - 1] * 2
    )
    assert [row["score"] for row in rows] == [int(row["score"]) for row in sheet]


def test_an_agent_that_sees_all_cards_is_labelled_everywhere():
    report = evaluate([first_legal, "greedy"], "pyramid", 5, obs="revealed")
    assert [row["sees_all_cards"] for row in report.to_dict()["results"]] == [True, False, False]
    assert [row["sees_all_cards"] for row in report.rows()] == [True] * 5 + [False] * 10
    assert to_csv(report).splitlines()[0].endswith(",sees_all_cards,no_actions")
    for shown in (str(report), repr(report), report._repr_html_(), to_html(report)):
        assert "first_legal (sees all cards)" in shown
        assert "greedy (sees" not in shown


@pytest.mark.parametrize(
    ("agent", "keywords", "cause"),
    [
        ("gready", {}, "names are random, greedy"),
        (42, {}, "an agent must be"),
        (lambda obs, mask: 0.5, {}, "one integer action"),
        (lambda obs, mask: 22, {}, "from 0 to 21"),
        (make_agent("greedy", "scorpion"), {}, "agent for scorpion"),
        ("value", {"obs": "onehot"}, "reads obs='facts'"),
        ("greedy", {"deals": 0}, "deals must be from 1"),
        ("greedy", {"deals": []}, "no deals"),
        ("greedy", {"deals": range(2**64)}, "at most 10,000,000"),
        ("greedy", {"suite": "scorpion"}, "is for scorpion"),
        ("greedy", {"winnable_only": True}, "no winnable_only"),
        ("greedy", {"deals": deck_of(17)}, "are a deck"),
        ("greedy", {"jobs": 0}, "jobs must be"),
        ("greedy", {"seed": -1}, "seed must be"),
    ],
)
def test_bad_arguments(agent, keywords, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        evaluate(agent, "pyramid", **{"deals": 5, **keywords})


def test_a_deal_that_was_never_solved_is_untried():
    report = evaluate([], "pyramid", 3, ceiling=False)
    assert [row["verdict_seeing_all_cards"] for row in report.rows()] == ["untried"] * 3
    assert to_csv(report).count(",untried,") == 3

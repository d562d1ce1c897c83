"""TriPeaks, Black Hole and Vegas against values from an independent implementation."""

import json

import numpy as np
import pytest

from helpers import ROOT, cases
from solitaire_agents import evaluate, make_agent
from solitaire_agents.evaluation.statistics import wilson
from solitaire_env import Simulator, State, load_game, load_suite, read_deals, solve_many
from solitaire_env.piles import PlainGame

VERDICTS = json.loads((ROOT / "tests/cases/pile_verdicts.json").read_text())


def each(name):
    found = cases(name)
    ids = ["-".join(map(str, [c["game"], *keywords(c).values(), c["deal"]])) for c in found]
    return pytest.mark.parametrize("case", found, ids=ids)


def keywords(case):
    return {name: case[name] for name in ("draw", "passes") if name in case}


@each("pile_games.jsonl")
def test_recorded_games_replay_compiled_and_in_plain_python(case):
    state = State.new(case["game"], deal=case["deal"], **keywords(case))
    plain = PlainGame(load_game(case["game"]), case["deal"], **keywords(case))
    for action, legal in zip(case["actions"], case["legal"], strict=True):
        assert state.legal == plain.legal == legal
        state = state.after(action)
        plain.play(action)
    for game in (state, plain):
        assert (game.legal, game.won, game.score) == ([], case["won"], case["score"])
    assert str(state).startswith(str(plain))


@pytest.mark.slow
@each("pile_move_counts.jsonl")
def test_move_counts(case):
    sim = Simulator(case["game"], deals=[case["deal"]], **keywords(case))
    for _ in range(case["depth"] - 1):
        rows, actions = np.nonzero(sim.masks() & ~sim.done[:, None])
        sim = sim[rows]
        sim.step(actions)
    assert (sim.masks() & ~sim.done[:, None]).sum() == case["sequences"]


@pytest.mark.parametrize(
    ("game", "deals"),
    [
        ("tripeaks", range(24)),
        pytest.param("tripeaks", range(300), marks=pytest.mark.slow),
        pytest.param("black-hole", range(200), marks=pytest.mark.slow),
    ],
)
def test_verdicts_are_the_known_ones(game, deals):
    known = VERDICTS[game]
    deals = [deal for deal in deals if deal not in known["undecided"]]
    expected = ["unwinnable" if deal in known["unwinnable"] else "winnable" for deal in deals]
    assert solve_many(game, deals, threads=1) == expected


@pytest.mark.parametrize(("game", "deals"), [("tripeaks", 300), ("black-hole", 200)])
def test_the_solver_and_the_suites_have_the_known_verdicts(game, deals):
    known = VERDICTS[game]
    verdicts = load_suite(game).verdicts[:deals]
    lost = {deal for deal, verdict in enumerate(verdicts) if verdict == "unwinnable"}
    assert lost - {*known["undecided"]} == {*known["unwinnable"]}
    solved = solve_many(game, range(deals))
    assert all(then in (now, "unknown") for now, then in zip(solved, verdicts, strict=True))


@pytest.mark.slow
def test_black_holes_winnability_is_the_published_one():
    verdicts = solve_many("black-hole", range(10_000))
    low, high = wilson(verdicts.count("winnable"), len(verdicts))
    assert (verdicts.count("unknown"), low < 0.86944 < high) == (0, True)


def test_black_hole_is_conceded_only_with_no_opening_move():
    stuck = State.new("black-hole", deal=14)
    assert (stuck.legal, stuck.describe(17), stuck.parse("Resign")) == ([17], "concede", 17)
    assert stuck.after(17).outcome() == "Lost, score 0"
    assert "only when it has no opening move" in State.new("black-hole", deal=2).refusal(17)


def test_black_hole_reads_a_pysol_board():
    [deck] = read_deals(ROOT / "tests/cases/typed/pysol_black_hole.txt", "black-hole")
    assert str(State.new("black-hole", deck=deck)) == str(State.new("black-hole", deal=2))


def test_vegas_remembers_its_stock_and_shows_its_dollars():
    state = State.new("vegas", deal=0)
    assert "Score: 0 of 52 (-$52, pass 1 of 3)" in str(state)
    for _ in range(9):
        state = state.after(56)
    lines = dict(line.split(": ") for line in str(state).splitlines() if ": " in line)
    turned = lines["Waste"].split() + lines["Seen in the stock, next card last"].split()[::-1]
    assert turned == [f"{'A23456789TJQK'[c % 13]}{'CDHS'[c // 13]}" for c in state.deck[28:]]
    hidden = int(load_game("vegas").hidden.cards(state.position))
    assert hidden.bit_count() == 21
    assert not any((hidden >> card) & 1 for card in state.deck[28:])


@pytest.mark.parametrize(("game", "turned"), [("tripeaks", 0), ("black-hole", 0), ("vegas", 21)])
def test_progress_pays_for_each_card_and_adds_up_to_one(game, turned):
    case = next(c for c in cases("pile_games.jsonl") if c["game"] == game and c["won"])
    position = State.new(game, deal=case["deal"], **keywords(case)).position
    paid = np.array([load_game(game).rules.play(position, a) for a in case["actions"]])
    cards = paid * (case["score"] + turned)
    assert cards == pytest.approx(cards.round())
    assert paid.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("game", "rules", "rate"),
    [
        ("tripeaks", {}, 0.39),
        pytest.param("vegas", {}, 0.044, marks=pytest.mark.slow),
        pytest.param("vegas", {"draw": 1, "passes": 1}, 0.023, marks=pytest.mark.slow),
    ],
)
def test_greedy_wins_as_often_as_in_the_independent_implementation(game, rules, rate):
    low, high = evaluate("greedy", game, 4000, ceiling=False, **rules).results[0].win_rate_ci
    assert low < rate < high


def test_black_holes_greedy_takes_from_the_tallest_piles():
    state = State.new("black-hole", deal=0).after(14).after(11)
    assert state.legal == [6, 7, 14]
    position = state.position
    seen = np.zeros(load_game("black-hole").encodings["cards"].size, np.uint8)
    load_game("black-hole").encodings["cards"].observe(position, seen)
    mask = np.isin(np.arange(18), state.legal)
    chances = make_agent("greedy", "black-hole").assess(seen[None], mask[None])[0]
    assert chances[state.legal].tolist() == [0.5, 0.5, 0]

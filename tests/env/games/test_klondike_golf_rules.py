"""Klondike and Golf against recorded cases and the plain reference."""

import numpy as np
import pytest

import reference
from helpers import cases
from klondike_golf import both, every_variant, rules_of
from solitaire_agents import evaluate
from solitaire_env import (
    Simulator,
    State,
    solve,
)


@both
def test_recorded_games(game):
    for case in cases(f"{game}_games.jsonl"):
        state = State.new(game, deal=case["deal"], **rules_of(case))
        for action, legal in zip(case["actions"], case["legal"], strict=True):
            assert state.legal == legal
            state = state.after(action)
        assert (state.legal, state.won, state.score) == ([], case["won"], case["score"])


@pytest.mark.parametrize("case", cases("klondike_golf_move_counts.jsonl"), ids=str)
def test_move_counts(case):
    sim = Simulator(case["game"], deals=[case["deal"]], **rules_of(case))
    for _ in range(case["depth"]):
        rows, actions = np.nonzero(sim.masks())
        sim = sim[rows]
        sim.step(actions)
    assert len(sim) == case["sequences"]


def seen_in(plain):
    """The `cards` observation of a reference game."""
    if isinstance(plain, reference.Golf):
        table = [(c[row:] or [52])[0] for row in range(5) for c in plain.columns]
        return [*table, *(plain.waste + [52] * 52)[:52], plain.waste[-1], len(plain.stock)]
    stock = plain.waste + plain.stock[::-1]
    where = {card: i for i, column in enumerate(plain.columns) for card in column}
    where |= dict.fromkeys(stock, 7) | dict.fromkeys(plain.down, 9)
    return [
        *(where.get(card, 8) for card in range(52)),
        *(stock + [52] * 24)[:24],
        *(len(plain.down.intersection(column)) for column in plain.columns),
        len(plain.waste),
        *plain.foundations,
    ]


def progress(plain):
    if isinstance(plain, reference.Golf):
        return plain.score / 35
    return (plain.score + 21 - len(plain.down)) / 73


@every_variant
@pytest.mark.parametrize("games", [200, pytest.param(2000, marks=pytest.mark.slow)])
def test_games_agree_with_the_reference(game, rules, games):
    """One game in four follows the solver as far as it can, and the rest are random."""
    sim, rng = Simulator(game, deals=range(games), **rules), np.random.default_rng(0)
    plains = [reference.GAMES[game](reference.deck_of(deal), **rules) for deal in range(games)]
    lines = {d: solve(game, deal=d, budget=20_000, **rules).actions for d in range(0, games, 4)}
    running, paid = range(games), np.zeros(games)
    while running:
        masks, seen, actions = sim.masks(), sim.observe("cards").tolist(), np.zeros(games, int)
        going_on = []
        for i in running:
            legal = plains[i].legal()
            assert (np.flatnonzero(masks[i]).tolist(), seen[i]) == (legal, seen_in(plains[i]))
            if legal:
                actions[i] = lines[i].pop(0) if lines.get(i) else legal[rng.integers(len(legal))]
                plains[i].play(int(actions[i]))
                going_on.append(i)
        paid += sim.step(actions)
        running = going_on
    assert sim.won.tolist() == [plain.won for plain in plains]
    assert sim.scores.tolist() == [plain.score for plain in plains]
    assert paid == pytest.approx([progress(plain) + plain.won for plain in plains])
    assert sim.won.sum() > games / 20


def test_only_a_deal_with_no_opening_move_is_conceded():
    sim = Simulator("klondike", deals=range(100_000))
    stuck = sim[sim.masks()[:, 56]]
    assert len(stuck) / len(sim) == pytest.approx(0.0024, abs=0.0005)
    assert stuck.masks().sum() == len(stuck)
    assert Simulator.from_observations("klondike", stuck.observe("cards")).masks()[:, 56].all()
    stuck.step(np.full(len(stuck), 56))
    assert stuck.done.all()
    assert not stuck.scores.any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "rules", "games", "wins", "scores"),
    [
        ("klondike", {"draw": 3}, 300_000, {"random": 0.0565, "greedy": 0.062}, {}),
        ("klondike", {"draw": 1}, 300_000, {"random": 0.158, "greedy": 0.353}, {}),
        ("golf", {}, 10**6, {"random": 1e-5, "greedy": 0.0112}, {"random": 11.93, "greedy": 26.01}),
    ],
)
def test_baselines_win_as_in_an_independent_implementation(game, rules, games, wins, scores):
    report = evaluate("greedy", game, deals=range(100_000), **rules).to_dict()
    rows = {row["agent"]: row for row in report["results"]}
    for agent, rate in wins.items():
        error = (rate * (1 - rate) * (1 / games + 1 / 100_000)) ** 0.5
        assert rows[agent]["win_rate"] == pytest.approx(rate, abs=3 * error)
    for agent, score in scores.items():
        assert rows[agent]["mean_score"] == pytest.approx(score, abs=0.06)

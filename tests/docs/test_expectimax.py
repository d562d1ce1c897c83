"""The expectimax of the guide to search is exact, however many cards a step shows."""

from itertools import permutations

import numpy as np
import pytest
from manual import DOCS, code_in

from solitaire_agents import Value
from solitaire_env import Simulator


def recipe():
    [code] = [c for c in code_in(DOCS / "guides/search.md", "python") if "def win_chance" in c]
    scope = {"np": np}
    exec(code.partition("late = ")[0], scope)
    return scope


def endgames(game, hidden, **keywords):
    """Games that are still open with so few hidden cards, after playing whatever fits."""
    sim = Simulator(game, deals=range(2000), **keywords)
    while (early := ~sim.done & (sim.hidden_cards().sum(axis=1) > hidden)).any():
        part = sim[early]
        masks = part.masks()
        if game == "play-or-discard":
            masks[:, 0] = False
        part.step(masks.argmax(axis=1))
        sim[early] = part
    return sim[~sim.done]


@pytest.mark.parametrize(
    ("game", "skip_forced", "hidden"),
    [
        ("play-or-discard", False, 4),
        ("pyramid", True, 3),
        ("golf", True, 2),
        pytest.param("tripeaks", False, 2, marks=pytest.mark.slow),
    ],
)
def test_it_agrees_with_the_compiled_endgame_in_any_order_of_the_cards(game, skip_forced, hidden):
    win_chance = recipe()["win_chance"]
    sim = endgames(game, hidden, skip_forced=skip_forced)
    agent = Value.from_function(game, lambda rows: np.zeros(len(rows)), endgame=4)
    exact = agent.action_values(sim, sim.masks()).max(axis=1)
    uncertain = np.flatnonzero((exact > 0.01) & (exact < 0.99))[:4]
    assert len(uncertain)
    for row in uncertain:
        twins = sim[[row] * 3]
        twins.resample(0)
        assert [win_chance(twins[i]) for i in range(3)] == pytest.approx([exact[row]] * 3)


def test_deal_93_of_play_or_discard_has_one_chance_in_any_order():
    sim = Simulator("play-or-discard", deals=[93])
    while sim.hidden_cards().sum() > 4:
        sim.step([1])
    twins = sim[[0] * 8]
    twins.resample(0)
    assert [recipe()["win_chance"](twins[i]) for i in range(8)] == pytest.approx([2 / 3] * 8)


def test_it_tries_every_order_of_three_cards_that_vegas_turns():
    scope, seen = recipe(), []
    scope["win_chance"] = lambda after: seen.append(after.observe("cards").tobytes()) or 0
    sim = Simulator("vegas", deals=[0])
    for _ in range(7):
        sim.step([sim.game.discard])
    first, *others = np.flatnonzero(sim.hidden_cards()[0])
    scope["chance_after"](sim, sim.game.discard, [first])
    orders = [(first, *rest) for rest in permutations(others, 2)]
    expected = sim[[0] * len(orders)]
    expected.step([sim.game.discard] * len(orders), orders)
    assert seen == [row.tobytes() for row in expected.observe("cards")]
    assert len({*seen}) == 23 * 22

"""The examples of the simulator and of starts run, and learn."""

import re

import pytest
from test_examples import example

from helpers import assert_beats_random, needs_torch
from solitaire_env.games import SHIPPED


def win_rates(printed, agent):
    return [float(rate) for rate in re.findall(rf"^{agent} +([\d.]+)%", printed, re.M | re.I)]


def test_monte_carlo_beats_random():
    assert_beats_random(example("monte_carlo.py pyramid 30"))


@pytest.mark.slow
def test_monte_carlo_wins_most_pyramid_deals():
    assert win_rates(example("monte_carlo.py pyramid 1000"), "monte-carlo")[0] >= 55


@pytest.mark.slow
@pytest.mark.parametrize("game", SHIPPED)
def test_monte_carlo_plays_every_game(game):
    printed = example(f"monte_carlo.py {game} 20")
    ours, randoms = (
        float(re.findall(rf"^{name} +(\S+)", printed, re.M)[1])
        for name in ("monte-carlo", "random")
    )
    assert ours > randoms  # mean scores


@pytest.mark.slow
def test_the_tree_search_beats_the_value_that_it_uses():
    lead = re.findall(r"^mcts +\S+ \((\S+) to", example("mcts.py golf 1500"), re.M)[-1]
    assert float(lead) > 0


@pytest.mark.slow
@pytest.mark.parametrize("game", SHIPPED)
def test_the_tree_search_plays_every_game(game):
    assert len(win_rates(example(f"mcts.py {game} 2"), "mcts")) == 1


@needs_torch
@pytest.mark.parametrize(
    "line",
    [
        pytest.param("afterstate_values.py 3000", marks=pytest.mark.slow),
        pytest.param("curriculum.py 40000", marks=pytest.mark.slow),
        pytest.param("asymmetric_critic.py 100000", marks=pytest.mark.slow),
    ],
)
def test_the_learners_beat_random(line):
    assert_beats_random(example(line))


@needs_torch
@pytest.mark.slow
def test_a_hundred_deals_are_learned_by_heart():
    trained_on, held_out = win_rates(example("held_out.py 200000"), r"\w*ppo")
    assert trained_on > held_out + 5

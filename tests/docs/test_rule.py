"""The agent `rule` does what docs/games/discarding.md says."""

import pytest
import rule_by_the_page

from solitaire_agents import evaluate, make_agent
from solitaire_env import Simulator


@pytest.mark.parametrize("game", ["pyramid", "play-or-discard"])
def test_it_makes_the_moves_of_a_version_that_was_written_from_the_page_alone(game):
    agent, sim = make_agent("rule", game), Simulator(game, deals=range(60))
    while len(sim := sim[~sim.done]):
        seen = sim.observe("cards"), sim.masks()
        actions = agent.act(*seen)
        assert actions.tolist() == [
            rule_by_the_page.move(game, *row) for row in zip(*seen, strict=True)
        ]
        sim.step(actions)


@pytest.mark.parametrize(("game", "least"), [("pyramid", 0.4), ("play-or-discard", 0.35)])
def test_it_wins_far_more_than_greedy(game, least):
    rule, _, _ = evaluate(["rule", "greedy"], game, 600, baseline="greedy", ceiling=False).results
    assert rule.win_rate > least
    assert rule.over_baseline_ci[0] > 0
    assert rule.illegal_moves == 0

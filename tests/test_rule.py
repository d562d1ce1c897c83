"""The agent `rule` does what docs/discarding.md says."""

import pytest

from solitaire_agents import evaluate


@pytest.mark.parametrize(("game", "least"), [("pyramid", 0.4), ("play-or-discard", 0.35)])
def test_it_wins_far_more_than_greedy(game, least):
    rule, _, _ = evaluate(["rule", "greedy"], game, 600, baseline="greedy", ceiling=False).results
    assert rule.win_rate > least
    assert rule.over_baseline_ci[0] > 0
    assert rule.illegal_moves == 0

from dataclasses import replace

import numpy as np
import pytest

from helpers import random_game, seen
from solitaire_agents import make_agent
from solitaire_agents.judging.labels import label
from solitaire_env import State, solve


def states_of(end):
    return [*map(end.before, range(len(end.actions))), end]


def test_labels_are_the_judges_chances():
    *running, end = states_of(random_game("golf", 3))
    agent = make_agent("value", "golf")
    labels = label([*running, end, replace(running[0], forfeited=True)])
    np.testing.assert_array_equal(labels[:-2], [agent.assess(*seen(each))[0] for each in running])
    assert np.isnan(labels[-2:]).all()


def test_a_judge_does_not_see_the_hidden_cards():
    state = State.new("golf", deal=3)
    twin = State.new("golf", deck=state.deck[:40] + state.deck[:39:-1])
    assert str(twin) == str(state)
    np.testing.assert_array_equal(*label([state, twin]))


def test_each_state_is_judged_under_its_own_rules():
    states = [random_game("pyramid", 5, 6, aces=aces) for aces in ("wild", "rank", "wild")]
    expected = [make_agent("value", "pyramid", **s.variant).assess(*seen(s))[0] for s in states]
    np.testing.assert_array_equal(label(states), expected)


def test_the_solvers_labels_are_its_verdicts_after_each_move():
    state = State.new("golf", deal=3)
    for action in solve("golf", deal=3).actions:
        state = state.after(action)
    states = states_of(state)[-25:]
    labels = label(states, "solver")
    for state, row in zip(states, labels, strict=True):
        assert np.flatnonzero(~np.isnan(row)).tolist() == state.legal
        for action in state.legal:
            assert row[action] == (solve("golf", state=state.after(action)).verdict == "winnable")
    assert {0, 1} == set(labels[~np.isnan(labels)])


def test_a_move_that_the_solver_cannot_decide_has_no_label():
    assert np.isnan(label([State.new("golf", deal=3)], "solver", budget=1)).all()


@pytest.mark.parametrize("judge", ["ppo", "greedy", "random", "value-score"])
def test_a_judge_must_give_win_chances(judge):
    with pytest.raises(ValueError, match=f"{judge} cannot judge, as it gives no win chances"):
        label([State.new("pyramid", deal=0)], judge)


def test_bad_states_are_refused():
    golf = State.new("golf", deal=0)
    with pytest.raises(TypeError, match="a list of states, not one State"):
        label(golf)
    with pytest.raises(TypeError, match="entry 1 of states is a int"):
        label([golf, 3])
    with pytest.raises(ValueError, match="no states"):
        label([])
    with pytest.raises(ValueError, match="one game, not golf and pyramid"):
        label([golf, State.new("pyramid", deal=0)])
    with pytest.raises(ValueError, match="agent for pyramid, not golf"):
        label([golf], make_agent("value", "pyramid"))


@pytest.mark.slow
def test_the_solvers_labels_hold_under_a_games_own_rules():
    def can_be_won(state):
        return state.won or any(can_be_won(state.after(action)) for action in state.legal)

    ends = [random_game("play-or-discard", deal) for deal in range(16)]
    states = [*(end.before(-4) for end in ends), ends[15].before(-8)]
    expected = [[can_be_won(state.after(action)) for action in state.legal] for state in states]
    np.testing.assert_array_equal(label(states, "solver"), expected)
    # Pyramid Builder's solver, which stands in, wins some that cannot be won.
    assert any(
        solve(state.game, state=state.after(0)).verdict == "winnable" and not winnable
        for state, (winnable, _) in zip(states, expected, strict=True)
    )

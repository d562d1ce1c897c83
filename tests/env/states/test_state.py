"""A state that is reached move by move is the one that a whole replay gives."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from helpers import every_game, random_game
from solitaire_env import IllegalMoveError, State, load_game


def standing(state):
    return state, state.position.tobytes(), state.legal, state.won, state.score


@every_game
def test_after_and_before_give_what_a_replay_does(game):
    end = random_game(game, 3)
    state = State.new(game, deal=3)
    for made, action in enumerate(end.actions):
        assert standing(end.before(made)) == standing(state) == standing(replace(state))
        state = state.after(action)
    assert standing(state) == standing(pickle.loads(pickle.dumps(end)))


@every_game
def test_the_moves_in_words_are_each_one_described(game):
    end = random_game(game, 3)
    assert end.moves() == [end.before(i).describe(a) for i, a in enumerate(end.actions)]


def test_words_that_are_known_already_follow_each_branch():
    end = random_game("pyramid", 3)
    end.moves().clear()
    fork = next(end.before(i) for i in range(5, 50) if len(end.before(i).legal) > 1)
    for action in fork.legal:
        assert fork.after(action).moves() == replace(fork.after(action)).moves()
    assert end.moves() == replace(end).moves()


def test_changing_a_position_changes_no_state():
    state = State.new("pyramid", deal=3)
    twin = State.new("pyramid", deal=3)
    state.position["cards"] = 0
    assert standing(state) == standing(twin)
    assert standing(state.after(21).before(0)) == standing(twin)


def test_each_move_is_still_checked():
    state = State.new("pyramid", deal=0)
    with pytest.raises(IllegalMoveError, match="slot 20"):
        state.after(20)
    with pytest.raises(IllegalMoveError, match="slot 20"):
        state.describe(20)
    with pytest.raises(ValueError, match="from 0 to 21"):
        state.after(22)
    with pytest.raises(TypeError, match="must be an integer"):
        state.after(True)
    forfeited = replace(state.after(21), forfeited=True)
    with pytest.raises(IllegalMoveError, match="the game is over"):
        forfeited.after(21)
    assert forfeited.before(1).legal
    assert type(state.after(np.uint8(21)).actions[0]) is int


def test_no_move_goes_past_the_longest_game(monkeypatch):
    state = State.new("pyramid", deal=0).after(21)
    monkeypatch.setitem(vars(load_game("pyramid")), "longest", 1)
    with pytest.raises(ValueError, match="at most 1 moves"):
        state.after(21)

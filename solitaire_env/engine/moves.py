"""Taking a legal action in compiled code: the forced moves after it, and its reward."""

from collections.abc import Callable
from functools import cache

import numpy as np

from solitaire_env.core.deals import draw_below
from solitaire_env.core.game import Game
from solitaire_env.engine.settings import REWARDS
from solitaire_env.kernels import Array, Record, compiled, kernel
from solitaire_env.kernels.bits import count, lowest, nth, unpack

_PROGRESS = REWARDS.index("progress")
_SCORE = REWARDS.index("score")


@compiled
def random_action(legal: int, stream: Record) -> int:
    """`nth(legal, draw_below(...))`, with no branch to mispredict while few actions are legal."""
    skipped = draw_below(stream, count(legal))
    for step in range(5):
        legal &= legal - (step < skipped)
    return nth(legal, skipped - 5)


@cache
def legal_in(game: Game) -> Callable[[Record], int]:
    """The compiled `rules.legal`, less any bits that are not the game's actions."""
    legal = game.rules.legal
    actions = (1 << game.actions) - 1

    @compiled
    def legal_actions(position: Record) -> int:
        return legal(position) & actions

    return legal_actions


def mover(
    game: Game, on_move: Callable[[Record, int], None]
) -> Callable[[Record, int, bool, int], float]:
    """The compiled `move(table, action, skip_forced, reward_kind)`, which returns the reward.

    `table` has the fields `position`, `mask` and `moves`. `on_move(table, action)` is called for
    each move, forced ones too, before it is counted. `reward_kind` is an index into REWARDS.
    """
    play = game.rules.play
    won = game.rules.won
    score = game.rules.score
    legal = legal_in(game)
    longest = game.longest
    too_long = game_too_long(game)

    @compiled
    def move(table: Record, action: int, skip_forced: bool, reward_kind: int) -> float:
        progress = 0.0
        while True:
            if table.moves >= longest:
                raise RuntimeError(too_long)
            on_move(table, action)
            table.moves += 1
            progress += play(table.position, action)
            table.mask = legal(table.position)
            if not skip_forced or count(table.mask) != 1:
                break
            action = lowest(table.mask)
        reward = progress if reward_kind == _PROGRESS else 0.0
        if table.mask == 0:
            reward += won(table.position)
            if reward_kind == _SCORE:
                reward += score(table.position)
        return reward

    return move


def game_too_long(game: Game) -> str:
    return (
        f"{game.title} went on past its `longest` of {game.longest} moves:"
        " that is too low, or the game runs in circles"
    )


def masks_of(sets: Array, actions: int) -> Array:
    """Sets of actions as rows of bools."""
    masks = np.empty((len(sets), actions), bool)
    _unpack_all(sets.copy(), masks)
    return masks


@kernel
def _unpack_all(sets: Array, masks: Array) -> None:
    for i in range(len(sets)):
        unpack(masks[i], 0, sets[i], masks.shape[1])

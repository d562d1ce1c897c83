"""Listing the afterstates of a simulator's games: where each action leads before a hidden card."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from solitaire_env.core.encoding import Encoding
from solitaire_env.core.game import Game
from solitaire_env.engine.moves import game_too_long, legal_in
from solitaire_env.engine.observers import as_bytes, observe_at, observer_of
from solitaire_env.kernels import Array, kernel
from solitaire_env.kernels.bits import count, lowest
from solitaire_env.kernels.threads import in_parts
from solitaire_env.utils.errors import check_choice

_OF_AFTERSTATES = ("facts", "cards", "tokens")


class AfterstateRows(NamedTuple):
    """What each legal action leads to, before any hidden card is shown.

    There are `N` legal actions in all the games. `observations` is `[N, size]`, and each other
    field is `[N]`.

    Attributes:
        rows: The game that the action is for, in rising order.
        actions: The action, in rising order within a game.
        observations: The afterstate, in the encoding that was asked for.
        reveals: Whether a hidden card is about to be shown. If not, `step` gives this position.
        keys: A 64-bit hash of what the player knows. Equal keys have the same future.
        done: Whether the game is over already.
        won: Whether it is won already.
        scores: The score so far.
    """

    rows: Array
    actions: Array
    observations: Array
    reveals: Array
    keys: Array
    done: Array
    won: Array
    scores: Array


def afterstate_encodings(game: Game) -> list[str]:
    """The names of the game's encodings that can show an afterstate."""
    return [name for name, each in game.encodings.items() if each.facts or name in _OF_AFTERSTATES]


def afterstate_encoding(game: Game, obs: str, purpose: str) -> Encoding:
    """The encoding `obs`, or a ValueError if it cannot show an afterstate or the game lacks it."""
    names = dict.fromkeys([*_OF_AFTERSTATES, *afterstate_encodings(game)])
    check_choice("the obs of afterstates", obs, names)
    encoding: Encoding = game.part(f"encodings.{obs}", purpose)
    return encoding


def afterstates_of(
    game: Game, rows: Array, obs: str, skip_forced: bool, threads: int
) -> AfterstateRows:
    expand = _expander(game)
    encoding = afterstate_encoding(game, obs, "Simulator.afterstates")
    observer = observer_of(game, obs)
    before = np.empty(len(rows) + 1, np.int64)
    _count_legal(rows, before)
    seen = np.empty((before[-1], encoding.size), encoding.dtype)
    numbers = np.empty((4, len(seen)), np.int64)
    flags = np.empty((3, len(seen)), bool)

    def part(first: int, last: int) -> None:
        spare = np.empty(1, rows.dtype)
        out = (as_bytes(seen), numbers, flags)
        expand(first, last, rows, before, skip_forced, spare, observer, *out)

    in_parts(part, len(rows), min(threads, len(rows)))
    games, actions, keys, scores = numbers
    reveals, done, won = flags
    return AfterstateRows(games, actions, seen, reveals, keys, done, won, scores)


@kernel
def _count_legal(rows: Array, before: Array) -> None:
    """Set `before[i]` to the number of legal actions in the games before `i`, to the very end."""
    before[0] = 0
    for i in range(len(rows)):
        before[i + 1] = before[i] + count(rows[i].mask)


@cache
def _expander(game: Game) -> Callable[..., None]:
    parts = game.part("afterstates", "Simulator.afterstates")
    begin = parts.begin
    key = parts.key
    won = game.rules.won
    score = game.rules.score
    legal = legal_in(game)
    longest = game.longest
    too_long = game_too_long(game)

    @kernel
    def expand(
        first: int,
        last: int,
        rows: Array,
        before: Array,
        skip_forced: bool,
        spare: Array,
        observer: int,
        observations: Array,
        numbers: Array,
        flags: Array,
    ) -> None:
        """Write each afterstate's row, action, key and score, and its reveals, done and won."""
        after = spare[0].position
        for i in range(first, last):
            untried = rows[i].mask
            for n in range(before[i], before[i + 1]):
                numbers[0, n] = i
                numbers[1, n] = lowest(untried)
                spare[0].position = rows[i].position
                chosen = untried
                moves = 0
                untried &= untried - 1
                while True:
                    due = begin(after, lowest(chosen))
                    chosen = 0 if due else legal(after)
                    moves = moves + 1
                    if not skip_forced or count(chosen) != 1:
                        break
                    if moves >= longest:
                        raise RuntimeError(too_long)
                numbers[2, n] = key(after)
                numbers[3, n] = score(after)
                flags[0, n] = due
                flags[1, n] = not due and not chosen
                flags[2, n] = won(after)
                observe_at(observer, after, observations[n])

    return expand

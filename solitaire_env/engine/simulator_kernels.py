"""The simulator's kernels. A *row* is a position, and what Python code reads of it."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from solitaire_env.core.cards import ALL_CARDS, NO_CARD
from solitaire_env.core.deals import draw_below
from solitaire_env.core.game import Game
from solitaire_env.engine.moves import legal_in, mover, random_action
from solitaire_env.engine.observers import observe_at
from solitaire_env.kernels import Array, Record, compiled, kernel
from solitaire_env.kernels.bits import count, has, lowest, scratch
from solitaire_env.kernels.records import record_type


@cache
def row_type(game: Game) -> np.dtype[Any]:
    return record_type(
        [
            ("position", game.position),
            ("mask", np.int64),  # empty once the game is over
            ("score", np.int64),
            ("won", np.bool_),
            ("moves", np.uint8),
        ]
    )


class Playing(NamedTuple):
    take_in: Callable[..., None]
    step: Callable[..., None]
    rollout: Callable[..., None]


@kernel
def first_illegal(rows: Array, actions: Array) -> int:
    """The first running game whose action is not legal; else -1."""
    for i in range(len(rows)):
        if rows[i].mask and not (0 <= actions[i] < 64 and has(rows[i].mask, actions[i])):
            return i
    return -1


@kernel
def observe(first: int, last: int, rows: Array, observer: int, out: Array) -> None:
    for i in range(first, last):
        observe_at(observer, rows[i].position, out[i])


@compiled
def _forget(row: Record, action: int) -> None:
    """A simulator keeps no history."""


@cache
def playing(game: Game) -> Playing:
    won = game.rules.won
    score = game.rules.score
    legal = legal_in(game)
    move = mover(game, _forget)

    @kernel
    def take_in(rows: Array, positions: Array) -> None:
        for i in range(len(rows)):
            row = rows[i]
            position = positions[i]
            row.position = position
            row.mask = legal(position)
            row.moves = 0
            row.won = won(position)
            row.score = score(position)

    @kernel
    def step(
        first: int, last: int, rows: Array, actions: Array, skip: bool, reward: int, paid: Array
    ) -> None:
        for i in range(first, last):
            row = rows[i]
            paid[i] = move(row, actions[i], skip, reward) if row.mask else 0.0
            row.won = won(row.position)
            row.score = score(row.position)

    @kernel
    def rollout(
        first: int, last: int, rows: Array, streams: Array, reward: int, paid: Array
    ) -> None:
        for i in range(first, last):
            row = rows[i]
            total = 0.0
            while row.mask:
                action = random_action(row.mask, streams[i])
                total += move(row, action, False, reward)
            paid[i] = total
            row.won = won(row.position)
            row.score = score(row.position)

    return Playing(take_in, step, rollout)


@cache
def resampler(game: Game, purpose: str) -> Callable[..., None]:
    hidden_cards = game.part("hidden.cards", purpose)
    lay = game.part("hidden.lay", purpose)

    @kernel
    def resample(first: int, last: int, rows: Array, streams: Array) -> None:
        order = scratch(52, np.uint8)
        for i in range(first, last):
            # The cards go in by number, so that the result does not depend on where they lay.
            cards = hidden_cards(rows[i].position) & ALL_CARDS
            stream = streams[i]
            for place in range(count(cards)):
                other = np.uint64(draw_below(stream, place + 1))
                order[place] = order[other]
                order[other] = lowest(cards)
                cards &= cards - 1
            lay(rows[i].position, order)

    return resample


@cache
def hidden_lister(game: Game) -> Callable[..., None]:
    hidden_cards = game.part("hidden.cards", "Simulator.hidden_cards")

    @kernel
    def list_hidden(first: int, last: int, rows: Array, sets: Array) -> None:
        for i in range(first, last):
            sets[i] = hidden_cards(rows[i].position)

    return list_hidden


@cache
def arranger(game: Game) -> Callable[..., tuple[int, int]]:
    hidden_cards, lay, order_of = (
        game.part(f"hidden.{name}", "step(shown=...)") for name in ("cards", "lay", "order")
    )
    play = game.rules.play
    legal = legal_in(game)
    longest = game.longest

    @compiled
    def shown_next(position: Record, action: int, skip_forced: bool, among: int) -> int:
        """Play on until one of these cards is shown. Returns those that its action shows."""
        for _ in range(longest):
            play(position, action)
            shown = among & ~hidden_cards(position)
            if shown or not skip_forced or count(legal(position)) != 1:
                return int(shown)
            action = lowest(legal(position))
        return 0

    @kernel
    def arrange(
        rows: Array, actions: Array, skip_forced: bool, shown: Array, spare: Array
    ) -> tuple[int, int]:
        """Returns the first row with a needed card that is not hidden, and that card; else -1."""
        order = scratch(52, np.uint8)
        for i in range(len(rows)):
            position = rows[i].position
            order_of(position, order)
            left = hidden_cards(position)
            for card in shown[i]:
                if card == NO_CARD or not rows[i].mask:
                    break
                spare[0].position = position
                coming = shown_next(spare[0].position, actions[i], skip_forced, left)
                if not coming:
                    break
                if not has(left, card):
                    return i, card
                due = held = 0
                while not has(coming, order[due]):
                    due += 1
                while order[held] != card:
                    held += 1
                order[due], order[held] = order[held], order[due]
                lay(position, order)
                left ^= 1 << card
        return -1, NO_CARD

    return arrange

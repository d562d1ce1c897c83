"""The moves that `features` looks ahead by, on a copy of a position.

A *plain* move takes a card to a pile, and has no effect besides. A *chain* is an action and then,
for as long as one is legal, the plain move with the lowest action, with no card shown.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solitaire_env.kernels import Record, compiled
from solitaire_env.kernels.bits import has
from solitaire_env.piles.compiled import (
    NO_MOVE,
    Engine,
    constants_of,
    fitting,
    routes_of,
    turn_exposed,
)
from solitaire_env.piles.design import Design
from solitaire_env.piles.packed import SLOTS, lowest_or_63, move_unchecked, pile_of, relink

# A move is three bytes: its action, so that the lowest sorts first; whichever of its two piles
# `play` needs to be told; and its card.
NO_PLAIN_MOVE = NO_MOVE << 16


class Chains(NamedTuple):
    """A game's compiled functions for following a chain.

    Attributes:
        moves: `moves(position, among)` returns the actions that the rules allow, as
            `Engine.allowed` does, and the lowest plain one as a move for `play`. If there is none,
            that is NO_PLAIN_MOVE or more.
        play: `play(table, move)` makes the move, and returns the set of the cards that it puts on
            a final pile. It may leave the heights and the levels as they were.
    """

    moves: Callable[[Record, int], tuple[int, int]]
    play: Callable[[Record, int], int]


def chains_of(engine: Engine) -> Chains:
    design = engine.design
    return _on_one_pile(design) if _builds_one_pile(design) else _in_any_game(engine)


def _in_any_game(engine: Engine) -> Chains:
    constants = constants_of(engine.design)
    allowed = engine.allowed
    plain = engine.design.plain_actions

    @compiled
    def moves(position: Record, among: int) -> tuple[int, int]:
        actions = allowed(position, among)
        first = lowest_or_63(actions & plain)
        card = position.card_for[first] & 63
        target = position.target_for[first] & 63
        return actions, first << 16 | target << 8 | card

    @compiled
    def play(table: Record, move: int) -> int:
        target = (move >> 8) & 63
        moved = move_unchecked(table, move & 63, target)
        turn_exposed(table, constants[0])
        return moved * has(constants[0].final, target)

    return Chains(moves, play)


def _builds_one_pile(design: Design) -> bool:
    """Whether top cards go on one pile, as in Black Hole, with `fits` as the only rule."""
    routes = routes_of(design)
    if len(routes) != 1 or routes[0]["by_card"] or design.covering:
        return False
    move = design.card_moves[0]
    return not (move.rules or move.effect or any(pile.runs for pile in design.piles))


def _on_one_pile(design: Design) -> Chains:
    """Chains are long in such games. No rule reads a height, and no card needs a branch."""
    constants = constants_of(design)
    routes = routes_of(design)
    plain = design.plain_actions
    target = int(routes[0]["target"])
    is_final = target in design.final
    move_from = routes[0]["action_from"].astype(np.int64) << 16 | np.arange(SLOTS) << 8

    @compiled
    def moves(position: Record, among: int) -> tuple[int, int]:
        table = position.table
        cards = fitting(table, routes[0])
        actions = 0
        first = NO_PLAIN_MOVE
        while cards:
            for _ in range(4):
                card = lowest_or_63(cards)
                cards &= cards - 1
                move = move_from[pile_of(table, card) & 63] | card
                actions |= 1 << (move >> 16)
                first = min(first, move)
        return actions & plain, first

    @compiled
    def play(table: Record, move: int) -> int:
        card = move & 63
        source = (move >> 8) & 63
        relink(table, card, card, source, target)
        turn_exposed(table, constants[0])
        return is_final << card

    return Chains(moves, play)

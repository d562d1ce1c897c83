"""How the solver searches Triangle Scorpion. docs/reference/solver.md gives the reasons in full."""

import numpy as np

from solitaire_env.core.cards import ALL_CARDS, KINGS
from solitaire_env.core.deals import draw_below
from solitaire_env.games.scorpion.rules import COLUMNS, TABLE, wanting
from solitaire_env.kernels import Record, compiled
from solitaire_env.kernels.bits import count, has, lowest, nth


@compiled
def key(position: Record) -> tuple[int, int, int]:
    """Each card moves once and to one place, so the placed cards fix the position."""
    return position.placed, 0, 0


@compiled
def _still_under_target(position: Record, card: int, gone: int) -> bool:
    above = card + 1
    while above != card and not has(gone | (1 << TABLE), above):
        above = position.under[np.uint8(above)]
    return above == card


@compiled
def hopeless(position: Record, wanted: int) -> bool:
    """Play a relaxed game, in which a card that can move vanishes and piles are never joined.

    Joining piles only ever blocks moves, so a card that cannot leave even here never will.
    """
    if wanted > 52:
        return True
    exposed = together = 0
    for column in range(COLUMNS):
        exposed |= 1 << position.top[column]
        together |= wanting(position.columns[column]) & position.columns[column]
    waiting = ALL_CARDS & ~position.placed
    for king in range(12, 52, 13):
        waiting &= ~((position.under[king] == TABLE) << king)
    gone = 0
    while True:
        ready = wanting(exposed) | (KINGS * has(exposed, TABLE))
        ready &= waiting & ~gone & (exposed | ~position.hidden)
        doubtful = ready & together
        while doubtful:
            card = lowest(doubtful)
            doubtful &= doubtful - 1
            ready ^= _still_under_target(position, card, gone) << card
        if not ready:
            return bool(gone != waiting)
        gone |= ready
        while ready:
            exposed |= 1 << position.under[np.uint8(lowest(ready))]
            ready &= ready - 1


@compiled
def pick(position: Record, untried: int, stream: Record) -> int:
    return nth(untried, draw_below(stream, count(untried)))

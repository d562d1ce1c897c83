"""A Pyramid turn: a chain of plays from the pile, then a stop, where the next card is turned."""

import numpy as np

from solitaire_agents.players.value_net import estimate
from solitaire_env.bits import lowest
from solitaire_env.compiling import Array, Record, compiled
from solitaire_env.games.pyramid.position import DISCARD, POSITION, SLOTS, STOCK
from solitaire_env.games.pyramid.rules import from_top, place, slots_for, won

MOST_STOPS = 256  # a turn with more, which takes several aces in a row, is cut short

STOP = np.dtype(
    [
        ("position", POSITION),
        ("action", np.int64),  # the first on the way here
        ("worth", np.float64),
    ],
    align=True,
)
AIM = np.dtype([("for_score", np.bool_), ("may_discard", np.bool_)])


@compiled
def final_worth(position: Record, aim: Record) -> float:
    """The worth of a game that ends here."""
    if not won(position):
        return 0.0
    return (position.stock_size + 1) / (STOCK - SLOTS + 1) if aim.for_score else 1.0


@compiled
def is_final(position: Record) -> bool:
    return won(position) or bool(position.stock_size == 0)


@compiled
def list_stops(stops: Array, aim: Record) -> int:
    """From `stops[0].position`, list each place where this turn can stop. Returns their number.

    A stop that the player may not take has worth -1; the others have 0.
    """
    stops[0].action = DISCARD
    n, i = 1, 0
    while i < n:
        position = stops[i].position
        slots = slots_for(position, from_top(position, 0))
        must_play = slots and not (aim.may_discard and position.stock_size)
        stops[i].worth = -1.0 if must_play and n < MOST_STOPS else 0.0
        while slots and n < MOST_STOPS:
            slot = lowest(slots)
            slots &= slots - 1
            stops[n].position = position
            stops[n].action = stops[i].action if i else slot
            place(stops[n].position, slot)
            n += 1
        i += 1
    return n


@compiled
def best_stop(stops: Array, n: int, net: Record, aim: Record) -> int:
    """Give the listed stops their worth by the network, and return the index of the best."""
    best = 0
    for i in range(n):
        stop = stops[i]
        if stop.worth >= 0:
            final = is_final(stop.position)
            stop.worth = final_worth(stop.position, aim) if final else estimate(net, stop.position)
        if stop.worth > stops[best].worth:
            best = i
    return best

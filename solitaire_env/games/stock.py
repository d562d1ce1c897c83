"""A face-down stock that is turned once, a card at a time, as in Golf and Pyramid Builder.

A position has the fields `unseen`, the set of the stock's cards; `stock`, whose last places hold
them in the order of turning; and `stock_size`. `cards`, `lay` and `order` are those of `Hidden`.
"""

from solitaire_env.core.cards import NO_CARD
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, count, lowest


@compiled
def _front(position: Record) -> int:
    """The index in `stock` of the next card."""
    return int(len(position.stock) - position.stock_size)


@compiled
def cards(position: Record) -> int:
    return int(position.unseen)


@compiled
def lay(position: Record, order: Array) -> None:
    copy(position.stock, _front(position), order, position.stock_size)


@compiled
def order(position: Record, out: Array) -> None:
    copy(out, 0, position.stock[_front(position) :], position.stock_size)


@compiled
def card_at(position: Record, place: int) -> int:
    """The card that is turned after `place` others, or NO_CARD."""
    if place >= position.stock_size:
        return NO_CARD
    return int(position.stock[_front(position) + place])


@compiled
def take(position: Record) -> int:
    """Take the next card off the stock, and return it."""
    card: int = position.stock[_front(position)]
    position.unseen &= ~(1 << card)
    position.stock_size -= 1
    return card


@compiled
def bring_next(position: Record, card: int) -> None:
    """Swap one of the stock's cards with the next one."""
    front = _front(position)
    place = front
    while position.stock[place] != card:
        place += 1
    position.stock[place] = position.stock[front]
    position.stock[front] = card


@compiled
def fill(position: Record) -> None:
    """Make a stock of the unseen cards, in rising order. It must have room for them."""
    unseen = position.unseen
    position.stock.fill(NO_CARD)
    position.stock_size = count(unseen)
    for place in range(_front(position), len(position.stock)):
        position.stock[place] = lowest(unseen)
        unseen &= unseen - 1

"""The rules of Golf (docs/games/golf.md), with its hidden stock and its afterstates.

The 35 cards of the columns lie in *places*, numbered in the order of dealing. Place `p` is in
column `p % 7` and covers place `p - 7`. Ranks count from 0 for an ace.
"""

import numpy as np

from solitaire_env.core.cards import ACES, ALL_CARDS, NO_CARD
from solitaire_env.games import stock
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, count, has, lowest, mix, scratch

COLUMNS = 7
ROWS = 5
PLACES = COLUMNS * ROWS
STOCK = 16
TURN = 7  # the action

FIRST_COLUMN = sum(1 << (COLUMNS * row) for row in range(ROWS))  # as a set of places
RANK = np.arange(53, dtype=np.uint8) % 13  # unsigned, which spares each index a test for negatives

# A card goes on a *neighbour*: one rank below or above it. Ranks do not wrap.
NO_RANK = 13
BELOW = np.array([NO_RANK, *range(12)], np.uint8)
ABOVE = np.array([*range(1, 13), NO_RANK], np.uint8)
OF_RANK = np.array([*(ACES << rank for rank in range(13)), 0])  # sets of cards
NEIGHBOURS = (OF_RANK[BELOW] | OF_RANK[ABOVE])[RANK]  # of each card

POSITION = np.dtype(
    [
        ("fitting", np.int64, (13,)),  # for each rank, the places that were dealt a neighbour of it
        ("exposed", np.int64),  # the places of the exposed cards
        ("left", np.int64),  # the cards in the columns
        ("unseen", np.int64),  # the cards in the stock
        ("legal", np.int64),
        ("columns", np.uint8, (PLACES + 1,)),  # the card in each place; the last is always empty
        ("waste", np.uint8, (52,)),  # from the bottom
        ("stock", np.uint8, (STOCK,)),  # turned from the front
        ("top", np.uint8),  # of the waste
        ("waste_size", np.uint8),
        ("stock_size", np.uint8),
        ("due", np.bool_),  # a card is about to be turned
    ],
    align=True,
)


@compiled
def won(position: Record) -> bool:
    return bool(position.left == 0)


@compiled
def score(position: Record) -> int:
    return int(PLACES - count(position.left))


@compiled
def legal(position: Record) -> int:
    return int(position.legal)


@compiled
def exposed_in(position: Record, column: int) -> int:
    """The place of a column's exposed card."""
    return int(lowest(position.exposed & (FIRST_COLUMN << column)))


@compiled
def without(exposed: int, place: int) -> int:
    """The exposed places, once the card in one of them has gone."""
    return (exposed ^ (1 << place)) | ((1 << place) >> COLUMNS)


@compiled
def columns_of(places: int) -> int:
    """The columns of places that are all in different ones. The product adds up the rows."""
    return ((places * FIRST_COLUMN) >> (PLACES - COLUMNS)) & ((1 << COLUMNS) - 1)


@compiled
def offer(position: Record) -> None:
    """Work out the legal actions."""
    position.legal = columns_of(position.exposed & position.fitting[RANK[position.top]])
    if position.stock_size and not won(position):
        position.legal |= 1 << TURN


@compiled
def put_on_waste(position: Record, card: int) -> None:
    position.top = card
    position.waste[position.waste_size] = card
    position.waste_size += 1
    position.unseen &= ~(1 << card)
    position.left &= ~(1 << card)


@compiled
def play(position: Record, action: int) -> float:
    if action == TURN:
        put_on_waste(position, stock.take(position))
    else:
        place = exposed_in(position, action)
        put_on_waste(position, position.columns[place])
        position.columns[place] = NO_CARD
        position.exposed = without(position.exposed, place)
    offer(position)
    return 0.0 if action == TURN else 1 / PLACES


@compiled
def lay_columns(position: Record, cards: Array) -> None:
    """Start a position from the card in each place, or NO_CARD, with an empty waste."""
    copy(position.columns, 0, cards, PLACES)
    position.columns[PLACES] = NO_CARD
    places = scratch(14, np.int64)  # of each rank, and of NO_RANK
    places.fill(0)
    filled = 0
    left = 0
    for place in range(PLACES):
        card = position.columns[place]
        if card != NO_CARD:
            filled |= 1 << place
            left |= 1 << card
            places[RANK[card]] |= 1 << place
    for rank in range(13):
        position.fitting[rank] = places[BELOW[rank]] | places[ABOVE[rank]]
    position.exposed = filled & ~(filled >> COLUMNS)
    position.left = left
    position.unseen = ALL_CARDS ^ left
    position.waste.fill(NO_CARD)
    position.waste_size = 0
    position.due = False


@compiled
def start(position: Record, deck: Array, variant: int) -> None:
    lay_columns(position, deck)
    put_on_waste(position, deck[PLACES])
    copy(position.stock, 0, deck[PLACES + 1 :], STOCK)
    position.stock_size = STOCK
    offer(position)


# With `recall`, these are the game's `Hidden`.
cards = stock.cards
lay = stock.lay
order = stock.order


@compiled
def recall(position: Record, seen: Array, variant: int) -> bool:
    """`seen` starts with the columns' places, and goes on with the waste."""
    lay_columns(position, seen)
    filled = 0
    for place in range(PLACES):
        if seen[place] != NO_CARD:
            filled |= 1 << place
    if count(filled) != count(position.left) or (filled >> COLUMNS) & ~filled:
        return False
    for card in seen[PLACES : PLACES + 52]:
        if card != NO_CARD:
            if not has(position.unseen, card):
                return False
            put_on_waste(position, card)
    if count(position.unseen) > STOCK:
        return False
    stock.fill(position)
    offer(position)
    return True


@compiled
def begin(position: Record, action: int) -> bool:
    if action == TURN:
        position.legal = 0
        position.due = True
    else:
        play(position, action)
    return bool(position.due)


@compiled
def reveal(position: Record, card: int) -> bool:
    stock.bring_next(position, card)
    position.due = False
    play(position, TURN)
    return False


@compiled
def key(position: Record) -> int:
    """Of the waste only the top's rank matters, and not even that when it is to be covered."""
    total = mix(position.unseen, (13 if position.due else RANK[position.top]) << 52)
    for word in position.columns.view(np.uint32):
        total = mix(total, word)
    return total

"""The facts that Klondike's value networks read. None names a suit.

A card's *status* says where it is. No fact tells which of two twins a card lies on, since that
changes nothing. `facts-v2` adds which cards are stuck, and on what they wait. A card's *prospect*
says when it can move in the easier game of encodings.py: now, early, late or never.
"""

import numpy as np

from solitaire_env.core.cards import ALL_CARDS, CLUBS, KINGS
from solitaire_env.core.encoding import Block, Field, facts_encoding, note_fact
from solitaire_env.games.klondike.encodings import relax
from solitaire_env.games.klondike.rules import (
    COLUMNS,
    DEALT_FACE_DOWN,
    RANK,
    STOCK,
    SUIT,
    children,
    empty_columns,
    free,
    in_stock,
    is_due,
    next_up,
    parents,
    to_columns,
    to_foundations,
)
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import count, has, lowest, scratch

# Face up, the status adds 1 if first, 1 more if covering, and 3 if free. Out of reach, it adds
# the card's place in its three.
_HIDDEN = 0
_FOUNDED = 1
_FACE_UP = 2
_IN_REACH = 8
_STATUSES = 11
_AS_PARENT = np.array([0, 1, 2, 2, 2, 3, 3, 3, 4, 5, 5], np.uint8)
_PARENTS = 6
_BAND = np.array([0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4], np.uint8)

# Each field is a range of facts, of which one holds wherever the field applies.
_FACTS = Block(
    hidden=Field("face-down cards, and whether one is due", 22 * 2),
    stock=Field("cards in the stock, by a third of the face-down ones", (STOCK + 1) * 8),
    moves=Field("covering cards that can move, other cards that can, and a card due", 4 * 8 * 2),
    kings=Field("empty columns, covering kings and face-down kings", 5 * 5 * 5),
    chance=Field("face-down cards that could move, and whether one is due", 12 * 2),
    twins=Field("a rank of one colour, and the statuses of its two cards", 13 * _STATUSES**2),
    card=Field(
        "a card's band of ranks, its status, its parents', and how far its foundation is from it",
        5 * _STATUSES * _PARENTS**2 * 4,
    ),
    column=Field("a column's face-down cards, its first rank, and whether that can move", 7 * 26),
    turning=Field("a stock card that fits: its status, and the cards that are after it", 3 * STOCK),
)
_AT = _FACTS.at


@compiled
def _note_table(position: Record, movable: int, taken: int, out: Array) -> int:
    hidden = position.hidden
    covering = position.covering
    due = is_due(position)
    moves = min(count(movable & covering), 3) * 8 + min(count(movable & ~covering), 7)
    kings = (min(empty_columns(position), 4) * 5 + count(covering & KINGS)) * 5
    n = 0
    n = note_fact(out, n, _AT.hidden + count(hidden) * 2 + due)
    n = note_fact(out, n, _AT.stock + position.stock_size * 8 + (count(hidden) + 2) // 3)
    n = note_fact(out, n, _AT.moves + moves * 2 + due)
    n = note_fact(out, n, _AT.kings + kings + count(hidden & KINGS))
    n = note_fact(out, n, _AT.chance + min(count(taken & hidden), 11) * 2 + due)
    if due:  # a column with nothing face up has the place of a first card with nothing face down
        n = note_fact(out, n, _AT.column + position.face_down[position.source])
    while covering:
        card = lowest(covering)
        covering &= covering - 1
        kind = position.face_down[position.where[card]] * 13 + RANK[card]
        n = note_fact(out, n, _AT.column + kind * 2 + has(movable, card))
    return n


@compiled
def list_facts(position: Record, out: Array) -> int:
    taken = children(position.exposed) | next_up(position.founded)
    if empty_columns(position):
        taken |= KINGS
    n = _note_table(position, to_columns(position) | to_foundations(position), taken, out)

    status = scratch(52, np.uint8)
    left = position.face_up
    loose = free(position)
    for card in range(52):
        status[card] = _FOUNDED if has(position.founded, card) else _HIDDEN
    while left:
        card = lowest(left)
        left &= left - 1
        first = has(position.first, card) + has(position.covering, card)
        status[card] = _FACE_UP + first + 3 * has(loose, card)
    for place in range(position.stock_size):
        card = position.stock[place]
        away = 0 if has(position.reach, card) else 1 + place % 3
        status[card] = _IN_REACH + away
        if has(taken, card):
            n = note_fact(out, n, _AT.turning + away * STOCK + position.stock_size - 1 - place)

    heights = scratch(4, np.int64)
    under = scratch(52, np.uint8)
    for suit in range(4):
        heights[suit] = count(position.founded & (CLUBS << (13 * suit)))
    under[12] = under[25] = under[38] = under[51] = min(empty_columns(position), 2)
    for suit in range(2):  # clubs with spades, and diamonds with hearts
        for rank in range(13):
            one = status[13 * suit + rank]
            other = status[13 * (3 - suit) + rank]
            low = min(one, other)
            high = max(one, other)
            n = note_fact(out, n, _AT.twins + (rank * _STATUSES + low) * _STATUSES + high)
            if rank:
                pair = _AS_PARENT[low] * _PARENTS + _AS_PARENT[high]
                under[13 * (1 - suit) + rank - 1] = under[13 * (2 + suit) + rank - 1] = pair
    left = ALL_CARDS & ~position.founded
    while left:
        card = lowest(left)
        left &= left - 1
        kind = (_BAND[RANK[card]] * _STATUSES + status[card]) * _PARENTS**2 + under[card]
        n = note_fact(out, n, _AT.card + kind * 4 + min(RANK[card] - heights[SUIT[card]], 3))
    return n


FACTS = facts_encoding(list_facts, _FACTS.size, 5 + COLUMNS + 20 + 26 + 52)


_PROSPECTS = 4
# [card]: the lower cards of its suit, which must go up before it.
_LOWER = np.array([((1 << (card % 13)) - 1) << (card - card % 13) for card in range(52)])

_FACTS_V2 = Block(
    first=Field("those of `facts`", FACTS.facts),
    turns=Field("covering cards, those that can ever move, and a card due", COLUMNS**2 * 2),
    stuck=Field("stock cards that never move, by a third of the face-down cards", 25 * 8),
    unreached=Field("stock cards that never come into reach, likewise", 25 * 8),
    ups=Field("cards that can go up in the end, likewise", 20 * 8),
    wanted=Field("face-down cards, and those that would have a place", 22 * 22),
    column=Field(
        "a covering card: the cards under it, its prospect, its face-down parents and lower cards"
        " of its suit, and its parents out of reach",
        COLUMNS * _PROSPECTS * 3 * 4 * 3,
    ),
    stock=Field(
        "a stock card: its rank, its prospect, its face-down parents, whether it comes into reach,"
        " and whether a covering card could go on it",
        13 * _PROSPECTS * 3 * 2 * 2,
    ),
    under=Field(
        "a stock card out of reach: its place in its three, the next card's prospect, whether that"
        " needs it, the cards before it that can move, and whether it would have a place",
        3 * _PROSPECTS * 3 * 4 * 2,
    ),
    hidden=Field(
        "a face-down card: its rank, whether it would have a place, and the stuck cards that could"
        " go on it, covering and in the stock",
        13 * 2 * 3 * 3,
    ),
)
_V2 = _FACTS_V2.at


@compiled
def _prospect(card: int, now: int, early: int, moved: int) -> int:
    return 3 - has(now, card) - has(early, card) - has(moved, card)


@compiled
def _list_v2(position: Record, out: Array) -> int:
    n = list_facts(position, out)
    now = to_columns(position) | to_foundations(position)
    early, moved, founded, reach, wanted = relax(position)
    hidden = position.hidden
    covering = position.covering
    stock = in_stock(position)

    stage = (count(hidden) + 2) // 3
    turns = count(covering) * COLUMNS + count(covering & moved)
    n = note_fact(out, n, _V2.turns + turns * 2 + is_due(position))
    n = note_fact(out, n, _V2.stuck + count(stock & ~moved) * 8 + stage)
    n = note_fact(out, n, _V2.unreached + count(stock & ~reach) * 8 + stage)
    n = note_fact(out, n, _V2.ups + min(count(founded), 19) * 8 + stage)
    n = note_fact(out, n, _V2.wanted + count(hidden) * 22 + count(hidden & wanted))

    left = covering
    while left:
        card = lowest(left)
        left &= left - 1
        takers = parents(1 << card)
        kind = position.face_down[position.where[card]] * _PROSPECTS
        kind = (kind + _prospect(card, now, early, moved)) * 3 + count(takers & hidden)
        kind = kind * 4 + min(count(_LOWER[card] & hidden), 3)
        n = note_fact(out, n, _V2.column + kind * 3 + count(takers & stock & ~reach))

    awaited = parents(covering)
    movable_before = 0
    for place in range(position.stock_size):
        card = position.stock[place]
        kind = RANK[card] * _PROSPECTS + _prospect(card, now, early, moved)
        kind = (kind * 3 + count(parents(1 << card) & hidden)) * 2 + has(reach, card)
        n = note_fact(out, n, _V2.stock + kind * 2 + has(awaited, card))
        if not has(position.reach, card):  # so it is not the last
            above = position.stock[place + 1]
            needs_it = has(_LOWER[above], card) + 2 * has(parents(1 << above), card)
            kind = (place % 3 * _PROSPECTS + _prospect(above, now, early, moved)) * 3 + needs_it
            kind = kind * 4 + min(movable_before, 3)
            n = note_fact(out, n, _V2.under + kind * 2 + has(wanted, card))
        movable_before += has(moved, card)

    left = hidden
    while left:
        card = lowest(left)
        left &= left - 1
        waiting = children(1 << card) & ~moved
        kind = (RANK[card] * 2 + has(wanted, card)) * 3 + count(waiting & covering)
        n = note_fact(out, n, _V2.hidden + kind * 3 + count(waiting & stock))
    return n


_MOST = FACTS.size + 5 + COLUMNS + 2 * STOCK + DEALT_FACE_DOWN
FACTS_V2 = facts_encoding(_list_v2, _FACTS_V2.size, _MOST)

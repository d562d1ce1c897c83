"""The rules of Triangle Scorpion (docs/games/scorpion.md), with its afterstates.

A column is a chain from its top card through `under` down to the table, and also a set of cards.
A card's *target* is the next higher card of its suit, which is the card number plus one.
"""

from typing import Any

import numpy as np

from solitaire_env.core.cards import ALL_CARDS, KINGS, NO_CARD
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import count, find_byte, has, lowest, mix, scratch

COLUMNS = 8
CONCEDE = 52  # the action

# What can be under a card, besides another card.
TABLE = 52
FACE_DOWN = 53
UNKNOWN = 54  # the card is itself face down

# The column of each card of the deck: three full rows, then rows that start ever further right.
DEALT_TO = np.array([c for first in (0, 0, 0, 1, 2, 3, 4, 5, 6, 7) for c in range(first, COLUMNS)])
DEALT_FACE_DOWN = 2 * COLUMNS

POSITION = np.dtype(
    [
        ("columns", np.int64, (COLUMNS,)),  # the set of cards in each
        ("hidden", np.int64),  # the face-down cards
        ("placed", np.int64),  # the cards in their final place
        ("legal", np.int64),
        ("top", np.uint8, (COLUMNS,)),  # TABLE in an empty column
        ("under", np.uint8, (52,)),
        ("seen_under", np.uint8, (52,)),  # `under` as far as the player knows it
    ],
    align=True,
)


@compiled
def wanting(targets: int) -> int:
    """The cards that go on any of these. Nothing goes on an ace."""
    return (targets >> 1) & ~KINGS


@compiled
def column_of(position: Record, card: int) -> int:
    found = 0
    for column in range(COLUMNS):
        found += column * has(position.columns[column], card)
    return found


@compiled
def destination(position: Record, card: int) -> int:
    """The column that a movable card goes to: its target's, or for a king the leftmost empty."""
    target = TABLE if has(KINGS, card) else card + 1
    return find_byte(position.top.view(np.int64)[0], target)


@compiled
def carried_by(position: Record, card: int, column: int) -> int:
    """A card and all that lie on it."""
    cards = 1 << card
    next_card = position.top[column]
    while next_card != card:
        cards |= 1 << next_card
        next_card = position.under[next_card]
    return cards


@compiled
def movable(position: Record) -> int:
    cards = tops = 0
    for column in range(COLUMNS):
        top = 1 << position.top[column]
        cards |= wanting(top) & ~position.columns[column]
        tops |= top
    cards |= KINGS * has(tops, TABLE)
    return int(cards & ~position.hidden & ~position.placed)


@compiled
def won(position: Record) -> bool:
    return bool(position.placed == ALL_CARDS)


@compiled
def score(position: Record) -> int:
    return int(count(position.placed))


@compiled
def legal(position: Record) -> int:
    return int(position.legal)


@compiled
def note(position: Record, card: int) -> None:
    """Record what a face-up card lies on, and whether that is its final place."""
    under = position.under[card]
    seen = FACE_DOWN if has(position.hidden, under) else under
    position.seen_under[card] = seen
    position.placed |= (seen == (TABLE if has(KINGS, card) else card + 1)) << card


@compiled
def move(position: Record, card: int) -> int:
    """Move a card with all that lie on it. Returns what it lay on."""
    source = column_of(position, card)
    to = destination(position, card)
    carried = carried_by(position, card, source)
    exposed = position.under[card]
    position.columns[source] ^= carried
    position.columns[to] |= carried
    position.under[card] = position.top[to]
    position.top[to] = position.top[source]
    position.top[source] = exposed
    note(position, card)
    return int(exposed)


@compiled
def turn(position: Record, card: int) -> None:
    position.hidden ^= 1 << card
    note(position, card)


@compiled
def play(position: Record, card: int) -> float:
    if card == CONCEDE:
        position.legal = 0
        return 0.0
    exposed = move(position, card)
    if has(position.hidden, exposed):
        turn(position, exposed)
    position.legal = movable(position)
    return 1 / 52


@compiled
def start(position: Record, deck: Array, variant: int) -> None:
    position.columns.fill(0)
    position.top.fill(TABLE)
    position.seen_under.fill(UNKNOWN)
    position.hidden = position.placed = 0
    for i in range(52):
        card: Any = np.uint8(deck[i])  # unsigned, which spares each index a test for negatives
        column = DEALT_TO[i]
        position.under[card] = position.top[column]
        position.top[column] = card
        position.columns[column] |= 1 << card
        if i < DEALT_FACE_DOWN:
            position.hidden |= 1 << card
        else:
            note(position, card)
    position.legal = movable(position) or 1 << CONCEDE


_TOP = 52  # where these fields of `cards` start
_FACE_DOWN = 52 + COLUMNS


@compiled
def cards(position: Record) -> int:
    return int(position.hidden)


@compiled
def card_at(position: Record, place: int) -> int:
    """The face-down card that was dealt after `place` others, if it is still face down."""
    face_down = position.columns[place % COLUMNS] & position.hidden
    while face_down:
        card = lowest(face_down)
        face_down &= face_down - 1
        if (position.under[card] == TABLE) == (place < COLUMNS):
            return int(card)
    return NO_CARD


@compiled
def lay(position: Record, order: Array) -> None:
    laid = 0
    for column in range(COLUMNS):
        face_down = position.columns[column] & position.hidden
        if not face_down:
            continue
        position.columns[column] ^= face_down
        under = TABLE
        for _ in range(count(face_down)):
            card = order[laid]
            laid += 1
            position.under[card] = under
            under = card
            position.columns[column] |= 1 << card
        first = position.top[column]
        if has(position.hidden, first):  # it is due to be turned
            position.top[column] = under
            continue
        while position.seen_under[first] != FACE_DOWN:
            first = position.seen_under[first]
        position.under[first] = under


@compiled
def order(position: Record, out: Array) -> None:
    listed = 0
    for column in range(COLUMNS):
        for row in range(count(position.columns[column] & position.hidden)):
            out[listed] = card_at(position, row * COLUMNS + column)
            listed += 1


@compiled
def recall(position: Record, seen: Array, variant: int) -> bool:
    """`seen` holds what each card lies on, then the columns' tops and their face-down cards."""
    hidden = laid = 0
    for card in range(52):
        hidden |= (seen[card] == UNKNOWN) << card
    position.hidden = hidden
    position.placed = 0
    position.seen_under.fill(UNKNOWN)
    as_dealt = count(hidden) == DEALT_FACE_DOWN
    for column in range(COLUMNS):
        before = laid
        card = position.top[column] = seen[_TOP + column]
        face_down = seen[_FACE_DOWN + column]
        if has(hidden, card):
            return False
        while card != TABLE:
            if has(laid, card):
                return False
            laid |= 1 << card
            under = seen[card]
            if under >= FACE_DOWN:
                under = TABLE
                if face_down:
                    if not hidden & ~laid:
                        return False
                    under = lowest(hidden & ~laid)
                    face_down = face_down - 1
            elif has(hidden, under):
                return False
            position.under[card] = under
            card = under
        position.columns[column] = laid ^ before
        as_dealt &= count(laid ^ before) == column + 3
    if laid != ALL_CARDS:
        return False
    for card in range(52):
        if not has(hidden, card):
            note(position, card)
    position.legal = movable(position) or as_dealt << CONCEDE
    return True


@compiled
def begin(position: Record, card: int) -> bool:
    position.legal = 0
    if card == CONCEDE:
        return False
    if has(position.hidden, move(position, card)):
        return True
    position.legal = movable(position)
    return False


@compiled
def reveal(position: Record, card: int) -> bool:
    due = laid = 0  # `due` is the place of that card in the order of `lay`
    for column in range(COLUMNS):
        laid += count(position.columns[column] & position.hidden)
        if has(position.hidden, position.top[column]):
            due = laid - 1
    order = scratch(DEALT_FACE_DOWN, np.uint8)
    others = position.hidden ^ (1 << card)
    for place in range(laid):
        order[place] = card if place == due else lowest(others)
        others &= ~(1 << order[place])
    lay(position, order)
    turn(position, card)
    position.legal = movable(position)
    return False


@compiled
def key(position: Record) -> int:
    total = mix(position.legal, 0)
    for word in position.seen_under.view(np.uint32):
        total = mix(total, word)
    for column in range(COLUMNS):
        top = TABLE if has(position.hidden, position.top[column]) else position.top[column]
        total = mix(total, top + 64 * count(position.columns[column] & position.hidden))
    return total

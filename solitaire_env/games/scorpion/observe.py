"""All that the player knows of a Scorpion position, as card numbers or as bits."""

import numpy as np

from solitaire_env.bits import copy, count, has
from solitaire_env.cards import ALL_CARDS
from solitaire_env.compiling import Array, Record, compiled
from solitaire_env.encoding import CARD_BITS, CARD_WIDTH, Block, Encoding, Field
from solitaire_env.games.scorpion.position import COLUMNS, FACE_DOWN, TABLE, UNKNOWN
from solitaire_env.games.scorpion.rules import movable, note

_WIDTH = CARD_WIDTH + 3
_BITS = np.vstack(
    [np.pad(CARD_BITS[:TABLE], [(0, 0), (0, 3)]), np.eye(_WIDTH, dtype=np.uint8)[-3:]]
)

_CARDS = Block(
    under=Field(
        "for each card, the card that it lies on; 52 the table, 53 a face-down card,"
        " 54 it is face down itself",
        52,
        UNKNOWN,
    ),
    top=Field("each column's exposed card; 52 if it is empty", COLUMNS, TABLE),
    face_down=Field("each column's number of face-down cards", COLUMNS, 2),
)
_ONEHOT = Block(
    under=Field(
        "for each card, 17 bits for the card that it lies on, then one each for: on the table,"
        " on a face-down card, face down itself",
        52 * _WIDTH,
    ),
    top=Field("each column's exposed card, 17 bits each", COLUMNS * CARD_WIDTH),
    face_down=Field("for each column, 3 bits for 0, 1 or 2 face-down cards", COLUMNS * 3),
)
_NUMBER, _BIT = _CARDS.at, _ONEHOT.at


@compiled
def observe_cards(position: Record, out: Array) -> None:
    copy(out, _NUMBER.under, position.seen_under, 52)
    copy(out, _NUMBER.top, position.top, COLUMNS)
    for column in range(COLUMNS):
        out[_NUMBER.face_down + column] = count(position.columns[column] & position.hidden)


@compiled
def observe_onehot(position: Record, out: Array) -> None:
    for card in range(52):
        copy(out, _BIT.under + card * _WIDTH, _BITS[position.seen_under[card]], _WIDTH)
    for column in range(COLUMNS):
        copy(out, _BIT.top + column * CARD_WIDTH, CARD_BITS[position.top[column]], CARD_WIDTH)
        out[_BIT.face_down + column * 3 + count(position.columns[column] & position.hidden)] = 1


@compiled
def recall(position: Record, seen: Array, face_down: Array) -> bool:
    """Rebuild a position from its `cards` observation and a guess at the face-down cards.

    `face_down` is an order of all 52 cards, in which the hidden ones are laid. False if the
    observation shows no possible position.
    """
    hidden = laid = guesses = 0
    for card in range(52):
        hidden |= (seen[_NUMBER.under + card] == UNKNOWN) << card
    position.hidden, position.placed = hidden, 0
    position.seen_under.fill(UNKNOWN)
    for column in range(COLUMNS):
        before = laid
        card = position.top[column] = seen[_NUMBER.top + column]
        to_guess = seen[_NUMBER.face_down + column]
        while card != TABLE:
            if card > TABLE or has(laid, card):
                return False
            laid |= 1 << card
            under = seen[_NUMBER.under + card]
            if under >= FACE_DOWN:
                under = TABLE
                if to_guess:
                    if not hidden & ~laid:
                        return False
                    while not has(hidden & ~laid, face_down[guesses]):
                        guesses += 1
                    under, to_guess = face_down[guesses], to_guess - 1
            position.under[card] = under
            card = under
        position.columns[column] = laid ^ before
    if laid != ALL_CARDS:
        return False
    for card in range(52):
        if not has(hidden, card):
            note(position, card)
    position.legal = movable(position)
    return True


CARDS = Encoding(observe_cards, np.uint8, _CARDS)
ONEHOT = Encoding(observe_onehot, np.uint8, _ONEHOT)

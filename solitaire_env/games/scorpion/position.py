"""The record that holds a Triangle Scorpion position.

A column is a chain from its top card through `under` down to the table, and also a set of cards.
A card's *target* is the next higher card of its suit, which is the card number plus one.
"""

import numpy as np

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

"""How two cards compare in suit, colour and rank, as `[52, 52]` tables."""

import numpy as np

from solitaire_env.authoring import Array
from solitaire_env.core.cards import is_red

_CARDS = np.arange(52)
_RED = np.array([is_red(card) for card in range(52)])

SAME_SUIT = np.equal.outer(_CARDS // 13, _CARDS // 13)
SAME_COLOUR = np.equal.outer(_RED, _RED)
RANK_GAP = _CARDS % 13 - _CARDS[:, None] % 13  # the second card's rank less the first's


def ranks_up(gap: int) -> Array:
    """Whether the second card is so many ranks above the first, with aces above kings."""
    return np.equal(RANK_GAP % 13, gap % 13)


def as_sets(*relations: Array) -> Array:
    """`[52, R]`: for each card and each of `R` tables, the related cards as a set of bits."""
    sets: Array = np.stack(relations, axis=1) @ (1 << _CARDS)
    return sets

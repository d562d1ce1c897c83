"""A kit for games whose cards lie in piles. From a short file it derives all that a game has."""

from solitaire_env.core.cards import NO_CARD
from solitaire_env.piles.builder import PileGame
from solitaire_env.piles.design import FACE_DOWN, NO_PILE, STOCK
from solitaire_env.piles.plain import (
    ACE,
    JACK,
    KING,
    QUEEN,
    Table,
    above,
    cards_in,
    chosen,
    draw,
    face_down,
    height,
    is_red,
    move,
    pile_of,
    rank,
    redeals,
    suit,
    top,
    turn_over,
    under,
)
from solitaire_env.piles.plain_game import PlainGame

__all__ = [
    "ACE",
    "FACE_DOWN",
    "JACK",
    "KING",
    "NO_CARD",
    "NO_PILE",
    "QUEEN",
    "STOCK",
    "PileGame",
    "PlainGame",
    "Table",
    "above",
    "cards_in",
    "chosen",
    "draw",
    "face_down",
    "height",
    "is_red",
    "move",
    "pile_of",
    "rank",
    "redeals",
    "suit",
    "top",
    "turn_over",
    "under",
]

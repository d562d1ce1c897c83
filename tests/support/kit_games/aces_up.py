"""Aces Up, which deals from the stock to every column and discards by comparing piles."""

from solitaire_env import piles
from solitaire_env.piles import ACE, NO_CARD, PileGame, height, pile_of, rank, suit

RULES = """
Discard every card but the aces, which are high.
The top card of a column is discarded if another column shows a higher card of its suit.
A top card that lies on others may move to an empty column. The stock deals a card to each column.
"""

game = PileGame("aces-up", "Aces Up", RULES)
COLUMNS = list(game.piles("column", 4, cards=1))
DISCARD = game.pile("discard", discard=True)


def strength(card):
    return 14 if rank(card) == ACE else rank(card)


def is_beaten(table, card, discard):
    """A card is discarded only if a column shows a higher one of its suit."""
    for column in COLUMNS:
        other = piles.top(table, column)
        if suit(other) == suit(card) and strength(other) > strength(card):
            return True
    return False


def is_not_needed(table, card, discard):
    """A beaten card may be worth keeping, to beat a lower one once its own better is covered."""
    for lower in range(card - rank(card) + 2, card):
        if pile_of(table, lower) != discard:
            return height(table, piles.STOCK) == 0
    return True


def is_empty(card, top):
    """A card moves only to an empty column."""
    return top == NO_CARD


def is_not_alone(table, card, column):
    """It is the only card of its column."""
    return height(table, pile_of(table, card)) > 1


game.move(COLUMNS, DISCARD, rules=is_beaten, safe=is_not_needed)
game.move(COLUMNS, COLUMNS, fits=is_empty, rules=is_not_alone)
game.turn(COLUMNS)
GAME = game.build(score=lambda table: height(table, DISCARD), wins_at=48, hints_proved=True)

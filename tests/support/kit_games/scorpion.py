"""Triangle Scorpion, which moves runs of any cards and names each action by its card."""

from solitaire_env.piles import KING, NO_CARD, NO_PILE, PileGame, pile_of, rank, suit, under

RULES = """
Build four columns, each from king down to ace in one suit.
A face-up card moves, with all that lie on it, onto the next higher card of its suit.
Only a king moves to an empty column.
"""

game = PileGame("kit-scorpion", "Scorpion on the Kit", RULES)
COLUMNS = game.piles("column", 8, cards=range(3, 11), face_down=2, runs=True)


def follows(card, other):
    """A card goes on the next higher of its suit, or a king to an empty column."""
    if other == NO_CARD:
        return rank(card) == KING
    return suit(card) == suit(other) and rank(card) + 1 == rank(other)


def is_placed(table, card):
    return pile_of(table, card) != NO_PILE and follows(card, under(table, card))


def is_not_placed(table, card, column):
    """It is in its final place already."""
    return not is_placed(table, card)


def placed(table):
    total = 0
    for card in range(52):
        total += is_placed(table, card)
    return total


game.move(COLUMNS, COLUMNS, each="card", fits=follows, rules=is_not_placed)
GAME = game.build(score=placed, wins_at=52, longest=52)

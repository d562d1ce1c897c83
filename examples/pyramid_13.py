"""A game of your own, with a move in two actions: the classic Pyramid, whose pairs add up to 13.

    solitaire-rl --load examples/pyramid_13.py play pyramid-13
    solitaire-rl --load examples/pyramid_13.py train pyramid-13 --algo value

An action for each pair of places would be hundreds, and a game may have 63. So one action lifts a
card into the hand, and a second brings its partner. Run as a script, it checks the game.
"""

from solitaire_env import register
from solitaire_env.authoring import check_game
from solitaire_env.piles import (
    KING,
    NO_CARD,
    PileGame,
    cards_in,
    height,
    move,
    pile_of,
    rank,
    top,
    under,
)

RULES = """
Clear the 28 cards of the pyramid, in pairs whose ranks add up to 13. A king goes alone.
A card of the pyramid is free when both cards below it are gone, and so is the top of the waste.
Lift a free card into the hand, and then its partner, which may be one that it has just freed.
You may turn the next card of the stock onto the waste between pairs. There is one pass.
The score is the number of cards cleared from the pyramid; 28 wins.
"""

# For each place above the last row, the left one of the two places that cover it.
LEFT = [1, 3, 4, 6, 7, 8, *range(10, 14), *range(15, 20), *range(21, 27)]
COVERED_BY = [(left, left + 1) for left in LEFT] + [()] * 7

game = PileGame("pyramid-13", "Pyramid 13", RULES)
PLACES = game.piles("place", 28, cards=1, covered_by=COVERED_BY)
WASTE = game.pile("waste")
HAND = game.pile("hand")
HEAP = game.pile("heap", discard=True)


def adds_up(card, held):
    """The two cards of a pair add up to 13."""
    return held == NO_CARD or rank(card) + rank(held) == 13


def is_free_without(table, place, card):
    if place >= len(LEFT):
        return True
    left = PLACES[LEFT[place]]
    return top(table, left) in (card, NO_CARD) and top(table, left + 1) in (card, NO_CARD)


def has_a_partner(table, card, hand):
    """A card is lifted only if its partner is then free."""
    wanted = 13 - rank(card)
    on_waste = under(table, card) if pile_of(table, card) == WASTE else top(table, WASTE)
    if height(table, HAND) or rank(card) == KING or rank(on_waste) == wanted:
        return True
    for place in range(28):
        if rank(top(table, PLACES[place])) == wanted and is_free_without(table, place, card):
            return True
    return False


def lift(table, card, hand):
    held = top(table, HAND)
    if held != NO_CARD:
        move(table, held, HEAP)
    move(table, card, HEAP if rank(card) + rank(held) == 13 else HAND)


def is_king(table, card, hand):
    """A hint for the solver: a king is no card's partner, so taking it only frees others."""
    return rank(card) == KING


def hand_is_empty(table):
    """The card in the hand needs its partner first."""
    return height(table, HAND) == 0


def cleared(table):
    return 28 - cards_in(table, PLACES)


game.move((*PLACES, WASTE), HAND, fits=adds_up, rules=has_a_partner, effect=lift, safe=is_king)
game.turn(WASTE, rules=hand_is_empty)
GAME = game.build(score=cleared, wins_at=28, longest=52 + 24, hints_proved=True)
register("pyramid-13", "examples/Pyramid13-v0", __name__)

if __name__ == "__main__":
    check_game("pyramid-13", games=20)
    print("Pyramid 13 passes every check.")

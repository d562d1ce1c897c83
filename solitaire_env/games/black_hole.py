"""Black Hole."""

from solitaire_env.core.cards import card_number
from solitaire_env.piles import PileGame, Table, height, pile_of, rank, top
from solitaire_env.text.solvitaire import SolvitaireFormat

RULES = """
Play all 51 cards of the 17 piles onto the hole, which starts with the ace of spades.
The top card of a pile may go on the hole if it is one rank above or below the hole's top card.
Suits do not matter, and an ace and a king are neighbours.
Nothing is hidden, and the game ends when no card fits.
The score is the number of cards played; 51 wins.
"""

game = PileGame("black-hole", "Black Hole", RULES)
PILES = game.piles("pile", 17, cards=3)
HOLE = game.pile("hole", starts="AS", discard=True)


def neighbours(card: int, other: int) -> bool:
    """A card must be one rank above or below the top of the hole."""
    return (rank(card) - rank(other)) % 13 in (1, 12)


def played(table: Table) -> int:
    return height(table, HOLE) - 1


def can_wait(table: Table, card: int, hole: int) -> bool:
    """The last card of a pile uncovers nothing, so another top card of its rank may go first.

    A win that plays this one first still wins if the two change turns.
    """
    if height(table, pile_of(table, card)) > 1:
        return False
    for other in range(card % 13, 52, 13):
        pile = pile_of(table, other)
        if pile != hole and top(table, pile) == other and (height(table, pile) > 1 or other < card):
            return True
    return False


def is_one_walk(ends: int) -> bool:
    """Whether one walk round the ring of ranks has steps with so many ends at each rank.

    `ends` has four bits for each rank. The ring is odd, so they fix the steps between any two.
    """
    steps = 0
    for index in range(13):
        steps = ((ends >> 4 * index) & 15) - steps
    steps //= 2  # between kings and aces
    stretches = 0
    for index in range(13):
        onward = ((ends >> 4 * index) & 15) - steps
        if onward < 0:
            return False
        stretches += steps > 0 and onward == 0
        steps = onward
    return stretches <= 1


def cannot_chain(table: Table) -> bool:
    """The cards that are left would not all go on the hole, even if none were covered."""
    ends = 1 << 4 * (top(table, HOLE) % 13)
    for card in range(52):
        ends += 2 * (pile_of(table, card) != HOLE) << 4 * (card % 13)
    for last in range(13):
        if (ends >> 4 * last) & 15 >= 2 and is_one_walk(ends - (1 << 4 * last)):
            return False
    return True


game.move(PILES, HOLE, fits=neighbours, needless=can_wait)
GAME = game.build(
    score=played,
    wins_at=51,
    hopeless=cannot_chain,
    hints_proved=True,
    longest=51,
    deal_format=SolvitaireFormat(heights=(3,) * 17, hole=True, hole_card=card_number("AS")),
)

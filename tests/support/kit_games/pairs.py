"""A relative of Nestor, which removes pairs, and has an action that names no card."""

from solitaire_env.piles import PileGame, chosen, height, move, rank, top

RULES = """
Remove two top cards of one rank, until none is left. Turn the stock onto the waste at any time.
Sweeping the waste away is allowed: {sweep}.
"""

game = PileGame("pairs", "Pairs", RULES)
SWEEP = game.keyword("sweep", False, True)
COLUMNS = game.piles("column", 8, cards=6, face_down=1)
WASTE = game.pile("waste")
REMOVED = game.pile("heap", discard=True)


def match(card, other):
    """Two cards of a pair have one rank."""
    return rank(card) == rank(other)


def remove(table, card, other_pile):
    move(table, top(table, other_pile), REMOVED)
    move(table, card, REMOVED)


def may_sweep(table):
    """Only a waste of two cards is swept, and only if the rules say so."""
    return chosen(table, SWEEP) and height(table, WASTE) == 2


def sweep(table):
    while height(table, WASTE):
        move(table, top(table, WASTE), REMOVED)


game.move((*COLUMNS, WASTE), (*COLUMNS, WASTE), each="pair", fits=match, effect=remove)
game.turn(WASTE)
game.action("sweep the waste", rules=may_sweep, effect=sweep)
GAME = game.build(score=lambda table: height(table, REMOVED), wins_at=52, longest=30)

"""Vegas: Klondike with a stock that the player turns, has not seen, and has few passes through."""

from solitaire_env.piles import (
    FACE_DOWN,
    KING,
    NO_CARD,
    NO_PILE,
    STOCK,
    PileGame,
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
    top,
    turn_over,
    under,
)
from solitaire_env.text.solvitaire import SolvitaireFormat

RULES = """
Build each suit on its foundation, from ace to king. No card comes back from there.
A card goes on the exposed card of a column that is one rank higher and of the other colour.
Only a king goes to an empty column. A card goes to the leftmost column that takes it.
A move between columns takes all the face-up cards. A face-down card is turned when it is exposed.
To free a card that goes to its foundation, the cards on it move by themselves, if they can.
The stock is turned onto the waste {draw} at a time, and only the waste's top card can be played.
Turning an empty stock starts a new pass through the waste. The number of passes is {passes}.
The score is the number of cards on the foundations; 52 wins. Each pays $5, and a game costs $52.
"""

game = PileGame("vegas", "Vegas", RULES)
DRAW = game.keyword("draw", 3, 1)
PASSES = game.keyword("passes", 3, 1, 2)
COLUMNS = game.piles("column", 7, cards=range(1, 8), face_down=range(7), runs=True)
WASTE = game.pile("waste")
FOUNDATIONS = game.piles("foundation", 4, suits=True)


def builds_down(card: int, other: int) -> bool:
    """A card goes on one that is a rank higher and of the other colour, or a king in a space."""
    if other == NO_CARD:
        return rank(card) == KING
    return rank(card) + 1 == rank(other) and is_red(card) != is_red(other)


def builds_up(card: int, other: int) -> bool:
    """A foundation is built up from the ace, one rank at a time."""
    return rank(card) == rank(other) + 1


def takes_the_whole_run(table: Table, card: int, column: int) -> bool:
    """A move between columns takes all the face-up cards, unless it frees one to go up."""
    return pile_of(table, card) == WASTE or under(table, card) in (FACE_DOWN, NO_CARD)


def changes_something(table: Table, card: int, column: int) -> bool:
    """A king at the foot of a column does not move."""
    return pile_of(table, card) == WASTE or rank(card) != KING or under(table, card) != NO_CARD


def other_column_for(table: Table, card: int) -> int:
    for column in COLUMNS:
        if column != pile_of(table, card) and builds_down(card, top(table, column)):
            return column
    return NO_PILE


def can_be_freed(table: Table, card: int, foundation: int) -> bool:
    """The cards that lie on it must be able to move to another column."""
    rider = above(table, card)
    return rider == NO_CARD or other_column_for(table, rider) != NO_PILE


def send_up(table: Table, card: int, foundation: int) -> None:
    rider = above(table, card)
    if rider != NO_CARD:
        move(table, rider, other_column_for(table, rider))
    move(table, card, foundation)


def has_cards_to_turn(table: Table) -> bool:
    """The stock is empty, and no pass through the waste is left."""
    may_redeal = redeals(table) + 1 < chosen(table, PASSES)
    return height(table, STOCK) > 0 or (may_redeal and height(table, WASTE) > 0)


def turn(table: Table) -> None:
    if height(table, STOCK) == 0:
        turn_over(table, WASTE)
    for _ in range(min(chosen(table, DRAW), height(table, STOCK))):
        draw(table, WASTE)


def founded(table: Table) -> int:
    return cards_in(table, FOUNDATIONS)


def progress(table: Table) -> float:
    turned = 21
    for column in COLUMNS:
        turned -= face_down(table, column)
    return (turned + founded(table)) / (21 + 52)


def status(table: Table) -> str:
    dollars = 5 * founded(table) - 52
    passes = f"pass {redeals(table) + 1} of {chosen(table, PASSES)}"
    return f"{'-' if dollars < 0 else '+'}${abs(dollars)}, {passes}"


def check(table: Table) -> None:
    """Cards that were turned, and are typed as part of the stock, would change the advice."""
    unseen = face_down(table, STOCK)
    if redeals(table) >= chosen(table, PASSES):
        raise ValueError(f"with passes={chosen(table, PASSES)}, there are fewer redeals")
    if redeals(table) and unseen:
        raise ValueError(
            f"after a redeal every card of the stock has been seen, but {unseen} are not named:"
            " list the whole waste, and the whole stock after 'Seen in the stock'"
        )
    if unseen % chosen(table, DRAW):
        raise ValueError(
            f"with draw=3, the first pass leaves a multiple of 3 in the stock, and not {unseen}:"
            " list the whole waste, and count only the cards that have not been turned"
        )


IN_PLAY = (*COLUMNS, WASTE)
game.move(
    IN_PLAY, COLUMNS, each="card", fits=builds_down, rules=[takes_the_whole_run, changes_something]
)
game.move(IN_PLAY, FOUNDATIONS, each="target", fits=builds_up, rules=can_be_freed, effect=send_up)
game.turn(WASTE, rules=has_cards_to_turn, effect=turn)
GAME = game.build(
    score=founded,
    wins_at=52,
    progress=progress,
    status=status,
    check=check,
    longest=2 * 52 + 3 * 24,  # each card moves once to a column and once up, and three passes
    deal_format=SolvitaireFormat(heights=tuple(range(1, 8)), face_down=True),
)

"""Golf for people: its table and its moves, in words and in a picture."""

import re

from solitaire_env.core.cards import NO_CARD, card_text, words_of
from solitaire_env.core.game import Variant
from solitaire_env.core.scene import (
    CARD_HEIGHT,
    CARD_WIDTH,
    FAN_STEP,
    HEIGHT,
    WIDTH,
    Caption,
    Card,
    Move,
    Scene,
    Space,
)
from solitaire_env.core.view import STOCK_PILE, Pile, PileMove, pile_reader
from solitaire_env.games.golf.encodings import FIRST_COLUMN_PILE, TOKENS, WASTE_PILE
from solitaire_env.games.golf.rules import COLUMNS, PLACES, ROWS, STOCK, TURN, exposed_in
from solitaire_env.kernels import Record
from solitaire_env.kernels.bits import members_of
from solitaire_env.text.moves import Grammar
from solitaire_env.text.tables import Fields, TableForm

_RULES = """\
Clear the seven columns onto the waste.
A column's exposed card may go on the waste if it is one rank above or below the top card there.
Suits do not matter. Ranks do not wrap: an ace and a king are not neighbours.
You may turn the next card of the stock onto the waste, even when a card fits. There is one pass.
The game ends when no move is left. The score is the number of cards cleared; 35 wins."""
RULES = f"""\
{_RULES}
Type the card to play ("7h", "seven of hearts", "7", "column 3"), or "turn" ("t")."""
LEGEND = """\
The columns hang downwards, so the lowest card of each is the exposed one. -- is an empty place.
The waste is listed from its bottom, and its top card is in brackets.
A move is written as "CARD on CARD" or "turn the stock"."""

_COLUMNS = [Pile("column", f"column {column + 1}") for column in range(COLUMNS)]
_WASTE = Pile("waste", "waste", aliases="foundation")
_STOCK = Pile("stock", "stock", face_down=STOCK)
_PILES = {**dict(enumerate(_COLUMNS, FIRST_COLUMN_PILE)), WASTE_PILE: _WASTE, STOCK_PILE: _STOCK}
_read_piles = pile_reader(TOKENS["tokens"], _PILES)
_FORM = TableForm(
    [*_PILES.values()],
    "{column:columns}\n\nWaste: {waste:up}\nStock: {stock:count}   Cleared: {score} of 35",
)
_RANK = re.compile(r"(?:PLAY )?(?:THE )?(10|[A2-9JQK])")  # T turns the stock


def rules(variant: Variant) -> str:
    return _RULES


def _cleared(position: Record) -> int:
    return PLACES - int(position["left"]).bit_count()


def piles(position: Record) -> list[Pile]:
    *columns, waste, stock = _read_piles(position)
    return [*columns, waste._replace(marked=waste.cards[-1:]), stock]


def moves(position: Record) -> list[PileMove]:
    legal = members_of(position["legal"])
    return [PileMove(c, card, "waste") for card, c in _exposed(position).items() if c in legal]


def _exposed(position: Record) -> dict[int, int]:
    """Each exposed card's column."""
    columns = _read_piles(position)[:COLUMNS]
    return {pile.cards[-1]: column for column, pile in enumerate(columns) if pile.cards}


def show(position: Record) -> str:
    return _FORM.show(piles(position), score=_cleared(position))


def read_table(text: str, variant: Variant) -> Fields:
    *columns, played, stock = _FORM.read(text)
    places = [NO_CARD] * PLACES
    for column, pile in enumerate(columns):
        if pile.height > ROWS:
            raise ValueError(f"{pile.name} has {pile.height} cards, and was dealt {ROWS}")
        places[column : COLUMNS * pile.height : COLUMNS] = pile.cards
    if not played.cards:
        raise ValueError("the waste is empty: list all of its cards, with the top one last")
    return {"columns": places, "waste": played.cards, "stock_size": stock.height}


def describe(position: Record, action: int) -> str:
    if action == TURN:
        return "turn the stock"
    card = position["columns"][exposed_in(position, action)]
    return f"{card_text(card)} on {card_text(position['top'])}"


def _action_for(position: Record, card: int, targets: list[Pile]) -> int:
    if card not in _exposed(position):
        raise ValueError(f"{card_text(card)} is not the exposed card of a column")
    if all(pile.kind != "waste" for pile in targets):
        raise ValueError(f"a card goes only on the waste, on {card_text(position['top'])}")
    return _exposed(position)[card]


_FORMS = 'the card to play, as in "7H" or "7H on 8S", or "turn"'
_GRAMMAR = Grammar(piles, moves, describe, _action_for, {"turn the stock": TURN}, _FORMS)


def parse(position: Record, text: str) -> int:
    """Suits do not matter here, so a rank alone names a card too."""
    if rank := _RANK.fullmatch(" ".join(words_of(text))):
        cards = [
            c for c in map(card_text, _exposed(position)) if c[0] == rank[1].replace("10", "T")
        ]
        if not cards:
            raise ValueError(f"no exposed card has the rank {rank[1]}")
        if len(cards) > 1:
            raise ValueError(f"{' and '.join(cards)} are exposed: say which")
        text = cards[0]
    return _GRAMMAR.parse(position, text)


def refusal(position: Record, action: int) -> str:
    if action == TURN:
        return "the stock is empty, and there is only one pass"
    cards = _read_piles(position)[action].cards
    if not cards:
        return f"column {action + 1} is empty"
    card = card_text(cards[-1])
    top = card_text(position["top"])
    wrapping = ": ranks do not wrap" if {card[0], top[0]} == {"A", "K"} else ""
    return f"{card} is not one rank above or below {top}{wrapping}"


_LEFT = 26
_TOP = 48
_STEP_X = 112
_STEP_Y = 36
_STOCK_AT = _LEFT, 440
_FANNED = 20  # covered cards of the waste that there is room to show

_COLUMN_RULE = "no card goes on a column, and only its exposed card can be played"
_STOCK_RULE = "no card goes on the stock, which is only turned onto the waste"
_WASTE_RULE = "no card comes back from the waste"


def lay_out(position: Record, before: Record) -> Scene:
    scene: Scene = []
    *columns, waste, stock = _read_piles(position)
    *covered, top = waste.cards
    x = _STOCK_AT[0] + _STEP_X
    y = _STOCK_AT[1]
    scene.append(Space(x, y, name="waste", rule=_WASTE_RULE))
    stacked = max(len(covered) - _FANNED, 0)
    for i, card in enumerate(covered):
        scene.append(Card(x + FAN_STEP * max(i - stacked, 0), y, card))
    pile = x + FAN_STEP * min(len(covered), _FANNED), y
    scene.append(Card(*pile, top, "" if top == before["top"] else "moved"))

    scene.append(Space(*_STOCK_AT, name="stock", rule=_STOCK_RULE))
    if stock.height:
        scene.append(Card(*_STOCK_AT, None))
    scene.append(Move(TURN, _STOCK_AT, pile))
    for (x, y), text in ((_STOCK_AT, f"Stock {stock.height}"), (pile, "Waste")):
        scene.append(Caption(x + CARD_WIDTH // 2, y + CARD_HEIGHT + 18, text))

    for column in range(COLUMNS):
        x = _LEFT + column * _STEP_X
        cards = columns[column].cards
        scene.append(Space(x, _TOP, name=columns[column].name, rule=_COLUMN_RULE))
        for row, card in enumerate(cards):
            shown = CARD_HEIGHT if card == cards[-1] else _STEP_Y
            scene.append(Card(x, _TOP + row * _STEP_Y, card, shown=shown))
        if cards:
            scene.append(Move(column, (x, _TOP + (len(cards) - 1) * _STEP_Y), pile))
    return [*scene, Caption(WIDTH // 2, HEIGHT - 14, f"Cleared: {_cleared(position)} of {PLACES}")]

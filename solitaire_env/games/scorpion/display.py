"""Triangle Scorpion for people: its table and its moves, in words and in a picture."""

from itertools import pairwise

from solitaire_env.core.cards import KINGS, card_text
from solitaire_env.core.game import Variant
from solitaire_env.core.scene import CARD_HEIGHT, HEIGHT, WIDTH, Caption, Card, Move, Scene, Space
from solitaire_env.core.view import Pile, PileMove, pile_reader
from solitaire_env.games.scorpion.encodings import FIRST_COLUMN_PILE, TOKENS
from solitaire_env.games.scorpion.rules import (
    COLUMNS,
    CONCEDE,
    DEALT_FACE_DOWN,
    FACE_DOWN,
    TABLE,
    UNKNOWN,
)
from solitaire_env.kernels import Record
from solitaire_env.kernels.bits import members_of
from solitaire_env.text.moves import Grammar
from solitaire_env.text.tables import Fields, TableForm

_RULES = """\
Build four columns, each from king down to ace in one suit.
Any face-up card may move onto the next higher card of its suit, if another column ends in it.
All cards that lie on it move with it.
Nothing goes on an ace. Only a king may move to an empty column.
A face-down card is turned when it is exposed. The game ends when no card can move.
A card is in place on the next higher card of its suit, face up, or as a king at a column's foot.
The score is the number of cards in place; 52 wins."""
RULES = f"""\
{_RULES}
Type the card to move ("7h", "7H on 8H", "seven of hearts")."""
LEGEND = """\
The columns hang downwards, so the lowest card of each is the exposed one.
## is a face-down card, and -- is an empty place.
A move is written as "CARD on CARD" or "CARD to an empty column". If there is none, "concede"."""

_COLUMNS = [
    Pile("column", f"column {column + 1}", face_down=DEALT_FACE_DOWN // COLUMNS)
    for column in range(COLUMNS)
]
piles = pile_reader(TOKENS["tokens"], dict(enumerate(_COLUMNS, FIRST_COLUMN_PILE)))
_FORM = TableForm(_COLUMNS, "{column:columns}\n\nIn place: {score} of 52")


def rules(variant: Variant) -> str:
    return _RULES


def _is_king(card: int) -> bool:
    return card % 13 == 12


def moves(position: Record) -> list[PileMove]:
    return [
        PileMove(card, card, pile.name)
        for card in members_of(position["legal"])
        for pile, top in zip(_COLUMNS, position["top"], strict=True)
        if top == (TABLE if _is_king(card) else card + 1)
    ]


def show(position: Record) -> str:
    return _FORM.show(piles(position), score=int(position["placed"]).bit_count())


def read_table(text: str, variant: Variant) -> Fields:
    columns = _FORM.read(text)
    under = [UNKNOWN] * 52
    for pile in columns:
        for below, card in pairwise([FACE_DOWN if pile.face_down else TABLE, *pile.cards]):
            under[card] = below
    tops = [pile.cards[-1] if pile.cards else TABLE for pile in columns]
    return {"under": under, "top": tops, "face_down": [pile.face_down for pile in columns]}


def describe(position: Record, action: int) -> str:
    if action == CONCEDE:
        return "concede"
    where = "to an empty column" if _is_king(action) else f"on {card_text(action + 1)}"
    return f"{card_text(action)} {where}"


def _action_for(position: Record, card: int, targets: list[Pile]) -> int:
    return card


_FORMS = 'the card to move, as in "7H" or "7H on 8H"'
parse = Grammar(piles, moves, describe, _action_for, {"concede": CONCEDE}, _FORMS).parse


def refusal(position: Record, action: int) -> str:
    if action == CONCEDE:
        return "a game can be conceded only when no card can move"
    card = card_text(action)
    if (position["hidden"] >> action) & 1:
        return f"{card} is face down, and only face-up cards move"
    if (position["placed"] >> action) & 1:
        return f"{card} is already in its final place"
    if _is_king(action):
        return f"{card} moves only to an empty column, and there is none"
    target = card_text(action + 1)
    if action + 1 in position["top"]:
        return f"{card} lies under {target}, and a card must move to another column"
    return f"{card} goes only on {target}, which is not exposed"


_STEP_X = 96
_LEFT = 26
_TOP = 12
_ROOM = HEIGHT - _TOP - CARD_HEIGHT - 28
_FACE_DOWN_STEP = 12
_WIDEST_STEP = 32

_COLUMN_RULE = "a card goes only on the next higher card of its suit, where that is exposed"
_EMPTY_RULE = "only a king moves to an empty column"
_EMPTY_NOTE = "empty columns are alike, so the rules take the leftmost"


def _column(position: Record, before: Record, column: int, pile: Pile) -> list[Card | Space]:
    x = _LEFT + column * _STEP_X
    y = _TOP
    cards: list[int | None] = [*[None] * pile.face_down, *pile.cards]
    rule = _COLUMN_RULE if cards else _EMPTY_RULE
    items: list[Card | Space] = [Space(x, y, name=pile.name, rule=rule)]
    room = _ROOM - pile.face_down * _FACE_DOWN_STEP
    step = min(_WIDEST_STEP, room // max(len(pile.cards) - 1, 1))
    for i, card in enumerate(cards, 1):
        shown = _FACE_DOWN_STEP if card is None else step
        if i == len(cards):
            shown = CARD_HEIGHT
        moved = card is not None and position["under"][card] != before["under"][card]
        items.append(Card(x, y, card, "moved" if moved else "", shown))
        y += shown
    return items


def lay_out(position: Record, before: Record) -> Scene:
    columns = [_column(position, before, c, pile) for c, pile in enumerate(piles(position))]
    items = [item for column in columns for item in column]
    ends = [(column[-1].x, column[-1].y) for column in columns]
    scene: Scene = [*items]
    for item in items:
        if isinstance(item, Card) and item.card is not None:
            source = item.x, item.y
            parent = TABLE if (KINGS >> item.card) & 1 else item.card + 1
            targets = [end for end, top in zip(ends, position["top"], strict=True) if top == parent]
            scene.append(Move(item.card, source, targets[0] if targets else None))
            scene += [Move(item.card, source, other, _EMPTY_NOTE) for other in targets[1:]]
    placed = int(position["placed"]).bit_count()
    return [*scene, Caption(WIDTH // 2, HEIGHT - 14, f"In place: {placed} of 52")]

"""Klondike for people: its table and its moves, in words and in a picture."""

from collections.abc import Iterator
from itertools import pairwise

from solitaire_env.core.cards import SUIT_NAMES, SUIT_SYMBOLS, SUITS, card_text, is_red
from solitaire_env.core.game import Variant
from solitaire_env.core.scene import (
    CARD_HEIGHT,
    CARD_WIDTH,
    HEIGHT,
    WIDTH,
    Caption,
    Card,
    Move,
    Scene,
    Space,
)
from solitaire_env.core.view import STOCK_PILE, Pile, PileMove, pile_reader
from solitaire_env.games.klondike.encodings import (
    FIRST_COLUMN_PILE,
    FIRST_FOUNDATION_PILE,
    TOKENS,
    WASTE_PILE,
)
from solitaire_env.games.klondike.rules import (
    COLUMNS,
    CONCEDE,
    FACE_DOWN,
    IN_STOCK,
    ON_FOUNDATION,
    STOCK,
    TO_FOUNDATION,
)
from solitaire_env.kernels import Record
from solitaire_env.kernels.bits import members_of
from solitaire_env.text.moves import Grammar
from solitaire_env.text.tables import Fields, TableForm

_RULES = """\
Build each suit on its foundation, from ace to king. No card comes back from there.
A card goes on the exposed card of a column that is one rank higher and of the other colour.
Only a king goes to an empty column. Where two columns take a card, it goes to the left one.
A move between columns takes all the face-up cards. A face-down card is turned when it is exposed.
A covered card can go to its foundation if another column takes the cards on it: they move there.
The order of the stock is known, and it is turned for you, {turn}, as often as needed.
You may play any card that is in reach: one that turning brings to the top of the waste.
The game ends when no move is left. The score is the number of cards on the foundations; 52 wins."""
_TURNS = {3: "three cards at a time", 1: "one card at a time"}
RULES = f"""\
{_RULES.format(turn="in threes (singly with draw=1)")}
The cards in reach are in [brackets].
Type a card and where it goes ("7H on 8S", "7h up", "KS to a column"), or just the card."""
LEGEND = """\
Each foundation shows its top card. The columns hang downwards, so the lowest card of each is the
exposed one. ## is a face-down card, and -- is an empty place. The waste and then the stock are
listed in the order of turning, and the cards in reach are in brackets.
A move is written as "CARD on CARD", "CARD to an empty column" or "CARD to its foundation".
If there is none, "concede"."""

_FOUNDATIONS = [
    Pile("foundation", f"{name} foundation", suit=suit, blank=f"-{SUITS[suit]}")
    for suit, name in enumerate(SUIT_NAMES)
]
_COLUMNS = [Pile("column", f"column {column + 1}", face_down=column) for column in range(COLUMNS)]
# The stock is turned for the player, so a card of either comes from both.
_WASTE = Pile("waste", "waste", aliases="stock")
_STOCK = Pile("stock", "stock", aliases="waste")
_PILES = {
    **dict(enumerate(_COLUMNS, FIRST_COLUMN_PILE)),
    WASTE_PILE: _WASTE,
    STOCK_PILE: _STOCK,
    **dict(enumerate(_FOUNDATIONS, FIRST_FOUNDATION_PILE)),
}
_read_piles = pile_reader(TOKENS["tokens"], _PILES)
_FORM = TableForm(
    [*_PILES.values()],
    "Foundations: {foundation:tops}\n\n{column:columns}\n\nWaste: {waste:up}\nStock: {stock:down}",
    marks_top=False,
    advice=(
        "The order of the stock is known in this game, since you may page through it as often as"
        " you like. Fan out the waste and list it from its bottom, and then list the stock from"
        " its next card. If you may not look, ask about vegas, whose stock is unseen"
    ),
)


def rules(variant: Variant) -> str:
    return _RULES.format(turn=_TURNS[variant["draw"]])


class _Table:
    """A position's piles, and what a player would work out from them."""

    def __init__(self, position: Record) -> None:
        found = _read_piles(position)
        self.columns = found[:COLUMNS]
        self.waste, self.stock, *self.foundations = found[COLUMNS:]

    def next_up(self, suit: int) -> int:
        """The card that a foundation takes next."""
        return 13 * suit + self.foundations[suit].height

    def action_up(self, card: int) -> int | None:
        """The action that would send a card up, if it is the next of its foundation."""
        suit = card // 13
        return TO_FOUNDATION + suit if card == self.next_up(suit) else None

    def columns_for(self, card: int) -> list[int]:
        """The columns that would take a card, from the left."""
        if _is_king(card):
            return [column for column, pile in enumerate(self.columns) if not pile.cards]
        return [
            column
            for column, pile in enumerate(self.columns)
            if pile.cards and _goes_on(card, pile.cards[-1])
        ]

    def lying_on(self, card: int) -> int | None:
        """The card that lies on a card in a column, if any does."""
        for pile in self.columns:
            if card in pile.cards[:-1]:
                return pile.cards[pile.cards.index(card) + 1]
        return None

    def placing(self, card: int) -> str:
        """A card's move to a column, in words."""
        run = self.columns[self.columns_for(card)[0]].cards
        where = f"on {card_text(run[-1])}" if run else "to an empty column"
        return f"{card_text(card)} {where}"


def _is_king(card: int) -> bool:
    return card % 13 == 12


def _goes_on(card: int, other: int) -> bool:
    return card % 13 + 1 == other % 13 and is_red(card) != is_red(other)


def _parents(card: int) -> str:
    return " or ".join(card_text(other) for other in range(52) if _goes_on(card, other))


def piles(position: Record) -> list[Pile]:
    table = _Table(position)
    reach = members_of(position["reach"])
    turning = [pile._replace(marked=reach) for pile in (table.waste, table.stock)]
    return [*table.columns, *turning, *table.foundations]


def moves(position: Record) -> list[PileMove]:
    """Two columns that take one card are alike, since the cards on it can shift between them."""
    table = _Table(position)
    legal = members_of(position["legal"])
    down = [
        PileMove(card, card, _COLUMNS[column].name)
        for card in legal
        if card < TO_FOUNDATION
        for column in table.columns_for(card)
    ]
    up = [
        PileMove(action, table.next_up(action - TO_FOUNDATION), pile.name)
        for action, pile in enumerate(_FOUNDATIONS, TO_FOUNDATION)
        if action in legal
    ]
    return down + up


def show(position: Record) -> str:
    return _FORM.show(piles(position))


def read_table(text: str, variant: Variant) -> Fields:
    typed = _FORM.read(text)
    *columns, waste, stock = typed[:-4]
    for pile in columns:
        for below, card in pairwise(pile.cards):
            if not _goes_on(card, below):
                raise ValueError(
                    f"{pile.name} has {card_text(card)} on {card_text(below)}, but a card"
                    " lies only on one that is a rank higher and of the other colour"
                )
    turning = [*waste.cards, *reversed(stock.cards)]
    if len(turning) > STOCK:
        raise ValueError(f"the waste and the stock have {len(turning)} cards, of {STOCK} dealt")
    places = [*range(COLUMNS), IN_STOCK, IN_STOCK, *[ON_FOUNDATION] * 4]
    where = {card: place for pile, place in zip(typed, places, strict=True) for card in pile.cards}
    return {
        "where": [where.get(card, FACE_DOWN) for card in range(52)],
        "stock": turning,
        "face_down": [pile.face_down for pile in columns],
        "waste_size": waste.height % STOCK,  # a waste of all the cards is turned over
    }


def describe(position: Record, action: int) -> str:
    if action == CONCEDE:
        return "concede"
    table = _Table(position)
    if action < TO_FOUNDATION:
        return table.placing(action)
    card = table.next_up(action - TO_FOUNDATION)
    child = table.lying_on(card)
    shift = "" if child is None else f", shifting {table.placing(child)}"
    return f"{card_text(card)} to its foundation{shift}"


def _action_for(position: Record, card: int, targets: list[Pile]) -> int:
    table = _Table(position)
    kinds = {pile.kind for pile in targets}
    up = table.action_up(card)
    if up is not None and "foundation" in kinds:
        return up
    if kinds != {"foundation"} or position["where"][card] == ON_FOUNDATION:
        return card
    taken = card_text(table.next_up(card // 13))
    raise ValueError(f"{card_text(card)} cannot go up yet: its foundation takes {taken} next")


_FORMS = 'a card and where it goes, as in "7H on 8S" or "7H up" (the stock is turned for you)'
parse = Grammar(piles, moves, describe, _action_for, {"concede": CONCEDE}, _FORMS).parse


def refusal(position: Record, action: int) -> str:
    if action == CONCEDE:
        return "a game can be conceded only when it has no opening move"
    table = _Table(position)
    up = action >= TO_FOUNDATION
    if up and table.foundations[action - TO_FOUNDATION].height == 13:
        return f"the foundation of {SUIT_NAMES[action - TO_FOUNDATION]} is complete"
    card = table.next_up(action - TO_FOUNDATION) if up else action
    name = card_text(card)
    where = position["where"][card]
    if where == FACE_DOWN:
        return f"{name} is face down, and only face-up cards move"
    if where == ON_FOUNDATION:
        return f"{name} is on its foundation, and no card comes back from there"
    if where == IN_STOCK and card not in members_of(position["reach"]):
        return (
            f"{name} is out of reach for now: turning three cards at a time does not bring it to"
            " the top until other cards have left the stock"
        )
    if up and (child := table.lying_on(card)) is not None:
        return f"{name} lies under {card_text(child)}, which no other column takes"
    if where < COLUMNS and card != (first := table.columns[where].cards[0]):
        return (
            f"{name} moves only with all of its column's face-up cards, from {card_text(first)},"
            " unless it frees the card under it for its foundation"
        )
    if not _is_king(card):
        return f"{name} goes only on {_parents(card)}, and neither is exposed"
    if where < COLUMNS and not table.columns[where].face_down:
        return f"{name} is at the foot of a column, and a king does not move from there"
    return f"{name} moves only to an empty column, and there is none"


_Place = tuple[int, int]

_MARGIN = 12
_STEP_X = 96
_STOCK_TOP = 26
_ROW_LENGTH = 12
_ROW_STEP = 54
_STOCK_STEP = 61
_GAP = CARD_WIDTH + 12  # from the waste's top card to the stock
_TOP = 218
_FACE_DOWN_STEP = 12
_WIDEST_STEP = 32
_ROOM = HEIGHT - _TOP - CARD_HEIGHT - 30
_FOUNDATIONS_AT = [(WIDTH - _MARGIN - CARD_WIDTH, _TOP + 116 * suit) for suit in range(4)]

_STOCK_RULE = "no card goes to the stock or the waste"
_COLUMN_RULE = "a card goes only on an exposed card that is one rank higher and of the other colour"
_EMPTY_RULE = "only a king moves to an empty column"
_FOUNDATION_RULE = (
    "a foundation is built up in its suit from the ace, and no card comes back from it"
)
_COLUMN_NOTE = "both columns take the same cards, so the rules choose the leftmost"
_FOUNDATION_NOTE = "each suit has its own foundation"


def _stock(table: _Table, reach: list[int]) -> Scene:
    """Its order is known, so it lies face up after the waste, in two rows to suit a finger."""
    cards = [*table.waste.cards, *reversed(table.stock.cards)]
    if not cards:
        return []
    turned = table.waste.height
    scene: Scene = []
    for place, card in enumerate(cards):
        row, along = divmod(place, _ROW_LENGTH)
        if along == 0:
            x = _MARGIN
        y = _STOCK_TOP + row * _ROW_STEP
        shown = _ROW_STEP if place + _ROW_LENGTH < len(cards) else CARD_HEIGHT
        scene.append(Card(x, y, card, "" if card in reach else "dim", shown, _STOCK_RULE))
        x += _GAP if place + 1 == turned else _STOCK_STEP
    order = f"Waste ({turned}), then stock ({len(cards) - turned}), face up in the order of turning"
    legend = "They are turned for you: play any of them"
    if len(reach) < len(cards):
        legend = "They are turned for you, in threes: grey cards are out of reach for now"
    return [
        *scene,
        Caption(WIDTH // 2, _STOCK_TOP - 14, order),
        Caption(WIDTH // 2, _TOP - 18, legend),
    ]


def _column(column: int, pile: Pile) -> list[Card | Space]:
    x = _MARGIN + column * _STEP_X
    y = _TOP
    run = pile.cards
    face_down = pile.face_down
    step = min(_WIDEST_STEP, (_ROOM - face_down * _FACE_DOWN_STEP) // max(len(run) - 1, 1))
    rule = _COLUMN_RULE if run else _EMPTY_RULE
    items: list[Card | Space] = [Space(x, y, name=pile.name, rule=rule)]
    for _ in range(face_down):
        items.append(Card(x, y, None, shown=_FACE_DOWN_STEP))
        y += _FACE_DOWN_STEP
    for card in run:
        items.append(Card(x, y, card, shown=CARD_HEIGHT if card == run[-1] else step))
        y += step
    return items


def _moves(table: _Table, card: int, source: _Place, ends: list[_Place]) -> Iterator[Move]:
    if (up := table.action_up(card)) is not None:
        yield Move(up, source, _FOUNDATIONS_AT[card // 13])
        for suit, place in enumerate(_FOUNDATIONS_AT):
            if card % 13 == 0 and suit != card // 13 and not table.foundations[suit].cards:
                yield Move(up, source, place, _FOUNDATION_NOTE)
    targets = [ends[column] for column in table.columns_for(card)]
    yield Move(card, source, targets[0] if targets else None)
    for other in targets[1:]:
        yield Move(card, source, other, _COLUMN_NOTE)


def _shifts(table: _Table, column: list[Card | Space], ends: list[_Place]) -> Iterator[Move]:
    """Moving part of a run, which is the action that sends up the card under it."""
    for under, item in pairwise(column):
        if isinstance(under, Card) and under.card is not None:
            up = table.action_up(under.card)
            if up is not None and isinstance(item, Card) and item.card is not None:
                note = f"that freed {card_text(under.card)}, which went up"
                for target in table.columns_for(item.card):
                    yield Move(up, (item.x, item.y), ends[target], note)


def lay_out(position: Record, before: Record) -> Scene:
    table = _Table(position)
    columns = [_column(column, pile) for column, pile in enumerate(table.columns)]
    ends = [(column[-1].x, column[-1].y) for column in columns]
    scene = _stock(table, members_of(position["reach"]))
    scene += [item for column in columns for item in column]
    for x, y, card, *_ in [item for item in scene if isinstance(item, Card)]:
        if card is not None:
            scene += _moves(table, card, (x, y), ends)
    for column in columns:
        scene += _shifts(table, column, ends)

    for suit, place in enumerate(_FOUNDATIONS_AT):
        pile = table.foundations[suit]
        scene.append(Space(*place, SUIT_SYMBOLS[suit], name=pile.name, rule=_FOUNDATION_RULE))
        scene += [Card(*place, card) for card in pile.cards]
    was = before["where"].tolist()
    now = position["where"].tolist()
    moved = {card for card in range(52) if was[card] not in (now[card], FACE_DOWN)}
    for i, item in enumerate(scene):
        if isinstance(item, Card) and item.card in moved and not item.mark:
            scene[i] = item._replace(mark="moved")
    founded = int(position["founded"]).bit_count()
    return [*scene, Caption(WIDTH // 2, HEIGHT - 14, f"On the foundations: {founded} of 52")]

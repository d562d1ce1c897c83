"""Where Klondike's cards lie in a picture.

The player knows the order of the stock, so it lies face up after the waste, in two rows so that a
finger can hit each card. Those that are out of reach are dimmed.
"""

from collections.abc import Iterator
from itertools import pairwise

from solitaire_env.contract.scene import (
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
from solitaire_env.deck.cards import SUIT_NAMES, SUIT_SYMBOLS, card_text
from solitaire_env.games.klondike.notation import (
    action_up,
    columns_for,
    foundation,
    run_of,
    stock_of,
)
from solitaire_env.games.klondike.position import COLUMNS, FACE_DOWN
from solitaire_env.kernels.arrays import Record
from solitaire_env.kernels.bits import members_of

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
_FOUNDATIONS = [(WIDTH - _MARGIN - CARD_WIDTH, _TOP + 116 * suit) for suit in range(4)]

_STOCK_RULE = "no card goes to the stock or the waste"
_COLUMN_RULE = "a card goes only on an exposed card that is one rank higher and of the other colour"
_EMPTY_RULE = "only a king moves to an empty column"
_FOUNDATION_RULE = (
    "a foundation is built up in its suit from the ace, and no card comes back from it"
)
_COLUMN_NOTE = "both columns take the same cards, so the rules choose the leftmost"
_FOUNDATION_NOTE = "each suit has its own foundation"


def _stock(position: Record) -> Scene:
    cards = stock_of(position)
    if not cards:
        return []
    turned = int(position["waste_size"])
    reach = members_of(position["reach"])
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


def _column(position: Record, column: int) -> list[Card | Space]:
    x = _MARGIN + column * _STEP_X
    y = _TOP
    run = run_of(position, column)
    face_down = int(position["face_down"][column])
    step = min(_WIDEST_STEP, (_ROOM - face_down * _FACE_DOWN_STEP) // max(len(run) - 1, 1))
    rule = _COLUMN_RULE if run else _EMPTY_RULE
    items: list[Card | Space] = [Space(x, y, name=f"column {column + 1}", rule=rule)]
    for _ in range(face_down):
        items.append(Card(x, y, None, shown=_FACE_DOWN_STEP))
        y += _FACE_DOWN_STEP
    for card in run:
        items.append(Card(x, y, card, shown=CARD_HEIGHT if card == run[-1] else step))
        y += step
    return items


def _moves(position: Record, card: int, source: _Place, ends: list[_Place]) -> Iterator[Move]:
    if (up := action_up(position, card)) is not None:
        yield Move(up, source, _FOUNDATIONS[card // 13])
        for suit, place in enumerate(_FOUNDATIONS):
            if card % 13 == 0 and suit != card // 13 and not foundation(position, suit):
                yield Move(up, source, place, _FOUNDATION_NOTE)
    targets = [ends[column] for column in columns_for(position, card)]
    yield Move(card, source, targets[0] if targets else None)
    for other in targets[1:]:
        yield Move(card, source, other, _COLUMN_NOTE)


def _shifts(position: Record, column: list[Card | Space], ends: list[_Place]) -> Iterator[Move]:
    """Moving part of a run, which is the action that sends up the card under it."""
    for under, item in pairwise(column):
        if isinstance(under, Card) and under.card is not None:
            up = action_up(position, under.card)
            if up is not None and isinstance(item, Card) and item.card is not None:
                note = f"that freed {card_text(under.card)}, which went up"
                for target in columns_for(position, item.card):
                    yield Move(up, (item.x, item.y), ends[target], note)


def lay_out(position: Record, before: Record) -> Scene:
    columns = [_column(position, column) for column in range(COLUMNS)]
    ends = [(column[-1].x, column[-1].y) for column in columns]
    scene = _stock(position) + [item for column in columns for item in column]
    for x, y, card, *_ in [item for item in scene if isinstance(item, Card)]:
        if card is not None:
            scene += _moves(position, card, (x, y), ends)
    for column in columns:
        scene += _shifts(position, column, ends)

    for suit, place in enumerate(_FOUNDATIONS):
        name = f"{SUIT_NAMES[suit]} foundation"
        scene.append(Space(*place, SUIT_SYMBOLS[suit], name=name, rule=_FOUNDATION_RULE))
        scene += [Card(*place, card) for card in foundation(position, suit)]
    was = before["where"].tolist()
    now = position["where"].tolist()
    moved = {card for card in range(52) if was[card] not in (now[card], FACE_DOWN)}
    for i, item in enumerate(scene):
        if isinstance(item, Card) and item.card in moved and not item.mark:
            scene[i] = item._replace(mark="moved")
    founded = int(position["founded"]).bit_count()
    return [*scene, Caption(WIDTH // 2, HEIGHT - 14, f"On the foundations: {founded} of 52")]

"""Pyramid Builder for people: its table and its moves, in words and in a picture."""

from solitaire_env.core.cards import NO_CARD, card_text
from solitaire_env.core.game import Variant
from solitaire_env.core.scene import CARD_WIDTH, FAN_STEP, WIDTH, Caption, Card, Move, Scene, Space
from solitaire_env.core.view import STOCK_PILE, Pile, PileMove, pile_reader
from solitaire_env.games.pyramid.encodings import DISCARD_PILE, FIRST_PLACE_PILE, OFFER_PILE, TOKENS
from solitaire_env.games.pyramid.rules import BASE, DISCARD, LANE, ROW, SLOTS, STOCK, UNDER
from solitaire_env.kernels import Record
from solitaire_env.kernels.bits import members_of
from solitaire_env.text.moves import Grammar
from solitaire_env.text.tables import Fields, TableForm

_RULES = """\
Fill all 21 slots of the pyramid. A slot is open once the two cards under it are there.
The card on offer fits an open slot if it and those two cards have one suit, or have one rank.
It fits if the three are ranks in a row, in any order. A king and a two are not neighbours.
It also fits if it has the suit of one of the two cards and the rank of the other.
{aces}
You may discard the card on offer, even when it fits. That turns the next card of the stock.
After a play, the top discard is on offer again. There is one pass through the stock.
The game ends when no move is left. A win scores the cards left in the stock."""
_ACES = {
    "wild": "Aces are wild: in each set of three, an ace stands for any card.",
    "rank": "In each set of three, an ace stands for any rank, but it keeps its suit.",
}
ALL_RULES = _RULES.format(
    aces="Aces are wild; with aces=rank one takes any rank but keeps its suit."
)
RULES = f"""\
{ALL_RULES}
Type a slot's number to play there ("3", "play in slot 3"), or "discard" ("d")."""
TABLE_LEGEND = """\
The pyramid stands on its lowest row. An open slot shows its number in brackets, and a dot is a
slot that is not open yet. The discards under the card on offer are listed from the top down."""
LEGEND = f"""\
{TABLE_LEGEND}
A move is written as "CARD to slot NUMBER" or "discard CARD"."""

# The base and then the slots, in the order of a position's places.
_PLACES = [Pile("base", f"base {place + 1}") for place in range(BASE)]
_PLACES += [Pile("slot", f"slot {slot}", aliases="pyramid") for slot in range(SLOTS)]
_ROWS = [_PLACES[:BASE]]
_ROWS += [[_PLACES[BASE + s] for s in range(SLOTS) if ROW[s] == row] for row in range(1, BASE)]
_OFFER = Pile("offer", "offer", blank="-", aliases="stock waste")
_DISCARDS = Pile("discards", "discard pile", blank="-", aliases="waste")
_STOCK = Pile("stock", "stock", face_down=STOCK)
_PILES = {
    **dict(enumerate(_PLACES, FIRST_PLACE_PILE)),
    OFFER_PILE: _OFFER,
    DISCARD_PILE: _DISCARDS,
    STOCK_PILE: _STOCK,
}
_read_piles = pile_reader(TOKENS["tokens"], _PILES)
_FORM = TableForm(
    [*_PILES.values()],
    "{:rows}\n\nOn offer: {offer:up}    Stock: {stock:count}\nUnder it: {discards:down}",
    rows=[
        {place.name: 2 + 3 * row + 6 * lane for lane, place in enumerate(_ROWS[row])}
        for row in reversed(range(BASE))
    ],
)


def rules(variant: Variant) -> str:
    return _RULES.format(aces=_ACES[variant["aces"]])


def _on_offer(position: Record) -> int:
    """The card on offer, or NO_CARD."""
    size = position["pile_size"]
    return int(position["pile"][size - 1]) if size else NO_CARD


def is_open(position: Record, slot: int) -> bool:
    return bool(position["next_slot"][LANE[slot]] == slot and position["takes"][LANE[slot]])


def _under(position: Record, slot: int) -> list[int]:
    return [int(card) for card in position["cards"][UNDER[:, slot]]]


def piles(position: Record) -> list[Pile]:
    found = _read_piles(position)
    for slot in range(SLOTS):
        blank = f"[{slot}]" if is_open(position, slot) else "."
        place = BASE + slot
        found[place] = found[place]._replace(rests_on=_under(position, slot), blank=blank)
    return found


def moves(position: Record) -> list[PileMove]:
    return [
        PileMove(slot, _on_offer(position), _DISCARDS.name if slot == DISCARD else f"slot {slot}")
        for slot in members_of(position["legal"])
    ]


def show(position: Record) -> str:
    return _FORM.show(piles(position))


def read_table(text: str, variant: Variant) -> Fields:
    *typed, offer, discards, stock = _FORM.read(text)
    places = [place.cards[0] if place.cards else NO_CARD for place in typed]
    if NO_CARD in places[:BASE]:
        raise ValueError(f"the lowest row must have {BASE} cards")
    for slot, card in enumerate(places[BASE:]):
        if card != NO_CARD and NO_CARD in [places[place] for place in UNDER[:, slot]]:
            raise ValueError(f"{card_text(card)} is in slot {slot}, without two cards under it")
    if offer.height != 1 and (offer.cards or discards.cards or NO_CARD in places):
        raise ValueError("'On offer:' must be followed by one card")
    return {"pyramid": places, "pile": [*discards.cards, *offer.cards], "stock_size": stock.height}


def describe(position: Record, action: int) -> str:
    card = card_text(_on_offer(position))
    return f"discard {card}" if action == DISCARD else f"{card} to slot {action}"


def _action_for(position: Record, card: int, targets: list[Pile]) -> int:
    offered = _on_offer(position)
    if card != offered:
        raise ValueError(f"the card on offer is {card_text(offered)}, not {card_text(card)}")
    if len(targets) == 1 and targets[0].kind in ("slot", "discards"):
        return DISCARD if targets[0].kind == "discards" else int(targets[0].name.split()[1])
    raise ValueError(
        f"{card_text(card)} fits no {'' if len(targets) == SLOTS else 'such '}open slot"
    )


GRAMMAR = Grammar(
    piles,
    moves,
    describe,
    _action_for,
    commands={"pass": DISCARD, "turn the stock": DISCARD},
    forms='a slot\'s number, as in "3" or "play in slot 3", or "discard"',
    offered_to="slot",
)
parse = GRAMMAR.parse


def refusal(position: Record, action: int) -> str:
    if action == DISCARD:
        return "the stock is empty, so there is no next card to turn"
    if position["cards"][BASE + action] != NO_CARD:
        return f"slot {action} is already filled"
    if not is_open(position, action):
        return f"slot {action} is not open until both cards under it are there"
    left, right = map(card_text, _under(position, action))
    return (
        f"{card_text(_on_offer(position))} makes no set with {left} and {right}: they are not one"
        " suit, one rank or a run, and it does not have the suit of one and the rank of the other"
    )


_STEP_X = 88
_STEP_Y = 70
_LEFT = (WIDTH - 6 * _STEP_X - CARD_WIDTH) // 2
_TOP = 16
_PILE_Y = 568
_CAPTION_Y = 688
_STOCK_AT = (16, _PILE_Y)
_OFFER_AT = (112, _PILE_Y)
_DISCARDS_AT = (222, _PILE_Y)
_FANNED = 20  # as many discards as can be read

_PLACED_RULE = "each place in the pyramid holds one card, which stays there"
_SLOT_RULE = "only the card on offer goes to a slot"
_STOCK_RULE = "no card goes on the stock, but a click on it discards the card on offer"
_DISCARDS_RULE = "only the card on offer is played or discarded, and the top discard follows a play"


def _corner(row: int, lane: int) -> tuple[int, int]:
    return _LEFT + lane * _STEP_X + row * _STEP_X // 2, _TOP + (6 - row) * _STEP_Y


def lay_out(position: Record, before: Record) -> Scene:
    *places, offer, discards, stock = _read_piles(position)
    return _pyramid(position, before, places) + _row(position, before, offer, discards, stock)


def _pyramid(position: Record, before: Record, places: list[Pile]) -> Scene:
    scene: Scene = []
    for slot in reversed(range(SLOTS)):
        place = _corner(int(ROW[slot]), int(LANE[slot]))
        if places[BASE + slot].cards:
            [card] = places[BASE + slot].cards
            moved = before["cards"][BASE + slot] != card
            scene.append(Card(*place, card, "moved" if moved else "", _STEP_Y, _PLACED_RULE))
            continue
        label = str(slot) if is_open(position, slot) else ""
        fits = bool((position["legal"] >> slot) & 1)
        scene.append(Space(*place, label, fits, f"slot {slot}", _SLOT_RULE))
        scene.append(Move(slot, _OFFER_AT, place))
    for lane in range(BASE):
        scene.append(Card(*_corner(0, lane), places[lane].cards[0], rule=_PLACED_RULE))
    return scene


def _row(position: Record, before: Record, offer: Pile, discards: Pile, stock: Pile) -> Scene:
    """The piles below the pyramid."""
    scene: Scene = [Space(*_STOCK_AT, name="empty stock", rule=_STOCK_RULE)]
    if stock.height:
        scene.append(Card(*_STOCK_AT, None))
    if offer.cards:
        scene.append(Card(*_OFFER_AT, offer.cards[0], "offer"))
    top = _DISCARDS_AT
    offered = _on_offer(before)
    scene.append(Space(*top, name="discard pile", rule=_DISCARDS_RULE))
    for i, card in enumerate(discards.cards[-_FANNED:]):
        top = _DISCARDS_AT[0] + FAN_STEP * i, _PILE_Y
        scene.append(Card(*top, card, "moved" if card == offered else ""))
    note = "it fitted no open slot" if position["legal"] == 1 << DISCARD else ""
    scene += [Move(DISCARD, _OFFER_AT, top, note), Move(DISCARD, _STOCK_AT, _OFFER_AT)]
    captions = {
        _STOCK_AT: f"Stock {stock.height}",
        _OFFER_AT: "On offer",
        _DISCARDS_AT: f"Discards {discards.height}",
    }
    return scene + [
        Caption(x + CARD_WIDTH // 2, _CAPTION_Y, text) for (x, _), text in captions.items()
    ]

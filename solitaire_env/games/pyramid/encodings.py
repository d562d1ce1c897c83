"""Pyramid's observations: the cards as they lie, and what each action would do.

No feature names a suit. An *out* of a slot is a card in the stock that fits it. Aces fit nearly
everywhere, so they are counted apart. A *rich* pair takes many cards: one suit, close ranks or an
ace make it so.
"""

from typing import Any

import numpy as np

from solitaire_env.core.cards import ACES, ALL_CARDS, CLUBS, NO_CARD
from solitaire_env.core.encoding import (
    BITS_A_CARD,
    CARD_BITS,
    Block,
    Encoding,
    Field,
    action_encodings,
    ratio,
    revealed_encoding,
)
from solitaire_env.core.view import (
    STOCK_PILE,
    token_encodings,
    write_action,
    write_card,
    write_due,
    write_height,
    write_pile,
)
from solitaire_env.games.pyramid.rules import (
    ABOVE,
    BASE,
    BESIDE,
    DISCARD,
    FITS,
    LANE,
    LANES,
    PLACES,
    ROW,
    SLOTS,
    STOCK,
    UNDER,
    fits,
    from_top,
    is_due,
)
from solitaire_env.games.stock import card_at
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, count, has, lowest, unpack

_CARDS = Block(
    pyramid=Field("the 7 base cards, then the 21 slots; 52 is empty", PLACES, NO_CARD),
    pile=Field("the discard pile from its bottom to the card on offer, then 52s", STOCK, NO_CARD),
    offer=Field("the card on offer; 52 if there is none", high=NO_CARD),
    pile_size=Field("cards in the pile, with the one on offer", high=STOCK),
    stock_size=Field("cards in the stock", high=STOCK),
)
_ONEHOT = Block(
    pyramid=Field("the 7 base cards, then the 21 slots, 17 bits each", PLACES * BITS_A_CARD),
    pile=Field("the pile from the card on offer downwards, 17 bits each", STOCK * BITS_A_CARD),
    stock=Field("for each card, whether it is still in the stock", 52),
)
_NUMBER = _CARDS.at
_BIT = _ONEHOT.at


@compiled
def observe_cards(position: Record, out: Array) -> None:
    copy(out, _NUMBER.pyramid, position.cards, PLACES)
    copy(out, _NUMBER.pile, position.pile, STOCK)
    out[_NUMBER.offer] = from_top(position, 0)
    out[_NUMBER.pile_size] = position.pile_size
    out[_NUMBER.stock_size] = position.stock_size


@compiled
def observe_onehot(position: Record, out: Array) -> None:
    for place in range(PLACES):
        bits = CARD_BITS[position.cards[place]]
        copy(out, _BIT.pyramid + place * BITS_A_CARD, bits, BITS_A_CARD)
    for depth in range(position.pile_size):
        bits = CARD_BITS[from_top(position, depth)]
        copy(out, _BIT.pile + depth * BITS_A_CARD, bits, BITS_A_CARD)
    unpack(out, _BIT.stock, position.unseen, 52)


CARDS = Encoding(observe_cards, np.uint8, _CARDS)
ONEHOT = Encoding(observe_onehot, np.uint8, _ONEHOT)
HIDDEN = STOCK - 1, card_at, "the stock, from the next card on"
REVEALED = revealed_encoding(ONEHOT, *HIDDEN)


FIRST_PLACE_PILE = STOCK_PILE + 1
_FIRST_SLOT_PILE = FIRST_PLACE_PILE + BASE
OFFER_PILE = FIRST_PLACE_PILE + PLACES
DISCARD_PILE = OFFER_PILE + 1


@compiled
def write_piles(position: Record, out: Array) -> None:
    for place in range(PLACES):
        if position.cards[place] != NO_CARD:
            write_card(out, position.cards[place], FIRST_PLACE_PILE + place, 0, NO_CARD)
            write_height(out, FIRST_PLACE_PILE + place, 1, 0)
    due = is_due(position)
    discards = np.int64(position.pile_size) if due else max(np.int64(position.pile_size) - 1, 0)
    write_pile(out, OFFER_PILE, position.pile, discards, position.pile_size - discards, 1)
    write_pile(out, DISCARD_PILE, position.pile, 0, discards, 1)
    write_height(out, STOCK_PILE, position.stock_size, position.stock_size)
    if due:
        write_due(out, OFFER_PILE)


@compiled
def pile_for(action: int) -> int:
    return DISCARD_PILE if action == DISCARD else _FIRST_SLOT_PILE + action


@compiled
def _write_tokens(position: Record, out: Array) -> None:
    write_piles(position, out)
    actions = position.legal
    while actions:
        write_action(out, lowest(actions), from_top(position, 0), pile_for(lowest(actions)))
        actions &= actions - 1


PILES: dict[str, Any] = {
    "kinds": ["stock", *["foundation"] * PLACES, "waste", "waste"],
    "burying": [DISCARD_PILE],
    "lies_on": {
        _FIRST_SLOT_PILE + slot: UNDER[:, slot] + FIRST_PLACE_PILE for slot in range(SLOTS)
    },
}
TOKENS = token_encodings(_write_tokens, **PILES)


ACTION = Block(
    live=Field("1 for an open slot and for discarding; the other actions' fields are all 0"),
    legal=Field("the action is legal"),
    discards=Field("the action is to discard; its later fields are 0"),
    row=Field("the slot's row, 1 to 6, / 6"),
    carries=Field("slots that cannot be filled before this one, / 12"),
    outs=Field("its outs / 12", high=4),
    scarcity=Field("1 / (1 + its outs)"),
    own_outs=Field("its outs that fit no other open slot, / 12", high=4),
    in_pile=Field(
        "1/2 if the card under the offer fits it, plus 1/4, 1/8, 1/16 for the next three"
    ),
    neighbours=Field("filled slots beside it, / 2: each opens a slot above when this is filled"),
    good_outs=Field("outs that make a rich pair with every filled neighbour, / 12", high=4),
    prospect=Field("`scarcity_above`, averaged over its outs", high=2),
    walls=Field("its wall: filled neighbours of the two slots above it on each side, / 4"),
    wall_aces=Field("aces in the wall and beside it, / 2", high=2),
    wall_match=Field(
        "wall cards that make a rich pair with an out, averaged over outs, / 2", high=2
    ),
    suit_beside=Field("the stock's cards of its filled neighbours' suits, summed, / 12", high=2),
    open_beside=Field("open slots beside it, / 2"),
    match_beside=Field(
        "for those, the share of pairs of outs that are of one suit, summed", high=2
    ),
    wall_fit=Field("if legal: wall cards that make a rich pair with it, / 2", high=2),
    fewest_above=Field("if legal: outs of the poorest slot that the play opens, / 12", high=4),
    scarcity_above=Field("if legal: 1 / (1 + outs), summed over the slots that it opens", high=2),
    in_pile_above=Field("if legal: `in_pile`, summed over the slots that it opens", high=2),
    good_above=Field("if legal: `good_outs`, summed over the slots that it opens", high=8),
    scarcity_beside=Field("if legal: the open neighbours' `prospect` with it, summed", high=2),
    poorest_beside=Field(
        "if legal: the fewest of their outs that make a rich pair with it, / 12", high=4
    ),
    chains=Field("if legal: the card under the offer can be played next"),
)
POSITION = Block(
    stock=Field("cards in the stock / 45"),
    placed=Field("filled slots / 21"),
    pace=Field("empty slots / (empty slots + cards in the stock)"),
    pile=Field("cards under the offer, up to 4, / 4"),
    open_slots=Field("open slots / 6"),
    chance=Field("the chance that the next card of the stock fits an open slot"),
    aces=Field("aces in the stock / 4"),
    ace_on_offer=Field("the card on offer is an ace"),
    runs=Field("runs of three that the offer's rank is in, / 3"),
    ace_in_pile=Field("as `in_pile`, for aces"),
    suit_left=Field("cards in the stock of the offer's suit, / 12"),
    suit_showing=Field("open slots that take all of the offer's suit, / 6"),
)
_A = ACTION.at
_P = POSITION.at

_LANE_BESIDE = np.clip([LANE - 1, LANE + 1], 0, LANES - 1).astype(np.uint8)  # [side, slot]
_CARRIES = (LANE + 1) * (BASE - ROW - LANE) - 1
SUIT = np.array([(CLUBS << (card // 13 * 13)) & ~ACES for card in range(NO_CARD)] + [0])
WALL = np.array(  # [side, slot]: two places
    [np.c_[BESIDE[side, ABOVE[side]], BESIDE[side, ABOVE[side, ABOVE[side]]]] for side in (0, 1)]
)
_RUNS = np.array([3, 1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 2, 1] * 4 + [0])
_SIZES = np.vectorize(int.bit_count)((FITS[0] & ~ACES).astype(object))
RICH = (_SIZES >= 8) @ (1 << np.arange(NO_CARD + 1))  # [card]: its rich partners
_GOOD_WITH = np.append(RICH[:NO_CARD], ALL_CARDS)
SCARCITY = 1 / np.arange(1, 54)


@compiled
def _in_pile(position: Record, cards: int) -> float:
    weight = 0
    for depth in range(1, 5):
        weight = 2 * weight + has(cards, from_top(position, depth))
    return ratio(weight, 16)


@compiled
def _prospect(position: Record, card: int, partners: int) -> float:
    """The mean scarcity of a slot that rests on `card` and on one of `partners`."""
    stock = position.unseen & ~ACES
    total = 0.0
    choices = count(partners)
    while partners:
        total += SCARCITY[count(fits(position, card, lowest(partners)) & stock)]
        partners &= partners - 1
    return total / max(choices, 1)


@compiled
def good_outs(position: Record, slot: int, outs: int) -> int:
    for side in range(2):
        outs &= _GOOD_WITH[position.cards[BESIDE[side, slot]]]
    return int(count(outs))


@compiled
def open_beside(position: Record, slot: int, side: int) -> int:
    """The cards that the neighbouring slot takes, if there is one and it is open."""
    lane = _LANE_BESIDE[side, slot]
    is_open = BASE + position.next_slot[lane] == BESIDE[side, slot]
    return int(position.takes[lane] * is_open)


@compiled
def _describe_surroundings(position: Record, slot: int, outs: int, out: Array) -> int:
    """Fill the fields on a slot's neighbours and wall, and return the wall's cards."""
    stock = position.unseen & ~ACES
    wall = 0
    near = 0
    matches = 0
    for side in range(2):
        neighbour = position.cards[BESIDE[side, slot]]
        takes = open_beside(position, slot, side)
        if neighbour != NO_CARD:
            near |= 1 << neighbour
            out[_A.neighbours] += 1 / 2
            out[_A.prospect] += _prospect(position, neighbour, outs)
            out[_A.suit_beside] += count(stock & SUIT[neighbour]) / 12
            for level in range(2):
                card = position.cards[WALL[side, slot, level]]
                wall |= 1 << card
                matches += count(outs & RICH[card])
        elif takes:
            same = 0
            for suit in range(0, 52, 13):
                same += count(outs & SUIT[suit]) * count(takes & stock & SUIT[suit])
            out[_A.open_beside] += 1 / 2
            out[_A.match_beside] += same / max(count(outs) * count(takes & stock), 1)
    wall &= ALL_CARDS
    out[_A.walls] = ratio(count(wall), 4)
    out[_A.wall_aces] = ratio(count((wall | near) & ACES), 2)
    out[_A.wall_match] = matches / (2 * max(count(outs), 1))
    return wall


@compiled
def _describe_play(position: Record, slot: int, elsewhere: int, out: Array) -> None:
    """`elsewhere` is what the other open slots take."""
    stock = position.unseen & ~ACES
    card = from_top(position, 0)
    fewest = poorest = NO_CARD
    for side in range(2):
        opened = fits(position, card, position.cards[BESIDE[side, slot]])
        takes = open_beside(position, slot, side)
        if opened:
            elsewhere |= opened
            fewest = min(fewest, count(opened & stock))
            out[_A.scarcity_above] += SCARCITY[count(opened & stock)]
            out[_A.good_above] += good_outs(position, ABOVE[side, slot], opened & stock) / 12
            out[_A.in_pile_above] += _in_pile(position, opened)
        elif takes:
            poorest = min(poorest, count(takes & stock & RICH[card]))
            out[_A.scarcity_beside] += _prospect(position, card, takes & stock)
    out[_A.legal] = 1
    out[_A.fewest_above] = ratio(fewest * (fewest != NO_CARD), 12)
    out[_A.poorest_beside] = ratio(poorest * (poorest != NO_CARD), 12)
    out[_A.chains] = has(elsewhere, from_top(position, 1))


@compiled
def _taken_elsewhere(position: Record, takes: int) -> int:
    """What the other lanes take, given what this one does. Skipping a lane would mispredict."""
    once = 0
    twice = 0
    for lane in range(LANES):
        twice |= once & position.takes[lane]
        once |= position.takes[lane]
    return twice | (once & ~takes)


@compiled
def describe_slot(position: Record, lane: int, out: Array) -> None:
    """Fill the action block of a lane's open slot."""
    slot = position.next_slot[lane]
    takes = position.takes[lane]
    outs = takes & position.unseen & ~ACES
    elsewhere = _taken_elsewhere(position, takes)
    out[_A.live] = 1
    out[_A.row] = ratio(ROW[slot], 6)
    out[_A.carries] = ratio(_CARRIES[slot], 12)
    out[_A.outs] = ratio(count(outs), 12)
    out[_A.scarcity] = SCARCITY[count(outs)]
    out[_A.own_outs] = ratio(count(outs & ~elsewhere), 12)
    out[_A.good_outs] = ratio(good_outs(position, slot, outs), 12)
    out[_A.in_pile] = _in_pile(position, takes)
    wall = _describe_surroundings(position, slot, outs, out)
    if has(position.legal, slot):
        out[_A.wall_fit] = ratio(count(wall & RICH[from_top(position, 0)]), 2)
        _describe_play(position, slot, elsewhere, out)


@compiled
def describe_discard(position: Record, out: Array) -> None:
    out[_A.live] = out[_A.discards] = 1
    out[_A.legal] = has(position.legal, DISCARD)


@compiled
def describe_position(position: Record, out: Array) -> None:
    card = from_top(position, 0)
    empty = SLOTS - position.placed
    wanted = open_slots = showing = 0
    for lane in range(LANES):
        wanted |= position.takes[lane]
        open_slots += position.takes[lane] != 0
        showing += SUIT[card] & ~position.takes[lane] == 0
    out[_P.stock] = ratio(position.stock_size, STOCK)
    out[_P.placed] = ratio(position.placed, SLOTS)
    out[_P.pace] = empty / max(empty + position.stock_size, 1)
    out[_P.pile] = ratio(min(max(position.pile_size - 1, 0), 4), 4)
    out[_P.open_slots] = ratio(open_slots, LANES)
    out[_P.chance] = ratio(count(wanted & position.unseen), position.stock_size)
    out[_P.aces] = ratio(count(position.unseen & ACES), 4)
    out[_P.ace_on_offer] = has(ACES, card)
    out[_P.runs] = ratio(_RUNS[card], 3)
    out[_P.ace_in_pile] = _in_pile(position, ACES)
    out[_P.suit_left] = ratio(count(position.unseen & SUIT[card]), 12)
    out[_P.suit_showing] = ratio(showing * (card != NO_CARD), LANES)


@compiled
def _live(position: Record) -> int:
    actions = 1 << DISCARD
    for lane in range(LANES):
        actions |= (position.takes[lane] != 0) << position.next_slot[lane]
    return actions


@compiled
def _describe_action(position: Record, action: int, out: Array) -> None:
    if action == DISCARD:
        describe_discard(position, out)
    else:
        describe_slot(position, LANE[action], out)


FEATURES, MOVES = action_encodings(
    actions=SLOTS + 1,
    most_live=LANES + 1,
    action=ACTION,
    position=POSITION,
    live=_live,
    describe_action=_describe_action,
    describe_position=describe_position,
)

"""All that the player knows of a Pyramid position, as card numbers or as bits."""

import numpy as np

from solitaire_env.bits import copy, has, unpack
from solitaire_env.cards import ALL_CARDS, NO_CARD
from solitaire_env.compiling import Array, Record, compiled
from solitaire_env.encoding import CARD_BITS, CARD_WIDTH, Block, Encoding, Field
from solitaire_env.games.pyramid.position import (
    ABOVE,
    BASE,
    LANE,
    LANES,
    PLACES,
    SLOTS,
    STOCK,
    UNDER,
)
from solitaire_env.games.pyramid.rules import from_top, offer, review

_CARDS = Block(
    pyramid=Field("the 7 base cards, then the 21 slots; 52 is empty", PLACES, NO_CARD),
    pile=Field("the discard pile from its bottom to the card on offer, then 52s", STOCK, NO_CARD),
    offer=Field("the card on offer; 52 if there is none", high=NO_CARD),
    pile_size=Field("cards in the pile, with the one on offer", high=STOCK),
    stock_size=Field("cards in the stock", high=STOCK),
)
_ONEHOT = Block(
    pyramid=Field("the 7 base cards, then the 21 slots, 17 bits each", PLACES * CARD_WIDTH),
    pile=Field("the pile from the card on offer downwards, 17 bits each", STOCK * CARD_WIDTH),
    stock=Field("for each card, whether it is still in the stock", 52),
)
_NUMBER, _BIT = _CARDS.at, _ONEHOT.at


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
        copy(out, _BIT.pyramid + place * CARD_WIDTH, bits, CARD_WIDTH)
    for depth in range(position.pile_size):
        bits = CARD_BITS[from_top(position, depth)]
        copy(out, _BIT.pile + depth * CARD_WIDTH, bits, CARD_WIDTH)
    unpack(out, _BIT.stock, position.unseen, 52)


@compiled
def recall(position: Record, seen: Array, aces: int) -> bool:
    """Rebuild a position from its `cards` observation, with the stock in sorted order.

    False if the observation shows no possible position.
    """
    position.aces, position.unseen = aces, ALL_CARDS
    position.cards.fill(NO_CARD)
    position.pile.fill(NO_CARD)
    position.placed = position.pile_size = position.stock_size = 0
    for lane in range(LANES):
        position.next_slot[lane] = lane
    for i in range(PLACES + STOCK):
        card, slot = seen[_NUMBER.pyramid + i], i - BASE
        if card == NO_CARD and i >= BASE:
            continue
        if card >= NO_CARD or not has(position.unseen, card):
            return False
        position.unseen ^= 1 << card
        if slot >= SLOTS:
            position.pile[position.pile_size] = card
            position.pile_size += 1
            continue
        position.cards[i] = card
        if slot >= 0:
            if max(position.cards[UNDER[0, slot]], position.cards[UNDER[1, slot]]) == NO_CARD:
                return False
            position.next_slot[LANE[slot]] = ABOVE[1, slot]
            position.placed += 1
    for card in range(51, -1, -1):
        if has(position.unseen, card):
            position.stock_size += 1
            position.stock[STOCK - position.stock_size] = card
    for lane in range(LANES):
        review(position, lane)
    offer(position)
    return bool(position.pile_size > 0 or position.placed == SLOTS)


CARDS = Encoding(observe_cards, np.uint8, _CARDS)
ONEHOT = Encoding(observe_onehot, np.uint8, _ONEHOT)

"""The inputs of Pyramid's value network: which of some 2,500 facts hold in a position.

The position is one just before a card is turned, so the top of the pile counts as a discard. All
facts follow from the `cards` observation. *Outs* are the cards of the stock, aces aside, that fit.
"""

import numpy as np

from solitaire_env.bits import count, has, lowest
from solitaire_env.cards import ACES, CLUBS, NO_CARD
from solitaire_env.compiling import Array, Record, compiled
from solitaire_env.encoding import Block, Field
from solitaire_env.games.pyramid.features import RICH
from solitaire_env.games.pyramid.position import (
    LANE,
    UNDER,
    BASE,
    BESIDE,
    LANES,
    SLOTS,
    STOCK,
)
from solitaire_env.games.pyramid.rules import fits, from_top

_DEEP = 6  # cards this far down the pile count as out of reach

# Each field is a set of facts, of which at most one holds.
_SLOT = Block(
    outs=Field("an open slot's outs", 16),
    good_outs=Field("those that make a rich pair with every filled neighbour", 10),
    own_outs=Field("those that fit no other open slot", 8),
    depth=Field("how far down the pile the first card that fits lies", _DEEP + 1),
    prospect=Field("a slot over a card and an open slot: the mean outs that it will have", 16),
    scarcity=Field("the mean of 1 / (1 + those outs)", 12),
    beyond=Field("the mean number of them that make a rich pair with its filled neighbour", 10),
    follows=Field("outs of the open slot on which the top discard could follow", 4),
    between=Field("a slot over two open slots: the mean outs that it will have", 16),
    kind=Field("a slot over one card: that card's side and kind of rank", 2 * 4),
    suit=Field("the stock's cards of that card's suit", 12),
    blend=Field("a slot over a slot that is still closed: whether the likely suits agree", 2 * 3 * 4),
)
_WHOLE = Block(
    stock=Field("cards in the stock", STOCK + 1),
    pace=Field("filled slots, by a third of the stock", SLOTS * (STOCK // 3 + 1)),
    aces=Field("aces in the stock, by how far down the pile an ace lies", 5 * (_DEEP + 1)),
    wanted=Field("outs of all open slots together", 32),
    top=Field("the top discard's kind of rank, by the stock's cards of its suit", 5 * 13),
    reach=Field("which of the top four discards fit an open slot", 16),
)
_S, _W = _SLOT.at, _WHOLE.at
_SLOT_SIZE, _WHOLE_SIZE = _SLOT.size, _WHOLE.size

FACTS = _WHOLE_SIZE + SLOTS * _SLOT_SIZE
MOST_AT_ONCE = len(_W) + 4 * SLOTS + 2 * LANES

# Aces, then ranks by how many runs they are in; NO_CARD has a kind of its own.
_KIND = np.array([0, 1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 2, 1] * 4 + [4])
_SUIT = np.array([CLUBS << card // 13 * 13 for card in range(NO_CARD)] + [0])
_MIXED, _ANY = 4, 5
_SUIT_OF = np.array([card // 13 if card % 13 else _ANY for card in range(NO_CARD)])
_BLEND = np.array([[min(a, b) if a == b or _ANY in (a, b) else _MIXED for b in range(6)] for a in range(6)])
_NEAR = np.array([[sum(1 << c for c in range(52) if abs(c % 13 - card % 13) == d) & ~ACES for card in range(52)] for d in (1, 2)])
_SCARCITY = 1 / np.arange(1, 54)


@compiled
def _depth_of(position: Record, cards: int) -> int:
    found = 1 << _DEEP
    for depth in range(_DEEP):
        found |= has(cards, from_top(position, depth)) << depth
    return int(lowest(found))


@compiled
def _over_card(position: Record, card: int, next_card: int, outs: int, at: int, facts: Array) -> None:
    """Four facts about a slot that rests on `card` and on an open slot with these outs."""
    stock, top, choices = position.unseen & ~ACES, from_top(position, 0), max(count(outs), 1)
    total = beyond = follows = 0
    scarcity = 0.0
    while outs:
        out = lowest(outs)
        outs &= outs - 1
        takes = fits(position, card, out)
        left = takes & stock & ~(1 << out)
        total += count(left)
        scarcity += _SCARCITY[count(left)]
        beyond += count(left & RICH[next_card])
        follows += has(takes, top)
    facts[0] = at + _S.prospect + min(int(total / choices + 0.5), 15)
    facts[1] = at + _S.scarcity + int(11.9 * (scarcity / choices) ** 0.5)
    facts[2] = at + _S.beyond + (min(int(beyond / choices + 1.5), 9) if next_card != NO_CARD else 0)
    facts[3] = at + _S.follows + min(follows, 3)


@compiled
def _mean_outs(position: Record, left: int, right: int) -> float:
    """Over all pairs of a card of `left` and one of `right`."""
    stock = position.unseen & ~ACES
    pairs, total = max(count(left) * count(right) - count(left & right), 1), 0
    while left:
        card = lowest(left)
        left &= left - 1
        others = right & ~(1 << card)
        total += count(others & _SUIT[card]) * (count(stock & _SUIT[card]) - 2)
        total += count(others & _NEAR[0, card] & ~_SUIT[card]) * count(stock & _NEAR[0, card])
        total += count(others & _NEAR[1, card] & ~_SUIT[card]) * count(stock & _NEAR[0, card]) // 2
        total += count(others & ~_SUIT[card]) * position.stock_size // 26
    return float(total / pairs)


@compiled
def _likely_suit(outs: int) -> int:
    for suit in range(4):
        if 2 * count(outs & _SUIT[13 * suit]) > count(outs):
            return suit
    return _MIXED


@compiled
def list_facts(position: Record, facts: Array) -> int:
    """Write the numbers of the facts that hold, and return how many there are."""
    stock, top = position.unseen & ~ACES, from_top(position, 0)
    wanted = shared = 0
    for lane in range(LANES):
        shared |= wanted & position.takes[lane]
        wanted |= position.takes[lane]
    reach = 0
    for depth in range(4):
        reach |= has(wanted, from_top(position, depth)) << depth
    facts[0] = _W.stock + position.stock_size
    facts[1] = _W.pace + position.stock_size // 3 * SLOTS + position.placed
    facts[2] = _W.aces + count(position.unseen & ACES) * (_DEEP + 1) + _depth_of(position, ACES)
    facts[3] = _W.wanted + min(count(wanted & stock), 31)
    facts[4] = _W.top + _KIND[top] * 13 + count(stock & _SUIT[top])
    facts[5] = _W.reach + reach
    n = 6

    suits = 0  # three bits for each slot: the suit that is there, or likely to be
    for slot in range(SLOTS):
        card = position.cards[BASE + slot]
        if card != NO_CARD:
            suits |= _SUIT_OF[card] << 3 * slot
            continue
        at, lane = _WHOLE_SIZE + slot * _SLOT_SIZE, LANE[slot]
        left, right = position.cards[UNDER[0, slot]], position.cards[UNDER[1, slot]]
        if left != NO_CARD and right != NO_CARD:
            outs = good = position.takes[lane] & stock
            for side in range(2):
                neighbour = position.cards[BESIDE[side, slot]]
                good &= RICH[neighbour] if neighbour != NO_CARD else -1
            facts[n] = at + _S.outs + min(count(outs), 15)
            facts[n + 1] = at + _S.good_outs + min(count(good), 9)
            facts[n + 2] = at + _S.own_outs + min(count(outs & ~shared), 7)
            facts[n + 3] = at + _S.depth + _depth_of(position, position.takes[lane])
            n += 4
            suits |= _likely_suit(outs) << 3 * slot
            continue
        left_slot, right_slot = UNDER[0, slot] - BASE, UNDER[1, slot] - BASE
        left_outs = position.takes[lane] if position.next_slot[lane] == left_slot else 0
        right_outs = position.takes[lane + 1] if position.next_slot[lane + 1] == right_slot else 0
        left_suit, right_suit = suits >> 3 * left_slot & 7, suits >> 3 * right_slot & 7
        likely = _BLEND[left_suit, right_suit]
        suits |= likely << 3 * slot
        card, side = min(left, right), int(right != NO_CARD)
        if card != NO_CARD:
            facts[n] = at + _S.kind + 4 * side + _KIND[card]
            facts[n + 1] = at + _S.suit + min(count(stock & _SUIT[card]), 11)
            n += 2
        if card != NO_CARD and left_outs | right_outs:
            outs, next_card = (left_outs | right_outs) & stock, position.cards[BESIDE[side, slot]]
            _over_card(position, card, next_card, outs, at, facts[n:])
            n += 4
        elif left_outs and right_outs:
            mean = _mean_outs(position, left_outs & stock, right_outs & stock)
            facts[n] = at + _S.between + min(int(1.5 * mean + 0.5), 15)
            n += 1
        elif min(left_suit, right_suit) < _MIXED:
            agree = (likely < _MIXED) + (left_suit == right_suit)
            plenty = min(count(stock & _SUIT[13 * min(left_suit, right_suit)]) // 3, 3)
            facts[n] = at + _S.blend + 12 * (card != NO_CARD) + 4 * agree + plenty
            n += 1
    return n

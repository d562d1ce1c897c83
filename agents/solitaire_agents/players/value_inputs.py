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
    ABOVE,
    BASE,
    BESIDE,
    LANES,
    NO_SLOT,
    SLOTS,
    STOCK,
)
from solitaire_env.games.pyramid.rules import fits, from_top

_DEEP = 6  # cards this far down the pile count as out of reach

# Each field is a set of facts, of which at most one holds.
_SLOT = Block(
    outs=Field("an open slot's outs", 16),
    own_outs=Field("those that fit no other open slot", 8),
    depth=Field("how far down the pile the first card that fits lies", _DEEP + 1),
    held=Field("if the top discard fits: outs of the poorest slot that it would open", 9),
    kind=Field("a slot over a card and an open slot: that card's side and kind of rank", 2 * 4),
    suit=Field("the stock's cards of that card's suit", 12),
    prospect=Field("the mean outs that it will have", 16),
    poor=Field("the share of the open slot's outs that would leave it poor", 5),
    follows=Field("outs of the open slot on which the top discard could follow", 6),
    between=Field("a slot over two open slots: the share of their outs' pairs that are rich", 10),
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
MOST_AT_ONCE = len(_W) + LANES * (4 + 2 * 5)

# Aces, then ranks by how many runs they are in; NO_CARD has a kind of its own.
_KIND = np.array([0, 1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 2, 1] * 4 + [4])
_SUIT = np.array([CLUBS << card // 13 * 13 for card in range(NO_CARD)] + [0])


@compiled
def _depth_of(position: Record, cards: int) -> int:
    found = 1 << _DEEP
    for depth in range(_DEEP):
        found |= has(cards, from_top(position, depth)) << depth
    return int(lowest(found))


@compiled
def _over_card(position: Record, card: int, side: int, outs: int, at: int, facts: Array) -> None:
    """Five facts about a slot that rests on `card` and on an open slot with these outs."""
    stock, top, choices = position.unseen & ~ACES, from_top(position, 0), max(count(outs), 1)
    total = poor = follows = 0
    while outs:
        out = lowest(outs)
        outs &= outs - 1
        takes = fits(position, card, out)
        left = count(takes & stock & ~(1 << out))
        total += left
        poor += left < 3
        follows += has(takes, top)
    facts[0] = at + _S.kind + 4 * side + _KIND[card]
    facts[1] = at + _S.suit + min(count(stock & _SUIT[card]), 11)
    facts[2] = at + _S.prospect + min(int(total / choices + 0.5), 15)
    facts[3] = at + _S.poor + int(4 * poor / choices + 0.5)
    facts[4] = at + _S.follows + min(follows, 5)


@compiled
def _rich_share(left: int, right: int) -> float:
    pairs, rich = max(count(left) * count(right), 1), 0
    while left:
        rich += count(RICH[lowest(left)] & right & ~(left & -left))
        left &= left - 1
    return float(rich / pairs)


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

    for lane in range(LANES):
        slot, takes = position.next_slot[lane], position.takes[lane]
        if not takes:
            continue
        outs, poorest = takes & stock, 8
        for side in range(2):
            if ABOVE[side, slot] == NO_SLOT:
                continue
            above = _WHOLE_SIZE + ABOVE[side, slot] * _SLOT_SIZE
            neighbour = position.cards[BESIDE[side, slot]]
            if neighbour != NO_CARD:
                _over_card(position, neighbour, side, outs, above, facts[n:])
                n += 5
                poorest = min(poorest, count(fits(position, top, neighbour) & stock))
            elif side == 1 and BASE + position.next_slot[lane + 1] == BESIDE[side, slot]:
                share = _rich_share(outs, position.takes[lane + 1] & stock)
                facts[n] = above + _S.between + int(9 * share + 0.5)
                n += 1
        at = _WHOLE_SIZE + slot * _SLOT_SIZE
        facts[n] = at + _S.outs + min(count(outs), 15)
        facts[n + 1] = at + _S.own_outs + min(count(outs & ~shared), 7)
        facts[n + 2] = at + _S.depth + _depth_of(position, takes)
        facts[n + 3] = at + _S.held + poorest
        n += 3 + has(takes, top)
    return n

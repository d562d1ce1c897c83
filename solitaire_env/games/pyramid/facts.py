"""The facts that Pyramid's value networks read. Stored weights read them, so they never change.

`facts` starts with those of `facts-v1`. The position is one just before a card is turned, so the
top of the pile counts as a discard. *Outs*, *rich* pairs and *walls* are as in encodings.py. Most
of a network's strength comes from the facts on slots that are not open yet.
"""

from typing import Any

import numpy as np

from solitaire_env.core.cards import ACES, ALL_CARDS, NO_CARD
from solitaire_env.core.encoding import Block, Field, facts_encoding, note_fact
from solitaire_env.games.pyramid.encodings import RICH, SCARCITY, SUIT, WALL, good_outs, open_beside
from solitaire_env.games.pyramid.rules import (
    BASE,
    BESIDE,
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
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import count, has, lowest, scratch

_DEEP = 6  # cards this far down the pile count as out of reach

# Each field is a range of facts, of which one holds where the field applies.
_SLOT = Block(
    outs=Field("an open slot's outs", 16),
    good_outs=Field("those that make a rich pair with every filled neighbour", 10),
    own_outs=Field("those that fit no other open slot", 8),
    depth=Field("how far down the pile the first card that fits lies", _DEEP + 1),
    flush=Field("a closed slot: the outs that it can expect from resting on one suit", 12),
    kind=Field("a closed slot over one card: that card's side and kind of rank", 2 * 4),
    suit=Field("the stock's cards of that card's suit", 12),
    prospect=Field("a slot over a card and an open slot: the mean outs that it will have", 16),
    scarcity=Field("the mean of 1 / (1 + those outs)", 12),
    beyond=Field("the mean number of them that make a rich pair with its filled neighbour", 10),
    follows=Field("outs of the open slot on which the top discard could follow", 4),
    between=Field("a slot over two open slots: roughly, the mean outs that it will have", 16),
)
_WHOLE = Block(
    stock=Field("cards in the stock", STOCK + 1),
    pace=Field("filled slots, by a third of the stock", SLOTS * (STOCK // 3 + 1)),
    aces=Field("aces in the stock, by how far down the pile an ace lies", 5 * (_DEEP + 1)),
    wanted=Field("outs of all open slots together", 32),
    top=Field("the top discard's kind of rank, by the stock's cards of its suit", 5 * 13),
    reach=Field("which of the top four discards fit an open slot", 16),
    supply=Field("once for each suit: its cards in the stock, by the slots that want it", 13 * 12),
)
_S = _SLOT.at
_W = _WHOLE.at
_SLOT_SIZE = _SLOT.size
_WHOLE_SIZE = _WHOLE.size

_SUITS = 4 * PLACES  # for each place, its suit or a guess at it

# Aces, then ranks by how many runs they are in; NO_CARD has a kind of its own.
_KIND = np.array([0, 1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 2, 1] * 4 + [4])
_AS_SUITS = np.array([np.eye(4)[c // 13] if c % 13 else [0.8] * 4 for c in range(52)], np.float32)
_GAPS = np.abs(np.subtract.outer(np.arange(52) % 13, np.arange(52) % 13))
_NEXT_RANK, _NEXT_BUT_ONE = ((gap == _GAPS) @ (1 << np.arange(52)) for gap in (1, 2))


@compiled
def _depth_of(position: Record, cards: int) -> int:
    found = 1 << _DEEP
    for depth in range(_DEEP):
        found |= has(cards, from_top(position, depth)) << depth
    return int(lowest(found))


@compiled
def _note_open(
    position: Record, slot: int, shared: int, at: int, suits: Array, out: Array, n: int
) -> int:
    takes = position.takes[LANE[slot]]
    outs = takes & position.unseen & ~ACES
    n = note_fact(out, n, at + _S.outs + min(count(outs), 15))
    n = note_fact(out, n, at + _S.good_outs + min(good_outs(position, slot, outs), 9))
    n = note_fact(out, n, at + _S.own_outs + min(count(outs & ~shared), 7))
    n = note_fact(out, n, at + _S.depth + _depth_of(position, takes))
    for suit in range(4):
        suits[4 * (BASE + slot) + suit] = (count(outs & SUIT[13 * suit]) + 0.25) / (count(outs) + 1)
    return n


@compiled
def _note_flush(stock: int, slot: int, at: int, suits: Array, out: Array, n: int) -> int:
    """Guess a closed slot's suit: that of a flush under it, or else leaning to either card's."""
    left = suits[4 * UNDER[0, slot] :]
    right = suits[4 * UNDER[1, slot] :]
    flush = outs = 0.0
    for suit in range(4):
        flush += left[suit] * right[suit]
        outs += left[suit] * right[suit] * count(stock & SUIT[13 * suit])
    scale = 1 / max(flush, 1)
    mixed = max(1 - flush, 0)
    for suit in range(4):
        leaning = 0.15 + 0.2 * (left[suit] + right[suit])
        suits[4 * (BASE + slot) + suit] = left[suit] * right[suit] * scale + mixed * leaning
    return note_fact(out, n, at + _S.flush + min(int(1.3 * outs * scale), 11))


@compiled
def _note_prospect(
    position: Record, card: int, neighbour: int, outs: int, at: int, out: Array, n: int
) -> int:
    """For a slot that rests on `card` and on an open slot with these outs."""
    stock = position.unseen & ~ACES
    top = from_top(position, 0)
    choices = max(count(outs), 1)
    total = beyond = follows = 0
    scarcity = 0.0
    while outs:
        played = lowest(outs)
        outs &= outs - 1
        takes = fits(position, card, played)
        left = takes & stock & ~(1 << played)
        total += count(left)
        scarcity += SCARCITY[count(left)]
        beyond += count(left & RICH[neighbour])
        follows += has(takes, top)
    n = note_fact(out, n, at + _S.prospect + min(int(total / choices + 0.5), 15))
    n = note_fact(out, n, at + _S.scarcity + int(11.9 * (scarcity / choices) ** 0.5))
    n = note_fact(
        out, n, at + _S.beyond + min(int(beyond / choices + 1.5), 9) * (neighbour != NO_CARD)
    )
    return note_fact(out, n, at + _S.follows + min(follows, 3))


@compiled
def _outs_between(position: Record, left: int, right: int) -> float:
    """Estimates the mean over all pairs of cards, at the cost of one side only."""
    stock = position.unseen & ~ACES
    pairs = max(count(left) * count(right) - count(left & right), 1)
    total = 0
    while left:
        card = lowest(left)
        left &= left - 1
        suited = right & SUIT[card] & ~(1 << card)
        unsuited = right & ~SUIT[card]
        runs = 2 * count(unsuited & _NEXT_RANK[card]) + count(unsuited & _NEXT_BUT_ONE[card])
        total += count(suited) * (count(stock & SUIT[card]) - 2)
        total += runs * count(stock & _NEXT_RANK[card]) // 2
        total += count(unsuited) * position.stock_size // 26  # two linking cards, if unseen
    return float(total / pairs)


@compiled
def _note_closed(position: Record, slot: int, at: int, suits: Array, out: Array, n: int) -> int:
    stock = position.unseen & ~ACES
    lane = LANE[slot]
    n = _note_flush(stock, slot, at, suits, out, n)
    left = position.takes[lane] * (BASE + position.next_slot[lane] == UNDER[0, slot])
    right = position.takes[lane + 1] * (BASE + position.next_slot[lane + 1] == UNDER[1, slot])
    side = int(position.cards[UNDER[1, slot]] != NO_CARD)
    card = position.cards[UNDER[side, slot]]
    if card != NO_CARD:
        n = note_fact(out, n, at + _S.kind + 4 * side + _KIND[card])
        n = note_fact(out, n, at + _S.suit + min(count(stock & SUIT[card]), 11))
        if left | right:
            neighbour = position.cards[BESIDE[side, slot]]
            n = _note_prospect(position, card, neighbour, (left | right) & stock, at, out, n)
    elif left and right:
        outs = _outs_between(position, left & stock, right & stock)
        n = note_fact(out, n, at + _S.between + min(int(1.5 * outs + 0.5), 15))
    return n


@compiled
def _list_v1(position: Record, out: Array) -> int:
    stock = position.unseen & ~ACES
    top = from_top(position, 0)
    wanted = shared = reach = 0
    for lane in range(LANES):
        shared |= wanted & position.takes[lane]
        wanted |= position.takes[lane]
    for depth in range(4):
        reach |= has(wanted, from_top(position, depth)) << depth
    n = 0
    n = note_fact(out, n, _W.stock + position.stock_size)
    n = note_fact(out, n, _W.pace + position.stock_size // 3 * SLOTS + position.placed)
    n = note_fact(
        out, n, _W.aces + count(position.unseen & ACES) * (_DEEP + 1) + _depth_of(position, ACES)
    )
    n = note_fact(out, n, _W.wanted + min(count(wanted & stock), 31))
    n = note_fact(out, n, _W.top + _KIND[top] * 13 + count(stock & SUIT[top]))
    n = note_fact(out, n, _W.reach + reach)

    suits = scratch(_SUITS, np.float32)
    demand = scratch(4, np.float32)
    demand.fill(0)
    for slot in range(SLOTS):
        card = position.cards[BASE + slot]
        at = _WHOLE_SIZE + slot * _SLOT_SIZE
        if card != NO_CARD:
            for suit in range(4):
                suits[4 * (BASE + slot) + suit] = _AS_SUITS[card, suit]
            continue
        if position.next_slot[LANE[slot]] == slot and position.takes[LANE[slot]]:
            n = _note_open(position, slot, shared, at, suits, out, n)
        else:
            n = _note_closed(position, slot, at, suits, out, n)
        for suit in range(4):
            demand[suit] += suits[4 * (BASE + slot) + suit]
    for suit in range(4):
        supply = count(stock & SUIT[13 * suit])
        n = note_fact(out, n, _W.supply + 12 * supply + min(int(1.3 * demand[suit]), 11))
    return n


FACTS_V1 = facts_encoding(_list_v1, _WHOLE_SIZE + SLOTS * _SLOT_SIZE, 10 + 7 * SLOTS)


# Facts on what the next card could start: a chain of plays that goes on down the pile. Discarding a
# card that fits is worth most when the next card lets it be played after all. Outs include aces
# here, and most are counted as a share of the stock. Some chains of three are missed.
_STAGES = 11  # half the empty slots
_LATE = 16  # a stock this small is counted card by card

_CHAINS = Block(
    chains=Field("for 1, 2 and 3 plays: the stage, and the cards that start one", 3 * _STAGES * 8),
    ending=Field("late in the game: empty slots, and cards in the stock", 10 * _LATE),
    aces=Field("which of the top four discards are aces, and the stage", 16 * _STAGES),
    first=Field("a slot's row, its outs that the top discard follows, and where that fits", 6 * 27),
    second=Field("its row, and its outs that the second discard follows", 6 * 6),
    ways=Field("its row, the ways to fill it and the poorer slot above, and the stock", 6 * 10 * 3),
    late=Field("its row, its outs that leave an out above, and the most that one leaves", 6 * 25),
)
_MOST_CHAINS = 5 + 4 * LANES
_C = _CHAINS.at


@compiled
def _note_chains_at(
    position: Record, lane: int, homes: int, at: int, out: Array, n: int
) -> tuple[int, int, int]:
    """Also returns the outs that the top discard follows above, and those that two follow.

    `homes` has the lanes that take the top discard, and from bit 8 those that take the second.
    """
    slot = position.next_slot[lane]
    stock = position.unseen
    size = max(position.stock_size, 1)
    top = from_top(position, 0)
    second = from_top(position, 1)
    outs = position.takes[lane] & stock
    top_elsewhere = homes & 0xFF & ~(1 << lane)
    second_elsewhere = (homes >> 8) & ~(1 << lane)
    left = position.cards[BESIDE[0, slot]]
    right = position.cards[BESIDE[1, slot]]
    on_left_wall = has(fits(position, position.cards[WALL[0, slot, 0]], top), second)
    on_right_wall = has(fits(position, top, position.cards[WALL[1, slot, 0]]), second)
    two = three = seconds = ways = alive = most = 0
    while outs:
        card: Any = np.uint8(lowest(outs))
        outs &= outs - 1
        one = fits(position, left, card)
        other = fits(position, card, right)
        top_on_one = has(one, top)
        top_on_other = has(other, top)
        then_second = (
            (top_on_one & (has(other, second) | on_left_wall))
            | (top_on_other & (has(one, second) | on_right_wall))
            | ((top_on_one | top_on_other) & (second_elsewhere != 0))
            | (has(one | other, second) & (top_elsewhere != 0))
        )
        two |= (top_on_one | top_on_other) << card
        three |= then_second << card
        seconds += has(one | other, second)
        rest = (stock & ~(1 << card)) | (1 << top)
        poorer = min(count(one & rest) if one else 52, count(other & rest) if other else 52)
        ways = ways + poorer
        alive = alive + (poorer > 0)
        most = max(most, poorer)
    row = ROW[slot] - 1
    followed = min(14 * count(two) // size + (two != 0), 8)
    places = has(homes, lane) + (top_elsewhere != 0)
    n = note_fact(out, n, at + _C.first + (row * 9 + followed) * 3 + places)
    if seconds:
        n = note_fact(out, n, at + _C.second + row * 6 + min(10 * seconds // size, 5))
    ways = min(int(16 * ways**0.5 / size), 9)
    n = note_fact(out, n, at + _C.ways + (row * 10 + ways) * 3 + min(size // 8, 2))
    if size < _LATE:
        n = note_fact(out, n, at + _C.late + (row * 5 + min(alive, 4)) * 5 + min(most, 4))
    return n, two, three


@compiled
def _note_chains(position: Record, at: int, out: Array, n: int) -> int:
    """Add these facts, numbered from `at`, to the `n` in `out`, and return the new count."""
    homes = aces = one = two = three = 0
    for lane in range(LANES):
        for depth in range(2):
            homes |= has(position.takes[lane], from_top(position, depth)) << (8 * depth + lane)
    for lane in range(LANES):
        if not position.takes[lane]:
            continue
        slot = position.next_slot[lane]
        outs = position.takes[lane] & position.unseen
        for_top = homes & 0xFF & ~(1 << lane)
        for_second = (homes >> 8) & ~(1 << lane)
        one |= outs
        two |= outs if for_top else 0
        three |= outs if for_top and for_second and count(for_top | for_second) > 1 else 0
        if min(position.cards[BESIDE[0, slot]], position.cards[BESIDE[1, slot]]) != NO_CARD:
            n, two_above, three_above = _note_chains_at(position, lane, homes, at, out, n)
            two = two | two_above
            three = three | three_above

    empty = SLOTS - position.placed
    size = max(position.stock_size, 1)
    stage = empty // 2
    for plays, starters in enumerate((one, two, three)):
        sevenths = (7 * count(starters) + size - 1) // size
        n = note_fact(out, n, at + _C.chains + (plays * _STAGES + stage) * 8 + sevenths)
    if 0 < empty <= 10 and size <= _LATE:
        n = note_fact(out, n, at + _C.ending + (empty - 1) * _LATE + size - 1)
    for depth in range(4):
        aces |= has(ACES, from_top(position, depth)) << depth
    return note_fact(out, n, at + _C.aces + aces * _STAGES + stage) if aces else n


# These are shared by the slots of a row, and by left and right, so they are learned sooner.
_ROW = Block(
    onward=Field("a side's outs that let a good card follow above, and go on up the wall", 7 * 6),
    partners=Field("beside an open slot: its outs with 4 or more rich partners there, or 1", 7 * 5),
    both=Field("its outs that leave 3 or more outs on each side, and those that leave 7", 7 * 6),
    discard=Field("for the top two discards that fit it: depth, and the outs they leave", 2 * 6),
    after=Field("its outs after which the top discard has a good place above", 4),
)
_FACTS = Block(
    v1=Field("those of `facts-v1`", FACTS_V1.facts),
    due=Field("whether a card is about to be turned", 2),
    rows=Field("for each row of slots", LANES * _ROW.size),
    chains=Field("those on chains", _CHAINS.size),
)
_AT = _FACTS.at
_R = _ROW.at
_ROW_SIZE = _ROW.size
_GOOD_WITH = np.append(RICH[:NO_CARD], ALL_CARDS)


@compiled
def _fewest_left(position: Record, slot: int, card: int) -> int:
    """The outs of the poorest slot that playing this card would open; 11 if it opens none."""
    fewest = 11
    for side in range(2):
        opened = fits(position, card, position.cards[BESIDE[side, slot]])
        if opened:
            fewest = min(fewest, count(opened & position.unseen & ~ACES & ~(1 << card)))
    return fewest


@compiled
def _note_slot(position: Record, lane: int, out: Array, n: int) -> int:
    slot = position.next_slot[lane]
    stock = position.unseen & ~ACES
    top = from_top(position, 0)
    at = _AT.rows + (ROW[slot] - 1) * _ROW_SIZE
    outs = position.takes[lane] & stock
    poor = middling = followed = 0
    for side in range(2):
        neighbour = position.cards[BESIDE[side, slot]]
        partners = open_beside(position, slot, side) & stock
        good = _GOOD_WITH[position.cards[WALL[side, slot, 0]]]
        left = outs
        few = many = 0
        if neighbour == NO_CARD and not partners:
            continue
        while left:
            card: Any = np.uint8(lowest(left))
            left &= left - 1
            if neighbour == NO_CARD:
                choices = count(partners & RICH[card] & ~(1 << card))
                few = few + (0 < choices < 4)
                many = many + (choices >= 4)
                continue
            opened = fits(position, card, neighbour) & ~(1 << card)
            poor |= (count(opened & stock) < 3) << card
            middling |= (count(opened & stock) < 7) << card
            followed |= has(opened & good, top) << card
            choices = count(opened & stock & good)
            few = few + (1 < choices < 5)
            many = many + (choices >= 5)
        if neighbour == NO_CARD:
            n = note_fact(out, n, at + _R.partners + min((many + 1) // 2, 6) * 5 + min(few, 4))
        else:
            n = note_fact(out, n, at + _R.onward + min((many + 1) // 2, 6) * 6 + min(few, 5))
    if poor | middling:
        rich = min((count(outs & ~middling) + 1) // 2, 6)
        fair = min(count(middling & ~poor), 5)
        n = note_fact(out, n, at + _R.both + rich * 6 + fair)
    if followed:
        n = note_fact(out, n, at + _R.after + min((count(followed) - 1) // 2, 3))
    for depth in range(2):
        card = from_top(position, depth)
        if has(position.takes[lane], card):
            n = note_fact(
                out, n, at + _R.discard + 6 * depth + _fewest_left(position, slot, card) // 2
            )
    return n


@compiled
def list_facts(position: Record, out: Array) -> int:
    n = note_fact(out, _list_v1(position, out), _AT.due + is_due(position))
    for lane in range(LANES):
        if position.takes[lane]:
            n = _note_slot(position, lane, out, n)
    return _note_chains(position, _AT.chains, out, n)


FACTS = facts_encoding(list_facts, _FACTS.size, FACTS_V1.size + 1 + 6 * LANES + _MOST_CHAINS)

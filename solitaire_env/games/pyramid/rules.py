"""The rules of Pyramid Builder (docs/games/pyramid.md), with its stock and afterstates.

    slots                20                   lanes           0
                       18  19                               0   1
                     15  16  17                           0   1   2
                   11  12  13  14                       0   1   2   3
                  6   7   8   9  10                   0   1   2   3   4
                0   1   2   3   4   5               0   1   2   3   4   5
    base      .   .   .   .   .   .   .

A slot rests on the one before it in its lane, so only the lowest empty slot of a lane can be open.
That lets the rules look at six lanes instead of 21 slots.
"""

import numpy as np

from solitaire_env.core.cards import ALL_CARDS, NO_CARD
from solitaire_env.games import stock
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, has, mix

BASE = 7
SLOTS = 21
LANES = 6
STOCK = 45
DISCARD = 21  # the action
NO_SLOT = 21  # what is next in a full lane

# Places number the base cards and then the slots. One more place is always empty.
PLACES = BASE + SLOTS
NOWHERE = PLACES

_CELLS = [(row, lane) for row in range(1, BASE) for lane in range(BASE - row)]
_PLACE = {cell: place for place, cell in enumerate([(0, i) for i in range(BASE)] + _CELLS)}


def _places(rows: int, lanes: int) -> list[int]:
    """For each slot and NO_SLOT, the place that is so many rows up and lanes to the right."""
    return [_PLACE.get((row + rows, lane + lanes), NOWHERE) for row, lane in _CELLS] + [NOWHERE]


ROW = np.array([row for row, _ in _CELLS] + [0])
LANE = np.array([lane for _, lane in _CELLS] + [0])
# [side, slot], where side 0 is the left. Unsigned, which spares each index a test for negatives.
UNDER = np.array([_places(-1, 0), _places(-1, 1)], np.uint8)  # a place
BESIDE = np.array([_places(0, -1), _places(0, 1)], np.uint8)  # a place
ABOVE = np.array([_places(1, -1), _places(1, 0)], np.uint8) - BASE  # a slot or NO_SLOT

POSITION = np.dtype(
    [
        ("takes", np.int64, (LANES,)),  # the cards that fit each lane's next slot; none if closed
        ("unseen", np.int64),  # the cards in the stock
        ("legal", np.int64),
        ("next_slot", np.uint8, (LANES,)),
        ("cards", np.uint8, (PLACES + 1,)),
        ("pile", np.uint8, (STOCK,)),  # from the bottom; its top card is on offer
        ("stock", np.uint8, (STOCK,)),  # turned from the front
        ("pile_size", np.uint8),
        ("stock_size", np.int8),
        ("placed", np.int8),
        ("aces", np.uint8),
    ],
    align=True,
)


ACE_RULES = ("wild", "rank")


def _natural_sets() -> Array:
    """[left, right, played] for cards taken at face value."""
    suit, rank = np.divmod(np.arange(52, dtype=np.int8), 13)
    left_suit, right_suit, played_suit = np.ix_(suit, suit, suit)
    left, right, played = np.ix_(rank, rank, rank)
    one_suit = (left_suit == right_suit) & (right_suit == played_suit)
    one_rank = (left == right) & (right == played)
    spread = np.maximum(np.maximum(left, right), played) - np.minimum(
        np.minimum(left, right), played
    )
    run = (spread == 2) & (left != right) & (right != played) & (left != played)
    link = ((played_suit == left_suit) & (played == right)) | (
        (played_suit == right_suit) & (played == left)
    )
    sets: Array = one_suit | one_rank | run | link
    return sets


def _fits(aces: str) -> Array:
    """[left, right]: the set of cards that can be played on a pair. None fit on NO_CARD."""
    sets = _natural_sets()
    for axis in range(3):
        cards = np.moveaxis(sets, axis, 0)
        for ace in range(0, 52, 13):
            identities = cards if aces == "wild" else cards[ace : ace + 13]
            cards[ace] = identities.any(axis=0)
    fits = np.zeros((NO_CARD + 1, NO_CARD + 1), np.int64)
    fits[:52, :52] = sets @ (1 << np.arange(52, dtype=np.int64))
    return fits


FITS = np.stack([_fits(aces) for aces in ACE_RULES])


@compiled
def fits(position: Record, left: int, right: int) -> int:
    """The cards that can be played on a pair."""
    return int(FITS[position.aces, left, right])


@compiled
def from_top(position: Record, depth: int) -> int:
    """The card that lies under `depth` others in the pile, or NO_CARD. 0 is the card on offer."""
    return position.pile[position.pile_size - 1 - depth] if depth < position.pile_size else NO_CARD


@compiled
def slots_for(position: Record, card: int) -> int:
    """The open slots that a card fits."""
    slots = 0
    for lane in range(LANES):
        slots |= has(position.takes[lane], card) << position.next_slot[lane]
    return slots


@compiled
def won(position: Record) -> bool:
    return bool(position.placed == SLOTS)


@compiled
def score(position: Record) -> int:
    return position.stock_size if won(position) else 0


@compiled
def legal(position: Record) -> int:
    return int(position.legal)


@compiled
def review(position: Record, lane: int) -> None:
    """Work out what the next slot of a lane takes."""
    slot = position.next_slot[lane]
    left = position.cards[UNDER[0, slot]]
    right = position.cards[UNDER[1, slot]]
    position.takes[lane] = fits(position, left, right)


@compiled
def offer(position: Record) -> None:
    """Work out what may be done with the top card of the pile."""
    may_discard = position.stock_size > 0 and not won(position)
    position.legal = slots_for(position, from_top(position, 0)) | (may_discard << DISCARD)


@compiled
def turn(position: Record) -> None:
    """Move the next card from the stock to the pile."""
    position.pile[position.pile_size] = stock.take(position)
    position.pile_size += 1


@compiled
def place(position: Record, slot: int) -> None:
    """Move the top card of the pile to a slot."""
    position.pile_size -= 1
    position.cards[BASE + slot] = position.pile[position.pile_size]
    position.pile[position.pile_size] = NO_CARD
    position.placed += 1
    lane = LANE[slot]
    position.next_slot[lane] = ABOVE[1, slot]
    review(position, lane)
    review(position, max(lane - 1, 0))


@compiled
def move(position: Record, action: int) -> bool:
    """Play or discard the card on offer. Returns whether the next card is to be turned."""
    if action == DISCARD:
        return True
    place(position, action)
    return position.pile_size == 0 and not won(position)


@compiled
def play(position: Record, action: int) -> float:
    if move(position, action):
        turn(position)
    offer(position)
    return (action != DISCARD) / SLOTS


@compiled
def start(position: Record, deck: Array, aces: int) -> None:
    position.aces = aces
    position.cards.fill(NO_CARD)
    position.pile.fill(NO_CARD)
    position.unseen = ALL_CARDS
    for i in range(BASE):
        position.cards[i] = deck[i]
        position.unseen ^= 1 << deck[i]
    copy(position.stock, 0, deck[BASE:], STOCK)
    position.stock_size = STOCK
    position.pile_size = 0
    position.placed = 0
    for lane in range(LANES):
        position.next_slot[lane] = lane
        review(position, lane)
    turn(position)
    offer(position)


# With `recall`, these are the game's `Hidden`.
cards = stock.cards
lay = stock.lay
order = stock.order


@compiled
def recall(position: Record, seen: Array, variant: int) -> bool:
    """`seen` starts with the pyramid's places, and goes on with the pile."""
    position.aces = variant
    position.unseen = ALL_CARDS
    position.cards.fill(NO_CARD)
    position.pile.fill(NO_CARD)
    position.placed = 0
    position.pile_size = 0
    for lane in range(LANES):
        position.next_slot[lane] = lane
    for i in range(PLACES + STOCK):
        card = seen[i]
        slot = i - BASE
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
    stock.fill(position)
    for lane in range(LANES):
        review(position, lane)
    offer(position)
    return bool(position.pile_size > 0 or position.placed == SLOTS)


@compiled
def is_due(position: Record) -> bool:
    """With cards in the stock, only such a position has no legal action and is not won."""
    return position.legal == 0 and position.stock_size > 0 and not won(position)


@compiled
def begin(position: Record, action: int) -> bool:
    if move(position, action):
        position.legal = 0
        return True
    offer(position)
    return False


@compiled
def reveal(position: Record, card: int) -> bool:
    stock.bring_next(position, card)
    turn(position)
    offer(position)
    return False


@compiled
def key(position: Record) -> int:
    total = mix(position.legal, position.pile[STOCK - 1])
    for row in (position.cards[:28], position.pile[:44]):
        for word in row.view(np.uint32):
            total = mix(total, word)
    return total

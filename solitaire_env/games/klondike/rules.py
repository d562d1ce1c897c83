"""The rules of Klondike (docs/games/klondike.md), with its hidden cards and afterstates.

The face-up cards of a column always form a run, so their set gives their order. The highest of
them is the column's *first* card, and the lowest is its *exposed* card.

A card's *parents* are the two cards that it can lie on, and it is their *child*. Its *twin* is
the other card of its rank and colour. Twins have the same parents and the same children.
"""

import numpy as np

from solitaire_env.core.cards import ACES, ALL_CARDS, CLUBS, KINGS, NO_CARD
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, count, find_byte, has, lowest, mix

COLUMNS = 7
STOCK = 24
DEALT_FACE_DOWN = 21
DRAWS = (3, 1)

# Actions below TO_FOUNDATION move that card to a column. TO_FOUNDATION + suit sends one up.
TO_FOUNDATION = 52
CONCEDE = 56

# Where a card can be, besides face up in one of the columns.
IN_STOCK = 7
ON_FOUNDATION = 8
FACE_DOWN = 9

# The row and column of each card that is dealt, and where each column starts in `buried`.
DEALT_TO = np.array([(row, column) for row in range(COLUMNS) for column in range(row, COLUMNS)])
BURIED_FROM = np.array([column * (column - 1) // 2 for column in range(COLUMNS)])

POSITION = np.dtype(
    [
        ("columns", np.int64, (COLUMNS,)),  # the set of face-up cards in each
        ("face_up", np.int64),  # in all of them
        ("exposed", np.int64),
        ("first", np.int64),
        ("covering", np.int64),  # the first cards that lie on a face-down one
        ("hidden", np.int64),  # the face-down cards
        ("founded", np.int64),  # the cards on the foundations
        ("reach", np.int64),  # the cards that turning the stock brings to the top of the waste
        ("legal", np.int64),
        ("stock", np.uint8, (STOCK,)),  # waste and stock as one row, in the order of turning
        ("where", np.uint8, (52,)),
        ("buried", np.uint8, (DEALT_FACE_DOWN,)),  # the face-down cards, each column from its foot
        ("face_down", np.uint8, (COLUMNS,)),  # how many each column has
        ("stock_size", np.uint8),  # with the waste
        ("waste_size", np.uint8),
        ("draw", np.uint8),
        ("source", np.uint8),  # where the last card that moved came from
    ],
    align=True,
)


RANK = np.arange(52, dtype=np.uint8) % 13  # from 0. Unsigned spares an index a test for negatives
SUIT = np.arange(52, dtype=np.uint8) // 13

_BLACK_ACES = 1 | (1 << 39)
_RED_ACES = (1 << 13) | (1 << 26)


@compiled
def _other_colour(cards: int) -> int:
    black = (cards | (cards >> 39)) & CLUBS
    red = ((cards >> 13) | (cards >> 26)) & CLUBS
    return (black * _RED_ACES) | (red * _BLACK_ACES)


@compiled
def children(cards: int) -> int:
    return _other_colour((cards & ~ACES) >> 1)


@compiled
def parents(cards: int) -> int:
    return _other_colour((cards & ~KINGS) << 1)


@compiled
def twins(cards: int) -> int:
    black = ((cards & CLUBS) << 39) | (cards >> 39)
    return black | ((cards & (CLUBS << 13)) << 13) | ((cards & (CLUBS << 26)) >> 13)


@compiled
def next_up(founded: int) -> int:
    """The card that each foundation takes next."""
    return ((founded << 1) | ACES) & ~founded & ALL_CARDS


@compiled
def lowest_of(run: int) -> int:
    """The lowest card of a run as a set, which is empty if the run is."""
    ranks = (run | (run >> 13) | (run >> 26) | (run >> 39)) & CLUBS
    return run & (ACES * (ranks & -ranks))


@compiled
def lying_on(run: int, card: int) -> int:
    """The cards of a run that lie on one of them."""
    return int(run & (ACES * ((1 << RANK[card]) - 1)))


@compiled
def needless(founded: int) -> int:
    """The cards whose children, if not on a foundation, can go there as soon as they can move.

    Nothing ever has to lie on such a card. docs/reference/solver.md gives the reason.
    """
    waiting = ALL_CARDS & ~founded
    behind = waiting & ~next_up(founded)
    return ALL_CARDS & ~parents(waiting & (behind | parents(behind)))


@compiled
def card_of_suit(cards: int, suit: int) -> int:
    """The lowest of these cards that has this suit."""
    return int(lowest(cards & (CLUBS << (13 * suit))))


_PROGRESS = 1 / (DEALT_FACE_DOWN + 52)
_WORDS = STOCK // 8  # the stock is handled eight cards at a time


@compiled
def won(position: Record) -> bool:
    return bool(position.founded == ALL_CARDS)


@compiled
def score(position: Record) -> int:
    return int(count(position.founded))


@compiled
def legal(position: Record) -> int:
    return int(position.legal)


@compiled
def in_stock(position: Record) -> int:
    """The cards in the stock and the waste."""
    return int(ALL_CARDS & ~(position.face_up | position.hidden | position.founded))


@compiled
def is_due(position: Record) -> bool:
    """Whether the last move exposed a face-down card that has yet to be turned."""
    column = position.source
    return bool(column < COLUMNS and position.face_down[column] and not position.columns[column])


@compiled
def empty_columns(position: Record) -> int:
    return int(COLUMNS - count(position.first) - is_due(position))


@compiled
def free(position: Record) -> int:
    """The face-up cards that are exposed, or can be by moving what lies on them to their twin."""
    return int(position.exposed | (twins(position.exposed) & position.face_up))


@compiled
def to_columns(position: Record) -> int:
    """The cards that can move to a column."""
    cards = children(position.exposed) & (position.first | position.reach)
    if empty_columns(position):
        cards |= KINGS & (position.covering | position.reach)
    return int(cards)


@compiled
def to_foundations(position: Record) -> int:
    """The cards that can go up."""
    return int(next_up(position.founded) & (free(position) | position.reach))


@compiled
def sending_up(cards: int) -> int:
    """The actions that send these cards to their foundations."""
    actions = 0
    for suit in range(4):
        actions |= (cards & (CLUBS << (13 * suit)) != 0) << (TO_FOUNDATION + suit)
    return actions


@compiled
def offer(position: Record) -> None:
    """Work out the legal actions."""
    position.legal = to_columns(position) | sending_up(to_foundations(position))


@compiled
def card_moved(position: Record, action: int) -> int:
    """The card that a legal action names. Conceding names none."""
    if action < TO_FOUNDATION:
        return action
    return card_of_suit(~position.founded, action - TO_FOUNDATION)


@compiled
def stock_place(position: Record, card: int) -> int:
    """How many cards of the waste and the stock are turned before this one."""
    words = position.stock.view(np.int64)
    place = 0
    for word in range(_WORDS):
        byte = find_byte(words[word], card)
        place += (8 * word + byte) * (byte < 8)
    return place


@compiled
def cut(position: Record) -> int:
    """The size of the waste, or 0 if turning the waste over would bring the same cards in reach."""
    size = position.waste_size
    return size if position.draw == 3 and size % 3 and size < position.stock_size else 0


@compiled
def review_stock(position: Record) -> None:
    """Work out which cards are in reach."""
    size = position.stock_size
    if position.draw == 1 or size == 0:
        position.reach = in_stock(position)
        return
    reach = 1 << position.stock[size - 1]
    top = cut(position) - 1 if cut(position) else STOCK
    for turned in range(0, STOCK, 3):  # past the end too, since a fixed count is much quicker
        reach |= (1 << position.stock[turned + 2]) | (
            1 << position.stock[min(top + turned, STOCK - 1)]
        )
    position.reach = reach & ALL_CARDS


@compiled
def destination(position: Record, card: int) -> int:
    """The leftmost column that takes a card."""
    takers = parents(1 << card) & position.exposed
    column = 0
    if has(KINGS, card):
        while position.columns[column]:
            column += 1
        return column
    other = takers & (takers - 1) or takers
    return int(min(position.where[lowest(takers)], position.where[lowest(other)]))


@compiled
def put(position: Record, run: int, column: int) -> None:
    """Put a run on a column."""
    if not position.columns[column]:
        position.first |= run & ~children(run)
    position.exposed = (position.exposed & ~position.columns[column]) | lowest_of(run)
    position.columns[column] |= run
    position.face_up |= run
    while run:
        position.where[lowest(run)] = column
        run &= run - 1


@compiled
def _lift(position: Record, run: int, column: int) -> None:
    position.columns[column] ^= run
    position.face_up ^= run
    position.first &= ~run
    position.covering &= ~run
    position.exposed = (position.exposed & ~run) | lowest_of(position.columns[column])


@compiled
def _take_from_stock(position: Record, card: int) -> None:
    words = position.stock.view(np.int64)
    place = stock_place(position, card)
    for word in range(_WORDS):  # the cards after it move up a byte
        half = 4 * min(max(place - 8 * word, 0), 8)
        kept = (1 << half << half) - 1  # in halves, since a shift by 64 is undefined
        following = words[word + 1] & 0xFF if word + 1 < _WORDS else NO_CARD
        words[word] = (words[word] & kept) | (((words[word] >> 8) | (following << 56)) & ~kept)
    position.waste_size = place
    position.stock_size -= 1


@compiled
def move(position: Record, action: int) -> None:
    """Take any legal action but conceding, and turn no card."""
    card = card_moved(position, action)
    source = position.where[card]
    run = 1 << card
    if source != IN_STOCK:
        run |= lying_on(position.columns[source], card)
    # What goes to a column: the whole run, or what lay on a card that goes up.
    placed = run if action < TO_FOUNDATION else run ^ (1 << card)
    column = destination(position, lowest(placed & ~children(placed))) if placed else 0
    if source == IN_STOCK:
        _take_from_stock(position, card)
    else:
        _lift(position, run, source)
    if placed:
        put(position, placed, column)
    if action >= TO_FOUNDATION:
        position.founded |= 1 << card
        position.where[card] = ON_FOUNDATION
    if source == IN_STOCK:
        review_stock(position)
    position.source = source


@compiled
def show_card(position: Record, card: int, column: int) -> None:
    """Lay a card face up on a column that has no face-up card."""
    position.hidden &= ~(1 << card)
    put(position, 1 << card, column)
    if position.face_down[column]:
        position.covering |= 1 << card


@compiled
def turn(position: Record) -> None:
    """Turn the card that is due."""
    column = position.source
    position.face_down[column] -= 1
    show_card(position, position.buried[BURIED_FROM[column] + position.face_down[column]], column)


@compiled
def play(position: Record, action: int) -> float:
    if action == CONCEDE:
        position.legal = 0
        return 0.0
    move(position, action)
    turns = is_due(position)
    if turns:
        turn(position)
    offer(position)
    return (turns + (action >= TO_FOUNDATION)) * _PROGRESS


@compiled
def clear(position: Record, variant: int) -> None:
    """Take every card off the columns and the foundations."""
    position.columns.fill(0)
    position.face_up = position.exposed = position.first = position.covering = 0
    position.hidden = position.founded = 0
    position.draw = DRAWS[variant]
    position.source = IN_STOCK


@compiled
def start(position: Record, deck: Array, variant: int) -> None:
    clear(position, variant)
    position.where.fill(IN_STOCK)
    for i in range(52 - STOCK):
        card = deck[i]
        row = DEALT_TO[i, 0]
        column = DEALT_TO[i, 1]
        if row < column:
            position.buried[BURIED_FROM[column] + row] = card
            position.where[card] = FACE_DOWN
            position.hidden |= 1 << card
        else:
            position.face_down[column] = row
            show_card(position, card, column)
    copy(position.stock, 0, deck[52 - STOCK :], STOCK)
    position.stock_size = STOCK
    position.waste_size = 0
    review_stock(position)
    offer(position)
    position.legal = position.legal or 1 << CONCEDE


# Where these fields of `cards` start.
_STOCK = 52
_FACE_DOWN = 52 + STOCK
_WASTE_SIZE = 52 + STOCK + COLUMNS


@compiled
def cards(position: Record) -> int:
    return int(position.hidden)


@compiled
def card_at(position: Record, place: int) -> int:
    """The card in a place of `buried`, if it is still face down."""
    column = COLUMNS - 1
    while BURIED_FROM[column] > place:
        column -= 1
    if place >= BURIED_FROM[column] + position.face_down[column]:
        return NO_CARD
    return int(position.buried[place])


@compiled
def lay(position: Record, order: Array) -> None:
    laid = 0
    for column in range(COLUMNS):
        for row in range(position.face_down[column]):
            position.buried[BURIED_FROM[column] + row] = order[laid]
            laid += 1


@compiled
def order(position: Record, out: Array) -> None:
    listed = 0
    for column in range(COLUMNS):
        copy(out, listed, position.buried[BURIED_FROM[column] :], position.face_down[column])
        listed += position.face_down[column]


@compiled
def _recall_column(position: Record, seen: Array, column: int) -> bool:
    run = 0
    for card in range(52):
        if seen[card] == column:
            run |= 1 << card
    first = run & ~children(run)
    face_down = seen[_FACE_DOWN + column]
    position.face_down[column] = face_down
    if not run:
        return bool(face_down == 0)
    if count(first) != 1 or face_down > column:
        return False
    for rank in range(13):
        if count(run & (ACES << rank)) > 1:
            return False
    show_card(position, lowest(first), column)
    if run != first:
        put(position, run ^ first, column)
    return True


@compiled
def _recall_stock(position: Record, seen: Array) -> bool:
    left = in_stock(position)
    size = count(left)
    if size > STOCK or seen[_WASTE_SIZE] > size:
        return False
    position.stock.fill(NO_CARD)
    for place in range(size):
        card = seen[_STOCK + place]
        if not has(left, card):
            return False
        left ^= 1 << card
        position.stock[place] = card
    position.stock_size = size
    position.waste_size = seen[_WASTE_SIZE]
    review_stock(position)
    return True


@compiled
def recall(position: Record, seen: Array, variant: int) -> bool:
    """`seen` holds where each card is, then the stock, the face-down cards and the waste's size."""
    clear(position, variant)
    copy(position.where, 0, seen, 52)
    for card in range(52):
        if seen[card] == FACE_DOWN:
            position.hidden |= 1 << card
        elif seen[card] == ON_FOUNDATION:
            position.founded |= 1 << card
    if position.founded & ~((position.founded << 1) | ACES):
        return False
    position.buried.fill(NO_CARD)
    unlaid = position.hidden
    as_dealt = position.founded == 0
    for column in range(COLUMNS):
        if not _recall_column(position, seen, column):
            return False
        for row in range(position.face_down[column]):
            if not unlaid:
                return False
            position.buried[BURIED_FROM[column] + row] = lowest(unlaid)
            unlaid &= unlaid - 1
        as_dealt &= position.face_down[column] == column and count(position.columns[column]) == 1
    if unlaid or not _recall_stock(position, seen):
        return False
    offer(position)
    if as_dealt and not position.legal:
        position.legal = 1 << CONCEDE
    return True


@compiled
def begin(position: Record, action: int) -> bool:
    position.legal = 0
    if action == CONCEDE:
        return False
    move(position, action)
    if is_due(position):
        return True
    offer(position)
    return False


@compiled
def reveal(position: Record, card: int) -> bool:
    due = BURIED_FROM[position.source] + position.face_down[position.source] - 1
    for column in range(COLUMNS):
        for place in range(BURIED_FROM[column], BURIED_FROM[column] + position.face_down[column]):
            if position.buried[place] == card:
                position.buried[place] = position.buried[due]
    position.buried[due] = card
    turn(position)
    offer(position)
    return False


@compiled
def key(position: Record) -> int:
    """It leaves out which of two twins a card lies on, and which empty column a king took."""
    total = mix(mix(position.draw, position.legal), position.founded | (cut(position) << 52))
    total = mix(mix(total, position.face_up), position.first)
    for word in position.stock.view(np.int64):
        total = mix(total, word)
    for column in range(COLUMNS):
        covering = lowest(position.columns[column] & position.covering)
        total = mix(total, (position.face_down[column] << 8) | covering)
    return total

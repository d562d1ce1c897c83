"""Golf's observations: the cards as they lie, what each action would do, and facts for a network.

A *chain* is a row of plays with no card turned between them. rules.py defines *neighbours*. An
*out* is a card in the stock on which an exposed card could go.

No feature or fact names a suit. The features that start with `end_` describe the table after the
longest chain that the play starts, or for turning the stock the table as it is. The rules read the
same from king to ace as from ace to king, so facts give a rank as its *edge*: how far it is from
the nearer end. While a card is due, the top of the waste no longer counts.
"""

import numpy as np

from solitaire_env.core.cards import ACES, KINGS, NO_CARD
from solitaire_env.core.encoding import (
    BITS_A_CARD,
    CARD_BITS,
    Block,
    Encoding,
    Field,
    action_encodings,
    facts_encoding,
    note_fact,
    revealed_encoding,
)
from solitaire_env.core.view import (
    STOCK_PILE,
    token_encodings,
    write_action,
    write_due,
    write_height,
    write_pile,
)
from solitaire_env.games.golf.rules import (
    ABOVE,
    COLUMNS,
    NEIGHBOURS,
    OF_RANK,
    PLACES,
    RANK,
    ROWS,
    STOCK,
    TURN,
    exposed_in,
    legal,
    without,
)
from solitaire_env.games.stock import card_at
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, count, has, lowest, scratch, unpack

_CARDS = Block(
    columns=Field("the columns row by row, as they were dealt; 52 is empty", PLACES, NO_CARD),
    waste=Field("the waste from its bottom to its top, then 52s", 52, NO_CARD),
    top=Field("the top card of the waste", high=NO_CARD - 1),
    stock_size=Field("cards in the stock", high=STOCK),
)
_ONEHOT = Block(
    columns=Field(
        "for each column, its five cards from the exposed one downwards, 17 bits each",
        PLACES * BITS_A_CARD,
    ),
    top=Field("the top card of the waste", BITS_A_CARD),
    stock=Field("for each card, whether it is still in the stock", 52),
)
_NUMBER = _CARDS.at
_BIT = _ONEHOT.at


@compiled
def observe_cards(position: Record, out: Array) -> None:
    copy(out, _NUMBER.columns, position.columns, PLACES)
    copy(out, _NUMBER.waste, position.waste, 52)
    out[_NUMBER.top] = position.top
    out[_NUMBER.stock_size] = position.stock_size


@compiled
def observe_onehot(position: Record, out: Array) -> None:
    exposed = position.exposed
    while exposed:
        last = lowest(exposed)
        exposed &= exposed - 1
        at = _BIT.columns + last % COLUMNS * ROWS * BITS_A_CARD
        for place in range(last, -1, -COLUMNS):
            copy(out, at, CARD_BITS[position.columns[place]], BITS_A_CARD)
            at += BITS_A_CARD
    copy(out, _BIT.top, CARD_BITS[position.top], BITS_A_CARD)
    unpack(out, _BIT.stock, position.unseen, 52)


CARDS = Encoding(observe_cards, np.uint8, _CARDS)
ONEHOT = Encoding(observe_onehot, np.uint8, _ONEHOT)
REVEALED = revealed_encoding(ONEHOT, STOCK, card_at, "the stock, from the next card on")


FIRST_COLUMN_PILE = STOCK_PILE + 1
WASTE_PILE = FIRST_COLUMN_PILE + COLUMNS


@compiled
def _write_tokens(position: Record, out: Array) -> None:
    exposed = position.exposed
    while exposed:
        place = lowest(exposed)
        exposed &= exposed - 1
        row, column = divmod(place, COLUMNS)
        write_pile(out, FIRST_COLUMN_PILE + column, position.columns, column, row + 1, COLUMNS)
        if has(position.legal, column):
            write_action(out, column, position.columns[place], WASTE_PILE)
    write_pile(out, WASTE_PILE, position.waste, 0, position.waste_size, 1)
    write_height(out, STOCK_PILE, position.stock_size, position.stock_size)
    if has(position.legal, TURN):
        write_action(out, TURN, NO_CARD, WASTE_PILE)
    if position.due:
        write_due(out, WASTE_PILE)


TOKENS = token_encodings(
    _write_tokens, ["stock", *["tableau"] * COLUMNS, "foundation"], [WASTE_PILE]
)


MOST_TRIED = 256  # plays in one search for a chain: a stacked deck would allow billions

_DEPTHS = PLACES + 1


@compiled
def longest_chain(position: Record, first: int) -> tuple[int, int, int]:
    """The longest chain from an exposed place; of equals, the one that takes from taller columns.

    Returns its cards, the places that it leaves exposed, and how many plays were tried.
    """
    exposed = scratch(_DEPTHS, np.int64)
    taken = scratch(_DEPTHS, np.int64)
    untried = scratch(_DEPTHS, np.int64)
    merit = scratch(_DEPTHS, np.int64)
    exposed[0] = position.exposed
    untried[0] = 1 << first
    taken[0] = 0
    merit[0] = 0
    depth = tried = best_merit = best_taken = best_exposed = 0
    while depth >= 0 and tried < MOST_TRIED:
        place = lowest(untried[depth])
        untried[depth] &= untried[depth] - 1
        card = position.columns[place]
        tried = tried + 1
        now_exposed = without(exposed[depth], place)
        now_taken = taken[depth] | (1 << card)
        now_merit = merit[depth] + 128 + place // COLUMNS
        if now_merit > best_merit:
            best_merit = now_merit
            best_taken = now_taken
            best_exposed = now_exposed
        if not untried[depth]:
            depth -= 1
        following = now_exposed & position.fitting[RANK[card]]
        if following:
            depth += 1
            exposed[depth] = now_exposed
            untried[depth] = following
            taken[depth] = now_taken
            merit[depth] = now_merit
    return best_taken, best_exposed, tried


@compiled
def starters(position: Record, exposed: int) -> tuple[int, int]:
    """The cards that one of these places fits, and those that at least two of them fit."""
    once = twice = 0
    while exposed:
        neighbours = NEIGHBOURS[position.columns[lowest(exposed)]]
        exposed &= exposed - 1
        twice |= once & neighbours
        once |= neighbours
    return once, twice


@compiled
def shortfall(left: int, bases: int) -> int:
    """How many of the cards `left` cannot have a neighbour of their own among `bases` to go on.

    Ranks are served from the ace upwards, each from the rank below while that lasts.
    """
    short = 0
    below = 0  # the unused bases one rank down
    level = count(bases & ACES)  # and of this rank
    for rank in range(13):
        wanting = max(count(left & OF_RANK[rank]) - below, 0)
        above = count(bases & OF_RANK[ABOVE[rank]])
        short += max(wanting - above, 0)
        below = level
        level = max(above - wanting, 0)
    return short


ACTION = Block(
    live=Field("the action is legal; the other actions' fields are all 0"),
    turns=Field("the action is to turn the stock; its fields up to `branches` are 0"),
    height=Field("cards in the column / 5"),
    edge=Field("1 for an ace or a king, 1/2 for a two or a queen"),
    in_stock=Field("the card's neighbours in the stock / 4", high=2),
    in_columns=Field("its neighbours in the columns / 4", high=2),
    alike=Field("other cards of its rank in the columns or the stock, / 3"),
    under_outs=Field("the stock's neighbours of the card that it uncovers, / 4", high=2),
    chain=Field("cards in the longest chain that it starts, / 4", high=9),
    branches=Field("plays in all of its chains, beyond the longest, up to 16, / 8", high=2),
    end_outs=Field("the share of the stock that is an out"),
    end_choices=Field("the share of the stock that two exposed cards could go on"),
    end_columns=Field("columns that still have cards, / 7"),
    end_deep=Field("columns of three cards or more, / 4", high=2),
    end_edges=Field("aces and kings in the columns / 4", high=2),
    end_spare=Field("twos beyond the aces that need them, or queens beyond kings if fewer, / 4"),
    end_short=Field(
        "cards left without a neighbour to go on, up to 2: then the game is lost", 1, 2
    ),
    end_wins=Field("the columns are cleared"),
)
POSITION = Block(
    left=Field("cards in the columns / 35"),
    stock=Field("cards in the stock / 16"),
    pace=Field("cards in the columns for each card in the stock and one more, up to 8, / 4", 1, 2),
    plays=Field("cards that fit / 4", high=2),
    edges=Field("aces and kings in the columns / 4", high=2),
    stock_edges=Field("aces and kings in the stock / 4", high=2),
)
_A = ACTION.at
_P = POSITION.at

_EDGES = ACES | KINGS
_NEAR_EDGES = (ACES << 1) | (KINGS >> 1)


@compiled
def _describe_end(position: Record, left: int, exposed: int, out: Array) -> None:
    stock = position.unseen
    bases = position.unseen | left
    once, twice = starters(position, exposed)
    share = 1 / max(position.stock_size, 1)
    twos = count(bases & (ACES << 1)) - count(left & ACES) if left & ACES else 4
    queens = count(bases & (KINGS >> 1)) - count(left & KINGS) if left & KINGS else 4
    out[_A.end_outs] = count(once & stock) * share
    out[_A.end_choices] = count(twice & stock) * share
    out[_A.end_columns] = count(exposed) / COLUMNS
    out[_A.end_deep] = count(exposed >> (2 * COLUMNS)) / 4
    out[_A.end_edges] = count(left & _EDGES) / 4
    out[_A.end_spare] = max(min(twos, queens), 0) / 4
    out[_A.end_short] = min(shortfall(left, bases), 2)
    out[_A.end_wins] = left == 0


@compiled
def _describe_action(position: Record, action: int, out: Array) -> None:
    left = position.left
    exposed = position.exposed
    stock = position.unseen
    out[_A.live] = 1
    if action == TURN:
        out[_A.turns] = 1
    else:
        place = exposed_in(position, action)
        card = position.columns[place]
        chain, exposed, tried = longest_chain(position, place)
        out[_A.height] = (place // COLUMNS + 1) / 5
        out[_A.edge] = has(_EDGES, card) + has(_NEAR_EDGES, card) / 2
        out[_A.in_stock] = count(NEIGHBOURS[card] & stock) / 4
        out[_A.in_columns] = count(NEIGHBOURS[card] & left) / 4
        out[_A.alike] = (count((ACES << RANK[card]) & (left | stock)) - 1) / 3
        if place >= COLUMNS:
            out[_A.under_outs] = count(NEIGHBOURS[position.columns[place - COLUMNS]] & stock) / 4
        out[_A.chain] = count(chain) / 4
        out[_A.branches] = min(tried - count(chain), 16) / 8
        left ^= chain
    _describe_end(position, left, exposed, out)


@compiled
def _describe_position(position: Record, out: Array) -> None:
    out[_P.left] = count(position.left) / PLACES
    out[_P.stock] = position.stock_size / STOCK
    out[_P.pace] = min(count(position.left) / (position.stock_size + 1), 8) / 4
    out[_P.plays] = count(position.legal & ~(1 << TURN)) / 4
    out[_P.edges] = count(position.left & _EDGES) / 4
    out[_P.stock_edges] = count(position.unseen & _EDGES) / 4


FEATURES, MOVES = action_encodings(
    actions=TURN + 1,
    most_live=TURN + 1,
    action=ACTION,
    position=POSITION,
    live=legal,
    describe_action=_describe_action,
    describe_position=_describe_position,
)


# Each field is a range of facts, of which one holds wherever the field applies.
_FACTS = Block(
    top=Field("a card is due, or else the longest chain on the waste's top card", 1 + 12),
    pace=Field("cards in the stock, by cards in the columns", (STOCK + 1) * (PLACES + 1)),
    outs=Field("cards in the stock, by its outs", (STOCK + 1) * (STOCK + 1)),
    short=Field("cards that are left without a neighbour to go on", 3),
    rank=Field("a rank's edge, and its cards in the columns and in the stock", 7 * 5 * 5),
    supply=Field("its cards in the columns, and its neighbours there and in the stock", 4 * 9 * 9),
    column=Field("a column's cards, by half of the stock", 5 * (STOCK // 2 + 1)),
    card=Field("the cards on a card, its edge, and how far its rank is from the next", 5 * 7 * 5),
    chance=Field("the cards on it, its neighbours in the stock, and those as near the top", 5 * 36),
)
_AT = _FACTS.at
_EDGE = np.minimum(RANK, 12 - RANK)


@compiled
def _longest_now(position: Record) -> int:
    places = position.exposed & position.fitting[RANK[position.top]]
    longest = 0
    while places:
        longest = max(longest, count(longest_chain(position, lowest(places))[0]))
        places &= places - 1
    return longest


@compiled
def list_facts(position: Record, out: Array) -> int:
    left = position.left
    stock = position.unseen
    size = np.int64(position.stock_size)
    bases = left | stock
    top = 0
    if not position.due:
        bases = bases | (1 << position.top)
        top = 1 + min(_longest_now(position), 11)
    outs = count(starters(position, position.exposed)[0] & stock)
    n = 0
    n = note_fact(out, n, _AT.top + top)
    n = note_fact(out, n, _AT.pace + size * (PLACES + 1) + count(left))
    n = note_fact(out, n, _AT.outs + size * (STOCK + 1) + outs)
    n = note_fact(out, n, _AT.short + min(shortfall(left, bases), 2))

    in_stock = scratch(13, np.int64)
    for rank in range(13):
        cards = count(left & (ACES << rank))
        in_stock[rank] = count(stock & NEIGHBOURS[rank])
        n = note_fact(
            out, n, _AT.rank + (_EDGE[rank] * 5 + cards) * 5 + count(stock & (ACES << rank))
        )
        if cards:
            supply = count(left & NEIGHBOURS[rank]) * 9 + in_stock[rank]
            n = note_fact(out, n, _AT.supply + (cards - 1) * 81 + supply)

    layer = position.exposed
    nearer = 0
    depth = 0
    while layer:
        places = layer
        nearer = nearer | layer
        while places:
            place = lowest(places)
            places &= places - 1
            rank = RANK[position.columns[place]]
            gap = 4
            if place >= COLUMNS:
                under = RANK[position.columns[place - COLUMNS]]
                gap = min(int(abs(np.int64(rank) - np.int64(under))), 3)
            near = min(count(position.fitting[rank] & nearer), 3)
            n = note_fact(out, n, _AT.card + (depth * 7 + _EDGE[rank]) * 5 + gap)
            n = note_fact(out, n, _AT.chance + (depth * 9 + in_stock[rank]) * 4 + near)
            if depth == 0:
                n = note_fact(out, n, _AT.column + size // 2 * 5 + place // COLUMNS)
        layer = layer >> COLUMNS
        depth = depth + 1
    return n


FACTS = facts_encoding(list_facts, _FACTS.size, 4 + 2 * 13 + COLUMNS + 2 * PLACES)

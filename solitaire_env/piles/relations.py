"""Which cards need which, and how near each is to play. Features and facts both start from this.

A card's *parents* are those that it fits on, and it is their *child*. Cards with the same parents
are *alike*. Where a move builds a final pile in a fixed order, as on a foundation, the cards
*before* a card are those that must get there first, and they do not count as parents.

A known card that is not on a final pile is *in play*. It is *exposed* if nothing lies on it, and
*near* if it is one step from that. Any card, seen or not, that fits on some pile now is *wanted*.
A *spot* numbers a kind of pile and a depth there. Many games turn the stock three cards at a time,
so in the stock, and in a pile that refills it, depths also count in threes.
"""

from functools import cache

import numpy as np

from solitaire_env.core.cards import ALL_CARDS, NO_CARD
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import count, has, indices_of, lowest, members_of
from solitaire_env.piles.design import FACE_DOWN, STOCK, Design, Move, set_of
from solitaire_env.piles.packed import SLOTS, face_down, height, lowest_or_63, pile_of, top, under

_CARDS = range(52)
_MOST_PARENTS = 12  # a move on which more fit says too little about the card
_STACK, _RUNS, _RECYCLED, _STOCK = range(4)  # the styles of pile
_DEPTHS = 5  # that the spots of a plain stack tell apart
_EVERY_THIRD = set_of(range(2, 52, 3))
# For each style, the depths and the levels at which a card is near, as sets.
_NEAR = {
    _STACK: (set_of([1]), 0),
    _RUNS: (0, 0),  # all are, as `Table.in_runs` has them
    _RECYCLED: (set_of([1]), _EVERY_THIRD),
    _STOCK: (_EVERY_THIRD, set_of([0])),
}

RELATIONS = np.dtype(
    [
        *((name, np.int64, (SLOTS,)) for name in ("parents", "children", "alike", "before")),
        ("all_parents", np.int64),  # the cards that have a child
        ("refills", np.bool_),  # as in `Design`. Without it no level is near
        ("style", np.int8, (SLOTS,)),  # of each pile
        ("near_depths", np.int64, (SLOTS,)),  # for each pile, the depths at which a card is near
        ("near_levels", np.int64, (SLOTS,)),  # and the levels
        ("first_spot", np.uint8, (SLOTS,)),
        ("last_spot", np.uint8, (SLOTS,)),
        ("spots", np.int64),  # how many there are
    ],
    align=True,
)
# What is known of the cards of one table. All but `spaces` are sets of cards.
KNOWN = np.dtype(
    [
        ("unseen", np.int64),
        ("on_final", np.int64),
        ("in_play", np.int64),
        ("exposed", np.int64),
        ("final_tops", np.int64),
        # Only facts fill in the rest.
        ("near", np.int64),
        ("uncovering", np.int64),  # those whose leaving would uncover a pile or a face-down card
        ("wanted", np.int64),
        ("spaces", np.int64),  # how many empty piles in play would take a card
    ],
    align=True,
)


@cache
def relations_of(design: Design) -> Array:
    """`[1]` of RELATIONS."""
    parents = [0] * 52
    before = [0] * 52
    for move in design.card_moves:
        bases = _bases(design, move)
        ancestors = _ancestors(bases)
        in_order = not any((ancestors[card] >> card) & 1 for card in _CARDS)
        if in_order and design.final >= {*move.targets}:
            before = [old | new for old, new in zip(before, ancestors, strict=True)]
        elif max(each.bit_count() for each in bases) <= _MOST_PARENTS:
            parents = [old | new for old, new in zip(parents, bases, strict=True)]
    if not any(parents):  # the rules compare cards in some other way, and suits are a fair guess
        parents = [set_of(range(card + 1, 13 * (card // 13 + 1))) for card in _CARDS]

    relations = np.zeros(1, RELATIONS)
    relations["parents"][0, :52] = parents
    relations["all_parents"] = np.bitwise_or.reduce(parents)
    relations["refills"] = design.refills
    relations["before"][0, :52] = before
    for card in _CARDS:
        others = [other for other in _CARDS if other != card]
        relations["children"][0, card] = set_of(o for o in others if (parents[o] >> card) & 1)
        relations["alike"][0, card] = set_of(o for o in others if parents[o] == parents[card])
    _number_spots(design, relations[0])
    return relations


def _bases(design: Design, move: Move) -> list[int]:
    """For each card, those that this move can put it on."""
    bases = [0] * 52
    for suit, target in {design.piles[target].suit: target for target in move.targets}.items():
        for base in _CARDS if suit is None else range(13 * suit, 13 * suit + 13):
            for card in members_of(design.takes(move, target, base)):
                bases[card] |= 1 << base
    return bases


def _ancestors(bases: list[int]) -> list[int]:
    """The transitive closure, by Warshall's algorithm."""
    ancestors = bases.copy()
    for middle in _CARDS:
        for card in _CARDS:
            if (ancestors[card] >> middle) & 1:
                ancestors[card] |= ancestors[middle]
    return ancestors


def _number_spots(design: Design, relations: Record) -> None:
    relations["near_depths"], relations["near_levels"] = _NEAR[_STACK]
    first = 0
    for piles in [*design.kinds.values(), [STOCK] * design.refills]:
        if piles and not design.final >= {*piles}:
            style, size = _style(design, piles)
            relations["style"][piles] = style
            relations["near_depths"][piles], relations["near_levels"][piles] = _NEAR[style]
            relations["first_spot"][piles] = min(first, 255 - size)
            relations["last_spot"][piles] = min(first + size, 255) - 1
            first = min(first + size, 255)
    relations["spots"] = first


def _style(design: Design, piles: list[int]) -> tuple[int, int]:
    """How the spots of one kind of pile are numbered, and how many there are."""
    feeding = [move for move in design.moves if not {*piles}.isdisjoint(move.targets)]
    if piles == [STOCK]:
        return _STOCK, 9
    if design.piles[piles[0]].runs:
        return _RUNS, 6
    if design.refills and any(move.words for move in feeding):
        return _RECYCLED, 9
    tallest = 0
    for pile in (design.piles[number] for number in piles):
        shows_while_covered = pile.face_down < pile.cards
        tallest = max(tallest, pile.cards + len(pile.covered_by) * shows_while_covered)
    return _STACK, _DEPTHS if feeding else min(max(tallest, 1), _DEPTHS)


@compiled
def sort_known(table: Record, constants: Record, known: Record) -> None:
    """Fill in the first five fields of a record of KNOWN."""
    on_final = 0
    piles = constants.final
    while piles:
        on_final |= indices_of(table.pile, lowest(piles))
        piles &= piles - 1
    known.on_final = on_final
    sort_the_rest(table, constants, known)


@compiled
def sort_the_rest(table: Record, constants: Record, known: Record) -> None:
    """`sort_known`, where `known.on_final` is right already."""
    on_final = known.on_final
    known.unseen = table.unseen if constants.hides_cards else 0  # a 0 spares its readers work
    known.in_play = ALL_CARDS & ~known.unseen & ~on_final

    tops = table.tops & ~(1 << top(table, STOCK))
    places = table.due if constants.hides_cards else 0
    while places:  # a card that is due on a pile covers its top already
        tops &= ~(1 << top(table, table.due_on[lowest(places)]))
        places &= places - 1
    known.final_tops = tops & on_final

    exposed = tops & known.in_play
    cards = exposed if constants.has_covering else 0
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        is_covered = constants.covered_by[pile_of(table, card) & 63] & table.filled != 0
        exposed ^= is_covered << card
    known.exposed = exposed


@compiled
def wanted_cards(table: Record, constants: Record, routes: Array, known: Record) -> tuple[int, int]:
    """The wanted cards, and how many empty piles in play would take a card."""
    open_tops = known.final_tops | known.exposed
    wanted = 0
    for index in range(len(routes)):
        target = routes[index].target
        card = top(table, target) & 63
        is_open = has(open_tops, card) | has(~table.filled, target)
        wanted |= routes[index].takes[card] * is_open
    return wanted, count(constants.spaces & ~table.filled)


@compiled
def _depth_of(table: Record, constants: Record, card: int) -> int:
    """How many cards lie on a card, with the piles that cover it."""
    pile = pile_of(table, card) & 63
    depth = height(table, pile) - 1 - table.level[card & 63]
    if constants.has_covering:
        depth += count(constants.covered_by[pile] & table.filled)
    return int(depth)


@compiled
def spot_of(table: Record, constants: Record, relations: Record, card: int) -> int:
    """The spot of a card in play."""
    pile = pile_of(table, card) & 63
    level = table.level[card & 63]
    depth = _depth_of(table, constants, card)
    style = relations.style[pile]
    if style == _RUNS:
        base = under(table, card)
        spot = (base == FACE_DOWN) + 2 * (base == NO_CARD) + 3 * (depth == 0)
    elif style == _RECYCLED:
        spot = 3 * min(depth, 2) + level % 3
    elif style == _STOCK:
        third = depth % 3 if level else 2
        spot = 3 * min(depth // 3, 2) + third
    else:
        spot = depth
    return int(min(relations.first_spot[pile] + spot, relations.last_spot[pile]))


@compiled
def near_among(
    table: Record, constants: Record, relations: Record, known: Record, cards: int
) -> int:
    """Those of these cards that are near."""
    buried = cards & known.in_play & ~known.exposed
    near = table.in_runs
    left = buried & ~near
    at_once = 1 if constants.has_covering else 4  # where piles cover others, few cards are buried
    while left:
        for _ in range(at_once):
            card = lowest_or_63(left)
            left &= left - 1
            pile = pile_of(table, card) & 63
            is_near = has(relations.near_depths[pile], _depth_of(table, constants, card) & 63)
            if relations.refills:
                is_near |= has(relations.near_levels[pile], table.level[card] & 63)
            near |= is_near << card
    return int(near & buried)


@compiled
def cards_below(table: Record, constants: Record, card: int) -> int:
    """How many cards lie under a card, with the piles that it covers."""
    covered = constants.below[pile_of(table, card) & 63] & table.filled
    return int(table.level[card & 63] + count(covered))


@compiled
def uncovered_by(table: Record, constants: Record, card: int) -> int:
    """How many piles and face-down cards a card's leaving would uncover."""
    pile = pile_of(table, card) & 63
    uncovered = int(under(table, card) == FACE_DOWN and face_down(table, pile) > 0)
    covered = constants.covers[pile] & table.filled if table.level[card] == 0 else 0
    while covered:
        uncovered += constants.covered_by[lowest(covered)] & table.filled == 1 << pile
        covered &= covered - 1
    return uncovered


@compiled
def outs(relations: Record, known: Record) -> tuple[int, int]:
    """The unseen cards on which an exposed card would fit, and those on which two would."""
    once = twice = 0
    cards = known.exposed if known.unseen else 0
    while cards:
        for _ in range(4):
            parents = relations.parents[lowest_or_63(cards)]
            twice |= once & parents
            once |= parents
            cards &= cards - 1
    return once & known.unseen, twice & known.unseen

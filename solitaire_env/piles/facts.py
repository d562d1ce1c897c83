"""The facts that a value network reads, for any game of piles. None names a suit.

relations.py defines *parents*, *children*, *alike*, *before*, *spots*, *exposed*, *near* and
*wanted*. A fact is a few small numbers, and a *family* is all the facts that have the same kinds
of number. A number that is too large counts as its family's largest.
"""

from itertools import product
from math import prod

import numpy as np

from solitaire_env.core.cards import NO_CARD
from solitaire_env.core.encoding import Encoding, facts_encoding, note_fact
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import count, has, lowest, scratch
from solitaire_env.piles.compiled import constants_of, routes_of
from solitaire_env.piles.design import STOCK, Design
from solitaire_env.piles.packed import SLOTS, face_down, height, redeals, top, under
from solitaire_env.piles.relations import (
    KNOWN,
    cards_below,
    near_among,
    outs,
    relations_of,
    sort_known,
    spot_of,
    uncovered_by,
    wanted_cards,
)

_OF_CARDS = (
    "parents",  # spot; where its parents are; the cards before it, or else the stock's size; wanted
    "rank",  # spot; rank; the cards before it; redeals
    "alike",  # spot; alike cards that are unseen, and that are in play; parents that are left
    "followers",  # spot; its children that are exposed, that lead on, and that would turn a card
    "below",  # for the lowest known card of a pile: what it covers and turns; its parents
    "buried",  # the same, with its rank and whether it is wanted
    "waiting",  # for a wanted card in a stack: spot; level; redeals
    "gaps",  # for a card in a stack: spot; the ranks to the card under it, and to a final pile's
)
_OF_PILES = ("pile",)  # which; its face-down and its known cards; whether its top is out of reach
_OF_TABLE = (
    "pace",  # cards in the stock; other cards that are left
    "hidden",  # face-down cards outside the stock; a card is due; redeals; spaces
    "outs",  # unseen cards that one exposed card fits, and that two do; the stock's size; due
    "plays",  # wanted cards that are exposed, near and unseen; due
    "score",  # the score; redeals
)

_FAMILY = np.dtype([("start", np.int64), ("sizes", np.int64, (4,))])
_FAMILIES = np.dtype(
    [
        *((name, _FAMILY) for name in (*_OF_CARDS, *_OF_PILES, *_OF_TABLE)),
        (
            "parent_counts",
            np.int64,
            (9 * 4 * 4 * 4,),
        ),  # numbers the counts of parents that can occur
        ("pile_number", np.int64, (SLOTS,)),  # the same for piles that are interchangeable
        ("first_known", np.int64),  # the spots before this are those of unseen cards
        ("facts", np.int64),
    ],
    align=True,
)


def _families_of(design: Design) -> Array:
    """`[1]` of _FAMILIES: how the facts of each family are numbered."""
    array = np.zeros(1, _FAMILIES)
    families = array[0]
    relations = relations_of(design)[0]
    parents = max(int(each).bit_count() for each in relations["parents"])
    unseen = min(parents, 8) + 1 if design.face_down_places else 1
    known_spots = int(relations["spots"])
    counts = product(range(9), range(4), range(4), range(4))
    occurs = np.array(
        [
            n[0] < unseen and sum(n) <= parents and (known_spots > 1 or not any(n[2:]))
            for n in counts
        ]
    )
    families["parent_counts"] = np.cumsum(occurs) - 1
    names = [p if p in design.covering else design.piles[p].kind for p in design.numbers]
    families["pile_number"][design.numbers] = [
        [*dict.fromkeys(names)].index(name) for name in names
    ]

    alike = min(max(int(each).bit_count() for each in relations["alike"]), 3) + 1
    waits = 4 if relations["before"].any() else 1
    families["first_known"] = alike if waits == 1 and unseen > 1 else 1
    spots = int(families["first_known"]) + known_spots
    passes = 3 if design.refills else 1
    stock = design.piles[STOCK].cards + 1
    hidden = len(design.face_down_places) - design.piles[STOCK].cards + 1
    deepest = max(pile.face_down for pile in design.piles[STOCK + 1 :])
    # Where ranks run in a circle, none is special, and naming one would only add noise.
    ranks = 13 * (waits > 1 or len({int(p).bit_count() for p in relations["parents"][:52]}) > 1)
    stacks = max(design.opening_heights[STOCK + 1 :]) > 1 and not design.refills
    sizes = {
        "parents": (spots, int(occurs.sum()), max(waits, min(stock, 4)), 2),
        "rank": (spots, ranks, waits, passes),
        "alike": (spots, alike if unseen > 1 else 1, alike, min(parents, 8) + 1),
        "followers": (spots, min(parents, 3) + 1, min(parents, 3) + 1, 3),
        "below": (8, 3, unseen, 4),
        "buried": (8, 3, ranks, 2),
        "waiting": (spots, (stock + 2) // 3 * design.refills, passes, 1),
        "gaps": (spots, 14 * stacks, 14, 1),
        "pile": (len({*names}), min(deepest, 6) + 1, 6 if known_spots > 1 else 2, 2),
        "pace": (stock, 53 // 2 + 1 if design.refills else 53, 1, 1),
        "hidden": (hidden, 2, passes, 4),
        "outs": (11, 11, (stock + 3) // 4, 2),
        "plays": (5, 5, 4, 2),
        "score": (min(design.wins_at, 52) + 1, passes, 1, 1),
    }
    for name, radices in sizes.items():
        families[name] = (families["facts"], radices)
        families["facts"] += prod(radices)
    return array


@compiled
def _note(out: Array, noted: int, family: Record, a: int, b: int, c: int, d: int) -> int:
    """Add a family's fact for these numbers to a row of `noted` facts, unless it is not in use."""
    sizes = family.sizes
    if not sizes[0] * sizes[1] * sizes[2] * sizes[3]:
        return noted
    fact = min(a, sizes[0] - 1)
    fact = fact * sizes[1] + min(b, sizes[1] - 1)
    fact = fact * sizes[2] + min(c, sizes[2] - 1)
    fact = fact * sizes[3] + min(d, sizes[3] - 1)
    return note_fact(out, noted, family.start + fact)


@compiled
def _gap(card: int, other: int) -> int:
    """How many ranks another card is above a card, round the corner; 13 if there is none."""
    return (other - card + 52) % 13 if other < NO_CARD else 13


@compiled
def _tenths(cards: int, unseen: int) -> int:
    """The share of the unseen cards that are among these."""
    return int(10 * count(cards & unseen) // max(count(unseen), 1))


@compiled
def _parents_of(relations: Record, cards: int) -> int:
    parents = 0
    while cards:
        parents |= relations.parents[lowest(cards)]
        cards &= cards - 1
    return parents


@compiled
def _sort_cards(
    table: Record, constants: Record, relations: Record, routes: Array, known: Record
) -> None:
    """Fill in all of a record of KNOWN."""
    sort_known(table, constants, known)
    known.near = near_among(table, constants, relations, known, known.in_play)
    known.wanted, known.spaces = wanted_cards(table, constants, routes, known)
    known.uncovering = 0
    cards = known.in_play
    while cards:
        known.uncovering |= (uncovered_by(table, constants, lowest(cards)) > 0) << lowest(cards)
        cards &= cards - 1


@compiled
def _note_cards(
    table: Record, constants: Record, relations: Record, families: Record, known: Record, out: Array
) -> int:
    """Facts about each card that is unseen or in play. Returns their number."""
    unseen = table.unseen
    in_play = known.in_play
    far = in_play & ~(known.exposed | known.near)
    passes = redeals(table)
    leading = known.exposed & _parents_of(relations, known.exposed | known.near)
    n = 0
    cards = unseen | in_play
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        parents = relations.parents[card]
        alike = relations.alike[card]
        spot = 0
        if not has(unseen, card):
            spot = families.first_known + spot_of(table, constants, relations, card)
        elif families.first_known > 1:  # one unseen card speaks for all that are like it
            spot = min(count(alike & unseen), families.first_known - 1)
            cards &= ~(alike & unseen)
        wanted = has(known.wanted, card)
        waits = count(relations.before[card] & (unseen | in_play))
        time = waits if families.first_known == 1 else height(table, STOCK) // 6
        counts = min(count(parents & unseen), 8) * 4 + min(count(parents & known.exposed), 3)
        counts = counts * 4 + min(count(parents & known.near), 3)
        counts = counts * 4 + min(count(parents & far), 3)
        left = count(parents & (unseen | in_play | known.final_tops))
        n = _note(out, n, families.parents, spot, families.parent_counts[counts], time, wanted)
        n = _note(out, n, families.rank, spot, card % 13, waits, passes)
        n = _note(out, n, families.alike, spot, count(alike & unseen), count(alike & in_play), left)
        children = relations.children[card]
        follow = count(children & known.exposed)
        uncover = count(children & known.uncovering)
        n = _note(out, n, families.followers, spot, follow, count(children & leading), uncover)
        if has(unseen, card):
            continue
        base = under(table, card)
        if base >= NO_CARD:
            below = cards_below(table, constants, card)
            turns = uncovered_by(table, constants, card)
            hope = count(parents & unseen)
            n = _note(out, n, families.below, below, turns, hope, count(parents & known.exposed))
            n = _note(out, n, families.buried, below, turns, card % 13, wanted)
        if not has(table.in_runs, card):
            to_final = _gap(card, lowest(known.final_tops))
            n = _note(out, n, families.gaps, spot, _gap(card, base), to_final, 0)
            if wanted:
                n = _note(out, n, families.waiting, spot, table.level[card] // 3, passes, 0)
    return n


@compiled
def _note_table(
    position: Record,
    constants: Record,
    relations: Record,
    families: Record,
    known: Record,
    out: Array,
    n: int,
) -> int:
    """Facts about each pile in play, and about the whole table."""
    table = position.table
    hidden = 0
    for pile in range(STOCK + 1, table.piles):
        down = face_down(table, pile)
        hidden += down
        if height(table, pile) and not has(constants.final, pile):
            up = height(table, pile) - down
            closed = 1 - has(known.exposed, top(table, pile))
            n = _note(out, n, families.pile, families.pile_number[pile], down, up, closed)
    due = min(count(table.due), 1)
    passes = redeals(table)
    stock = height(table, STOCK)
    left = count(table.unseen | known.in_play) - stock
    single, double = outs(relations, known)
    once = _tenths(single, table.unseen)
    twice = _tenths(double, table.unseen)
    fitting = count(known.wanted & known.exposed)
    soon = count(known.wanted & known.near)
    hope = _tenths(known.wanted, table.unseen)
    n = _note(out, n, families.pace, stock, left * families.pace.sizes[1] // 53, 0, 0)
    n = _note(out, n, families.hidden, hidden, due, passes, known.spaces)
    n = _note(out, n, families.outs, once, twice, stock // 4, due)
    n = _note(out, n, families.plays, fitting, soon, hope, due)
    return _note(out, n, families.score, max(position.score, 0), passes, 0, 0)


def facts_of(design: Design) -> Encoding:
    constants = constants_of(design)
    routes = routes_of(design)
    relations = relations_of(design)
    families = _families_of(design)

    @compiled
    def list_facts(position: Record, out: Array) -> int:
        known = scratch(1, KNOWN)[0]
        _sort_cards(position.table, constants[0], relations[0], routes, known)
        n = _note_cards(position.table, constants[0], relations[0], families[0], known, out)
        return _note_table(position, constants[0], relations[0], families[0], known, out, n)

    most = 52 * len(_OF_CARDS) + len(design.piles) * len(_OF_PILES) + len(_OF_TABLE)
    return facts_encoding(list_facts, int(families[0]["facts"]), most)

"""The table as a numpy record, and the compiled twins of plain.py's functions.

Every game has the same record, so these functions compile once for all. Pickles hold it, so its
fields stay as they are. A face-down card has a *place*, in the order of `Design.face_down_places`.
Which card is in a place is kept beside the table, where no rule can reach it. A card is *due* from
when an action turns it until it is shown.
"""

from collections.abc import Sequence

import numpy as np

from solitaire_env.core.cards import NO_CARD
from solitaire_env.kernels import Record, compiled
from solitaire_env.kernels.bits import count, has, lowest
from solitaire_env.kernels.hints import in_memory
from solitaire_env.piles import plain
from solitaire_env.piles.design import FACE_DOWN, MAX_KEYWORDS, NO_PILE, STOCK, Function

SLOTS = 64  # of each array. A rule's index is cut to six bits, so that none reads outside it

TABLE = np.dtype(
    [
        ("unseen", np.int64),  # the cards that have not been shown
        ("tops", np.int64),  # the top cards, and at times bits for NO_CARD and FACE_DOWN
        ("in_runs", np.int64),  # the known cards of the piles in `runs`
        ("runs", np.int64),  # the piles in which any known card can be picked up
        ("discards", np.int64),  # piles
        ("filled", np.int64),  # the piles that have a card
        ("lowered", np.int64),  # the piles that this action has taken a card from
        ("places", np.int64),  # those that still hold a card, and not a due one
        ("due", np.int64),  # places
        ("pile", np.int8, (SLOTS,)),  # of each card
        ("level", np.int8, (SLOTS,)),  # of each card: how many lie under it
        ("under", np.int8, (SLOTS,)),
        ("top", np.int8, (SLOTS,)),
        ("height", np.int8, (SLOTS,)),  # of each pile, with the cards that are due on it
        ("face_down", np.int8, (SLOTS,)),  # of each pile, without those
        ("due_on", np.int8, (52,)),  # for each due place, its card's pile
        ("chosen", np.uint8, (MAX_KEYWORDS,)),
        ("redeals", np.uint8),
        ("piles", np.int8),  # one more than the highest number
    ],
    align=True,
)
POSITION = np.dtype(
    [
        ("table", TABLE),
        ("legal", np.int64),
        ("score", np.int64),
        ("card_for", np.int8, (SLOTS,)),  # the card that each legal action moves
        ("target_for", np.int8, (SLOTS,)),
        ("hidden", np.int8, (52,)),  # the card in each place
    ],
    align=True,
)


@compiled
def lowest_or_63(members: int) -> int:
    """`lowest`, with 63 for an empty set, so that it is always an index of the table's arrays.

    With it a loop can take several members a round. That is quicker where their number varies, as
    the processor then guesses the loop's end right.
    """
    member: int = lowest(members | (-1 << 63))
    return member


@compiled
def top(table: Record, pile: int) -> int:
    return int(np.int64(table.top[pile & 63]))


@compiled
def height(table: Record, pile: int) -> int:
    return int(np.int64(table.height[pile & 63]))


@compiled
def face_down(table: Record, pile: int) -> int:
    return int(np.int64(table.face_down[pile & 63]))


@compiled
def cards_in(table: Record, piles: Sequence[int]) -> int:
    total = 0
    for pile in in_memory(piles):
        total += height(table, pile)
    return total


@compiled
def pile_of(table: Record, card: int) -> int:
    return int(np.int64(table.pile[card & 63]))


@compiled
def under(table: Record, card: int) -> int:
    return int(np.int64(table.under[card & 63]))


@compiled
def above(table: Record, card: int) -> int:
    found = NO_CARD
    other = top(table, pile_of(table, card))
    while other != card and other < NO_CARD:
        found = other
        other = under(table, other)
    return found


@compiled
def redeals(table: Record) -> int:
    return int(np.int64(table.redeals))


@compiled
def chosen(table: Record, keyword: int) -> int:
    return int(np.int64(table.chosen[keyword % MAX_KEYWORDS]))


@compiled
def _grow(table: Record, pile: int, cards: int) -> None:
    table.height[pile & 63] += cards
    table.filled = (table.filled & ~(1 << pile)) | ((height(table, pile) != 0) << pile)


@compiled
def _set_top(table: Record, pile: int, card: int) -> None:
    table.tops = (table.tops & ~(1 << top(table, pile))) | (1 << card)
    table.top[pile & 63] = card


@compiled
def _next_level(table: Record, pile: int) -> int:
    card = top(table, pile)
    return int(table.level[card & 63] + 1) if card < NO_CARD else face_down(table, pile)


@compiled
def show(table: Record, card: int, pile: int) -> None:
    """Lay an unseen card on a pile, whose height counts it already."""
    base = top(table, pile)
    if base == FACE_DOWN and not face_down(table, pile):
        base = NO_CARD  # it is the card that lay face down there
    table.pile[card & 63] = pile
    table.level[card & 63] = _next_level(table, pile)
    table.under[card & 63] = base
    table.unseen &= ~(1 << card)
    table.in_runs |= has(table.runs, pile) << card
    _set_top(table, pile, card)


@compiled
def turn_later(table: Record, place: int, pile: int) -> None:
    """Note that the face-down card in a place is due on a pile."""
    table.places &= ~(1 << place)
    table.due |= 1 << place
    table.due_on[place] = pile


@compiled
def move(table: Record, card: int, pile: int) -> None:
    if card & ~63 or pile_of(table, card) in (NO_PILE, pile) or not STOCK <= pile < table.piles:
        raise RuntimeError("a rule made a move that cannot be made: check_game shows which")
    move_unchecked(table, card, pile)


@compiled
def move_unchecked(table: Record, card: int, pile: int) -> int:
    """`move`, for a card and a pile that the engine itself has found. Returns the cards moved."""
    source = pile_of(table, card) & 63
    last = top(table, source)
    rise = _next_level(table, pile) - table.level[card & 63]
    run = 1 << card
    other = last
    while other != card:
        run |= 1 << other
        table.pile[other & 63] = pile
        table.level[other & 63] += rise
        other = under(table, other)
    relink(table, card, last, source, pile)
    table.level[card & 63] += rise
    table.in_runs = (table.in_runs & ~run) | (run * has(table.runs, pile))
    _grow(table, source, -count(run))
    _grow(table, pile, count(run))
    return run


@compiled
def relink(table: Record, card: int, last: int, source: int, pile: int) -> None:
    """The part of a move that changes what lies on what. `last` is the top of `source`."""
    base = under(table, card)
    covered = top(table, pile)
    table.lowered |= 1 << source
    table.tops = ((table.tops | (1 << base)) & ~(1 << covered)) | (1 << last)
    table.pile[card & 63] = pile
    table.under[card & 63] = covered
    table.top[source] = base
    table.top[pile & 63] = last


@compiled
def draw(table: Record, pile: int) -> None:
    if top(table, STOCK) != FACE_DOWN:
        move(table, top(table, STOCK), pile)
        return
    if not STOCK < pile < table.piles:
        raise RuntimeError("a rule drew a card onto no pile: check_game shows where")
    turn_later(table, 52 - face_down(table, STOCK), pile)
    table.face_down[STOCK] -= 1
    if not face_down(table, STOCK):
        table.top[STOCK] = NO_CARD
    _grow(table, STOCK, -1)
    _grow(table, pile, 1)


@compiled
def turn_over(table: Record, pile: int) -> None:
    while top(table, pile) < NO_CARD:
        move(table, top(table, pile), STOCK)
    table.redeals += 1


@compiled
def _check_readable(table: Record, pile: int) -> None:
    if has(table.discards, pile & 63):
        raise ValueError("a rule uses a card of a pile with discard=True: check_game shows where")


@compiled
def _guarded_top(table: Record, pile: int) -> int:
    _check_readable(table, pile)
    return top(table, pile)


@compiled
def _guarded_under(table: Record, card: int) -> int:
    _check_readable(table, pile_of(table, card))
    return under(table, card)


@compiled
def _guarded_above(table: Record, card: int) -> int:
    _check_readable(table, pile_of(table, card))
    return above(table, card)


@compiled
def _guarded_turn_over(table: Record, pile: int) -> None:
    _check_readable(table, pile)
    turn_over(table, pile)


@compiled
def _guarded_move(table: Record, card: int, pile: int) -> None:
    _check_readable(table, pile_of(table, card))
    move(table, card, pile)


# Searches merge all orders of a discard pile. So a rule that could tell them apart is stopped, as
# it is in plain Python: in a game that was never checked, it would give wrong verdicts.
FOR_RULES: dict[Function, Function] = {
    plain.top: _guarded_top,
    plain.under: _guarded_under,
    plain.above: _guarded_above,
    plain.move: _guarded_move,
    plain.turn_over: _guarded_turn_over,
    plain.height: height,
    plain.cards_in: cards_in,
    plain.face_down: face_down,
    plain.pile_of: pile_of,
    plain.redeals: redeals,
    plain.chosen: chosen,
    plain.draw: draw,
}
# A hint to the solver changes no position's future, so it may look.
FOR_HINTS = FOR_RULES | {plain.top: top, plain.under: under, plain.above: above}

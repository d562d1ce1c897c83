"""How the solver searches Pyramid Builder. docs/reference/solver.md gives the reasons in full."""

from solitaire_env.core.cards import ACES, NO_CARD
from solitaire_env.core.deals import draw_below
from solitaire_env.games.pyramid.rules import (
    ABOVE,
    BASE,
    BESIDE,
    DISCARD,
    LANE,
    LANES,
    NO_SLOT,
    SLOTS,
    STOCK,
    fits,
    from_top,
)
from solitaire_env.kernels import Record, compiled
from solitaire_env.kernels.bits import count, has, lowest


@compiled
def key(position: Record) -> tuple[int, int, int]:
    """A card that carries all it ever will matters only in that it is used up."""
    used = 0
    shape = 0
    carrying = 0
    for slot in range(SLOTS):
        card = position.cards[BASE + slot]
        if card != NO_CARD:
            used |= 1 << card
            shape |= 1 << slot
            for side in range(2):
                above = ABOVE[side, slot]
                if above != NO_SLOT and position.cards[BASE + above] == NO_CARD:
                    carrying = (carrying << 6) | card  # ten cards at most, so they fit
                    break
    return used, (shape << 8) | position.stock_size, carrying


@compiled
def _within_reach(position: Record, wanted: int) -> int:
    """The cards that a win with this score could still play."""
    cards = 0
    for i in range(STOCK - position.stock_size, STOCK - wanted):
        cards |= 1 << position.stock[i]
    # A card of the pile is reached only by playing all those on it.
    for depth in range(min(position.pile_size, SLOTS - position.placed)):
        cards |= 1 << from_top(position, depth)
    return cards


@compiled
def hopeless(position: Record, wanted: int) -> bool:
    if position.stock_size < wanted:
        return True
    cards = _within_reach(position, wanted)
    if count(cards) < SLOTS - position.placed:
        return True
    # Hall's condition: any k open slots need k different cards between them.
    scarce = 0
    for lane in range(LANES):
        takes = position.takes[lane]
        scarce |= (takes != 0 and count(takes & cards) < LANES) << lane
    group = scarce
    while group:
        candidates = 0
        for lane in range(LANES):
            candidates |= position.takes[lane] * has(group, lane)
        if count(candidates & cards) < count(group):
            return True
        group = (group - 1) & scarce
    return False


@compiled
def pick(position: Record, untried: int, stream: Record) -> int:
    """Mostly play rather than discard, in a slot that few cards fit and that opens rich slots."""
    card = from_top(position, 0)
    best = DISCARD
    best_merit = -1000
    if has(untried, DISCARD):
        best_merit = draw_below(stream, 12) - 12
    slots = untried & ~(1 << DISCARD)
    while slots:
        slot = lowest(slots)
        slots &= slots - 1
        outs = count(position.takes[LANE[slot]] & position.unseen & ~ACES)
        merit = draw_below(stream, 12) - min(outs, 8)
        for side in range(2):
            opened = fits(position, card, position.cards[BESIDE[side, slot]])
            if opened:
                merit += min(count(opened & position.unseen & ~ACES), 6) - 4
        if merit > best_merit:
            best = slot
            best_merit = merit
    return best

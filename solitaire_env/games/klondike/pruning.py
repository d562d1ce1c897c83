"""How the solver searches Klondike. docs/reference/solver.md gives the reasons in full.

*Parents*, *children* and *twins* are as in rules.py. A *covering* card lies on a face-down one,
and a *foot* is a first card that lies on the table.
"""

import numpy as np

from solitaire_env.core.cards import ALL_CARDS, KINGS
from solitaire_env.core.deals import draw_below
from solitaire_env.games.klondike.rules import (
    BURIED_FROM,
    COLUMNS,
    CONCEDE,
    IN_STOCK,
    TO_FOUNDATION,
    card_moved,
    children,
    cut,
    empty_columns,
    in_stock,
    needless,
    next_up,
    offer,
    parents,
    review_stock,
    sending_up,
    to_foundations,
    twins,
)
from solitaire_env.kernels import Record, compiled
from solitaire_env.kernels.bits import count, has, lowest, scratch


@compiled
def key(position: Record) -> tuple[int, int, int]:
    """It leaves out which of two twins a card lies on, and which empty column a king took."""
    return position.founded | (cut(position) << 52), position.face_up, position.first


@compiled
def loosen(position: Record) -> bool:
    """Turning one card at a time allows every move that turning three does."""
    if position.draw == 1:
        return False
    position.draw = 1
    review_stock(position)
    offer(position)
    return True


@compiled
def _safe(position: Record, ups: int) -> int:
    """The cards that can go up at no cost."""
    harmless = position.face_up
    if position.draw == 1:
        harmless = ALL_CARDS
    elif position.stock_size and not cut(position):
        harmless |= 1 << position.stock[position.stock_size - 1]
    return int(ups & needless(position.founded) & harmless)


@compiled
def _needed(position: Record, movers: int) -> tuple[int, int]:
    """The stock cards that lead to a move of a column's card: in a column, and on a foundation."""
    stock = in_stock(position)
    open_to = position.exposed | twins(position.exposed)
    wanted = parents(movers) | twins(next_up(position.founded) & position.face_up)
    down = up = 0
    while wanted & stock & ~open_to & ~down:
        down |= wanted & stock & ~open_to
        wanted = parents(down)
    wanted = position.face_up
    while wanted:
        wanted = (wanted >> 1) & ~KINGS & stock
        up |= wanted
    return down, up


@compiled
def worth_trying(position: Record, previous: int) -> int:
    ups = to_foundations(position)
    downs = position.legal & ALL_CARDS
    if not ups | downs:
        return int(position.legal)
    safe = _safe(position, ups)
    if safe:
        return sending_up(safe & -safe)

    stock = position.reach
    movers = position.covering
    feet = position.first & ~position.covering
    if KINGS & (movers | stock):
        movers |= feet
    stock_downs = stock_ups = stock
    if position.draw == 1:
        stock_downs, stock_ups = _needed(position, movers)
    if empty_columns(position):  # only now, as a king may take the last one to let a foot move
        movers &= ~feet
    downs &= movers | stock_downs
    ups &= position.face_up | stock_ups

    # The stock's last card may have gone up as a safe move, before anything else was tried.
    forced = previous >= TO_FOUNDATION and position.waste_size == position.stock_size
    if previous >= 0 and position.source == IN_STOCK and not forced:
        # Only moves that could not have been made before this one.
        enabled = later = 0
        if previous >= TO_FOUNDATION:
            later = 1 << card_moved(position, previous)
        elif not twins(1 << previous) & position.exposed:
            enabled = children(1 << previous)
            later = twins(1 << previous) & position.face_up
        if position.draw == 3:
            downs &= enabled | stock | (feet if KINGS & stock else 0)
            ups &= later | stock
        elif previous < TO_FOUNDATION:
            downs = downs & enabled
            ups = ups & later
    elif 0 <= previous < TO_FOUNDATION and not position.columns[position.source]:
        downs = downs & KINGS
        ups = 0
    return int(downs | sending_up(ups))


@compiled
def hopeless(position: Record, wanted: int) -> bool:
    """Play a relaxed game, with the whole stock in reach and room for any number on a card."""
    if wanted > 52:
        return True
    stock = in_stock(position)
    founded = position.founded
    bases = position.exposed
    riding = position.face_up & ~position.first
    feet = position.first & ~position.covering
    spaces = KINGS if empty_columns(position) else 0
    covering = scratch(COLUMNS, np.int64)
    rows = scratch(COLUMNS, np.int64)
    unfinished = 0
    for column in range(COLUMNS):
        covering[column] = position.columns[column] & position.covering
        rows[column] = position.face_down[column]
        unfinished |= covering[column]
    while unfinished:
        before = founded + bases + spaces
        loose = stock | bases | (twins(bases) & position.face_up)
        while next_up(founded) & loose:
            founded |= next_up(founded) & loose
        taken = children(bases) | spaces
        bases |= (parents(founded & riding) & position.face_up) | (taken & stock)
        leaving = founded | taken
        if feet & leaving:
            spaces = KINGS
        for column in range(COLUMNS):
            while covering[column] & leaving:
                rows[column] -= 1
                card = 1 << position.buried[BURIED_FROM[column] + rows[column]]
                bases |= card
                unfinished ^= covering[column]
                covering[column] = card if rows[column] else 0
                unfinished |= covering[column]
                feet |= card ^ covering[column]
        if before == founded + bases + spaces:
            return True
    return False


@compiled
def pick(position: Record, untried: int, stream: Record) -> int:
    """Mostly turn cards, from the deepest column first, or take a stock card that lets one turn."""
    if not untried & (untried - 1):
        return int(lowest(untried))
    best = CONCEDE
    best_merit = -1000
    while untried:
        action = lowest(untried)
        untried &= untried - 1
        card = card_moved(position, action)
        merit = draw_below(stream, 16)
        if has(position.covering, card):
            merit += 8 + position.face_down[position.where[card]]
        elif action < TO_FOUNDATION and children(1 << card) & position.covering:
            merit += 6
        if action >= TO_FOUNDATION:
            merit -= 2 * count(children(1 << card) & position.hidden)
        if merit > best_merit:
            best = action
            best_merit = merit
    return best

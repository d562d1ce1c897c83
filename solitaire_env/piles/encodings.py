"""What the player knows of a game of piles, as numbers or bits, and the way back to a position."""

from collections.abc import Mapping
from functools import cache
from types import SimpleNamespace

import numpy as np

from solitaire_env.core import view
from solitaire_env.core.cards import NO_CARD
from solitaire_env.core.encoding import (
    BITS_A_CARD,
    CARD_BITS,
    Block,
    Encoding,
    Field,
    revealed_encoding,
)
from solitaire_env.core.view import token_encodings, write_action
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import copy, count, has, lowest, scratch, unpack
from solitaire_env.piles.compiled import Engine, constants_of, turn_exposed
from solitaire_env.piles.design import FACE_DOWN, NO_PILE, STOCK, Design
from solitaire_env.piles.packed import SLOTS, face_down, height, pile_of, show, under

_MOST_REDEALS = 4  # that `onehot` tells apart


@cache
def cards_block(design: Design) -> Block:
    piles = len(design.piles)
    return Block(
        pile=Field("for each card, the number of its pile; 0 if it is unseen", 52, piles - 1),
        level=Field("for each card, how many lie under it; 0 if it is unseen", 52, 51),
        height=Field("for each pile's number, its cards", piles, 52),
        face_down=Field("for each pile's number, its unseen cards", piles, 52),
        redeals=Field("how often the stock has been refilled", high=255),
        due=Field("in an afterstate, the pile on which a card is shown next; else 0", 1, piles - 1),
    )


def cards_encoding(design: Design) -> Encoding:
    at = cards_block(design).at
    piles = len(design.piles)

    @compiled
    def observe_cards(position: Record, out: Array) -> None:
        table = position.table
        copy(out, at.pile, table.pile, 52)
        copy(out, at.level, table.level, 52)
        copy(out, at.height, table.height, piles)
        copy(out, at.face_down, table.face_down, piles)
        out[at.redeals] = table.redeals
        out[at.due] = table.due_on[lowest(table.due)] if table.due else NO_PILE

    return Encoding(observe_cards, np.uint8, cards_block(design))


def bit_encodings(design: Design) -> tuple[Encoding, Encoding]:
    """`onehot` and `revealed`."""
    piles = len(design.piles)
    first = design.first_place
    block = Block(
        pile=Field(f"for each card, which of the {piles} numbers its pile has", 52 * piles),
        under=Field(
            "for each card, the known card that it lies on, 17 bits each", 52 * BITS_A_CARD
        ),
        top=Field("for each card, whether it is the top of its pile", 52),
        face_down=Field("for each card that was dealt face down, whether it still is", 52 - first),
        redeals=Field(f"how often the stock has been refilled: 0 to {_MOST_REDEALS}", 5),
    )
    at = block.at

    @compiled
    def observe_onehot(position: Record, out: Array) -> None:
        table = position.table
        for card in range(52):
            base = min(under(table, card), NO_CARD)
            out[at.pile + card * piles + pile_of(table, card)] = 1
            copy(out, at.under + card * BITS_A_CARD, CARD_BITS[base], BITS_A_CARD)
        unpack(out, at.top, table.tops, 52)
        unpack(out, at.face_down, table.places >> first, 52 - first)
        out[at.redeals + min(np.int64(table.redeals), _MOST_REDEALS)] = 1

    @compiled
    def hidden_at(position: Record, index: int) -> int:
        place = first + index
        return int(position.hidden[place]) if has(position.table.places, place) else NO_CARD

    onehot = Encoding(observe_onehot, np.uint8, block)
    order = "the cards that were dealt face down, each pile from its top and the stock last"
    return onehot, revealed_encoding(onehot, 52 - first, hidden_at, order)


def tokens_of(design: Design) -> Mapping[str, Encoding]:
    """`tokens` and `visible`."""
    turns = [move.targets for move in design.moves if STOCK in move.sources]
    wastes = {targets[0] for targets in turns if len(targets) == 1}
    kinds = ["stock" if design.piles[STOCK].cards or design.refills else "none"]
    for pile in design.numbers[1:]:
        in_play = "waste" if pile in wastes else "tableau"
        kinds.append("foundation" if pile in design.final else in_play)
    # A pile from which any card can be played lies spread out.
    burying = {pile for pile in design.discards | wastes if not design.piles[pile].runs}
    onto = [action.move.targets for action in design.actions]
    only_target = np.array([each[0] if len(each) == 1 else NO_PILE for each in [*onto, ()]])
    of_cards = design.card_actions
    piles = len(design.piles)

    @compiled
    def write_tokens(position: Record, out: Array) -> None:
        table = position.table
        copy(out, view.PILE, table.pile, 52)
        copy(out, view.UNDER, table.under, 52)
        copy(out, view.HEIGHT, table.height, piles)
        copy(out, view.UNSEEN, table.face_down, piles)
        due = table.due
        while due:
            out[view.UNSEEN + table.due_on[lowest(due)]] += 1
            due &= due - 1
        out[view.REDEALS] = table.redeals
        for card in range(52):  # an unseen card's pile has no height
            out[view.DEPTH + card] = max(height(table, table.pile[card]) - 1 - table.level[card], 0)
        actions = position.legal
        while actions:
            action = lowest(actions)
            actions &= actions - 1
            if has(of_cards, action):
                write_action(out, action, position.card_for[action], position.target_for[action])
            else:
                write_action(out, action, NO_CARD, only_target[action])

    lies_on = {
        pile: [other for other in design.numbers if pile in design.piles[other].covered_by]
        for pile in design.covering
    }
    return token_encodings(write_tokens, kinds, [STOCK] * design.refills + sorted(burying), lies_on)


@compiled
def _hidden_cards(position: Record) -> int:
    return int(position.table.unseen)


@compiled
def _lay_hidden(position: Record, order: Array) -> None:
    laid = 0
    for place in range(52):
        holds = has(position.table.places | position.table.due, place)
        position.hidden[place] = order[laid] if holds else NO_CARD
        laid += holds


@compiled
def _order_of_hidden(position: Record, out: Array) -> None:
    places = position.table.places | position.table.due
    for listed in range(count(places)):
        out[listed] = position.hidden[lowest(places)]
        places &= places - 1


@compiled
def _keep_face_down(table: Record, constants: Record, counts: Array) -> bool:
    """Take cards off an undealt table until each pile has so many, all face down."""
    for pile in range(STOCK, table.piles):
        if counts[pile] > face_down(table, pile):
            return False
        for _ in range(face_down(table, pile) - np.int64(counts[pile])):
            table.places ^= 1 << lowest(table.places & constants.places_of[pile])
        table.face_down[pile] = table.height[pile] = counts[pile]
        table.top[pile] = FACE_DOWN if counts[pile] else NO_CARD
    return True


@compiled
def _lay_known(table: Record, piles: Array, levels: Array) -> bool:
    """Lay each known card on its pile, from the lowest level up. False if they do not stack."""
    at_level = scratch(SLOTS, np.int64)
    at_level.fill(0)
    for card in range(52):
        at_level[levels[card] & 63] |= (piles[card] != NO_PILE) << card
    for level in range(SLOTS):
        while at_level[level]:
            card = lowest(at_level[level])
            at_level[level] &= at_level[level] - 1
            pile = piles[card] & 63
            if height(table, pile) != level:
                return False
            show(table, card, pile)
            table.height[pile] += 1
    total = 0
    table.filled = 0
    for pile in range(STOCK, table.piles):
        total += height(table, pile)
        table.filled |= (height(table, pile) != 0) << pile
    return total == 52


def hidden_part(engine: Engine) -> SimpleNamespace:
    """The game's `Hidden`."""
    constants = constants_of(engine.design)
    at = cards_block(engine.design).at
    choose = engine.choose
    open_game = engine.open

    @compiled
    def recall(position: Record, seen: Array, variant: int) -> bool:
        position.table = constants[0].undealt
        table = position.table
        if not _keep_face_down(table, constants[0], seen[at.face_down :]):
            return False
        if not _lay_known(table, seen[at.pile :], seen[at.level :]):
            return False
        table.lowered = table.filled
        turn_exposed(table, constants[0])
        if table.due:
            return False
        unseen = table.unseen
        places = table.places
        while places:
            position.hidden[lowest(places)] = lowest(unseen)
            places &= places - 1
            unseen &= unseen - 1
        table.redeals = seen[at.redeals]
        choose(table, variant)
        open_game(position)
        return True

    return SimpleNamespace(
        cards=_hidden_cards, lay=_lay_hidden, order=_order_of_hidden, recall=recall
    )

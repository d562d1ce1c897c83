"""What the player knows of a game of piles, as numbers or bits, and the way back to a position."""

from functools import cache
from types import SimpleNamespace

import numpy as np

from solitaire_env.contract.encoding import BITS_A_CARD, CARD_BITS, Block, Encoding, Field
from solitaire_env.contract.standard_encodings import revealed_encoding
from solitaire_env.deck.cards import NO_CARD
from solitaire_env.kernels.arrays import Array, Record
from solitaire_env.kernels.bits import copy, has, lowest, scratch, unpack
from solitaire_env.kernels.compiling import compiled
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

    return SimpleNamespace(cards=_hidden_cards, lay=_lay_hidden, recall=recall)

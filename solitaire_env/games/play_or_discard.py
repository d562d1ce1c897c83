"""Play or Discard: Pyramid Builder with the slot chosen and the forced moves made."""

import re
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from solitaire_env.core.cards import card_text, plain_cards
from solitaire_env.core.encoding import Block, Encoding, Field, action_encodings, revealed_encoding
from solitaire_env.core.game import NO_ACTION, Game, Variant
from solitaire_env.core.scene import Move, Scene, Space
from solitaire_env.core.view import Pile, PileMove, token_encodings, write_action
from solitaire_env.games.pyramid import display, encodings
from solitaire_env.games.pyramid import rules as pyramid
from solitaire_env.games.pyramid.facts import FACTS
from solitaire_env.games.pyramid.rules import (
    BASE,
    BESIDE,
    DISCARD,
    LANE,
    LANES,
    NO_SLOT,
    SLOTS,
    STOCK,
)
from solitaire_env.kernels import Array, Record, compiled, kernel
from solitaire_env.kernels.bits import count, has, lowest
from solitaire_env.text.tables import Fields

LEAVE = 0
PLAY = 1
BOTH = 0b11


@compiled
def chosen_slot(position: Record) -> int:
    """The slot that the card on offer would go to, or NO_SLOT if it fits none."""
    card = pyramid.from_top(position, 0)
    best = NO_SLOT
    best_merit = -1000
    slots = position.legal & ~(1 << DISCARD)
    while slots:
        slot = lowest(slots)
        slots &= slots - 1
        merit = -2 * count(position.takes[LANE[slot]] & position.unseen)
        for side in range(2):
            opened = pyramid.fits(position, card, position.cards[BESIDE[side, slot]])
            if opened:
                merit += min(count(opened & position.unseen), 12) - 8
        if merit > best_merit:
            best = slot
            best_merit = merit
    return best


@kernel
def slot_of(position: Record) -> int:
    """`chosen_slot`, for Python code."""
    return chosen_slot(position)


@compiled
def is_forced(position: Record) -> bool:
    """The card on offer fits nowhere, or cannot be discarded."""
    return bool(0 < position.legal <= 1 << DISCARD)


@compiled
def _play_forced(position: Record) -> float:
    progress = 0.0
    while is_forced(position):
        progress += pyramid.play(position, chosen_slot(position))  # NO_SLOT is also DISCARD
    return progress


@compiled
def start(position: Record, deck: Array, aces: int) -> None:
    pyramid.start(position, deck, aces)
    _play_forced(position)


@compiled
def legal(position: Record) -> int:
    return BOTH if position.legal else 0


@compiled
def play(position: Record, action: int) -> float:
    progress = pyramid.play(position, chosen_slot(position) if action == PLAY else DISCARD)
    return progress + _play_forced(position)


@compiled
def recall(position: Record, seen: Array, variant: int) -> bool:
    return pyramid.recall(position, seen, variant) and not is_forced(position)


@compiled
def _go_on(position: Record, due: bool) -> bool:
    while not due and is_forced(position):
        due = pyramid.begin(position, chosen_slot(position))
    return due


@compiled
def begin(position: Record, action: int) -> bool:
    due = pyramid.begin(position, chosen_slot(position) if action == PLAY else DISCARD)
    return _go_on(position, due)


@compiled
def reveal(position: Record, card: int) -> bool:
    return _go_on(position, pyramid.reveal(position, card))


_WIDTH = encodings.ACTION.size
_SLOT_BITS = Field("one bit for each slot: the one that a play goes to", SLOTS)
_FEATURES = Block(
    **encodings.POSITION.fields,
    slot=_SLOT_BITS,
    others=Field(
        "the action blocks of up to 3 other open slots, those with the fewest outs first",
        3 * _WIDTH,
        max(encodings.ACTION.high),
    ),
)
_ONEHOT = Block(**encodings.ONEHOT.position.fields, slot=_SLOT_BITS)
_CARDS = Block(
    **encodings.CARDS.position.fields,
    slot=Field("the slot that a play goes to; 21 once the game is over", high=NO_SLOT),
)
_FEATURE = _FEATURES.at
_BIT = _ONEHOT.at
_NUMBER = _CARDS.at


@compiled
def _live(position: Record) -> int:
    return BOTH if position.legal else 1 << LEAVE


@compiled
def _describe_action(position: Record, action: int, out: Array) -> None:
    if action == LEAVE:
        encodings.describe_discard(position, out)
    else:
        encodings.describe_slot(position, LANE[chosen_slot(position)], out)


@compiled
def _describe_position(position: Record, out: Array) -> None:
    encodings.describe_position(position, out)
    slot = chosen_slot(position)
    if slot == NO_SLOT:
        return
    out[_FEATURE.slot + slot] = 1
    described = 1 << LANE[slot]
    for i in range(3):
        poorest = -1
        fewest = 53
        for lane in range(LANES):
            outs = count(position.takes[lane] & position.unseen)
            if position.takes[lane] and not has(described, lane) and outs < fewest:
                poorest = lane
                fewest = outs
        if poorest >= 0:
            described |= 1 << poorest
            encodings.describe_slot(position, poorest, out[_FEATURE.others + i * _WIDTH :])


@compiled
def observe_onehot(position: Record, out: Array) -> None:
    encodings.observe_onehot(position, out)
    slot = chosen_slot(position)
    if slot != NO_SLOT:
        out[_BIT.slot + slot] = 1


@compiled
def observe_cards(position: Record, out: Array) -> None:
    encodings.observe_cards(position, out)
    out[_NUMBER.slot] = chosen_slot(position)


@compiled
def _write_tokens(position: Record, out: Array) -> None:
    encodings.write_piles(position, out)
    if position.legal:
        card = pyramid.from_top(position, 0)
        write_action(out, LEAVE, card, encodings.DISCARD_PILE)
        write_action(out, PLAY, card, encodings.pile_for(chosen_slot(position)))


_EACH_ACTION, _MOVES = action_encodings(
    actions=2,
    most_live=2,
    action=encodings.ACTION,
    position=_FEATURES,
    live=_live,
    describe_action=_describe_action,
    describe_position=_describe_position,
)
_BITS = Encoding(observe_onehot, np.uint8, _ONEHOT)
_ENCODINGS = {
    "features": _EACH_ACTION,
    "moves": _MOVES,
    "onehot": _BITS,
    "cards": Encoding(observe_cards, np.uint8, _CARDS),
    "revealed": revealed_encoding(_BITS, *encodings.HIDDEN),
    "facts": FACTS,
    **token_encodings(_write_tokens, **encodings.PILES),
}

_MADE_FOR_YOU = "The slot is chosen for you, and forced moves are made for you."
RULES = f'{display.ALL_RULES}\n{_MADE_FOR_YOU} Type "play" or "discard".'
LEGEND = f'{display.TABLE_LEGEND}\nA move is written as "play" or "discard".'

_SLOT_LINE = re.compile(r"A PLAY GOES TO SLOT *\w*\.?")


def rules(variant: Variant) -> str:
    return f"{display.rules(variant)}\n{_MADE_FOR_YOU}"


def moves(position: Record) -> list[PileMove]:
    actions = {slot_of(position): PLAY, DISCARD: LEAVE}
    chosen = [move for move in display.moves(position) if move.action in actions]
    return [move._replace(action=actions[move.action]) for move in chosen]


def show(position: Record) -> str:
    slot = slot_of(position)
    return display.show(position) + ("" if slot == NO_SLOT else f"\nA play goes to slot {slot}.")


def read_table(text: str, variant: Variant) -> Fields:
    """The slot follows from the rest, so its line is passed over."""
    return display.read_table(_SLOT_LINE.sub("", plain_cards(text)), variant)


def describe(position: Record, action: int) -> str:
    return display.describe(position, slot_of(position) if action == PLAY else DISCARD)


def forced_moves(before: Record, action: int, after: Record) -> list[str]:
    """Cards that fit nowhere are discarded. Once the stock is empty, cards that fit are played."""
    dealt = action == NO_ACTION
    first = 0 if dealt else STOCK - before["stock_size"]
    turned = after["stock"][first : STOCK - after["stock_size"]].tolist()
    pile = [] if dealt else before["pile"][: before["pile_size"]].tolist()
    if action == PLAY:
        pile.pop()
    offered = turned if action == LEAVE else pile[-1:] + turned
    played = (pile + turned)[after["pile_size"] :]
    places = after["cards"].tolist()
    return [
        *(f"discard {card_text(card)}" for card in offered[:-1]),
        *(f"{card_text(card)} to slot {places.index(card) - BASE}" for card in reversed(played)),
    ]


def _action_for(position: Record, card: int, targets: list[Pile]) -> int:
    display.GRAMMAR.action_for(position, card, targets)
    raise ValueError(f"in this game the slot is chosen for you, and it is slot {slot_of(position)}")


parse = replace(
    display.GRAMMAR,
    moves=moves,
    describe=describe,
    action_for=_action_for,
    commands=dict.fromkeys(display.GRAMMAR.commands, LEAVE),
    forms='"play" or "discard"',
).parse


def refusal(position: Record, action: int) -> str:
    raise AssertionError("playing and discarding are both legal until the game is over")


def lay_out(position: Record, before: Record) -> Scene:
    slot = slot_of(position)
    actions = {slot: PLAY, DISCARD: LEAVE}
    rule = f"in this game the card on offer goes to the slot that is chosen for you, slot {slot}"
    scene: Scene = []
    for item in display.lay_out(position, before):
        if isinstance(item, Space) and item.name.startswith("slot"):
            scene.append(item._replace(lit=item.label == str(slot), rule=rule))
        elif not isinstance(item, Move):
            scene.append(item)
        elif item.action in actions:
            scene.append(item._replace(action=actions[item.action]))
    return scene


# The rest of each part is Pyramid's.
won = pyramid.won
score = pyramid.score
cards = pyramid.cards
lay = pyramid.lay
order = pyramid.order
key = pyramid.key
piles = display.piles

_THIS: Any = sys.modules[__name__]
GAME = Game(
    name="play-or-discard",
    title="Play or Discard",
    position=pyramid.POSITION,
    actions=2,
    longest=SLOTS + STOCK,
    rules=_THIS,
    encodings=_ENCODINGS,
    notation=_THIS,
    keywords={"aces": pyramid.ACE_RULES},
    discard=LEAVE,
    masked=False,
    final_mask=BOTH,
    layout=lay_out,
    hidden=_THIS,
    afterstates=_THIS,
    solved_as="pyramid",
)

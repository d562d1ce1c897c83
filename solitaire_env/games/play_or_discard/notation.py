"""Play or Discard in words."""

import re
from dataclasses import replace

from solitaire_env.contract.game import NO_ACTION
from solitaire_env.contract.variant import Variant
from solitaire_env.contract.view import Pile, PileMove
from solitaire_env.deck.cards import card_text, plain_cards
from solitaire_env.games.play_or_discard.rules import LEAVE, PLAY, slot_of
from solitaire_env.games.pyramid import notation as pyramid
from solitaire_env.games.pyramid.position import BASE, DISCARD, NO_SLOT, STOCK
from solitaire_env.kernels.arrays import Record
from solitaire_env.text.tables import Fields

_MADE_FOR_YOU = "The slot is chosen for you, and forced moves are made for you."
RULES = f'{pyramid.ALL_RULES}\n{_MADE_FOR_YOU} Type "play" or "discard".'
LEGEND = f'{pyramid.TABLE_LEGEND}\nA move is written as "play" or "discard".'

_SLOT_LINE = re.compile(r"A PLAY GOES TO SLOT *\w*\.?")


def rules(variant: Variant) -> str:
    return f"{pyramid.rules(variant)}\n{_MADE_FOR_YOU}"


piles = pyramid.piles


def moves(position: Record) -> list[PileMove]:
    actions = {slot_of(position): PLAY, DISCARD: LEAVE}
    chosen = [move for move in pyramid.moves(position) if move.action in actions]
    return [move._replace(action=actions[move.action]) for move in chosen]


def show(position: Record) -> str:
    slot = slot_of(position)
    return pyramid.show(position) + ("" if slot == NO_SLOT else f"\nA play goes to slot {slot}.")


def read_table(text: str, variant: Variant) -> Fields:
    """The slot follows from the rest, so its line is passed over."""
    return pyramid.read_table(_SLOT_LINE.sub("", plain_cards(text)), variant)


def describe(position: Record, action: int) -> str:
    return pyramid.describe(position, slot_of(position) if action == PLAY else DISCARD)


def forced_moves(before: Record, action: int, after: Record) -> list[str]:
    """Cards that fit nowhere are discarded. Once the stock is empty, cards that fit are played."""
    dealt = action == NO_ACTION
    first = 0 if dealt else STOCK - before["stock_size"]
    turned = after["stock"][first : STOCK - after["stock_size"]].tolist()
    pile = [] if dealt else pyramid.pile(before)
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
    pyramid.GRAMMAR.action_for(position, card, targets)
    raise ValueError(f"in this game the slot is chosen for you, and it is slot {slot_of(position)}")


parse = replace(
    pyramid.GRAMMAR,
    moves=moves,
    describe=describe,
    action_for=_action_for,
    commands=dict.fromkeys(pyramid.GRAMMAR.commands, LEAVE),
    forms='"play" or "discard"',
).parse


def refusal(position: Record, action: int) -> str:
    raise AssertionError("playing and discarding are both legal until the game is over")

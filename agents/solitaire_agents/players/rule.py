"""The agent `rule`: the points of docs/games/discarding.md, which a person can add up."""

from typing import NamedTuple

import numpy as np

from solitaire_agents.players.baselines import Baseline
from solitaire_env import NO_CARD
from solitaire_env.authoring import Array
from solitaire_env.core.cards import ACES, ALL_CARDS
from solitaire_env.games.pyramid.rules import (
    ACE_RULES,
    BASE,
    BESIDE,
    DISCARD,
    FITS,
    NOWHERE,
    SLOTS,
    UNDER,
)

APEX = SLOTS - 1

_FITS = dict(zip(ACE_RULES, FITS.tolist(), strict=True))
_UNDER = UNDER.T.tolist()
_BESIDE = BESIDE.T.tolist()


class Table(NamedTuple):
    """What lies face up. A set of cards is an integer, with a bit for each card."""

    pyramid: list[int]  # the base, and then the slots
    pile: list[int]  # from the bottom; the last is the card on offer
    fits: list[list[int]]  # [left][right], the set of cards that can be played on a pair

    @property
    def stock(self) -> int:
        return ALL_CARDS & ~sum(1 << card for card in {*self.pyramid, *self.pile})

    def open_slots(self) -> dict[int, int]:
        """Each open slot, and the set of cards that fit it."""
        return {
            slot: self.fits[self.pyramid[left]][self.pyramid[right]]
            for slot, (left, right) in enumerate(_UNDER[:SLOTS])
            if self.pyramid[BASE + slot] == NO_CARD
            and NO_CARD not in (self.pyramid[left], self.pyramid[right])
        }

    def after(self, slot: int) -> "Table":
        """With the card on offer played there."""
        pyramid = self.pyramid.copy()
        pyramid[BASE + slot] = self.pile[-1]
        return Table(pyramid, self.pile[:-1], self.fits)


def points(table: Table, slot: int) -> list[int]:
    """What each line of the rule gives for playing the card on offer in a slot."""
    stock = table.stock
    before = table.open_slots()
    after = table.after(slot).open_slots()
    outs_of = {
        each: (cards & stock & ~ACES).bit_count() for each, cards in (before | after).items()
    }

    outs = outs_of[slot]
    opened = [outs_of[each] for each in after if each not in before]
    beside = [table.pyramid[place] for place in _BESIDE[slot] if place != NOWHERE]
    uncovered = sum(1 << card for card in table.pile[-2:-1])
    fills_a_scarce_slot = any(after[each] & uncovered and outs_of[each] <= 2 for each in after)
    return [
        6 - min(outs, 12),
        6 if outs <= 2 else 0,
        11 if outs == 0 else 0,
        sum(3 * min(each, 4) for each in opened),
        sum(-4 for each in opened if each <= 2 and stock.bit_count() >= 20),
        sum(-6 for each in opened if each == 0),
        sum(-7 for each in opened if each == 0 and not stock & ACES),
        sum(4 for card in beside if card == NO_CARD),
        18 if fills_a_scarce_slot else 0,
    ]


class Rule(Baseline):
    """Plays the slot with the most points if they are above 0, and otherwise discards."""

    name = "rule"

    def __init__(self, game: str) -> None:
        super().__init__(game, "cards")

    def total(self, table: Table, slot: int) -> int:
        return sum(points(table, slot))

    def slot_for(self, table: Table, slots: list[int], may_discard: bool) -> int:
        """One of the slots, or DISCARD. Of equal slots it takes the first."""
        totals = {slot: self.total(table, slot) for slot in slots}
        best = max(totals, key=totals.__getitem__, default=DISCARD)
        if best in (DISCARD, APEX) or not may_discard or totals[best] > 0:
            return best
        return DISCARD

    def merits(self, observations: Array, masks: Array) -> Array:
        fields = self.game.encodings["cards"].split(observations)
        merits = np.zeros(masks.shape, np.float32)
        for row in np.flatnonzero(masks.sum(axis=1) > 1):
            pile = [card for card in fields["pile"][row].tolist() if card != NO_CARD]
            table = Table(fields["pyramid"][row].tolist(), pile, _FITS[self.variant["aces"]])
            if "slot" in fields:  # Play or Discard names the slot, and its action 1 plays there
                slots = [slot for slot in fields["slot"][row].tolist() if slot < SLOTS]
                slot = self.slot_for(table, slots, may_discard=True)
                merits[row, int(slot != DISCARD)] = 1
            else:
                slots = np.flatnonzero(masks[row, :SLOTS]).tolist()
                merits[row, self.slot_for(table, slots, masks[row, DISCARD])] = 1
        return merits

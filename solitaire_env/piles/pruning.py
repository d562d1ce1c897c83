"""What searches need of a game of piles: keys that merge positions, and the author's hints."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from solitaire_env.core.cards import NO_CARD
from solitaire_env.core.deals import draw_below
from solitaire_env.kernels import Array, Record, compiled
from solitaire_env.kernels.bits import count, has, lowest, members_of, mix
from solitaire_env.piles.compiled import constants_of
from solitaire_env.piles.design import Design, Function, Move, set_of
from solitaire_env.piles.packed import FOR_HINTS, SLOTS, height, pile_of, redeals, top
from solitaire_env.piles.plain import Table
from solitaire_env.piles.translator import Translator

_OF_MOVES = ("safe", "needless")  # the hints that a move can have

Hinted = Callable[[Record], int]  # the legal actions for which a hint holds

# A hash of where all cards lie is the sum of a random number for each card times its pile and
# level, which vectorises.
_NUMBERS = np.random.PCG64(0).random_raw(SLOTS).view(np.int64) | 1


@compiled
def _hash_of_cards(table: Record, discards: int) -> int:
    """Where each card lies, but for its level in a discard pile."""
    total = 0
    for card in range(SLOTS):
        pile: Any = np.int64(table.pile[card])
        level = np.int64(table.level[card]) * (1 - has(discards, pile))
        total += _NUMBERS[card] * (pile * SLOTS + level)
    return total


def _stand_ins(design: Design) -> Array:
    """For each top card of a discard pile, the first card that every move treats alike."""
    moves = [move for move in design.card_moves if move.fits and design.discards & {*move.targets}]
    takes = [[move.fitting[min(card, NO_CARD)] for move in moves] for card in range(SLOTS)]
    return np.array([takes.index(each) for each in takes])


def _discard_tops(design: Design) -> Callable[[Record], int]:
    stand_ins = _stand_ins(design)
    discards = set_of(design.discards)

    @compiled
    def discard_tops(table: Record) -> int:
        """A hash of the top cards of the discard piles, where no card is about to cover them."""
        total = 0
        piles = discards
        while piles:
            pile = lowest(piles)
            piles &= piles - 1
            card = top(table, pile) & 63
            covered = card < NO_CARD and height(table, pile) != table.level[card] + 1
            total = mix(total, -1 if covered else stand_ins[card])
        return total

    return discard_tops


def afterstate_key(design: Design) -> Callable[[Record], int]:
    discard_tops = _discard_tops(design)
    discards = set_of(design.discards)

    @compiled
    def key(position: Record) -> int:
        table = position.table
        total = mix(_hash_of_cards(table, discards), discard_tops(table))
        total = mix(mix(total, table.places | (redeals(table) << 52)), position.legal)
        total = mix(total, table.chosen.view(np.int32)[0])
        due = table.due
        while due:
            total = mix(total, table.due_on[lowest(due)])
            due &= due - 1
        return total

    return key


@compiled
def _never(table: Record) -> bool:
    return False


def _with_hint(others: Hinted, actions: int, hint: Function) -> Hinted:
    @compiled
    def hinted(position: Record) -> int:
        found = others(position)
        left = position.legal & actions
        while left:
            action = lowest(left)
            left &= left - 1
            card = np.int64(position.card_for[action])
            found |= (
                bool(hint(position.table, card, np.int64(position.target_for[action]))) << action
            )
        return found

    return hinted


@compiled
def _no_actions(position: Record) -> int:
    return 0


def _worth_trying(design: Design, translate: Translator) -> Callable[[Record, int], int]:
    safe_actions: Hinted = _no_actions
    needless_actions: Hinted = _no_actions
    for move in design.card_moves:
        if move.safe:
            safe_actions = _with_hint(safe_actions, design.actions_of(move), translate(move.safe))
        if move.needless:
            needless_actions = _with_hint(
                needless_actions, design.actions_of(move), translate(move.needless)
            )

    @compiled
    def worth_trying(position: Record, previous: int) -> int:
        """The first safe action alone, or else all that are not needless."""
        safe = safe_actions(position)
        return int(safe & -safe if safe else position.legal & ~needless_actions(position))

    return worth_trying


def always(table: Table, card: int, pile: int) -> bool:
    """What `safe=True` stands for."""
    return True


class Hints:
    """A game's hints by name, so that an error can say which is wrong.

    Attributes:
        names: All of them, as they were given, such as "`hopeless=is_stuck`".
    """

    def __init__(self, design: Design, pruning: SimpleNamespace, translate: Translator) -> None:
        self._design = design
        self._pruning = pruning
        self._translate = translate
        self._hopeless = [f"`hopeless={design.hopeless.__name__}`"] if design.hopeless else []
        of_moves = (self._name(move, kind) for move in design.moves for kind in _OF_MOVES)
        self.names = [*filter(None, of_moves), *self._hopeless]

    def against(self, position: Record, action: int) -> list[str]:
        """The hint that keeps the solver from trying a legal action, if any, as a list."""
        if self._pruning.hopeless(position, 0):
            return self._hopeless
        worth_trying = getattr(self._pruning, "worth_trying", None)
        tried = worth_trying(position, -1) if worth_trying else -1
        if tried >> action & 1:
            return []
        if tried and self._is_safe(position, first := members_of(tried)[0]):
            return [self._name(self._design.actions[first].move, "safe")]
        return [self._name(self._design.actions[action].move, "needless")]

    def _is_safe(self, position: Record, action: int) -> bool:
        safe = self._design.actions[action].move.safe
        card, target = (int(position[field][action]) for field in ("card_for", "target_for"))
        return bool(safe and self._translate(safe)(position["table"], card, target))

    def _name(self, move: Move, kind: str) -> str:
        if (hint := getattr(move, kind)) is None:
            return ""
        given = True if hint is always else hint.__name__
        return f"`{kind}={given}` (of the move to the {self._design.piles[move.targets[0]].kind})"


def pruning_part(design: Design, hints_proved: bool) -> SimpleNamespace:
    """The game's `Pruning`. Its only shortcuts are the author's hints.

    Its `unproved` holds them as `Hints` if the solver is to check them, and is None if not.
    """
    translate = Translator(FOR_HINTS)
    is_lost = translate(design.hopeless) if design.hopeless else _never
    constants = constants_of(design)
    discard_tops = _discard_tops(design)
    discards = set_of(design.discards)
    of_cards = design.card_actions

    @compiled
    def key(position: Record) -> tuple[int, int, int]:
        table = position.table
        return _hash_of_cards(table, discards), discard_tops(table), redeals(table)

    @compiled
    def hopeless(position: Record, wanted: int) -> bool:
        return bool(is_lost(position.table))

    @compiled
    def pick(position: Record, untried: int, stream: Record) -> int:
        """Mostly move the card that has the most under it, and turn the stock last."""
        table = position.table
        best = int(lowest(untried))
        if not untried & (untried - 1):
            return best
        best_merit = -1
        while untried:
            action = lowest(untried)
            untried &= untried - 1
            merit = draw_below(stream, 16)
            if has(of_cards, action):
                card = position.card_for[action] & 63
                covered = count(constants[0].below[pile_of(table, card)] & table.filled)
                merit += 8 + 6 * table.level[card] + 2 * covered
            if merit > best_merit:
                best = action
                best_merit = merit
        return best

    pruning = SimpleNamespace(key=key, hopeless=hopeless, pick=pick)
    if any(move.safe or move.needless for move in design.moves):
        pruning.worth_trying = _worth_trying(design, translate)
    hints = Hints(design, pruning, translate)
    pruning.unproved = hints if hints.names and not hints_proved else None
    return pruning

"""A game of piles in plain Python: the table, the functions that rules use, and the legal moves.

These explain refusals, and `check_game` holds the compiled rules to them. A table holds only how
many face-down cards each pile has, so no rule can find out which they are.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache
from inspect import getdoc
from typing import NamedTuple

from solitaire_env.core.cards import NO_CARD, card_text
from solitaire_env.kernels import Record
from solitaire_env.piles.design import FACE_DOWN, NO_PILE, STOCK, Design, Function, Move

ACE = 1
JACK = 11
QUEEN = 12
KING = 13


class Table:
    """What a rule is given. Read it with the functions of `solitaire_env.piles`, or print it."""

    def __init__(self, design: Design, chosen: Sequence[int]) -> None:
        self.design = design
        self.chosen = tuple(chosen)  # the value of each keyword
        self.known: list[list[int]] = [[] for _ in design.piles]  # each from the bottom
        self.face_down = [pile.face_down for pile in design.piles]  # these lie under the known
        self.drawn: list[int] = []  # the piles that face-down cards of the stock are going to
        self.redeals = 0

    def __repr__(self) -> str:
        piles = [pile for pile in self.design.numbers if height(self, pile)]
        return "\n".join(f"{self.design.piles[p].name}: {' '.join(self.words(p))}" for p in piles)

    def copy(self) -> "Table":
        other = copy(self)
        other.known = [cards.copy() for cards in self.known]
        other.face_down = self.face_down.copy()
        other.drawn = self.drawn.copy()
        return other

    def words(self, pile: int) -> list[str]:
        """A pile's cards as text, from the bottom."""
        return ["##"] * self.face_down[pile] + [card_text(card) for card in self.known[pile]]

    def top(self, pile: int) -> int:
        if self.known[pile]:
            return self.known[pile][-1]
        return FACE_DOWN if self.face_down[pile] else NO_CARD

    def is_covered(self, pile: int) -> bool:
        for other in self.design.piles[pile].covered_by:  # noqa: SIM110 (a generator is slower)
            if height(self, other):
                return True
        return False


def _checked_pile(table: Table, pile: int) -> int:
    if pile not in table.design.numbers:
        raise ValueError(f"{_pile_name(pile)} is not a pile")
    return pile


def _pile_name(pile: int) -> str:
    return "NO_PILE" if pile == NO_PILE else repr(pile)


def _pile_with(table: Table, card: int) -> int:
    """The pile of a card that a rule may move, or look under."""
    if card not in range(52):
        name = {NO_CARD: "NO_CARD", FACE_DOWN: "FACE_DOWN"}.get(card, repr(card))
        raise ValueError(f"{name} is not a card")
    pile = pile_of(table, card)
    if pile == NO_PILE:
        raise ValueError(f"{card_text(card)} is face down")
    _check_readable(table, pile)
    return pile


def _check_readable(table: Table, pile: int) -> None:
    """Searches merge all orders of a discard pile, so no rule may tell them apart."""
    if table.design.piles[pile].discard:
        raise ValueError(
            f"{table.design.piles[pile].called} has discard=True, so no card leaves it,"
            " and only `fits` sees its top card"
        )


def rank(card: int) -> int:
    """From 1 for an ace to 13 for a king. It is 0 for `NO_CARD` and `FACE_DOWN`."""
    return card % 13 + 1 if card < NO_CARD else 0


def suit(card: int) -> int:
    """From 0 to 3: clubs, diamonds, hearts, spades. It is 4 for `NO_CARD` and `FACE_DOWN`."""
    return card // 13


def is_red(card: int) -> bool:
    """Whether it is a diamond or a heart."""
    return 13 <= card < 39


def top(table: Table, pile: int) -> int:
    """A pile's top card: `NO_CARD` if it is empty, and `FACE_DOWN` if that has not been shown."""
    _check_readable(table, _checked_pile(table, pile))
    return table.top(pile)


def height(table: Table, pile: int) -> int:
    """How many cards a pile has."""
    return face_down(table, pile) + len(table.known[pile]) + table.drawn.count(pile)


def face_down(table: Table, pile: int) -> int:
    """How many of a pile's cards have not been shown. They are its lowest."""
    return table.face_down[_checked_pile(table, pile)]


def cards_in(table: Table, piles: Sequence[int]) -> int:
    """How many cards these piles have together."""
    total = 0
    for pile in piles:
        total += height(table, pile)
    return total


def pile_of(table: Table, card: int) -> int:
    """The pile that a card is in, or `NO_PILE` if it has not been shown."""
    for pile, cards in enumerate(table.known):
        if card in cards:
            return pile
    return NO_PILE


def under(table: Table, card: int) -> int:
    """What a card lies on: a card, `FACE_DOWN`, or `NO_CARD` at the foot of its pile."""
    pile = _pile_with(table, card)
    if level := table.known[pile].index(card):
        return table.known[pile][level - 1]
    return FACE_DOWN if table.face_down[pile] else NO_CARD


def above(table: Table, card: int) -> int:
    """The card that lies on a card, or `NO_CARD`."""
    known = [*table.known[_pile_with(table, card)], NO_CARD]
    return known[known.index(card) + 1]


def redeals(table: Table) -> int:
    """How often a pile has been turned over to refill the stock."""
    return table.redeals


def chosen(table: Table, keyword: int) -> int:
    """The value of a keyword, which is given as `PileGame.keyword` returned it."""
    return table.chosen[keyword]


def move(table: Table, card: int, pile: int) -> None:
    """Put a card, with all that lie on it, on another pile."""
    if pile == STOCK:
        raise ValueError("a card is moved to the stock, which only `turn_over` refills")
    _move(table, card, pile)


def _move(table: Table, card: int, pile: int) -> None:
    source = _pile_with(table, card)
    if pile not in table.design.numbers:
        raise ValueError(f"{card_text(card)} would be lost: {_pile_name(pile)} is not a pile")
    if pile == source:
        raise ValueError(f"{card_text(card)} is moved to the pile that it is in")
    level = table.known[source].index(card)
    table.known[pile] += table.known[source][level:]
    del table.known[source][level:]


def draw(table: Table, pile: int) -> None:
    """Turn the stock's top card onto a pile. If it is unseen, it lands when the action ends."""
    if table.known[STOCK]:
        move(table, top(table, STOCK), pile)
    elif table.face_down[STOCK]:
        if _checked_pile(table, pile) == STOCK:
            raise ValueError("a card is drawn onto the stock itself")
        table.face_down[STOCK] -= 1
        table.drawn.append(pile)
    else:
        raise ValueError("a card is drawn from the empty stock")


def turn_over(table: Table, pile: int) -> None:
    """Refill the stock with a pile's face-up cards, the lowest on top. They stay known."""
    while top(table, pile) < NO_CARD:
        _move(table, top(table, pile), STOCK)
    table.redeals += 1


class Attempt(NamedTuple):
    """One way in which an action might be meant: a card from one pile to another."""

    action: int
    move: Move
    card: int
    source: int
    target: int


def table_of(design: Design, position: Record) -> Table:
    """The plain form of a position in which no card is due."""
    packed = position["table"]
    table = Table(design, packed["chosen"].tolist()[: len(design.keywords)])
    piles = len(design.piles)
    face_down = packed["face_down"].tolist()[:piles]
    heights = packed["height"].tolist()
    known = [[NO_CARD] * (heights[pile] - face_down[pile]) for pile in range(piles)]
    levels = packed["level"].tolist()
    for card, pile in enumerate(packed["pile"].tolist()[:52]):
        if pile != NO_PILE:
            known[pile][levels[card] - face_down[pile]] = card
    table.known = known
    table.face_down = face_down
    table.redeals = int(packed["redeals"])
    return table


@cache
def reason_of(rule: Function) -> str:
    """A rule's docstring as a clause."""
    text = " ".join((getdoc(rule) or "The rules forbid it").partition("\n\n")[0].split())
    return text[0].lower() + text[1:].removesuffix(".")


def attempts(table: Table, action: int, only_free: bool = False) -> list[Attempt]:
    """Each known card that an action could be about, with each target, in the order of choice.

    With `only_free`, those are left out whose card cannot be picked up.
    """
    kind, routes, only = table.design.actions[action]
    if only is None:
        found = [
            Attempt(action, kind, card, source, target)
            for source, target in routes
            for card in (_free_cards(table, source) if only_free else table.known[source])
        ]
        if len(found) > 1:
            found.sort(key=lambda each: (kind.targets.index(each.target), each.card))
        return found
    source = pile_of(table, only)
    if only_free and only not in _free_cards(table, source):
        return []
    targets = table.design.targets_from[action].get(source, ())
    return [Attempt(action, kind, only, source, target) for target in targets]


def all_attempts(table: Table) -> Iterator[Attempt]:
    for action in range(len(table.design.actions)):
        yield from attempts(table, action)


def _free_cards(table: Table, pile: int) -> list[int]:
    """The cards that can be picked up, were the pile uncovered."""
    return table.known[pile] if table.design.piles[pile].runs else table.known[pile][-1:]


def is_free(table: Table, attempt: Attempt) -> bool:
    """Whether its card can be picked up, were its pile uncovered."""
    return attempt.card in _free_cards(table, attempt.source)


def fits(table: Table, attempt: Attempt) -> bool:
    takes = table.design.takes(attempt.move, attempt.target, table.top(attempt.target))
    return bool((takes >> attempt.card) & 1)


def objection(table: Table, attempt: Attempt) -> str:
    """The rule that it breaks, or nothing."""
    source = table.design.piles[attempt.source]
    target = table.design.piles[attempt.target]
    if not is_free(table, attempt):
        return f"only the top card of {source.called} can move"
    if table.is_covered(attempt.source):
        return f"{card_text(attempt.card)} is covered"
    if table.is_covered(attempt.target) or table.top(attempt.target) == FACE_DOWN:
        return f"{target.called} is covered"
    if target.suit not in (None, attempt.card // 13):
        return f"{target.called} takes no other suit"
    if attempt.move.fits and not fits(table, attempt):
        return reason_of(attempt.move.fits)
    return broken_rule(attempt.move, table, attempt.card, attempt.target)


def broken_rule(kind: Move, table: Table, *more: int) -> str:
    return next((reason_of(rule) for rule in kind.rules if not rule(table, *more)), "")


def meaning(table: Table, action: int) -> Attempt | None:
    """The card and the piles of an action that moves a card, if the rules allow it."""
    return first_allowed(table, attempts(table, action, only_free=True))


def first_allowed(table: Table, tried: list[Attempt]) -> Attempt | None:
    for attempt in tried:
        if fits(table, attempt) and not objection(table, attempt):
            return attempt
    return None


def legal_actions(table: Table) -> list[int]:
    design = table.design
    if design.score(table) >= design.wins_at:
        return []
    return [
        number
        for number, (kind, _, _) in enumerate(design.actions)
        if (not broken_rule(kind, table) if kind.words else meaning(table, number))
    ]


def act(table: Table, action: int) -> None:
    """Move the cards of a legal action, and show none."""
    kind = table.design.actions[action].move
    if kind.words and kind.effect:
        kind.effect(table)
    elif attempt := meaning(table, action):
        carry_out(table, attempt)


def carry_out(table: Table, attempt: Attempt) -> None:
    (attempt.move.effect or move)(table, attempt.card, attempt.target)


def exposed_face_down(table: Table) -> list[int]:
    """The piles whose top card must now be turned."""
    piles = table.design.numbers[1:]
    return [pile for pile in piles if table.top(pile) == FACE_DOWN and not table.is_covered(pile)]

"""A game of piles as plain data. `PileGame` collects it, and all else in the kit reads it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import mean
from typing import Any, NamedTuple

from solitaire_env.core.cards import NO_CARD
from solitaire_env.core.game import Game
from solitaire_env.core.view import called

FACE_DOWN = NO_CARD + 1  # in place of a card that has not been shown
NO_PILE = 0
STOCK = 1
MAX_PILES = 60
MAX_KEYWORDS = 4

Function = Callable[..., Any]


def set_of(members: Iterable[int]) -> int:
    """Cards, piles or actions as the bits of an integer."""
    return sum(1 << member for member in {*members})


@dataclass(frozen=True)
class Pile:
    """One pile. `PileGame.piles` says what the fields mean."""

    name: str
    kind: str
    cards: int = 0
    face_down: int = 0
    starts: int | None = None
    covered_by: tuple[int, ...] = ()
    runs: bool = False
    discard: bool = False
    suit: int | None = None

    @property
    def called(self) -> str:
        """Its name in a sentence."""
        return called(self.name)


@dataclass(frozen=True, eq=False)
class Move:
    """A kind of move. With `words` it is one action that names no card, as turning the stock is."""

    sources: tuple[int, ...]
    targets: tuple[int, ...]
    fits: Function | None = None
    rules: tuple[Function, ...] = ()
    effect: Function | None = None
    words: str = ""
    safe: Function | None = None
    needless: Function | None = None

    @cached_property
    def fitting(self) -> list[int]:
        """The set of cards that fit on each card, and last on an empty pile."""
        return [
            set_of(card for card in range(52) if card != top and self._fits(card, top))
            for top in range(NO_CARD + 1)
        ]

    def _fits(self, card: int, top: int) -> bool:
        return self.fits is None or bool(self.fits(card, top))


class Action(NamedTuple):
    """What one action stands for.

    Attributes:
        move: Its kind.
        routes: Each source and target that it may use. The first that the rules allow is taken.
        card: The card that it moves, if it is always the same one.
    """

    move: Move
    routes: tuple[tuple[int, int], ...] = ()
    card: int | None = None


@dataclass(frozen=True, eq=False)
class Design:
    """All that an author has said. A pile's number is its index, and the first is no pile."""

    title: str
    rules: str
    piles: tuple[Pile, ...]
    moves: tuple[Move, ...]
    actions: tuple[Action, ...]
    keywords: Mapping[str, tuple[int, ...]]
    score: Function
    wins_at: int
    progress: Function | None
    status: Function | None
    hopeless: Function | None
    check: Function | None
    refills: bool  # some effect puts cards back in the stock

    @cached_property
    def numbers(self) -> range:
        """The numbers of the piles, the stock's included."""
        return range(STOCK, len(self.piles))

    @cached_property
    def kinds(self) -> dict[str, list[int]]:
        """The piles of each kind, but for the stock."""
        kinds: dict[str, list[int]] = {}
        for number in self.numbers[1:]:
            kinds.setdefault(self.piles[number].kind, []).append(number)
        return kinds

    @cached_property
    def concede(self) -> int | None:
        """The action that ends a deal with no opening move, in a game that has no stock."""
        return None if self.piles[STOCK].cards else len(self.actions)

    @property
    def action_count(self) -> int:
        return len(self.actions) + (self.concede is not None)

    @cached_property
    def card_moves(self) -> list[Move]:
        return [move for move in self.moves if not move.words]

    @cached_property
    def card_actions(self) -> int:
        """The set of the actions that move a card, as bits."""
        return set_of(n for n, action in enumerate(self.actions) if not action.move.words)

    @cached_property
    def plain_actions(self) -> int:
        """The set of the actions that move a card and have no effect besides, as bits."""
        return set_of(n for n, action in enumerate(self.actions) if not action.move.effect)

    @cached_property
    def final(self) -> set[int]:
        """The piles that no move takes a card from, such as foundations."""
        return {*self.numbers[1:]} - {pile for move in self.card_moves for pile in move.sources}

    @cached_property
    def discards(self) -> set[int]:
        return {pile for pile in self.numbers if self.piles[pile].discard}

    @cached_property
    def covering(self) -> set[int]:
        """The piles that cover another or are covered."""
        covered = {pile for pile in self.numbers if self.piles[pile].covered_by}
        return covered.union(*(self.piles[pile].covered_by for pile in covered))

    @cached_property
    def dealt_to(self) -> list[tuple[int, int]]:
        """The pile and the level of each card that is dealt, in the deck's order."""
        places = []
        for piles in self.kinds.values():
            rows = sorted((row, pile) for pile in piles for row in range(self.piles[pile].cards))
            places += [(pile, row + (self.piles[pile].starts is not None)) for row, pile in rows]
        return places + [(STOCK, level) for level in reversed(range(self.piles[STOCK].cards))]

    @cached_property
    def face_down_places(self) -> list[tuple[int, int]]:
        """The pile and the level of each card that is dealt face down, in the order of turning."""
        piles = [*self.numbers[1:], STOCK]
        return [(p, level) for p in piles for level in reversed(range(self.piles[p].face_down))]

    @property
    def first_place(self) -> int:
        """The number of the first of those places, which are numbered to end at 51."""
        return 52 - len(self.face_down_places)

    @cached_property
    def opening_heights(self) -> list[int]:
        return [pile.cards + (pile.starts is not None) for pile in self.piles]

    @cached_property
    def targets_from(self) -> list[dict[int, list[int]]]:
        """For each action and each of its sources, the targets in the order of choice."""
        found: list[dict[int, list[int]]] = [{} for _ in self.actions]
        for targets, action in zip(found, self.actions, strict=True):
            for source, target in action.routes:
                targets.setdefault(source, []).append(target)
        return found

    def actions_of(self, move: Move) -> int:
        """The set of a move's actions, as bits."""
        return set_of(number for number, action in enumerate(self.actions) if action.move is move)

    def takes(self, move: Move, target: int, top: int) -> int:
        """The set of cards that a move may put on a pile that has this top card."""
        if top == FACE_DOWN:
            return 0
        suit = self.piles[target].suit
        return move.fitting[top] & (-1 if suit is None else ((1 << 13) - 1) << (13 * suit))


@cache
def covering_rows(design: Design, kind: str) -> list[dict[int, float]]:
    """The rows from the top, each with its piles and how many card widths they lie from the left.

    The uncovered piles form the last row, and each other pile lies midway above its covers.
    """
    left = list(design.kinds[kind])
    lanes: dict[int, float] = {}
    rows = []
    while left:
        ready = [pile for pile in left if lanes.keys() >= {*design.piles[pile].covered_by}]
        row: dict[int, float] = {}
        for pile in ready:
            covers = [lanes[other] for other in design.piles[pile].covered_by]
            row[pile] = max(mean(covers or [0]), max(row.values(), default=-1) + 1)
            left.remove(pile)
        lanes |= row
        rows.append(row)
    return rows[::-1]


def design_of(game: Game) -> Design | None:
    """The design of a game that was made with the kit."""
    return getattr(game.rules, "design", None)

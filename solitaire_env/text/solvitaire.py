"""Deals that other programs write as piles: the JSON of Blake and Gent's Solvitaire, and PySol's.

A *layout* is a dict with the keys of that JSON. A game's `deal_format` turns one into a deck.
"""

import json
import re
import reprlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from solitaire_env.core.cards import RANKS, SUITS, card_text, cards_among, words_of
from solitaire_env.utils.files import Skipped, numbered_lines, on_line, without_marks

PILES = "tableau piles"
STOCK = "stock"
HOLE = "hole"
_RANK_NAMES = [rank.replace("T", "10") for rank in RANKS]
_RANK_OF = {name: r for r in range(13) for name in (RANKS[r], _RANK_NAMES[r], str(r + 1))}

Layouts = dict[str, dict[str, Any]]  # each under the words by which an error names it

_JSON = re.compile(r"\s*(\[\s*)?\{")
_BOARD = re.compile(r"^\W{0,8}(talon|foundations) ?:", re.IGNORECASE | re.MULTILINE)
_LABELS = {"TALON": STOCK, "FOUNDATIONS": HOLE}
_FACE_DOWN = re.compile(r"<([^<>=]*)>")  # as in <7H>


class _Board(dict[str, Any]):
    """A layout that was written as a PySol board, so that errors can use its words."""


def _called(key: str, layout: Mapping[str, Any]) -> str:
    """A key of a layout, as the text that it came from has it."""
    if isinstance(layout, _Board):
        return {PILES: "the tableau", STOCK: '"Talon:"', HOLE: '"Foundations:"'}[key]
    return f'"{key[:40]}"'


@dataclass(frozen=True)
class SolvitaireFormat:
    """A `DealFormat` for a game that is dealt row by row into columns, with the rest as its stock.

    In the JSON each pile runs from its foot, a lower-case suit is face down, and the stock is
    turned from its end.

    Attributes:
        heights: The cards in each column.
        face_down: Only the last card of each column is face up.
        hole: The card after the columns starts the pile that others are played on.
        hole_card: The card that always starts that pile, wherever it is in the deck.

    Examples:
        >>> golf = SolvitaireFormat(heights=(5,) * 7, hole=True)
        >>> golf.write(range(52))["tableau piles"][0]
        ['AC', '8C', '2D', '9D', '3H']
    """

    heights: tuple[int, ...]
    face_down: bool = False
    hole: bool = False
    hole_card: int | None = None

    def write(self, deck: Sequence[int]) -> dict[str, Any]:
        """The layout that a deck deals."""
        if self.hole_card is not None:
            deck = [card for card in deck if card != self.hole_card]
            deck.insert(sum(self.heights), self.hole_card)
        names = iter(_RANK_NAMES[card % 13] + SUITS[card // 13] for card in deck)
        piles: list[list[str]] = [[] for _ in self.heights]
        for row, column in self._places():
            name = next(names)
            piles[column].append(name[:-1] + name[-1].lower() if self._hides(row, column) else name)
        hole = {HOLE: next(names)} if self.hole else {}
        stock = {STOCK: [*names][::-1]} if self._stock_size else {}
        return {PILES: piles, **hole, **stock}

    def read(self, layout: Mapping[str, Any]) -> list[int]:
        """The deck that deals this layout. ValueError names what is wrong with it."""
        if "'##'" in repr(layout):
            raise ValueError(
                'its face-down cards are missing: they are written as "##", as by Solvitaire\'s'
                " --deal-only, and a deal needs all 52"
            )
        self._check_keys(layout)
        piles = _sized(layout[PILES], len(self.heights), _called(PILES, layout), "piles")
        for column, (pile, height) in enumerate(zip(piles, self.heights, strict=True), 1):
            _sized(pile, height, f"pile {column}", "cards")
        stock = _sized(layout.get(STOCK) or [], self._stock_size, _called(STOCK, layout), "cards")
        dealt = [piles[column][row] for row, column in self._places()]
        hole = [layout[HOLE]] if self.hole else []
        deck = [_card(name) for name in (*dealt, *hole, *reversed(stock))]
        if twice := [card_text(card) for card, times in Counter(deck).items() if times > 1]:
            missing = " ".join(card_text(card) for card in range(52) if card not in deck)
            raise ValueError(f"the deal repeats {' '.join(twice)} and lacks {missing}")
        if self.hole_card is not None and _card(layout[HOLE]) != self.hole_card:
            raise ValueError(
                f"{_called(HOLE, layout)} must be {card_text(self.hole_card)} in a new deal"
            )
        lower = [name.strip()[-1].islower() for name in dealt]
        as_dealt = [self._hides(*place) for place in self._places()]
        if self.face_down and any(lower) and not all(lower) and lower != as_dealt:
            raise ValueError("in a new deal just the last card of each pile has an upper-case suit")
        return deck

    @property
    def _stock_size(self) -> int:
        return 52 - sum(self.heights) - (1 if self.hole else 0)

    def _places(self) -> list[tuple[int, int]]:
        """Each card's row and column, in the order of dealing."""
        return sorted((row, c) for c, height in enumerate(self.heights) for row in range(height))

    def _hides(self, row: int, column: int) -> bool:
        return self.face_down and row < self.heights[column] - 1

    def _check_keys(self, layout: Mapping[str, Any]) -> None:
        needed = {PILES: True, HOLE: self.hole, STOCK: self._stock_size > 0}
        for key, is_needed in needed.items():
            if is_needed and layout.get(key, "") == "":
                raise ValueError(
                    f"a deal of this game needs {_called(key, layout)}, with its cards"
                )
        for key, value in layout.items():
            is_empty = isinstance(value, list | str) and not any(value)  # as a waste may be
            if not needed.get(key) and not is_empty:
                raise ValueError(f"a new deal of this game has nothing in {_called(key, layout)}")


def _sized(items: Any, size: int, name: str, unit: str) -> list[Any]:
    if not isinstance(items, list):
        raise ValueError(f"{name} must be a list of {unit}, not {reprlib.repr(items)}")
    if len(items) != size:
        raise ValueError(f"{name} has {len(items)} {unit}, and a new deal has {size}")
    return items


def _card(name: Any) -> int:
    match = isinstance(name, str) and re.fullmatch(f"(..?)([{SUITS}])", name.strip().upper())
    if not match or match[1] not in _RANK_OF:
        raise ValueError(f'{reprlib.repr(name)} is not a card, such as "10H" or "Ks"')
    return 13 * SUITS.index(match[2]) + _RANK_OF[match[1]]


def layouts_in(text: str, skipped: Skipped | None = None) -> Layouts:
    """The layouts in a text, which has none if it is in neither form."""
    text = without_marks(text)
    if _JSON.match(text):
        return _in_json(text)
    return _in_boards(text, skipped) if _BOARD.search(text) else {}


def _in_json(text: str) -> Layouts:
    """Objects that follow one another, or stand in a list."""
    values: list[Any] = []
    place = 0
    decoder = json.JSONDecoder()
    filled = re.compile(r"\S")
    try:
        while start := filled.search(text, place):
            found, place = decoder.raw_decode(text, start.start())
            values += found if isinstance(found, list) else [found]
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the JSON is faulty: {error}") from None
    layouts = {f"deal {number} of the JSON": value for number, value in enumerate(values, 1)}
    for name, value in layouts.items():
        if not isinstance(value, dict):
            raise ValueError(f"{name}: {reprlib.repr(value)} is not an object")
    return layouts


def _in_boards(text: str, skipped: Skipped | None) -> Layouts:
    """A board is its labelled lines, and then a line for each pile. Other lines are titles."""
    layouts: Layouts = {}
    board = _Board()
    for number, line in numbered_lines(text):
        words = words_of(_FACE_DOWN.sub(r" \1 ", line.partition("#")[0]))
        if key := _LABELS.get(words[0] if words else ""):
            if not board or board[PILES] or key in board:
                board = layouts[f"the board at line {number}"] = _Board({PILES: []})
            with on_line(number):
                board[key] = _talon(words[1:]) if key == STOCK else _foundations(words[1:])
        elif board and cards_among(words):
            board[PILES].append(words)
        elif cards_among(words) or re.fullmatch(r"(DEAL )?\d+", " ".join(words)):
            raise ValueError(
                f"line {number}: {reprlib.repr(line)} is not part of a board: keep other deals in"
                " another file, and start a remark with #"
            )
        elif words and skipped:
            skipped(number, line)
    return layouts


def _talon(words: list[str]) -> list[str]:
    """The stock, whose last card is turned first. Arrows enclose the cards not yet turned."""
    cards = " ".join(words).removeprefix("==>").removesuffix("<==")
    if "=" in cards:
        raise ValueError("in a new deal, nothing of the talon lies outside the arrows ==> and <==")
    return cards.split()[::-1]


def _foundations(words: list[str]) -> str:
    """The card that the others are played on, or "". An empty foundation is written as H-0."""
    filled = [word for word in words if not re.fullmatch(f"[{SUITS}]-0", word)]
    if any(re.match(f"[{SUITS}]-", word) for word in filled):
        raise ValueError(f"in a new deal the foundations are empty, unlike {' '.join(filled)}")
    return " ".join(filled)

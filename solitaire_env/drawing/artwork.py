"""How cards look, as plain shapes. Pictures and pages are both drawn from these."""

from typing import NamedTuple

from solitaire_env.contract.scene import (
    CARD_HEIGHT,
    CARD_WIDTH,
    HEIGHT,
    WIDTH,
    Caption,
    Card,
    Space,
)
from solitaire_env.deck.cards import RANKS, SUIT_NAMES, SUIT_SYMBOLS, is_red

FELT = "#1d6b42"
LIT = "#ffd447"
WHITE = "#ffffff"
_HOLLOW = "#1a603b"
_LINE = "#4c9470"
_EDGE = "#77776f"
_RED = "#c81e2b"
_BLACK = "#17171c"
_PAPER = {"": "#fdfcf7", "offer": "#fdfcf7", "moved": "#fff3bd", "dim": "#a3b8aa"}
_COURT = {10: "jack", 11: "queen", 12: "king"}
_FULL_INDEX = 28  # a strip this high has room for the ordinary corner


class Box(NamedTuple):
    """A rectangle with round corners. Its edge lies inside it."""

    x: float
    y: float
    width: float
    height: float
    radius: float
    fill: str
    edge: str
    thickness: int = 1


class Figure(NamedTuple):
    """One of FIGURES, placed by its centre."""

    name: str
    x: float
    y: float
    radius: float
    colour: str


class Text(NamedTuple):
    """Bold lettering, placed by the centre of its capitals."""

    text: str
    x: float
    y: float
    height: float  # of a capital
    colour: str
    width: float | None = None  # to squeeze it into


Shape = Box | Figure | Text


def shapes_of(item: Card | Space | Caption) -> list[Shape]:
    """What an item looks like, back to front, measured from its own place."""
    if isinstance(item, Caption):
        return [Text(item.text, 0, 0, 12.5, WHITE)]
    if isinstance(item, Space):
        return _space(item)
    if item.card is None:
        return [
            _blank(_PAPER[""], _EDGE),
            Box(4, 4, CARD_WIDTH - 8, CARD_HEIGHT - 8, 4, "#27498f", "#27498f"),
            Figure("lattice", CARD_WIDTH / 2, CARD_HEIGHT / 2, 47, "#5f80c4"),
        ]
    edge, thickness = (LIT, 3) if item.mark == "offer" else (_EDGE, 1)
    return [_blank(_PAPER[item.mark], edge, thickness), *_face(item.card, item.shown)]


def banner(outcome: str) -> Text:
    """How the game ended, in the table's corner."""
    return Text(outcome, WIDTH - 104, HEIGHT - 17, 16, LIT)


def _blank(fill: str, edge: str, thickness: int = 1) -> Box:
    return Box(0, 0, CARD_WIDTH, CARD_HEIGHT, 7, fill, edge, thickness)


def _space(space: Space) -> list[Shape]:
    if space.label in [*SUIT_SYMBOLS]:
        suit = SUIT_NAMES[SUIT_SYMBOLS.index(space.label)]
        label: Shape = Figure(suit, CARD_WIDTH / 2, CARD_HEIGHT / 2, 20, _LINE)
    else:
        height = 17 if len(space.label) <= 4 else 13
        label = Text(space.label, CARD_WIDTH / 2, 36, height, LIT if space.lit else "#b5d9c5")
    outline = _blank(_HOLLOW, LIT, 3) if space.lit else _blank(_HOLLOW, _LINE)
    return [outline, label] if space.label else [outline]


def _face(card: int, shown: int) -> list[Shape]:
    """Rank and suit can be read from the top `shown` pixels, and from the left side."""
    suit = SUIT_NAMES[card // 13]
    rank = card % 13
    ink = _RED if is_red(card) else _BLACK
    height = min(18, shown - 3)
    middle = (min(shown, _FULL_INDEX) + 2) / 2
    if RANKS[rank] == "T":
        index = Text("10", 14, middle, height, ink, min(22, 1.5 * height))
    else:
        index = Text(RANKS[rank], 14, middle, height, ink)
    if shown < _FULL_INDEX:
        return [index, Figure(suit, 35, middle, height / 2 + 0.5, ink)]
    corners: list[Shape] = [
        index,
        Figure(suit, CARD_WIDTH - 15, 16, 10, ink),
        Figure(suit, 14, 41, 7.5, ink),
    ]
    if shown < 49:
        return corners[:2]
    if shown < CARD_HEIGHT:
        return [*corners, Figure(suit, 45, 49, 16, ink)] if shown > 65 else corners
    if rank not in _COURT:
        return [*corners, Figure(suit, 48, 72, 21, ink)]
    return [
        *corners,
        Box(27, 36, 43, 62, 4, "#f7e7b4", "#c99a2e"),
        Figure(_COURT[rank], 48.5, 57, 17, "#b9841a"),
        Figure(suit, 48.5, 83, 11, ink),
    ]

"""Cards as shapes, and a position as SVG. The painter and the web page draw these too."""

from html import escape
from math import cos, pi, sin
from typing import NamedTuple, Protocol

from solitaire_env.core.cards import RANKS, SUIT_NAMES, SUIT_SYMBOLS, is_red
from solitaire_env.core.game import load_game
from solitaire_env.core.scene import (
    CARD_HEIGHT,
    CARD_WIDTH,
    HEIGHT,
    WIDTH,
    Caption,
    Card,
    Move,
    Scene,
    Space,
)
from solitaire_env.kernels import Record

Polygon = list[tuple[float, float]]  # within a square from -1 to 1, y downwards


def _circle(x: float, y: float, radius: float) -> Polygon:
    return [(x + radius * cos(i * pi / 16), y + radius * sin(i * pi / 16)) for i in range(32)]


def _heart(top: float, bottom: float) -> Polygon:
    """Two lobes at `top` that meet in a point at `bottom`."""
    points = []
    for t in (i * pi / 24 for i in range(48)):
        rise = 13 * cos(t) - 5 * cos(2 * t) - 2 * cos(3 * t) - cos(4 * t)  # from -17 to 12
        points.append((0.95 * sin(t) ** 3, top + (bottom - top) * (12 - rise) / 29))
    return points


_STEM: Polygon = [(-0.08, 0.1), (0.08, 0.1), (0.14, 0.7), (0.4, 1), (-0.4, 1), (-0.14, 0.7)]
_LEAVES = [_circle(0, -0.55, 0.44), _circle(-0.53, 0.2, 0.44), _circle(0.53, 0.2, 0.44)]


def _mirrored(right_half: Polygon) -> Polygon:
    return right_half + [(-x, y) for x, y in reversed(right_half)]


def _diamond(x: float, y: float, width: float, height: float) -> Polygon:
    return [(x, y - height), (x + width, y), (x, y + height), (x - width, y)]


_BAND = _mirrored([(0.78, 0.42), (0.78, 0.64)])

FIGURES: dict[str, list[Polygon]] = {
    "clubs": [*_LEAVES, _circle(0, 0, 0.22), _STEM],
    "diamonds": [_diamond(0, 0, 0.78, 1)],
    "hearts": [_heart(-0.9, 1)],
    "spades": [_heart(0.6, -1), _STEM],
    "jack": [
        _mirrored([(0.3, -0.34), (0.62, -0.14), (0.78, 0.32)]),
        [(0.1, -0.3), (0.3, -0.72), (0.98, -0.9), (0.68, -0.5)],
        _BAND,
    ],
    "queen": [
        _mirrored(
            [(0, -0.45), (0.2, 0.05), (0.44, -0.35), (0.52, 0.1), (0.86, -0.15), (0.74, 0.32)]
        ),
        *(_circle(x, y, 0.12) for x, y in [(0, -0.55), (0.46, -0.44), (-0.46, -0.44)]),
        *(_circle(x, -0.24, 0.12) for x in (0.88, -0.88)),
        _BAND,
    ],
    "king": [
        _mirrored([(0, -0.55), (0.42, 0), (0.98, -0.55), (0.78, 0.32)]),
        _mirrored(
            [(0.08, -0.98), (0.08, -0.84), (0.22, -0.84), (0.22, -0.7), (0.08, -0.7), (0.08, 0)]
        ),
        _BAND,
    ],
    "lattice": [
        _diamond(column * 0.13, row * 0.2, 0.1, 0.155)
        for row in range(-4, 5)
        for column in range(-4, 5)
        if (row + column) % 2 == 0
    ],
}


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


_FONT = 'font-family="Helvetica,Arial,sans-serif" font-weight="bold" text-anchor="middle"'
_CAPITALS = 0.72  # their share of that font's size


class StateLike(Protocol):
    """What is drawn of a `State`. That class draws itself in notebooks, so it is not imported."""

    @property
    def game(self) -> str: ...
    @property
    def position(self) -> Record: ...
    def before(self, move: int) -> "StateLike": ...
    def outcome(self) -> str: ...


def scene_of(state: StateLike) -> Scene | None:
    """A `State` as its game lays it out, or None if the game has no layout."""
    layout = load_game(state.game).layout
    return None if layout is None else layout(state.position, state.before(-1).position)


def state_svg(state: StateLike, width: int = 480) -> str:
    """A `State` as an `<svg>` element, with its hidden cards face down.

    A game with no layout is shown as its text.

    Args:
        state: The position.
        width: The picture's width in pixels. A style sheet can change it.

    Examples:
        >>> state_svg(State.new("pyramid", deal=0))[:4]
        '<svg'
    """
    if (scene := scene_of(state)) is None:
        lines = str(state).splitlines()
        across = max([WIDTH, *(40 + 15 * len(line) for line in lines)])
        height = 30 * len(lines) + 30
        drawn = [_typed(line, 38 + 30 * row) for row, line in enumerate(lines)]
    else:
        across = WIDTH
        height = HEIGHT
        items = [item for item in scene if not isinstance(item, Move)]
        drawn = [SVG_FIGURES]
        drawn += [f'<g transform="translate({i.x} {i.y})">{item_svg(i)}</g>' for i in items]
        drawn.append(_shape_svg(banner(state.outcome())))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {across} {height}" width="{width}"'
        f' role="img" aria-label="{escape(str(state))}">'
        f'<rect width="{across}" height="{height}" rx="12" fill="{FELT}"/>{"".join(drawn)}</svg>'
    )


def item_svg(item: Card | Space | Caption) -> str:
    """The SVG elements of one item, drawn at the origin. The page must also hold SVG_FIGURES."""
    return "".join(map(_shape_svg, shapes_of(item)))


def _typed(line: str, y: int) -> str:
    return (
        f'<text x="20" y="{y}" font-family="monospace" font-size="24" fill="{WHITE}"'
        f' xml:space="preserve">{escape(line)}</text>'
    )


def _shape_svg(shape: Shape) -> str:
    if isinstance(shape, Box):
        x, y, width, height, radius, fill, edge, thickness = shape
        return (
            f'<rect x="{x + thickness / 2:g}" y="{y + thickness / 2:g}" rx="{radius:g}"'
            f' width="{width - thickness:g}" height="{height - thickness:g}"'
            f' fill="{fill}" stroke="{edge}" stroke-width="{thickness}"/>'
        )
    if isinstance(shape, Figure):
        return (
            f'<use href="#figure-{shape.name}" fill="{shape.colour}"'
            f' transform="translate({shape.x:g} {shape.y:g})scale({shape.radius / 100:g})"/>'
        )
    squeezed = (
        f' textLength="{shape.width:g}" lengthAdjust="spacingAndGlyphs"' if shape.width else ""
    )
    return (
        f'<text x="{shape.x:g}" y="{shape.y + shape.height / 2:g}" fill="{shape.colour}" {_FONT}'
        f' font-size="{shape.height / _CAPITALS:.1f}"{squeezed}>{escape(shape.text)}</text>'
    )


def _figure_svg(name: str, polygons: list[Polygon]) -> str:
    outlines = (" ".join(f"{100 * x:.0f},{100 * y:.0f}" for x, y in points) for points in polygons)
    drawn = "".join(f'<polygon points="{outline}"/>' for outline in outlines)
    return f'<g id="figure-{name}">{drawn}</g>'


SVG_FIGURES = f"<defs>{''.join(_figure_svg(*figure) for figure in FIGURES.items())}</defs>"

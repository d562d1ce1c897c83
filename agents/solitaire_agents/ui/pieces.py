"""Positions and opinions as the JSON that the page and a replay draw."""

from functools import lru_cache
from typing import Any, NamedTuple

from solitaire_agents.ui.scenes import Place, piles_of, place_of, shared_scene
from solitaire_agents.ui.words import with_symbols
from solitaire_env import State
from solitaire_env.authoring import Caption, Card, Move, Space, cards
from solitaire_env.render.svg import item_svg

_MARKS = {"offer": ", on offer", "dim": ", out of reach"}


class Piece(NamedTuple):
    """A card, a space or a caption on the table."""

    key: str  # the same for one card wherever it lies, so that it can glide
    kind: str
    x: int
    y: int
    label: str
    mark: str
    pile: str  # the same for all pieces of one pile
    drawing: int  # an index into the drawings


class Pieces:
    """The pieces of one or more tables. Each is stored once, which keeps a replay small."""

    def __init__(self) -> None:
        self._drawings: dict[str, int] = {}
        self._pieces: dict[Piece, int] = {}

    def table(self, state: State) -> dict[str, Any]:
        """A position's `pieces`, as indices from back to front, and its `moves`.

        A game with no layout has neither, and has its `text` instead.
        """
        if not (scene := shared_scene(state)):
            return {"pieces": [], "moves": [], "text": str(state)}
        pieces: dict[str, Piece] = {}
        piles = piles_of(scene)
        for item in scene:
            if not isinstance(item, Move):
                foot = None if isinstance(item, Caption) else place_of(piles[place_of(item)][0])
                piece = self._piece(item, foot)
                while piece.key in pieces:
                    piece = piece._replace(key=f"{piece.key}+")
                pieces[piece.key] = piece
        front = {(p.x, p.y): p.key for p in pieces.values() if p.kind != "caption"}
        moves = [
            {
                "action": int(move.action),
                "source": front[move.source],
                "target": front.get(move.target) if move.target else None,
            }
            for move in scene
            if isinstance(move, Move) and move.source in front
        ]
        numbers = [self._pieces.setdefault(piece, len(self._pieces)) for piece in pieces.values()]
        return {"pieces": numbers, "moves": moves, "text": None}

    def listed(self) -> dict[str, Any]:
        """The `pieces` and the `drawings` that the tables' indices refer to."""
        return {"drawings": [*self._drawings], "pieces": [p._asdict() for p in self._pieces]}

    def _piece(self, item: Card | Space | Caption, foot: Place | None) -> Piece:
        key, kind, label, svg = _looks(item)
        drawing = self._drawings.setdefault(svg, len(self._drawings))
        mark = item.mark if isinstance(item, Card) else ""
        pile = "" if foot is None else str(foot)
        return Piece(key, kind, int(item.x), int(item.y), label, mark, pile, drawing)


@lru_cache(maxsize=2048, typed=True)  # a move leaves most items as they were
def _looks(item: Card | Space | Caption) -> tuple[str, str, str, str]:
    """An item's key, kind, label and SVG."""
    place = f"{item.x} {item.y}"
    if isinstance(item, Caption):
        key = f"caption {place}"
        kind = "caption"
        label = item.text
    elif isinstance(item, Space):
        key = f"space {place}"
        kind = "space"
        label = item.name or f"space {item.label}".strip()
    elif item.card is None:
        key = f"back {place}"
        kind = "back"
        label = "face-down card"
    else:
        key = cards.card_text(item.card)
        kind = "card"
        label = cards.card_name(item.card) + _MARKS.get(item.mark, "")
    return key, kind, label, item_svg(item)


def opinion_rows(state: State, opinion: dict[int, float]) -> list[dict[str, Any]]:
    """An agent's opinion with each move in words."""
    return [
        {"action": action, "words": with_symbols(state.describe(action)), "value": round(value, 4)}
        for action, value in opinion.items()
    ]

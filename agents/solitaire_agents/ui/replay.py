"""A position as the data that the page draws, and a whole game as a page that replays it."""

import json
import re
from html import escape
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.evaluation.report import labelled
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.playing import opinion_of, playthrough
from solitaire_agents.ui.interactive import (
    Pile,
    Place,
    heading,
    name_of,
    opinion_heading,
    outcome_of,
    piles_of,
    place_of,
)
from solitaire_agents.ui.review import Review, positions_of
from solitaire_env import State
from solitaire_env.authoring import Array, Caption, Card, Move, Space, cards
from solitaire_env.render.svg import SVG_FIGURES, item_svg, scene_of
from solitaire_env.states.state import check_state
from solitaire_env.utils.files import write_atomically

_MARKS = {"offer": ", on offer", "dim": ", out of reach"}


class _Piece(NamedTuple):
    key: str  # the same for one card wherever it lies, so that it can glide
    kind: str
    x: int
    y: int
    label: str
    mark: str
    pile: str  # the same for all pieces of one pile
    drawing: int


class Pieces:
    """The pieces of one or more tables. Each is stored once, which keeps a replay small."""

    def __init__(self) -> None:
        self._drawings: dict[str, int] = {}
        self._pieces: dict[_Piece, int] = {}

    def table(self, state: State) -> dict[str, Any]:
        """A position: its pieces' numbers, back to front, and its moves. Or else its text."""
        if (scene := scene_of(state)) is None:
            return {"pieces": [], "moves": [], "text": str(state)}
        pieces: dict[str, _Piece] = {}
        piles = piles_of(scene)
        for item in scene:
            if not isinstance(item, Move):
                piece = self._piece(item, piles)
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
        """What the tables' numbers stand for."""
        return {"drawings": [*self._drawings], "pieces": [p._asdict() for p in self._pieces]}

    def _piece(self, item: Card | Space | Caption, piles: dict[Place, Pile]) -> _Piece:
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
        drawing = self._drawings.setdefault(item_svg(item), len(self._drawings))
        mark = item.mark if isinstance(item, Card) else ""
        pile = "" if isinstance(item, Caption) else str(place_of(piles[place_of(item)][0]))
        return _Piece(key, kind, int(item.x), int(item.y), label, mark, pile, drawing)


def with_symbols(text: str) -> str:
    """Cards as their faces show them: TH becomes 10♥."""

    def face(match: re.Match[str]) -> str:
        return cards.card_symbols(cards.card_number(match[0])).replace("T", "10")

    return re.sub(rf"\b{cards.CARD_PATTERN}\b", face, text)


def opinion_rows(state: State, opinion: dict[int, float]) -> list[dict[str, Any]]:
    """An agent's opinion with each move in words."""
    return [
        {"action": action, "words": with_symbols(state.describe(action)), "value": round(value, 4)}
        for action, value in opinion.items()
    ]


STATIC = Path(__file__).parent / "static"


class Replay:
    """A game to step through, with what an agent thought of every legal move.

    A notebook shows it inline. The page needs no server and fetches nothing.

    Args:
        state: A game, shown from its deal on. Or its `review`, which adds mistakes and swings.
        agent: It plays on from `state` to the end, and gives its opinion of each position.
        fps: Moves a second, when the replay plays by itself.

    Attributes:
        end: The last state.
        html: The page.

    Examples:
        >>> replay = Replay(State.new("pyramid", deal=0), make_agent("greedy", "pyramid"))
        >>> replay.end.legal, replay.html[:15]
        ([], '<!doctype html>')
    """

    def __init__(self, state: State | Review, agent: Agent | None = None, fps: float = 2) -> None:
        if not fps > 0:
            raise ValueError(f"fps must be above 0, not {fps!r}")
        if isinstance(state, Review):
            if agent is not None:
                raise ValueError("a review has its judge's opinions, so it takes no agent")
            self.end = state.state
            commentary = _by_judge(state)
        elif agent is not None:
            if not isinstance(agent, Agent):
                raise TypeError(f"agent must be an Agent, as make_agent gives, not {agent!r}")
            agent = agent.under(**check_state(state, agent.game).variant)
            # The whole game comes first, as asking a random agent's opinion changes its choices.
            *_, self.end = playthrough(agent, state)
            commentary = _by_agent(agent, self.end)
        else:
            self.end = state
            commentary = {}
        pieces = Pieces()
        game = {
            "tables": [pieces.table(position) for position in positions_of(self.end)],
            "actions": self.end.actions,
            "moves": [*map(with_symbols, self.end.moves())],
            "outcome": outcome_of(self.end),
            "fps": fps,
            **commentary,
            **pieces.listed(),
        }
        self.html = Template(_static("replay.html")).substitute(
            title=escape(heading(self.end)),
            style=_static("table.css", "page.css", "review.css"),
            script=_static("table.js", "review.js", "replay.js"),
            figures=SVG_FIGURES,
            game=json.dumps(game, separators=(",", ":")).replace("<", "\\u003c"),
        )

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the page to a file, which must be new unless `overwrite` is true."""
        write_atomically(Path(path), self.html.encode(), overwrite=overwrite)

    def __repr__(self) -> str:
        return f"<Replay of {heading(self.end)}: {len(self.end.actions)} moves>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="{escape(heading(self.end))}" sandbox="allow-scripts" width="100%"'
            f' height="640" style="border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


def _by_agent(agent: Agent, end: State) -> dict[str, Any]:
    commentary: dict[str, Any] = {"byline": f"Agent: {name_of(agent)}"}
    if getattr(agent, "remembers", False):  # it cannot be asked about a position alone
        return commentary
    opinions = [opinion_of(agent, state) if state.legal else {} for state in positions_of(end)]
    commentary |= {
        "opinion_heading": opinion_heading(agent),
        "opinions": [*map(opinion_rows, positions_of(end), opinions)],
    }
    # A policy's probabilities say how sure it is of a move, and nothing of how the game stands.
    if agent.measure == "probability":
        return commentary
    curve = [max(opinion.values(), default=None) for opinion in opinions]
    if agent.measure == "win chance":
        curve[-1] = end.won
    return commentary | {"chart_title": f"Its {agent.measure} over the game", "curve": curve}


def _by_judge(reviewed: Review) -> dict[str, Any]:
    end = reviewed.state
    judge = labelled(reviewed.judge, reviewed.sees_all_cards)
    opinions = [_ranked(chances) for chances in reviewed.chances]
    rows = reviewed.rows()
    hindsight = reviewed.hindsight
    return {
        "byline": f"Judge: {judge}",
        "opinion_heading": f"The win chance that {judge} gives each move:",
        "opinions": [*map(opinion_rows, positions_of(end), opinions)],
        "chart_title": "The win chance over the game",
        "curve": [None if np.isnan(best) else best for best in reviewed.best_chances],
        "review": {
            "totals": reviewed.totals(),
            "viewpoint": reviewed.viewpoint(),
            "mistakes": reviewed.mistakes(),
            "greatest_swings": reviewed.greatest_swings(),
            "swings": [row["swing"] for row in rows],
            "shown": [with_symbols(reviewed.shown_by(row["move"])) for row in rows],
            "hindsight": hindsight and with_symbols(hindsight.summary),
            "last_chance": hindsight and hindsight.last_chance,
        },
    }


def _ranked(chances: Array) -> dict[int, float]:
    """The actions that have a chance, the best first."""
    order = np.argsort(-chances, kind="stable").tolist()
    return {action: float(chances[action]) for action in order if not np.isnan(chances[action])}


def _static(*names: str) -> str:
    return "".join((STATIC / name).read_text(encoding="utf-8") for name in names)

"""A whole game as a page that replays it."""

import json
from copy import copy, deepcopy
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from solitaire_agents.evaluation.report import labelled
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.playing import opinion_of, playthrough
from solitaire_agents.ui.pieces import Pieces, opinion_rows
from solitaire_agents.ui.review import Review, positions_of
from solitaire_agents.ui.words import heading, name_of, opinion_heading, outcome_of, with_symbols
from solitaire_env import State
from solitaire_env.authoring import Array
from solitaire_env.render.svg import SVG_FIGURES
from solitaire_env.states.state import check_state
from solitaire_env.utils.files import write_atomically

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
            self.end, commentary = _played_by(agent, state)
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


def _played_by(agent: Agent, start: State) -> tuple[State, dict[str, Any]]:
    """The end of the agent's game, and its commentary.

    The whole game comes first, as asking for an opinion may change the agent's later choices.
    """
    generators = {}  # as each was before the agent's move, so that its opinion has the same draws
    for end in playthrough(agent, start):
        generators[len(end.actions)] = deepcopy(agent.rng)
    if getattr(agent, "remembers", False):  # it cannot be asked about a position alone
        return end, {"byline": f"Agent: {name_of(agent)}"}

    opinions: list[dict[int, float]] = []
    asked = copy(agent)
    for made, state in enumerate(positions_of(end)):
        asked.rng = generators.get(made, generators[len(end.actions)])
        if not state.legal:
            opinions.append({})
        elif made < len(start.actions):
            opinions.append(opinion_of(asked, state))
        else:
            opinions.append(_opinion_of_own_move(asked, state, end.actions[made]))
    return end, _by_agent(agent, end, opinions)


def _opinion_of_own_move(agent: Agent, state: State, played: int) -> dict[int, float]:
    """The agent's opinion, with the move that it played first."""
    kind = type(agent)
    if kind.weigh is Agent.weigh and kind.assess is Agent.assess:
        # Its opinion is only its choice, which it may not make a second time.
        opinion = {action: float(action == played) for action in state.legal}
    else:
        opinion = opinion_of(agent, state)
    return {played: opinion[played]} | opinion


def _by_agent(agent: Agent, end: State, opinions: list[dict[int, float]]) -> dict[str, Any]:
    commentary: dict[str, Any] = {
        "byline": f"Agent: {name_of(agent)}",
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

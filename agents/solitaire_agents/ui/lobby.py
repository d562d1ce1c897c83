"""The games that the server offers, deals and keeps open, and their advisers."""

import re
import reprlib
import secrets
from collections import OrderedDict
from collections.abc import Iterable
from typing import Any

from solitaire_agents.evaluation.agents import is_agent_name
from solitaire_agents.loading.catalogue import agent_names, make_agent
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.value import SearchAgent
from solitaire_agents.ui.hosted import HostedGame
from solitaire_agents.ui.interactive import InteractiveGame
from solitaire_agents.ui.review import Review, review
from solitaire_env import State, game_names, load_game, solve
from solitaire_env.authoring import Game

MAX_GAMES = 100  # beyond that, the one that has lain untouched longest is forgotten

_EASY_TO_TYPE = 1_000_000
_WINNABLE_TRIES = 500
_WINNABLE_BUDGET = 200_000


class Lobby:
    """Makes games and keeps the latest MAX_GAMES of them.

    Args:
        opening: The game that a new tab starts with.
        agent: The adviser in that game. Other games get their `best`.
    """

    def __init__(self, opening: State, agent: Agent) -> None:
        self.opening = opening
        self._agent = agent
        self._games: OrderedDict[str, HostedGame] = OrderedDict()

    def prepare(self, state: State, automatic: Iterable[int] = ()) -> HostedGame:
        """A game that is ready to show, and not yet kept. The first of a kind is slow to make."""
        game = InteractiveGame(state, self._adviser(state), automatic)
        can_review = _can_judge(game.agent) or "value" in agent_names(state.game)
        hosted = HostedGame(game, secrets.token_urlsafe(12), can_review)
        hosted.view()  # compiles what it needs
        return hosted

    def keep(self, hosted: HostedGame) -> None:
        self._games[hosted.key] = hosted
        if len(self._games) > MAX_GAMES:
            self._games.popitem(last=False)

    def find(self, key: str) -> HostedGame | None:
        if key in self._games:
            self._games.move_to_end(key)
        return self._games.get(key)

    def review(self, end: State) -> Review:
        """A finished game's review, by the hints' agent if it gives win chances. It can be slow."""
        if end.legal:
            raise ValueError("a review says what is hidden, so it waits for the end")
        adviser = self._adviser(end)
        return review(end, adviser if _can_judge(adviser) else None)

    def _adviser(self, state: State) -> Agent:
        """The agent that gives hints. One given by name is made anew for the rules in play."""
        agent = self._agent
        if state.game != agent.game.name:
            return make_agent("best", state.game, **state.variant)
        is_named = is_agent_name(agent.name, state.game)
        if is_named and state.variant != agent.variant:
            return make_agent(agent.name, state.game, **state.variant)
        return agent


def _can_judge(agent: Agent) -> bool:
    return isinstance(agent, SearchAgent) and agent.measure == "win chance"


def games_on_offer() -> list[dict[str, Any]]:
    """The choices of the New game dialog, as JSON."""
    return [
        {
            "name": game.name,
            "title": game.title,
            "keywords": {name: [*map(str, values)] for name, values in game.keywords.items()},
            "solver": _has_own_solver(game),
        }
        for game in map(load_game, game_names())
    ]


def _has_own_solver(game: Game) -> bool:
    """The solver of a game that it is `solved_as` may win by moves that this one lacks."""
    return game.pruning is not None


def dealt(name: str, keywords: dict[str, Any], deal: str) -> State:
    """A new game. `deal` is a number, "random" or "winnable"."""
    game = load_game(name)
    rules = dict[str, Any]()
    for keyword, value in keywords.items():
        rules |= game.read_keyword(keyword, str(value))
    if re.fullmatch("[0-9]{1,30}", deal):
        return State.new(game.name, deal=int(deal), **rules)
    if deal not in ("random", "winnable"):
        raise ValueError(f"a deal is a number in plain digits, not {reprlib.repr(deal)}")
    if deal == "winnable" and not _has_own_solver(game):
        raise ValueError(f"{game.title} has no solver of its own to find a winnable deal")
    for _ in range(_WINNABLE_TRIES):
        state = State.new(game.name, deal=secrets.randbelow(_EASY_TO_TYPE), **rules)
        if deal == "random":
            return state
        if solve(game.name, state=state, budget=_WINNABLE_BUDGET).verdict == "winnable":
            return state
    raise ValueError(f"none of {_WINNABLE_TRIES} deals was found winnable: try again")

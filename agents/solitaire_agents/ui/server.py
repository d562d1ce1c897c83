"""The web page's server: the games that are open, and the routes that play them."""

import asyncio
import errno
import json
import logging
import mimetypes
import re
import reprlib
import secrets
import socket
from collections import OrderedDict
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from typing import Any, TypeVar

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from solitaire_agents.evaluation.hindsight import hindsight_of
from solitaire_agents.loading.catalogue import agent_names, make_agent
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.value import SearchAgent
from solitaire_agents.ui.interactive import (
    Gestures,
    InteractiveGame,
    Place,
    heading,
    name_of,
    opinion_heading,
    outcome_of,
    status_of,
)
from solitaire_agents.ui.replay import STATIC, Pieces, Replay, opinion_rows, with_symbols
from solitaire_agents.ui.review import Review, review
from solitaire_env import IllegalMoveError, State, game_names, load_game, saving, solve
from solitaire_env.authoring import Game
from solitaire_env.render.svg import SVG_FIGURES

MAX_GAMES = 100  # beyond that, the one that has lain untouched longest is forgotten

_EASY_TO_TYPE = 1_000_000
_WINNABLE_TRIES = 500
_WINNABLE_BUDGET = 200_000


@dataclass
class HostedGame:
    """A game on the server. A page quotes its turn, so that a stale request changes nothing."""

    game: InteractiveGame
    key: str
    turn: int = 0

    def view(self) -> dict[str, Any]:
        """All that a page is told of the game."""
        game = self.game
        state = game.state
        pieces = Pieces()
        return {
            "key": self.key,
            "turn": self.turn,
            "game": state.game,
            "title": game.game.title,
            "heading": heading(state),
            "deal": None if state.deal is None else str(state.deal),  # too large for JavaScript
            "keywords": {name: str(value) for name, value in state.variant.items()},
            "rules": with_symbols(game.rules(typing=False)),
            "agent": name_of(game.agent),
            "opinion_heading": opinion_heading(game.agent),
            "legal": [{"action": a, "words": with_symbols(state.describe(a))} for a in state.legal],
            "unplaced": Gestures(state).unplaced(),
            "forced": game.forced_move(),
            "foundations": game.has_foundations,
            "finishing": game.finishing_move(),
            "moves": [*map(with_symbols, game.moves)],
            "forced_moves": [[*map(with_symbols, moves)] for moves in game.forced],
            "automatic": sorted(game.automatic),
            "can_undo": game.can_undo,
            "can_review": _can_judge(game.agent) or "value" in agent_names(state.game),
            "score": state.score,
            "won": state.won,
            "forfeited": state.forfeited,
            "status": status_of(state),
            "outcome": outcome_of(state),
            # Without a deal number, a saved game lists the deck. It is sent only on request.
            "saved": None if state.deal is None else saving.to_text(state),
            "table": pieces.table(state),
            **pieces.listed(),
        }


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
        hosted = HostedGame(game, secrets.token_urlsafe(12))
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
        """A finished game as its hints' agent judges it, if that one can. It can be slow."""
        if end.legal:
            raise ValueError("a review says what is hidden, so it waits for the end")
        adviser = self._adviser(end)
        return review(end, adviser if _can_judge(adviser) else None)

    def _adviser(self, state: State) -> Agent:
        """A name, with or without an effort after @, means the agent for the rules in play."""
        agent = self._agent
        if state.game != agent.game.name:
            return make_agent("best", state.game, **state.variant)
        is_named = agent.name.partition("@")[0] in [*agent_names(state.game), "best"]
        if is_named and state.variant != agent.variant:
            return make_agent(agent.name, state.game, **state.variant)
        return agent


def _can_judge(agent: Agent) -> bool:
    return isinstance(agent, SearchAgent) and agent.measure == "win chance"


def games_on_offer() -> list[dict[str, Any]]:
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
    """A stand-in's win may take moves that this game does not have."""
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


MAX_REQUEST_BYTES = 400_000
MAX_WAITING = 32  # slow requests at one time

_HOST = "127.0.0.1"
_REPLY_HEADERS = {
    "content-security-policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}
# For a page that holds its own script and style. The sandbox keeps it from using the server.
_SELF_CONTAINED = {
    "content-security-policy": "sandbox allow-scripts; default-src 'none'; frame-ancestors 'none';"
    " script-src 'unsafe-inline'; style-src 'unsafe-inline'"
}
_KINDS = {int: "a whole number", str: "text", bool: "true or false", dict: "an object"}

_T = TypeVar("_T")


def serve(lobby: Lobby, port: int, ready: Callable[[str], object]) -> None:
    """Serve until Ctrl-C.

    Args:
        lobby: The games.
        port: The port to listen on, or 0 for any free one.
        ready: Called with the page's address, once a browser can connect.
    """
    config = uvicorn.Config(
        make_app(lobby),
        log_config=None,
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    # A hint that Ctrl-C cuts short is no error.
    logging.getLogger("uvicorn.error").addFilter(lambda log: "graceful" not in log.getMessage())
    with _listener(port) as listener, suppress(KeyboardInterrupt):
        ready(f"http://{_HOST}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])


def _listener(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        why = "is taken" if error.errno == errno.EADDRINUSE else f"cannot be used ({error})"
        raise OSError(f"port {port} {why}: choose another, or let a free one be picked") from None
    # Connections inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_app(lobby: Lobby) -> Starlette:
    """The page and its requests, as an ASGI application."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text
    page = (STATIC / "play.html").read_text("utf-8").replace("<!-- figures -->", SVG_FIGURES)
    api = _Api(lobby)
    game = "/api/games/{key}"
    in_turn = {
        "move": api.move,
        "gesture": api.gesture,
        "undo": api.undo,
        "back": api.back,
        "hint": api.hint,
        "rival": api.agents_result,
        "hindsight": api.hindsight,
    }
    routes = [
        Route("/", lambda request: HTMLResponse(page)),
        Mount("/static", StaticFiles(directory=STATIC)),
        Route("/review", api.review),
        Route("/api/choices", api.choices),
        Route("/api/games", api.deal, methods=["POST"]),
        Route("/api/load", api.load, methods=["POST"]),
        Route("/api/resume", api.resume, methods=["POST"]),
        Route(game, api.view),
        Route(game + "/saved", api.saved),
        *(Route(f"{game}/{name}", answer, methods=["POST"]) for name, answer in in_turn.items()),
    ]
    return Starlette(
        routes=routes,
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=[_HOST, "localhost"]),
            Middleware(BaseHTTPMiddleware, dispatch=_guard),
        ],
        exception_handlers=dict.fromkeys([HTTPException, ValueError, ClientDisconnect], _refuse),
    )


async def _guard(request: Request, answer: RequestResponseEndpoint) -> Response:
    """Refuse other sites' pages, and tell the browser to load nothing from outside."""
    own_site = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    own_origin = request.headers.get("origin") in (None, f"http://{request.headers['host']}")
    if not (own_site and own_origin):
        why = "This server answers only its own page: type or paste its address into the browser."
        return PlainTextResponse(why, 403)
    reply = await answer(request)
    for name, value in _REPLY_HEADERS.items():
        reply.headers.setdefault(name, value)
    return reply


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    why = with_symbols(str(error)) if isinstance(error, IllegalMoveError) else str(error)
    return JSONResponse({"error": why.encode(errors="replace").decode()}, 400)


class _Api:
    """Only the event loop changes a game, so requests cannot interleave."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._waiting = 0

    async def choices(self, request: Request) -> Response:
        return JSONResponse(await self._slowly(games_on_offer))

    async def deal(self, request: Request) -> Response:
        if not (asked := await _json(request)):
            return await self._host(lambda: self._lobby.opening)
        game = _field(asked, "game", str)
        deal = _field(asked, "deal", str, "random")
        keywords = _field(asked, "keywords", dict, {})
        return await self._host(lambda: dealt(game, keywords, deal))

    async def load(self, request: Request) -> Response:
        saved = await _body(request)
        return await self._host(lambda: saving.from_text(saved))

    async def resume(self, request: Request) -> Response:
        """A new copy of a game that a page has kept."""
        asked = await _json(request)
        saved = _field(asked, "saved", str)
        return await self._host(lambda: saving.from_text(saved), _numbers(asked, "automatic"))

    async def view(self, request: Request) -> Response:
        return JSONResponse(self._find(request).view())

    async def saved(self, request: Request) -> Response:
        return JSONResponse({"text": saving.to_text(self._find(request).game.state)})

    async def review(self, request: Request) -> Response:
        """The address holds the saved game, so the review's tab outlasts the server."""
        saved = request.query_params.get("game", "")
        try:
            reviewed = await self._slowly(lambda: self._lobby.review(saving.from_text(saved)))
            replay = await self._slowly(lambda: Replay(reviewed))
        except ValueError as error:
            return PlainTextResponse(f"There is no review: {error}.", 400)
        return HTMLResponse(replay.html, headers=_SELF_CONTAINED)

    async def move(self, request: Request) -> Response:
        hosted, asked = await self._in_turn(request)
        hosted.game.play(_field(asked, "action", int), _field(asked, "automatic", bool, False))
        return _changed(hosted)

    async def gesture(self, request: Request) -> Response:
        hosted, asked = await self._in_turn(request)
        target = None if asked.get("target") is None else _place(asked, "target")
        move = Gestures(hosted.game.state).move_meant(_place(asked, "source"), target)
        if move is None:
            return JSONResponse(hosted.view())
        hosted.game.play(move.action)
        return _changed(hosted, note=with_symbols(move.note))

    async def undo(self, request: Request) -> Response:
        hosted, _ = await self._in_turn(request)
        hosted.game.undo()
        return _changed(hosted)

    async def back(self, request: Request) -> Response:
        hosted, asked = await self._in_turn(request)
        hosted.game.go_back(_field(asked, "moves", int))
        return _changed(hosted)

    async def hint(self, request: Request) -> Response:
        hosted, _ = await self._in_turn(request)
        state = hosted.game.state
        hint = await self._slowly(lambda: hosted.game.hint(state))
        return JSONResponse({"action": hint.action, "opinion": opinion_rows(state, hint.opinion)})

    async def agents_result(self, request: Request) -> Response:
        hosted, _ = await self._in_turn(request)
        if (state := hosted.game.state).legal:
            raise ValueError("the agent's result says what is hidden, so it waits for the end")
        end = await self._slowly(lambda: hosted.game.agents_game(state))
        return JSONResponse({"outcome": outcome_of(end)})

    async def hindsight(self, request: Request) -> Response:
        hosted, _ = await self._in_turn(request)
        state = hosted.game.state
        summary, last_chance = await self._slowly(lambda: hindsight_of(state))
        return JSONResponse({"summary": with_symbols(summary), "last_chance": last_chance})

    async def _host(self, opening: Callable[[], State], automatic: Iterable[int] = ()) -> Response:
        hosted = await self._slowly(lambda: self._lobby.prepare(opening(), automatic))
        self._lobby.keep(hosted)
        return JSONResponse(hosted.view())

    def _find(self, request: Request) -> HostedGame:
        if (hosted := self._lobby.find(request.path_params["key"])) is None:
            raise HTTPException(404, "the server no longer holds this game")
        return hosted

    async def _in_turn(self, request: Request) -> tuple[HostedGame, dict[str, Any]]:
        asked = await _json(request)
        hosted = self._find(request)
        if _field(asked, "turn", int) != hosted.turn:
            raise HTTPException(409, "the game has moved on since this page last saw it")
        return hosted, asked

    async def _slowly(self, work: Callable[[], _T]) -> _T:
        """Work on a daemon thread. A pool's would hold up Ctrl-C until it had finished."""
        if self._waiting >= MAX_WAITING:
            raise HTTPException(429, "the server is busy with earlier requests")
        result: Future[_T] = Future()
        result.set_running_or_notify_cancel()

        def run() -> None:
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)

        Thread(target=run, daemon=True).start()
        self._waiting += 1
        try:
            return await asyncio.wrap_future(result)
        except asyncio.CancelledError:
            raise HTTPException(503, "the server is stopping") from None
        finally:
            self._waiting -= 1


def _changed(hosted: HostedGame, **more: str) -> Response:
    hosted.turn += 1
    return JSONResponse(hosted.view() | more)


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_REQUEST_BYTES:
            raise HTTPException(413, f"a request can have at most {MAX_REQUEST_BYTES:,} bytes")
    return body


async def _json(request: Request) -> dict[str, Any]:
    try:
        asked = json.loads(await _body(request))
    except (ValueError, RecursionError):
        asked = None
    if not isinstance(asked, dict):
        raise ValueError("the request must be a JSON object")
    return asked


def _field(asked: dict[str, Any], name: str, kind: type[_T], default: _T | None = None) -> _T:
    value = asked.get(name, default)
    if type(value) is not kind:  # so that true is not 1
        raise ValueError(f"the request's {name} must be {_KINDS[kind]}")
    return value


def _numbers(asked: dict[str, Any], name: str) -> list[int]:
    values = asked.get(name)
    if not isinstance(values, list) or any(type(value) is not int for value in values):
        raise ValueError(f"the request's {name} must be a list of whole numbers")
    return values


def _place(asked: dict[str, Any], name: str) -> Place:
    match _numbers(asked, name):
        case [x, y]:
            return x, y
    raise ValueError(f"the request's {name} must be an x and a y")

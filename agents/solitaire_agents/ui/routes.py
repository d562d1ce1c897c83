"""The page's requests, and the server's answers to them."""

import asyncio
import json
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from threading import Thread
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from solitaire_agents.evaluation.hindsight import hindsight_of
from solitaire_agents.ui.gestures import Gestures
from solitaire_agents.ui.hosted import HostedGame
from solitaire_agents.ui.lobby import Lobby, dealt, games_on_offer
from solitaire_agents.ui.pieces import opinion_rows
from solitaire_agents.ui.replay import Replay
from solitaire_agents.ui.scenes import Place
from solitaire_agents.ui.words import name_of, opinion_heading, outcome_of, with_symbols
from solitaire_env import State, saving

MAX_REQUEST_BYTES = 400_000
MAX_WAITING = 32  # slow requests at one time

# For a page that holds its own script and style. The sandbox keeps it from using the server.
_SELF_CONTAINED = {
    "content-security-policy": "sandbox allow-scripts; default-src 'none'; frame-ancestors 'none';"
    " script-src 'unsafe-inline'; style-src 'unsafe-inline'"
}
_KINDS = {int: "a whole number", str: "text", bool: "true or false", dict: "an object"}

_T = TypeVar("_T")


def routes_of(lobby: Lobby) -> list[Route]:
    """All routes but those of the page's own files."""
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
    return [
        Route("/review", api.review),
        Route("/api/choices", api.choices),
        Route("/api/games", api.deal, methods=["POST"]),
        Route("/api/load", api.load, methods=["POST"]),
        Route("/api/resume", api.resume, methods=["POST"]),
        Route(game, api.view),
        Route(game + "/saved", api.saved),
        *(Route(f"{game}/{name}", answer, methods=["POST"]) for name, answer in in_turn.items()),
    ]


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
        # The page's view may be from an earlier server, with another agent.
        heading = opinion_heading(hosted.game.agent)
        opinion = opinion_rows(state, hint.opinion)
        return JSONResponse({"action": hint.action, "heading": heading, "opinion": opinion})

    async def agents_result(self, request: Request) -> Response:
        hosted, _ = await self._in_turn(request)
        if (state := hosted.game.state).legal:
            raise ValueError("the agent's result says what is hidden, so it waits for the end")
        end = await self._slowly(lambda: hosted.game.agents_game(state))
        return JSONResponse({"adviser": name_of(hosted.game.agent), "outcome": outcome_of(end)})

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

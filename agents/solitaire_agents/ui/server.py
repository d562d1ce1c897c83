"""The page's server, which listens on this machine alone and answers only its own page."""

import errno
import logging
import mimetypes
import socket
from collections.abc import Callable
from contextlib import suppress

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

from solitaire_agents.ui.lobby import Lobby
from solitaire_agents.ui.replay import STATIC
from solitaire_agents.ui.routes import routes_of
from solitaire_agents.ui.words import with_symbols
from solitaire_env import IllegalMoveError
from solitaire_env.render.svg import SVG_FIGURES

_HOST = "127.0.0.1"
_REPLY_HEADERS = {
    "content-security-policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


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
    routes = [
        Route("/", lambda request: HTMLResponse(page)),
        Mount("/static", StaticFiles(directory=STATIC)),
        *routes_of(lobby),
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

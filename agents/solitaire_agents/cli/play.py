"""The command play: a person's game, in the terminal or in a browser."""

import sys
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

from typer import Option

from solitaire_agents.cli import options as o
from solitaire_agents.loading.adapters import load_agent
from solitaire_agents.players.agent import Agent
from solitaire_agents.ui.interactive import InteractiveGame
from solitaire_agents.ui.prompt import Prompt
from solitaire_env import State
from solitaire_env.utils.errors import require


def play(
    game: o.GameName,
    deal: o.Deal = None,
    deck: o.Deck = None,
    resume: Annotated[Path | None, Option(help="A saved game to go on with.")] = None,
    agent: o.AgentName = "best",
    aces: o.Aces = None,
    rule: o.Rule = None,
    skip_forced: Annotated[
        bool, Option("--skip-forced", help="In the terminal, let an only move play itself.")
    ] = False,
    web: Annotated[bool, Option("--web", help="Play in the browser.")] = False,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="For --web. By default, any free port.")
    ] = None,
    no_browser: Annotated[
        bool, Option("--no-browser", help="For --web: only print the address.")
    ] = False,
) -> None:
    """Play a game yourself, with hints from an agent, and compare your scores.

    \b
    Examples:
      solitaire-rl play pyramid --web
      solitaire-rl play scorpion --deal 33
      solitaire-rl play klondike --rule draw=1 --skip-forced
      solitaire-rl play scorpion --resume scorpion-33.txt
    """
    o.at_most_one(deal=deal, deck=deck, resume=resume)
    o.at_most_one(web=web or None, skip_forced=skip_forced or None)
    if not web and (port is not None or no_browser):
        raise ValueError("--port and --no-browser go with --web")
    if web:
        require("web", "playing in the browser", "starlette", "uvicorn")
    rules = o.rules_of(game, rule, aces)
    if resume:
        state = o.opening(game, None, None, resume, rules)
        adviser = load_agent(agent, game, **state.variant)
    else:
        adviser = load_agent(agent, game, **rules)
        state = o.opening(game, deal, deck, None, adviser.variant)
    if web:
        _in_browser(state, adviser, port or 0, not no_browser)
        return
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` line editing and history)
    Prompt(InteractiveGame(state, adviser), resume, skip_forced).run()


def _in_browser(state: State, adviser: Agent, port: int, browse: bool) -> None:
    from solitaire_agents.ui.lobby import Lobby
    from solitaire_agents.ui.server import serve

    def ready(address: str) -> None:
        print(address, flush=True)
        print("Play at that address. Ctrl-C stops the server.", file=sys.stderr)
        if browse:  # on a thread, as some browsers return only when they are closed
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(Lobby(state, adviser), port, ready)

"""The commands that show one game being played: play and watch."""

import io
import os
import shlex
import sys
import time
import webbrowser
from collections.abc import Iterator
from contextlib import closing, suppress
from difflib import get_close_matches
from pathlib import Path
from threading import Thread
from typing import Annotated

import numpy as np
from rich.live import Live
from typer import Option

from solitaire_agents.cli import options as o
from solitaire_agents.evaluation.hindsight import hindsight_of
from solitaire_agents.loading.adapters import load_agent
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.playing import playthrough
from solitaire_agents.ui.interactive import InteractiveGame
from solitaire_agents.ui.replay import Replay
from solitaire_agents.ui.words import heading, name_of, opinion_heading, outcome_of
from solitaire_agents.utils.terminal import new_console, printable, with_cards
from solitaire_env import State, picture, saving
from solitaire_env.render.frames import open_window
from solitaire_env.utils.errors import require
from solitaire_env.utils.files import check_writable, write_atomically

_HELP = "Type a move, or: rules, hint, undo, skip (forced moves), save [FILE], quit."
_COMMANDS = ["rules", "hint", "undo", "skip", "save", "quit", "help", "moves"]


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
    _Prompt(InteractiveGame(state, adviser), resume, skip_forced).run()


def _in_browser(state: State, adviser: Agent, port: int, browse: bool) -> None:
    from solitaire_agents.ui.lobby import Lobby
    from solitaire_agents.ui.server import serve

    def ready(address: str) -> None:
        print(address, flush=True)
        print("Play at that address. Ctrl-C stops the server.", file=sys.stderr)
        if browse:  # on a thread, as some browsers return only when they are closed
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(Lobby(state, adviser), port, ready)


class _Prompt:
    """A game at the terminal."""

    def __init__(self, game: InteractiveGame, file: Path | None, skipping: bool) -> None:
        self.game = game
        self.file = file
        self.skipping = skipping
        self.console = new_console()

    @property
    def state(self) -> State:
        return self.game.state

    def say(self, text: str) -> None:
        self.console.print(with_cards(text, self.console))

    def run(self) -> None:
        self.say(f"{heading(self.state)}. {_HELP}")
        self.say_forced()
        self.go_on()
        try:
            while self.state.legal and self.obey(input("> ").strip()):
                pass
        except (EOFError, KeyboardInterrupt):
            print()
        if self.state.legal:
            self.say(f"Left {heading(self.state)} at move {len(self.state.actions) + 1}.")
        else:
            self.compare()

    def go_on(self) -> None:
        while self.skipping and (action := self.game.forced_move()) is not None:
            self.say(f"Forced: {self.state.describe(action)}")
            self.play(action, automatic=True)
        self.show()

    def play(self, action: int, automatic: bool = False) -> None:
        self.game.play(action, automatic)
        self.say_forced()

    def say_forced(self) -> None:
        for move in self.game.forced[-1]:
            self.say(f"Forced: {move}")

    def show(self) -> None:
        self.say(f"\n{self.state}")
        if self.state.legal:
            self.say(f"Moves: {', '.join(map(self.state.describe, self.state.legal))}")

    def obey(self, line: str) -> bool:
        """Carry out one typed line. False means that the player is leaving."""
        try:
            match line.lower().split():
                case ["quit" | "q" | "exit"]:
                    return False
                case [] | ["help" | "?"]:
                    self.say(_HELP)
                case ["moves" | "show"]:
                    self.show()
                case ["rules"]:
                    self.say(self.game.rules())
                case ["hint"]:
                    self.hint()
                case ["skip"]:
                    self.skipping = not self.skipping
                    self.say(f"Forced moves are {'now' if self.skipping else 'no longer'} skipped.")
                    self.go_on()
                case ["save", *_]:
                    self.save(line[len("save") :].strip().strip("\"'"))
                case ["undo" | "u"]:
                    self.game.undo()
                    self.show()
                case _:
                    self.play(self.parse(line))
                    self.go_on()
        except (ValueError, OSError) as error:
            self.say(f"No: {error}.")
        return True

    def parse(self, line: str) -> int:
        try:
            return self.state.parse(line)
        except ValueError as error:
            # A game answers nonsense with how to type a move, and any other line with a rule.
            if str(error) != self.answer_to_nonsense(line):
                raise
            meant = get_close_matches(line.lower().split()[0], _COMMANDS, 1)
            advice = f"the nearest command is {meant[0]}" if meant else error
            raise ValueError(f"{line[:80]!r} is not understood: {advice}") from None

    def answer_to_nonsense(self, line: str) -> str:
        try:
            self.state.parse("zqxj")
        except ValueError as error:
            return str(error).replace("zqxj", line).replace("ZQXJ", line.upper())
        return ""

    def hint(self) -> None:
        hint = self.game.hint(self.state)
        self.say(f"Hint: {self.state.describe(hint.action)}")
        self.say(printable(opinion_heading(self.game.agent)))
        for action, value in hint.opinion.items():
            self.say(f"{value:8.1%}  {self.state.describe(action)}")

    def save(self, name: str) -> None:
        """Only this game's own file is ever replaced."""
        state = self.state
        default = self.file or Path(
            f"{state.game}-{'deck' if state.deal is None else state.deal}.txt"
        )
        path = Path(os.path.expanduser(name)) if name else default  # noqa: PTH111 (never raises)
        try:
            saving.save(state, path, overwrite=path == self.file)
        except FileExistsError:
            raise FileExistsError(f"{path} already exists: type save and another name") from None
        self.file = path
        print(f"Saved. To go on: solitaire-rl play {state.game} --resume {shlex.quote(str(path))}")

    def compare(self) -> None:
        self.say(f"\nYou: {outcome_of(self.state)}.")
        theirs = self.game.agents_game(self.state)
        name = printable(name_of(self.game.agent))
        self.say(f"The agent ({name}) on the same deal: {outcome_of(theirs)}.")
        if not self.state.won:
            hindsight = hindsight_of(self.state)
            self.say(f"In hindsight, seeing all cards: {hindsight.summary}")


_LAST_FRAME = 3  # seconds


def watch(
    game: o.GameName,
    agent: o.AgentName = "best",
    deal: o.Deal = None,
    deck: o.Deck = None,
    aces: o.Aces = None,
    rule: o.Rule = None,
    seed: o.Seed = 0,
    window: Annotated[bool, Option("--window", help="Show it in a window.")] = False,
    out: Annotated[Path | None, Option(help="Write it as a .gif, or as an .html replay.")] = None,
    fps: Annotated[float, Option(min=0.1, max=50, help="Moves a second.")] = 2,
    overwrite: o.Overwrite = False,
) -> None:
    """Watch an agent play one game, by default in the terminal.

    \b
    Examples:
      solitaire-rl watch pyramid --agent value --deal 7
      solitaire-rl watch scorpion --deal 33 --out game.gif
      solitaire-rl watch klondike --rule draw=1 --out game.html
    """
    o.at_most_one(deal=deal, deck=deck)
    o.at_most_one(window=window or None, out=out)
    if out is not None:
        if out.suffix.lower() not in (".gif", ".html", ".htm"):
            raise ValueError(f"the name after --out must end in .gif or .html, unlike {out.name}")
        check_writable(out, overwrite=overwrite)
    player = load_agent(agent, game, seed, memory=True, **o.rules_of(game, rule, aces))
    start = o.opening(game, deal, deck, None, player.variant)
    states = playthrough(player, start)
    if out is not None and out.suffix.lower() == ".gif":
        end = _to_gif(states, out, fps, overwrite)
    elif out is not None:
        replay = Replay(start, player, fps)
        replay.save(out, overwrite=overwrite)
        end = replay.end
    elif window:
        end = _in_window(states, heading(start), fps)
    else:
        end = _in_terminal(states, fps)
    name = printable(name_of(player))
    print(f"{heading(end)}, played by {name}. {outcome_of(end) or 'Stopped'}.")


def _last_move(state: State) -> str:
    if state.forfeited:
        return "The agent gave no move"
    if not state.actions:
        return "Dealt"
    return f"{len(state.actions)}. {state.before(-1).describe(state.actions[-1])}"


def _in_terminal(states: Iterator[State], fps: float) -> State:
    console = new_console()
    with Live(console=console, auto_refresh=False, vertical_overflow="crop") as live:
        for state in states:
            frame = with_cards(f"{_last_move(state)}\n\n{state}\n", console)
            if console.is_terminal:
                live.update(frame, refresh=True)
                time.sleep(1 / fps)
            else:
                console.print(frame)
    return state


def _in_window(states: Iterator[State], title: str, fps: float) -> State:
    state = next(states)
    frame = picture(state)
    with closing(open_window(title, fps)) as window:
        if not window.visible:
            raise ValueError("there is no display for --window: leave it out, or use --out")
        window.show(frame)
        for state in states:
            if not window.visible:
                break
            window.show(frame := picture(state))
        for _ in range(round(_LAST_FRAME * fps)):
            window.show(frame)
    return state


def _to_gif(states: Iterator[State], path: Path, fps: float, overwrite: bool) -> State:
    require("render", "writing a GIF", "pygame", "PIL")
    from PIL import Image

    game = list(states)
    frames = [picture(state, _last_move(state)) for state in game]
    # One palette for all frames, so that each stores only what changed.
    sample = Image.fromarray(np.vstack([frames[i] for i in (0, len(game) // 2, -1)]))
    palette = sample.quantize(64, Image.Quantize.FASTOCTREE)
    first, *rest = (
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in frames
    )
    durations = [1000 / fps] * len(rest) + [1000 * _LAST_FRAME]
    data = io.BytesIO()
    first.save(data, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    write_atomically(path, data.getvalue(), overwrite=overwrite)
    return game[-1]

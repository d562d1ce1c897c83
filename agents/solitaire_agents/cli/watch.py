"""The command watch: an agent's game in the terminal, a window, a GIF or a replay."""

import io
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated

import numpy as np
from rich.live import Live
from typer import Option

from solitaire_agents.cli import options as o
from solitaire_agents.loading.adapters import load_agent
from solitaire_agents.players.playing import playthrough
from solitaire_agents.ui.replay import Replay
from solitaire_agents.ui.words import heading, name_of, outcome_of
from solitaire_agents.utils.terminal import new_console, printable, with_cards
from solitaire_env import State, picture
from solitaire_env.render.frames import open_window
from solitaire_env.utils.errors import require
from solitaire_env.utils.files import check_writable, write_atomically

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

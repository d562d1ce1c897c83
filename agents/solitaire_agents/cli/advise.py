"""The command `advise`, which ranks the moves of a typed table."""

import sys
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from solitaire_agents.cli import options as o
from solitaire_agents.loading.adapters import load_agent
from solitaire_agents.players.agent import Agent, check_adviser
from solitaire_agents.players.playing import ask_until_it_acts, start_games
from solitaire_agents.utils.terminal import printable_lines
from solitaire_env import Simulator, State
from solitaire_env.text.tables import MAX_TABLE_CHARACTERS
from solitaire_env.utils.files import read_text

ADVICE_VERSION = 1

_HEADINGS = {"probability": "probability of choosing it", "worth": "scaled score"}


def advise(
    game: o.GameName,
    file: Annotated[
        str | None,
        Argument(
            metavar="FILE", help="The table as text; - is standard input.", show_default=False
        ),
    ] = None,
    example: Annotated[bool, Option("--example", help="Print a table to edit.")] = False,
    agent: o.AgentName = "best",
    rule: o.Rule = None,
    seed: o.Seed = 0,
    as_json: o.Json = False,
) -> None:
    """Rank the moves of a table that you type in.

    The table is written as print(state) shows it. Get one with --example, and
    change its cards to yours, in any letter case, with 10 or T, and ? or ##
    for a face-down card. Keep each card straight under the one above it, or
    write each column on a line of its own, as in "2: ? 9C 8D".

    \b
    Examples:
      solitaire-rl advise klondike --example > table.txt
      solitaire-rl advise klondike table.txt --rule draw=1
    """
    rules = o.rules_of(game, rule)
    o.at_most_one(example=example or None, json=as_json or None)
    if example == (file is not None):
        raise ValueError("give either a FILE with your table, or --example for one to edit")
    if file is None:
        print(State.new(game, deal=0, **rules))
        return
    adviser = check_adviser(load_agent(agent, game, seed, **rules))
    if adviser.game.encodings[adviser.obs].sees_all_cards:
        raise ValueError(f"{adviser.name} sees all cards, and a table does not show them all")
    text = sys.stdin.read(MAX_TABLE_CHARACTERS + 1) if file == "-" else read_text(Path(file))
    sim = Simulator.from_text(game, text, seed, **adviser.variant)
    advice = {
        "version": ADVICE_VERSION,
        "game": adviser.game.name,
        "rules": dict(adviser.variant),
        "agent": adviser.name,
        "measure": adviser.measure,
        "table": sim.game.notation.show(sim.positions[0]),
        "moves": [] if sim.done[0] else _ranked_moves(adviser, sim),
    }
    words = f"The table, as it was read:\n\n{advice['table']}\n\n{_in_words(advice, sim.won[0])}"
    print(o.as_json(advice) if as_json else printable_lines(words))


def _ranked_moves(agent: Agent, sim: Simulator) -> list[dict[str, Any]]:
    observations = sim.observe(agent.obs)
    masks = sim.masks()
    start_games(agent, 1)
    chances = agent.assess(observations, masks)[0]
    legal = np.flatnonzero(masks[0]).tolist()
    is_tie = (chances == np.nanmax(chances)).sum() > 1
    choice = ask_until_it_acts(agent, observations[0], masks[0]) if is_tie else None
    legal.sort(key=lambda action: (-chances[action], action != choice))
    position = sim.positions[0]
    return [
        {
            "action": action,
            "text": sim.game.notation.describe(position, action),
            "chance": float(chances[action]),
        }
        for action in legal
    ]


def _in_words(advice: dict[str, Any], won: bool) -> str:
    if not advice["moves"]:
        return f"This game is over, and {'won' if won else 'lost'}."
    measure = _HEADINGS.get(advice["measure"], advice["measure"])
    rules = "".join(f", {name}={value}" for name, value in advice["rules"].items())
    lines = [f"Each move's {measure}, by {advice['agent']}{rules}:"]
    lines += [f"{move['chance']:8.1%}  {move['text']}" for move in advice["moves"]]
    return "\n".join(lines)

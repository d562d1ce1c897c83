"""What the server does for the page's Undo, in steps of CartPole: python benchmarks/page.py

It takes back a move of a won game, and writes the reply as JSON. As in play, the positions have
been shown before.
"""

import json
from functools import partial

from one_game import cell, measure
from timing import machine, table

from solitaire_agents import make_agent
from solitaire_agents.ui.lobby import Lobby
from solitaire_env import State, solve

MOVES = 20  # that are taken back in turn


def won_game(game):
    for deal in range(100):
        state = State.new(game, deal=deal)
        for action in solve(game, state=state, budget=200_000).actions:
            state = state.after(action)
        if state.won:
            return state
    raise RuntimeError(f"no game of {game} was won")


def undo(hosted, start):
    playing = hosted.game
    if len(playing.state.actions) == len(start.actions) - MOVES:
        for action in start.actions[-MOVES:]:
            playing.play(action)
    playing.undo()
    return json.dumps(hosted.view())


def main():
    rows = []
    for game in ("klondike", "vegas"):
        end = won_game(game)
        lobby = Lobby(end, make_agent("random", game))
        starts = {"early": end.before(MOVES), "late": end}
        costs, _ = measure({at: partial(undo, lobby.prepare(s), s) for at, s in starts.items()})
        rows.append((game, str(len(end.actions)), *map(cell, costs.values())))
    print(machine())
    table(("Undo", "moves", f"the first {MOVES}", f"the last {MOVES}"), rows)


if __name__ == "__main__":
    main()

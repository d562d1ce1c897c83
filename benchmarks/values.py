"""`agent.values` beside the network in a compiled search: python benchmarks/values.py"""

import numpy as np
from timing import machine, seconds_a_call, table

from solitaire_agents import make_agent
from solitaire_agents.networks.value_network import estimate
from solitaire_env import Simulator, game_names
from solitaire_env.authoring import kernel

SIZE = 1024


@kernel
def as_the_search_does(net, rows, lengths, out):
    for i in range(len(rows)):
        out[i] = estimate(net, rows[i, : lengths[i]])


def row(game):
    agent = make_agent("value", game)
    sim = Simulator(game, deals=range(SIZE))
    for _ in range(5):
        sim.step(sim.masks().argmax(axis=1))
    rows = sim.observe(agent.facts)
    lengths = np.count_nonzero(rows, axis=1)
    out = np.empty(SIZE)
    calls = {
        "public": lambda: agent.values(rows),
        "search": lambda: as_the_search_does(agent.net, rows, lengths, out),
    }
    public, search = seconds_a_call(calls, seconds=0.05).values()
    return [game, f"{public / SIZE * 1e6:.2f}", f"{public / search:.2f}"]


print(machine())
table(("1,024 rows", "microseconds a row", "ratio to the search's cost"), map(row, game_names()))

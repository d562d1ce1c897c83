"""What afterstates and `Value.from_function` cost: python benchmarks/afterstates.py [GAME ...]

The function returns a constant, so all the time is the package's. Times are CPU times.
"""

import sys
import time
from functools import partial

import numpy as np
from timing import GAMES, machine, seconds_a_call, table

from solitaire_agents import Value
from solitaire_env import Simulator

SIZES = (1, 64, 4096)


class Counter:
    """A value function that only counts the afterstates that it is given."""

    rows = 0

    def __call__(self, afterstates):
        self.rows += len(afterstates)
        return np.full(len(afterstates), 0.5)


def microseconds_a_row(game):
    sim = Simulator(game, deals=range(4 * max(SIZES)))
    for _ in range(3):
        sim.step(sim.masks().argmax(axis=1))
    sim = sim[sim.masks().sum(axis=1) > 1]
    calls = {}
    rows = {}
    for size in SIZES:
        games = sim[np.arange(size) % len(sim)]
        calls["afterstates", size] = partial(games.afterstates, "tokens")
        rows["afterstates", size] = games.masks().sum()
        agent = Value.from_function(game, counter := Counter())
        calls["act", size] = partial(agent.act, games.observe("cards"), games.masks())
        calls["act", size]()
        rows["act", size] = counter.rows
    seconds = seconds_a_call(calls, rounds=3, seconds=0.03, clock=time.process_time)
    columns = [(call, size) for call in ("afterstates", "act") for size in SIZES]
    return [game, *(f"{seconds[each] / rows[each] * 1e6:.2f}" for each in columns)]


print(machine())
headings = [f"{call} of {size:,}" for call in ("`afterstates`", "`act`") for size in SIZES]
table(("microseconds an afterstate", *headings), map(microseconds_a_row, sys.argv[1:] or GAMES))

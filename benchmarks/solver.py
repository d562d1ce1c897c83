"""The solvers' verdicts and speed on one core: python benchmarks/solver.py"""

import time

from timing import machine, table

from solitaire_agents.evaluation.intervals import wilson
from solitaire_env import solve_many


def row(game, deals, aces):
    solve_many(game, [0], aces=aces)
    start = time.perf_counter()
    verdicts = solve_many(game, range(deals), aces=aces, threads=1)
    rate = deals / (time.perf_counter() - start)
    won, lost, unknown = map(verdicts.count, ("winnable", "unwinnable", "unknown"))
    # Undecided deals count as lost at the low end, and as won at the high end.
    interval = f"{wilson(won, deals)[0]:.2%} to {wilson(won + unknown, deals)[1]:.2%}"
    counts = (f"{count:,}" for count in (deals, won, lost, unknown))
    return [game + f", `aces={aces}`" * (aces != "wild"), *counts, interval, f"{rate:,.0f}"]


print(machine())
cases = ("scorpion", 1_000_000, "wild"), ("pyramid", 10_000, "wild"), ("pyramid", 1000, "rank")
headings = "deals", "winnable", "unwinnable", "unknown", "winnability, 95%", "deals a second"
table(("game", *headings), (row(*case) for case in cases))

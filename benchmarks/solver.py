"""The solvers' verdicts and cost on one core: python benchmarks/solver.py [GAME...]"""

import sys
import time

import gymnasium as gym
from timing import machine, table

from solitaire_agents.evaluation.statistics import wilson
from solitaire_env import load_game, solve_many
from solitaire_env.core.registry import IDS

# Each game, its own keywords, and how many deals to solve.
CASES = [
    ("scorpion", {}, 1_000_000),
    ("pyramid", {}, 10_000),
    ("pyramid", {"aces": "rank"}, 1000),
    ("klondike", {}, 10_000),
    ("klondike", {"draw": 1}, 10_000),
    ("vegas", {}, 100),
    ("golf", {}, 10_000),
    ("tripeaks", {}, 10_000),
    ("black-hole", {}, 10_000),
]
RESETS = 500


def name_of(game, rules):
    return ", ".join([load_game(game).title, *(f"`{k}={v!r}`" for k, v in rules.items())])


def verdict_row(game, rules, deals):
    solve_many(game, [0], **rules)
    start = time.process_time()
    verdicts = solve_many(game, range(deals), threads=1, **rules)
    rate = deals / (time.process_time() - start)
    won, lost, unknown = map(verdicts.count, ("winnable", "unwinnable", "unknown"))
    # Undecided deals count as lost at the low end, and as won at the high end.
    interval = f"{wilson(won, deals)[0]:.2%} to {wilson(won + unknown, deals)[1]:.2%}"
    counts = (f"{count:,}" for count in (deals, won, lost, unknown))
    return [name_of(game, rules), *counts, interval, f"{rate:,.0f}"]


def reset_row(game, rules):
    env = gym.make(IDS[game], obs="cards", winnable_only=True, **rules)
    env.reset(seed=0)
    start = time.process_time()
    for _ in range(RESETS):
        env.reset()
    return [name_of(game, rules), f"{(time.process_time() - start) / RESETS * 1000:.2f}"]


if __name__ == "__main__":
    chosen = [case for case in CASES if case[0] in sys.argv[1:]] or CASES
    print(machine())
    table(("`winnable_only`", "CPU ms a reset"), (reset_row(*case[:2]) for case in chosen))
    headings = "deals", "winnable", "unwinnable", "unknown", "winnability, 95%", "deals a second"
    table(("game", *headings), (verdict_row(*case) for case in chosen))

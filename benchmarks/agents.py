"""The tables of all agents: python benchmarks/agents.py [wins] [planners] [times] [CASE ...]

Each cell is kept in runs/agents/, so a second call measures only what is missing.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import json
import sys
import time
from pathlib import Path

from timing import CASES, machine, table

from solitaire_agents import agent_names, evaluate, make_agent
from solitaire_agents.evaluation.statistics import with_interval

DEALS = 10_000
# The other planners play 2,000.
PLANNERS_DEALS = {
    **dict.fromkeys(("pyramid", "play-or-discard", "klondike", "golf", "black-hole"), 10_000),
    "vegas": 5000,
    "vegas-1-1": 500,
}
TIMED_DEALS = {"planner": 50, "value": 500}  # the other agents play 2,000
KEPT = Path("runs/agents")


def kept(measure):
    def cells(*names):
        path = KEPT / f"{measure.__name__} {' '.join(names)}.json"
        if not path.exists():
            KEPT.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(measure(*names)))
        return json.loads(path.read_text())

    return cells


def played(case, agents, deals, **options):
    game, rules = CASES[case]
    suite = "scorpion-winnable" if game == "scorpion" else None
    return evaluate(agents, game, deals, suite=suite, ceiling=False, **rules, **options).results


def has(case, name):
    return name in agent_names(CASES[case][0])


@kept
def win_rate(case, name):
    row = played(case, name, DEALS)[0]
    return [with_interval(row.win_rate, row.win_rate_ci), f"{row.mean_score:.2f}"]


@kept
def planner_and_value(case):
    deals = PLANNERS_DEALS.get(case, 2000)
    planner, value, _ = played(case, ["planner", "value"], deals)
    rates = [with_interval(row.win_rate, row.win_rate_ci) for row in (value, planner)]
    return [f"{deals:,}", *rates]


@kept
def milliseconds(case, name):
    game, rules = CASES[case]
    agent = make_agent(name, game, **rules)
    deals = TIMED_DEALS.get(name, 2000)
    played(case, agent, 2)  # compiles
    start = time.process_time()
    played(case, agent, deals)
    return f"{1000 * (time.process_time() - start) / deals:.2g}"


def by_agent(title, names, cell):
    rows = ([case, *(cell(case, n) if has(case, n) else "" for n in names)] for case in cases)
    table((title, *(f"`{name}`" for name in names)), rows)


def wins():
    names = ("random", "greedy", "ppo", "value")
    by_agent("wins", names, lambda case, name: win_rate(case, name)[0])
    by_agent("mean score", names, lambda case, name: win_rate(case, name)[1])
    if "pyramid" in cases:
        rows = ([f"`{name}`", *win_rate("pyramid", name)] for name in ("ppo-cards", "value-score"))
        table(("pyramid", "wins", "mean score"), rows)


def planners():
    rows = ([case, *planner_and_value(case)] for case in cases if has(case, "planner"))
    table(("wins", "games", "`value`", "`planner`"), rows)


def times():
    names = ("ppo", "value", "planner")
    by_agent("CPU ms a game", names, lambda case, name: f"{float(milliseconds(case, name)):g}")


cases = [case for case in CASES if case in sys.argv] or list(CASES)
parts = [wins, planners, times]
print(machine())
for part in [part for part in parts if part.__name__ in sys.argv] or parts:
    part()

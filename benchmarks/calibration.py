"""Are `value`'s chances true? python benchmarks/calibration.py

Each game gives one decision, drawn at random before the game is played, so the games in a cell
are independent. A cell has the mean chance that the agent gave, and how often it then won.
"""

import numpy as np
from timing import CASES, table

from solitaire_agents import make_agent
from solitaire_agents.evaluation.statistics import wilson
from solitaire_agents.players.calibration import chances_and_results

GAMES = 1500
LATEST = 20
EDGES = [0.1, 0.3, 0.5, 0.7, 0.9]


def row(case):
    game, rules = CASES[case]
    agent = make_agent("value", game, **rules)
    chances, won = chances_and_results(agent, np.arange(GAMES))
    said = chances[np.random.default_rng(0).integers(LATEST, size=GAMES), np.arange(GAMES)]
    cells = []
    for band in range(len(EDGES) + 1):
        games = (np.digitize(said, EDGES) == band) & ~np.isnan(said)
        if games.sum() < 50:
            cells.append("")
            continue
        low, high = wilson(won[games].sum(), games.sum())
        cells.append(f"{said[games].mean():.0%}: {low:.0%} to {high:.0%} ({games.sum():,})")
    return [case, *cells]


bands = (f"{low:.0%} to {high:.0%}" for low, high in zip([0, *EDGES], [*EDGES, 1], strict=True))
table(("said: won (games)", *bands), map(row, CASES))

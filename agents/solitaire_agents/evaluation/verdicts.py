"""The solver's verdicts for a list of deals."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from solitaire_agents.display import progress_bar
from solitaire_agents.evaluation.deals import is_range
from solitaire_agents.games import entry_of
from solitaire_agents.workers import Progress, Workers
from solitaire_env import solve_many
from solitaire_env.authoring import Array, Game
from solitaire_env.records.starts import SUITES, Items, known_verdicts, load_suite
from solitaire_env.solver import BUDGET
from solitaire_env.solver.dealer import solver_for


def has_solver(game: Game) -> bool:
    return game.pruning is not None or game.solved_as is not None


def _solve_chunk(
    game: str, options: dict[str, Any], index: int, items: Items, progress: Progress
) -> list[str]:
    return solve_many(game, items, progress=progress, **options)


def solve_all(
    game: Game,
    items: Items,
    rules: Mapping[str, Any],
    workers: Workers,
    progress: Progress,
    budget: int = BUDGET,
) -> list[str]:
    """With no `jobs` and no `ray`, threads solve on every core."""
    solved = solver_for(game).name
    every_core = workers == Workers()
    size = len(items) if every_core else max(entry_of(solved).quick_solves // 5, 1)
    options = {**rules, "budget": budget, "threads": None if every_core else 1}
    parts = workers.map(partial(_solve_chunk, game.name, options), items, size, progress)
    return [verdict for part in parts for verdict in part]


def verdicts_of(
    game: Game,
    items: Items,
    rules: Mapping[str, Any],
    solve: bool | None,
    workers: Workers,
    progress: bool,
) -> Array:
    """A suite's verdict for each item, or the solver's if `solve` or if that is quick, or ""."""
    if solve is False or not (solve or has_solver(game)):
        return np.full(len(items), "")
    solved = solver_for(game).name
    known = known_verdicts(solved, **rules)
    listed = items.tolist() if isinstance(items, np.ndarray) else items
    verdicts = np.array([known.get(i, "") if isinstance(i, int) else "" for i in listed], "U10")
    missing = np.flatnonzero(verdicts == "").tolist()
    if missing and (solve or len(missing) <= entry_of(solved).quick_solves):
        rest = items[missing] if isinstance(items, np.ndarray) else [items[i] for i in missing]
        with progress_bar("solver", len(missing), progress) as bar:
            verdicts[missing] = solve_all(game, rest, rules, workers, bar.advance)
    elif missing:
        # A suite of winnable deals knows only winners, and would lift the ceiling of the others.
        suites = (load_suite(name) for name, owner in SUITES.items() if owner == solved)
        sampled = {deal for each in suites if is_range(each.deals) for deal in each.deals.tolist()}
        verdicts[[not (isinstance(i, int) and i in sampled) for i in listed]] = ""
    return verdicts

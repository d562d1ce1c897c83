"""The deals that a run trains and validates on."""

from collections.abc import Iterator

import numpy as np

from solitaire_agents.runs.plan import Plan
from solitaire_env import FIRST_TRAINING_DEAL, solve_many
from solitaire_env.authoring import Array
from solitaire_env.solver.dealing import DEALER_BUDGET

_AT_ONCE = 1024


def training_deals(plan: Plan, seed: int) -> Iterator[int]:
    """Random training deals without end, and only winnable ones if the plan says so."""
    threads = plan.settings["threads"]
    rng = np.random.default_rng(seed)
    while True:
        deals = rng.integers(FIRST_TRAINING_DEAL, 2**64, _AT_ONCE, np.uint64)
        yield from dealable(plan, deals, threads).tolist()


def dealable(plan: Plan, deals: Array, threads: int | None = None) -> Array:
    """All of these `[N]` deals, or under `winnable_only` those that an environment would deal."""
    if not plan.keywords.get("winnable_only"):
        return deals
    verdicts = solve_many(plan.game, deals, budget=DEALER_BUDGET, threads=threads, **plan.variant)
    return deals[[verdict == "winnable" for verdict in verdicts]]

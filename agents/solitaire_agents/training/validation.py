"""The held-out deals that choose the weights to keep."""

import numpy as np

from solitaire_agents.evaluation.play import play_deals
from solitaire_agents.players.agent import Agent
from solitaire_agents.runs.plan import Plan
from solitaire_agents.training.dealing import dealable
from solitaire_env import FIRST_TRAINING_DEAL
from solitaire_env.authoring import Array
from solitaire_env.core.deals import decks_of
from solitaire_env.states.starts import check_items, deals_and_decks


class Validation:
    """The fixed deals that choose the weights: no evaluation deal, and none of the starts."""

    def __init__(self, plan: Plan) -> None:
        self.keywords = {**plan.keywords, "skip_forced": True, "winnable_only": False}
        self.winnable_only = bool(plan.keywords.get("winnable_only"))
        size = plan.validation_deals
        trained_on = {tuple(deck) for deck in deals_and_decks(check_items(plan.dealt))[1].tolist()}
        found: list[Array] = []
        while sum(map(len, found)) < size:
            first = FIRST_TRAINING_DEAL + len(found) * size
            deals = np.arange(first, first + size, dtype=np.uint64)
            if trained_on:
                deals = deals[[tuple(deck) not in trained_on for deck in decks_of(deals).tolist()]]
            found.append(dealable(plan, deals))
        self.deals = np.concatenate(found)[:size]

    def of(self, agent: Agent) -> dict[str, float]:
        """The agent's win rate as "wins", and its mean score as "score"."""
        results = play_deals(agent, self.deals, self.keywords).games
        return {"wins": float(results["won"].mean()), "score": float(results["score"].mean())}

    @property
    def span(self) -> int:
        """How many deal numbers it takes up, from FIRST_TRAINING_DEAL on."""
        return int(self.deals[-1]) - FIRST_TRAINING_DEAL + 1

    def __str__(self) -> str:
        kind = "winnable validation" if self.winnable_only else "validation"
        return f"{len(self.deals):,} {kind} deals"

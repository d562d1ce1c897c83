"""`Entry`: a game's baselines, shipped agents and training defaults."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from solitaire_agents.networks.readers import Slots
from solitaire_agents.networks.weights import Weights
from solitaire_agents.players.agent import Agent
from solitaire_agents.players.lookahead import Planner
from solitaire_env.authoring import Variant


@dataclass(frozen=True)
class Entry:
    """A game's baselines, shipped agents and defaults. A game without one gets `Entry()`.

    Attributes:
        greedy: Makes the game's simple hand-written agent, from the game's name.
        shipped: The names of its trained agents, from the weakest to the strongest.
        planner: Makes its planner, from the weights of its `value` agent.
        training: For each algorithm, the settings that differ from the general defaults, under
            the keys that `train --set` takes.
        suite: The benchmark suite that its agents are measured on.
        quick_solves: About how many deals the solver decides in a few seconds.
        slots: The shape of its board, for a network that learns from `obs="cards"`.
        rule: Makes the agent that follows a rule for people, from the game's name.
        planner_gains: Whether the planner beats `value` under given rules, and so is `best`.
    """

    greedy: Callable[[str], Agent] | None = None
    shipped: tuple[str, ...] = ()
    planner: Callable[[Weights], Planner] | None = None
    training: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    suite: str | None = None
    quick_solves: int = 100
    slots: Slots | None = None
    rule: Callable[[str], Agent] | None = None
    planner_gains: Callable[[Variant], bool] = lambda variant: True
